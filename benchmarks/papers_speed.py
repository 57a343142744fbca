"""Time the papers' methods beside plain NumPy and scikit-learn, in CPU seconds on one thread, once compiled."""

import os
import time

import numpy as np
import pandas as pd
from measure import DATA
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import samplesift as ss

SUBSETS, SUBSETS_TIMED = 1000, 40
GENE_SETS = 50


def cpu_seconds(call) -> float:
    began = time.process_time()
    call()
    return time.process_time() - began


def numpy_accuracy(values: np.ndarray, first: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Leave-one-out weighted voting and kNN for all numbers of genes, by running sums over the ranked genes."""
    means, sds = [], []
    for inside in (first, ~first):
        own, count = values * inside[:, None], (inside.sum() - inside)[:, None]
        means.append((own.sum(axis=0) - own) / count)
        sds.append(np.sqrt(((own**2).sum(axis=0) - own**2 - count * means[-1] ** 2) / (count - 1)))
    scores = (means[0] - means[1]) / (sds[0] + sds[1])
    ranked = np.argsort(-scores, axis=1)
    orders = np.stack([ranked, ranked[:, ::-1]], axis=2).reshape(len(values), -1)[:, : sizes[-1]]
    votes = np.take_along_axis(scores * (values - (means[0] + means[1]) / 2), orders, axis=1).cumsum(axis=1)
    near = np.empty((len(values), len(sizes)), bool)
    for held, order in enumerate(orders):
        x = values.take(order, axis=1)
        total, squares, products = (part.cumsum(axis=1)[:, sizes - 1] for part in (x, x * x, x * x[held]))
        r = (products - total * total[held] / sizes) / np.sqrt(squares - total**2 / sizes)
        r[held] = -np.inf
        near[held] = first[np.argpartition(-r, 3, axis=0)[:3]].sum(axis=0) >= 2
    return np.concatenate([(named == first[:, None]).mean(axis=0) for named in (votes[:, sizes - 1] > 0, near)])


def removal_row(colon) -> dict:
    def ours(n_subsets=SUBSETS):
        ss.tl.evaluate_removal(colon, "label", exclude="aicous_outlier", n_subsets=n_subsets, n_jobs=1)

    def plain():
        return numpy_accuracy(kept.X, (kept.obs["label"] == "normal").to_numpy(), np.arange(50, 2001, 50))

    ss.tl.aicous(colon, "label")
    kept = colon[~colon.obs["aicous_outlier"]].copy()
    ours(1)
    np.testing.assert_allclose(plain(), ss.get.removal_curves(colon).query("measure != 'distinction'")["kept"])
    # Every subset has the same shape and costs the same, so some are timed and stand for all.
    theirs = sum(cpu_seconds(plain) for _ in range(SUBSETS_TIMED)) * SUBSETS / SUBSETS_TIMED
    return row("evaluate_removal, colon", cpu_seconds(ours), "NumPy leave-one-out, 1,000 times", theirs, 20)


def mfmw_row(colon) -> dict:
    def plain():
        random = np.random.default_rng(0)
        for _ in range(GENE_SETS):
            genes = colon.X[:, random.choice(colon.n_vars, 5, replace=False)]
            for classifier in (SVC(kernel="linear"), KNeighborsClassifier(3)):
                cross_val_score(classifier, genes, colon.obs["label"].cat.codes.to_numpy(), cv=LeaveOneOut())

    ss.tl.mfmw(ss.datasets.simulate(6, 200, n_mislabeled=0), "condition", n_jobs=1)
    ours = cpu_seconds(lambda: ss.tl.mfmw(colon, "label", n_jobs=1))
    return row("mfmw, colon", ours, "scikit-learn, 50 gene sets", cpu_seconds(plain), 1)


def specific_row() -> dict:
    atlas = ss.datasets.simulate([1] * 50, 50_000, scale="log", n_outliers=0, n_mislabeled=0)
    return row("specific_genes, 50,000 x 50", cpu_seconds(lambda: ss.tl.specific_genes(atlas, "condition")))


def row(case: str, ours: float, baseline: str = "", theirs: float = np.nan, target: float = np.nan) -> dict:
    speedup = {"speedup": theirs / ours, "target_speedup": target}
    return {"case": case, "samplesift_s": ours, "baseline": baseline, "baseline_s": theirs, **speedup}


def run() -> list[dict]:
    if DATA.is_dir():
        os.environ["SAMPLESIFT_DATA"] = str(DATA)
    colon = ss.datasets.colon()
    with threadpool_limits(1):
        return [removal_row(colon), mfmw_row(colon), specific_row()]


if __name__ == "__main__":
    print(pd.DataFrame(run()).round(2).to_string(index=False, na_rep=""))
