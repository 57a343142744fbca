"""The few parts that the report's charts are made of. Text is escaped as it goes in."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup, escape

from samplesift._core.arrays import Floats
from samplesift._pictures import style

CHARACTER_WIDTH = 6.4
OUTLINES = {
    "s": [(-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)],
    "^": [(0, -1.2), (1.15, 0.85), (-1.15, 0.85)],
    "D": [(0, -1.25), (1.1, 0), (0, 1.25), (-1.1, 0)],
    "v": [(0, 1.2), (1.15, -0.85), (-1.15, -0.85)],
}


def tag(name: str, *children: Any, **attributes: Any) -> Markup:
    """An element; `class_` and `text_anchor` stand for class and text-anchor.

    >>> tag("text", "<b>", x=1.234, class_="tick")
    Markup('<text x="1.2" class="tick">&lt;b&gt;</text>')
    """
    shown = {
        key.rstrip("_").replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else escape(value)
        for key, value in attributes.items()
        if value is not None
    }
    pairs = "".join(f' {key}="{value}"' for key, value in shown.items())
    return Markup(f"<{name}{pairs}>{''.join(escape(child) for child in children)}</{name}>")


def picture(width: float, height: float, label: str, *children: Any, **attributes: Any) -> Markup:
    return tag("svg", *children, viewBox=f"0 0 {width:.0f} {height:.0f}", role="img", aria_label=label, **attributes)


def line(x1: float, y1: float, x2: float, y2: float, kind: str) -> Markup:
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, class_=kind)


def text(x: float, y: float, words: str, kind: str = "tick", **attributes: Any) -> Markup:
    return tag("text", words, x=x, y=y, class_=kind, **attributes)


def marker(x: float, y: float, code: int, radius: float, **attributes: Any) -> Markup:
    """A group's shape in its colour."""
    if (shape := style.shape(code)) not in OUTLINES:
        return tag("circle", cx=x, cy=y, r=radius, fill=style.colour(code), **attributes)
    corners = " ".join(f"{x + radius * across:.1f},{y + radius * down:.1f}" for across, down in OUTLINES[shape])
    return tag("polygon", points=corners, fill=style.colour(code), **attributes)


def key(*children: Any) -> Markup:
    """A small symbol for a legend, drawn about (8, 8)."""
    return tag("svg", *children, viewBox="0 0 16 16", class_="key", aria_hidden="true")


@dataclass(frozen=True)
class Axis:
    """Maps the values from `low` to `high` onto the pixels from `start` to `stop`."""

    low: float
    high: float
    start: float
    stop: float

    @classmethod
    def around(cls, values: Floats, start: float, stop: float, margin: float = 0.06) -> "Axis":
        finite = values[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
        room = margin * (high - low) if high - low > 1e-9 * max(1, abs(high)) else max(1, abs(high))
        return cls(low - room, high + room, start, stop)

    def __call__(self, value: Any) -> Any:
        return self.start + (value - self.low) / (self.high - self.low) * (self.stop - self.start)

    def ticks(self, most: int = 6) -> list[tuple[float, str]]:
        """Round values' places and names."""
        least = (self.high - self.low) / most
        steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
        step = steps[np.argmax(steps >= least)]
        values = step * np.arange(np.ceil(self.low / step), np.floor(self.high / step) + 1) + 0.0
        return [(float(self(value)), f"{value:g}") for value in values]


def grid_across(axis: Axis, top: float, bottom: float, title: str) -> list[Markup]:
    """Vertical grid lines, with their values and the axis's title below."""
    parts = [line(x, top, x, bottom, "grid") + text(x, bottom + 14, name, "tick middle") for x, name in axis.ticks()]
    return [*parts, text((axis.start + axis.stop) / 2, bottom + 30, title, "axis middle")]
