"""Measure all samples, the kept ones, and random subsets with as many of each group as were kept."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.forecast import FEWEST_GENES, PAPERS_MOST_GENES
from samplesift._core.tasks import Runner, in_turn

MEASURES = ("distinction", "wv", "knn")
PAPERS_STEPS = 40
FOLDS_A_CALL = 128


@dataclass(frozen=True)
class Effect:
    """Curves are `MEASURES` by numbers of genes."""

    everyone: Floats
    kept: Floats
    random: Floats
    """One set of curves for each subset."""
    error: Floats
    """(weighted voting, kNN) by samples by numbers of genes: mistakes over the subsets that hold the sample."""


def default_cuts(n_genes: int, n_groups: int) -> Ints:
    """How many genes each group brings: the paper's m = 50, 100 .. 2,000, or as near as the study allows."""
    most = max(1, min(n_genes, PAPERS_MOST_GENES) // n_groups)
    cuts = np.unique(np.ceil(np.arange(1, PAPERS_STEPS + 1) * most / PAPERS_STEPS).astype(np.int64))
    return cuts[cuts * n_groups >= FEWEST_GENES]


def random_subsets(codes: Ints, kept: Bools, n_subsets: int, random: np.random.Generator) -> Bools:
    """Subsets by samples. Each is `kept`, shuffled within every group."""
    subsets = np.tile(kept, (n_subsets, 1))
    for code in range(codes.max() + 1):
        subsets[:, codes == code] = random.permuted(np.sort(subsets[:, codes == code], axis=1), axis=1)
    return subsets


def removal_effect(
    values: Floats, codes: Ints, kept: Bools, subsets: Bools, cuts: Ints, run: Runner = in_turn
) -> Effect:
    """`values` is samples by genes, and is overwritten."""
    by_gene = np.array(values.T, order="C")
    by_gene -= values.mean(axis=1)
    values -= values.mean(axis=0)
    # A small study has few different subsets, so each is measured once.
    distinct, which = np.unique(np.vstack([np.ones_like(kept), kept, subsets]), axis=0, return_inverse=True)
    which = which.ravel()
    measured = run(measure_subset, (values, by_gene, codes, cuts), list(distinct))
    curves = np.array([each for each, _ in measured])
    mistakes = np.zeros((len(codes), 2, len(cuts)))
    for draws, member, (_, packed) in zip(
        np.bincount(which[2:], minlength=len(distinct)), distinct, measured, strict=True
    ):
        mistakes[member] += draws * np.unpackbits(packed, axis=-1, count=len(cuts))
    with np.errstate(invalid="ignore"):
        error = mistakes.transpose(1, 0, 2) / subsets.sum(axis=0)[:, None]
    return Effect(curves[which[0]], curves[which[1]], curves[which[2:]], error)


def measure_subset(by_sample: Floats, by_gene: Floats, codes: Ints, cuts: Ints, member: Bools) -> tuple[Floats, Ints]:
    """One subset's curves, and its members' mistakes packed as bits."""
    from samplesift._core.removal.folds import classify_folds

    # Workers may be handed read-only arrays, for which numba would compile everything again.
    shared: Any = [array.view() for array in (by_sample, by_gene, codes, member, cuts)]
    for array in shared:
        array.flags.writeable = False
    by_sample, by_gene, codes, member, cuts = shared
    folds, distinction = np.append(-1, np.flatnonzero(member)), np.empty(len(cuts))
    calls = (folds[start : start + FOLDS_A_CALL] for start in range(0, len(folds), FOLDS_A_CALL))
    wrong = np.concatenate(
        [classify_folds(by_sample, by_gene, codes, member, cuts, some, distinction) for some in calls]
    )[1:]
    return np.vstack([distinction, 1 - wrong.mean(axis=0)]), np.packbits(wrong, axis=-1)
