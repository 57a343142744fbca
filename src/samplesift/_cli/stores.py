"""Write h5ad without ever loading a matrix that is on disk."""

from pathlib import Path
from typing import Any

import anndata as ad
import h5py
import numpy as np
from scipy import sparse

from samplesift._core.arrays import Ints
from samplesift._core.source import RowSource
from samplesift._results import storable_names


def write_study(path: Path, adata: ad.AnnData, rows: Ints | None = None) -> None:
    """All samples, or those in `rows`. anndata writes a Dask array in chunks, but not every backed matrix."""
    if not adata.isbacked:
        _write(path, adata if rows is None else adata[rows].copy())
        return
    slots = {name: dict(getattr(adata, name)) for name in ("uns", "obsm", "varm", "obsp", "varp", "layers")}
    slots["layers"].pop(None, None)
    annotation = ad.AnnData(obs=adata.obs, var=adata.var, **slots)
    _write(path, annotation if rows is None else annotation[rows].copy())
    with h5py.File(adata.filename, "r") as source, h5py.File(path, "a") as target:
        for name in ("X", "raw", "raw/X"):
            if name not in source or (name == "raw/X" and rows is None):
                continue
            if name == "raw" and rows is not None:
                _copy_all_but_matrix(source, target, name)
                continue
            target.pop(name, None)
            if rows is None:
                source.copy(name, target)
            else:
                _copy_rows(source[name], target, name, rows)


def _write(path: Path, adata: ad.AnnData) -> None:
    # An older h5ad can hold column names, such as "dose mg/kg", that anndata no longer writes.
    tables = [(table, table.columns) for table in (adata.obs, adata.var)]
    for table, names in tables:
        table.columns = storable_names(names)
    try:
        with ad.settings.override(allow_write_nullable_strings=True):
            adata.write_h5ad(path, convert_strings_to_categoricals=False)
    finally:
        for table, names in tables:
            table.columns = names


def _copy_all_but_matrix(source: h5py.File, target: h5py.File, name: str) -> None:
    if isinstance(source[name], h5py.Group):
        target.pop(name, None)
        target.create_group(name).attrs.update(source[name].attrs)
        for part in set(source[name]) - {"X"}:
            source.copy(source[name][part], target[name], part)


def _copy_rows(stored: Any, target: h5py.File, name: str, rows: Ints) -> None:
    matrix: Any = stored if isinstance(stored, h5py.Dataset) else ad.io.sparse_dataset(stored)
    blocks = (block.astype(matrix.dtype) for _, block in RowSource(matrix).blocks(rows))
    if matrix is stored:
        dense, done = target.create_dataset(name, (len(rows), matrix.shape[1]), matrix.dtype), 0
        dense.attrs.update(stored.attrs)
        for block in blocks:
            dense[done : done + len(block)] = block
            done += len(block)
        return
    start = sparse.csr_matrix((0, matrix.shape[1]), dtype=matrix.dtype)
    parent, _, key = name.rpartition("/")
    ad.io.write_elem(target[parent or "/"], key, start, dataset_kwargs={"indptr_dtype": np.int64})
    growing = ad.io.sparse_dataset(target[name])
    for block in blocks:
        growing.append(sparse.csr_matrix(block))
