"""What the report, the terminal and the summaries say about an audit."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from samplesift import get
from samplesift._errors import counted, listing
from samplesift._pictures.companions import Companions
from samplesift._pictures.view import AuditView

CHECKS = {
    "duplicate": "Duplicates",
    "sex_mismatch": "Sex",
    "subject_mismatch": "Subject",
    "outlier": "Quality",
    "mixture": "Mixtures",
    "mislabeled": "Labels",
}
MEANINGS = {
    "drop": "the evidence does not rest on the labels, so leave the sample out.",
    "verify": "check the records, and keep the sample unless they show a fault. A non-responder looks just like a "
    "swap, and removing it would inflate the difference under test.",
}
ROLES = ("batch", "covariates", "subject", "within", "sex")
SHOWN_PARAMETERS = ("groupby", *ROLES, "exclude", "alpha", "allow_cells", "layer", "scale")
# Every other note of the audit is worth the first screen.
ROUTINE_NOTES = (
    "The values were",
    "Left out as",
    "Size factors",
    "Excluded on request",
    "Zeros among",
    "Differences in",
)


def headline(view: AuditView) -> str:
    n, flagged = int((~view.excluded).sum()), int(view.flagged.sum())
    if flagged:
        parts = [f"{k:,} to {action}" for action in MEANINGS if (k := int((view.actions == action).sum()))]
        return f"{flagged:,} of {counted(n, 'sample')} {'is' if flagged == 1 else 'are'} doubted: {', '.join(parts)}"
    unchecked = int((unchecked_samples(view) & ~view.excluded).sum())
    if unchecked == n:
        return "No sample could be checked for quality or label"
    but = f", but {unchecked:,} could not be checked" if unchecked else ""
    return f"{'The one sample is not' if n == 1 else f'None of the {n:,} samples is'} doubted{but}"


def unchecked_samples(view: AuditView) -> np.ndarray:
    """Those of which neither the quality nor a label was assessed."""
    table = view.all_checks
    silent = (table["result"] == "not assessed") | ~table["check"].isin(["outlier", "mislabeled"])
    return silent.to_numpy().reshape(len(view.names), -1).all(axis=1) & ~view.flagged


def design(view: AuditView) -> list[str]:
    groups, adata = view.groups, view.adata
    parts = [f"{counted(adata.n_obs, 'sample')} by {counted(adata.n_vars, 'gene')}"]
    if view.factors:
        sizes = np.bincount(groups.codes[groups.codes >= 0], minlength=len(groups.levels))
        named = (f"{level} ({size:,})" for level, size in zip(groups.levels, sizes, strict=True))
        joined = "; ".join(list(named)[:6]) + (f" and {len(sizes) - 6} more" if len(sizes) > 6 else "")
        parts.append(f"{groups.name}: {joined}")
    parts += [f"{role}: {listing(names)}" for role in ROLES if (names := view.columns(role))]
    if view.excluded.any():
        parts.append(f"{view.excluded.sum():,} excluded")
    return parts


def advice(verdict: str, partner: str, suggested: str) -> str:
    """What to do about one sample."""
    records = f"its records and those of {partner}" if partner else "its records"
    return {
        "duplicate": f"Leave it out and keep {partner or 'its twin'}, or merge them if they are runs of one library.",
        "outlier": "Leave it out, or measure it again.",
        "sex_mismatch": "Check the recorded sex, and the sample's identity.",
        "subject_mismatch": f"Check {records}, or genotype {'both' if partner else 'it'}.",
        "mixture": f"Check for contamination with '{suggested}'. Keep it unless that is confirmed.",
        "mislabeled": f"Check {records}. Relabel only if they show a mix-up.",
    }[verdict]


@dataclass(frozen=True)
class Gap:
    title: str
    note: str


def gaps(view: AuditView) -> list[Gap]:
    """The checks that were not made, and why. One reason is given once; the excluded are spoken of elsewhere."""
    table = view.all_checks
    rows = np.repeat(np.arange(len(view.names)), len(view.record["checks"]))
    table = table.assign(row=rows)[(table["result"] == "not assessed").to_numpy() & ~view.excluded[rows]]
    found = []
    for note, part in table.groupby("note", sort=False):
        samples = part["row"].unique()
        title = listing(dict.fromkeys(CHECKS[check].lower() for check in part["check"])).capitalize()
        if len(samples) < (~view.excluded).sum():
            title += f" of {listing(view.names[samples]) if len(samples) <= 3 else counted(len(samples), 'sample')}"
        found.append((-len(samples), Gap(title, str(note))))
    return [gap for _, gap in sorted(found, key=lambda pair: pair[0])]


def cautions(view: AuditView) -> list[str]:
    """The audit's notes that bear on a decision, unless `gaps` gives them."""
    given = tuple(view.all_checks["note"][view.all_checks["result"] == "not assessed"].unique())
    found = [note for note in view.record["notes"] if not note.startswith(ROUTINE_NOTES) and not note.endswith(given)]
    if genes_moved(view) and not view.flagged.any():
        found.insert(0, "The audit flagged samples that have since been taken out; the rest were not audited again.")
    return found


def genes_moved(view: AuditView) -> bool:
    """Whether leaving out the flagged samples changed any gene's score."""
    without, everyone = (view.adata.var[f"{view.key}_gene_score{end}"].to_numpy(float) for end in ("", "_all"))
    return not np.allclose(without, everyone, equal_nan=True)


def notes(view: AuditView) -> list[str]:
    """All that was assumed, by the reader and then by the audit."""
    return [str(note) for note in dict.fromkeys([*source(view).get("notes", []), *view.record["notes"]])]


def source(view: AuditView) -> Any:
    return view.adata.uns.get("sift_input", {})


def parameters(view: AuditView) -> dict[str, Any]:
    return {name: view.params.get(name) for name in SHOWN_PARAMETERS} | {
        role: view.columns(role) for role in ("groupby", "batch", "covariates")
    }


def findings(view: AuditView, others: Companions) -> dict[str, str]:
    """A line for each other tool that has matching results."""
    adata, lines = view.adata, {}
    for tool, key in others.keys.items():
        if tool == "mfmw" and adata.uns[key]["stop"] != "converged":
            lines[tool] = str(adata.uns[key]["summary"])
        elif tool in ("aicous", "mfmw"):
            named = view.obs[f"{key}_outlier"].to_numpy(bool)
            agreed = f" ({(named & view.flagged).sum():,} also doubted by the audit)" if named.any() else ""
            lines[tool] = f"Names {listing(view.names[named], 10) or 'no sample'}{agreed}."
        elif tool == "evaluate_audit":
            accuracy = get.audit_accuracy(adata, key=key)["accuracy"]
            lines[tool] = (
                f"{accuracy['all']:.1%} trained on all samples, {accuracy['unflagged']:.1%} without the flagged."
            )
        else:
            voting = remaining_accuracy(view, key).loc["wv"]
            lines[tool] = (
                f"{voting['all']:.1%} with all samples, {voting['kept']:.1%} without the flagged; this flatters, "
                "as the hard samples are no longer tested."
            )
    return lines


def remaining_accuracy(view: AuditView, key: str) -> Any:
    """`evaluate_removal`'s curves, averaged over the numbers of genes."""
    return get.removal_curves(view.adata, key).groupby("measure", observed=True).mean()
