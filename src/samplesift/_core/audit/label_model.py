"""From class scores to the probability that each label is wrong.

A class's scores follow a heavy-tailed law about its own centre. A sample is what its label says or, at a rate that is
estimated, of another class. A logistic link in place of this mixture cannot tell noisy labels from a weak signal.
"""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints

TAIL_DF = 3
STEPS = 10
POOLED_SAMPLES = 20
LEAST_SPREAD = 0.025
HIGHEST_RATE = 0.3
NEIGHBOUR_PRIOR = 0.05


@dataclass(frozen=True)
class Fit:
    membership: Floats
    """Samples by classes: the probability of being of each."""
    log_ratio: Floats
    """For each sample, the log likelihood ratio of a wrong label to a right one."""
    log_likelihood: float


def fit_scores(
    scores: Floats,
    labels: Ints,
    start: Floats,
    neighbours: Bools,
    imprecision: Floats,
    *,
    faults: bool = True,
    least_rate: float = 0,
) -> Fit:
    """Fit by EM from the memberships `start`. With `faults` off, every label is right or an adjacent level's."""
    n, k = scores.shape
    dims, different = k - 1, ~np.eye(k, dtype=bool)
    scores = scores - scores.mean(axis=1, keepdims=True)
    own, near = ~different[labels], neighbours[labels]
    far = ~own & ~near
    far_share = far / np.maximum((different & ~neighbours).sum(axis=1), 1)
    membership, robustness, rate = start, np.ones((n, k)), 0.08 * faults
    for _ in range(STEPS):
        weights = membership * robustness / imprecision[:, None]
        centres = _centres(scores, weights)
        squared = _squared_distances(scores, centres)
        least = LEAST_SPREAD**2 * _squared_distances(centres, centres)[different].min() / dims
        scatter, sizes = (weights * squared).sum(axis=0) / dims, membership.sum(axis=0)
        pooled = max(scatter.sum() / max(n - k, 1), least, 1e-12)
        variance = (scatter + (POOLED_SAMPLES + 1) * pooled) / (sizes + POOLED_SAMPLES) * imprecision[:, None]
        log_density = -dims / 2 * np.log(variance) - (TAIL_DF + dims) / 2 * np.log1p(squared / variance / TAIL_DF)

        top = log_density.max(axis=1, keepdims=True)
        likely, shares = np.exp(log_density - top) + 1e-300, (sizes + 1) / (n + k)
        joint = likely * shares * (own * (1 - rate) + far_share * rate + near * NEIGHBOUR_PRIOR)
        total = joint.sum(axis=1, keepdims=True)
        membership = joint / total
        robustness = (TAIL_DF + dims) / (TAIL_DF + squared / variance)
        rate = faults * np.clip(((membership * far).sum() + 0.2) / (n + 10), least_rate, HIGHEST_RATE)

    wrong = (likely * shares * far).sum(axis=1) / ((shares * far).sum(axis=1) + 1e-300)
    return Fit(membership, np.log(wrong + 1e-300) - np.log(likely[own]), float((np.log(total) + top).sum()))


def _centres(scores: Floats, weights: Floats) -> Floats:
    """Weighted means; a class that has lost its members keeps the place that the others imply for it."""
    k = scores.shape[1]
    sizes = weights.sum(axis=0)[:, None]
    ideal = np.eye(k) - sizes.T / sizes.sum()
    overall = weights.sum(axis=1) @ scores / sizes.sum()
    sums = weights.T @ scores
    slope = ((sums - sizes * overall) * ideal).sum() / ((sizes * ideal**2).sum() + 1e-12)
    return (sums + 0.05 * (overall + slope * ideal)) / (sizes + 0.05)


def _squared_distances(points: Floats, centres: Floats) -> Floats:
    squares = np.square(points).sum(axis=1)[:, None] + np.square(centres).sum(axis=1)
    return np.maximum(squares - 2 * points @ centres.T, 0)
