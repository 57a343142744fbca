"""Put the outlier check into words."""

import numpy as np

from samplesift._audit.table import FAIL, PASS, Check
from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.audit.damage import COLUMN
from samplesift._core.audit.design import Design
from samplesift._core.audit.outliers import Outliers
from samplesift._core.audit.quality import FEWEST_SAMPLES
from samplesift._core.audit.run import FEWEST_GENES, Findings
from samplesift._errors import counted, listing
from samplesift._study import Study

LOW_WEIGHT = 0.5
DOMINANT_GENES = 40
DOMINANT_SHARE = 0.1
# These name a cause, where the others only show its effects.
TELLING_SIGNS = ("detection", "ceiling")
PHRASES = {
    "distance": "Lies {ratio:.1f} times as far from its nearest samples as they do from theirs",
    "noise": "Has {ratio:.1f} times the unexplained noise of similar samples",
    "stable_genes": "Varies {ratio:.1f} times as much as similar samples in genes that are normally stable",
    "stray_genes": "Has scattered genes far from what the other samples predict",
    "contrast": "Has a profile {loss:.0%} flatter than the other samples predict, as background or foreign RNA gives",
    "range": "Has values that span {inverse:.2f} times the range of similar samples",
    "ceiling": "Has its highest values piled together, as saturation gives",
    "detection": "Detects {loss:.0%} fewer genes than similar samples",
    "dominance": "Has {ratio:.1f} times the total that its ordinary genes imply",
}


def gene_names(study: Study, columns: Ints) -> str:
    return ", ".join(map(str, study.gene_names[study.matrix.genes[columns]]))


def outlier_check(study: Study, design: Design, findings: Findings) -> Check:
    outliers, n = findings.outliers, len(study.sample_names)
    why = "Quality could not be checked without a sound replicate in the same group, and another sample in its batch."
    if np.isinf(outliers.threshold):
        why = f"Quality could not be checked with fewer than {FEWEST_SAMPLES} samples or {FEWEST_GENES} genes."
    check = Check.unassessed("outlier", n, why)
    failed, score = outliers.failed, outliers.score
    assessed = failed | ~np.isnan(outliers.z[:, COLUMN["noise"]])
    check.set(assessed, PASS, score=score[assessed], threshold=outliers.threshold)
    for row in np.flatnonzero(assessed & ~failed & (outliers.weight < LOW_WEIGHT)).tolist():
        check.set(row, note=_imprecise(study, design, row, outliers.weight[row]))
    # A mixture is far from every sample too, but only on the genes that tell its parts apart.
    for found in findings.factors:
        failed &= ~found.mixed | (
            outliers.z[:, [COLUMN[s] for s in (*TELLING_SIGNS, "dominance")]] > outliers.threshold
        ).any(1)

    sharing, hidden = outliers.sharing(), _hidden_on_map(findings.sample_map.coordinates, design.groups, failed)
    for row in np.flatnonzero(failed).tolist():
        sign, what, genes = _cause(study, outliers, row)
        text = f"{what} (z = {outliers.z[row, COLUMN[sign]]:.1f}, limit {outliers.threshold:.1f})"
        text += f", most of all in {genes}" if genes else ""
        if len(others := [other for other in sharing.get(row, []) if failed[other]]):
            text += f"; it shares this artefact with {listing(study.sample_names[others], 4)}"
        text += "; PC1 and PC2 do not show it" if hidden[row] else ""
        check.set(row, FAIL, note=f"{text}.", genes=genes)

    few_cells = design.imprecision > 2
    check.set(outliers.too_sparse & few_cells, note="Quality could not be checked: the sample has too few cells.")
    check.set(outliers.too_sparse & ~few_cells, FAIL, note="Has usable values for under 5% of the well measured genes.")
    return check


def _imprecise(study: Study, design: Design, row: int, weight: float) -> str:
    depth = 1 if study.matrix.size_factors is None else study.matrix.size_factors[row]
    if design.imprecision[row] > 2:
        cause = f"is made of {1 / design.imprecision[row]:.0%} of the usual number of cells"
    elif depth < 0.5:
        cause = f"has {depth:.0%} of the usual depth" if depth > 0.01 else "has under 1% of the usual depth"
    else:
        cause = "is noisier than most, within what this study's samples show"
    return f"No fault was found, but the sample {cause}, so its weight is {weight:.2f}."


def _cause(study: Study, outliers: Outliers, row: int) -> tuple[str, str, str]:
    """The sign that best explains an outlier, that in words, and the genes behind it."""
    z = dict(zip(COLUMN, np.nan_to_num(outliers.z[row]), strict=True))
    if z["dominance"] > outliers.threshold and (dominated := _dominance(study, row)):
        return "dominance", *dominated
    sign = next((name for name in TELLING_SIGNS if z[name] > outliers.threshold), max(z, key=z.__getitem__))
    excess = outliers.excess[row, COLUMN[sign]] / (2 if sign == "distance" else 1)
    what = PHRASES[sign].format(ratio=np.exp(excess), inverse=np.exp(-excess), loss=1 - np.exp(-excess))
    return sign, what, "" if sign == "detection" else gene_names(study, outliers.genes[row])


def _dominance(study: Study, row: int) -> tuple[str, str] | None:
    """Read from the raw values, as genes that only this sample expresses are not in the matrix."""
    source, others = study.matrix.source, np.sort(study.order[~study.empty[study.order]][:9])
    values = [np.vstack([block for _, block in source.blocks(rows)]) for rows in (np.array([row]), others)]
    values = [np.fmax(each, 0) for each in values]
    own, usual = (np.median(each / (each.sum(axis=1, keepdims=True) + 1e-300), axis=0) for each in values)
    gain = own - usual
    top = np.argsort(-gain, kind="stable")[:DOMINANT_GENES]
    top = top[gain[top] > 0.05 * gain[top[0]]]
    if gain[top].sum() < DOMINANT_SHARE:
        return None
    shares = f"{own[top].sum():.0%} of it against {usual[top].sum():.0%} in others"
    what = f"Is dominated by {counted(len(top), 'gene')}, with {shares}"
    return what, ", ".join(map(str, study.gene_names[top[:5]]))


def _hidden_on_map(coordinates: Floats, groups: Ints, failed: Bools) -> Bools:
    """Outliers that lie among the sound samples of their group on the first two components."""
    hidden = np.zeros(len(groups), bool)
    for group in np.unique(groups[failed]):
        sound = coordinates[(groups == group) & ~failed & ~np.isnan(coordinates[:, 0])]
        if len(sound) >= 2:
            reach = np.maximum(2.5 * sound.std(axis=0, ddof=1), 0.15 * np.nanstd(coordinates, axis=0))
            inside = (np.abs(coordinates - sound.mean(axis=0)) <= reach).all(axis=1)
            hidden |= inside & (groups == group)
    return hidden & failed
