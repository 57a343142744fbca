import subprocess
import sys

import anndata as ad
import dask.array as da
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import samplesift as ss
from samplesift.io import _stores

pytestmark = pytest.mark.filterwarnings("ignore:.*[Zz]arr")
VALUES = np.arange(12, dtype="float32").reshape(3, 4)
SHEET = pd.DataFrame({"id": list("cba"), "group": list("zyx")})


@pytest.fixture(params=[np.asarray, sparse.csr_matrix])
def study(request):
    obs = pd.DataFrame({"group": ["old"] * 3, "age": [1, 2, 3]}, index=list("abc"))
    adata = ad.AnnData(request.param(VALUES), obs=obs, layers={"double": request.param(2 * VALUES)})
    adata.uns["sift_input"] = {"format": "salmon", "scale": "counts", "notes": ["Said before."]}
    return adata


def test_h5ad_with_a_sheet(study, tmp_path, read):
    study.write_h5ad(tmp_path / "a.h5ad")
    adata = read(tmp_path / "a.h5ad", samples=SHEET)
    assert not adata.isbacked
    assert adata.obs.to_dict("list") == {"group": list("xyz"), "age": [1, 2, 3]}
    assert adata.uns["sift_input"]["scale"] == "counts"
    np.testing.assert_array_equal(adata.to_df(), VALUES)


@pytest.mark.parametrize("by_size", [False, True])
def test_a_matrix_can_stay_on_disk(by_size, study, tmp_path, monkeypatch):
    study.write_h5ad(tmp_path / "a.h5ad")
    study.write_zarr(tmp_path / "a.zarr")
    before = (tmp_path / "a.h5ad").read_bytes()
    if by_size:
        monkeypatch.setattr(_stores, "LARGE_BYTES", 10)
    backed, lazy = (
        ss.read(tmp_path / name, samples=SHEET, backed=None if by_size else True) for name in ("a.h5ad", "a.zarr")
    )
    assert backed.isbacked
    assert isinstance(lazy.X, da.Array)
    assert isinstance(lazy.layers["double"], da.Array)
    for adata in (backed, lazy):
        assert list(adata.obs["group"]) == list("xyz")
        np.testing.assert_array_equal(adata.to_memory().to_df(), VALUES)
    assert (tmp_path / "a.h5ad").read_bytes() == before
    np.testing.assert_array_equal(ss.read(tmp_path / "a.zarr", backed=False).to_df(), VALUES)


def test_broken_stores(tmp_path, write):
    ad.AnnData(VALUES).write_h5ad(tmp_path / "a.h5ad")
    with pytest.raises(ss.SiftError, match="cut short"):
        ss.read(write((tmp_path / "a.h5ad").read_bytes()[:3000], "cut.h5ad"))
    with pytest.raises(ss.SiftError, match="cannot be combined"):
        ss.read([tmp_path / "a.h5ad"] * 2)
    h5py.File(tmp_path / "other.h5", "w").close()
    with pytest.raises(ss.SiftError, match="no AnnData"):
        ss.read(tmp_path / "other.h5")


def test_reading_text_loads_no_other_reader(write):
    code = "import sys, samplesift as ss; ss.read(sys.argv[1]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, write("gene,a\ng,1\n")], capture_output=True, text=True, check=True
    )
    assert {"rdata", "python_calamine", "sklearn", "numba", "pooch"}.isdisjoint(done.stdout.split())
