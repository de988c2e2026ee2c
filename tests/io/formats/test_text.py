"""CSV however it was saved, pasted columns, and the ways to hand over a file."""

import gzip
import io

import pytest

import compstat as cs
from compstat.io.formats.delimited import read_delimited

CSV = "dataset,naïve,elm\nnorth,0.91 ± 0.01,0.82\nsouth,0.73,0.75\neast,0.64,0.57\n"
VALUES = [0.91, 0.82, 0.73, 0.75, 0.64, 0.57]


def assert_is_the_table(scores):
    assert (scores.models, scores.datasets) == (("naïve", "elm"), ("north", "south", "east"))
    assert scores.tidy()["value"].tolist() == VALUES


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings(encoding):
    assert_is_the_table(cs.read(CSV.encode(encoding)))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("cp1251", ("Случайный лес", "Дерево решений")), ("cp932", ("ランダムフォレスト", "決定木"))],
)
def test_legacy_encodings_of_other_scripts(encoding, names):
    text = "dataset,{},{}\nx,0.5,0.6\ny,0.7,0.8\n".format(*names)
    assert cs.read(text.encode(encoding), encoding=encoding).models == names
    assert "encoding=" in cs.read(text.encode(encoding)).notes[1].advice


@pytest.mark.parametrize(
    ("encoding", "message"), [("utf-8", "not text in utf-8"), ("latin-99", "must name an encoding")]
)
def test_an_encoding_that_does_not_fit(encoding, message):
    with pytest.raises(cs.InputError, match=message):
        cs.read(CSV.encode("cp1252"), encoding=encoding)


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace("\n", "\r\r\n"),
        CSV.replace("ï", "i\u0308"),
        CSV.strip() + "\x1a",
        CSV.replace(",", "\t"),
        CSV.replace(",", "|"),
        CSV.replace(",", ";"),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", "\t").replace(".", ","),
        "sep=:\n" + CSV.replace(",", ":"),
        "".join('"' + line.replace(",", '", "') + '"\n' for line in CSV.splitlines()),
        "".join("'" + line.replace(",", "','") + "'\n" for line in CSV.splitlines()),
        "".join(f'"{line}"\n' for line in CSV.splitlines()),
        CSV.replace("dataset,", ""),
        CSV.replace("0.82", '"0,82"'),
    ],
)
def test_line_ends_separators_and_quotes(text):
    assert_is_the_table(cs.read(text))


def test_a_text_without_quotes_is_split_as_the_csv_module_splits_it():
    text = "\nnamé,  a,\tb \n\n \nx\\,,1\n,\ny,2,3,4"
    plain, quoted = (read_delimited(own, ",") for own in (text, text.replace("y", '"y"')))
    for part in ("cells", "kinds", "rows", "widths"):
        assert getattr(plain, part).tolist() == getattr(quoted, part).tolist()


def test_semicolons_imply_decimal_commas():
    assert cs.read("data;a;b\nx;94,444;91,111\n").tidy()["value"].tolist() == [94.444, 91.111]


def test_names_with_separators_line_breaks_and_apostrophes():
    scores = cs.read('data,"svm, linear","two\nlines"\n\'t Hooft,.5,.6\nParkinson\'s,.7,.8\n')
    assert scores.models == ("svm, linear", "two lines")
    assert scores.datasets == ("'t Hooft", "Parkinson's")
    assert scores.tidy()["cell"].iloc[-1] == "line 4, column 3"


def test_an_open_quote_does_not_swallow_rows():
    with pytest.raises(cs.InputError, match="Line 3 opens a quote"):
        cs.read(CSV.replace("south", '"south'))


def test_stacked_tables_are_listed():
    text = f"First\n{CSV}\nSecond\ndataset,oak,fir\nx,.1,.2\ny,.3,.4\n"
    with pytest.raises(cs.InputError, match=r"(?s)2 tables.*1\. First.*2\. Second"):
        cs.read(text)
    assert_is_the_table(cs.read(text, table=1.0))
    assert cs.read(text, table="second").models == ("oak", "fir")


def test_paths_files_and_standard_input(tmp_path, monkeypatch):
    path = tmp_path / "table.txt"
    path.write_text(CSV, encoding="cp1252")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    with path.open("rb") as file:
        packed = io.BytesIO(gzip.compress(CSV.encode()))
        for source in (path, str(path), file, "-", io.StringIO(CSV), packed):
            assert_is_the_table(cs.read(source))
    assert cs.read(path).source == "table.txt"


def test_errors_start_with_the_name_of_the_file(tmp_path):
    (tmp_path / "results.csv").write_text(CSV + "east,1.5,2.5\n", encoding="utf-8")
    with pytest.raises(cs.InputError, match=r"^results\.csv: there is more than one"):
        cs.read(tmp_path / "results.csv")
    with pytest.raises(cs.InputError, match=r'no file.*Did you mean "results\.csv"'):
        cs.read(tmp_path / "result.csv")
    (tmp_path / "runs").mkdir()
    with pytest.raises(cs.InputError, match=r"^runs: .* is empty"):
        cs.read(tmp_path / "runs")


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"%PDF-1.4", "PDF"), (b"\x80\x04\x95", "pickle"), (b"\x89PNG\r\n\x1a\n\0\0\1", "not text")],
)
def test_other_kinds_of_file_are_named(content, message):
    with pytest.raises(cs.InputError, match=message):
        cs.read(content)


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace(",", " "),
        CSV.replace(",", "    "),
        CSV.replace(",", " ").replace(".", ","),
        "Table 3: Scores of 2 models\n"
        + CSV.replace(",", " ").replace("dataset", "Data set")
        + "17\n",
        CSV.replace("dataset,", "").replace(",", " "),
        '"naïve" "elm"\n"north" 0.91 0.82\n"south" 0.73 0.75\n"east" 0.64 0.57\n',
        "         naïve   elm\ndataset\nnorth     0.91  0.82\n"
        "south     0.73  0.75\neast      0.64  0.57\n",
        "model dataset auc\nnaïve north .91\nelm north .82\nnaïve south .73\nelm south .75\n"
        "naïve east .64\nelm east .57\n",
        CSV.replace(",", "\n"),
    ],
)
def test_pasted_columns(text):
    assert_is_the_table(cs.read(text))


def test_pasted_names_with_spaces_and_numbers_and_ranks_in_brackets():
    scores = cs.read(
        "Dataset C4.5 Random Forest\nadult (sample) 0.763 (2) 0.768 (1)\n"
        "breast cancer wisconsin 0.954 (2) 0.971 (1)\nmonks 2 0.9 (1) –\n"
        "average rank 1.667 1.000\n"
    )
    assert scores.models == ("C4.5", "Random Forest")
    assert scores.datasets == ("adult (sample)", "breast cancer wisconsin", "monks 2")
    assert scores.tidy()["printed_rank"].tolist()[:5] == [2, 1, 2, 1, 1]
    assert scores._summaries["value"].tolist() == [1.667, 1]


def test_a_pasted_name_that_wraps_is_not_the_header():
    assert cs.read("Dataset a b\nbreast cancer\nwisconsin 0.5 0.6\ny 0.7 0.8\n").models == (
        "a",
        "b",
    )


def test_a_pasted_row_named_like_a_header_is_a_row():
    assert cs.read("Method x y\nAgent 0.5 0.6\nb 0.7 0.8\n").models == ("Agent", "b")


def test_alignment_shows_which_pasted_cell_is_empty():
    wide = cs.read("data   a     b     c\nx      0.1         0.3\ny      0.4   0.5   0.6\n").wide()
    assert wide.loc["x"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Data a b c\nx 0.1 0.3\ny 0.4 0.5 0.6\nz 0.4 0.5 0.6\n", "Line 2 does not have"),
        ("Data a b c\nx 0.1 0.2 0.3\nmonks 1 0.5 0.6\nz 0.4 0.5 0.6\n", "Line 3 does not have"),
        ("Data deep net wide net\nx 0.1 0.3\ny 0.4 0.5\n", "cannot be told apart"),
        ("Just some words,\nand some more.\n", "No table"),
    ],
)
def test_pasted_text_that_is_ambiguous(text, message):
    with pytest.raises(cs.InputError, match=message):
        cs.read(text)


PAGE = '<meta charset="windows-1252"><table><tr><th>dataset<th>{}<th>b<tr><td>x<td>.5<td>.6</table>'


@pytest.mark.parametrize(
    "text", [CSV, "dataset,ash,elm\nx,0.5,0.6\ny,0.7,0.8\n", PAGE.format("ash"), PAGE.format("é")]
)
def test_ascii_and_utf_8_get_no_word_on_their_encoding(text):
    assert cs.read(text.encode()).notes == cs.read(text).notes
