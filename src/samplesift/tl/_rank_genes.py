from typing import Literal, TypeAlias, get_args

import numpy as np
from anndata import AnnData

from samplesift._columns import Columns, Exclude
from samplesift._core.gene_scores import auc_scores, moment_scores
from samplesift._core.moments import group_moments
from samplesift._core.scale import ScaleChoice
from samplesift._results import Results, prefix_for
from samplesift._study import choose, load_study
from samplesift.tl._gene_fields import add_gene_fields, add_scanpy_ranking
from samplesift.tl._tool import tool

Method: TypeAlias = Literal["snr", "t", "auc"]
DESCRIPTIONS = {"snr": "Signal to noise", "t": "Welch's t", "auc": "2 AUC - 1"}


@tool
def rank_genes(
    data: AnnData,
    groupby: Columns,
    *,
    method: Method = "snr",
    exclude: Exclude = None,
    layer: str | None = None,
    scale: ScaleChoice = "auto",
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Rank the genes by how well they tell the groups apart.

    Parameters
    ----------
    data
        Samples by genes.
    groupby
        The obs column with the groups, or several to cross.
    method
        `snr` is (mean A - mean B) / (SD A + SD B), `t` is Welch's t, and `auc` is twice the area under the ROC
        curve less one, which runs from -1 to 1.
    exclude
        Samples to leave out: a boolean obs column, or their names.
    layer
        The layer to use in place of `X`.
    scale
        What the values are: `counts`, `linear` or `log`.
    key_added
        The prefix of the fields, by default the method.
    copy
        Return an annotated copy and leave `data` alone.

    Returns
    -------
    Writes `var["snr_score"]`, positive where a gene is higher in the first group, and `var["snr_rank"]`, 1 for the
    largest absolute score and NaN for a gene that was filtered out. With more than two groups each is set against
    the rest: the score is the strongest, `var["snr_group"]` its group, and `varm["snr_scores"]` has them all.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.datasets.simulate()
    >>> ss.tl.rank_genes(adata, "condition", method="t")
    >>> float(adata.var["t_rank"].min())
    1.0
    """
    choose("method", method, get_args(Method))
    prefix = prefix_for(key_added, method)
    study = load_study(data, groupby, layer=layer, scale=scale, exclude=exclude)
    study.require_groups(size=1)
    study.require_groups(size=2, count=1)
    matrix, codes, n_groups = study.matrix, study.groups.codes, len(study.groups.levels)
    if method == "auc":
        scores = auc_scores(matrix, codes, n_groups)
    else:
        blocks = matrix.blocks(np.flatnonzero(codes >= 0), filled=False)
        scores = moment_scores(group_moments(blocks, codes, n_groups, matrix.shape[1]), method, matrix.detection_limit)
    scores = study.per_gene(scores.T).T
    params = {"groupby": groupby, "layer": layer, "scale": scale, "exclude": study.sample_names[study.excluded]}
    results = Results("rank_genes", prefix, study, params)
    add_gene_fields(results, scores, DESCRIPTIONS[method])
    add_scanpy_ranking(results, scores, method)
    return results.write(data, copy=copy)
