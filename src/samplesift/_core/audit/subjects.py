"""Subject mismatches: a sample unlike its own subject's other samples, and like another subject's."""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.audit.design import Design
from samplesift._core.audit.robust import MAD_TO_SD, upper_quantile

FEWEST_SUBJECTS = 3
SEPARATION = 3
TILE_VALUES = 2**22
WHITENING_SAMPLES = 500


@dataclass(frozen=True)
class SubjectEvidence:
    """By position among the points. Similarities are correlations once the design's effects are taken out."""

    assessed: Bools
    failed: Bools
    own: Floats
    other: Floats
    match: Ints
    """The most similar sample of another subject."""


def match_subjects(points: Floats, rows: Ints, design: Design, subjects: Ints, alpha: float) -> SubjectEvidence | None:
    """None where a subject's samples are no more alike than others'. `subjects` is by position, with none missing."""
    repeated = np.bincount(subjects)[subjects] > 1
    if len(np.unique(subjects[repeated])) < FEWEST_SUBJECTS:
        return None
    unit = _personal_part(points, rows, design, subjects)
    n = len(unit)
    own, other, match = np.empty(n), np.empty(n), np.empty(n, int)
    strangers = None
    for tile in np.array_split(np.arange(n), -(-n * n // TILE_VALUES)):
        similarity, same = unit[tile] @ unit.T, subjects[tile, None] == subjects
        similarity[np.arange(len(tile)), tile] = -np.inf
        own[tile] = np.where(same, similarity, -np.inf).max(axis=1)
        strangers = similarity[~same][:100_000] if strangers is None else strangers
        similarity[same] = -np.inf
        match[tile], other[tile] = similarity.argmax(axis=1), similarity.max(axis=1)
    assert strangers is not None
    chance, usual = float(np.median(strangers)), float(np.median(own[repeated]))
    spread = MAD_TO_SD * float(np.median(np.abs(strangers - chance))) + 1e-6
    if usual - chance < SEPARATION * spread:
        return None
    midway = (chance + usual) / 2
    beyond_chance = chance + spread * upper_quantile(alpha / n, 4 + 2 * n)
    failed = (own < midway) & (other > np.where(repeated, max(midway, min(beyond_chance, usual - spread)), np.inf))
    # A subject's only sample has no fit of its own to lose, so its match must be beyond all doubt.
    failed |= ~repeated & (other > max(usual - spread, chance + spread * upper_quantile(alpha / n**2, 4 + 2 * n)))
    failed &= repeated | (own[match] >= midway)  # else the match is the stray, and says so itself
    return SubjectEvidence(repeated | failed, failed, np.where(repeated, own, np.nan), other, match)


def _personal_part(points: Floats, rows: Ints, design: Design, subjects: Ints) -> Floats:
    """Unit vectors without the groups' and batches' effects, nor the strong programs that all subjects share."""
    indicators = [factor.codes[rows, None] == np.arange(len(factor.levels)) for factor in design.factors]
    model = np.hstack([np.ones((len(rows), 1)), *indicators, design.nuisance(rows)]).astype(np.float32)
    residuals = points - model @ (np.linalg.pinv(model, rcond=1e-5) @ points)
    some = residuals[:WHITENING_SAMPLES]
    _, sizes, axes = np.linalg.svd(some, full_matrices=False)
    strong = min(len(np.unique(subjects[:WHITENING_SAMPLES])) // 2, len(sizes) // 2)
    shrink = 1 - sizes[strong] / np.maximum(sizes[:strong], 1e-12)
    residuals -= (residuals @ axes[:strong].T * shrink) @ axes[:strong]
    return residuals / (np.linalg.norm(residuals, axis=1, keepdims=True) + 1e-12)
