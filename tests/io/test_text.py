import bz2
import csv
import datetime
import gzip
import io
import lzma
import zipfile
from unittest.mock import patch

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

import samplesift as ss
from samplesift.io import _files

CLEAN = "gene,a,b,c\nNA,1200.5,3,4\n007,5,6.25,7\nGène,8,9,10000\n"
VALUES = [[1200.5, 5, 8], [3, 6.25, 9], [4, 7, 10000]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
LONG = "gene\ta\tb\n" + "".join(f"g{row}\t{row}\t1\n" for row in range(200))


def zipped(data, names=("m.csv",)):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name in names:
            archive.writestr(name, data)
    return out.getvalue()


SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("10000", "10.000"),
    "thousands gaps": EUROPEAN.replace("1200", "1\u00a0200"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"').replace("10000", '"10,000"'),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Counts of May, final\n\n" + CLEAN,
    "padded title": "Counts,,,\nExported by,the core,,\n,,,\n" + CLEAN,
    "excel's separator hint": "sep=;\n" + EUROPEAN,
    "comments": "# a, b, c, d\n" * 100 + CLEAN,
    "header as a comment": "# made today\n#" + CLEAN,
    "r header": CLEAN.removeprefix("gene,"),
    "r header under a title": "Counts\n" + EUROPEAN.removeprefix("gene;"),
    "empty corner": CLEAN.removeprefix("gene"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace("c,", "c"),
    "empty first column": "".join("," + line for line in CLEAN.splitlines(keepends=True)),
    "totals": CLEAN + "Total,1213.5,18.25,10011\n",
    "unnamed totals": CLEAN + ",1213.5,18.25,10011\n",
    "counters": CLEAN + "__no_feature,1,1,1\n",
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    **{module.__name__: module.compress(CLEAN.encode()) for module in (gzip, bz2, lzma)},
    "zip": zipped(CLEAN),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it(way, write, read):
    adata = read(write(SAVED_AS[way]))
    assert list(adata.obs_names) == ["a", "b", "c"]
    assert list(adata.var_names) == ["NA", "007", "Gène"]
    assert adata.X.tolist() == VALUES
    assert adata.X.flags.writeable
    assert adata.var.columns.empty


@settings(max_examples=100)
@given(
    values=st.lists(
        st.lists(st.integers(0, 10**7) | st.floats(-1e4, 1e9).map(lambda x: round(x, 2)), min_size=3, max_size=3),
        min_size=1,
        max_size=5,
    ),
    descriptions=st.lists(st.text("ab ,;\t\"'|#", max_size=8).map(lambda text: f"x{text}x"), min_size=5, max_size=5),
    delimiter=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_any_dialect_round_trips(values, descriptions, delimiter, mark, quoting, line_end, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "dialect.txt"
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, quoting=quoting, lineterminator=line_end)
        writer.writerow(["gene", "about", "a", "b", "c"])
        for at, row in enumerate(values):
            writer.writerow([f"g{at}", descriptions[at], *(str(value).replace(".", mark) for value in row)])
    adata = ss.read(path)
    assert adata.X.T.tolist() == values
    assert list(adata.var["about"]) == descriptions[: len(values)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("gene,a,b\n", "no rows"),
        ("one\ntwo\nthree\n", "single column"),
        (LONG + "g\t1", "line 202 has 2 cells where the header has 3.*cut short"),
        (LONG.replace("g150\t", "g150\t7\t"), "line 152 has 4 cells"),
        (LONG.replace("g0\t0\t", "g0\t"), "line 2 has 2 cells"),
        (LONG.replace("gene\ta\tb", "gene\ta\tb\tc"), "line 2 has 3 cells where the header has 4"),
        ("Title\n\n" + LONG.replace("g150\t150", "\n\t\t\ng150\tlow"), "line 156, column 'a': 'low' is not a number"),
        (LONG.replace("g150\t150", "g150\t#DIV/0!"), "line 152, column 'a': '#DIV/0!'"),
        (LONG.replace("g100", '"g100').replace("g150", 'g150"'), "line 102: a quote"),
        (LONG.replace("g100", '"g100'), "line 102: a quote"),
        (LONG.replace("g150\t150", "g150\t1,5").replace("\t1\n", "\t1.5\n"), "line 152.*--decimal"),
        (LONG.replace("g150\t150", "g150\t1.500"), r"line 152.*1500 or 1\.500.*--decimal"),
        ("gene;a;b\ng;1,500;2\n", r"1500 or 1\.500"),
        ("gene,a,a\ng,1,2\n", "called 'a'"),
        ("gene,a,,c\ng,1,2,3\nh,4,5,6\n", "Column 3 .* no name"),
        ("g,1,2\nh,3,4\ni,5,6\n", "line 1 holds numbers.*--header-line 1"),
        (",wt,ko\ngene,a,b\ng,1,2\nh,3,4\n", "line 2.*--header-line"),
        ("sample,group\na,x\nb,y\n", "no column of values.*--samples"),
        ("gene,sample,count\ng,a,1\ng,b,2\n", "Pivot"),
        (gzip.compress(LONG.encode())[:-30], "cut short"),
        (zipped(CLEAN, ["a", "b"]), "several files"),
        (b"<!DOCTYPE html>\n<html>", "web page"),
        (bytes(range(256)) * 9 + b"\x81", "not text"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_broken_or_ambiguous_file_is_refused_with_the_place(content, message, write):
    with pytest.raises(ss.SiftError, match=message):
        ss.read(write(content))


def test_options_settle_what_is_ambiguous(write, read):
    path = write("gene;a;b\ng;1.500;2\n")
    assert read(path, decimal=",").X[0, 0] == 1500
    assert read(path, decimal=".").X[0, 0] == 1.5
    assert list(read(write(",wt,ko\ngene,a,b\ng,1,2\n"), header_line=2).obs_names) == ["a", "b"]
    assert list(read(write("gene,контроль\ng,1\n".encode("cp1251")), encoding="cp1251").obs_names) == ["контроль"]
    assert list(read(write("gene,score,a\ng,1,2\n"), annotation="score").obs_names) == ["a"]


@pytest.mark.parametrize(
    "options",
    [
        {"genes_in": "x"},
        {"decimal": ";"},
        {"header_line": 0},
        {"header_line": 9},
        {"annotation": "x"},
        {"encoding": "x"},
    ],
)
def test_a_bad_option_is_named(options, write):
    with pytest.raises(ss.SiftError, match="--" + next(iter(options)).replace("_", "-")):
        ss.read(write(CLEAN), **options)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("word", ["contrôle", "5 µM", "Goë Gôgö-Boçnälâ", "37°C", "niño"])
def test_a_few_accents_are_not_taken_for_another_script(word, encoding, write, read):
    assert read(write(f"gene\ta\tb\n{word}\t1\t2\n".encode(encoding))).var_names[0] == word


def test_three_decimals_everywhere_are_decimals(write, read):
    assert read(write("gene\ta\tb\ng\t7.245\t10.100\n")).X.ravel().tolist() == [7.245, 10.1]


def test_missing_values(write, read):
    np.testing.assert_array_equal(read(write("gene,a,b,c,d\ng,,NA, n/a ,1\n")).X.ravel(), [np.nan] * 3 + [1])


def test_annotation_never_becomes_a_sample(write, read):
    rows = "".join(f"g{row},S{row},1,{row},0.5,{row},2,{'late' * (row > 90)}\n" for row in range(100))
    adata = read(write("gene_id,Symbol,Chr,EntrezID,logFC,a,b,remark\n" + rows))
    assert list(adata.obs_names) == ["a", "b"]
    assert list(adata.var) == ["Symbol", "Chr", "EntrezID", "logFC", "remark"]
    assert adata.var["remark"].count() == 9


def test_the_sheet_can_call_a_sample_start(write, read):
    sheet = pd.DataFrame({"name": ["Start", "End"]})
    assert list(read(write("gene,Start,End\ng,1,2\n"), samples=sheet).obs_names) == ["Start", "End"]


def test_samples_called_by_numbers(write, read):
    assert list(read(write("gene,001,002\ng,1,2\nh,3,4\n")).obs_names) == ["001", "002"]
    assert list(read(write("001,002\ng,1,2\nh,3,4\n")).obs_names) == ["001", "002"]


def test_a_first_column_of_values_is_not_lost(write):
    with pytest.warns(ss.SiftWarning, match="numbered"):
        assert list(ss.read(write("a,b\n0,1\n0,2\n5,3\n")).obs_names) == ["a", "b"]


def test_repeated_gene_names_are_all_kept(write, read):
    assert list(read(write("gene,a,b\ng,1,2\ng,3,4\n")).var_names) == ["g", "g"]


def test_genes_in_columns(write, read):
    path = write(",group,age,g1,g2,g3\na,x,30,1,2,3\nb,y,40,4,5,6\n")
    for options in ({"genes_in": "columns"}, {"samples": pd.DataFrame({"id": ["b", "a"]})}):
        adata = read(path, **options)
        assert adata.X.tolist() == [[1, 2, 3], [4, 5, 6]]
        assert adata.obs.to_dict("list") == {"group": ["x", "y"], "age": [30, 40]}


def test_a_wide_table_with_no_clue_asks(write, read):
    table = pd.DataFrame(np.ones((3, 300)), index=list("abc")).add_prefix("g")
    with pytest.raises(ss.SiftError, match="--genes-in"):
        ss.read(write(table.to_csv()))
    assert read(write(table.rename_axis("sample").to_csv())).shape == (3, 300)


def test_size_limits(write, monkeypatch):
    monkeypatch.setattr(_files, "ALWAYS_ALLOWED_BYTES", 1000)
    with pytest.raises(ss.SiftError, match="500 times"):
        ss.read(write(bz2.compress(b"0" * 10**6)))
    monkeypatch.setattr(_files, "MAX_BYTES", 1500)
    for content in (LONG, gzip.compress(LONG.encode())):
        with pytest.raises(ss.SiftError, match=r"limit.*zarr"):
            ss.read(write(content))


def test_a_missing_file(tmp_path):
    with pytest.raises(ss.SiftError, match="no file or folder"):
        ss.read(tmp_path / "absent.csv")


def workbook(path, **worksheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in worksheets.items():
        worksheet = book.create_sheet(title)
        for row in rows:
            worksheet.append(row)
    book.save(path)
    return path


def test_a_workbook_with_the_matrix_and_the_sheet(tmp_path, read):
    path = workbook(
        tmp_path / "study.xlsx",
        counts=[
            ["Table S1"],
            [],
            [None, "gene", 1, 2],
            [None, datetime.date(2020, 9, 2), 1.234, 5],
            [None, 7157, 3, 4],
        ],
        design=[["id", "group"], [2, "NA"], [1, "EU"]],
    )
    with pytest.raises(ss.SiftError, match=r"counts, design.*--worksheet"):
        ss.read(path)
    adata = read(path, worksheet="counts", samples=path, samples_worksheet="design")
    assert adata.X.tolist() == [[1.234, 3], [5, 4]]
    assert adata.obs["group"].to_dict() == {"1": "EU", "2": "NA"}
    assert adata.var_names[1] == "7157"


def test_faults_in_a_workbook(tmp_path, write):
    path = workbook(
        tmp_path / "a.xlsx", about=[["Read me"]], x=[["gene", "a"], [datetime.date(2020, 9, 2), 1], ["h", 2]]
    )
    with pytest.warns(ss.SiftWarning, match="SEPT2"):
        ss.read(path)
    with pytest.raises(ss.SiftError, match="cut short"):
        ss.read(write(path.read_bytes()[:-200], "cut.xlsx"))
    with pytest.raises(ss.SiftError, match="row 4, column 'a'"):
        ss.read(workbook(path, x=[[], ["gene", "a"], ["g", 1], ["h", "low"], ["i", 2]]))


def test_a_label_merged_down_rows_holds_for_each(tmp_path, write, read):
    book = openpyxl.Workbook()
    for row in (["id", "group"], ["a", "x"], ["b", None], ["c", "y"]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "sheet.xlsx")
    assert list(read(write(CLEAN), samples=tmp_path / "sheet.xlsx").obs["group"]) == ["x", "x", "y"]


def test_an_old_workbook(tmp_path, read):
    book = xlwt.Workbook()
    worksheet = book.add_sheet("counts")
    for row, cells in enumerate([["gene", "a", "b"], ["007", 1.5, 2]]):
        for column, cell in enumerate(cells):
            worksheet.write(row, column, cell)
    book.save(str(tmp_path / "old.xls"))
    assert read(tmp_path / "old.xls").to_df().to_dict() == {"007": {"a": 1.5, "b": 2}}


def test_a_small_table_leaves_no_thread_to_abort_a_script_that_ends_at_once(write):
    with patch("pyarrow.csv.read_csv", wraps=pyarrow.csv.read_csv) as read_csv:
        ss.read(write("gene,a,b\ng1,1,2\ng2,3,4\n"))
    assert {call.args[1].use_threads for call in read_csv.call_args_list} == {False}
