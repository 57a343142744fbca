import warnings

import anndata as ad
import pytest

import samplesift as ss


@pytest.fixture
def write(tmp_path):
    """Write text or bytes, exactly as given, and return the path."""

    def write_file(content, name="matrix.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def read(tmp_path_factory):
    """`ss.read`, checking that every warning is among the notes and that the result can be saved."""

    def read_and_save(*args, **options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            adata = ss.read(*args, **options)
        assert {str(warning.message) for warning in caught} <= set(adata.uns["sift_input"]["notes"])
        path = tmp_path_factory.mktemp("saved") / "study.h5ad"
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            adata.copy().write_h5ad(path)
            saved = ad.read_h5ad(path)
        assert saved.obs.astype(str).equals(adata.obs.astype(str))
        return adata

    return read_and_save
