"""How the R package finds its Python."""

import sys
import venv


def test_loading_the_package_starts_no_python(rscript):
    assert rscript("cat(reticulate::py_available())") == "FALSE"


def test_the_chosen_python_runs_the_packages_own_code(rscript):
    code = """
    ss <- siftPython()
    own <- normalizePath(system.file("python", package = "samplesift"))
    cat(reticulate::import("sys")$prefix, startsWith(normalizePath(ss$`__file__`), own), sep = "\\n")
    """
    assert rscript(code).splitlines() == [sys.prefix, "TRUE"]


def test_a_python_without_the_libraries_gets_advice(rscript, tmp_path):
    venv.create(tmp_path, symlinks=True)
    code = "cat(tryCatch(siftSimulate(), siftError = conditionMessage))"
    advice = rscript(code, RETICULATE_PYTHON=tmp_path / "bin" / "python")
    assert "anndata>=" in advice
    assert "siftInstall()" in advice
    assert "Traceback" not in advice


def test_an_install_from_no_python_says_so(rscript, tmp_path):
    code = "cat(tryCatch(siftInstall(Sys.which('false')), siftError = conditionMessage))"
    assert "No Python >=3" in rscript(code, R_USER_CACHE_DIR=tmp_path)
    assert not list(tmp_path.iterdir())


def test_names_survive_a_locale_without_utf8(rscript):
    code = r"""
    x <- siftSimulate(6, 300)
    x$group <- rep(c("caf\u00e9", "\u5bfe"), each = 6)
    cat(identical(siftResults(aicous(x, "group"), "aicous")$groups, unique(x$group)))
    """
    assert rscript(code, LC_ALL="C") == "TRUE"
