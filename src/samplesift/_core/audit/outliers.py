"""Gather the quality check's results over batches of samples, with what is needed to explain each outlier."""

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.audit.damage import SIGNS
from samplesift._core.audit.quality import Quality

NAMED_GENES = 4
MOST_COMPARED = 500
SHARED_CORRELATION = 0.5


class Outliers:
    """For every sample of the study; NaN where not assessed."""

    def __init__(self, n: int) -> None:
        self.z, self.excess = np.full((2, n, len(SIGNS)), np.nan)
        self.weight = np.ones(n)
        self.threshold = np.inf
        self.too_sparse = np.zeros(n, bool)
        self.genes: dict[int, Ints] = {}
        """By row, the columns of the matrix with the largest residuals."""
        self._residuals: dict[int, Floats] = {}

    @property
    def score(self) -> Floats:
        return np.fmax.reduce(self.z, axis=1)

    @property
    def failed(self) -> Bools:
        return self.score > self.threshold

    def record(self, rows: Ints, quality: Quality, panel: Ints) -> None:
        self.z[rows], self.excess[rows], self.weight[rows] = quality.z, quality.excess, quality.weight
        for position in np.flatnonzero(quality.score > self.threshold):
            residuals = quality.residuals[position]
            self.genes[int(rows[position])] = panel[np.argsort(-np.abs(residuals), kind="stable")[:NAMED_GENES]]
            if len(self._residuals) < MOST_COMPARED:
                self._residuals[int(rows[position])] = residuals / (np.linalg.norm(residuals) + 1e-12)

    def copy_from(self, sources: Ints, copies: Ints) -> None:
        """A copy is predicted by its twin, so only the twin's figures mean anything."""
        self.z[copies], self.excess[copies] = self.z[sources], self.excess[sources]
        self.weight[copies] = np.minimum(self.weight[copies], self.weight[sources])
        for source, copy in zip(sources.tolist(), copies.tolist(), strict=True):
            if source in self.genes:
                self.genes[copy] = self.genes[source]

    def sharing(self) -> dict[int, Ints]:
        """For each outlier, the others whose residuals follow the same pattern."""
        failed = self.failed
        rows = np.array([row for row in self._residuals if failed[row]], int)
        if not len(rows):
            return {}
        unit = np.array([self._residuals[row] for row in rows])
        alike = (unit @ unit.T > SHARED_CORRELATION) & ~np.eye(len(rows), dtype=bool)
        return {int(row): np.sort(rows[others]) for row, others in zip(rows, alike, strict=True)}
