"""Columns are told from scores by their numbers. The tables are made up."""

import pytest

import compstat as cs
from tests.io.layout.test_doubts import warnings_of
from tests.io.layout.test_evidence import advised_roles, note
from tests.io.layout.test_row_names import paper

pytestmark = pytest.mark.filterwarnings("ignore::compstat.CompstatWarning")


def test_a_column_that_is_the_mean_of_the_others_is_a_summary_whatever_its_name():
    rows = ("ash | 50.0 | 40.0 | 50.0 | 60.0", "elm | 52.1 | 42.3 | 51.5 | 62.5")
    rows += ("oak | 61.0 | 55.0 | 58.0 | 70.0",)
    scores = cs.read(paper("Method | mIoU | road | sky | car", *rows))
    assert scores.datasets == ("road", "sky", "car")


@pytest.mark.parametrize(
    ("last", "models"),
    [
        ((-2.0, 18.6, 1.8, 50.0), ("ash", "elm")),  # the change from ash to elm, in percent
        ((10.1, 12.9, 15.8, 5.0), ("ash", "elm", "yew")),
    ],
)
def test_a_column_of_gains_is_no_model_whatever_its_name(last, models):
    text = "dataset,ash,elm,yew\nw,10.0,9.8,{}\nx,11.8,14.0,{}\ny,16.6,16.9,{}\nz,4.2,6.3,{}\n"
    assert cs.read(text.format(*last)).models == models


def test_a_dataset_that_happens_to_be_a_ratio_of_two_others_stays():
    text = "Method,w,x,y,z\nash,.80,.40,.68,.59\nelm,.83,.41,.69,.60\noak,.82,.38,.63,.61\n"
    assert cs.read(text).datasets == ("w", "x", "y", "z")


@pytest.mark.parametrize("bounds", ["rating_q025,rating_q975", "CI low,CI high", "lower,upper"])
def test_the_bounds_of_an_interval_are_no_metrics(bounds):
    text = f"model,accuracy,{bounds}\nash,82.6,80.7,84.6\nelm,79.3,77.2,81.1\noak,70.1,68.0,72.3\n"
    assert cs.read(text).metrics == ("accuracy",)


def test_reference_models_called_bounds_stay():
    text = "dataset,lower bound,upper bound,ash\nx,20.1,90.2,85.5\ny,15.3,80.4,78.1\n"
    assert len(cs.read(text).models) == 3


def test_other_statistics_beside_a_mean_are_set_aside_unless_asked_for():
    text = "method,function,mean_error,std_error,max_error\n"
    text += "ash,x,1.5,.21,2.1\nelm,x,1.7,.32,2.6\nash,y,4.5,.43,5.1\nelm,y,3.7,.54,4.6\n"
    assert len(cs.read(text).metrics) == 1
    assert cs.read(text, metric="max_error").wide().values.tolist() == [[2.1, 2.6], [5.1, 4.6]]


def test_numbers_that_tell_rows_apart_are_a_label():
    rows = [
        f"{dataset},{share}%,{70 + at * 1.1:.1f},{75 + at * 1.3:.1f}"
        for at, (dataset, share) in enumerate((d, s) for d in "xy" for s in (20, 40, 60))
    ]
    scores = cs.read("\n".join(["Datasets,Labelled,ash,elm", *rows]))
    assert (scores.models, scores.labels) == (("ash", "elm"), ("Labelled",))


def test_what_is_the_same_for_every_model_is_no_metric():
    rows = [
        f"{dataset},{model},{base},{base - 3 + at * 0.7:.1f}"
        for dataset, base in (("x", 65.18), ("y", 91.43))
        for at, model in enumerate(("ash", "elm", "oak"))
    ]
    assert cs.read("\n".join(["dataset,method,backbone accuracy,AUROC", *rows])).metrics == (
        "AUROC",
    )


def test_a_setting_among_the_models_is_set_aside_and_a_model_of_that_name_is_not():
    text = "dataset,alpha,ash,elm,oak\nx,{},.81,.82,.80\ny,{},.71,.73,.72\nz,{},.91,.90,.93\n"
    assert cs.read(text.format(0.1, 0.3, 0.2)).models == ("ash", "elm", "oak")
    assert len(cs.read(text.format(0.83, 0.7, 0.92)).models) == 4


def test_a_column_of_ranges_is_set_aside_with_a_warning():
    scores = cs.read("dataset,ash,elm,range\nx,.91,.82,0.8-0.9\ny,.5,.6,0.5-0.6\n")
    assert (scores.models, warnings_of(scores)) == (("ash", "elm"), ["columns-set-aside"])


def test_columns_under_no_model_describe_the_datasets():
    text = "Instance,,ash,,elm,\n,nodes used,error,time,error,time\n"
    text += "x,81,1.5,10.2,1.7,11.5\ny,100,2.5,20.1,2.2,19.4\n"
    assert cs.read(text).models == ("ash", "elm")


def test_a_variant_called_sem_is_no_standard_error():
    text = "dataset,HAN_sem,HAN\nx,61.05,61.56\ny,77.31,79.12\n"
    assert cs.read(text).models == ("HAN_sem", "HAN")


@pytest.mark.parametrize(
    ("text", "part", "names"),
    [
        ("Position,ash,elm\nQB,9.1,8.2\nRB,7.2,7.0\n", "datasets", ("QB", "RB")),
        ("Method,Colors,Position\nash,.58,.07\nelm,.70,.02\n", "datasets", ("Colors", "Position")),
        (
            "Method,Mean Rank,Hits@10\nash,243,34.9\nelm,211,42.5\n",
            "metrics",
            ("Mean Rank", "Hits@10"),
        ),
        ("Model,Pooler,x,y\nash,cls,37.1,55.0\nelm,mean,47.6,63.7\n", "models", ("ash", "elm")),
        ("Model,Overall,Hard\nash,87.4,50.0\nelm,86.6,43.4\n", "datasets", ("Overall", "Hard")),
    ],
)
def test_a_name_like_a_summarys_over_numbers_that_are_none(text, part, names):
    assert getattr(cs.read(text), part) == names


def test_a_group_mean_that_does_not_reproduce_is_doubted():
    text = "dataset,ash,elm\nw,10.0,12.0\nx,20.0,24.0\nShop mean,{}\ny,70.1,70.5\nz,80.2,80.9\n"
    assert not warnings_of(cs.read(text.format("15.0,18.0")))
    doubted = text.format("55.0,41.0")
    (roles,) = advised_roles(note(cs.read(doubted), "summary-or-dataset").advice)
    assert len(cs.read(doubted, roles=roles).datasets) == 5


def test_a_first_row_that_adds_up_the_others_is_no_dataset():
    text = "Domain,ash,elm\nSuite (300),141,159\nw,18,26\nx,0,3\ny,26,28\nz,97,102\n"
    scores = cs.read(text)
    assert (scores.datasets, warnings_of(scores)) == (tuple("wxyz"), ["summary-or-dataset"])


def test_a_nameless_last_column_of_means():
    text = (
        "Method,x,y,z,\nash,40.0,50.0,60.0,50.0\nelm,42.3,51.5,62.5,52.1\noak,55.0,58.0,70.0,61.0\n"
    )
    assert cs.read(text).datasets == ("x", "y", "z")


def test_columns_of_ranks_belong_to_the_metric_that_they_name():
    text = "model,mae,rmse,mae_rank,rmse_rank\nash,50.1,92.5,1,2\nelm,52.9,91.8,2,1\n"
    scores = cs.read(text)
    assert (scores.metrics, list(scores.tidy()["printed_rank"])) == (("mae", "rmse"), [1, 2, 2, 1])


def test_a_column_far_from_the_other_models_is_doubted_wherever_it_stands():
    text = "dataset,ash,share,elm,oak\nx,.81,14.6,.82,.80\ny,.71,9.6,.73,.72\nz,.91,35.9,.90,.93\n"
    (roles,) = advised_roles(note(cs.read(text), "odd-column").advice)
    assert cs.read(text, roles=roles).models == ("ash", "elm", "oak")


def test_a_metric_on_which_all_models_tie_everywhere_stays():
    text = "model,accuracy,violation rate\nash,.81,0.0\nelm,.83,0.0\noak,.79,0.0\n"
    assert cs.read(text).metrics == ("accuracy", "violation rate")
