import design_studies as designs
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from hypothesis import given, settings
from hypothesis import strategies as st

import samplesift as ss

pytestmark = [
    pytest.mark.filterwarnings("ignore::samplesift.SiftWarning"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]
SEEDS = st.integers(0, 10**6)


def shuffled(adata, rng):
    return adata[rng.permutation(adata.n_obs)][:, rng.permutation(adata.n_vars)].copy()


@given(SEEDS, st.sampled_from(["counts", "linear", "log"]), st.sampled_from([[3, 3], [9, 14], [6, 5, 16]]))
def test_order_and_group_names_change_no_verdict(seed, scale, sizes):
    # A modest effect leaves scores near their limits, where any dependence on order would show.
    adata = ss.datasets.simulate(sizes, 400, scale=scale, effect=0.5, n_duplicates=1, rng=seed)
    other = shuffled(adata, np.random.default_rng(seed))
    renamed = dict(zip(adata.obs["condition"].cat.categories, "zyx", strict=False))
    other.obs["condition"] = other.obs["condition"].astype(str).map(renamed)
    for each in (adata, other):
        ss.tl.audit(each, "condition")
        ss.tl.aicous(each, "condition")
    first, second = adata.obs, other.obs.loc[adata.obs_names]
    for name in ("sift_verdict", "aicous_outlier"):
        assert first[name].tolist() == second[name].tolist()
    for name in ("sift_outlier_score", "sift_label_score", "sift_weight", "aicous_distance"):
        np.testing.assert_allclose(first[name], second[name], atol=2e-3)
    np.testing.assert_allclose(
        adata.var["sift_gene_score"].abs(), other.var["sift_gene_score"][adata.var_names].abs(), atol=1e-8
    )


@pytest.mark.parametrize("build", designs.DESIGNS)
def test_order_changes_no_verdict_in_any_design(build):
    adata, arguments, _ = build(np.random.default_rng(0), True)
    other = shuffled(adata, np.random.default_rng(1))
    for each in (adata, other):
        ss.tl.audit(each, **arguments)
    assert adata.obs["sift_verdict"].tolist() == other.obs["sift_verdict"][adata.obs_names].tolist()


@given(SEEDS)
def test_the_loading_of_intensities_changes_no_verdict(seed):
    adata = ss.datasets.simulate(6, 400, scale="linear", rng=seed)
    before = ss.tl.audit(adata, "condition", copy=True).obs["sift_verdict"]
    adata.X *= np.exp(np.random.default_rng(seed).normal(0, 1, (12, 1)))
    assert ss.tl.audit(adata, "condition", copy=True).obs["sift_verdict"].tolist() == before.tolist()


@st.composite
def ragged_studies(draw):
    """Tiny, holed and repetitive matrices under any design."""
    rng = np.random.default_rng(draw(SEEDS))
    n, genes = draw(st.integers(2, 14)), draw(st.sampled_from([1, 2, 9, 12, 30, 250]))
    scale = draw(st.sampled_from(["counts", "linear", "log"]))
    values = rng.normal(draw(st.sampled_from([-1, 3, 9])), 2, genes) + rng.normal(size=(n, genes))
    labels = rng.integers(draw(st.sampled_from([-1, 0])), draw(st.integers(2, 5)), n)
    values += np.outer(labels, rng.normal(size=genes)) * draw(st.sampled_from([0, 2]))
    values = {"counts": rng.poisson(2 ** values.clip(max=30)) * 1.0, "linear": 2**values, "log": values}[scale]
    values[rng.random(values.shape) < draw(st.sampled_from([0, 0, 0.1, 0.7]))] = draw(st.sampled_from([0, np.nan]))
    values[rng.random(n) < draw(st.sampled_from([0, 0.3, 0.9]))] = values[0]
    obs = pd.DataFrame(
        {name: rng.choice(["a", "b", "c", None], n) for name in ("second", "batch", "subject", "within")}
    )
    obs["label"], obs["age"] = np.where(labels < 0, np.nan, labels), rng.normal(size=n)
    obs["sex"], obs["exclude"] = rng.choice(["F", "M"], n), rng.random(n) < 0.2
    names = ["XIST", "UTY", *map(str, range(genes))][:genes]
    optional = {name: st.just(name) for name in ("batch", "subject", "within", "sex", "exclude")}
    groupby = st.sampled_from(["label", ["label", "second"], None])
    arguments = draw(st.fixed_dictionaries({"groupby": groupby}, optional=optional | {"covariates": st.just("age")}))
    return (
        AnnData(values, obs=obs.set_axis(list("abcdefghijklmn")[:n]), var=pd.DataFrame(index=names)),
        arguments,
        scale,
    )


@settings(max_examples=200)
@given(ragged_studies())
def test_any_study_gets_a_coherent_answer_or_a_clear_error(case):
    adata, arguments, scale = case
    try:
        ss.tl.audit(adata, scale=scale, **arguments)
    except ss.SiftError:
        assert "sift_flag" not in adata.obs
        return
    obs, checks = adata.obs, ss.get.checks(adata)
    failed = (checks["result"] == "fail").groupby(checks["sample"]).any()
    assert obs["sift_flag"].tolist() == (obs["sift_verdict"] != "ok").tolist() == failed[obs.index].tolist()
    assert ((obs["sift_action"] == "drop") == obs["sift_verdict"].isin(["outlier", "duplicate"])).all()
    assert ((obs["sift_weight"] > 0) & (obs["sift_weight"] <= 1)).all()
    assert obs["sift_label_score"].dropna().between(0, 1).all()
    assert obs["sift_reason"].str.endswith(".").all()
    assert not obs["sift_reason"].str.contains(r"\b(?:nan|inf)\b").any()
