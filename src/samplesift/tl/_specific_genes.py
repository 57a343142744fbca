from math import ceil
from numbers import Real

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift._columns import Columns, names_of
from samplesift._core.arrays import Bools, Floats
from samplesift._core.gene_scores import TIE_DECIMALS
from samplesift._core.moments import group_moments
from samplesift._core.scale import ScaleChoice
from samplesift._core.specific import most_outliers, specific_calls
from samplesift._errors import SiftError
from samplesift._results import Results, prefix_for
from samplesift._study import Study, load_study
from samplesift.tl._tool import tool

FEWEST_TISSUES = 4
MOST_TISSUES = 1000


@tool
def specific_genes(
    data: AnnData,
    groupby: Columns,
    *,
    max_share: float = 0.25,
    layer: str | None = None,
    scale: ScaleChoice = "auto",
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Find the tissues in which each gene is specifically high or low.

    A gene's mean log values across the tissues are searched for outliers with the statistic of AICOUS. Like AICOUS
    this has no error control and ignores the size of a difference, so filter the calls by fold change.

    Parameters
    ----------
    data
        Samples by genes.
    groupby
        The obs column with the tissues, several to cross, or None if each sample is a tissue.
    max_share
        The largest share of the tissues that can be specific for one gene, high and low together; at most 0.5.
    layer
        The layer to use in place of `X`.
    scale
        What the values are: `counts`, `linear` or `log`.
    key_added
        The prefix of the fields, by default `specific`.
    copy
        Return an annotated copy and leave `data` alone.

    Returns
    -------
    Writes `varm["specific"]`, genes by tissues: 1 for specifically high, -1 for low and 0 otherwise.
    `var["specific_up"]` and `var["specific_down"]` name those tissues, separated by "; ", and `var["specific_n_up"]`
    and `var["specific_n_down"]` count them.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.datasets.simulate([2] * 8, scale="log")
    >>> adata.X[adata.obs["condition"] == "group3", 0] += 8
    >>> ss.tl.specific_genes(adata, "condition")
    >>> int(adata.varm["specific"].loc["G0001", "group3"])
    1
    """
    prefix = prefix_for(key_added, "specific")
    if not isinstance(max_share, Real) or not 0 < max_share <= 0.5:
        raise SiftError(f"max_share must be above 0 and at most 0.5, not {max_share!r}.")
    study = load_study(data, groupby, layer=layer, scale=scale, min_expressed=1)
    tissues, means = _tissue_means(study, by_sample=not names_of(groupby), max_share=max_share)
    calls = study.per_gene(specific_calls(means.round(TIE_DECIMALS), max_share).T, np.int8(0))

    params = {"groupby": groupby, "max_share": max_share, "layer": layer, "scale": scale}
    results = Results("specific_genes", prefix, study, params, uns={"tissues": tissues})
    results.varm[""] = pd.DataFrame(calls, columns=tissues), "1 where the gene is specifically high, -1 where low"
    for name, word, called in (("up", "high", calls > 0), ("down", "low", calls < 0)):
        results.var[name] = _named(called, tissues), f"The tissues in which the gene is specifically {word}"
        results.var[f"n_{name}"] = called.sum(axis=1), f"In how many tissues the gene is specifically {word}"
    return results.write(data, copy=copy)


def _tissue_means(study: Study, by_sample: bool, max_share: float) -> tuple[list[str], Floats]:
    matrix, codes = study.matrix, study.groups.codes
    rows = np.flatnonzero(codes >= 0)
    tissues = [str(name) for name in study.sample_names[rows]] if by_sample else study.groups.levels
    if len(tissues) < FEWEST_TISSUES or not most_outliers(len(tissues), max_share):
        raise SiftError(
            f"With max_share={max_share:g} this needs at least {max(FEWEST_TISSUES, ceil(1 / max_share))} tissues, "
            f"and there are {len(tissues)}. To compare a few groups, use ss.tl.rank_genes."
        )
    if len(tissues) > MOST_TISSUES:
        raise SiftError(f"This takes at most {MOST_TISSUES:,} tissues, not {len(tissues):,}. Name them with groupby.")
    # A value is filled in only where its absence means that it is low.
    filled = matrix.detection_limit is not None
    if by_sample:
        return tissues, matrix.dense(rows, filled=filled)
    return tissues, group_moments(matrix.blocks(rows, filled=filled), codes, len(tissues), matrix.shape[1]).mean


def _named(called: Bools, tissues: list[str]) -> pd.Categorical:
    names = np.array(tissues, object)[np.nonzero(called)[1]].tolist()
    ends = np.cumsum(called.sum(axis=1)).tolist()
    return pd.Categorical(["; ".join(names[start:end]) for start, end in zip([0, *ends], ends, strict=False)])
