"""Read any samples-by-genes array a few rows at a time."""

from collections import deque
from collections.abc import Iterator
from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np
from scipy import sparse

from samplesift._core.arrays import Floats, Ints

BLOCK_VALUES = 2**20
STORED_READ_VALUES = 2**22
MOST_READ_VALUES = 2**27
READ_AHEAD = 2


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
        for wanted, piece, places in self._pieces(rows):
            for start in range(0, len(wanted), step):
                yield wanted[start : start + step], _dense(piece, places[start : start + step], columns)

    def _pieces(self, rows: Ints) -> Iterator[tuple[Ints, Any, Ints]]:
        """Yield row numbers, an array in memory that holds them, and their places in it."""
        if isinstance(self._array, np.ndarray) or sparse.issparse(self._array):
            yield rows, self._array, rows
            return
        parts = [part for part in np.split(rows, np.searchsorted(rows, self._stored_boundaries())) if len(part)]
        # Unlike an executor, this pool does not wait for its threads, so Ctrl-C works while a cluster has no worker.
        with ThreadPool(READ_AHEAD) as pool:
            reads = deque(pool.apply_async(self._read, [wanted]) for wanted in parts[:READ_AHEAD])
            for number, wanted in enumerate(parts):
                piece = reads.popleft().get()
                if number + READ_AHEAD < len(parts):
                    reads.append(pool.apply_async(self._read, [parts[number + READ_AHEAD]]))
                yield wanted, piece, np.arange(len(wanted))

    def _read(self, rows: Ints) -> Any:
        piece = self._array[int(rows[0]) : int(rows[-1]) + 1]
        if len(rows) < piece.shape[0]:  # while still lazy, so that a cluster sends only these
            piece = piece[rows - rows[0]]
        piece = piece.compute() if hasattr(piece, "compute") else piece
        return piece.tocsr() if sparse.issparse(piece) else np.asarray(piece)

    def _stored_boundaries(self) -> list[int]:
        """Cut between the array's own chunks, so that none is decoded twice."""
        height = max(1, STORED_READ_VALUES // max(1, self.shape[1]))
        chunk = getattr(self._array, "chunksize", None) or getattr(self._array, "chunks", None)
        if chunk and chunk[0] * self.shape[1] <= MOST_READ_VALUES:
            height = max(1, height // chunk[0]) * chunk[0]
        return [*range(0, self.shape[0], height), self.shape[0]]


def _dense(piece: Any, rows: Ints, columns: Ints | None) -> Floats:
    contiguous = rows[-1] - rows[0] + 1 == len(rows)
    block = piece[int(rows[0]) : int(rows[-1]) + 1] if contiguous else piece[rows]
    block = block.toarray() if sparse.issparse(block) else block
    if columns is not None and len(columns) < block.shape[1]:
        return np.ascontiguousarray(block.take(columns, axis=1), dtype=np.float64)
    return np.array(block, dtype=np.float64, order="C")
