"""Headers of several rows, and cells, as papers set them."""

import pytest

import compstat as cs
from compstat.io.cells.parse import Kind, kind_of
from tests.io.layout.test_row_names import paper

pytestmark = pytest.mark.filterwarnings("ignore::compstat.CompstatWarning")


def latex(*rows):
    return "\\begin{tabular}{llll}\n" + " \\\\\n".join(rows) + " \\\\\n\\end{tabular}"


def test_the_second_row_may_repeat_the_headers_of_the_names():
    rows = "ash | VGG | .73 | .79 | .85", "elm | VGG | .82 | .87 | .88"
    header = "Method | Backbone | Cora | Cora | PPI", "Method | Backbone | F1 | AUC | F1"
    scores = cs.read(paper(*header, *rows))
    assert (scores.datasets, scores.metrics) == (("Cora", "PPI"), ("F1", "AUC"))


def test_a_group_may_be_named_over_its_middle_column():
    header = " | | CIFAR-10 | | | SVHN | ", " | 40 | 250 | 4000 | 400 | 2500 | 10000"
    rows = (f"{name} | 25.6 | 53.7 | 86.8 | 13.0 | 41.2 | 63.3" for name in ("ash", "elm"))
    frame = cs.read(paper(*header, *rows)).tidy()
    assert list(frame["dataset"][frame["model"] == "ash"]) == ["CIFAR-10"] * 3 + ["SVHN"] * 3


def test_a_row_of_groups_may_stop_short():
    head = r"Setup & \multicolumn{2}{c}{Cora}", r"\hline Method & Acc & F1 & Params"
    scores = cs.read(latex(*head, "ash & 7.1 & 6.2 & 5M", "elm & 7.4 & 6.0 & 9M"))
    assert (scores.datasets, scores.metrics) == (("Cora",), ("Acc", "F1"))


def test_the_headers_of_the_names_may_have_more_lines():
    head = r"Method & Labels & \multicolumn{2}{c}{AP}", "& 2D", "& boxes & Easy & Hard"
    scores = cs.read(latex(*head, "ash & few & 74.5 & 57.5", "elm & all & 80.7 & 73.6"))
    assert (scores.models, scores.datasets) == (("ash", "elm"), ("Easy", "Hard"))


def test_a_setting_over_all_the_scores_is_no_dataset():
    head = r"& \multicolumn{3}{c}{Initial size}", "Method & 10 & 20 & 50"
    text = latex(*head, r"\hline ash & 40.9 & 41.2 & 44.2", "elm & 45.0 & 49.0 & 61.4")
    scores = cs.read(text, roles={"header 2": "label"})
    assert (scores.datasets, len(scores.tidy())) == (("data",), 6)


def test_a_control_space_may_end_a_cell():
    text = latex(r"Data & \textsc{Ash}\ & Elm", "x & 7.1 & 6.2", "y & 7.4 & 6.0")
    assert cs.read(text).models == ("Ash", "Elm")


def test_names_of_periods_are_no_numbers():
    assert {kind_of(name) for name in ("15-min", "1-hour", "6-hr")} == {Kind.TEXT}
    assert {kind_of(cell) for cell in ("15 min", "4.9 hr", "2.1e-3-")} == {Kind.NUMBER}


def test_a_score_may_say_when_it_was_reached():
    rows = "ash | 0.67 @ iter 20", "elm | 0.83 @ 15k"
    assert list(cs.read(paper("Model | Accuracy", *rows)).tidy()["value"]) == [0.67, 0.83]


def test_a_letter_among_rough_scores_is_a_missing_one():
    rows = [f"{name} | N | N | ~650" for name in ("Ant", "Humanoid", "Swimmer")]
    rows += ["Hopper | ~2300 | ~2330 | ~1850", "Walker | ~4000 | ~3460 | ~1230"]
    assert cs.read(paper("Environment | ash | elm | oak", *rows)).models == ("ash", "elm", "oak")


def test_a_header_may_name_the_training_scores_in_brackets():
    rows = "ash | 3.58 (3.57)", "elm | 3.03 (2.90)"
    assert list(
        cs.read(paper("Model | NLL Test (Train)", *rows)).tidy()["value"].sort_values()
    ) == [*(2.9, 3.03, 3.57, 3.58)]
