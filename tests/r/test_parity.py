"""Python, R and rpy2 give the same results on the colon study, for every function."""

import re

import numpy as np
import pandas as pd
import pytest

import samplesift as ss

# Each tool's arguments, in Python and in R. They run in this order on one object, as later ones read earlier results.
CALLS = {
    "aicous": ({}, "aicous(x, 'label')"),
    "audit": ({"subject": "patient"}, "auditSamples(x, 'label', subject = 'patient')"),
    "evaluate_audit": ({"n_folds": 2}, "evaluateAudit(x, 'label', n.folds = 2)"),
    "rank_genes": ({"exclude": "aicous_outlier"}, "siftRankGenes(x, 'label', exclude = x$aicous_outlier)"),
    "evaluate_removal": ({"n_subsets": 20, "rng": 3}, "evaluateRemoval(x, 'label', n.subsets = 20, rng = 3)"),
    "mfmw": ({"n_filtered": 10}, "mfmw(x, 'label', n.filtered = 10)"),
    "specific_genes": ({"groupby": None, "max_share": 0.1}, "specificGenes(x, NULL, max.share = 0.1)"),
}
CLASSES = {"ExpressionSet": ss.r.to_expression_set, "SummarizedExperiment": ss.r.to_summarized_experiment}


@pytest.fixture(scope="module")
def colon(data_dir):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAMPLESIFT_DATA", str(data_dir))
        adata = ss.datasets.colon()
    adata.obs["patient"] = adata.obs_names.str[1:].astype(int)
    return adata


def run_tools(study):
    for name, (arguments, _) in CALLS.items():
        study = getattr(ss.tl, name)(study, **{"groupby": "label", **arguments}, copy=True)
    return study


@pytest.fixture(scope="module")
def expected(colon):
    return run_tools(colon)


@pytest.fixture(scope="module")
def from_r_package(rscript, data_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    steps = "\n".join(f"x <- {code}" for _, code in CALLS.values())
    code = f"""
    for (class in c("ExpressionSet", "SummarizedExperiment")) {{
        x <- siftColon(as = class)
        x$patient <- as.integer(substring(colnames(x), 2))
        {steps}
        getters <- lapply(paste0("get.", c({", ".join(map(repr, ss.get.__all__))})), samplesift:::.rName)
        tables <- lapply(getters, function(name) getExportedValue("samplesift", name)(x))
        saveRDS(list(x, tables), file.path(Sys.getenv("FOLDER"), class))
    }}"""
    rscript(code, SAMPLESIFT_DATA=data_dir, FOLDER=folder)
    return folder


def assert_same(found, expected):
    """Exactly, but for scores, which may differ by 1e-10, and how integers and text are stored: R has one way each."""
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        for key in expected:
            assert_same(found[key], expected[key])
    elif isinstance(expected, pd.DataFrame):
        assert [each.kind for each in found.dtypes] == [each.kind for each in expected.dtypes]
        for name in expected.select_dtypes("category"):
            assert list(found[name].cat.categories) == list(expected[name].cat.categories)
        lenient = dict.fromkeys(["check_dtype", "check_column_type", "check_index_type", "check_categorical"], False)
        pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1e-10, **lenient)
    elif isinstance(expected, np.recarray):
        assert_same(pd.DataFrame(found), pd.DataFrame(expected))
    elif np.asarray(expected).dtype.kind == "f":
        np.testing.assert_allclose(np.asarray(found, float), expected, rtol=0, atol=1e-10)
    else:
        np.testing.assert_array_equal(found, expected)


def assert_same_study(study, expected):
    found = ss.r.to_anndata(study)
    del found.uns["r"]
    assert_same(found.obs, expected.obs)
    assert_same(found.var, expected.var)
    for slot in ("obsm", "varm", "uns"):
        assert_same(dict(getattr(found, slot)), dict(getattr(expected, slot)))


def test_every_tool_is_compared():
    assert set(CALLS) == set(ss.tl.__all__)


@pytest.mark.parametrize("kind", CLASSES)
def test_rpy2_agrees_with_python(r, colon, expected, kind):
    result = run_tools(CLASSES[kind](colon))
    assert list(result.rclass) == [kind]
    assert_same_study(result, expected)


@pytest.mark.parametrize("kind", CLASSES)
def test_r_agrees_with_python(r, from_r_package, expected, kind):
    from samplesift.r._embedded import call, received
    from samplesift.r._from_r import from_r

    result, tables = r("readRDS(file)", file=str(from_r_package / kind))
    assert list(result.rclass) == [kind]
    assert_same_study(result, expected)
    for name, table in zip(ss.get.__all__, tables, strict=True):
        assert_same(from_r(received(call(".plain", table))), getattr(ss.get, name)(expected))


def test_the_published_expression_set_gives_the_published_outliers(rscript, data_dir):
    code = """
    load(file.path(Sys.getenv("DATA"), "papers", "colonCA.rda"))
    Biobase::exprs(colonCA) <- log10(Biobase::exprs(colonCA))
    found <- aicous(colonCA, "class")
    cat(paste0(toupper(found$class), abs(found$samp))[found$aicous_outlier])
    """
    assert set(rscript(code, DATA=data_dir).split()) == {"N36", "N8", "N34", "N2", "T2", "T37", "T6"}


def test_the_report_is_the_same_from_r(rscript, tmp_path):
    code = "siftReport(aicous(auditSamples(siftSimulate(), 'condition'), 'condition'), Sys.getenv('PAGE'))"
    rscript(code, PAGE=tmp_path / "r.html")
    adata = ss.tl.aicous(ss.tl.audit(ss.datasets.simulate(), "condition", copy=True), "condition", copy=True)
    ss.report(adata, tmp_path / "python.html")
    pages = ((tmp_path / name).read_text(encoding="utf-8") for name in ("r.html", "python.html"))
    from_r, from_python = (re.sub(r"\d{4}-\d\d-\d\d", "today", page).splitlines() for page in pages)
    assert from_r == from_python
