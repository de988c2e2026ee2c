"""The interval of one model's mean score over time-ordered periods."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from compstat.analysis.estimate.base import Estimate, EstimateRequest
from compstat.analysis.procedures.resampled import describe_lags, forecast_columns
from compstat.analysis.samples import ScoreSample
from compstat.core.display.text import count
from compstat.core.errors import Note
from compstat.core.results import Method, TestResult

OPTIONS = ("horizon", "lags")
METHOD = Method(
    "newey-west",
    "Autocorrelation-robust t interval",
    "autocorrelation-robust t intervals",
    "allow for correlation between successive periods",
    ("newey1987", "harvey1997"),
)


def with_interval(
    mean: Estimate, sample: ScoreSample, model: str, request: EstimateRequest
) -> Estimate:
    """Add the interval of the Diebold-Mariano test against a score of zero, cut to the range."""
    column = sample.column(model)
    options = {name: request.options.get(name) for name in OPTIONS}
    found = forecast_columns(
        sample, column, np.zeros_like(column), alpha=1 - request.level, **options
    )
    low, high = np.clip(found.conf_int, *sample.scale.range)
    detail = describe_lags(int(found.extra["lags"]), options)
    return replace(mean, conf_int=(low, high), details=(detail,), notes=tuple(_notes(found)))


def _notes(found: TestResult) -> Iterator[Note]:
    """The test's notes on its standard error, as they concern one model."""
    for note in found.notes:
        if note.code == "autocorrelation":
            lags = count(int(found.extra["lags"]), "lag")
            message = (
                f"A model's own scores are more autocorrelated than an interval with {lags} "
                "allows for, so the interval is probably too narrow."
            )
            yield replace(note, message=message)
        elif note.code == "negative-variance":
            yield note
