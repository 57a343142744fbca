"""Outliers: samples that the trusted others cannot predict, or that lie far from all but a few.

Labels only say how close a sample's neighbours ought to be, so a clean sample under a wrong label passes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.audit.damage import COLUMN, SIGNS, measure_signs, variance_ratio
from samplesift._core.audit.design import Design, VarianceComponents, has_peer, turn_in_class
from samplesift._core.audit.prediction import Errors, Predictor
from samplesift._core.audit.profiles import Profiles
from samplesift._core.audit.robust import MAD_TO_SD, null_spread, upper_quantile
from samplesift._core.audit.space import Space
from samplesift._core.medians import row_median

FEWEST_SAMPLES = 4
ROUNDS = 3
# In robust SDs: to start out trusted, to stay so, and to be taken back.
START, STAY, RETURN = 1.5, 3.0, 2.0
LEAST_TRUSTED = 0.65
ARTEFACT_SHARE = 0.1
LARGEST_ARTEFACT = 6
SUBTYPE_SHARE, SMALLEST_SUBTYPE = 0.2, 4
USUAL_LEVERAGE = 2
MOST_PULL = 0.35
# The signs overlap: together they cry wolf about as often as this many independent ones.
INDEPENDENT_SIGNS = 4
LEAST_WEIGHT = 1e-3
VARIANCE_SIGNS = np.isin([sign.name for sign in SIGNS], ["distance", "noise", "stable_genes"])
SHAPE_SIGNS = np.isin([sign.name for sign in SIGNS], ["range", "ceiling"])
NEEDS_REPLICATE = np.array([sign.name != "detection" for sign in SIGNS])


@dataclass(frozen=True)
class Quality:
    """Samples by signs: the log ratio to similar samples, and its z-score. NaN where not assessed."""

    excess: Floats
    z: Floats
    weight: Floats
    residuals: Floats
    """Samples by genes of the quality panel, standardised."""

    @property
    def score(self) -> Floats:
        return np.fmax.reduce(self.z, axis=1)


@dataclass(frozen=True)
class _Measured:
    figures: Floats
    """The signs, and last the variance ratio."""
    residuals: Floats
    similarity: Floats
    errors: Errors


class QualityModel:
    """Fitted to the reference samples, which it scores leaving each out; any other sample is scored the same way."""

    def __init__(self, space: Space, design: Design, alpha: float, n_samples: int) -> None:
        self._space, self._design, reference = space, design, space.reference
        self.threshold = upper_quantile(alpha / (n_samples * INDEPENDENT_SIGNS), 2 * n_samples)
        self._artefact_size = min(np.ceil(ARTEFACT_SHARE * n_samples), LARGEST_ARTEFACT)
        self._peers = np.bincount(design.cells[reference.rows], minlength=design.cells.max() + 1)[design.cells] - 1
        squared = space.squared_distances(reference, space.gram)
        self._trusted = self._first_trusted(squared)
        for round_number in range(1, ROUNDS + 1):
            self.reference_quality = self._fit(squared)
            scores = np.nan_to_num(self.reference_quality.score) + (STAY - RETURN) * ~self._trusted
            passing = self._most_passing(scores, STAY)
            # A sample that failed for want of its nearest neighbour is judged again once that one is back.
            passing |= self._trusted & (passing & ~self._trusted)[squared.argmin(axis=1)]
            if round_number == ROUNDS or (passing == self._trusted).all():
                break
            self._trusted = passing

    def assess(self, profiles: Profiles) -> Quality:
        products = self._space.products(profiles)
        squared = self._space.squared_distances(profiles, products)
        measured = self._measure(profiles, products, squared, self._predictor.errors(profiles, products))
        return self._judge(profiles, measured, self._excess(profiles.rows, measured))

    def _first_trusted(self, squared: Floats) -> Bools:
        """Samples that share an artefact predict each other, so none that is remote starts out trusted."""
        rows = self._space.reference.rows
        self._components = VarianceComponents.fit(self._design, rows, squared)
        remoteness = self._remoteness(rows, squared) - np.log(self._design.imprecision[rows])
        remoteness += 1e-3 * np.log(row_median(np.where(np.isinf(squared), np.nan, squared)))  # parts a tied pair
        groups, overall = self._design.groups[rows], np.median(remoteness)
        for group in np.unique(groups):
            members = groups == group
            remoteness[members] -= np.median(remoteness[members]) if members.sum() > 2 else overall
        spread = max(MAD_TO_SD * np.median(np.abs(remoteness)), np.quantile(remoteness, 0.8) / ndtri(0.8))
        return self._most_passing(remoteness / max(spread, 0.2, 0.9 / np.sqrt(len(rows))), START)

    def _most_passing(self, scores: Floats, limit: float) -> Bools:
        fewest = max(3, int(np.ceil(LEAST_TRUSTED * len(scores))))
        passing = scores <= max(limit, np.sort(scores)[fewest - 1])
        # Each group keeps its best sample, or of two that disagree neither could be judged.
        by_score = np.argsort(scores, kind="stable")
        groups = self._design.groups[self._space.reference.rows[by_score]]
        passing[by_score[(turn_in_class(groups) == 0) & (groups >= 0)]] = True
        return passing

    def _remoteness(self, rows: Ints, squared: Floats) -> Floats:
        """The distance to the k-th nearest sample over the design's: k alike are an artefact, more are a subtype."""
        peers = self._peers[rows]
        short_of_subtype = np.maximum(np.ceil(SUBTYPE_SHARE * (peers + 1)) - 1, SMALLEST_SUBTYPE - 1)
        k = np.clip(np.minimum(np.ceil(peers / 2), short_of_subtype), 1, self._artefact_size).astype(int)
        expected = self._components.squared_distances(rows, self._space.reference.rows)
        expected[np.isinf(squared)] = np.inf
        seen, due = (np.sort(each, axis=1)[np.arange(len(rows)), k - 1] for each in (squared, expected))
        return np.log(seen / due)

    def _design_gap(self, rows: Ints) -> Floats:
        """One column: the squared distance that the design alone puts between a sample and the nearest trusted one."""
        others = self._predictor.basis.rows
        expected = self._components.squared_distances(rows, others)
        return np.where(rows[:, None] == others, np.inf, expected).min(axis=1, keepdims=True)

    def _fit(self, squared: Floats) -> Quality:
        space, trusted, reference = self._space, self._trusted, self._space.reference
        self._components = VarianceComponents.fit(self._design, reference.rows[trusted], squared[trusted][:, trusted])
        self._predictor = Predictor(space, trusted, self._components)
        self._usual_gap = np.median(self._design_gap(reference.rows[trusted]))
        measured = self._measure(reference, space.gram, squared, self._predictor.reference_errors)
        self._usual = measured.figures[trusted]
        excess = self._excess(reference.rows, measured)

        replicate_variance = self._components.noise / 2 * np.mean(space.scale**2)
        roughness = min(1, np.sqrt(replicate_variance / (space.panels.level.var() + 1e-12)))
        usual = np.array([sign.usual_spread + sign.per_roughness * roughness for sign in SIGNS])
        assessed = np.isfinite(excess[:, COLUMN["noise"]])
        deviations = excess[assessed if assessed.any() else slice(None), :-1]
        self._spread = null_spread(deviations, usual, np.array([sign.least_spread for sign in SIGNS]))
        return self._judge(reference, measured, excess)

    def _measure(self, profiles: Profiles, products: Floats, squared: Floats, errors: Errors) -> _Measured:
        rows, basis, panels = profiles.rows, self._predictor.basis, self._space.panels
        standardised = self._predictor.standardise(errors)
        found = measure_signs(profiles, errors, standardised, panels.level)
        found["distance"] = self._remoteness(rows, squared)
        if panels.matrix.scale != "log":
            found["dominance"] = np.log(2) * (profiles.bulk - errors.weights @ basis.bulk)
        signs = np.full((len(rows), len(SIGNS)), np.nan)
        for name, values in found.items():
            signs[:, COLUMN[name]] = values
        # Without a replicate, a sample's own biology would pass for damage.
        alone = ~has_peer(self._design.groups, rows, basis.rows) | self._design.alone_in_batch[rows]
        signs[np.ix_(alone, NEEDS_REPLICATE)] = np.nan
        variance = np.where(alone, np.log(standardised.shallowness), variance_ratio(errors, standardised))

        similarity = products[:, self._trusted] / np.sqrt(np.diag(self._space.gram)[self._trusted] + 1e-12)
        similarity[rows[:, None] == basis.rows] = -np.inf
        residuals = errors.residuals / np.sqrt(standardised.variance)
        return _Measured(np.column_stack([signs, variance]), residuals, similarity, errors)

    def _excess(self, rows: Ints, measured: _Measured) -> Floats:
        """Each figure over that of the most similar trusted samples: tissues and batches differ in their noise."""
        most = int(np.clip(len(self._usual) // 8, 7, 30))
        count = np.clip(self._peers[rows], 2, most)
        nearest = np.argsort(-measured.similarity, axis=1)[:, :most]
        near = np.isfinite(np.take_along_axis(measured.similarity, nearest, axis=1))
        near &= np.arange(nearest.shape[1]) < count[:, None]
        local = row_median(np.where(near[:, :, None], self._usual[nearest], np.nan))
        overall = row_median(self._usual.T)
        # A few neighbours say little, unless they are far noisier than the rest: then their group is.
        centre = local - np.minimum((local - overall) * (2 / (count + 2))[:, None], MOST_PULL)
        return measured.figures - np.where(np.isnan(centre), overall, centre)

    def _judge(self, profiles: Profiles, measured: _Measured, excess: Floats) -> Quality:
        loss = np.nan_to_num(excess[:, -1]) + 2 * np.fmax(excess[:, COLUMN["detection"]], 0)
        weight = np.clip(np.exp(-loss), LEAST_WEIGHT, 1)
        imprecision = self._design.imprecision[profiles.rows, None]
        excess = excess[:, :-1] - VARIANCE_SIGNS * np.clip(excess[:, :-1], 0, np.log(imprecision))
        # A shape that the samples which predict this one have too is biology.
        unshared = (measured.figures - measured.errors.weights @ np.nan_to_num(self._usual))[:, :-1]
        excess = np.where(SHAPE_SIGNS & (np.abs(unshared) < np.abs(excess)), unshared, excess)
        # Where the design expects a sample to differ more, its shape may too, and the expectation is rough.
        leverage = measured.errors.leverage
        isolation = np.maximum(self._design_gap(profiles.rows) / self._usual_gap, np.sqrt(np.maximum(leverage, 1)))
        leeway = np.where(VARIANCE_SIGNS, 1, np.sqrt(imprecision) * isolation)
        leeway *= np.maximum(leverage / USUAL_LEVERAGE, 1)
        z = excess / (self._spread * leeway)
        z[:, COLUMN["range"]] = np.abs(z[:, COLUMN["range"]])
        return Quality(excess, z, weight, measured.residuals)
