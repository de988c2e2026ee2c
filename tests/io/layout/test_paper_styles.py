"""Habits of papers and of pivot tables that could pass for something else."""

import pandas as pd
import pytest

import compstat as cs

BODY = "ash,50.1,55.2,60.3,55.2\nelm,40.1,45.2,50.3,45.2\noak,30.1,35.2,40.3,35.2\n"


@pytest.mark.parametrize(
    "names",
    [
        ("North (5-shot)", "South (8-shot)", "East (0-shot)"),
        ("Gaussian noise", "Shot", "Blur"),
    ],
)
def test_datasets_named_like_settings_are_kept(names):
    assert cs.read(f"Method,{','.join(names)},Average\n{BODY}").datasets == names


@pytest.mark.parametrize(
    ("under", "last"),
    [(r"\citeyearpar{a} & (2023)", "Elm"), ("(2021) & (Ours)", "Elm (Ours)"), ("[3] & [4]", "Elm")],
)
def test_citations_under_the_names_are_not_the_names(under, last):
    first, second = under.split(" & ")
    scores = cs.read(rf"""\begin{{tabular}}{{lcccc}}
        Models & \multicolumn{{2}}{{c}}{{Ash}} & \multicolumn{{2}}{{c}}{{Elm}} \\
        & \multicolumn{{2}}{{c}}{{{first}}} & \multicolumn{{2}}{{c}}{{{second}}} \\
        Metric & MSE & MAE & MSE & MAE \\ \midrule
        north & 0.41 & 0.42 & 0.37 & 0.39 \\
        south & 0.21 & 0.22 & 0.17 & 0.19 \\ \end{{tabular}}""")
    assert (scores.models, scores.metrics) == (("Ash", last), ("MSE", "MAE"))


@pytest.mark.parametrize("header", ["{} (EM/F1)", "{} EM / F1"])
def test_two_metrics_a_cell_share_their_dataset(header):
    names = ",".join(map(header.format, ["Far North", "South"]))
    scores = cs.read(f"Method,{names}\nash,80.8/88.5,52.1/66.0\nelm,82.1/89.9,54.0/68.1\n")
    assert (scores.datasets, scores.metrics) == (("Far North", "South"), ("EM", "F1"))
    assert list(scores.tidy()["value"][:4]) == [80.8, 88.5, 52.1, 66.0]


def test_averages_of_groups_are_not_datasets():
    rows = "x,85.0,86.0\ny,70.0,72.0\nSmall avg.,77.5,79.0\nz,90.0,91.0\nw,80.0,81.0\n"
    text = f"Dataset,ash,elm\n{rows}Large total,170.0,172.0\nv,60.0,61.0\n"
    assert cs.read(text).datasets == ("x", "y", "z", "w", "v")


def test_a_model_named_like_an_average_is_a_model():
    scores = cs.read("Dataset,ash,elm,Moving Average\nx,8.5,8.6,1.1\ny,7.0,7.2,1.2\n")
    assert len(scores.models) == 3


def test_rows_of_gains_are_not_models():
    gains = "vs. best,+1.0,+1.1,+1.2,+1.1\nRel. Imp.,1.2%,1.4%,1.3%,1.3%\n"
    assert cs.read(f"Method,a,b,c,Avg\n{BODY}{gains}").models == ("ash", "elm", "oak")


@pytest.fixture
def runs():
    index = pd.MultiIndex.from_product([["x", "y", "z"], ["ash", "elm"], range(3)])
    frame = index.to_frame(index=False, name=["dataset", "model", "seed"])
    return frame.assign(acc=[0.6 + i * 7 % 19 / 100 for i in range(18)])


@pytest.mark.parametrize("margin", ["All", "Grand Total"])
def test_the_margins_of_a_pivot_table_are_set_aside(runs, margin):
    pivot = runs.pivot_table("acc", "dataset", "model", margins=True, margins_name=margin)
    scores = cs.read(pivot.to_csv())
    assert (scores.models, scores.datasets) == (("ash", "elm"), ("x", "y", "z"))


def test_a_description_by_pandas_gives_its_means(runs):
    described = runs.groupby(["dataset", "model"])["acc"].describe()
    tidy = cs.read(described.to_csv()).tidy()
    assert list(tidy["value"]) == pytest.approx(list(described["mean"]))
    assert list(tidy["spread"]) == pytest.approx(list(described["std"]))


def test_columns_that_point_both_ways_are_not_pooled():
    scores = cs.read(f"Method,Abs Rel ↓,Sq Rel ↓,δ<1.25 ↑,δ<1.56 ↑\n{BODY}")
    assert list(scores.better.values()) == ["lower", "lower", "higher", "higher"]
    scores = cs.read(f"Method,Wiki ↓,North,South,East\n{BODY}")
    assert scores.datasets == ("North", "South", "East")
    assert "columns-set-aside" in {note.code for note in scores.notes}


def test_an_arrow_on_every_dataset_gives_the_direction():
    assert cs.read(f"Method,a ↓,b ↓,c ↓,Avg\n{BODY}").better == {"score": "lower"}


def test_the_argument_of_an_unknown_macro_does_not_run_into_the_score():
    with pytest.warns(cs.CompstatWarning, match="is not one score"):
        cs.read("Dataset,ash,elm\nx,9.5,\\shade{0.4}11.5\ny,8.5,10.5\n")


def test_costs_and_settings_of_a_model_are_not_datasets():
    rows = "".join(
        f"{name},{bits},{fps},{rest}\n"
        for (name, rest), bits, fps in zip(
            (line.split(",", 1) for line in BODY.split()),
            (4.25, 4.1, 3.5),
            (30.5, 28.1, 45.2),
            strict=True,
        )
    )
    assert cs.read(f"Method,Bits,FPS,a,b,c,Avg\n{rows}").datasets == ("a", "b", "c")


def test_facts_about_the_datasets_are_not_models():
    facts = "Hom. level,0.11,0.21,0.81,\nNodes,183,251,2708,\n"
    assert cs.read(f"Method,a,b,c,Avg\n{facts}{BODY}").models == ("ash", "elm", "oak")


def test_an_addition_to_several_methods_takes_their_names():
    scores = cs.read("Method,a,b\nash,6.1,5.2\n+ Ours,6.2,5.3\nelm,6.5,5.4\n+ Ours,6.6,5.6\n")
    assert scores.models == ("ash", "ash + Ours", "elm", "elm + Ours")


def test_a_caption_may_open_with_comparison_of():
    scores = cs.read(f"Table 2: Comparison of test error rates (%)\nMethod,a,b,c,Avg\n{BODY}")
    assert scores.better == {"test error": "lower"}


def test_as_many_costs_as_datasets_do_not_make_the_datasets_metrics():
    rows = "ash,30.5,17.6,11.2,77.1,70.2,69.3\nelm,28.1,18.1,10.1,78.4,71.5,70.6\n"
    assert cs.read(f"Method,FPS,GFLOPs,Mem. (GB),a,b,c\n{rows}").datasets == ("a", "b", "c")


def test_a_word_in_place_of_the_first_score_makes_no_second_header():
    long = "dataset,model,auc\niris,svm,{}\nwine,svm,0.9\niris,tree,0.8\nwine,tree,0.7\n"
    scores = cs.read(long.format("crashed"))
    assert (scores.datasets, scores.tidy()["reason"][0]) == (("iris", "wine"), "crashed")
    with pytest.warns(cs.CompstatWarning, match="line 2, column 3 is not one score"):
        cs.read(long.format("about 0.7"))


def test_names_beside_the_middle_of_their_rows():
    rows = ",ash,.81\nx,elm,.82\n,oak,.83\n,ash,.71\ny,elm,.72\n,oak,.73\n"
    assert cs.read(f"Dataset,Model,Acc\n{rows}").wide()["ash"].to_dict() == {"x": 0.81, "y": 0.71}


def test_sections_of_a_table_that_stands_on_one_line():
    parts = r"\multicolumn{2}{c}{%s}\\ ash & 0.%d1\\ elm & 0.%d2\\ "
    body = parts % ("Accuracy", 8, 8) + parts % ("ECE", 1, 1)
    scores = cs.read(rf"\begin{{tabular}}{{lc}} Method & Cora\\ \hline {body}\end{{tabular}}")
    assert scores.wide("ECE").values.tolist() == [[0.11, 0.12]]


def test_a_table_that_goes_on_under_new_groups():
    panel = (
        r"& \multicolumn{2}{c}{%s} & \multicolumn{2}{c}{%s}\\ Method & MAE & MSE & MAE & MSE\\"
        r"\hline ash & %d.1 & 1.2 & 1.3 & 1.4\\ elm & 2.1 & 2.2 & 2.3 & 2.4\\"
    )
    body = panel % ("w", "x", 1) + panel % ("y", "z", 3)
    scores = cs.read(rf"\begin{{tabular}}{{lcccc}}{body}\end{{tabular}}")
    assert scores.wide("MAE")["ash"].to_dict() == {"w": 1.1, "x": 1.3, "y": 3.1, "z": 1.3}


def test_a_gain_after_a_score_and_a_total_under_a_long_table():
    text = "dataset,model,auc\nx,ash,.81\nx,elm,.83 +.02\ny,ash,.7\ny,elm,.6\nTotal,,2.94\n"
    assert list(cs.read(text).tidy()["value"]) == [0.81, 0.83, 0.7, 0.6]


def test_a_table_with_sections_and_sizes_that_goes_on_under_a_new_header():
    panel = "Model,#Params,{},{}\nClosed:,,,\nash,-,{}.1,1.2\nOpen:,,,\nelm,7B,2.1,2.2\n"
    scores = cs.read(panel.format("w", "x", 1) + panel.format("y", "z", 3), metric="F1")
    assert scores.wide()["ash"].to_dict() == {"w": 1.1, "x": 1.2, "y": 3.1, "z": 1.2}


@pytest.mark.parametrize("title", ["Datasets", "Metrics", "Methods"])
def test_a_word_over_all_the_columns_titles_their_names(title):
    head = rf"& \multicolumn{{2}}{{c}}{{{title}}} & \\ & x & y & Avg \\ \hline"
    rows = r"ash & 1.1 & 1.3 & 1.2\\ elm & 1.2 & 1.4 & 1.3\\"
    scores = cs.read(rf"\begin{{tabular}}{{lccc}}{head}{rows}\end{{tabular}}", better="higher")
    named = {"Datasets": scores.datasets, "Metrics": scores.metrics, "Methods": scores.models}
    assert named[title] == ("x", "y")
