"""Read an ExpressionSet, a SummarizedExperiment and their kin from .rds and .rda files, with no R.

Objects are told by their slots rather than their class, so that any subclass is read.
"""

from typing import Any, NamedTuple

import pandas as pd

from samplesift._errors import SiftError, listing
from samplesift.io._columns import frame
from samplesift.io._matrix import Matrix
from samplesift.io._request import Request, option
from samplesift.io._robjects import Node, parse

_PREFERRED_ASSAYS = ("counts", "exprs")
_SCALES = {"counts": "counts", "logcounts": "log"}


class _Parts(NamedTuple):
    assays: dict[str, Node]
    sample_facts: Node
    gene_facts: Node
    sample_names: Node
    gene_names: Node


def read_r(name: str, data: bytes, request: Request) -> Matrix:
    objects = parse(name, data)
    studies = {key: parts for key, node in objects.items() if (parts := _parts(node))}
    if request.r_object is not None and request.r_object not in objects:
        raise SiftError(f"{name} has no object {request.r_object!r}. It has {listing(objects, 20)}.")
    if request.r_object is None and len(studies) > 1:
        raise SiftError(f"{name} holds several studies ({listing(studies, 20)}). Choose one with {option('r_object')}.")
    key = request.r_object or next(iter(studies), None)
    if key is None or key not in studies:
        kinds = (node.classes[0] if node.classes else "a plain vector or list" for node in objects.values())
        raise SiftError(
            f"{request.r_object or name} is no ExpressionSet, SummarizedExperiment, DGEList, EList or numeric matrix "
            f"(the file holds: {listing(kinds)}). Save one of those, or export the table as text."
        )
    parts, kind = studies[key], (objects[key].classes or ["matrix"])[0]

    assay = request.assay or next(assay for assay in (*_PREFERRED_ASSAYS, *parts.assays) if assay in parts.assays)
    if assay not in parts.assays:
        raise SiftError(f"{name} has no assay {assay!r}. Set {option('assay')} to one of {listing(parts.assays, 20)}.")
    if len(parts.assays) > 1 and request.assay is None:
        request.note(f"Took the assay {assay!r} of {listing(parts.assays)}; {option('assay')} picks another.")
    matrix = parts.assays[assay]
    values = _samples_by_genes(matrix)
    if values is None:
        raise SiftError(
            f"The assay {assay!r} of {name} is {listing(matrix.classes) or 'no numeric matrix'}, which cannot be read "
            "without R. Convert it with as.matrix() and save again."
        )
    dimnames = [node for _, node in (matrix.slot("dimnames") or matrix.slot("Dimnames")).items()] or [Node(None)] * 2
    obs = _annotation(parts.sample_facts, [parts.sample_names, dimnames[1]], values.shape[0], request)
    var = _annotation(parts.gene_facts, [parts.gene_names, dimnames[0]], values.shape[1], request)
    return Matrix(values, obs, var, f"R {kind}", "log" if kind == "EList" else _SCALES.get(assay))


def _parts(node: Node) -> _Parts | None:
    nothing = Node(None)
    if node.slot("assayData"):
        samples, genes = node.slot("phenoData").slot("data"), node.slot("featureData").slot("data")
        assays = dict(sorted(node.slot("assayData").items(), key=lambda item: item[0]))
        parts = _Parts(assays, samples, genes, samples.slot("row.names"), genes.slot("row.names"))
    elif node.slot("colData") and node.slot("assays"):
        # Older objects keep their assays in the environment of a reference class.
        store = node.slot("assays")
        assays = dict((store.slot("data") or store.item(".->data") or store.item("data")).items())
        samples, ranges = node.slot("colData"), node.slot("rowRanges")
        gene_names = (ranges.slot("ranges") or ranges.slot("partitioning") or node).slot("NAMES")
        parts = _Parts(assays, samples, (ranges or node).slot("elementMetadata"), samples.slot("rownames"), gene_names)
    elif not {"DGEList", "EList", "EListRaw"}.isdisjoint(node.classes):
        assays = {key: item for key, item in node.items() if key in ("counts", "E")}
        parts = _Parts(assays, node.item("samples") or node.item("targets"), node.item("genes"), nothing, nothing)
    elif (node.is_numeric and node.slot("dim")) or "dgCMatrix" in node.classes:
        parts = _Parts({"matrix": node}, nothing, nothing, nothing, nothing)
    else:
        return None
    return parts if parts.assays else None


def _samples_by_genes(matrix: Node) -> Any:
    """R stores genes by samples column after column, which is samples by genes row after row."""
    if "dgCMatrix" in matrix.classes:
        from scipy.sparse import csr_matrix

        arrays = matrix.slot("x").floats(), matrix.slot("i").value, matrix.slot("p").value
        return csr_matrix(arrays, shape=tuple(matrix.slot("Dim").value[::-1]))
    if "dgeMatrix" in matrix.classes:
        return matrix.slot("x").floats().reshape(matrix.slot("Dim").value[::-1])
    if matrix.is_numeric and matrix.slot("dim") and len(matrix.slot("dim").value) == 2:
        return matrix.floats().reshape(matrix.slot("dim").value[::-1])
    return None


def _annotation(table: Node, name_sources: list[Node], length: int, request: Request) -> pd.DataFrame:
    names = next((found for source in name_sources if len(found := source.strings()) == length), [None] * length)
    columns = [(title, node.column()) for title, node in table.items()]
    if nested := [title for title, values in columns if values is None or len(values) != length]:
        request.note(f"Left out the columns that hold more than one value in a cell: {listing(nested)}.")
    flat = ((title, values) for title, values in columns if title not in nested)
    return frame(flat, [name or str(at) for at, name in enumerate(names, 1)], request)
