"""Results stored by a release must open in every later one. Never remake these files; add one for each new format."""

from pathlib import Path

import pytest

import samplesift as ss

STORED = sorted(Path(__file__).with_name("stored").glob("format-*.h5ad"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_every_table_and_the_report_come_from_a_stored_study(path, tmp_path):
    adata = ss.read(path)
    faults = adata.obs["fault"][adata.obs["fault"] != "ok"]
    assert ss.get.flagged(adata)["verdict"].to_dict() == faults.to_dict()
    assert [name for name in set(ss.get.__all__) - {"subjects"} if getattr(ss.get, name)(adata).empty] == []
    ss.report(adata, tmp_path / "report.html")
    assert "2 of 16 samples are doubted" in (tmp_path / "report.html").read_text()


def test_todays_format_has_a_stored_study():
    adata = ss.tl.rank_genes(ss.datasets.simulate(3, 20), "condition", copy=True)
    assert f"format-{adata.uns['snr']['format']}" in [path.stem for path in STORED]
