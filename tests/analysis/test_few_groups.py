"""Which method `auto` takes on one test set with groups or many rows, and what it then says."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score, roc_auc_score
from threadpoolctl import threadpool_limits

import compstat as cs

pytestmark = pytest.mark.filterwarnings("ignore::compstat.CompstatWarning")
UNEQUAL = [3, 4, 4, 5, 6, 7, 9, 12, 15, 20, 40, 75]
POINT = "sensitivity_at(specificity=0.9)"


def classifiers(sizes, models="ab"):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    y = np.arange(len(groups)) % 2
    scores = {
        name: (2 - k / 5) * (y - 0.5) + rng.normal(size=len(y)) for k, name in enumerate(models)
    }
    labels = {name: (values > 0).astype(int) for name, values in scores.items()}
    return cs.Predictions(y, labels=labels, scores=scores, groups=groups)


def regressors(n, models="ab"):
    rng = np.random.default_rng(0)
    y = rng.normal(size=n)
    return cs.Predictions(y, labels={name: y + rng.standard_t(6, n) for name in models})


@pytest.mark.parametrize(
    ("sizes", "metric", "test", "interval"),
    [
        (UNEQUAL, "accuracy", "jackknife-sign-flip", "jackknife-t"),
        (UNEQUAL[3:], "roc_auc", "jackknife-t", "jackknife-t"),
        ([6] * 50, "f1", "jackknife-sign-flip", "jackknife-t"),
        (UNEQUAL, "dor", "permutation", "bca"),
        ([6] * 12, "accuracy", "mcnemar", "wilson"),
        ([6] * 60, "roc_auc", "delong", "delong-logit"),
        ([6] * 60, "f1", "bootstrap", "bca"),
        ([2, 4] * 100, "accuracy", "jackknife-t", "wilson"),
        ([2] * 300 + [100], "roc_auc", "jackknife-sign-flip", "jackknife-t"),
        ([1] * 999, "f1", "bootstrap", "bca"),
        ([1] * 1000, "f1", "jackknife-t", "jackknife-t"),
        ([4] * 250, "f1", "bootstrap", "bca"),
        ([4] * 250, "pr_auc", "jackknife-t", "jackknife-t"),
        ([1] * 1000, "partial_auc(max_fpr=0.1)", "jackknife-t", "jackknife-t"),
        ([1] * 1000, "roc_n(n=49)", "bootstrap", "bca"),
        ([1] * 999, POINT, "bootstrap", "percentile"),
        ([1] * 1000, POINT, "jackknife-t", "jackknife-t"),
        ([1] * 1000, "specificity_at(sensitivity=0.91)", "bootstrap", "percentile"),
        ([50] * 20, POINT, "jackknife-sign-flip", "jackknife-t"),
        ([1] * 5000, "roc_auc", "delong", "delong-logit"),
        ([1] * 5000, "dor", "bootstrap", "bca"),
    ],
)
def test_the_defaults_follow_the_number_and_weight_of_the_units(sizes, metric, test, interval):
    record = cs.compare(classifiers(sizes), metric=metric, n_resamples=199)._record
    assert (record.test.name, record.summary_method.name) == (test, interval)


@pytest.mark.parametrize(("n", "test"), [(999, "bootstrap"), (1000, "jackknife-t")])
def test_a_loss_takes_the_jackknife_from_a_thousand_rows(n, test):
    assert cs.compare(regressors(n), n_resamples=99)._record.test.name == test


@pytest.mark.parametrize("verb", [cs.compare, cs.estimate])
def test_a_multi_class_auc_takes_the_jackknife_with_a_tiny_class_and_warns(verb):
    rng, y = np.random.default_rng(0), np.append(np.arange(995) % 2, [2] * 5)
    scores = {name: rng.normal(size=(1000, 3)) + np.eye(3)[y] for name in "ab"}
    result = verb(cs.Predictions(y, scores=scores), metric="roc_auc_ovr")
    assert result.tidy()["method"][0].startswith("Jackknife t")
    assert any("only 5 examples, too few for the jackknife" in n.message for n in result.notes)


@pytest.mark.parametrize("verb", [cs.compare, cs.estimate])
def test_the_methods_say_how_a_point_of_the_roc_curve_was_left_out(verb):
    result = verb(classifiers([1] * 1000), metric=POINT)
    assert "local slope of the ROC curve" in result.methods("text", detail="full")


def test_unequal_groups_are_tested_on_the_accuracy_that_is_printed():
    data = classifiers(UNEQUAL)
    gain = 1.0 * (data.labels["a"] == data.y_true) - (data.labels["b"] == data.y_true)
    sums = np.bincount(data.groups, gain)
    expected = stats.permutation_test((sums,), np.sum, permutation_type="samples")
    row = cs.compare(data, metric="accuracy").tidy().iloc[0]
    assert (row.estimate, row.pvalue) == pytest.approx((gain.mean(), expected.pvalue))


@pytest.mark.parametrize("sizes", [UNEQUAL, UNEQUAL[5:], [2, 4] * 100])
def test_a_table_of_items_in_groups_gives_what_their_predictions_give(sizes):
    data = classifiers(sizes)
    tables = [
        pd.DataFrame({"model": name, "accuracy": 1.0 * (labels == data.y_true), "doc": data.groups})
        for name, labels in data.labels.items()
    ]
    table = pd.concat(tables).reset_index(names="item")
    columns = ["method", "estimate", "conf_low", "conf_high", "pvalue"]
    found = cs.compare(table, "accuracy ~ model | item", groups="doc").tidy()[columns]
    pd.testing.assert_frame_equal(found, cs.compare(data, metric="accuracy").tidy()[columns])


@pytest.mark.parametrize(("metric", "score"), [("f1", f1_score), ("roc_auc", roc_auc_score)])
def test_the_jackknife_t_is_that_of_scikit_learns_scores_without_each_group(metric, score):
    data = classifiers(UNEQUAL)
    outputs = data.labels if metric == "f1" else data.scores

    def gap(rows):
        a, b = (score(data.y_true[rows], outputs[name][rows]) for name in "ab")
        return a - b

    whole = gap(slice(None))
    se = np.linalg.norm([whole - gap(data.groups != group) for group in range(len(UNEQUAL))])
    row = cs.compare(data, metric=metric, test="jackknife-t").tidy().iloc[0]
    assert row.statistic == pytest.approx(whole / se)


@pytest.mark.parametrize(("metric", "named"), [("accuracy", "mcnemar"), ("roc_auc", "delong")])
def test_a_metric_has_the_same_columns_under_either_default(metric, named):
    data = classifiers(UNEQUAL)
    auto, other = (cs.compare(data, metric=metric, test=test).tidy() for test in ("auto", named))
    assert list(auto) == list(other)


def test_an_option_of_the_bootstrap_asks_for_the_bootstrap():
    result = cs.compare(classifiers(UNEQUAL), metric="f1", options={"interval": "percentile"})
    assert result._record.test.name == "bootstrap"


@pytest.mark.parametrize(("metric", "test"), [("f1", "bootstrap"), ("roc_auc", "delong")])
def test_a_liberal_test_that_is_named_warns_and_its_advice_runs(metric, test):
    data = classifiers(UNEQUAL)
    notes = cs.compare(data, metric=metric, test=test, n_resamples=199).notes
    assert 'test="jackknife-t"' in next(n for n in notes if n.code == "liberal-test").advice
    advised = cs.compare(data, metric=metric, test="jackknife-t")
    assert "liberal-test" not in [note.code for note in advised.notes]


def test_a_class_that_one_group_holds_leaves_the_bootstrap_as_the_default():
    groups = np.arange(120) // 10
    y = (np.arange(120) < 6).astype(int)
    data = cs.Predictions(y, labels={"a": y, "b": np.roll(y, 1)}, groups=groups)
    assert cs.compare(data, metric="f1", n_resamples=199)._record.test.name == "bootstrap"
    with pytest.raises(cs.InputError, match="once a certain group is left out"):
        cs.compare(data, metric="f1", test="jackknife-t")


def test_too_few_patterns_of_signs_for_the_pairs_are_pointed_out():
    data = classifiers(UNEQUAL[2:], "abcdefgh")
    (note,) = (n for n in cs.compare(data, metric="f1").notes if n.code == "too-few-units")
    assert "28 pairs" in note.message
    assert cs.compare(data, metric="f1", test="jackknife-t").tidy()["pvalue"].min() < 2 / 2**10


@pytest.mark.parametrize("test", ["jackknife-sign-flip", "jackknife-t"])
def test_equivalence_is_shown_where_the_90_percent_interval_lies_in_the_rope(test):
    asked = {"data": classifiers(UNEQUAL), "metric": "f1", "test": test}
    edge = cs.compare(**asked, alpha=0.1).tidy()[["conf_low", "conf_high"]].abs().max(axis=None)
    found = [cs.compare(**asked, rope=r * edge).tidy()["equivalent"][0] for r in (0.999, 1.001)]
    assert found == [False, True]


@pytest.mark.parametrize(
    ("build", "metric"),
    [(lambda m: classifiers(UNEQUAL * 2, m), "f1"), (lambda m: regressors(5000, m), "rmse")],
)
def test_another_model_changes_no_other_pair(build, metric):
    columns = ["estimate", "conf_low", "conf_high", "pvalue"]
    two, three = (cs.compare(build(m), metric=metric).tidy()[columns] for m in ("ab", "abc"))
    assert two.iloc[0].tolist() == three.iloc[0].tolist()


def test_with_many_skew_losses_the_jackknife_holds_scipys_bca_interval_and_little_more():
    losses = np.random.default_rng(1).lognormal(0, 1.5, 5000)
    data = cs.Predictions(np.full(5000, 0.5), labels={"a": 0.5 + losses})
    row = cs.estimate(data, metric="mae").tidy().iloc[0]
    # scipy 1.17: stats.bootstrap((losses,), np.mean, n_resamples=99_999, batch=200, rng=0)
    low, high = 2.940, 3.549  # Student's interval, 2.894 to 3.488, does not hold it
    assert row.conf_low < low < high < row.conf_high
    assert row.conf_high - row.conf_low < 1.15 * (high - low)


def test_one_outlier_among_many_rows_makes_no_verdict():
    data = regressors(6000)
    labels = {**data.labels, "a": np.append(1e4, data.labels["a"][1:])}
    row = cs.compare(cs.Predictions(data.y_true, labels=labels)).tidy().iloc[0]
    assert row.method == "Jackknife t-test"
    assert row.pvalue > 0.1


@pytest.mark.parametrize("metric", ["rmse", "r2"])
def test_the_number_of_threads_changes_nothing(metric):
    def with_threads(n):
        with threadpool_limits(n):
            return cs.compare(regressors(300_000), metric=metric).tidy()

    assert with_threads(1).equals(with_threads(2))


def test_a_large_test_set_does_not_make_four_disagreements_significant():
    y = np.arange(6000) % 2
    data = cs.Predictions(y, labels={"a": y, "b": np.where(np.arange(6000) < 4, 1 - y, y)})
    result = cs.compare(data, metric="f1")
    assert result.tidy()["pvalue"][0] == 2 / 2**4
    assert "few-disagreements" in [note.code for note in result.notes]


@pytest.mark.parametrize("test", ["bootstrap", "permutation", "jackknife-sign-flip"])
def test_more_resamples_than_memory_holds_are_refused(test):
    with pytest.raises(cs.InputError, match="n_resamples=100,000,000,000 needs"):
        cs.compare(classifiers([3] * 70), metric="f1", test=test, n_resamples=10**11)
