"""The log values of the few samples that a picture shows, so that no large matrix is ever dense whole."""

from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from samplesift._core.arrays import Floats, Ints
from samplesift._core.source import RowSource
from samplesift._errors import SiftError
from samplesift._pictures.view import AuditView
from samplesift._study import SIZE_FACTOR_COLUMNS, load_study

UNITS = {"counts": "log2 normalised count", "linear": "log2 intensity", "log": "log value"}


class ShownValues:
    """Takes rows of the whole study, from among those that it was made with."""

    def __init__(self, view: AuditView, rows: Ints) -> None:
        adata, layer = view.adata, view.params.get("layer")
        values = adata.X if layer is None else adata.layers.get(layer)
        if values is None or not adata.n_vars:
            raise SiftError("The object no longer holds the values that were audited.")
        self._rows = np.unique(rows)
        if len(self._rows) < 2:
            raise SiftError("There are too few samples to compare.")
        raw = np.vstack([block.astype(np.float32) for _, block in RowSource(values).blocks(self._rows)])
        obs = view.obs.filter(SIZE_FACTOR_COLUMNS).iloc[self._rows]
        part = AnnData(raw, obs=obs.set_axis(pd.Index(self._rows.astype(str), dtype=object)))
        if layer is None:
            part.uns["sift_input"] = dict(adata.uns.get("sift_input", {}))
        # The scale is told afresh, as users often take the log of X after the audit.
        study = load_study(part, None, scale=view.params["scale"], quiet=True)
        self._matrix, self._empty = study.matrix, study.empty
        self.unit = UNITS[study.matrix.scale]

    def with_values(self, rows: Ints) -> Ints:
        return rows[~self._empty[self._at(rows)]]

    def expressed(self, rows: Ints) -> Floats:
        """Of the genes that the audit would keep, with missing values filled in."""
        return self._matrix.dense(self._at(rows), dtype=np.float32)

    def of_genes(self, rows: Ints, genes: Ints) -> Floats:
        """Of any genes; missing values stay NaN."""
        everything = replace(self._matrix, genes=np.arange(self._matrix.source.shape[1]), fill=None)
        return everything.dense(self._at(rows), genes)

    def _at(self, rows: Ints) -> Ints:
        return np.searchsorted(self._rows, rows)
