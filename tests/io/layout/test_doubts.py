"""A reading that rests on a default says so, and one that rests on a sign does not."""

from itertools import product

import pytest

import compstat as cs
from tests.io.layout.test_evidence import advised_roles, markdown, note
from tests.io.layout.test_row_names import paper

pytestmark = pytest.mark.filterwarnings("ignore::compstat.CompstatWarning")


def warnings_of(scores):
    return [note.code for note in scores.notes if note.severity == "warning"]


def test_unknown_columns_are_datasets_only_with_a_warning():
    text = markdown("Method | Amber | Basalt | Chalk")
    as_datasets, as_metrics = advised_roles(note(cs.read(text), "roles-guessed").advice)
    assert len(cs.read(text, roles=as_metrics).metrics) == 3
    for options in ({"roles": as_datasets}, {"metric": "F1"}, {"better": "higher"}):
        assert not warnings_of(cs.read(text, **options))


@pytest.mark.parametrize(
    "caption",
    ["Results on three benchmarks", "Zero-shot accuracy", "On Amber and others, and on Chalk"],
)
def test_a_caption_shows_that_columns_are_datasets(caption):
    scores = cs.read(f"## {caption}\n\n" + markdown("Method | Amber | Basalt | Chalk"))
    assert (len(scores.datasets), warnings_of(scores)) == (3, [])


@pytest.mark.parametrize(
    "header",
    [
        "P | R | F",
        "H@1 | H@3 | N@10",
        "准确率 | 召回率 | F1值",
        "Mean Image AUC | Mean Pixel AUC | Flag rate",
    ],
)
def test_names_formed_as_those_of_metrics(header):
    scores = cs.read(markdown(f"Method | {header}"))
    assert (len(scores.metrics), warnings_of(scores)) == (3, [])


def test_a_variant_in_the_header_may_be_what_is_compared():
    text = "Model,Cora,,Pubmed,\n,plain,+ mix,plain,+ mix\n"
    text += "GCN,81.1,82.0,79.0,79.4\nGAT,83.0,83.3,78.1,79.2\n"
    by_rows, by_header = advised_roles(note(cs.read(text), "roles-guessed").advice)
    assert not warnings_of(cs.read(text, roles=by_rows))
    assert cs.read(text, roles=by_header).models == ("plain", "+ mix")


def test_sections_under_which_the_models_return_may_be_datasets():
    rows = ("ash | 70.1 | 68.2", "elm | 71.3 | 69.4")
    text = paper("Method | Acc | F1", "**Amber** | | ", *rows, "**Basalt** | | ", *rows)
    scores = cs.read(text)
    assert scores.datasets == ("Amber", "Basalt")
    as_datasets, as_labels = advised_roles(note(scores, "roles-guessed").advice)
    assert not warnings_of(cs.read(text, roles=as_datasets))
    assert cs.read(text, roles=as_labels).labels == ("section",)


def test_classifiers_are_the_models_unless_they_stand_beside_datasets():
    rows = ("Baseline | ash | .81", " | elm | .82", "Baseline + mix | ash | .83", " | elm | .84")
    assert cs.read(paper(" | Classifier | Acc", *rows)).models == ("ash", "elm")


def test_the_side_whose_scores_lie_closer_together_is_the_guess_at_the_models():
    scores = cs.read(paper(" | a | b | c", "ash | 81.2 | 60.4 | 35.0", "elm | 82.5 | 61.1 | 36.3"))
    assert (scores.models, warnings_of(scores)) == (("ash", "elm"), ["orientation-guessed"])


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("Epochs", 512, 77),
        ("Dauer", "4.1ms", "5.2ms"),
        ("#AP", "7B", "2.4B"),
        ("Std Error", 0.011, 0.02),
        ("p-value", 0.03, 0.4),
        ("Time", "40s", "3m"),
        ("Vocab", "50K", 200),
    ],
)
def test_columns_beside_a_metric_that_hold_no_scores(header, first, second):
    scores = cs.read(f"Model,AUC,{header}\nash,0.81,{first}\nelm,0.85,{second}\n")
    assert (scores.metrics, warnings_of(scores)) == (("AUC",), [])


def test_whole_numbers_under_an_unknown_name_are_left_out_with_a_warning():
    text = "Model,AUC,Votes\nash,0.81,512\nelm,0.85,77\n"
    scores = cs.read(text)
    assert (scores.metrics, warnings_of(scores)) == (("AUC",), ["columns-set-aside"])
    (roles,) = advised_roles(note(scores, "columns-set-aside").advice)
    assert cs.read(text, roles=roles).metrics == ("AUC", "Votes")


def test_an_overall_column_speaks_for_datasets_only_if_it_is_their_mean():
    text = "Method,Amber,Basalt,Overall\nash,1.5,3.5,{}\nelm,2.2,4.2,{}\n"
    assert warnings_of(cs.read(text.format(2.5, 3.2))) == []
    assert warnings_of(cs.read(text.format(1.6, 2.3))) == ["roles-guessed"]


def test_rows_called_all_are_summaries_only_if_they_hold_means():
    rows = "w,.2,.3\nx,.4,.5\nAll wood,.3,.4\ny,.6,.7\nz,.8,.9\nAll stone,.7,.8\nALL-AML,.1,.9\n"
    assert cs.read(f"dataset,ash,elm\n{rows}").datasets == ("w", "x", "y", "z", "ALL-AML")


def test_an_unknown_metric_beside_known_ones_in_joined_names():
    scores = cs.read(
        "dataset,ash RMSE,ash Width,elm RMSE,elm Width\nx,.1,2.1,.2,2.2\ny,.3,2.3,.4,2.4\n"
    )
    assert (scores.models, scores.metrics) == (("ash", "elm"), ("RMSE", "Width"))


def test_validation_and_test_scores_of_unknown_metrics_are_no_datasets():
    head = "model,valid_auc,valid_reach,test_auc,test_reach"
    assert len(cs.read(f"{head}\nash,.8,.1,.7,.2\nelm,.9,.3,.8,.4\n").metrics) == 4


def test_ditto_marks_and_counts_out_of_a_total():
    rows = (
        "ash | x | 1.1 | 12/50",
        ". | y | 1.2 | 14/50",
        "elm | x | 1.3 | 9/50",
        ". | y | 1.4 | 20/50",
    )
    scores = cs.read(paper("Model | Dataset | BLEU | Exact Match", *rows))
    assert scores.wide("Exact Match").values.tolist() == [[12, 9], [14, 20]]


def test_a_column_named_after_two_others_is_a_model_unless_it_is_their_difference():
    text = "dataset,CNN,LSTM,CNN-LSTM\nx,.8,.7,{}\ny,.9,.6,{}\n"
    assert cs.read(text.format(0.1, 0.3)).models == ("CNN", "LSTM")
    assert len(cs.read(text.format(0.82, 0.91)).models) == 3


def test_a_leading_row_of_counts_is_a_summary():
    scores = cs.read("Function,ash,elm\nBest,2,1\nF1,0.5,0.7\nF2,1.5,1.7\nF3,2.5,2.1\n")
    assert scores.datasets == ("F1", "F2", "F3")


def test_an_error_named_in_a_caption_gives_the_direction_but_a_standard_error_does_not():
    table = markdown("Method | Amber | Basalt | Chalk")
    assert cs.read(f"## Our test error on three datasets\n\n{table}").better == {"error": "lower"}
    assert cs.read(f"## Means and standard error on three datasets\n\n{table}").better == {}


def test_a_baseline_among_the_datasets_may_be_a_model():
    text = paper("Model | Baseline | Cutmask", "ResNet-20 | 5.3 | 4.1", "ResNet-56 | 3.9 | 3.1")
    _, by_header = advised_roles(note(cs.read(text), "roles-guessed").advice)
    assert cs.read(text, roles=by_header).models == ("Baseline", "Cutmask")


def test_a_single_model_beside_labels_that_vary():
    keys = enumerate(product("xy", "pq", "24"))
    rows = [f"{dataset},{emb},{dim},XGBoost,.7{at}" for at, (dataset, emb, dim) in keys]
    text = "\n".join(["dataset,emb,dim,model,accuracy", *rows])
    _, by_label = advised_roles(note(cs.read(text), "roles-guessed").advice)
    assert len(cs.read(text, roles=by_label).models) == 2


def test_deviations_called_sigma_and_p_values_are_no_metrics():
    text = paper(
        "Algorithm | Mean | σ | Wilcoxon p", "ash | 88.9 | 1.2 | -", "elm | 86.1 | 2.1 | 0.008"
    )
    scores = cs.read(text).tidy()
    assert (list(scores["value"]), list(scores["spread"])) == ([88.9, 86.1], [1.2, 2.1])


def test_advice_on_a_later_column_of_numbers_runs():
    rows = [
        f"| {name} | {data} | {60 + at}.1 | {70 + at}.5 |"
        for data in ("07", "07+12")
        for at, name in enumerate(("ash", "elm", "oak"))
    ]
    text = markdown("Model | data | 1-shot | 5-shot", "\n" + "\n".join(rows))
    as_is, other = advised_roles(note(cs.read(text), "roles-guessed").advice)
    assert "column 2" in as_is
    assert cs.read(text, roles=as_is).datasets != cs.read(text, roles=other).datasets


def test_columns_are_not_doubted_if_most_are_alike_in_that():
    header = "Game | " + " | ".join(f"{name} 100 epochs" for name in ("ash", "elm", "oak", "yew"))
    rows = "\n| Alien | 1018 | 1436 | 1190 | 1301 |\n| Pong | 102 | 131 | 95 | 101 |\n"
    assert "odd-column" not in warnings_of(cs.read(markdown(header, rows)))
