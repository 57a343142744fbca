"""Refuse, before any work, an output folder where writing would cost the user a file."""

from pathlib import Path

from samplesift._cli.job import Job
from samplesift._errors import SiftError

# Each output, and what an earlier one of ours has near its start.
MARKS = {
    "report.html": b'content="samplesift',
    "samples.tsv": b"\tsift_verdict",
    "genes.tsv": b"\tsift_gene_rank",
    "summary.json": b'"tool": "samplesift"',
    "samplesift_mqc.json": b"samplesift",
    "study.h5ad": b"",
    "kept_matrix.tsv": b"",
    "kept_samples.tsv": b"\tsift_weight",
    "kept_study.h5ad": b"",
}
START_BYTES = 1 << 20


def check_destination(job: Job) -> None:
    out = job.out
    nearest = next(each for each in (out, *out.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise SiftError(f"{nearest} is a file, and --out takes a folder. Choose another.")
    inputs = [path for path in job.inputs if path.exists()]
    for folder in filter(Path.is_dir, inputs):
        # A later run would take the outputs for samples, unless the folder's samples are files of its own.
        own_files = any(each.is_file() and not each.name.startswith(".") for each in folder.iterdir())
        inside = out.resolve().is_relative_to(folder.resolve())
        if out.resolve() == folder.resolve() or (inside and (not own_files or (folder / "obs").is_dir())):
            raise SiftError(f"{out} lies in the input folder {folder}. Give --out a folder outside it.")
    for path in (out / name for name in MARKS if (out / name).is_file()):
        if any(path.samefile(each) for each in inputs):
            raise SiftError(f"{path} is an input, and the output would replace it. Give --out another folder.")
        if not _is_ours(path):
            raise SiftError(f"{path} was not written by samplesift. Move it, or give --out another folder.")


def _is_ours(path: Path) -> bool:
    try:
        if not path.stat().st_size:
            return True
        if path.suffix == ".h5ad":
            import h5py

            with h5py.File(path, "r") as store:
                return "uns/sift/skipped" in store
        if path.name == "kept_matrix.tsv":  # it has no mark of its own, and always comes with its sheet
            return _is_ours(path.with_name("kept_samples.tsv"))
        with path.open("rb") as file:
            return MARKS[path.name] in file.read(START_BYTES)
    except OSError:
        return False
