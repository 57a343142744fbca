"""Read a table that no particular tool wrote: tell names from annotation from values, and rows from columns."""

import re
from collections.abc import Sequence

import numpy as np

from samplesift._errors import SiftError, counted, listing
from samplesift.io._columns import frame, typed
from samplesift.io._matrix import Matrix
from samplesift.io._names import sample_names
from samplesift.io._numbers import is_number, mostly_numbers
from samplesift.io._request import Request, option
from samplesift.io._sheet import Sheet
from samplesift.io._table import Table

# These match a heading in lower case, with all but its letters and digits removed.
_GENE_NAMES = re.compile(
    r"(ensembl|entrez|ncbi|hgnc|mgi|refseq|uniprot|external)?"
    r"(gene|transcript|tx|probe|probeset|feature|protein|target|tracking|locus|mirna|orf|symbol|entrez|ensembl)"
    r"(id|name|symbol|tag|accession)?s?|idref|hgncid|hugosymbol"
)
_SAMPLE_NAMES = re.compile(r"(sample|patient|subject|library|array|run)(id|name)?s?")
_ANY_NAMES = re.compile(r"|ids?|names?|x|index|rownames?|unnamed0|accession")
_GENE_FACTS = re.compile(
    r"(gene|transcript|tx|exon|exonic|effective|eff|feature|cds|merged)?(length|len|width|size|start|end|stop)(bp|kb)?"
    r"|(start|end)(pos|position)|chr|chrom|chromosome(name)?|seqnames?|strand|position|(percent(age)?)?(gene)?gc(content)?"
    r"|description|(gene)?(bio)?type|tax(on)?id|gweight|total|sum|mean|average|median|basemean|aveexpr|logcpm"
    r"|log2?(fc|foldchange)|foldchange|lfcse|stat|[pq]val(ue)?|padj|adjpval(ue)?|fdr"
)
_SAMPLE_FACTS = re.compile(
    r"group|label|class|target|condition|treatment|status|batch|age|sex|gender|time|timepoint|day|dose|rep|replicate"
    r"|lane|plate|rin|donor"
)
# With no other clue, a table this wide and less tall is as likely to have its genes in columns.
_MANY_COLUMNS = 200
_LONG_COLUMNS = 8


def _key(title: str) -> str:
    return re.sub(r"[\W_]", "", title.lower())


def _heads_names(title: str) -> bool:
    return any(pattern.fullmatch(_key(title)) for pattern in (_GENE_NAMES, _SAMPLE_NAMES, _ANY_NAMES))


def lacks_header(table: Table, sheet: Sheet | None, request: Request) -> bool:
    """Tell whether the first row is data. Samples can be called 1, 2, 3, so numbers alone do not settle it."""
    if request.header_line is not None or _heads_names(table.header[0]):
        return False
    titles = [title for column, title in enumerate(table.header) if column and mostly_numbers(table.preview(column))]
    if not titles or not mostly_numbers(titles):
        return False
    return sheet is None or len(titles) == 1 or sheet.count_known(titles, request) < len(titles)


def read_plain(table: Table, sheet: Sheet | None, request: Request) -> Matrix:
    name = table.text.name
    if unknown := [title for title in request.annotation if title not in table.header]:
        raise SiftError(f"{name} has no column {listing(map(repr, unknown))}. Check {option('annotation')}.")
    if _is_long(table):
        raise SiftError(f"{name} has a row for each gene in each sample. Pivot it to one column for each sample.")
    in_sheet = {entry for column in sheet.candidates(request) for entry in column.entries if entry} if sheet else set()
    naming = _naming_column(table, in_sheet)
    in_rows = _genes_are_in_rows(table, naming, sheet, request)
    numbers, texts = _split_columns(table, naming, in_rows, in_sheet, request)

    advice = (
        f"Correct it, or leave it empty if it is missing. If the column is not {'a sample' if in_rows else 'a gene'}, "
        f"name it in {option('annotation')}; if the row is the header, set {option('header_line')}."
    )
    values, strings = table.read(numbers, texts if naming is None else [*texts, naming], request.decimal, advice)
    if naming is None:
        request.warn(f"{name} has no column of names, so its rows were numbered.")
    elif not _heads_names(table.header[naming]) and mostly_numbers(table.preview(naming)):
        request.warn(f"The numbers in the column {table.header[naming]!r} of {name} were taken as names, not values.")
    row_names = np.arange(1, values.shape[1] + 1).astype(str) if naming is None else strings.pop()

    filled = [at for at, column in enumerate(numbers) if table.header[column] or not np.isnan(values[at]).all()]
    if len(filled) < len(numbers):
        values, numbers = values[filled], [numbers[at] for at in filled]
    if nameless := [column + 1 for column in numbers if not table.header[column]]:
        raise SiftError(
            f"Column {nameless[0]} of {name} has values but no name. Name it or, if the header is on another "
            f"{table.text.unit}, set {option('header_line')}."
        )
    if not numbers:
        raise SiftError(f"{name} has no column of values. If it is the sample sheet, give it as {option('samples')}.")
    titles = [table.header[column] for column in numbers]
    facts = [(table.header[column], typed(cells)) for column, cells in zip(texts, strings, strict=True)]
    if facts:
        request.note(
            f"Kept as annotation of the {'genes' if in_rows else 'samples'}, not as values: "
            f"{listing((title or 'an unnamed column' for title, _ in facts), 12)}."
        )
    if in_rows:
        obs, var = frame([], sample_names(titles), request), frame(facts, row_names, request)
    else:
        request.note("The genes are in columns and the samples in rows.")
        obs, var = frame(facts, sample_names(list(row_names)), request), frame([], titles, request)
        values = np.ascontiguousarray(values.T)
    return Matrix(values, obs, var, "Excel" if table.text.unit == "row" else "text")


def _is_long(table: Table) -> bool:
    def has_text_under(pattern: re.Pattern[str]) -> bool:
        columns = (column for column, title in enumerate(table.header[:4]) if pattern.fullmatch(_key(title)))
        return any(mostly_numbers(table.preview(column)) is False for column in columns)

    return has_text_under(_GENE_NAMES) and has_text_under(_SAMPLE_NAMES) and len(table.header) <= _LONG_COLUMNS


def _naming_column(table: Table, in_sheet: set[str]) -> int | None:
    """Find the column that names the rows. It is the first, unless that plainly holds something else."""
    header = table.header
    columns = (column for column in range(len(header)) if any(table.preview(column)))
    first = next(columns, 0)
    cells, key = table.preview(first), _key(header[first])
    counts_rows = cells in ([str(row + offset) for row in range(len(cells))] for offset in (0, 1))
    if _heads_names(header[first]) and not (counts_rows and _ANY_NAMES.fullmatch(key)):
        return first
    numeric = mostly_numbers(cells)
    if not numeric and not _GENE_FACTS.fullmatch(key) and not _SAMPLE_FACTS.fullmatch(key):
        return first

    others = list(columns)
    for column in others:
        if header[column] and _heads_names(header[column]) and header[column] not in in_sheet:
            return column
    could_be_ids = all(cell.isdecimal() for cell in cells) and len(set(cells)) == len(cells)
    if not numeric or (could_be_ids and not counts_rows and header[first] not in in_sheet):
        return first
    for column in others:
        entries = table.preview(column)
        if mostly_numbers(entries) is False and 2 * len(set(entries)) > len(entries):
            return column
    return first if counts_rows and header[first] not in in_sheet else None


def _genes_are_in_rows(table: Table, naming: int | None, sheet: Sheet | None, request: Request) -> bool:
    if request.genes_in != "auto":
        return request.genes_in == "rows"
    corner = _key(table.header[naming]) if naming is not None else ""
    titles = [title for column, title in enumerate(table.header) if column != naming and title]
    choose = f"Set {option('genes_in', 'rows')} or {option('genes_in', 'columns')}."

    if sheet is not None and naming is not None:

        def known_share(names: Sequence[str]) -> float:
            return sheet.count_known(names, request) / max(len(names), 1)

        across, down = known_share(titles), known_share(table.preview(naming))
        if across > down or (across and _GENE_NAMES.fullmatch(corner)):
            return True
        down = known_share(list(table.strings([naming])[0]))
        if across != down:
            return across > down
        if across and not _SAMPLE_NAMES.fullmatch(corner):
            raise SiftError(f"The sheet's names match both the rows and the columns of {table.text.name}. {choose}")
    if _GENE_NAMES.fullmatch(corner):
        return True
    if len(titles) <= _MANY_COLUMNS and not _SAMPLE_NAMES.fullmatch(corner):
        return True
    n_rows = max(table.text.data.count(end, table.start) for end in (b"\n", b"\r"))
    if n_rows > max(len(titles), _MANY_COLUMNS):
        return True  # a corner that says "sample" can also head the row of names beside it
    if _SAMPLE_NAMES.fullmatch(corner):
        return False
    raise SiftError(
        f"{table.text.name} has {counted(len(titles), 'column')} and only {counted(n_rows, 'row')}, and nothing tells "
        f"which are the genes. {choose}"
    )


def _split_columns(
    table: Table, naming: int | None, in_rows: bool, in_sheet: set[str], request: Request
) -> tuple[list[int], list[int]]:
    """Give the columns of values and the columns of annotation."""
    patterns = (_GENE_FACTS, _GENE_NAMES) if in_rows else (_SAMPLE_FACTS, _SAMPLE_NAMES)
    numeric: dict[int, bool | None] = {}
    for column, title in enumerate(table.header):
        if column == naming:
            continue
        key, cells = _key(title), table.preview(column)
        if title in request.annotation:
            numeric[column] = False
        elif in_rows and title in in_sheet and any(map(is_number, cells)):
            numeric[column] = True
        elif key in ("id", "index") or any(pattern.fullmatch(key) for pattern in patterns):
            numeric[column] = False
        elif not title and naming is not None and column < naming and any(cells):
            numeric[column] = False  # row numbers
        else:
            numeric[column] = mostly_numbers(cells)
    # Columns that begin empty, as sparse annotation does, are judged by the rest of their cells.
    if undecided := [column for column, verdict in numeric.items() if verdict is None]:
        for column, entries in zip(undecided, table.strings(undecided), strict=True):
            numeric[column] = mostly_numbers(set(entries)) is not False
    return [column for column in numeric if numeric[column]], [column for column in numeric if not numeric[column]]
