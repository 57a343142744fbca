"""What samplesift raises and warns with, and how it lists names in a message."""

from collections.abc import Iterable


class SiftError(ValueError):
    """Input that samplesift cannot use. The message names the cause and the fix."""


class SiftWarning(UserWarning):
    """Something was left out, filled in or is at risk, and the result still stands."""


def listing(names: Iterable[object], most: int = 6) -> str:
    """Join names for a message, cutting a long list short."""
    texts = [str(name) for name in names]
    shown = ", ".join(texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most} more"


def counted(number: int, noun: str) -> str:
    """Give `1 gene` or `2,000 genes`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
