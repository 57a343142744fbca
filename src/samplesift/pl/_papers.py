"""The pictures of Kadota and others (2003): the AIC search, and Figures 1 to 3."""

from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift import get
from samplesift._core.arguments import whole_number
from samplesift._results import stored
from samplesift._study import choose

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Classifier: TypeAlias = Literal["wv", "knn"]
CLASSIFIERS = {"wv": "weighted voting", "knn": "3 nearest neighbours"}
# Okabe and Ito's colours, which colour-blind readers tell apart; shapes repeat what they say.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX*"
MOST_IN_LEGEND = 12
MOST_GENE_TICKS = 8


def aicous_search(adata: AnnData, *, key: str = "aicous", ax: "Axes | None" = None) -> "Axes":
    """Draw the statistic of `tl.aicous` against the number of outliers, with each group's minimum ringed.

    Parameters
    ----------
    adata
        A study with the results.
    key
        Their prefix.
    ax
        The axes to draw on; by default new ones.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.aicous(ss.datasets.simulate(), "condition", copy=True)
    >>> ss.pl.aicous_search(adata).get_xlabel()
    'Number of outliers'
    """
    search = get.aicous_search(adata, key).dropna()
    ax = _axes(ax, "Number of outliers", "U (lowest wins)")
    lines, names = [], []
    for at, (group, rows) in enumerate(search.groupby("group", observed=True)):
        colour, marker = COLOURS[at % len(COLOURS)], MARKERS[at % len(MARKERS)]
        lines += ax.plot(rows["n_outliers"], rows["u"], color=colour, marker=marker, markersize=4)
        best = rows.loc[rows["u"].idxmin()]
        ax.scatter(best["n_outliers"], best["u"], s=160, facecolors="none", edgecolors=colour)
        names.append(f"{group}: {best['n_outliers']}")
    if not lines:
        ax.text(0.5, 0.5, "No group was assessed", ha="center", transform=ax.transAxes)
    elif len(lines) <= MOST_IN_LEGEND:
        # Set afterwards, as a legend hides a label that starts with an underscore.
        legend = ax.legend(lines, ["group"] * len(lines), title="Outliers", frameon=False)
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=name, parse_math=False, usetex=False)
    ax.locator_params(axis="x", integer=True)
    return ax


def removal_distinction(adata: AnnData, *, key: str = "removal", ax: "Axes | None" = None) -> "Axes":
    """Draw class distinction against the number of genes, with and without the excluded samples (Figure 1).

    Parameters
    ----------
    adata
        A study with the results of `tl.evaluate_removal`.
    key
        Their prefix.
    ax
        The axes to draw on; by default new ones.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.evaluate_removal(ss.datasets.simulate(), "condition", exclude=["S01"], copy=True)
    >>> ss.pl.removal_distinction(adata).get_ylabel()
    'Distinction: mean |signal to noise|'
    """
    return _curves(get.removal_curves(adata, key), "distinction", "Distinction: mean |signal to noise|", ax)


def removal_accuracy(
    adata: AnnData, classifier: Classifier = "wv", *, key: str = "removal", ax: "Axes | None" = None
) -> "Axes":
    """Draw leave-one-out accuracy against the number of genes, with and without the excluded samples (Figure 2).

    Each curve is scored on its own samples, which flatters the removal of hard ones.

    Parameters
    ----------
    adata
        A study with the results of `tl.evaluate_removal`.
    classifier
        Weighted voting or nearest neighbours.
    key
        The prefix of the results.
    ax
        The axes to draw on; by default new ones.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.evaluate_removal(ss.datasets.simulate(), "condition", exclude=["S01"], copy=True)
    >>> ss.pl.removal_accuracy(adata, "knn").get_title()
    '3 nearest neighbours'
    """
    choose("classifier", classifier, list(CLASSIFIERS))
    ax = _curves(get.removal_curves(adata, key), classifier, "Accuracy on the samples that remain", ax)
    ax.set_title(CLASSIFIERS[classifier].capitalize())
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%" if share <= 1 + 1e-9 else "")
    return ax


def removal_errors(
    adata: AnnData,
    classifier: Classifier = "wv",
    *,
    n_samples: int = 25,
    key: str = "removal",
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw each sample's misclassification rate over the random subsets, for each number of genes (Figure 3).

    Parameters
    ----------
    adata
        A study with the results of `tl.evaluate_removal`.
    classifier
        Weighted voting or nearest neighbours.
    n_samples
        The most rows to draw: the excluded samples, in bold with a star, and then the most often misclassified.
    key
        The prefix of the results.
    ax
        The axes to draw on; by default new ones.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.evaluate_removal(ss.datasets.simulate(), "condition", exclude=["S01"], copy=True)
    >>> len(ss.pl.removal_errors(adata, n_samples=5).get_yticks())
    5
    """
    choose("classifier", classifier, list(CLASSIFIERS))
    n_genes = stored(adata, key, "evaluate_removal")["params"]["n_genes"]
    rates = np.asarray(adata.obsm[f"{key}_{classifier}_error"], float)
    excluded, mean = adata.obs[f"{key}_excluded"].to_numpy(bool), rates.mean(axis=1)
    assessed = np.flatnonzero(~np.isnan(mean))
    rows = assessed[np.lexsort((-mean[assessed], ~excluded[assessed]))][: whole_number("n_samples", n_samples)]
    rows = rows[np.argsort(-mean[rows], kind="stable")]
    shown = f"{len(rows)} of {len(assessed):,} samples" if len(rows) < len(assessed) else "Samples"
    ax = _axes(ax, "Number of genes", f"{shown} (* excluded)" if excluded[rows].any() else shown)
    image = ax.imshow(100 * rates[rows], aspect="auto", cmap="Blues", vmin=0, vmax=100, interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="Misclassified in % of subsets")
    names = [f"{adata.obs_names[row]}{' *' if excluded[row] else ''}" for row in rows]
    ax.set_yticks(range(len(rows)), names, fontsize="small", parse_math=False, usetex=False)
    for label, row in zip(ax.get_yticklabels(), rows, strict=True):
        label.set_fontweight("bold" if excluded[row] else "normal")
    ticks = range(len(n_genes))[:: -max(1, -(-len(n_genes) // MOST_GENE_TICKS))][::-1]
    ax.set_xticks(ticks, [str(n_genes[tick]) for tick in ticks])
    ax.set_title(CLASSIFIERS[classifier].capitalize())
    return ax


def _curves(curves: pd.DataFrame, measure: str, label: str, ax: "Axes | None") -> "Axes":
    rows = curves[curves["measure"] == measure]
    ax, m = _axes(ax, "Number of genes", label), rows["n_genes"]
    dot = "_" if len(rows) == 1 else ""
    ax.plot(m, rows["kept"], color=COLOURS[1], marker="o", markersize=3, label="Without the excluded", zorder=4)
    ax.plot(m, rows["all"], color=COLOURS[0], marker="s", markersize=3, label="All samples", zorder=3)
    for column, name, style in (
        ("q99", "99th percentile", ":"),
        ("q95", "95th percentile", "--"),
        ("mean", "mean", "-"),
    ):
        ax.plot(m, rows[f"random_{column}"], color="0.45", linestyle=style, lw=1, marker=dot, label=f"Random: {name}")
    ax.fill_between(m, rows["random_mean"], rows["random_q99"], color="0.5", alpha=0.12, linewidth=0)
    ax.legend(frameon=False, fontsize="small")
    return ax


def _axes(ax: "Axes | None", x_label: str, y_label: str) -> "Axes":
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.set(xlabel=x_label, ylabel=y_label)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
