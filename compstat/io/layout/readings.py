"""The plausible readings of a table, in the order of the evidence for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from compstat.io import vocabulary as words
from compstat.io.layout.evidence import Factor, count_combinations
from compstat.io.layout.overrides import KEYS

_NO_KEY = (None, "label")
_WITHOUT_MODELS = -4.0  # which still beats taking "accuracy" and "F1" as models


@dataclass
class Reading:
    """The factor for each of "model", "dataset" and "metric" that the table has, and the rest."""

    keys: dict[str, Factor]
    rest: list[Factor]
    points: float = 0.0

    @property
    def all_keys(self) -> list[Factor]:
        """The keys, with those of folds, seeds and the like."""
        return [*self.keys.values(), *(f for f in self.rest if f.role not in _NO_KEY)]

    def is_needed(self, factor: Factor) -> bool:
        """Whether a factor tells apart rows or columns that the keys do not."""
        keys = frozenset(key for key in self.all_keys if key.in_rows == factor.in_rows)
        if keys not in factor.needed_beside:
            factor.needed_beside[keys] = _tells_apart(factor, keys)
        return factor.needed_beside[keys]


def _tells_apart(factor: Factor, keys: frozenset[Factor]) -> bool:
    # "Average" may stand over names that others have too.
    is_group = any(k.level and factor.level and k.level.rows > factor.level.rows for k in keys)
    aside = np.array([is_group and bool(words.summary_kind(name)) for name in factor.names])
    main = ~np.append(aside, False)[factor.codes] if aside.any() else slice(None)
    codes = [(key.filled_codes if key.in_rows else key.codes)[main] for key in keys]
    return count_combinations([*codes, factor.codes[main]]) > count_combinations(codes)


def rank_readings(factors: list[Factor], models_in: str, *, rows_are_splits: bool) -> list[Reading]:
    """Every way to place the models, the datasets and the metrics, the best first."""
    readings = list(_proposals(factors, models_in, rows_are_splits=rows_are_splits))
    for reading in readings:
        reading.points = _points(reading)
    return sorted(readings, key=lambda reading: -reading.points)


def _proposals(
    factors: list[Factor], models_in: str, *, rows_are_splits: bool
) -> Iterator[Reading]:
    def options(role: str) -> list[Factor | None]:
        if stated := [factor for factor in factors if factor.role == role]:
            return [stated[0]]
        fitting = [f for f in factors if f.role is None and _may_be(f, role, models_in)]
        is_required = role == "model" and models_in != "auto" and fitting
        return [*fitting] if is_required else [*fitting, None]

    for chosen in product(*map(options, KEYS)):
        keys = {role: factor for role, factor in zip(KEYS, chosen, strict=True) if factor}
        reading = Reading(keys, [factor for factor in factors if factor not in chosen])
        dataset = keys.get("dataset")
        is_guessed = dataset and dataset.in_rows and "dataset" not in (dataset.title, dataset.role)
        if len(set(keys.values())) == len(keys) and not (
            is_guessed and (rows_are_splits or not _datasets_vary(reading))
        ):
            yield reading


def _may_be(factor: Factor, role: str, models_in: str) -> bool:
    if role == "model":
        if factor.column and factor.column.holds_numbers and not factor.title:
            return models_in != "columns" and factor.column.position <= 2
        return models_in in ("auto", "rows" if factor.in_rows else "columns")
    column = factor.column
    if column is None or factor.title == role:
        return True
    if role == "metric":
        return words.share(words.is_like_metric, factor.names) > 0.5
    if factor.holds_flags or column.name == "section":
        return not factor.holds_flags
    if words.is_setting(column.name) or not any(map(words.words_of, factor.names[:10])):
        return False
    is_description = words.is_description(column.name) and not words.is_counter(column.name)
    is_measure = column.holds_numbers and bool(column.name) and not column.is_stub
    return not (is_description or is_measure or (words.role_of(column.name) and not factor.title))


def _datasets_vary(reading: Reading) -> bool:
    """Rows count as datasets only if their names vary beside the models and the other keys."""
    dataset, model = reading.keys["dataset"], reading.keys.get("model")
    if dataset.hint == "dataset" and len(dataset.names) == 1:
        return True
    if dataset.column and dataset.column.name == "section":
        if dataset.codes[0] < 0:  # the first rows would be on no dataset
            return False
        named = [f for f in (*reading.keys.values(), *reading.rest) if f.in_rows]
        return _return_under(max(named, key=lambda f: (f is not dataset, len(f.names))), dataset)
    if model and model.in_rows and not _return_under(model, dataset):
        return False
    return all(
        dataset.crosses(other)
        for other in reading.all_keys
        if other.in_rows and other is not dataset and (other is model or len(other.names) > 1)
    )


def _return_under(factor: Factor, groups: Factor) -> bool:
    """Whether a good part of the names stand in several of the groups."""
    pairs = pd.DataFrame({"name": factor.filled_codes, "group": groups.filled_codes})
    return bool((pairs.drop_duplicates()["name"].value_counts() > 1).mean() >= 0.4)


def _points(reading: Reading) -> float:
    """The support for each key, less what the reading leaves unexplained."""
    keys = reading.keys
    points = sum(factor.support[role] for role, factor in keys.items())
    model, metric = keys.get("model"), keys.get("metric")
    if model is None:
        points += _WITHOUT_MODELS
    elif metric and not (model.in_rows or metric.in_rows or _share_metrics(model, metric)):
        points -= 4
    if model and metric and not (model.title or model.role) and metric.support["metric"] < 0:
        points -= 2.5  # two guesses at once
    for role, factor in keys.items():
        if factor.level and not _names_every_column(factor):
            points -= 3
        if factor.level and role == "dataset" and _is_lone(factor) and not metric:
            points -= 2  # a lone header says what was measured
    needed = [f for f in reading.rest if f.role is None and reading.is_needed(f)]
    points -= any(factor.in_rows for factor in needed)
    points -= 1.5 * any(f.title == "model" and not f.is_base_model for f in needed)
    if model and model.in_rows and not model.role:  # a family names no model
        finer = [f for f in (*needed, *keys.values()) if len(f.names) > len(model.names)]
        finer = [f for f in finer if f.in_rows and _is_within(f, model)]
        points -= 2 * any(f.hint == "model" for f in finer) if model.title else bool(finer)
    if not any(factor.in_rows for factor in reading.all_keys):
        points -= 1.5 * any(f.in_rows and _may_be(f, "dataset", "auto") for f in needed)
    has_header_key = any(not keys[role].in_rows for role in keys.keys() - {"metric"})
    for factor in needed:
        if not factor.in_rows:
            points -= 0.25 if has_header_key else 3
    if metric and not metric.role and _is_idle(metric, reading):
        points -= 3
    return points


def _is_lone(factor: Factor) -> bool:
    return sum(not words.is_cost(name) for name in factor.names) == 1


def _is_within(factor: Factor, groups: Factor) -> bool:
    """Whether nearly every name stands in one of the groups only."""
    return (
        not factor.crosses(groups)
        or count_combinations([factor.codes, groups.codes]) < 1.25 * factor.n_codes
    )


def _is_idle(metric: Factor, reading: Reading) -> bool:
    """Whether names that tell nothing apart only group the datasets, or name their main metrics."""
    others = Reading({k: f for k, f in reading.keys.items() if f is not metric}, reading.rest)
    has_columns = any(f.level and f.names[1:] and f.support["metric"] > 0 for f in reading.rest)
    is_unlikely = metric.support["metric"] < 1.5 and len(metric.names) > 1
    return (is_unlikely or (has_columns and metric.in_rows)) and not others.is_needed(metric)


def _share_metrics(model: Factor, metric: Factor) -> bool:
    """Models are compared on the same metrics, whereas each dataset may have its own."""
    pairs = count_combinations([model.codes, metric.codes])
    return len(metric.own_names) <= 1 or pairs > max(len(model.names), len(metric.names))


def _names_every_column(factor: Factor) -> bool:
    return bool((factor.codes < 0).mean() <= 0.4)
