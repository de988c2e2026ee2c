"""Predictions on one test set, by three models that are equally good, and a weaker one."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from populations import classes
from scipy import stats
from scipy.special import expit, ndtr, ndtri
from trials import ALPHA, Scenario, Trial, interval

import compstat as cs
from compstat.analysis.compare.pairs import Analysis
from compstat.analysis.estimate.base import EstimateRequest
from compstat.analysis.estimate.intervals import choose_interval
from compstat.analysis.pairing import sample_of
from compstat.analysis.procedures.testset import default_bootstrap
from compstat.core.records.analyses import Settings

RESAMPLES = 399
MEDIUM = 1000  # rows, from which the jackknife replaces the bootstrap
LARGE = 5000
MAX_FPR = 0.06
PARTIAL_AUC = f"partial_auc(max_fpr={MAX_FPR})"
SENSITIVITY, SPECIFICITY = "sensitivity_at(specificity=0.8)", "specificity_at(sensitivity=0.8)"
GRID = (np.arange(2000) + 0.5) / 2000  # for integrals from 0 to 1
MODELS = ("a", "b", "c", "weak")
NULL, ALTERNATIVE = (0, 1), (0, 3)
LABELS = {"accuracy": "accuracy", "roc_auc": "AUC", "f1": "F1"}
LARGE_SAMPLE_TESTS = {"accuracy": "mcnemar", "roc_auc": "delong", "f1": "bootstrap"}
LARGE_SAMPLE_INTERVALS = {"accuracy": "wilson", "roc_auc": "delong-logit", "f1": "bca"}


class Study:
    """One test set under one metric. It skips the tables of `compare`, which take most time."""

    def __init__(self, rng, predictions, metric, truths):
        self.sample, self.truths = sample_of(predictions, metric), truths
        self.plan, self.seed = LABELS.get(metric, metric), int(rng.integers(2**31))

    def _analysis(self, **settings):
        return Analysis(self.sample, Settings(n_resamples=RESAMPLES, rng=self.seed, **settings))

    def pairs(self, test, *, equivalence=False):
        analysis, truth = self._analysis(test=test, omnibus="none"), self.truths[0] - self.truths[3]
        procedure = analysis.choice.procedure
        request = replace(analysis.request, pairs=np.array([NULL, ALTERNATIVE]))
        found = procedure.run(self.sample, request)
        ends = found.conf_low[1], found.conf_high[1]
        trial = Trial(test, self.plan, *found.pvalue, found.estimate[1], *ends, truth)
        if not equivalence:
            return trial
        at_the_truth = replace(request, pairs=np.array([ALTERNATIVE]), rope=abs(truth))
        is_fooled = procedure.equivalence.run(self.sample, at_the_truth)[0] <= ALPHA
        return trial._replace(tost_bound=0.0 if is_fooled else np.inf)

    def omnibus(self, name):
        analysis = self._analysis(omnibus=name)
        null, alternative = (
            analysis.choice.omnibus.run(replace(self.sample, models=three), analysis.request)
            for three in (MODELS[:3], MODELS[1:])
        )
        return Trial(f"{name} omnibus", self.plan, null.pvalue, alternative.pvalue)

    def interval(self, method):
        request = EstimateRequest(n_resamples=RESAMPLES, seed=self.seed)
        found = choose_interval(self.sample, method).compute(self.sample, "a", request)
        return interval(
            f"interval {method}", self.plan, found.value, found.conf_int, self.truths[0]
        )


def classifiers(y, margins, groups):
    """A model is right on the rows where its margin is positive."""
    scores = dict(zip(MODELS, margins * (2 * y - 1), strict=True))
    labels = {name: (values > 0).astype(int) for name, values in scores.items()}
    return cs.Predictions(y, labels=labels, scores=scores, groups=groups)


def true_values(metric, margins, share):
    """For margins that are normal, with these means and a variance of 1."""
    if metric in ("average_precision", "pr_auc"):
        fpr = ndtr(ndtri(GRID) - 2 * margins[:, None])
        return (share * GRID / (share * GRID + (1 - share) * fpr)).mean(axis=1)
    if metric == PARTIAL_AUC:
        return MAX_FPR * ndtr(ndtri(MAX_FPR * GRID) + 2 * margins[:, None]).mean(axis=1)
    if metric in (SENSITIVITY, SPECIFICITY):
        return ndtr(2 * margins - ndtri(0.8))
    right = ndtr(margins)
    f1 = 2 * share * right / (2 * share * right + 1 - right)
    return {"accuracy": right, "roc_auc": ndtr(np.sqrt(2) * margins), "f1": f1}[metric]


def patients(rng, *, n, rows=1, share=0.5):
    """Models share the difficulty of a case, and a model's errors repeat within a patient."""
    groups = np.repeat(np.arange(n), rows)
    y, means = classes(rng, n, share)[groups], np.array([0.8, 0.8, 0.8, 0.8 - 3.25 / np.sqrt(n)])
    of_patient = 0.6 * rng.normal(size=n) + 0.6 * rng.normal(size=(4, n))
    margins = means[:, None] + of_patient[:, groups] + 0.28**0.5 * rng.normal(size=(4, len(y)))

    def studies(groups):
        data = classifiers(y, margins, groups)
        return [Study(rng, data, metric, true_values(metric, means, share)) for metric in LABELS]

    accuracy, auc, f1 = studies(groups)
    yield accuracy.pairs("mcnemar", equivalence=True)
    yield auc.pairs("delong", equivalence=True)
    yield f1.pairs("bootstrap", equivalence=True)
    yield f1.pairs("permutation")
    yield f1.pairs("jackknife-t", equivalence=True)
    yield auc.omnibus("delong")
    if rows == 1:
        yield accuracy.omnibus("cochran-q")
        return
    yield f1.pairs("jackknife-sign-flip", equivalence=True)
    yield from map(accuracy.interval, ("wilson", "clopper-pearson"))
    yield from map(auc.interval, ("delong-logit", "delong"))
    yield from map(f1.interval, ("bca", "percentile", "basic", "jackknife", "jackknife-t"))
    for study, test in zip(studies(None), ("mcnemar", "delong"), strict=False):
        yield study.pairs(test)._replace(plan=f"{study.plan}, groups ignored")


def equal(rng, n, rows=6):
    return np.full(n, rows)


def lognormal(rng, n, sigma=1.5):
    return np.ceil(4 * rng.lognormal(0, sigma, n)).astype(int)


def one_large(rng, n):
    """One group has 30% of the rows."""
    return np.append(round(5 * (n - 1) * 3 / 7), np.full(n - 1, 5))


def small_or_large(rng, n):
    return rng.choice([2, 18], n)


def normal_effects(rng, sizes, means, sds=(0.5, 0.5, 0.5, 0.5)):
    """Each model's mean margin in each group, scaled so that the sds leave its metrics alone."""
    sds = np.array(sds)[:, None]
    return means[:, None] * np.hypot(1, sds) + sds * rng.normal(size=(4, len(sizes)))


def effects_of_size(rng, sizes, means):
    """The first model is worse in small groups, and makes up for it in large ones."""
    right = np.tile(ndtr(means)[:, None], len(sizes))
    right[0] += np.where(sizes == 2, -0.36, 0.04)
    return ndtri(right)


def collapses(rng, sizes, means):
    """The first model is mostly wrong in 15% of the groups, and makes up for it in the rest."""
    right = np.tile(ndtr(means)[:, None], len(sizes))
    right[0] += np.where(rng.random(len(sizes)) < 0.15, -0.68, 0.12)
    return ndtri(right)


def few_groups(rng, *, n, sizes, effects=normal_effects, share=0.4, metrics=tuple(LABELS)):
    """The defaults, beside the methods for many groups of one size."""
    sizes, means = sizes(rng, n), np.array([0.8, 0.8, 0.8, 0.8 - 2.4 / np.sqrt(n)])
    groups = np.repeat(np.arange(n), sizes)
    y = (rng.random(len(groups)) < share).astype(int)
    margins = effects(rng, sizes, means)[:, groups] + rng.normal(size=(4, len(y)))
    data = classifiers(y, margins, groups)
    for metric in metrics:
        study = Study(rng, data, metric, true_values(metric, means, share))
        yield study.pairs("auto", equivalence=True)
        yield study.pairs(LARGE_SAMPLE_TESTS[metric])
        yield study.interval("auto")
        yield study.interval(LARGE_SAMPLE_INTERVALS[metric])
        if metric == "roc_auc":
            yield from map(study.omnibus, ("auto", "delong"))


def heavy_tails(rng, *, errors, same=False, n=LARGE):
    """The first model's errors have a heavy tail. The others' have the same one, or are normal."""
    y, sds = rng.normal(size=n), np.array([1, 1, 1, 1 + 4 / np.sqrt(n)])
    draws = [errors(rng, n) if same or name == "a" else rng.normal(size=n) for name in MODELS]
    labels = dict(zip(MODELS, y + sds[:, None] * draws, strict=True))
    yield from _with_and_without_resamples(
        Study(rng, cs.Predictions(y, labels=labels), "rmse", sds)
    )


def skewed_truth(rng):
    """R squared, where the true values are lognormal with a variance of 1."""
    y = rng.lognormal(0, 0.7, MEDIUM) / stats.lognorm(0.7).std()
    sds = np.array([0.5, 0.5, 0.5, 0.55])
    labels = dict(zip(MODELS, y + sds[:, None] * rng.normal(size=(4, MEDIUM)), strict=True))
    yield from _with_and_without_resamples(
        Study(rng, cs.Predictions(y, labels=labels), "r2", 1 - sds**2)
    )


def rare_events(rng, *, metric):
    """2% of the rows are events, and the models' risks are noisy and too confident."""
    data = _risks(rng, MEDIUM)
    yield from _with_and_without_resamples(Study(rng, data, metric, _values_of_risks(metric)))


def _risks(rng, n):
    odds, sds = rng.normal(-5, 1.5, n), np.array([0.5, 0.5, 0.5, 0.9])
    risks = expit(1.5 * (odds + 1 + sds[:, None] * rng.normal(size=(4, n))))
    y = (rng.random(n) < expit(odds)).astype(int)
    return cs.Predictions(y, scores=dict(zip(MODELS, risks, strict=True)))


@cache
def _values_of_risks(metric):
    many = _risks(np.random.default_rng(0), 1_000_000)
    return [cs.metrics.get(metric)(many.y_true, many.scores[model]) for model in MODELS]


def rare_class(rng, *, metric, means=(2.3, 2.1), share=0.014, n=LARGE):
    y = (rng.random(n) < share).astype(int)
    means = np.repeat(means, (3, 1))
    data = classifiers(y, means[:, None] + rng.normal(size=(4, n)), None)
    yield from _with_and_without_resamples(
        Study(rng, data, metric, true_values(metric, means, share))
    )


def long_tail(rng, *, metric, shares=(0.82, 0.12, 0.03, 0.03), exactly=False):
    """Each class's score is normal, and higher by the model's skill on the rows of that class."""
    shares, skills, k = np.array(shares), np.array([2, 2, 2, 1.7]), len(shares)
    y = shares.cumsum().searchsorted(GRID[::2]) if exactly else rng.choice(k, MEDIUM, p=shares)
    scores = rng.normal(size=(4, MEDIUM, k)) + skills[:, None, None] * np.eye(k)[y]
    right = (ndtr(ndtri(GRID) + skills[:, None]) ** (k - 1)).mean(axis=1, keepdims=True)
    predicted = shares * right + (1 - shares) * (1 - right) / (k - 1)
    f1 = (2 * shares * right / (shares + predicted)).mean(axis=1)
    truths = f1 if metric == "f1_macro" else ndtr(skills / np.sqrt(2))
    data = cs.Predictions(y, scores=dict(zip(MODELS, scores, strict=True)))
    yield from _with_and_without_resamples(Study(rng, data, metric, truths))


def ranked_patients(rng, *, n, share=0.5, metric="average_precision"):
    """Half of the variance of a model's margin lies between patients."""
    groups, means = np.arange(MEDIUM) % n, np.array([0.8, 0.8, 0.8, 0.6])
    y = (rng.random(n) < share).astype(int)[groups]
    noise = rng.normal(size=(4, n))[:, groups] + rng.normal(size=(4, MEDIUM))
    data = classifiers(y, means[:, None] + noise / np.sqrt(2), groups)
    yield from _with_and_without_resamples(
        Study(rng, data, metric, true_values(metric, means, share))
    )


def operating_point(rng, *, errors, shared=0.0, decimals=12):
    """About 55 negatives score above the threshold. The models share some of their errors."""
    y, means = (rng.random(MEDIUM) < 0.72).astype(int), np.array([0.8, 0.8, 0.8, 0.7])
    noise = np.sqrt(shared) * errors.rvs(size=MEDIUM, random_state=rng)
    noise = noise + np.sqrt(1 - shared) * errors.rvs(size=(4, MEDIUM), random_state=rng)
    data = classifiers(y, np.round(means[:, None] + noise, decimals), None)
    # Rounded scores show the true curve at the edges of their grades, and a straight line between.
    edges = (np.arange(-999, 1000) + 0.5) / 10 ** min(decimals, 2)
    truths = [np.interp(0.8, errors.cdf(edges + mean), errors.sf(edges - mean)) for mean in means]
    yield from _with_and_without_resamples(Study(rng, data, SENSITIVITY, truths))


def _with_and_without_resamples(study):
    yield from map(study.pairs, ("auto", "bootstrap"))
    yield from map(study.interval, ("auto", default_bootstrap(study.sample)))


def student_errors(rng, n):
    return rng.standard_t(5, n) / np.sqrt(5 / 3)


def lognormal_errors(rng, n):
    return rng.lognormal(-1, 1, n)


def _of_many_rows(name, study, **population):
    return Scenario("5,000 rows", name, partial(study, **population), draws=300)


def _of_bounded(name, study, **population):
    return Scenario("1,000 rows", name, partial(study, **population), draws=300)


def _of_losses(name, study, **population):
    return Scenario("losses on 1,000 rows", name, partial(study, **population), draws=500)


def _of_few(rows):
    shares = 0.5, 0.5 - rows / MEDIUM, rows / MEDIUM
    study = partial(long_tail, metric="roc_auc_ovr", shares=shares, exactly=True)
    return Scenario("a very rare class", f"{rows} of 1,000 rows", study, draws=300)


def _of_points(name, study, **population):
    return Scenario("a point of the ROC curve", name, partial(study, **population), draws=400)


def _of_groups(name, **population):
    return Scenario("few or unequal groups", name, partial(few_groups, **population), draws=500)


_BY_LABELS = ("accuracy", "f1")  # the two populations that use it equate these, but not the AUCs
_RANKED = {"means": (1, 0.8), "share": 0.07, "n": MEDIUM}
SCENARIOS = [
    Scenario("test set", "n = 50", partial(patients, n=50), draws=150),
    Scenario("test set", "n = 1,000", partial(patients, n=1000), draws=150),
    Scenario("test set", "10% positive, n = 200", partial(patients, n=200, share=0.1), draws=150),
    Scenario("test set", "100 patients of 6 rows", partial(patients, n=100, rows=6), draws=150),
    _of_groups("6 lognormal", n=6, sizes=lambda rng, n: 5 + lognormal(rng, n)),
    _of_groups("10 equal", n=10, sizes=equal),
    _of_groups("10 lognormal", n=10, sizes=lognormal),
    _of_groups("20, one with 30%", n=20, sizes=one_large),
    _of_groups(
        "20 lognormal, effects in one model",
        n=20,
        sizes=lognormal,
        effects=partial(normal_effects, sds=(0.7, 0, 0, 0)),
    ),
    _of_groups("50 lognormal", n=50, sizes=lognormal),
    _of_groups(
        "50, size predicts the difference",
        n=50,
        sizes=small_or_large,
        effects=effects_of_size,
        metrics=_BY_LABELS,
    ),
    _of_groups(
        "12 equal, one model collapses on 15%",
        n=12,
        sizes=partial(equal, rows=60),
        effects=collapses,
        metrics=_BY_LABELS,
    ),
    _of_many_rows("t(5) errors in all models", heavy_tails, errors=student_errors, same=True),
    _of_many_rows("lognormal errors in one model", heavy_tails, errors=lognormal_errors),
    _of_many_rows("1.4% positive", rare_class, metric="f1"),
    _of_many_rows("1.4% positive, ranked", rare_class, metric="average_precision", means=(1, 0.85)),
    _of_bounded("3% positive", rare_class, metric="f1", means=(2, 1.7), share=0.03, n=MEDIUM),
    _of_bounded("7% positive, ranked", rare_class, metric="pr_auc", **_RANKED),
    _of_bounded("7% positive, top 6%", rare_class, metric=PARTIAL_AUC, **_RANKED),
    _of_bounded("two of four classes at 3%", long_tail, metric="f1_macro"),
    _of_bounded("two of four classes at 3%, ranked", long_tail, metric="roc_auc_ovr"),
    _of_bounded("125 patients", ranked_patients, n=125),
    _of_bounded("500 patients", ranked_patients, n=500),
    *map(_of_few, (2, 5, 12)),
    _of_losses("t(5) errors", heavy_tails, errors=student_errors, same=True, n=MEDIUM),
    _of_losses("lognormal errors in one model", heavy_tails, errors=lognormal_errors, n=MEDIUM),
    _of_losses("lognormal truth", skewed_truth),
    _of_losses("2% events", rare_events, metric="log_loss"),
    _of_losses("2% events, squared", rare_events, metric="brier_score"),
    _of_losses("2% events, treated", rare_events, metric="net_benefit(threshold=0.2)"),
    _of_points("normal scores", operating_point, errors=stats.norm),
    _of_points("t(2) scores", operating_point, errors=stats.t(2)),
    _of_points("scores that correlate 0.99", operating_point, errors=stats.norm, shared=0.99),
    _of_points("whole numbers", operating_point, errors=stats.norm, decimals=0),
    _of_points("7% positive", rare_class, metric=SENSITIVITY, **_RANKED),
    _of_points("98% right", rare_class, metric=SENSITIVITY, means=(1.45, 1.2), share=0.3, n=MEDIUM),
    _of_points("5.6% of 5,000", rare_class, metric=SPECIFICITY, means=(1, 0.85), share=0.056),
    _of_points("125 patients", ranked_patients, n=125, metric=SENSITIVITY),
    _of_points("20 patients", ranked_patients, n=20, metric=SENSITIVITY),
]
