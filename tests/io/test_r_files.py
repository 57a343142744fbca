import gzip
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import samplesift as ss

COUNTS = np.arange(1, 25).reshape(4, 6)


@pytest.fixture(scope="module")
def saved(tmp_path_factory, lacks):
    if not shutil.which("Rscript"):
        lacks("R")
    folder = tmp_path_factory.mktemp("r")
    script = Path(__file__).with_name("make_r_files.R")
    done = subprocess.run(["Rscript", script], cwd=folder, capture_output=True, text=True)
    if "there is no package called" in done.stderr:
        lacks("R's Biobase, DESeq2 and limma")
    assert done.returncode == 0, done.stderr
    return folder


def as_list(column):
    return [None if pd.isna(value) else value for value in column]


@pytest.mark.parametrize(
    "name",
    [
        *("eset.rds", "eset_v2_xz.rds", "eset_plain.rds", "eset_list.rds", "se.rds", "one.rda"),
        *("ranged.rds", "exon_lists.rds", "sparse.rds", "elist.rds"),
    ],
)
def test_nothing_is_lost(name, saved, read):
    adata = read(saved / name)
    assert sparse.issparse(adata.X) == (name == "sparse.rds")
    np.testing.assert_array_equal(adata.to_df(), COUNTS)
    assert list(adata.obs_names) == ["s1", "s2", "s3", "s4"]
    assert adata.var["symbol"].to_dict() == {f"g{at}": letter for at, letter in enumerate("ABCDEF", 1)}
    obs = adata.obs
    assert list(obs["group"].cat.categories) == ["wt", "ko", "unused"]
    assert obs["stage"].cat.ordered
    assert obs["stage"].min() == "late"
    assert [str(obs[column].dtype) for column in ("age", "dose", "smoker")] == ["Int64", "float64", "boolean"]
    assert {column: as_list(obs[column]) for column in obs if column not in ("stage", "runs")} == {
        "group": ["wt", "ko", None, "wt"],
        "age": [30, None, 41, 52],
        "dose": [0.5, None, 1, 2],
        "smoker": [True, None, False, True],
        "site": ["Zürich", None, "NA", "Malmö"],
        "code": ["7", None, "9", "10"],
        "day": ["2020-01-31", None, "2021-02-01", "2021-02-02"],
        "mg_kg": [1, 2, 3, 4],
    }


def test_assays_and_odd_columns(saved, read):
    adata = read(saved / "se.rds")
    assert adata.uns["sift_input"]["scale"] == "counts"
    assert list(adata.obs["runs"]) == ["a", "a", "a", "b"]
    assert any("nested" in note for note in adata.uns["sift_input"]["notes"])
    halves = read(saved / "se.rds", assay="halves")
    np.testing.assert_array_equal(halves.X, COUNTS / 2)
    assert "scale" not in halves.uns["sift_input"]


def test_a_fitted_deseq_dataset_keeps_its_size_factors(saved, read):
    adata, expected = read(saved / "dds.rds"), pd.read_csv(saved / "dds.csv", index_col=0)
    assert adata.uns["sift_input"]["format"] == "R DESeqDataSet"
    assert list(adata.obs_names) == list(expected.index)
    assert adata.var_names[-1] == "gene200"
    np.testing.assert_allclose(adata.obs["sizeFactor"], expected["size"])
    np.testing.assert_array_equal(adata.X.sum(axis=1), expected["total"])


def test_a_square_matrix_without_names_is_not_transposed(saved, read):
    adata = read(saved / "nameless.rds")
    np.testing.assert_array_equal(adata.X, [[1, np.nan], [3, 4]])
    assert list(adata.obs_names) == ["1", "2"]


def test_a_bare_matrix_takes_a_sheet(saved, read):
    sheet = pd.DataFrame({"id": ["s4", "s3", "s2", "s1"], "group": list("dcba")})
    assert list(read(saved / "matrix.rds", samples=sheet).obs["group"]) == list("abcd")


def test_one_object_of_several(saved, read):
    assert read(saved / "two.rda", r_object="eset").uns["sift_input"]["format"] == "R ExpressionSet"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("two.rda", {}, "se, eset.*--r-object"),
        ("two.rda", {"r_object": "x"}, "no object 'x'"),
        ("se.rds", {"assay": "x"}, "--assay.*halves, counts"),
        ("frame.rds", {}, "data.frame"),
        ("delayed.rds", {}, "DelayedMatrix.*as.matrix"),
    ],
)
def test_refusals(name, options, message, saved):
    with pytest.raises(ss.SiftError, match=message):
        ss.read(saved / name, **options)


def test_a_file_cut_anywhere_is_refused(saved, write):
    data = gzip.decompress((saved / "se.rds").read_bytes())
    for size in range(10, len(data), 97):
        with pytest.raises(ss.SiftError, match="cut short"):
            ss.read(write(data[:size], "cut.rds"))


@pytest.mark.parametrize("writer", ["table", "table_tabs", "csv", "csv2", "numbered"])
def test_text_as_r_writes_it(writer, saved, read):
    adata = read(saved / f"write_{writer}.txt", samples=saved / "sheet.txt")
    np.testing.assert_array_equal(adata.X, COUNTS / 4)
    assert adata.obs["group"].to_dict() == {"X1.a": "b", "b.2": "b", "c.3": "c", "d": "d"}
    assert adata.var_names[0] == "g1"
