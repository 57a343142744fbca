"""Formats that a particular tool writes, as small files laid out like that tool's."""

import gzip

import numpy as np
import pytest

import samplesift as ss

SALMON = (
    "Name\tLength\tEffectiveLength\tTPM\tNumReads\nt1\t900\t700.000\t5.100000\t{}\nt2\t500\t300.000\t0.000000\t0.000\n"
)
KALLISTO = "target_id\tlength\teff_length\test_counts\ttpm\nt1\t900\t700\t{}\t5.1\nt2\t500\t300\t0\t0\n"
STAR = "N_unmapped\t9\t9\t9\nN_multimapping\t8\t8\t8\nN_noFeature\t7\t500\t7\nN_ambiguous\t1\t0\t1\ng\t100\t{}\t{}\n"
GCT = "#1.2\n2\t3\nName\tDescription\ta\tb\tc\ng\tna\t1\t2\t3\nh\tna\t4\t\t6\n"
GEO = (
    '!Series_title\t"The "best" study"\n\n'
    '!Sample_title\t"one"\t"two"\n'
    '!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
    '!Sample_characteristics_ch1\t"age: 30"\t"genotype/variation: wt"\n'
    '!Sample_characteristics_ch1\t"genotype/variation: ko: cre"\t""\n'
    '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\n"p1"\t1.5\tnull\n"p2"\t3\t4\n!series_matrix_table_end\n'
)


def tabs(*rows):
    return "".join("\t".join(row.split(",")) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("tool", "file", "text"), [("salmon", "quant.sf", SALMON), ("kallisto", "abundance.tsv", KALLISTO)]
)
def test_a_folder_for_each_sample(tool, file, text, write, read, tmp_path):
    write(text.format("1.234"), f"out/wt.1/{file}")
    write(gzip.compress(text.format("20.5").encode()), f"out/wt.2/{file}.gz")
    write("{}", "out/wt.1/run_info.json")
    write("", "out/failed/log.txt")
    folders = [tmp_path / "out/wt.1", tmp_path / "out/wt.2"]
    for paths in (tmp_path / "out", folders):
        adata = read(paths)
        assert adata.to_df().to_dict("index") == {"wt.1": {"t1": 1.234, "t2": 0}, "wt.2": {"t1": 20.5, "t2": 0}}
        assert (adata.uns["sift_input"]["format"], adata.uns["sift_input"]["scale"]) == (tool, "counts")
    with pytest.warns(ss.SiftWarning, match="no sample.*failed"):
        ss.read(tmp_path / "out")


@pytest.mark.parametrize(
    ("first", "second", "options", "expected"),
    [
        ((3, 97), (5, 95), {}, [97, 95]),
        ((97, 3), (95, 5), {}, [97, 95]),
        ((52, 48), (49, 51), {}, [100, 100]),
        ((3, 97), (49, 51), {}, [100, 100]),
        ((3, 97), (5, 95), {"strand": "forward"}, [3, 5]),
    ],
)
def test_star_takes_one_strand_for_all(first, second, options, expected, write, read, tmp_path):
    write(STAR.format(*first), "star/a_ReadsPerGene.out.tab")
    write(STAR.format(*second), "star/b/ReadsPerGene.out.tab")
    write("chr1\t1\t2\n", "star/a_SJ.out.tab")
    assert read(tmp_path / "star", **options).to_df().to_dict() == {"g": dict(zip("ab", expected, strict=True))}


def test_htseq_with_gene_names_and_the_sheet_in_the_folder(write, read, tmp_path):
    write(tabs("g,G,1", "h,,2", "__no_feature,,9"), "a.counts.txt")
    write(tabs("h,,4", "g,G,3", "__no_feature,,9"), "b.counts.txt")
    write("About these files", "README.txt")
    adata = read(tmp_path, samples=write(tabs("id,group", "b,y", "a,x"), "sheet.txt"))
    assert adata.to_df().to_dict("index") == {"a": {"g": 1, "h": 2}, "b": {"g": 3, "h": 4}}
    assert list(adata.obs["group"]) == ["x", "y"]
    assert adata.uns["sift_input"]["scale"] == "counts"


def test_files_with_one_heading_are_named_by_their_paths(write, read):
    assert list(read([write("gene,count\ng,1\nh,2\n", f"{name}.csv") for name in "ab"]).obs_names) == ["a", "b"]


def test_files_that_do_not_belong_together(write, tmp_path):
    whole = write(SALMON.format(1), "a.sf")
    with pytest.raises(ss.SiftError, match=r"a\.sf has 2 genes and b\.sf has 1.*t2.*cut short"):
        ss.read([whole, write(SALMON.format(1).partition("t2")[0], "b.sf")])
    with pytest.raises(ss.SiftError, match="different kinds"):
        ss.read([whole, write(KALLISTO.format(1), "b.tsv")])
    with pytest.raises(ss.SiftError, match="called 'a'"):
        ss.read([whole, whole])
    (tmp_path / "empty").mkdir()
    with pytest.raises(ss.SiftError, match="holds no table"):
        ss.read(tmp_path / "empty")


def test_htseq_cut_before_its_counters(write):
    files = [write(tabs("g,1", "h,2", "__no_feature,9"), "a.txt"), write(tabs("g,1"), "b.txt")]
    with pytest.raises(ss.SiftError, match="cut short"):
        ss.read(files)


def test_maxquant(write, read):
    path = write(
        tabs(
            "Protein IDs,Gene names,Peptides a,Intensity,Intensity a,Intensity b,iBAQ,iBAQ peptides,iBAQ a,iBAQ b,"
            "LFQ intensity a,LFQ intensity b,Only identified by site,Reverse,Potential contaminant,id",
            "P1;P2,Alb,3,900,400,500,90,7,40,50,4100,0,,,,0",
            "P3,,3,900,400,500,90,7,40,50,6100,7100,,,,1",
            "REV__P4,,1,9,4,5,9,7,4,5,1,1,,+,,2",
            "CON__P5,,1,9,4,5,9,7,4,5,1,1,,,+,3",
            "P6,,1,9,4,5,9,7,4,5,1,1,+,,,4",
        )
    )
    adata = read(path)
    np.testing.assert_array_equal(adata.X, [[4100, 6100], [np.nan, 7100]])
    assert (list(adata.obs_names), list(adata.var_names)) == (["a", "b"], ["P1;P2", "P3"])
    assert adata.uns["sift_input"]["scale"] == "linear"
    assert read(path, assay="iBAQ").to_df()["P3"].to_dict() == {"a": 40, "b": 50}
    with pytest.raises(ss.SiftError, match="LFQ intensity, Intensity, iBAQ"):
        ss.read(path, assay="x")


def test_maxquant_with_reporter_ions(write, read):
    channels = [
        f"Reporter intensity {kind}{name}" for name in ("1", "2", "1 A", "2 A") for kind in ("corrected ", "count ")
    ]
    adata = read(write(tabs("Protein IDs," + ",".join(channels), "P1,900,1,900,1,300,1,400,1")))
    assert adata.to_df()["P1"].to_dict() == {"1 A": 300, "2 A": 400}


def test_diann(write, read):
    header = "Protein.Group,Protein.Names,Genes,First.Protein.Description,N.Sequences,N.Proteotypic.Sequences"
    adata = read(
        write(tabs(header + r",D:\ms\a.raw,D:\ms\b.raw", "P1,ALB_HUMAN,ALB,Albumin,9,8,1.2e+06,", "P2,,,,1,1,0,7"))
    )
    np.testing.assert_array_equal(adata.X, [[1.2e6, np.nan], [np.nan, 7]])
    assert list(adata.obs_names) == ["a", "b"]
    assert adata.uns["sift_input"]["scale"] == "linear"
    with pytest.raises(ss.SiftError, match="pg_matrix"):
        ss.read(write(tabs("File.Name,Run,Protein.Group,PG.MaxLFQ", "a.raw,a,P1,100")))


def test_geo_files_each_characteristic_by_its_tag(write, read):
    adata = read(write(GEO))
    np.testing.assert_array_equal(adata.X, [[1.5, 3], [np.nan, 4]])
    assert list(adata.obs["genotype_variation"]) == ["ko: cre", "wt"]
    assert list(adata.obs["age"].isna()) == [False, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GEO.partition('"p2"')[0], "line 9.*cut short"),
        (GEO.replace("\t3\t4", "\t3"), "line 10 has 2 cells"),
        (GCT.partition("h\t")[0], "1 gene, but line 2 promises 2"),
        (GCT.replace("2\t3\nName", "2\t4\nName"), "3 samples, but line 2 promises 4"),
        ("#1.2\n", "line 2"),
    ],
    ids=range(5),
)
def test_a_format_that_states_its_size_is_held_to_it(text, message, write):
    with pytest.raises(ss.SiftError, match=message):
        ss.read(write(text))


@pytest.mark.parametrize("labels", ["wt wt ko", "0 0 1", "x x y", "WT\twt\tko"])
def test_cls(labels, write, read):
    column = read(write(GCT), samples=write(f"3 2 1\n# wt ko\n{labels}\n", "a.cls")).obs["class"]
    assert (list(column), list(column.cat.categories)) == (["wt", "wt", "ko"], ["wt", "ko"])


def test_cls_faults(write):
    with pytest.warns(ss.SiftWarning, match="GSEA"):
        ss.read(write(GCT), samples=write("3 2 1\n# wt ko\n1 0 0\n", "a.cls"))
    with pytest.raises(ss.SiftError, match="2 labels and the matrix 3"):
        ss.read(write(GCT), samples=write("2 2 1\n# wt ko\n0 1\n", "a.cls"))
    with pytest.raises(ss.SiftError, match="promises 3 labels"):
        ss.read(write(GCT), samples=write("3 2 1\n# wt ko\n0 1", "a.cls"))


def test_numeric_cls(write, read):
    assert list(read(write(GCT), samples=write("#numeric\n#time\n0 2.5 8\n", "a.cls")).obs["time"]) == [0, 2.5, 8]
