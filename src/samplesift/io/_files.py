"""Get a file's content as UTF-8, whatever its compression and encoding."""

import bz2
import csv
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from charset_normalizer import from_bytes

from samplesift._errors import SiftError, listing
from samplesift.io._request import Request, option

MAX_BYTES = 8 << 30
# Tables shrink up to a hundredfold. A file that swells far more is refused long before it fills the memory.
MAX_SWELLING = 500
ALWAYS_ALLOWED_BYTES = 256 << 20
COMPRESSIONS = (".gz", ".bgz", ".bz2", ".xz", ".zst", ".zip")

# A table has too few letters to tell code pages apart: with more on offer, Western text and even UTF-8 are misread.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Record(NamedTuple):
    """One row of a delimited text: its first line's number, its place in the bytes, and its trimmed cells."""

    line: int
    start: int
    end: int
    cells: list[str]


@dataclass
class Text:
    """A file's content as UTF-8. A worksheet becomes one too, and then its lines are called rows."""

    name: str
    data: bytes
    unit: str = "line"

    def place(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"

    def lines(self, start: int = 0) -> Iterator[re.Match[bytes]]:
        return _LINE.finditer(self.data, start)

    def records(self, delimiter: str, start: int = 0, line: int = 1) -> Iterator[Record]:
        """Walk the rows that hold anything, from a byte offset at which the given line begins."""
        end = start

        def decoded() -> Iterator[str]:
            nonlocal end
            for match in self.lines(start):
                end = match.end()
                yield match[0].decode()

        # featureCounts lists every exon of a gene in one cell, which can pass the default limit.
        csv.field_size_limit(2**31 - 1)
        reader = csv.reader(decoded(), delimiter=delimiter)
        row_start, lines_before = start, 0
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield Record(line + lines_before, row_start, end, cells)
            row_start, lines_before = end, reader.line_num


def extension(path: Path) -> str:
    """Give the extension in lower case, looking past a compression's."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def check_size(name: str, size: int, packed_size: int) -> None:
    if size > MAX_BYTES:
        raise SiftError(
            f"{name} holds more than {MAX_BYTES / 2**30:g} GiB, the limit for a file that is read whole. "
            "Save the study as h5ad or zarr, which are read in pieces."
        )
    if size > max(ALWAYS_ALLOWED_BYTES, MAX_SWELLING * packed_size):
        raise SiftError(
            f"{name} unpacks to more than {MAX_SWELLING} times its size, which no expression table does. "
            "If it is one, unpack it first."
        )


def read_bytes(path: Path) -> bytes:
    """Read a file, unpacking it if its first bytes say that it is compressed."""
    size = path.stat().st_size
    check_size(path.name, size, size)
    with path.open("rb") as file:
        magic = file.read(6)
    try:
        stream = _open_packed(path, magic)
        if stream is None:
            return path.read_bytes()
        pieces, total = [], 0
        with stream:
            while piece := stream.read(16 << 20):
                total += len(piece)
                check_size(path.name, total, size)
                pieces.append(piece)
        return b"".join(pieces)
    except (EOFError, OSError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise SiftError(f"{path.name} is cut short or damaged ({error}). Copy or download it again.") from error


def _open_packed(path: Path, magic: bytes) -> Any:
    if magic.startswith(b"\x1f\x8b"):
        return gzip.open(path)
    if re.match(rb"BZh\d1A", magic):
        return bz2.open(path)
    if magic.startswith(b"\xfd7zXZ"):
        return lzma.open(path)
    if magic.startswith(b"\x28\xb5\x2f\xfd"):
        return pa.input_stream(str(path), compression="zstd")
    if magic.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            members = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
            if "[Content_Types].xml" in members:
                return None  # a workbook, which its own reader unpacks
            if len(members) != 1:
                raise SiftError(f"{path.name} holds several files ({listing(members)}). Unpack it first.")
            return archive.open(members[0])
    return None


def decode(name: str, data: bytes, request: Request) -> Text:
    encodings = [request.encoding] if request.encoding else _ENCODINGS
    match = from_bytes(data, threshold=1.0, cp_isolation=encodings, preemptive_behaviour=False).best()
    if match is None:
        raise SiftError(
            f"{name} is not text in {request.encoding or 'a common encoding'}, nor another format that samplesift "
            f"reads. If it is text, name its encoding with {option('encoding')} or save it as UTF-8."
        )
    if not request.encoding and not match.encoding.startswith(("ascii", "utf")):
        request.warn(
            f"{name} was read as Western text ({match.encoding}); if letters look wrong, set {option('encoding')}."
        )
    already_utf8 = match.encoding in ("ascii", "utf_8") and not match.bom
    text = Text(name, data if already_utf8 else str(match).encode())
    # pandas takes text to end at a NUL, and would confuse labels.
    if (nul := text.data.find(b"\0")) >= 0:
        raise SiftError(
            f"{text.place(len(text.data[: nul + 1].splitlines()))} holds a NUL character, as a broken copy or a "
            "fixed-width export leaves. Copy the file again, or save it as plain text."
        )
    return text
