"""The audit's results as tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift._audit.table import FIGURES, TEXTS
from samplesift._errors import SiftError, listing
from samplesift._results import missing_fields, stored

FLAGGED_COLUMNS = ("verdict", "action", "reason", "suggested", "partner", "outlier_score", "label_score", "weight")


def flagged(data: AnnData, *, key: str = "sift") -> pd.DataFrame:
    """The flagged samples, by name: `verdict`, `action`, `reason`, `suggested`, `partner` and the scores.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.audit(ss.datasets.simulate(n_mislabeled=0), "condition", copy=True)
    >>> ss.get.flagged(adata)["action"].tolist()
    ['drop']
    """
    _require(data, key, [f"{key}_{name}" for name in ("flag", *FLAGGED_COLUMNS)])
    table = data.obs.loc[data.obs[f"{key}_flag"].to_numpy(bool), [f"{key}_{name}" for name in FLAGGED_COLUMNS]]
    return table.set_axis(FLAGGED_COLUMNS, axis="columns").rename_axis("sample")


def checks(data: AnnData, *, key: str = "sift") -> pd.DataFrame:
    """Every check's result for every sample.

    Returns
    -------
    A row for each `sample` and `check`, and for each `factor` where labels are checked. `result` is `pass`, `fail`
    or `not assessed`, and `note` says why. `score`, `threshold`, `share` (of a mixture), `suggested`, `partner` and
    `genes` are there where they apply.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.audit(ss.datasets.simulate(), "condition", copy=True)
    >>> ss.get.checks(adata).query("check == 'sex_mismatch'")["note"].unique().tolist()
    ['No sex column was given.']
    """
    record, parts = _require(data, key, [f"{key}_checks"]), []
    wide = data.obsm[f"{key}_checks"].reset_index(drop=True)
    for name, check, factor in record["checks"][["key", "check", "factor"]].itertuples(index=False):
        part = {"sample": np.asarray(data.obs_names), "check": check, "factor": factor}
        part["result"] = wide[f"{name}_result"].astype(object)
        part |= {figure: wide.get(f"{name}_{figure}", np.nan) for figure in FIGURES}
        part |= {text: wide[f"{name}_{text}"].astype(object) if f"{name}_{text}" in wide else "" for text in TEXTS}
        parts.append(pd.DataFrame(part))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def unassessed(data: AnnData, *, key: str = "sift") -> pd.DataFrame:
    """What could not be told: each `check` and `factor` that was not assessed, for how many samples, and why."""
    table = checks(data, key=key)
    gaps = table[table["result"] == "not assessed"]
    counted = gaps.groupby(["check", "factor", "note"], sort=False).size().reset_index(name="n_samples")
    return counted[["check", "factor", "n_samples", "note"]]


def subjects(data: AnnData, *, key: str = "sift") -> pd.DataFrame:
    """By subject: `n_samples`, `n_flagged`, their `verdicts`, and a `label_score` from all its samples together."""
    record = stored(data, key, "audit")
    if "subjects" not in record:
        raise SiftError("The audit was given no subject column. Run it again with subject set.")
    return record["subjects"].set_index("subject")


def top_genes(data: AnnData, *, n_genes: int = 50, key: str = "sift") -> pd.DataFrame:
    """How the top genes change without the flagged samples: a sensitivity analysis, not a corrected result.

    Returns
    -------
    The genes among the best `n_genes` either way: `score` and `rank` without the flagged samples, `score_all` and
    `rank_all` with them, and `change`, which is `stays`, `enters` or `leaves`.
    """
    names = ["score", "rank", "score_all", "rank_all"]
    _require(data, key, [f"{key}_gene_{name}" for name in names])
    table = data.var[[f"{key}_gene_{name}" for name in names]].set_axis(names, axis="columns").rename_axis("gene")
    after, before = (table[name].to_numpy() <= n_genes for name in ("rank", "rank_all"))
    table = table.assign(change=np.where(after & before, "stays", np.where(after, "enters", "leaves")))
    return table[after | before].sort_values("rank", kind="stable")


def audit_accuracy(data: AnnData, *, key: str = "nested") -> pd.DataFrame:
    """`tl.evaluate_audit`'s accuracies, by the training samples: `all`, `undropped` and `unflagged`."""
    return stored(data, key, "evaluate_audit")["accuracy"].set_index("training")


def _require(data: AnnData, key: str, fields: list[str]) -> Mapping[str, Any]:
    record = stored(data, key, "audit")
    if gone := [name for name in missing_fields(data, record) if name in fields]:
        raise SiftError(f"The audit's {listing(gone)} is gone. Run ss.tl.audit again.")
    return record
