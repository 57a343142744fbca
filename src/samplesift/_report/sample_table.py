"""The table of all samples, as text. The page holds its first rows; the script sorts and searches them all."""

from dataclasses import dataclass

import numpy as np

from samplesift._pictures.companions import Companions
from samplesift._pictures.view import AuditView, labels_of
from samplesift._report.wording import unchecked_samples

FIRST_ROWS = 100
NOT_ASSESSED = "n/a"


@dataclass(frozen=True)
class Column:
    title: str
    kind: str
    """`text`, `number`, `action` or `call`, which say how to sort and style it."""
    about: str
    cells: np.ndarray


def sample_columns(view: AuditView, others: Companions) -> list[Column]:
    """Flagged samples first, then the others as the study has them."""
    about = {name.removeprefix(f"{view.key}_"): text for name, text in view.record["fields"]["obs"].items()}
    verdicts = np.array([verdict.replace("_", " ") for verdict in view.verdicts], object)
    verdicts[unchecked_samples(view)] = "not checked"
    verdicts[view.excluded] = "excluded"
    design = [*view.factors, *(view.column(name) for name in view.columns("within"))]
    columns = [
        Column("Sample", "text", "", view.names),
        *(Column(each.name, "text", "", labels_of(each)) for each in design),
        Column("Verdict", "call", about["verdict"], verdicts),
        Column("Action", "action", about["action"], view.actions),
    ]
    for name, digits in (("outlier_score", 1), ("label_score", 2), ("weight", 2)):
        if not np.isnan(values := view.numbers(name)).all():
            cells = np.array(["" if np.isnan(v) else f"{round(v, digits) + 0:.{digits}f}" for v in values], object)
            columns.append(Column(name.replace("_", " ").capitalize(), "number", about[name], cells))
    if key := others.keys.get("aicous"):
        calls = np.where(view.obs[f"{key}_outlier"], "outlier", "ok").astype(object)
        calls[view.obs[f"{key}_distance"].isna().to_numpy()] = NOT_ASSESSED
        columns.append(Column("AICOUS", "call", "Far from the rest of its group, by Kadota and others", calls))
    if key := others.keys.get("mfmw"):
        status = view.obs[f"{key}_status"].astype(object).to_numpy()
        calls = np.select([view.obs[f"{key}_outlier"].to_numpy(bool), status == "right"], ["outlier", "ok"], "unsure")
        calls = np.where((status == "not assessed") | (view.adata.uns[key]["stop"] != "converged"), NOT_ASSESSED, calls)
        columns.append(Column("MFMW", "call", "Misclassified by every classifier, by Leung and Hung", calls))
    order = table_order(view)
    return [Column(each.title, each.kind, each.about, each.cells[order]) for each in columns]


def table_order(view: AuditView) -> np.ndarray:
    return np.r_[view.worst_first, np.flatnonzero(~view.flagged)]
