"""Whole studies to and from R, and `tl` functions on R objects."""

from collections.abc import Callable
from typing import Any

from anndata import AnnData

from samplesift.r._embedded import call, sent, study_of, wrapped
from samplesift.r._studies import whole_study


def call_on_r_object(function: Callable[..., Any], data: Any, *args: Any, **kwargs: Any) -> Any:
    """Run a `tl` function on an R container and return it annotated. `layer` names the assay.

    R objects are values: `data` itself never changes, whatever `copy` is.
    """
    results = study_of(data).annotated(function, *args, **kwargs)
    return wrapped(call(".attachResults", data, sent(results)))


def to_anndata(data: Any) -> AnnData:
    """Convert an R study to an AnnData.

    Parameters
    ----------
    data
        An rpy2 ExpressionSet, SummarizedExperiment (or a subclass), DGEList or EList.

    Returns
    -------
    The first assay is `X` and the others are layers. Metadata goes to `uns`, and row ranges to `var`. A warning
    names whatever an AnnData cannot hold.

    Examples
    --------
    >>> import samplesift as ss
    >>> experiment = ss.r.to_summarized_experiment(ss.datasets.simulate())  # doctest: +SKIP
    >>> ss.r.to_anndata(ss.tl.aicous(experiment, "condition")).obs["aicous_outlier"].dtype  # doctest: +SKIP
    dtype('bool')
    """
    study = study_of(data, whole=True)
    return study.to_anndata([None, *study.assays[1:]])


def to_summarized_experiment(adata: AnnData) -> Any:
    """Convert an AnnData to an rpy2 SummarizedExperiment.

    Parameters
    ----------
    adata
        The study. `X` becomes the first assay, the layers the others, and `uns` the metadata. Results, `obsm` and
        `varm` go where the R package keeps them.

    Examples
    --------
    >>> import samplesift as ss
    >>> list(ss.r.to_summarized_experiment(ss.datasets.simulate()).rclass)  # doctest: +SKIP
    ['SummarizedExperiment']
    """
    return _build(adata, "SummarizedExperiment")


def to_expression_set(adata: AnnData) -> Any:
    """Convert an AnnData to an rpy2 ExpressionSet.

    Parameters
    ----------
    adata
        The study, whose sample names and gene names must not repeat. `X` becomes `exprs`, always dense, and `uns`
        the notes.

    Examples
    --------
    >>> import samplesift as ss
    >>> list(ss.r.to_expression_set(ss.datasets.simulate()).rclass)  # doctest: +SKIP
    ['ExpressionSet']
    """
    return _build(adata, "ExpressionSet")


def _build(adata: AnnData, kind: str) -> Any:
    return wrapped(call(".build", sent(whole_study(adata)), kind))
