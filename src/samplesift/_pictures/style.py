"""Colours, shapes and the placing of names, alike in the report and in `pl`."""

from collections.abc import Sequence

import numpy as np

from samplesift._core.arrays import Floats

# Okabe and Ito's colours, which colour-blind readers tell apart; shapes repeat what they say.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7A6F00")
SHAPES = "os^Dv"
GREY, INK, ALARM = "#9AA3AD", "#1B2430", "#B3261E"
# One hue that darkens steadily, so it also reads in grey.
RAMP = ("#FBFCF2", "#CFE8DC", "#7FC0CC", "#3A87B7", "#16356B")
MOST_IN_LEGEND = 12
MOST_NAMED = 16


def colour(code: int) -> str:
    return GREY if code < 0 else COLOURS[code % len(COLOURS)]


def shape(code: int) -> str:
    return SHAPES[max(code, 0) % len(SHAPES)]


def shortened(text: str, most: int = 22) -> str:
    """Cut from the middle, as names tend to differ at either end.

    >>> shortened("liver_treated_replicate_12", 15)
    'liver_t…cate_12'
    """
    half = (most - 1) // 2
    return text if len(text) <= most else f"{text[:half]}…{text[-half:]}"


def shared_ends_cut(names: Sequence[str], most: int) -> list[str]:
    """Shorten names; where that would make two alike, keep their starts, or else their ends."""
    for cut in (lambda name: shortened(name, most), lambda name: f"{name[: most - 1]}…"):
        short = [name if len(name) <= most else cut(name) for name in names]
        if len(set(short)) == len(set(names)):
            return short
    return [name if len(name) <= most else f"…{name[1 - most :]}" for name in names]


def kept_apart(heights: Floats, gap: float, last: float) -> Floats:
    """Move ascending heights so that lines of text do not overlap, and none is past `last`."""
    steps = gap * np.arange(len(heights))
    return np.minimum(np.maximum.accumulate(heights - steps), last - steps.max(initial=0)) + steps


def place_names(points: Floats, widths: Sequence[float], others: Floats, size: tuple[float, float]) -> Floats:
    """Centres for the names of `points`, inside `size`, clear of each other and as far as may be of `others`.

    All in pixels. A name with no room gets NaN.
    """
    half_height, gap = 7, 10
    angles = np.radians([0, 180, 90, 270, 45, 135, 315, 225])
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    centres, halves = np.full((len(points), 2), np.nan), np.array([[w / 2, half_height] for w in widths])
    for at, point in enumerate(points):
        offers = np.vstack([point + ways * reach + np.sign(ways.round(1)) * halves[at] for reach in (gap, 26, 44)])
        inside = ((offers >= halves[at]) & (offers <= size - halves[at])).all(axis=1)
        clash = (np.abs(offers[:, None] - centres[:at]) < halves[at] + halves[:at]).all(axis=2).any(axis=1)
        rings, dots = (
            (np.abs(offers[:, None] - each) < halves[at] + margin).all(axis=2).sum(axis=1)
            for each, margin in ((points, 6), (others, 3))
        )
        cost = np.where(inside & ~clash, 8 * rings + np.minimum(dots, 4) + np.arange(len(offers)) / 12, np.inf)
        if np.isfinite(cost.min()):
            centres[at] = offers[cost.argmin()]
    return centres
