"""Turn a worksheet into text, so that one parser serves both."""

import csv
import datetime
import io
import zipfile

from samplesift._errors import SiftError, counted, listing
from samplesift.io._files import Text, check_size
from samplesift.io._request import Request, option


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def worksheet_text(name: str, data: bytes, request: Request, option_name: str) -> Text:
    """Give the worksheet that the named option picks, or else the only one with content."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    wanted = getattr(request, option_name)
    try:
        if data.startswith(b"PK"):
            check_size(name, sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), len(data))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if wanted is not None and wanted not in book.sheet_names:
            raise SiftError(f"{name} has no worksheet {wanted!r}. It has {listing(book.sheet_names, 20)}.")
        visible = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        sheets = [
            book.get_sheet_by_name(title, load_merged_cells=True) for title in (visible if wanted is None else [wanted])
        ]
        filled = [sheet for sheet in sheets if sheet.height]
        filled = [sheet for sheet in filled if min(sheet.height, sheet.width) > 1] or filled  # a table, not remarks
        if len(filled) > 1:
            raise SiftError(
                f"{name} has several worksheets ({listing((sheet.name for sheet in filled), 20)}). "
                f"Choose one with {option(option_name)}."
            )
        rows = filled[0].to_python(skip_empty_area=False) if filled else []
    except (CalamineError, zipfile.BadZipFile) as error:
        raise SiftError(f"{name} cannot be read as a workbook ({error}). Save it again, with no password.") from error

    # A label in a cell merged down several rows holds for each of them.
    for (top, column), (bottom, _) in (filled[0].merged_cell_ranges or []) if filled else []:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    dates = [row[0] for row in rows if row and isinstance(row[0], datetime.date)]
    if dates:
        request.warn(
            f"The first column of {name} has {counted(len(dates), 'date')} ({listing(map(_as_text, dates), 3)}); "
            "Excel makes dates of names such as SEPT2 and MARCH1."
        )
    out = io.StringIO()
    csv.writer(out, delimiter="\t").writerows([_as_text(cell) for cell in row] for row in rows)
    return Text(name, out.getvalue().encode(), unit="row")


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    # A line break in a cell would shift the row numbers in messages.
    return " ".join(str(cell).splitlines())
