"""`read`: from files to one AnnData object."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

import anndata as ad
import pandas as pd

from samplesift._errors import SiftError, counted, listing
from samplesift.io._folders import files_in
from samplesift.io._formats import read_matrix, read_sheet
from samplesift.io._gct import Classes
from samplesift.io._matrix import Matrix, combine, repeated
from samplesift.io._names import sample_names
from samplesift.io._quantifiers import STRANDS, choose_strand
from samplesift.io._request import Request, option
from samplesift.io._sheet import Sheet
from samplesift.io._stores import is_store, read_store

PathLike = str | os.PathLike[str]


def read(
    paths: PathLike | Iterable[PathLike],
    *,
    samples: PathLike | pd.DataFrame | None = None,
    genes_in: Literal["auto", "rows", "columns"] = "auto",
    sample_column: str | None = None,
    annotation: str | Sequence[str] | None = None,
    header_line: int | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    worksheet: str | None = None,
    samples_worksheet: str | None = None,
    assay: str | None = None,
    r_object: str | None = None,
    strand: Literal["auto", "unstranded", "forward", "reverse"] = "auto",
    merge_labels: bool = True,
    backed: bool | None = None,
) -> ad.AnnData:
    """Read an expression study, and join its sample sheet by name.

    The format is told from the content: delimited text, Excel, h5ad, zarr, .rds and .rda, GEO series matrices, GCT,
    featureCounts, HTSeq, STAR, salmon, kallisto, MaxQuant and DIA-NN. Most files need no option; where one is
    ambiguous, the error names the option that settles it.

    Parameters
    ----------
    paths
        A file, a folder with a file or folder for each sample, or a list of them.
    samples
        The sample sheet: a text, Excel or CLS file, or a DataFrame.
    genes_in
        Whether a table's genes are its rows or its columns. By default the sheet's names tell.
    sample_column
        The sheet's column that names the samples. By default, the one that matches best.
    annotation
        Numeric columns of a table that are not expression values, beyond the usual ones such as Length.
    header_line
        The line of the table's header, counted from 1.
    decimal
        The table's decimal mark.
    encoding
        The encoding of the text files, such as ``"cp1250"``.
    worksheet, samples_worksheet
        The worksheet with the matrix, and the one with the sample sheet, in a workbook that has several.
    assay
        The assay of an R object, or MaxQuant's quantity, such as ``"iBAQ"``.
    r_object
        The object to take from an .rda file that has several.
    strand
        Which of STAR's three columns to take. By default the reads' share on each strand tells.
    merge_labels
        Whether labels that differ only by case or spaces are one group. Turn it off for genotypes such as Aa and aa.
    backed
        Whether the matrix of an h5ad file or zarr store stays on disk. By default it does above 1 GiB.

    Returns
    -------
    AnnData
        Samples by genes, with the sheet in ``obs`` and the genes' annotation in ``var``. ``uns["sift_input"]`` has
        ``format``, ``notes`` (what was assumed or left out) and, where the format says so, ``scale``.

    Raises
    ------
    SiftError
        If a file is broken or ambiguous, or the sheet does not match one to one.

    Warns
    -----
    SiftWarning
        For what can change a result: inexact matches, samples on one side only, merged labels.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import pandas as pd
    >>> import samplesift as ss
    >>> sheet = pd.DataFrame({"sample": ["b", "a"], "condition": ["treated", "control"]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "counts.csv")
    ...     _ = path.write_text("gene,Length,a,b\\nACTB,1812,510,488\\nXIST,19296,0,73\\n")
    ...     adata = ss.read(path, samples=sheet)
    >>> adata.obs["condition"].to_dict()
    {'a': 'control', 'b': 'treated'}
    >>> adata.var["Length"].tolist()
    [1812, 19296]
    """
    request = Request(
        genes_in=genes_in,
        sample_column=sample_column,
        annotation=(annotation,) if isinstance(annotation, str) else tuple(annotation or ()),
        header_line=header_line,
        decimal=decimal,
        encoding=encoding,
        worksheet=worksheet,
        samples_worksheet=samples_worksheet,
        assay=assay,
        r_object=r_object,
        strand=strand,
        merge_labels=merge_labels,
        backed=backed,
    )
    _check_options(request)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(Variable|Observation) names are not unique")  # ours says which
            adata = _read_study([paths] if isinstance(paths, str | os.PathLike) else list(paths), samples, request)
    except OSError as error:
        raise SiftError(f"Cannot read {error.filename or 'the input'}: {error.strerror or error}.") from error
    adata.uns["sift_input"]["notes"] = list(request.notes)
    request.announce()
    return adata


def _check_options(request: Request) -> None:
    choices = {"genes_in": ("auto", "rows", "columns"), "strand": ("auto", *STRANDS), "decimal": (".", ",")}
    for name, allowed in choices.items():
        if (value := getattr(request, name)) is not None and value not in allowed:
            raise SiftError(f"{option(name)} must be one of {listing(map(repr, allowed))}, not {value!r}.")
    if request.header_line is not None and request.header_line < 1:
        raise SiftError(f"{option('header_line')} counts from 1.")


def _existing(path: PathLike) -> Path:
    if "://" in str(path):
        raise SiftError(f"{path} is an address, not a file. Download it first.")
    found = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100, as a link's own name names the sample
    if not found.exists():
        raise SiftError(f"There is no file or folder {path}. Check the path.")
    return found


def _read_study(paths: list[PathLike], samples: PathLike | pd.DataFrame | None, request: Request) -> ad.AnnData:
    if not paths:
        raise SiftError("No file was given. Name a matrix, or a folder with a file for each sample.")
    sheet: Sheet | Classes | None = None
    sheet_path = None
    if isinstance(samples, pd.DataFrame):
        sheet = Sheet.from_frame(samples)
    elif samples is not None:
        sheet_path = _existing(samples)
        sheet = read_sheet(sheet_path, request)
    files = []
    for path in map(_existing, paths):
        files += files_in(path, sheet_path, request) if path.is_dir() and not is_store(path) else [path]

    if len(files) == 1 and is_store(files[0]):
        adata = read_store(files[0], request)
        earlier = adata.uns.get("sift_input", {})
        kind, scale = "zarr" if files[0].is_dir() else "h5ad", earlier.get("scale")
    else:
        matrix = _read_files(files, sheet if isinstance(sheet, Sheet) else None, request)
        adata = ad.AnnData(matrix.values, obs=matrix.obs, var=matrix.var)
        kind, scale = matrix.format, matrix.scale
    adata.uns["sift_input"] = {"format": kind} | ({"scale": scale} if scale else {})

    if not adata.var_names.is_unique:
        names = repeated(adata.var_names)
        request.note(f"Kept every row of {counted(len(names), 'repeated gene name')}: {listing(map(repr, names))}.")
    if not adata.obs_names.is_unique:
        request.warn(f"Several samples share a name: {listing(repeated(adata.obs_names))}.")
    if sheet is not None:
        described = sheet.describe(list(adata.obs_names), request)
        if replaced := [name for name in described if name in adata.obs]:
            request.note(f"The sheet's columns replace the file's own: {listing(replaced)}.")
        for name, column in described.items():
            adata.obs[name] = column.values
    return adata


def _read_files(files: list[Path], sheet: Sheet | None, request: Request) -> Matrix:
    if stores := [file.name for file in files if is_store(file)]:
        raise SiftError(f"{stores[0]} cannot be combined with other files. Join them first, with anndata.concat.")
    if request.backed:
        request.note("Only h5ad and zarr can stay on disk, so the matrix was read whole.")
    names = sample_names([str(file) for file in files], all_files=True)
    parts = [read_matrix(file, name, sheet, request) for file, name in zip(files, names, strict=True)]
    if len(parts) > 1 and all(len(part.obs) == 1 for part in parts) and repeated(part.obs.index[0] for part in parts):
        for part, name in zip(parts, names, strict=True):  # each file has a heading such as "count"
            part.obs.index = pd.Index([name], dtype=object)
    distinct = len({file.name for file in files}) == len(files)
    shown = [file.name if distinct else f"{file.parent.name}/{file.name}" for file in files]
    matrix = combine(choose_strand(parts, request), shown, request)

    if 0 in matrix.values.shape:
        raise SiftError(
            f"{shown[0]} holds {counted(len(matrix.obs), 'sample')} and {counted(len(matrix.var), 'gene')}."
        )
    if (twice := repeated(matrix.obs.index)) and (len(files) > 1 or not matrix.format.startswith("R ")):
        raise SiftError(
            f"Several samples in {listing(shown, 3)} are called {listing(map(repr, twice))}. Give each its own name "
            f"or, if the names are on another line, set {option('header_line')}."
        )
    return matrix
