"""Values cross to a real R and back unchanged."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samplesift.r._embedded import call, received, sent
from samplesift.r._from_r import from_r

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=5)
CELLS = {
    "Int64": st.integers(-(2**31) + 1, 2**31 - 1),
    "boolean": st.booleans(),
    "float64": st.floats(),
    "object": TEXT,
    "category": st.sampled_from(["b", "NA", "é"]),
}


def there_and_back(value):
    return from_r(received(call(".plain", sent(value))))


@given(data=st.data(), size=st.integers(0, 4))
def test_tables(r, data, size):
    def column(cells):
        return data.draw(st.lists(cells, min_size=size, max_size=size))

    table = pd.DataFrame({kind: pd.Series(column(st.none() | cells), dtype=kind) for kind, cells in CELLS.items()})
    table.index = pd.Index(column(st.sampled_from(["1", "2", "a", "a.1"])), dtype=object, name="sample")
    back = there_and_back(table)
    assert list(back.index) == list(table.index)
    assert back.index.name == "sample"
    pd.testing.assert_frame_equal(
        back.astype(table.dtypes).reset_index(drop=True), table.reset_index(drop=True), check_exact=True
    )


@given(st.recursive(TEXT | st.booleans() | st.integers(-9, 9) | st.floats(), lambda item: st.dictionaries(TEXT, item)))
def test_nested_records(r, value):
    np.testing.assert_equal(there_and_back({"item": value}), {"item": value})


@pytest.mark.parametrize(
    "array", [np.array(["a"], object), np.array([], object), np.array([1]), np.arange(6.0).reshape(1, 2, 3)]
)
def test_arrays_keep_their_shape(r, array):
    np.testing.assert_array_equal(there_and_back(array), array, strict=True)


def test_r_sees_its_own_types(r):
    value = {
        "big": 2**40,
        "gap": np.nan,
        "flags": pd.array([True, None]),
        "rank": pd.Categorical(["b", None], ["b", "a"]),
    }
    expected = "list(big = 2^40, gap = NA_real_, flags = c(TRUE, NA), rank = factor(c('b', NA), c('b', 'a')))"
    assert r(f"identical(value, {expected})", value=sent(value))[0]
