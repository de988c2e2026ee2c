"""Rows of the procedure table for tests that all models perform alike over several datasets."""

from collections.abc import Callable

from compstat.analysis.procedures.base import Omnibus, Request
from compstat.analysis.samples import ScoreSample
from compstat.core.results import Method, TestResult
from compstat.stats.ranks.friedman import (
    aligned_ranks,
    friedman_on_ranks,
    iman_davenport_on_ranks,
    quade,
    skillings_mack_on_ranks,
)


def _on_ranks(test: Callable[..., TestResult]) -> Callable[[ScoreSample, Request], TestResult]:
    def run(sample: ScoreSample, request: Request) -> TestResult:
        return test(
            sample.ranks,
            tie_correction=request.options["tie_correction"],
            method=request.options["omnibus_method"],
            alpha=request.alpha,
            n_resamples=request.n_resamples,
            rng=request.seed,
        )

    return run


def _permutation_details(result: TestResult) -> tuple[str, ...]:
    if result.n_resamples:
        shuffles = f"{result.n_resamples:,} random permutations"
        return (f"Its p-value came from {shuffles} of the ranks within datasets.",)
    if result.exact:
        return ("Its p-value was exact, from all permutations of the ranks within datasets.",)
    return ()


def _friedman_details(result: TestResult) -> tuple[str, ...]:
    corrected = "" if result.tie_corrected else "not "
    ties = f"The statistic was {corrected}corrected for ties."
    return (*_permutation_details(result), ties)


OMNIBUS = (
    Omnibus(
        method=Method(
            "iman-davenport",
            "Friedman test (Iman-Davenport)",
            "the Friedman test in Iman and Davenport's F form",
            "compares the models' ranks within each dataset",
            ("friedman1937", "iman1980", "demsar2006"),
            symbol="F",
        ),
        run=_on_ranks(iman_davenport_on_ranks),
        details=_friedman_details,
        suits=("datasets",),
        options={"tie_correction": False, "omnibus_method": "auto"},
        missing=("worst",),
        n_resamples=9999,
    ),
    Omnibus(
        method=Method(
            "friedman",
            "Friedman test",
            "the Friedman test",
            "compares the models' ranks within each dataset",
            ("friedman1937",),
            symbol="χ²",
        ),
        run=_on_ranks(friedman_on_ranks),
        details=_friedman_details,
        suits=("datasets",),
        options={"tie_correction": False, "omnibus_method": "asymptotic"},
        missing=("worst",),
        n_resamples=9999,
    ),
    Omnibus(
        method=Method(
            "aligned-ranks",
            "Aligned-ranks test",
            "the aligned-ranks test",
            "ranks all scores together after subtracting each dataset's mean",
            ("hodges1962", "garcia2010"),
            symbol="χ²",
        ),
        run=lambda sample, request: aligned_ranks(sample.values, alpha=request.alpha),
        suits=("datasets",),
    ),
    Omnibus(
        method=Method(
            "quade",
            "Quade test",
            "the Quade test",
            "weights the ranks within each dataset by the rank of its range of scores",
            ("quade1979", "garcia2010"),
            symbol="F",
        ),
        run=lambda sample, request: quade(sample.values, alpha=request.alpha),
        details=_permutation_details,
        suits=("datasets",),
    ),
    Omnibus(
        method=Method(
            "skillings-mack",
            "Skillings-Mack test",
            "the Skillings-Mack test",
            "extends the Friedman test to tables with missing scores",
            ("skillings1981",),
            symbol="χ²",
        ),
        run=lambda sample, request: skillings_mack_on_ranks(sample.ranks, request.alpha),
        suits=("datasets",),
        missing=("worst", "available"),
    ),
)
