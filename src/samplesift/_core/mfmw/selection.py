"""MFMW's steps 1 to 3 on one training set: filter the genes, then add them by the wrappers' unanimous vote."""

from typing import Any

import numpy as np

from samplesift._core.arrays import Floats, Ints
from samplesift._core.gene_scores import TIE_DECIMALS, moment_scores
from samplesift._core.mfmw.ballots import cast_ballots, pairwise_auc
from samplesift._core.mfmw.settings import INDECISIVE, RIGHT, WRAPPERS, WRONG, Settings
from samplesift._core.mfmw.svm import fit_l1_svm
from samplesift._core.mfmw.wrappers import GeneScaler, machine_signs, svm_weights, trained, with_intercept
from samplesift._core.voting import held_out_votes, moments_of
from samplesift._errors import SiftError

# These bound one compiled call, which Ctrl-C cannot interrupt.
AUC_VALUES_A_CALL = 2**16
SAMPLE_PAIRS_A_CALL = 2**19
SMALLEST_WEIGHT = 1e-3


def select_genes(values: Floats, codes: Ints, n_groups: int, settings: Settings) -> Ints:
    """The chosen columns of `values`, which is samples by genes, in the order of their choice."""
    pool = filtered_genes(values, codes, n_groups, settings)
    search = _Search(GeneScaler.of(values[:, pool])(values[:, pool]), codes, n_groups, settings)
    chosen: list[int] = []
    most = min(settings.max_genes, len(pool))
    reached = (len(codes), len(codes))
    while len(chosen) < most:
        enough = len(chosen) >= settings.min_genes
        if enough and reached == (0, 0):
            break
        tied, score = search.best_additions(chosen)
        if enough and score >= reached:
            break
        chosen += search.informative(chosen, tied)[: most - len(chosen)]
        reached = score
    return pool[chosen]


def filtered_genes(values: Floats, codes: Ints, n_groups: int, settings: Settings) -> Ints:
    """The filters' lists merged, a gene placed by its best rank. More than two groups take turns in each list."""
    moments = moments_of(values, codes, n_groups)
    lists = []
    for each in settings.filters:
        if not isinstance(each, str):
            scores = _users_scores(each, values, codes)
        else:
            signed = _auc(values, codes, n_groups) if each == "auc" else moment_scores(moments, each)
            scores = np.abs(signed[: 1 if n_groups == 2 else n_groups]).round(TIE_DECIMALS)
        tops = [_top(row, settings.n_filtered) for row in np.nan_to_num(scores, nan=-np.inf)]
        lists.append(_in_turns(tops)[: settings.n_filtered])
    return _in_turns(lists)


def _auc(values: Floats, codes: Ints, n_groups: int) -> Floats:
    step = max(128, AUC_VALUES_A_CALL // len(codes))
    blocks = (values[:, start : start + step].copy() for start in range(0, values.shape[1], step))
    return np.hstack([pairwise_auc(block, codes, n_groups) for block in blocks])


def _users_scores(score_function: Any, values: Floats, codes: Ints) -> Floats:
    result = score_function(values.copy(), codes.copy())
    scores = np.asarray(result[0] if isinstance(result, tuple) else result, float)
    if scores.shape != values.shape[1:]:
        raise SiftError(
            f"A filter must give one score for each of {values.shape[1]} genes, and one gave the shape {scores.shape}. "
            "Use a function like sklearn.feature_selection.f_classif."
        )
    return scores[None]


def _top(scores: Floats, count: int) -> Ints:
    place = max(0, len(scores) - count)
    contenders = np.flatnonzero(scores >= np.partition(scores, place)[place])
    return contenders[np.argsort(-scores[contenders], kind="stable")][:count]


def _in_turns(lists: list[Ints]) -> Ints:
    dealt = np.column_stack(lists).ravel()
    return dealt[np.sort(np.unique(dealt, return_index=True)[1])]


class _Search:
    """The filtered, standardised genes of one training set, ready to be tried."""

    def __init__(self, values: Floats, codes: Ints, n_groups: int, settings: Settings) -> None:
        self._genes = np.ascontiguousarray(values.T)
        self._votes = held_out_votes(values, codes, n_groups)
        self._codes, self._signs, self._settings = codes, machine_signs(codes, n_groups), settings
        self._users = settings.users_wrappers
        self._used = np.array([name in settings.wrappers for name in WRAPPERS])
        self._distances = np.diag(np.full(len(codes), np.inf))
        self._n_measured = 0

    def best_additions(self, chosen: list[int]) -> tuple[list[int], tuple[int, int]]:
        """The genes whose addition leaves the fewest W and then the fewest I, and those two numbers."""
        candidates = np.delete(np.arange(len(self._genes)), chosen)
        ballots = self._ballots(chosen, candidates)
        if self._users:
            self._ask_users(chosen, candidates, ballots)
        n_wrong, n_indecisive = (ballots == WRONG).sum(axis=1), (ballots == INDECISIVE).sum(axis=1)
        score = min(zip(n_wrong.tolist(), n_indecisive.tolist(), strict=True))
        return candidates[(n_wrong == score[0]) & (n_indecisive == score[1])].tolist(), score

    def informative(self, chosen: list[int], tied: list[int]) -> list[int]:
        """Those of the tied genes that an L1-norm SVM weights, heaviest first; failing that, the filters' best."""
        if len(tied) == 1:
            return tied
        features = with_intercept(self._genes[chosen + tied])
        weights = np.array([fit_l1_svm(features, signs, self._settings.l1_cost) for signs in self._signs])
        sizes = np.abs(weights[:, len(chosen) : -1]).max(axis=0)
        return [tied[at] for at in np.argsort(-sizes, kind="stable") if sizes[at] > SMALLEST_WEIGHT] or tied[:1]

    def _ballots(self, chosen: list[int], candidates: Ints) -> Ints:
        n_samples, cost = len(self._codes), self._settings.svm_cost
        for gene in self._genes[chosen[self._n_measured :]]:
            self._distances += (gene[:, None] - gene) ** 2
        self._n_measured = len(chosen)
        features = with_intercept(np.vstack([np.zeros(n_samples), self._genes[chosen]]))
        state = (features, self._votes[chosen].sum(axis=0), self._distances, self._codes, self._signs)
        machines = (svm_weights(features, self._signs, cost), cost)
        best = np.array([n_samples, n_samples])
        step = max(1, SAMPLE_PAIRS_A_CALL // (n_samples**2 * len(self._signs)))
        return np.vstack(
            [
                cast_ballots(self._genes[some], self._votes[some], *state, *machines, self._used, best, not self._users)
                for some in (candidates[start : start + step] for start in range(0, len(candidates), step))
            ]
        )

    def _ask_users(self, chosen: list[int], candidates: Ints, ballots: Ints) -> None:
        """Add the user's classifiers to the ballots. They are slow, so likely winners go first and losers quit."""
        best = (len(self._codes), len(self._codes))
        for at in np.lexsort(((ballots == INDECISIVE).sum(axis=1), (ballots == WRONG).sum(axis=1))):
            values, ballot = self._genes[[*chosen, candidates[at]]].T, ballots[at]
            n_wrong, n_indecisive = 0, int((ballot == INDECISIVE).sum())
            for sample in np.argsort(ballot != WRONG, kind="stable"):
                if (n_wrong, n_indecisive) > best:
                    break
                if ballot[sample] != INDECISIVE:
                    ballot[sample] = self._with_users(values, sample, ballot[sample])
                    n_wrong += ballot[sample] == WRONG
                    n_indecisive += ballot[sample] == INDECISIVE
            if (n_wrong, n_indecisive) > best:
                ballot[:] = WRONG
            else:
                best = (n_wrong, n_indecisive)

    def _with_users(self, values: Floats, sample: int, ballot: int) -> int:
        others = np.arange(len(values)) != sample
        for classifier in self._users:
            named = trained(classifier, values[others], self._codes[others]).predict(values[[sample]])[0]
            ballot |= RIGHT if named == self._codes[sample] else WRONG
            if ballot == INDECISIVE:
                break
        return ballot
