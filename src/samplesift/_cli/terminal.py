"""Write to the terminal. Whatever came from the user's files is shown as text, never as markup or escapes."""

import sys
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from samplesift._errors import SiftWarning

WIDTH_OFF_TERMINAL = 120


def plain(text: object, style: str = "") -> Text:
    """Spell out control and direction characters, and what the terminal's encoding lacks."""
    shown = "".join(ascii(c)[1:-1] if unicodedata.category(c)[0] == "C" else c for c in str(text))
    encoding = sys.stdout.encoding or "utf-8"
    return Text(shown.encode(encoding, "backslashreplace").decode(encoding), style)


def console(*, stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not screen.is_terminal:
        screen.width = WIDTH_OFF_TERMINAL
    return screen


def complain(kind: str, message: str) -> None:
    """On one line, so that a log can be searched for it."""
    label = plain(f"{kind}: ", "bold yellow" if kind == "Warning" else "bold red")
    console(stderr=True).print(Text.assemble(label, plain(message)), soft_wrap=True)


@contextmanager
def collected_warnings() -> Iterator[list[warnings.WarningMessage]]:
    """Show each warning once, at the end, without Python's file names and source lines."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SiftWarning)
        for kind in (DeprecationWarning, PendingDeprecationWarning, FutureWarning):  # for programmers, not users
            warnings.simplefilter("ignore", kind)
        warnings.filterwarnings("ignore", "(Variable|Observation) names are not unique")  # the reader says which
        try:
            yield caught
        finally:
            for message in dict.fromkeys(str(each.message) for each in caught):
                complain("Warning", message)
