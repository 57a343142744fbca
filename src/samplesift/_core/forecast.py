"""Whether `evaluate_removal` and `mfmw` apply to a design, and roughly what they cost. Loads nothing heavy.

The rates are for one core of a recent server and were fitted to timed runs; expect a factor of two or three.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, prod

from samplesift._core.mfmw.settings import DEFAULTS, SMALLEST_GROUP, Settings

# Leaving one out must leave two for a variance, and for a majority among three neighbours.
SMALLEST_KEPT_GROUP = 3
FEWEST_GENES = 4
PAPERS_MOST_GENES = 2000
MOST_VALUES = 2**27
MOST_SAMPLES_REMOVAL = 5000
MOST_SAMPLES_MFMW = 1000
USUAL_ROUNDS = 3


@dataclass(frozen=True)
class Forecast:
    obstacle: str | None
    """Why the method does not apply, as a sentence; None if it does."""
    seconds: float = 0.0
    """The whole run, on one core."""
    seconds_each: float = 0.0
    """One subset, or one outer fold."""


def removal_forecast(
    sizes: Sequence[int],
    kept_sizes: Sequence[int],
    n_genes: int,
    *,
    n_subsets: int = 1000,
    most_genes: int = PAPERS_MOST_GENES,
) -> Forecast:
    """For groups of `sizes` samples, of which `kept_sizes` are not excluded.

    >>> removal_forecast([3, 3], [3, 2], 20000).obstacle
    'The effect of removal needs two groups that each keep 3 or more samples.'
    >>> removal_forecast([40, 22], [37, 18], 2000).seconds < 10
    True
    """
    groups = [(int(n), int(kept)) for n, kept in zip(sizes, kept_sizes, strict=True) if kept >= SMALLEST_KEPT_GROUP]
    if len(groups) < 2:
        return Forecast(f"The effect of removal needs two groups that each keep {SMALLEST_KEPT_GROUP} or more samples.")
    if n_genes < (fewest := FEWEST_GENES * len(groups)):
        return Forecast(f"The effect of removal needs {fewest} genes that vary, and there are {n_genes}.")
    n_samples, n_kept = (sum(column) for column in zip(*groups, strict=True))
    if obstacle := _too_large("The effect of removal", n_samples, n_genes, MOST_SAMPLES_REMOVAL):
        return Forecast(obstacle)
    n_rankings = 1 if len(groups) == 2 else len(groups)
    fold = 5e-6 + 5e-9 * n_genes * n_rankings + 1.5e-10 * min(most_genes, n_genes) * n_samples
    each = 5e-5 + n_kept * fold
    return Forecast(None, each * (2 + min(n_subsets, prod(comb(*group) for group in groups))), each)


def mfmw_forecast(sizes: Sequence[int], n_genes: int, settings: Settings = DEFAULTS) -> Forecast:
    """For groups of `sizes` samples.

    >>> mfmw_forecast([3, 3], 20000).obstacle
    'MFMW needs two groups of 5 or more samples.'
    >>> mfmw_forecast([6, 6], 30000).seconds < 2
    True
    """
    groups = [int(size) for size in sizes if size >= SMALLEST_GROUP]
    if len(groups) < 2:
        return Forecast(f"MFMW needs two groups of {SMALLEST_GROUP} or more samples.")
    n_samples, n_machines = sum(groups), 1 if len(groups) == 2 else len(groups)
    if obstacle := _too_large("MFMW", n_samples, n_genes, MOST_SAMPLES_MFMW):
        return Forecast(obstacle)
    filtering = n_genes * (5e-9 * n_samples + 4e-8 * len(groups) + 3e-11 * n_samples**2)
    trials = min(n_genes, 1.5 * settings.n_filtered) * min(settings.max_genes, 10)
    vote = 1e-7 * n_machines * (1 + n_samples / 1000) + 3e-4 * len(settings.users_wrappers)
    each = 1e-3 + 4e-6 * trials + filtering + trials * n_samples * vote
    return Forecast(None, USUAL_ROUNDS * n_samples * each, each)


def _too_large(method: str, n_samples: int, n_genes: int, most_samples: int) -> str | None:
    if n_samples > most_samples:
        return f"{method} takes at most {most_samples:,} samples, and there are {n_samples:,}."
    if n_samples * n_genes > MOST_VALUES:
        return (
            f"{method} takes at most {MOST_VALUES:,} values, and there are {n_samples:,} samples by {n_genes:,} genes."
        )
    return None
