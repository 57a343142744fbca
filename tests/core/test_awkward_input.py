"""Input that is awkward gets the result that a user would expect; input that is bad gets its cause named."""

import anndata as ad
import numpy as np
import pandas as pd
import pytest

import samplesift as ss

TOOLS = [ss.tl.audit, ss.tl.aicous, ss.tl.rank_genes]


def study(scale="log"):
    return ss.datasets.simulate(8, 600, scale=scale)


def audited(adata):
    ss.tl.audit(adata, "condition")
    return adata.obs["sift_verdict"].astype(str).tolist()


@pytest.mark.filterwarnings("ignore:Variable names")
@pytest.mark.parametrize("scale", ["counts", "linear", "log"])
def test_constant_empty_and_repeated_genes_change_nothing(scale):
    plain = study(scale)
    extra = np.tile([0, 0, 5, np.nan], (16, 1))
    padded = ad.AnnData(np.hstack([extra, plain.X]), obs=plain.obs.copy(), var=pd.DataFrame(index=["same"] * 604))
    for adata in (plain, padded):
        for tool in TOOLS:
            tool(adata, "condition")
    assert padded.obs["sift_verdict"].tolist() == plain.obs["sift_verdict"].tolist() == plain.obs["fault"].tolist()
    np.testing.assert_allclose(padded.obs["aicous_distance"], plain.obs["aicous_distance"])
    np.testing.assert_array_equal(padded.var["snr_rank"], np.r_[[np.nan] * 4, plain.var["snr_rank"]])
    assert any("Left out as" in note for note in padded.uns["snr"]["notes"])


@pytest.mark.parametrize("scale", ["counts", "linear", "log"])
def test_scattered_missing_values_are_reported_and_change_no_verdict(scale):
    adata = study(scale)
    adata.X[np.random.default_rng(0).random(adata.shape) < 0.05] = np.nan
    with pytest.warns(ss.SiftWarning, match="missing"):
        assert audited(adata) == adata.obs["fault"].tolist()


@pytest.mark.parametrize("value", [0, np.nan])
def test_an_empty_library_is_an_outlier_and_disturbs_no_other(value):
    adata = study("counts")
    sound = np.flatnonzero(adata.obs["fault"] == "ok")[0]
    adata.X[sound] = value
    expected = adata.obs["fault"].astype(str).tolist()
    expected[sound] = "outlier"
    with pytest.warns(ss.SiftWarning, match=f"Empty.*{adata.obs_names[sound]}"):
        assert audited(adata) == expected
    assert adata.obs["sift_reason"].iloc[sound].startswith("Is empty")
    with pytest.warns(ss.SiftWarning, match="Empty"):
        ss.tl.aicous(adata, "condition")
    assert adata.obs["aicous_distance"].isna().tolist() == [row == sound for row in range(16)]


def test_a_library_of_a_few_reads_is_an_outlier():
    adata = ss.datasets.simulate(6, n_outliers=0, n_mislabeled=0)
    adata.X[3] = np.random.default_rng(0).binomial(adata.X[3].astype(int), 1e-4)
    assert audited(adata) == ["ok"] * 3 + ["outlier"] + ["ok"] * 8


@pytest.mark.parametrize("blank", [None, "", " "])
def test_unlabelled_samples_get_the_checks_that_need_no_label(blank):
    adata = study()
    rows = [np.flatnonzero(adata.obs["fault"] == fault)[0] for fault in ("ok", "outlier")]
    labels = adata.obs["condition"].to_numpy(object)
    labels[rows] = blank
    adata.obs["condition"] = labels
    with pytest.warns(ss.SiftWarning, match="No label"):
        assert audited(adata) == adata.obs["fault"].tolist()
    assert "no label" in adata.obs["sift_reason"].iloc[rows[0]]


def test_unused_categories_and_the_case_of_the_column_change_nothing():
    adata = study()
    adata.obs["Condition"] = adata.obs.pop("condition").cat.set_categories(["unused", "control", "treated"])
    assert audited(adata) == adata.obs["fault"].tolist()
    assert list(adata.uns["sift"]["groups"]) == ["control", "treated"]


def infinite(adata):
    adata.X[2, 5] = -np.inf


def text(adata):
    adata.X = np.where(np.eye(*adata.shape, dtype=bool), "low", adata.X.astype(object))


def one_group(adata):
    adata.obs["condition"] = "same"


def constant(adata):
    adata.X[:] = np.arange(adata.n_vars)


BAD = {
    "column": (None, {"groupby": "conditon"}, "no sample column 'conditon'. Choose from: condition"),
    "labels for a name": (None, {"groupby": pd.Series(["a"] * 16)}, "Name sample columns with text"),
    "one group": (one_group, {}, "has 1 group: same"),
    "infinite": (infinite, {}, "infinite values, in samples S03"),
    "text": (text, {}, "not numbers.*low"),
    "constant": (constant, {}, "No gene varies"),
    "layer": (None, {"layer": "raw"}, "no layer 'raw'"),
    "scale": (None, {"scale": "tpm"}, "scale must be one of"),
    "excluded name": (None, {"exclude": ["S01", "S99"]}, "not in the study: S99"),
    "excluded column": (None, {"exclude": "fault"}, "true/false column"),
    "key": (None, {"key_added": "a/b"}, "key_added"),
    "key taken": (lambda adata: adata.uns.update(pca={"variance": 1}), {"key_added": "pca"}, "something else"),
}


@pytest.mark.parametrize("tool", [ss.tl.audit, ss.tl.rank_genes])
@pytest.mark.parametrize("case", BAD)
def test_bad_input_names_its_cause_and_changes_nothing(tool, case):
    spoil, options, message = BAD[case]
    adata = tool(study(), "condition", copy=True)
    if spoil:
        spoil(adata)
    before = adata.copy()
    with pytest.raises(ss.SiftError, match=message):
        tool(adata, **{"groupby": "condition", **options})
    pd.testing.assert_frame_equal(adata.obs, before.obs)
    pd.testing.assert_frame_equal(adata.var, before.var)
    assert adata.uns.keys() == before.uns.keys()


def test_negative_counts_are_refused():
    adata = study()
    adata.X -= 7
    with pytest.raises(ss.SiftError, match="Counts cannot be negative"):
        ss.tl.audit(adata, "condition", scale="counts")


def test_too_many_groups_are_refused():
    adata = ad.AnnData(np.zeros((1001, 2)), obs={"name": np.arange(1001)})
    with pytest.raises(ss.SiftError, match="1,001 groups, and the limit is 1,000"):
        ss.tl.audit(adata, "name")


def test_a_table_whose_field_was_deleted_says_so():
    adata = ss.tl.audit(study(), "condition", copy=True)
    del adata.obs["sift_flag"]
    with pytest.raises(ss.SiftError, match="sift_flag is gone"):
        ss.get.flagged(adata)
