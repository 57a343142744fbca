"""Studies beyond the reference set, which stream past the fitted models."""

import anndata as ad
import numpy as np
import pandas as pd
import pytest

import samplesift as ss


@pytest.fixture(scope="module")
def large():
    faults = {"n_outliers": 12, "n_mislabeled": 12, "n_mixtures": 4, "n_duplicates": 4}
    return ss.datasets.simulate([700, 300, 100], 1000, **faults)


def test_every_kind_of_fault_is_found(large):
    obs = ss.tl.audit(large, "condition", copy=True).obs
    twins = obs["twin"] != ""
    assert obs["sift_verdict"].tolist() == obs["fault"].tolist()
    assert obs["sift_partner"][twins].tolist() == obs["twin"][twins].tolist()


def test_batches_and_subjects_carry_over_to_streamed_samples():
    rng = np.random.default_rng(0)
    adata = ss.datasets.simulate(450, 1000, scale="log", n_outliers=0, n_mislabeled=0)
    subject, batch = np.arange(900) // 3, rng.integers(6, size=900)
    adata.X += rng.normal(0, 0.35, (300, 1000))[subject] + rng.normal(0, 0.7, (6, 1000))[batch]
    subject[[5, 200]] = subject[[200, 5]]
    adata.obs["subject"], adata.obs["batch"] = subject, batch
    adata.obs.iloc[600:603, 0] = "control"
    ss.tl.audit(adata, "condition", subject="subject", batch="batch")
    expected = dict.fromkeys(["S006", "S201"], "subject_mismatch") | dict.fromkeys(
        ["S601", "S602", "S603"], "mislabeled"
    )
    assert ss.get.flagged(adata)["verdict"].to_dict() == expected


@pytest.mark.filterwarnings("ignore")
def test_a_zarr_store_on_a_cluster_gives_the_results_of_memory(large, tmp_path):
    from dask.distributed import Client, LocalCluster, get_task_stream

    large.write_zarr(tmp_path / "study.zarr", chunks=(200, 1000))
    expected = ss.tl.audit(ad.read_zarr(tmp_path / "study.zarr"), "condition", copy=True)
    stored = ss.read(tmp_path / "study.zarr", backed=True)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster), get_task_stream() as tasks:
        ss.tl.audit(stored, "condition")
    assert tasks.data
    assert not isinstance(stored.X, np.ndarray)
    for slot in ("obs", "var"):
        pd.testing.assert_frame_equal(
            *(getattr(each, slot).filter(like="sift") for each in (stored, expected)), atol=1e-5
        )


def test_outliers_are_found_among_more_samples_than_genes():
    adata = ss.datasets.simulate(600, 300, n_outliers=12, n_mislabeled=0)
    ss.tl.audit(adata, "condition")
    assert adata.obs["sift_verdict"].tolist() == adata.obs["fault"].tolist()
