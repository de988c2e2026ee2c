"""How many items, and how many samples of each, a difference needs: from the scores of a pilot."""

import itertools
import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from compstat.analysis.diagnostics.power import plan_study, unadjusted_notes
from compstat.analysis.missing import apply_policy, describe_missing
from compstat.analysis.samples import ScoreSample, success_value
from compstat.core.display.text import count, listing
from compstat.core.errors import InputError, Note, distinct
from compstat.core.records.analyses import ComparisonRecord, PowerRecord
from compstat.core.validation import FloatArray
from compstat.stats.testset.leave_out import left_out_of_mean
from compstat.stats.validation import differences, sd_of

_OTHER_SAMPLES = (1, 2, 5, 10, 20)
_SMALL_PILOT = 30  # below this, the variance is seldom known to within a half


def power_of_pilot(
    sample: ScoreSample, compared: ComparisonRecord | None, *, n: Any, **asked: Any
) -> PowerRecord:
    """Plan a study like the pilot for each pair of models, the most demanding pair first."""
    sample = _checked(sample, compared)
    pairs = list(itertools.combinations(sample.given_models, 2))
    if compared is not None:
        pairs = list(zip(compared.pairs["model_a"], compared.pairs["model_b"], strict=True))
    if n is None and asked["difference"] is None:
        n = sample.n
    # McNemar's power is that of proportions; scores in percent are left to the t-test.
    test = "mcnemar" if sample.is_binary and success_value(sample.values) == 1 else "paired-t"
    plan = partial(plan_study, test, n=n, unit=sample.unit_name, **asked)
    assumed = {pair: _assumptions(sample, test, *pair) for pair in pairs}
    if flat := [" versus ".join(pair) for pair in pairs if not any(assumed[pair].values())]:
        raise InputError(
            f"For {listing(flat, limit=3)}, the difference is the same throughout the pilot, so "
            "nothing shows its variance. Use a larger pilot, or leave out one of the two."
        )
    pairs.sort(key=lambda pair: -max(assumed[pair].values()))
    plans = [plan(assumptions=assumed[pair]) for pair in pairs]
    samples = _samples_of(sample)
    rows = [_row(found, pair, samples) for found, pair in zip(plans, pairs, strict=True)]
    said = [_basis(sample, pairs)]
    if plans[0].solved == "n" and sample.replicates is not None and sample.groups is None:
        sds = _sd_by_samples(sample, *pairs[0])
        others = {k: plan(assumptions={"sd": sd}) for k, sd in sds.items() if sd and k != samples}
        rows += [_row(found, pairs[0], k) for k, found in others.items()]
        sizes = [f"{found.frame['n'].item():,} with {k}" for k, found in others.items()]
        said.append(f"It takes {listing(sizes)} samples of each.")
    (opening, method), first = plans[0].steps[0], plans[0]
    notes = [*first.notes, *unadjusted_notes(len(pairs), first.alpha), *_small_pilot_notes(sample)]
    return replace(
        first,
        heading="\n".join([first.heading, *said]),
        frame=pd.concat(rows, ignore_index=True),
        steps=((opening, replace(method, details=(*method.details, *said))),),
        notes=distinct([*sample.data.notes, *sample.notes, *notes]),
    )


def _checked(sample: ScoreSample, compared: ComparisonRecord | None) -> ScoreSample:
    if len(sample.models) < 2:
        raise InputError("Power is about a difference, so it needs at least two models.")
    if compared is None and sample.has_holes:
        raise InputError(
            f"{describe_missing(sample)} Pass the comparison in place of the scores: "
            'power(compare(scores, missing="drop-datasets"), ...).'
        )
    sample = sample if compared is None else apply_policy(sample, compared.settings.missing)
    sample.check_testable()
    return sample


def _gaps(sample: ScoreSample, a: str, b: str) -> FloatArray:
    gaps = differences(sample.column(a), sample.column(b))
    return np.asarray(gaps[~np.isnan(gaps)])


def _assumptions(sample: ScoreSample, test: str, a: str, b: str) -> dict[str, float]:
    gaps = _gaps(sample, a, b)
    if test == "mcnemar":
        return {"disagreement": float((gaps != 0).mean())}
    if sample.groups is None:
        return {"sd": sd_of(gaps)}
    return {"sd": left_out_of_mean(gaps, sample.groups).std_error * math.sqrt(sample.n)}


def _samples_of(sample: ScoreSample) -> float:
    """How many samples an item has: their harmonic mean, if that varies."""
    if sample.design.repeats or sample.replicates is None:
        return sample.design.repeats or math.nan
    counts = sample.replicates.groupby(level="item").count().to_numpy()
    return round(1 / float((1 / counts[counts > 0]).mean()), 2)


def _sd_by_samples(sample: ScoreSample, a: str, b: str) -> dict[int, float]:
    """The spread of the differences for each number of samples an item.

    The variance has a part between items, and one within them that more samples shrink.
    """
    assert sample.spreads is not None
    within = float((sample.spreads[[a, b]] ** 2).mean().sum())
    between = max(0.0, sd_of(_gaps(sample, a, b)) ** 2 - within / _samples_of(sample))
    return {k: math.sqrt(between + within / k) for k in _OTHER_SAMPLES}


def _row(plan: PowerRecord, pair: tuple[str, str], samples: float) -> pd.DataFrame:
    names = pd.DataFrame({"model_a": pair[0], "model_b": pair[1], "samples": [samples]})
    return pd.concat([names, plan.frame], axis=1)


def _basis(sample: ScoreSample, pairs: list[tuple[str, str]]) -> str:
    pair = " versus ".join(pairs[0]) + (", the most variable pair," if len(pairs) > 1 else "")
    return (
        f"That is for {pair} as in a pilot of {count(sample.n, sample.unit_name)} with "
        f"{sample.design}."
    )


def _small_pilot_notes(sample: ScoreSample) -> list[Note]:
    message = (
        f"A pilot of {count(sample.n, sample.unit_name)} shows the variance only roughly, so the "
        "size needed may well be half as much again."
    )
    return [Note("small-pilot", "warning", message)] if sample.n < _SMALL_PILOT else []
