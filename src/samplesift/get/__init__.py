"""Stored results as tables."""

from samplesift.get._papers import aicous_search, mfmw_check, mfmw_genes, mfmw_rounds, mfmw_votes, removal_curves

__all__ = [
    "aicous_search",
    "mfmw_check",
    "mfmw_genes",
    "mfmw_rounds",
    "mfmw_votes",
    "removal_curves",
]
