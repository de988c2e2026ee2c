"""The results of one test on many pairs of models, as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from compstat.core.display.scope import scoped_notes
from compstat.core.errors import Note
from compstat.core.results import NAN, PAIR_NUMBERS, BayesResult, PairwiseResult, TestResult
from compstat.core.validation import Alternative, AnyArray, BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False, kw_only=True)
class Batch:
    """What a vectorised test finds, one array entry a pair. See `TestResult` for the fields."""

    method: str
    estimand: str
    estimate: FloatArray
    conf_low: FloatArray
    conf_high: FloatArray
    statistic: FloatArray
    pvalue: FloatArray
    direction: FloatArray
    n: IntArray
    exact: BoolArray
    df: FloatArray | None = None
    forms: tuple[str, str] | None = None  # the approximate and the exact form, to follow the method
    extra: Mapping[str, AnyArray] = field(default_factory=dict)
    caveats: Mapping[Note, BoolArray] = field(default_factory=dict)  # whom each note concerns
    seed: int | None = None
    n_resamples: int | None = None

    def methods(self) -> list[str]:
        """The method of each pair."""
        names = [f"{self.method} ({form})" for form in self.forms or ()] or [self.method] * 2
        return [names[exact] for exact in self.exact.tolist()]

    def notes(self) -> list[tuple[Note, ...]]:
        """The notes of each pair."""
        notes: list[tuple[Note, ...]] = [()] * len(self.pvalue)
        for note, concerned in self.caveats.items():
            for pair in np.flatnonzero(concerned):
                notes[pair] += (note,)
        return notes

    def only(self, *, alpha: float, alternative: Alternative, unit: str = "pair") -> TestResult:
        """The result of a batch of one."""
        return TestResult(
            method=self.methods()[0],
            statistic=float(self.statistic[0]),
            pvalue=float(self.pvalue[0]),
            estimand=self.estimand,
            estimate=float(self.estimate[0]),
            conf_int=(float(self.conf_low[0]), float(self.conf_high[0])),
            level=1 - alpha,
            alternative=alternative,
            n=int(self.n[0]),
            unit=unit,
            seed=self.seed,
            n_resamples=self.n_resamples,
            extra={name: column[0] for name, column in self.extra.items()},
            notes=self.notes()[0],
            exact=bool(self.exact[0]),
        )


def assemble(
    models: Sequence[str], pairs: IntArray, results: Sequence[TestResult | BayesResult | Batch]
) -> PairwiseResult:
    """Join results, each of one pair or of a batch, in the order of ``pairs``."""
    model_a, model_b = (tuple(models[j] for j in side) for side in pairs.T.tolist())
    batches = [found if isinstance(found, Batch) else _batch_of(found) for found in results]
    names = [name for name in (*PAIR_NUMBERS, "direction", "exact") if name != "df"]
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(batch, name) for batch in batches]) for name in names
    }
    extra = {
        name: np.concatenate([b.extra.get(name, np.full(len(b.n), NAN)) for b in batches])
        for name in dict.fromkeys(name for batch in batches for name in batch.extra)
    }
    methods = tuple(method for batch in batches for method in batch.methods())
    drawn = next((batch for batch in batches if batch.seed is not None), batches[0])
    return PairwiseResult(
        method=methods[0] if len(set(methods)) == 1 else batches[0].method,
        methods=methods,
        model_a=model_a,
        model_b=model_b,
        estimand=batches[0].estimand,
        df=np.concatenate([np.full(len(b.n), NAN) if b.df is None else b.df for b in batches]),
        posteriors=tuple(found for found in results if isinstance(found, BayesResult)),
        seed=drawn.seed,
        n_resamples=drawn.n_resamples,
        extra=extra,
        notes=notes_of_pairs(model_a, model_b, [own for batch in batches for own in batch.notes()]),
        **columns,
    )


def notes_of_pairs(
    model_a: Sequence[str], model_b: Sequence[str], notes: Sequence[Sequence[Note]]
) -> tuple[Note, ...]:
    """Give each note once, saying which pairs it concerns unless that is all of them."""
    if not any(notes):
        return ()
    pairs = (f"{a} versus {b}" for a, b in zip(model_a, model_b, strict=True))
    return scoped_notes(list(zip(pairs, notes, strict=True)))


def _batch_of(result: TestResult | BayesResult) -> Batch:
    numbers: dict[str, Any] = {name: np.array([x]) for name, x in result._numbers().items()}
    columns = {name: numbers.pop(name).astype(np.float64) for name in PAIR_NUMBERS}
    lead = result.estimate if isinstance(result, TestResult) else result.p_greater - result.p_less
    return Batch(
        method=result.method,
        estimand=result.estimand,
        direction=np.sign([lead]),
        n=np.array([result.n]),
        exact=np.array([isinstance(result, TestResult) and result.exact]),
        extra=numbers,
        caveats={note: np.array([True]) for note in result.notes},
        seed=result.seed,
        n_resamples=result.n_resamples,
        **columns,
    )
