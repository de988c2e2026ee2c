"""What is said around a table stays with it."""

import pytest

from compstat.io.sources import load_table

PIPES = "| Model | A | B |\n|--|--|--|\n| x | 1.1 | 2.1 |\n| y | 1.2 | 2.2 |\n"
HTML = "<table><tr><th>Model<th>A<th>B<tr><td>x<td>1.1<td>2.1</table>\n"
TABULAR = r"\begin{tabular}{lcc} Model & A & B \\ x & 1.1 & 2.1 \\ \end{tabular}"


@pytest.mark.parametrize("table", [PIPES, HTML])
def test_the_lead_in_is_prose_without_code_pictures_or_addresses(table):
    page = "## Results\n\nWe report the\n[RMSE](x.md).\n\n```\nrun --all\n```\n![](a.png)\n\n"
    found = load_table(page + table)
    assert (found.title, found.lead_in) == ("Results", "We report the RMSE.")


@pytest.mark.parametrize(("line", "footer"), [("*Lower* wins.", "Lower wins."), ("Next:", "")])
def test_the_line_under_a_table_is_its_note_unless_it_leads_on(line, footer):
    assert load_table(f"{PIPES}\n{line}\n").footer == footer


@pytest.mark.parametrize(
    "source",
    [
        rf"\caption{{Errors}}\begin{{minipage}}{{3cm}}{TABULAR}\end{{minipage}}",
        rf"\tbl{{Errors}}{{{TABULAR}}}",
        rf"\caption{{Errors}}{TABULAR}\caption{{Times}}{TABULAR}",
        rf"{TABULAR}\caption{{Errors}}{TABULAR}\caption{{Times}}",
    ],
)
def test_a_tabular_finds_its_own_caption(source):
    assert load_table(f"\\begin{{table}}{source}\\end{{table}}\n", 1).title == "Errors"


def test_tablenotes_end_the_caption():
    notes = r"\begin{tablenotes}\item Lower wins.\end{tablenotes}"
    table = load_table(f"\\begin{{table}}{TABULAR}{notes}\\end{{table}}\n")
    assert table.caption.endswith("Lower wins.")
