import design_studies as designs
import numpy as np
import pytest

import samplesift as ss


def test_non_responders_are_verified_not_dropped_and_the_rates_are_given():
    group, biology, effects = designs.two_groups(np.random.default_rng(0), 16)
    biology.values[28:] += effects[0] - effects[1]
    adata = designs.study(biology.counts(), group=np.where(group, "treated", "control"))
    ss.tl.audit(adata, "group")
    flagged = ss.get.flagged(adata)
    assert flagged["action"].to_dict() == dict.fromkeys(["s28", "s29", "s30", "s31"], "verify")
    assert flagged["reason"].str.contains(r"one way \(4 of 16 'treated' \(25%\), 0 of 16 'control' \(0%\)").all()
    assert flagged["partner"].isna().all()


def test_weights_reflect_quality_and_not_the_label():
    adata = ss.datasets.simulate(10)
    weights = ss.tl.audit(adata, "condition", copy=True).obs["sift_weight"]
    np.testing.assert_allclose(weights, ss.tl.audit(adata, "true_condition", copy=True).obs["sift_weight"], atol=0.1)
    assert 0 < weights[adata.obs["fault"] == "outlier"].item() < 0.3
    assert weights[adata.obs["fault"] != "outlier"].between(0.7, 1).all()


def test_genes_are_ranked_with_and_without_the_flagged_samples():
    adata = ss.datasets.simulate(scale="log")
    ss.tl.audit(adata, "condition")
    for suffix, exclude in [("", "sift_flag"), ("_all", None)]:
        ss.tl.rank_genes(adata, "condition", exclude=exclude)
        np.testing.assert_allclose(adata.var[f"sift_gene_score{suffix}"], adata.var["snr_score"])
    changes = ss.get.top_genes(adata, n_genes=20)["change"].value_counts()
    assert changes["enters"] == changes["leaves"] == 20 - changes["stays"]


def test_warns_where_the_advice_leaves_too_few_replicates():
    adata, arguments, _ = designs.three_against_three_outlier(np.random.default_rng(0), True)
    with pytest.warns(ss.SiftWarning, match=r"fewer than three in gA \(2\)"):
        ss.tl.audit(adata, **arguments)


def test_warns_of_a_batch_that_is_confounded_or_would_become_so():
    adata = ss.datasets.simulate(8, n_mislabeled=0)
    adata.obs["run"] = adata.obs["condition"].cat.codes
    with pytest.warns(ss.SiftWarning, match="'run' is confounded with 'condition'"):
        ss.tl.audit(adata, "condition", batch="run")
    adata.obs["run"] ^= adata.obs["fault"] == "outlier"
    with pytest.warns(ss.SiftWarning, match="as advised leaves 'run' confounded"):
        ss.tl.audit(adata, "condition", batch="run")


def test_a_smaller_alpha_raises_the_limit():
    adata = ss.datasets.simulate()
    limits = [
        ss.get.checks(ss.tl.audit(adata, "condition", alpha=a, copy=True))["threshold"].max() for a in (0.1, 1e-4)
    ]
    assert limits[0] < limits[1]
    with pytest.raises(ss.SiftError, match="alpha"):
        ss.tl.audit(adata, "condition", alpha=5)


def test_nested_accuracy_counts_every_sample_against_its_given_label():
    adata = ss.datasets.simulate(15, n_outliers=0, n_mislabeled=3)
    ss.tl.evaluate_audit(adata, "condition")
    accuracy = ss.get.audit_accuracy(adata)
    assert accuracy["n_test"].tolist() == [30] * 3
    assert accuracy["accuracy"]["unflagged"] == pytest.approx(27 / 30)
    assert accuracy["mean_left_out"].tolist() == pytest.approx([0, 0, 3 * 4 / 5])
    assert (adata.obs["nested_unflagged"] == adata.obs["true_condition"]).all()


def test_nested_accuracy_is_chance_where_labels_carry_no_signal():
    studies = [ss.datasets.simulate(20, 500, effect=0, rng=seed) for seed in range(3)]
    tables = [ss.get.audit_accuracy(ss.tl.evaluate_audit(each, "condition", copy=True)) for each in studies]
    assert np.mean([table["accuracy"]["unflagged"] for table in tables]) < 0.62
