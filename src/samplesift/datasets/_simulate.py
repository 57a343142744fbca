"""Simulated studies with planted faults."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift._core.arrays import Floats
from samplesift._core.scale import Scale
from samplesift._errors import SiftError
from samplesift._study import choose

PROGRAMS = 6


def simulate(
    n_samples: int | Sequence[int] = 12,
    n_genes: int = 2000,
    *,
    scale: Scale = "counts",
    effect: float = 1.0,
    n_outliers: int = 1,
    n_mislabeled: int = 1,
    n_mixtures: int = 0,
    n_duplicates: int = 0,
    rng: int | np.random.Generator | None = 0,
) -> AnnData:
    """Simulate a study with co-regulated genes and planted faults. Needs no network.

    Parameters
    ----------
    n_samples
        The size of each of two groups, or a list with the size of every group.
    n_genes
        The number of genes; a tenth of them differ in each group after the first.
    scale
        `counts` of unequal depth, `linear` intensities or `log` values.
    effect
        The standard deviation of the differences, in log2 units; 0 gives labels with no signal.
    n_outliers, n_mislabeled, n_mixtures, n_duplicates
        How many samples get each fault: extra noise, another group's profile, half of another group's RNA, or a
        second measurement of a sound sample.
    rng
        A seed or generator.

    Returns
    -------
    A study with the labels in `obs["condition"]`, and the truth in `obs["true_condition"]`, `obs["fault"]` (`ok` or
    the verdict that the sample deserves), `obs["twin"]` and `var["differential"]`.

    Examples
    --------
    >>> import samplesift as ss
    >>> ss.datasets.simulate(5).obs["fault"].value_counts()[["ok", "outlier", "mislabeled"]].tolist()
    [8, 1, 1]
    """
    choose("scale", scale, ("counts", "linear", "log"))
    random = np.random.default_rng(rng)
    sizes = [int(n_samples)] * 2 if isinstance(n_samples, int | np.integer) else list(n_samples)
    planted = {"outlier": n_outliers, "mislabeled": n_mislabeled, "mixture": n_mixtures, "duplicate": n_duplicates}
    if len(sizes) < 2 or min(*sizes, n_genes) < 1 or min(planted.values()) < 0:
        raise SiftError("simulate needs two or more groups, each with samples, some genes, and no negative number.")
    if sum(planted.values()) + n_duplicates > sum(sizes):
        raise SiftError(f"There are more faults than {sum(sizes)} samples can hold. Raise n_samples.")
    labels = np.repeat(np.arange(len(sizes)), sizes)
    total = len(labels)

    # Faults are dealt to the groups in turn, so that no group is swamped.
    shuffled = random.permutation(total)
    turn = pd.Series(labels[shuffled]).groupby(labels[shuffled]).cumcount().to_numpy()
    queue = shuffled[np.argsort(turn, kind="stable")]
    fault = np.full(total, "ok", dtype=object)
    fault[queue[: sum(planted.values())]] = np.repeat(list(planted), list(planted.values()))
    other = (labels + random.integers(1, len(sizes), total)) % len(sizes)
    truth = np.where(fault == "mislabeled", other, labels)

    shifts = random.normal(0, effect, (len(sizes), n_genes)) * (random.random((len(sizes), n_genes)) < 0.1)
    shifts[0] = 0
    centres = random.normal(7, 2, n_genes) + shifts
    spread = 0.25 * np.exp(random.normal(0, 0.35, n_genes))
    loadings = random.normal(size=(PROGRAMS, n_genes)) * (random.random((PROGRAMS, n_genes)) < 0.15)
    biology = random.normal(size=(total, PROGRAMS)) @ loadings * 0.6 + random.normal(size=(total, n_genes))
    values = centres[truth] + biology * spread
    for row in np.flatnonzero(fault == "outlier"):
        values[row] += random.normal(size=n_genes) * spread * 2.5
    for row in np.flatnonzero(fault == "mixture"):
        values[row] += np.logaddexp2(centres[labels[row]], centres[other[row]]) - 1 - centres[labels[row]]
    names = np.array([f"S{row + 1:0{len(str(total))}d}" for row in range(total)], dtype=object)
    twin = np.full(total, "", dtype=object)
    depth = random.uniform(0.6, 1.6, (total, 1)) if scale == "counts" else np.ones((total, 1))
    sound = [int(row) for row in queue[::-1] if fault[row] == "ok"]
    for planted_row in np.flatnonzero(fault == "duplicate"):
        copy = int(planted_row)
        source = next((each for each in sound if labels[each] == labels[copy]), sound[0])
        sound.remove(source)
        if labels[source] == labels[copy] and source > copy:  # the audit keeps the first by name, and the deeper
            copy, source = source, copy
            fault[copy], fault[source] = "duplicate", "ok"
        depth[copy] = 0.8 * depth[source]
        values[copy] = values[source] + random.normal(size=n_genes) * spread * 0.1
        truth[copy], twin[copy], twin[source] = truth[source], names[source], names[copy]

    levels = ["control", "treated"] if len(sizes) == 2 else [f"group{code + 1}" for code in range(len(sizes))]
    obs = pd.DataFrame(
        {
            "condition": pd.Categorical.from_codes(labels, levels),
            "true_condition": pd.Categorical.from_codes(truth, levels),
            "fault": pd.Categorical(fault, ["ok", *planted]),
            "twin": twin,
        },
        index=names,
    )
    genes = [f"G{column + 1:0{len(str(n_genes))}d}" for column in range(n_genes)]
    var = pd.DataFrame({"differential": (shifts != 0).any(axis=0)}, index=genes)
    return AnnData(_measure(values, scale, depth, random), obs=obs, var=var)


def _measure(values: Floats, scale: Scale, depth: Floats, random: np.random.Generator) -> Floats:
    if scale == "counts":
        return random.poisson(2**values * depth).astype(float)
    return 2**values if scale == "linear" else values
