from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from samplesift._core.arguments import whole_number
from samplesift._core.arrays import Bools, Floats
from samplesift._core.gene_scores import strongest
from samplesift._core.voting import markers, moments_of, votes, weights_and_midpoints
from samplesift.estimators._input import new_data, training_data


class SNRSelector(SelectorMixin, BaseEstimator):
    """Keep the genes at both ends of the ranking by signal to noise.

    Parameters
    ----------
    n_genes
        How many to keep. Each class brings an equal number (at least one) of those highest in it against the rest;
        a gene that several classes bring is kept once.

    Attributes
    ----------
    scores_
        Each gene's signal to noise: in the first of two classes, or the strongest among more.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.datasets.simulate(scale="log")
    >>> ss.estimators.SNRSelector(20).fit_transform(adata.X, adata.obs["condition"]).shape
    (24, 20)
    """

    def __init__(self, n_genes: int = 50) -> None:
        self.n_genes = n_genes

    def fit(self, X: Any, y: Any) -> Self:
        """Rank the genes."""
        values, codes, classes = training_data(self, X, y)
        weights, _ = weights_and_midpoints(moments_of(values, codes, len(classes)))
        self.scores_ = strongest(weights)[0]
        self.support_ = np.asarray(_informative(weights, self.n_genes).any(axis=0))
        return self

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class WeightedVotingClassifier(ClassifierMixin, BaseEstimator):
    """Golub's weighted voting: each gene votes its signal to noise times its distance from the classes' midpoint.

    Parameters
    ----------
    n_genes
        Let only this many genes vote, each for the class that brought it as in `SNRSelector`; None for all genes.

    Attributes
    ----------
    classes_
        The labels.
    weights_, midpoints_
        Classes by genes, each class set against the rest. A gene that does not vote has no weight.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.datasets.simulate(scale="log", n_mislabeled=0)
    >>> labels = adata.obs["condition"]
    >>> ss.estimators.WeightedVotingClassifier(50).fit(adata.X, labels).score(adata.X, labels)
    1.0
    """

    def __init__(self, n_genes: int | None = None) -> None:
        self.n_genes = n_genes

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the weights and midpoints."""
        values, codes, self.classes_ = training_data(self, X, y)
        weights, self.midpoints_ = weights_and_midpoints(moments_of(values, codes, len(self.classes_)))
        self.weights_ = weights if self.n_genes is None else weights * _informative(weights, self.n_genes)
        return self

    def decision_function(self, X: Any) -> Floats:
        """Give each class's vote or, for two classes, the second's lead over the first."""
        cast = self._votes(X)
        return cast[:, 1] - cast[:, 0] if len(self.classes_) == 2 else cast

    def predict(self, X: Any) -> Any:
        """Give the class with the highest vote."""
        winners = self._votes(X).argmax(axis=1)
        return self.classes_[winners]

    def _votes(self, X: Any) -> Floats:
        return votes(new_data(self, X), self.weights_, self.midpoints_)


def _informative(weights: Floats, n_genes: Any) -> Bools:
    n_groups, available = weights.shape
    wanted = whole_number("n_genes", n_genes)
    return np.ones(weights.shape, bool) if wanted > available else markers(weights, max(1, wanted // n_groups))
