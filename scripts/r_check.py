"""Check the R package in a temporary folder. Name steps to run only those.

lint    lintr finds nothing.
check   R CMD build, which runs the vignettes, and R CMD check --no-manual end with no error or warning.
fresh   With an empty library and no Python environment, the README's lines install the package and audit a study.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = [
    *(".Rbuildignore", ".lintr", "DESCRIPTION", "LICENSE", "NAMESPACE", "pyproject.toml"),
    *("R", "man", "src", "tests", "vignettes"),
]


def run(*command, cwd, **environment):
    given = {name: str(value) for name, value in {**os.environ, **environment}.items() if value is not None}
    if subprocess.run(command, cwd=cwd, env=given).returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}")


def copy_package(folder):
    """R CMD build copies all that it is given before it ignores anything, virtualenvs included."""
    folder.mkdir()
    for name in PACKAGE:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder)


def empty_repositories(folder):
    """Stand in for CRAN and Bioconductor: r_setup.py has installed all that is needed, and there may be no network."""
    (folder / "src" / "contrib").mkdir(parents=True)
    (folder / "src" / "contrib" / "PACKAGES").touch()
    rows = [
        f"{name}\t{name}\t{folder.as_uri()}\tTRUE\tTRUE\tFALSE\tFALSE"
        for name in ("CRAN", "BioCsoft", "BioCann", "BioCexp")
    ]
    (folder / "list").write_text("\n".join(["menu_name\tURL\tdefault\tsource\twin.binary\tmac.binary", *rows, ""]))
    (folder / "profile").write_text(f'options(repos = c(CRAN = "{folder.as_uri()}"))\n')
    os.environ.update(R_REPOSITORIES=str(folder / "list"), R_PROFILE_USER=str(folder / "profile"))


def lint(work):
    library = work / "lint-library"  # lintr looks the package's own functions up in its namespace
    library.mkdir()
    run("R", "CMD", "INSTALL", "--no-docs", "--no-byte-compile", f"--library={library}", "samplesift", cwd=work)
    code = "lints <- lintr::lint_package(); print(lints); quit(status = length(lints) > 0)"
    run("Rscript", "-e", f".libPaths(c('{library.as_posix()}', .libPaths())); {code}", cwd=work / "samplesift")


def check(work):
    data = Path(os.environ.get("SAMPLESIFT_DATA", ROOT.parent / "shared" / "data")).resolve()
    environment = {
        "RETICULATE_PYTHON": sys.executable,
        "SAMPLESIFT_DATA": data if data.is_dir() else None,
        "NUMBA_CACHE_DIR": work / "numba",
    }
    run("R", "CMD", "build", "samplesift", cwd=work, **environment)
    [archive] = work.glob("samplesift_*.tar.gz")
    try:
        run("R", "CMD", "check", "--no-manual", archive.name, cwd=work, **environment)
    finally:
        for output in work.glob("samplesift.Rcheck/tests/testthat.Rout*"):
            print(output.read_text(encoding="utf-8").partition('test_check("samplesift")')[2], flush=True)
    log = (work / "samplesift.Rcheck" / "00check.log").read_text(encoding="utf-8")
    if not re.search(r"^Status: (OK|\d+ NOTEs?)$", log, re.MULTILINE):
        sys.exit("R CMD check must end with no error or warning.")
    for page in work.glob("samplesift.Rcheck/samplesift/doc/*.html"):
        if "This copy was built without" in page.read_text(encoding="utf-8"):
            print(f"The code of the vignette {page.name} did not run: it lacks scanpy or the public studies.")
            if os.environ.get("CI"):
                sys.exit("In CI every vignette must run.")


def fresh(work):
    lines = re.findall(r"```r\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[0]
    proof = 'stopifnot(any(study$sift_flag), startsWith(reticulate::py_exe(), Sys.getenv("R_USER_CACHE_DIR")))\n'
    (work / "lines.R").write_text(lines + proof, encoding="utf-8")
    (work / "library").mkdir()
    author = ["-c", "user.name=samplesift", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init", "--quiet"], ["add", "."], [*author, "commit", "--quiet", "--message=Check"]):
        run("git", *command, cwd=work / "samplesift")
    run(
        *("Rscript", work / "lines.R"),
        cwd=work / "samplesift",
        R_LIBS=work / "library",
        R_USER_CACHE_DIR=work / "cache",
        RETICULATE_PYTHON=None,
        VIRTUAL_ENV=None,
    )


def main():
    steps = {step.__name__: step for step in (lint, check, fresh)}
    if not set(sys.argv[1:]) <= set(steps):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        copy_package(work / "samplesift")
        empty_repositories(work / "repository")
        for name in sys.argv[1:] or steps:
            print(f"== R package: {name}", flush=True)
            steps[name](work)


if __name__ == "__main__":
    main()
