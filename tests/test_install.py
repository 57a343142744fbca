"""Installed outside the checkout, the package has all its files."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder, lacks):
    run(sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT, cwd=folder)
    return next((folder / "dist").glob("*.whl"))


def git_url(folder, lacks):
    if not (ROOT / ".git").exists():
        lacks("a git clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_runs(source, tmp_path, lacks):
    home = tmp_path / "environment"
    venv.create(home)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python, command = (Path(paths["scripts"], name) for name in ("python", "samplesift"))
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source(tmp_path, lacks), cwd=tmp_path)
    # Borrow the dependencies; the checkout's own .pth file is not read this way.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(home) in run(python, "-c", "import samplesift; print(samplesift.__file__)", cwd=tmp_path)
    assert "mislabeled" in run(command, "demo", "--out", "out", cwd=tmp_path)
    assert {"samples.tsv", "genes.tsv", "study.h5ad", "report.html"} <= {f.name for f in (tmp_path / "out").iterdir()}
