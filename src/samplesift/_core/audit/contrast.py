"""Two levels of a factor, gene by gene: which genes place a sample, and how much of each level it holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samplesift._core.arrays import Floats, Ints
from samplesift._core.audit.design import Design

TELLING_GENES = 200
FEW_SAMPLES = 12
PRIOR_DF = 4
SHARES = np.arange(51) / 50


@dataclass(frozen=True)
class Blend:
    share: float
    """Of the second level."""
    misfit: float
    """Mean squared residual of the telling genes at that share, over that of a sound sample."""
    background: float
    """The same for the genes that do not differ."""
    clearance: float
    """How far inside the gap between the two levels' samples it lies, as a share of the distance between them."""


class Contrast:
    """A linear model of the samples of two levels, with the other factors, batches and covariates in it."""

    def __init__(self, values: Floats, rows: Ints, second: Floats, design: Design, factor: int) -> None:
        """`values` are the log values of `rows`, none missing, and `second` is 1 for those of the second level."""
        self._design, self._factor = design, factor
        context = self._context(rows)
        self._context_mean = context.mean(axis=0)
        model = np.column_stack([second, np.ones(len(rows)), context - self._context_mean])
        values = values - (values - values.mean(axis=0)).mean(axis=1, keepdims=True)
        penalty = np.diag(np.r_[1e-9, 1e-9, np.full(context.shape[1], 0.01)])
        inverse = np.linalg.inv(model.T @ model + penalty)
        self._coefficients = inverse @ model.T @ values
        df = max(len(rows) - np.linalg.matrix_rank(model), 0)
        residuals = values - model @ self._coefficients
        scatter = np.square(residuals).sum(axis=0)
        usual = np.median(scatter) / max(df, 1) + 1e-12
        self._variance = (scatter + PRIOR_DF * usual) / (df + PRIOR_DF) * (1 + 2 / len(rows))
        t = np.abs(self._coefficients[0]) / np.sqrt(self._variance * inverse[0, 0])
        by_strength = np.argsort(-t.round(6), kind="stable")
        self._telling = by_strength[: int(np.clip((t > 4).sum(), min(10, len(t)), TELLING_GENES))]
        self._quiet = by_strength[len(t) // 2 :]
        self._samples = values, rows, second
        self._fitted_positions = second + self._position(residuals, self._telling)

    @cached_property
    def _gap(self) -> tuple[float, float]:
        """Where the first level's samples end and the second's begin, along the line between them."""
        (values, rows, second), positions = self._samples, self._fitted_positions.copy()
        if len(rows) <= FEW_SAMPLES:
            # Genes chosen on few samples flatter them; any new sample lies nearer the middle.
            for held, (row, level) in enumerate(zip(rows, second, strict=True)):
                if (second == level).sum() > 1:
                    keep = np.arange(len(rows)) != held
                    rest = Contrast(values[keep], rows[keep], second[keep], self._design, self._factor)
                    positions[held] = rest._position(rest._residuals(row, values[held]), rest._telling)
        return np.quantile(positions[second == 0], 0.95), np.quantile(positions[second == 1], 0.05)

    def showing_genes(self, row: int, values: Floats, count: int) -> Ints:
        """The genes on which the sample sides most plainly with the second level."""
        residuals, genes = self._residuals(row, values), _observed(self._telling, values)
        gain = (residuals[genes] ** 2 - (residuals[genes] - self._coefficients[0, genes]) ** 2) / self._variance[genes]
        return genes[np.argsort(-gain.round(6), kind="stable")[:count]]

    def blend(self, row: int, values: Floats, log_bases: tuple[float, ...]) -> Blend:
        """The best of mixing the log values themselves, and of mixing the RNA in each of `log_bases`."""
        residuals, genes = self._residuals(row, values), _observed(self._telling, values)
        gaps, shares = self._coefficients[0, genes], SHARES[:, None]
        mixes = [shares * gaps]
        for base in log_bases:
            mixes.append(np.log(1 - shares + shares * base ** np.clip(gaps, -30, 30)) / np.log(base))
        misfit = (np.square(residuals[genes] - np.array(mixes)) / self._variance[genes]).mean(axis=2)
        quiet = _observed(self._quiet, values)
        background = np.mean(residuals[quiet] ** 2 / self._variance[quiet])
        position = self._position(residuals, genes)
        clearance = min(position - self._gap[0], self._gap[1] - position)
        return Blend(*map(float, (SHARES[misfit.min(axis=0).argmin()], misfit.min(), background, clearance)))

    def _position(self, residuals: Floats, genes: Ints) -> Floats:
        gaps = self._coefficients[0, genes]
        weights = gaps / self._variance[genes]
        return residuals[..., genes] @ weights / (gaps @ weights + 1e-300)

    def _context(self, rows: Ints) -> Floats:
        others = [each for number, each in enumerate(self._design.factors) if number != self._factor]
        indicators = [each.codes[rows, None] == np.arange(len(each.levels)) for each in others]
        return np.hstack([*indicators, self._design.nuisance(rows)])

    def _residuals(self, row: int, values: Floats) -> Floats:
        """From what the sample would be at the first level, less its own offset."""
        context = self._context(np.array([row]))[0] - self._context_mean
        residuals = values - self._coefficients[1] - context @ self._coefficients[2:]
        return residuals - np.median(residuals[_observed(self._quiet, values)])


def _observed(genes: Ints, values: Floats) -> Ints:
    seen = genes[~np.isnan(values[genes])]
    return seen if len(seen) else genes
