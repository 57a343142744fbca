"""The two studies of the papers behind AICOUS and MFMW."""

import os
from pathlib import Path
from typing import NamedTuple

import anndata as ad
import numpy as np
import pandas as pd

from samplesift._errors import SiftError

_HOST = "https://raw.githubusercontent.com"


class _Source(NamedTuple):
    file: str
    repository: str
    commit: str
    sha256: str


_COLON = _Source(
    "colonCA.rda",
    "bioc/colonCA",
    "caf96faa4230ed5da6f968e6e3db79a437118140",
    "1fd925b3f8b3e11d0ec602da3bc0dba1baf0a84d65f6a72deb64ca3a8f0f4683",
)
_LEUKEMIA = _Source(
    "Golub_Merge.rda",
    "bioc/golubEsets",
    "cc2a249fbbb9d92d5965887eea1d7359f353fbb5",
    "fe11232d54ef7f10da74757f2d10c9ec9d4d85ea1bd2e21ffbbbdca37a951a34",
)


def colon() -> ad.AnnData:
    """Give the colon study of Alon and others (1999): 40 tumor and 22 normal samples, 2,000 genes.

    The file (0.8 MB, from Bioconductor's colonCA, LGPL) is downloaded once into the user's cache, unless
    ``SAMPLESIFT_DATA`` names a folder that holds ``colonCA.rda`` or ``papers/colonCA.rda``.

    Returns
    -------
    AnnData
        log10 intensities, with the groups in ``obs["label"]``. A sample is named T or N and its patient's number.
    """
    study = _load(_COLON)
    is_tumor = (study.obs["class"] == "t").to_numpy()
    names = [
        f"{'T' if tumor else 'N'}{abs(int(number))}" for tumor, number in zip(is_tumor, study.obs["samp"], strict=True)
    ]
    return _logged(study.X, names, np.where(is_tumor, "tumor", "normal"), study.var_names)


def leukemia() -> ad.AnnData:
    """Give the leukemia study of Golub and others (1999): 47 ALL and 25 AML samples, 7,129 probes.

    The file (1.6 MB, from Bioconductor's golubEsets, LGPL) is downloaded once into the user's cache, unless
    ``SAMPLESIFT_DATA`` names a folder that holds ``Golub_Merge.rda`` or ``papers/Golub_Merge.rda``.

    Returns
    -------
    AnnData
        log10 of the intensities clipped to 100..16,000, with the groups in ``obs["label"]``. Samples have the
        paper's numbers, and come in their order.
    """
    study = _load(_LEUKEMIA)
    order = np.argsort(study.obs["Samples"].to_numpy())
    obs = study.obs.iloc[order]
    values = np.clip(study.X[order], 100, 16_000)
    return _logged(values, [str(number) for number in obs["Samples"]], obs["ALL.AML"].to_numpy(str), study.var_names)


def _logged(intensities: np.ndarray, names: list[str], labels: np.ndarray, genes: pd.Index) -> ad.AnnData:
    obs = pd.DataFrame({"label": pd.Categorical(labels)}, index=names)
    return ad.AnnData(np.log10(intensities), obs=obs, var=pd.DataFrame(index=genes))


def _load(source: _Source) -> ad.AnnData:
    from samplesift.io import read

    return read(_local_copy(source) or _download(source))


def _local_copy(source: _Source) -> Path | None:
    import pooch

    folder = os.environ.get("SAMPLESIFT_DATA")
    if not folder:
        return None
    for path in (Path(folder, "papers", source.file), Path(folder, source.file)):
        if path.is_file():
            if pooch.file_hash(str(path)) != source.sha256:
                raise SiftError(f"{path} is not the published file: its checksum differs. Get it from {_url(source)}.")
            return path
    raise SiftError(
        f"SAMPLESIFT_DATA is {folder}, which has no {source.file}. Put {_url(source)} there, or unset the variable "
        "to have it downloaded."
    )


def _download(source: _Source) -> Path:
    import pooch

    try:
        return Path(pooch.retrieve(_url(source), f"sha256:{source.sha256}", source.file, pooch.os_cache("samplesift")))
    except (OSError, ValueError) as error:
        cause = "its checksum differs" if isinstance(error, ValueError) else type(error).__name__
        raise SiftError(
            f"Could not download {_url(source)} ({cause}). Get it another way, and set SAMPLESIFT_DATA to its folder."
        ) from error


def _url(source: _Source) -> str:
    return f"{_HOST}/{source.repository}/{source.commit}/data/{source.file}"
