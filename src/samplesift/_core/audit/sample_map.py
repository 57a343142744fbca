"""The first two principal components of the marker genes: the picture that people would have looked at."""

import numpy as np

from samplesift._core.audit.profiles import Profiles


class SampleMap:
    def __init__(self, reference: Profiles, n: int) -> None:
        markers = reference.markers
        self._mean = markers.mean(axis=0)
        centred = markers - self._mean
        sizes, directions = np.linalg.eigh((centred @ centred.T).astype(float))
        directions = directions[:, :-3:-1]
        directions *= np.where(directions[0] < 0, -1, 1)
        sizes = np.maximum(sizes[::-1], 1e-12)
        self._axes = centred.T @ (directions / np.sqrt(sizes[:2])).astype(np.float32)
        self.variance = sizes[:2] / sizes.sum()
        self.coordinates = np.full((n, 2), np.nan)
        self.add(reference)

    def add(self, profiles: Profiles) -> None:
        self.coordinates[profiles.rows] = profiles.markers @ self._axes - self._mean @ self._axes
