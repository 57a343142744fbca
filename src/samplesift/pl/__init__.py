"""Pictures: each takes `ax` and returns it."""

from samplesift.pl._audit import audit_accuracy, correlation, damage_signs, sample_genes, sample_map, top_genes
from samplesift.pl._papers import aicous_search, removal_accuracy, removal_distinction, removal_errors

__all__ = [
    "aicous_search",
    "audit_accuracy",
    "correlation",
    "damage_signs",
    "removal_accuracy",
    "removal_distinction",
    "removal_errors",
    "sample_genes",
    "sample_map",
    "top_genes",
]
