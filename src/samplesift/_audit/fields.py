"""The fields that the audit stores."""

import numpy as np
import pandas as pd

from samplesift._audit.stratum import Audited
from samplesift._audit.table import FIGURES, RESULTS, TEXTS, Check
from samplesift._core.audit.damage import SIGNS
from samplesift._results import Results

RESULT_TYPE = pd.CategoricalDtype(RESULTS)


def add_sample_fields(results: Results, audited: Audited, decisions: pd.DataFrame) -> None:
    figures = audited.figures
    results.obs.update(
        flag=(np.asarray(decisions["verdict"] != "ok"), "The sample failed a check"),
        verdict=(decisions["verdict"].array, "The first check that the sample failed, or ok"),
        action=(decisions["action"].array, "keep, verify (check the records) or drop"),
        reason=(decisions["reason"].to_numpy(object), "Why, with the numbers behind it"),
        outlier_score=(figures["outlier_score"], "The strongest sign of damage, as a robust z-score"),
        label_score=(figures["label_score"], "The probability that the label is wrong"),
        suggested=(_or_missing(decisions["suggested"]), "The label that fits"),
        partner=(_or_missing(decisions["partner"]), "The twin, or the other half of a swap"),
        weight=(figures["weight"], "Precision against similar samples, above 0 and at most 1; for limma's weights"),
    )
    keys = [f"{check.name}{number}" for number, check in enumerate(audited.checks, start=1)]
    wide = {f"{key}_{name}": v for key, check in zip(keys, audited.checks, strict=True) for name, v in _filled(check)}
    results.obsm.update(
        checks=(pd.DataFrame(wide), "Every check's result; ss.get.checks lays it out"),
        signs=(pd.DataFrame(figures["signs"], columns=[sign.name for sign in SIGNS]), "z-score of each sign of damage"),
        map=(figures["map"], "The first two principal components, within each stratum"),
    )
    names, factors = ([getattr(check, part) for check in audited.checks] for part in ("name", "factor"))
    results.uns["checks"] = pd.DataFrame({"key": keys, "check": names, "factor": factors})
    results.uns["map_variance"] = audited.map_variance


def _or_missing(texts: pd.Series) -> pd.Categorical:
    values = texts.to_numpy(object)
    return pd.Categorical(np.where(values == "", None, values), pd.Index(sorted(set(values) - {""}), dtype=object))


def _filled(check: Check) -> list[tuple[str, object]]:
    """The check's columns that hold anything."""
    table = check.table
    columns: list[tuple[str, object]] = [("result", pd.Categorical.from_codes(table["result"], dtype=RESULT_TYPE))]
    columns += [(name, table[name]) for name in FIGURES if not np.isnan(table[name]).all()]
    return columns + [(name, table[name]) for name in TEXTS if (table[name] != "").any()]
