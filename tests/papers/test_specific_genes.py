import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samplesift as ss
from samplesift._core.specific import specific_calls

from . import plain


@given(st.integers(0, 10**6), st.integers(4, 40), st.sampled_from([0.25, 0.4, 0.5]))
def test_agrees_with_the_plain_method(seed, n_tissues, max_share):
    random = np.random.default_rng(seed)
    values = random.standard_t(2, (n_tissues, 12)) + 8
    values[random.integers(n_tissues, size=3), [0, 0, 1]] = np.nan
    calls = specific_calls(values, max_share)
    for gene, ours in zip(values.T, calls.T, strict=True):
        seen = ~np.isnan(gene)
        expected = plain.specific(gene[seen], max_share) if seen.sum() >= 4 else 0
        np.testing.assert_array_equal(ours[seen], expected)
        assert not ours[~seen].any()


def test_ties_and_constants():
    values = np.array([[0, 0, 0, 0, 0, 0, 0, 9], [3] * 8, [0, 0, 0, 0, 0, 5, 5, 5], [0.1, 7, 7, 7, 7, 7, 7, 9]]).T
    assert specific_calls(values, 0.25).T.tolist() == [[0] * 7 + [1], [0] * 8, [0] * 8, [-1] + [0] * 6 + [1]]


def test_counts_of_a_gene_expressed_in_one_sample_alone():
    adata = ss.datasets.simulate([1] * 12, 300, n_outliers=0, n_mislabeled=0)
    adata.X[:, :3] = 0
    adata.X[4, 0] = adata.X[[1, 2], 1] = 500
    ss.tl.specific_genes(adata, None)
    assert adata.var["specific_up"][:3].tolist() == ["S05", "S02; S03", ""]
    assert adata.var["specific_n_up"][:3].tolist() == [1, 2, 0]
    assert list(adata.varm["specific"]) == adata.obs_names.tolist()


def test_replicates_are_averaged():
    values, labels = plain.random_study(0, [2, 3, 1, 2, 2, 3, 2, 2, 2], 30)
    adata = ss.tl.specific_genes(plain.annotated(values, labels), "group", scale="log", copy=True)
    means = np.array([values[labels == tissue].mean(axis=0) for tissue in range(9)])
    expected = np.array([plain.specific(gene, 0.25) for gene in means.T])
    np.testing.assert_array_equal(adata.varm["specific"], expected)
    assert adata.var["specific_down"].tolist() == [
        "; ".join(f"g{t}" for t in np.flatnonzero(row < 0)) for row in expected
    ]


@pytest.mark.parametrize(
    ("n_tissues", "max_share", "message"),
    [
        (3, 0.5, "at least 4 tissues"),
        (9, 0.1, "at least 10"),
        (8, 0.6, "max_share"),
        (8, "x", "max_share"),
        (1001, 0.25, "1,001 groups, and the limit is 1,000"),
    ],
)
def test_bad_input_is_refused(n_tissues, max_share, message):
    adata = plain.annotated(*plain.random_study(0, [1] * n_tissues, 5))
    with pytest.raises(ss.SiftError, match=message):
        ss.tl.specific_genes(adata, "group", max_share=max_share, scale="log")


def test_too_many_samples_cannot_each_be_a_tissue():
    adata = plain.annotated(*plain.random_study(0, [1001], 5))
    with pytest.raises(ss.SiftError, match="at most 1,000 tissues"):
        ss.tl.specific_genes(adata, None, scale="log")
