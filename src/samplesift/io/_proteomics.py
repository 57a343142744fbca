"""Read the protein tables of MaxQuant and DIA-NN. Both write zero or nothing for a protein that was not measured."""

import re

import numpy as np

from samplesift._errors import SiftError, counted, listing
from samplesift.io._columns import frame, typed
from samplesift.io._matrix import Matrix
from samplesift.io._names import sample_names
from samplesift.io._numbers import mostly_numbers
from samplesift.io._request import Request, option
from samplesift.io._table import Table

# In order of preference. A quantity's own name, with no experiment after it, heads the sum over all samples.
_QUANTITIES = {
    "LFQ intensity": r"LFQ[ .]intensity[ .](.+)",
    "Reporter intensity corrected": r"Reporter[ .]intensity[ .]corrected[ .](.+)",
    "Reporter intensity": r"Reporter[ .]intensity[ .](\d.*)",
    "Intensity": r"Intensity[ .](.+)",
    "iBAQ": r"iBAQ[ .](?!peptides$)(.+)",
}
_MAXQUANT_NAMES = ("protein ids", "majority protein ids")
_MAXQUANT_FACTS = ("majority protein ids", "protein names", "gene names")
_MAXQUANT_REJECTS = ("reverse", "decoy", "potential contaminant", "contaminant", "only identified by site")
_DIANN_NAMES = ("precursor id", "protein group", "genes")
_DIANN_FACTS = {
    *_DIANN_NAMES,
    *("protein ids", "protein names", "first protein description", "n sequences", "n proteotypic sequences"),
    *("proteotypic", "stripped sequence", "modified sequence", "precursor charge"),
}


def read_proteins(table: Table, request: Request) -> Matrix | None:
    """Read a table whose header shows MaxQuant or DIA-NN; None if it shows neither."""
    titles = [title.lower().replace(".", " ") for title in table.header]
    if "protein group" in titles or (titles[0] == "genes" and "n sequences" in titles):
        return _read_diann(table, titles, request)
    if not set(_MAXQUANT_NAMES).isdisjoint(titles):
        return _read_maxquant(table, titles, request)
    return None


def _read_maxquant(table: Table, titles: list[str], request: Request) -> Matrix | None:
    quantities = {}
    for quantity, pattern in _QUANTITIES.items():
        matches = {column: re.fullmatch(pattern, title, re.IGNORECASE) for column, title in enumerate(table.header)}
        if samples := {column: match[1] for column, match in matches.items() if match}:
            quantities[quantity] = samples
    if not quantities:
        return None
    quantity = request.assay or next(iter(quantities))
    if quantity not in quantities:
        raise SiftError(
            f"{table.text.name} has no {quantity!r}. Set {option('assay')} to one of {listing(quantities)}."
        )
    samples = quantities[quantity]
    if quantity.startswith("Reporter") and not all(name.isdecimal() for name in samples.values()):
        # With several plexes, a bare channel number heads that channel's sum over them.
        samples = {column: name for column, name in samples.items() if not name.isdecimal()}
    request.note(f"Took MaxQuant's {quantity} columns, with zeros as missing values.")

    naming = next(titles.index(title) for title in _MAXQUANT_NAMES if title in titles)
    facts = [column for column, title in enumerate(titles) if title in _MAXQUANT_FACTS and column != naming]
    rejects = [column for column, title in enumerate(titles) if title in _MAXQUANT_REJECTS]
    matrix = _intensities(table, samples, naming, facts + rejects, "MaxQuant", request)
    marks = list(matrix.var.columns[len(facts) :])
    rejected = (matrix.var[marks].astype(object) == "+").any(axis=1).to_numpy()
    matrix.var = matrix.var.drop(columns=marks)
    if rejected.any():
        request.note(f"Left out {counted(rejected.sum(), 'protein group')} marked as {listing(marks)}.")
    return matrix.keep_genes(~rejected)


def _read_diann(table: Table, titles: list[str], request: Request) -> Matrix:
    if "run" in titles:
        raise SiftError(
            f"{table.text.name} is DIA-NN's main report, with a row for each precursor in each run. "
            "Give the protein table beside it, report.pg_matrix.tsv."
        )
    naming = next(titles.index(title) for title in _DIANN_NAMES if title in titles)
    facts = [
        column
        for column, title in enumerate(table.header)
        if titles[column] in _DIANN_FACTS
        or title in request.annotation
        or mostly_numbers(table.preview(column)) is False
    ]
    runs = [column for column, title in enumerate(titles) if title and column not in facts]
    samples = dict(zip(runs, sample_names([table.header[column] for column in runs]), strict=True))
    facts.remove(naming)
    return _intensities(table, samples, naming, facts, "DIA-NN", request)


def _intensities(
    table: Table, samples: dict[int, str], naming: int, facts: list[int], tool: str, request: Request
) -> Matrix:
    values, (proteins, *strings) = table.read(list(samples), [naming, *facts], request.decimal)
    var = frame(zip((table.header[column] for column in facts), map(typed, strings), strict=True), proteins, request)
    # People log these tables and keep the headings; real intensities run to millions.
    scale = "linear" if (values > 100).any() else None
    values[values == 0] = np.nan
    return Matrix(values, frame([], list(samples.values()), request), var, tool, scale)
