"""Put the label and mixture checks into words. A reason names the possible causes; it never asserts a swap."""

from collections import defaultdict

import numpy as np

from samplesift._audit.quality_checks import gene_names
from samplesift._audit.table import FAIL, PASS, Check
from samplesift._core.arrays import Bools, Ints
from samplesift._core.audit.design import Design
from samplesift._core.audit.factor_findings import FactorFindings
from samplesift._core.audit.run import Findings
from samplesift._core.factor import Factor
from samplesift._errors import listing
from samplesift._study import Study

KINDS = ("mixture", "mislabeled")
ONE_WAY_SHARE = 0.85
STATES = {
    "too small": "The labels in '{}' could not be checked: that takes two groups of 2 or more, and 5 samples or "
    "subjects in all.",
    "no signal": "The labels in '{}' could not be checked: the expression values do not predict them.",
    "checked": "The label in '{}' could not be checked: its group has no replicate, or its batch no like sample.",
}


def label_checks(study: Study, design: Design, findings: Findings, damaged: Bools) -> list[Check]:
    n = len(study.sample_names)
    if not design.factors:
        return [Check.unassessed(name, n, "No groups were given, so no label was checked.") for name in KINDS]
    fitting = _fitting_labels(design, findings)
    partners = _swap_partners(design, fitting)
    mixtures, labels = [], []
    for factor, found in zip(design.factors, findings.factors, strict=True):
        if found.state != "checked":
            study.note(STATES[found.state].format(factor.name))
        mixture, label = (
            Check.unassessed(name, n, STATES[found.state].format(factor.name), factor.name) for name in KINDS
        )
        for check in (mixture, label):
            check.set(damaged, note=f"The label in '{factor.name}' could not be checked on an outlier.")
            check.set(factor.codes < 0, note=f"The sample has no label in '{factor.name}' to check.")
        _word_mixtures(mixture, study, factor, found, damaged)
        _word_labels(label, study, factor, found, partners)
        for row in np.flatnonzero(label.failed).tolist():
            names = [each.levels[code] for each, code in zip(design.factors, fitting[row], strict=True) if code >= 0]
            label.set(row, suggested=", ".join(names))
        mixtures.append(mixture)
        labels.append(label)
    return mixtures + labels


def _word_mixtures(check: Check, study: Study, factor: Factor, found: FactorFindings, damaged: Bools) -> None:
    close = f"A mixture could not be told from a sound sample: the groups of '{factor.name}' are too close."
    check.set(~np.isnan(found.wrong), note=close)
    assessed = ~np.isnan(found.mixture_z) & ~damaged
    check.set(assessed, PASS, score=found.mixture_z[assessed])
    for row in np.flatnonzero(found.mixed & ~damaged).tolist():
        own, other = factor.levels[factor.codes[row]], factor.levels[found.suggested[row]]
        genes = gene_names(study, found.genes[row])
        note = (
            f"Labelled '{own}' in '{factor.name}' but lies between that and '{other}', with about "
            f"{found.share[row]:.0%} of '{other}' (as in {genes}), which contamination, mixed tissue or a partial "
            "response can give."
        )
        check.set(row, FAIL, note=note, share=found.share[row], suggested=other, genes=genes)


def _word_labels(check: Check, study: Study, factor: Factor, found: FactorFindings, partners: dict[int, int]) -> None:
    assessed = ~np.isnan(found.wrong)
    check.set(assessed, PASS, score=found.wrong[assessed], threshold=0.5)
    for row, levels in found.indistinct.items():
        if assessed[row]:
            others = listing(f"'{factor.levels[level]}'" for level in levels)
            check.set(row, note=f"No fault was found, but in '{factor.name}' a swap with {others} would not show.")
    for row in np.flatnonzero(found.adjacent >= 0).tolist():
        level = factor.levels[found.adjacent[row]]
        check.set(
            row, note=f"No fault was found, though the sample resembles '{level}', the next level of '{factor.name}'."
        )
    lopsided = _one_way(factor, found.mislabeled, assessed)
    if lopsided:
        study.note(
            f"Disagreement with '{factor.name}' runs one way: {lopsided}. Non-responders give this; swaps rarely do."
        )
    for row in np.flatnonzero(found.mislabeled).tolist():
        own, other = factor.levels[factor.codes[row]], factor.levels[found.suggested[row]]
        genes = gene_names(study, found.genes[row])
        partner = str(study.sample_names[partners[row]]) if row in partners else ""
        chance = "over 0.99" if found.wrong[row] > 0.99 else f"{found.wrong[row]:.2f}"
        if partner:
            causes = f"{partner} shows the reverse, so the two may have been swapped"
        elif lopsided:
            causes = f"disagreement runs one way ({lopsided}), as with samples that did not respond"
        else:
            causes = "a wrong label, a swap or unusual biology can give this"
        note = (
            f"Labelled '{own}' in '{factor.name}' but fits '{other}' with probability {chance} "
            f"(as in {genes}); {causes}."
        )
        check.set(row, FAIL, note=note, partner=partner, genes=genes)


def _one_way(factor: Factor, disagreeing: Bools, assessed: Bools) -> str:
    """Each group's rate of disagreement, where nearly all of it is in one group."""
    wrong, sizes = (np.bincount(factor.codes[rows], minlength=len(factor.levels)) for rows in (disagreeing, assessed))
    if wrong.sum() < 2 or wrong.max() < ONE_WAY_SHARE * wrong.sum():
        return ""
    order = np.argsort(-wrong, kind="stable")[:4]
    return ", ".join(
        f"{wrong[g]} of {sizes[g]} '{factor.levels[g]}' ({wrong[g] / sizes[g]:.0%})" for g in order if sizes[g]
    )


def _fitting_labels(design: Design, findings: Findings) -> Ints:
    """Samples by factors: the level that fits."""
    pairs = zip(design.factors, findings.factors, strict=True)
    return np.column_stack([np.where(found.mislabeled, found.suggested, factor.codes) for factor, found in pairs])


def _swap_partners(design: Design, fitting: Ints) -> dict[int, int]:
    """Two samples are a pair where each fits the other's labels and no third could take the place of either."""
    given = np.column_stack([factor.codes for factor in design.factors])
    moved = np.flatnonzero((given != fitting).any(axis=1))
    partners: dict[int, int] = {}
    nobody = np.zeros(len(given), int)
    for scope in (nobody, *([] if design.subjects is None else [design.subjects]), *design.batches):
        moves = defaultdict(list)
        for row in moved:
            if row not in partners:
                moves[scope[row], tuple(given[row]), tuple(fitting[row])].append(int(row))
        for (place, origin, target), rows in moves.items():
            reverse = moves.get((place, target, origin), [])
            if len(rows) == len(reverse) == 1:
                partners[rows[0]] = reverse[0]
    return partners
