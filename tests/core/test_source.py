from unittest.mock import patch

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from samplesift._core import source

VALUES = np.random.default_rng(0).poisson(1, (60, 12)).astype(float)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
@given(st.sets(st.integers(0, 59)), st.integers(1, 60), st.integers(4, 12))
def test_any_rows_come_back_in_order_from_any_chunks(kind, wanted, height, width):
    rows = np.array(sorted(wanted), int)
    stored = da.from_array(VALUES, chunks=(height, width)).map_blocks(kind, meta=kind(VALUES[:0, :0]))
    with patch.multiple(source, STORED_READ_VALUES=100, BLOCK_VALUES=40):
        blocks = list(source.RowSource(stored).blocks(rows))
    assert [row for numbers, _ in blocks for row in numbers] == list(rows)
    assert np.array_equal(np.vstack([VALUES[:0], *(block for _, block in blocks)]), VALUES[rows])


def test_a_read_that_fails_is_raised_to_the_caller():
    def unreadable(block):
        raise OSError("chunk is damaged")

    stored = da.from_array(VALUES).map_blocks(unreadable, meta=VALUES[:0])
    with pytest.raises(OSError, match="chunk is damaged"):
        list(source.RowSource(stored).blocks(np.arange(60)))
