"""Tools: each takes a study and writes its results into it."""

from samplesift.tl._aicous import aicous
from samplesift.tl._rank_genes import rank_genes

__all__ = [
    "aicous",
    "rank_genes",
]
