"""MFMW's steps 4 to 6: remove what all wrappers get wrong, round after round; rank the genes; check the outliers."""

from dataclasses import dataclass
from math import comb
from typing import Literal, TypeAlias

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.mfmw.selection import select_genes
from samplesift._core.mfmw.settings import SMALLEST_GROUP, Settings
from samplesift._core.mfmw.wrappers import Panel
from samplesift._core.tasks import Runner, in_turn

GENES_TO_STANDARDISE = 100
SIGNAL_P = 0.025
SIGNAL_ACCURACY = 2 / 3
MOST_OF_A_GROUP = 0.4
MOST_OF_A_STUDY = 0.25

Stop: TypeAlias = Literal["converged", "no signal", "too many"]
STOPS = {
    "no signal": "MFMW names no outlier: the labels carry no signal that it can find, as its classifiers do no "
    "better than chance allows with this many samples. In a small study, a wrong label or two can cause this.",
    "too many": "MFMW names no outlier: its rounds would remove too large a part of a group or of the study, so the "
    "labels carry too little signal to tell a wrong one from a hard one.",
}


@dataclass(frozen=True)
class Round:
    samples: Ints
    named: Ints
    """Those samples by wrappers: the group that each wrapper names when the sample is left out."""
    genes: list[Ints]
    """What each fold chose."""


@dataclass(frozen=True)
class Screening:
    rounds: list[Round]
    removed_in: Ints
    """Each sample's round of removal, from 1; 0 for a sample that stays."""
    stop: Stop
    confused: list[tuple[int, int]]
    """Pairs of groups that the wrappers cannot tell apart. A sample taken for the other of its pair is no outlier."""
    counts: Ints
    """For each gene, how many folds of the deciding round chose it."""
    ranked: Ints
    """The genes that were chosen at all, most frequent first."""
    n_final: int

    @property
    def final_genes(self) -> Ints:
        return self.ranked[: self.n_final]


def standardised_samples(values: Floats) -> Floats:
    """Mean 0 and SD 1 for each sample. In a small panel of genes those two are signal, so it is left as it is."""
    if values.shape[1] < GENES_TO_STANDARDISE:
        return values
    spread = np.where(np.ptp(values, axis=1) > 0, values.std(axis=1), 1)
    centred = values - values.mean(axis=1, keepdims=True)
    centred /= spread[:, None]
    return centred


def screen(values: Floats, codes: Ints, settings: Settings, run: Runner = in_turn) -> Screening:
    """`values` is samples by genes. Unless the rounds converge, no sample is named an outlier."""
    n_groups, sizes = int(codes.max()) + 1, np.bincount(codes)
    removed_in = np.zeros(len(codes), np.int64)
    rounds: list[Round] = []
    stop: Stop = "converged"
    while True:
        kept = np.flatnonzero(removed_in == 0)
        folds = run(classify_left_out, (values, codes, kept, settings), kept.tolist())
        named = np.array([each for each, _ in folds])
        rounds.append(Round(kept, named, [genes for _, genes in folds]))
        taken_for = majority(named)
        if len(rounds) == 1:  # later rounds have lost their hardest samples, and would show signal where there is none
            apart = told_apart(codes, taken_for, n_groups)
        wrong = (named != codes[kept, None]).all(axis=1) & apart[codes[kept], taken_for]
        if not wrong.any():
            stop = "converged" if apart.any() else "no signal"
            break
        removed_in[kept[wrong]] = len(rounds)
        lost = np.bincount(codes[removed_in > 0], minlength=n_groups)
        bearable = np.clip(sizes - (SMALLEST_GROUP - 1), 0, MOST_OF_A_GROUP * sizes)
        if (lost > bearable).any() or lost.sum() > MOST_OF_A_STUDY * len(codes):
            stop, removed_in[:] = "too many", 0
            break
    counts, ranked = rank_by_frequency(rounds[-1 if stop == "converged" else 0].genes, values.shape[1])
    confused = [(a, b) for a in range(n_groups) for b in range(a + 1, n_groups) if not apart[a, b]]
    n_final = before_largest_drop(counts[ranked], settings.max_genes)
    return Screening(rounds, removed_in, stop, confused, counts, ranked, n_final)


def classify_left_out(values: Floats, codes: Ints, kept: Ints, settings: Settings, held: int) -> tuple[Ints, Ints]:
    """One outer fold: what each wrapper takes the held sample for, and the genes chosen without it."""
    rows, n_groups = kept[kept != held], int(codes.max()) + 1
    training, labels = np.asarray(values)[rows], np.asarray(codes)[rows]
    genes = select_genes(training, labels, n_groups, settings)
    return Panel(training[:, genes], labels, n_groups, settings).predict(np.asarray(values)[[held]][:, genes])[0], genes


def majority(named: Ints) -> Ints:
    """For each row, the group that most wrappers name; in a draw, the earliest wrapper's."""
    support = (named[:, :, None] == named[:, None, :]).sum(axis=2)
    return named[np.arange(len(named)), support.argmax(axis=1)]


def told_apart(codes: Ints, taken_for: Ints, n_groups: int) -> Bools:
    """Groups by groups: whether held-out samples of the two are sorted well, and better than by chance."""
    table = np.zeros((n_groups, n_groups), int)
    np.add.at(table, (codes, taken_for), 1)
    apart = np.zeros((n_groups, n_groups), bool)
    for a in range(n_groups):
        for b in range(a + 1, n_groups):
            (aa, ab), (ba, bb) = table[np.ix_([a, b], [a, b])].tolist()
            accuracy = (aa / max(1, aa + ab) + bb / max(1, ba + bb)) / 2
            apart[a, b] = apart[b, a] = accuracy >= SIGNAL_ACCURACY and fisher_p(aa, ab, ba, bb) <= SIGNAL_P
    return apart


def fisher_p(aa: int, ab: int, ba: int, bb: int) -> float:
    """Fisher's exact test, one-sided, of a two-by-two table. Importing scipy.stats would outlast a small run."""
    called_a = aa + ba
    ways = sum(comb(aa + ab, hits) * comb(ba + bb, called_a - hits) for hits in range(aa, called_a + 1))
    return ways / comb(aa + ab + ba + bb, called_a)


def rank_by_frequency(folds: list[Ints], n_genes: int) -> tuple[Ints, Ints]:
    """Each gene's count, and the chosen genes by falling count; of equals, the one that folds chose sooner."""
    genes = np.concatenate(folds)
    counts = np.bincount(genes, minlength=n_genes)
    places = np.bincount(genes, np.concatenate([np.arange(len(fold)) for fold in folds]), minlength=n_genes)
    return counts, np.lexsort((places, -counts))[: np.count_nonzero(counts)]


def before_largest_drop(falling: Ints, most: int) -> int:
    """How many counts stand before the largest ratio of neighbours. After the last comes a count of one.

    Only the first `most` are looked at: far down the list, the step from two folds to one would win and mean nothing.
    """
    return int((falling / np.append(falling[1:], 1))[:most].argmax()) + 1


def confirmed_outliers(values: Floats, codes: Ints, found: Screening, settings: Settings) -> Bools:
    """The outliers that most wrappers still get wrong on the final genes, trained without any outlier.

    Wrong labels in an early round's training samples lead it to choose poor genes, which condemn sound samples too.
    """
    kept, final = found.removed_in == 0, values[:, found.final_genes]
    named = Panel(final[kept], codes[kept], int(codes.max()) + 1, settings).predict(final)
    return ~kept & (majority(named) != codes)


def leave_one_out(values: Floats, codes: Ints, n_groups: int, settings: Settings) -> Ints:
    """Samples by wrappers: what each is taken for, on a fixed set of genes."""
    others = ~np.eye(len(codes), dtype=bool)
    return np.vstack([Panel(values[rows], codes[rows], n_groups, settings).predict(values[~rows]) for rows in others])
