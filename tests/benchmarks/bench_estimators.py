"""The .632+ estimator: its memory at n = 100,000, and its speed against mlxtend's.

Run as ``python -m tests.benchmarks.bench_estimators``.
"""

import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB

import compstat as cs
from tests.benchmarks.harness import describe_machine, peak_megabytes, report, seconds

LARGE, SMALL = 100_000, 1_000
REPLICATES_BESIDE_PEER = 20


def data(n):
    return make_classification(n, 10, flip_y=0.2, random_state=0)


def fit(X, y, replicates):
    plan = cs.resampling.Bootstrap(replicates)
    return cs.evaluate({"naive Bayes": GaussianNB()}, X, y, plan=plan, progress=False)


def point632_plus(run):
    return cs.estimate(run, method=".632+").tidy()["estimate"].item()


def with_its_fits(X, y):
    return point632_plus(fit(X, y, REPLICATES_BESIDE_PEER))


def whole_job(n):
    """Seconds to fit, seconds to estimate, and the peak megabytes of the whole process."""
    X, y = data(n)
    start = time.perf_counter()
    run = fit(X, y, 200)
    fitting = time.perf_counter() - start
    estimating = seconds(lambda: point632_plus(run))
    return fitting, estimating, peak_megabytes()


def in_new_process(n):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(whole_job, n).result()


def against_mlxtend():
    from mlxtend.evaluate import bootstrap_point632_score

    X, y = data(SMALL)
    found = {}

    def ours():
        found["ours"] = with_its_fits(X, y)

    def peer():
        with warnings.catch_warnings(action="ignore"):
            found["peer"] = bootstrap_point632_score(
                GaussianNB(), X, y, n_splits=REPLICATES_BESIDE_PEER, method=".632+", random_seed=0
            ).mean()

    our_time, peer_time = seconds(ours), seconds(peer, repeats=1)
    report(
        f".632+ with its fits, n = {SMALL:,}, {REPLICATES_BESIDE_PEER} replicates, against mlxtend",
        peer_time / our_time,
        detail=f"ours {our_time:.3g} s, peer {peer_time:.3g} s; "
        f"accuracy {found['ours']:.3f} and {found['peer']:.3f}",
    )


def main():
    describe_machine("scikit-learn", "mlxtend")
    fitting, estimating, peak = in_new_process(LARGE)
    met = report(
        f".632+ at n = {LARGE:,}, 200 replicates, peak memory",
        peak,
        unit=" MB",
        at_most=1000,
        detail=f"fits {fitting:.3g} s, estimate {estimating:.3g} s",
    )
    report("Time to estimate at ten times the rows", estimating / in_new_process(LARGE // 10)[1])
    against_mlxtend()
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
