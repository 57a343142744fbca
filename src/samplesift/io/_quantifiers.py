"""Read what RNA-seq counters write: featureCounts, salmon, kallisto, STAR and HTSeq."""

from dataclasses import replace

import numpy as np

from samplesift._errors import SiftError
from samplesift.io._columns import frame, typed
from samplesift.io._matrix import HTSEQ_COUNTERS, STAR_COUNTERS, Matrix
from samplesift.io._numbers import evident_mark, mostly_numbers
from samplesift.io._request import Request, option
from samplesift.io._table import Table

STRANDS = ("unstranded", "forward", "reverse")
# A stranded library has over nine tenths of its reads on one strand, an unstranded one about half.
_STRANDED_SHARE = 0.8
_FEATURECOUNTS = ["geneid", "chr", "start", "end", "strand", "length"]
# For each tool, the columns of the names, the counts and the lengths, and one more that marks the format.
_ONE_SAMPLE = {
    "salmon": ("name", "numreads", "length", "effectivelength"),
    "kallisto": ("targetid", "estcounts", "length", "efflength"),
}


def read_quantifier(table: Table, sample: str, request: Request) -> Matrix | None:
    """Read a table whose header shows its tool; None if it shows none. `sample` is the name that its path gives."""
    titles = [title.lower().replace(" ", "").replace("_", "") for title in table.header]
    for tool, columns in _ONE_SAMPLE.items():
        if set(columns) <= set(titles):
            names, counts, lengths, _ = map(titles.index, columns)
            mark = request.decimal or evident_mark(table.preview(counts)) or "."
            values, (genes, length) = table.read([counts], [names, lengths], mark)
            var = frame([(table.header[lengths], typed(length))], genes, request)
            return Matrix(values, frame([], [sample], request), var, tool, "counts")
    return None


def is_featurecounts(table: Table) -> bool:
    return [title.lower() for title in table.header[:6]] == _FEATURECOUNTS


def read_headerless(table: Table, sample: str, request: Request) -> Matrix:
    """Read STAR's or HTSeq's table of one sample. STAR's has a row of values for each strand until one is chosen."""
    width = len(table.header)
    numbers = [column for column in range(1, width) if mostly_numbers(table.preview(column))]
    texts = [column for column in range(width) if column not in numbers and any(table.preview(column))]
    is_star = table.preview(0)[0] in STAR_COUNTERS and len(numbers) == len(STRANDS)
    if not is_star and len(numbers) != 1:
        raise SiftError(
            f"{table.text.place(table.line)} holds numbers where the samples' names should be. Add a header or, if "
            f"these numbers are the names, set {option('header_line', table.line)}."
        )
    values, (genes, *facts) = table.read(numbers, texts, request.decimal)
    var = frame([("", typed(cells)) for cells in facts], genes, request)
    obs = frame([], [sample] * len(numbers), request)
    if is_star:
        return Matrix(values, obs, var, "STAR", "counts")
    if HTSEQ_COUNTERS.isdisjoint(genes):
        return Matrix(values, obs, var, "two-column text")
    return Matrix(values, obs, var, "HTSeq", "counts")


def choose_strand(parts: list[Matrix], request: Request) -> list[Matrix]:
    """Keep one of STAR's three columns, the same for every sample."""
    stars = [part for part in parts if part.format == "STAR"]
    if not stars:
        return parts
    strand = request.strand
    if strand == "auto":
        totals = np.array([np.nansum(part.values[1:], axis=1) for part in stars])
        shares = totals / np.maximum(totals.sum(axis=1, keepdims=True), 1)
        kinds = {
            STRANDS[1 + row.argmax()] if row.max() > _STRANDED_SHARE else STRANDS[0] for row in shares if row.any()
        }
        strand = next(iter(kinds)) if len(kinds) == 1 else STRANDS[0]
        tell = request.warn if len(kinds) > 1 else request.note
        tell(
            f"Took STAR's {strand} counts, as {shares[:, 0].min():.0%} to {shares[:, 0].max():.0%} of a sample's reads "
            f"are on the forward strand; {option('strand')} picks another column."
        )
    row = STRANDS.index(strand)
    return [
        replace(part, values=part.values[[row]], obs=part.obs.iloc[:1]) if part.format == "STAR" else part
        for part in parts
    ]
