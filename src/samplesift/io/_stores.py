"""Open h5ad files and zarr stores, whole or left on disk."""

from importlib.util import find_spec
from math import prod
from pathlib import Path
from typing import Any

import anndata as ad

from samplesift._errors import SiftError
from samplesift.io._request import Request, option

LARGE_BYTES = 1 << 30


def is_zarr(path: Path) -> bool:
    return (path / "zarr.json").is_file() or (path / ".zgroup").is_file()


def is_store(path: Path) -> bool:
    if path.is_dir():
        return is_zarr(path)
    with path.open("rb") as file:
        return file.read(4) == b"\x89HDF" or path.suffix.lower() == ".h5ad"


def read_store(path: Path, request: Request) -> ad.AnnData:
    try:
        return _read_zarr(path, request) if path.is_dir() else _read_h5ad(path, request)
    except SiftError:
        raise
    except (OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise SiftError(f"{path.name} is cut short, damaged or not written by AnnData ({error}).") from error


def _stays_on_disk(name: str, root: Any, request: Request) -> bool:
    if "obs" not in root or "var" not in root:
        raise SiftError(f"{name} holds no AnnData object. Save the study with write_h5ad or write_zarr.")
    if request.backed is not None or "X" not in root:
        return bool(request.backed)
    matrix = root["X"]
    arrays = [matrix] if hasattr(matrix, "shape") else [matrix["data"], matrix["indices"]]
    size = sum(prod(array.shape) * array.dtype.itemsize for array in arrays)
    if size > LARGE_BYTES:
        request.note(f"The matrix takes {size / 2**30:.1f} GiB, so it stays on disk and is read in pieces.")
    return size > LARGE_BYTES


def _read_h5ad(path: Path, request: Request) -> ad.AnnData:
    import h5py

    with h5py.File(path, "r") as file:
        backed = _stays_on_disk(path.name, file, request)
    return ad.read_h5ad(path, backed="r" if backed else None)


def _read_zarr(path: Path, request: Request) -> ad.AnnData:
    import zarr

    root: Any = zarr.open_group(path, mode="r")
    if not _stays_on_disk(path.name, root, request):
        return ad.read_zarr(path)
    if find_spec("dask") is None:
        raise SiftError(
            f"Reading {path.name} in pieces needs Dask: pip install 'samplesift[dask]'. "
            f"To load it whole, turn off {option('backed')}."
        )
    from anndata.experimental import read_elem_lazy

    parts = {key: ad.io.read_elem(root[key]) for key in ("obs", "var", "uns", "obsm", "varm") if key in root}
    for key in ("layers", "obsp", "varp"):
        if key in root:
            parts[key] = {name: read_elem_lazy(root[key][name]) for name in root[key]}
    if "raw" in root and hasattr(root["raw"], "keys") and "X" in root["raw"]:
        parts["raw"] = {"X": read_elem_lazy(root["raw/X"]), "var": ad.io.read_elem(root["raw/var"])}
    return ad.AnnData(read_elem_lazy(root["X"]) if "X" in root else None, **parts)
