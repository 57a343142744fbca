"""Tell a file's format from its content, and hand it to its reader."""

from dataclasses import replace
from pathlib import Path

from samplesift._errors import SiftError
from samplesift.io._excel import is_workbook, worksheet_text
from samplesift.io._files import Text, decode, read_bytes
from samplesift.io._gct import Classes, is_cls, is_gct, read_cls, read_gct
from samplesift.io._geo import is_geo, read_geo
from samplesift.io._layout import find_header
from samplesift.io._matrix import Matrix, without_summary_rows
from samplesift.io._plain import lacks_header, read_plain
from samplesift.io._proteomics import read_proteins
from samplesift.io._quantifiers import is_featurecounts, read_headerless, read_quantifier
from samplesift.io._request import Request
from samplesift.io._sheet import Sheet
from samplesift.io._table import Table

_R_MAGIC = (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"X\n\0\0\0", b"A\n2\n", b"A\n3\n")
_NOT_TABLES = {
    b"\x89HDF": "a compressed h5ad file; unpack it first",
    b"BAM\x01": "a BAM file; count its reads first, with featureCounts or HTSeq",
    b"%PDF": "a PDF document",
    b"PAR1": "a Parquet file; save it as text or h5ad",
    b"%%MatrixMarket": "a Matrix Market file; read it with scanpy and save it as h5ad",
    b"<!DOCTYPE": "a web page, as a failed download leaves; download it again",
    b"version https://git-lfs": "a Git LFS pointer; fetch the file with git lfs pull",
}


def read_matrix(path: Path, sample: str, sheet: Sheet | None, request: Request) -> Matrix:
    """Read one file. `sample` is the name to use if it holds one sample and does not name it."""
    data = read_bytes(path)
    if data.startswith(_R_MAGIC):
        from samplesift.io._bioconductor import read_r

        return read_r(path.name, data, request)
    text = _as_text(path.name, data, request, "worksheet")
    del data
    return without_summary_rows(_read_text(text, sample, sheet, request), request)


def _read_text(text: Text, sample: str, sheet: Sheet | None, request: Request) -> Matrix:
    if is_geo(text):
        return read_geo(text, request)
    if is_gct(text):
        return read_gct(text, request)

    text, delimiter, top = find_header(text, request, request.header_line)
    if text.unit == "line" and not text.data.endswith((b"\n", b"\r")):
        request.note(f"{text.name} has no line end after its last value; check that it was not cut short there.")
    table = Table.under(text, delimiter, top)
    table.require_rows()
    if matrix := read_quantifier(table, sample, request) or read_proteins(table, request):
        return matrix
    if lacks_header(table, sheet, request):
        return read_headerless(Table(text, delimiter, [""] * len(top.cells), top.start, top.line), sample, request)
    if is_featurecounts(table):
        return replace(read_plain(table, sheet, request), format="featureCounts", scale="counts")
    return read_plain(table, sheet, request)


def read_sheet(path: Path, request: Request) -> Sheet | Classes:
    text = _as_text(path.name, read_bytes(path), request, "samples_worksheet")
    return read_cls(text, request) if is_cls(text) else Sheet.from_text(text, request)


def _as_text(name: str, data: bytes, request: Request, worksheet_option: str) -> Text:
    if is_workbook(data):
        return worksheet_text(name, data, request, worksheet_option)
    for magic, kind in _NOT_TABLES.items():
        if data.startswith(magic):
            raise SiftError(f"{name} is {kind}.")
    return decode(name, data, request)
