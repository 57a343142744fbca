import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from samplesift._core.arrays import Bools, Ints
from samplesift._core.forecast import mfmw_forecast
from samplesift._core.mfmw.rounds import STOPS, majority, screen, standardised_samples
from samplesift._core.mfmw.selection import select_genes
from samplesift._core.mfmw.settings import FILTERS, MAX_GENES, N_FILTERED, SMALLEST_GROUP, WRAPPERS, Settings
from samplesift._core.mfmw.wrappers import Panel
from samplesift._errors import SiftError, SiftWarning
from samplesift._progress import announce
from samplesift._workers import Workers, checked_jobs
from samplesift.estimators._input import new_data, training_data


class MFMWClassifier(ClassifierMixin, BaseEstimator):
    """Remove mislabeled training samples and choose genes as `tl.mfmw` does, then classify by the wrappers' vote.

    Parameters
    ----------
    filters, wrappers, n_filtered, max_genes, n_jobs
        As for `tl.mfmw`.
    remove_outliers
        False skips the rounds and chooses genes once, on all samples, which is far quicker. So does a class of fewer
        than 5 samples, with a warning.
    indecisive
        What `predict` gives where the wrappers disagree; None for the class that most of them name.

    Attributes
    ----------
    classes_
        The labels.
    genes_
        The columns of the final genes, best first.
    outliers_
        True for each training sample that was removed.
    stop_
        `converged`, `no signal`, `too many`, or `not run` where the rounds were skipped.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.datasets.simulate(scale="log", n_outliers=0)
    >>> model = ss.estimators.MFMWClassifier().fit(adata.X, adata.obs["condition"])
    >>> adata.obs["fault"][model.outliers_].tolist()
    ['mislabeled']
    >>> model.score(adata.X, adata.obs["true_condition"])
    1.0
    """

    def __init__(
        self,
        *,
        filters: Sequence[Any] = FILTERS,
        wrappers: Sequence[Any] = WRAPPERS,
        n_filtered: int = N_FILTERED,
        max_genes: int = MAX_GENES,
        remove_outliers: bool = True,
        indecisive: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.filters = filters
        self.wrappers = wrappers
        self.n_filtered = n_filtered
        self.max_genes = max_genes
        self.remove_outliers = remove_outliers
        self.indecisive = indecisive
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Find the outliers and the genes, and train the wrappers on what remains."""
        settings = Settings.checked(self.filters, self.wrappers, self.n_filtered, self.max_genes)
        n_jobs = checked_jobs(self.n_jobs)
        values, codes, self.classes_ = training_data(self, X, y)
        values, sizes = standardised_samples(values), np.bincount(codes).tolist()
        if self.remove_outliers and min(sizes) >= SMALLEST_GROUP:
            forecast = mfmw_forecast(sizes, values.shape[1], settings)
            if forecast.obstacle:
                raise SiftError(f"{forecast.obstacle} Set remove_outliers=False.")
            announce("MFMW", forecast.seconds, "set remove_outliers=False or use more workers")
            workers = Workers("MFMW, round {call}", forecast.seconds_each, n_jobs, bool(settings.users_wrappers))
            found = screen(values, codes, settings, workers)
            self.genes_, self.outliers_, self.stop_ = found.final_genes, found.removed_in > 0, str(found.stop)
            if found.stop in STOPS:
                warnings.warn(STOPS[found.stop], SiftWarning, stacklevel=2)
        else:
            if self.remove_outliers:
                text = f"MFMW looks for no outliers, as a class has fewer than {SMALLEST_GROUP} samples."
                warnings.warn(text, SiftWarning, stacklevel=2)
            self.genes_ = select_genes(values, codes, len(sizes), settings)
            self.outliers_, self.stop_ = np.zeros(len(codes), bool), "not run"
        kept = ~self.outliers_
        self.panel_ = Panel(values[np.ix_(kept, self.genes_)], codes[kept], len(sizes), settings)
        return self

    def predict(self, X: Any) -> Any:
        """Give the class that most wrappers name, or `indecisive` where that is set and they disagree."""
        named = self._named(X)
        labels = self.classes_[majority(named)]
        if self.indecisive is None:
            return labels
        # NumPy would turn numbered classes into text to hold a word beside them.
        alike = (labels.dtype.kind == "U") == isinstance(self.indecisive, str)
        return np.where(np.ptp(named, axis=1) > 0, self.indecisive, labels if alike else labels.astype(object))

    def predict_each(self, X: Any) -> Any:
        """Give the class that each wrapper names, as samples by wrappers."""
        named = self._named(X)
        return self.classes_[named]

    def is_indecisive(self, X: Any) -> Bools:
        """Tell for each sample whether the wrappers disagree."""
        return np.ptp(self._named(X), axis=1) > 0

    def _named(self, X: Any) -> Ints:
        values = standardised_samples(new_data(self, X))
        return self.panel_.predict(values[:, self.genes_])
