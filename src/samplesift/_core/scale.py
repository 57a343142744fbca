"""Tell counts, linear intensities and log values apart."""

from typing import Literal, TypeAlias

import numpy as np

from samplesift._core.arrays import Floats
from samplesift._errors import SiftError

Scale: TypeAlias = Literal["counts", "linear", "log"]
ScaleChoice: TypeAlias = Literal["auto", "counts", "linear", "log"]

LARGEST_LOG_VALUE = 50
# Counts and TPM run down to zero without a gap; a detector's intensities stop far above it.
SMALLEST_INTENSITY, SMALLEST_LOG_INTENSITY = 100, 4


def observed_values(block: Floats) -> Floats:
    values = block.ravel()
    return values[~np.isnan(values)] if np.isnan(values.sum()) else values


def could_be_unlogged(values: Floats) -> bool:
    return bool(values.max() > LARGEST_LOG_VALUE or (values == np.round(values)).all())


def zeros_are_missing(values: Floats, *, logged: bool = False) -> bool:
    positive, smallest = values[values > 0], SMALLEST_LOG_INTENSITY if logged else SMALLEST_INTENSITY
    return bool(values.min() >= 0 and len(positive) and np.quantile(positive, 0.001) >= smallest)


def guess_scale(values: Floats) -> Scale:
    """Name the scale of a flat sample of finite values, or refuse where it cannot be told and would matter."""
    if (values < 0).mean() > 0.4 or values.max() <= 0:
        return "log"  # ratios or z-scores
    if values.mean() >= 0.01 and not could_be_unlogged(values):
        return "log"
    positive = values[values > 0]
    whole = float((positive == np.round(positive)).mean())
    low, middle, high = np.quantile(positive, [0.01, 0.5, 0.99])
    skew = (high - middle) / max(middle - low, 1e-300)
    if values.min() >= 0 and whole == 1:
        if zeros_are_missing(values) and (values == 0).any():
            return "linear"
        if values.max() > LARGEST_LOG_VALUE or values.min() == 0:
            return "counts"
        raise _cannot_tell("small whole numbers with no zero", values)
    if values.max() <= LARGEST_LOG_VALUE:
        proportions = values.min() >= 0 and positive.mean() < 0.01 and skew > 10
        return "linear" if proportions else "log"
    if skew < 3:
        if values.min() >= 0 and values.max() <= 100:
            return "log"  # percentages, such as methylation
        if values.min() < 0:
            raise _cannot_tell("too large for logs and too symmetric for intensities", values)
    if high <= LARGEST_LOG_VALUE / 2 and values.min() < 0:
        return "log"  # z-scores with a long tail
    fractional_counts = values.min() == 0 and whole > 0.15 and not zeros_are_missing(values)
    return "counts" if fractional_counts else "linear"


def _cannot_tell(why: str, values: Floats) -> SiftError:
    return SiftError(
        f"Cannot tell the scale of the values: they run from {values.min():.4g} to {values.max():.4g}, {why}. "
        "Set scale to 'counts', 'linear' or 'log' (which uses them as they are)."
    )
