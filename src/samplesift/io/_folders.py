"""Find the samples' files in a folder."""

import re
from collections import Counter
from pathlib import Path

from samplesift._errors import SiftError, listing
from samplesift.io._files import extension
from samplesift.io._request import Request

_KNOWN_OUTPUT = re.compile(r"(quant\.sf|abundance\.tsv|.*ReadsPerGene\.out\.tab)(\.gz)?")
_NEVER_A_MATRIX = re.compile(
    r"(readme|~\$).*|thumbs\.db|desktop\.ini"
    r"|.*\.(summary|jcounts|log|err|md|md5|json|html|pdf|png|sh|r|py|bam|bai|sam|cram|fastq|fq|gtf|gff3?|cls)(\.gz)?",
    re.IGNORECASE,
)


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def files_in(folder: Path, sheet: Path | None, request: Request) -> list[Path]:
    """Take a known tool's files from the folder or the folders in it, or else the files of its commonest type."""
    entries = _visible(folder)
    subfolders = {path: [file for file in _visible(path) if file.is_file()] for path in entries if path.is_dir()}
    own = [path for path in entries if path.is_file()]
    nested = [file for files in subfolders.values() for file in files]

    found = [file for file in own + nested if _KNOWN_OUTPUT.fullmatch(file.name)]
    if not found:
        tables = _tables(own, sheet) or _tables(nested, sheet)
        if not tables:
            raise SiftError(f"The folder {folder.name} holds no table, nor a folder with one for each sample.")
        (usual, count), *rest = Counter(map(extension, tables)).most_common()
        if rest and rest[0][1] == count:
            raise SiftError(
                f"The folder {folder.name} holds several kinds of file ({listing(file.name for file in tables)}). "
                "Name the files to read."
            )
        found = [file for file in tables if extension(file) == usual]
        if others := [file.name for file in tables if extension(file) != usual]:
            request.warn(f"Read the {usual} files in {folder.name} and left out {listing(others)}.")
    used_folders = {file.parent for file in found}
    if folder not in used_folders and (empty := [path.name for path in subfolders if path not in used_folders]):
        request.warn(f"Found no sample in these folders of {folder.name}: {listing(empty, 50)}.")
    return found


def _tables(files: list[Path], sheet: Path | None) -> list[Path]:
    return [file for file in files if not _NEVER_A_MATRIX.fullmatch(file.name) and not (sheet and file.samefile(sheet))]
