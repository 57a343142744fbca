"""The sample map and the correlation heatmap, as SVG."""

from base64 import b64encode
from io import BytesIO

import numpy as np
from markupsafe import Markup
from PIL import Image, ImageColor

from samplesift._core.arrays import Ints
from samplesift._pictures import overview, style
from samplesift._pictures.view import NO_GROUP, AuditView, spread
from samplesift._report.svg import CHARACTER_WIDTH, Axis, grid_across, key, line, marker, picture, tag, text

MOST_POINTS = 4000
HEATMAP_SIDE = 372
MOST_ROWS_NAMED = 32
LINE_HEIGHT = 11.5


def tip(view: AuditView, row: int) -> str:
    """What hovering over a sample says."""
    parts = [view.names[row], view.labels[row] if view.factors else ""]
    return " · ".join(filter(None, [*parts, view.verdicts[row].replace("_", " ") if view.flagged[row] else ""]))


def legend(view: AuditView) -> list[tuple[Markup, str]]:
    codes: list[int] = np.unique(view.groups.codes[~view.excluded]).tolist() if view.factors else []
    entries = [(key(marker(8, 8, code, 4.5)), view.groups.levels[code] if code >= 0 else NO_GROUP) for code in codes]
    rings = [(key(_ring(8, 8, action, 6.5)), action) for action in ("drop", "verify") if action in view.actions]
    return (entries if len(entries) <= style.MOST_IN_LEGEND else []) + rings


def _ring(x: float, y: float, action: str, radius: float) -> Markup:
    return tag("circle", cx=x, cy=y, r=radius, class_=f"ring {action}")


def sample_map(view: AuditView, shown: overview.SampleMap, most: int, *, small: bool) -> Markup:
    """Draws at most `most` flagged samples, and as many others."""
    width, height, left, bottom = (290, 230, 44, 38) if small else (520, 430, 46, 38)
    across = Axis.around(shown.points[:, 0], left, width - 4, 0.08)
    down = Axis.around(shown.points[:, 1], height - bottom, 4, 0.08)
    places = np.column_stack([across(shown.points[:, 0]), down(shown.points[:, 1])])
    flagged = view.flagged[shown.rows]
    doubted, sound = np.flatnonzero(flagged)[:most], spread(np.flatnonzero(~flagged), most)
    radius = float(np.clip(40 / np.sqrt(len(places)), 2.2, 4.2 if small else 5.2))
    bold = max(radius, 3.6)

    parts = grid_across(across, 4, height - bottom, shown.axis_names[0])
    parts += [line(left, y, width - 4, y, "grid") + text(left - 5, y + 4, name, "tick end") for y, name in down.ticks()]
    parts.append(text(-(height - bottom) / 2, 11, shown.axis_names[1], "axis middle", transform="rotate(-90)"))
    for at in [*sound, *doubted]:
        row, (x, y) = shown.rows[at], places[at]
        parts.append(
            marker(x, y, view.groups.codes[row], bold if flagged[at] else radius, class_="dot", data_tip=tip(view, row))
        )
    parts += [_ring(places[at, 0], places[at, 1], view.actions[shown.rows[at]], bold + 3.5) for at in doubted]

    # A handful of samples can all be named.
    named = np.r_[doubted, sound] if len(places) <= 8 else doubted[: style.MOST_NAMED // (2 if small else 1)]
    names, corner = style.shared_ends_cut(list(view.names[shown.rows[named]]), 20), np.array([left, 0])
    widths, room = [7.6 * len(name) for name in names], (width - left, height - bottom)
    centres = corner + style.place_names(places[named] - corner, widths, places[sound] - corner, room)
    for at, name, half, centre in zip(named, names, np.array(widths) / 2, centres, strict=True):
        if not np.isnan(centre[0]):
            way = np.clip(places[at], centre - (half, 7), centre + np.array([half, 7])) - places[at]
            if (length := np.hypot(*way)) > 16:
                start, end = places[at] + way * (bold + 3.5) / length, places[at] + way
                parts.append(line(start[0], start[1], end[0], end[1], "leader"))
            parts.append(text(centre[0], centre[1] + 4, name, "name middle halo" if flagged[at] else "tick middle"))
    return picture(width, height, "The samples on the first two principal components", *parts)


def heatmap(view: AuditView, found: overview.Correlations) -> Markup:
    rows, n, side = found.rows, len(found.rows), HEATMAP_SIDE
    cell, left, top = side / n, 12, 30
    parts = [tag("image", href=_png(found), x=left, y=top, width=side, height=side, id="heat")]
    codes = view.groups.codes[rows]
    for at in np.flatnonzero(np.r_[True, codes[1:] != codes[:-1]]) if view.factors else []:
        length = cell * np.argmax(np.r_[codes[at:] != codes[at], True])
        look = {"fill": style.colour(codes[at]), "data_tip": view.labels[rows[at]]}
        parts.append(tag("rect", x=left + at * cell, y=top - 10, width=length, height=7, **look))
        parts.append(tag("rect", x=left - 10, y=top + at * cell, width=7, height=length, **look))
    for start, stop, name in overview.blocks(view, rows) if view.factors or view.strata.name else []:
        # The legend names the groups, but nothing else names a stratum.
        if (room := int((stop - start) * cell / 7)) >= (min(len(name), 5) if view.strata.name else len(name)):
            parts.append(text(left + (start + stop) / 2 * cell, top - 16, style.shortened(name, room), "axis middle"))
        if start:
            parts.append(line(left + start * cell, top - 10, left + start * cell, top + side, "divide"))
            parts.append(line(left - 10, top + start * cell, left + side, top + start * cell, "divide"))
    parts += _row_names(view, rows, left + side, top)

    stops = [tag("stop", offset=f"{at / 4:.0%}", stop_color=colour) for at, colour in enumerate(style.RAMP)]
    low, high = (f"{limit:.{3 if found.limits[0] > 0.95 else 2}f}" for limit in found.limits)
    middle, base = left + side / 2, top + side + 12
    parts += [
        tag("linearGradient", *stops, id="ramp"),
        tag("rect", x=middle - 70, y=base, width=140, height=9, fill="url(#ramp)", class_="outlined"),
        text(middle - 76, base + 8.5, f"r ≤ {low}", "tick end"),
        text(middle + 76, base + 8.5, high),
    ]
    return picture(520, 430, "The correlation of each sample with each other", *parts)


def _row_names(view: AuditView, rows: Ints, edge: float, top: float) -> list[Markup]:
    cell, flagged = HEATMAP_SIDE / len(rows), view.flagged[rows]
    middles = top + (np.arange(len(rows)) + 0.5) * cell
    parts = [tag("path", d=f"M{edge + 1},{y:.1f}l6,-3.5v7z", class_="pointer") for y in middles[flagged]]
    everyone = len(rows) <= MOST_ROWS_NAMED
    named = np.flatnonzero(everyone | np.isin(rows, view.worst_first[: style.MOST_NAMED]))
    heights, gap = style.kept_apart(middles[named], LINE_HEIGHT, top + HEATMAP_SIDE), 10 if everyone else 20
    names = style.shared_ends_cut(list(view.names[rows[named]]), int((134 - gap) / (1.2 * CHARACTER_WIDTH)))
    for at, name, y in zip(named, names, heights, strict=True):
        if not everyone:
            parts.append(line(edge + 7, middles[at], edge + gap - 2, y, "leader"))
        parts.append(text(edge + gap, y + 4, name, "name" if flagged[at] else "tick", data_tip=tip(view, rows[at])))
    return parts


def _png(found: overview.Correlations) -> str:
    """A picture of the cells, as 40,000 rectangles would slow the page. Enlarged, as PDF viewers blur small ones."""
    ramp, steps = np.array([ImageColor.getrgb(colour) for colour in style.RAMP]), np.linspace(0, 1, 64)
    palette = np.column_stack([np.interp(steps, np.linspace(0, 1, len(ramp)), channel) for channel in ramp.T])
    levels = np.interp(found.r, found.limits, (0, len(steps) - 1)).round().astype(np.uint8)
    times = -(-2 * HEATMAP_SIDE // len(levels))
    image, file = Image.fromarray(levels.repeat(times, axis=0).repeat(times, axis=1)), BytesIO()
    image.putpalette(palette.round().astype(np.uint8).tobytes())
    image.save(file, "PNG")
    return f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
