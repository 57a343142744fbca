"""Run every check. Models are fitted to a bounded set of reference samples, and the rest stream past them."""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.audit.design import Design
from samplesift._core.audit.duplicates import Twins, find_twins
from samplesift._core.audit.factor_classes import checkable_classes
from samplesift._core.audit.factor_findings import FactorFindings, judge_factor
from samplesift._core.audit.labels import LabelCheck
from samplesift._core.audit.outliers import Outliers
from samplesift._core.audit.profiles import Profiles
from samplesift._core.audit.quality import FEWEST_SAMPLES, LEAST_WEIGHT, QualityModel
from samplesift._core.audit.reference import read_reference, stream_profiles
from samplesift._core.audit.relabel import mended_design
from samplesift._core.audit.sample_map import SampleMap
from samplesift._core.audit.space import Space, too_sparse
from samplesift._core.audit.subjects import SubjectEvidence, match_subjects
from samplesift._core.factor import Factor
from samplesift._core.matrix import LogMatrix

ALPHA_SHARES = {"outlier": 0.6, "mislabeled": 0.2, "mixture": 0.1, "duplicate": 0.05, "subject_mismatch": 0.05}
FEWEST_GENES = 10


@dataclass(frozen=True)
class Findings:
    outliers: Outliers
    factors: list[FactorFindings]
    compared: Ints
    """The rows that `twins` is about."""
    twins: Twins | None
    with_subject: Ints
    """The rows that `subjects` is about."""
    subjects: SubjectEvidence | None
    sample_map: SampleMap


def run_checks(matrix: LogMatrix, totals: Floats, usable: Ints, design: Design, alpha: float) -> Findings:
    """Check the rows `usable`, whose order decides all ties and folds."""
    n = matrix.shape[0]
    alphas = {check: alpha * share for check, share in ALPHA_SHARES.items()}
    panels, reference = read_reference(matrix, totals, usable, design)
    rows = reference.rows
    outliers = Outliers(n)
    outliers.too_sparse[rows] = too_sparse(reference)
    sample_map = SampleMap(reference, n)
    reference = reference.take(~outliers.too_sparse[rows])
    rows = reference.rows
    if len(rows) < 2 or matrix.shape[1] < FEWEST_GENES:
        factors = [FactorFindings.blank(n, "too small") for _ in design.factors]
        return Findings(outliers, factors, rows[:0], None, rows[:0], None, sample_map)

    space = Space(panels, reference)
    twins = _twins(space.points(reference), space.counting_noise(reference), rows, design, alphas["duplicate"])
    original = twins.sets == np.arange(len(rows))
    quality = None
    if original.sum() >= FEWEST_SAMPLES:
        distinct = space if original.all() else Space(panels, reference.take(original))
        mended = mended_design(design, distinct.reference.markers * panels.marker_scale, rows[original])
        quality = QualityModel(distinct, mended, alphas["outlier"], len(usable))
        outliers.threshold = quality.threshold
        outliers.record(rows[original], quality.reference_quality, panels.quality)
        outliers.copy_from(rows[twins.sets[~original]], rows[~original])

    blocks = subject_blocks(design, usable)
    blocks[rows] = blocks[rows[twins.sets]]
    sound = original & ~outliers.failed[rows]
    checks = []
    for factor in design.factors:
        check = _label_check(factor, design, usable, reference.take(sound), blocks, panels.marker_scale)
        if check:
            check.add(reference.take(~sound))
        checks.append(check)

    rest = np.setdiff1d(usable, np.r_[rows, np.flatnonzero(outliers.too_sparse)])
    compared, points = rows, space.points(reference)
    if len(rest):
        parts = [(rows, space.sketch(reference), space.counting_noise(reference))]
        for profiles in stream_profiles(panels, rest):
            sample_map.add(profiles)
            outliers.too_sparse[profiles.rows] = too_sparse(profiles)
            profiles = profiles.take(~outliers.too_sparse[profiles.rows])
            if quality and len(profiles.rows):
                outliers.record(profiles.rows, quality.assess(profiles), panels.quality)
            for check in filter(None, checks):
                check.add(profiles)
            parts.append((profiles.rows, space.sketch(profiles), space.counting_noise(profiles)))
        compared, points, counting = (np.concatenate(part) for part in zip(*parts, strict=True))
        by_name = np.argsort(_places(usable, n)[compared])
        compared, points = compared[by_name], points[by_name]
        twins = _twins(points, counting[by_name], compared, design, alphas["duplicate"])
    outliers.weight[outliers.too_sparse] = LEAST_WEIGHT

    damaged, shares = outliers.failed, np.array([alphas["mislabeled"], alphas["mixture"]]) / max(len(checks), 1)
    factors = [
        judge_factor(check, number, design, panels, outliers.weight, damaged, (shares[0], shares[1]))
        if check and check.has_signal
        else FactorFindings.blank(n, "no signal" if check else "too small")
        for number, check in enumerate(checks)
    ]
    with_subject, subjects = _subjects(points, compared, design, damaged, alphas["subject_mismatch"])
    return Findings(outliers, factors, compared, twins, with_subject, subjects, sample_map)


def _label_check(
    factor: Factor, design: Design, usable: Ints, sound: Profiles, blocks: Ints, gene_scale: Floats
) -> LabelCheck | None:
    """A factor that acts in only some cells of the others has no main effect to learn; then the cells are tried."""
    best = None
    for by_cell in (False, True)[: len(design.factors)]:
        classes = checkable_classes(factor, design, usable, sound.rows, blocks, by_cell=by_cell)
        if classes and (best is None or best.blind_share > 0):
            check = LabelCheck(classes, design, sound, blocks, gene_scale)
            best = check if best is None or check.blind_share < best.blind_share else best
    return best


def _places(usable: Ints, n: int) -> Ints:
    places = np.zeros(n, int)
    places[usable] = np.arange(len(usable))
    return places


def _twins(points: Floats, counting: Floats, rows: Ints, design: Design, alpha: float) -> Twins:
    subjects = None if design.subjects is None else design.subjects[rows]
    return find_twins(points, counting, design.groups[rows], subjects, alpha)


def subject_blocks(design: Design, usable: Ints) -> Ints:
    """Samples that must not vouch for each other share a block, numbered by the place of its first sample."""
    blocks = _places(usable, len(design.groups))
    if design.subjects is not None:
        known = usable[design.subjects[usable] >= 0]
        _, first, subject = np.unique(design.subjects[known], return_index=True, return_inverse=True)
        blocks[known] = blocks[known[first]][subject]
    return blocks


def match_subjects_alone(
    matrix: LogMatrix, totals: Floats, usable: Ints, design: Design, alpha: float
) -> tuple[Ints, SubjectEvidence | None]:
    """The subject check by itself, for a study whose other checks ran stratum by stratum."""
    panels, reference = read_reference(matrix, totals, usable, design)
    space = Space(panels, reference)
    parts = [(each.rows, space.sketch(each)) for each in stream_profiles(panels, np.sort(usable))]
    rows, points = (np.concatenate(part) for part in zip(*parts, strict=True))
    by_name = np.argsort(_places(usable, matrix.shape[0])[rows])
    nobody = np.zeros(matrix.shape[0], bool)
    return _subjects(points[by_name], rows[by_name], design, nobody, alpha * ALPHA_SHARES["subject_mismatch"])


def _subjects(
    points: Floats, rows: Ints, design: Design, damaged: Bools, alpha: float
) -> tuple[Ints, SubjectEvidence | None]:
    if design.subjects is None:
        return rows[:0], None
    known = (design.subjects[rows] >= 0) & ~damaged[rows]
    rows = rows[known]
    return rows, match_subjects(points[known], rows, design, design.subjects[rows], alpha)
