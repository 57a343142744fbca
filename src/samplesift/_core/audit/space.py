"""Distances between samples on the quality panel, with what sequencing depth explains taken out."""

import numpy as np

from samplesift._core.arrays import Bools, Floats
from samplesift._core.audit.profiles import Panels, Profiles

FEWEST_OBSERVED = 0.05
SKETCH_WIDTH = 256


class Space:
    """Genes are standardised over the reference samples, and distances are mean squares over genes."""

    def __init__(self, panels: Panels, reference: Profiles) -> None:
        self.panels, self.reference = panels, reference
        self.scale = _gene_scale(reference.deviations)
        self._unit = self.scale * np.float32(np.sqrt(len(self.scale)))
        self._points = reference.deviations / self._unit
        self.gram = (self._points @ self._points.T).astype(float)
        counting = self.counting_noise(reference)
        self._usual_counting = float(np.median(counting))
        self._extra_counting = np.maximum(counting - self._usual_counting, 0)

    def points(self, profiles: Profiles) -> Floats:
        return self._points if profiles is self.reference else profiles.deviations / self._unit

    def sketch(self, profiles: Profiles) -> Floats:
        """Short coordinates that keep distances to about a tenth, for comparing many samples with each other."""
        points = self.points(profiles)
        signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), points.shape[1])
        padded = np.pad(points * signs, ((0, 0), (0, -points.shape[1] % SKETCH_WIDTH)))
        return padded.reshape(len(points), padded.shape[1] // SKETCH_WIDTH, SKETCH_WIDTH).sum(axis=1)

    def products(self, profiles: Profiles) -> Floats:
        """Dot products with each reference sample."""
        return self.gram if profiles is self.reference else (self.points(profiles) @ self._points.T).astype(float)

    def squared_distances(self, profiles: Profiles, products: Floats) -> Floats:
        """To each reference sample, as if neither were shallower than usual; infinite to itself."""
        points = self.points(profiles)
        squared = np.maximum(np.einsum("ij,ij->i", points, points)[:, None] + np.diag(self.gram) - 2 * products, 1e-9)
        extra = np.maximum(self.counting_noise(profiles) - self._usual_counting, 0)
        squared = np.maximum(squared - extra[:, None] - self._extra_counting, 0.05 * squared)
        return np.where(profiles.rows[:, None] == self.reference.rows, np.inf, squared)

    def counting_noise(self, profiles: Profiles) -> Floats:
        """What a sample's depth adds to its squared distance from any other."""
        if profiles.depth is None or profiles.observed is None:
            return np.zeros(len(profiles.rows))
        variance = self.panels.poisson_variance(np.zeros((1, 1), np.float32), profiles.depth)
        return ((variance * profiles.observed) @ self._unit**-2).astype(float)


def too_sparse(profiles: Profiles) -> Bools:
    """Samples with too few reads or values to be compared with any other."""
    if profiles.observed is None:
        return np.zeros(len(profiles.rows), bool)
    return profiles.observed.mean(axis=1) < FEWEST_OBSERVED


def _gene_scale(deviations: Floats) -> Floats:
    """Each gene's SD, with wild samples tamed and small SDs raised."""
    squares = np.square(deviations)
    size = squares.mean(axis=1) + 1e-12
    variance = np.minimum(np.median(size) / size, 1).astype(np.float32) @ squares / len(squares)
    return np.sqrt(variance + np.float32(max(0.3, 6 / len(squares))) * np.median(variance) + 1e-12)
