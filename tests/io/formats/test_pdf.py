"""Tables compiled by pdflatex must read as their LaTeX sources do."""

import io
import re
import subprocess

import matplotlib.pyplot as plt
import pandas as pd
import pytest

import compstat as cs
from compstat.io.formats import detect
from compstat.io.formats.pdf import read as pdf

PROSE = "Words of a paper run on beside the tables, with 3.5 or 4.25 among them. " * 3
ROWS = r"""Ash & 82.9 & 70.3 & \textbf{93.8} \\ Birch Large & \underline{83.1} & -- & 90.2 \\
Ours & \textbf{84.6} & $\mathbf{71.5}$ & \underline{93.5} \\"""
HEAD = r"Method & Amber & Basalt Hard & Chalk \\"
PLAIN = rf"\toprule {HEAD} \midrule {ROWS} \bottomrule"
GROUPS = r"""Method & Acc & F1 & AUC & Acc & F1 \\ \midrule
Ash & 82.9 & 70.3 & 91.1 & 60.2 & 55.1 \\ Ours & 84.6 & 71.5 & 92.7 & 61.8 & 57.3 \\ \bottomrule"""
SPANS = r"\toprule & \multicolumn{3}{c}{Amber} & \multicolumn{2}{c}{Basalt} \\"
HORIZONS = r"""\toprule Dataset & Horizon & Ash & Ours \\ \midrule
\multirow{2}{*}{Amber} & 96 & 0.386 & 0.375 \\ & 192 & 0.437 & 0.429 \\ RULE
\multirow{3}{*}{Basalt} & 96 & 0.297 & 0.288 \\ & 192 & 0.380 & 0.374 \\ & 336 & 0.428 & 0.415 \\
\bottomrule"""
SPREADS = r"""\toprule Dataset & Ash & Birch & Ours \\ \midrule
Amber & $82.9 \pm 0.3$ & $-1.5_{\pm 0.2}$ & \textbf{84.6}{\tiny$\pm$0.4} \\
Basalt & 70.3 (1.1) & $3.1\times 10^{-2}$ & 71.5$^\dagger$ \\ \bottomrule"""
SECTIONS = rf"""\toprule {HEAD} \midrule \multicolumn{{4}}{{c}}{{\emph{{Small models}}}} \\ {ROWS}
\midrule \multicolumn{{4}}{{l}}{{\emph{{Large models}}}} \\ Cedar & 85.0 & 72.2 & 94.1 \\
Fern & 85.5 & 72.9 & 94.0 \\ \bottomrule"""
EXPONENTS = r"""\hline & Ash & Ours \\ \hline P1 & $4.10e-03_{2.0e-04}$ & $1.20e+00_{3.0e-05}$ \\
P2 & $7.10e-03_{3.0e-04}$ & $2.80e-03_{1.0e-04}$ \\ \hline"""
CENTRED_CORNER = r"""\toprule \multirow{2}{*}{Method} & \multicolumn{2}{c}{Short Form} &
\multicolumn{2}{c}{Long Form} \\ & Precision & Recall & Precision & Recall \\ \midrule
Ash & 82.9 & 70.3 & 91.1 & 60.2 \\ Ours & 84.6 & 71.5 & 92.7 & 61.8 \\ \bottomrule"""
TURNED = re.sub("Amber|Basalt Hard|Chalk", r"\\rotatebox{60}{\g<0>}", PLAIN)
BOXED = rf"\hline {HEAD} {ROWS}".replace(r"\\", r"\\ \hline")

WALLED = r"""\hline & \multicolumn{3}{c|}{Amber} & \multicolumn{3}{c|}{Basalt} \\ \hline
Shots & 1 & 5 & 10 & 1 & 5 & 10 \\ \hline Ash & 2.9 & 7.3 & 11191.125 & 11160.225 & 5.1 & 6.1 \\
\hline Ours & 4.6 & 7.5 & 92.7 & 61.8 & 7.3 & 8.1 \\ \hline"""
WRAPPED = BOXED.replace("Birch Large", r"\raggedright Birch with many more Layers")
NAMES = PLAIN.replace("Ash", r"Fr\'ed\_net")
STACKED = r"""\toprule Method & Amber & Basalt \\ \midrule
Ash & \makecell{82.9\\$\pm$0.3} & \makecell{70.3\\$\pm$1.1} \\
Ours & \makecell{84.6\\$\pm$0.4} & \makecell{71.5\\$\pm$0.9} \\ \bottomrule"""
TWO_LINES = PLAIN.replace("Basalt Hard", r"\makecell{Basalt\\Hard}").replace(
    "Chalk", r"\makecell{White\\Chalk}"
)
BLOCKS = r"""\toprule Dataset & Method & Acc & F1 \\ \midrule
Amber & Ash & 82.9 & 70.3 \\ & Elm & 83.1 & 70.9 \\ & Ours & 84.6 & 71.5 \\ \midrule
Basalt & Ash & 62.9 & 50.3 \\ with & Elm & 63.1 & 50.9 \\ Noise & Ours & 64.6 & 51.5 \\
\bottomrule"""
HEADED = r"""\toprule Dataset & Horizon & Ash & Ours \\ \midrule
\textbf{Amber} \\ & 96 & 0.386 & 0.375 \\ & 192 & 0.437 & 0.429 \\ \midrule
\textbf{Basalt} \\ & 96 & 0.297 & 0.288 \\ & 192 & 0.380 & 0.374 \\ \bottomrule"""

TICKED = r"""\toprule Mix & Aug & Crop & Acc & F1 \\ \midrule NO & NO & & 81.9 & 69.3 \\
& YES & & 82.9 & 70.3 \\ YES & NO & & 83.1 & 70.9 \\ & YES & YES & 84.6 & 71.5 \\ \bottomrule"""
TALL = HORIZONS.replace("RULE", r"\midrule").replace("{3}{*}{Basalt}", r"{3}{1cm}{Basalt Hard}")


def table(columns, body, *, kind="table", before="", caption_first=True):
    parts = [r"\caption{Accuracy of each method.}", rf"\begin{{tabular}}{{{columns}}}{body}"]
    parts[1] += r"\end{tabular}"
    inside = "\n".join(parts if caption_first else parts[::-1])
    return rf"\begin{{{kind}}}\centering{before} {inside}\end{{{kind}}}"


TABLES = {
    "booktabs": table("lccc", PLAIN),
    "caption below": table("lrrr", PLAIN, caption_first=False),
    "tight columns": table("lccc", PLAIN, before=r"\setlength{\tabcolsep}{2pt}"),
    "boxed": table("|l|c|c|c|", BOXED),
    "one rule": table("l|ccc", rf"{HEAD} \hline {ROWS}", caption_first=False),
    "no rules": table("lccc", HEAD + ROWS),
    "ruled spans": table("lccccc", rf"{SPANS} \cmidrule(lr){{2-4}} \cmidrule(lr){{5-6}} {GROUPS}"),
    "centred spans": table("lccccc", SPANS + GROUPS),
    "ruled groups": table("llcc", HORIZONS.replace("RULE", r"\midrule")),
    "unruled groups": table("llcc", HORIZONS.replace("RULE", "")),
    "spreads": table("lccc", SPREADS, before=r"\small"),
    "exponents": table("lcc", EXPONENTS),
    "a centred corner": table("lcccc", CENTRED_CORNER.replace(r"\toprule", "")),
    "turned headings": table("lccc", TURNED),
    "sections": table("lccc", SECTIONS),
    "spans between walls": table("|l|c|c|c|c|c|c|", WALLED, kind="table*"),
    "a wrapped name": table("|p{2.2cm}|c|c|c|", WRAPPED),
    "accents and underscores": table("lccc", NAMES),
    "spreads under the scores": table("lcc", STACKED),
    "headings of two lines": table("lccc", TWO_LINES),
    "a name down its block": table("llcc", BLOCKS),
    "headings in their own column": table("llcc", HEADED),
    "sections without rules": table(
        "lccc", re.sub(r"\\(top|bottom)rule|(?<=\n).midrule", "", SECTIONS)
    ),
    "ticks": table("ccccc", TICKED.replace("YES", r"\checkmark").replace("NO", "")),
    "roots as ticks": table("ccccc", TICKED.replace("YES", r"$\surd$").replace("NO", "")),
    "dingbats": table("ccccc", TICKED.replace("YES", r"\ding{51}").replace("NO", r"\ding{55}")),
    "a label of two lines": table("llcc", TALL),
    "a corner between tall rows": table(
        "lcccc", CENTRED_CORNER, before=r"\renewcommand\arraystretch{1.8}"
    ),
    "both columns": table("lccc", PLAIN, kind="table*", before=r"\setlength{\tabcolsep}{30pt}"),
    "sideways": table("lccc", PLAIN, kind="sidewaystable*"),
}


@pytest.fixture(scope="module")
def compiled(program, tmp_path_factory):
    """Every table in a two-column paper, and then again in one column with Roman numbers."""
    folder = tmp_path_factory.mktemp("pdf")
    body = "\n\n".join(f"{PROSE} See Table 1. It shows that.\n{text}" for text in TABLES.values())
    (folder / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{amssymb,booktabs,makecell,multirow,pifont,rotating}"
        rf"\begin{{document}}{body}\onecolumn\renewcommand\thetable{{\Roman{{table}}}}"
        rf"{TABLES['booktabs']}{TABLES['ruled spans']}{PROSE}\end{{document}}"
    )
    command = [program("pdflatex"), "-interaction=batchmode", "-halt-on-error", "paper.tex"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    path = folder / "paper.pdf"
    return path, pdf.read_pdf(path.read_bytes())


@pytest.fixture
def paper(compiled, monkeypatch):
    """The path of the paper, whose pages are searched only once for all tests."""
    path, grids = compiled
    monkeypatch.setattr(detect, "read_pdf", lambda _: [g.take(list(range(len(g)))) for g in grids])
    return path


def scores(source, **options):
    frame = cs.read(source, **options).tidy()
    return frame.drop(columns=["cell", "text"], errors="ignore")


@pytest.mark.parametrize(("number", "name"), list(enumerate(TABLES, start=1)))
def test_a_compiled_table_reads_as_its_source(paper, number, name):
    pd.testing.assert_frame_equal(scores(paper, table=number), scores(TABLES[name]))


def test_a_roman_number_on_a_one_column_page_is_chosen_either_way(paper):
    for choice in (32, "32", "Table XXXII"):
        pd.testing.assert_frame_equal(scores(paper, table=choice), scores(TABLES["ruled spans"]))


@pytest.mark.slow
def test_a_table_that_runs_over_the_page_gets_a_warning(program, tmp_path):
    rows = "".join(rf"set {n} & {n}.5 & {n}.25 \\" for n in range(60))
    (tmp_path / "long.tex").write_text(
        r"\documentclass{article}\usepackage{longtable}\begin{document}\begin{longtable}{lcc}"
        r"\caption{Accuracy.}\\ \hline Dataset & Ash & Birch \\ \hline "
        rf"{rows}\hline\end{{longtable}}\end{{document}}"
    )
    command = [program("pdflatex"), "-interaction=batchmode", "long.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    with pytest.warns(cs.CompstatWarning, match="seems to go on over page 2"):
        assert 20 < len(cs.read(tmp_path / "long.pdf").datasets) < 60


def tabular(columns, body):
    return rf"\begin{{tabular}}{{{columns}}}{body}\end{{tabular}}"


def floated(*parts):
    return r"\begin{table}[h]\centering " + " ".join(parts) + r"\end{table}"


def ruled_by(code):
    """A table whose rules are drawn by raw PDF code. Without them, it has a blank in it."""
    rule = rf"\noalign{{\vskip 9pt\pdfliteral{{q {code} Q}}\vskip 9pt}}"
    return floated(CAPTION, tabular("lccc", f"{rule}{HEAD}{rule}{ROWS}{rule}"))


CAPTION = r"\caption{Accuracy of each method.}"
PICTURE = r"\rule{4cm}{2cm}"
OTHER_ROWS = ROWS.replace("Ash", "Elm").replace("Birch", "Fir").replace("Ours", "Yew")
HEADER = ["Method", "Amber", "Basalt Hard", "Chalk"]
BODY = [
    ["Ash", "82.9", "70.3", "93.8"],
    ["Birch Large", "83.1", "–", "90.2"],
    ["Ours", "84.6", "71.5", "93.5"],
]
OTHER_BODY = [[name, *row[1:]] for name, row in zip(["Elm", "Fir Large", "Yew"], BODY, strict=True)]
WHOLE = [HEADER, *BODY]
SMALL = tabular("lccc", PLAIN)
GAPPED = rf"{HEAD} \hline {ROWS} GAP {OTHER_ROWS}"
SCORES = r"Ash & 82.9 & 70.3 \\ Ours & 84.6 & 71.5 \\ \bottomrule"
SCORED = [["Ash", "82.9", "70.3"], ["Ours", "84.6", "71.5"]]
ONE_PAGE_EACH = {
    "rules as pixels": (
        ruled_by("215 0 0 0.4 0 0 cm BI /IM true /W 1 /H 1 /F /AHx ID 00> EI"),
        WHOLE,
    ),
    "rules as outlines": (ruled_by("0 0 m 215 0 l 215 0.4 l 0 0.4 l f"), WHOLE),
    "walls over blank rows": (
        floated(tabular("l|ccc", GAPPED.replace("GAP", r"&&&\\" * 5)), CAPTION),
        WHOLE + OTHER_BODY,
    ),
    "a blank row": (
        floated(CAPTION, tabular("lccc", GAPPED.replace("GAP", r"\\"))),
        WHOLE + OTHER_BODY,
    ),
    "stacked parts": (
        floated(SMALL, r"\\[9pt]", SMALL.replace("Ash", "Elm"), CAPTION),
        [*WHOLE, HEADER, OTHER_BODY[0], *BODY[1:]],
    ),
    "no rules, and wider than its caption's half": (
        r"\noindent\refstepcounter{table}Table \thetable: Accuracy.\\[6pt]"
        rf"{{\setlength{{\tabcolsep}}{{25pt}}{tabular('lccc', HEAD + ROWS)}}}",
        WHOLE,
    ),
    "a caption in the margin": (
        r"\noindent\parbox[t]{3cm}{\raggedright\refstepcounter{table}Table \thetable: Accuracy of"
        r" each of the methods}\quad" + tabular("lccc", PLAIN).replace("{lccc}", "[t]{lccc}"),
        WHOLE,
    ),
    "a bold label before a small letter": (
        floated(r"\refstepcounter{table}\textbf{Table \thetable}\hspace{0.7em}p-values\\", SMALL),
        WHOLE,
    ),
    "a caption close under the rows": (
        floated(
            r"{\footnotesize",
            tabular("l|ccc", rf"{HEAD} \hline {ROWS}"),
            r"}\\ \refstepcounter{table}Table \thetable: Accuracy of each method.",
        ),
        WHOLE,
    ),
    "a widely set caption": (
        floated(
            r"\refstepcounter{table}TABLE \thetable",
            r"\\[5pt] ACCURACY OF EACH OF THE METHODS" * 4,
            r"\\[12pt]",
            SMALL,
        ),
        WHOLE,
    ),
    "beside prose, over the rule of a footer": (
        r"\noindent\parbox[b]{4.4cm}{"
        + "so it is as we say it is and so on " * 6
        + r"}\hfill\parbox[b]{7.2cm}{\refstepcounter{table}Table \thetable: Accuracy.\\[4pt]"
        + tabular("lccc", rf"\hline {HEAD} \hline {ROWS}").replace("{lccc}", "[b]{lccc}")
        + r"}\par\vskip 5pt\hrule",
        WHOLE,
    ),
    "tall names, centred": (
        floated(
            tabular(
                "l|cc",
                r"Method & \makecell{Amber\\of\\100\\years} & \makecell{Basalt\\of\\old} \\"
                rf"\hline {SCORES}",
            ),
            CAPTION,
        ),
        [["Method", "Amber of 100 years", "Basalt of old"], *SCORED],
    ),
    "a broken word": (
        floated(
            CAPTION,
            tabular(
                "lcc", rf"\toprule Method & Test accu- & Raw \\ & racy & wins \\ \midrule {SCORES}"
            ),
        ),
        [["Method", "Test accuracy", "Raw wins"], *SCORED],
    ),
    "a corner of two lines": (
        floated(
            CAPTION, tabular("lcc", rf"\toprule Our & Acc & F1 \\ Method \\ \midrule {SCORES}")
        ),
        [["Our Method", "Acc", "F1"], *SCORED],
    ),
    "a header under the full rule": (
        floated(
            CAPTION,
            tabular("lcc", rf"\toprule Method & Ax & Bo \\ \midrule & Acc & F1 \\ {SCORES}"),
        ),
        [["Method", "Ax", "Bo"], ["", "Acc", "F1"], *SCORED],
    ),
    "names that touch after a script": (
        floated(
            CAPTION,
            tabular(
                r"lc@{\hspace{0.6pt}}c",
                r"\toprule Method & D$_\mathrm{shown}$ & D$_\mathrm{trained}$ \\ \midrule"
                + f" {SCORES}",
            ),
        ),
        [["Method", "D_{shown}", "D_{trained}"], *SCORED],
    ),
    "a space in an exponent": (
        floated(CAPTION, SMALL.replace("82.9", r"8.29E$-$\hspace{0.5em}01")),
        [HEADER, ["Ash", "8.29E−01", "70.3", "93.8"], *BODY[1:]],
    ),
    "headings set flush left": (
        floated(
            CAPTION,
            tabular(
                "lllll",
                r"\toprule & Ash & Elm & Ash & Elm \\ Size & Amber & & Basalt \\ \midrule"
                r" S & 1.5 & 2.5 & 3.5 & 4.5 \\ L & 1.6 & 2.6 & 3.6 & 4.6 \\"
                r" & Chalk & & Flint \\ \midrule S & 5.5 & 6.5 & 7.5 & 8.5 \\ \bottomrule",
            ),
        ),
        [
            ["", "Ash", "Elm", "Ash", "Elm"],
            ["Size", "Amber", "Amber", "Basalt", "Basalt"],
            ["S", "1.5", "2.5", "3.5", "4.5"],
            ["L", "1.6", "2.6", "3.6", "4.6"],
            ["", "Chalk", "Chalk", "Flint", "Flint"],
            ["S", "5.5", "6.5", "7.5", "8.5"],
        ],
    ),
}
for name, rows in {
    "equal groups and a last row": [
        ["Set", "Kind", "Ash"],
        *[row for n in "123" for row in (["f" + n, "Mean", n + ".5"], ["", "SD", "0." + n])],
        ["All", "Rank", "1.2"],
    ],
    "sparse scores": [
        ["Set", "Ash", "Elm", "Tie"],
        ["North", "23.3", "", "13.1"],
        ["", "18.7", "", "12.0"],
        ["", "7.6", "", "10.4"],
        ["", "", "41.2", "26.4"],
    ],
}.items():
    head, *lines = (" & ".join(row) + r"\\" for row in rows)
    body = rf"\toprule {head} \midrule {' '.join(lines)} \bottomrule"
    ONE_PAGE_EACH[name] = (floated(CAPTION, tabular("l" * len(rows[0]), body)), rows)


@pytest.fixture(scope="module")
def read_tex(program, tmp_path_factory):
    """Compiles a paper of one column, and gives its tables."""

    def read(body):
        folder = tmp_path_factory.mktemp("pdf")
        (folder / "paper.tex").write_text(
            r"\documentclass{article}\usepackage{booktabs,makecell}"
            rf"\begin{{document}}{body}\end{{document}}"
        )
        command = [program("pdflatex"), "-interaction=batchmode", "-halt-on-error", "paper.tex"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return pdf.read_pdf((folder / "paper.pdf").read_bytes())

    return read


@pytest.fixture(scope="module")
def page_grids(read_tex):
    grids = read_tex(
        "".join(rf"{tex}\par\vfill {PROSE * 2}\clearpage " for tex, _ in ONE_PAGE_EACH.values())
    )
    return {list(ONE_PAGE_EACH)[int(grid.number) - 1]: grid for grid in grids}


def texts(grid):
    return [[re.sub("[\ue000-\ue003]", "", cell) for cell in row] for row in grid.cells]


def messages(grid):
    return " ".join(note.message for note in grid.notes)


@pytest.mark.parametrize("name", ONE_PAGE_EACH)
def test_a_table_is_found_whole_and_without_a_warning(page_grids, name):
    assert texts(page_grids[name]) == ONE_PAGE_EACH[name][1]
    assert not page_grids[name].notes


def test_captions_and_headers_are_read_to_their_ends(page_grids):
    assert page_grids["a caption in the margin"].title == "Accuracy of each of the methods"
    assert page_grids["a widely set caption"].title.count("ACCURACY") == 4
    assert page_grids["a header under the full rule"].header_rows == 2


def test_a_series_of_tables_gets_its_initial_beside_the_papers_own(read_tex):
    series = r"\setcounter{table}{0}\renewcommand\tablename{Extended Data Table}"
    extended = floated(series, CAPTION, SMALL)
    assert [(g.number, g.name) for g in read_tex(extended)] == [("1", "Extended Data Table 1")]
    both = read_tex(floated(CAPTION, SMALL) + PROSE + extended)
    assert [(grid.number, grid.notes) for grid in both] == [("1", []), ("E1", [])]


def test_a_table_keeps_its_rules_under_a_slightly_narrower_one(read_tex):
    body = r"RULE Method & Ax & Bo \\ RULE Ash & 82 & 70 \\ \cline{2-3} Elm & 83 & 71 \\ RULE"
    rules = (r"\cmidrule(l{2pt}){1-3}", r"\hline")
    tables = (floated(CAPTION, tabular("lcc", body.replace("RULE", rule))) for rule in rules)
    assert [grid.header_rows for grid in read_tex(PROSE.join(tables))] == [1, 1]


def test_rows_beyond_a_wide_blank_get_a_warning(read_tex):
    (grid,) = read_tex(floated(CAPTION, tabular("lccc", GAPPED.replace("GAP", r"\\ \\"))))
    assert texts(grid) == WHOLE
    assert "line up with its own" in messages(grid)


def test_scores_beyond_the_ends_of_the_rules_get_a_warning(read_tex):
    rule = r"\cline{1-3}"
    body = rf"{rule} {HEAD} {rule} {ROWS} {rule}"
    (grid,) = read_tex(floated(tabular("lccc", body), CAPTION))
    assert "line up with its own" in messages(grid)


def test_an_unlike_table_under_the_same_caption_is_not_joined(read_tex):
    other = tabular("lccc", PLAIN.replace("Ash", "Elm").replace("Amber", "Ombre"))
    (grid,) = read_tex(floated(CAPTION, SMALL, r"\\[9pt]", other))
    assert texts(grid) == WHOLE
    assert "further tables" in messages(grid)


def test_tables_that_may_belong_to_other_captions_get_a_warning(read_tex):
    grids = read_tex(floated(PICTURE, CAPTION, SMALL, CAPTION, SMALL, CAPTION))
    assert len(grids) == 2
    assert all("may be those of Table" in messages(grid) for grid in grids)


def test_a_continued_table_without_its_beginning_gets_a_warning(read_tex):
    (grid,) = read_tex(floated(r"\caption{(continued)}", SMALL))
    assert "beginning was not found" in messages(grid)


def test_a_caption_is_sought_in_text_that_has_no_line_ends():
    sideways = "A running head Table 2 Accuracy." + " Ash 82.9 70.3" * 50
    assert pdf._pages_with_tables(["Table 1: Sizes.", "As Table 2 shows.", sideways]) == [1, 3]


def test_the_tables_are_listed_by_caption(paper):
    with pytest.raises(cs.InputError, match="There are 32 tables") as error:
        cs.read(paper)
    assert '2. "Table 2"; Accuracy of each method.' in str(error.value)
    assert re.findall(r"(?m)^  (\d+)\.", str(error.value)) == [str(n) for n in range(1, 31)]


def test_a_paper_is_audited_with_its_bold_type(paper):
    audit = cs.audit(paper, table=1, claim="Ours")
    assert "3 bold cells" in audit.report()
    assert "Table 1 on page" in audit.report()


def drawn(draw):
    figure, ax = plt.subplots()
    ax.set_axis_off()
    draw(ax)
    figure.savefig(content := io.BytesIO(), format="pdf")
    return content.getvalue()


def test_a_scan_is_refused():
    with pytest.raises(cs.InputError, match="it is a scan"):
        cs.read(drawn(lambda ax: ax.imshow([[0, 1], [1, 0]])))


def test_a_pdf_of_prose_has_no_table():
    with pytest.raises(cs.InputError, match="No table was found in the PDF"):
        cs.read(drawn(lambda ax: ax.text(0, 0, "Table 1: A caption, and nothing under it.")))


def test_a_pdf_that_is_cut_short_is_called_damaged(compiled):
    with pytest.raises(cs.InputError, match="damaged"):
        cs.read(compiled[0].read_bytes()[:2000])


@pytest.mark.parametrize(
    ("limit", "what"),
    [
        ("MOST_PDF_PAGES", "pages"),
        ("MOST_PDF_BYTES", "bytes of PDF"),
        ("MOST_PAGE_CHARACTERS", "characters on a page"),
    ],
)
def test_limits_are_stated(compiled, monkeypatch, limit, what):
    monkeypatch.setattr(pdf, limit, 2)
    with pytest.raises(cs.InputError, match=re.escape(f"more than 2 {what}")):
        cs.read(compiled[0], table=1)
