"""Make sample names of file paths, and pair the names of a matrix with those of a sheet."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

# What sequencers, aligners, counters and mass spectrometers put at the end of a sample's name.
_FILE_ENDING = re.compile(
    r"([._]?(Aligned(\.sortedByCoord|\.toTranscriptome)?\.out(?=\.)|ReadsPerGene\.out(?=\.))|[._](sorted|counts?)(?=\.))*"
    r"(\.(bam|sam|cram)(\.\w+)*|(\.(fastq|fq|cel|raw|mzml|wiff|dia|(?-i:d)|sf|txt|tsv|csv|tab|out|counts?|htseq|xlsx?))+)"
    r"(\.(gz|bz2|xz|zst|zip))?$",
    re.IGNORECASE,
)
_PUNCTUATION, _R_PREFIX = re.compile(r"[\W_]"), re.compile(r"^X(?=[0-9.])")
_NAMELESS_FILES = {"", "quant", "quant.genes", "abundance", "accepted_hits"}


def sample_names(paths: Sequence[str], all_files: bool = False) -> list[str]:
    """Reduce paths to the part that names the sample. Names that are no paths stay as they are."""
    parts = []
    for path in paths:
        stem = _FILE_ENDING.sub("", path) if "." in path else path
        if all_files and stem == path:
            stem = re.sub(r"(\.[a-z]{3,})?(\.(gz|bz2|xz|zst|zip))?$", "", path)
        pieces = re.split(r"[/\\]", stem) if all_files or stem != path else [path]
        while len(pieces) > 1 and pieces[-1] in _NAMELESS_FILES:
            pieces.pop()
        parts.append(pieces if pieces[-1] else [path])
    # Where the files all have one name, a folder above them names the sample.
    for depth in range(1, max(map(len, parts), default=0) + 1):
        names = [pieces[-min(depth, len(pieces))] for pieces in parts]
        if len(set(names)) == len(set(paths)):
            return names
        if len(set(names)) > 1:
            break
    for depth in range(2, max(map(len, parts), default=0) + 1):
        names = ["_".join(pieces[-depth:]) for pieces in parts]
        if len(set(names)) == len(set(paths)):
            return names
    return list(paths)


@dataclass
class Match:
    """For each matched position in the matrix its row in the sheet, and the names that could not be told apart."""

    rows: dict[int, int] = field(default_factory=dict)
    n_exact: int = 0
    clashes: list[tuple[list[int], list[int]]] = field(default_factory=list)

    @property
    def n_recognised(self) -> int:
        return len(self.rows) + sum(min(len(samples), len(rows)) for samples, rows in self.clashes)


class Matcher:
    """Pairs a matrix's names with a sheet's, one to one, by ever looser rules."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.keys: dict[int, list[str]] = {}

    def match(self, entries: Sequence[str]) -> Match:
        found = Match()
        samples = set(range(len(self.names)))
        rows = {row for row, entry in enumerate(entries) if entry}

        def settle(sample_keys: Sequence[str], row_keys: Sequence[str]) -> None:
            groups: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
            shared = set(sample_keys).intersection(row_keys)
            for side, (open_positions, keys) in enumerate(((samples, sample_keys), (rows, row_keys))):
                for position in sorted(at for at in open_positions if keys[at] in shared):
                    groups[keys[position]][side].append(position)
            for ours, theirs in groups.values():
                if not ours or not theirs or _opposite_signs(self.names[ours[0]], entries[theirs[0]]):
                    continue
                if len(ours) == len(theirs) == 1:
                    found.rows[ours[0]] = theirs[0]
                else:
                    found.clashes.append((ours, theirs))
                samples.difference_update(ours)
                rows.difference_update(theirs)

        for level, rule in enumerate(_RULES):
            if level not in self.keys:
                self.keys[level] = rule(self.names)
            ours, theirs = self.keys[level], rule(entries)
            settle(ours, theirs)
            if level == 0:
                found.n_exact = len(found.rows)
            if not samples or not rows:
                return found
        settle(_without_suffix(ours, theirs), theirs)
        settle(ours, _without_suffix(theirs, ours))
        return found


def _as_typed(names: Sequence[str]) -> list[str]:
    return [unicodedata.normalize("NFC", name.strip()) for name in names]


def _as_r_writes(names: Sequence[str]) -> list[str]:
    return [_R_PREFIX.sub("", _PUNCTUATION.sub(".", name)) for name in _as_typed(names)]


def _loosely(names: Sequence[str]) -> list[str]:
    """Also forget case, file endings, and the leading zeros that a spreadsheet drops from a number."""
    keys = _as_r_writes(sample_names(_as_typed(names)))
    return [key.lstrip("0") or "0" if key.isdecimal() else key.casefold() for key in keys]


_RULES: tuple[Callable[[Sequence[str]], list[str]], ...] = (_as_typed, _as_r_writes, _loosely)


def _opposite_signs(one: str, other: str) -> bool:
    """CD4+ is not CD4-, though R writes both as CD4."""
    return "+" in one + other and any({a, b} == {"+", "-"} for a, b in zip(one, other, strict=False))


def _without_suffix(keys: list[str], others: list[str]) -> list[str]:
    """Cut each key to the longest of the others that it begins with. A number is never cut: S10 is not S1."""
    known = set(others)
    lengths = sorted({len(other) for other in known if other}, reverse=True)
    shared: dict[str, bool] = {}

    def may_cut(key: str, at: int) -> bool:
        before, suffix = key[at - 1], key[at:]
        if not suffix:
            return True
        if before.isalpha() and suffix[0].isalpha():
            if suffix not in shared:
                shared[suffix] = len(keys) > 1 and all(other.endswith(suffix) for other in keys if other)
            return shared[suffix]
        return not (before.isdigit() and suffix[0].isdigit())

    return [
        next((key[:at] for at in lengths if at <= len(key) and key[:at] in known and may_cut(key, at)), key)
        for key in keys
    ]
