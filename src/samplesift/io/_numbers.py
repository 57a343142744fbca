"""Read numbers however they were spelled, and refuse where a spelling could mean two things."""

import re
from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samplesift._errors import SiftError
from samplesift.io._request import option

MISSING = ["", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL", "None", "<NA>", "Filtered"]

_GAPS = " '\u00a0\u202f\u2009\u2019"
_OTHER_MARK = {".": ",", ",": "."}


def _spelling(mark: str) -> str:
    whole = f"([0-9]+|[1-9][0-9]{{0,2}}([{_OTHER_MARK[mark]}{_GAPS}][0-9]{{3}})+)"
    return f"^[-+\u2212]?(({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?|[Ii]nf(inity)?|INF)$"


_SPELLING = {mark: _spelling(mark) for mark in ".,"}
_WITH_POINT, _WITH_COMMA = re.compile(_SPELLING["."]), re.compile(_SPELLING[","])
_MISSING = frozenset(MISSING)


def is_number(cell: str) -> bool:
    return cell.isdecimal() or bool(_WITH_POINT.match(cell) or _WITH_COMMA.match(cell))


def mostly_numbers(cells: Iterable[str]) -> bool | None:
    """Tell whether at least half of the filled cells are numbers; None if none is filled."""
    filled = [cell for cell in cells if cell not in _MISSING]
    half = (len(filled) + 1) // 2
    return len(list(islice(filter(is_number, filled), half))) == half if filled else None


def evident_mark(cells: Iterable[str]) -> str | None:
    """Give the decimal mark of the first cell that can be read in only one way."""
    for cell in cells:
        if not cell.isdecimal() and (point := bool(_WITH_POINT.match(cell))) != bool(_WITH_COMMA.match(cell)):
            return "." if point else ","
    return None


def parse_numbers(cells: pa.ChunkedArray, decimal: str | None, place: Callable[[int], str], advice: str) -> np.ndarray:
    """Convert trimmed text to floats. `place` names the cell at an index, and `advice` ends the message on text."""
    cells = pc.if_else(pc.is_in(cells, pa.array(MISSING)), None, cells)
    fits = {mark: pc.match_substring_regex(cells, _SPELLING[mark]).fill_null(True).to_numpy() for mark in ".,"}
    mark = decimal or ("," if fits[","].sum() > fits["."].sum() else ".")
    if not fits[mark].all():
        at = int(fits[mark].argmin())
        if fits[_OTHER_MARK[mark]][at]:
            advice = f"The decimal mark was taken to be {mark!r}; make the file consistent or set {option('decimal')}."
        raise SiftError(f"{place(at)}: {cells[at].as_py()[:60]!r} is not a number. {advice}")
    if decimal is None and fits[_OTHER_MARK[mark]].all():
        _refuse_if_ambiguous(cells, place)
    cells = pc.replace_substring_regex(cells, f"[{_OTHER_MARK[mark]}{_GAPS}]", "")
    cells = pc.replace_substring(pc.replace_substring(cells, mark, "."), "\u2212", "-")
    return pc.cast(cells, pa.float64()).to_numpy()


def _refuse_if_ambiguous(cells: pa.ChunkedArray, place: Callable[[int], str]) -> None:
    """Every mark here stands before exactly three digits, so it may as well separate thousands."""
    marked = pc.match_substring_regex(cells, "[.,]")
    if not pc.any(marked).as_py() or pc.all(pc.match_substring(cells, ".")).as_py():
        return  # no marks, or values printed to three places
    at = pc.index(marked, True).as_py()
    cell = cells[at].as_py()
    mark = "." if "." in cell else ","
    raise SiftError(
        f"{place(at)}: {cell} could be {cell.replace(mark, '')} or {cell.replace(mark, '.')}, and nothing else in the "
        f"file tells. Set {option('decimal', _OTHER_MARK[mark])} for the first or {option('decimal', mark)} for the "
        "second."
    )
