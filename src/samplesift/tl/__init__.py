"""Tools: each takes a study and writes its results into it."""

from samplesift.tl._aicous import aicous
from samplesift.tl._audit import audit
from samplesift.tl._evaluate_audit import evaluate_audit
from samplesift.tl._evaluate_removal import evaluate_removal
from samplesift.tl._mfmw import mfmw
from samplesift.tl._rank_genes import rank_genes
from samplesift.tl._specific_genes import specific_genes

__all__ = [
    "aicous",
    "audit",
    "evaluate_audit",
    "evaluate_removal",
    "mfmw",
    "rank_genes",
    "specific_genes",
]
