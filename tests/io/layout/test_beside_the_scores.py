"""Costs, tallies, gains and statistics that papers print beside their scores."""

import pytest

import compstat as cs
from tests.io.layout.test_doubts import warnings_of
from tests.io.layout.test_evidence import advised_roles, note
from tests.io.layout.test_row_names import paper

pytestmark = pytest.mark.filterwarnings("ignore::compstat.CompstatWarning")


def test_a_cost_in_several_units_is_left_out_and_refused_only_if_asked_for():
    text = paper(
        "Model | Acc | FLOPs", "ash | 74.8 | 59.3G", "elm | 73.9 | 56.5", "oak | 76.2 | 9G"
    )
    scores = cs.read(text)
    assert scores.metrics == ("Acc",)
    assert '"FLOPs" was not read' in note(scores, "columns-set-aside").message
    with pytest.raises(cs.InputError, match="different units"):
        cs.read(text, metric="FLOPs")


def test_a_score_in_several_units_is_refused():
    with pytest.raises(cs.InputError, match="different units"):
        cs.read(paper("Model | Acc | RMSE", "ash | 74.8 | 5.3cm", "elm | 73.9 | 56.5mm"))


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("#P", 10.68, 25.77),
        ("Checkpoint MB", 5158.3, 3.4),
        ("compared to base", "-0.92%", "-2.18%"),
        ("Acc_CI95", 0.2, 0.11),
    ],
)
def test_columns_among_metrics_that_are_none(header, first, second):
    rows = f"ash | 81.2 | 70.4 | {first}", f"elm | 82.5 | 71.3 | {second}"
    assert cs.read(paper(f"Method | Acc | F1 | {header}", *rows)).metrics == ("Acc", "F1")


def test_rows_of_single_signs_are_tallies():
    rows = [f"F{n} | {n}.5e-3 | {n}.1e-2" for n in range(1, 7)]
    scores = cs.read(paper("Function | DE | PSO", *rows, "− | 4 | 1", "+ | 1 | 4", "≈ | 1 | 1"))
    assert scores.datasets == ("F1", "F2", "F3", "F4", "F5", "F6")


@pytest.mark.parametrize("header", ["Metric", ""])
def test_a_statistic_that_is_asked_for_is_not_replaced_by_the_means(header):
    rows = [
        f"{name},{row}" for name in "xyz" for row in ("Best,.95,.9", "Mean,.8,.85", "Std,.05,.01")
    ]
    scores = cs.read("\n".join([f"Dataset,{header},ash,elm", *rows]), metric="Best")
    assert scores.wide().to_numpy().tolist() == [[0.95, 0.9]] * 3


def test_a_last_row_of_counts_under_shares_is_a_summary():
    rows = [f"F{n} | .{n}5 | .{n}1 | .9{n}" for n in range(1, 7)]
    text = paper("Function | DE | PSO | GA", *rows, "bprs | 2 | 0 | 4")
    scores = cs.read(text)
    assert len(scores.datasets) == 6
    (roles,) = advised_roles(note(scores, "summary-or-dataset").advice)
    kept = cs.read(text, roles=roles)
    assert (len(kept.datasets), warnings_of(kept)) == (7, [])


def test_a_difference_among_statistics_is_a_gain():
    header = " | DE" * 4 + " | PSO" * 4, " | Min | Max | Mean | Diff" * 2
    rows = [
        f"ZDT{n} | .{n}1 | .{n}9 | .{n}4 | .00{n} | .{n}2 | .{n}8 | .{n}5 | 0" for n in range(1, 7)
    ]
    assert cs.read(paper(*header, *rows)).metrics == ("Min", "Max", "Mean")


def test_names_that_return_under_a_gain_are_gains():
    text = r"""\begin{tabular}{lccccc}
    & \multicolumn{3}{c}{Reach} & \multicolumn{2}{c}{Improvement} \\
    Dataset & ash & elm & oak & ash & elm \\ \hline
    x & 0.40 & 0.50 & 0.80 & 100\% & 60\% \\ y & 0.60 & 0.75 & 0.90 & 50\% & 20\% \\
    \end{tabular}"""
    assert cs.read(text).wide().to_numpy().tolist() == [[0.4, 0.5, 0.8], [0.6, 0.75, 0.9]]


def test_an_average_may_say_of_how_many():
    rows = "ash | 61.0 | 70.4 | 50.0", "elm | 63.5 | 69.1 | 58.3"
    text = paper("Method | Total average (23 datasets) | Cora | Citeseer", *rows)
    assert cs.read(text).datasets == ("Cora", "Citeseer")


def test_a_dataset_that_may_take_in_the_others_is_doubted():
    rows = "All treebanks | 53.6 | 65.8", "Big | 62.0 | 74.1", "Small | 36.7 | 55.0"
    text = paper("Dataset | ash | elm", *rows)
    (roles,) = advised_roles(note(cs.read(text), "summary-or-dataset").advice)
    scores = cs.read(text, roles=roles)
    assert (scores.datasets, warnings_of(scores)) == (("Big", "Small"), [])
    assert not warnings_of(cs.read(text.replace("All treebanks", "All Beauty")))


def test_zeros_are_neither_a_median_nor_a_difference():
    rows = [f"p{n} | 0.00 | 0.00 | 0.00" for n in range(18)]
    rows += ["q | 0.26 | 0.23 | 0.49", "r | 0.31 | 0.52 | 0.17", "s | 0.81 | 0.42 | 0.97"]
    scores = cs.read(paper("Problem | DE | DE_rand | DE_rand_v2", *rows))
    assert (len(scores.datasets), len(scores.models)) == (21, 3)


def test_metrics_may_all_be_called_means():
    header = "model,mean_dir_acc,mean_wall,mean_exposure,mean_edge,beats"
    text = f"{header}\nash,.53,1.10,1.34,.03,.2\nelm,.51,1.30,.90,.05,.4\n"
    assert cs.read(text).metrics == tuple(header.split(",")[1:])


def test_a_slight_doubt_about_a_column_is_told_for_a_paper_only():
    header, rows = (
        "Model | BLEU | METEOR | Zest",
        ["ash | 69.1 | 80.4 | 12", "elm | 28.0 | 70.0 | 9"],
    )
    rows = [row + ".5" for row in rows]
    assert warnings_of(cs.read(paper(header, *rows))) == ["odd-column"]
    assert not warnings_of(cs.read("\n".join([header, *rows]).replace(" | ", ",")))


def test_a_row_that_may_be_a_model_is_set_aside_with_a_warning():
    rows = "Training samples | 0.01 | 0.04", "ash | **0.72** | 0.75", "elm | 0.70 | **0.79**"
    text = paper("Method | Cora | Citeseer", *rows)
    scores = cs.read(text)
    assert note(scores, "rows-set-aside").severity == "warning"
    (roles,) = advised_roles(note(scores, "rows-set-aside").advice)
    assert len(cs.read(text, roles=roles).models) == 3


@pytest.mark.parametrize("remark", ["CI", "+6.0% Improvement"])
def test_a_remark_that_reads_like_a_summary_loses_no_model(remark):
    rows = "ash | plain | .069 | .71", f"elm | {remark} | .065 | .74", "oak | tuned | .061 | .78"
    assert cs.read(paper("Model | Remark | MAE | F1", *rows)).models == ("ash", "elm", "oak")


def test_changes_beside_two_means_are_gains():
    rows = "ash | .568 | .565 | -.003", "elm | .285 | .267 | -.018"
    scores = cs.read(paper("Model | Avg MSE before | Avg MSE after | Δ MSE", *rows))
    assert len(scores.tidy()) == 4


def test_one_short_word_in_a_column_is_no_metric():
    rows = "rec | x | 149.9 | 146.3", "rec | y | 164.6 | 160.5"
    text = "## Mean RMSE of two methods\n\n" + paper("Kind | Dataset | ETS | ARIMA", *rows)
    assert list(cs.read(text).better.values()) == ["lower"]


def test_percentiles_beside_a_mean_are_no_datasets():
    rows = (
        "ash | 2.95 | .01 | 2.91 | 2.93 | 2.97 | 2.98",
        "elm | 2.84 | .01 | 2.80 | 2.82 | 2.85 | 2.88",
    )
    scores = cs.read(paper("Model | mean | std | min | 5% | 95% | max", *rows))
    assert list(scores.tidy()["value"]) == [2.95, 2.84]
