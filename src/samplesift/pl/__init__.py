"""Pictures: each takes `ax` and returns it."""

from samplesift.pl._papers import aicous_search, removal_accuracy, removal_distinction, removal_errors

__all__ = [
    "aicous_search",
    "removal_accuracy",
    "removal_distinction",
    "removal_errors",
]
