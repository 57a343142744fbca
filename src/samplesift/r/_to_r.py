"""NumPy's and pandas' values as R's vectors, factors, lists and data frames."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from anndata.utils import make_index_unique
from scipy import sparse

from samplesift.r._from_r import NA_INTEGER
from samplesift.r._wire import DOUBLE, INTEGER, LIST, LOGICAL, STRINGS, Vector

NA_REAL_BITS = 0x7FF0_0000_0000_07A2


def to_r(value: Any) -> Vector | None:
    """Convert a value so that `from_r` gives it back. NaN becomes NA. Raises TypeError where R has no such thing."""
    if value is None or isinstance(value, Vector):
        return value
    if isinstance(value, pd.DataFrame):
        return _table(value)
    if isinstance(value, Mapping):
        return Vector(LIST, [to_r(item) for item in value.values()], {"names": strings(value)})
    if isinstance(value, pd.Series):
        return _with(column(value), names=strings(value.index))
    if sparse.issparse(value):
        held = sparse.csc_array(value, copy=True)
        held.sum_duplicates()
        slots = {"i": held.indices, "p": held.indptr, "x": held.data.astype(float), "dims": np.array(held.shape)}
        return Vector(LIST, list(map(column, slots.values())), {"names": strings(slots), "class": strings(["siftCsc"])})
    if isinstance(value, np.ndarray) and value.dtype.names:
        return _with(_table(pd.DataFrame(value)), records=column([True]))
    if isinstance(value, np.ndarray) and value.ndim > 1:
        return _with(column(value.ravel(order="F")), dim=column(value.shape))
    if isinstance(value, list | tuple) and not all(map(pd.api.types.is_scalar, value)):
        return Vector(LIST, [to_r(item) for item in value])
    if pd.api.types.is_scalar(value) or getattr(value, "ndim", None) == 0:
        return column(np.atleast_1d(value))
    if isinstance(value, list | tuple | np.ndarray | pd.Index | pd.api.extensions.ExtensionArray):
        vector = column(value)
        classes = ["AsIs", *(vector.attribute("class") or [])]
        return _with(vector, **{"class": strings(classes)}) if len(value) == 1 else vector
    raise TypeError(f"R has no counterpart of {type(value).__name__}")


def column(values: Any) -> Vector:
    """Convert one dimension of values, of any of pandas' types."""
    series = pd.Series(values)
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy(np.int32)
        classes = strings(["ordered", "factor"] if series.cat.ordered else ["factor"])
        attributes = {"levels": strings(series.cat.categories), "class": classes}
        return Vector(INTEGER, np.where(codes < 0, NA_INTEGER, codes + 1), attributes)
    kind = pd.api.types.infer_dtype(series, skipna=True)
    if kind == "boolean" or (kind == "integer" and series.dropna().between(NA_INTEGER + 1, -NA_INTEGER - 1).all()):
        whole = series.astype("Int32").to_numpy(np.int32, na_value=NA_INTEGER) if series.hasnans else series.to_numpy()
        return Vector(LOGICAL if kind == "boolean" else INTEGER, whole)
    if kind in ("integer", "floating", "mixed-integer-float"):
        numbers = series.to_numpy(np.float64, na_value=np.nan, copy=True)
        numbers.view(np.uint64)[np.isnan(numbers)] = NA_REAL_BITS
        return Vector(DOUBLE, numbers)
    if kind in ("date", "datetime", "datetime64"):
        seconds = (pd.to_datetime(series, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
        if kind == "date":
            return _with(column(seconds / 86400), **{"class": strings(["Date"])})
        zone = strings([getattr(series.dtype, "tz", "UTC")])
        return _with(column(seconds), **{"class": strings(["POSIXct", "POSIXt"]), "tzone": zone})
    return Vector(STRINGS, [None if gap else str(text) for text, gap in zip(series, series.isna(), strict=True)])


def strings(texts: Iterable[Any]) -> Vector:
    return Vector(STRINGS, [str(text) for text in texts])


def _table(table: pd.DataFrame) -> Vector:
    if isinstance(table.index, pd.MultiIndex):
        table = table.reset_index()
    index, attributes = table.index, {"names": strings(table.columns), "class": strings(["data.frame"])}
    if index.equals(pd.RangeIndex(len(index))):
        attributes["row.names"] = Vector(INTEGER, [NA_INTEGER, -len(index)] if len(index) else [])
    else:
        attributes["row.names"] = strings(make_index_unique(index.astype(str), join="."))
        if index.has_duplicates or index.inferred_type != "string":  # row names cannot hold these
            attributes["index"] = column(index)
    if index.name is not None:
        attributes["index.name"] = strings([index.name])
    return Vector(LIST, [column(values) for _, values in table.items()], attributes)


def _with(vector: Vector, **attributes: Vector) -> Vector:
    return replace(vector, attributes={**vector.attributes, **attributes})
