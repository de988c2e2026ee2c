"""The cost of evaluate: against cross_validate and mlxtend, on two workers, and at scale."""

import itertools
import multiprocessing
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_info

import compstat as cs
from tests.benchmarks.harness import (
    describe_machine,
    peak_megabytes,
    report,
    report_speedup,
    seconds,
)

X, Y = load_breast_cancer(return_X_y=True)
MODELS = {
    "naive Bayes": GaussianNB(),
    "nearest neighbours": KNeighborsClassifier(),
    "logistic regression": make_pipeline(StandardScaler(), LogisticRegression()),
    "SVM": SVC(),
    "forest": RandomForestClassifier(20),
}
QUICK = {"dummy": DummyClassifier(), "stump": DecisionTreeClassifier(max_depth=1, max_features=5)}
SPLITS = list(RepeatedStratifiedKFold(n_splits=10, n_repeats=5, random_state=0).split(X, Y))


def overhead():
    for name, model in {**QUICK, **MODELS}.items():
        fit = 1000 * np.median(cross_validate(model, X, Y, cv=SPLITS)["fit_time"])
        ours = peer = np.inf
        for _ in range(5):  # by turns, so that other load strikes both
            ours = min(
                ours, seconds(lambda m=model: cs.evaluate({"m": m}, X, Y, plan=SPLITS), repeats=1)
            )
            peer = min(peer, seconds(lambda m=model: cross_validate(m, X, Y, cv=SPLITS), repeats=1))
        detail = f"{fit:.1f} ms a fit; ours {ours:.3g} s, peer {peer:.3g} s"
        report(f"evaluate over cross_validate, {name}", ours / peer, at_most=1.1, detail=detail)


def thousand_fits(checkpoint=None):
    return cs.evaluate({"m": GaussianNB()}, X, Y, plan="100x10cv", checkpoint=checkpoint)


def checkpoints():
    plain = seconds(thousand_fits, repeats=1)
    with tempfile.TemporaryDirectory() as folder:
        first, second = (seconds(lambda: thousand_fits(folder), repeats=1) for _ in range(2))
    report("a checkpoint's cost for each fit", first - plain, unit=" ms")
    report("resuming, for each stored fit", second, unit=" ms")


def blas_threads(estimator, X, y):
    return max(pool["num_threads"] for pool in threadpool_info())


def two_workers():
    x, y = make_classification(3000, 20, random_state=0)
    tree = seconds(lambda: RandomForestClassifier(10).fit(x[:2700], y[:2700])) / 10
    models = {"forest": RandomForestClassifier(round(1 / tree))}
    one, two = (
        seconds(lambda n=n: cs.evaluate(models, x, y, plan="4x10cv", n_jobs=n), repeats=1)
        for n in (1, 2)
    )
    detail = f"40 fits in {one:.1f} s and {two:.1f} s, the start of the workers included"
    report("two workers over one", one / two, at_least=1.7, detail=detail)
    run = cs.evaluate({"m": GaussianNB()}, x, y, plan="4cv", n_jobs=2, metrics=blas_threads)
    most = max(1, multiprocessing.cpu_count() // 2)
    report("BLAS and OpenMP threads a worker", run.tidy()["value"].max(), unit="", at_most=most)


def five_by_two():
    return cs.compare(cs.evaluate(MODELS, X, Y, plan="5x2cv"))


def all_pairs():
    from mlxtend.evaluate import combined_ftest_5x2cv

    def peer():
        for a, b in itertools.combinations(MODELS.values(), 2):
            combined_ftest_5x2cv(a, b, X, Y, random_seed=0)

    ours = seconds(five_by_two)
    job = "5x2cv F for all pairs of five models, against mlxtend"
    report_speedup(job, ours=ours, peer=seconds(peer), at_least=3)


class Instant(ClassifierMixin, BaseEstimator):
    """Takes no time, so that only the cost of the runner shows."""

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        return self

    def predict(self, X):
        return (X[:, 0] > 14).astype(int)

    def predict_proba(self, X):
        return np.eye(2)[self.predict(X)]


def study(n_datasets):
    """20 models, and datasets of 500 rows."""
    models = {f"m{i}": Instant() for i in range(20)}
    return models, {f"d{i}": (X[:500, :1], Y[:500]) for i in range(n_datasets)}


def measure_study(n_datasets, keep):
    """Seconds and added peak memory for 10x10 folds."""
    models, datasets = study(n_datasets)
    cs.evaluate(models, *datasets["d0"], plan="2cv")
    memory, start = peak_megabytes(), time.process_time()
    cs.evaluate(models, datasets, keep=keep)
    return time.process_time() - start, 1e6 * (peak_megabytes() - memory)


def scale():
    def in_a_new_process(*arguments):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(measure_study, *arguments).result()

    for keep, predictions in [("predictions", 50 * 9), ("scores", 0)]:
        (short, small), (long, large) = (in_a_new_process(n, keep) for n in (5, 50))
        detail = f"{short:.1f} s and {long:.1f} s"
        report(
            f"time for 100,000 over 10,000 fits, keep={keep}",
            long / short,
            at_most=11,
            detail=detail,
        )
        detail = f"of which predictions are {predictions} B"
        report(f"memory a fit, keep={keep}", (large - small) / 90_000, unit=" B", detail=detail)


if __name__ == "__main__":
    warnings.simplefilter("ignore", cs.CompstatWarning)
    describe_machine("scikit-learn", "joblib", "mlxtend")
    for part in (overhead, checkpoints, all_pairs, two_workers, scale):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
