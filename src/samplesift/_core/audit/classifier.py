"""Out-of-fold class scores from two ridge classifiers: on all marker genes, and on the most telling ones."""

from dataclasses import dataclass

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints

FOLDS = 10
TOP_GENES = 300
GENE_WEIGHT_POWER = 0.85
RIDGE_ALL, RIDGE_TOP = 0.3, 0.6
OFFSET = 10
PREFERENCE = 3


@dataclass(frozen=True)
class Rule:
    """Class scores as a linear function of a sample's markers and nuisance columns."""

    genes: Floats
    nuisance: Floats
    intercept: Floats

    def __call__(self, markers: Floats, nuisance: Floats) -> Floats:
        return markers @ self.genes - nuisance @ self.nuisance + self.intercept


@dataclass(frozen=True)
class _Fold:
    """One fold's fits: dual coefficients on the training samples, zero on the rest."""

    scores: Floats
    duals: Floats
    intercepts: Floats
    top: Ints
    top_weights: Floats
    nuisance_fit: Floats | None


class Classifier:
    """Genes are chosen, and batches and covariates estimated, inside each fold."""

    def __init__(self, markers: Floats, nuisance: Floats, gene_scale: Floats) -> None:
        self._markers, self._gram, self._nuisance = markers, (markers @ markers.T).astype(float), nuisance
        self._squares = np.square(markers)
        # A gene that looks steady in a few samples is still given some of the usual gene's variance.
        usual = np.median(self._squares.mean(axis=0) * gene_scale**2)
        self._padding = (usual * np.float32(1 / len(markers) + 0.02) / gene_scale**2).astype(np.float32) + 1e-12

    def out_of_fold(self, targets: Floats, weights: Floats, folds: Ints) -> Floats:
        """Samples by classes: each fold's scores from the others' soft `targets`."""
        held_out = [folds == fold for fold in range(folds.max() + 1)]
        self._folds = [self._fit(targets, weights, ~test) for test in held_out]
        scores = np.empty((2, *targets.shape))
        for test, fold in zip(held_out, self._folds, strict=True):
            scores[:, test] = fold.scores
        error = np.square(scores - targets).sum(axis=2) @ weights + 1e-12
        merit = (error / error.min()) ** -PREFERENCE
        self._blend = merit / merit.sum()
        return np.tensordot(self._blend, scores, 1)

    def rules(self) -> list[Rule]:
        """The last `out_of_fold`'s classifiers, one a fold, for samples that none was trained on."""
        rules = []
        for fold in self._folds:
            markers = self._adjusted(fold.nuisance_fit)
            duals = (fold.duals * self._blend[:, None, None]).astype(np.float32)
            genes = markers.T @ duals[0]
            genes[fold.top] += markers[:, fold.top].T @ duals[1] * fold.top_weights[:, None] ** 2
            effects = np.zeros((0, genes.shape[1]))
            if fold.nuisance_fit is not None:
                effects = fold.nuisance_fit @ (self._markers @ genes)
            rules.append(Rule(genes, effects, self._blend @ fold.intercepts))
        return rules

    def _fit(self, targets: Floats, weights: Floats, train: Bools) -> _Fold:
        fit = self._nuisance_fit(targets, weights * train)
        markers = self._adjusted(fit)
        squares = self._squares if fit is None else np.square(markers)
        top, top_weights = _telling_genes(markers, squares, targets * (weights * train)[:, None], self._padding)
        chosen = markers.take(top, axis=1) * top_weights
        inside, outside = np.flatnonzero(train), np.flatnonzero(~train)
        duals, intercepts = np.zeros((2, *targets.shape)), np.empty((2, targets.shape[1]))
        scores = np.empty((2, len(outside), targets.shape[1]))
        for which, (gram, ridge) in enumerate([(self._adjusted_gram(fit), RIDGE_ALL), (chosen @ chosen.T, RIDGE_TOP)]):
            system = gram.take(inside, axis=0).take(inside, axis=1).astype(float)
            typical = system.trace() / len(inside) + 1e-12
            system += OFFSET * typical
            system.flat[:: len(inside) + 1] += ridge * typical / weights[inside]
            duals[which, inside] = np.linalg.solve(system, targets[inside])
            intercepts[which] = OFFSET * typical * duals[which].sum(axis=0)
            scores[which] = gram[outside] @ duals[which] + intercepts[which]
        return _Fold(scores, duals, intercepts, top, top_weights, fit)

    def _nuisance_fit(self, targets: Floats, weights: Floats) -> Floats | None:
        """The map from samples' values to nuisance effects. What could be either class or batch goes to the class."""
        if not self._nuisance.shape[1]:
            return None
        model = np.hstack([self._nuisance, targets])
        penalty = np.diag(np.r_[np.full(self._nuisance.shape[1], 0.01), np.full(targets.shape[1], 1e-6)])
        return np.linalg.solve(model.T * weights @ model + penalty, model.T * weights)[: self._nuisance.shape[1]]

    def _adjusted(self, fit: Floats | None) -> Floats:
        if fit is None:
            return self._markers
        return self._markers - self._nuisance.astype(np.float32) @ (fit.astype(np.float32) @ self._markers)

    def _adjusted_gram(self, fit: Floats | None) -> Floats:
        if fit is None:
            return self._gram
        half = self._gram - self._nuisance @ (fit @ self._gram)
        return half - (half @ fit.T) @ self._nuisance.T


def _telling_genes(markers: Floats, squares: Floats, membership: Floats, padding: Floats) -> tuple[Ints, Floats]:
    """The genes that best tell any class from the rest, weighted by how well they do."""
    membership = membership.astype(np.float32)
    sizes, weights = membership.sum(axis=0) + np.float32(1e-6), membership.sum(axis=1)
    total = sizes.sum()
    sums = membership.T @ markers
    mean = sums.sum(axis=0) / total
    variance = weights @ squares / total - mean**2 + padding
    explained = np.square(sums / sizes[:, None] - mean) * (sizes / (total - sizes + 1e-6))[:, None] / variance
    if len(sizes) == 2:
        merit = explained[0] / (1 - np.minimum(explained[0], 0.99))
    else:  # each class's best genes count alike, or the hard classes would get none
        few = min(20, explained.shape[1])
        merit = (explained / (np.partition(explained, -few, axis=1)[:, -few:].mean(axis=1)[:, None] + 1e-12)).max(0)
    count = min(max(TOP_GENES, 20 * len(sizes)), len(merit))
    top = np.argpartition(merit, -count)[-count:]
    return top, (merit[top] / (merit[top].max() + 1e-30)) ** np.float32(GENE_WEIGHT_POWER)


def deal_folds(classes: Ints, blocks: Ints, seed: int, most: int = FOLDS) -> Ints:
    """Deal whole blocks to folds, spreading each class evenly. The rows' order and `seed` decide."""
    _, first, block_of = np.unique(blocks, return_index=True, return_inverse=True)
    shuffled = np.argsort(first)[np.random.default_rng(seed).permutation(len(first))]
    dealt = shuffled[np.argsort(classes[first[shuffled]], kind="stable")]
    folds = np.empty(len(first), int)
    folds[dealt] = np.arange(len(first)) % most
    return folds[block_of]
