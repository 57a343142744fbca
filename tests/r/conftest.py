import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# Taken before rpy2 starts an R in this process, which adds variables that would mislead another R.
ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="session")
def r(lacks):
    """Evaluates R code through rpy2, with the helpers of the R tests; keywords become R variables."""
    try:
        from rpy2 import robjects
    except Exception as error:
        lacks(f"R and rpy2; run scripts/r_setup.py ({error})")
    if not robjects.r("(requireNamespace('SummarizedExperiment', quietly = TRUE))")[0]:
        lacks("SummarizedExperiment in R; run scripts/r_setup.py")
    robjects.r["source"](str(ROOT / "tests" / "testthat" / "helper.R"))

    def evaluate(code, **variables):
        for name, value in variables.items():
            robjects.globalenv[name] = value
        return robjects.r(f"({{{code}}})")

    return evaluate


@pytest.fixture(scope="session")
def rscript(r, tmp_path_factory):
    """Runs R code in a new process that has the R package installed; keywords become environment variables."""
    library = tmp_path_factory.mktemp("library")
    install = [shutil.which("R"), "CMD", "INSTALL", "--no-docs", "--no-byte-compile", f"--library={library}", ROOT]
    subprocess.run(install, check=True, capture_output=True, env=ENVIRONMENT)

    def run(code, **variables):
        script = tmp_path_factory.mktemp("script") / "script.R"
        script.write_text(f"library(samplesift, lib.loc = '{library.as_posix()}')\n{code}\n", encoding="utf-8")
        given = {**ENVIRONMENT, "RETICULATE_PYTHON": sys.executable, **variables}
        environment = {name: str(value) for name, value in given.items() if value is not None}
        done = subprocess.run(["Rscript", script], env=environment, cwd=script.parent, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
