"""Run the R package's own bridge code (R/bridge-*.R) in rpy2's R, where the package need not be installed."""

import logging
import shutil
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from samplesift._errors import SiftError, SiftWarning
from samplesift.r._from_r import from_r
from samplesift.r._studies import RStudy
from samplesift.r._to_r import to_r
from samplesift.r._wire import serialize, unserialize

logger = logging.getLogger("samplesift")

WHICH_RPY2 = "pip install rpy2, or for R before 4.5, pip install 'rpy2==3.5.17'"


def study_of(data: Any, *, whole: bool = False) -> RStudy:
    """Open an R container; `whole` also brings what no analysis needs."""
    rinterface = _rinterface()
    if not isinstance(data, rinterface.Sexp):
        raise SiftError(f"Expected an R object from rpy2, not {type(data).__name__}.")
    description = call(".describeWhole" if whole else ".describe", data)
    fetch = call(".fetcher", data)
    return RStudy(received(description), lambda assay, first: _bytes(fetch(assay, first)))


def call(name: str, *arguments: Any) -> Any:
    """Call a function of the bridge, and signal its conditions as Python's."""
    value, conditions = _bridge()[".withConditions"](_bridge()[name], *arguments)
    told = from_r(unserialize(_bytes(conditions)))
    for text in told["notes"]:
        logger.info(text)
    for text in told["warnings"]:
        warnings.warn(text, SiftWarning, stacklevel=4)
    for text in told["error"]:
        raise SiftError(text)
    return value


def sent(value: Any) -> Any:
    """Make a Python value an R object."""
    rinterface, message = _rinterface(), memoryview(serialize(to_r(value)))
    return rinterface.baseenv["unserialize"](rinterface.ByteSexpVector.from_memoryview(message))


def received(plain: Any) -> Any:
    """Read an R object that holds only plain data."""
    return unserialize(_bytes(call(".serialize", plain)))


def wrapped(value: Any) -> Any:
    """Give an R object rpy2's usual class, whichever converter the caller has switched on."""
    from rpy2 import robjects

    with robjects.default_converter.context() as converter:
        return converter.rpy2py(value)


def _bytes(raw: Any) -> bytes:
    return np.asarray(raw).tobytes()


@cache
def _bridge() -> Any:
    base, here = _rinterface().baseenv, Path(__file__).resolve().parent
    folder = here / "R" if (here / "R").is_dir() else here.parents[2] / "R"  # a wheel, or a checkout
    bridge = base["new.env"](parent=base["baseenv"]())
    for file in sorted(folder.glob("bridge-*.R")):
        base["sys.source"](str(file), bridge)
    return bridge


@cache
def _rinterface() -> Any:
    try:
        from rpy2 import rinterface, robjects  # noqa: F401  (importing robjects starts R)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) or shutil.which("R") is None:
            raise SiftError(f"This needs R on the PATH, and rpy2: {WHICH_RPY2}. ({error})") from None
        raise SiftError(f"This rpy2 cannot start this R. Install one that suits it: {WHICH_RPY2}. ({error})") from None
    return rinterface
