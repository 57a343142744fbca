import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import samplesift as ss
from samplesift.estimators import AICOUS, MFMWClassifier, SNRSelector, WeightedVotingClassifier

from . import plain

pytestmark = pytest.mark.filterwarnings("ignore::samplesift.SiftWarning")


@parametrize_with_checks([AICOUS(), SNRSelector(2), WeightedVotingClassifier(), MFMWClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("sizes", [[9, 8], [6, 6, 6]])
def test_voting_is_that_of_evaluate_removal(sizes):
    values, labels = plain.random_study(0, sizes, 60, effect=0.3)
    adata = plain.annotated(values, labels)
    ss.tl.evaluate_removal(adata, "group", exclude=[], n_genes=12, scale="log")
    right = cross_val_score(WeightedVotingClassifier(12), values, labels, cv=LeaveOneOut())
    assert 0 < right.mean() < 1
    np.testing.assert_array_equal(adata.obs["removal_wv_error"], 1 - right)


def test_selector_keeps_both_ends():
    values, labels = plain.random_study(0, [9, 8], 60)
    selector = SNRSelector(10).fit(values, labels)
    np.testing.assert_allclose(selector.scores_, plain.snr(values, labels == 0))
    assert set(selector.get_support(indices=True)) == set(np.concatenate(plain.informative(values, labels, 10)))
    assert SNRSelector(61).fit(values, labels).get_support().all()


def test_pipeline_and_grid_search():
    values, labels = plain.random_study(0, [15, 15], 200)
    for last, grid in ((WeightedVotingClassifier(), {}), (MFMWClassifier(), {"mfmwclassifier__max_genes": [2, 5]})):
        search = GridSearchCV(make_pipeline(SNRSelector(), last), {"snrselector__n_genes": [10, 30], **grid}, cv=2)
        assert search.fit(values, labels).best_score_ > 0.9


def test_aicous_and_mfmw_are_those_of_the_tools():
    adata = ss.datasets.simulate(10, 300, scale="log")
    ss.tl.aicous(adata, "condition")
    ss.tl.mfmw(adata, "condition")
    labels = adata.obs["condition"]
    assert adata.obs["mfmw_outlier"].any()
    np.testing.assert_array_equal(AICOUS().fit_predict(adata.X, labels) == -1, adata.obs["aicous_outlier"])
    np.testing.assert_array_equal(MFMWClassifier().fit(adata.X, labels).outliers_, adata.obs["mfmw_outlier"])


@pytest.mark.parametrize(
    ("names", "indecisive"), [([3, 7], -1), ([3, 7], "unsure"), (["a", "b"], "unsure"), (["a", "b"], -1)]
)
def test_mfmw_reports_an_indecisive_vote(names, indecisive):
    values, labels = plain.random_study(0, [100, 100], 30, effect=0.3)
    model = MFMWClassifier(remove_outliers=False, indecisive=indecisive).fit(values[:40], np.array(names)[labels[:40]])
    split, each, predicted = (ask(values[40:]) for ask in (model.is_indecisive, model.predict_each, model.predict))
    assert 0 < split.mean() < 1
    assert predicted[split].tolist() == [indecisive] * split.sum()
    assert (each[~split] == predicted[~split, None]).all()
