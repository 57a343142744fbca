import inspect
import json
import signal
import subprocess
import sys
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
import pytest

import samplesift as ss
from samplesift import cli

OUT = Path("samplesift-out")


def summary():
    return json.loads((OUT / "summary.json").read_text())


def modules_after(*words, folder):
    code = (
        "import sys; from samplesift.cli import app; app(sys.argv[1:], 'samplesift', standalone_mode=False);"
        "print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, check=True, cwd=folder)
    return set(done.stderr.split()), done.stdout


@pytest.mark.parametrize("words", [["--help"], ["audit", "--help"], ["--version"]])
def test_help_loads_no_scientific_library(words, tmp_path):
    loaded, printed = modules_after(*words, folder=tmp_path)
    assert "samplesift" in printed
    assert not loaded & {"numpy", "pandas", "anndata"}


def test_demo_runs_every_step_without_matplotlib(tmp_path):
    loaded, printed = modules_after("demo", folder=tmp_path)
    assert "matplotlib" not in loaded
    assert "4 of 24 samples are doubted" in printed
    steps = json.loads((tmp_path / "samplesift-demo/summary.json").read_text())["steps"]
    assert [step["status"] for step in steps.values()] == ["done"] * 4


def test_every_option_of_read_and_audit_is_there():
    wanted = {*inspect.signature(ss.read).parameters, *inspect.signature(ss.tl.audit).parameters}
    assert wanted - set(inspect.signature(cli.audit).parameters) == {"paths", "data", "key_added", "copy"}


def test_results_are_those_of_python(audit, as_files, study):
    done = audit(*as_files(study))
    ss.tl.audit(study, "condition")
    table = pd.read_csv(OUT / "samples.tsv", sep="\t", index_col="sample")
    assert done.exit_code == 0
    assert table["sift_verdict"].to_dict() == study.obs["sift_verdict"].to_dict()
    np.testing.assert_allclose(pd.read_csv(OUT / "genes.tsv", sep="\t")["sift_gene_score"], study.var.sift_gene_score)
    np.testing.assert_array_equal(ad.read_h5ad(OUT / "study.h5ad").X, study.X)
    assert [each["sample"] for each in summary()["flagged"]] == list(ss.get.flagged(study).index)
    assert "No sex column was given." in done.stdout
    section = json.loads((OUT / "samplesift_mqc.json").read_text())
    assert {name: row["action"] for name, row in section["data"].items()} == study.obs["sift_action"].to_dict()


@pytest.mark.parametrize(("outliers", "fail_on", "code"), [(0, "flag", 3), (0, "drop", 0), (1, "drop", 3)])
def test_exit_when_flagged(audit, as_files, outliers, fail_on, code):
    assert audit(*as_files(ss.datasets.simulate(6, 600, n_outliers=outliers)), "--fail-on", fail_on).exit_code == code
    assert (OUT / "report.html").exists()


def test_steps_that_the_design_rules_out_are_named(audit, as_files):
    done = audit(*as_files(ss.datasets.simulate(3, 600, n_mislabeled=0)))
    assert "MFMW needs two groups of 5 or more samples." in done.stdout
    assert summary()["steps"]["aicous"] == {"status": "skipped", "reason": "AICOUS needs a group of 4 or more samples."}


def test_costly_steps_wait_to_be_asked(audit, as_files, study, monkeypatch):
    monkeypatch.setattr("samplesift._cli.steps.LONGEST_STEP_SECONDS", 0)
    audit(*as_files(study))
    assert all("--slow" in step["reason"] for step in summary()["steps"].values())
    audit(*as_files(study), "--slow", "--skip", "mfmw")
    assert [step["status"] for step in summary()["steps"].values()] == ["done", "skipped", "done", "done"]


def test_quality_alone_needs_no_sheet(audit, as_files, study):
    assert audit(as_files(study)[0]).exit_code == 0
    assert [each["sample"] for each in summary()["flagged"]] == list(study.obs_names[study.obs["fault"] == "outlier"])


def test_excluded_samples_sway_no_step(audit, as_files):
    study = ss.datasets.simulate(8, 600)
    gone = list(study.obs_names[study.obs["fault"] == "ok"][:2])
    study.obs["blank"] = study.obs_names == gone[0]
    audit(*as_files(study), "--exclude", "blank", "--exclude", gone[1])
    written, rest = ad.read_h5ad(OUT / "study.h5ad"), study[~study.obs_names.isin(gone)].copy()
    ss.tl.aicous(rest, "condition")
    np.testing.assert_allclose(written.obs["aicous_distance"], rest.obs["aicous_distance"].reindex(study.obs_names))
    assert set(written.obs.loc[gone, "mfmw_status"]) == {"not assessed"}
    assert [step["status"] for step in summary()["steps"].values()] == ["done"] * 4


def test_pseudobulk(audit, as_files):
    parts = {kind: ss.datasets.simulate(5, 600, rng=seed) for seed, kind in enumerate("BT")}
    study = ad.concat(parts, label="cell_type", index_unique="_")
    audit(*as_files(study), "--within", "cell_type")
    assert [step["status"] for step in summary()["steps"].values()] == ["done", "skipped", "skipped", "skipped"]


def test_order_of_levels(audit, as_files):
    audit(*as_files(ss.datasets.simulate([4, 4, 4], 600)), "--order", "condition=group3,group1, group2")
    written = ad.read_h5ad(OUT / "study.h5ad")
    assert written.obs["condition"].cat.ordered
    assert list(written.uns["sift"]["groups"]) == ["group3", "group1", "group2"]


def test_an_earlier_runs_results_do_not_survive(audit, as_files, study):
    audit(*as_files(study), "--out", "first")
    audit("first/study.h5ad", "--groupby", "true_condition", "--skip", "mfmw")
    assert "mfmw_outlier" not in pd.read_csv(OUT / "samples.tsv", sep="\t")


def test_names_are_neither_markup_nor_escapes_and_warnings_come_once(audit, as_files, study):
    study.obs_names = [f"[red]\x1b[2J{name}" if bad else name for name, bad in (study.obs["fault"] != "ok").items()]
    study.obs.loc[study.obs_names[study.obs["fault"] == "ok"][0], "condition"] = np.nan
    done = audit(*as_files(study))
    assert "[red]\\x1b[2J" in done.stdout
    assert "\x1b[2J" not in done.output
    assert done.output.count("No label in 'condition'") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_leaves_nothing(tmp_path):
    ss.datasets.simulate(300, 2000).write_h5ad(tmp_path / "large.h5ad")
    command = [sys.executable, "-m", "samplesift", "audit", "large.h5ad", "--groupby", "condition", "--slow"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "MFMW will take" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()
    assert [path.name for path in tmp_path.iterdir()] == ["large.h5ad"]


def test_pasilla_as_it_is(audit, data_dir):
    folder = data_dir / "formats/pasilla"
    sheet = ["--samples", folder / "pasilla_sample_annotation.csv"]
    done = audit(folder / "pasilla_gene_counts.tsv", *sheet, "--groupby", "condition", "--batch", "type")
    assert "treated1 = treated1fb" in done.stderr
    assert "None of the 7 samples is doubted" in (OUT / "report.html").read_text("utf-8")


def test_gse60450_as_it_is(audit, data_dir):
    folder = data_dir / "formats/GSE60450"
    design = ["--samples", folder / "SampleInfo.txt", "--groupby", "CellType", "--groupby", "Status"]
    audit(folder / "GSE60450_Lactation-GenewiseCounts.txt", *design)
    assert [each["sample"][:7] for each in summary()["flagged"]] == ["MCL1-DG", "MCL1-LA"]
    assert str(data_dir) not in (OUT / "report.html").read_text("utf-8")
