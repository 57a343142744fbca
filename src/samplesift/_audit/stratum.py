"""Audit one study, or one stratum of a pseudobulk study."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from samplesift._audit.advice import warn_about_design
from samplesift._audit.design import DesignColumns, read_design
from samplesift._audit.identity_checks import duplicate_check, subject_check
from samplesift._audit.label_checks import label_checks
from samplesift._audit.quality_checks import outlier_check
from samplesift._audit.sex_check import sex_check
from samplesift._audit.table import DROPPED, FAIL, NOT_ASSESSED, Check
from samplesift._columns import factor
from samplesift._core.arrays import Bools, Floats
from samplesift._core.audit.quality import LEAST_WEIGHT
from samplesift._core.audit.run import Findings, run_checks
from samplesift._core.gene_scores import moment_scores
from samplesift._core.moments import group_moments
from samplesift._study import Study


@dataclass(frozen=True)
class Audited:
    checks: list[Check]
    figures: dict[str, Floats]
    """Arrays with a row a sample: `outlier_score`, `label_score`, `log_ratio`, `weight`, `signs` and `map`."""
    map_variance: Floats
    gene_scores: Floats
    """Without the flagged samples and with all; each is groups by all genes."""


def check_samples(
    study: Study, obs: pd.DataFrame, var: pd.DataFrame, columns: DesignColumns, alpha: float
) -> tuple[list[Check], Findings]:
    design, batches = read_design(obs, study, columns)
    sex = sex_check(study, obs, var, columns.sex)
    usable = study.order[~(study.excluded | study.empty)[study.order]]
    findings = run_checks(study.matrix, study.totals, usable, design, alpha)
    outlier = outlier_check(study, design, findings)
    subjects = None if columns.subject is None or columns.within else factor(obs, columns.subject)
    checks = [
        duplicate_check(study, findings),
        sex,
        subject_check(study, findings.with_subject, findings.subjects, subjects),
        outlier,
        *label_checks(study, design, findings, outlier.failed),
    ]
    mark_unusable(checks, study)
    warn_about_design(study, batches, np.any([check.failed for check in checks if check.name in DROPPED], axis=0))
    return checks, findings


def audit_study(study: Study, obs: pd.DataFrame, var: pd.DataFrame, columns: DesignColumns, alpha: float) -> Audited:
    checks, findings = check_samples(study, obs, var, columns, alpha)
    outlier = next(check for check in checks if check.name == "outlier")
    unknown = np.full(len(obs), np.nan)
    figures = {
        "outlier_score": outlier.table["score"],
        "label_score": np.fmax.reduce([unknown, *(found.wrong for found in findings.factors)]),
        "log_ratio": np.fmax.reduce([unknown, *(found.log_ratio for found in findings.factors)]),
        "weight": np.where(study.empty & ~study.excluded, LEAST_WEIGHT, findings.outliers.weight),
        "signs": findings.outliers.z,
        "map": findings.sample_map.coordinates,
    }
    flagged = np.any([check.failed for check in checks], axis=0)
    return Audited(checks, figures, findings.sample_map.variance, _gene_scores(study, flagged))


def mark_unusable(checks: list[Check], study: Study) -> None:
    for check in checks:
        check.set(study.empty, NOT_ASSESSED, note="The sample is empty.")
        if check.name == "outlier":
            check.set(study.empty, FAIL, note="Is empty: its values are all the same, or all missing.")
        check.set(study.excluded, NOT_ASSESSED, note="Excluded on request, so not checked.")


def _gene_scores(study: Study, flagged: Bools) -> Floats:
    matrix, codes, count = study.matrix, study.groups.codes, len(study.groups.levels)
    if count < 2:
        return np.full((2, count, len(study.gene_names)), np.nan)
    blocks = matrix.blocks(np.flatnonzero(codes >= 0), filled=False)
    moments = group_moments(blocks, codes + count * flagged, 2 * count, matrix.shape[1])
    kept = moments.take(slice(count))
    both = [
        moment_scores(each, "snr", matrix.detection_limit) for each in (kept, kept + moments.take(slice(count, None)))
    ]
    return np.array([study.per_gene(scores.T).T for scores in both])
