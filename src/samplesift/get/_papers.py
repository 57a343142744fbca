"""The stored results of the papers' methods, as tables."""

import pandas as pd
from anndata import AnnData

from samplesift._results import stored


def aicous_search(adata: AnnData, key: str = "aicous") -> pd.DataFrame:
    """Give the statistic `u` of `tl.aicous` for each `group` and `n_outliers`; a group's lowest is its answer.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.aicous(ss.datasets.simulate(), "condition", copy=True)
    >>> ss.get.aicous_search(adata).shape
    (14, 3)
    """
    return _table(adata, key, "aicous", "search")


def removal_curves(adata: AnnData, key: str = "removal") -> pd.DataFrame:
    """Give the curves of `tl.evaluate_removal`.

    Returns
    -------
    A row for each `measure` (`distinction`, or the accuracy of `wv` or `knn`) and `n_genes`: its value on `all`
    samples and on the `kept` ones, and over the random subsets `random_mean`, `random_q95` and `random_q99`.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.evaluate_removal(ss.datasets.simulate(), "condition", exclude=["S01"], copy=True)
    >>> list(ss.get.removal_curves(adata))
    ['measure', 'n_genes', 'all', 'kept', 'random_mean', 'random_q95', 'random_q99']
    """
    return _table(adata, key, "evaluate_removal", "curves")


def mfmw_rounds(adata: AnnData, key: str = "mfmw") -> pd.DataFrame:
    """Give a row for each round of `tl.mfmw`.

    Returns
    -------
    `round`, `n_samples`, the votes (`n_right`, `n_wrong`, `n_indecisive`), the `accuracy` of the wrappers' majority,
    the mean `genes_per_fold`, and the samples `removed`. Only the first round's accuracy is fair to new samples.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.mfmw(ss.datasets.simulate(n_outliers=0), "condition", copy=True)
    >>> ss.get.mfmw_rounds(adata)["n_wrong"].tolist()
    [1, 0]
    """
    return _table(adata, key, "mfmw", "rounds")


def mfmw_votes(adata: AnnData, key: str = "mfmw") -> pd.DataFrame:
    """Give each `round` and `sample` of `tl.mfmw`: its `label`, its `status`, and the group each wrapper named.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.mfmw(ss.datasets.simulate(), "condition", copy=True)
    >>> list(ss.get.mfmw_votes(adata))
    ['round', 'sample', 'label', 'status', 'wv', 'knn', 'svm']
    """
    return _table(adata, key, "mfmw", "votes")


def mfmw_genes(adata: AnnData, key: str = "mfmw") -> pd.DataFrame:
    """Give the `count` of folds that chose each `gene` in each `round` of `tl.mfmw`, most frequent first.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.mfmw(ss.datasets.simulate(), "condition", copy=True)
    >>> list(ss.get.mfmw_genes(adata))
    ['round', 'gene', 'count']
    """
    return _table(adata, key, "mfmw", "genes")


def mfmw_check(adata: AnnData, key: str = "mfmw") -> pd.DataFrame:
    """Give the relabelling check of `tl.mfmw`.

    Returns
    -------
    For each `wrapper` and their majority, leave-one-out accuracy on the final genes with the samples `as_labelled`
    and with the outliers `relabelled`. The same samples chose those genes and labels, so both are optimistic.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.mfmw(ss.datasets.simulate(n_outliers=0), "condition", copy=True)
    >>> ss.get.mfmw_check(adata)["relabelled"].tolist()
    [1.0, 1.0, 1.0, 1.0]
    """
    return _table(adata, key, "mfmw", "check")


def _table(adata: AnnData, key: str, tool: str, name: str) -> pd.DataFrame:
    return pd.DataFrame(stored(adata, key, tool)[name]).reset_index(drop=True)
