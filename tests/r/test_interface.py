"""R has every function and argument that Python has, with the same defaults."""

import inspect
import re
from operator import attrgetter
from pathlib import Path

import pytest

import samplesift as ss
from samplesift._audit.sex_check import NAME_COLUMN
from samplesift.r._embedded import received
from samplesift.r._from_r import from_r
from samplesift.r._serve import _argument

ROOT = Path(__file__).resolve().parents[2]
FUNCTIONS = ["report", *(f"{part}.{n}" for part in ("tl", "get", "pl", "datasets") for n in getattr(ss, part).__all__)]
ONLY_PYTHON = {"data", "adata", "copy", "ax"}
ONLY_R = {"tl": {"x", "samples"}, "pl": {"x", "file", "width", "height"}, "datasets": {"as"}}


@pytest.fixture(scope="module")
def package(r):
    code = "package <- new.env(); for (f in dir(folder, full.names = TRUE)) sys.source(f, package); package"
    return r(code, folder=str(ROOT / "R"))


def r_argument(name):
    return "assay.type" if name == "layer" else name.replace("_", ".")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_r_has_the_function_with_its_arguments_and_defaults(r, package, name):
    r_name = package[".rName"](name)[0]
    assert f"export({r_name})" in (ROOT / "NAMESPACE").read_text(), f"Write {r_name} in R/, and run roxygen2."
    given = r("lapply(formals(f), function(value) if (is.name(value)) 'required' else eval(value))", f=package[r_name])
    in_r = _argument(from_r(received(given)))
    in_python = {
        r_argument(argument): "required" if parameter.default is parameter.empty else parameter.default
        for argument, parameter in inspect.signature(attrgetter(name)(ss)).parameters.items()
        if argument not in ONLY_PYTHON
    }
    expected = {argument: list(value) if isinstance(value, tuple) else value for argument, value in in_python.items()}
    own = ONLY_R.get(name.partition(".")[0], {"x"})
    assert {argument: value for argument, value in in_r.items() if argument not in own} == expected
    assert f'{name.partition(".")[2] or name}", ' in "".join(r("deparse(body(f))"))


def test_r_sends_the_gene_columns_that_the_audit_reads(package):
    assert package[".geneNameColumn"][0] == NAME_COLUMN.pattern


def test_the_two_packages_have_one_version():
    assert re.search(r"^Version: (.*)$", (ROOT / "DESCRIPTION").read_text(), re.MULTILINE)[1] == ss.__version__
