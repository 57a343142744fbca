import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

import samplesift as ss
from samplesift._core import aicous as core


def outliers(adata, **options):
    ss.tl.aicous(adata, "label", **options)
    return set(adata.obs_names[adata.obs["aicous_outlier"]])


def test_colon_reproduces_tables_1_and_2(cohort, data_dir):
    colon = cohort("colon")
    assert outliers(colon) == {"N36", "N8", "N34", "N2", "T2", "T37", "T6"}
    distances = pd.read_csv(data_dir / "papers" / "kadota_table1_distances.tsv", sep="\t", index_col=0)["distance"]
    np.testing.assert_allclose(colon.obs["aicous_distance"][distances.index], distances, atol=0.001)
    published = pd.read_csv(data_dir / "papers" / "kadota_table2_search.tsv", sep="\t")
    both = published.merge(colon.uns["aicous"]["search"], on=["group", "n_outliers"])
    assert (len(distances), len(both)) == (62, 33)
    np.testing.assert_allclose(both["u_y"], both["u_x"], atol=0.03)


def test_euclidean_colon_and_leukemia(cohort):
    assert outliers(cohort("colon"), metric="euclidean") == {"N9", "N12"}
    assert outliers(cohort("leukemia")) == {"21", "64"}


def plain_search(values, metric):
    """The method as it reads, on the whole distance matrix."""
    values = rankdata(values, axis=1) if metric == "spearman" else values
    d = cdist(values, values, "euclidean" if metric == "euclidean" else "correlation")
    total = len(d)
    distance = d.sum(axis=1) / (total - 1)
    order = np.argsort(-distance)
    d, u = d[np.ix_(order, order)], []
    for s in range(total // 2 + 1):
        scores = np.array([d[r, min(r, s) + 1 :].mean() for r in range(total)]) if s else distance[order]
        sigma, n = ((scores - scores.mean()) / scores.std(ddof=1))[s:].std(), total - s
        u.append(n * math.log(sigma) + math.sqrt(2) * s * math.log(math.factorial(n)) / n)
    return distance, u, order[: np.argmin(u)]


@given(st.integers(0, 10**6), st.integers(5, 30), st.sampled_from(["pearson", "spearman", "euclidean"]), st.booleans())
def test_agrees_with_the_plain_method_in_one_tile_or_many(seed, n, metric, tiled):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=60) + rng.normal(size=(n, 60)) * rng.uniform(0.3, 1, (n, 1))
    with pytest.MonkeyPatch.context() as patch:
        if tiled:
            patch.setattr(core, "TILE_VALUES", 1)
            patch.setattr(core, "FEWEST_IN_TILE", 4)
        found = core.search(values.__getitem__, n, 60, metric)
    distance, u, named = plain_search(values, metric)
    np.testing.assert_allclose(found.distance, distance, atol=1e-10)
    np.testing.assert_allclose(found.u, u, atol=1e-5)
    assert set(found.outliers) == set(named)


def test_groups_under_four_are_not_assessed():
    adata = ss.datasets.simulate([6, 3, 2, 1], 200, n_outliers=0, n_mislabeled=0)
    with pytest.warns(ss.SiftWarning, match="group2, group3, group4"):
        ss.tl.aicous(adata, "condition")
    assert adata.obs["aicous_distance"].notna().tolist() == [True] * 6 + [False] * 6
    assert not adata.obs["aicous_outlier"][6:].any()
    assert set(adata.uns["aicous"]["search"]["group"]) == {"group1"}


def test_identical_samples_have_no_outlier():
    adata = ss.datasets.simulate(5, 200, scale="log")
    adata.X[:5] = adata.X[0]
    ss.tl.aicous(adata, "condition")
    assert not adata.obs["aicous_outlier"][:5].any()
