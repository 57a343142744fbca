"""Read a sample sheet and join it to the samples by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from samplesift._errors import SiftError, counted, listing
from samplesift.io._columns import frame, merge_spellings, typed, writable
from samplesift.io._files import Text
from samplesift.io._names import Match, Matcher
from samplesift.io._request import Request, option
from samplesift.io._table import Table

_LONG_SHEET = 500


@dataclass
class Column:
    title: str
    entries: list[str]
    values: Any
    is_index: bool = False

    @cached_property
    def could_name_many(self) -> bool:
        """Matching is costly in a long sheet, where neither measurements nor a few labels can be the names."""
        is_measured = self.values.dtype.kind == "f" and any("." in entry for entry in self.entries)
        return not is_measured and len(set(self.entries)) > _LONG_SHEET // 10

    @property
    def counts_rows(self) -> bool:
        return not self.title and all(map(str.isdecimal, self.entries)) and self.entries[0] in ("0", "1")


@dataclass
class Sheet:
    """The columns of a sample sheet, each as typed (to match names) and as values (for obs)."""

    name: str
    columns: list[Column]

    @classmethod
    def from_text(cls, text: Text, request: Request) -> "Sheet":
        table = Table.find(text, request)
        if not table.head:
            raise SiftError(f"The sheet {text.name} has a header but no samples under it.")
        columns: list[Column] = []
        for title, untrimmed in zip(table.header, table.strings(range(len(table.header)), trim=False), strict=True):
            cells = [cell.strip() for cell in untrimmed]
            if title or any(cells):
                values = typed(cells)
                if isinstance(values, pd.Categorical) and cells != list(untrimmed):
                    values = writable(pd.Series(untrimmed))  # so that merging 'a ' with 'a' is reported
                columns.append(Column(title, cells, values, is_index=not title and not columns))
        return cls(text.name, columns)

    @classmethod
    def from_frame(cls, sheet: pd.DataFrame) -> "Sheet":
        series = [(str(title).strip(), values, False) for title, values in sheet.items()]
        # Row numbers are no names: they would match samples called 1, 2, 3 by position.
        if sheet.index.name is not None or not isinstance(sheet.index, pd.RangeIndex):
            series[:0] = [
                (str(name or ""), sheet.index.get_level_values(level).to_series(), True)
                for level, name in enumerate(sheet.index.names)
            ]
        columns = [Column(title, _entries(values), writable(values), is_index) for title, values, is_index in series]
        if not columns or not len(sheet):
            raise SiftError("The sample sheet is empty.")
        return cls("the sample sheet", columns)

    def candidates(self, request: Request) -> list[Column]:
        """Give the columns that may hold the samples' names."""
        if request.sample_column is None:
            if len(self.columns[0].entries) <= _LONG_SHEET:
                return self.columns
            return [column for column in self.columns if column.could_name_many] or self.columns
        chosen = [column for column in self.columns if column.title == request.sample_column]
        if not chosen:
            titles = listing((column.title for column in self.columns if column.title), 20)
            raise SiftError(f"There is no column {request.sample_column!r} in {self.name}. It has {titles}.")
        return chosen[:1]

    def count_known(self, names: Sequence[str], request: Request) -> int:
        return max(match.n_recognised for _, match in self._matches(names, request))

    def _matches(self, names: Sequence[str], request: Request) -> list[tuple[Column, Match]]:
        matcher = Matcher(names)
        matches = [(column, matcher.match(column.entries)) for column in self.candidates(request)]
        # Row numbers that merely resemble names, as 1 does 1_wt, would join by position.
        return [
            (column, Match() if column.counts_rows and match.n_exact < match.n_recognised else match)
            for column, match in matches
        ]

    def describe(self, names: Sequence[str], request: Request) -> pd.DataFrame:
        """Give the sheet's columns in the order of the names."""
        naming, match = self._best_match(names, request)
        self._report(names, naming, match, request)
        rows = np.array([match.rows.get(position, -1) for position in range(len(names))])
        columns = []
        for column in self.columns:
            repeats_names = all(column.entries[row] == names[position] for position, row in match.rows.items())
            if (column is naming and repeats_names) or (column.is_index and not column.title):
                continue
            values = _take(column.values, rows)
            columns.append(
                (column.title, values if column is naming else merge_spellings(column.title, values, request))
            )
        return frame(columns, names, request)

    def _best_match(self, names: Sequence[str], request: Request) -> tuple[Column, Match]:
        def merit(match: Match) -> tuple[bool, int, int, int]:
            mostly_exact = 2 * match.n_exact > min(len(names), len(self.columns[0].entries))
            return mostly_exact, match.n_recognised, len(match.rows), match.n_exact

        matches = self._matches(names, request)
        naming, match = max(matches, key=lambda pair: merit(pair[1]))
        if not match.n_recognised:
            likeliest = max(
                self.candidates(request), key=lambda column: (not column.counts_rows, len(set(column.entries)))
            )
            raise SiftError(
                f"No name in {self.name} matches a sample. The matrix has {listing(names, 4)}; the sheet has "
                f"{listing(likeliest.entries, 4)}. Give the sheet a column with the matrix's names."
            )
        if match.clashes:
            samples, rows = match.clashes[0]
            raise SiftError(
                f"The match with {self.name} is ambiguous: the matrix has {listing(repr(names[i]) for i in samples)} "
                f"where the column {naming.title!r} has {listing(repr(naming.entries[i]) for i in rows)}. Give each "
                f"sample one row with its full name, or pick another column with {option('sample_column')}."
            )
        for column, rival in matches:
            if merit(rival) == merit(match) and rival.rows != match.rows:
                raise SiftError(
                    f"The columns {naming.title!r} and {column.title!r} of {self.name} both name the samples, and "
                    f"they disagree. Choose one with {option('sample_column')}."
                )
        if naming.title in (name for position, name in enumerate(names) if position not in match.rows):
            raise SiftError(
                f"The first row of {self.name} describes the sample {naming.title!r}. "
                "Put a header above it that names the columns."
            )
        return naming, match

    def _report(self, names: Sequence[str], naming: Column, match: Match, request: Request) -> None:
        pairs = [(names[position], naming.entries[row]) for position, row in sorted(match.rows.items())]
        if inexact := [f"{name} = {entry}" for name, entry in pairs if name != entry]:
            request.warn(
                f"Matched {counted(len(inexact), 'sample')} to {self.name} by a similar name: {listing(inexact, 12)}."
            )
        if unlabelled := [name for position, name in enumerate(names) if position not in match.rows]:
            request.warn(
                f"Kept without labels, as {self.name} has no row for them: "
                f"{counted(len(unlabelled), 'sample')} ({listing(unlabelled, 50)})."
            )
        used = set(match.rows.values())
        if unused := [entry or "a row with no name" for row, entry in enumerate(naming.entries) if row not in used]:
            request.warn(
                f"In {self.name} but not in the matrix: {counted(len(unused), 'sample')} ({listing(unused, 50)})."
            )


def _entries(values: pd.Series) -> list[str]:
    return [
        "" if absent else repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value).strip()
        for value, absent in zip(values, values.isna(), strict=True)
    ]


def _take(values: Any, rows: np.ndarray) -> Any:
    """Pick rows, where -1 is a missing value."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "ib" and (rows < 0).any():
        values = pd.array(values)
    taken = pd.api.extensions.take(values, rows, allow_fill=True)
    return taken.remove_unused_categories() if isinstance(taken, pd.Categorical) else taken
