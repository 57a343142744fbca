"""Predict each sample from the trusted others. Biology is shared, and so predictable; damage is not."""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.audit.design import VarianceComponents
from samplesift._core.audit.profiles import Profiles
from samplesift._core.audit.space import Space

RIDGE = 0.05
# A constant this large in the kernel makes the weights sum to one.
OFFSET = 100
# Noise below this share of the variance between genes harms no analysis, however tight the other replicates are.
TOLERANCE = 0.0035


@dataclass(frozen=True)
class Errors:
    """Samples by genes of the quality panel, but for `weights` (by trusted samples) and `own`."""

    weights: Floats
    own: Ints
    """The sample's place among the trusted, or -1."""
    predicted: Floats
    residuals: Floats
    observed: Bools | None
    counting: Floats
    """The part of the residuals' variance that is Poisson noise."""
    leverage: Floats
    """One column: how the design scales a sample's residual variance, as when it has few replicates."""


@dataclass(frozen=True)
class Standardised:
    variance: Floats
    squares: Floats
    shallowness: Floats
    """How many times the usual variance the sample's depth gives it."""


class Predictor:
    """Ridge regression of one sample on the trusted ones, with genes as the observations. None predicts itself."""

    def __init__(self, space: Space, trusted: Bools, components: VarianceComponents) -> None:
        self._space, self._trusted, self._components = space, trusted, components
        self.basis = basis = space.reference.take(trusted)
        gram = space.gram[np.ix_(trusted, trusted)]
        typical = float(np.median(np.diag(gram))) + 1e-12
        self._offset = OFFSET * typical
        # With about as many samples as genes, a light ridge would fit anything, damage too.
        ridge = RIDGE + 2 * (len(gram) / len(space.scale)) ** 2
        self._inverse = np.linalg.inv(gram + ridge * typical * np.eye(len(gram)) + self._offset)
        kriging = np.ones((len(gram) + 1, len(gram) + 1))
        kriging[:-1, :-1], kriging[-1, -1] = components.squared_distances(basis.rows, basis.rows) / 2, 0
        self._kriging = np.linalg.inv(kriging)
        self._usual_leverage = float(np.median(-1 / np.diag(self._kriging)[:-1]))
        if basis.depth is not None:
            self._basis_counting = space.panels.poisson_variance(basis.deviations, basis.depth)
        self._tolerance = np.float32(TOLERANCE * space.panels.level.var())
        self.reference_errors = self.errors(space.reference, space.gram)
        self._fit_gene_variance(self.reference_errors)

    def errors(self, profiles: Profiles, products: Floats) -> Errors:
        same = profiles.rows[:, None] == self.basis.rows
        own = np.where(same.any(axis=1), same.argmax(axis=1), -1)
        weights = self._weights(products[:, self._trusted], own)
        predicted = weights @ self.basis.deviations
        residuals = profiles.deviations - predicted
        observed, counting = profiles.observed, np.zeros((len(own), 1), np.float32)
        if profiles.depth is not None:
            counting = self._space.panels.poisson_variance(predicted, profiles.depth)
            observed = (counting < 1) & (True if observed is None else observed)
            counting += weights**2 @ self._basis_counting
        if observed is not None:
            residuals *= observed
            seen = np.maximum(observed.sum(axis=1, keepdims=True), 1).astype(np.float32)
            residuals -= observed * (residuals.sum(axis=1, keepdims=True) / seen)
        return Errors(weights, own, predicted, residuals, observed, counting, self._leverage(profiles.rows, own))

    def standardise(self, errors: Errors) -> Standardised:
        biological = self._gene_variance(errors.own)
        variance = biological * errors.leverage + (errors.counting + self._tolerance)
        squares = (np.square(errors.residuals) + self._tolerance) / variance
        if errors.observed is not None:
            squares *= errors.observed
        shallowness = np.ones(len(squares))
        if self.basis.depth is not None:
            biological += self._tolerance
            shallowness = ((biological + errors.counting) / (biological + self._usual_counting)).mean(axis=1)
        return Standardised(variance, squares, shallowness)

    def _weights(self, products: Floats, own: Ints) -> Floats:
        weights, inside = np.empty(products.shape, np.float32), own >= 0
        weights[~inside] = (products[~inside] + self._offset) @ self._inverse
        weights[inside] = -self._inverse[own[inside]] / np.diag(self._inverse)[own[inside], None]
        weights[inside, own[inside]] = 0
        return weights

    def _leverage(self, rows: Ints, own: Ints) -> Floats:
        """The error variance of the best prediction that the design allows (ordinary kriging), over the usual."""
        error, inside = np.empty(len(own)), own >= 0
        error[inside] = -1 / np.diag(self._kriging)[own[inside]]
        outside = self._components.squared_distances(rows[~inside], self.basis.rows) / 2
        outside = np.column_stack([outside, np.ones(len(outside))])
        error[~inside] = (outside @ self._kriging * outside).sum(axis=1)
        return (error / self._usual_leverage).astype(np.float32)[:, None]

    def _fit_gene_variance(self, errors: Errors) -> None:
        """Each gene's variance beyond counting, with every sample weighing alike, and its trend with the level."""
        trusted = self._trusted
        squares = np.square(errors.residuals[trusted])
        noisiness = squares @ self._space.scale**-2 + 1e-12
        calm = np.minimum(np.median(noisiness) / noisiness, 2).astype(np.float32)[:, None]
        self._counts = np.ones_like(calm) if errors.observed is None else errors.observed[trusted].astype(np.float32)
        self._squares = (squares - errors.counting[trusted]) * (calm / errors.leverage[trusted] * self._counts)
        self._sums = self._squares.sum(axis=0), self._counts.sum(axis=0)
        excess = _level_trend(self._sums[0] / np.maximum(self._sums[1], 1))
        self._trend = np.maximum(excess, 0.1 * _level_trend(squares.mean(axis=0)) + 1e-12).astype(np.float32)
        self._usual_counting = np.median(errors.counting[trusted][:25], axis=0)

    def _gene_variance(self, own: Ints) -> Floats:
        """Without the sample itself, and moderated: the more, the fewer the samples."""
        prior_df = np.float32(max(2, 60 / len(self._squares)))
        squares, counts = self._squares[own], self._counts[own]
        squares[own < 0], counts[own < 0] = 0, 0
        np.maximum(np.subtract(self._sums[0], squares, out=squares), 0, out=squares)
        squares += prior_df * self._trend
        squares /= self._sums[1] - counts + prior_df
        return squares


def _level_trend(values: Floats) -> Floats:
    """A running median over genes that are in order of level."""
    count = max(1, min(10, len(values) // 100))
    width = len(values) // count
    medians = np.median(values[: count * width].reshape(count, width), axis=1)
    return np.interp(np.arange(len(values)), (np.arange(count) + 0.5) * width, medians)
