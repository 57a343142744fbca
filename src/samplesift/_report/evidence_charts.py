"""The charts of one sample's evidence, and of the top genes, as SVG."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from samplesift._pictures import style
from samplesift._pictures.evidence import GeneEvidence, Signs
from samplesift._pictures.view import AuditView
from samplesift._report.svg import CHARACTER_WIDTH, Axis, grid_across, line, marker, picture, tag, text

PLOT_HEIGHT = 128


def signs(found: Signs) -> Markup:
    width, left, top, step = 400, 144, 16, PLOT_HEIGHT / max(len(found.z), 6)
    limit = found.limit if np.isfinite(found.limit) else np.nan
    # A wrecked sample's z can be in the hundreds, which would squeeze the limit against zero.
    reach = 3 * np.nan_to_num(limit, nan=4)
    shown = np.clip(found.z, -reach / 3, reach)
    axis = Axis.around(np.r_[shown, 0, 1.2 * limit], left, width - 34, 0.02)
    parts = grid_across(axis, top, top + PLOT_HEIGHT, "z-score against similar samples")
    for at, (name, z, end) in enumerate(zip(found.names, found.z, axis(shown), strict=True)):
        y, over = top + (at + 0.5) * step, z > limit
        look = {"class_": "bar over" if over else "bar", "data_tip": f"{name}: z = {z:.1f}"}
        parts.append(tag("rect", x=min(end, axis(0)), y=y - 4, width=max(abs(end - axis(0)), 1), height=8, **look))
        parts.append(text(left - 6, y + 4, name, "name end" if over else "tick end"))
        if over:
            parts.append(text(end + 4, y + 4, f"{z:.0f} »" if z > reach else f"{z:.1f}", "name"))
    if not np.isnan(limit):
        parts.append(line(axis(limit), top - 2, axis(limit), top + PLOT_HEIGHT, "limit"))
        parts.append(text(axis(limit), top - 6, f"limit {limit:.1f}", "tick middle"))
    return picture(width, top + PLOT_HEIGHT + 34, "The signs of damage", *parts)


def genes(view: AuditView, row: int, found: GeneEvidence) -> Markup:
    labels = style.shared_ends_cut(found.labels, 24)
    width, left, top = 400, 12 + CHARACTER_WIDTH * 1.1 * max(map(len, labels)), 16
    step = PLOT_HEIGHT / len(labels)
    axis = Axis.around(np.concatenate([found.own, *(values.ravel() for _, values in found.sides)]), left, width - 8)
    parts = grid_across(axis, top, top + PLOT_HEIGHT, found.unit)
    for gene, label in enumerate(labels):
        y = top + (gene + 0.5) * step
        parts.append(text(left - 6, y + 4, label, "tick end", data_tip=found.labels[gene]))
        for at, (side, values) in enumerate(found.sides):
            lane = y + 9 * (at - (len(found.sides) - 1) / 2)
            parts += [
                marker(axis(value), lane, side.code, 3.2, class_="peer", data_tip=f"{view.names[peer]}: {value:.2f}")
                for peer, value in zip(side.rows, values[:, gene], strict=True)
                if np.isfinite(value)
            ]
        if np.isfinite(value := found.own[gene]):
            parts.append(own_mark(axis(value), y, min(10, step / 2 - 1), f"{view.names[row]}: {value:.2f}"))
    return picture(width, top + PLOT_HEIGHT + 34, "The sample's genes beside those of other samples", *parts)


def own_mark(x: float, y: float, half: float, tip: str | None = None) -> Markup:
    return tag("rect", x=x - 2.0, y=y - half, width=4, height=2 * half, rx=1, class_="own", data_tip=tip)


def gene_shifts(table: pd.DataFrame) -> list[Markup]:
    """For each gene, its score with all samples and without the flagged, on one scale."""
    axis = Axis.around(np.r_[table["score"], table["score_all"], 0], 6, 154, 0)
    pictures = []
    for before, after in zip(axis(table["score_all"]), axis(table["score"]), strict=True):
        parts = [line(axis(0), 0, axis(0), 18, "zero")]
        if np.isfinite(before + after):
            parts.append(line(before, 9, after, 9, "shift"))
        dots = ((before, "before"), (after, "after"))
        parts += [tag("circle", cx=x, cy=9, r=3.5, class_=kind) for x, kind in dots if np.isfinite(x)]
        pictures.append(picture(160, 18, "The score with all samples and without the flagged", *parts, class_="inline"))
    return pictures
