"""The log-scale matrix that every method works on, computed block by block from the raw values."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Floats, Ints
from samplesift._core.scale import Scale
from samplesift._core.source import RowSource

PRIOR_COUNT = 1.0


@dataclass(frozen=True)
class LogMatrix:
    """All samples by the genes that were kept. Column `j` is column `genes[j]` of the raw values."""

    source: RowSource
    genes: Ints
    scale: Scale
    size_factors: Floats | None = None
    floor: float = 0.0
    zeros_missing: bool = False
    fill: Floats | None = None
    """Each gene's stand-in for a missing value; None where nothing is missing."""
    detection_limit: float | None = None
    """The log value below which genes go missing; None unless missingness follows abundance."""

    loading: Floats | None = None
    """Each sample's log2 offset, taken out of intensities that have a detection limit."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape[0], len(self.genes)

    def blocks(
        self, rows: Ints | None = None, columns: Ints | None = None, *, filled: bool = True
    ) -> Iterator[tuple[Ints, Floats]]:
        """Yield `(row numbers, float64 values)` for ascending `rows` and `columns`."""
        rows = np.arange(self.shape[0]) if rows is None else rows
        chosen = slice(None) if columns is None else columns
        for numbers, block in self.source.blocks(rows, self.genes[chosen]):
            if self.size_factors is not None:
                block /= self.size_factors[numbers, None]
                block += PRIOR_COUNT
                np.log2(block, out=block)
            if self.zeros_missing:
                block[block == 0] = np.nan
            if self.scale == "linear":
                np.log2(np.maximum(block, self.floor, out=block), out=block)
            if self.loading is not None:
                block -= self.loading[numbers, None]
            if filled and self.fill is not None:
                np.copyto(block, self.fill[chosen], where=np.isnan(block))
            yield numbers, block

    def dense(
        self, rows: Ints | None = None, columns: Ints | None = None, *, filled: bool = True, dtype: type = np.float64
    ) -> Floats:
        """Gather distinct `rows` and `columns`, each in any order, into one array."""
        rows = np.arange(self.shape[0]) if rows is None else np.asarray(rows)
        row_order = np.argsort(rows)
        ascending = None if columns is None else np.sort(columns)
        values: Floats = np.empty((len(rows), self.shape[1] if columns is None else len(columns)), dtype)
        back = None if columns is None else np.argsort(np.argsort(columns))
        done = 0
        for numbers, block in self.blocks(rows[row_order], ascending, filled=filled):
            values[row_order[done : done + len(numbers)]] = block if back is None else block.take(back, axis=1)
            done += len(numbers)
        return values
