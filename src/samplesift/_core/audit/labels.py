"""Mislabeled samples: classifiers that never saw a sample, nor its subject, disagree with its label."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtri

from samplesift._core.arrays import Floats, Ints
from samplesift._core.audit.classifier import Classifier, Rule, deal_folds
from samplesift._core.audit.design import Design
from samplesift._core.audit.factor_classes import Classes
from samplesift._core.audit.label_model import fit_scores
from samplesift._core.audit.profiles import Profiles
from samplesift._core.audit.relabel import likeliest_labels
from samplesift._core.audit.signal import agreement, distinct_pairs, first_agreement

ROUNDS = 3
# While training, doubt at least this share: else many wrong labels blur the scores, and so hide each other.
TRAINING_DOUBT = 0.1
SETTLED = 0.1
# The share of a noisy sample's extra variance that reaches its class scores.
NOISE_IN_SCORES = 0.5


@dataclass(frozen=True)
class LabelEvidence:
    """For the samples `rows`. Classes are those of `Classes`."""

    rows: Ints
    scores: Floats
    wrong: Floats
    """The probability that the sample is of another class, not an adjacent one."""
    other: Ints
    """The likeliest such class."""
    adjacent: Ints
    """The adjacent class that the sample resembles more than its own, or -1."""
    log_ratio: Floats


class LabelCheck:
    """One factor. Trained on the sound reference samples, then told the rest, then asked for its conclusion."""

    def __init__(self, classes: Classes, design: Design, sound: Profiles, blocks: Ints, gene_scale: Floats) -> None:
        """Samples of one block (a subject, or twins) never vouch for each other."""
        self.classes, self._design, self._blocks = classes, design, blocks
        keep = classes.codes[sound.rows] >= 0
        rows, markers = sound.rows[keep], sound.markers[keep]
        labels, nuisance = classes.codes[rows], design.nuisance(rows)
        self._classifier = Classifier(markers, nuisance, gene_scale)
        self._rules: list[Rule] = []

        start = likeliest_labels(markers * gene_scale, labels, nuisance)
        targets: Floats = np.eye(len(classes.levels))[start]
        weights = np.ones(len(rows))
        for round_number in range(ROUNDS):
            folds = deal_folds(targets.argmax(axis=1), blocks[rows], round_number)
            scores = self._classifier.out_of_fold(targets, weights, folds)
            if round_number == 0:
                first = first_agreement(scores, labels, start)
                self.has_signal = first.promising
                if not self.has_signal:
                    return
            trained_on = targets
            targets = fit_scores(
                scores, labels, targets, classes.neighbours, design.imprecision[rows], least_rate=TRAINING_DOUBT
            ).membership
            weights = np.maximum(2 * targets.max(axis=1) - 1, 0.05)
            if np.abs(targets - trained_on).max() < SETTLED:
                break
        distinct = distinct_pairs(first, agreement(scores, labels), classes.independence)
        self.indistinct = ~distinct & (classes.levels[:, None] != classes.levels) & ~classes.neighbours
        self.alike = classes.neighbours | self.indistinct
        """Classes by classes: a likeness to one of these is no fault."""
        self.has_signal = bool((distinct & ~self.alike).any())
        self._fold_of_block = dict(zip(blocks[rows].tolist(), folds.tolist(), strict=True))
        self._rows, self._scores, self._starts = [rows], [scores], [targets]

    @property
    def blind_share(self) -> float:
        """Of the swaps that would be faults, the share between classes that cannot be told apart."""
        if not self.has_signal:
            return 1.0
        return float(self.indistinct.sum() / (~self.classes.neighbours & ~np.eye(len(self.alike), dtype=bool)).sum())

    def add(self, profiles: Profiles) -> None:
        """Score samples that were not trained on, each with the classifier that has not seen its subject."""
        profiles = profiles.take(self.classes.codes[profiles.rows] >= 0)
        if not self.has_signal or not len(profiles.rows):
            return
        rules = self._rules = self._rules or self._classifier.rules()
        blocks = self._blocks[profiles.rows].tolist()
        folds = np.array([self._fold_of_block.get(block, block % len(rules)) for block in blocks])
        scores, nuisance = np.empty((len(folds), len(self.classes.levels))), self._design.nuisance(profiles.rows)
        for fold in np.unique(folds):
            scores[folds == fold] = rules[fold](profiles.markers[folds == fold], nuisance[folds == fold])
        self._rows.append(profiles.rows)
        self._scores.append(scores)
        self._starts.append(np.eye(len(self.classes.levels))[self.classes.codes[profiles.rows]])

    def conclude(self, weight: Floats, alpha: float) -> LabelEvidence:
        """`weight` is every sample's quality weight: a noisy sample may stray further."""
        rows, scores, start = np.concatenate(self._rows), np.vstack(self._scores), np.vstack(self._starts)
        labels, neighbours = self.classes.codes[rows], self.alike
        imprecision = np.maximum(self._design.imprecision[rows], NOISE_IN_SCORES / weight[rows])
        fit = fit_scores(scores, labels, start, neighbours, imprecision)
        own, near = np.eye(len(neighbours))[labels], neighbours[labels]
        faultless = fit_scores(scores, labels, own, neighbours, imprecision, faults=False)
        # The study as a whole must show that some label is wrong, at odds that `alpha` sets.
        evidence = (fit.log_likelihood - faultless.log_likelihood) * self.classes.independence
        any_wrong = expit(2 * (evidence - ndtri(alpha) ** 2 / 2))
        far, adjacent = fit.membership * ((own == 0) & ~near), fit.membership * self.classes.neighbours[labels]
        resembled = np.where(adjacent.sum(axis=1) > 0.5, adjacent.argmax(axis=1), -1)
        wrong, other = far.sum(axis=1) * any_wrong, far.argmax(axis=1)
        _share_doubt_between_pairs(labels, wrong, other)
        return LabelEvidence(rows, scores, wrong, other, resembled, fit.log_ratio)


def _share_doubt_between_pairs(labels: Ints, wrong: Floats, other: Ints) -> None:
    """Two groups of two that traded a sample look the same whichever two were traded, so all four are in doubt."""
    pairs = np.bincount(labels) == 2
    moves = {(labels[each], other[each]) for each in np.flatnonzero(wrong > 0.5) if pairs[labels[each]]}
    for own, fitting in moves:
        if (fitting, own) in moves:
            wrong[labels == own], other[labels == own] = np.nextafter(0.5, 1), fitting
