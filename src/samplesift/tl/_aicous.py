from functools import partial
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift._columns import Columns
from samplesift._core.aicous import SMALLEST_GROUP, search
from samplesift._core.arrays import Floats, Ints
from samplesift._core.matrix import LogMatrix
from samplesift._core.scale import ScaleChoice
from samplesift._errors import listing
from samplesift._results import Results, prefix_for
from samplesift._study import choose, load_study
from samplesift.tl._tool import tool

Metric: TypeAlias = Literal["pearson", "spearman", "euclidean"]


@tool
def aicous(
    data: AnnData,
    groupby: Columns,
    *,
    metric: Metric = "pearson",
    layer: str | None = None,
    scale: ScaleChoice = "auto",
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Find each group's outliers with AICOUS, as Kadota and others published it.

    AICOUS has no control of false alarms and names an outlier in most faultless groups; `audit` has.

    Parameters
    ----------
    data
        Samples by genes.
    groupby
        The obs column with the groups, several to cross, or None for one group of all samples.
    metric
        The distance: one minus Pearson's or Spearman's correlation, or Euclidean.
    layer
        The layer to use in place of `X`.
    scale
        What the values are: `counts`, `linear` or `log`.
    key_added
        The prefix of the fields, by default `aicous`.
    copy
        Return an annotated copy and leave `data` alone.

    Returns
    -------
    Writes `obs["aicous_outlier"]` and `obs["aicous_distance"]`, the mean distance to the rest of the group. That is
    NaN for a sample that was not assessed: one with no label, or in a group of fewer than four.
    `uns["aicous"]["search"]` has U for each `group` and `n_outliers`.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.datasets.simulate()
    >>> ss.tl.aicous(adata, "condition")
    >>> list(adata.uns["aicous"]["search"])
    ['group', 'n_outliers', 'u']
    """
    choose("metric", metric, get_args(Metric))
    prefix = prefix_for(key_added, "aicous")
    study = load_study(data, groupby, layer=layer, scale=scale)
    distance, outlier = np.full(data.n_obs, np.nan), np.zeros(data.n_obs, bool)
    codes: list[int] = []
    counts: list[int] = []
    statistics: list[float] = []
    too_small = []
    labelled = study.labelled
    for code, level in enumerate(study.groups.levels):
        rows = labelled[study.groups.codes[labelled] == code]
        if len(rows) < SMALLEST_GROUP:
            too_small.append(level)
            continue
        found = search(partial(_read, study.matrix, rows), len(rows), study.matrix.shape[1], metric)
        distance[rows], outlier[rows[found.outliers]] = found.distance, True
        codes += [code] * len(found.u)
        counts += range(len(found.u))
        statistics += list(found.u)
    if too_small:
        study.warn(f"Not assessed by AICOUS, which needs {SMALLEST_GROUP} samples in a group: {listing(too_small)}.")

    table = pd.DataFrame(
        {
            "group": pd.Categorical.from_codes(np.array(codes, int), study.groups.levels),
            "n_outliers": np.array(counts, int),
            "u": np.array(statistics, float),
        }
    )
    results = Results("aicous", prefix, study, {"groupby": groupby, "metric": metric, "layer": layer, "scale": scale})
    results.obs["outlier"] = outlier, "AICOUS names the sample an outlier of its group"
    results.obs["distance"] = distance, f"Mean {metric} distance to the rest of the group; NaN where not assessed"
    results.uns.update(search=table, not_assessed=too_small)
    return results.write(data, copy=copy)


def _read(matrix: LogMatrix, rows: Ints, members: Ints) -> Floats:
    return matrix.dense(rows[members])
