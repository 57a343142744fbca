"""The labelled samples as the papers' classifiers see them: in memory, and in an order that the user's cannot sway."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from samplesift._core.arrays import Bools, Floats, Ints
from samplesift._core.forecast import Forecast
from samplesift._core.gene_scores import TIE_DECIMALS
from samplesift._errors import SiftError, counted, listing
from samplesift._study import Study


@dataclass(frozen=True)
class TrainingSet:
    study: Study
    values: Floats
    codes: Ints
    """Groups are numbered as they first appear, so that their names break no tie."""
    rows: Ints
    columns: Ints
    """The study's row of each sample, and its matrix's column of each gene."""
    groups: Ints
    """The study's code of each group."""

    def per_sample(self, values: Any, filler: Any = np.nan) -> Any:
        """Spread values (along axis 0) over all of the study's samples."""
        values = np.asarray(values)
        spread = np.full((len(self.study.sample_names), *values.shape[1:]), filler, values.dtype)
        spread[self.rows] = values
        return spread

    def per_gene(self, values: Any, filler: Any = np.nan) -> Any:
        return self.study.per_gene(np.asarray(values)[np.argsort(self.columns)], filler)

    def group_names(self, codes: Ints) -> pd.Categorical:
        """-1 is no group."""
        return pd.Categorical.from_codes(np.where(codes >= 0, self.groups[codes], -1), self.study.groups.levels)


def group_sizes(study: Study, among: Bools | bool = True) -> list[int]:
    codes = study.groups.codes
    return np.bincount(codes[(codes >= 0) & among], minlength=len(study.groups.levels)).tolist()


def require(forecast: Forecast, study: Study, sizes: list[int]) -> None:
    """Refuse a design that the method does not apply to."""
    if forecast.obstacle:
        found = listing(f"{level} ({size})" for level, size in zip(study.groups.levels, sizes, strict=True)) or "none"
        raise SiftError(
            f"{forecast.obstacle} The groups are: {found}. Choose other groups or samples, or use ss.tl.audit, "
            "which takes any size."
        )


def training_set(study: Study, sizes: list[int], smallest: int) -> TrainingSet:
    """The groups whose `sizes` reach `smallest`; the user is told of the others."""
    large = np.array(sizes) >= smallest
    if not large.all():
        small = listing(np.array(study.groups.levels, object)[~large])
        study.warn(f"Not assessed, with fewer than {counted(smallest, 'sample')} to learn from: {small}.")
    labelled = study.labelled
    rows = labelled[large[study.groups.codes[labelled]]]
    codes, groups = pd.factorize(study.groups.codes[rows])
    values = study.matrix.dense(rows)
    if study.matrix.scale == "counts":
        # The last digit of a size factor depends on the order of the samples, and must not break a tie.
        values[:] = values.astype(np.float32)
    # Of genes that tie in a score, the better expressed comes first.
    names = pd.util.hash_array(np.asarray(study.gene_names[study.matrix.genes], object), categorize=False)
    columns = np.lexsort((names, -values.mean(axis=0).round(TIE_DECIMALS)))
    return TrainingSet(study, values.take(columns, axis=1), codes.astype(np.int64), rows, columns, groups)
