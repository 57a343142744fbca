"""Tell the user what a long run will cost, and how far it has come."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from time import monotonic

logger = logging.getLogger("samplesift")

LONG_SECONDS = 2.0
VERY_LONG_SECONDS = 60.0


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
def progress(description: str, total: int, expected_seconds: float) -> Iterator[Callable[[int], None]]:
    """Yield a function that counts finished items. A bar shows once the run is long, on a terminal or in a notebook."""
    if not _watched():
        yield lambda count: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # Refreshed by hand: a background thread would draw over a notebook's next cell or an R prompt.
    bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
    task, began = bar.add_task(description, total=total), monotonic()

    def advance(count: int) -> None:
        bar.advance(task, count)
        if max(expected_seconds, monotonic() - began) >= LONG_SECONDS:
            bar.start()
            bar.refresh()

    try:
        advance(0)
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


def _watched() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        # rich draws in a notebook with ipywidgets, and warns where that is missing.
        return find_spec("ipywidgets") is not None
    return sys.stderr is not None and sys.stderr.isatty()
