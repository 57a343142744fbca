"""Put the duplicate and subject checks into words."""

import numpy as np

from samplesift._audit.table import FAIL, PASS, Check
from samplesift._core.arrays import Ints
from samplesift._core.audit.run import Findings
from samplesift._core.audit.subjects import SubjectEvidence
from samplesift._core.factor import Factor
from samplesift._study import Study


def duplicate_check(study: Study, findings: Findings) -> Check:
    names, rows, twins = study.sample_names, findings.compared, findings.twins
    check = Check.unassessed("duplicate", len(names), "Too few values to look for duplicates.")
    if twins is None:
        return check
    check.set(rows, PASS, score=twins.closeness, threshold=twins.threshold)
    # The copy that stays is the one whose labels fit, then the better measured.
    against_label = sum((np.nan_to_num(found.log_ratio) for found in findings.factors), np.zeros(len(names)))
    for first in np.flatnonzero(np.bincount(twins.sets) > 1):
        positions = np.flatnonzero(twins.sets == first)
        members, groups = rows[positions], study.groups.codes[rows[positions]]
        misfit = against_label[members] * (len(set(groups)) > 1)
        depth = study.totals[members] * (study.matrix.scale == "counts")
        text = np.array([str(name) for name in names[members]])
        stays = members[np.lexsort((text, -depth, misfit.round(), groups < 0))[0]]
        copies = members[members != stays]
        kept = f"No fault was found; of this sample and its copy {names[copies[0]]}, this is the one to keep."
        check.set(stays, partner=str(names[copies[0]]), note=kept)
        for position, row in zip(positions[members != stays], copies, strict=True):
            closeness = twins.closeness[position]
            how = (
                f"differs from it by {np.sqrt(closeness):.0%} of what replicates do" if closeness else "has its values"
            )
            advice = "keep that one"
            if closeness and twins.only_counting[position]:
                how, advice = "differs from it by counting noise alone", "keep that one, or sum them if they are lanes"
            group, other = study.groups.codes[[row, stays]]
            across = f", which is labelled '{study.groups.levels[other]}'," if other >= 0 and group != other else ""
            note = f"Is a copy or a technical replicate of {names[stays]}{across or ','} and {how}; {advice}."
            check.set(row, FAIL, partner=str(names[stays]), note=note)
    return check


def subject_check(study: Study, rows: Ints, evidence: SubjectEvidence | None, subjects: Factor | None) -> Check:
    names = study.sample_names
    if subjects is None:
        return Check.unassessed("subject_mismatch", len(names), "No subject column was given.")
    if evidence is None:
        why = f"'{subjects.name}' could not be checked: too few subjects have several samples, or those are not alike."
        study.note(why)
        return Check.unassessed("subject_mismatch", len(names), why)
    check = Check.unassessed("subject_mismatch", len(names), "No other sound sample of this subject to compare with.")
    check.set(rows[evidence.assessed], PASS, score=(evidence.other - np.nan_to_num(evidence.own))[evidence.assessed])
    failed = np.flatnonzero(evidence.failed)
    own, fits = subjects.codes[rows[failed]], subjects.codes[rows[evidence.match[failed]]]
    for position, given, fitting in zip(failed, own, fits, strict=True):
        reverse = failed[(own == fitting) & (fits == given)]
        if len(reverse) > 1:  # with two samples a subject, either pair may be the swapped one
            reverse = reverse[study.groups.codes[rows[reverse]] == study.groups.codes[rows[position]]]
        partner = str(names[rows[reverse[0]]]) if len(reverse) == 1 else ""
        to_own = "" if np.isnan(evidence.own[position]) else f", against {evidence.own[position]:.2f} with its own"
        either = "; one of these two is given to the wrong subject" if evidence.failed[evidence.match[position]] else ""
        note = (
            f"Given to '{subjects.levels[given]}' in '{subjects.name}' but fits '{subjects.levels[fitting]}' "
            f"(similarity {evidence.other[position]:.2f} with {names[rows[evidence.match[position]]]}{to_own})"
            f"{either or '; a swap or a wrong entry can give this'}."
        )
        check.set(rows[position], FAIL, note=note, suggested=subjects.levels[fitting], partner=partner)
    return check
