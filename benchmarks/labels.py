"""Flipped labels in real cohorts: mistakes and time beside cleanlab's, and the calibration of the label score.

Run: python benchmarks/labels.py [COHORT.h5ad ...], each with its groups in obs["label"].
"""

import sys
import warnings
from collections import Counter
from functools import partial
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
from design_studies import study
from measure import DATA, best_seconds, show
from peers import LABEL_PEERS

import samplesift as ss

COHORTS = ["colon", "leukemia", "khan", "singh", "sorlie", "christensen"]
# Their true labels are in doubt in the literature, so neither flagging nor passing them is a mistake.
DOUBTED = {"colon": ["T2", "T30", "T33", "T36", "T37", "N2", "N8", "N34", "N36"], "leukemia": ["66"], "khan": ["s8"]}
RATES = np.repeat([0.05, 0.1, 0.15, 0.2], 5)
SEED = 2027


def audited(values, labels):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ss.SiftWarning)
        return ss.tl.audit(study(values, label=labels), "label", copy=True).obs


def flipped(labels, rate, rng):
    codes = np.unique(labels, return_inverse=True)[1]
    chosen = rng.permutation(len(codes)) < round(rate * len(codes))
    moved = (codes + chosen * rng.integers(1, codes.max() + 1, len(codes))) % (codes.max() + 1)
    return np.unique(labels)[moved], chosen


def run(paths=()) -> list[dict]:
    rng, rows, scored = np.random.default_rng(SEED), [], []
    for path in map(Path, paths or [DATA / "cohorts" / f"{name}.h5ad" for name in COHORTS]):
        cohort = ad.read_h5ad(path)
        cohort = cohort[~cohort.obs_names.isin(DOUBTED.get(path.stem, []))]
        values, labels, mistakes = np.array(cohort.X, float), cohort.obs["label"].to_numpy(str), Counter()
        for rate in RATES:
            noisy, wrong = flipped(labels, rate, rng)
            obs = audited(values, noisy)
            scored.append(pd.DataFrame({"score": obs["sift_label_score"], "wrong": wrong}))
            mistakes.update(flipped=wrong.sum(), samplesift=((obs["sift_verdict"] == "mislabeled") != wrong).sum())
            mistakes.update({peer.__name__: (peer(values, noisy) != wrong).sum() for peer in LABEL_PEERS})
        noisy = flipped(labels, 0.1, rng)[0]
        ours, *theirs = (best_seconds(partial(tool, values, noisy)) for tool in (audited, *LABEL_PEERS))
        rows.append({"case": path.stem, **mistakes, "seconds": ours, "speedup": min(theirs) / ours})
    scores = pd.concat(scored)
    for band, near in scores.groupby(pd.cut(scores["score"], [-0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 1]), observed=True):
        figures = {"samples": len(near), "mean_score": near["score"].mean(), "share_flipped": near["wrong"].mean()}
        rows.append({"case": f"score to {band.right}", **figures})
    return rows


if __name__ == "__main__":
    show(run(sys.argv[1:]))
