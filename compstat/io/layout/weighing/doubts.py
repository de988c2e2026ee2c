"""Warnings about a reading that is not clearly the best."""

from collections import defaultdict

import numpy as np

from compstat.core.errors import Note
from compstat.io.layout.weighing.factors import Factor
from compstat.io.layout.weighing.points import DOUBT
from compstat.io.layout.weighing.readings import Reading


def doubts(readings: list[Reading], *, may_be_metrics: bool) -> list[Note]:
    """A warning if readings that would give other verdicts are likely enough, taken together.

    So also if names such as "Baseline" and "+ ours" stand among others than the models.
    Unless they ``may_be_metrics``, names that were taken as datasets are not doubted as such.
    """
    best, model = readings[0], readings[0].keys["model"]
    varied = [factor for _, factor in best.placed if factor.has_variants and not factor.role]
    if varied and not (model.role or model.has_variants):
        return [_models_guessed(model, varied[0])]
    odds = np.exp([reading.points - best.points for reading in readings])
    chances: dict[Note, float] = defaultdict(float)
    for other, share in zip(readings[1:], odds[1:] / odds.sum(), strict=True):
        if share > DOUBT / 20 and (note := _difference(best, other, may_be_metrics=may_be_metrics)):
            chances[note] += share
    return [max(chances, key=chances.__getitem__)] if sum(chances.values()) >= DOUBT else []


def _difference(best: Reading, other: Reading, *, may_be_metrics: bool) -> Note | None:
    """What the other reading changes, the models first."""
    model, rival = best.keys["model"], other.keys.get("model")
    if rival is None:
        return None
    if rival.in_rows != model.in_rows:
        return _side_guessed(model)
    if rival.place != model.place and len(rival.names) != len(model.names):
        return _models_guessed(model, rival)
    roles = {factor.place: role for role, factor in other.placed}
    for role, factor in best.placed:
        second, named = roles.get(factor.place, role), factor
        if factor.level and factor.level.is_part and factor.place not in other.places:
            second, named = next(((r, f) for r, f in other.placed if f.level), (role, factor))
        if second != role and len(factor.own_names) > 1 and (may_be_metrics or second != "metric"):
            return _role_guessed(factor, role, named, second)
    return None


def _example(factor: Factor) -> str:
    return (factor.own_names or factor.names)[0]


def _side_guessed(model: Factor) -> Note:
    side = "rows" if model.in_rows else "columns"
    message = f"The table does not show where its models are; the {side} were taken as the models."
    advice = 'Pass models_in="rows" or models_in="columns" to settle it.'
    return Note("orientation-guessed", "warning", message, advice)


def _role_guessed(factor: Factor, role: str, whole: Factor, other: str) -> Note:
    """``whole`` is the header that the factor was parted from, or else the factor."""
    name = _example(factor)
    message = f'"{name}" and the names beside it were taken as {role}s, but may be {other}s.'
    advice = f"Pass {_roles(factor, role)} or {_roles(whole, other)} to settle it."
    return Note("roles-guessed", "warning", message, advice)


def _models_guessed(model: Factor, other: Factor) -> Note:
    message = (
        f'"{_example(model)}" and the names beside it were taken as the models, but the table may '
        f'compare "{_example(other)}" and those beside that.'
    )
    advice = f"Pass {_roles(model, 'model')} or {_roles(other, 'model')} to settle it."
    return Note("roles-guessed", "warning", message, advice)


def _roles(factor: Factor, role: str) -> str:
    """Numbers name rows only in the first column. Any other goes by its address."""
    column = factor.column
    name = column.address if column and column.holds_numbers and column.position > 1 else None
    return f'roles={{"{name or _example(factor)}": "{role}"}}'
