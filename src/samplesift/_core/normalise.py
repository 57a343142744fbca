"""Decide how raw values become a log-scale matrix: scale, gene filter, size factors, floor and missing values."""

from dataclasses import replace

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.matrix import LogMatrix
from samplesift._core.medians import row_median
from samplesift._core.scale import Scale, observed_values, zeros_are_missing
from samplesift._core.source import RowSource
from samplesift._core.tally import Tally
from samplesift._errors import SiftError

ENOUGH_GENES = 100
SIZE_FACTOR_GENES = 2000


def log_matrix(
    source: RowSource,
    tally: Tally,
    used: Bools,
    probe: tuple[Ints, Floats],
    scale: Scale,
    *,
    min_expressed: int,
    size_factors: Floats | None = None,
) -> LogMatrix:
    """Build the matrix from the `used` samples; `probe` is some of their row numbers with the raw values."""
    kept = tally.gene_max > tally.gene_min
    probe_rows, probe_values = probe
    if scale == "counts":
        if np.nanmin(tally.gene_min) < 0:
            raise SiftError("Counts cannot be negative, and some values are. Set scale to 'linear' or 'log'.")
        expressed = kept & (tally.gene_expressed >= min_expressed)
        kept = expressed if expressed.sum() >= min(ENOUGH_GENES, kept.sum() / 2) else kept
        genes = _some(kept)
        if size_factors is None:
            size_factors = _median_ratios(source, genes, probe_values[:, genes], probe_rows, tally.sample_total)
        matrix = LogMatrix(source, genes, scale, size_factors / np.exp(np.log(size_factors[used]).mean()))
    elif scale == "linear":
        values = observed_values(probe_values[:, kept])
        if not (values > 0).any():
            raise SiftError("No value is above zero, so none can be logged. Set scale to 'log' to use them as given.")
        zeros_missing = zeros_are_missing(values) and np.nanmin(tally.gene_min[kept]) == 0
        floor = np.finfo(float).tiny if zeros_missing else _floor(values, tally.gene_min[kept])
        matrix = LogMatrix(source, _some(kept & (tally.gene_max > floor)), scale, None, floor, bool(zeros_missing))
    else:
        zeros_missing = np.nanmin(tally.gene_min) == 0 and zeros_are_missing(observed_values(probe_values), logged=True)
        matrix = LogMatrix(source, _some(kept), scale, zeros_missing=bool(zeros_missing))
    has_gaps = matrix.zeros_missing or tally.gene_missing[matrix.genes].any()
    return _with_fill(matrix, np.flatnonzero(used)) if has_gaps else matrix


def _some(kept: Bools) -> Ints:
    if not kept.any():
        raise SiftError("No gene varies between the samples. Check that the matrix holds expression values.")
    return np.flatnonzero(kept)


def _floor(values: Floats, gene_min: Floats) -> float:
    """The more values lie at or below zero, the more of the small positive ones are noise too."""
    if gene_min.min() > 0:
        return float(gene_min.min())
    return float(np.quantile(values[values > 0], min(0.25, (values <= 0).mean())))


def _median_ratios(source: RowSource, genes: Ints, probe: Floats, probe_rows: Ints, totals: Floats) -> Floats:
    """Each sample's median ratio to the typical profile, over the best expressed genes."""
    depth = np.where(totals > 0, totals, 1.0)
    shares = np.nan_to_num(probe) / depth[probe_rows, None]
    typical = np.sqrt(shares).mean(axis=0) ** 2
    cut = np.sort(typical)[-min(SIZE_FACTOR_GENES, len(typical)) :][0]
    chosen = (typical >= cut) & (typical > 0)
    factors = depth.copy()
    if not chosen.any():
        return factors
    for rows, block in source.blocks(np.arange(source.shape[0]), genes[chosen]):
        median = row_median(block / typical[chosen])
        # Where half of even these genes have no read, the median says nothing and the total stands in.
        factors[rows] = np.where(median > 0, median, depth[rows])
    return factors


def _with_fill(matrix: LogMatrix, rows: Ints) -> LogMatrix:
    """Stand a gene's mean in for its missing values, drawn towards the detection limit where there is one."""
    total, seen = np.zeros(matrix.shape[1]), np.zeros(matrix.shape[1])
    for _, block in matrix.blocks(rows):
        total += np.nansum(block, axis=0)
        seen += (~np.isnan(block)).sum(axis=0)
    mean, absent = total / seen, 1 - seen / len(rows)
    varied = len(mean) >= ENOUGH_GENES and absent.std() > 0 and mean.std() > 0
    if not (varied and np.corrcoef(mean, absent)[0, 1] < -max(0.1, 4 / np.sqrt(len(mean)))):
        return replace(matrix, fill=mean)
    if matrix.scale == "linear" and matrix.loading is None:
        return _with_fill(replace(matrix, loading=_loading(matrix, mean, absent)), rows)
    limit = float(np.quantile(mean, 0.02))
    return replace(matrix, fill=mean - absent * np.maximum(mean - limit, 0), detection_limit=limit)


def _loading(matrix: LogMatrix, mean: Floats, absent: Floats) -> Floats:
    """Each sample's median difference from the mean, over the genes that are seldom missing and so not censored."""
    steady = np.flatnonzero(absent <= np.quantile(absent, 0.25))
    offsets = [row_median(block - mean[steady]) for _, block in matrix.blocks(columns=steady)]
    return np.nan_to_num(np.concatenate(offsets))
