"""The one way in and the one way out: every container gives the same answers, and takes them safely."""

import tracemalloc

import anndata as ad
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import samplesift as ss
from samplesift._core import source

pytestmark = pytest.mark.filterwarnings("ignore::samplesift.SiftWarning")


def run_tools(adata, **options):
    ss.tl.audit(adata, "condition", **options)
    ss.tl.aicous(adata, "condition", **options)
    for method in ("snr", "auc"):
        ss.tl.rank_genes(adata, "condition", method=method, **options)
    return adata


def study():
    return ss.datasets.simulate(8, 400, n_duplicates=1)


def assert_same_results(found, expected):
    for slot in ("obs", "var"):
        pd.testing.assert_frame_equal(getattr(found, slot), getattr(expected, slot), atol=1e-9, check_categorical=False)


def in_memory(convert):
    def build(adata, folder):
        adata.X = convert(adata.X)
        return adata

    return build


def backed(convert):
    def build(adata, folder):
        in_memory(convert)(adata, folder).write_h5ad(folder / "study.h5ad", convert_strings_to_categoricals=False)
        return ad.read_h5ad(folder / "study.h5ad", backed="r")

    return build


def chunked(values):
    import dask.array as da

    return da.from_array(values, chunks=(5, 150))


CONTAINERS = {
    "float32": in_memory(np.float32),
    "int32": in_memory(np.int32),
    "fortran": in_memory(np.asfortranarray),
    "csr": in_memory(sparse.csr_matrix),
    "csc": in_memory(sparse.csc_array),
    "dask": in_memory(chunked),
    "sparse dask": in_memory(lambda values: chunked(values).rechunk((5, -1)).map_blocks(sparse.csr_matrix)),
    "view": lambda adata, _: ad.concat([adata, adata[:2]], merge="same", index_unique=None)[:16],
    "backed": backed(np.asarray),
    "backed csr": backed(sparse.csr_matrix),
    "backed csc": backed(sparse.csc_matrix),
}


@pytest.mark.filterwarnings("ignore:Observation names")
@pytest.mark.parametrize("kind", CONTAINERS)
def test_every_container_gives_the_same_answers_in_blocks_of_any_size(kind, tmp_path, monkeypatch):
    expected = run_tools(study())
    monkeypatch.setattr(source, "BLOCK_VALUES", 1200)
    monkeypatch.setattr(source, "STORED_READ_VALUES", 2800)
    assert_same_results(run_tools(CONTAINERS[kind](study(), tmp_path)), expected)


def test_a_layer_is_used_in_place_of_x_and_neither_changes():
    adata, counts = study(), study().X
    adata.layers["counts"], adata.X = adata.X, np.zeros(adata.shape)
    assert_same_results(run_tools(adata, layer="counts"), run_tools(study()))
    assert (adata.layers["counts"] == counts).all()
    assert not adata.X.any()


def test_a_view_and_a_copy_leave_the_parent_alone():
    parent = run_tools(study())
    before, alpha = parent.obs.copy(), parent.uns["sift"]["params"]["alpha"]
    view = parent[2:]
    ss.tl.audit(view, "condition", alpha=0.01)
    copy = ss.tl.audit(parent, "condition", alpha=0.02, copy=True)
    assert [each.uns["sift"]["params"]["alpha"] for each in (parent, view, copy)] == [alpha, 0.01, 0.02]
    pd.testing.assert_frame_equal(parent.obs, before)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["h5ad", "zarr"])
@pytest.mark.parametrize("faults", [0, 1])
def test_results_survive_writing_whatever_the_names(kind, faults, tmp_path):
    adata = ss.datasets.simulate([5, 5, 5], 300, n_outliers=faults, n_mislabeled=faults)
    adata.obs["condition"] = adata.obs["condition"].cat.rename_categories(["Tet2+/-", "_index", "héllo wörld"])
    adata.obs["donor"] = list("abcde") * 3
    run_tools(adata)
    ss.tl.audit(adata, "condition", subject="donor")
    ss.tl.evaluate_audit(adata, "condition")
    checks, flagged = ss.get.checks(adata), ss.get.flagged(adata)
    getattr(adata, f"write_{kind}")(tmp_path / f"study.{kind}")
    back = getattr(ad, f"read_{kind}")(tmp_path / f"study.{kind}")
    assert_same_results(back, adata)
    pd.testing.assert_frame_equal(ss.get.checks(back), checks, check_dtype=False)
    assert ss.get.flagged(back)["reason"].tolist() == flagged["reason"].tolist()
    assert list(back.uns["sift"]["notes"]) == list(adata.uns["sift"]["notes"])
    assert back.uns["sift"]["version"] == ss.__version__
    assert_same_results(run_tools(back), run_tools(adata))


def test_a_second_call_replaces_all_of_the_first():
    adata = ss.datasets.simulate([4, 4, 4], 200)
    adata.obs["pair"] = ["a", "b"] * 6
    ss.tl.rank_genes(adata, "condition")
    assert "snr_group" in adata.var
    ss.tl.rank_genes(adata, "pair")
    assert list(adata.var) == ["differential", "snr_score", "snr_rank"]
    assert not adata.varm


def test_key_added_keeps_two_runs_apart():
    adata = study()
    ss.tl.audit(adata, "condition", key_added="first")
    ss.tl.audit(adata, None, key_added="second")
    assert "mislabeled" in set(ss.get.flagged(adata, key="first")["verdict"])
    assert "mislabeled" not in set(ss.get.flagged(adata, key="second")["verdict"])
    assert not adata.obs.filter(like="sift").shape[1]


def test_sparse_input_is_never_made_dense_whole():
    rng = np.random.default_rng(0)
    values = sparse.random_array((3000, 20_000), density=0.01, format="csr", rng=rng)
    adata = ad.AnnData(values, obs=pd.DataFrame({"group": ["a", "b"] * 1500}, index=np.arange(3000).astype(str)))
    tracemalloc.start()
    try:
        ss.tl.rank_genes(adata, "group", scale="log")
        ss.tl.audit(adata, "group", scale="log", allow_cells=True)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 0.5 * 8 * 3000 * 20_000
