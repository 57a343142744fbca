"""The sex that XIST and the Y genes show."""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.audit.robust import MAD_TO_SD

FEMALE, MALE, UNKNOWN = 0, 1, -1
LEAST_GAP, LEAST_GAP_IN_COUNTS = 1.0, 2.5
SEPARATION = 4
# Among the values of other genes: a marker that is on lies above the first, one that is off below the second.
ON_ABOVE, OFF_BELOW = 0.3, 0.6
PLAIN_CONTRAST = 3.0
FEWEST_READS = 8


@dataclass(frozen=True)
class SexEvidence:
    shown: Ints
    maleness: Floats
    """The log of the Y genes' mean expression, less XIST's."""


def infer_sex(y_genes: Floats, xist: Floats, others: Floats, depth: Floats | None) -> SexEvidence:
    """From log values, samples by genes; either marker may have no columns. `depth` are size factors, for counts."""
    y_level, xist_level = _level(y_genes), _level(xist)
    maleness = y_level - xist_level
    shown = np.full(len(maleness), UNKNOWN)
    expressed = others[others > np.fmin.reduce(others, axis=1, keepdims=True, initial=np.inf)]
    if not len(expressed):
        return SexEvidence(shown, maleness)
    limits = np.quantile(expressed, [ON_ABOVE, OFF_BELOW])
    split = _two_clusters(maleness, LEAST_GAP if depth is None else LEAST_GAP_IN_COUNTS)
    upper = maleness > np.mean(split or 0)
    # Women whose cells lost XIST form a second cluster too, so Y decides wherever it is measured.
    if split and (_switches(y_level, upper, limits) if y_level.any() else _switches(xist_level, ~upper, limits)):
        share = (maleness - split[0]) / (split[1] - split[0])
        shown[share < 0.3], shown[share > 0.7] = FEMALE, MALE
    elif y_genes.shape[1] and xist.shape[1] and abs(np.median(maleness)) > PLAIN_CONTRAST:
        # One sex only: there is no other to compare with, but the markers can be set against each other.
        shown[(maleness > PLAIN_CONTRAST) & (y_level > limits[0])] = MALE
        shown[(maleness < -PLAIN_CONTRAST) & (xist_level > limits[0])] = FEMALE
    if depth is not None and y_genes.shape[1] and (shown == MALE).any():
        # In a shallow library, no read from Y says nothing.
        male_reads = np.median(np.exp2(y_level[shown == MALE]))
        shown[(shown == FEMALE) & (male_reads * depth < FEWEST_READS) & (xist_level < 1)] = UNKNOWN
    return SexEvidence(shown, maleness)


def _level(values: Floats) -> Floats:
    """The log of the mean expression, so that one gene's dropping out changes little."""
    values = values[:, ~np.isnan(values).all(axis=0)]
    if not values.shape[1]:
        return np.zeros(len(values))
    values = np.where(np.isnan(values), np.nanmin(values, axis=0) - 3, values)  # missing is undetected
    return np.logaddexp2.reduce(values, axis=1) - np.log2(values.shape[1])


def _two_clusters(maleness: Floats, least_gap: float) -> tuple[float, float] | None:
    """The centres of two clusters that are well apart, if there are such."""
    ordered = np.sort(maleness)
    below = np.arange(1, len(ordered))
    lower_mean = np.cumsum(ordered)[:-1] / below
    upper_mean = (ordered.sum() - lower_mean * below) / below[::-1]
    cut = 1 + int(np.argmax(below * below[::-1] * (upper_mean - lower_mean) ** 2))
    low, high = float(np.median(ordered[:cut])), float(np.median(ordered[cut:]))
    deviations = np.abs(np.r_[ordered[:cut] - low, ordered[cut:] - high])
    spread = max(MAD_TO_SD * np.median(deviations), 1.25 * deviations.mean())
    return (low, high) if high - low > max(least_gap, SEPARATION * spread) * (1 + 6 / len(ordered)) else None


def _switches(level: Floats, on: Bools, limits: Floats) -> bool:
    high, low = np.median(level[on]), np.median(level[~on])
    return bool(high > limits[0] and low < limits[1] and high - low > LEAST_GAP)
