"""R's vectors, factors, lists and data frames as NumPy's and pandas'."""

from typing import Any

import numpy as np
import pandas as pd

from samplesift.r._wire import DOUBLE, INTEGER, LIST, LOGICAL, STRINGS, Vector

NA_INTEGER = -(2**31)


def from_r(value: Vector | None) -> Any:
    """Convert any plain R value. A vector of length one is a scalar, unless it is wrapped in `I()`."""
    if value is None:
        return None
    if value.inherits("data.frame"):
        return _table(value)
    if value.kind == LIST:
        named = "names" in value.attributes
        return {name: from_r(item) for name, item in value.items()} if named else [from_r(v) for v in value.data]
    if "dim" in value.attributes:
        return _array(value)
    values = column(value)
    if "names" in value.attributes:
        return pd.Series(values, index=value.attribute("names"))
    return values.tolist()[0] if len(values) == 1 and not value.inherits("AsIs") else values


def column(value: Vector) -> Any:
    """Convert an atomic vector. Integers and logicals with an NA take pandas' nullable types."""
    if value.kind == STRINGS:
        return np.array(value.data, dtype=object)
    if value.inherits("factor"):
        levels = ["<NA>" if level is None else level for level in value.attribute("levels")]
        codes = np.maximum(value.data, 0) - 1
        return pd.Categorical.from_codes(codes, levels, ordered=value.inherits("ordered"))
    if value.inherits("Date"):
        return pd.to_datetime(numbers(value), unit="D").date
    if value.inherits("POSIXct"):
        zone = (value.attribute("tzone") or [""])[0]
        return pd.to_datetime(numbers(value), unit="s", utc=True).tz_convert(zone or None).array
    if value.kind == DOUBLE:
        return numbers(value)
    values, missing = value.data.astype(bool if value.kind == LOGICAL else np.int64), value.data == NA_INTEGER
    if not missing.any():
        return values
    return (pd.arrays.IntegerArray if value.kind == INTEGER else pd.arrays.BooleanArray)(values, missing)


def numbers(value: Vector) -> Any:
    """Copy numbers into a plain array, of floats if there is an NA."""
    values = value.data.astype(bool) if value.kind == LOGICAL else value.data.copy()
    missing = np.isnan(values) if value.kind == DOUBLE else value.data == NA_INTEGER
    # R's NA is a signalling NaN, which fmax does not skip and arithmetic warns about.
    return np.where(missing, np.nan, values) if missing.any() else values


def frame(columns: Vector, index: Any) -> pd.DataFrame:
    """Convert a named list of columns, whose names may repeat."""
    table = pd.DataFrame(dict(enumerate(map(column, columns.data))), index=index)
    table.columns = pd.Index([name or "" for name, _ in columns.items()])
    return table


def _table(value: Vector) -> Any:
    rows = value.attributes["row.names"]
    automatic = rows.kind == INTEGER and (not len(rows.data) or rows.data[0] == NA_INTEGER)
    index = pd.RangeIndex(abs(rows.data[1]) if len(rows.data) else 0) if automatic else pd.Index(column(rows))
    if "index" in value.attributes:
        index = pd.Index(column(value.attributes["index"]))
    table = frame(value, index.rename(from_r(value.attributes.get("index.name"))))
    return table.to_records(index=False) if "records" in value.attributes else table


def _array(value: Vector) -> Any:
    values = column(value) if value.kind == STRINGS else numbers(value)
    array = values.reshape(tuple(value.attribute("dim")), order="F")
    if array.ndim == 2 and (names := value.attribute("dimnames")) and names[1] is not None:
        return pd.DataFrame(array, index=names[0] and names[0].data, columns=names[1].data)
    return array
