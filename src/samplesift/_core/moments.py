"""Each group's count, mean and variance of every gene, from one pass over blocks of samples."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Floats, Ints


@dataclass(frozen=True)
class Moments:
    """Groups by genes, over observed values. Sums are taken about `origin`, which keeps them exact."""

    count: Floats
    total: Floats
    squares: Floats
    origin: Floats

    @property
    def mean(self) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.origin + self.total / self.count

    @property
    def variance(self) -> Floats:
        """With n - 1; NaN for fewer than two values."""
        with np.errstate(invalid="ignore", divide="ignore"):
            scatter = self.squares - self.total**2 / self.count
            scatter = np.where(scatter > 1e-12 * self.squares, scatter, 0)
            return np.where(self.count > 1, scatter / (self.count - 1), np.nan)

    def take(self, groups: Ints | slice) -> "Moments":
        return Moments(self.count[groups], self.total[groups], self.squares[groups], self.origin)

    def rest(self) -> "Moments":
        """For each group, the moments of all the others together."""
        count, total, squares = (part.sum(axis=0) - part for part in (self.count, self.total, self.squares))
        return Moments(count, total, squares, self.origin)

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.count + other.count, self.total + other.total, self.squares + other.squares, self.origin)


def group_moments(blocks: Iterable[tuple[Ints, Floats]], codes: Ints, n_groups: int, n_genes: int) -> Moments:
    """`codes[row]` is a row's group. The blocks are overwritten."""
    count, total, squares = np.zeros((3, n_groups, n_genes))
    origin = None
    for rows, block in blocks:
        if origin is None:
            origin = np.nan_to_num(np.fmin.reduce(block, axis=0))
        block -= origin
        present, position = np.unique(codes[rows], return_inverse=True)
        members = (position == np.arange(len(present))[:, None]).astype(float)
        sums = members @ block
        if np.isnan(sums).any():
            gaps = np.isnan(block)
            block[gaps] = 0
            count[present] -= members @ gaps
            sums = members @ block
        count[present] += members.sum(axis=1, keepdims=True)
        total[present] += sums
        squares[present] += members @ np.square(block, out=block)
    return Moments(count, total, squares, np.zeros(n_genes) if origin is None else origin)
