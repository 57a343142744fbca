from html import unescape

import anndata as ad
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

import samplesift as ss
from samplesift._pictures.companions import DEFAULT_KEYS, companions
from samplesift._pictures.view import AuditView

PLOTS = ["sample_map", "correlation", "damage_signs", "sample_genes", "top_genes"]


@pytest.fixture
def page(tmp_path):
    def write(adata, **options):
        ss.report(adata, tmp_path / "report.html", **options)
        return unescape((tmp_path / "report.html").read_text("utf-8"))

    return write


def shown(adata):
    return set(companions(AuditView(adata, "sift")).keys)


@pytest.mark.parametrize("backed", [None, "r"])
def test_a_saved_study_gives_the_same_page(page, audited, tmp_path, backed):
    audited.copy().write_h5ad(tmp_path / "study.h5ad")
    again = ad.read_h5ad(tmp_path / "study.h5ad", backed=backed)
    assert shown(again) == set(DEFAULT_KEYS)
    assert page(again) == page(audited)


def test_another_key_and_a_layer(page):
    adata = ss.datasets.simulate(6, 600)
    adata.layers["counts"], adata.X = adata.X, None
    ss.tl.audit(adata, "condition", layer="counts", key_added="second")
    assert "most variable genes" in page(adata, key="second")
    with pytest.raises(ss.SiftError, match="no results of audit"):
        page(adata)
    del adata.layers["counts"]
    assert "no longer holds the values" in page(adata, key="second")


def test_a_subset_says_that_the_flagged_are_gone(page, audited):
    assert "since been taken out" in page(audited[~audited.obs["sift_flag"]])
    assert "3 of 16" in page(audited[::-1, :5])
    assert "Too few genes vary" in page(audited[:, :1])
    assert "1 of 1 sample is doubted" in page(audited[ss.get.flagged(audited).index[:1]])


def test_results_for_other_groups_samples_or_labels_are_not_shown(page, audited):
    regrouped = ss.tl.audit(audited, "true_condition", copy=True)
    assert "The stored results are for other groups" in page(regrouped)
    fewer = ss.tl.audit(audited[~audited.obs["sift_flag"]], "condition", copy=True)
    relabelled = audited.copy()
    relabelled.obs["condition"] = relabelled.obs["true_condition"]
    ss.tl.audit(relabelled, "condition")
    assert shown(regrouped) == shown(fewer) == shown(relabelled) == set()
    assert "evaluate_audit" not in shown(ss.tl.audit(audited, "condition", alpha=0.01, copy=True))


def test_a_duplicate_is_shown_beside_its_twin(page, audited):
    twin = ss.get.flagged(audited).query("verdict == 'duplicate'")["partner"].iloc[0]
    assert page(audited).split('<table class="closest">')[1].split("<td>")[1].startswith(twin)


def test_pseudobulk_has_a_map_a_stratum_and_points_at_the_subject(page):
    parts = {kind: ss.datasets.simulate(6, 600, n_outliers=0, n_mislabeled=0, rng=at) for at, kind in enumerate("BT")}
    adata = ad.concat(parts, label="cell_type", index_unique="_")
    adata.obs["donor"] = [name[:3] for name in adata.obs_names]
    adata.obs.loc[adata.obs["donor"] == "S01", "condition"] = "treated"
    ss.tl.audit(adata, "condition", within="cell_type", subject="donor")
    text = page(adata)
    assert "Subject <b>S01</b> is flagged in 2 of its 2 samples" in text
    assert text.count("The samples on the first two principal components") == 2
    assert ss.pl.sample_map(adata, stratum="T", ax=Figure().add_subplot()).get_title() == "T"


def test_ok_never_hides_could_not_tell(page):
    adata = ss.datasets.simulate(1, 600, n_outliers=0, n_mislabeled=0)
    assert "No sample could be checked" in page(ss.tl.audit(adata, copy=True))


def test_other_sheet_columns_stay_private(page, audited):
    audited.obs["patient"] = "a private name"
    assert "a private name" not in page(audited)


def test_only_a_page_is_replaced(audited, tmp_path):
    (tmp_path / "counts.tsv").write_text("mine")
    for path in (tmp_path / "counts.tsv", tmp_path):
        with pytest.raises(ss.SiftError):
            ss.report(audited, path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_sex_is_set_against_both_sexes(data_dir):
    adata = ss.read(data_dir / "hapmap/counts.tsv.gz", samples=data_dir / "hapmap/samples.tsv")
    ss.tl.audit(adata, sex="gender")
    legend = ss.pl.sample_genes(adata, "NA12892", ax=Figure().add_subplot()).get_legend()
    assert sorted(text.get_text()[0].lower() for text in legend.get_texts()) == ["f", "m", "n"]


@pytest.mark.filterwarnings("ignore::samplesift.SiftWarning", "ignore:.*names are not unique")
@given(
    sizes=st.lists(st.integers(2, 6), min_size=2, max_size=3),
    n_genes=st.sampled_from([3, 40, 300]),
    scale=st.sampled_from(["counts", "linear", "log"]),
    groupby=st.sampled_from([None, "condition"]),
    troubles=st.sets(st.sampled_from(["empty", "missing", "unlabelled", "same names", "excluded"])),
)
def test_any_audit_gets_a_page(tmp_path_factory, sizes, n_genes, scale, groupby, troubles):
    adata = ss.datasets.simulate([size + 1 for size in sizes], n_genes, scale=scale, n_duplicates=1)
    if "missing" in troubles:
        adata.X[np.random.default_rng(0).random(adata.shape) < 0.1] = np.nan
    if "empty" in troubles:
        adata.X[0] = 0
    if "unlabelled" in troubles:
        adata.obs.iloc[1, 0] = np.nan
    adata.obs["blank"] = (np.arange(adata.n_obs) == 3) & ("excluded" in troubles)
    if "same names" in troubles:
        adata.obs_names, adata.var_names = (
            [name[:-1] for name in names] for names in (adata.obs.index, adata.var.index)
        )
    ss.tl.audit(adata, groupby, scale=scale, exclude="blank")
    path = tmp_path_factory.mktemp("page") / "report.html"
    ss.report(adata, path)
    text = path.read_text("utf-8")
    assert text.count("<article") == adata.obs["sift_flag"].sum()
    assert not any(mark in text for mark in ('"nan"', ">nan<", "NaN", '"inf"'))


@pytest.mark.parametrize("name", PLOTS)
def test_plots_take_names_as_text(name):
    adata = ss.datasets.simulate(6, 600)
    adata.obs_names, adata.var_names = "$\\no$" + adata.obs_names, "$\\no$" + adata.var_names
    adata.obs["condition"] = "_$\\no$" + adata.obs["condition"].astype(str)
    ss.tl.audit(adata, "condition")
    ax = Figure().add_subplot()
    assert getattr(ss.pl, name)(adata, ax=ax) is ax
    ax.figure.draw_without_rendering()  # mathtext would fail on \no
    assert any("$\\no$" in text.get_text() for text in ax.findobj(lambda each: hasattr(each, "get_text")))


def test_plots_show_the_studys_numbers():
    adata = ss.tl.audit(ss.datasets.simulate(6, 600, scale="log"), "condition", copy=True)
    image = ss.pl.correlation(adata, ax=Figure().add_subplot()).images[0]
    np.testing.assert_allclose(image.get_array(), np.corrcoef(adata.X), atol=1e-5)
    name, reason = ss.get.flagged(adata).query("verdict == 'mislabeled'")["reason"].reset_index().iloc[0]
    ax = ss.pl.sample_genes(adata, name, ax=Figure().add_subplot())
    genes = [label.get_text() for label in ax.get_yticklabels()]
    assert ", ".join(genes) in reason
    np.testing.assert_allclose(ax.collections[-1].get_offsets()[:, 0], adata[name, genes].X[0], rtol=1e-6)
