"""A stored audit, laid out for showing. The object may have been saved, subset or edited since."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift import get
from samplesift._columns import crossed, factor, names_of
from samplesift._core.arrays import Bools, Ints
from samplesift._core.factor import Factor
from samplesift._errors import SiftError, listing
from samplesift._results import missing_fields, stored

NO_GROUP = "no group"
SYMBOL_COLUMN = re.compile(r"(gene|hgnc|mgi)?[ _.]?symbols?|(external_)?gene[ _.]?names?|genes", re.IGNORECASE)


class AuditView:
    def __init__(self, adata: AnnData, key: str) -> None:
        if not isinstance(adata, AnnData):
            raise SiftError(f"Expected an AnnData that holds an audit, not {type(adata).__name__}.")
        self.adata, self.key, self.record = adata, key, stored(adata, key, "audit")
        self.params: dict[str, Any] = dict(self.record["params"])
        self.obs = pd.DataFrame(adata.obs)
        if lost := missing_fields(adata, self.record):
            raise SiftError(f"Fields of the audit are gone: {listing(lost)}. Run ss.tl.audit again.")
        if not adata.n_obs:
            raise SiftError("The study holds no sample. Check how it was subset.")
        self.names = np.array([str(name) for name in adata.obs_names], object)
        self.flagged: Bools = self.field("flag").to_numpy(bool)
        self.verdicts, self.actions = self.texts("verdict"), self.texts("action")
        self.excluded: Bools = np.asarray(adata.obs_names.isin(list(self.params.get("exclude", []))))
        self.factors = [self.column(name) for name in self.columns("groupby")]
        self.groups = crossed(self.factors, adata.n_obs).only(~self.excluded)
        if not set(self.groups.levels) <= set(self.record["groups"]) | set(self._labels_of_flagged()):
            raise SiftError(f"The groups in '{self.groups.name}' have changed since the audit. Run ss.tl.audit again.")
        self.strata = crossed([self.column(name) for name in self.columns("within")], adata.n_obs)

    def _labels_of_flagged(self) -> list[str]:
        # The audit does not list a group whose only samples are empty.
        return list(labels_of(self.groups)[self.flagged])

    def column(self, name: str) -> Factor:
        try:
            return factor(self.obs, name)
        except SiftError:
            raise SiftError(f"The audit used the sample column '{name}'. Put it back, or audit again.") from None

    def columns(self, role: str) -> list[str]:
        """The sample columns that the audit was given as `groupby`, `batch` and so on."""
        return names_of(self.params.get(role))

    def field(self, name: str) -> pd.Series:
        return self.obs[f"{self.key}_{name}"]

    def texts(self, name: str) -> np.ndarray:
        values = self.field(name).astype(object)
        return values.where(values.notna(), "").to_numpy(object)

    def numbers(self, name: str) -> np.ndarray:
        return self.field(name).to_numpy(float, na_value=np.nan)

    @cached_property
    def labels(self) -> np.ndarray:
        return labels_of(self.groups, NO_GROUP)

    @cached_property
    def cells(self) -> Ints:
        """A number for each stratum and group together, in their order."""
        return (self.strata.codes + 1) * (len(self.groups.levels) + 1) + self.groups.codes % (
            len(self.groups.levels) + 1
        )

    @cached_property
    def worst_first(self) -> Ints:
        """The flagged samples: those to drop, then those to verify, each by the strength of the evidence."""
        drop = self.actions == "drop"
        strength = np.where(drop, self.numbers("outlier_score"), self.numbers("label_score").round(2))
        order = np.lexsort((-np.nan_to_num(strength, nan=np.inf), self.verdicts.astype(str), ~drop))
        return order[self.flagged[order]]

    @cached_property
    def all_checks(self) -> pd.DataFrame:
        return get.checks(self.adata, key=self.key)

    def checks(self, row: int) -> pd.DataFrame:
        """One sample's rows of `get.checks`, by position, as names may repeat."""
        count = len(self.record["checks"])
        return self.all_checks.iloc[row * count : (row + 1) * count]

    @cached_property
    def gene_labels(self) -> np.ndarray:
        """Each gene's name, and its symbol where the annotation has one."""
        var, names = pd.DataFrame(self.adata.var), np.asarray(self.adata.var_names, object)
        symbols = next((var[name] for name in var if SYMBOL_COLUMN.fullmatch(str(name))), None)
        if symbols is None:
            return names
        pairs = zip(names, symbols.astype(object).where(symbols.notna(), ""), strict=True)
        return np.array([name if symbol in ("", name) else f"{symbol} ({name})" for name, symbol in pairs], object)

    def row_of(self, sample: str | None) -> int:
        """By default the most doubted sample."""
        if sample is None:
            if not self.flagged.any():
                raise SiftError("No sample is flagged. Name the sample to draw.")
            return int(self.worst_first[0])
        rows = np.flatnonzero(self.names == str(sample))
        if not len(rows):
            raise SiftError(f"There is no sample '{sample}'. The samples are: {listing(self.names)}.")
        return int(rows[self.flagged[rows].argmax()])


def labels_of(groups: Factor, missing: str = "") -> np.ndarray:
    return np.array([*groups.levels, missing], object)[groups.codes]


def spread(rows: Ints, most: int) -> Ints:
    """At most `most` of the rows, evenly spaced."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).round().astype(int)]
