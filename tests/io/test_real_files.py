"""Every public example file, against what the standard library or pandas makes of it with the layout spelled out."""

import io
import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import samplesift as ss


@pytest.fixture
def formats(data_dir):
    return data_dir / "formats"


def tsv(path, **options):
    return pd.read_csv(path, sep="\t", keep_default_na=False, dtype={0: str}, **options).pipe(
        lambda table: table.set_index(table.columns[0])
    )


def assert_equal(adata, genes_by_samples, names=None):
    assert list(adata.obs_names) == list(genes_by_samples.columns if names is None else names)
    assert list(adata.var_names) == list(genes_by_samples.index)
    np.testing.assert_allclose(adata.X, genes_by_samples.to_numpy(float).T, rtol=1e-12)


@pytest.mark.parametrize(
    ("sheet", "swapped"), [("SampleInfo.txt", True), ("SampleInfo_Corrected.txt", False), ("targets.txt", False)]
)
def test_gse60450(sheet, swapped, formats, read):
    path = formats / "GSE60450/GSE60450_Lactation-GenewiseCounts.txt"
    adata, expected = read(path, samples=formats / "GSE60450" / sheet), tsv(path)
    assert adata.shape == (12, 27179)
    assert list(adata.var["Length"]) == list(expected.pop("Length"))
    assert_equal(adata, expected)
    types = ["basal"] * 6 + ["luminal"] * 6
    if swapped:
        types[0], types[6] = types[6], types[0]
    assert list(adata.obs["CellType"]) == types


def test_pasilla(formats):
    path = formats / "pasilla/pasilla_gene_counts.tsv"
    with pytest.warns(ss.SiftWarning, match="untreated1 = untreated1fb"):
        adata = ss.read(path, samples=formats / "pasilla/pasilla_sample_annotation.csv")
    assert_equal(adata, tsv(path))
    assert list(adata.obs["condition"]) == ["untreated"] * 4 + ["treated"] * 3
    assert list(adata.obs["number of lanes"]) == [2, 6, 2, 2, 5, 2, 2]


@pytest.mark.parametrize("study", ["yeast48", "hapmap"])
def test_compressed_counts(study, data_dir):
    adata = ss.read(data_dir / study / "counts.tsv.gz", samples=data_dir / study / "samples.tsv")
    assert_equal(adata, tsv(data_dir / study / "counts.tsv.gz"))
    assert adata.obs.to_dict("list") == tsv(data_dir / study / "samples.tsv").loc[adata.obs_names].to_dict("list")
    assert adata.uns["sift_input"] == {"format": "text", "notes": []}


def test_featurecounts(formats, read):
    folder = formats / "featurecounts"
    prok = read(folder / "prok_CDS.count")
    assert_equal(prok, tsv(folder / "prok_CDS.count", skiprows=1).iloc[:, 5:], [f"samp{i}_srt" for i in range(1, 7)])
    assert list(prok.var) == ["Chr", "Start", "End", "Strand", "Length"]
    assert prok.uns["sift_input"]["scale"] == "counts"

    expected = tsv(folder / "all_features.out").iloc[:, 5:]
    assert_equal(read(folder / "all_features.out"), expected, [path.split("/")[0] for path in expected])

    files = sorted((folder / "per_sample").iterdir())
    expected = pd.concat([tsv(file, skiprows=1).iloc[:, 5] for file in files], axis=1)
    assert_equal(read(folder / "per_sample"), expected, [file.name.removesuffix("_feature.out") for file in files])


def test_htseq(formats, read):
    files = sorted((formats / "htseq").iterdir())
    sheet = pd.DataFrame({"name": [f"{strain}_rep0{i}" for strain in ("WT", "Snf2") for i in (1, 2, 3)]})
    adata = read(formats / "htseq", samples=sheet)
    expected = pd.concat([tsv(file, header=None).iloc[:-5] for file in files], axis=1)
    assert_equal(adata, expected, [file.name.removesuffix(".bam.gbgout") for file in files])
    assert all(name.startswith(short) for name, short in adata.obs["name"].items())
    assert adata.uns["sift_input"]["scale"] == "counts"


def test_salmon(formats, read):
    files = sorted((formats / "salmon").iterdir())
    adata = read(files)
    assert_equal(adata, pd.DataFrame({file.stem: tsv(file)["NumReads"] for file in files}).loc[tsv(files[0]).index])
    assert adata.uns["sift_input"]["scale"] == "counts"


def test_gct_with_cls(formats, read):
    path = formats / "gct/Leukemia_hgu95av2.gct"
    adata = read(path, samples=formats / "gct/Leukemia.cls")
    assert_equal(adata, tsv(path, skiprows=2).drop(columns="Description"))
    assert list(adata.obs["class"]) == [name[:3] for name in adata.obs_names]


def test_gct_with_annotation(formats, read):
    path = formats / "gct/test_l1000.gct"
    adata = read(path)
    assert_equal(adata, tsv(path, skiprows=[0, 1, *range(3, 38)]).iloc[:, 11:])
    assert (adata.obs.shape, adata.var.shape) == ((377, 35), (978, 11))
    assert list(adata.obs["det_well"]) == [name[-3:] for name in adata.obs_names]
    assert adata.obs["mfc_plate_id"].isna().all()


def test_geo(formats, read):
    path = formats / "geo/GSE42872_series_matrix.txt.gz"
    adata = read(path)
    assert adata.shape == (6, 33297)
    assert_equal(adata, tsv(path, comment="!"))
    assert list(adata.obs["cell line"]) == ["A375"] * 6
    assert adata.obs["title"].iloc[3] == "A375 cells 24h Vemurafenib rep1"


def test_geo_without_a_table_says_where_the_counts_are(formats):
    with pytest.raises(ss.SiftError, match=r"supplementary files.*GSE99709_Stat3RNA-Seq-counts\.csv\.gz"):
        ss.read(formats / "geo/GSE99709_series_matrix.txt.gz")


def test_excel(formats, read):
    path = formats / "excel/GSE134118_Table_S3.xlsx"
    assert_equal(read(path), pd.read_excel(path, index_col=0, engine="openpyxl"))


def test_strict_ooxml(formats, read):
    path = formats / "excel/BMDC_counts_FeatureCounts.xlsx"
    totals = dict.fromkeys("BCDEFG", 0.0)
    with zipfile.ZipFile(path) as book:
        for _, cell in ElementTree.iterparse(io.BytesIO(book.read("xl/worksheets/sheet1.xml"))):
            if cell.tag.endswith("}c") and cell.get("t") is None and len(cell):
                totals[re.sub(r"\d", "", cell.get("r"))] += float(cell[0].text)
    adata = read(path)
    assert adata.shape == (6, 37991)
    assert list(adata.obs_names) == ["DEC_1", "DEC_2", "E2_1", "E2_2", "UNTR_1", "UNTR_2"]
    assert list(adata.X.sum(axis=1)) == list(totals.values())
