"""Mixtures: samples whose held-out scores lie between two classes, far from both."""

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.audit.contrast import Blend
from samplesift._core.audit.robust import MAD_TO_SD, upper_quantile

SPAN = (0.12, 0.88)
LEAST_SPREAD = 0.02
CLEAR_OF_OTHER = 3
CLEARANCE = 0.15
GENES_FIT = 2.0
# The noisier a sample's other genes, the deeper between the classes it must lie.
NOISE_A_CLEARANCE = 8


def between_classes(
    scores: Floats, labels: Ints, pure: Bools, neighbours: Bools, imprecision: Floats, alpha: float
) -> tuple[Ints, Floats, Bools]:
    """For each sample: the class that it lies towards or -1, its distance from its own in SDs, and whether the
    classes are far enough apart for a half-and-half mixture to show. `pure` marks samples that fit their label."""
    n, k = scores.shape
    members = [pure & (labels == label) for label in range(k)]
    towards, z, assessed = np.full(n, -1), np.full(n, np.nan), np.zeros(n, bool)
    if sum(each.sum() >= 2 for each in members) < 2:
        return towards, z, assessed
    centres = np.array([np.median(scores[each], axis=0) if each.sum() >= 2 else np.full(k, np.nan) for each in members])
    for own in np.flatnonzero(~np.isnan(centres[:, 0])):
        samples = np.flatnonzero(labels == own)
        lines = centres - centres[own]
        lengths = np.square(lines).sum(axis=1) + 1e-12
        offsets = scores[samples] - centres[own]
        along = offsets @ lines.T / lengths
        inside = np.clip(along, 0, 1)
        off_line = np.square(offsets).sum(axis=1, keepdims=True) - (2 * along - inside) * inside * lengths
        far = ~neighbours[own] & (np.arange(k) != own) & ~np.isnan(lengths)
        if not far.any():
            continue
        nearest = np.where(far, off_line, np.inf).argmin(axis=1)
        from_adjacent = np.where(neighbours[own] & ~np.isnan(lengths), off_line, np.inf).min(axis=1)
        for other in np.unique(nearest):
            chosen = nearest == other
            mine, position = samples[chosen], along[chosen, other]
            own_side = along[pure[samples], other]
            other_side = (scores[members[other]] - centres[other]) @ lines[other] / lengths[other]
            spread = _spread(own_side, other_side, position, pure[mine]) * np.sqrt(imprecision[mine])
            limit = upper_quantile(alpha / n, len(own_side) + len(other_side) + 4)
            z[mine] = position / spread
            assessed[mine] = 0.5 / np.median(spread) > limit
            found = (z[mine] > limit) & (position > SPAN[0]) & (position < SPAN[1])
            found &= (1 - position > CLEAR_OF_OTHER * spread) & (
                from_adjacent[chosen] > (limit * spread) ** 2 * lengths[other]
            )
            towards[mine[found]] = other
    return towards, z, assessed | (towards >= 0)


def _spread(own_side: Floats, other_side: Floats, position: Floats, counted: Bools) -> Floats:
    """The SD of the other samples along the line: the own class's or both classes', whichever is wider."""
    both = np.r_[own_side, other_side]
    if len(both) > 12:
        sides = (both, own_side) if len(own_side) >= 8 else (both,)
        robust = max(max(MAD_TO_SD * np.median(np.abs(each)), np.quantile(np.abs(each), 0.75) / 1.15) for each in sides)
        return np.full(len(position), max(robust, LEAST_SPREAD))
    without = (np.square(both).sum() - counted * position**2) / np.maximum(len(both) - counted - 2, 1)
    return np.maximum(np.sqrt(np.maximum(without, 0)), LEAST_SPREAD)


def genes_confirm(blend: Blend) -> bool:
    """In a mixture every telling gene lies between the classes, and the other genes are ordinary.

    In a third tissue some side with each class, and a noisy sample strays in all.
    """
    inside = 0.1 <= blend.share <= 0.9 and blend.clearance > CLEARANCE
    ordinary = blend.background < 1 + NOISE_A_CLEARANCE * blend.clearance
    return inside and ordinary and blend.misfit < GENES_FIT * max(blend.background, 1)
