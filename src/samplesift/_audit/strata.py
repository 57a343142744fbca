"""Pseudobulk: audit each stratum on its own genes, then put the strata together."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift._audit.design import DesignColumns, cell_counts, read_design
from samplesift._audit.identity_checks import subject_check
from samplesift._audit.stratum import Audited, audit_study, mark_unusable
from samplesift._audit.table import Check
from samplesift._columns import crossed, factor
from samplesift._core.arrays import Bools
from samplesift._core.audit.quality import LEAST_WEIGHT
from samplesift._core.audit.run import match_subjects_alone
from samplesift._core.factor import Factor
from samplesift._errors import SiftError
from samplesift._study import Study

PRECISE_WEIGHT = 0.3
CELLS_FROM_SAMPLES = 200
CELLS_FROM_GENES = 1000
CELL_ZEROS = 0.7
CELL_READS = 50_000


def audit_strata(
    adata: AnnData, study: Study, columns: DesignColumns, alpha: float, load: Callable[[AnnData], Study]
) -> Audited:
    """`load` prepares one stratum as `study` was prepared."""
    strata = factor(adata.obs, str(columns.within)).only(~study.excluded)
    parts = []
    for code, level in enumerate(strata.levels):
        rows = np.flatnonzero(strata.codes == code)
        part = adata[rows]
        try:
            stratum = load(part)
        except SiftError as error:
            study.note(f"{strata.name} '{level}' was not audited. {error}")
            continue
        stratum.notes.clear()  # the whole study has given these already
        audited = audit_study(stratum, part.obs, adata.var, columns, alpha / len(strata.levels))
        for text in stratum.notes:
            (study.warn if text in stratum.warned else study.note)(f"In {strata.name} '{level}': {text}")
        parts.append((rows, stratum, audited))
    if not parts:
        raise SiftError(f"No level of '{strata.name}' has 2 samples with values. Check the column given as within.")
    joined = _joined(study, strata.name, parts)
    if columns.subject is not None:
        names = [check.name for check in joined.checks]
        sound = ~joined.checks[names.index("outlier")].failed & (joined.figures["weight"] > PRECISE_WEIGHT)
        joined.checks[names.index("subject_mismatch")] = _subjects_across(
            adata.obs, study, columns, strata, sound, alpha
        )
        mark_unusable(joined.checks, study)
    return joined


def _subjects_across(
    obs: pd.DataFrame, study: Study, columns: DesignColumns, strata: Factor, sound: Bools, alpha: float
) -> Check:
    """A subject has one sample in each stratum, so its samples are compared across them."""
    design, _ = read_design(obs, replace(study, notes=[], quiet=True), columns)
    cells = crossed([strata, study.groups], len(obs))
    design = replace(design, factors=[cells], groups=cells.codes)
    usable = study.order[(sound & ~study.empty & (cells.codes >= 0))[study.order]]
    rows, evidence = usable, None
    if len(usable) >= 2:
        rows, evidence = match_subjects_alone(study.matrix, study.totals, usable, design, alpha)
    return subject_check(study, rows, evidence, factor(obs, str(columns.subject)))


def _joined(study: Study, within: str, parts: list[tuple[np.ndarray, Study, Audited]]) -> Audited:
    n, template = len(study.sample_names), parts[0][2]
    why = f"The sample has no '{within}', or too few others share it, so it was not checked."
    checks = [Check.unassessed(check.name, n, why, check.factor) for check in template.checks]
    figures = {name: np.full((n, *values.shape[1:]), np.nan) for name, values in template.figures.items()}
    figures["weight"] = np.where(study.empty & ~study.excluded, LEAST_WEIGHT, 1)
    total, count = np.zeros((2, 2, len(study.groups.levels), len(study.gene_names)))
    mark_unusable(checks, study)
    for rows, stratum, audited in parts:
        for whole, check in zip(checks, audited.checks, strict=True):
            whole.set(rows, **check.table)
        for name, values in audited.figures.items():
            figures[name][rows] = values
        groups = [study.groups.levels.index(level) for level in stratum.groups.levels]
        total[:, groups] += np.nan_to_num(audited.gene_scores)
        count[:, groups] += ~np.isnan(audited.gene_scores)
    scores = np.divide(total, count, out=np.full_like(total, np.nan), where=count > 0)
    return replace(template, checks=checks, figures=figures, gene_scores=scores, map_variance=np.full(2, np.nan))


def by_subject(obs: pd.DataFrame, subject: str, verdicts: pd.Categorical, log_ratio: np.ndarray) -> pd.DataFrame:
    """Each subject's flags, and the probability that its label is wrong from all its samples together."""
    subjects = factor(obs, subject)
    samples = pd.DataFrame({"verdict": verdicts, "flagged": verdicts != "ok", "log_ratio": log_ratio})
    grouped = samples[subjects.codes >= 0].groupby(subjects.codes[subjects.codes >= 0])
    assessed = grouped["log_ratio"].count()
    # One subject's samples err together, so their evidence adds as the root of their number.
    log_odds = grouped["log_ratio"].sum() / np.sqrt(assessed.where(assessed > 0)) + np.log(0.02)
    flagged = samples[samples["flagged"] & (subjects.codes >= 0)]
    kinds = flagged.groupby(subjects.codes[flagged.index])["verdict"].agg(lambda each: ", ".join(sorted(set(each))))
    return pd.DataFrame(
        {
            "subject": np.array(subjects.levels, dtype=object),
            "n_samples": grouped.size().to_numpy(),
            "n_flagged": grouped["flagged"].sum().to_numpy(),
            "verdicts": np.array([str(kinds.get(code, "")) for code in range(len(subjects.levels))], dtype=object),
            "label_score": (0.5 + 0.5 * np.tanh(log_odds / 2)).to_numpy(float),
        }
    )


def refuse_single_cells(obs: pd.DataFrame, study: Study) -> None:
    matrix = study.matrix
    if len(obs) < CELLS_FROM_SAMPLES or len(study.gene_names) < CELLS_FROM_GENES or cell_counts(obs) is not None:
        return
    if matrix.zeros_missing or np.median(study.totals) > CELL_READS:
        return
    some = np.vstack([block for _, block in matrix.source.blocks(np.sort(study.order[:50]))])
    if (zeros := (some == 0).mean()) > CELL_ZEROS:
        raise SiftError(
            f"These look like single cells ({zeros:.0%} of the values are zero), and the audit is for samples. Sum the "
            'counts first: `bulk = sc.get.aggregate(adata, by=["sample", "cell_type", "condition"], func="sum")`, '
            'then audit `bulk` with layer="sum" and within="cell_type". '
            "If they are samples, set allow_cells (--allow-cells)."
        )
