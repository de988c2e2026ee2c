"""Every metric and design at three sizes: python -m tests.benchmarks.sweep [WORD] [--rows N]

Each default call runs in a forked process, which is stopped after --cap CPU seconds. A call's
neighbours are those of its section and size. It is out of line if it takes both two seconds and
ten times their median. The cases come from the tables of metrics, schemes and figures, so a new
row joins by itself. A WORD picks the calls whose section or name holds it.

A user's own function has to be called on every resample, which takes minutes on many rows. So it
has another neighbour: a bare loop that draws rows and makes as many calls. It is out of line if it
takes both two seconds and twice as long as that loop.

Unless --full is given, there are fewer calls at the larger sizes. From 100,000 rows one metric
stands for those that share its code, and `compare` for `estimate`, whose intervals it includes.
At a million rows only the plain test set is left, and the multi-class metrics with a rare class,
unless a WORD is given.
"""

import argparse
import math
import multiprocessing
import signal
import statistics
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

import compstat as cs
from compstat.api.types import PlanName
from compstat.core.design import SCHEMES
from compstat.report.plots.registry import GALLERIES
from tests.benchmarks.harness import describe_machine, peak_megabytes
from tests.properties.studies import METRICS, columns_for

SIZES = (1000, 100_000, 1_000_000)
LONG_SECONDS, LONG_RATIO, LONG_RATIO_TO_LOOP = 2, 10, 2
CAP_SECONDS, FULL_CAP_SECONDS = 3, 10
STOPPED = "stopped at the cap, so it takes longer"
VERBS = {"compare": cs.compare, "estimate": cs.estimate}
GROUPS = {
    "20 groups": lambda n: np.arange(n) % 20,
    "250 groups": lambda n: np.arange(n) % 250,
    "groups of 5": lambda n: np.arange(n) // 5,
}
SHAPES = {name: {"groups": groups} for name, groups in GROUPS.items()} | {
    "a class of 30": {"rarest": 30},
    "a class of 5": {"rarest": 5},
    "10 models": {"models": 10},
}
# Leave-one-out and the bootstrap cost by their fits, and seeds are swept as a table.
PLANS = [plan for plan in get_args(PlanName) if plan not in ("loo", "bootstrap", "seeds")]
ACCURACY, AUC = cs.metrics.get("accuracy"), cs.metrics.get("roc_auc")


class OwnFunction:
    """A function so cheap that most of the time is ours. It counts its calls."""

    calls = 0

    def __call__(self, y, predicted):
        self.calls += 1
        return np.abs(y - predicted).mean()

    def seconds_of_bare_loop(self, n):
        """For as many calls as were made so far, scaled from a hundred."""
        rng, calls = np.random.default_rng(0), self.calls
        y, predicted = rng.random((2, n))
        start = time.process_time()
        for _ in range(100):
            rows = rng.integers(n, size=n)
            self(y[rows], predicted[rows])
        return (time.process_time() - start) * calls / 100


OWN = cs.metrics.Metric(OwnFunction(), name="own function", input="values")


def one_of_each_kind(metrics):
    """The first of those that share their code, as the averages of the confusion matrix do."""
    kinds = {}
    for metric in metrics:
        formula = getattr(metric.function, "func", metric.function) if metric.ranks_only else None
        kind = type(metric), formula, getattr(metric, "average", None), math.isinf(metric.range[1])
        kinds.setdefault(kind, metric)
    return list(kinds.values())


def predictions(metric, n, *, models=2, groups=None, rarest=None):
    skills = {f"model {k}": 1.5 + 0.1 * k / models for k in range(models)}
    y, labels, scores = columns_for(
        metric, np.random.default_rng(0), 2 * n if rarest else n, skills
    )
    rows = np.flatnonzero((y != 1) | (np.cumsum(y == 1) <= (rarest or n)))[:n]
    kind, outputs = ("scores", scores) if metric.needs_scores else ("labels", labels)
    outputs = {name: own[rows] for name, own in outputs.items()}
    return cs.Predictions(y[rows], groups=groups and groups(len(rows)), **{kind: outputs})


def on_test_set(verb, metric, n, **shape):
    return partial(verb, predictions(metric, n, **shape), metric=metric)


def table(n, keys, *, binary=False, models=3):
    """A long table of n rows in all. The key without a length takes up what the others leave."""
    rest = max(4, n // models // math.prod(filter(None, keys.values())))
    ranges = [range(length or rest) for length in keys.values()]
    names = [f"model {k}" for k in range(models)]
    rows = pd.MultiIndex.from_product([names, *ranges], names=["model", *keys]).to_frame(False)
    values = np.random.default_rng(0).beta(4, 2, len(rows))
    return rows.assign(accuracy=values.round() if binary else values)


def on_table(verb, keys, n, *, design, binary=False, models=3, groups=None, **asked):
    rows = table(n, keys, binary=binary, models=models)
    reading = {"design": design}
    if groups:
        items = rows["item"].to_numpy()
        rows["topic"], reading["groups"] = groups(items.max() + 1)[items], "topic"
    formula = f"accuracy ~ model | {' / '.join(keys)}"
    return lambda: verb(cs.read(rows, formula, **reading), **asked)


def tables():
    """By name, the keys and the arguments of each table that can be long."""
    for name, scheme in SCHEMES.items():
        if scheme.paired and not scheme.stratified and (scheme.seeds_only or scheme.ordered):
            yield name, dict.fromkeys(scheme.keys), {"design": name}
    for scores, binary in (("0/1", True), ("continuous", False)):
        items = {"design": "items", "binary": binary}
        yield f"items, {scores}", {"item": None}, items
        yield f"items, {scores}, 5 samples", {"item": None, "sample": 5}, items
        yield f"items, {scores}, 50 models", {"item": None}, items | {"models": 50}
        for name in ("20 groups", "groups of 5"):
            yield f"items, {scores}, {name}", {"item": None}, items | {"groups": GROUPS[name]}
        fixed = items | {"datasets": "fixed"}
        yield f"10 fixed datasets of items, {scores}", {"dataset": 10, "item": None}, fixed
    for aggregate in ("mean", "median", "iqm", "optimality-gap"):
        fixed = {"design": "seeds", "datasets": "fixed", "aggregate": aggregate}
        yield f"50 fixed datasets of seeds, {aggregate}", {"dataset": 50, "seed": None}, fixed
    yield "datasets of 10 folds", {"dataset": None, "fold": 10}, {"design": "10cv"}


class FirstColumn:
    """A classifier that costs nothing, so that the time is ours."""

    def __init__(self, column):
        self.column = column

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        return self

    def predict(self, X):
        return (X[:, self.column] > 0.5).astype(int)

    def predict_proba(self, X):
        return np.column_stack([1 - X[:, self.column], X[:, self.column]])


def two_models(n):
    y, _, scores = columns_for(AUC, np.random.default_rng(0), n, {"a": 1.5, "b": 1.6})
    return y, scores


def evaluating(plan, n):
    y, scores = two_models(n)
    models = {name: FirstColumn(column) for column, name in enumerate(scores)}
    return partial(cs.evaluate, models, np.column_stack(list(scores.values())), y, plan=plan)


def on_run(verb, plan, n, **asked):
    return partial(verb, evaluating(plan, n)(), **asked)


def out_of_fold(n):
    y, scores = two_models(n)
    rows = pd.DataFrame({"id": np.arange(n), "fold": np.arange(n) % 10, "y": y, **scores})
    return lambda: cs.compare(cs.Run.from_predictions(rows, truth="y"))


def drawing(data, kind):
    """The figure is rendered too, since that is where many points cost."""

    def job():
        with tempfile.TemporaryFile() as file:
            cs.plot(data, kind).figure.savefig(file, format="pdf")

    return job


def plotting(kind, n):
    metric = {"scatter": OWN, "confusion": ACCURACY}.get(kind, AUC)
    return drawing(predictions(metric, n), kind)


def saving(save):
    def job():
        with tempfile.TemporaryDirectory() as folder:
            save(Path(folder, "saved"))

    return job


def items(n):
    return cs.read(table(n, {"item": None}), "accuracy ~ model | item")


def cases(*, briefly):
    """Each call's section and name, and the function of a size that prepares it."""
    kinds = one_of_each_kind(METRICS)
    for word in ["compare"] if briefly else VERBS:
        verb = VERBS[word]
        for metric in (*(kinds if briefly else METRICS), OWN):
            yield f"{word}, one test set", metric.name, partial(on_test_set, verb, metric)
        for name, shape in SHAPES.items():
            for metric in kinds:
                yield f"{word}, {name}", metric.name, partial(on_test_set, verb, metric, **shape)
        for name, keys, asked in tables():
            yield f"{word}, tables", name, partial(on_table, verb, keys, **asked)
        for plan in ["holdout", "10cv"] if briefly else PLANS:
            for metric in ("accuracy", "roc_auc"):
                yield (
                    "runs",
                    f"{word}, {plan}, {metric}",
                    partial(on_run, verb, plan, metric=metric),
                )
    for metric in kinds:
        yield "compare_to_chance", metric.name, partial(on_test_set, cs.compare_to_chance, metric)
    yield "runs", "evaluate, 10cv", partial(evaluating, "10cv")
    yield "runs", "from_predictions and compare", out_of_fold
    yield "runs", "compare_to_chance", partial(on_run, cs.compare_to_chance, "10cv")
    yield "runs", "power", partial(on_run, cs.power, "10cv")
    yield "runs", "power of items", lambda n: partial(cs.power, items(n), difference=0.01)
    for kind in GALLERIES[cs.Predictions].displays:
        yield "figures and files", f"plot {kind}", partial(plotting, kind)
    others = {
        "plot a run": lambda n: drawing(evaluating("10cv", n)(), "roc"),
        "save a run": lambda n: saving(partial(cs.save, evaluating("10cv", n)())),
        "save a comparison": lambda n: saving(cs.compare(predictions(AUC, n)).save),
        "save a comparison of items": lambda n: saving(cs.compare(items(n)).save),
    }
    for name, prepare in others.items():
        yield "figures and files", name, prepare


def _stop(*_):
    raise KeyboardInterrupt


def measure(section, name, n, cap):
    """CPU seconds, the process's peak, why the call did not end, and any bare loop's seconds."""
    prepare = next(case[2] for case in cases(briefly=False) if case[:2] == (section, name))
    job, ending = prepare(n), ""
    signal.signal(signal.SIGPROF, _stop)
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, cap)
    try:
        job()
    except KeyboardInterrupt:
        ending = STOPPED
    except cs.InputError as error:
        ending = f"refused: {error}"
    signal.setitimer(signal.ITIMER_PROF, 0)
    seconds, megabytes = time.process_time() - start, peak_megabytes()
    loop = OWN.function.seconds_of_bare_loop(n) if name == OWN.name else None
    return seconds, megabytes, ending, loop


def sweep(section, names, n, cap, jobs):
    """Print a section at one size, and return the calls that are out of line."""
    with multiprocessing.get_context("fork").Pool(jobs, maxtasksperchild=1) as pool:
        measured = pool.starmap(measure, [(section, name, n, cap) for name in names], chunksize=1)
    found = dict(zip(names, measured, strict=True))
    median = statistics.median(seconds for seconds, *_ in found.values())
    print(f"\n{section}, {n:,} rows: median {median:.2f} s")
    outliers = []
    for name, (seconds, megabytes, ending, loop) in found.items():
        if loop is None:
            is_long = ending == STOPPED or seconds > max(LONG_SECONDS, LONG_RATIO * median)
        else:
            is_long = seconds > max(LONG_SECONDS, LONG_RATIO_TO_LOOP * loop)
            ending = f"(a bare loop: {loop:.2f} s)  {ending}"
        if is_long:
            outliers.append(f"{section}, {n:,} rows: {name}, {seconds:.1f} s  {ending}".rstrip())
        figures = f"{seconds:6.2f} s {seconds / (median or 1):6.1f}x {megabytes:6,.0f} MB"
        print(f"  {name:46}{figures}  {ending}".rstrip(), flush=True)
    return outliers


def load_what_is_imported_late():
    cs.compare(evaluating("10cv", 200)())
    cs.compare(items(300))
    saving(cs.compare(predictions(ACCURACY, 200)).save)()


def chosen(words, n, *, full):
    """The names of the calls to make at one size, by section."""
    if n >= SIZES[-1] and not (full or words):
        words = ["one test set", "class of 5: recall_macro", "class of 5: roc_auc_ov"]
    sections = {}
    for section, name, _ in cases(briefly=n >= SIZES[1] and not full):
        if not words or any(word in f"{section}: {name}" for word in words):
            sections.setdefault(section, []).append(name)
    return sections


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    parser.add_argument("--cap", type=float, help="CPU seconds a call")
    parser.add_argument("--full", action="store_true", help="every call at every size")
    parser.add_argument("--jobs", type=int, help="calls at a time; by default one a core")
    asked = parser.parse_args()
    cap = asked.cap or (FULL_CAP_SECONDS if asked.full else CAP_SECONDS)
    warnings.simplefilter("ignore", cs.CompstatWarning)
    describe_machine("scipy", "pandas")
    load_what_is_imported_late()
    outliers = []
    for n in asked.rows:
        for section, names in chosen(asked.words, n, full=asked.full).items():
            outliers += sweep(section, names, n, cap, asked.jobs)
    print(f"\nOut of line: {len(outliers)}", *outliers, sep="\n  ")
    return 1 if outliers else 0


if __name__ == "__main__":
    sys.exit(main())
