"""In a small group, one swap leaves a classifier too little to learn from. The genes can still name it.

Each labelling one move away (a sample changes class, or two trade labels) is scored by how many genes it makes
plainly differential. The result only starts the checks off: held-out scores decide.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from samplesift._core.arrays import Floats, Ints
from samplesift._core.audit.design import Design

SMALL_CLASS = 12
MOST_SAMPLES_BY_CLASSES = 2500
SUSPECTS = 12
SAMPLES_A_MOVE, MOST_MOVES = 8, 3
PRIOR_DF = 4
EFFECT_VARIANCE = 9
DIFFERENTIAL_ODDS = 0.02


def likeliest_labels(markers: Floats, labels: Ints, nuisance: Floats) -> Ints:
    sizes = np.bincount(labels)
    if len(sizes) < 2 or sizes.min() > SMALL_CLASS or len(labels) * len(sizes) > MOST_SAMPLES_BY_CLASSES:
        return labels
    base = _basis(np.column_stack([np.ones(len(labels)), nuisance]))
    values = markers - base.astype(np.float32) @ (base.T.astype(np.float32) @ markers)
    for _ in range(np.clip(min(len(labels) // SAMPLES_A_MOVE, sizes.min() // 2), 1, MOST_MOVES)):
        trials = _moves(values, labels)
        support = _support(values, base, trials)
        # A move touches two classes, so with many it can add only a small share of the support.
        if support.max() < (1 + 1 / len(sizes)) * support[0]:
            break
        labels = trials[support.argmax()]
    return labels


def mended_design(design: Design, markers: Floats, rows: Ints) -> Design:
    """The design with the likeliest groups for `rows`, so that a swap does not leave its victims looking alone."""
    groups = design.groups[rows]
    replicated = (np.bincount(groups + 1)[groups + 1] > 1) & (groups >= 0)
    rows = rows[replicated]
    if len(rows) < 5:
        return design
    _, first, labels = np.unique(groups[replicated], return_index=True, return_inverse=True)
    by_first = np.argsort(first)  # so that the groups' names decide no tie
    likeliest = likeliest_labels(markers[replicated], np.argsort(by_first)[labels], design.nuisance(rows))
    like = np.arange(len(design.groups))
    like[rows] = rows[first[by_first[likeliest]]]
    factors = [replace(factor, codes=factor.codes[like]) for factor in design.factors]
    return replace(design, factors=factors, groups=design.groups[like])


def _moves(values: Floats, labels: Ints) -> Ints:
    """The labels themselves, then each move of the worst fitting samples that leaves two in every class."""
    sizes, each = np.bincount(labels), np.arange(len(labels))
    centres = (np.eye(len(sizes), dtype=np.float32)[labels] / sizes.astype(np.float32)).T @ values
    squared = np.square(values).sum(axis=1)[:, None] - 2 * values @ centres.T + np.square(centres).sum(axis=1)
    to_own = squared[each, labels] * sizes[labels] / np.maximum(sizes[labels] - 1, 1)
    to_other = np.where(labels[:, None] == np.arange(len(sizes)), np.inf, squared * sizes / (sizes + 1))
    suspects = np.sort(np.argsort(to_other.min(axis=1) - to_own, kind="stable")[:SUSPECTS])
    trials = [labels]
    trials += [np.where(each == one, to_other[one].argmin(), labels) for one in suspects if sizes[labels[one]] > 2]
    for first, second in combinations(suspects, 2):
        if labels[first] != labels[second]:
            trials.append(np.where(each == first, labels[second], np.where(each == second, labels[first], labels)))
    return np.array(trials)


def _support(values: Floats, base: Floats, trials: Ints) -> Floats:
    """For each labelling, the log Bayes factor summed over genes, each with a moderated variance."""
    n, k = trials.shape[1], trials.max() + 1
    total = np.square(values).sum(axis=0)
    df = max(n - base.shape[1], 1)
    padded = total + np.float32(PRIOR_DF * np.median(total) / df + 1e-12)
    strength = EFFECT_VARIANCE * n / k
    contrasts = np.eye(k)[trials]
    directions, sizes, _ = np.linalg.svd(contrasts - base @ (base.T @ contrasts), full_matrices=False)
    directions = (directions * (sizes > 1e-6)[:, None, :])[:, :, : k - 1].astype(np.float32)
    explained = sum(np.square(np.ascontiguousarray(directions[:, :, axis]) @ values) for axis in range(k - 1))
    fit = np.float32(-(df + PRIOR_DF) / 2) * np.log1p(explained * (np.float32(-strength / (1 + strength)) / padded))
    fit += np.float32(np.log(DIFFERENTIAL_ODDS) - (k - 1) / 2 * np.log1p(strength))
    return (np.maximum(fit, 0) + np.log1p(np.exp(-np.abs(fit)))).sum(axis=1)


def _basis(columns: Floats) -> Floats:
    directions, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return directions[:, sizes > 1e-9 * sizes[0]]
