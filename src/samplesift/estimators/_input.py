"""scikit-learn's checks of `X` and `y`, as every estimator here needs them."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from samplesift._core.arrays import Floats, Ints
from samplesift._errors import SiftError


def training_data(estimator: BaseEstimator, X: Any, y: Any) -> tuple[Floats, Ints, Any]:
    """The values, each sample's code, and the classes."""
    values, y = validate_data(estimator, X, y, dtype=np.float64, order="C")
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise SiftError(f"{type(estimator).__name__} needs two or more classes, and y has 1 class.")
    return values, codes.astype(np.int64), classes


def new_data(estimator: BaseEstimator, X: Any) -> Floats:
    check_is_fitted(estimator)
    return validate_data(estimator, X, dtype=np.float64, order="C", reset=False)
