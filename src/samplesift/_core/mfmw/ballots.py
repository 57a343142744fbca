"""MFMW's inner loop: the built-in wrappers' leave-one-out votes on each candidate gene, added to those chosen."""

from typing import Any

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.compiled import compiled, neighbours_vote
from samplesift._core.mfmw.settings import INDECISIVE, RIGHT, WRONG
from samplesift._core.mfmw.svm import fit_svm

WV, KNN, SVM = range(3)


@compiled
def cast_ballots(
    candidates: Floats,
    candidate_votes: Floats,
    features: Floats,
    votes: Floats,
    distances: Floats,
    codes: Ints,
    signs: Floats,
    weights: Floats,
    cost: float,
    used: Bools,
    best: Ints,
    prune: bool,
) -> Ints:
    """Candidates by samples: RIGHT, WRONG or INDECISIVE.

    `votes`, `distances` and `weights` are the wrappers' state on the genes chosen so far; the first row of `features`
    is free for the candidate. A wrapper is asked only where its answer can matter. With `prune`, a candidate that
    cannot tie `best`, the fewest (W, I) yet, is abandoned and marked WRONG throughout.
    """
    n_candidates, n_samples = candidates.shape
    ballots = np.zeros((n_candidates, n_samples), np.int8)
    trial, nearness = np.empty(weights.shape), np.empty(n_samples)
    for candidate in range(n_candidates):
        gene, ballot = candidates[candidate], ballots[candidate]
        asked = np.zeros((3, n_samples), np.bool_)
        for sample in range(n_samples):
            features[0, sample] = gene[sample]
            if used[WV]:
                winner, highest = 0, -np.inf
                for group in range(votes.shape[1]):
                    vote = votes[sample, group] + candidate_votes[candidate, sample, group]
                    if vote > highest:
                        winner, highest = group, vote
                ballot[sample] = RIGHT if winner == codes[sample] else WRONG
        fitted = beaten = False
        n_wrong = n_indecisive = 0
        # First the samples that no wrapper has got right, which settle W; then the others, which settle I.
        for settling_w in (True, False):
            for wrapper in range(KNN, SVM + 1):
                for sample in range(n_samples if used[wrapper] and not beaten else 0):
                    state = ballot[sample]
                    if asked[wrapper, sample] or state == INDECISIVE or (settling_w and state == RIGHT):
                        continue
                    asked[wrapper, sample] = True
                    if wrapper == KNN:
                        for other in range(n_samples):
                            nearness[other] = distances[sample, other] + (gene[other] - gene[sample]) ** 2
                        right = neighbours_vote(nearness, codes) == codes[sample]
                    else:
                        if not fitted:
                            _fit_machines(features, signs, cost, weights, trial)
                            fitted = True
                        right = _svm_is_right(features, signs, cost, trial, sample)
                    ballot[sample] |= RIGHT if right else WRONG
                    if not settling_w and ballot[sample] == INDECISIVE:
                        n_indecisive += 1
                        if prune and n_wrong == best[0] and n_indecisive > best[1]:
                            beaten = True
                            break
            if settling_w:
                for sample in range(n_samples):
                    n_wrong += ballot[sample] == WRONG
                    n_indecisive += ballot[sample] == INDECISIVE
                beaten = prune and (n_wrong > best[0] or (n_wrong == best[0] and n_indecisive > best[1]))
        if beaten:
            for sample in range(n_samples):
                ballot[sample] = WRONG
        elif prune:
            best[0], best[1] = n_wrong, n_indecisive
    return ballots


@compiled
def _fit_machines(features: Floats, signs: Floats, cost: float, start: Floats, weights: Floats) -> None:
    # As plain constants these would have numba compile fit_svm a second time.
    nobody: Any = np.int64(-1)
    sign_only: Any = np.bool_(False)
    for machine in range(len(signs)):
        for row in range(len(features)):
            weights[machine, row] = start[machine, row]
        fit_svm(features, signs[machine], cost, weights[machine], nobody, sign_only)


@compiled
def _svm_is_right(features: Floats, signs: Floats, cost: float, weights: Floats, held: int) -> bool:
    """Whether machines fitted without a sample classify it rightly, given those fitted with it."""
    margins = np.zeros(len(signs))
    for machine in range(len(signs)):
        for row in range(len(features)):
            margins[machine] += weights[machine, row] * features[row, held] * signs[machine, held]
    # Leaving a sample out can only lower its margins, and leaves alone those beyond 1, where it has no pull.
    if not _wins(margins, signs, held):
        return False
    for sign_only in (True, False):
        all_positive = True
        for machine in range(len(signs)):
            if margins[machine] < 1:
                decision = fit_svm(features, signs[machine], cost, weights[machine].copy(), held, sign_only)
                margins[machine] = min(decision * signs[machine, held], 1 - 1e-12)
                all_positive &= margins[machine] > 0
        if all_positive or len(signs) == 1:
            return all_positive
    return _wins(margins, signs, held)


@compiled
def _wins(margins: Floats, signs: Floats, sample: int) -> bool:
    """Whether the machine of the sample's own group gives it the highest value."""
    if len(signs) == 1:
        return margins[0] > 0
    own, rival = 0.0, -np.inf
    for machine in range(len(signs)):
        if signs[machine, sample] > 0:
            own = margins[machine]
        else:
            rival = max(rival, -margins[machine])
    return own > rival


@compiled
def pairwise_auc(values: Floats, codes: Ints, n_groups: int) -> Floats:
    """`signed_auc` by counting pairs: at MFMW's sizes that is quicker than ranking, and needs no scipy.stats."""
    n_genes = values.shape[1]
    wins, sizes = np.zeros((n_groups, n_genes)), np.zeros(n_groups)
    for first in range(len(codes)):
        sizes[codes[first]] += 1
    balance = np.empty(n_genes)
    for first in range(len(codes)):
        mine = values[first]
        for group in range(codes[first]):
            for gene in range(n_genes):
                balance[gene] = 0
            for second in range(len(codes)):
                if codes[second] == group:
                    theirs = values[second]
                    for gene in range(n_genes):
                        balance[gene] += (mine[gene] > theirs[gene]) * 1.0 - (mine[gene] < theirs[gene]) * 1.0
            for gene in range(n_genes):
                wins[codes[first], gene] += balance[gene]
                wins[group, gene] -= balance[gene]
    for group in range(n_groups):
        for gene in range(n_genes):
            wins[group, gene] /= max(1.0, sizes[group] * (len(codes) - sizes[group]))
    return wins
