"""The wrappers, built in or the user's, as classifiers of new samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from samplesift._core.arrays import Floats, Ints
from samplesift._core.compiled import neighbours_vote
from samplesift._core.mfmw.settings import Settings
from samplesift._core.mfmw.svm import fit_svm
from samplesift._core.voting import moments_of, votes, weights_and_midpoints


@dataclass(frozen=True)
class GeneScaler:
    """Gives each gene mean 0 and SD 1 over the training samples."""

    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, values: Floats) -> "GeneScaler":
        return cls(values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1))

    def __call__(self, values: Floats) -> Floats:
        return (values - self.mean) / self.spread


class Panel:
    """All wrappers, trained on the same samples and genes."""

    def __init__(self, values: Floats, codes: Ints, n_groups: int, settings: Settings) -> None:
        self._scaler = GeneScaler.of(values)
        scaled = self._scaler(values)
        self._members: list[Any] = [
            BUILT_IN[each](scaled, codes, n_groups, settings) if isinstance(each, str) else trained(each, scaled, codes)
            for each in settings.wrappers
        ]

    def predict(self, values: Floats) -> Ints:
        """Samples by wrappers: the group that each names."""
        scaled = self._scaler(values)
        return np.column_stack([member.predict(scaled) for member in self._members]).astype(np.int64)


def trained(classifier: Any, values: Floats, codes: Ints) -> Any:
    """A fitted copy of a user's classifier, seeded if the user left that open so that runs agree."""
    from sklearn.base import clone

    copy = clone(classifier)
    unseeded = [name for name, value in copy.get_params().items() if name.endswith("random_state") and value is None]
    return copy.set_params(**dict.fromkeys(unseeded, 0)).fit(values, codes)


def machine_signs(codes: Ints, n_groups: int) -> Floats:
    """Machines by samples: each group against the rest, for which two groups need one machine."""
    return np.where(codes == np.arange(1 if n_groups == 2 else n_groups)[:, None], 1.0, -1.0)


def with_intercept(genes_by_samples: Floats) -> Floats:
    return np.ascontiguousarray(np.vstack([genes_by_samples, np.ones(genes_by_samples.shape[1])]))


def svm_weights(features: Floats, signs: Floats, cost: float) -> Floats:
    weights = np.zeros((len(signs), len(features)))
    for machine, its_signs in zip(weights, signs, strict=True):
        fit_svm(features, its_signs, cost, machine, -1, False)
    return weights


class _Voting:
    def __init__(self, values: Floats, codes: Ints, n_groups: int, settings: Settings) -> None:
        self._weights, self._midpoints = weights_and_midpoints(moments_of(values, codes, n_groups))

    def predict(self, values: Floats) -> Ints:
        return votes(values, self._weights, self._midpoints).argmax(axis=1)


class _Neighbours:
    def __init__(self, values: Floats, codes: Ints, n_groups: int, settings: Settings) -> None:
        self._values, self._codes = values, codes

    def predict(self, values: Floats) -> Ints:
        codes = np.array(self._codes)
        return np.array([neighbours_vote(((self._values - row) ** 2).sum(axis=1), codes) for row in values])


class _Machines:
    def __init__(self, values: Floats, codes: Ints, n_groups: int, settings: Settings) -> None:
        self._weights = svm_weights(with_intercept(values.T), machine_signs(codes, n_groups), settings.svm_cost)

    def predict(self, values: Floats) -> Ints:
        decisions = self._weights @ with_intercept(values.T)
        return (decisions[0] < 0).astype(int) if len(decisions) == 1 else decisions.argmax(axis=0)


BUILT_IN = {"wv": _Voting, "knn": _Neighbours, "svm": _Machines}
