"""Pictures of the whole study: the sample map, the correlations and the top genes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from samplesift import get
from samplesift._core.arrays import Floats, Ints
from samplesift._errors import SiftError
from samplesift._pictures.values import ShownValues
from samplesift._pictures.view import NO_GROUP, AuditView, labels_of, spread

MOST_IN_HEATMAP = 200
VARIABLE_GENES = 2000


@dataclass(frozen=True)
class SampleMap:
    stratum: str
    rows: Ints
    """The flagged samples come first, the most doubted at their head."""
    points: Floats
    axis_names: list[str]


def sample_maps(view: AuditView) -> list[SampleMap]:
    """One for each stratum, as each has components of its own; those with most flags first."""
    points = np.asarray(view.adata.obsm[f"{view.key}_map"], float)
    shares = np.asarray(view.record["map_variance"], float)
    axes = [f"PC{n}" if np.isnan(share) else f"PC{n} ({share:.0%})" for n, share in enumerate(shares, 1)]
    order = np.r_[view.worst_first, np.flatnonzero(~view.flagged)]
    order = order[np.isfinite(points[order]).all(axis=1)]
    parts = [(level, order[view.strata.codes[order] == code]) for code, level in enumerate(view.strata.levels)]
    maps = [SampleMap(level if view.strata.name else "", rows, points[rows], axes) for level, rows in parts]
    return sorted((each for each in maps if len(each.rows)), key=lambda each: -view.flagged[each.rows].sum())


@dataclass(frozen=True)
class Correlations:
    rows: Ints
    """By stratum and group."""
    r: Floats
    limits: tuple[float, float]
    n_genes: int


def heatmap_rows(view: AuditView, most: int = MOST_IN_HEATMAP) -> Ints:
    """Every sample or, of too many, the most doubted and an even spread of the others."""
    rows = np.flatnonzero(~view.excluded)
    rows = rows[np.argsort(view.cells[rows], kind="stable")]
    if len(rows) <= most:
        return rows
    doubted = view.worst_first[: most // 4]
    others = spread(rows[~np.isin(rows, doubted)], most - len(doubted))
    return rows[np.isin(rows, np.r_[doubted, others])]


def correlations(view: AuditView, values: ShownValues, rows: Ints) -> Correlations:
    rows = values.with_values(rows)
    expressed = values.expressed(rows)
    variable = expressed[:, np.argsort(-expressed.var(axis=0), kind="stable")[:VARIABLE_GENES]]
    varies = (variable != variable[:, :1]).any(axis=1)
    if varies.sum() < 2:
        raise SiftError("Too few genes vary to correlate the samples.")
    r = np.corrcoef(variable[varies])
    # Neither a few wrecked samples nor the gulf between strata must use up the range of colours.
    strata, pairs = view.strata.codes[rows[varies]], ~np.eye(len(r), dtype=bool)
    alike = pairs & (strata[:, None] == strata)
    low, high = np.quantile(r[alike if alike.any() else pairs], [0.03, 0.995])
    return Correlations(rows[varies], r, (float(min(low, high - 1e-3)), float(high)), variable.shape[1])


def blocks(view: AuditView, rows: Ints) -> list[tuple[int, int, str]]:
    """The start, stop and name of each stratum among the heatmap's rows or, with no strata, of each group."""
    names = labels_of(view.strata if view.strata.name else view.groups, NO_GROUP)[rows]
    edges = [0, *(np.flatnonzero(names[1:] != names[:-1]) + 1), len(rows)]
    return [(start, stop, names[start]) for start, stop in pairwise(edges)]


def gene_shifts(view: AuditView, n_genes: int) -> pd.DataFrame:
    """`get.top_genes`, with each gene's `label`; empty where there are no groups to compare."""
    table = get.top_genes(view.adata, n_genes=n_genes, key=view.key)
    ranks = view.adata.var[[f"{view.key}_gene_rank", f"{view.key}_gene_rank_all"]].to_numpy(float)
    chosen = np.flatnonzero((ranks <= n_genes).any(axis=1))
    chosen = chosen[np.argsort(ranks[chosen, 0], kind="stable")]
    group = view.adata.var.get(f"{view.key}_gene_group")
    return table.assign(label=view.gene_labels[chosen], group="" if group is None else np.asarray(group)[chosen])
