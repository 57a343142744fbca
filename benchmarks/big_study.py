"""A study of any size, made in float32 blocks, with one sample in a hundred mislabeled and one damaged."""

import numpy as np
import pandas as pd

GENES, GROUPS, BLOCK = 20_000, 4, 500


def sheet(n_samples):
    rows = np.arange(n_samples)
    fault = np.select([rows % 100 == 5, rows % 100 == 10], ["mislabeled", "outlier"], "ok")
    columns = {"group": pd.Categorical.from_codes(rows // 3 % GROUPS, list("abcd")), "fault": pd.Categorical(fault)}
    return pd.DataFrame(columns, index=[f"s{row}" for row in rows])


def fill(target, obs):
    """Write counts into `target`, an array in memory or on disk."""
    rng = np.random.default_rng(0)
    level, spread = rng.normal(6, 2, GENES).astype("f"), (0.3 * np.exp(rng.normal(0, 0.35, GENES))).astype("f")
    programs = (rng.normal(0, 0.6, (10, GENES)) * (rng.random((10, GENES)) < 0.15)).astype("f")
    effects = (rng.normal(0, 0.7, (GROUPS, GENES)) * (rng.random((GROUPS, GENES)) < 0.05)).astype("f")
    truth = (obs["group"].cat.codes.to_numpy() + (obs["fault"] == "mislabeled").to_numpy()) % GROUPS
    noise = np.where(obs["fault"] == "outlier", 2, 1).astype("f")
    for start in range(0, len(obs), BLOCK):
        rows = slice(start, start + BLOCK)
        shape = len(noise[rows]), GENES
        own = rng.standard_normal(shape, "f") * noise[rows, None] + rng.standard_normal((shape[0], 10), "f") @ programs
        mean = np.exp2(level + effects[truth[rows]] + own * spread)
        target[rows] = np.maximum(mean + np.sqrt(mean) * rng.standard_normal(shape, "f"), 0).round()
    return target


def mistakes(obs):
    return int((obs["sift_verdict"].astype(str) != obs["fault"].astype(str)).sum())
