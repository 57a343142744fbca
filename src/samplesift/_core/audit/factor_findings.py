"""Join the evidence on one factor: who is mislabeled, who is a mixture, and which genes show it."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.audit.contrast import Contrast
from samplesift._core.audit.design import Design, turn_in_class
from samplesift._core.audit.labels import LabelCheck
from samplesift._core.audit.mixtures import between_classes, genes_confirm
from samplesift._core.audit.profiles import Panels

NAMED_GENES = 4
CONTRAST_SAMPLES = 60


@dataclass
class FactorFindings:
    """For every sample of the study. Levels are the factor's codes, -1 for none; NaN is not assessed."""

    state: str
    """`checked`, `too small` or `no signal`."""
    wrong: Floats
    log_ratio: Floats
    suggested: Ints
    adjacent: Ints
    mixture_z: Floats
    share: Floats
    """Of the suggested level, in a mixture."""
    genes: dict[int, Ints] = field(default_factory=dict)
    """By row, columns of the matrix."""
    indistinct: dict[int, Ints] = field(default_factory=dict)
    """By row, the levels that the expression values do not tell from the sample's own."""

    @classmethod
    def blank(cls, n: int, state: str) -> "FactorFindings":
        wrong, log_ratio, mixture_z, share = np.full((4, n), np.nan)
        suggested, adjacent = np.full((2, n), -1)
        return cls(state, wrong, log_ratio, suggested, adjacent, mixture_z, share)

    @property
    def mixed(self) -> Bools:
        return ~np.isnan(self.share)

    @property
    def mislabeled(self) -> Bools:
        return (self.wrong > 0.5) & ~self.mixed


def judge_factor(
    check: LabelCheck,
    factor: int,
    design: Design,
    panels: Panels,
    weight: Floats,
    damaged: Bools,
    alphas: tuple[float, float],
) -> FactorFindings:
    """`alphas` are the false alarm rates of the label check and of the mixture check."""
    classes, matrix = check.classes, panels.matrix
    evidence = check.conclude(np.where(damaged, 1e-6, weight), alphas[0])
    rows, labels = evidence.rows, classes.codes[evidence.rows]
    found = FactorFindings.blank(len(weight), "checked")
    sound = ~damaged[rows]
    found.wrong[rows[sound]], found.log_ratio[rows[sound]] = evidence.wrong[sound], evidence.log_ratio[sound]
    resembled = classes.levels[evidence.adjacent]
    found.adjacent[rows] = np.where(
        sound & (evidence.adjacent >= 0) & (resembled != classes.levels[labels]), resembled, -1
    )
    blurred = [np.unique(classes.levels[others]) for others in check.indistinct]
    found.indistinct = {
        int(row): blurred[label] for row, label in zip(rows, labels, strict=True) if len(blurred[label])
    }

    pure = sound & (evidence.wrong < 0.5)
    imprecision = np.maximum(design.imprecision[rows], np.where(sound, 0.5 / weight[rows], 1))
    towards, z, assessed = between_classes(evidence.scores, labels, pure, check.alike, imprecision, alphas[1])
    towards[evidence.adjacent >= 0] = -1
    found.mixture_z[rows[assessed]] = z[assessed]
    mislabeled = sound & (evidence.wrong > 0.5)
    # Each class is described by the samples that seem to be of it, whatever their labels.
    seems = np.where(sound & (towards < 0), np.where(mislabeled, evidence.other, labels), -1)
    seems[turn_in_class(seems) >= CONTRAST_SAMPLES] = -1
    suspects = np.flatnonzero(mislabeled | (towards >= 0))
    if not len(suspects):
        return found
    known = np.flatnonzero(seems >= 0)
    known_values = matrix.dense(rows[known], panels.markers)

    @cache
    def contrast(own: int, other: int) -> Contrast:
        pair = np.isin(seems[known], (own, other))
        second = (seems[known][pair] == other).astype(float)
        return Contrast(known_values[pair], rows[known][pair], second, design, factor)

    log_bases = (2.0, 10.0) if matrix.scale == "log" else (2.0,)
    for position, values in zip(suspects, matrix.dense(rows[suspects], panels.markers, filled=False), strict=True):
        row, own = int(rows[position]), int(labels[position])
        other = int(towards[position] if towards[position] >= 0 else evidence.other[position])
        if towards[position] >= 0:
            blend = contrast(own, other).blend(row, values, log_bases)
            if genes_confirm(blend):
                found.share[row] = blend.share
            elif mislabeled[position]:
                other = int(evidence.other[position])
            else:
                continue
        found.suggested[row] = classes.levels[other]
        found.genes[row] = panels.markers[contrast(own, other).showing_genes(row, values, NAMED_GENES)]
    return found
