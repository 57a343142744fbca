"""Gather what the report shows, and fill in its template."""

import platform
from base64 import b64encode
from datetime import date
from hashlib import sha256
from importlib import metadata, resources
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from samplesift import get
from samplesift._errors import SiftError, listing
from samplesift._pictures import evidence, overview
from samplesift._pictures.companions import STEP_NAMES, Companions, companions
from samplesift._pictures.values import ShownValues
from samplesift._pictures.view import AuditView, labels_of
from samplesift._report import evidence_charts, overview_charts, wording
from samplesift._report.sample_table import FIRST_ROWS, sample_columns, table_order
from samplesift._report.svg import key, marker
from samplesift._version import __version__
from samplesift.tl._evaluate_audit import TRAINING

MOST_LISTED, MOST_CARDS = 10, 30
MOST_MAPS = 12
TOP_GENES, TOP_GENES_LISTED = 50, 15
LIBRARIES = ("anndata", "numpy", "pandas", "scipy")


def write_page(view: AuditView, path: Path, title: str | None) -> None:
    assets = resources.files(__package__) / "assets"
    template, css, script = ((assets / f"report.{kind}").read_text("utf-8") for kind in ("html.jinja", "css", "js"))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(template).render(
        css=Markup(css),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        **_content(view, title),
    )
    path.write_text(page, encoding="utf-8", errors="backslashreplace", newline="\n")


def _content(view: AuditView, title: str | None) -> dict[str, Any]:
    others, files = companions(view), list(wording.source(view).get("files", []))
    asked = [evidence.comparison(view, row) for row in view.worst_first[:MOST_CARDS]]
    rows = overview.heatmap_rows(view)
    values, correlations, no_heatmap = None, None, ""
    try:
        values = ShownValues(view, np.concatenate([rows, *(each.rows for each in asked)]))
        correlations = overview.correlations(view, values, rows)
    except SiftError as error:
        no_heatmap = str(error)
    columns, order = sample_columns(view, others), table_order(view)
    remarks, remark_of = np.unique(view.texts("reason")[order].astype(str), return_inverse=True)
    table = [[str(cell) for cell in cells] for cells in zip(*(each.cells for each in columns), strict=True)]
    return {
        "title": title or (files[0] if 1 <= len(files) <= 2 else "Sample audit"),
        "today": date.today().isoformat(),
        "version": __version__,
        "headline": wording.headline(view),
        "design": wording.design(view),
        "mood": _mood(view),
        "n_samples": len(view.names),
        "n_flagged": int(view.flagged.sum()),
        "alpha": view.params["alpha"],
        "meanings": {action: text for action, text in wording.MEANINGS.items() if action in view.actions},
        "cards": [_card(view, values, each) for each in asked],
        "most_listed": MOST_LISTED,
        "roll_call": _roll_call(view),
        "checks": _checks(view),
        "gaps": wording.gaps(view),
        "cautions": wording.cautions(view),
        "subjects": _subjects(view),
        **_maps(view),
        "heatmap": correlations and overview_charts.heatmap(view, correlations),
        "correlations": correlations,
        "no_heatmap": no_heatmap,
        "columns": columns,
        "first_rows": list(zip(table[:FIRST_ROWS], remarks[remark_of[:FIRST_ROWS]], strict=True)),
        "steps": STEP_NAMES,
        "findings": wording.findings(view, others),
        "absent": others.absent,
        **_genes(view),
        **_accuracy(view, others),
        "files": listing(files),
        "format": wording.source(view).get("format", ""),
        "notes": wording.notes(view),
        "parameters": _parameters(view, others),
        "versions": _versions(view),
        "data": {
            "rows": [[*cells, int(remark)] for cells, remark in zip(table, remark_of, strict=True)],
            "remarks": remarks.tolist(),
            "page": FIRST_ROWS,
            "heat": correlations
            and {
                "names": [overview_charts.tip(view, row) for row in correlations.rows],
                "r": [(1000 * r[:at]).round().astype(int).tolist() for at, r in enumerate(correlations.r)],
            },
        },
    }


def _mood(view: AuditView) -> str:
    if view.flagged.any():
        return "drop" if "drop" in view.actions else "verify"
    return "unknown" if (wording.unchecked_samples(view) & ~view.excluded).any() else "clear"


def _roll_call(view: AuditView) -> list[tuple[str, str, str]]:
    """The action, the verdict and the samples' names, for each verdict."""
    rows = view.worst_first
    kinds = dict.fromkeys(zip(view.actions[rows], view.verdicts[rows], strict=True))
    return [(action, kind, listing(view.names[rows][view.verdicts[rows] == kind], 24)) for action, kind in kinds]


def _card(view: AuditView, values: ShownValues | None, asked: evidence.Comparison) -> dict[str, Any]:
    row = asked.row
    fields = {name: view.field(name).iloc[row] for name in ("verdict", "action", "reason", "partner", "suggested")}
    card = {name: "" if pd.isna(value) else str(value) for name, value in fields.items()}
    signs, genes = evidence.damage_signs(view, row), values and evidence.gene_evidence(view, values, asked)
    closest = evidence.closest(view, values, asked) if values and len(asked.kin) else []
    checks = view.checks(row)
    failed = checks[(checks["result"] == "fail") & (checks["note"] != card["reason"])]
    where = [view.labels[row] if view.factors else "", labels_of(view.strata)[row] if view.strata.name else ""]
    return {
        **card,
        "name": view.names[row],
        "group": " · ".join(filter(None, where)),
        "advice": wording.advice(card["verdict"], card["partner"], card["suggested"]),
        "checks": [(_check_name(view, each.check, each.factor), each.result) for each in checks.itertuples()],
        "also": list(dict.fromkeys(failed["note"])),
        "closest": [(overview_charts.tip(view, other), r) for other, r in closest],
        "signs": evidence_charts.signs(signs) if signs.names else None,
        "genes": evidence_charts.genes(view, row, genes) if genes else None,
        "genes_named": bool(genes and genes.named),
        "legend": [
            (key(evidence_charts.own_mark(8, 8, 7)), view.names[row]),
            *((key(marker(8, 8, side.code, 4)), side.name) for side in asked.sides),
        ],
    }


def _check_name(view: AuditView, check: Any, factor: Any) -> str:
    return wording.CHECKS[check] + (f": {factor}" if len(view.factors) > 1 and factor else "")


def _checks(view: AuditView) -> list[dict[str, Any]]:
    """How many samples got each result of each check."""
    results = view.all_checks["result"].to_numpy(object).reshape(len(view.names), -1)[~view.excluded]
    return [
        {
            "name": _check_name(view, each.check, each.factor),
            "passed": int((column == "pass").sum()),
            "failed": int((column == "fail").sum()),
            "unknown": int((column == "not assessed").sum()),
        }
        for each, column in zip(view.record["checks"].itertuples(), results.T, strict=True)
    ]


def _subjects(view: AuditView) -> list[Any]:
    """In pseudobulk, the subjects with several flags: their fault is likelier the donor's than one sample's."""
    if not view.strata.name or "subjects" not in view.record or view.params["subject"] not in view.obs:
        return []
    subjects = pd.Series(view.flagged).groupby(labels_of(view.column(view.params["subject"]))).agg(["sum", "size"])
    subjects = subjects[(subjects["sum"] > 1) & (subjects.index != "")].sort_values("sum", ascending=False)
    return list(subjects.head(MOST_MAPS).itertuples(name=None))


def _maps(view: AuditView) -> dict[str, Any]:
    maps = overview.sample_maps(view)
    shown, small = maps[:MOST_MAPS], len(maps) > 1
    most = overview_charts.MOST_POINTS // max(1, len(shown))
    return {
        "maps": [(each.stratum, overview_charts.sample_map(view, each, most, small=small)) for each in shown],
        "n_maps": len(maps),
        "maps_thinned": any(len(each.rows) > most for each in shown),
        "within": view.strata.name,
        "legend": overview_charts.legend(view),
    }


def _genes(view: AuditView) -> dict[str, Any]:
    top = overview.gene_shifts(view, TOP_GENES)
    listed = top[(top["rank"] <= TOP_GENES_LISTED) | (top["rank_all"] <= TOP_GENES_LISTED)]
    levels = list(view.record["groups"])
    if len(levels) == 2:
        listed = listed.assign(group=np.where(listed["score"].fillna(listed["score_all"]) > 0, *levels))
    changes = top["change"].value_counts()
    return {
        "genes": list(zip(listed.to_dict("records"), evidence_charts.gene_shifts(listed), strict=True)),
        "genes_moved": wording.genes_moved(view),
        "two_groups": len(levels) == 2,
        "n_top": int(changes.get("stays", 0) + changes.get("leaves", 0)),
        "n_stay": int(changes.get("stays", 0)),
    }


def _accuracy(view: AuditView, others: Companions) -> dict[str, Any]:
    content: dict[str, Any] = {"held_out": None, "remaining": None, "training": TRAINING}
    if name := others.keys.get("evaluate_audit"):
        content["held_out"] = get.audit_accuracy(view.adata, key=name).to_dict("index")
    if name := others.keys.get("evaluate_removal"):
        content["remaining"] = wording.remaining_accuracy(view, name).to_dict("index")
    return content


def _parameters(view: AuditView, others: Companions) -> dict[str, str]:
    def spelled(value: Any) -> str:
        if isinstance(value, list | np.ndarray):
            return f"[{listing(value)}]" if len(value) else ""
        return "" if value is None else str(value)

    calls = {"audit": wording.parameters(view)} | {tool: view.adata.uns[k]["params"] for tool, k in others.keys.items()}
    return {
        tool: ", ".join(f"{name}={text}" for name, value in sorted(params.items()) if (text := spelled(value)))
        for tool, params in calls.items()
    }


def _versions(view: AuditView) -> str:
    libraries = ", ".join(f"{name} {metadata.version(name)}" for name in LIBRARIES)
    return (
        f"Audited with samplesift {view.record['version']}. Report written with samplesift {__version__}, "
        f"Python {platform.python_version()}, {libraries}."
    )
