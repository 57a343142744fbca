"""Answer the R package, which calls `serve` through reticulate."""

import logging
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from logging.handlers import BufferingHandler
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import samplesift
from samplesift._errors import SiftError, SiftWarning
from samplesift.r._from_r import from_r
from samplesift.r._studies import Fetch, RStudy, whole_study
from samplesift.r._to_r import to_r
from samplesift.r._wire import serialize, unserialize


def serve(message: Any, fetch: Fetch, objects: dict[str, Any]) -> bytearray:
    """Run one request. Notes, warnings and errors travel in the reply, for R to signal as its own conditions.

    `objects` are the arguments that were Python objects already, such as a scikit-learn classifier.
    """
    reply: dict[str, Any] = {}
    with _notes() as notes, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SiftWarning)
        try:
            reply["value"] = to_r(_answer(dict(unserialize(message).items()), fetch, objects))
        except SiftError as error:
            reply["error"] = str(error)
        except ImportError as error:
            reply["missing"] = str(error)
        except Exception as error:
            reply.update(error=f"{type(error).__name__}: {error}", traceback=traceback.format_exc())
    reply.update(notes=[note.getMessage() for note in notes], warnings=[str(each.message) for each in caught])
    return serialize(to_r(reply))


def _answer(request: dict[str, Any], fetch: Fetch, objects: dict[str, Any]) -> Any:
    name = from_r(request["name"])
    function = attrgetter(name)(samplesift)
    arguments = {key: _argument(value) for key, value in (from_r(request["arguments"]) or {}).items()} | objects
    if request["study"] is None:
        return whole_study(function(**arguments))
    study = RStudy(request["study"], fetch)
    if name.startswith("tl."):
        return study.annotated(function, **arguments)
    if name.startswith("get."):
        return function(study.to_anndata([]), **arguments)
    adata = study.to_anndata(study.layers_used())
    if name.startswith("pl."):
        return _draw(function, adata, arguments, **from_r(request["canvas"]))
    function(adata, **arguments)
    return None


def _argument(value: Any) -> Any:
    """R writes 50 where Python wants an int, and a vector where it wants a list."""
    if isinstance(value, dict):
        return {key: _argument(item) for key, item in value.items()}
    if isinstance(value, list | np.ndarray | pd.Series | pd.api.extensions.ExtensionArray):
        return [_argument(item) for item in (value if isinstance(value, list) else value.tolist())]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _draw(plot: Any, adata: Any, arguments: dict[str, Any], file: str, width: float, height: float, dpi: float) -> None:
    from matplotlib.figure import Figure  # not pyplot, which would look for a screen

    figure, picture = Figure(figsize=(width, height), layout="constrained"), BytesIO()
    kind, kinds = Path(file).suffix[1:].lower(), figure.canvas.get_supported_filetypes()
    if kind not in kinds:
        raise SiftError(f"The file's name must end in a picture format, such as .png, .pdf or .svg: {file}")
    plot(adata, ax=figure.add_subplot(), **arguments)
    figure.savefig(picture, format=kind, dpi=dpi)  # a picture that fails half way must not replace a good one
    try:
        Path(file).write_bytes(picture.getvalue())
    except OSError as error:
        raise SiftError(f"Cannot write {file}: {error.strerror}. Choose another place.") from None


@contextmanager
def _notes() -> Iterator[list[logging.LogRecord]]:
    logger, handler = logging.getLogger("samplesift"), BufferingHandler(capacity=2**31)
    level, propagate = logger.level, logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate
