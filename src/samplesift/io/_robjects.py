"""Walk the tree that rdata's parser makes of a saved R object.

rdata's own conversion follows an ExpressionSet's environments into promises and fails, so only what is needed is
converted here.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from rdata import parser
from rdata.parser import CharFlags, RObject
from rdata.parser import RObjectType as Type

from samplesift._errors import SiftError
from samplesift.io._columns import writable

_NUMERIC = (Type.INT, Type.REAL, Type.LGL)


@dataclass
class Node:
    """An R value. Asking for a slot or item that it lacks gives a node that is false."""

    raw: RObject | None

    def __post_init__(self) -> None:
        while self.raw is not None and self.raw.info.type == Type.REF:
            self.raw = self.raw.referenced_object

    def __bool__(self) -> bool:
        # A slot that holds NULL is saved as a symbol.
        return self.type not in (Type.NIL, Type.NILVALUE, Type.SYM)

    @property
    def type(self) -> Type:
        return Type.NIL if self.raw is None else self.raw.info.type

    @property
    def value(self) -> Any:
        return None if self.raw is None else self.raw.value

    @property
    def classes(self) -> list[str | None]:
        return self.slot("class").strings()

    @property
    def is_numeric(self) -> bool:
        return self.type in _NUMERIC

    def slot(self, name: str) -> "Node":
        attributes = Node(self.raw.attributes if self.raw is not None else None)
        return dict(attributes.items()).get(name, Node(None))

    def item(self, name: str) -> "Node":
        return dict(self.items()).get(name, Node(None))

    def items(self) -> Iterator[tuple[str, "Node"]]:
        """Give the named contents of a list, a pairlist, an environment or a wrapper of one."""
        if self.type == Type.VEC:
            names = self.slot("names").strings() or [None] * len(self.value)
            yield from (
                (name or str(at), Node(raw)) for at, (name, raw) in enumerate(zip(names, self.value, strict=True), 1)
            )
        elif self.type == Type.ENV:
            for _, bucket in [("", Node(self.value.frame)), *Node(self.value.hash_table).items()]:
                yield from bucket.items()
        elif self.type == Type.S4:
            yield from (self.slot("listData") or self.slot(".xData")).items()
        node = self
        while node.raw is not None and node.type == Type.LIST:
            tag = Node(node.raw.tag)
            yield (_text(tag.value) if tag.type == Type.SYM else None) or "", Node(node.value[0])
            node = Node(node.value[1])

    def strings(self) -> list[str | None]:
        return [_text(char) for char in self.value] if self.type == Type.STR else []

    def floats(self) -> np.ndarray:
        values = np.ma.filled(self.value.astype(float), np.nan)
        values[np.isnan(values)] = np.nan  # R's NA is a signalling NaN, which makes arithmetic warn
        return values

    def column(self) -> Any:
        """Convert a vector for obs or var; None if it is something else, such as a matrix or a list."""
        if "Rle" in self.classes:
            runs = self.slot("values").column()
            return None if runs is None else runs.repeat(self.slot("lengths").value)
        if self.type == Type.STR:
            return writable(pd.Series(self.strings(), dtype=object))
        if not self.is_numeric:
            return None
        if levels := self.slot("levels"):
            names = levels.strings()
            labels = [None if code is None else names[code - 1] for code in self.value.tolist()]
            categories = pd.Index([name for name in names if name is not None], dtype=object)
            return pd.Categorical(labels, categories, ordered="ordered" in self.classes)
        if not {"Date", "POSIXct"}.isdisjoint(self.classes):
            times = pd.to_datetime(self.floats(), unit="D" if "Date" in self.classes else "s")
            return writable(pd.Series(times.astype(str), dtype=object).where(times.notna()))
        if self.type == Type.REAL:
            return self.floats()
        return writable(pd.Series(self.value.tolist(), dtype="Int64" if self.type == Type.INT else "boolean"))


def _text(char: RObject) -> str | None:
    if char.value is None:
        return None
    return str(char.value.decode("latin-1" if char.info.gp & CharFlags.LATIN1 else "utf-8", "replace"))


def _deferred_string(state: RObject) -> Any:
    """Expand as.character() of numbers, keeping the NA that rdata would spell out."""
    numbers = Node(state.value[0]).floats()
    state.value[0].value = np.nan_to_num(numbers)
    info, chars = parser.DEFAULT_ALTREP_MAP[b"deferred_string"](state)
    for at in np.flatnonzero(np.isnan(numbers)):
        chars[at].value = None
    return info, chars


def parse(name: str, data: bytes) -> dict[str, Node]:
    """Give the objects of an unpacked .rda file by name, or the one object of an .rds file."""
    is_rda = data.startswith(b"RD")
    expanders = {
        **parser.DEFAULT_ALTREP_MAP,
        b"deferred_string": _deferred_string,
        b"wrap_list": parser.DEFAULT_ALTREP_MAP[b"wrap_real"],
    }
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Tag not implemented")
            parsed = parser.parse_data(data, altrep_constructor_dict=expanders, extension=".rda" if is_rda else ".rds")
    except (AssertionError, IndexError, KeyError, NotImplementedError, RecursionError, ValueError) as error:
        raise SiftError(
            f"{name} is cut short, or holds something that cannot be read without R ({error}). Copy it again, save "
            "it without its metadata, or audit it in R with auditSamples()."
        ) from error
    root = Node(parsed.object)
    return dict(root.items()) if is_rda else {name: root}
