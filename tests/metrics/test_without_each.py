"""The formulas for a metric without each unit, against deleting the unit and scoring the rest."""

import numpy as np
import pytest
from scipy.stats import norm

import compstat as cs
from compstat.metrics.base import Task
from compstat.metrics.registry import resolve
from compstat.metrics.scored import ScoredModels

RNG = np.random.default_rng(0)
N = 40
GROUPS = np.repeat(np.arange(7), [1, 2, 3, 5, 8, 10, 11])
TWO, THREE = np.arange(N) % 3 // 2, np.arange(N) % 5 % 3
TIED = RNG.integers(1, 6, size=(N, 3))
OUTPUTS = {
    "labels": (TWO, RNG.integers(2, size=N)),
    "classes": (THREE, RNG.integers(3, size=N)),
    "ranks": (TWO, TIED[:, 0] / 6),
    "untied": (TWO, np.arange(N) * 7 % N / N),
    "scores": (TWO, TIED[:, 0] / 6),
    "columns": (THREE, TIED / TIED.sum(axis=1, keepdims=True)),
    "values": (RNG.normal(size=N), RNG.normal(size=N)),
}
AREAS = [
    "roc_auc",
    "average_precision",
    "pr_auc",
    "partial_auc(max_fpr=0.4)",
    "partial_auc_mcclish(min_fpr=0.1, max_fpr=0.5)",
    "roc_n(n=5)",
    "roc_n(n=0.3)",
]
METRICS = {
    "ranks": AREAS,
    "untied": AREAS,
    "labels": ["f1", "precision", "specificity", "mcc"],
    "classes": ["accuracy", "f1_macro", "f1_weighted", "specificity_micro", "kappa"],
    "scores": ["roc_auc_ovr", "brier", "f1(threshold=0.5)"],
    "columns": ["roc_auc_ovr", "roc_auc_ovr_weighted", "hand_till", "roc_auc_ovo_weighted"],
    "values": ["rmse", "mae", "r2", cs.metrics.Metric(np.dot, input="values")],
}


@pytest.mark.parametrize("groups", [None, GROUPS], ids=["rows", "groups"])
@pytest.mark.parametrize(("kind", "name"), [(k, name) for k in METRICS for name in METRICS[k]])
def test_the_value_without_each_unit_is_that_of_the_other_rows(kind, name, groups):
    (y, output), metric = OUTPUTS[kind], resolve(name)
    given = {"scores" if metric.needs_scores else "labels": {"model": output}}
    scored = ScoredModels(cs.Predictions(y, groups=groups, **given), metric)
    units = np.arange(N) if groups is None else groups
    expected = [metric(y[units != unit], output[units != unit]) for unit in np.unique(units)]
    assert scored.without_each("model") == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", ["average_precision", "partial_auc(max_fpr=0.3)", "roc_auc_ovr"])
def test_of_many_groups_the_heavy_are_left_out_exactly_and_the_light_nearly(name):
    rng, metric = np.random.default_rng(1), resolve(name)
    groups = np.append(np.zeros(200, int), 1 + np.arange(1000) // 4)
    y = rng.integers(2, size=len(groups))
    scores = y + rng.normal(size=251)[groups] + rng.normal(size=len(groups))
    scored = ScoredModels(cs.Predictions(y, scores={"model": scores}, groups=groups), metric)
    exact = [metric(y[groups != group], scores[groups != group]) for group in range(251)]
    falls, expected = scored.value("model") - np.array([scored.without_each("model"), exact])
    assert falls[0] == pytest.approx(expected[0], abs=1e-12)
    assert np.linalg.norm((falls - expected)[1:]) < 0.03 * np.linalg.norm(expected[1:])


@pytest.mark.parametrize(("kind", "name"), [("classes", "f1_macro"), ("values", "r2")])
def test_weighing_the_sums_of_groups_is_weighing_their_rows(kind, name):
    (y, output), metric = OUTPUTS[kind], resolve(name)
    weights = np.random.default_rng(2).integers(1, 4, size=(5, 7))
    found = metric._kernel_of_groups(Task(), y, output, GROUPS)(weights)
    assert found == pytest.approx([metric(y, output, weights=row[GROUPS]) for row in weights])


@pytest.mark.parametrize(
    "name", ["sensitivity_at(specificity=0.9)", "specificity_at(sensitivity=0.9)"]
)
def test_a_point_of_the_roc_curve_has_the_variance_of_the_binormal_model(name):
    y = np.arange(100_000) % 2
    scores = 1.5 * y + np.random.default_rng(0).normal(size=len(y))
    scored = ScoredModels(cs.Predictions(y, scores={"model": scores}), resolve(name))
    falls = scored.value("model") - scored.without_each("model")
    # Pepe (2003), The Statistical Evaluation of Medical Tests, section 5.2.
    z = norm.ppf(0.9)
    value, slope = norm.cdf(1.5 - z), norm.pdf(1.5 - z) / norm.pdf(z)
    variance = (value * (1 - value) + slope**2 * 0.9 * 0.1) / 50_000
    assert falls @ falls == pytest.approx(variance, rel=0.1)


@pytest.mark.parametrize(
    "name", ["sensitivity_at(specificity=0.7)", "specificity_at(sensitivity=0.7)"]
)
def test_within_a_wide_tie_a_point_of_the_roc_curve_moves_as_if_found_again(name):
    rng, metric = np.random.default_rng(0), resolve(name)
    y, groups = np.arange(4000) % 2, rng.integers(30, size=4000)
    grades = np.round(0.4 * y - 0.2 + 0.4 * rng.normal(size=4000))
    scored = ScoredModels(cs.Predictions(y, scores={"model": grades}, groups=groups), metric)
    exact = np.array([metric(y[groups != g], grades[groups != g]) for g in range(30)])
    assert np.abs(scored.without_each("model") - exact).max() < 0.05 * exact.std()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_short_steep_tie_is_not_flattened_by_the_curve_around_it(sign):
    y = np.repeat([0, 1], 500)
    grades = np.repeat([0.0, 1, 2, 0, 1, 2], [385, 30, 85, 150, 200, 150])
    metric = resolve("sensitivity_at(specificity=0.8)")
    if sign < 0:
        y, metric = 1 - y, resolve("specificity_at(sensitivity=0.8)")
    scored = ScoredModels(cs.Predictions(y, scores={"model": sign * grades}), metric)
    falls = scored.value("model") - scored.without_each("model")
    # The delta method, by hand: half of the middle grade counts, and its slope is 200 / 30.
    free, fixed = np.repeat([0, 0.5, 1], [150, 200, 150]), np.repeat([0, 0.5, 1], [385, 30, 85])
    variance = (free.var() + (200 / 30) ** 2 * fixed.var()) / 500
    assert falls @ falls == pytest.approx(variance, rel=0.01)


@pytest.mark.parametrize("name", METRICS["columns"])
def test_a_multi_class_auc_is_the_same_if_rows_are_left_out_first(name):
    (y, output), metric = OUTPUTS["columns"], resolve(name)
    scored = ScoredModels(cs.Predictions(y, scores={"model": output}), metric)
    scored.without_each("model")
    assert scored.value("model") == metric(y, output)
