"""Tab-separated tables in which a spreadsheet finds no formula."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from samplesift._core.arrays import Ints

FORMULA = re.compile(r"\s*[=+\-@]")
BREAKS = re.compile(r"[\t\r\n]")
# Numbers, strands and genotypes such as -/- can call nothing.
HARMLESS = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+\-/;.]+")
VALUES_AT_A_TIME = 2**21


def as_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would evaluate, and a space for what would end its cell.

    >>> [as_text(each) for each in ("=1+1", "-Dox", "-0.5", "+/-", "S1")]
    ["'=1+1", "'-Dox", '-0.5', '+/-', 'S1']
    """
    if not isinstance(value, str):
        return value
    text = BREAKS.sub(" ", value)
    return f"'{text}" if FORMULA.match(text) and not HARMLESS.fullmatch(text) else text


def write_table(path: Path, table: pd.DataFrame, first: str) -> None:
    """The row names go in a column called `first`; a column of that name which says something else is renamed."""
    columns = {first: table.index.to_series(index=range(len(table)))}
    for name, values in table.reset_index(drop=True).items():
        if name == first and list(values.astype(object).map(str)) == list(table.index):
            continue
        title = str(name)
        while title in columns or (title != name and title in table.columns):
            title = f"given_{title}"
        columns[title] = values
    safe = pd.DataFrame(
        {as_text(name): v if v.dtype.kind in "biufmM" else v.astype(object).map(as_text) for name, v in columns.items()}
    )
    _append(path, safe, header=True)


def write_matrix(path: Path, adata: AnnData, rows: Ints) -> None:
    """Genes by samples, with the values as they were read."""
    values: Any = adata.X
    values = values[rows].tocsc() if sparse.issparse(values) else values
    step = max(1, VALUES_AT_A_TIME // max(1, len(rows)))
    for start in range(0, adata.n_vars, step):
        part = values[:, start : start + step]
        block = (part.toarray() if sparse.issparse(part) else part[rows]).T
        whole = np.isfinite(block).all() and (np.abs(block) < 2**53).all() and (block == block.round()).all()
        table = pd.DataFrame(block.astype(np.int64) if whole else block, columns=adata.obs_names[rows].map(as_text))
        table.insert(0, "gene", adata.var_names[start : start + step].map(as_text), allow_duplicates=True)
        _append(path, table, header=not start)


def _append(path: Path, table: pd.DataFrame, *, header: bool) -> None:
    with path.open("a", encoding="utf-8", errors="backslashreplace", newline="") as file:
        table.to_csv(file, sep="\t", index=False, header=header, lineterminator="\n")
