"""Checks of numeric arguments."""

from numbers import Real
from typing import Any

from samplesift._errors import SiftError


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """Refuse anything but a whole number of at least `least`. R sends 1000 as 1000.0, so that is one too."""
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value).is_integer() or value < least:
        raise SiftError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    return int(float(value))
