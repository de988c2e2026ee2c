"""The plausible readings of a table, in the order of the evidence for them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from compstat.io import vocabulary as words
from compstat.io.cells.stubs import are_ticks
from compstat.io.cells.table import Column
from compstat.io.layout.levels import KEYS, Level
from compstat.io.layout.weighing.factors import SAMPLED_NAMES, Factor, count_combinations
from compstat.io.layout.weighing.points import Evidence, Signs, on, points
from compstat.metrics.info import is_metric

_NO_KEY = (None, "label")
_MOST_METRICS = 15  # of unknown names


@dataclass
class Reading:
    """The factor for each of "model", "dataset" and "metric" that the table has, and the rest."""

    keys: dict[str, Factor]
    rest: list[Factor]

    @cached_property
    def evidence(self) -> Evidence:
        """The signs of each factor, for the role that it has here, and those of the whole."""
        found = on("reading", _signs_of_reading(self))
        for role, factor in self.placed:
            for sign, strength in on(role, {} if factor.role else factor.signs).items():
                found[sign] = found.get(sign, 0) + strength
        return found

    @cached_property
    def points(self) -> float:
        """The log odds of its being the right one, but for a constant."""
        return points(self.evidence)

    @property
    def all_keys(self) -> list[Factor]:
        """The keys, with those of folds, seeds and the like."""
        return [*self.keys.values(), *(f for f in self.rest if f.role not in _NO_KEY)]

    @cached_property
    def labels(self) -> list[Factor]:
        """The factors that are left without a role, although they tell rows or columns apart."""
        return [factor for factor in self.rest if factor.role is None and self.is_needed(factor)]

    @property
    def placed(self) -> list[tuple[str, Factor]]:
        """Each role that the reading gives, with its factor."""
        return [*self.keys.items(), *(("label", factor) for factor in self.labels)]

    @property
    def places(self) -> set[Column | Level | None]:
        """Where all its factors stand."""
        return {factor.place for factor in (*self.keys.values(), *self.rest)}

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


def ranked(readings: Iterable[Reading]) -> list[Reading]:
    """The best supported first."""
    return sorted(readings, key=lambda reading: -reading.points)


def propose_readings(
    factors: list[Factor], models_in: str, *, rows_are_splits: bool
) -> Iterator[Reading]:
    """Every way to place the models, the datasets and the metrics."""

    def options(role: str) -> list[Factor | None]:
        if stated := [factor for factor in factors if factor.role == role]:
            return [stated[0]]
        fitting = [f for f in factors if f.role is None and _may_be(f, role, models_in)]
        if role == "model" and models_in == "auto" and _is_long(factors):
            fitting = [f for f in fitting if not _has_metrics_of_data(f, least=0.5)]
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


def _is_long(factors: list[Factor]) -> bool:
    """Whether a column of unknown names varies beside the datasets, as the models would."""
    datasets = [factor for factor in factors if factor.role == "dataset" and factor.in_rows]
    return any(
        "crosses_others" in f.signs and "numbers" not in f.signs
        for f in factors
        if datasets and f.in_rows and f.role is None
    )


def _has_metrics_of_data(factor: Factor, *, least: float) -> bool:
    return "header_of_data" in factor.signs and factor.signs.get("known_metrics", 0) >= least


def _may_be(factor: Factor, role: str, models_in: str) -> bool:
    if role == "model":
        if factor.column and are_ticks(factor.names) and not factor.title:
            return False
        if factor.column and factor.column.holds_numbers and not factor.title:
            return models_in != "columns" and factor.column.position <= 2
        if _has_metrics_of_data(factor, least=0.9):
            return models_in == "columns"
        return models_in in ("auto", "rows" if factor.in_rows else "columns")
    column = factor.column
    if role == "dataset" and not factor.title and words.means_among(factor.names[:SAMPLED_NAMES]):
        return False  # as datasets, they would all be set aside as summaries
    if column is None or factor.title == role:
        return True
    if role == "metric" and len(factor.names) == 1 and is_metric(factor.names[0]):
        return words.role_shown_by(factor.names) == role
    if role == "metric":
        is_named = not (column.holds_numbers or factor.holds_flags or column.name == "section")
        return (is_named and len(factor.names) <= _MOST_METRICS) or words.share(
            words.is_like_metric, factor.names
        ) > 0.5
    if factor.holds_flags or column.name == "section":
        return not factor.holds_flags
    is_corner = column.position == 1 and factor.signs.get("known_datasets", 0) > 0.5
    if is_corner and words.is_description(column.name):  # "# layers" titles the header beside it
        return True
    if words.is_setting(column.name) or not any(map(words.words_of, factor.names[:10])):
        return False
    is_description = words.is_description(column.name) and not (
        words.is_counter(column.name) or factor.hint
    )
    is_measure = column.holds_numbers and bool(column.name) and not column.is_stub
    return not (is_description or is_measure or (words.role_of(column.name) and not factor.title))


def _datasets_vary(reading: Reading) -> bool:
    """Rows count as datasets only if their names vary beside the models and the other keys."""
    dataset, model = reading.keys["dataset"], reading.keys.get("model")
    if dataset.hint == "dataset" and len(dataset.names) == 1:
        return True
    is_section = bool(dataset.column and dataset.column.name == "section")
    if is_section and dataset.codes[0] < 0:  # the first rows would be on no dataset
        return False
    if dataset.signs.get("known_datasets", 0) > 0.5 and "groups_others" in dataset.signs:
        return True
    if is_section:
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
    width = len(groups.names) + 1
    pairs = pd.unique((factor.filled_codes + 1).astype(np.int64) * width + groups.filled_codes + 1)
    counts = np.bincount(pairs // width)
    return bool((counts[counts > 0] > 1).mean() >= 0.4)


def _signs_of_reading(reading: Reading) -> Signs:
    """How well the roles fit together, and what they leave unexplained."""
    model, dataset, metric = map(reading.keys.get, KEYS)
    in_rows = [factor for factor in reading.labels if factor.in_rows]
    in_header = [factor for factor in reading.labels if not factor.in_rows]
    has_row_key = any(factor.in_rows for factor in reading.all_keys)
    has_header_key = any(factor and factor.level for factor in (model, dataset))
    guessed = [f for f in (dataset, metric) if f and not f.role]
    signs: Signs = {
        "no_models": model is None,
        "columns_left_out": sum(
            not _names_every_column(f) for f in reading.keys.values() if f.level
        ),
        "scores_without_metric": bool(metric and metric.level and (metric.codes < 0).any()),
        "lone_dataset": bool(dataset and dataset.level and not metric and _is_lone(dataset)),
        "key_tells_nothing": sum(_is_idle(factor, reading) for factor in guessed),
        "datasets_are_families": bool(dataset and _has_finer(dataset, reading.labels)),
        "labels_in_rows": bool(in_rows),
        "labels_in_header": len(in_header),
        "rows_without_key": bool(in_rows) and not has_row_key,
        "header_without_key": bool(in_header) and not has_header_key,
    }
    return signs | (_of_models(model, reading) if model else {})


def _of_models(model: Factor, reading: Reading) -> Signs:
    metric = reading.keys.get("metric")
    beside = [f for _, f in reading.placed if f is not model and f.in_rows == model.in_rows]
    has_own_metrics = bool(metric in beside and metric and not _share_metrics(model, metric))
    return {
        "models_are_families": _has_finer(model, beside),
        "models_have_own_metrics": has_own_metrics,
        "datasets_beside_models": reading.keys.get("dataset") in beside,
    }


def _is_idle(factor: Factor, reading: Reading) -> bool:
    """Whether several names tell nothing apart, and so only group those of another key."""
    others = Reading({k: f for k, f in reading.keys.items() if f is not factor}, reading.rest)
    return len(factor.names) > 1 and not others.is_needed(factor)


def _is_lone(factor: Factor) -> bool:
    return sum(not words.is_cost(name) for name in factor.names) == 1


def _has_finer(key: Factor, others: list[Factor]) -> bool:
    """Whether the names of a guessed key only group those of another factor."""
    finer = [f for f in others if f.in_rows == key.in_rows and len(f.names) > len(key.names)]
    return not key.role and any(_is_within(factor, key) for factor in finer)


def _is_within(factor: Factor, groups: Factor) -> bool:
    """Whether nearly every name stands in one of the groups only."""
    return (
        not factor.crosses(groups)
        or count_combinations([factor.codes, groups.codes]) < 1.25 * factor.n_codes
    )


def _share_metrics(model: Factor, metric: Factor) -> bool:
    """Models are compared on the same metrics, whereas each dataset may have its own."""
    pairs = count_combinations([model.codes, metric.codes])
    return len(metric.own_names) <= 1 or pairs > max(len(model.names), len(metric.names))


def _names_every_column(factor: Factor) -> bool:
    return bool((factor.codes < 0).mean() <= 0.4)
