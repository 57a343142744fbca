"""Warn about the design, and about what following the advice would do to it."""

import numpy as np

from samplesift._core.arrays import Bools
from samplesift._core.factor import Factor
from samplesift._errors import listing
from samplesift._study import Study

FEWEST_REPLICATES = 3


def warn_about_design(study: Study, batches: list[Factor], dropped: Bools) -> None:
    groups = study.groups
    before, after = (
        np.bincount(groups.codes[rows & (groups.codes >= 0)], minlength=len(groups.levels))
        for rows in (np.ones_like(dropped), ~dropped)
    )
    thin = [f"{groups.levels[g]} ({after[g]})" for g in np.flatnonzero((after < before) & (after < FEWEST_REPLICATES))]
    if thin:
        study.warn(
            f"Dropping the samples as advised leaves fewer than three in {listing(thin)}. "
            "Consider keeping them with the weights in sift_weight, or adding replicates."
        )
    usable = ~study.excluded & ~study.empty
    for batch in batches:
        for factor in study.factors:
            if _confounded(factor, batch, usable):
                study.warn(
                    f"'{batch.name}' is confounded with '{factor.name}': some groups share no batch, so a "
                    "difference between them may be the batch's, in this audit and in any later test."
                )
            elif _confounded(factor, batch, usable & ~dropped):
                study.warn(f"Dropping the samples as advised leaves '{batch.name}' confounded with '{factor.name}'.")


def _confounded(factor: Factor, batch: Factor, samples: Bools) -> bool:
    """Whether some levels of the factor are linked to the others by no chain of shared batches."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    known = samples & (factor.codes >= 0) & (batch.codes >= 0)
    levels, size = len(factor.levels), len(factor.levels) + len(batch.levels)
    links = coo_array((np.ones(known.sum()), (factor.codes[known], levels + batch.codes[known])), shape=(size, size))
    return len(set(connected_components(links, directed=False)[1][factor.codes[known]])) > 1
