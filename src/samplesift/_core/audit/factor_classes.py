"""Which samples of a factor a classifier can be trained on and judge."""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Bools, Ints
from samplesift._core.audit.design import Design
from samplesift._core.factor import Factor

FEWEST_SAMPLES = 5


@dataclass(frozen=True)
class Classes:
    """A factor's levels, renumbered by their first sample so that their names and order decide nothing."""

    codes: Ints
    """For every sample; -1 where its label cannot be checked."""
    levels: Ints
    """Each class's code in the factor."""
    neighbours: Bools
    """Classes by classes: adjacent levels of an ordered factor."""
    independence: float
    """Subjects over samples, where each subject has one label and its samples say the same thing again."""


def checkable_classes(factor: Factor, design: Design, usable: Ints, reference: Ints, blocks: Ints) -> Classes | None:
    """`usable` and `reference` are rows, in name order. None where fewer than two classes can be learnt."""
    rows = reference[factor.codes[reference] >= 0]
    nuisance = design.nuisance(rows)
    lone = np.zeros(len(rows), bool)
    if nuisance.shape[1]:
        # The only link between a batch and a class cannot be judged by the others.
        model = np.hstack([nuisance, np.eye(len(factor.levels))[factor.codes[rows]]])
        lone = np.einsum("ij,ji->i", model, np.linalg.pinv(model, rcond=1e-9)) > 0.99
    unjudged, rows = rows[lone], rows[~lone]

    units = np.unique(np.column_stack([factor.codes[rows], blocks[rows]]), axis=0)
    learnable = np.bincount(units[:, 0], minlength=len(factor.levels)) >= 2
    rows = rows[learnable[factor.codes[rows]]]
    present, first = np.unique(factor.codes[rows], return_index=True)
    levels = present[np.argsort(first)]
    if len(levels) < 2 or len(rows) < FEWEST_SAMPLES or learnable[units[:, 0]].sum() < FEWEST_SAMPLES:
        return None
    class_of_level = np.full(len(factor.levels) + 1, -1)
    class_of_level[levels] = np.arange(len(levels))
    codes = np.full(len(factor.codes), -1)
    codes[usable] = class_of_level[factor.codes[usable]]
    codes[unjudged] = -1
    neighbours = (np.abs(levels[:, None] - levels) == 1) & factor.ordered & (len(factor.levels) > 2)
    return Classes(codes, levels, neighbours, learnable[units[:, 0]].sum() / len(rows))
