"""`tl` functions on R objects, and whole studies both ways."""

import doctest
import subprocess
import sys

import anndata as ad
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import samplesift as ss
from samplesift.r import _convert


@pytest.fixture
def adata():
    return ss.datasets.simulate([6, 6, 6], 300)


@pytest.fixture
def awkward(r):
    base = ss.r.to_summarized_experiment(ss.datasets.simulate(6, 300))
    return r("siftSimulate <- function(...) base; awkwardStudy()", base=base)


def assert_equal_in_r(r, one, other):
    assert list(r("as.character(all.equal(one, other, tolerance = 0))", one=one, other=other)) == ["TRUE"]


def test_a_tool_returns_the_object_annotated_and_otherwise_unchanged(r, awkward):
    result = ss.tl.rank_genes(ss.tl.aicous(awkward, "condition"), groupby="condition", layer="logged")
    assert r("is.logical(result$aicous_outlier) && is.null(study$aicous_outlier)", result=result, study=awkward)[0]
    assert r("identical(withoutResults(result, study), study)")[0]
    assert r("metadata(result)$samplesift$uns$snr$scale")[0] == "log"


def test_the_callers_converter_changes_nothing(r, awkward):
    from rpy2 import robjects
    from rpy2.robjects import pandas2ri

    with (robjects.default_converter + pandas2ri.converter).context():
        result = ss.tl.aicous(awkward, "condition")
    assert r("identical(one, other)", one=result, other=ss.tl.aicous(awkward, "condition"))[0]


def test_limmas_container_is_taken_too(r, lacks, adata):
    if not r("requireNamespace('limma', quietly = TRUE)")[0]:
        lacks("limma in R")
    adata.X = np.log2(adata.X + 1)
    study = ss.r.to_summarized_experiment(adata)
    result = ss.tl.aicous(r("new('EList', list(E = assay(x), targets = data.frame(colData(x))))", x=study), "condition")
    ss.tl.aicous(adata, "condition")
    assert r("is(x, 'EList')", x=result)[0]
    assert list(r("x$targets$aicous_distance")) == list(adata.obs["aicous_distance"])


def test_every_kind_of_column_arrives_in_python(awkward, tmp_path):
    adata = ss.r.to_anndata(awkward)
    obs = adata.obs
    assert list(obs["condition"].cat.categories) == ["unused", "traité", "対照"]
    assert obs["stage"].cat.ordered
    assert (obs["count"].dtype, obs["passed"].dtype) == ("Int64", "boolean")
    assert obs.iloc[0][["count", "passed", "remark", "rin", "stage", "day", "time"]].isna().all()
    assert list(obs["remark"].iloc[1:4]) == ["NA", "", "café"]
    assert str(obs["day"].iloc[1]) == "2020-01-02"
    assert str(obs["time"].iloc[1]) == "2020-01-01 00:00:01+01:00"
    assert list(adata.var.iloc[1][["seqnames", "start", "end", "strand"]]) == ["chr1", 2, 11, "+"]
    assert list(adata.uns["depth"]["lanes"]) == [1, 2, 3]
    np.testing.assert_allclose(adata.layers["logged"], np.log2(adata.X + 1))
    adata.obs = obs.drop(columns=["day", "time"])  # h5ad has no dates
    adata.write_h5ad(tmp_path / "study.h5ad")


def test_a_summarized_experiment_comes_back_as_it_left(r, awkward):
    assert_equal_in_r(r, ss.r.to_summarized_experiment(ss.r.to_anndata(awkward)), awkward)


def test_an_expression_set_comes_back_as_it_left(r):
    original = r("data(sample.ExpressionSet); sample.ExpressionSet")
    back = ss.r.to_expression_set(ss.r.to_anndata(original))
    for part in ("exprs(x)", "assayData(x)$se.exprs", "pData(x)", "varMetadata(x)", "annotation(x)", "abstract(x)"):
        assert_equal_in_r(r, r(part, x=back), r(part, x=original))


@pytest.mark.parametrize("convert", [ss.r.to_summarized_experiment, ss.r.to_expression_set])
def test_an_anndata_comes_back_with_its_results(r, adata, convert, tmp_path):
    adata.layers["whole"] = adata.X.astype(np.int32)
    adata.obsm["X_pca"] = adata.X[:, :2].copy()
    ss.tl.aicous(adata, "condition")
    ss.tl.rank_genes(adata, "condition")
    back = ss.r.to_anndata(convert(adata))
    np.testing.assert_array_equal(back.X, adata.X)
    np.testing.assert_array_equal(back.layers["whole"], adata.layers["whole"], strict=True)
    np.testing.assert_array_equal(back.obsm["X_pca"], adata.obsm["X_pca"], strict=True)
    for part in (lambda a: a.obs, lambda a: a.var, lambda a: a.varm["snr_scores"], lambda a: a.uns["aicous"]["search"]):
        pd.testing.assert_frame_equal(part(back), part(adata))
    np.testing.assert_equal(back.uns["snr"], adata.uns["snr"])
    back.write_h5ad(tmp_path / "back.h5ad")


def test_sparse_backed_and_square_matrices_keep_their_values(r, tmp_path):
    values = np.arange(16.0).reshape(4, 4) % 5
    ad.AnnData(sparse.csr_matrix(values)).write_h5ad(tmp_path / "study.h5ad")
    study = ss.r.to_summarized_experiment(ad.read_h5ad(tmp_path / "study.h5ad", backed="r"))
    assert r("is(assay(x), 'dgCMatrix')", x=study)[0]
    assert list(r("assay(x)[, 2]")) == list(values[1])
    np.testing.assert_array_equal(ss.r.to_anndata(study).X.toarray(), values)


def test_what_cannot_cross_is_named(r, adata, awkward):
    with pytest.warns(ss.SiftWarning, match="listed, fit"):
        ss.r.to_anndata(r("x$listed <- as.list(1:12); metadata(x)$fit <- mean; x", x=awkward))
    adata.uns["handle"] = object()
    with pytest.warns(ss.SiftWarning, match="handle"):
        ss.r.to_summarized_experiment(adata)


def test_bad_input_raises_sift_error(r, adata, awkward):
    with pytest.raises(ss.SiftError, match="not an object of class integer"):
        ss.tl.aicous(r("1:3"), "condition")
    with pytest.raises(ss.SiftError, match="no sample column 'tissue'"):
        ss.tl.aicous(awkward, "tissue")
    with pytest.raises(ss.SiftError, match="Expected an R object"):
        ss.r.to_anndata(adata)
    adata.var_names = ["same"] * adata.n_vars
    with pytest.raises(ss.SiftError, match="these repeat: same"):
        ss.r.to_expression_set(adata)


@pytest.mark.parametrize(
    ("fault", "advice"),
    [("raise ModuleNotFoundError('rpy2')", "pip install rpy2"), ("raise ImportError('undefined symbol')", "3.5.17")],
)
def test_without_a_working_rpy2_the_error_says_what_to_install(tmp_path, fault, advice):
    (tmp_path / "rpy2.py").write_text(fault)
    code = "import samplesift as ss; a = ss.datasets.simulate(); ss.tl.aicous(a, None); ss.r.to_expression_set(a)"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert "SiftError" in done.stderr
    assert advice in done.stderr.splitlines()[-1]


def test_the_examples_run(r):
    """They are marked to be skipped where the source's examples run, which must not need R."""
    for test in doctest.DocTestFinder().find(_convert):
        for example in test.examples:
            example.options.clear()
        assert doctest.DocTestRunner().run(test).failed == 0
