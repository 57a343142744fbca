"""What R/bridge-study.R sends becomes an AnnData; results, and whole studies, go back as it expects them."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from samplesift._errors import SiftError, SiftWarning, listing
from samplesift._results import SLOTS
from samplesift.r._from_r import frame, from_r, numbers
from samplesift.r._to_r import to_r
from samplesift.r._wire import LIST, STRINGS, Vector, unserialize

Fetch: TypeAlias = Callable[[int, int], Any]
"""Asks R for an assay's values from a sample on, both counted from 1. R chooses how many samples it sends."""


class RStudy:
    """A study held in R. Its assays stay there until they are asked for."""

    def __init__(self, description: Vector, fetch: Fetch) -> None:
        self._parts, self._fetch = dict(description.items()), fetch
        self.assays: list[str] = self._parts["assays"].data
        self.uns: dict[str, Any] = from_r(self._parts["uns"]) or {}

    def annotated(self, tool: Callable[..., Any], *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Run a `tl` function, and give what it wrote."""
        layer = self.layer_for(kwargs.get("layer"))
        adata = self.to_anndata([layer])
        tool(adata, *args, **{**kwargs, "layer": layer, "copy": False})
        records = {key: value for key, value in adata.uns.items() if value is not self.uns.get(key)}
        written = {slot: [name for record in records.values() for name in record["fields"][slot]] for slot in SLOTS}
        return {"uns": records, **{slot: _fields(adata, slot, written[slot]) for slot in SLOTS}}

    def layer_for(self, assay: Any) -> str | None:
        """The first assay is `X`; the others are layers. They are chosen by name, or by number from 1."""
        if type(assay) is int and 1 <= assay <= len(self.assays):
            assay = self.assays[assay - 1]
        if assay is not None and assay not in self.assays:
            raise SiftError(f"There is no assay {assay!r}. The assays are: {listing(self.assays)}.")
        return None if assay == self.assays[0] else assay

    def layers_used(self) -> set[str | None]:
        """The layers that the stored results came from."""
        used = {record["params"].get("layer") for record in self.uns.values() if _is_record(record)}
        return {layer for layer in used if layer is None or layer in self.assays}

    def to_anndata(self, layers: Iterable[str | None]) -> AnnData:
        """Build an AnnData with these layers; None stands for `X`."""
        obs, var = (
            frame(self._parts[slot], pd.Index(self._parts[names].data))
            for slot, names in (("obs", "samples"), ("var", "genes"))
        )
        values = {name: self._assay(name, (len(obs), len(var))) for name in layers}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* names are not unique")
            adata = AnnData(values.pop(None, None), obs=obs, var=var, uns=dict(self.uns), layers=values)
        for slot, index in (("obsm", adata.obs_names), ("varm", adata.var_names)):
            for name, table in (from_r(self._parts[slot]) or {}).items():
                getattr(adata, slot)[name] = table.set_axis(index) if isinstance(table, pd.DataFrame) else table
        return adata

    def _assay(self, layer: str | None, shape: tuple[int, int]) -> Any:
        number, done = 1 if layer is None else self.assays.index(layer) + 1, 0
        values = np.empty((0, shape[1]))
        while done < shape[0] and shape[1]:
            block = unserialize(self._fetch(number, done + 1))
            if block.kind == STRINGS:
                raise SiftError(block.data[0])
            if block.kind == LIST:  # R's compressed columns are our compressed rows
                return sparse.csr_matrix(tuple(map(numbers, block.data)), shape=shape)
            rows = numbers(block).reshape(-1, shape[1])
            values = values.astype(np.result_type(values, rows), copy=False) if done else np.empty(shape, rows.dtype)
            values[done : done + len(rows)] = rows
            done += len(rows)
        return values.reshape(shape)


def whole_study(adata: AnnData) -> dict[str, Any]:
    """Lay out everything in `adata` that R can hold."""
    if not isinstance(adata, AnnData):
        raise SiftError(f"Expected an AnnData, not {type(adata).__name__}. Use ss.read or anndata.AnnData to make one.")
    layers = {name: values for name, values in adata.layers.items() if name is not None}
    if adata.X is not None:
        first = adata.uns.get("r", {}).get("assay", "counts" if _stated_scale(adata) == "counts" else "X")
        layers = {"X" if first in layers else first: adata.X, **layers}
    lost = ["raw"] if adata.raw is not None else []
    lost += [f"{slot}['{name}']" for slot in ("obsp", "varp") for name in getattr(adata, slot)]
    uns = {}
    for name, value in adata.uns.items():
        try:
            uns[name] = to_r(value)
        except TypeError:
            lost.append(f"uns['{name}']")
    if lost:
        warnings.warn(f"Left out, having no place in the R object: {listing(lost)}.", SiftWarning, stacklevel=4)
    return {
        "samples": adata.obs_names,
        "genes": adata.var_names,
        "assays": {name: _in_memory(values).T for name, values in layers.items()},
        "uns": uns,
        **{slot: _fields(adata, slot, None) for slot in SLOTS},
    }


def _stated_scale(adata: AnnData) -> str | None:
    return adata.uns.get("sift_input", {}).get("scale")


def _is_record(value: Any) -> bool:
    return isinstance(value, Mapping) and "tool" in value and "fields" in value


def _fields(adata: AnnData, slot: str, names: list[str] | None) -> Any:
    """The named fields of a slot, or all of them, without the row names that R already has."""
    holder = getattr(adata, slot)
    if slot in ("obs", "var"):
        return (holder if names is None else holder[names]).reset_index(drop=True)
    tables = {name: holder[name] for name in (holder if names is None else names)}
    return {n: t.reset_index(drop=True) if isinstance(t, pd.DataFrame) else _in_memory(t) for n, t in tables.items()}


def _in_memory(values: Any) -> Any:
    for method in ("to_memory", "compute"):
        if hasattr(values, method):
            values = getattr(values, method)()
    return values if sparse.issparse(values) else np.asarray(values)
