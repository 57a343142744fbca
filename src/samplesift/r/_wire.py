"""Read and write plain R data in R's own serialisation (version 2, native byte order; see "R Internals", 1.8).

Only these bytes cross the bridge. The converters of reticulate and rpy2 depend on the NumPy version and lose NAs,
and rdata builds an object for every string, which takes longer than most analyses.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

SYMBOL, PAIRLIST, CHARS, LOGICAL, INTEGER, DOUBLE, STRINGS, LIST, NULL, REFERENCE = (
    1,
    2,
    9,
    10,
    13,
    14,
    16,
    19,
    254,
    255,
)
IS_OBJECT, HAS_ATTRIBUTES, HAS_TAG, IS_LATIN1, IS_UTF8 = 1 << 8, 1 << 9, 1 << 10, 1 << 14, 1 << 15
DTYPES = {LOGICAL: np.int32, INTEGER: np.int32, DOUBLE: np.float64}
INT, TWO_INTS = struct.Struct("=i"), struct.Struct("=ii")
HEADER = b"B\n" + struct.pack("=iii", 2, 0x040200, 0x020300)  # the format, who wrote it, and who can read it


@dataclass
class Vector:
    """An R vector: an array for numbers, a list for strings (None is NA) and for lists (None is NULL)."""

    kind: int
    data: Any
    attributes: dict[str, "Vector"] = field(default_factory=dict)

    def attribute(self, name: str) -> Any:
        return self.attributes[name].data if name in self.attributes else None

    def inherits(self, name: str) -> bool:
        return name in (self.attribute("class") or [])

    def items(self) -> list[tuple[str, Any]]:
        return list(zip(self.attribute("names") or [], self.data, strict=True))


def unserialize(message: Any) -> Any:
    """Read what `serialize(x, NULL, xdr = FALSE, version = 2)` gave. Arrays are views of `message`."""
    return _Reader(message).item()


def serialize(value: Vector | None) -> bytearray:
    """Write what R's `unserialize` reads."""
    return bytearray().join([HEADER, *_pieces(value)])


class _Reader:
    def __init__(self, message: Any) -> None:
        self.message, self.at = memoryview(message).cast("B"), len(HEADER)
        self.symbols: list[str] = []

    def number(self) -> int:
        self.at += INT.size
        return INT.unpack_from(self.message, self.at - INT.size)[0]

    def item(self) -> Any:
        flags = self.number()
        kind = flags & 0xFF
        if kind == NULL:
            return None
        if kind == REFERENCE:
            return self.symbols[(flags >> 8) - 1]
        if kind == SYMBOL:
            self.symbols += self.strings(1)
            return self.symbols[-1]
        if kind == PAIRLIST:
            tag, value = self.item(), self.item()
            return {tag: value, **(self.item() or {})}
        length = self.number()
        data: Any
        if kind == STRINGS:
            data = self.strings(length)
        elif kind == LIST:
            data = [self.item() for _ in range(length)]
        else:
            data = np.frombuffer(self.message, DTYPES[kind], length, self.at)
            self.at += data.nbytes
        return Vector(kind, data, self.item() if flags & HAS_ATTRIBUTES else {})

    def strings(self, count: int) -> list[Any]:
        message, at = self.message, self.at
        texts: list[str | None] = [None] * count
        for position in range(count):
            flags, size = TWO_INTS.unpack_from(message, at)
            at += TWO_INTS.size
            if size >= 0:
                encoding = "cp1252" if flags & IS_LATIN1 else "utf-8"
                texts[position] = str(message[at : at + size], encoding, "backslashreplace")
                at += size
        self.at = at
        return texts


def _pieces(value: Vector | None) -> Iterator[Any]:
    if value is None:
        yield INT.pack(NULL)
        return
    flags = value.kind | HAS_ATTRIBUTES * bool(value.attributes) | IS_OBJECT * ("class" in value.attributes)
    yield TWO_INTS.pack(flags, len(value.data))
    if value.kind == STRINGS:
        yield b"".join(map(_chars, value.data))
    elif value.kind == LIST:
        for item in value.data:
            yield from _pieces(item)
    else:
        yield np.ascontiguousarray(value.data, DTYPES[value.kind]).data
    for name, attribute in value.attributes.items():
        yield TWO_INTS.pack(PAIRLIST | HAS_TAG, SYMBOL) + _chars(name)
        yield from _pieces(attribute)
    if value.attributes:
        yield INT.pack(NULL)


def _chars(text: str | None) -> bytes:
    if text is None:
        return TWO_INTS.pack(CHARS, -1)
    encoded = text.replace("\0", "").encode(errors="backslashreplace")  # an R string cannot hold a nul
    return TWO_INTS.pack(CHARS | IS_UTF8, len(encoded)) + encoded
