"""The one way out: results become described fields of an AnnData, all at once or not at all."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift._errors import SiftError
from samplesift._study import Study
from samplesift._version import __version__

FORMAT_VERSION = 1
SLOTS = ("obs", "var", "obsm", "varm")


@dataclass
class Results:
    """What one `tl` call has to store.

    Each slot maps a suffix to `(values, description)`; the field is `<prefix>_<suffix>`, or the prefix alone for "".
    """

    tool: str
    prefix: str
    study: Study
    params: dict[str, Any]
    obs: dict[str, tuple[Any, str]] = field(default_factory=dict)
    var: dict[str, tuple[Any, str]] = field(default_factory=dict)
    obsm: dict[str, tuple[Any, str]] = field(default_factory=dict)
    varm: dict[str, tuple[Any, str]] = field(default_factory=dict)
    uns: dict[str, Any] = field(default_factory=dict)

    def write(self, adata: AnnData, *, copy: bool) -> AnnData | None:
        """Replace whatever an earlier call stored under this prefix. Returns the copy, if one was asked for."""
        fields = {slot: self._fields(slot, adata) for slot in SLOTS}
        record = _storable(
            {
                **self.uns,
                "tool": self.tool,
                "version": __version__,
                "format": FORMAT_VERSION,
                "params": self.params,
                "scale": self.study.matrix.scale,
                "groups": self.study.groups.levels,
                "notes": self.study.notes,
                "fields": {
                    slot: {self._name(suffix): text for suffix, (_, text) in getattr(self, slot).items()}
                    for slot in SLOTS
                },
            }
        )
        earlier = adata.uns.get(self.prefix, {"fields": {}})
        if not isinstance(earlier, Mapping) or "fields" not in earlier:
            raise SiftError(f"uns['{self.prefix}'] holds something else. Choose another prefix with key_added.")
        target = _writable(adata, copy)
        for slot in SLOTS:
            holder = getattr(target, slot)
            for stale in set(earlier["fields"].get(slot, {})) - set(fields[slot]):
                if stale in holder:
                    del holder[stale]
            for name, values in fields[slot].items():
                holder[name] = values
        target.uns[self.prefix] = record
        return target if copy else None

    def _name(self, suffix: str) -> str:
        return f"{self.prefix}_{suffix}" if suffix else self.prefix

    def _fields(self, slot: str, adata: AnnData) -> dict[str, Any]:
        index = adata.obs_names if slot.startswith("obs") else adata.var_names
        fields = {self._name(suffix): _storable(values) for suffix, (values, _) in getattr(self, slot).items()}
        return {name: v.set_axis(index) if isinstance(v, pd.DataFrame) else v for name, v in fields.items()}


def prefix_for(key_added: str | None, default: str) -> str:
    """Check `key_added` before the work starts."""
    if key_added is None:
        return default
    if not isinstance(key_added, str) or not re.fullmatch(r"\w[\w.\- ]*", key_added):
        raise SiftError(f"key_added must be a plain name such as 'second_run', not {key_added!r}.")
    return key_added


def stored(adata: AnnData, key: str, tool: str) -> Mapping[str, Any]:
    """The record that `tl.<tool>` left under `key`."""
    record = adata.uns.get(key)
    if not isinstance(record, Mapping) or record.get("tool") != tool:
        raise SiftError(f"There are no results of {tool} under '{key}'. Run ss.tl.{tool} first, or give its key.")
    return record


def missing_fields(adata: AnnData, record: Mapping[str, Any]) -> list[str]:
    return [name for slot, names in record["fields"].items() for name in names if name not in getattr(adata, slot)]


def storable_names(names: Any) -> list[str]:
    """Distinct names that HDF5 and zarr take for a column: there a slash opens a folder."""
    taken: dict[str, None] = {}
    for name in names:
        text = re.sub(r"[/\\]", "_", str(name))
        while text in taken or text in ("", ".", "..", "_index", "zarr.json") or text.startswith("__"):
            text = f"x{text}"
        taken[text] = None
    return list(taken)


def _writable(adata: AnnData, copy: bool) -> AnnData:
    if copy:
        return adata.to_memory(copy=True) if adata.isbacked else adata.copy()
    if adata.is_view:
        if adata.isbacked:
            raise SiftError("A view of a backed AnnData cannot take results. Pass copy=True and keep what is returned.")
        adata._init_as_actual(adata.copy())  # as scanpy does; else nested uns would be written into the parent
    return adata


def _storable(value: Any) -> Any:
    """Recast a value as one that h5ad and zarr write and read back unchanged. None is left out of mappings."""
    if isinstance(value, Mapping):
        kept = {key: item for key, item in value.items() if item is not None}
        return dict(zip(storable_names(kept), map(_storable, kept.values()), strict=True))
    if isinstance(value, pd.DataFrame):
        return value.set_axis(storable_names(value.columns), axis="columns")
    if isinstance(value, list | tuple | set | range | pd.Index):
        items = list(value)
        return np.array(items, dtype=object if all(isinstance(item, str) for item in items) else None)
    if isinstance(value, np.ndarray) and value.dtype.kind == "U":
        return value.astype(object)
    return value.item() if isinstance(value, np.generic) else value
