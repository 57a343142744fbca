"""Scores of how well each gene tells one group from the rest: positive where it is higher in the group."""

import numpy as np

from samplesift._core.arrays import Floats, Ints
from samplesift._core.matrix import LogMatrix
from samplesift._core.moments import Moments

AUC_VALUES = 2**25
# Scores that differ by rounding alone must tie, or the order of the samples would decide ranks.
TIE_DECIMALS = 9


def signal_to_noise(mean_a: Floats, mean_b: Floats, sd_a: Floats, sd_b: Floats) -> Floats:
    """Golub's P."""
    return _ratio(mean_a - mean_b, sd_a + sd_b)


def welch_t(mean_a: Floats, mean_b: Floats, var_a: Floats, var_b: Floats, n_a: Floats, n_b: Floats) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        return _ratio(mean_a - mean_b, np.sqrt(var_a / n_a + var_b / n_b))


def _ratio(difference: Floats, noise: Floats) -> Floats:
    """A gene with no noise in either group takes the least noise of any other, so that its score is finite."""
    least = np.where(noise > 0, noise, np.inf).min(axis=-1, keepdims=True)
    return difference / np.where(noise == 0, np.where(np.isfinite(least), least, 1), noise)


def moment_scores(moments: Moments, method: str, detection_limit: float | None = None) -> Floats:
    """Groups by genes: `snr` or `t` of each group against the rest."""
    own, rest = moments, moments.rest()
    mean_a, mean_b, var_a, var_b = own.mean, rest.mean, own.variance, rest.variance
    n_a, n_b = own.count, rest.count
    support: Floats | float = 1.0
    if detection_limit is not None:
        var_a, var_b = _steadied(var_a, n_a), _steadied(var_b, n_b)
        seen_a, seen_b = (n / np.maximum(n.max(axis=1, keepdims=True), 1) for n in (n_a, n_b))
        support = np.where(seen_a * seen_b > 0, np.sqrt(seen_a * seen_b), np.square(seen_a + seen_b))
        # Absent from a whole group is a finding, not a gap.
        mean_a, mean_b = (
            np.where(n_a == 0, np.minimum(detection_limit, mean_b), mean_a),
            np.where(n_b == 0, np.minimum(detection_limit, mean_a), mean_b),
        )
    # A single value has no spread of its own, so it borrows the other side's.
    var_a, var_b = np.where(np.isnan(var_a), var_b, var_a), np.where(np.isnan(var_b), var_a, var_b)
    if method == "snr":
        scores = signal_to_noise(mean_a, mean_b, np.sqrt(var_a), np.sqrt(var_b))
    else:
        scores = welch_t(mean_a, mean_b, var_a, var_b, np.maximum(n_a, 1), np.maximum(n_b, 1))
    has_samples = own.count.any(axis=1, keepdims=True) & rest.count.any(axis=1, keepdims=True)
    return np.where(has_samples, scores * support, np.nan)


def _steadied(variance: Floats, count: Floats) -> Floats:
    """Each undetected value brings the usual variance, or two values that chanced to agree would rank first."""
    full = count.max(axis=1, keepdims=True)
    usual = np.array([[np.median(each[each >= 0]) if (each >= 0).any() else np.nan] for each in variance])
    return (np.nan_to_num(variance) * np.maximum(count - 1, 0) + usual * (full - count)) / np.maximum(
        full - np.minimum(count, 1), 1
    )


def signed_auc(values: Floats, codes: Ints, n_groups: int) -> Floats:
    """Groups by genes: 2 AUC - 1 of each group against the rest, over observed values."""
    from scipy.stats import rankdata

    observed = ~np.isnan(values)
    members = (codes == np.arange(n_groups)[:, None]).astype(float)
    ranks = np.where(observed, rankdata(np.where(observed, values, np.inf), axis=0), 0)
    n_a = members @ observed
    n_b = observed.sum(axis=0) - n_a
    with np.errstate(invalid="ignore", divide="ignore"):
        return (2 * members @ ranks - n_a * (n_a + 1)) / (n_a * n_b) - 1


def auc_scores(matrix: LogMatrix, codes: Ints, n_groups: int) -> Floats:
    """`signed_auc` over a matrix of any size, some genes at a time."""
    rows = np.flatnonzero(codes >= 0)
    pieces = np.array_split(np.arange(matrix.shape[1]), -(-len(rows) * matrix.shape[1] // AUC_VALUES))
    scores = []
    for columns in pieces:
        values = matrix.dense(rows, columns, filled=matrix.detection_limit is not None)
        for start in range(0, len(columns), 512):
            scores.append(signed_auc(values[:, start : start + 512], codes[rows], n_groups))
    return np.hstack(scores)


def strongest(scores: Floats) -> tuple[Floats, Ints]:
    """Each gene's score in the first of two groups, or its largest in size among more, and that group."""
    if len(scores) == 2:
        return scores[0], np.zeros(scores.shape[1], int)
    group = np.nan_to_num(np.abs(scores).round(TIE_DECIMALS), nan=-1).argmax(axis=0)
    return scores[group, np.arange(scores.shape[1])], group


def ranks_by_size(scores: Floats) -> Floats:
    """1 for the largest absolute score, ties in the genes' order, NaN for no score."""
    ranks = np.empty(len(scores))
    ranks[np.argsort(-np.abs(scores).round(TIE_DECIMALS), kind="stable")] = np.arange(1, len(scores) + 1)
    return np.where(np.isnan(scores), np.nan, ranks)
