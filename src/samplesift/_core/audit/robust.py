"""Robust centres, spreads and tail quantiles."""

import numpy as np
from scipy.special import ndtri, stdtrit

from samplesift._core.arrays import Floats

MAD_TO_SD = 1.4826
PRIOR_DF = 6
TAIL = 0.88
GROSS = 6
SAMPLES_FOR_A_TAIL = 20


def null_spread(deviations: Floats, usual: Floats, least: Floats) -> Floats:
    """Each column's SD about zero among sound samples.

    Real studies have a long upper tail, which counts where there are samples enough to see it. With few samples the
    answer leans on `usual`; it is never under `least`.
    """
    middle, upper = _quantiles(np.abs(deviations), [0.5, 0.8])
    counts = np.isfinite(deviations).sum(axis=0)
    # A small median is often luck; where nearly all deviations are small, the samples really are that alike.
    seen = np.maximum(MAD_TO_SD * middle, np.clip(upper, least / 2, least))
    if len(deviations) > SAMPLES_FOR_A_TAIL:
        for _ in range(2):
            gross = (deviations > GROSS * np.maximum(seen, least)).any(axis=1)
            seen = np.maximum(seen, _quantiles(deviations[~gross], [TAIL])[0] / ndtri(TAIL))
    df = np.maximum(counts - 2, 0) / 2  # a median is about half as efficient as a mean
    return np.maximum(np.exp((df * np.log(seen) + PRIOR_DF * np.log(usual)) / (df + PRIOR_DF)), least)


def upper_quantile(chance: float, df: float) -> float:
    """The value that Student's t exceeds with this chance."""
    return float(-stdtrit(df, chance))


def _quantiles(values: Floats, levels: list[float]) -> Floats:
    """Levels by columns, over the values that are not NaN; 0 for a column with none."""
    return np.nanquantile(np.vstack([values, np.where(np.isnan(values).all(axis=0), 0, np.nan)]), levels, axis=0)
