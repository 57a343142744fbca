"""In a small study, one swap leaves a classifier too little to learn from. The genes can still name it.

Each labelling one move away (a sample changes class, or two trade labels) is scored by how many genes it makes
plainly differential. The result only starts the classifiers off: held-out scores decide.
"""

from itertools import combinations

import numpy as np

from samplesift._core.arrays import Floats, Ints

PRIOR_DF = 4
EFFECT_VARIANCE = 9
DIFFERENTIAL_ODDS = 0.02
# A move touches two classes, so with many it can add only a small share of the support.
GAIN = 1.0
SAMPLES_A_MOVE = 8


def likeliest_labels(markers: Floats, labels: Ints, nuisance: Floats) -> Ints:
    base = _basis(np.column_stack([np.ones(len(labels)), nuisance]))
    values = markers - (base @ base.T).astype(np.float32) @ markers
    for _ in range(max(1, len(labels) // SAMPLES_A_MOVE)):
        trials = _moves(labels)
        support = _support(values, base, trials)
        if support.max() < (1 + GAIN / (labels.max() + 1)) * support[0]:
            break
        labels = trials[support.argmax()]
    return labels


def _moves(labels: Ints) -> Ints:
    """The labels themselves, then each move that leaves two samples in every class."""
    sizes, trials = np.bincount(labels), [labels]
    each = np.arange(len(labels))
    for sample, label in enumerate(labels):
        trials += [np.where(each == sample, to, labels) for to in range(len(sizes)) if to != label and sizes[label] > 2]
    for first, second in combinations(each, 2):
        if labels[first] != labels[second]:
            trials.append(np.where(each == first, labels[second], np.where(each == second, labels[first], labels)))
    return np.array(trials)


def _support(values: Floats, base: Floats, trials: Ints) -> Floats:
    """For each labelling, the log Bayes factor summed over genes, each with a moderated variance."""
    n, k = trials.shape[1], trials.max() + 1
    total = np.square(values).sum(axis=0)
    df = n - base.shape[1]
    padded = total + np.float32(PRIOR_DF * np.median(total) / df + 1e-12)
    strength = EFFECT_VARIANCE * n / k
    contrasts = np.eye(k)[trials]
    directions, sizes, _ = np.linalg.svd(contrasts - base @ (base.T @ contrasts), full_matrices=False)
    directions = (directions * (sizes > 1e-6)[:, None, :])[:, :, : k - 1].astype(np.float32)
    explained = sum(np.square(directions[:, :, axis] @ values) for axis in range(k - 1))
    fit = np.float32(-(df + PRIOR_DF) / 2) * np.log1p(explained * (np.float32(-strength / (1 + strength)) / padded))
    odds = np.float32(np.log(DIFFERENTIAL_ODDS) - (k - 1) / 2 * np.log1p(strength))
    return np.log1p(np.exp(fit + odds)).sum(axis=1)


def _basis(columns: Floats) -> Floats:
    directions, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return directions[:, sizes > 1e-9 * sizes[0]]
