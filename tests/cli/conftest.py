import pytest
from typer.testing import CliRunner

import samplesift as ss
from samplesift.cli import app


@pytest.fixture
def study():
    return ss.datasets.simulate(6, 600)


@pytest.fixture
def audit(tmp_path, monkeypatch):
    """Run `samplesift audit` in an empty folder; an exception that would be a traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, ["audit", *map(str, words)], catch_exceptions=False)


@pytest.fixture
def as_files(tmp_path):
    def write(adata):
        adata.to_df().T.astype(int).rename_axis("gene").to_csv(tmp_path / "counts.csv")
        adata.obs.rename_axis("id").to_csv(tmp_path / "sheet.csv")
        return ["counts.csv", "--samples", "sheet.csv", "--groupby", "condition"]

    return write
