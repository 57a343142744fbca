import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_ind
from sklearn.metrics import roc_auc_score

import samplesift as ss

SEVEN = ["N36", "N8", "N34", "N2", "T2", "T37", "T6"]


def test_colon_reproduces_table_4(cohort, data_dir):
    colon, published = cohort("colon"), pd.read_csv(data_dir / "papers" / "kadota_table4_genes.tsv", sep="\t")
    assert published["samples"].nunique() == 2
    for samples, table in published.groupby("samples"):
        ss.tl.rank_genes(colon, "label", exclude=None if samples == "all" else SEVEN)
        np.testing.assert_allclose(colon.var["snr_score"].iloc[table["gene_serial"] - 1], table["snr"], atol=0.005)


def plain_score(a, b, method):
    a, b = a[~np.isnan(a)], b[~np.isnan(b)]
    if method == "snr":
        return (a.mean() - b.mean()) / (a.std(ddof=1) + b.std(ddof=1))
    if method == "t":
        return ttest_ind(a, b, equal_var=False).statistic
    return 2 * roc_auc_score(np.r_[np.ones(len(a)), np.zeros(len(b))], np.r_[a, b]) - 1


@pytest.mark.filterwarnings("ignore::samplesift.SiftWarning")
@given(st.integers(0, 10**6), st.sampled_from(["snr", "t", "auc"]), st.integers(2, 3))
def test_scores_agree_with_the_plain_formulas_over_observed_values(seed, method, n_groups):
    adata = ss.datasets.simulate([6, 7, 5][:n_groups], 12, scale="log", rng=seed)
    adata.X = adata.X.round(1)
    adata.X[[0, 7, 8], [0, 3, 3]] = np.nan
    ss.tl.rank_genes(adata, "condition", method=method)
    codes = adata.obs["condition"].cat.codes.to_numpy()
    plain = np.array([[plain_score(g[codes == c], g[codes != c], method) for c in range(n_groups)] for g in adata.X.T])
    if n_groups == 2:
        np.testing.assert_allclose(adata.var[f"{method}_score"], plain[:, 0], atol=1e-9)
    else:
        np.testing.assert_allclose(adata.varm[f"{method}_scores"], plain, atol=1e-9)
        np.testing.assert_allclose(adata.var[f"{method}_score"].abs(), np.abs(plain).max(axis=1), atol=1e-9)
    by_rank = adata.var.sort_values(f"{method}_rank")[f"{method}_score"].abs()
    assert (np.diff(by_rank) < 1e-8).all()


@pytest.mark.parametrize("scale", ["counts", "linear", "log"])
def test_excluding_samples_is_the_same_as_removing_them(scale):
    adata = ss.datasets.simulate(6, 300, scale=scale)
    without = ss.tl.rank_genes(adata[2:], "condition", copy=True)
    adata.obs["skip"] = ["yes", "TRUE"] + ["no"] * 9 + [None]
    for exclude in ("skip", ["S01", "S02"]):
        ss.tl.rank_genes(adata, "condition", exclude=exclude)
        np.testing.assert_allclose(adata.var["snr_score"], without.var["snr_score"], atol=1e-9)


def test_a_gene_with_no_noise_in_either_group_ranks_first_with_a_finite_score():
    adata = ss.datasets.simulate(4, 50, scale="log", n_outliers=0, n_mislabeled=0)
    adata.X[:, 7] = np.repeat([9.0, 1.0], 4)
    ss.tl.rank_genes(adata, "condition")
    assert adata.var["snr_rank"].iloc[7] == 1
    assert 0 < adata.var["snr_score"].iloc[7] < np.inf


def test_a_group_of_one_borrows_the_spread_of_the_rest():
    adata = ss.datasets.simulate([1, 6], 50, scale="log", n_outliers=0, n_mislabeled=0)
    ss.tl.rank_genes(adata, "condition")
    rest = adata.X[1:]
    np.testing.assert_allclose(adata.var["snr_score"], (adata.X[0] - rest.mean(0)) / (2 * rest.std(0, ddof=1)))


@pytest.mark.parametrize(("tool", "key"), [(ss.tl.rank_genes, "snr"), (ss.tl.audit, "sift")])
def test_scanpy_draws_the_ranking(tool, key):
    import matplotlib as mpl
    import scanpy as sc

    mpl.use("Agg")
    adata = ss.datasets.simulate(6, 300)
    tool(adata, "condition")
    axes = sc.pl.rank_genes_groups(adata, key=key, n_genes=3, show=False)
    scores = adata.var["snr_score" if key == "snr" else "sift_gene_score"]
    assert [axis.texts[0].get_text() for axis in axes] == [scores.idxmax(), scores.idxmin()]
