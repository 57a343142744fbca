from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from anndata import AnnData

from samplesift._columns import Columns
from samplesift._core.forecast import mfmw_forecast
from samplesift._core.mfmw.settings import FILTERS, MAX_GENES, N_FILTERED, SMALLEST_GROUP, WRAPPERS, Settings
from samplesift._core.scale import ScaleChoice
from samplesift._progress import announce
from samplesift._results import prefix_for
from samplesift._study import load_study
from samplesift._workers import Workers, checked_jobs
from samplesift.tl._tool import tool
from samplesift.tl._training_set import group_sizes, require, training_set


@tool
def mfmw(
    data: AnnData,
    groupby: Columns,
    *,
    filters: Sequence[Any] = FILTERS,
    wrappers: Sequence[Any] = WRAPPERS,
    n_filtered: int = N_FILTERED,
    max_genes: int = MAX_GENES,
    n_jobs: int | None = None,
    layer: str | None = None,
    scale: ScaleChoice = "auto",
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Find mislabeled samples and a small set of marker genes with Leung and Hung's MFMW.

    Each sample is left out in turn, genes are chosen on the others, and the sample is an outlier if every wrapper
    then gets it wrong. This repeats without the outliers until there are no more. Where the labels carry no signal,
    or the rounds would take a large part of a group, MFMW stops, names no outlier and warns.

    The evidence rests on the labels alone, so an outlier is a sample to verify: a non-responder looks the same.

    Parameters
    ----------
    data
        Samples by genes.
    groupby
        The obs column with the groups, or several to cross. A group of fewer than 5 samples is not assessed.
    filters
        Any of `snr`, `t` and `auc`, and scikit-learn score functions such as `f_classif`.
    wrappers
        Any of `wv` (weighted voting), `knn` and `svm`, and scikit-learn classifiers. Those are fitted many thousands
        of times, so lower `n_filtered` and `max_genes` with them.
    n_filtered
        How many genes each filter passes on.
    max_genes
        The most genes that one fold may choose.
    n_jobs
        The number of workers. By default the active joblib backend or Dask cluster, or else threads on a long run.
    layer
        The layer to use in place of `X`.
    scale
        What the values are: `counts`, `linear` or `log`.
    key_added
        The prefix of the fields, by default `mfmw`.
    copy
        Return an annotated copy and leave `data` alone.

    Returns
    -------
    Writes `obs["mfmw_outlier"]`; `obs["mfmw_confirmed"]`, true for an outlier that the final genes also misclassify,
    which few false ones are; `obs["mfmw_round"]`, the round that removed the sample or 0; `obs["mfmw_status"]`, its
    last vote (`right`, `wrong`, `indecisive` or `not assessed`); and `obs["mfmw_suggested"]`, the group that an
    outlier was taken for. `var["mfmw_count"]` is how many folds of the last round chose a gene, `var["mfmw_rank"]`
    its rank by that (NaN if none did), and `var["mfmw_selected"]` marks the final set. `uns["mfmw"]["stop"]` is
    `converged`, `no signal` or `too many`, and `["summary"]` says so in words. See also `ss.get.mfmw_rounds`,
    `mfmw_votes`, `mfmw_genes` and `mfmw_check`.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.datasets.simulate(n_outliers=0)
    >>> ss.tl.mfmw(adata, "condition")
    >>> adata.obs.loc[adata.obs["mfmw_outlier"], "fault"].tolist()
    ['mislabeled']
    """
    prefix = prefix_for(key_added, "mfmw")
    settings, n_jobs = Settings.checked(filters, wrappers, n_filtered, max_genes), checked_jobs(n_jobs)
    study = load_study(data, groupby, layer=layer, scale=scale)
    sizes = group_sizes(study)
    forecast = mfmw_forecast(sizes, study.matrix.shape[1], settings)
    require(forecast, study, sizes)
    announce("MFMW", forecast.seconds, "lower n_filtered and max_genes or use more workers")

    # These load numba, which the other tools should not pay for.
    from samplesift._core.mfmw.rounds import screen, standardised_samples
    from samplesift.tl._mfmw_fields import mfmw_results

    training = training_set(study, sizes, SMALLEST_GROUP)
    training = replace(training, values=standardised_samples(training.values))
    workers = Workers("MFMW, round {call}", forecast.seconds_each, n_jobs, holds_gil=bool(settings.users_wrappers))
    results = mfmw_results(prefix, training, settings, screen(training.values, training.codes, settings, workers))
    results.params.update(groupby=groupby, layer=layer, scale=scale)
    return results.write(data, copy=copy)
