"""The signs of a damaged sample. Each is a log ratio that grows with the damage."""

from typing import NamedTuple

import numpy as np

from samplesift._core.arrays import Floats
from samplesift._core.audit.prediction import Errors, Standardised
from samplesift._core.audit.profiles import Profiles


class Sign(NamedTuple):
    name: str
    usual_spread: float
    """Its SD among sound replicates of real studies: the prior, which decides in a small study."""
    per_roughness: float
    """What that gains where replicates differ by as much as genes do."""
    least_spread: float
    """However alike the samples are, a difference below a few of these is no fault."""


SIGNS = (
    Sign("distance", 0.5, 0, 0.33),
    Sign("noise", 0.3, 0.3, 0.12),
    Sign("stable_genes", 0.4, 0.4, 0.15),
    Sign("stray_genes", 0.2, 0.2, 0.15),
    Sign("contrast", 0.015, 0.18, 0.015),
    Sign("range", 0.025, 0.17, 0.02),
    Sign("ceiling", 0.2, 0, 0.1),
    Sign("detection", 0.05, 0, 0.04),
    Sign("dominance", 0.12, 0, 0.08),
)
# The predicted profile's variance over the residuals': for each gene, and summed over the genes.
LEAST_PROFILE, LEAST_PROFILE_IN_ALL = 0.7, 150
WILDEST_SHARE, FEWEST_WILD = 0.002, 3
COLUMN = {sign.name: column for column, sign in enumerate(SIGNS)}


def measure_signs(profiles: Profiles, errors: Errors, standardised: Standardised, level: Floats) -> dict[str, Floats]:
    """All signs but the distance and the dominance, which need the other samples."""
    observed, squares = errors.observed, standardised.squares
    share = 1 if observed is None else np.maximum(observed.mean(axis=1), 1e-9)
    steadiness = (1 if observed is None else observed) / np.sqrt(standardised.variance)
    stable = np.log(_tamed_sum(squares * steadiness) / (steadiness.sum(axis=1) + 1e-30) + 1e-9)
    noise = np.log((np.sqrt(squares).mean(axis=1) / share) ** 2 + 1e-9)

    # Background, bleed and foreign RNA all flatten a profile: its slope on the prediction falls below one.
    profile = errors.predicted + level
    if observed is None:
        profile -= profile.mean(axis=1, keepdims=True)
    else:
        profile -= ((profile * observed).mean(axis=1) / share).astype(np.float32)[:, None]
        profile *= observed
    breadth = np.einsum("ij,ij->i", profile, profile) + 1e-12
    contrast = -np.log(np.maximum(1 + np.einsum("ij,ij->i", errors.residuals, profile) / breadth, 0.01))
    # Where genes were centred, an ordinary sample has no profile to flatten.
    least = max(LEAST_PROFILE * profile.shape[1], LEAST_PROFILE_IN_ALL) * share
    contrast[breadth < least * standardised.variance.mean(axis=1)] = np.nan
    signs = {"noise": noise, "stable_genes": stable, "stray_genes": stable - noise, "contrast": contrast}

    signs["detection"] = -np.log(profiles.detected + 1e-9)
    if profiles.quantiles.shape[1]:
        low, upper, high, top = profiles.quantiles.T
        span = high - low + 1e-9
        signs.update(range=-np.log(span), ceiling=-np.log((top - upper) / span + 0.02))
    return signs


def _tamed_sum(parts: Floats) -> Floats:
    """Row sums with the wildest few parts cut to the next: a gene or two that only one sample expresses are biology."""
    few = min(max(FEWEST_WILD, int(WILDEST_SHARE * parts.shape[1])), parts.shape[1])
    parts.partition(-few, axis=1)
    return parts[:, :-few].sum(axis=1) + few * parts[:, -few]


def variance_ratio(errors: Errors, standardised: Standardised) -> Floats:
    """The log of the sample's variance, depth included, over that of a usual sample."""
    seen = standardised.squares.shape[1] if errors.observed is None else errors.observed.sum(axis=1) + 1e-9
    return np.log(standardised.squares.sum(axis=1) / seen * standardised.shallowness + 1e-9)
