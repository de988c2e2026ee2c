"""Tables of predictions."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import compstat as cs
from compstat.api.predictions import read_predictions
from compstat.cli.main import main


def lists(mapping):
    return {name: values.tolist() for name, values in mapping.items()}


def test_labels_scores_and_groups():
    found = read_predictions(
        "id;patient;sex;Y;svm_pred;svm_prob;tree\n1;p;f;1;1;0,9;1\n2;p;f;0;1;0,6;0\n3;q;m;0;0;0,2;0\n",
        truth="y",
        groups="patient",
    )
    assert lists(found.labels) == {"svm": [1, 1, 0], "tree": [1, 0, 0]}
    assert lists(found.scores) == {"svm": [0.9, 0.6, 0.2]}
    assert (found.y_true.tolist(), found.groups.tolist()) == ([1, 0, 0], ["p", "p", "q"])
    assert 'Not used: "id" and "sex"' in found.notes[0].message


def test_classes_that_are_all_words():
    found = read_predictions("y,a,b\nNone,None,mild\nmild,MILD,mild\nNA,NA,None\n", truth="y")
    assert lists(found.labels) == {"a": ["None", "mild", "NA"], "b": ["mild", "mild", "None"]}


def test_regression():
    found = read_predictions("y,a,b\n1.5,1.25,2\n2.5,2.75,3\n", truth="y", models=["b"])
    assert (lists(found.labels), found.classes) == ({"b": [2, 3]}, None)


def test_a_column_of_probabilities_for_each_class():
    text = "y,a_fox,a_cat,a_dog\ncat,.1,.7,.2\ndog,.2,.3,.5\nfox,.8,.1,.1\n"
    assert lists(read_predictions(text, truth="y").scores)["a"][0] == [0.7, 0.2, 0.1]


def test_one_row_an_example_and_model_pairs_by_the_examples_id():
    text = "model,id,y,prediction\na,1,no,no\na,2,yes,no\nb,2,yes,yes\nb,1,no,no\n"
    assert lists(read_predictions(text, truth="y").labels) == {
        "a": ["no", "no"],
        "b": ["no", "yes"],
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,a\n1,1\n0,1\n", 'truth names "y"'),
        ("y,a\n1,0.5\n0,NA\n", '"a" has no number in 1 row, first in line 3'),
        ("y,a\n1,1\n,0\n0,0\n", '"y" has no number in 1 row, first in line 3'),
        ("y,a\n1,1\nNA,0\n0,0\n", '"y" has no number'),
        ("y,a\nno,no\nyes,NA\n", '"a" has no prediction'),
        ("y,a,a\n1,1,0\n0,1,0\n", "same name"),
        ("y,note\nno,fine\nyes,odd\n", "No column"),
        ("model,y,p\na,0,.1\na,1,.2\nb,1,.3\nb,0,.4\n", "do not line up"),
        ("model,id,y,p\na,1,0,.1\na,2,1,.2\nb,1,0,.3\n", '"b" lacks examples'),
    ],
)
def test_refusals(text, message):
    with pytest.raises(cs.InputError, match=message):
        read_predictions(text, truth="y")


def test_asah(data_dir):
    found = read_predictions(data_dir / "asah.csv", truth="outcome", positive="Poor")
    assert {"wfns", "s100b", "ndka"} <= set(found.scores)
    assert ((found.y_true == "Poor").sum(), len(found)) == (41, 113)


def cross_validated(n=60):
    """Two repeats of five folds, one row an example and model."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=n)
    parts = [
        pd.DataFrame(
            {"model": model, "repeat": repeat, "fold": fold, "id": ids, "y_true": y[ids]}
        ).assign(pred=y[ids] ^ (rng.random(len(ids)) < error))
        for repeat in range(2)
        for fold, ids in enumerate(rng.permutation(n).reshape(5, -1))
        for model, error in (("a", 0.1), ("b", 0.3))
    ]
    return pd.concat(parts, ignore_index=True)


def compare(frame, *flags):
    arguments = ["compare", "-", "--truth", "y_true", "--format", "json", *flags]
    return CliRunner().invoke(main, arguments, input=frame.to_csv(index=False))


@pytest.mark.parametrize("is_wide", [False, True])
def test_folds_are_scored_one_by_one(is_wide):
    rows = cross_validated()
    right = rows["pred"].eq(rows["y_true"]).groupby([rows["repeat"], rows["fold"], rows["model"]])
    differences = right.mean().unstack().eval("a - b")
    # Nadeau and Bengio's corrected t, for 10 splits that each test on a fifth.
    t = differences.mean() / np.sqrt((1 / 10 + 1 / 4) * differences.var())
    if is_wide:
        rows = rows.pivot(
            index=["repeat", "fold", "id", "y_true"], columns="model", values="pred"
        ).reset_index()
    scores = cs.Run.from_predictions(rows.sample(frac=1, random_state=0), truth="y_true")
    assert str(scores.design) == "2 repeats of 5-fold cross-validation"
    assert cs.compare(scores).tidy()["pvalue"].item() == pytest.approx(2 * stats.t.sf(t, 9))
    assert json.loads(compare(rows).stdout)["design"]["kind"] == "kfold"


def test_the_ids_show_where_a_repeat_ends():
    rows = cross_validated().eval("fold = fold + 5 * repeat").drop(columns="repeat")
    assert read_predictions(rows, truth="y_true").design.repeats == 2
    assert compare(rows, "--design", "10cv").exit_code != 0
    assert compare(rows, "--design", "2x5cv").exit_code == 0


@pytest.mark.parametrize(
    "rows",
    [
        cross_validated().drop(columns=["repeat", "fold"]),
        cross_validated()
        .assign(split=lambda f: f["repeat"].map({0: "train", 1: "test"}))
        .drop(columns=["repeat", "fold"]),
    ],
    ids=["repeated ids", "train and test"],
)
def test_rows_that_are_no_test_set_are_refused_with_advice_that_runs(rows):
    refusal = compare(rows)
    assert refusal.exit_code != 0
    advice = re.search(r'(--\w+)\s+"?([\w=]+)', refusal.stderr)
    assert compare(rows, *advice.groups()).exit_code == 0


def test_covariates_are_told_from_models_as_the_error_advises():
    rng = np.random.default_rng(0)
    y, smoker = rng.integers(0, 2, (2, 80))
    rows = pd.DataFrame({"y": y, "smoker": smoker, "new": rng.normal(y), "old": rng.random(80)})
    with pytest.raises(cs.InputError, match="covariate, read the table with models="):
        cs.compare(cs.Predictions.from_table(rows, truth="y"), metric="auc")
    chosen = {"truth": "y", "models": ["new", "old"]}
    by_smoking = cs.compare(cs.Predictions.from_table(rows, **chosen), metric="auc", by="smoker")
    assert len(by_smoking) == 2
    run = cs.Run.from_predictions(rows.assign(fold=np.arange(80) % 4, id=range(80)), **chosen)
    assert run.models == ("new", "old")
