"""The ordinary calls that could take long: python -m tests.benchmarks.bench_defaults [WORD]

COMPSTAT_RELEASE names a folder that holds the package of version 0.1.0, COMPSTAT_DATA that of the
published tables, and WORD picks rows. The rows of `bench_large_test_set` come first. Those of this
file are in wall time, since some use several cores, so they need a quiet machine.
"""

import os
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

import compstat as cs
from tests.benchmarks import bench_large_test_set
from tests.benchmarks.bench_large_test_set import in_new_process
from tests.benchmarks.harness import describe_machine, report, report_speedup, seconds

compare = partial(cs.compare, metric="accuracy")


def simulated(n_datasets, n_models):
    """Accuracies in percent to one decimal, so with ties, and with 2% of the cells missing."""
    rng = np.random.default_rng(0)
    scores = rng.uniform(60, 90, (n_datasets, 1)) + rng.normal(0, 2, n_models)
    scores = (scores + rng.normal(0, 3, scores.shape)).clip(0, 100).round(1)
    scores[rng.random(scores.shape) < 0.02] = np.nan
    return pd.DataFrame(scores).add_prefix("model").add_prefix("dataset", axis="index")


def large_table(folder=None):
    """179 models by 121 datasets: that of Fernández-Delgado et al., or else a simulated one."""
    folder = folder or os.environ.get("COMPSTAT_DATA")
    if not folder:
        return simulated(121, 179)
    return pd.read_csv(Path(folder, "delgado2014_accuracy.csv"), index_col=0)


def on_release(call):
    return in_new_process(call, os.environ["COMPSTAT_RELEASE"], __spec__.name)


class Sign(ClassifierMixin, BaseEstimator):
    """Predicts by the sign of one feature, so that 30,000 fits take seconds."""

    def __init__(self, feature=0):
        self.feature = feature

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        return self

    def predict(self, X):
        return (X[:, self.feature] > 0).astype(int)


def run_on_many_datasets(job, n_datasets=1000):
    features = np.random.default_rng(0).normal(size=(n_datasets, 100, 3))
    datasets = {f"d{i}": (X, (X.sum(axis=1) > 0).astype(int)) for i, X in enumerate(features)}
    models = {f"model {j}": Sign(j) for j in range(3)}
    run = cs.evaluate(models, datasets, plan="10cv", progress=False)
    return report(job, seconds(lambda: cs.compare(run)), unit=" s", at_most=1)


def wilcoxon(job):
    """The peer cannot skip cells, so it gets zeros there. We are timed on both tables."""
    from scikit_posthocs import posthoc_wilcoxon

    table = large_table()
    long = table.fillna(0).melt()
    peer = seconds(lambda: posthoc_wilcoxon(long, "value", "variable", p_adjust="holm"), repeats=1)
    met = []
    for missing in ("raise", "worst", "available"):
        scores, case = (table.fillna(0), "no holes") if missing == "raise" else (table, missing)
        call, before = (
            partial(compare, scores, test="wilcoxon", missing=missing),
            time.process_time(),
        )
        ours, cpu = seconds(call), (time.process_time() - before) / 3
        row, least = f"{job}, {case} ({cpu:.2f} s of CPU)", 15 if missing == "raise" else 10
        met.append(report_speedup(row, ours=ours, peer=peer, at_least=least))
    return all(met)


def bayes_seconds(n_models, rope):
    scores = large_table().fillna(0).iloc[:, :50]
    compare(scores.iloc[:, :3])  # loads what is imported late
    spaced = scores.iloc[:, :: 50 // n_models]
    return seconds(partial(compare, spaced, test="bayes-signed-rank", rope=rope), repeats=1)


def bayes_signed_rank(job, rope=None):
    """The release does the same work for each pair, so its 45 pairs are scaled to our 1,225."""
    slow = on_release(f"bayes_seconds(10, {rope})") * 1225 / 45
    return report_speedup(job, ours=bayes_seconds(50, rope), peer=slow, at_least=5)


ROWS = {
    **bench_large_test_set.ROWS,
    "A run on 1,000 datasets": run_on_many_datasets,
    "Wilcoxon, 179 x 121, against scikit-posthocs": wilcoxon,
    "Bayesian signed-rank, 50 x 121": bayes_signed_rank,
    "Bayesian signed-rank, 50 x 121, with a rope": partial(bayes_signed_rank, rope=1),
}


def main():
    if "COMPSTAT_RELEASE" not in os.environ:
        sys.exit("Set COMPSTAT_RELEASE to a folder that holds the package of version 0.1.0.")
    from compstat.core.threads import thread_count

    warnings.simplefilter("ignore")
    describe_machine("scipy", "scikit-posthocs")
    print(f"{thread_count()} threads")
    word = sys.argv[1] if len(sys.argv) > 1 else ""
    met = [measure(job) for job, measure in ROWS.items() if word in job]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
