"""Lay gene scores out as fields, in a form that scanpy's plots can also read."""

import numpy as np
import pandas as pd

from samplesift._core.arrays import Floats
from samplesift._core.gene_scores import TIE_DECIMALS, ranks_by_size, strongest
from samplesift._results import Results

GENES_FOR_SCANPY = 100


def add_gene_fields(results: Results, scores: Floats, what: str, pattern: str = "{}") -> None:
    """Add the score and rank of each gene, from `scores` of groups by all genes; `pattern` shapes the suffixes."""
    levels = results.study.groups.levels
    score, group = strongest(scores)
    sign = f"positive where higher in {levels[0]}" if len(levels) == 2 else "of its strongest group against the rest"
    results.var[pattern.format("score")] = score, f"{what}, {sign}"
    results.var[pattern.format("rank")] = ranks_by_size(score), f"Rank by absolute score: {what}"
    if len(levels) > 2:
        codes = np.where(np.isnan(score), -1, group)
        results.var[pattern.format("group")] = pd.Categorical.from_codes(codes, levels), "The gene's strongest group"
        table = pd.DataFrame(scores.T, columns=levels)
        results.varm[pattern.format("scores")] = table, f"{what}, each group against the rest"


def add_scanpy_ranking(results: Results, scores: Floats, method: str) -> None:
    """Store each group's top genes as `sc.pl.rank_genes_groups` expects them."""
    study, levels = results.study, results.study.groups.levels
    count = min(GENES_FOR_SCANPY, study.matrix.shape[1])
    top = np.argsort(-scores.round(TIE_DECIMALS), axis=1, kind="stable")[:, :count]
    names = np.asarray(study.gene_names, dtype=object)[top]
    results.uns["names"] = np.rec.fromarrays(list(names), dtype=[(level, object) for level in levels])
    results.uns["scores"] = np.rec.fromarrays(
        list(np.take_along_axis(scores, top, axis=1)), dtype=[(level, float) for level in levels]
    )
    results.params.update(reference="rest", method=method, use_raw=False)
