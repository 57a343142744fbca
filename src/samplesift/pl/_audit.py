"""The audit's pictures, as the report has them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from anndata import AnnData

from samplesift import get
from samplesift._core.arguments import whole_number
from samplesift._errors import SiftError
from samplesift._pictures import evidence, overview, style
from samplesift._pictures.values import ShownValues
from samplesift._pictures.view import NO_GROUP, AuditView
from samplesift._study import choose
from samplesift.pl._papers import _axes
from samplesift.tl._evaluate_audit import TRAINING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
MOST_TICKS = 40


def sample_map(adata: AnnData, *, stratum: str | None = None, key: str = "sift", ax: "Axes | None" = None) -> "Axes":
    """Draw the samples on the first two principal components, with the flagged ones ringed and named.

    Parameters
    ----------
    adata
        A study with the results of `tl.audit`.
    stratum
        For pseudobulk, the level of `within` to draw; by default the one with most flags.
    key
        The prefix of the results.
    ax
        The axes to draw on; by default new ones.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.audit(ss.datasets.simulate(), "condition", copy=True)
    >>> len(ss.pl.sample_map(adata).texts)
    2
    """
    view = AuditView(adata, key)
    maps = {each.stratum: each for each in overview.sample_maps(view)}
    if not maps:
        raise SiftError("The audit placed none of these samples on a map; it takes more samples and genes.")
    if stratum is not None:
        if not view.strata.name:
            raise SiftError("The audit was not run with within, so it has no strata. Leave stratum out.")
        choose("stratum", str(stratum), list(maps))
    shown = next(iter(maps.values())) if stratum is None else maps[str(stratum)]
    ax, codes, flagged = _axes(ax, *shown.axis_names), view.groups.codes[shown.rows], view.flagged[shown.rows]
    (x, y), entries = shown.points.T, []
    for code in np.unique(codes):
        look: dict[str, Any] = {"color": style.colour(code), "marker": style.shape(code), "linewidths": 0}
        dots = ax.scatter(x[codes == code], y[codes == code], s=36 if len(codes) < 300 else 10, alpha=0.85, **look)
        entries.append((dots, view.groups.levels[code] if code >= 0 else NO_GROUP))
    entries = entries if view.factors and len(entries) <= style.MOST_IN_LEGEND else []
    for action, dashes in (("drop", "solid"), ("verify", (0, (2, 1.5)))):
        if (chosen := view.actions[shown.rows] == action).any():
            ring = ax.scatter(x[chosen], y[chosen], s=150, fc="none", ec=style.INK, linestyles=[dashes])
            entries.append((ring, action))
    ax.margins(0.08)
    ax.set_title(shown.stratum, **AS_TEXT)
    _legend(ax, entries)
    _name_points(ax, shown.points, view.names[shown.rows][flagged][: style.MOST_NAMED])
    return ax


def _name_points(ax: "Axes", points: np.ndarray, names: np.ndarray) -> None:
    """The named points are the first."""
    ax.autoscale_view()
    size = np.array([ax.bbox.width, ax.bbox.height]) * 72 / ax.figure.dpi
    placed, short = ax.transLimits.transform(points) * size, style.shared_ends_cut(list(names), 22)
    centres = style.place_names(placed[: len(short)], [5.5 * len(name) for name in short], placed, tuple(size))
    for name, point, offset in zip(short, points, centres - placed[: len(short)], strict=False):
        if not np.isnan(offset[0]):
            line = {"arrowstyle": "-", "color": style.GREY, "shrinkA": 0, "shrinkB": 6, "lw": 0.6}
            look: dict[str, Any] = {
                "textcoords": "offset points",
                "ha": "center",
                "va": "center",
                "fontsize": 8,
                "arrowprops": line,
            }
            ax.annotate(name, point, tuple(offset), **look, **AS_TEXT)


def correlation(adata: AnnData, *, n_samples: int = 200, key: str = "sift", ax: "Axes | None" = None) -> "Axes":
    """Draw the samples' correlations over the most variable genes, by group, with the flagged ones starred.

    Parameters
    ----------
    adata
        A study with the results of `tl.audit`.
    n_samples
        The most samples to draw: the most doubted, and an even spread of the others.
    key
        The prefix of the results.
    ax
        The axes to draw on; by default new ones.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.audit(ss.datasets.simulate(), "condition", copy=True)
    >>> ss.pl.correlation(adata).images[0].get_array().shape
    (24, 24)
    """
    from matplotlib.colors import LinearSegmentedColormap

    view = AuditView(adata, key)
    rows = overview.heatmap_rows(view, whole_number("n_samples", n_samples, 2))
    found = overview.correlations(view, ShownValues(view, rows), rows)
    rows, n = found.rows, len(found.rows)
    ax = _axes(ax, "", "")
    ramp = LinearSegmentedColormap.from_list("samplesift", style.RAMP)
    image = ax.imshow(found.r, cmap=ramp, vmin=found.limits[0], vmax=found.limits[1], interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label=f"Pearson's r over {found.n_genes:,} genes", shrink=0.8)
    named = np.arange(n) if n <= MOST_TICKS else np.flatnonzero(np.isin(rows, view.worst_first[: style.MOST_NAMED]))
    names = style.shared_ends_cut(list(view.names[rows[named]]), 22)
    stars = np.where(view.flagged[rows[named]], " *", "")
    heights = named if n <= MOST_TICKS else style.kept_apart(1.0 * named, n / 28, n - 1)
    for row, height in zip(named, heights, strict=True):
        ax.plot([0, -0.03], [row, height], transform=ax.get_yaxis_transform(), color=style.GREY, lw=0.6, clip_on=False)
    ax.tick_params(axis="y", length=0, pad=10)
    ax.set_yticks(heights, [name + star for name, star in zip(names, stars, strict=True)], fontsize=8, **AS_TEXT)
    for label, star in zip(ax.get_yticklabels(), stars, strict=True):
        label.set(color=style.ALARM if star else style.INK, fontweight="bold" if star else "normal")
    runs = overview.blocks(view, rows)
    runs = runs if len(runs) <= MOST_TICKS else []
    ax.set_xticks(
        [(start + stop - 1) / 2 for start, stop, _ in runs],
        [style.shortened(title) for _, _, title in runs],
        rotation=90 if len(runs) > 3 else 0,
        **AS_TEXT,
    )
    for start, _, _ in runs[1:]:
        ax.axhline(start - 0.5, color="white", lw=1)
        ax.axvline(start - 0.5, color="white", lw=1)
    ax.spines[:].set_visible(False)
    return ax


def damage_signs(adata: AnnData, sample: str | None = None, *, key: str = "sift", ax: "Axes | None" = None) -> "Axes":
    """Draw one sample's signs of damage as z-scores, against the limit past which it is an outlier.

    Parameters
    ----------
    adata
        A study with the results of `tl.audit`.
    sample
        Its name; by default the most doubted.
    key
        The prefix of the results.
    ax
        The axes to draw on; by default new ones.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.audit(ss.datasets.simulate(), "condition", copy=True)
    >>> ss.pl.damage_signs(adata, "S01").get_title()
    'S01'
    """
    view = AuditView(adata, key)
    row = view.row_of(sample)
    signs = evidence.damage_signs(view, row)
    if not signs.names:
        raise SiftError(f"No sign of damage could be measured in '{view.names[row]}'; ss.get.checks says why.")
    ax = _axes(ax, "z-score against similar samples", "")
    ax.barh(signs.names, signs.z, color=np.where(signs.z > signs.limit, style.ALARM, style.GREY), height=0.6)
    ax.invert_yaxis()
    if np.isfinite(signs.limit):
        _legend(ax, [(ax.axvline(signs.limit, color=style.INK, ls="--", lw=1), f"limit {signs.limit:.1f}")])
    ax.set_title(view.names[row], **AS_TEXT)
    return ax


def sample_genes(adata: AnnData, sample: str | None = None, *, key: str = "sift", ax: "Axes | None" = None) -> "Axes":
    """Draw the genes that speak against a sample, beside the unflagged samples of its group and of the one it fits.

    Parameters
    ----------
    adata
        A study with the results of `tl.audit`.
    sample
        Its name; by default the most doubted. If the audit named no gene, those furthest from its group are drawn.
    key
        The prefix of the results.
    ax
        The axes to draw on; by default new ones.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.audit(ss.datasets.simulate(), "condition", copy=True)
    >>> ss.pl.sample_genes(adata).get_xlabel()
    'log2 normalised count'
    """
    view = AuditView(adata, key)
    asked = evidence.comparison(view, view.row_of(sample))
    found = evidence.gene_evidence(view, ShownValues(view, asked.rows), asked)
    if found is None:
        raise SiftError(f"'{view.names[asked.row]}' is empty, or has no unflagged sample to be set against.")
    ax, lines, entries = _axes(ax, found.unit, ""), np.arange(len(found.labels)), []
    for at, (side, values) in enumerate(found.sides):
        heights = np.broadcast_to(lines + 0.3 * (at - (len(found.sides) - 1) / 2), values.shape)
        look: dict[str, Any] = {"color": style.colour(side.code), "marker": style.shape(side.code), "linewidths": 0}
        entries.append((ax.scatter(values, heights, alpha=0.6, **look), side.name))
    entries.append((ax.scatter(found.own, lines, color=style.INK, marker="|", s=350, lw=2.5), view.names[asked.row]))
    ax.set_yticks(lines, [style.shortened(label, 30) for label in found.labels], **AS_TEXT)
    ax.set_ylim(len(lines) - 0.5, -0.5)
    _legend(ax, entries)
    return ax


def top_genes(adata: AnnData, *, n_genes: int = 20, key: str = "sift", ax: "Axes | None" = None) -> "Axes":
    """Draw the top genes' scores with and without the flagged samples: a sensitivity analysis, not a correction.

    Parameters
    ----------
    adata
        A study with the results of `tl.audit`.
    n_genes
        Genes that rank this high either way are drawn.
    key
        The prefix of the results.
    ax
        The axes to draw on; by default new ones.

    Examples
    --------
    >>> import samplesift as ss
    >>> adata = ss.tl.audit(ss.datasets.simulate(), "condition", copy=True)
    >>> ss.pl.top_genes(adata).get_xlabel()
    'Signal to noise'
    """
    table = overview.gene_shifts(AuditView(adata, key), whole_number("n_genes", n_genes))
    if table.empty:
        raise SiftError("The audit ranked no gene: that takes two groups of 2 or more samples.")
    ax, lines = _axes(ax, "Signal to noise", ""), np.arange(len(table))
    ax.axvline(0, color=style.GREY, lw=0.6)
    ax.hlines(lines, table["score_all"], table["score"], color=style.GREY, zorder=1)
    before = ax.scatter(table["score_all"], lines, fc="white", ec=style.INK, s=24)
    after = ax.scatter(table["score"], lines, color=style.INK, s=24)
    ax.set_yticks(lines, [style.shortened(str(label), 30) for label in table["label"]], fontsize=8, **AS_TEXT)
    ax.set_ylim(len(lines) - 0.5, -0.5)
    _legend(ax, [(before, "All samples"), (after, "Without the flagged")])
    return ax


def audit_accuracy(adata: AnnData, *, key: str = "nested", ax: "Axes | None" = None) -> "Axes":
    """Draw the held-out accuracy of `tl.evaluate_audit` for each choice of training samples.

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
    >>> adata = ss.tl.evaluate_audit(ss.datasets.simulate(), "condition", copy=True)
    >>> len(ss.pl.audit_accuracy(adata).patches)
    3
    """
    accuracy = get.audit_accuracy(adata, key=key)["accuracy"]
    ax = _axes(ax, "Held-out accuracy over all samples (%)", "Trained on")
    bars = ax.barh([TRAINING[name] for name in accuracy.index], 100 * accuracy, color=style.COLOURS[0], height=0.6)
    ax.bar_label(bars, fmt="%.1f", padding=3)
    ax.set_xlim(0, 100)
    ax.invert_yaxis()
    return ax


def _legend(ax: "Axes", entries: Sequence[tuple[Any, str]]) -> None:
    if entries:
        # Named afterwards, as a legend hides a label that starts with an underscore.
        look: dict[str, Any] = {"frameon": False, "fontsize": "small", "loc": "upper left", "bbox_to_anchor": (1, 1)}
        legend = ax.legend([handle for handle, _ in entries], ["entry"] * len(entries), **look)
        for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
            text.set(text=style.shortened(name, 30), **AS_TEXT)
