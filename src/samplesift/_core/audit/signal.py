"""Whether held-out scores follow the labels at all, and which pairs of classes they tell apart."""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints

# Held-out scores of random labels give z-scores with an SD near 1.3, as the folds share their training samples.
PROMISING_Z, CERTAIN_Z = 1.5, 4.3
CLEANED_Z, CLEANED_CORRELATION = 3.2, 0.42
PAIR_Z = 2.3
CLEAR_CORRELATION = 0.75


@dataclass(frozen=True)
class Agreement:
    """Correlations of scores with labels, and their z-scores over permutations: of all classes, and of each pair."""

    correlation: float
    z: float
    pair_correlation: Floats
    pair_z: Floats
    swaps: float = 0
    """How many swaps were undone before the pairs' correlations were taken."""

    @property
    def clear(self) -> bool:
        """Whether some class stands plainly apart. In a handful of samples no z can be large, so correlations decide.

        A few swaps turn random labels into any clusters that there are, and among many pairs one is clear by chance.
        """
        others = len(self.pair_z) - 1
        least = 1 - (1 - CLEAR_CORRELATION) / (np.sqrt(others) * max(self.swaps, 1))
        return bool((self.pair_correlation > least).sum(axis=1).max() >= min(others, 2))

    @property
    def promising(self) -> bool:
        return self.z > PROMISING_Z or self.clear


def agreement(scores: Floats, labels: Ints) -> Agreement:
    one_hot = np.eye(scores.shape[1])[labels]
    sizes = one_hot.sum(axis=0)[:, None]
    margins = scores[np.arange(len(labels)), labels, None] - scores
    mean = one_hot.T @ margins / np.maximum(sizes, 1)
    scatter = one_hot.T @ np.square(margins - mean[labels])
    gap = (mean + mean.T) * np.sqrt(sizes * sizes.T / np.maximum(sizes + sizes.T, 1))
    pairs = gap / np.sqrt(gap**2 + scatter + scatter.T + 1e-300)

    scores, one_hot = scores - scores.mean(axis=0), one_hot - one_hot.mean(axis=0)
    product = float((scores * one_hot).sum())
    null_variance = ((scores.T @ scores) * (one_hot.T @ one_hot)).sum() / (len(labels) - 1)
    size = np.square(scores).sum() * np.square(one_hot).sum()
    pair_z = pairs * np.sqrt(np.maximum(sizes + sizes.T - 1, 0))
    return Agreement(product / np.sqrt(size + 1e-300), product / np.sqrt(null_variance + 1e-300), pairs, pair_z)


def distinct_pairs(first: Agreement, last: Agreement, independence: float) -> Bools:
    """Classes by classes, from the first round's scores and the last's. None is distinct where there is no signal.

    Wrong labels blunt the first round. The last can find real clusters from random labels, but then agrees with few
    more of them than chance would.
    """
    scale = np.sqrt(independence)
    cleaned = last.z * scale > CLEANED_Z and last.correlation > CLEANED_CORRELATION
    certain = first.pair_z * scale > CERTAIN_Z
    if not (cleaned or first.z * scale > CERTAIN_Z or certain.any() or first.clear):
        return np.zeros_like(certain)
    shown = (last.pair_z * scale > PAIR_Z) & (last.pair_correlation > CLEANED_CORRELATION)
    return certain | shown | (first.pair_correlation > CLEAR_CORRELATION)
