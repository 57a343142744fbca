"""Find the other tools' results that belong beside an audit, and refuse those of another study or design."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from samplesift._columns import crossed, names_of
from samplesift._pictures.view import AuditView, labels_of
from samplesift._results import missing_fields

DEFAULT_KEYS = {"aicous": "aicous", "mfmw": "mfmw", "evaluate_audit": "nested", "evaluate_removal": "removal"}
STEP_NAMES = {
    "aicous": "AICOUS",
    "mfmw": "MFMW",
    "evaluate_audit": "Held-out accuracy",
    "evaluate_removal": "Accuracy on the samples that remain",
}
OTHER_SAMPLES = "other samples or labels"


@dataclass(frozen=True)
class Companions:
    keys: dict[str, str]
    """The prefix of each tool whose results match."""
    absent: dict[str, str]
    """For each other tool, why it has nothing to show."""


def companions(view: AuditView) -> Companions:
    keys, absent = {}, {}
    for tool, default in DEFAULT_KEYS.items():
        found = [key for key, each in view.adata.uns.items() if isinstance(each, Mapping) and each.get("tool") == tool]
        misfits = {key: _misfit(view, tool, key) for key in sorted(found, key=lambda key: key != default)}
        if fitting := [key for key, why in misfits.items() if not why]:
            keys[tool] = fitting[0]
        elif misfits:
            absent[tool] = f"The stored results are for {next(iter(misfits.values()))}, so they are not shown."
        else:
            absent[tool] = view.record.get("skipped", {}).get(tool, f"It was not run; ss.tl.{tool} adds it.")
    return Companions(keys, absent)


def _misfit(view: AuditView, tool: str, key: str) -> str:
    record = view.adata.uns[key]
    params = record["params"]
    if missing_fields(view.adata, record):
        return "fields that are gone"
    if _columns(params, "groupby") != _columns(view.params, "groupby") | _columns(view.params, "within"):
        return "other groups"
    if params.get("layer") != view.params.get("layer") or record["scale"] != view.record["scale"]:
        return "other values"
    labels = labels_of(crossed([view.column(name) for name in names_of(params.get("groupby"))], len(view.names)))
    return {"aicous": _aicous, "mfmw": _mfmw, "evaluate_audit": _nested, "evaluate_removal": _removal}[tool](
        view, key, record, labels
    )


def _columns(params: Mapping[str, Any], role: str) -> set[str]:
    return {name.strip().casefold() for name in names_of(params.get(role))}


def _aicous(view: AuditView, key: str, record: Any, labels: np.ndarray) -> str:
    search = record["search"].dropna()
    best = search.loc[search.groupby("group", observed=True)["u"].idxmin()]
    named = Counter(labels[view.obs[f"{key}_outlier"].to_numpy(bool)])
    sizes = Counter(labels[view.obs[f"{key}_distance"].notna().to_numpy()])
    tried = record["search"].groupby("group", observed=True)["n_outliers"].max()
    same = named == Counter(dict(zip(best["group"], best["n_outliers"], strict=True)))
    return "" if same and {group: size // 2 for group, size in sizes.items()} == tried.to_dict() else OTHER_SAMPLES


def _mfmw(view: AuditView, key: str, record: Any, labels: np.ndarray) -> str:
    votes = record["votes"][record["votes"]["round"] == 1]
    assessed = (view.obs[f"{key}_status"] != "not assessed").to_numpy()
    now = Counter(zip(view.names[assessed], labels[assessed], strict=True))
    return "" if now == Counter(zip(votes["sample"], votes["label"], strict=True)) else OTHER_SAMPLES


def _nested(view: AuditView, key: str, record: Any, labels: np.ndarray) -> str:
    params, ours = record["params"], view.params
    if (
        any(_columns(params, role) != _columns(ours, role) for role in ("batch", "covariates", "subject", "sex"))
        or params["alpha"] != ours["alpha"]
        or set(params.get("exclude", [])) != set(ours.get("exclude", []))
    ):
        return "an audit with other settings"
    predicted, stored = view.obs[f"{key}_all"].astype(object), record["accuracy"].iloc[0]
    tested = predicted.notna().to_numpy()
    right = (predicted.to_numpy()[tested] == labels[tested]).sum()
    return (
        "" if (tested.sum(), right) == (stored["n_test"], round(stored["accuracy"] * tested.sum())) else OTHER_SAMPLES
    )


def _removal(view: AuditView, key: str, record: Any, labels: np.ndarray) -> str:
    left_out = set(record["params"].get("exclude", [])) - set(view.names[view.excluded])
    return "" if left_out == set(view.names[view.flagged]) else "another choice of samples to leave out"
