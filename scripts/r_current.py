"""Show both directions on a current R, reticulate and rpy2: python scripts/r_current.py FOLDER

Needs micromamba and Debian's apt. conda-forge has no Bioconductor, so SummarizedExperiment and what it stands on are
built from Debian's source packages. All goes into FOLDER, which a second run reuses. R gets its Python libraries from
`py_require()`.
"""

import os
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONDA = [
    *("python=3.12", "pip", "uv", "rpy2", "r-reticulate", "r-testthat", "r-withr", "r-matrix"),
    *("r-abind", "r-crayon", "r-generics", "r-httr", "r-matrixstats", "zlib"),
]
DEBIAN_SUITE = "trixie"
BIOCONDUCTOR = [  # in the order that they build in
    *("BiocGenerics", "Biobase", "S4Vectors", "IRanges", "zlibbioc", "XVector", "UCSC.utils", "GenomeInfoDbData"),
    *("GenomeInfoDb", "GenomicRanges", "MatrixGenerics", "S4Arrays", "SparseArray", "DelayedArray"),
    "SummarizedExperiment",
]
R_SIDE = """
testthat::test_dir("tests/testthat", package = "samplesift", load_package = "installed", reporter = "check")
stopifnot(isTRUE(reticulate::py_config()$ephemeral))
versions <- sapply(c("base", "reticulate", "SummarizedExperiment"), function(name) format(packageVersion(name)))
print(c(versions, python = format(reticulate::py_version())))
"""


def run(*command, cwd=ROOT):
    subprocess.run([str(word) for word in command], cwd=cwd, check=True)


def build_bioconductor(folder, prefix, inside):
    wanted = [name for name in BIOCONDUCTOR if not (prefix / "lib" / "R" / "library" / name).is_dir()]
    if not wanted:
        return
    (folder / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    targets = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirrors = subprocess.run(targets, capture_output=True, text=True, check=True).stdout.split()
    if not mirrors:
        sys.exit("apt knows no Debian mirror. Run apt-get update, on Debian.")
    (folder / "sources.list").write_text(f"deb-src {mirrors[0]} {DEBIAN_SUITE} main\n")
    places = {"Etc::SourceList": folder / "sources.list", "Etc::SourceParts": "-", "State::Lists": folder / "lists"}
    apt = ["apt-get", "-qq", f"-oDir::Cache={folder}", *(f"-oDir::{name}={place}" for name, place in places.items())]
    run(*apt, "update")
    (folder / "Makevars").write_text("CFLAGS += -O0 -std=gnu17\n")  # they only have to hold small studies
    os.environ["R_MAKEVARS_USER"] = str(folder / "Makevars")
    for name in wanted:
        run(*apt, "source", f"r-bioc-{name.lower()}", cwd=folder)
        [source] = folder.glob(f"r-bioc-{name.lower()}-*")
        run(*inside, "R", "CMD", "INSTALL", "--no-docs", "--no-byte-compile", "--no-test-load", source)


def create(prefix, *packages):
    if not prefix.is_dir():
        run("micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", *packages)


def give_uv_a_python(folder, prefix):
    """Spare uv the download of a Python. Told to use the system's instead, reticulate 1.46 recurses without end."""
    code = "import platform; print(platform.python_version())"
    version = subprocess.check_output([prefix / "bin" / "python", "-c", code], text=True).strip()
    create(folder / f"cpython-{version}-linux-{platform.machine()}-gnu", f"python={version}")
    os.environ.update(UV_PYTHON_INSTALL_DIR=str(folder), UV_PYTHON_DOWNLOADS="never")


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).resolve()
    prefix = folder / "conda"
    for name in ("CI", "R_HOME", "R_LIBS", "R_LIBS_USER", "RETICULATE_PYTHON", "VIRTUAL_ENV"):
        os.environ.pop(name, None)  # without CI, the tests of DESeq2 and edgeR skip: those are not built here
    os.environ.update(R_USER_CACHE_DIR=str(folder / "cache"), UV_CACHE_DIR=str(folder / "uv"))
    create(prefix, *CONDA)
    inside = ["micromamba", "run", "-p", prefix]
    give_uv_a_python(folder / "pythons", prefix)
    build_bioconductor(folder / "debian", prefix, inside)
    run(*inside, "R", "CMD", "INSTALL", ".")
    run(*inside, "Rscript", "-e", R_SIDE.strip().replace("\n", "; "))
    run(*inside, "uv", "pip", "install", "--quiet", "--system", "--editable", ".", "pytest", "hypothesis")
    run(*inside, "python", "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/r")
    run(*inside, "python", "-c", "from importlib.metadata import version; print('rpy2', version('rpy2'))")


if __name__ == "__main__":
    main()
