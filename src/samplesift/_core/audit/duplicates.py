"""Duplicates: two samples far closer to each other than replicates are in this study."""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.audit.robust import null_spread, upper_quantile

TILE_VALUES = 2**23
# Sampling error leaves this share of the Poisson noise in doubt.
COUNTING_DOUBT = 0.1
EXACT = 2e-5
USUAL_SPREAD, LEAST_SPREAD = 0.55, 0.33
MOST_COPIES = 7
LANE_NOISE, LANE_STEP = 1.2, 0.3


@dataclass(frozen=True)
class Twins:
    """By position among the points."""

    nearest: Ints
    closeness: Floats
    """The squared distance to the nearest over that between replicates, both less Poisson noise."""
    sets: Ints
    """The first position of each point's set of copies; its own where it has none."""
    threshold: float
    only_counting: Bools
    """The nearest differs by no more than Poisson noise, as another lane of the library would."""


def find_twins(points: Floats, counting: Floats, groups: Ints, subjects: Ints | None, alpha: float) -> Twins:
    """`counting` is the part of each point's squared distances that depth explains."""
    n = len(points)
    lengths = np.einsum("ij,ij->i", points, points)
    beyond_counting = (lengths - (1 - COUNTING_DOUBT) * counting).astype(np.float32)

    def distances(positions: Ints) -> Floats:
        squared = points[positions] @ points.T
        squared *= -2
        squared += beyond_counting
        squared += beyond_counting[positions, None]
        squared[np.arange(len(positions)), positions] = np.inf
        return squared

    nearest, gap = np.empty(n, int), np.empty(n)
    for tile in np.array_split(np.arange(n), -(-n * n // TILE_VALUES)):
        squared = distances(tile)
        nearest[tile] = squared.argmin(axis=1)
        gap[tile] = squared[np.arange(len(tile)), nearest[tile]]
    pair_counting = counting + counting[nearest]
    raw = np.maximum(gap + (1 - COUNTING_DOUBT) * pair_counting, 0)
    exact = raw <= EXACT * np.median(lengths)
    doubt = COUNTING_DOUBT * pair_counting + 1e-12
    excess = np.maximum(gap, 0)
    usual = float(np.median(excess[~exact])) if (~exact).any() else float(np.median(lengths))
    closeness = np.where(exact, 0, (excess + doubt) / (usual + doubt))

    logs = -np.log(closeness[~exact, None]) if (~exact).any() else np.zeros((1, 1))
    spread = null_spread(np.minimum(logs, 1), np.array([USUAL_SPREAD]), np.array([LEAST_SPREAD]))[0]
    threshold = float(np.exp(-upper_quantile(min(alpha * 4 / n, 0.01), 4 + 2 * n) * min(spread, USUAL_SPREAD)))
    expected = np.zeros(n, bool) if subjects is None else (subjects == subjects[nearest]) & (subjects >= 0)

    group_size = np.bincount(groups + 1)[groups + 1]
    close = closeness < np.where(expected, threshold**2, threshold)
    # Tight cultures can also differ by counting alone, so that names lanes only within a large enough known group:
    # where it holds of nearly every sample, or of a pair far closer than the rest.
    only_counting = raw < LANE_NOISE * pair_counting
    lanes = only_counting if only_counting.mean() > 0.9 else (raw < pair_counting) & (closeness < LANE_STEP)
    lanes = lanes & ~expected & (group_size >= 4) & (groups >= 0) & (group_size < n)

    sets = np.arange(n)
    for position in np.flatnonzero(close | lanes):
        copies = nearest[[position]]
        if not exact[position]:
            # A tight tissue or a deep pair is close to many; copies stand apart from all but each other.
            squared = distances(np.array([position]))[0]
            most = max(1, group_size[position] - 2) if close[position] else group_size[position] // 2 - 1
            around = np.argsort(squared, kind="stable")[: min(most, MOST_COPIES, n - 2) + 1]
            steps = np.maximum(squared[around], 0) + COUNTING_DOUBT * (counting[position] + counting[around]) + 1e-12
            apart = steps[:-1] < (max(threshold, LANE_STEP) if lanes[position] else threshold) * steps[1:]
            if n < 4 or not apart.any():
                continue
            copies = around[: apart.argmax() + 1]
        joined = np.isin(sets, sets[[position, *copies]])
        sets[joined] = sets[joined].min()
    return Twins(nearest, closeness, sets, threshold, only_counting)
