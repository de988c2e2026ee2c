"""A direction that no name gives is taken from the table, and only where its evidence agrees."""

import pandas as pd
import pytest

import compstat as cs
from tests.io.layout.test_row_names import paper

pytestmark = pytest.mark.filterwarnings("ignore::compstat.CompstatWarning")

ROWS = [(11, 25, 31, 33), (42, 47, 58, 59), (23, 38, 29, 41), (34, 39, 51, 52)]


def table(caption="", marked=(), mark=r"\textbf", names=("one", "two", "three", "four"), add=0):
    """Ash is always the least and Dale the greatest; ``marked`` is a column for each row."""
    lines = [r"Dataset & Ash & Birch & Cedar & Dale \\"]
    for row, (name, values) in enumerate(zip(names, ROWS, strict=True)):
        cells = [f"{value + add}.5" for value in values]
        for at in marked[row : row + 1]:
            cells[at] = f"{mark}{{{cells[at]}}}"
        lines.append(" & ".join([name, *cells]) + r" \\")
    body = "\n".join([r"\begin{tabular}{lcccc}", *lines, r"\end{tabular}"])
    return rf"\begin{{table}}\caption{{{caption}}}{body}\end{{table}}"


def by_metric(caption):
    body = r"Method & F1 & QX \\ Ash & 0.81 & 3.1 \\ Birch & 0.84 & 2.5 \\ Cedar & 0.79 & 4.2 \\"
    body = rf"\begin{{tabular}}{{lcc}}{body}\end{{tabular}}"
    return rf"\begin{{table}}\caption{{{caption}}}{body}\end{{table}}"


def said(result):
    return [note.message for note in result.notes if note.code == "direction-assumed"]


@pytest.mark.parametrize(
    ("source", "better", "reason"),
    [
        (table(marked=(0, 0, 0, 0)), "lower", "bold type"),
        (table(marked=(3, 3, 3, 3)), "higher", "bold type"),
        (table(marked=(0, 0, 0, 0), mark=r"\underline"), "lower", "bold type"),
        (table("Four problems. Values are mean error over 30 runs."), "lower", "mentions"),
        (table("Four tasks. We list standardised RMSEs."), "lower", "mentions"),
        (table("Four graphs, and the solving time on each."), "lower", "mentions"),
        (table("Four series. To assess accuracy, we use the relMSE."), "lower", "mentions"),
        (
            table(names=("MNIST", "b", "c", "d"), add=-10)
            .replace("15.5", "2.5")
            .replace("21.5", "3.5"),
            "lower",
            "benchmarks",
        ),
        (table("Four tasks (Micro-F1)."), "higher", "mentions"),
        (table(names=("F1", "F2", "F3", "F4")).replace("11.5", "1e-8"), "lower", "benchmarks"),
        (table(names=("berlin52", "eil76", "kroA100", "st70")), "lower", "benchmarks"),
        (table("Four test sets of speech recognition."), "lower", "benchmarks"),
        (table().replace("Ash", "DLinear").replace("Dale", "PatchTST"), "lower", "benchmarks"),
        (table("Vier Aufgaben, mit dem Fehler je Modell."), "lower", "mentions"),
        (by_metric("Results. For QX, smaller is better."), "lower", "caption says"),
        (by_metric("We report F1 and the quantisation error (QX)."), "lower", "caption says"),
        (by_metric("Results. QX denotes the mean reward."), "higher", "caption says"),
    ],
)
def test_the_table_shows_a_direction_and_a_note_says_how(source, better, reason):
    scores = cs.read(source)
    assert scores.better[scores.metrics[-1]] == better
    (message,) = said(scores)
    assert reason in message


@pytest.mark.parametrize(
    "source",
    [
        table(marked=(0, 0, 0, 3)),
        table(marked=(0, 0, 1, 1)),  # bold for "ours", whatever its score
        table("Four tasks. We report the test error.", marked=(3, 3, 3, 3)),
        table("Four tasks, with standard errors."),
        table("Four tasks. All were trained with MSE."),
        table("Four tasks. Improvement in RMSE."),
        table("Four tasks. An error analysis."),
        table("Four tasks. Results and errors.", add=40),
        table("Four series, by forecast accuracy.", add=40),
        table(names=("F1", "F2", "F3", "F4")),
        table(names=("MNIST", "b", "c", "d")),
        table("Four tasks, with the running time of each model.", add=40),
        by_metric("Results. We report F1.").replace("QX", "Toxicity score"),
        by_metric("Results. Lower is better."),  # but not for F1
        by_metric("Results. Higher is better, except for QX."),
    ],
)
def test_thin_or_conflicting_evidence_leaves_the_direction_unknown(source):
    scores = cs.read(source)
    assert scores.metrics[-1] not in scores.better
    assert not said(scores)


def runs(**offsets):
    """Statistics of runs in a tidy frame, each a fixed amount from the mean."""
    rows = [
        (dataset, model, statistic, value + offset)
        for dataset, values in zip("wxyz", ROWS, strict=True)
        for model, value in zip("abcd", values, strict=True)
        for statistic, offset in offsets.items()
    ]
    return pd.DataFrame(rows, columns=["dataset", "model", "metric", "value"])


@pytest.mark.parametrize(("offset", "better"), [(-2, "lower"), (2, "higher")])
def test_the_best_runs_lie_on_the_better_side_of_the_mean(offset, better):
    scores = cs.read(runs(Best=offset, Mean=0, Worst=-offset))
    assert scores.better == dict.fromkeys(["Best", "Mean", "Worst"], better)
    assert "best runs" in said(scores)[0]


def test_only_statistics_of_one_quantity_are_held_against_each_other():
    scores = cs.read(runs(**{"Best fitness": -2, "Mean fitness": 0, "Mean size": -9}))
    assert scores.better == {"Best fitness": "lower", "Mean fitness": "lower"}


@pytest.mark.parametrize(("sign", "better"), [(1, "lower"), (-1, "higher")])
def test_an_objective_is_better_where_its_gap_is_smaller(sign, better):
    frame = runs(Objective=0, Gap=0)
    is_objective = frame["metric"] == "Objective"
    frame.loc[is_objective, "value"] = 100 + sign * frame["value"]
    assert cs.read(frame).better["Objective"] == better
    frame.loc[0, "value"] += sign * 90
    assert "Objective" not in cs.read(frame).better


@pytest.mark.parametrize(
    ("name", "beside", "better"),
    [
        ("Width", "Coverage", "lower"),
        ("Width", "RMSE", None),
        ("Vehicles", "Distance", "lower"),
        ("Vehicles", "mAP", None),
        ("ND", "IGD", "higher"),
        ("ND", "RMSE", "lower"),
        ("Missed beats", "F1", "lower"),
        ("Offset (mm)", "F1", "lower"),
        ("Failures found", "F1", None),
        ("Hallucination F1", "RMSE", "higher"),
        ("Δ collisions", "F1", None),
    ],
)
def test_a_word_in_a_name_or_a_metric_beside_it_suggests_a_direction(name, beside, better):
    assert cs.read(runs(**{name: 0, beside: 1})).better.get(name) == better


def test_one_bold_cell_among_many_rows_gives_no_direction():
    assert cs.read(table(marked=(3,))).better == {}
    assert cs.read(table("Four tasks. We report the error.", marked=(3,))).better == {
        "score": "lower"
    }


def test_the_first_header_may_name_the_metric_for_all():
    frame = runs(score=0).drop(columns="metric").replace({"dataset": {"w": "Clean MSE"}})
    assert list(cs.read(frame.rename(columns={"value": "score"})).better.values()) == ["lower"]


@pytest.mark.parametrize(
    ("caption", "better"),
    [
        ("Relative change over the base; positive values mean improvement.", "higher"),
        ("Gains over the base (higher is better).", "higher"),
        ("Results. Positive values mean improvement.", "lower"),
        ("Changes in MAE (higher is better).", "lower"),
    ],
)
def test_a_caption_may_say_that_the_cells_hold_gains_in_the_metrics(caption, better):
    source = by_metric(caption).replace("F1", "MSE").replace("QX", "MAE")
    scores = cs.read(source)
    assert scores.better["MSE"] == better
    assert ("unusual-direction" in {note.code for note in scores.notes}) == (better == "higher")
    assert cs.read(source, better="lower").better["MSE"] == "lower"


@pytest.mark.parametrize(
    "statement", ["値が小さいほど良い", "낮을수록 좋다", "plus bas est meilleur"]
)
def test_a_direction_is_stated_in_other_languages(statement):
    assert cs.read(table(statement)).better == {"score": "lower"}


def test_printed_ranks_show_the_direction():
    text = "Model,a,b,c,Rank\nash,1.5,2.5,3.5,1\nelm,2.5,3.1,4.2,2\nyew,3.5,4.5,4.9,3\n"
    assert cs.read(text).better == {"score": "lower"}


def test_a_frame_of_known_benchmarks_is_a_guess_that_is_warned_of():
    frame = pd.DataFrame(ROWS, ["ETTh1", "ETTh2", "ETTm1", "Weather"], list("abcd")) / 100
    with pytest.warns(cs.CompstatWarning, match="usual on these benchmarks"):
        assert cs.compare(frame).models["model"][0] == "a"


def test_marks_outrank_only_a_name_with_other_meanings():
    source = table(marked=(3, 3, 3, 3))
    assert cs.read(source, metric="MR").better == {"MR": "higher"}
    assert cs.read(source, metric="RMSE").better == {"RMSE": "lower"}


def test_a_caption_shows_that_top_5_is_an_error():
    assert (
        cs.read(table("Four tasks. We give error rates."), metric="Top-5").better["Top-5"]
        == "lower"
    )
    assert cs.read(table("Four tasks."), metric="Top-5").better["Top-5"] == "higher"


def test_an_arrow_against_the_name_is_doubted():
    assert cs.read(table(marked=(3, 3, 3, 3)), metric="AUC ↓").better["AUC ↓"] == "higher"
    scores = cs.read(table(), metric="AUC ↓")
    assert scores.better["AUC ↓"] == "lower"
    assert "unusual-direction" in {note.code for note in scores.notes}
    assert "unusual-direction" not in {note.code for note in cs.read(scores, better="higher").notes}


def test_an_inferred_direction_yields_to_what_is_said_later():
    scores = cs.read(table(marked=(0, 0, 0, 0)))
    for later in ({"better": "higher"}, {"metric": "accuracy"}):
        assert not said(cs.read(scores, **later))
        found = cs.compare(scores, **later)
        assert (found.models["model"][0], said(found)) == ("Dale", [])


def test_it_stays_an_inference_when_filtered_saved_or_analysed(tmp_path):
    scores = cs.read(table("Four problems. Values are mean error."))
    cs.save(scores, tmp_path / "scores.zip")
    later = [
        cs.read(scores, where={"dataset": ["one", "two"]}),
        cs.load(tmp_path / "scores.zip"),
        cs.compare(cs.load(tmp_path / "scores.zip")),
        cs.estimate(scores),
        cs.audit(scores, claim="Ash"),
    ]
    assert [said(result) for result in later] == [said(scores)] * len(later)


def test_the_audit_does_not_hold_bold_type_to_a_direction_that_it_gave():
    def on_bold(source, **stated):
        found = cs.audit(cs.read(source), **stated).findings
        return {finding.code for finding in found if finding.code.startswith("bold")}

    assert on_bold(table(marked=(0, 0, 0, 0))) == set()
    assert on_bold(table(marked=(0, 0, 0, 0)), better="higher") != set()


@pytest.mark.parametrize("name", ["ATE", "L1", "Acc (mm)"])
def test_a_name_with_other_meanings_does_not_turn_the_order_in_silence(name):
    frame = pd.DataFrame(ROWS, ["one", "two", "three", "four"], ["Ash", "Birch", "Cedar", "Dale"])

    def warned(data, **arguments):
        notes = cs.compare(data, metric=name, **arguments).notes
        return any(n.code == "direction-assumed" and n.severity == "warning" for n in notes)

    scores = cs.read(frame, metric=name)
    assert scores.better == {name: "lower"}
    assert warned(frame)
    assert warned(scores)
    assert not warned(frame, better="lower")
    assert not warned(cs.read(frame, metric=name, better="lower"))
    assert not warned(table(marked=(0, 0, 0, 0)))


def _printed(header, *rows, caption=""):
    return f"## {caption or 'Results'}\n\n" + paper(header, *rows)


def test_bold_type_against_a_name_is_a_warning_whose_advice_runs():
    rows = "ash | **7.6** | **10.8**", "elm | 3.5 | 6.3", "oak | 2.9 | 5.2"
    text = _printed("Method | Cora | Citeseer", *rows)
    scores = cs.read(text, metric="RMSE")
    (doubt,) = [note for note in scores.notes if note.code == "unusual-direction"]
    assert (scores.better, doubt.severity) == ({"RMSE": "lower"}, "warning")
    assert 'better={"RMSE": "higher"}' in doubt.advice
    for options in ({"metric": "RMSE", "better": {"RMSE": "higher"}}, {"metric": "accuracy"}):
        assert "unusual-direction" not in [note.code for note in cs.read(text, **options).notes]


def test_bold_type_shows_that_one_minus_an_error_is_the_error_of_one_step():
    rows = "ash | 1.11 | 50.5", "elm | 1.06 | 55.6", "oak | **0.85** | **7.5**"
    text = _printed("Model | 1-RMSE | 50-RMSE", *rows)
    assert cs.read(text).better == {"1-RMSE": "lower", "50-RMSE": "lower"}
    assert cs.read(text.replace("*", "")).better == {"50-RMSE": "lower"}


def test_a_corner_called_loss_over_losses_is_no_metric():
    rows = "triplet | 84.1 | 71.2", "circle | 87.4 | 75.0"
    assert not cs.read(_printed("Loss | Market1501 | DukeMTMC", *rows)).better
    rows = "ResNet | 0.41 | 0.32", "VGG | 0.74 | 0.65"
    assert cs.read(_printed("Loss | CIFAR-10 | SVHN", *rows)).better == {"Loss": "lower"}


def test_a_metric_in_a_formula_of_the_caption_is_not_the_tables():
    rows = "ash | 71.8 | 42.3", "elm | 94.3 | 60.4"
    text = _printed("Method | DMU | TA", *rows, caption="Rates on two benchmarks (makespan/UB)")
    assert cs.read(text).metrics == ("score",)


def test_the_statistics_of_one_quantity_share_its_direction():
    header = " | ash | ash | elm | elm", " | Max | Mean | Max | Mean"
    rows = "x | .3 | **.2** | .5 | .4", "y | .7 | .6 | .4 | **.3**", "z | .9 | **.1** | .8 | .5"
    assert cs.read(_printed(*header, *rows)).better == {"Max": "lower", "Mean": "lower"}


def test_a_caption_gives_the_direction_of_columns_named_after_the_data():
    rows = "ash | 60.0 | 57.3", "elm | 159.9 | 152.0"
    text = _printed("Model | Val | Test", *rows, caption="Perplexities of two models")
    assert set(cs.read(text).better.values()) == {"lower"}


def test_a_model_that_is_bold_throughout_says_nothing_against_a_name():
    rows = "ash | 70.1 | 3.1", "elm | 72.4 | 4.0", "Ours | **75.0** | **5.2**"
    scores = cs.read(_printed("Method | Acc | Time", *rows))
    assert not [note for note in scores.notes if note.severity == "warning"]
