import csv
import errno
import tracemalloc
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import samplesift as ss
from samplesift._cli.stores import write_study
from samplesift._cli.tables import write_table
from samplesift._staging import staged

OUT = Path("samplesift-out")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.mark.parametrize(
    ("extra", "says"),
    [
        (["--groupby", "[nope]"], "no sample column '[nope]'"),
        (["--alpha", "2"], "alpha must lie between"),
        (["--scale", "tpm"], "scale must be one of"),
        (["--exclude", "S99"], "S99"),
        (["--order", "condition=control"], "each level of 'condition'"),
        (["--order", "condition"], "--order takes"),
        (["--jobs", "0"], "number of workers"),
        (["missing.tsv"], "no file or folder missing.tsv"),
        (["--out", "counts.csv"], "is a file"),
    ],
)
def test_bad_input_says_why_and_changes_nothing(audit, as_files, study, extra, says):
    words = [*as_files(study), "--skip", "mfmw", "--skip", "evaluate_removal"]
    audit(*words)
    before = contents(".")
    done = audit(*words, *extra)
    assert (done.exit_code, contents(".")) == (2, before)
    assert says in done.stderr


def test_no_file_of_the_users_is_replaced(audit, as_files, study):
    words = as_files(study)
    audit(*words)
    Path("samples.tsv").write_text("my\town\n")
    before = contents(".")
    assert "is an input" in audit(OUT / "study.h5ad").stderr
    assert "not written by samplesift" in audit(*words, "--out", ".").stderr
    assert "lies in the input folder" in audit(OUT).stderr
    assert contents(".") == before


def test_a_full_disk_changes_nothing(audit, as_files, study, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    words = as_files(study)
    audit(*words)
    before = contents(".")
    monkeypatch.setattr("samplesift._cli.outputs.write_study", fail)
    for out in (OUT, "new/deep"):
        assert "No space left" in audit(*words, "--alpha", "0.01", "--out", out).stderr
    assert contents(".") == before


@pytest.mark.parametrize("at", range(4))
def test_an_interrupted_swap_is_undone(tmp_path, monkeypatch, at):
    for name in ("a", "stale"):
        (tmp_path / name).write_text("old")
    before, moves, replace = contents(tmp_path), iter(range(99)), Path.replace

    def interrupted(source, target):
        if next(moves) == at:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt), staged(tmp_path, ["stale"]) as folder:
        _ = [(folder / name).write_text("new") for name in "ab"]
    assert contents(tmp_path) == before


def test_kept_files_read_back_and_go_when_not_asked_for(audit, as_files, study):
    audit(*as_files(study), "--write-kept")
    kept = ss.read(OUT / "kept_matrix.tsv", samples=OUT / "kept_samples.tsv")
    pd.testing.assert_frame_equal(
        kept.to_df(),
        study[study.obs["fault"] != "outlier"].to_df(),
        check_dtype=False,
        check_names=False,
        check_index_type=False,
        check_column_type=False,
    )
    assert [name for name in kept.obs if "sift" in name] == ["sift_weight"]
    (OUT / "notes.txt").write_text("mine")
    assert audit(*as_files(study)).exit_code == 0
    assert not list(OUT.glob("kept*"))
    assert (OUT / "notes.txt").exists()


@pytest.mark.parametrize("kind", ["h5ad", "zarr"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_matrices_left_on_disk(audit, study, kind, form):
    expected, kept = study.to_df(), (study.obs["fault"] != "outlier").to_numpy()
    study.X = form(study.X)
    study.raw, study.layers["twice"] = study.copy(), 2 * study.X
    getattr(study, f"write_{kind}")(f"in.{kind}")
    spare = study.obs_names[study.obs["fault"] == "ok"][0]
    done = audit(f"in.{kind}", "--groupby", "condition", "--backed", "--write-kept", "--exclude", spare)
    assert "AICOUS: Names" in done.stdout
    for name, rows in (("study", slice(None)), ("kept_study", kept)):
        written = ad.read_h5ad(OUT / f"{name}.h5ad")
        for values in (written.to_df(), written.raw.to_adata().to_df(), written.to_df("twice") / 2):
            np.testing.assert_array_equal(values, expected[rows])


@pytest.mark.parametrize("rows", [None, np.arange(1, 2000)])
def test_a_backed_matrix_is_not_loaded_to_be_written(tmp_path, rows):
    values = np.ones((2000, 20_000), np.float32)
    ad.AnnData(values).write_h5ad(tmp_path / "in.h5ad")
    backed = ad.read_h5ad(tmp_path / "in.h5ad", backed="r")
    tracemalloc.start()
    write_study(tmp_path / "out.h5ad", backed, rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.7 * values.nbytes


@given(st.text('=+-@ \t\r\n"A1(', max_size=5).map(lambda start: start + "SUM(A1)"))
def test_no_cell_is_a_formula(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("table") / "table.tsv"
    write_table(path, pd.DataFrame({text: pd.Categorical([text]), "score": [-1.5]}, index=[text]), "sample")
    with path.open(newline="") as file:
        header, row = csv.reader(file, delimiter="\t")
    assert row[2] == "-1.5"
    for cell in (header[1], *row[:2]):
        assert cell.removeprefix("'").split() == text.split()
        assert cell.lstrip()[0] not in "=+-@"


@pytest.mark.parametrize(("own", "header"), [(["a", "b"], "sample"), (["x", "x"], "sample\tgiven_sample")])
def test_a_column_already_called_sample(tmp_path, own, header):
    write_table(tmp_path / "table.tsv", pd.DataFrame({"sample": own}, index=["a", "b"]), "sample")
    assert (tmp_path / "table.tsv").read_text().splitlines()[0] == header


def test_a_column_with_a_slash_is_written_and_keeps_its_name_in_memory(tmp_path):
    adata = ss.datasets.simulate(3, 20)
    adata.obs["dose mg/kg"] = np.arange(6)
    write_study(tmp_path / "study.h5ad", adata)
    assert "dose mg/kg" in adata.obs
    back = ad.read_h5ad(tmp_path / "study.h5ad")
    assert back.obs["dose mg_kg"].tolist() == list(range(6))
    ss.tl.audit(back, None, covariates="dose mg/kg")
