"""Turn the obs columns and sample names that a user gives into checked arrays."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from samplesift._core.arrays import Bools
from samplesift._core.factor import Factor
from samplesift._errors import SiftError, listing

Columns: TypeAlias = str | Sequence[str] | None
Exclude: TypeAlias = str | Iterable[str] | None


def names_of(columns: Columns) -> list[str]:
    if columns is None:
        return []
    if isinstance(columns, str):
        return [columns]
    if not isinstance(columns, list | tuple | pd.Index | np.ndarray) or not all(isinstance(c, str) for c in columns):
        raise SiftError("Name sample columns with text, such as 'condition'; put the labels themselves in obs.")
    return list(dict.fromkeys(columns))


def column(obs: pd.DataFrame, name: str) -> pd.Series:
    """Find a column by its name, whatever the letter case so long as only one fits."""
    matches = [i for i, c in enumerate(obs.columns) if c == name] or [
        i for i, c in enumerate(obs.columns) if _loosely(str(c)) == _loosely(name)
    ]
    if len(matches) > 1:
        raise SiftError(f"Several sample columns are called '{name}'. Rename all but one.")
    if not matches:
        have = f"Choose from: {listing(obs.columns, 20)}." if len(obs.columns) else "Give a sample sheet that has it."
        apart = " Give several columns as a list, or by repeating the option." if "," in name else ""
        raise SiftError(f"There is no sample column '{name}'. {have}{apart}")
    return obs.iloc[:, matches[0]]


def _loosely(name: str) -> str:
    return name.strip().casefold().replace("/", "_")  # readers rename "mg/kg" so that it can be saved


def factor(obs: pd.DataFrame, name: str) -> Factor:
    """Read a column as groups. Numbers and ordered categories are ordered levels; blank text is no label."""
    values = column(obs, name)
    categories = pd.Categorical(values)
    numeric = pd.api.types.is_numeric_dtype(categories.categories) and categories.categories.dtype != bool
    levels = [f"{c:.15g}" if numeric else str(c) for c in categories.categories]
    blank = [code for code, level in enumerate(levels) if not level.strip()]
    codes = np.asarray(categories.codes, dtype=int)
    ordered = bool(categories.ordered) or (numeric and not isinstance(values.dtype, pd.CategoricalDtype))
    return Factor(str(values.name), codes, levels, ordered).only(~np.isin(codes, blank))


def crossed(factors: Sequence[Factor], n_samples: int) -> Factor:
    """One group for each combination of levels that occurs; with no factor, one group of all samples."""
    if len(factors) == 1:
        return factors[0]
    if not factors:
        return Factor("", np.zeros(n_samples, int), ["all"])
    table = np.column_stack([each.codes for each in factors])
    labelled = (table >= 0).all(axis=1)
    cells, inverse = np.unique(table[labelled], axis=0, return_inverse=True)
    codes = np.full(n_samples, -1)
    codes[labelled] = inverse.ravel()
    levels = [", ".join(each.levels[code] for each, code in zip(factors, cell, strict=True)) for cell in cells]
    return Factor(", ".join(each.name for each in factors), codes, levels)


def excluded_samples(obs: pd.DataFrame, exclude: Exclude) -> Bools:
    """Read `exclude`: the name of a boolean column, or sample names."""
    if exclude is None:
        return np.zeros(len(obs), bool)
    if isinstance(exclude, str) and (exclude in obs.columns or exclude not in obs.index):
        return _true_or_false(column(obs, exclude))
    given = [exclude] if isinstance(exclude, str) else list(exclude)
    if any(isinstance(name, bool | np.bool_) for name in given):
        raise SiftError("exclude takes sample names, or the name of a true/false sample column, not the values.")
    names = [str(name) for name in given]
    if unknown := sorted(set(names) - set(obs.index)):
        raise SiftError(f"exclude names samples that are not in the study: {listing(unknown)}. Check the spelling.")
    return np.asarray(obs.index.isin(names))


def _true_or_false(values: pd.Series) -> Bools:
    words = values.astype(object).where(values.notna(), "").astype(str).str.strip().str.casefold()
    true = words.isin(["true", "t", "yes", "y", "1", "1.0"])
    other = ~true & ~words.isin(["false", "f", "no", "n", "0", "0.0", ""])
    if other.any():
        raise SiftError(
            f"exclude needs a true/false column, and '{values.name}' holds {listing(values[other].unique(), 3)}. "
            "Name such a column, or list the samples."
        )
    return np.asarray(true)
