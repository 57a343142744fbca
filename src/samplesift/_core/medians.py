"""A median that skips gaps, without the cost and the warnings of NumPy's."""

import numpy as np

from samplesift._core.arrays import Floats


def row_median(values: Floats) -> Floats:
    """The median along axis 1 of the values that are not NaN; NaN where there is none."""
    ordered = np.sort(values, axis=1)
    count = (~np.isnan(ordered)).sum(axis=1, keepdims=True)
    low, high = (np.take_along_axis(ordered, at, axis=1) for at in (np.maximum(count - 1, 0) // 2, count // 2))
    return ((low + high) / 2)[:, 0]
