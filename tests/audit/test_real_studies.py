import numpy as np
import pytest

import samplesift as ss


def verdicts(adata, *arguments, **options):
    ss.tl.audit(adata, *arguments, **options)
    return ss.get.flagged(adata)["verdict"].astype(str).to_dict()


@pytest.fixture
def read(data_dir):
    return lambda folder, matrix, sheet: ss.read(data_dir / folder / matrix, samples=data_dir / folder / sheet)


def test_colon_flags_the_five_likely_contaminated_samples(cohort):
    found = verdicts(cohort("colon"), "label")
    assert {"T30", "T33", "T36", "N34", "N36"} <= set(found)
    assert len(found) <= 12


def test_yeast_flags_the_published_bad_replicates(read):
    yeast = read("yeast48", "counts.tsv.gz", "samples.tsv")
    found, bad = verdicts(yeast, "condition"), set(yeast.obs_names[yeast.obs["published_bad"] == 1])
    assert len(bad ^ set(found)) <= 1
    assert set(found.values()) == {"outlier"}


def test_khan_has_one_near_copy(cohort):
    khan = cohort("khan")
    assert verdicts(khan, "label") == {"s8": "duplicate"}
    assert khan.obs["sift_partner"][["s5", "s8"]].tolist() == ["s8", "s5"]


@pytest.mark.filterwarnings("ignore::samplesift.SiftWarning")
@pytest.mark.parametrize("groupby", ["CellType", ["CellType", "Status"]])
def test_gse60450_has_one_swap_until_the_sheet_is_corrected(read, groupby):
    matrix = "GSE60450_Lactation-GenewiseCounts.txt"
    swapped = read("formats/GSE60450", matrix, "SampleInfo.txt")
    found = verdicts(swapped, groupby)
    assert {name[:7]: verdict for name, verdict in found.items()} == {"MCL1-DG": "mislabeled", "MCL1-LA": "mislabeled"}
    assert ss.get.flagged(swapped)["partner"].tolist() == list(found)[::-1]
    assert ss.get.flagged(swapped)["reason"].str.contains("'CellType'").all()
    assert verdicts(read("formats/GSE60450", matrix, "SampleInfo_Corrected.txt"), groupby) == {}


@pytest.mark.filterwarnings("ignore::samplesift.SiftWarning")
def test_pasilla_is_sound_across_its_batches_and_a_swap_is_found(read):
    pasilla = read("formats/pasilla", "pasilla_gene_counts.tsv", "pasilla_sample_annotation.csv")
    assert verdicts(pasilla, "condition", batch="type") == {}
    pasilla.obs.loc[["untreated3", "treated2"], "condition"] = ["treated", "untreated"]
    assert verdicts(pasilla, "condition", batch="type") == {"untreated3": "mislabeled", "treated2": "mislabeled"}


def test_hapmap_has_one_sex_mismatch(read):
    hapmap = read("hapmap", "counts.tsv.gz", "samples.tsv")
    ss.tl.audit(hapmap, "population", sex="gender")
    sex = ss.get.checks(hapmap).query("check == 'sex_mismatch'")
    assert sex.query("result == 'fail'")["sample"].tolist() == ["NA12892"]
    assert (sex["result"] == "pass").sum() >= 125
    assert hapmap.obs.loc["NA12892", ["sift_verdict", "sift_action"]].tolist() == ["sex_mismatch", "verify"]


@pytest.mark.parametrize("name", ["colon", "khan", "sorlie"])
def test_labels_with_no_signal_accuse_nobody_and_say_so(cohort, name):
    adata = cohort(name)
    adata.obs["label"] = np.random.default_rng(0).permutation(adata.obs["label"])
    assert not {"mislabeled", "mixture"} & set(verdicts(adata, "label").values())
    assert adata.obs["sift_label_score"].isna().all()
    assert any("do not predict" in note for note in adata.uns["sift"]["notes"])


@pytest.mark.filterwarnings("ignore::samplesift.SiftWarning")
@pytest.mark.parametrize("path", ["excel/BMDC_counts_FeatureCounts.xlsx", "featurecounts/all_features.out"])
def test_tight_cultures_are_not_duplicates(data_dir, path):
    assert verdicts(ss.read(data_dir / "formats" / path)) == {}
