from dataclasses import asdict
from functools import partial

from anndata import AnnData

from samplesift._audit.design import DesignColumns, check_alpha
from samplesift._audit.fields import add_sample_fields
from samplesift._audit.strata import audit_strata, by_subject, refuse_single_cells
from samplesift._audit.stratum import audit_study
from samplesift._audit.table import decide
from samplesift._columns import Columns, Exclude
from samplesift._core.scale import ScaleChoice
from samplesift._results import Results, prefix_for
from samplesift._study import load_study
from samplesift.tl._gene_fields import add_gene_fields, add_scanpy_ranking
from samplesift.tl._tool import tool


@tool
def audit(
    data: AnnData,
    groupby: Columns = None,
    *,
    batch: Columns = None,
    covariates: Columns = None,
    subject: str | None = None,
    within: str | None = None,
    sex: str | None = None,
    exclude: Exclude = None,
    alpha: float = 0.05,
    allow_cells: bool = False,
    layer: str | None = None,
    scale: ScaleChoice = "auto",
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Find the samples that should not be trusted, say why, and rank the genes with and without them.

    Parameters
    ----------
    data
        Samples by genes.
    groupby
        The obs column with the labels to check, several such columns, or None to check quality alone. Numbers,
        ordered categories, and times or doses with units are ordered levels.
    batch
        Columns of categories whose effects are no fault.
    covariates
        Columns of numbers or categories whose effects are no fault.
    subject
        The column that says which samples come from one person or animal.
    within
        For pseudobulk, the column of strata such as cell types; each is audited on its own genes.
    sex
        The column with the stated sex, to set against XIST and the Y genes.
    exclude
        Samples to leave out, such as blanks and pools: a boolean obs column, or their names.
    alpha
        The most that the chance may be of any flag in a study with no fault.
    allow_cells
        Audit a matrix although it is as sparse and shallow as single cells are.
    layer
        The layer to use in place of `X`.
    scale
        What the values are: `counts`, `linear` or `log`.
    key_added
        The prefix of the fields, by default `sift`.
    copy
        Return an annotated copy and leave `data` alone.

    Returns
    -------
    Writes to `obs`: `sift_flag`, `sift_verdict`, `sift_action`, `sift_reason`, `sift_outlier_score`,
    `sift_label_score`, `sift_suggested`, `sift_partner` and `sift_weight`. To `var`: `sift_gene_score` and
    `sift_gene_rank` (signal to noise without the flagged samples), and both with `_all`. To `obsm`: `sift_checks`,
    `sift_signs` and `sift_map`. Read them with `ss.get.flagged` and `ss.get.checks`.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.datasets.simulate()
    >>> ss.tl.audit(adata, "condition")
    >>> sorted(ss.get.flagged(adata)["verdict"])
    ['mislabeled', 'outlier']
    """
    check_alpha(alpha)
    prefix = prefix_for(key_added, "sift")
    study = load_study(data, groupby, layer=layer, scale=scale, exclude=exclude)
    columns = DesignColumns(batch, covariates, subject, within, sex)
    columns.check(data.obs, groupby)
    if study.factors:
        study.require_groups(size=1, otherwise=", or by none to check quality alone")
    if not allow_cells:
        refuse_single_cells(data.obs, study)
    if within is None:
        audited = audit_study(study, data.obs, data.var, columns, alpha)
    else:
        load = partial(load_study, groupby=groupby, layer=layer, scale=study.matrix.scale, quiet=True)
        audited = audit_strata(data, study, columns, alpha, load)
    decisions = decide(audited.checks)

    params = {"groupby": groupby, **asdict(columns), "exclude": study.sample_names[study.excluded], "alpha": alpha}
    results = Results("audit", prefix, study, params | {"layer": layer, "scale": scale, "allow_cells": allow_cells})
    add_sample_fields(results, audited, decisions)
    if subject is not None:
        results.uns["subjects"] = by_subject(
            data.obs, subject, decisions["verdict"].array, audited.figures["log_ratio"]
        )
    kept, everyone = audited.gene_scores
    add_gene_fields(results, kept, "Signal to noise without the flagged samples", "gene_{}")
    add_gene_fields(results, everyone, "Signal to noise with all samples", "gene_{}_all")
    if study.factors:
        add_scanpy_ranking(results, kept, "snr")
    return results.write(data, copy=copy)
