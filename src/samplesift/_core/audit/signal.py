"""Whether held-out scores follow the labels at all, and which pairs of classes they tell apart."""

from dataclasses import dataclass, replace
from math import comb

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints

# Held-out scores of random labels give z-scores with an SD near 1.3, as the folds share their training samples.
PROMISING_Z, CERTAIN_Z = 1.5, 4.3
CLEANED_Z, CLEANED_CORRELATION = 3.2, 0.42
PAIR_Z = 2.3
CLEAR_CORRELATION = 0.75
CHANCE_OVERLAP = 0.15


@dataclass(frozen=True)
class Agreement:
    """Correlations of scores with labels, and their z-scores over permutations: of all classes, and of each pair."""

    correlation: float
    z: float
    pair_correlation: Floats
    pair_z: Floats
    clear: bool = False
    """Whether some class stands plainly apart. In a handful of samples no z can be large, so this decides."""

    @property
    def promising(self) -> bool:
        return self.z > PROMISING_Z or self.clear


def first_agreement(scores: Floats, labels: Ints, mended: Ints) -> Agreement:
    """For scores trained on `mended` labels. Those were chosen to agree, so only a near perfect fit to them counts.

    A few swaps turn random labels into any clusters that there are, and among many pairs one is clear by chance.
    """
    pairs = agreement(scores, mended).pair_correlation
    others, swaps = len(pairs) - 1, max((mended != labels).sum() / 2, 1)
    apart = (pairs > 1 - (1 - CLEAR_CORRELATION) / (np.sqrt(others) * swaps)).sum(axis=1) >= min(others, 2)
    limit = CHANCE_OVERLAP / (others * len(pairs))
    clear = any(_chance_of_overlap(labels == each, mended == each) <= limit for each in np.flatnonzero(apart))
    return replace(agreement(scores, labels), pair_correlation=pairs, clear=clear)


def _chance_of_overlap(given: Bools, found: Bools) -> float:
    """That a class drawn at random would hold as much of the one found. One swap is believed in any study."""
    n, drawn, size, shared = len(given), int(given.sum()), int(found.sum()), int((given & found).sum())
    if shared >= max(drawn, size) - 1:
        return 0
    return sum(comb(size, k) * comb(n - size, drawn - k) for k in range(shared, drawn + 1)) / comb(n, drawn)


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
