"""Printed gains, underlining and +/≈/− counts. The expected figures are worked by hand."""

import pytest

import compstat as cs
from tests.analysis.audit.printed_tables import inconsistencies

GAINS = """\
| Dataset | Ash  | Birch | Ours | {} |
|---|---|---|---|---|
| Amber   | 80.0 | 70.0 | 84.0 | {} |
| Basalt  | 50.0 | 60.0 | 66.0 | {} |
| Chalk   | 40.0 | 35.0 | 43.0 | {} |
| Emery   | 20.0 | 25.0 | 30.0 | {} |
| Flint   | 90.0 | 80.0 | 91.8 | {} |
"""
MARKS = r"""\begin{tabular}{cccc}
 & Ash & Birch & Fern \\ \hline
P1 & $4.10e-03(2.0e-04)-$ & $3.30e-03(1.0e-04)-$ & $1.20e-03(3.0e-05)$ \\
P2 & $7.10e-03(3.0e-04)-$ & $2.90e-03(5.0e-04)\approx$ & $2.80e-03(1.0e-04)$ \\
P3 & $1.10e-03(1.0e-04)+$ & $5.50e-03(4.0e-04)-$ & $2.40e-03(4.0e-05)$ \\ \hline
$+/\approx/-$ & $ASH$ & $BIRCH$ \\
\end{tabular}"""


def found(text, **options):
    audit = cs.audit(text, **options)
    return [(f.code, f.model or f.dataset) for f in inconsistencies(audit)], audit.report()


@pytest.mark.parametrize(
    ("label", "gains"),
    [
        ("Δ", ["+4.0", "+16.0", "+3.0", "+10.0", "+1.8"]),  # over Ash
        ("Improv.", ["5.0%", "10.0%", "7.5%", "20.0%", "2.0%"]),  # over the best baseline
    ],
)
def test_a_gain_is_held_to_the_definition_that_the_others_follow(label, gains):
    findings, report = found(GAINS.format(label, *gains), metric="accuracy")
    assert not findings
    assert "5 printed gains" in report
    wrong = GAINS.format(label, *gains[:2], "12.5", *gains[3:])
    assert found(wrong, metric="accuracy")[0] == [("inconsistent-gain", "Chalk")]


def test_gains_that_follow_no_known_definition_are_left_unchecked():
    findings, report = found(GAINS.format("Δ", 1.1, 2.7, 9.9, 0.3, 7.7), metric="accuracy")
    assert not findings
    assert 'The figures under "Δ" were not checked' in report


def test_gains_beside_the_scores():
    text = (
        "Method,Amber,Basalt,Chalk,Emery\nAsh,80.0,50.0,40.0,20.0\n"
        "Ours,84.0 (+4.0),66.0 (+16.0),39.0 (-1.0),30.0 (+{})\n"
    )
    assert not found(text.format("10.0"), metric="accuracy")[0]
    assert found(text.format("12.0"), metric="accuracy")[0] == [("inconsistent-gain", "Ours")]


@pytest.mark.parametrize(
    ("underlined", "expected"),
    [("BBBB", []), ("BBBA", [("underline-not-second", "Ash")]), ("AAAA", [])],
)
def test_underlining_is_checked_where_it_marks_the_second_best(underlined, expected):
    rows = [
        rf"{name} & \underline{{7{i}.1}} & 8{i}.1 & \textbf{{9{i}.1}} \\"
        if model == "A"
        else rf"{name} & 7{i}.1 & \underline{{8{i}.1}} & \textbf{{9{i}.1}} \\"
        for i, (name, model) in enumerate(
            zip(["Amber", "Basalt", "Chalk", "Emery"], underlined, strict=True)
        )
    ]
    text = "\n".join([r"Dataset & Ash & Birch & Ours \\", *rows])
    assert found(text, metric="accuracy")[0] == expected


@pytest.mark.parametrize(
    ("ash", "birch", "expected"),
    [
        ("1/0/2", "0/1/2", []),
        ("2/0/1", "2/1/0", []),  # from Fern's side
        ("1/0/2", "0/2/1", [("inconsistent-wins", "Birch")]),
    ],
)
def test_counts_of_marks(ash, birch, expected):
    findings, report = found(MARKS.replace("ASH", ash).replace("BIRCH", birch), better="lower")
    assert findings == expected
    assert "2 counts of significance marks" in report


@pytest.mark.parametrize("n_test", [None, 500])
def test_macro_averages_raise_no_alarm(n_test):
    text = "Method,Precision,Recall,F1\nAsh,64.70,59.40,58.90\nOurs,90.25,89.50,89.60\n"
    assert not found(text, n_test=n_test)[0]


def test_the_report_shows_the_role_of_each_row_and_column():
    report = found(GAINS.format("Δ", 4.0, 16.0, 3.0, 10.0, 1.8), metric="accuracy")[1]
    lines = [line.split() for line in report.partition("How the table was read")[2].splitlines()]
    assert ["Role", "dataset", "score", "score", "score", "summary"] in lines
    assert ["line", "5", "score", "Chalk", "40.0", "35.0", "43.0", "3.0"] in lines


def test_a_row_of_mean_gains_over_each_rival():
    # Ours is 50% and 10% below Ash, 20% and 40% below Birch, and so on.
    text = (
        "Dataset,Ours,Ash,Birch,Cedar,Dale\nAmber,1.000,2.000,1.250,4.000,5.000\n"
        "Basalt,9.000,10.000,15.000,12.000,18.000\nImprovement,,30.0%,30.0%,50.0%,{}\n"
    )
    findings, report = found(text.format("65.0%"), metric="MSE")
    assert (findings, "4 printed gains" in report) == ([], True)
    assert found(text.format("75.0%"), metric="MSE")[0] == [("inconsistent-gain", "Dale")]


def test_an_average_gain_may_be_the_mean_of_the_percentages():
    # Over Ash, the five gains average 19.3%, and the mean score gains 12.4%.
    table = GAINS.format("Improv.", "5.0%", "32.0%", "7.5%", "50.0%", "2.0%")
    table += "| Average | 56.0 | 54.0 | 63.0 | {} |\n"
    for printed in ("19.3%", "12.4%"):
        findings, report = found(table.format(printed), metric="accuracy")
        assert (findings, "6 printed gains" in report) == ([], True)
    assert [code for code, _ in found(table.format("25.0%"), metric="accuracy")[0]] == [
        "inconsistent-gain"
    ]
