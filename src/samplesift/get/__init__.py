"""Stored results as tables."""

from samplesift.get._audit import audit_accuracy, checks, flagged, subjects, top_genes, unassessed
from samplesift.get._papers import aicous_search, mfmw_check, mfmw_genes, mfmw_rounds, mfmw_votes, removal_curves

__all__ = [
    "aicous_search",
    "audit_accuracy",
    "checks",
    "flagged",
    "mfmw_check",
    "mfmw_genes",
    "mfmw_rounds",
    "mfmw_votes",
    "removal_curves",
    "subjects",
    "top_genes",
    "unassessed",
]
