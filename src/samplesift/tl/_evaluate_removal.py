from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift._columns import Columns, Exclude, excluded_samples
from samplesift._core.arguments import whole_number
from samplesift._core.arrays import Ints
from samplesift._core.forecast import FEWEST_GENES, PAPERS_MOST_GENES, SMALLEST_KEPT_GROUP, removal_forecast
from samplesift._core.removal.effect import MEASURES, Effect, default_cuts, random_subsets, removal_effect
from samplesift._core.scale import ScaleChoice
from samplesift._errors import SiftError
from samplesift._progress import announce
from samplesift._results import Results, prefix_for
from samplesift._study import load_study
from samplesift._workers import Workers, checked_jobs
from samplesift.tl._tool import tool
from samplesift.tl._training_set import group_sizes, require, training_set

EARLIER_FLAGS = ("sift_flag", "aicous_outlier")
CLASSIFIERS = {"wv": "weighted voting", "knn": "3 nearest neighbours"}
MOST_SUBSETS = 100_000


@tool
def evaluate_removal(
    data: AnnData,
    groupby: Columns,
    *,
    exclude: Exclude = None,
    n_genes: int | Sequence[int] | None = None,
    n_subsets: int = 1000,
    rng: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
    layer: str | None = None,
    scale: ScaleChoice = "auto",
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Measure what leaving samples out does to class distinction and accuracy, against leaving out random ones.

    Accuracy is leave-one-out, with the genes ranked again in every fold. It is measured on the samples that remain,
    which flatters any rule that removes hard samples: it describes this study, and predicts nothing for a new one.

    Parameters
    ----------
    data
        Samples by genes.
    groupby
        The obs column with the groups, or several to cross. A group that keeps fewer than 3 samples is not assessed.
    exclude
        The samples to leave out: a boolean obs column, or their names. By default those that `audit` flagged or,
        if it has not run, the outliers of `aicous`.
    n_genes
        The numbers of informative genes to try, each rounded down to a multiple of the number of groups. By default
        40 even steps up to 2,000, or up to all genes if there are fewer.
    n_subsets
        How many random subsets to draw, each with as many samples of every group as were kept.
    rng
        A seed or generator for the subsets.
    n_jobs
        The number of workers. By default the active joblib backend or Dask cluster, or else threads on a long run.
    layer
        The layer to use in place of `X`.
    scale
        What the values are: `counts`, `linear` or `log`.
    key_added
        The prefix of the fields, by default `removal`.
    copy
        Return an annotated copy and leave `data` alone.

    Returns
    -------
    Writes the curves that `ss.get.removal_curves` gives. `obsm["removal_wv_error"]` and `obsm["removal_knn_error"]`
    have each sample's misclassification rate over the random subsets that hold it, a column for each number of
    genes; the `obs` columns of the same names are their means. `obs["removal_excluded"]` says who was left out.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.datasets.simulate()
    >>> wrong = adata.obs_names[adata.obs["fault"] == "mislabeled"]
    >>> ss.tl.evaluate_removal(adata, "condition", exclude=wrong, n_genes=[50, 100])
    >>> adata.obs.loc[wrong, "removal_wv_error"].tolist()
    [1.0]
    """
    prefix = prefix_for(key_added, "removal")
    n_subsets, n_jobs = whole_number("n_subsets", n_subsets), checked_jobs(n_jobs)
    if n_subsets > MOST_SUBSETS:
        raise SiftError(f"n_subsets can be at most {MOST_SUBSETS:,}; the default of 1,000 gives steady bands.")
    asked = (
        None if n_genes is None else [whole_number("n_genes", m, FEWEST_GENES) for m in np.array(n_genes, object).flat]
    )
    random = _generator(rng)
    study = load_study(data, groupby, layer=layer, scale=scale)
    exclude = _earlier_flags(data) if exclude is None else exclude
    excluded = excluded_samples(pd.DataFrame(data.obs), exclude)
    kept_sizes, available = group_sizes(study, ~excluded), study.matrix.shape[1]
    most_genes = max(asked) if asked else PAPERS_MOST_GENES
    forecast = removal_forecast(group_sizes(study), kept_sizes, available, n_subsets=n_subsets, most_genes=most_genes)
    require(forecast, study, kept_sizes)
    training = training_set(study, kept_sizes, SMALLEST_KEPT_GROUP)
    n_groups, kept = len(training.groups), ~excluded[training.rows]
    cuts = default_cuts(available, n_groups) if asked is None else _cuts(asked, available, n_groups)
    if kept.all():
        study.note("No sample is left out, so the kept samples and every random subset are the whole study.")
    announce("Evaluating the removal", forecast.seconds, "lower n_subsets or use more workers")
    subsets = random_subsets(training.codes, kept, n_subsets, random)
    workers = Workers("Random subsets", forecast.seconds_each, n_jobs)
    effect = removal_effect(training.values, training.codes, kept, subsets, cuts, workers)

    params = {
        "groupby": groupby,
        "exclude": study.sample_names[excluded],
        "exclude_column": exclude if isinstance(exclude, str) and exclude not in study.sample_names else None,
        "n_genes": cuts * n_groups,
        "n_subsets": n_subsets,
        "rng": rng if isinstance(rng, int | np.integer) else None,
        "layer": layer,
        "scale": scale,
    }
    results = Results("evaluate_removal", prefix, study, params)
    results.obs["excluded"] = excluded, "Left out for the curves of the kept samples"
    for (name, classifier), error in zip(CLASSIFIERS.items(), effect.error, strict=True):
        about = f"Misclassification rate with {classifier} over the random subsets"
        by_genes = pd.DataFrame(training.per_sample(error), columns=(cuts * n_groups).astype(str))
        results.obsm[f"{name}_error"] = by_genes, f"{about}, for each number of genes"
        results.obs[f"{name}_error"] = training.per_sample(error.mean(axis=1)), f"{about} and numbers of genes"
    results.uns["curves"] = _curves(effect, cuts * n_groups)
    return results.write(data, copy=copy)


def _generator(rng: int | np.random.Generator | None) -> np.random.Generator:
    return np.random.default_rng(rng if isinstance(rng, np.random.Generator | None) else whole_number("rng", rng, 0))


def _earlier_flags(data: AnnData) -> str:
    for name in EARLIER_FLAGS:
        if name in data.obs:
            return name
    raise SiftError(
        "There are no samples to leave out yet. Give exclude, as sample names or a true/false column, "
        "or run ss.tl.audit or ss.tl.aicous first."
    )


def _cuts(asked: list[int], available: int, n_groups: int) -> Ints:
    fewest = -(-FEWEST_GENES // n_groups) * n_groups
    if not asked or min(asked) < fewest or max(asked) > available:
        raise SiftError(
            f"n_genes must be one or more numbers from {fewest} to {available:,}, the number of genes that vary. "
            "Leave it out for a range that fits."
        )
    return np.unique(np.array(asked, np.int64) // n_groups)


def _curves(effect: Effect, n_genes: Ints) -> pd.DataFrame:
    q95, q99 = np.quantile(effect.random, [0.95, 0.99], axis=0)
    return pd.DataFrame(
        {
            "measure": pd.Categorical(np.repeat(MEASURES, len(n_genes)), MEASURES),
            "n_genes": np.tile(n_genes, len(MEASURES)),
            "all": effect.everyone.ravel(),
            "kept": effect.kept.ravel(),
            "random_mean": effect.random.mean(axis=0).ravel(),
            "random_q95": q95.ravel(),
            "random_q99": q99.ravel(),
        }
    )
