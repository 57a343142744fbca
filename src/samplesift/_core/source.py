"""Read any samples-by-genes array a few rows at a time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from samplesift._core.arrays import Floats, Ints

BLOCK_VALUES = 2**20
STORED_READ_VALUES = 2**23


class RowSource:
    """A dense, sparse, on-disk or Dask array, handed out as dense float64 blocks of rows."""

    def __init__(self, array: Any) -> None:
        if getattr(array, "format", None) == "csc" and hasattr(array, "to_memory"):
            array = array.to_memory()  # each slice of rows would read the whole file
        if sparse.issparse(array):
            array = array.tocsr()
        elif isinstance(array, np.ma.MaskedArray):
            array = np.ma.filled(array.astype(float), np.nan)
        elif isinstance(array, np.ndarray):
            array = np.asarray(array)
        self._array = array
        self.shape: tuple[int, int] = (int(array.shape[0]), int(array.shape[1]))

    def blocks(self, rows: Ints, columns: Ints | None = None) -> Iterator[tuple[Ints, Floats]]:
        """Yield `(row numbers, values)` for ascending `rows`. Each block is a fresh array."""
        step = max(1, BLOCK_VALUES // max(1, self.shape[1]))
        for first, piece, wanted in self._pieces(rows):
            for start in range(0, len(wanted), step):
                numbers = wanted[start : start + step]
                yield numbers, _dense(piece, numbers - first, columns)

    def _pieces(self, rows: Ints) -> Iterator[tuple[int, Any, Ints]]:
        if isinstance(self._array, np.ndarray) or sparse.issparse(self._array):
            yield 0, self._array, rows
            return
        for start, stop in pairwise(self._stored_boundaries()):
            wanted = rows[np.searchsorted(rows, start) : np.searchsorted(rows, stop)]
            if len(wanted):
                piece = self._array[int(wanted[0]) : int(wanted[-1]) + 1]
                piece = piece.compute() if hasattr(piece, "compute") else piece
                yield int(wanted[0]), piece.tocsr() if sparse.issparse(piece) else np.asarray(piece), wanted

    def _stored_boundaries(self) -> list[int]:
        """Cut between the array's own chunks, so that none is decoded twice."""
        height = max(1, STORED_READ_VALUES // max(1, self.shape[1]))
        chunk = getattr(self._array, "chunksize", None) or getattr(self._array, "chunks", None)
        if chunk and chunk[0] * self.shape[1] <= 16 * STORED_READ_VALUES:
            height = max(1, height // chunk[0]) * chunk[0]
        return [*range(0, self.shape[0], height), self.shape[0]]


def _dense(piece: Any, rows: Ints, columns: Ints | None) -> Floats:
    contiguous = rows[-1] - rows[0] + 1 == len(rows)
    block = piece[int(rows[0]) : int(rows[-1]) + 1] if contiguous else piece[rows]
    block = block.toarray() if sparse.issparse(block) else block
    if columns is not None and len(columns) < block.shape[1]:
        return np.ascontiguousarray(block.take(columns, axis=1), dtype=np.float64)
    return np.array(block, dtype=np.float64, order="C")
