"""The peers, each as a function from log values and labels to flags.

cleanlab is the real package. The other three are those tools' rules, not the tools.
"""

import warnings

import numpy as np
from cleanlab.filter import find_label_issues
from scipy.spatial.distance import cdist
from scipy.stats import iqr, median_abs_deviation, zscore
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler


def cleanlab(values, labels, top_genes=100):
    """Tuned logistic regression on each fold's top genes or, with `top_genes=None`, on all of them."""
    codes = np.unique(labels, return_inverse=True)[1]
    features = StandardScaler().fit_transform(values)
    costs = np.geomspace(1e-3, 10, 5) if top_genes else np.geomspace(1e-4, 1, 5)
    steps = [("fit", LogisticRegressionCV(Cs=costs, cv=3, scoring="neg_log_loss", max_iter=300))]
    if top_genes:
        steps.insert(0, ("choose", SelectKBest(k=top_genes)))
    else:
        features = PCA().fit_transform(features)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        held_out = cross_val_predict(Pipeline(steps), features, codes, cv=folds, method="predict_proba")
        return find_label_issues(codes, held_out, n_jobs=1)


def cleanlab_all_genes(values, labels):
    return cleanlab(values, labels, top_genes=None)


def _by_group(values, labels, flag):
    flags = np.zeros(len(labels), bool)
    for members in (labels == label for label in set(labels)):
        flags[members] = flag(values[members])
    return flags


def wgcna_rule(values, labels):
    return _by_group(
        values, labels, lambda group: zscore(np.square(0.5 + np.corrcoef(group) / 2).sum(0), ddof=1) < -2.5
    )


def nf_core_rule(values, labels):
    def five_mads_under(group):
        likeness = np.corrcoef(group).mean(axis=0)
        return likeness < np.median(likeness) - 5 * median_abs_deviation(likeness, scale="normal")

    return _by_group(values, labels, five_mads_under)


def array_quality_metrics_rule(values, labels):
    remoteness = cdist(values, values, "cityblock").sum(axis=0)
    return remoteness > np.percentile(remoteness, 75) + 1.5 * iqr(remoteness)


LABEL_PEERS = [cleanlab, cleanlab_all_genes]
OUTLIER_PEERS = [wgcna_rule, nf_core_rule, array_quality_metrics_rule]
