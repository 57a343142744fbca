"""Give annotation columns a type and a name that lose nothing and that AnnData can write."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from samplesift._errors import listing
from samplesift.io._numbers import MISSING, evident_mark
from samplesift.io._request import Request

# No leading zero or plus sign, no more digits than a float holds, and no bare exponent, as in the well 2E3.
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_REAL = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+][0-9]{1,2})?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_TRUTH = {"TRUE": True, "True": True, "true": True, "FALSE": False, "False": False, "false": False}


def typed(cells: Sequence[str] | np.ndarray, missing: Iterable[str] = ("",)) -> Any:
    """Turn text into numbers or booleans if nothing is lost, and else into categories."""
    codes, distinct = pd.factorize(np.asarray(cells, dtype=object))
    absent = {*MISSING, *missing}
    filled = [cell for cell in distinct if cell not in absent]

    def spread(values: Iterable[object], dtype: str, nullable: str) -> Any:
        lookup = dict(zip(filled, values, strict=True))
        ordered: Any = [lookup.get(cell) for cell in distinct]
        return (np.array(ordered, dtype) if len(filled) == len(distinct) else pd.array(ordered, nullable))[codes]

    if filled and all(map(_WHOLE.fullmatch, filled)):
        return spread(map(int, filled), "int64", "Int64")
    if filled and all(cell in _TRUTH for cell in filled):
        return spread(map(_TRUTH.get, filled), "bool", "boolean")
    mark = evident_mark(filled[:100])
    pointed = [cell.translate(_SWAP_MARKS) for cell in filled] if mark == "," else filled
    # Among whole numbers, 1.200 may be a thousand and two hundred.
    if mark is None and any(map(str.isdecimal, filled)) and evident_mark(filled) is None:
        pointed = []
    if pointed and all(map(_REAL.fullmatch, pointed)) and len(set(map(float, pointed))) == len(filled):
        return np.asarray(spread(map(float, pointed), "float64", "float64"))
    return _categories(cells, set(distinct) - set(missing))


def writable(column: pd.Series) -> Any:
    """Keep a column's type where h5ad and zarr have it, and else make categories of its text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        kind = column.cat.categories.inferred_type
        if kind in ("integer", "floating", "boolean"):
            return column.array
        names = pd.Index([str(name) for name in column.cat.categories], dtype=object)
        if names.is_unique:
            return pd.Categorical.from_codes(column.cat.codes, names, ordered=column.cat.ordered)
    elif (kind := pd.api.types.infer_dtype(column)) in ("floating", "mixed-integer-float"):
        return column.to_numpy(dtype=float, na_value=np.nan)
    elif kind in ("integer", "boolean"):
        plain, nullable = ("int64", "Int64") if kind == "integer" else ("bool", "boolean")
        return column.astype(nullable).array if column.isna().any() else column.to_numpy(dtype=plain)
    texts = ["" if absent else str(value) for value, absent in zip(column, column.isna(), strict=True)]
    return _categories(texts, set(texts) - {""})


def _categories(cells: Sequence[str] | np.ndarray, labels: set[str]) -> pd.Categorical:
    categories = pd.Index(sorted(labels), dtype=object)
    return pd.Categorical.from_codes(categories.get_indexer(pd.Index(cells, dtype=object)), categories)


def frame(columns: Iterable[tuple[str, Any]], index: Sequence[str] | np.ndarray, request: Request) -> pd.DataFrame:
    """Build obs or var, with column names that are unique and can be keys in h5ad and zarr."""
    named: dict[str, Any] = {}
    for position, (name, values) in enumerate(columns, 1):
        base = re.sub(r"[/\\\x00-\x1f]", "_", name)
        if base.strip(".") in ("", "_index", "zarr.json", "zarray", "zgroup", "zattrs"):
            base = f"column_{position}"
        key, copy = base, 1
        while key in named:
            copy += 1
            key = f"{base}_{copy}"
        if name and key != name:
            request.note(f"The column {name!r} is now called {key!r}, so that it can be saved.")
        named[key] = values
    return pd.DataFrame(named, index=pd.Index(index, dtype=object))


def merge_spellings(name: str, labels: Any, request: Request) -> Any:
    """Make one group of labels that differ only by case, spaces or a final stop, under their commonest spelling."""
    if not isinstance(labels, pd.Categorical) or labels.categories.inferred_type != "string":
        return labels
    spellings = defaultdict(list)
    for label in labels.categories:
        tidy = " ".join(unicodedata.normalize("NFKC", label).split()).removesuffix(".")
        spellings[tidy.casefold() if request.merge_labels else label].append(label)
    uses = Counter(labels)
    renamed: dict[str, str] = {}
    for group in spellings.values():
        chosen = max(group, key=lambda label: (label == label.strip(), uses[label], -len(label), label)).strip()
        renamed |= dict.fromkeys(group, chosen)
        if len(group) > 1:
            request.warn(f"In the column {name!r}, {listing(map(repr, group))} were taken as one label, {chosen!r}.")
    categories = list(dict.fromkeys(renamed[label] for label in labels.categories if renamed[label]))
    if categories == list(labels.categories):
        return labels
    return pd.Categorical([renamed.get(label) or None for label in labels], categories, ordered=labels.ordered)
