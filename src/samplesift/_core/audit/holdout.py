"""Classify held-out samples from several choices of training samples."""

import numpy as np

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.audit.classifier import Classifier, deal_folds
from samplesift._core.audit.design import Design
from samplesift._core.audit.reference import read_reference, stream_profiles
from samplesift._core.matrix import LogMatrix

INNER_FOLDS = 5


def classify_held_out(
    matrix: LogMatrix, totals: Floats, design: Design, train: Ints, left_out: list[Bools], test: Ints
) -> Ints:
    """For each mask of samples to leave out of `train`, the groups predicted for the ascending rows `test`."""
    panels, reference = read_reference(matrix, totals, train, design)
    one_hot, rules = np.eye(design.groups.max() + 1), {}
    kept = [(~mask[reference.rows]).tobytes() for mask in left_out]
    for key in set(kept):
        training = reference.take(np.frombuffer(key, bool))
        training = training if len(training.rows) >= 3 else reference
        labels = design.groups[training.rows]
        classifier = Classifier(training.markers, design.nuisance(training.rows), panels.marker_scale)
        folds = deal_folds(labels, np.arange(len(labels)), 0, INNER_FOLDS)
        classifier.out_of_fold(one_hot[labels], np.ones(len(labels)), folds)
        rules[key] = classifier.rules()
    predicted = []
    for profiles in stream_profiles(panels, test):
        nuisance = design.nuisance(profiles.rows)
        scores = [np.sum([rule(profiles.markers, nuisance) for rule in rules[key]], axis=0) for key in kept]
        predicted.append(np.argmax(scores, axis=2))
    return np.hstack(predicted)
