import design_studies as designs
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import samplesift as ss

pytestmark = pytest.mark.filterwarnings("ignore::samplesift.SiftWarning")
SEEDS = range(100, 110)


def audited(build, fault=True, seed=0, **options):
    adata, arguments, faults = build(np.random.default_rng(seed), fault)
    ss.tl.audit(adata, **(arguments | options))
    adata.uns["faults"] = faults
    return adata


def verdicts(adata):
    return ss.get.flagged(adata)["verdict"].astype(str).to_dict()


def result(adata, sample, check):
    return ss.get.checks(adata).query("sample == @sample and check == @check").iloc[0]


@pytest.mark.parametrize("build", designs.DESIGNS)
def test_a_faultless_study_is_rarely_flagged(build):
    assert sum(bool(verdicts(audited(build, False, seed))) for seed in SEEDS) <= 1


@pytest.mark.parametrize("build", designs.DESIGNS)
def test_a_planted_fault_gets_its_verdict_and_no_other_sample_does(build):
    studies = [audited(build, True, seed) for seed in SEEDS]
    assert sum(verdicts(adata) == adata.uns["faults"] for adata in studies) >= 8


@pytest.mark.parametrize("seed", range(4))
def test_a_swap_names_its_factor_partner_and_genes(seed):
    adata = audited(designs.two_by_two, seed=seed)
    failed = ss.get.checks(adata).query("result == 'fail'")
    assert failed["factor"].tolist() == [adata.uns["factor"]] * 2
    assert failed["partner"].tolist() == failed["sample"].tolist()[::-1]
    column = adata.obs[adata.uns["factor"]]
    sound = ~adata.obs["sift_flag"]
    for gene in failed["genes"].iloc[0].split(", "):
        logs = pd.Series(np.log2(adata[:, gene].X[:, 0] / adata.X.sum(axis=1) * 1e6 + 1), adata.obs_names)
        means = logs[sound].groupby(column[sound]).mean()
        assert (means - logs["s0"]).abs().idxmin() != column["s0"]


@pytest.mark.parametrize("seed", range(6))
def test_a_mixture_names_the_other_group_and_its_share(seed):
    adata = audited(designs.mixture, seed=seed)
    assert result(adata, "s0", "mixture")["share"] == pytest.approx(adata.uns["share"], abs=0.1)
    assert adata.obs.loc["s0", ["sift_suggested", "sift_action"]].tolist() == ["gB", "verify"]


@pytest.mark.parametrize("share", [0.3, 0.5, 0.7])
@pytest.mark.parametrize("of_rna", [True, False])
def test_a_mixture_of_very_different_tissues_is_no_outlier(share, of_rna):
    group = np.repeat([0, 1], 12)
    biology = designs.Biology(np.random.default_rng(1), 24)
    biology.add(group, 2.5, 0.4)
    own, other = biology.values[[0, 23]]
    mixed = np.log2((1 - share) * 2**own + share * 2**other) if of_rna else (1 - share) * own + share * other
    adata = designs.study(np.vstack([mixed, biology.values[1:23]]), group=designs.named(group[:23]))
    ss.tl.audit(adata, "group")
    assert verdicts(adata) == {"s0": "mixture"}
    assert result(adata, "s0", "mixture")["share"] == pytest.approx(share, abs=0.1)


def test_of_two_copies_the_one_whose_label_fits_stays():
    obs = audited(designs.duplicate_across_groups).obs.loc[["s0", "s11"]]
    assert obs["sift_action"].tolist() == ["drop", "keep"]
    assert obs["sift_partner"].tolist() == ["s11", "s0"]


def test_of_three_copies_one_stays():
    adata = designs.duplicate_across_groups(np.random.default_rng(0), False).adata
    adata.X[[1, 2]] = adata.X[0]
    ss.tl.audit(adata, "group")
    assert verdicts(adata) == {"s1": "duplicate", "s2": "duplicate"}


def test_outliers_say_what_kind_they_are():
    assert "shares this artefact with s1, s25" in audited(designs.shared_artefact).obs["sift_reason"]["s0"]
    assert "Detects" in audited(designs.proteomics).obs["sift_reason"]["s2"]
    dominated = result(audited(designs.ribosomal_rna), "s2", "outlier")
    assert "dominated by 4 genes" in dominated["note"]
    assert set(dominated["genes"].split(", ")) == {"g0", "g1", "g2", "g3"}


def test_an_outlier_that_the_first_two_components_hide_is_found():
    group = np.repeat([0, 1, 2], 15)
    biology = designs.Biology(np.random.default_rng(0), 45)
    biology.add(group, 1.5)
    biology.damage(4, 1.5)
    adata = designs.study(biology.values, group=designs.named(group))
    ss.tl.audit(adata, "group")
    assert verdicts(adata) == {"s4": "outlier"}
    assert "PC1 and PC2 do not show it" in adata.obs["sift_reason"]["s4"]


def test_a_shallow_library_is_ok_with_a_lower_weight():
    obs = audited(designs.ribosomal_rna, False).obs
    assert obs["sift_verdict"]["s7"] == "ok"
    assert obs["sift_weight"]["s7"] < 0.5 < obs["sift_weight"].drop("s7").min()
    assert "depth" in obs["sift_reason"]["s7"]


def test_a_neighbouring_level_is_a_note_whether_levels_are_numbers_or_have_units():
    adata = audited(designs.time_course, False)
    assert "resembles '12', the next level" in adata.obs["sift_reason"]["s5"]
    adata.obs["time"] = adata.obs["hours"].map({0: "0", 6: "30 min", 12: "2h", 18: "1d", 24: "10 days"})
    ss.tl.audit(adata, "time")
    assert verdicts(adata) == {}
    assert "resembles '2h'" in adata.obs["sift_reason"]["s5"]


def test_a_subject_mismatch_names_the_subject_that_fits():
    obs = audited(designs.repeated_measures).obs.loc[["s1", "s10"]]
    assert obs["sift_suggested"].tolist() == ["dD", "dA"]
    assert obs["sift_partner"].tolist() == ["s10", "s1"]


def test_subjects_with_no_signal_are_not_assessed():
    adata = designs.mixture(np.random.default_rng(0), False).adata
    adata.obs["donor"] = list(range(10)) * 2
    ss.tl.audit(adata, "group", subject="donor")
    assert set(ss.get.checks(adata).query("check == 'subject_mismatch'")["result"]) == {"not assessed"}


@pytest.mark.parametrize("spelling", [("female", "male"), ("Woman ", "MAN"), ("XX", "XY")])
@pytest.mark.parametrize(
    "genes",
    [
        ["XIST", "RPS4Y1", "KDM5D", "UTY", "DDX3Y"],
        ["ENSG00000229807.12", "ENSG00000129824.16", "ENSG00000012817.1", "ENSG00000183878.2", "ENSG00000067048.3"],
        ["ENSMUSG00000086503", "ENSMUSG00000069045", "ENSMUSG00000056673", "ENSMUSG00000068457", "x|Eif2s3y"],
    ],
)
@pytest.mark.parametrize("in_column", [False, True])
def test_sex_in_the_usual_spellings(spelling, genes, in_column):
    adata, arguments, faults = designs.stated_sex(np.random.default_rng(1), True)
    adata.obs["sex"] = np.where(adata.obs["sex"] == "F", *spelling)
    adata.var_names = [*genes, *adata.var_names[5:]]
    if in_column:
        adata.var["gene_symbol"], adata.var_names = adata.var_names, np.arange(adata.n_vars).astype(str)
    ss.tl.audit(adata, **arguments)
    assert verdicts(adata) == faults


def test_sex_as_numbers_is_refused_and_without_markers_is_not_assessed():
    adata = ss.datasets.simulate(4, 200)
    adata.obs["sex"], adata.obs["coded"] = ["F", "M"] * 4, [1, 2] * 4
    with pytest.raises(ss.SiftError, match="which sex is which"):
        ss.tl.audit(adata, "condition", sex="coded")
    with pytest.warns(ss.SiftWarning, match="Sex could not be checked"):
        ss.tl.audit(adata, "condition", sex="sex")
    assert result(adata, "S1", "sex_mismatch")["result"] == "not assessed"


def test_pseudobulk_sums_the_evidence_by_subject():
    adata, arguments, _ = designs.pseudobulk(np.random.default_rng(0), False)
    adata.obs.loc[adata.obs["donor"] == "dA", "group"] = "gB"
    ss.tl.audit(adata, **arguments)
    subjects = ss.get.subjects(adata)
    assert subjects.loc["dA", ["n_samples", "n_flagged", "verdicts"]].tolist() == [4, 4, "mislabeled"]
    assert subjects["label_score"]["dA"] > 0.99 > 0.01 > subjects["label_score"].drop("dA").max()
    assert adata.obs["sift_weight"]["s12"] < 0.3


def test_single_cells_get_the_call_that_aggregates_them_and_it_works():
    import scanpy as sc

    rng, sample = np.random.default_rng(0), np.arange(2400) % 8
    obs = {"sample": sample, "cell_type": np.arange(2400) // 1200, "condition": sample // 4}
    rates = rng.gamma(0.4, 0.5, 1000) * np.exp(rng.normal(0, 0.2, (8, 1000)))[sample]
    adata = AnnData(rng.poisson(rates), obs=pd.DataFrame(obs, index=np.arange(2400).astype(str)).astype(str))
    with pytest.raises(ss.SiftError, match="single cells") as refusal:
        ss.tl.audit(adata, "condition")
    scope = {"sc": sc, "adata": adata}
    exec(str(refusal.value).split("`")[1], scope)
    ss.tl.audit(scope["bulk"], "condition", layer="sum", within="cell_type")
    assert set(ss.get.checks(scope["bulk"]).query("check == 'outlier'")["result"]) == {"pass"}


def test_a_protein_absent_from_one_group_is_kept_and_ranks_high():
    genes = audited(designs.proteomics, False).var.iloc[:30]
    assert (genes["sift_gene_score"] < 0).sum() >= 20
    assert genes["sift_gene_rank"].median() < 300


def test_ok_never_hides_could_not_tell():
    adata = audited(designs.blanks_and_lone_samples, False)
    assert "could not be checked" in adata.obs["sift_reason"]["s14"]
    assert adata.obs["sift_reason"]["s17"] == "Excluded on request, so not checked."
    checks = ss.get.checks(adata)
    assert (checks.query("result == 'not assessed'")["note"] != "").all()
    assert checks.groupby("sample").size().eq(6).all()
    assert ss.get.unassessed(adata).query("check == 'outlier'")["n_samples"].sum() == 4


def test_a_swap_between_groups_of_two_puts_all_four_in_doubt():
    group = np.repeat(np.arange(5), 2)
    biology = designs.Biology(np.random.default_rng(0), 10)
    biology.add(group, 1.5)
    designs.swap(biology.values, 0, 2)
    adata = designs.study(biology.values, group=designs.named(group))
    ss.tl.audit(adata, "group")
    assert verdicts(adata) == dict.fromkeys(["s0", "s1", "s2", "s3"], "mislabeled")
    np.testing.assert_allclose(adata.obs["sift_label_score"][:4], 0.5)


@pytest.mark.parametrize("genes", [50, 1000])
@pytest.mark.parametrize("standardise", [False, True])
def test_centred_genes_and_small_panels_raise_no_flags(genes, standardise):
    flagged = 0
    for seed in SEEDS:
        values = np.random.default_rng(seed).normal(size=(20, genes))
        values[10:, : genes // 10] += 1.5
        values = (values - values.mean(axis=0)) / values.std(axis=0) if standardise else values
        adata = designs.study(values, group=["a"] * 10 + ["b"] * 10)
        flagged += ss.tl.audit(adata, "group", copy=True).obs["sift_flag"].any()
    assert flagged <= 1


def test_groups_that_cannot_be_told_apart_are_named():
    reasons = audited(designs.inert_arms, False).obs["sift_reason"]
    assert all(f"'g{arm}'" in reasons["s0"] for arm in "BCD")
    assert "a swap with" in reasons["s0"]
    assert reasons["s29"] == "No fault was found."


@pytest.mark.parametrize(("lanes", "libraries"), [(4, 1), (2, 12), (4, 12)])
def test_lanes_entered_as_samples_leave_one_of_each_library(lanes, libraries):
    group, biology, _ = designs.two_groups(np.random.default_rng(0), 6)
    library = np.repeat(np.arange(12), np.where(np.arange(12) < libraries, lanes, 1))
    biology.values = biology.values[library]
    adata = designs.study(biology.counts(), group=designs.named(group[library]))
    ss.tl.audit(adata, "group")
    assert library[adata.obs["sift_action"] == "keep"].tolist() == list(range(12))
    assert ss.get.flagged(adata)["reason"].str.contains("sum them if they are lanes").all()


@pytest.mark.parametrize("logged", [False, True])
def test_gaps_and_loading_do_not_decide_the_top_proteins(logged):
    rng, group = np.random.default_rng(0), np.repeat([0, 1], 4)
    values = rng.normal(24, 2, 3000) + rng.normal(0, 0.25, (8, 3000)) + (0 if logged else rng.normal(0, 0.5, (8, 1)))
    values[:4, :100] += rng.choice([-1, 1], 100)
    intensities = np.where(values + rng.logistic(0, 0.7, values.shape) > 22, 2**values, 0)
    adata = designs.study(np.log2(intensities + 1) if logged else intensities, group=designs.named(group))
    ss.tl.audit(adata, "group")
    assert verdicts(adata) == {}
    assert (adata.var["sift_gene_rank"][:100] <= 100).sum() >= 60


def test_a_run_that_detects_few_proteins_has_a_low_weight():
    assert audited(designs.proteomics).obs["sift_weight"]["s2"] < 0.5
