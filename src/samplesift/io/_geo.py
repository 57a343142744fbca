"""Read a GEO series matrix."""

import re
from collections import defaultdict
from dataclasses import replace

from samplesift._errors import SiftError, listing
from samplesift.io._columns import frame, merge_spellings, typed
from samplesift.io._files import Text
from samplesift.io._matrix import Matrix
from samplesift.io._request import Request
from samplesift.io._table import Table

_BEGIN, _END = b"!series_matrix_table_begin", b"!series_matrix_table_end"
_KEPT_FIELDS = ("title", "source_name_ch1", "source_name_ch2", "organism_ch1", "description", "platform_id")


def is_geo(text: Text) -> bool:
    return re.match(rb'\s*"?!(Series_|Sample_|series_matrix_table_begin)', text.data) is not None


def read_geo(text: Text, request: Request) -> Matrix:
    begin, end = text.data.find(_BEGIN), text.data.rfind(_END)
    if begin < 0 or end < begin:
        raise SiftError(
            f"{text.place(len(text.data.splitlines()))}: the file ends before {_END.decode()}, so it is cut short. "
            "Download it again."
        )
    preamble = text.data[:begin].splitlines()
    fields = defaultdict(list)
    for line in preamble:
        # GEO does not escape the quotes inside a cell, so a CSV parser would trip on them.
        key, *cells = (cell.strip().removeprefix('"').removesuffix('"').strip() for cell in line.decode().split("\t"))
        fields[key].append(cells)

    text = replace(text, data=text.data[:end].removesuffix(b'"'))
    records = text.records("\t", begin, len(preamble) + 1)
    next(records)
    header = next(records, None)
    table = Table.under(text, "\t", header) if header else None
    if table is None or not table.head:
        files = [cells[0].rpartition("/")[2] for cells in fields["!Series_supplementary_file"] if cells]
        raise SiftError(
            f"The table in {text.name} is empty. GEO keeps the counts of a sequencing series in its supplementary "
            f"files{f' (here {listing(files)})' if files else ''}, at the foot of the series' page. Download the "
            "counts from there and read those."
        )
    columns = [column for column, title in enumerate(table.header) if column and title]
    samples = [table.header[column] for column in columns]
    values, (probes,) = table.read(columns, [0], request.decimal or ".")

    accessions = (
        [name for name in fields["!Sample_geo_accession"][0] if name] if fields["!Sample_geo_accession"] else samples
    )
    if unknown := set(samples) - set(accessions):
        raise SiftError(f"The table in {text.name} has samples that its header lacks: {listing(sorted(unknown))}.")
    facts = [
        (name, merge_spellings(name, typed([cells.get(sample, "") for sample in samples]), request))
        for name, cells in _sample_facts(fields, accessions).items()
    ]
    return Matrix(values, frame(facts, samples, request), frame([], probes, request), "GEO series matrix")


def _sample_facts(fields: dict[str, list[list[str]]], accessions: list[str]) -> dict[str, dict[str, str]]:
    facts: dict[str, dict[str, str]] = defaultdict(dict)

    def add(name: str, sample: str, value: str) -> None:
        facts[name][sample] = "; ".join(filter(None, (facts[name].get(sample), value.strip())))

    for name in _KEPT_FIELDS:
        for cells in fields[f"!Sample_{name}"]:
            for sample, cell in zip(accessions, cells, strict=False):
                add(name.removesuffix("_ch1"), sample, cell)
    own_fields = set(facts)
    for channel, suffix in (("ch1", ""), ("ch2", "_ch2")):
        for cells in fields[f"!Sample_characteristics_{channel}"]:
            # A sample that lacks one characteristic has the rest a line higher, so each cell is filed by its own tag.
            for sample, cell in zip(accessions, cells, strict=False):
                tag, colon, value = cell.partition(":")
                name = (tag.strip() if colon else "characteristics") + suffix
                if cell:
                    add(f"{name}_{channel}" if name in own_fields else name, sample, value if colon else cell)
    return facts
