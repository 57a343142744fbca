"""Tissue-specific genes: AICOUS's statistic applied to one gene's values across tissues, low and high ends alike."""

import numpy as np

from samplesift._core.aicous import u_statistic
from samplesift._core.arrays import Floats, Ints

BLOCK_VALUES = 2**17


def most_outliers(n_tissues: int, max_share: float) -> int:
    return int(n_tissues * max_share + 1e-9)


def specific_calls(values: Floats, max_share: float) -> Ints:
    """Tissues by genes: 1 where a gene is specifically high, -1 where low. NaN is a tissue that was not measured."""
    calls = np.zeros(values.shape, np.int8)
    measured = (~np.isnan(values)).sum(axis=0)
    for n_tissues in np.unique(measured):
        if most := most_outliers(n_tissues, max_share):
            genes = np.flatnonzero(measured == n_tissues)
            step = max(1, BLOCK_VALUES // n_tissues)
            for start in range(0, len(genes), step):
                block = values[:, genes[start : start + step]]
                lowest, highest = _regular_range(np.ascontiguousarray(np.sort(block, axis=0)[:n_tissues]), most)
                # By value and not by place, so that tissues which tie are treated alike.
                calls[:, genes[start : start + step]] = (block > highest).astype(np.int8) - (block < lowest)
    return calls


def _regular_range(ordered: Floats, most: int) -> tuple[Floats, Floats]:
    """Each gene's lowest and highest regular value, by the lowest U over all numbers of low and high candidates."""
    n_tissues, n_genes = ordered.shape
    middle, genes = n_tissues // 2, np.arange(n_genes)
    spread = ordered.std(axis=0, ddof=1)
    scores = (ordered - ordered[middle]) / np.where(spread > 0, spread, 1)
    total, squares = _sums_from(middle, scores), _sums_from(middle, scores**2)
    best = np.full(n_genes, np.inf)
    n_low, n_high = np.zeros((2, n_genes), int)
    for n_outliers in range(most + 1):
        n = n_tissues - n_outliers
        mean = (total[n:] - total[: n_outliers + 1]) / n
        variance = ((squares[n:] - squares[: n_outliers + 1]) / n - mean**2).round(13)
        low = variance.argmin(axis=0)
        u = u_statistic(n, n_outliers, np.sqrt(np.maximum(variance[low, genes], 0)))
        better = u < best
        best[better], n_low[better], n_high[better] = u[better], low[better], n_outliers - low[better]
    return ordered[n_low, genes], ordered[n_tissues - 1 - n_high, genes]


def _sums_from(middle: int, values: Floats) -> Floats:
    """Row j less row i is the sum of values[i:j]. Summing outwards keeps an extreme value from blurring the rest."""
    below = -np.cumsum(values[:middle][::-1], axis=0)[::-1]
    return np.vstack([below, np.zeros(values.shape[1]), np.cumsum(values[middle:], axis=0)])
