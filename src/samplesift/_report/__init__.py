"""The HTML report."""

import os
from pathlib import Path

from anndata import AnnData

from samplesift._errors import SiftError
from samplesift._pictures.view import AuditView
from samplesift._report.page import write_page
from samplesift._staging import staged


def report(adata: AnnData, path: str | os.PathLike[str], *, key: str = "sift", title: str | None = None) -> None:
    """Write the audit as one HTML file that opens offline, to read, print or send on.

    The results of `aicous`, `mfmw`, `evaluate_audit` and `evaluate_removal` are shown beside the audit's where they
    are for the same samples, groups and values. The page holds sample names, their labels and the values of a few
    genes, and none of the sample sheet's other columns.

    Parameters
    ----------
    adata
        A study with the results of `tl.audit`. It is not changed.
    path
        The file to write, whole or not at all. An existing file is replaced only if its name ends in `.html`.
    key
        The prefix of the audit's results.
    title
        The page's title.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import samplesift as ss
    >>> adata = ss.tl.audit(ss.datasets.simulate(), "condition", copy=True)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     ss.report(adata, pathlib.Path(folder, "report.html"))
    ...     "2 of 24 samples are doubted" in pathlib.Path(folder, "report.html").read_text("utf-8")
    True
    """
    view = AuditView(adata, key)
    if not isinstance(path, str | os.PathLike):
        raise SiftError(f"path must name one file, such as 'report.html', not {path!r}.")
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise SiftError(f"{path} is a folder. Name a file, such as {Path(path, 'report.html')}.")
    is_page = target.suffix.lower() in (".html", ".htm")
    if target.exists() and (not target.is_file() or (target.stat().st_size and not is_page)):
        raise SiftError(f"{path} exists and is no HTML file, so it was left alone. Give a name that ends in .html.")
    with staged(target.parent) as folder:
        write_page(view, folder / target.name, title)
