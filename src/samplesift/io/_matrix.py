"""What every reader returns, and how the parts from several files become one study."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from samplesift._errors import SiftError, counted, listing
from samplesift.io._columns import frame, writable
from samplesift.io._request import Request

_COUNTERS = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"]
HTSEQ_COUNTERS = frozenset(prefix + name for name in _COUNTERS for prefix in ("", "__", "X__"))
STAR_COUNTERS = frozenset({"N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"})
_TOTAL = re.compile(r"((grand |column )?totals?|sum|summe|gesamt):?", re.IGNORECASE)


@dataclass
class Matrix:
    """Samples by genes, with their annotation and what the format says of the values."""

    values: Any
    obs: pd.DataFrame
    var: pd.DataFrame
    format: str
    scale: str | None = None

    def keep_genes(self, keep: np.ndarray) -> "Matrix":
        return replace(self, values=self.values[:, keep], var=self.var.iloc[keep].copy())


def without_summary_rows(matrix: Matrix, request: Request) -> Matrix:
    """Drop the counters of unassigned reads, and a last row of totals."""
    genes = matrix.var.index
    counters = {*HTSEQ_COUNTERS, *STAR_COUNTERS}.intersection(genes.tolist())  # quicker than isin, where there is none
    drop = genes.isin(counters) if counters else np.zeros(len(genes), dtype=bool)
    if drop.any():
        request.note(f"Left out the counters that are not genes: {listing(genes[drop], 9)}.")
    if len(genes) > 2 and not drop[-1]:
        last = matrix.values[:, -1]
        if _TOTAL.fullmatch(genes[-1]) or (not genes[-1] and np.allclose(np.nansum(matrix.values, axis=1), 2 * last)):
            request.note("Left out the last row, which holds totals.")
            drop[-1] = True
    return matrix.keep_genes(~drop) if drop.any() else matrix


def repeated(names: Any) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def combine(parts: list[Matrix], files: list[str], request: Request) -> Matrix:
    """Put the samples of several files together. All must have the same genes, in any order."""
    first = parts[0]
    if len(parts) == 1:
        return first
    genes = first.var.index
    blocks = []
    for part, file in zip(parts, files, strict=True):
        theirs = part.var.index
        if theirs.equals(genes):
            blocks.append(part.values)
        elif len(odd := genes.symmetric_difference(theirs)):
            raise SiftError(
                f"{files[0]} has {counted(len(genes), 'gene')} and {file} has {len(theirs):,}; only one of them has "
                f"{listing(odd, 3)}. One is cut short, or they were made with different annotations."
            )
        elif genes.is_unique and theirs.is_unique:
            blocks.append(part.values[:, theirs.get_indexer(genes)])
        else:
            raise SiftError(f"{files[0]} and {file} repeat gene names and differ in order. Make the names unique.")
        if part.format != first.format:
            raise SiftError(
                f"{files[0]} ({first.format}) and {file} ({part.format}) are different kinds of file. Give files of "
                "one kind, and the sample sheet as samples= (--samples)."
            )
    if all(isinstance(block, np.ndarray) for block in blocks):
        values = np.concatenate(blocks)
    else:
        from scipy import sparse

        values = sparse.vstack([sparse.csr_matrix(block) for block in blocks], format="csr")
    stacked = pd.concat([part.obs for part in parts])
    obs = frame(((name, writable(column)) for name, column in stacked.items()), stacked.index, request)
    scale = first.scale if all(part.scale == first.scale for part in parts) else None
    return Matrix(values, obs, first.var, first.format, scale)
