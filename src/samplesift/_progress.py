"""Tell the user what a long run will cost, and how far it has come."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from html import escape
from importlib import import_module
from time import monotonic
from typing import TypeAlias

logger = logging.getLogger("samplesift")

LONG_SECONDS = 2.0
VERY_LONG_SECONDS = 60.0

Counter: TypeAlias = Callable[[int], None]


def duration(seconds: float) -> str:
    """Give a rough time in words.

    >>> duration(200)
    '3 minutes'
    """
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(2, seconds):.0f} seconds"


def announce(what: str, seconds: float, to_shorten: str) -> None:
    """Log the estimate of a long run; from a minute up as a warning, which shows without any logging set up."""
    if seconds >= LONG_SECONDS:
        level = logging.WARNING if seconds >= VERY_LONG_SECONDS else logging.INFO
        logger.log(
            level, "%s will take roughly %s on one core. To shorten it, %s.", what, duration(seconds), to_shorten
        )


@contextmanager
def progress(description: str, total: int, expected_seconds: float) -> Iterator[Counter]:
    """Yield a function that counts finished items. A bar shows once the run is long, on a terminal or in a notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    bar = _notebook_bar if hasattr(shell, "kernel") else _terminal_bar if on_terminal else None
    began, done = monotonic(), 0
    draw: Counter | None = None

    def advance(count: int) -> None:
        nonlocal done, draw
        done += count
        if bar and max(expected_seconds, monotonic() - began) >= LONG_SECONDS:
            draw = draw or opened.enter_context(bar(description, total))
            draw(done)

    with ExitStack() as opened:
        advance(0)
        yield advance


@contextmanager
def _terminal_bar(description: str, total: int) -> Iterator[Counter]:
    from rich.console import Console
    from rich.progress import Progress

    # Refreshed by hand, as R takes output from its main thread only.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done, refresh=True)


@contextmanager
def _notebook_bar(description: str, total: int) -> Iterator[Counter]:
    """Plain HTML, as rich would need ipywidgets."""
    display = import_module("IPython.display")
    handle = display.display(display.HTML(""), display_id=True)
    try:
        yield lambda done: handle.update(
            display.HTML(f'{escape(description)} <progress max="{total}" value="{done}"></progress> {done}/{total}')
        )
    finally:
        handle.update(display.HTML(""))
