"""Parse the body of a delimited table with Arrow, and name the place of any fault in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from samplesift._errors import SiftError, counted
from samplesift.io._files import Record, Text
from samplesift.io._layout import find_header, first_rows, usual_width
from samplesift.io._numbers import MISSING, evident_mark, parse_numbers
from samplesift.io._request import Request, option


@dataclass
class Table:
    """Column names, and where in a text the rows under them begin."""

    text: Text
    delimiter: str
    header: list[str]
    start: int
    line: int

    @classmethod
    def under(cls, text: Text, delimiter: str, header: Record, after: Record | None = None) -> "Table":
        """Make the table below a header, or below further rows that end with `after`."""
        last = after or header
        next_line = last.line + len(text.data[last.start : last.end].splitlines())
        table = cls(text, delimiter, header.cells, last.end, next_line)
        if table.head:
            names, width = header.cells, usual_width(table.head)
            rows = [row.cells for row in table.head if len(row.cells) == width]
            if len(names) > width and not any(names[width:]):
                table.header = names[:width]
            elif len(names) == width - 1 and not any(len(row.cells) == len(names) for row in table.head):
                # Either R gave its row names no heading, or each row ends with a delimiter.
                r_style = any(cells[-1] for cells in rows) or (not names[-1] and any(cells[-2] for cells in rows))
                table.header = ["", *names] if r_style else [*names, ""]
        return table

    @classmethod
    def find(cls, text: Text, request: Request, header_line: int | None = None) -> "Table":
        return cls.under(*find_header(text, request, header_line))

    @cached_property
    def head(self) -> list[Record]:
        return first_rows(self.records())

    def records(self) -> Iterator[Record]:
        return self.text.records(self.delimiter, self.start, self.line)

    def preview(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.head if len(row.cells) == len(self.header)]

    def require_rows(self) -> None:
        if not self.head:
            raise SiftError(
                f"{self.text.name} has a header but no rows under it, so it may be cut short. Copy it again."
            )

    def strings(self, columns: Sequence[int], trim: bool = True) -> list[np.ndarray]:
        """Read whole columns as text. Rows that are empty in all of them are left out."""
        return [column.to_numpy() for column in self._read_strings(columns, trim)]

    def read(
        self, numbers: Sequence[int], texts: Sequence[int], decimal: str | None, advice: str = "Correct the cell."
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Read some columns as floats, one row of the array for each, and others as text."""
        self.require_rows()
        plain = self._read_plain(numbers, texts, decimal)
        if plain is not None:
            return plain
        columns = self._read_strings([*numbers, *texts])
        n_rows = len(columns[0])

        def place(index: int) -> str:
            column, row = divmod(index, n_rows)
            return f"{self._place_of(row, [*numbers, *texts])}, column {self._title(numbers[column])}"

        cells = pa.chunked_array([chunk for column in columns[: len(numbers)] for chunk in column.chunks], pa.string())
        values = parse_numbers(cells, decimal, place, advice).reshape(len(numbers), n_rows)
        return np.require(values, requirements="W"), [column.to_numpy() for column in columns[len(numbers) :]]

    def _read_plain(
        self, numbers: Sequence[int], texts: Sequence[int], decimal: str | None
    ) -> tuple[np.ndarray, list[np.ndarray]] | None:
        """Let Arrow convert the numbers, which is several times quicker; None if they need a closer look."""
        seen = [row.cells[column] for row in self.head if len(row.cells) == len(self.header) for column in numbers]
        mark = decimal or evident_mark(seen)
        if mark is None and (self.text.unit == "row" or (len(seen) > 100 and all("." in cell for cell in seen))):
            mark = "."
        try:
            table = self._parse(numbers, texts, mark or ".")
        except pa.ArrowInvalid:
            return None
        values = np.empty((len(numbers), table.num_rows))
        for row, column in zip(values, table.columns, strict=False):
            row[:] = column.to_numpy()
        if mark is None and _could_be_thousands(values):
            return None
        strings = [self._tidy(column) for column in table.columns[len(numbers) :]]
        blank = _blank_rows(strings, table.num_rows)
        blank[blank] = np.isnan(values[:, blank]).all(axis=0)
        if blank.any():
            return values[:, ~blank], [column.to_numpy()[~blank] for column in strings]
        return values, [column.to_numpy() for column in strings]

    def _read_strings(self, columns: Sequence[int], trim: bool = True) -> list[pa.ChunkedArray]:
        try:
            table = self._parse([], columns, ".")
        except pa.ArrowInvalid as error:
            self._refuse_broken_row()
            raise SiftError(f"{self.text.name} cannot be read as a table ({error}).") from error
        strings = [self._tidy(column) for column in table.columns]
        rows = np.flatnonzero(~_blank_rows(strings, table.num_rows))
        strings = strings if trim else table.columns
        return strings if len(rows) == table.num_rows else [column.take(rows) for column in strings]

    def _parse(self, numbers: Sequence[int], texts: Sequence[int], mark: str) -> pa.Table:
        types = {str(column): pa.float64() for column in numbers} | {str(column): pa.string() for column in texts}
        longest_row = max((row.end - row.start for row in self.head), default=0)
        padding = f' \t\u00a0"{self.delimiter}'
        # Each block costs a fixed amount for every column, so a wide table needs large blocks.
        block_size = min(max(1 << 20, 2000 * longest_row), 1 << 28)
        return csv.read_csv(
            pa.py_buffer(self.text.data).slice(self.start),
            csv.ReadOptions(
                column_names=[str(column) for column in range(len(self.header))],
                block_size=block_size,
                # One block gains nothing from threads, and one still busy when a short script ends aborts Python.
                use_threads=len(self.text.data) > block_size,
            ),
            csv.ParseOptions(
                delimiter=self.delimiter,
                newlines_in_values=self._has_quotes,
                invalid_row_handler=lambda row: "error" if row.text.strip(padding) else "skip",
            ),
            csv.ConvertOptions(
                column_types=types, include_columns=list(types), null_values=MISSING, decimal_point=mark
            ),
        )

    @cached_property
    def _has_quotes(self) -> bool:
        return self.text.data.find(b'"', self.start) >= 0

    def _tidy(self, column: pa.ChunkedArray) -> pa.ChunkedArray:
        # A stray quote can swallow rows and still leave the right number of cells.
        if self._has_quotes and any(pc.any(pc.match_substring(column, end)).as_py() for end in "\n\r"):
            self._refuse_broken_row()
        return pc.utf8_trim_whitespace(column)

    def _refuse_broken_row(self) -> None:
        width = len(self.header)
        for row in self.records():
            place = self.text.place(row.line)
            if any(("\n" in cell or "\r" in cell) and cell.count(self.delimiter) >= width - 1 for cell in row.cells):
                raise SiftError(f"{place}: a quote opens and does not close in that row. Remove or close it.")
            if len(row.cells) != width:
                cause = "Correct the row."
                if len(row.cells) < width and not self.text.data[row.end :].strip():
                    cause = "The file seems cut short; copy it again, or remove that row if it is a footnote."
                elif row == self.head[0]:
                    cause = f"Correct the row or, if the header is elsewhere, set {option('header_line')}."
                raise SiftError(f"{place} has {counted(len(row.cells), 'cell')} where the header has {width}. {cause}")

    def _place_of(self, row: int, columns: Sequence[int]) -> str:
        filled = (record for record in self.records() if any(record.cells[column] for column in columns))
        return next(self.text.place(record.line) for at, record in enumerate(filled) if at == row)

    def _title(self, column: int) -> str:
        return repr(self.header[column]) if self.header[column] else str(column + 1)


def _blank_rows(columns: list[pa.ChunkedArray], n_rows: int) -> np.ndarray:
    blank = np.ones(n_rows, dtype=bool)
    for column in columns:
        blank &= pc.binary_length(column).to_numpy() == 0
        if not blank.any():
            break
    return blank


def _could_be_thousands(values: np.ndarray) -> bool:
    """Counts written as 1.234 parse as fractions, none of them as large as a thousand."""
    if np.fmax.reduce(values, axis=None, initial=0) >= 1000:
        return False
    return any((part > np.floor(part)).any() for part in np.array_split(values, 16))
