"""The results for machines: a JSON summary, and a custom-content section for MultiQC."""

from html import escape
from typing import Any

import numpy as np
import pandas as pd

from samplesift import get
from samplesift._audit.table import ACTIONS, VERDICTS
from samplesift._pictures.companions import DEFAULT_KEYS, companions
from samplesift._pictures.view import AuditView
from samplesift._report import wording
from samplesift._version import __version__

FORMAT = 1
# MultiQC turns a longer table into a violin plot, which has no room for text.
MOST_MULTIQC_ROWS = 400


def summary(view: AuditView) -> dict[str, Any]:
    adata, others = view.adata, companions(view)
    steps: dict[str, Any] = {tool: {"status": "skipped", "reason": why} for tool, why in others.absent.items()}
    for tool, key in others.keys.items():
        steps[tool] = {"status": "done"}
        if tool in ("aicous", "mfmw"):
            steps[tool]["outliers"] = view.names[view.obs[f"{key}_outlier"].to_numpy(bool)]
        elif tool == "evaluate_audit":
            steps[tool]["accuracy"] = get.audit_accuracy(adata, key=key).reset_index()
    content = {
        "tool": "samplesift",
        "version": __version__,
        "format": FORMAT,
        "n_samples": adata.n_obs,
        "n_genes": adata.n_vars,
        "n_flagged": view.flagged.sum(),
        "actions": {action: (view.actions == action).sum() for action in ACTIONS},
        "verdicts": {verdict: (view.verdicts == verdict).sum() for verdict in VERDICTS},
        "flagged": get.flagged(adata, key=view.key).reset_index(),
        "not_assessed": get.unassessed(adata, key=view.key),
        "steps": {tool: steps[tool] for tool in DEFAULT_KEYS},
        "scale": view.record["scale"],
        "parameters": wording.parameters(view),
        "notes": wording.notes(view),
    }
    return _for_json(content)


def multiqc(view: AuditView) -> dict[str, Any]:
    """MultiQC puts names and values into its page as HTML, so they are escaped here."""
    rows = np.r_[view.worst_first, np.flatnonzero(~view.flagged)][:MOST_MULTIQC_ROWS]
    reasons, scores = view.texts("reason"), {name: view.numbers(name) for name in ("outlier_score", "label_score")}
    data: dict[str, Any] = {}
    for row in rows:
        name = escape(view.names[row])
        while name in data:
            name += "_"
        cells = {"verdict": view.verdicts[row], "action": view.actions[row]}
        cells |= {column: values[row] for column, values in scores.items() if np.isfinite(values[row])}
        data[name] = cells | ({"reason": escape(reasons[row])} if view.flagged[row] else {})
    shown = "" if len(rows) == len(view.names) else f" The first {len(rows)} samples are listed, the flagged first."
    rules = {"pass": [{"s_eq": "keep"}], "warn": [{"s_eq": "verify"}], "fail": [{"s_eq": "drop"}]}
    descriptions = view.record["fields"]["obs"]
    headers: dict[str, dict[str, Any]] = {
        "verdict": {},
        "action": {"cond_formatting_rules": rules},
        "outlier_score": {"format": "{:,.1f}", "scale": "Oranges"},
        "label_score": {"format": "{:,.2f}", "scale": "Purples", "min": 0, "max": 1},
        "reason": {},
    }
    for name, header in headers.items():
        header.update(title=name.replace("_", " ").capitalize(), description=descriptions[f"{view.key}_{name}"])
    content = {
        "id": "samplesift",
        "section_name": "samplesift",
        "description": f"{escape(wording.headline(view))}.{shown}",
        "plot_type": "table",
        "pconfig": {"id": "samplesift_table", "title": "samplesift: verdicts", "col1_header": "Sample"},
        "headers": {name: header for name, header in headers.items() if any(name in row for row in data.values())},
        "data": data,
    }
    return _for_json(content)


def _for_json(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, pd.DataFrame):
        return _for_json(value.to_dict("records"))
    if isinstance(value, dict):
        return {str(name): _for_json(item) for name, item in value.items()}
    if isinstance(value, list | np.ndarray):
        return [_for_json(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if pd.isna(value) or value in (np.inf, -np.inf) else value
