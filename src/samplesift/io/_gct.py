"""Read the Broad Institute's GCT matrices and CLS label files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pandas as pd

from samplesift._errors import SiftError, counted, listing
from samplesift.io._columns import frame, merge_spellings, typed
from samplesift.io._files import Text
from samplesift.io._layout import find_delimiter
from samplesift.io._matrix import Matrix
from samplesift.io._request import Request
from samplesift.io._table import Table

_ABSENT = ("", "na", "-666")


def is_gct(text: Text) -> bool:
    return re.match(rb'\s*"?#1\.[23]\b', text.data) is not None


def read_gct(text: Text, request: Request) -> Matrix:
    delimiter = find_delimiter(text)[0] if next(islice(text.lines(), 3, None), None) else "\t"
    records = text.records(delimiter)
    opening = list(islice(records, 3))
    sizes = " ".join(opening[1].cells).split() if len(opening) == 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise SiftError(f"{text.place(2)} must give the numbers of genes and samples, with the header under it.")
    n_genes, n_samples, n_gene_facts, n_sample_facts = [*map(int, sizes), 1, 0][:4]
    header, fact_rows = opening[2], list(islice(records, n_sample_facts))
    table = Table.under(text, delimiter, header, fact_rows[-1] if fact_rows else None)

    first = 1 + n_gene_facts
    columns = [column for column in range(first, len(table.header)) if table.header[column]]
    if len(columns) != n_samples:
        raise SiftError(
            f"{text.place(header.line)} names {counted(len(columns), 'sample')}, but {text.unit} 2 promises "
            f"{n_samples:,}. Correct one of them."
        )
    for row in fact_rows:
        if len(row.cells) <= max(columns, default=0):
            raise SiftError(f"{text.place(row.line)} has too few cells for {counted(n_samples, 'sample')}.")
    values, (genes, *strings) = table.read(columns, range(first), request.decimal)
    if len(genes) != n_genes:
        raise SiftError(
            f"{text.name} has {counted(len(genes), 'gene')}, but {text.unit} 2 promises {n_genes:,}. "
            "The file is cut short, or was edited without correcting that number."
        )
    sample_facts = [
        (row.cells[0], merge_spellings(row.cells[0], typed([row.cells[at] for at in columns], _ABSENT), request))
        for row in fact_rows
    ]
    gene_facts = [(title, typed(cells, _ABSENT)) for title, cells in zip(table.header[1:first], strings, strict=True)]
    samples = [table.header[column] for column in columns]
    return Matrix(values, frame(sample_facts, samples, request), frame(gene_facts, genes, request), "GCT")


@dataclass
class Classes:
    """The labels of a CLS file. It has no sample names, so it alone is joined by position."""

    name: str
    columns: dict[str, Any]

    def describe(self, names: Sequence[str], request: Request) -> pd.DataFrame:
        for labels in self.columns.values():
            if len(labels) != len(names):
                raise SiftError(
                    f"{self.name} has {counted(len(labels), 'label')} and the matrix {counted(len(names), 'sample')}. "
                    "A CLS file needs one label for each sample, in the matrix's order."
                )
        request.note(f"{self.name} has no sample names, so its labels ({listing(self.columns)}) go by position.")
        return frame(
            ((name, merge_spellings(name, labels, request)) for name, labels in self.columns.items()), names, request
        )


def is_cls(text: Text) -> bool:
    return re.match(rb"\s*(#numeric|\d+[ \t]+\d+[ \t]+1\s+#)", text.data) is not None


def read_cls(text: Text, request: Request) -> Classes:
    first, *lines = (line.strip() for line in text.data.decode().splitlines() if line.strip())
    if first.startswith("#numeric"):
        profiles = (block.partition("\n") for block in ("\n" + "\n".join(lines)).split("\n#")[1:])
        return Classes(text.name, {name.strip(): typed(values.split()) for name, _, values in profiles})
    n_samples, n_classes = map(int, first.split()[:2])
    classes, labels = lines[0].removeprefix("#").split(), " ".join(lines[1:]).split()
    used = list(dict.fromkeys(labels))
    if len(labels) != n_samples or len(set(classes)) != n_classes or len(classes) != n_classes:
        raise SiftError(
            f"{text.place(1)} promises {counted(n_samples, 'label')} in {counted(n_classes, 'group')}, but the file "
            f"has {len(labels):,} and names {len(classes)}. It is cut short or was edited."
        )
    if {label.casefold() for label in used} <= {name.casefold() for name in classes}:
        meaning = {label: name for label in used for name in classes if label.casefold() == name.casefold()}
        meaning |= {label: label for label in used if label in classes}
    elif set(used) <= {str(number) for number in range(n_classes)}:
        meaning = {label: classes[int(label)] for label in used}
        if used != sorted(used, key=int):
            request.warn(
                f"In {text.name}, 0 was taken to be {classes[0]}, as GenePattern does. GSEA gives that name to the "
                f"first label, {used[0]}; write the names in place of the numbers to settle it."
            )
    elif len(used) == n_classes:
        meaning = dict(zip(used, classes, strict=True))
    else:
        raise SiftError(f"{text.name} names the groups {listing(classes)} but uses the labels {listing(used)}.")
    return Classes(text.name, {"class": pd.Categorical([meaning[label] for label in labels], classes)})
