"""Printed gains and Δ columns against the scores.

A table seldom says what a gain is measured from. So every usual definition is tried, and the
figures are held to the one that most of them follow.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import permutations, product
from typing import TypeAlias

from compstat.analysis.audit.log import AuditLog
from compstat.analysis.audit.parts import Part, rows_under
from compstat.analysis.audit.printed import Cell, Printed, Row
from compstat.core.errors import Severity

Range: TypeAlias = tuple[float, float]
Pair: TypeAlias = tuple[Range, Range]  # a score and its base
Pairs: TypeAlias = dict[Hashable, Pair]  # by definition
Operands: TypeAlias = dict[
    Hashable, list[Pair]
]  # by definition, the pairs whose gains are averaged

_INLINE = re.compile(r"\d.*?[ ({\[]([+−↑↓-]) ?(\d+\.\d+)(?![\de])")
_MOST_CELLS = 1000  # of the table
_MOST_FOR_PAIRS = 25  # models or rows
_LEAST_AGREEING = 3
_FORMS = ("difference", "percent of the base", "points of a fraction", "share of the base")


@dataclass(frozen=True)
class _Gain:
    cell: Cell
    printed: Printed
    name: str
    operands: Operands
    has_sign: bool  # without one it may be a loss, shown by a colour or an arrow

    @cached_property
    def _ends(self) -> Range:
        return float(self.printed.span.low), float(self.printed.span.high)

    def may_lie_in(self, low: float, high: float) -> bool:
        least, most = self._ends
        may_be_loss = not self.has_sign and low <= -least and -most <= high
        return may_be_loss or (low <= most and least <= high)


def check_gains(cells: Sequence[Cell], parts: Sequence[Part], log: AuditLog) -> list[str]:
    """Check rows and columns of gains. Returns the labels of those that follow no definition."""
    lines: dict[str, list[_Gain]] = defaultdict(list)
    for cell in (cell for cell in cells if cell.has_number and not _only_spans(cell, parts)):
        label, rows = cell.fields["label"], rows_under(cell, parts) if _is_small(parts) else []
        if cell.model:
            rows = [row for row in rows if cell.model in row.columns]
            operands = _either_mean(partial(_with_model, cell.model), rows)
            operands |= _singly(_within_rows(cell.model, rows))
        else:
            operands = _either_mean(_between_models, rows)
        name, has_sign = f'"{label}" of {cell.name}', cell.text.startswith(("+", "-", "−"))
        lines[label].append(_Gain(cell, cell.number, name, operands, has_sign))
    return [label for label, gains in lines.items() if not _check(gains, log)]


def check_inline_gains(parts: Sequence[Part], log: AuditLog) -> None:
    """Check the gains that stand beside scores, as in "84.6 (+1.7)"."""
    if not _is_small(parts):
        return
    gains = []
    for row in (row for part in parts if part.has("text") for row in part.rows):
        for cell in row.cells:
            if found := _INLINE.search(cell.text):
                value = -float(found[2]) if found[1] in "-−" else float(found[2])
                printed = Printed.of(value, len(found[2].partition(".")[2]))
                name = f"The gain beside {cell.name}"
                operands = _singly(_of_model(cell.model, [row]))
                gains.append(_Gain(cell, printed, name, operands, found[1] not in "↑↓"))
    _check(gains, log)


def _only_spans(cell: Cell, parts: Sequence[Part]) -> bool:
    """Whether it stands under another metric than the one that its label names in brackets."""
    named = {part.metric for part in parts if f"({part.metric})" in cell.fields["label"]}
    return len(named) == 1 and not cell.covers({"metric": named.pop()})


def _singly(pairs: Pairs) -> Operands:
    return {key: [pair] for key, pair in pairs.items()}


def _either_mean(pairs_in: Callable[[Sequence[Row]], Pairs], rows: Sequence[Row]) -> Operands:
    """Over several rows, a percentage is the gain of their means or the mean of their gains."""
    of_means = pairs_in(rows) if rows else {}
    each = [pairs_in([row]) for row in rows]
    averaged: Operands = {
        ("mean of gains", key): found
        for key in of_means
        if (found := [pairs[key] for pairs in each if key in pairs])
    }
    return _singly(of_means) | averaged


def _is_small(parts: Sequence[Part]) -> bool:
    return sum(len(part.frame) for part in parts) <= _MOST_CELLS


def _means(rows: Sequence[Row]) -> dict[str, Range]:
    """Where each model's mean over the rows lies."""
    ends: dict[str, list[Range]] = defaultdict(list)
    for cell in (cell for row in rows for cell in row.cells):
        ends[cell.model].append((float(cell.number.span.low), float(cell.number.span.high)))
    return {
        model: (
            sum(low for low, _ in found) / len(found),
            sum(high for _, high in found) / len(found),
        )
        for model, found in ends.items()
    }


def _bases(model: str, means: Mapping[str, Range], row: Row) -> Iterator[tuple[Hashable, Range]]:
    """What a model may be measured from: any other, the one before, or the best of some."""
    names, best = list(means), max if row.better == "higher" else min
    at = names.index(model)
    yield from ((name, means[name]) for name in names if name != model)
    for step in range(1, min(at, 3) + 1):
        yield ("before", step), means[names[at - step]]
    if len(names) > 1:
        yield ("best of the others",), best(means[name] for name in names if name != model)
    for end in range(2, at + 1):
        yield ("best of the first", end), best(means[name] for name in names[:end])


def _between_models(rows: Sequence[Row]) -> Pairs:
    """For a gain that belongs to a dataset: one model over another."""
    means = _means(rows)
    return {
        (model, key): (means[model], base)
        for model in list(means)[-_MOST_FOR_PAIRS:]
        for key, base in _bases(model, means, rows[0])
    }


def _of_model(model: str, rows: Sequence[Row]) -> Pairs:
    """For a gain that belongs to a model: its own over another."""
    means = _means(rows)
    return {key: (means[model], base) for key, base in _bases(model, means, rows[0])}


def _with_model(model: str, rows: Sequence[Row]) -> Pairs:
    """Or another's over it, as when each rival's column says by how much it is beaten."""
    means = _means(rows)
    beaten: Pairs = {(name, "over"): (means[name], means[model]) for name in means if name != model}
    return _of_model(model, rows) | beaten


def _within_rows(model: str, rows: Sequence[Row]) -> Pairs:
    """Or its gain in just one of the rows, or from one row to another."""
    rows = rows[:_MOST_FOR_PAIRS] if len(rows) > 1 else []
    own = [_means([row])[model] for row in rows]
    pairs: Pairs = {("rows", i, j): (own[i], own[j]) for i, j in permutations(range(len(own)), 2)}
    for at, row in enumerate(rows):
        pairs |= {("row", at, key): pair for key, pair in _of_model(model, [row]).items()}
    return pairs


def _range(form: str, score: Range, base: Range) -> Range:
    if "base" in form and base[0] <= 0 <= base[1]:
        return math.nan, math.nan
    scale = 100 if form in ("percent of the base", "points of a fraction") else 1
    ends = [scale * (a - b) / (abs(b) if "base" in form else 1) for a, b in product(score, base)]
    return min(ends), max(ends)


def _check(gains: Sequence[_Gain], log: AuditLog) -> bool:
    """False if no definition fits all the gains, or at least two in three of them."""
    expected: dict[Hashable, dict[int, Range]] = defaultdict(dict)
    for at, gain in enumerate(gains):
        for (key, operands), form in product(gain.operands.items(), _FORMS):
            ends = [_range(form, *pair) for pair in operands]
            low, high = (sum(end) / len(ends) for end in zip(*ends, strict=True))
            expected[key, form, "+"][at], expected[key, form, "-"][at] = (low, high), (-high, -low)

    def agreeing(ranges: Mapping[int, Range]) -> list[int]:
        return [at for at, (low, high) in ranges.items() if gains[at].may_lie_in(low, high)]

    best = max(expected.values(), key=lambda ranges: len(agreeing(ranges)), default={})
    right = agreeing(best)
    wrong = [at for at in best if at not in right]
    if not right or (wrong and len(right) < max(_LEAST_AGREEING, 2 * len(wrong))):
        return False
    log.counts["gain"] += len(best)
    severity: Severity = "error" if len(right) >= 4 * len(wrong) else "warning"
    for at in wrong:
        gain, decimals, middle = gains[at], gains[at].printed.decimals, sum(best[at]) / 2
        message = (
            f"{gain.name} is printed as {float(gain.printed.value):.{decimals}f}, which is "
            f"inconsistent with the scores: computed like {len(right):,} others, it is "
            f"{middle if gain.has_sign else abs(middle):.{decimals}f}."
        )
        request = "Please check the printed gains against the scores."
        log.add(gain.cell.finding("inconsistent-gain", severity, message, request))
    return True
