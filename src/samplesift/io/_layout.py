"""Find the delimiter and the header of a table from its first rows."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from samplesift._errors import SiftError, counted
from samplesift.io._files import Record, Text
from samplesift.io._numbers import is_number
from samplesift.io._request import Request, option

_HEAD_ROWS, _FEWEST_HEAD_ROWS, _HEAD_CELLS = 60, 8, 20_000
_FAMILIAR = re.compile(r"(gene|sample)[ _.]?(id|name)?|id|name", re.IGNORECASE)


def first_rows(records: Iterable[Record]) -> list[Record]:
    """Take enough rows to judge a table by, and fewer of a wide one."""
    rows, cells = [], 0
    for record in islice(records, _HEAD_ROWS):
        rows.append(record)
        cells += len(record.cells)
        if cells > _HEAD_CELLS and len(rows) >= _FEWEST_HEAD_ROWS:
            break
    return rows


def usual_width(rows: list[Record]) -> int:
    """Give the commonest number of cells, leaning on the later rows since titles come first."""
    widths = Counter(len(row.cells) for row in rows)
    later = {len(row.cells) for row in rows[len(rows) // 2 :]}
    return max(later, key=lambda width: (width > 1, widths[width], width))


def past_comments(text: Text) -> tuple[int, int]:
    """Give the offset and line number of the last opening comment, which may be the header, or else of the top."""
    found = (0, 1)
    for number, match in enumerate(text.lines(), 1):
        if not text.data.startswith(b"#", match.start()):
            break
        found = (match.start(), number)
    return found


def find_delimiter(text: Text, start: int = 0, line: int = 1) -> tuple[str, list[Record]]:
    """Give the delimiter and the first rows as it splits them."""
    # Tabs, semicolons and commas compete, as each turns up inside the others' cells. The rest are last resorts.
    for rivals in ("\t",) if text.unit == "row" else ("\t;,", "|", " "):
        splits = []
        for delimiter in rivals:
            rows = first_rows(text.records(delimiter, start, line))
            if not rows:
                raise SiftError(f"{text.name} is empty. Export or copy it again.")
            width = usual_width(rows)
            agreeing = sum(len(row.cells) == width for row in rows)
            if width > 1 and agreeing == _HEAD_ROWS:
                return delimiter, rows  # no rival can do better
            if width > 1 and (agreeing > 1 or len(rows) <= 2 or len(rows[0].cells) > 1):
                splits.append((agreeing, delimiter, rows))
        if splits:
            return max(splits, key=lambda split: split[0])[1:]
    raise SiftError(f"{text.name} has a single column or is no table. Its cells must be parted by tabs, ',' or ';'.")


def find_header(text: Text, request: Request, header_line: int | None = None) -> tuple[Text, str, Record]:
    """Give the text as it is to be parsed, its delimiter, and its first row that is not a title or comment."""
    start, line = past_comments(text)
    if header_line is not None:
        match = next(islice(text.lines(), header_line - 1, None), None)
        if match is None:
            raise SiftError(f"{text.name} has no {text.unit} {header_line}. Check {option('header_line')}.")
        start, line = match.start(), header_line
    delimiter, rows = find_delimiter(text, start, line)
    if delimiter == " " and (squeezed := _squeeze_spaces(text.data)) != text.data:
        return find_header(replace(text, data=squeezed), request, header_line)
    if header_line is not None:
        return text, delimiter, rows[0]

    at = _header_position(rows)
    titles = [row for row in rows[:at] if not row.cells[0].startswith("#")]
    if titles:
        request.note(f"Skipped {counted(len(titles), text.unit)} above the header of {text.name}.")
    return text, delimiter, rows[at]


def _squeeze_spaces(data: bytes) -> bytes:
    return re.sub(rb"(?m)^ +| +(?=[ \r\n]|\Z)", b"", data)


def _header_position(rows: list[Record]) -> int:
    width = usual_width(rows)
    body = [row.cells for row in rows[len(rows) // 2 :] if len(row.cells) == width]
    used = [column for column in range(width) if any(cells[column] for cells in body)]

    def holds_data(at: int) -> bool:
        """Data has numbers, or labels that recur below; a header has neither."""
        cells = rows[at].cells
        if len(cells) != width or 2 * sum(bool(cells[column]) for column in used) <= len(used):
            return False
        below = [row.cells for row in rows[at + 1 :] if len(row.cells) == width]
        return any(
            is_number(cells[column]) or any(cells[column] == other[column] != "" for other in below) for column in used
        )

    def is_r_header(at: int) -> bool:
        """R leaves out the heading of its row names. A title can be as wide, but reads as words above a header."""
        cells, below = rows[at].cells, rows[at + 1]
        if len(cells) != width - 1 or len(below.cells) < width or not all(cells):
            return False
        words = any(" " in cell or ":" in cell for cell in cells)
        if any(is_number(cell) for other in body for cell in other[1:]):
            return holds_data(at + 1) and not (width == 2 and words)
        return below.line == rows[at].line + 1 and (holds_data(at + 1) or not words)

    # Details of the export can be as wide as a narrow table. A gap and a familiar heading show where they end.
    for at in range(1, len(rows) - 1):
        after_gap = rows[at].line > rows[at - 1].line + 1
        if after_gap and _FAMILIAR.fullmatch(rows[at].cells[0]) and len(rows[at].cells) == width and not holds_data(at):
            return at
    for at, row in enumerate(rows[:-1]):
        cells = row.cells
        is_comment = cells[0].startswith("#")
        if len(cells) >= width and all(cells[column] for column in used[1:]) and not any(cells[width:]):
            if not is_comment or holds_data(at + 1):
                return at
        # A faulty header, which lacks a name or has one too many, still fills more cells than a title does.
        elif not is_comment and (is_r_header(at) or (2 * sum(map(bool, cells)) > len(used) and holds_data(at + 1))):
            return at
    return 0
