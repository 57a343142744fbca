import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import f_classif
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

import samplesift as ss
from samplesift._core.gene_scores import signed_auc
from samplesift._core.mfmw.ballots import pairwise_auc
from samplesift._core.mfmw.rounds import before_largest_drop, fisher_p, screen
from samplesift._core.mfmw.selection import select_genes
from samplesift._core.mfmw.settings import Settings
from samplesift._core.mfmw.svm import fit_l1_svm
from samplesift._core.mfmw.wrappers import machine_signs, svm_weights, with_intercept

from . import plain

NINE = {"T33", "T36", "T37", "N36", "T2", "T30", "N2", "N8", "N34"}


def outliers(adata):
    return set(adata.obs_names[adata.obs["mfmw_outlier"]])


@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from([0.1, 1.0]))
def test_svms_agree_with_scikit_learn(seed, n_genes, cost):
    values, labels = plain.random_study(seed, [12, 9], n_genes, effect=0.5)
    values -= values.mean(axis=0)
    features, signs = with_intercept(values.T), machine_signs(labels, 2)
    for penalty, ours in (("l2", svm_weights(features, signs, cost)[0]), ("l1", fit_l1_svm(features, signs[0], cost))):
        theirs = plain.svm(cost, penalty).fit(values, signs[0])
        np.testing.assert_allclose(ours, [*theirs.coef_[0], *theirs.intercept_], atol=1e-3)


@given(st.integers(0, 10**6), st.lists(st.integers(1, 6), min_size=2, max_size=4))
def test_auc_by_pairs_is_auc_by_ranks(seed, sizes):
    values, labels = plain.random_study(seed, sizes, 9)
    values = values.round()
    np.testing.assert_allclose(
        pairwise_auc(values, labels, len(sizes)), signed_auc(values, labels, len(sizes)), atol=1e-12
    )


@given(st.lists(st.integers(0, 40), min_size=4, max_size=4))
def test_fishers_test_is_scipys(cells):
    assert fisher_p(*cells) == pytest.approx(fisher_exact(np.reshape(cells, (2, 2)), "greater").pvalue)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sizes", [[9, 7], [6, 5, 5]])
def test_selection_agrees_with_the_plain_method(seed, sizes):
    values, labels = plain.random_study(seed, sizes, 15, effect=0.5)
    settings = Settings(n_filtered=5, max_genes=5, min_genes=2 + seed % 2)
    assert select_genes(values, labels, len(sizes), settings).tolist() == plain.select_genes(values, labels, settings)


def test_rounds_agree_with_the_plain_method():
    values, labels = plain.random_study(1, [7, 7], 8, effect=1.5)
    labels[0] = 1 - labels[0]
    settings = Settings(n_filtered=3, max_genes=2)
    found = screen(values, labels, settings)
    rounds, counts = plain.mfmw(values, labels, settings)
    assert 0 in rounds[0]
    assert [np.flatnonzero(found.removed_in == number + 1).tolist() for number in range(len(found.rounds))] == rounds
    np.testing.assert_array_equal(found.counts, counts)


@pytest.mark.parametrize("seed", range(3))
def test_scikit_learn_wrappers_choose_as_their_built_in_twins(seed):
    values, labels = plain.random_study(seed, [8, 7], 15, effect=0.5)
    voting, neighbours = ss.estimators.WeightedVotingClassifier(), KNeighborsClassifier(3)
    for ours, theirs in (
        (("wv", "knn", "svm"), ("wv", neighbours, plain.svm(0.1))),
        (("wv", "svm"), (voting, plain.svm(0.1))),
        (("knn",), (neighbours,)),
        (("wv",), (voting,)),
    ):
        fast, slow = (select_genes(values, labels, 2, Settings(("t",), each, 5, 3)) for each in (ours, theirs))
        np.testing.assert_array_equal(fast, slow)


def test_users_own_filters_and_wrappers():
    adata = ss.datasets.simulate(7, 200, scale="log", effect=2, n_outliers=0)
    ss.tl.mfmw(
        adata, "condition", filters=f_classif, wrappers=["svm", NearestCentroid()], n_filtered=2, max_genes=2, n_jobs=1
    )
    assert outliers(adata) == set(adata.obs_names[adata.obs["fault"] == "mislabeled"])
    assert list(ss.get.mfmw_votes(adata))[-2:] == ["svm", "NearestCentroid"]
    assert adata.uns["mfmw"]["params"]["filters"].tolist() == ["f_classif"]


def test_a_random_wrapper_gives_the_same_genes_every_time():
    values, labels = plain.random_study(0, [6, 6], 10, effect=0.3)
    settings = Settings(("t",), (ExtraTreesClassifier(1),), 4, 2)
    assert len({tuple(select_genes(values, labels, 2, settings)) for _ in range(3)}) == 1


def test_the_papers_counts_give_the_papers_gene_sets():
    assert before_largest_drop(np.array([59, 54, 47, 41, 8, 6, 6, 5, 5, 4]), 9) == 4
    assert before_largest_drop(np.array([29, 28, 15, 14, 12, 7, 5, 2, 2, 2, 1, 1, 1, 1, 1]), 20) == 7
    assert before_largest_drop(np.array([30, 30, 29]), 20) == 3


def test_colon(cohort):
    adata = ss.tl.mfmw(cohort("colon"), "label", copy=True)
    assert len(outliers(adata) & NINE) >= 8
    assert len(outliers(adata) - NINE) <= 2
    check = ss.get.mfmw_check(adata).set_index("wrapper").loc["majority"]
    assert check["relabelled"] > 0.95 > check["as_labelled"]


def test_the_check_confirms_flipped_labels_and_not_the_samples_they_drag_along(cohort):
    adata, flipped = cohort("leukemia"), ["5", "27", "39", "45"]
    adata.obs.loc[flipped, "label"] = adata.obs.loc[flipped, "label"].astype(str).map({"ALL": "AML", "AML": "ALL"})
    ss.tl.mfmw(adata, "label")
    assert set(adata.obs_names[adata.obs["mfmw_confirmed"]]) == {*flipped, "66"} < outliers(adata)
    assert "do not confirm" in adata.uns["mfmw"]["summary"]


def test_leukemia(cohort):
    assert outliers(ss.tl.mfmw(cohort("leukemia"), "label", copy=True)) == {"66"}


@pytest.mark.parametrize("sizes", [[15, 15], [15, 15, 15]])
def test_finds_planted_labels_and_records_every_round(sizes):
    adata = ss.datasets.simulate(sizes, 500, effect=2, n_outliers=0, n_mislabeled=2)
    ss.tl.mfmw(adata, "condition")
    obs, var, wrong = adata.obs, adata.var, adata.obs["fault"] == "mislabeled"
    assert obs["mfmw_outlier"].tolist() == wrong.tolist()
    assert obs["mfmw_suggested"][wrong].tolist() == obs["true_condition"][wrong].tolist()
    assert obs["mfmw_suggested"][~wrong].isna().all()
    assert (obs["mfmw_status"] == "wrong").tolist() == wrong.tolist() == (obs["mfmw_round"] > 0).tolist()
    assert var["differential"][var["mfmw_selected"]].mean() > 0.9
    assert var.dropna().sort_values("mfmw_rank")["mfmw_count"].is_monotonic_decreasing

    rounds, votes, genes = ss.get.mfmw_rounds(adata), ss.get.mfmw_votes(adata), ss.get.mfmw_genes(adata)
    assert votes.groupby("round").size().tolist() == rounds["n_samples"].tolist()
    assert votes["label"].tolist() == obs.loc[votes["sample"], "condition"].tolist()
    assert set(votes.query("status == 'wrong'")["sample"]) == outliers(adata)
    last = genes[genes["round"] == len(rounds)]
    assert last["count"].tolist() == var.loc[last["gene"], "mfmw_count"].tolist()
    assert ss.get.mfmw_check(adata)["relabelled"].min() == 1


@pytest.mark.parametrize("sizes", [[6, 6], [15, 15], [25, 6], [6, 6, 6]])
def test_labels_without_signal_lose_no_sample(sizes):
    adata = ss.datasets.simulate(sizes, 300, effect=0, n_outliers=0, n_mislabeled=0)
    with pytest.warns(ss.SiftWarning, match="no signal"):
        ss.tl.mfmw(adata, "condition")
    assert not outliers(adata)
    assert adata.uns["mfmw"]["stop"] == "no signal"


def test_a_group_is_never_eaten():
    values, labels = plain.random_study(0, [36, 12], 40, effect=2)
    labels[np.flatnonzero(labels == 0)[:9]] = 1
    adata = plain.annotated(values, labels)
    with pytest.warns(ss.SiftWarning, match="too large a part"):
        ss.tl.mfmw(adata, "group", scale="log")
    assert not outliers(adata)
    assert adata.uns["mfmw"]["stop"] == "too many"


def test_two_groups_alike_do_not_hide_a_wrong_label_in_a_third():
    values, labels = plain.random_study(0, [20, 11], 60, effect=2)
    labels[np.flatnonzero(labels == 0)[:10]] = 2
    planted = np.flatnonzero(labels == 1)[0]
    labels[planted] = 0
    adata = plain.annotated(values, labels)
    with pytest.warns(ss.SiftWarning, match="g0 and g2"):
        ss.tl.mfmw(adata, "group", scale="log")
    assert outliers(adata) == {f"s{planted}"}


def test_small_groups_and_unlabelled_samples_are_not_assessed():
    adata = ss.datasets.simulate([2, 7, 6], 200, effect=2, n_outliers=0, n_mislabeled=0)
    adata.obs.loc["S03", "condition"] = np.nan
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ss.tl.mfmw(adata, "condition")
    assert [each.category for each in caught] == [ss.SiftWarning] * 2
    assert adata.obs["mfmw_status"].tolist() == ["not assessed"] * 3 + ["right"] * 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"filters": ["anova"]}, "filters takes a list of snr, t, auc"),
        ({"filters": []}, "filters takes"),
        ({"filters": [lambda values, labels: 1.0]}, "one score for each"),
        ({"wrappers": [KNeighborsClassifier]}, "wrappers takes"),
        ({"wrappers": None}, "wrappers takes"),
        ({"n_filtered": 0}, "n_filtered must"),
        ({"max_genes": 2.5}, "max_genes must"),
        ({"groupby": "fault"}, "two groups of 5 or more"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(options, message):
    adata = ss.datasets.simulate(5, 100)
    with pytest.raises(ss.SiftError, match=message):
        ss.tl.mfmw(adata, **{"groupby": "condition", **options})
    assert not adata.uns
