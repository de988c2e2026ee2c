"""Warnings about a reading that is not clearly the best."""

from itertools import product

from compstat.core.display.text import quoted
from compstat.core.errors import Note
from compstat.io import vocabulary as words
from compstat.io.cells.table import Column
from compstat.io.layout.descriptions import is_cost, is_measured, is_summary
from compstat.io.layout.evidence import AS_DATASETS, AS_METRICS, Factor
from compstat.io.layout.readings import Reading
from compstat.metrics.info import is_metric

_CLEAR_LEAD = 0.75  # points


def doubts(readings: list[Reading], *, doubts_defaults: bool) -> list[Note]:
    """A warning if another reading, which would give other verdicts, is nearly as good.

    With ``doubts_defaults``, also if names have their role only because nothing speaks against it.
    """
    best = readings[0]
    close = [other for other in readings[1:] if best.points - other.points < _CLEAR_LEAD]
    note = _other_side(best, close) or _other_role(best, close) or _other_models(best, close)
    if note is None and doubts_defaults:
        note = _role_by_default(best)
    return [note] if note else []


def unknown_metrics(scores: list[Column]) -> list[Note]:
    """A data file holds settings and counts beside its metrics, and only names tell them apart."""
    unknown = [c.name for c in scores if not (c.role or _is_explained(c))]
    if not 0 < 2 * len(unknown) <= len(scores):
        return []
    message = f"Columns of an unknown name were read as metrics too: {quoted(unknown, limit=5)}."
    advice = f'If one holds no scores, pass roles={{"{unknown[0]}": "ignore"}}.'
    return [Note("odd-column", "warning", message, advice)]


def _is_explained(column: Column) -> bool:
    is_like_metric = any(map(words.is_like_metric, column.header))
    return is_like_metric or is_measured(column) or is_cost(column) or is_summary(column)


def _other_side(best: Reading, close: list[Reading]) -> Note | None:
    model = best.keys["model"]
    if all(other.keys.get("model", model).in_rows == model.in_rows for other in close):
        return None
    side = "rows" if model.in_rows else "columns"
    message = f"The table does not show where its models are; the {side} were taken as the models."
    advice = 'Pass models_in="rows" or models_in="columns" to settle it.'
    return Note("orientation-guessed", "warning", message, advice)


def _other_role(best: Reading, close: list[Reading]) -> Note | None:
    for other, (role, factor) in product(close, best.keys.items()):
        second = next((key for key, rival in other.keys.items() if rival is factor), role)
        successor = other.keys.get(role)
        is_numbered = successor and not any(map(str.isalpha, successor.names[0]))
        if factor in other.rest and role != "model" and other.is_needed(factor) and not is_numbered:
            second = "label"
        if second != role and len(factor.own_names) > 1:
            return _role_guessed(factor.own_names[0], role, second)
    return None


def _other_models(best: Reading, close: list[Reading]) -> Note | None:
    model = best.keys["model"]
    rivals = [other.keys.get("model") for other in close]
    for label in best.rest:
        is_open = not (label.role or model.role) and label.own_names and best.is_needed(label)
        if is_open and (label in rivals or _holds_variants(label, model)):
            return _models_guessed(model.names[0], label.own_names[0])
    return None


def _holds_variants(label: Factor, model: Factor) -> bool:
    """Under each backbone or dataset may stand a baseline and "+ ours"."""
    has_own = label.in_rows and any(map(words.is_variant, model.names))
    return any(map(words.is_variant, label.names)) and not has_own


def _role_by_default(best: Reading) -> Note | None:
    model, dataset = best.keys["model"], best.keys.get("dataset")
    if not model.role and (rival := _unused_method(best)):
        return _models_guessed(model.names[0], rival)
    if model.level and not model.role and not (dataset and dataset.title):
        metrics = [name for name in model.own_names if is_metric(name) and len(name) > 4]
        return _role_guessed(metrics[0], "model", "metric") if metrics else None
    if not (dataset and model.in_rows and _is_default(dataset)):
        return None
    if dataset.in_rows:
        return _role_guessed(dataset.own_names[0], "dataset", "label")
    return (
        None if "metric" in best.keys else _role_guessed(dataset.own_names[0], "dataset", "metric")
    )


def _unused_method(best: Reading) -> str | None:
    """A "Baseline" among the datasets, say; or any name that varies beside a single model."""
    model = best.keys["model"]
    others = [f for f in best.keys.values() if f is not model and not (f.role or f.title)]
    found = [name for f in others for name in f.own_names if words.is_baseline(name)]
    if len(model.names) == 1:
        labels = [f for f in best.rest if f.column and not (f.role or f.column.holds_numbers)]
        found += [f.names[0] for f in labels if len(f.names) > 1 and best.is_needed(f)]
    return next(iter(found), None)


def _is_default(dataset: Factor) -> bool:
    support = dataset.support
    is_open = dataset.role is None and len(dataset.own_names) > 1
    return is_open and support["dataset"] <= AS_DATASETS and support["metric"] >= AS_METRICS


def _role_guessed(name: str, role: str, other: str) -> Note:
    message = f'"{name}" and the names beside it were taken as {role}s, but may be {other}s.'
    advice = f'Pass roles={{"{name}": "{role}"}} or roles={{"{name}": "{other}"}} to settle it.'
    return Note("roles-guessed", "warning", message, advice)


def _models_guessed(name: str, other: str) -> Note:
    message = (
        f'"{name}" and the names beside it were taken as the models, but the table may compare '
        f'"{other}" and those beside that.'
    )
    advice = f'Pass roles={{"{name}": "model"}} or roles={{"{other}": "model"}} to settle it.'
    return Note("roles-guessed", "warning", message, advice)
