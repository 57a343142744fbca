"""Neither order, names, storage nor workers may change a result."""

import os
import warnings
from functools import partial
from pathlib import Path

import anndata as ad
import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import samplesift as ss

pytestmark = pytest.mark.filterwarnings("ignore::samplesift.SiftWarning")


def analysed(adata, **options):
    adata = adata.copy()
    ss.tl.evaluate_removal(adata, "condition", exclude=["S02", "S09"], n_subsets=30, **options)
    ss.tl.mfmw(adata, "condition", n_filtered=20, **options)
    return adata


def assert_same(ours, theirs, check_exact=True):
    theirs = theirs[ours.obs_names, ours.var_names].copy()
    equal = partial(pd.testing.assert_frame_equal, check_exact=check_exact, check_categorical=False, check_dtype=False)
    fields = "removal|mfmw_(outlier|confirmed|round|status|count|rank|selected)"
    equal(ours.obs.filter(regex=fields), theirs.obs.filter(regex=fields))
    equal(ours.var.filter(regex=fields), theirs.var.filter(regex=fields))
    equal(ours.obsm["removal_knn_error"], theirs.obsm["removal_knn_error"])
    for table in (ss.get.removal_curves, ss.get.mfmw_check):
        equal(table(ours), table(theirs))


@pytest.fixture(scope="module")
def study():
    return ss.datasets.simulate([8, 7], 300, effect=0.8)


@pytest.fixture(scope="module")
def in_memory(study):
    return analysed(study, n_jobs=1)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.sampled_from([[8, 7], [6, 6, 5]]), st.sampled_from(["counts", "log"]))
def test_order_and_group_names_change_nothing(seed, sizes, scale):
    adata = ss.datasets.simulate(sizes, 150, scale=scale, effect=0.8, rng=seed)
    adata.X = adata.X.round()  # ties, which order could otherwise break
    adata.X[:, 1::2] = adata.X[:, ::2]
    random = np.random.default_rng(seed)
    other = adata[random.permutation(adata.n_obs), random.permutation(adata.n_vars)].copy()
    other.obs["condition"] = [f"name {9 - code}" for code in other.obs["condition"].cat.codes]
    assert_same(analysed(adata, scale=scale), analysed(other, scale=scale), check_exact=False)


@given(st.integers(0, 10**6))
def test_order_changes_no_specific_gene(seed):
    adata = ss.datasets.simulate([2] * 9, 100, scale="log", rng=seed)
    adata.X = adata.X.round()
    random = np.random.default_rng(seed)
    other = adata[random.permutation(adata.n_obs), random.permutation(adata.n_vars)].copy()
    other.obs["condition"] = other.obs["condition"].cat.reorder_categories(adata.obs["condition"].cat.categories[::-1])
    ours, theirs = (ss.tl.specific_genes(each, "condition", scale="log", copy=True) for each in (adata, other))
    pd.testing.assert_frame_equal(ours.varm["specific"], theirs.varm["specific"], check_like=True)


def test_missing_values_repeated_names_and_a_backed_file(tmp_path):
    adata = ss.datasets.simulate([6, 6, 6, 6], 150, scale="log", effect=2)
    adata.X[np.random.default_rng(0).random(adata.shape) < 0.03] = np.nan
    adata.X[5] = np.nan
    adata.obs_names = [*adata.obs_names[:-1], "S01"]
    adata.var_names = ["gene"] * adata.n_vars
    adata.write_h5ad(tmp_path / "study.h5ad")
    with pytest.warns(UserWarning, match="not unique"):
        backed = ad.read_h5ad(tmp_path / "study.h5ad", backed="r")
    for each in (adata, backed):
        ss.tl.evaluate_removal(each, "condition", exclude=["S02"], n_subsets=50)
        ss.tl.mfmw(each, "condition", n_filtered=10)
        ss.tl.specific_genes(each, "condition")
    pd.testing.assert_frame_equal(adata.obs, backed.obs)
    pd.testing.assert_frame_equal(adata.var, backed.var)
    assert np.flatnonzero(adata.obs["removal_wv_error"].isna()).tolist() == [5]
    assert ss.get.removal_curves(adata).notna().all(axis=None)


def test_sparse_input(study, in_memory):
    other = study.copy()
    other.X = sparse.csr_matrix(other.X)
    assert_same(in_memory, analysed(other))


@pytest.mark.parametrize(("write", "read"), [("write_h5ad", ad.read_h5ad), ("write_zarr", ad.read_zarr)])
def test_results_survive_a_file(tmp_path, write, read):
    adata = ss.datasets.simulate([5, 5, 6, 5], 150, effect=2, n_outliers=0, n_mislabeled=0)
    adata.obs["condition"] = adata.obs["condition"].cat.rename_categories(["a/b", "$x$", "_index", "é"])
    before = adata.X.copy()
    adata = analysed(adata)
    ss.tl.specific_genes(adata, "condition")
    getattr(adata, write)(tmp_path / "study")
    back = read(tmp_path / "study")
    assert_same(adata, back)
    np.testing.assert_array_equal(back.X, before)
    np.testing.assert_array_equal(back.varm["specific"], adata.varm["specific"])
    assert ss.get.mfmw_votes(back).to_numpy().tolist() == ss.get.mfmw_votes(adata).to_numpy().tolist()


def test_threads(study, in_memory):
    assert_same(in_memory, analysed(study, n_jobs=2))


@pytest.mark.parametrize("backend", ["loky", "multiprocessing"])
def test_the_active_joblib_backend(study, in_memory, backend):
    with joblib.parallel_config(backend=backend, n_jobs=2, max_nbytes=100), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "This process .* is multi-threaded")
        assert_same(in_memory, analysed(study))


def test_work_goes_to_the_active_joblib_backend(study, tmp_path):
    def variance_that_signs_in(values, labels):
        Path(tmp_path, str(os.getpid())).touch()
        return values.var(axis=0)

    with joblib.parallel_config(backend="loky", n_jobs=2):
        ss.tl.mfmw(study, "condition", filters=[variance_that_signs_in], n_filtered=5, copy=True)
    workers = {int(path.name) for path in tmp_path.iterdir()}
    assert workers
    assert os.getpid() not in workers


def test_a_dask_cluster(study, in_memory, lacks):
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        lacks("dask.distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "host": "127.0.0.1"}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(**options, dashboard_address=None, scheduler_kwargs=scheduler) as cluster,
        Client(cluster) as client,
    ):

        def tasks_done():
            return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

        assert_same(in_memory, analysed(study, n_jobs=1))
        assert tasks_done() == 0
        ss.tl.evaluate_removal(study, "condition", exclude=["S02"], copy=True)
        after_removal = tasks_done()
        ss.tl.mfmw(study, "condition", n_filtered=5, copy=True)
        assert tasks_done() > after_removal > 0
        assert_same(in_memory, analysed(study))
        with joblib.parallel_config(backend="dask"):
            assert_same(in_memory, analysed(study))
    assert_same(in_memory, analysed(study))
