"""Two linear SVMs with the squared hinge loss, as scikit-learn's `LinearSVC` defines them.

MFMW fits millions, of a few genes each, so that a library call's overhead would be nearly all of its time.
`features` is genes by samples and ends with a row of ones for the intercept; `signs` are +1 and -1.
"""

import numpy as np

from samplesift._core.arrays import Floats
from samplesift._core.compiled import compiled

NEWTON_STEPS = 50
NEWTON_TOLERANCE = 1e-9
L1_SWEEPS = 2000
L1_TOLERANCE = 1e-4
HALVINGS = 30


@compiled
def fit_svm(features: Floats, signs: Floats, cost: float, weights: Floats, held: int, sign_only: bool) -> float:
    """Move `weights` to the minimum of |w|^2 / 2 + cost * sum(slack^2), without the sample `held` (-1 for none).

    Returns the held sample's decision value. The minimum is within |gradient| of any point, so with `sign_only`
    the search ends as soon as that value's sign is certain.
    """
    size, n_samples = features.shape
    work = np.empty((size + 3, max(size, n_samples)))
    gradient, step, slack, hessian = work[0], work[1], work[2], work[3:]
    objective = _objective(features, signs, cost, weights, held, slack)
    decision = 0.0
    for _ in range(NEWTON_STEPS):
        decision = length = steepness = 0.0
        for row in range(size):
            pull = 0.0
            for sample in range(n_samples):
                pull += slack[sample] * signs[sample] * features[row, sample]
            gradient[row] = weights[row] - 2 * cost * pull
            steepness += gradient[row] ** 2
            decision += weights[row] * features[row, held]
            length += features[row, held] ** 2
        if steepness < NEWTON_TOLERANCE**2 or (sign_only and decision**2 > length * steepness):
            break
        for row in range(size):
            for column in range(row + 1):
                product = 0.0
                for sample in range(n_samples):
                    term = features[row, sample] * features[column, sample]
                    product += term if slack[sample] > 0 else 0.0
                hessian[row, column] = 2 * cost * product + (row == column)
        _solve(hessian, gradient, step, size)
        for row in range(size):
            weights[row] -= step[row]
        before = objective
        for _ in range(HALVINGS):
            objective = _objective(features, signs, cost, weights, held, slack)
            if objective <= before * (1 + 1e-12):
                break
            for row in range(size):
                step[row] /= 2
                weights[row] += step[row]
    return decision


@compiled
def _objective(features: Floats, signs: Floats, cost: float, weights: Floats, held: int, slack: Floats) -> float:
    """Also fills in each sample's slack."""
    size, n_samples = features.shape
    penalty = loss = 0.0
    for sample in range(n_samples):
        slack[sample] = 0.0
    for row in range(size):
        weight = weights[row]
        penalty += weight * weight
        for sample in range(n_samples):
            slack[sample] += weight * features[row, sample]
    for sample in range(n_samples):
        short = 1 - signs[sample] * slack[sample]
        slack[sample] = short if short > 0 and sample != held else 0.0
        loss += slack[sample] ** 2
    return penalty / 2 + cost * loss


@compiled
def _solve(matrix: Floats, target: Floats, solution: Floats, size: int) -> None:
    """Cholesky's method on the lower triangle, which is overwritten."""
    for row in range(size):
        for column in range(row + 1):
            rest = matrix[row, column]
            for inner in range(column):
                rest -= matrix[row, inner] * matrix[column, inner]
            matrix[row, column] = np.sqrt(rest) if row == column else rest / matrix[column, column]
        rest = target[row]
        for column in range(row):
            rest -= matrix[row, column] * solution[column]
        solution[row] = rest / matrix[row, row]
    for row in range(size - 1, -1, -1):
        solution[row] /= matrix[row, row]
        for column in range(row):
            solution[column] -= matrix[row, column] * solution[row]


@compiled
def fit_l1_svm(features: Floats, signs: Floats, cost: float) -> Floats:
    """The weights that minimise |w|_1 + cost * sum(slack^2), by Newton steps along one weight at a time."""
    size, n_samples = features.shape
    weights, short = np.zeros(size), np.zeros(n_samples)
    for sample in range(n_samples):
        short[sample] = 1.0
    all_weights = True
    for _ in range(L1_SWEEPS):
        worst = 0.0
        for row in range(size):
            weight = weights[row]
            if weight == 0 and not all_weights:
                continue
            slope = curvature = 0.0
            for sample in range(n_samples):
                x = features[row, sample] if short[sample] > 0 else 0.0
                slope -= x * signs[sample] * short[sample]
                curvature += x * x
            slope, curvature = 2 * cost * slope, 2 * cost * curvature + 1e-12
            violation = abs(slope) - 1 if weight == 0 else abs(slope + (1 if weight > 0 else -1))
            worst = max(worst, violation)
            if violation <= L1_TOLERANCE / 10:
                continue
            free = weight - slope / curvature
            move = (max(0.0, free - 1 / curvature) if free > 0 else min(0.0, free + 1 / curvature)) - weight
            for _ in range(HALVINGS):
                change = 0.0
                for sample in range(n_samples):
                    moved = short[sample] - move * signs[sample] * features[row, sample]
                    change += (moved * moved if moved > 0 else 0.0) - (short[sample] ** 2 if short[sample] > 0 else 0.0)
                if cost * change + abs(weight + move) - abs(weight) <= 0:
                    break
                move /= 2
            weights[row] += move
            for sample in range(n_samples):
                short[sample] -= move * signs[sample] * features[row, sample]
        if all_weights and worst < L1_TOLERANCE:
            break
        # Most weights stay at zero, so they are looked at again only when the others have settled.
        all_weights = worst < L1_TOLERANCE
    return weights
