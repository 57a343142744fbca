"""Tables 1, 2 and 4 of Kadota and others (2003)."""

import numpy as np
import pandas as pd
import pytest

import samplesift as ss


@pytest.fixture
def table(data_dir):
    return lambda name: pd.read_csv(data_dir / "papers" / f"kadota_{name}.tsv", sep="\t")


@pytest.fixture
def colon(cohort):
    return ss.tl.aicous(cohort("colon"), "label", copy=True)


def test_distances_search_and_outliers(colon, table):
    distances, search = table("table1_distances"), table("table2_search")
    np.testing.assert_allclose(colon.obs.loc[distances["sample"], "aicous_distance"], distances["distance"], atol=6e-4)
    np.testing.assert_allclose(ss.get.aicous_search(colon)["u"], search["u"], atol=0.026)
    assert set(colon.obs_names[colon.obs["aicous_outlier"]]) == {"N36", "N8", "N34", "N2", "T2", "T37", "T6"}


@pytest.mark.parametrize(("samples", "exclude"), [("all", None), ("without_outliers", "aicous_outlier")])
def test_gene_scores(colon, table, samples, exclude):
    genes = table("table4_genes").query("samples == @samples")
    ss.tl.rank_genes(colon, "label", exclude=exclude)
    np.testing.assert_allclose(colon.var["snr_score"].iloc[genes["gene_serial"] - 1], genes["snr"], atol=0.005)
