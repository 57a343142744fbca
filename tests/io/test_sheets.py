import logging

import anndata as ad
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import samplesift as ss
from samplesift.io._names import Matcher, sample_names


@pytest.fixture
def matrix(write):
    return lambda *names: write(f"gene,{','.join(names)}\ng,{','.join('1' * len(names))}\n")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["a.1", "a.2"], ["a-1", "a-2"]),
        (["X1a", "X2a"], ["1a", "2a"]),
        (["WT_1", "WT_2"], ["wt 1", "wt 2"]),
        (["1", "2"], ["001", "002"]),
        (["s1", "s10"], ["s1fb", "s10fb"]),
        (["ctrl", "drug"], ["ctrlfb", "drugfb"]),
        (["s1_L001", "s1_b_L001"], ["s1", "s1_b"]),
        (["a", "b"], ["/data/a/accepted_hits.bam", "/data/b/accepted_hits.bam"]),
        (["CD4+_L1", "CD8+_L1"], ["CD4+", "CD8+"]),
    ],
)
def test_an_inexact_match_is_shown(ours, theirs, matrix):
    sheet = pd.DataFrame({"group": ["first", "second"], "name": theirs}).iloc[::-1]
    with pytest.warns(ss.SiftWarning, match="similar name") as caught:
        adata = ss.read(matrix(*ours), samples=sheet)
    assert f"{ours[0]} = {theirs[0]}" in str(caught[0].message)
    assert adata.obs["group"].to_dict() == dict(zip(ours, ["first", "second"], strict=True))


@pytest.mark.parametrize(
    ("ours", "sheet", "message"),
    [
        (["a", "b"], "id,group\nc,x\nd,y\n", "No name.*a, b.*c, d"),
        (["s10", "s20"], "id,group\ns1,x\ns2,y\n", "No name"),
        (["treated", "tumor"], "id,group\nt,x\nn,y\n", "No name"),
        (["CD4+", "b"], "id,group\nCD4-,x\nc,y\n", "No name"),
        (["a", "b"], "id,group\na,x\na,y\nb,y\n", "ambiguous"),
        (["a_L1", "a_L2", "b_L1"], "id,group\na,x\nb,y\n", "ambiguous.*'a_L1', 'a_L2'"),
        (["a.1", "b"], "id,group\na-1,x\na 1,y\nb,y\n", "ambiguous"),
        (["a", "b"], "id,partner\na,b\nb,a\n", "disagree.*--sample-column"),
        (["a", "b", "c"], "a,x\nb,y\nc,y\n", "first row.*header"),
        (["a", "b"], "id,group\n", "no samples"),
        (["a", "b", "c"], "id,group,age\na,x,1\nb,y\nc,y,3\n", "line 3 has 2 cells"),
    ],
)
def test_refusals(ours, sheet, message, matrix, write):
    with pytest.raises(ss.SiftError, match=message):
        ss.read(matrix(*ours), samples=write(sheet, "sheet.csv"))


def test_the_naming_column_can_be_chosen(matrix, write, read):
    path, sheet = matrix("a", "b"), write("id,partner\na,b\nb,a\n", "sheet.csv")
    assert read(path, samples=sheet, sample_column="id").obs["partner"].to_dict() == {"a": "b", "b": "a"}
    with pytest.raises(ss.SiftError, match=r"no column 'x'.*id, partner"):
        ss.read(path, samples=sheet, sample_column="x")


def test_a_column_of_replicate_numbers_does_not_outvote_the_names(matrix, write, read):
    sheet = write("id,rep\n1_wt,3\n2_wt,1\n3_tw,2\n", "sheet.csv")
    assert list(read(matrix("1_wt", "2_wt", "3_wt"), samples=sheet).obs["rep"]) == [3, 1, pd.NA]


def test_row_numbers_never_match_by_position(matrix, write):
    for sheet in (pd.DataFrame({"group": list("xyz")}), write(",id,group\n1,p,x\n2,q,y\n3,r,y\n", "sheet.csv")):
        with pytest.raises(ss.SiftError, match="No name"):
            ss.read(matrix("1_a", "2_b", "3_c"), samples=sheet)


def test_samples_on_one_side_are_listed(matrix, write):
    with pytest.warns(ss.SiftWarning) as caught:
        adata = ss.read(matrix("a", "b", "c"), samples=write("id,group,n\nb,x,1\na,y,2\nz,z,3\n", "sheet.csv"))
    assert [str(warning.message)[-4:] for warning in caught] == ["(c).", "(z)."]
    assert list(adata.obs["group"].cat.categories) == ["x", "y"]
    assert adata.obs.loc["c"].isna().all()
    assert adata.obs.loc["a", "n"] == 2


def test_labels_that_differ_by_case_or_spaces_are_one(matrix, write, read):
    path, sheet = matrix(*"abcde"), write("id,group\na,Wild type\nb,wild  type\nc,Wild type\nd,KO \ne,KO\n", "s.csv")
    with pytest.warns(ss.SiftWarning, match="one label") as caught:
        assert list(ss.read(path, samples=sheet).obs["group"]) == ["Wild type"] * 3 + ["KO"] * 2
    assert len(caught) == 2
    assert read(path, samples=sheet, merge_labels=False).obs["group"].nunique() == 3


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["001", "002", "3"], ["001", "002", "3"]),
        (["NA", "EU", ""], ["NA", "EU", None]),
        (["NA", "None", "None"], ["NA", "None", "None"]),
        (["30", "NA", ""], [30, None, None]),
        (["0.5", "1", "1e-3"], [0.5, 1, 0.001]),
        (["0,5", "1", "2,25"], [0.5, 1, 2.25]),
        (["0,5", "1.200", "2"], ["0,5", "1.200", "2"]),
        (["1.200", "900", "2"], ["1.200", "900", "2"]),
        (["1.1", "1.10", "1.2"], ["1.1", "1.10", "1.2"]),
        (["2E3", "2E4", "1"], ["2E3", "2E4", "1"]),
        (["12345678901234567890", "1", "2"], ["12345678901234567890", "1", "2"]),
        (["TRUE", "FALSE", ""], [True, False, None]),
        (["F", "F", "T"], ["F", "F", "T"]),
        (["é", "e\u0301", "é"], ["é"] * 3),
        (["", "", ""], [None] * 3),
    ],
)
def test_a_column_becomes_numbers_only_if_nothing_is_lost(cells, expected, matrix, write, read):
    sheet = write("id\tx\n" + "".join(f"{name}\t{cell}\n" for name, cell in zip("abc", cells, strict=True)), "s.tsv")
    column = read(matrix(*"abc"), samples=sheet).obs["x"]
    assert [None if pd.isna(value) else value for value in column] == expected


@pytest.mark.parametrize("title", ["", "Study design\n", "Design\n\n", "Design;\n;\n", "Made by;me\nDate;today\n\n"])
def test_a_title_above_a_sheet_of_two_columns(title, matrix, write, read):
    sheet = write(title + "id;group\nc;y\nb;x\na;x\n", "sheet.csv")
    assert read(matrix(*"abc"), samples=sheet).obs.to_dict("list") == {"group": ["x", "x", "y"]}


@pytest.mark.filterwarnings("ignore")
def test_any_data_frame_can_be_saved_and_is_not_changed(matrix, tmp_path):
    sheet = pd.DataFrame(
        {
            "mg/kg": [1, "high"],
            "mg_kg": [True, None],
            "_index": [None, None],
            3: pd.to_datetime(["2020-01-01", None]),
            "group": pd.Categorical(["wt", "ko"], ["wt", "ko"]),
            "text": pd.array(["x", None], "string"),
        },
        index=["b", "a"],
    )
    before = sheet.copy()
    adata = ss.read(matrix(*"abc"), samples=sheet)
    pd.testing.assert_frame_equal(sheet, before)
    adata.write_zarr(tmp_path / "a.zarr")
    adata.write_h5ad(tmp_path / "a.h5ad")
    for saved in (ad.read_zarr(tmp_path / "a.zarr"), ad.read_h5ad(tmp_path / "a.h5ad")):
        assert saved.obs.loc["b"].dropna().tolist() == ["1", True, "2020-01-01 00:00:00", "wt", "x"]
        assert list(saved.obs["group"].cat.categories) == ["wt", "ko"]


def test_notes_are_logged_and_name_no_folder(write, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "samplesift"):
        adata = ss.read(write("Title\n\ngene,Length,a\ng,1,2\n"))
    assert caplog.messages == adata.uns["sift_input"]["notes"]
    assert len(caplog.messages) == 2
    assert tmp_path.name not in caplog.text


@given(
    st.sets(st.from_regex(r"[a-c]{1,2}(-[a-c])?[1-9][0-9]?", fullmatch=True), min_size=1), st.randoms(), st.booleans()
)
def test_a_match_finds_the_right_row_in_any_order(names, random, suffix_on_sheet):
    names = sorted(names)
    order = random.sample(range(len(names)), len(names))
    ours = [name.replace("-", ".") + ("" if suffix_on_sheet else "_S1") for name in names]
    theirs = [names[at] + ("_S1" if suffix_on_sheet else "") for at in order]
    assert Matcher(ours).match(theirs).rows == dict(enumerate(np.argsort(order)))


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["/x/a.sorted.bam", "/x/b.sorted.bam"], ["a", "b"]),
        (["a_Aligned.sortedByCoord.out.bam", "x/bAligned.out.bam"], ["a", "b"]),
        (["a/star/Aligned.out.bam", "b/star/Aligned.out.bam"], ["a", "b"]),
        (["wt/1.bam", "wt/2.bam", "ko/1.bam"], ["wt_1", "wt_2", "ko_1"]),
        (["D:\\runs\\a.raw", "D:\\runs\\b.d"], ["a", "b"]),
        (["WT/1", "MCL1.D", "a.c", "day.0.5"], ["WT/1", "MCL1.D", "a.c", "day.0.5"]),
    ],
)
def test_paths_become_names(paths, names):
    assert sample_names(paths) == names


def test_a_long_sheet(matrix, read):
    numbers = np.arange(600)
    sheet = pd.DataFrame({"rin": numbers / 7, "group": numbers % 2, "id": [f"s-{number}" for number in numbers]})
    assert read(matrix("s.599", "s.2"), samples=sheet).obs["group"].to_dict() == {"s.599": 1, "s.2": 0}


def test_a_nul_in_a_label_is_refused_with_its_line(matrix, write):
    sheet = write("sample,group\na,control\0\nb,control\n", "sheet.csv")
    with pytest.raises(ss.SiftError, match=r"sheet\.csv, line 2 holds a NUL"):
        ss.read(matrix("a", "b"), samples=sheet)
