import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import roc_curve

import compstat as cs
from compstat.metrics import get
from compstat.metrics.base import Task
from compstat.metrics.info import metric_info

TASK = Task(np.arange(2), 1)
CALIBRATION = ["calibration_slope", "calibration_intercept", "observed_expected"]


def cohort(n, seed=0):
    """Outcomes, and their true log odds."""
    rng = np.random.default_rng(seed)
    odds = rng.normal(-1, 1.2, n)
    return (rng.random(n) < expit(odds)).astype(int), odds


def by_statsmodels(name, y, risk, weights=None):
    x, model = logit(risk), {"family": sm.families.Binomial(), "freq_weights": weights}
    if name == "calibration_slope":
        return sm.GLM(y, sm.add_constant(x), **model).fit(tol=1e-12).params[1]
    return sm.GLM(y, np.ones(len(y)), offset=x, **model).fit(tol=1e-12).params[0]


@pytest.mark.parametrize("name", CALIBRATION[:2])
@pytest.mark.parametrize(("shift", "factor"), [(0.3, 1.3), (-4, 4), (0, -0.01)])
def test_resamples_agree_with_the_glm_of_statsmodels(name, shift, factor):
    y, odds = cohort(150)
    risk, weights = expit(shift + factor * odds), np.random.default_rng(1).poisson(1, (2, 150))
    expected = [by_statsmodels(name, y, risk, row) for row in weights]
    assert get(name)._kernel(TASK, y, risk)(weights) == pytest.approx(expected, rel=1e-6)


def test_the_haemorrhage_data_give_the_values_of_r(data_dir):
    # R: glm (also with offset=), rms::val.prob 6.5-0, and pROC's coords. The grades have ties.
    table = pd.read_csv(data_dir / "asah.csv")
    risks = {"s100b": expit(-1.5 + 4 * table["s100b"]), "wfns": expit(-3 + 0.9 * table["wfns"])}
    expected = {
        "calibration_slope": [1.226080244, 0.9279039203],
        "calibration_intercept": [-0.04768881876, -0.03928572395],
        "sensitivity_at(specificity=0.9)": [0.3902439024, 0.5170731707],
        "specificity_at(sensitivity=0.8)": [0.4472222222, 0.6574074074],
    }
    for name, values in expected.items():
        found = [get(name)(table["outcome"], risk, positive="Poor") for risk in risks.values()]
        assert found == pytest.approx(values, rel=1e-8), name


def test_values_counted_by_hand():
    y, risk = [1, 1, 0, 0, 0], [0.9, 0.1, 0.2, 0.6, 0.1]
    assert get("observed_expected")(y, risk) == pytest.approx(2 / 1.9)
    assert get("net_benefit", threshold=0.2)(y, risk) == pytest.approx(1 / 5 - 2 / 5 * 0.2 / 0.8)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_operating_points_lie_on_the_roc_curve_of_scikit_learn(rate):
    y, odds = cohort(100)
    y = np.argsort(np.argsort(odds + 3 * y)) >= 70  # 0.9 of 70 negatives is a whole number
    fpr, tpr, _ = roc_curve(y, odds)
    found = get("sensitivity_at", specificity=rate), get("specificity_at", sensitivity=rate)
    assert found[0](y, odds) == pytest.approx(tpr[fpr <= 1 - rate + 1e-9].max())
    assert found[1](y, odds) == pytest.approx(1 - fpr[tpr >= rate - 1e-9].min())


@pytest.mark.parametrize(
    "name", ["sensitivity_at(specificity=.8)", "specificity_at(sensitivity=.8)"]
)
def test_scores_far_from_an_operating_point_do_not_matter(name):
    (y, odds), metric = cohort(5000), get(name)
    clipped = np.clip(odds, *metric._deciding_scores(TASK, y, odds))
    assert len(np.unique(clipped)) < 2500
    weights = np.random.default_rng(1).poisson(1, (30, 5000))
    whole, merged = (metric._kernel(TASK, y, scores)(weights) for scores in (odds, clipped))
    assert merged == pytest.approx(whole)


@pytest.mark.parametrize("name", CALIBRATION)
@pytest.mark.parametrize("groups", [None, np.arange(300) % 7, np.arange(300) // 2])
def test_leaving_out_at_once_is_as_good_as_fitting_again(name, groups):
    (y, odds), metric = cohort(300), get(name)
    risk, units = expit(1.3 * odds), np.arange(300) if groups is None else groups
    refitted = metric._kernel(TASK, y, risk)(units != np.unique(units)[:, np.newaxis])
    found = metric._without_each(TASK, y, risk, groups)
    assert np.abs(found - refitted).max() < 0.01 * refitted.std()


def test_groups_that_move_the_log_odds_only_slightly_need_no_new_fit():
    (y, odds), metric, groups = cohort(50_000), get("calibration_slope"), np.arange(50_000) % 30
    refitted = metric._kernel(TASK, y, expit(odds))(groups != np.arange(30)[:, np.newaxis])
    found = metric._without_each(TASK, y, expit(odds), groups)
    assert np.abs(found - refitted).max() < 0.001 * refitted.std()


def test_intervals_cover_the_truth():
    # The risks' log odds are 1.25 times the true ones, so the slope is 0.8.
    covered = 0
    for seed in range(150):
        y, odds = cohort(150, seed)
        found = cs.estimate(cs.Predictions(y, scores=expit(1.25 * odds)), metric=CALIBRATION[0])
        low, high = found.tidy().loc[0, ["conf_low", "conf_high"]]
        covered += low < 0.8 < high
    assert 135 <= covered < 150  # three standard errors below 95%


@pytest.mark.parametrize(
    ("risk", "why"),
    [
        ([0.3, 0.3, 0.3, 0.3], "same risk"),
        ([0.1, 0.4, 0.4, 0.8], "separate"),
        ([0.9, 0.6, 0.4, 0.2], "separate"),
        ([0.5, 0.2, 0.0, 0.7], "1 example with a risk of exactly 0 or 1 had the other outcome"),
        ([0.0, 0.0, 1.0, 1.0], "every risk is exactly 0 or 1"),
        ([-2.0, 0.5, 0.1, 3.0], "needs probabilities"),
    ],
)
def test_a_slope_that_does_not_exist_says_why(risk, why):
    with pytest.raises(cs.InputError, match=why):
        get("calibration_slope")([0, 0, 1, 1], risk)


@pytest.mark.parametrize("name", CALIBRATION[:2])
def test_certain_risks_that_came_true_are_the_limit_of_nearly_certain_ones(name):
    y, odds = cohort(100)
    risk = np.where(np.arange(100) < 10, y, expit(odds))
    found = cs.estimate(cs.Predictions(y, scores=risk), metric=name)
    nearly = by_statsmodels(name, y, np.clip(risk, 1e-12, 1 - 1e-12))
    assert found.tidy()["estimate"][0] == pytest.approx(nearly, rel=1e-5)
    assert "certain-risks" in [note.code for note in found.notes]


def test_names_in_tables_are_known_by_their_ideal():
    names = {"Calibration slope ↑": 1, "val_cal_intercept": 0, "CITL": 0, "O:E": 1, "E/O ratio": 1}
    assert {name: metric_info(name).ideal for name in names} == names
    assert [metric_info(name).ideal for name in ("OE", "slope", "intercept")] == [None] * 3


def test_a_metric_has_a_direction_or_an_ideal():
    with pytest.raises(cs.InputError, match="better= or ideal="):
        cs.metrics.Metric(np.dot, better="lower", ideal=0)


def test_operating_points_use_the_percentile_bootstrap():
    y, odds = cohort(200)
    scores = cs.Predictions(y, scores={"a": odds, "b": odds.round()}, groups=np.arange(200) % 25)
    for verb in (cs.estimate, cs.compare):
        found = verb(scores, metric="specificity_at(sensitivity=0.8)", n_resamples=199).tidy()
        assert "percentile" in found["method"][0].lower()
    with pytest.warns(cs.CompstatWarning, match="moves in steps"):
        cs.stats.paired_bootstrap(
            y, odds, -odds, metric="sensitivity_at(specificity=0.8)", n_resamples=99
        )
