"""Read the audit's design from obs."""

import re
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd

from samplesift._columns import Columns, column, factor, names_of
from samplesift._core.arrays import Bools, Floats
from samplesift._core.audit.design import Design
from samplesift._core.factor import Factor
from samplesift._errors import SiftError, listing
from samplesift._study import Study

CELL_COUNT_COLUMNS = ("n_obs_aggregated", "psbulk_cells", "psbulk_n_cells", "n_cells", "ncells")
UNITS: list[dict[str, float]] = [
    {"s": 1 / 60, "sec": 1 / 60, "min": 1, "h": 60, "hr": 60, "hour": 60, "hpi": 60, "hpf": 60}
    | {"d": 1440, "day": 1440, "dpi": 1440, "dpf": 1440, "w": 10080, "wk": 10080, "week": 10080, "month": 43800},
    {"pm": 1e-3, "nm": 1, "um": 1e3, "μm": 1e3, "mm": 1e6},
    {"ng": 1, "ug": 1e3, "μg": 1e3, "mg": 1e6},
    {"gy": 1},
]
AMOUNT = re.compile(r"([^\W\d_]*)[ _-]?(\d+(?:\.\d+)?)[ _]?([^\W\d_]*)(?:/\w+)?")


@dataclass(frozen=True)
class DesignColumns:
    """The columns that the user named, besides `groupby`."""

    batch: Columns = None
    covariates: Columns = None
    subject: str | None = None
    within: str | None = None
    sex: str | None = None

    def check(self, obs: pd.DataFrame, groupby: Columns) -> None:
        for role in ("subject", "within", "sex"):
            if not isinstance(getattr(self, role), str | None):
                raise SiftError(f"{role} must be the name of one sample column.")
        groups = {column(obs, name).name for name in names_of(groupby)}
        for role in ("batch", "covariates", "subject", "within"):
            for name in names_of(getattr(self, role)):
                if column(obs, name).name in groups:
                    raise SiftError(f"'{name}' is given both as groupby and as {role}. Give it as one of them.")


def check_alpha(alpha: float) -> None:
    if not isinstance(alpha, Real) or not 0 < alpha < 1:
        raise SiftError(f"alpha must lie between 0 and 1, as 0.05 does, not {alpha!r}.")


def read_design(obs: pd.DataFrame, study: Study, columns: DesignColumns) -> tuple[Design, list[Factor]]:
    """The design, and the batches in it by name."""
    usable = ~study.excluded & ~study.empty
    batches = [factor(obs, name).only(usable) for name in names_of(columns.batch)]
    numeric = []
    for name in names_of(columns.covariates):
        values = _as_numbers(column(obs, name))
        if values is None:
            batches.append(factor(obs, name).only(usable))
        else:
            numeric.append(_standardised(values, usable, name, study))
    for batch in batches:
        if (unknown := usable & (batch.codes < 0)).any():
            study.warn(f"No '{batch.name}', so taken as one more level of it: {listing(obs.index[unknown])}.")
    for batch in [each for each in batches if len(each.levels) == usable.sum()]:
        study.warn(f"Every sample has its own '{batch.name}', so it was not used. Give a measurement as a covariate.")
        batches = [each for each in batches if each is not batch]
    design = Design(
        factors=[_in_order(each.only(usable)) for each in study.factors],
        groups=study.groups.codes,
        batches=[np.where(batch.codes < 0, len(batch.levels), batch.codes) for batch in batches],
        covariates=np.column_stack([np.empty((len(obs), 0)), *numeric]),
        subjects=None if columns.subject is None else factor(obs, columns.subject).codes,
        imprecision=_imprecision(obs, study, usable, pseudobulk=columns.within is not None),
    )
    for each in design.factors:
        if each.ordered and len(each.levels) > 2:
            study.note(
                f"'{each.name}' was taken as ordered ({listing(each.levels)}): a next level's likeness is no fault."
            )
    return design, batches


def _as_numbers(values: pd.Series) -> Floats | None:
    """A covariate's numbers; None where it names categories. Numbers typed with gaps such as NA still count."""
    if pd.api.types.is_bool_dtype(values):
        return None
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(float, na_value=np.nan)
    numbers = pd.to_numeric(values.astype(object), errors="coerce")
    measured = numbers.nunique() > max(5, values.count() / 3) and numbers.count() >= 0.8 * values.count()
    return numbers.to_numpy(float, na_value=np.nan) if measured else None


def _standardised(values: Floats, usable: Bools, name: str, study: Study) -> Floats:
    known = usable & np.isfinite(values)
    if (unknown := usable & ~known).any():
        study.warn(f"No number for '{name}', so given the mean: {listing(study.sample_names[unknown])}.")
    if not known.any() or not values[known].std():
        return np.zeros(len(values))
    return np.where(known, (values - values[known].mean()) / values[known].std(), 0)


def _in_order(levels: Factor) -> Factor:
    """Times and doses written with their units, such as 6h, day2 or 10 uM, are ordered levels."""
    parts = [AMOUNT.fullmatch(level.strip().casefold()) for level in levels.levels]
    if levels.ordered or len(parts) < 3 or not all(parts):
        return levels
    amounts = [(float(part[2]), part[3] or part[1]) for part in parts if part]
    for units in UNITS:
        sizes = [number * units.get(unit, units.get(unit.removesuffix("s"), np.nan)) for number, unit in amounts]
        sizes = [0 if number == 0 else size for (number, _), size in zip(amounts, sizes, strict=True)]
        if np.isfinite(sizes).all() and len(set(sizes)) == len(sizes):
            order = np.argsort(sizes)
            codes = np.where(levels.codes >= 0, np.argsort(order)[levels.codes], -1)
            return replace(levels, codes=codes, levels=[levels.levels[each] for each in order], ordered=True)
    return levels


def cell_counts(obs: pd.DataFrame) -> pd.Series | None:
    """The number of cells in each pseudobulk sample, as the common aggregators name it."""
    return next((obs[c] for c in CELL_COUNT_COLUMNS if c in obs and pd.api.types.is_numeric_dtype(obs[c])), None)


def _imprecision(obs: pd.DataFrame, study: Study, usable: Bools, *, pseudobulk: bool) -> Floats:
    """A pseudobulk sample's variance grows as its cells, for which its reads can stand, get fewer."""
    cells = cell_counts(obs)
    if cells is not None:
        sizes = cells.to_numpy(float, na_value=np.nan)
    elif pseudobulk and study.matrix.scale == "counts":
        sizes = study.totals
    else:
        return np.ones(len(obs))
    known = usable & (sizes > 0)
    if not known.any():
        return np.ones(len(obs))
    return np.maximum(np.median(sizes[known]) / np.where(known, sizes, np.inf), 1)
