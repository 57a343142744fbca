from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from samplesift._core.aicous import SMALLEST_GROUP, search
from samplesift._core.arrays import Ints
from samplesift._study import choose


class AICOUS(BaseEstimator):
    """Find each class's outliers with AICOUS, which has no control of false alarms.

    Like `LocalOutlierFactor` it judges the samples that it is fitted on, and no new ones. It is no `OutlierMixin`,
    whose `fit_predict` would drop the classes.

    Parameters
    ----------
    metric
        `pearson`, `spearman` or `euclidean`.

    Attributes
    ----------
    outliers_
        True for an outlier.
    distances_
        Each sample's mean distance to the rest of its class; NaN in a class of fewer than four.
    u_
        For each class that was assessed, U for 0, 1, 2 .. outliers.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.datasets.simulate(scale="log", n_mislabeled=0)
    >>> verdicts = ss.estimators.AICOUS().fit_predict(adata.X, adata.obs["condition"])
    >>> verdicts[adata.obs["fault"] == "outlier"].tolist()
    [-1]
    """

    def __init__(self, metric: str = "pearson") -> None:
        self.metric = metric

    def fit(self, X: Any, y: Any = None) -> Self:
        """Search each class of `y`, or all samples as one."""
        choose("metric", self.metric, ("pearson", "spearman", "euclidean"))
        if y is None:
            values = validate_data(self, X, dtype=np.float64)
            y = np.zeros(len(values), int)
        else:
            values, y = validate_data(self, X, y, dtype=np.float64)
        self.outliers_, self.distances_ = np.zeros(len(values), bool), np.full(len(values), np.nan)
        self.u_ = {}
        for label in np.unique(y).tolist():
            rows = np.flatnonzero(y == label)
            if len(rows) >= SMALLEST_GROUP:
                found = search(values[rows].__getitem__, len(rows), values.shape[1], self.metric)
                self.distances_[rows], self.u_[label] = found.distance, found.u
                self.outliers_[rows[found.outliers]] = True
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        """Give -1 for an outlier and 1 for any other sample."""
        return np.where(self.fit(X, y).outliers_, -1, 1)
