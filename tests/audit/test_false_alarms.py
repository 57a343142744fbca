"""Things that real studies have and that are no fault."""

import numpy as np
import pytest
from design_studies import Biology, named, study, two_groups

import samplesift as ss
from samplesift._core.audit.robust import null_spread

pytestmark = pytest.mark.filterwarnings("ignore::samplesift.SiftWarning")


def flagged(adata, *arguments, **options):
    ss.tl.audit(adata, *arguments, **options)
    return list(ss.get.flagged(adata).index)


@pytest.mark.parametrize("genes", [300, 800, 1200, 1500])
@pytest.mark.parametrize("seed", range(3))
def test_two_genes_that_only_one_sample_expresses_are_no_damage(seed, genes):
    group, biology = np.repeat([0, 1], 30), Biology(np.random.default_rng(seed), 60, genes)
    biology.add(group)
    biology.values[:, :2] = biology.rng.normal(3, 0.02, (60, 2))
    biology.values[7, :2] = 9
    assert flagged(study(biology.values, group=named(group)), "group") == []


def test_a_sign_that_most_samples_lack_keeps_its_spread():
    deviations = np.random.default_rng(0).normal(size=(400, 2))
    deviations[100:, 1] = np.nan
    assert null_spread(deviations, np.ones(2), np.full(2, 0.01)) == pytest.approx([1, 1], abs=0.2)


@pytest.mark.parametrize(("groups", "size"), [(4, 9), (3, 6), (4, 5)])
def test_clusters_that_the_labels_do_not_follow_rarely_bring_an_accusation(groups, size):
    accusing = 0
    for seed in range(30):
        biology = Biology(np.random.default_rng(seed), groups * size)
        group = np.repeat(np.arange(groups), size)
        biology.add(biology.rng.permutation(group))
        accusing += bool(flagged(study(biology.values, group=named(group)), "group"))
    assert accusing <= 3


@pytest.mark.parametrize("as_counts", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_an_extreme_covariate_may_change_the_shape_of_a_sample(seed, as_counts):
    group, biology, _ = two_groups(np.random.default_rng(seed), 15)
    rin = np.r_[3, biology.rng.normal(8, 0.7, 29)]
    biology.values += np.outer(rin - 8, biology.effect(0.5, 0.5))
    adata = study(biology.counts() if as_counts else biology.values, group=named(group), rin=rin)
    assert flagged(adata, "group", covariates="rin") == []
