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
    """Classes by classes: adjacent levels of an ordered factor, or cells of the same level."""
    independence: float
    """Subjects over samples, where each subject has one label and its samples say the same thing again."""


def checkable_classes(
    factor: Factor, design: Design, usable: Ints, reference: Ints, blocks: Ints, *, by_cell: bool
) -> Classes | None:
    """Classes are the factor's levels or, `by_cell`, all factors crossed. None where fewer than two can be learnt.

    `usable` and `reference` are rows, in name order.
    """
    given = design.groups if by_cell else factor.codes
    count, rows = given.max() + 1, reference[given[reference] >= 0]
    nuisance = design.nuisance(rows)
    lone = np.zeros(len(rows), bool)
    if nuisance.shape[1] and len(rows):
        # The only link between a batch and a class cannot be judged by the others.
        model = np.hstack([nuisance, np.eye(count)[given[rows]]])
        lone = np.einsum("ij,ji->i", model, np.linalg.pinv(model, rcond=1e-9)) > 0.99
    unjudged, rows = rows[lone], rows[~lone]

    units = np.unique(np.column_stack([given[rows], blocks[rows]]), axis=0)
    learnable = np.bincount(units[:, 0], minlength=count) >= 2
    rows = rows[learnable[given[rows]]]
    firsts = rows[np.sort(np.unique(given[rows], return_index=True)[1])]
    levels, independent = factor.codes[firsts], learnable[units[:, 0]].sum()
    if len(set(levels)) < 2 or independent < FEWEST_SAMPLES:
        return None
    class_of = np.full(count + 1, -1)
    class_of[given[firsts]] = np.arange(len(firsts))
    codes = np.full(len(given), -1)
    codes[usable] = class_of[given[usable]]
    codes[unjudged] = -1
    reach = int(factor.ordered and len(factor.levels) > 2)
    neighbours = (np.abs(levels[:, None] - levels) <= reach) & ~np.eye(len(levels), dtype=bool)
    return Classes(codes, levels, neighbours, independent / len(rows))
