"""The sex that XIST and the Y genes show."""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Floats, Ints
from samplesift._core.audit.robust import MAD_TO_SD

FEMALE, MALE, UNKNOWN = 0, 1, -1
LEAST_GAP = 1.0
SEPARATION = 4
PLAIN_CONTRAST = 3.0
FEWEST_READS = 8


@dataclass(frozen=True)
class SexEvidence:
    shown: Ints
    maleness: Floats
    """The Y genes' mean log value, less XIST's."""


def infer_sex(y_genes: Floats, xist: Floats, depth: Floats | None) -> SexEvidence:
    """From log values, samples by genes; either may have no columns. `depth` are size factors, for counts."""
    y_level, xist_level = _level(y_genes), _level(xist)
    maleness = y_level - xist_level
    shown = np.full(len(maleness), UNKNOWN)
    split = _two_sexes(maleness)
    if split is not None and _both_markers_agree(y_level, xist_level, maleness > sum(split) / 2):
        female, male = split
        share = (maleness - female) / (male - female)
        shown[share < 0.3], shown[share > 0.7] = FEMALE, MALE
    elif y_genes.shape[1] and xist.shape[1] and (depth is not None or np.abs(np.median(maleness)) > PLAIN_CONTRAST):
        # One sex only: there is no other to compare with, but the markers can be set against each other.
        shown[maleness > PLAIN_CONTRAST] = MALE
        shown[maleness < -PLAIN_CONTRAST] = FEMALE
    if depth is not None and y_genes.shape[1] and (shown == MALE).any():
        # In a shallow library, no read from Y says nothing.
        male_reads = np.median(np.nansum(np.exp2(y_genes[shown == MALE]) - 1, axis=1))
        shown[(shown == FEMALE) & (male_reads * depth < FEWEST_READS) & (xist_level < 1)] = UNKNOWN
    return SexEvidence(shown, maleness)


def _level(values: Floats) -> Floats:
    """The mean over the genes that vary most; a missing value is an undetected one."""
    if not values.shape[1]:
        return np.zeros(len(values))
    values = np.nan_to_num(np.where(np.isnan(values), np.fmin.reduce(values, axis=0) - 2, values))
    spread = values.std(axis=0)
    return values[:, spread >= 0.5 * spread.max()].mean(axis=1)


def _two_sexes(maleness: Floats) -> tuple[float, float] | None:
    """The centres of two clusters that are well apart, if there are such."""
    ordered = np.sort(maleness)
    below = np.arange(1, len(ordered))
    lower_mean = np.cumsum(ordered)[:-1] / below
    upper_mean = (ordered.sum() - lower_mean * below) / below[::-1]
    cut = 1 + int(np.argmax(below * below[::-1] * (upper_mean - lower_mean) ** 2))
    low, high = float(np.median(ordered[:cut])), float(np.median(ordered[cut:]))
    deviations = np.r_[ordered[:cut] - low, ordered[cut:] - high]
    spread = max(MAD_TO_SD * np.median(np.abs(deviations)), 1.25 * np.abs(deviations).mean())
    few = 1 + 10 / len(ordered)
    return (low, high) if high - low > max(LEAST_GAP, SEPARATION * spread) * few else None


def _both_markers_agree(y_level: Floats, xist_level: Floats, upper: np.ndarray) -> bool:
    """Women whose cells lost XIST form a second cluster too, but one with no more of Y."""
    y_gap, xist_gap = (np.median(level[upper]) - np.median(level[~upper]) for level in (y_level, -xist_level))
    return bool(not y_level.any() or y_gap > 0.25 * xist_gap)
