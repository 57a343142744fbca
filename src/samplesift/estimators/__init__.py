"""The papers' methods as scikit-learn estimators. `X` is samples by genes, on a log scale, with no missing values."""

from samplesift.estimators._aicous import AICOUS
from samplesift.estimators._mfmw import MFMWClassifier
from samplesift.estimators._voting import SNRSelector, WeightedVotingClassifier

__all__ = ["AICOUS", "MFMWClassifier", "SNRSelector", "WeightedVotingClassifier"]
