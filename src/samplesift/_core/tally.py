"""What one pass over the raw values shows."""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.source import RowSource

EXPRESSED_COUNT = 10


@dataclass(frozen=True)
class Tally:
    """Figures for each sample, and for each gene over the samples that count and are not empty."""

    empty: Bools
    infinite: Bools
    sample_total: Floats
    gene_min: Floats
    gene_max: Floats
    gene_missing: Ints
    gene_expressed: Ints


def tally(source: RowSource, counting: Bools) -> Tally:
    n_samples, n_genes = source.shape
    low, high, total = np.empty(n_samples), np.empty(n_samples), np.empty(n_samples)
    gene_min, gene_max = np.full(n_genes, np.nan), np.full(n_genes, np.nan)
    missing, expressed = np.zeros(n_genes, int), np.zeros(n_genes, int)
    for rows, block in source.blocks(np.arange(n_samples)):
        low[rows], high[rows] = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
        with np.errstate(invalid="ignore", over="ignore"):
            total[rows] = block.sum(axis=1)
            has_gaps = np.isnan(total[rows]).any()
            if has_gaps:
                total[rows] = np.nansum(block, axis=1)
        used = counting[rows] & ~_is_empty(low[rows], high[rows], n_genes)
        block = block if used.all() else block[used]
        if len(block):
            gene_min = np.fmin(gene_min, np.fmin.reduce(block, axis=0))
            gene_max = np.fmax(gene_max, np.fmax.reduce(block, axis=0))
            expressed += (block >= EXPRESSED_COUNT).sum(axis=0)
            if has_gaps:
                missing += np.isnan(block).sum(axis=0)
    infinite = np.isinf(low) | np.isinf(high)
    return Tally(_is_empty(low, high, n_genes), infinite, total, gene_min, gene_max, missing, expressed)


def _is_empty(low: Floats, high: Floats, n_genes: int) -> Bools:
    # Among a handful of genes, equal values can be chance.
    return ~(high > low) if n_genes >= 20 else np.isnan(high)
