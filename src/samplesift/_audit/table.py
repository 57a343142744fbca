"""One check's result for every sample, and the verdict that follows from all of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from samplesift._core.arrays import Bools, Ints

VERDICTS = ["ok", "duplicate", "sex_mismatch", "subject_mismatch", "outlier", "mixture", "mislabeled"]
# Evidence that rests on the labels alone never drops a sample: a non-responder looks just like a swap.
DROPPED = ("duplicate", "outlier")
ACTIONS = ["keep", "verify", "drop"]
RESULTS = ["pass", "fail", "not assessed"]
PASS, FAIL, NOT_ASSESSED = range(3)
FIGURES = ("score", "threshold", "share")
TEXTS = ("suggested", "partner", "genes", "note")


@dataclass
class Check:
    """`table` has a row a sample: `result`, the `FIGURES` and the `TEXTS`."""

    name: str
    factor: str
    table: dict[str, Any]

    @classmethod
    def unassessed(cls, name: str, n: int, why: str, factor: str = "") -> "Check":
        table: dict[str, Any] = {"result": np.full(n, NOT_ASSESSED)}
        table |= {figure: np.full(n, np.nan) for figure in FIGURES}
        table |= {text: np.full(n, "", dtype=object) for text in TEXTS}
        table["note"][:] = why
        return cls(name, factor, table)

    def set(self, rows: Ints | Bools | int, result: Ints | int | None = None, **values: Any) -> None:
        """Give rows a result, which clears their note, or just some fields."""
        if result is not None:
            values = {"result": result, "note": "", **values}
        for name, value in values.items():
            self.table[name][rows] = value

    @property
    def failed(self) -> Bools:
        return self.table["result"] == FAIL


def decide(checks: list[Check]) -> pd.DataFrame:
    """Each sample's verdict, action, reason, suggestion and partner, from the first check that it fails."""
    n = len(checks[0].failed)
    verdict = np.zeros(n, int)
    reason, partner, suggested = np.full((3, n), "", dtype=object)
    for check in sorted(checks, key=lambda each: VERDICTS.index(each.name)):
        first = check.failed & (verdict == 0)
        verdict[first], reason[first] = VERDICTS.index(check.name), check.table["note"][first]
        suggested[first] = check.table["suggested"][first]
        partner = np.where((partner == "") & (first | (check.name == "duplicate")), check.table["partner"], partner)
    sound = verdict == 0
    reason[sound] = _clean_bills(checks)[sound]
    verdicts = pd.Categorical.from_codes(verdict, VERDICTS)
    actions = pd.Categorical.from_codes(np.where(sound, 0, 1 + verdicts.isin(DROPPED)), ACTIONS)
    return pd.DataFrame(
        {"verdict": verdicts, "action": actions, "reason": reason, "suggested": suggested, "partner": partner}
    )


def _clean_bills(checks: list[Check]) -> np.ndarray:
    """What to say of a sample with no fault: a remark if there is one, and else what could not be told."""
    n = len(checks[0].failed)
    remark, gap = np.full((2, n), "", dtype=object)
    nothing_assessed = np.ones(n, bool)
    for check in reversed(checks):
        result, note = check.table["result"], check.table["note"]
        remark = np.where((result == PASS) & (note != ""), note, remark)
        if check.name in ("outlier", "mislabeled"):
            gap = np.where(result == NOT_ASSESSED, note, gap)
            nothing_assessed &= result == NOT_ASSESSED
    bills = np.full(n, "No fault was found.", dtype=object)
    for why in set(gap) - {""}:
        lowered = why[0].lower() + why[1:]
        bills[(gap == why) & ~nothing_assessed] = f"No fault was found, but {lowered}"
        bills[(gap == why) & nothing_assessed] = why
    return np.where(remark != "", remark, bills)
