import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samplesift as ss
from samplesift._core.removal.effect import default_cuts, random_subsets, removal_effect
from samplesift._core.removal.folds import BINS, _rank

from . import plain

SEVEN = ["N36", "N8", "N34", "N2", "T2", "T37", "T6"]


def curve(adata, measure):
    return ss.get.removal_curves(adata).query("measure == @measure").set_index("n_genes")


@given(st.integers(0, 10**6), st.lists(st.integers(4, 7), min_size=2, max_size=4), st.integers(30, 70), st.booleans())
def test_agrees_with_the_plain_method(seed, sizes, n_genes, with_noiseless_gene):
    values, labels = plain.random_study(seed, sizes, n_genes, effect=0.4)
    if with_noiseless_gene:
        values[:, 0] = 5 + (labels == 0)
    kept = np.arange(len(labels)) > 0
    subsets = random_subsets(labels, kept, 3, np.random.default_rng(seed))
    cuts = np.array([3, 4, n_genes // len(sizes)])
    effect = removal_effect(values.copy(), labels, kept, subsets, cuts)
    for at, m in enumerate(cuts * len(sizes)):
        mistakes = np.zeros((2, len(labels)))
        members = [np.ones_like(kept), kept, *subsets]
        for number, (member, ours) in enumerate(
            zip(members, [effect.everyone, effect.kept, *effect.random], strict=True)
        ):
            distinction, wrong = plain.removal_curves(values[member], labels[member], m)
            np.testing.assert_allclose(ours[:, at], [distinction, *(1 - wrong.mean(axis=1))], rtol=1e-9, atol=1e-12)
            mistakes[:, member] += wrong * (number >= 2)
        drawn = subsets.any(axis=0)
        np.testing.assert_allclose(effect.error[:, drawn, at], mistakes[:, drawn] / subsets.sum(axis=0)[drawn])
        assert np.isnan(effect.error[:, ~drawn]).all()


def test_a_study_longer_than_one_compiled_call():
    values, labels = plain.random_study(0, [80, 70], 20, effect=0.2)
    everyone = np.ones(150, bool)
    effect = removal_effect(values.copy(), labels, everyone, everyone[None], np.array([5]))
    np.testing.assert_array_equal(effect.error[:, :, 0], plain.removal_curves(values, labels, 10)[1])


@given(st.integers(0, 10**6), st.sampled_from([0, 1, 9]), st.sampled_from([0, 1e9]))
def test_ranking_is_exact_at_every_cut_with_ties_and_extremes(seed, decimals, extreme):
    scores = np.random.default_rng(seed).normal(size=3000).round(decimals)
    scores[7] = extreme
    cuts, order = np.arange(25, 1501, 25), np.empty(3000, np.uint32)
    _rank(scores, cuts, True, order, np.empty(3000, np.uint32), np.empty(BINS + 1, np.uint32))
    expected = np.argsort(-scores, kind="stable")
    np.testing.assert_array_equal(np.sort(order.reshape(-1, 25)), np.sort(expected.reshape(-1, 25)))


def test_subsets_keep_each_groups_size_and_are_even():
    labels, kept = np.repeat([0, 1], [6, 4]), np.array([0, 0, 1, 1, 1, 1, 0, 1, 1, 1], bool)
    subsets = random_subsets(labels, kept, 4000, np.random.default_rng(0))
    assert (subsets[:, :6].sum(axis=1) == 4).all()
    assert (subsets[:, 6:].sum(axis=1) == 3).all()
    np.testing.assert_allclose(subsets.mean(axis=0), np.repeat([4 / 6, 3 / 4], [6, 4]), atol=0.03)


@given(st.integers(2, 30), st.integers(4, 3000))
def test_default_numbers_of_genes_fit_any_study(n_groups, per_group):
    m = default_cuts(n_groups * per_group, n_groups) * n_groups
    assert 4 <= m[0] <= m[-1] <= min(2000, n_groups * per_group)
    assert (np.diff(m) > 0).all()


def test_colon_reproduces_the_paper(cohort):
    adata = cohort("colon")
    ss.tl.evaluate_removal(adata, "label", exclude=SEVEN)
    for measure, published in (("wv", 9.43), ("knn", 6.88)):
        rows = curve(adata, measure)
        assert 100 * (rows["kept"] - rows["all"]).mean() == pytest.approx(published, abs=0.15)
    distinction = curve(adata, "distinction")
    assert distinction.index.tolist() == list(range(50, 2001, 50))
    assert distinction.loc[50, ["all", "kept"]].tolist() == pytest.approx([0.572, 0.710], abs=0.001)
    assert (distinction["kept"] > distinction["random_q99"]).loc[:1300].all()
    five, errors = ["N8", "N34", "N36", "T2", "T37"], adata.obs[["removal_wv_error", "removal_knn_error"]]
    assert (adata.obsm["removal_wv_error"].loc[five, "50"] > 0.9).all()
    assert (errors.loc[five].max(axis=1) > 0.99).all()
    assert (errors.loc[["T6", "N2"]] < 0.1).all(axis=None)
    assert adata.obsm["removal_wv_error"].loc["N1", ["50", "2000"]].tolist() == pytest.approx([0, 0.741], abs=0.05)


def test_exclude_defaults_to_the_audit_then_aicous():
    adata = ss.datasets.simulate(8, 200)
    with pytest.raises(ss.SiftError, match=r"Give exclude.*audit or ss.tl.aicous"):
        ss.tl.evaluate_removal(adata, "condition")
    ss.tl.aicous(adata, "condition")
    ss.tl.evaluate_removal(adata, "condition", n_subsets=5)
    assert adata.obs["removal_excluded"].tolist() == adata.obs["aicous_outlier"].tolist()
    adata.obs["sift_flag"] = adata.obs_names == "S03"
    ss.tl.evaluate_removal(adata, "condition", n_subsets=5)
    assert adata.obs_names[adata.obs["removal_excluded"]].tolist() == ["S03"]
    assert adata.uns["removal"]["params"]["exclude_column"] == "sift_flag"


def test_with_nothing_excluded_all_curves_agree():
    adata = ss.tl.evaluate_removal(ss.datasets.simulate(5, 200), "condition", exclude=[], copy=True)
    curves = ss.get.removal_curves(adata)
    for name in ("kept", "random_mean", "random_q99"):
        np.testing.assert_allclose(curves[name], curves["all"])


def test_a_group_that_keeps_too_few_is_left_out():
    adata = ss.datasets.simulate([5, 5, 3], 200)
    with pytest.warns(ss.SiftWarning, match="Not assessed.*group3"):
        ss.tl.evaluate_removal(adata, "condition", exclude=["S13"], n_genes=[11, 20.0])
    assert adata.obs["removal_knn_error"].isna().tolist() == [False] * 10 + [True] * 3
    assert list(adata.obsm["removal_knn_error"]) == ["10", "20"]


def test_the_seed_decides_the_subsets():
    adata = ss.datasets.simulate(8, 200)
    first, again, other = (
        ss.get.removal_curves(
            ss.tl.evaluate_removal(adata, "condition", exclude=["S01", "S16"], n_subsets=9, rng=rng, copy=True)
        )
        for rng in (1, np.random.default_rng(1), 2)
    )
    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_genes": 5000}, "from 4 to"),
        ({"n_genes": []}, "one or more"),
        ({"n_genes": [2]}, "n_genes must be a whole number of 4"),
        ({"n_genes": "many"}, "n_genes must"),
        ({"n_genes": [[10], [20, 30]]}, "n_genes must"),
        ({"n_subsets": 0}, "n_subsets must"),
        ({"n_subsets": 10**9}, "at most 100,000"),
        ({"n_jobs": 0}, "n_jobs must"),
        ({"rng": "x"}, "rng must"),
        ({"exclude": ["nobody"]}, "nobody"),
        ({"exclude": ["S1", "S2"]}, r"each keep 3 or more.*control \(2\)"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(options, message):
    adata = ss.datasets.simulate(4, 100)
    with pytest.raises(ss.SiftError, match=message):
        ss.tl.evaluate_removal(adata, "condition", **{"exclude": ["S1"], **options})
    assert not adata.uns
