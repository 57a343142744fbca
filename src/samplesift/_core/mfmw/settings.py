"""MFMW's settings. The paper states few of them; docs/paper-methods.md gives the reasons for these."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from samplesift._core.arguments import whole_number
from samplesift._errors import SiftError, listing

FILTERS = ("snr", "t", "auc")
WRAPPERS = ("wv", "knn", "svm")
N_FILTERED = 100
MAX_GENES = 20
# A group must be able to lose an outlier and the samples of two nested folds, and still have a variance.
SMALLEST_GROUP = 5

# A sample's ballot has one bit for "some wrapper is right" and one for "some wrapper is wrong".
RIGHT, WRONG, INDECISIVE = 1, 2, 3


@dataclass(frozen=True)
class Settings:
    filters: tuple[Any, ...] = FILTERS
    """Names from FILTERS, or scikit-learn score functions."""
    wrappers: tuple[Any, ...] = WRAPPERS
    """Names from WRAPPERS, or scikit-learn classifiers."""
    n_filtered: int = N_FILTERED
    max_genes: int = MAX_GENES
    min_genes: int = 15
    svm_cost: float = 0.1
    l1_cost: float = 1.0

    @classmethod
    def checked(cls, filters: Any, wrappers: Any, n_filtered: Any, max_genes: Any) -> "Settings":
        """Settings from a user's arguments."""
        return cls(
            _members("filters", filters, FILTERS, "score functions", ("__call__",)),
            _members("wrappers", wrappers, WRAPPERS, "classifiers", ("fit", "predict", "get_params")),
            whole_number("n_filtered", n_filtered),
            whole_number("max_genes", max_genes),
        )

    @property
    def users_wrappers(self) -> list[Any]:
        return [each for each in self.wrappers if not isinstance(each, str)]


DEFAULTS = Settings()


def names_of_members(members: tuple[Any, ...]) -> list[str]:
    """A distinct name for each filter or wrapper."""
    names = [each if isinstance(each, str) else getattr(each, "__name__", type(each).__name__) for each in members]
    return [f"{name}_{names[:at].count(name) + 1}" if name in names[:at] else name for at, name in enumerate(names)]


def _members(argument: str, given: Any, names: tuple[str, ...], kind: str, methods: tuple[str, ...]) -> tuple[Any, ...]:
    members = tuple(given) if isinstance(given, list | tuple | np.ndarray) else (given,)
    for each in members or (given,):
        usable = not isinstance(each, type) and all(hasattr(each, method) for method in methods)
        if not (each in names if isinstance(each, str) else usable):
            raise SiftError(f"{argument} takes a list of {listing(names)} or scikit-learn {kind}, not {each!r}.")
    return members
