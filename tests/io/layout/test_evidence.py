"""Tables whose roles no list of words can give: what they show has to be weighed."""

import ast
import re
from pathlib import Path

import pandas as pd
import pytest

import compstat as cs

TABLES = Path(__file__).parent / "tables"
TREES = ("Ash", "Birch", "Cedar")
ROCKS = ("Amber", "Basalt", "Chalk")
NUMBERS = "\n| ash | 61.2 | 70.4 | 55.0 |\n| elm | 63.5 | 69.1 | 58.3 |\n"


def note(scores, code):
    return next(note for note in scores.notes if note.code == code)


def advised_roles(text):
    return [ast.literal_eval(found) for found in re.findall(r"roles=(\{[^}]*\})", text)]


def markdown(header, rows=NUMBERS):
    return f"| {header} |\n|{'---|' * (header.count('|') + 1)}{rows}"


@pytest.mark.parametrize(
    ("file", "models", "datasets", "metrics", "n_scores"),
    [
        ("cost_column_as_dataset.tex", ("Ash", "Birch", "Ours"), ROCKS, ("score",), 9),
        ("descriptor_columns_as_models.csv", TREES, 4, ("score",), 12),
        ("improvement_row_as_dataset.tex", 3, ROCKS[:2], ("MSE", "MAE"), 24),
        ("pandas_axis_names.tex", TREES, ("1", "2", "3", "4"), ("score",), 12),
        ("unknown_metrics_as_datasets.tex", 3, 1, ("AR", "CR", "LA"), 9),
        ("bold_beats_known_names.tex", ("Fern", "Gorse", "Heath", "Ivy"), 3, ("score",), 12),
        (
            "name_over_two_header_rows.tex",
            3,
            ("Amber", "Basalt Hard", "Live Bench", "Chalk"),
            ("pass@1", "cons@8", "rating"),
            15,
        ),
        ("two_scores_in_a_cell.md", 2, ("Amber m", "Amber mm", "Basalt", "Chalk"), 1, 8),
        ("plus_approx_minus_row.tex", ("Ash", "Birch", "Fern"), 3, 1, 9),
        ("camelcase_long.csv", ("Ash", "Fern"), ("P1", "P2"), ("IGD",), 8),
        ("macros_in_names.tex", ("Ash", "Fern"), ROCKS, 1, 6),
        ("pasted_two_level_header.txt", 3, ROCKS[:2], ("Accuracy", "Recall"), 12),
        ("corner_says_metric.md", ("Fern", "Ash"), ROCKS[:2], ("MSE", "MAE"), 16),
        ("horizon_without_header.tex", ("Fern", "Ash"), ROCKS[:2], ("MSE", "MAE"), 16),
    ],
)
def test_table_is_read_without_options_or_warnings(file, models, datasets, metrics, n_scores):
    scores = cs.read(TABLES / file)
    found = (scores.models, scores.datasets, scores.metrics)
    for names, expected in zip(found, (models, datasets, metrics), strict=True):
        assert expected in (names, len(names))
    assert scores.tidy()["value"].count() == n_scores
    assert [note.code for note in scores.notes if note.severity == "warning"] == []


def test_caption_says_that_less_is_better():
    assert cs.read(TABLES / "bold_beats_known_names.tex").better == {"score": "lower"}


def test_unnamed_last_row_of_means_is_a_summary():
    with pytest.warns(cs.CompstatWarning):
        scores = cs.read(TABLES / "model_over_unknown_metric.csv")
    assert (scores.models, scores.metrics) == (("Ash", "Fern"), ("WID", "DEV (%)"))
    assert scores.datasets == ("g-01", "g-02", "g-03")
    assert list(scores._summaries["value"]) == [6.33, 0.283, 9, 0]


def test_tallies_and_gains_are_kept_as_summaries():
    tallies = cs.read(TABLES / "plus_approx_minus_row.tex")
    assert tallies._summaries[["kind", "text"]].values.tolist() == [
        ["wins", "1/0/2"],
        ["wins", "0/1/2"],
    ]
    assert list(tallies.tidy()["marks"].dropna()) == ["-", "-", "-", "≈", "+", "-"]
    gains = cs.read("Method,Top-1,Δ\nash,76.7,\nelm,77.0,+0.3\n")
    assert gains.metrics == ("Top-1",)
    assert gains._summaries[["kind", "model", "value"]].values.tolist() == [["gain", "elm", 0.3]]


def test_space_before_an_exponent():
    cell = cs.read(TABLES / "space_before_exponent.md").tidy().iloc[1]
    assert cell[["model", "value", "spread", "marks"]].tolist() == ["Ash", 0.315, 0.011, "+"]


def test_tied_ranks_in_subscripts_are_no_spreads():
    tidy = cs.read(TABLES / "tied_rank_subscripts.tex").tidy()
    assert "spread" not in tidy
    assert list(tidy["printed_rank"][:6]) == [5, 2, 2, 5, 2, 2]


def test_undefined_macros_around_scores_are_named():
    assert r"\first" in note(cs.read(TABLES / "macros_in_names.tex"), "undefined-macros").message


def test_one_odd_cell_is_missing():
    with pytest.warns(cs.CompstatWarning, match='"4.2 MAE" in line 3, column 3'):
        scores = cs.read(TABLES / "one_odd_cell.md")
    assert scores.wide().isna().sum().to_dict() == {"Ash": 1, "Birch": 0, "Ours": 0}
    assert scores.tidy()["reason"][1] == "4.2 MAE"


@pytest.mark.parametrize("file", ["horizon_without_header.tex", "corner_says_metric.md"])
def test_advice_for_a_nameless_label_runs(file):
    with pytest.raises(cs.InputError) as refusal:
        cs.compare(TABLES / file, metric="MSE")
    assert 'where={"name": "96"}' in str(refusal.value)
    assert 'ends in "/ `name`"' in str(refusal.value)
    assert len(cs.read(TABLES / file, metric="MSE", where={"name": "96"}).tidy()) == 4
    averaged = cs.read(TABLES / file, "MSE ~ model | dataset / `name`").wide()
    assert averaged.loc["Amber", "Fern"] == pytest.approx((0.311 + 0.355) / 2)


def test_paper_that_shows_nothing_gets_a_warning_and_a_claim_settles_it():
    text = markdown(" | a | b | c", "\n| ash | 61.2 | 63.4 | 60.0 |\n| elm | 63.5 | 61.1 | 62.3 |")
    with pytest.warns(cs.CompstatWarning, match="does not show where its models are"):
        assert cs.read(text).models == ("a", "b", "c")
    assert cs.read(text, models_in="rows").models == ("ash", "elm")
    findings = cs.audit(text, claim="elm", better="higher").findings
    assert "orientation-guessed" not in {finding.code for finding in findings}


def test_columns_that_may_be_metrics_get_a_warning_whose_advice_runs():
    text = markdown("Method | a | b | c", NUMBERS.replace("55.0", "0.55").replace("58.3", "0.58"))
    with pytest.warns(cs.CompstatWarning, match="taken as datasets, but may be metrics"):
        advice = note(cs.read(text), "roles-guessed").advice
    as_datasets, as_metrics = (cs.read(text, roles=roles) for roles in advised_roles(advice))
    assert as_datasets.datasets == as_metrics.metrics == ("a", "b", "c")


@pytest.mark.filterwarnings("ignore::compstat.CompstatWarning")
@pytest.mark.parametrize(
    ("text", "code", "n_scores"),
    [
        ("dataset,graphs,ash,elm\nx,1500,.91,.82\ny,30,.73,.75\n", "columns-set-aside", 6),
        ("dataset,d,a,b\nx,30,96.1,95.2\ny,45,98.2,97.1\nz,20,94.3,93.3\n", "odd-column", 6),
        ("dataset,ash,elm\nParams,7,13\nx,.91,.82\ny,.73,.75\n", "rows-set-aside", 6),
    ],
)
def test_advice_in_a_note_undoes_what_it_reports(text, code, n_scores):
    first = cs.read(text)
    (roles,) = advised_roles(note(first, code).advice)
    assert len(first.tidy()) != len(cs.read(text, roles=roles).tidy()) == n_scores


@pytest.mark.parametrize(
    "text",
    [
        "dataset,ash,elm\nx,.91,.82\n,.73,.75\ny,.5,.6\n",
        "dataset,ash,elm,\nx,.91,.82,.3\ny,.5,.6,.4\n",
        "p,q,accuracy\nash,x,.91\nelm,x,.82\nash,y,.5\nelm,y,.6\n",
    ],
)
def test_advice_in_a_refusal_reads_the_table(text):
    with pytest.raises(cs.InputError) as refusal:
        cs.read(text)
    (roles,) = advised_roles(str(refusal.value))
    assert cs.read(text, roles=roles).wide().values.tolist() == [[0.91, 0.82], [0.5, 0.6]]


def test_printed_mean_shows_which_columns_are_scores():
    rows = "ash,48.7,50.0,40.0,50.0,60.0\nelm,51.2,52.1,42.3,51.5,62.5\n"
    assert cs.read(f"Method,Origin,Avg,a,b,c\n{rows}").datasets == ("a", "b", "c")


def test_a_mean_that_leaves_out_a_dataset_does_not_hide_it():
    rows = "ash,48.7,40.0,50.0,60.0,50.0\nelm,51.2,42.3,51.5,62.5,52.1\n"
    assert cs.read(f"Method,d,a,b,c,Avg\n{rows}").datasets == ("d", "a", "b", "c")


def test_rows_that_describe_the_models():
    facts = "Optimizer,Adam,Muon\nTotal Params,2.8B,15B\nTraining Tokens,9T,5.7T\n"
    assert cs.read(f"Benchmark,ash,elm\n{facts}x,54.7,70.0\ny,25.0,42.4\n").datasets == ("x", "y")


def test_each_dataset_with_its_own_metric_in_one_header():
    scores = cs.read(markdown("Method | Age Accuracy | Churn AUROC | Retail Accuracy"))
    assert (scores.datasets, scores.metrics) == (("Age", "Churn", "Retail"), ("Accuracy", "AUROC"))
    assert cs.read(markdown("Method | box mAP | mask mAP | Top-1")).datasets == ("data",)
    assert cs.read(markdown("Method | Prec ↑ | Rec ↑ | Gen Top-1")).datasets == ("data",)


def test_a_setting_beside_the_metric_is_a_label():
    scores = cs.read("Method,r%,FID\nash,0,28.8\nelm,10,28.6\n,20,28.7\n")
    assert (scores.models, scores.labels, scores.metrics) == (("ash", "elm"), ("r%",), ("FID",))


def test_spreads_known_only_by_their_suffix_and_size():
    scores = cs.read("dataset,a,ad,b,bd,c,cd\nx,.7,.02,.8,.05,.6,.01\ny,.9,.03,.8,.04,.7,.02\n")
    assert scores.models == ("a", "b", "c")
    assert list(scores.tidy()["spread"][:3]) == [0.02, 0.05, 0.01]


def test_a_row_of_pairs_is_two_rows():
    scores = cs.read("Task,ash,elm\nx (m/mm),87.5/86.9,91.7/91.9\ny,94.8,97.2\nz,90.2,92.0\n")
    assert scores.wide()["ash"].to_dict() == {"x m": 87.5, "x mm": 86.9, "y": 94.8, "z": 90.2}


def test_a_group_name_over_the_middle_of_its_columns():
    head = "Model,,x,,,y,\n,MAE,MAPE,RMSE,MAE,MAPE,RMSE\n"
    scores = cs.read(head + "ash,1.1,2.1,3.1,4.1,5.1,6.1\nelm,1.2,2.2,3.2,4.2,5.2,6.2\n")
    assert scores.wide("MAE")["ash"].to_dict() == {"x": 1.1, "y": 4.1}


def test_a_table_that_goes_on_below_itself():
    first = "Method & x & y \\\\ \\hline\nash & 1.1 & 2.1 \\\\\nelm & 1.2 & 2.2 \\\\\n"
    second = "Method & z & w \\\\ \\hline\nash & 3.1 & 4.1 \\\\\nelm & 3.2 & 4.2 \\\\\n"
    scores = cs.read(f"\\begin{{tabular}}{{lcc}}\n{first}{second}\\end{{tabular}}")
    assert scores.wide()["elm"].to_dict() == {"x": 1.2, "y": 2.2, "z": 3.2, "w": 4.2}
    assert scores.tidy()["cell"].iloc[-1] == "line 7, column 3"


def test_an_ablation_named_by_ticks():
    scores = cs.read("Mix,Crop,Top-1\n,,76.1\n✓,✗,77.0\n✓,✓,77.4\n")
    assert scores.models == ("none", "Mix", "Mix + Crop")


def test_scores_in_a_cell_take_their_names_from_the_lead_in_or_get_a_warning():
    text = markdown(
        "Model | x | y",
        "\n| ash | 65.5 / 84.5 | 70.0 / 87.0 |\n| elm | 66.3 / 85.6 | 70.5 / 87.4 |",
    )
    with pytest.warns(cs.CompstatWarning, match="nothing names them"):
        assert len(cs.read(text).tidy()) == 8
    for named in (f"We report EM / F1.\n\n{text}", text.replace("x | y", "x (EM/F1) | y (EM/F1)")):
        assert cs.read(named).wide("F1")["ash"].to_dict() == {"x": 84.5, "y": 87.0}


def test_datasets_whose_metrics_point_both_ways_get_a_warning():
    text = "Benchmark,ash,elm\nx (BPB),0.72,0.65\ny (EM),37.3,66.7\nz (F1),38.1,67.1\n"
    with pytest.warns(cs.CompstatWarning, match=r'Lower is better on "x \(BPB\)"'):
        (roles,) = advised_roles(note(cs.read(text), "contrary-datasets").advice)
    assert cs.read(text, roles=roles).datasets == ("y (EM)", "z (F1)")


@pytest.mark.parametrize("odd", ["MAE", "AP", "top 5%"])
def test_one_model_named_like_a_metric_does_not_turn_a_frame(odd):
    columns = {odd: [0.1, 0.3, 0.2], "birch": [0.2, 0.4, 0.1], "cedar": [0.3, 0.2, 0.4]}
    scores = cs.read(pd.DataFrame(columns, index=list("ABC")), metric="error")
    assert scores.models == tuple(columns)
    assert not [note for note in scores.notes if note.severity == "warning"]
