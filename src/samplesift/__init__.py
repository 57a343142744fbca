"""Find the samples of a gene expression study that should not be trusted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from samplesift._errors import SiftError, SiftWarning
from samplesift._version import __version__

if TYPE_CHECKING:
    from samplesift import datasets, estimators, get, io, pl, r, tl
    from samplesift._report import report
    from samplesift.io import read

__all__ = [
    "SiftError",
    "SiftWarning",
    "__version__",
    "datasets",
    "estimators",
    "get",
    "io",
    "pl",
    "r",
    "read",
    "report",
    "tl",
]

_FUNCTION_HOMES = {"read": "io", "report": "_report"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `samplesift --help` pays for no scientific library.
    if name in _FUNCTION_HOMES:
        return getattr(import_module(f"samplesift.{_FUNCTION_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"samplesift.{name}")
    raise AttributeError(f"module 'samplesift' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
