"""Speed over many datasets, beside scikit-posthocs and baycomp.

    python -m tests.benchmarks.bench_many_datasets [DATA_FOLDER]

With the folder of published tables (or COMPSTAT_DATA) it uses those of Fernández-Delgado et al.
and Benavoli et al.; otherwise simulated ones of the same size.
"""

import os
import sys
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import compstat as cs
from compstat import stats
from tests.benchmarks.bench_defaults import large_table, simulated
from tests.benchmarks.harness import describe_machine, report, report_speedup, seconds

compare = partial(cs.compare, metric="accuracy")


def folds_of_two_models(folder):
    if folder is None:
        rng = np.random.default_rng(0)
        b = rng.normal(80, 3, (54, 100))
        return b + rng.normal(rng.standard_t(3, (54, 1)), 3, (54, 100)), b
    table = pd.read_csv(folder / "benavoli2017_cv_accuracy.csv")
    return [table[name].to_numpy().reshape(54, 100) for name in ("nbc", "j48")]


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def all_pairs(table):
    """The peer cannot skip cells, so both get zeros there."""
    from scikit_posthocs import posthoc_nemenyi_friedman

    full = table.fillna(0)
    peer = seconds(lambda: posthoc_nemenyi_friedman(full))
    ours = seconds(lambda: compare(full))
    yield report_speedup("Default compare, 179 x 121", ours=ours, peer=peer, at_least=1)


def signed_rank():
    a, b = np.random.default_rng(0).normal(0.8, 0.02, (2, 500))
    return partial(stats.bayes_signed_rank, a, b, rope=0.01, n_resamples=50_000)


def hierarchical(folder):
    a, b = folds_of_two_models(folder)
    return partial(stats.bayes_hierarchical, a, b, n_train=9, n_test=1, rope=1)


def exhaustive(k):
    return partial(compare, simulated(30, k).fillna(0), test="rank-z", adjust="bergmann-hommel")


def bayesian(folder):
    from baycomp import SignedRankTest

    job = signed_rank()
    ours = seconds(job)
    peer = seconds(lambda: SignedRankTest.probs(*job.args, rope=0.01, nsamples=50_000), repeats=1)
    yield report_speedup("Bayesian signed-rank, 500 datasets", ours=ours, peer=peer, at_least=40)
    job = hierarchical(folder)
    detail = "R-hat {r_hat:.3f}, effective size {ess:.0f}".format(**job().extra)
    took = seconds(job, repeats=1)
    yield report("Hierarchical test, 54 datasets", took, unit=" s", at_most=20, detail=detail)


def bergmann_hommel():
    for k, limit in ((9, 2), (12, 10)):
        took = seconds(exhaustive(k))
        yield report(f"Bergmann-Hommel, {k} models", took, unit=" s", at_most=limit)


def growth():
    """Ranking takes n log n steps, which is 15 times as many for ten times the datasets."""
    rng = np.random.default_rng(0)
    jobs = {
        "Wilcoxon, 179 models": lambda n: partial(
            compare, simulated(n, 179).fillna(0), test="wilcoxon"
        ),
        "Default compare, 179 models": lambda n: partial(compare, simulated(n, 179).fillna(0)),
        "Bayesian signed-rank": lambda n: partial(
            stats.bayes_signed_rank, rng.normal(size=n), rope=0.1
        ),
        "Hierarchical test": lambda n: partial(
            stats.bayes_hierarchical, *rng.normal(size=(2, n, 100)), n_train=9, n_test=1
        ),
    }
    for (name, make), n in zip(jobs.items(), (121, 121, 500, 54), strict=True):
        small, large = make(n), make(10 * n)
        span = f"{name}, from {n} to {10 * n:,} datasets"
        yield report(f"{span}, time", seconds(large, repeats=1) / seconds(small), at_most=15)
        yield report(f"{span}, memory", peak_megabytes(large) / peak_megabytes(small), at_most=11)


def main():
    given = sys.argv[1] if len(sys.argv) > 1 else os.environ.get("COMPSTAT_DATA")
    folder = Path(given) if given else None
    warnings.simplefilter("ignore")
    describe_machine("scipy", "scikit-posthocs", "baycomp")
    print("Published tables" if folder else "Simulated tables")
    table = large_table(folder)
    met = [*all_pairs(table), *bayesian(folder), *bergmann_hommel(), *growth()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
