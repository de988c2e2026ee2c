"""Rows of a printed table that share a name, or have none."""

import pytest

import compstat as cs
from tests.io.layout.test_evidence import advised_roles, markdown, note

pytestmark = pytest.mark.filterwarnings("ignore::compstat.CompstatWarning")


def paper(header, *rows):
    return markdown(header, "".join(f"\n| {row} |" for row in rows))


def test_a_backbone_completes_the_names_that_it_tells_apart():
    rows = ("ash | small | 41.0", "elm | small | 42.0", "elm | large | 43.0", "oak | large | 44.0")
    text = paper("Method | Backbone | AP", *rows)
    scores = cs.read(text)
    assert (scores.models, scores.labels) == (("ash", "elm / small", "elm / large", "oak"), ())
    (roles,) = advised_roles(note(scores, "names-completed").advice)
    assert cs.read(text, roles=roles).labels == ("Backbone",)
    assert cs.read(text, where={"Backbone": "small"}).models == ("ash", "elm")


def test_a_backbone_under_which_all_models_stand_is_a_label():
    rows = ("ash | small | 41.0", "elm | small | 42.0", "ash | large | 43.0", "elm | large | 44.0")
    scores = cs.read(paper("Method | Backbone | AP", *rows))
    assert (scores.models, scores.labels) == (("ash", "elm"), ("Backbone",))


def test_models_with_one_name_or_none_are_kept_under_their_addresses():
    text = paper("Method | AP", "ash | 41.0", "elm | 42.0", "elm | 43.0", " | 44.0")
    scores = cs.read(text)
    assert scores.models == ("ash", "elm (line 4)", "elm (line 5)", "line 6")
    (roles,) = advised_roles(note(scores, "names-repeated").advice)
    assert list(cs.read(text, roles=roles).tidy()["value"]) == [41, 42, 43]


def test_models_that_are_all_listed_as_often_have_runs():
    scores = cs.read(paper("Method | AP", "ash | 41.0", "ash | 42.0", "elm | 43.0", "elm | 44.0"))
    assert scores.models == ("ash", "elm")


def test_a_dataset_that_is_listed_twice_counts_once_unless_its_scores_differ():
    text = "dataset,ash,elm\n" + "".join(f"set {n},0.{n}1,0.{n}2\n" for n in range(10))
    scores = cs.read(text + "set 3,0.31,0.32\n")
    assert len(scores.tidy()) == 20
    assert '"set 3 (line 12)"' in note(scores, "names-repeated").message
    with pytest.raises(cs.InputError, match="more than one score"):
        cs.read(text + "set 3,0.31,0.33\n")


@pytest.mark.parametrize(
    "lines",
    [
        (
            "ResNet-18 | x | y | ResNet-50 | x | y",
            "ash | 1.1 | 1.2 | ash | 2.1 | 2.2",
            "elm | 1.3 | 1.4 | elm | 2.3 | 2.4",
        ),
        (
            "ResNet-18 | x | y",
            "ash | 1.1 | 1.2",
            "elm | 1.3 | 1.4",
            "ResNet-50 | x | y",
            "ash | 2.1 | 2.2",
            "elm | 2.3 | 2.4",
        ),
    ],
)
def test_a_header_that_returns_under_another_corner_starts_a_section(lines):
    scores = cs.read(paper(*lines), models_in="rows", where={"section": "ResNet-50"})
    assert scores.wide()["elm"].to_dict() == {"x": 2.3, "y": 2.4}


def test_numbered_rows_of_ticks():
    scores = cs.read("ID,Mix,Crop,Top-1\n1,,,76.1\n2,✓,,77.0\n3,✓,✓,77.4\n")
    assert scores.models == ("none", "Mix", "Mix + Crop")


@pytest.mark.parametrize("order", [("", "Wiki"), ("Wiki", "")])
def test_the_blanks_of_a_label_that_marks_single_rows_mean_none(order):
    names = [(extra, model) for model in ("ash", "elm", "oak") for extra in order]
    rows = [f"{extra} | {model} | {41.5 + at}" for at, (extra, model) in enumerate(names)]
    text = paper("Extra | Method | AP", *rows)
    for at, extra in enumerate(order):
        chosen = cs.read(text, where={"Extra": extra or "-"}).tidy()
        assert list(chosen["value"]) == [41.5 + at, 43.5 + at, 45.5 + at]
    assert list(cs.read(text).tidy()["Extra"]) == [extra or "-" for extra, _ in names]
    assert len(cs.read(text, "AP ~ Method + Extra").models) == 6


def test_a_label_that_heads_two_blocks_in_turn_is_filled_down():
    rows = (
        " | Any | chance | 10.0",
        "Image | Amber | ash | 41.0",
        " | | elm | 42.0",
        "Image | Chalk | ash | 43.0",
        " | | elm | 44.0",
        "Text | Flint | ash | 45.0",
        " | | elm | 46.0",
    )
    scores = cs.read(paper("Kind | Dataset | Method | AP", *rows), where={"Kind": "Image"})
    assert sorted(scores.tidy()["value"]) == [41, 42, 43, 44]


def test_a_joined_name_of_a_formula_finds_the_column_with_its_role():
    cells = [(t, h, m) for t in ("Amber", "Chalk") for h in ("near", "far") for m in ("ash", "elm")]
    rows = [" | ".join((*cell, str(41.5 + at))) for at, cell in enumerate(cells)]
    text = paper("Task | Range | Method | AP", *rows)
    assert len(cs.read(text, "AP ~ model | dataset + Range").datasets) == 4
    assert len(cs.read(text, "AP ~ model + Range | dataset").models) == 4


def test_a_name_said_once_goes_on_where_a_cost_stands_before_the_labels():
    rows = ("ash | 4.5 | no | 8.4", " | | yes | 7.1", "elm | 2.6 | no | 6.7", " | | yes | 6.3")
    scores = cs.read(paper("Model | FLOPs | Norm | EER", *rows), where={"Norm": "yes"})
    assert scores.wide("EER").to_dict("list") == {"ash": [7.1], "elm": [6.3]}


def test_labels_that_only_tell_nameless_rows_apart_complete_no_name():
    rows = ("ash | 8.4 | ×", " | 7.1 | √", " | 7.5 | ×", "elm | 6.7 | ×")
    scores = cs.read(paper("Model | EER | Norm", *rows))
    assert scores.models == ("ash", "line 4", "line 5", "elm")


def test_ticks_are_not_the_models():
    cells = [(size, tick) for size in ("ViT-S", "ViT-B", "ViT-L") for tick in "✗✓"]
    rows = [
        f"Ash | Kinetics-400 | {t} | {size} | {21.5 + at}" for at, (size, t) in enumerate(cells)
    ]
    rows += ["Ash | Kinetics-700 | ✗ | ViT-L | 35.1", "Ash | Kinetics-700 | ✓ | ViT-L | 38.3"]
    scores = cs.read(paper("Method | Extra Data | Extra Label | Backbone | mAP", *rows))
    assert not {"✗", "✓"} & set(scores.models)


def test_numbers_beside_metrics_name_the_models_of_a_paper():
    rows = "1 | 69.1 | 80.4", "2 | 28.0 | 70.0", "3 | 8.5 | 47.6"
    scores = cs.read(paper("Team ID | BLEU | METEOR", *rows))
    assert (scores.models, scores.metrics) == (("1", "2", "3"), ("BLEU", "METEOR"))


def test_named_runs_are_models_beside_metrics_and_repeats_beside_models():
    rows = "first | .80 | .76", "second | .69 | .70", "third | .73 | .75"
    assert cs.read(paper("Run | Recall | F1", *rows)).models == ("first", "second", "third")
    scores = cs.read(paper("Run | SVM | RF", *rows))
    assert (scores.models, scores.datasets) == (("SVM", "RF"), ("data",))


def test_a_number_in_a_completed_name_has_its_header():
    rows = "7B | tuned | 77.8", "7B | plain | 78.9", "13B | chat | 79.0", "70B | code | 71.2"
    assert "Method=7B / tuned" in cs.read(paper("Method | Kind | AUC", *rows)).models


@pytest.mark.parametrize(
    ("header", "rows", "models"),
    [
        ("Sharing", ("✗", "✓"), ("none", "Sharing")),
        ("Mix | Aug", ("× | O", "O | ×", "O | O"), ("Aug", "Mix", "Mix + Aug")),
    ],
)
def test_one_tick_or_rings_name_rows(header, rows, models):
    rows = [f"{row} | 7{at}.2 | 5{at}.1" for at, row in enumerate(rows)]
    assert cs.read(paper(f"{header} | Acc | F1", *rows)).models == models


def test_two_columns_of_numbers_may_name_the_rows():
    rows = [
        f"{units if at == 0 else ''} | {layer} | 7{at}.{units // 10} | 6{at}.5 | 7{at}.3"
        for units in (50, 500)
        for at, layer in enumerate((1, 2, 3, "All"))
    ]
    scores = cs.read(paper("Hidden Units | Layer | ash | elm | oak", *rows))
    assert scores.models == ("ash", "elm", "oak")


def test_the_finer_of_two_nested_columns_names_the_datasets():
    names = {"Presence": ("flood", "mountain", "road"), "Quantity": ("count", "area", "density")}
    rows = [
        f"{group} | {name} | {60 + 7 * at}.1 | {61 + 7 * at}.4"
        for group in names
        for at, name in enumerate(names[group])
    ]
    assert len(cs.read(paper("Category | Kind | SVM | RF", *rows)).datasets) == 6


@pytest.mark.parametrize("corner", ["Iteration", "Fold"])
def test_a_corner_may_title_the_numbers_beside_it(corner):
    rows = "SVM | .74 | .87 | .90", "Random Forest | .81 | .86 | .93"
    assert cs.read(paper(f"{corner} | 1 | 2 | 3", *rows)).models == ("SVM", "Random Forest")


def test_an_index_beside_joined_names_is_no_list_of_datasets():
    rows = [f"{at} | .8{at} | .7{at}" for at in range(10)]
    with pytest.raises(cs.InputError, match="design="):
        cs.compare(paper(" | acc_svm | acc_rf", *rows))
