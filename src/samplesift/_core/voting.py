"""Golub's weighted voting, for any number of groups: each is set against the rest, and the highest vote wins."""

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.gene_scores import moment_scores
from samplesift._core.moments import Moments, group_moments


def moments_of(values: Floats, codes: Ints, n_groups: int) -> Moments:
    """The moments of a samples-by-genes array that is left unchanged."""
    return group_moments([(np.arange(len(values)), np.array(values, float))], codes, n_groups, values.shape[1])


def weights_and_midpoints(moments: Moments) -> tuple[Floats, Floats]:
    """For each group and gene, P and the point halfway between the group's mean and the rest's."""
    midpoints = (moments.mean + moments.rest().mean) / 2
    return np.nan_to_num(moment_scores(moments, "snr")), np.nan_to_num(midpoints)


def votes(values: Floats, weights: Floats, midpoints: Floats) -> Floats:
    """Samples by groups: the sum over genes of P (x - midpoint)."""
    return values @ weights.T - (weights * midpoints).sum(axis=1)


def held_out_votes(values: Floats, codes: Ints, n_groups: int) -> Floats:
    """Genes by samples by groups: each gene's vote on each sample, from the other samples alone."""
    whole = moments_of(values, codes, n_groups)
    member = (codes == np.arange(n_groups)[:, None])[:, :, None]
    own = member * (values - whole.origin)
    count, total, squares = whole.count[:, None], whole.total[:, None], whole.squares[:, None]
    remaining = squares - own**2
    remaining[remaining < 1e-12 * squares] = 0
    weights, midpoints = weights_and_midpoints(Moments(count - member, total - own, remaining, whole.origin))
    return np.ascontiguousarray((weights * (values - midpoints)).T)


def markers(weights: Floats, per_group: int) -> Bools:
    """Groups by genes: each group's genes of highest P. With two groups these are the two ends of one ranking."""
    chosen = np.zeros(weights.shape, bool)
    np.put_along_axis(chosen, np.argsort(-weights, axis=1, kind="stable")[:, :per_group], True, axis=1)
    return chosen
