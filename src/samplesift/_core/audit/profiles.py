"""Bounded panels of genes, and what the checks need to know of each sample on them."""

from dataclasses import dataclass, fields

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.matrix import PRIOR_COUNT, LogMatrix
from samplesift._core.medians import row_median

QUALITY_GENES = 2500
MARKER_GENES = 4000
ENOUGH_GENES = 200
RELIABLE_COUNT = 10
MEASURABLE_COUNT = 2
LOG2_POISSON = np.float32(1 / np.log(2) ** 2)
QUANTILES = (0.01, 0.9, 0.99, 0.995)
LOADING_ALLOWED = 2.0
DOMINANT_FOLD = 1.5
NO_SPREAD = 1e-12


@dataclass(frozen=True)
class Profiles:
    """Some samples, in float32. Values are differences from the gene's mean and the sample's own offset."""

    rows: Ints
    deviations: Floats
    """On the quality panel; 0 where not observed."""
    observed: Bools | None
    markers: Floats
    """On the marker panel, standardised."""
    quantiles: Floats
    """Of the sample's own values; no columns where zeros, gaps or a few genes would decide them."""
    detected: Floats
    """The share of genes detected, over the share expected at the sample's loading."""
    bulk: Floats
    """log2 of the sample's total over that of its ordinary genes: high where a few genes take the library."""
    depth: Floats | None
    """Size factors, for counts."""

    def take(self, positions: Ints | Bools) -> "Profiles":
        parts = (getattr(self, field.name) for field in fields(self))
        return Profiles(*(None if part is None else part[positions] for part in parts))  # type: ignore[arg-type]


class Panels:
    """The genes on which samples are compared, chosen without the labels.

    The quality panel spreads evenly over expression levels. The marker panel holds the most variable genes.
    """

    def __init__(self, matrix: LogMatrix, totals: Floats, rows: Ints, values: Floats) -> None:
        self.matrix, self._totals = matrix, totals
        gaps = np.isnan(values) if matrix.fill is not None else None
        seen = np.ones(values.shape[1]) if gaps is None else 1 - gaps.mean(axis=0)
        complete = _enough(seen >= 0.7, seen)
        mean, variance = _gene_moments(values, gaps, complete)
        # Genes are taken in an order that their values decide, so that the order of the columns changes nothing.
        by_level = np.lexsort((variance.round(5), mean.round(5)))
        by_level = by_level[(seen[by_level] > 0) & (variance[by_level] > NO_SPREAD)]
        by_level = by_level if len(by_level) else np.arange(len(mean))
        self._detection = None if matrix.detection_limit is None else _detection_curve(mean[by_level], seen[by_level])
        self._levels = _evenly(mean[by_level], QUALITY_GENES)

        sampling = np.zeros(len(mean))
        candidates = by_level[complete[by_level]] if complete[by_level].any() else by_level
        usable = candidates
        if matrix.size_factors is not None:
            counts = (np.exp2(mean) - PRIOR_COUNT) * np.median(matrix.size_factors[rows])
            sampling = LOG2_POISSON / (counts + 1)
            usable = candidates[_enough(counts[candidates] >= RELIABLE_COUNT, counts[candidates])]
        self._distribution = _evenly(usable, QUALITY_GENES)
        unfloored = 1 - _tied_share(values[:200])[usable]
        self.quality = _evenly(usable[_enough(unfloored > 0.7, unfloored)], QUALITY_GENES)
        self.level = mean[self.quality].astype(np.float32)

        excess = (variance - 2 * sampling)[candidates].round(5)
        self.markers = candidates[np.argsort(-excess, kind="stable")[:MARKER_GENES]]
        self.marker_mean = mean[self.markers].astype(np.float32)
        spread = variance[self.markers]
        self.marker_scale = np.sqrt(spread + 0.5 * np.median(spread) + NO_SPREAD).astype(np.float32)

    def profiles(self, rows: Ints, values: Floats) -> Profiles:
        """Describe the samples whose log values, NaN where missing, are `values`."""
        matrix = self.matrix
        deviations = values.take(self.quality, axis=1).astype(np.float32, copy=False)
        depth = None if matrix.size_factors is None else matrix.size_factors[rows].astype(np.float32)
        if depth is not None:
            # Half a read, at the sample's own depth, keeps the log of a shallow library unbiased.
            deviations = np.log2(np.maximum(np.exp2(deviations) - PRIOR_COUNT, 0) + 0.5 / depth[:, None])
            lowest = np.minimum(np.log2(MEASURABLE_COUNT / depth), self.level[0] - np.log2(depth) - 1)
            deviations[self.level < lowest[:, None]] = np.nan
        deviations -= self.level
        observed = None if depth is None and matrix.fill is None else ~np.isnan(deviations)
        offset = _centre_rows(deviations, observed) + (0 if matrix.loading is None else matrix.loading[rows])

        markers = values.take(self.markers, axis=1).astype(np.float32, copy=False) - self.marker_mean
        present = None if matrix.fill is None else ~np.isnan(markers)
        _centre_rows(markers, present)
        markers /= self.marker_scale
        np.clip(markers, -3, 3, out=markers)
        if present is not None:  # gaps would draw a sample's class scores towards the middle
            markers /= np.maximum(present.mean(axis=1, keepdims=True), 0.25).astype(np.float32)

        quantiles = np.empty((len(rows), 0))
        if observed is None and len(self._distribution) >= ENOUGH_GENES:
            ordered = np.sort(values.take(self._distribution, axis=1).astype(np.float32, copy=False), axis=1)
            quantiles = ordered[:, [round(q * (ordered.shape[1] - 1)) for q in QUANTILES]].astype(float)
        bulk = np.zeros(len(rows))
        if matrix.scale != "log":
            # Capped, so that the genes in question cannot inflate the yardstick too.
            usual = np.exp2(self.level + np.minimum(deviations, DOMINANT_FOLD)).sum(axis=1, dtype=float)
            bulk = np.log2(np.maximum(self._totals[rows], 1e-300) / (1 if depth is None else depth) / usual) - offset
        return Profiles(rows, deviations, observed, markers, quantiles, self._detected(values, offset), bulk, depth)

    def _detected(self, values: Floats, offset: Floats) -> Floats:
        if self.matrix.fill is None:
            return np.ones(len(values))
        share = 1 - np.isnan(values).mean(axis=1)
        if self._detection is None:
            return share
        lighter = np.clip(offset, -LOADING_ALLOWED, 0)[:, None]
        expected = np.interp(self._levels + lighter, *self._detection).mean(axis=1)
        return share / expected * np.interp(self._levels, *self._detection).mean()

    def poisson_variance(self, deviations: Floats, depth: Floats) -> Floats:
        """The variance that counting alone gives to log2 values at these levels of the quality panel."""
        return LOG2_POISSON / (np.exp2(self.level + deviations) * depth[:, None] + np.float32(0.5))


def _enough(wanted: Bools, merit: Floats) -> Bools:
    """The wanted genes, or the best that there are where those are too few."""
    if wanted.sum() >= min(ENOUGH_GENES, len(wanted)):
        return wanted
    return merit >= np.sort(merit)[-min(ENOUGH_GENES, len(merit))]


def _evenly(ordered: np.ndarray, most: int) -> np.ndarray:
    return ordered if len(ordered) <= most else ordered[np.linspace(0, len(ordered) - 1, most).round().astype(int)]


def _gene_moments(values: Floats, gaps: Bools | None, complete: Bools) -> tuple[Floats, Floats]:
    """Each gene's mean, and its variance once the samples' offsets are taken away."""
    if gaps is None:
        mean = values.mean(axis=0, dtype=float)
        centred = values - mean.astype(np.float32)
        centred -= centred.mean(axis=1, keepdims=True, dtype=float).astype(np.float32)
        return mean, np.einsum("ij,ij->j", centred, centred).astype(float) / len(values)
    count = np.maximum((~gaps).sum(axis=0), 1)
    centred = values - (np.nansum(values, axis=0, dtype=float) / count).astype(np.float32)
    offset = np.nan_to_num(row_median(centred[:, complete]))[:, None]
    mean = np.nansum(values - offset, axis=0, dtype=float) / count
    return mean, np.nansum((values - offset - mean.astype(np.float32)) ** 2, axis=0, dtype=float) / count


def _tied_share(values: Floats) -> Floats:
    """About what share of a gene's values lie at a floor or a ceiling, from how often neighbouring rows are equal."""
    return np.sqrt((values[1:] == values[:-1]).mean(axis=0))


def _centre_rows(values: Floats, observed: Bools | None) -> Floats:
    if observed is None:
        offset = values.mean(axis=1)
        values -= offset[:, None]
    else:
        values[~observed] = 0
        offset = values.sum(axis=1) / np.maximum(observed.sum(axis=1), 1).astype(np.float32)
        values -= offset[:, None] * observed
    return offset


def _detection_curve(levels: Floats, seen: Floats) -> tuple[Floats, Floats]:
    """How often genes are detected at each level, falling to never below the faintest."""
    bins = np.array_split(np.arange(len(levels)), min(20, len(levels)))
    level, rate = (np.array([part[members].mean() for members in bins]) for part in (levels, seen))
    return np.r_[level[0] - 1, level], np.r_[0.01, rate]
