"""Where a table holds its models, datasets and metrics."""

import numpy as np
import pandas as pd

from compstat.core.display.text import quoted
from compstat.core.errors import InputError
from compstat.core.scores import SPLIT_KEYS
from compstat.io import vocabulary as words
from compstat.io.cells.table import Column, Table
from compstat.io.layout import lines, relations
from compstat.io.layout.compounds import shared_metric, with_metrics_split_off
from compstat.io.layout.levels import KEYS, Level, joined, levels_of
from compstat.io.layout.overrides import Overrides
from compstat.io.layout.record import COLUMN_LABEL, Layout
from compstat.io.layout.roles import Roles
from compstat.io.layout.set_aside import set_aside_descriptions, set_aside_misfits
from compstat.io.layout.titles import contrary_datasets
from compstat.io.layout.weighing.doubts import doubts
from compstat.io.layout.weighing.factor_signs import find_signs
from compstat.io.layout.weighing.factors import Factor
from compstat.io.layout.weighing.readings import Reading, propose_readings, ranked
from compstat.io.names import no_such_column
from compstat.io.tidy.request import Request
from compstat.metrics.info import is_metric

_MOST_WEIGHED_LABELS = 6


def find_layout(table: Table, roles: Roles, overrides: Overrides, request: Request) -> Layout:
    """Take the reading that the table supports best, and warn if it is not clearly the best."""
    if not roles.scores:
        if roles.metrics:
            raise no_such_column(roles.metrics[0], (c.name for c in table.columns), "The formula")
        raise InputError(
            "No column holds scores: none of "
            f"{quoted((c.name for c in table.columns), last='or', limit=8)} is mostly numbers."
        )
    is_named = (
        bool(request.formula.scores) and not roles.metrics and "." not in request.formula.scores
    )
    layout = Layout(
        roles, overrides, names_its_metrics=is_named or "metric" in (table.levels or ())
    )
    layout.ignored_rows = {row for row, role in overrides.rows.items() if role == "ignore"}
    set_aside_descriptions(layout, table)
    readings = ranked(
        reading
        for levels in _ways_to_read_header(layout, table)
        for reading in _readings(levels, layout, table, request)
    )
    _refuse_open_question(readings, roles)
    has_one_metric = request.metric or request.formula.scores or isinstance(request.better, str)
    layout.notes += doubts(readings, may_be_metrics=bool(table.origin) and not has_one_metric)
    _follow(readings[0], layout)
    set_aside_misfits(layout, table)
    if "metric" not in readings[0].keys and (datasets := readings[0].keys.get("dataset")):
        layout.notes += contrary_datasets([n for n in datasets.names if n not in request.roles])
    return layout


def _ways_to_read_header(layout: Layout, table: Table) -> list[list[Level]]:
    """The levels of names over the scores: as printed, and with joined names parted."""
    roles = layout.roles
    if table.levels:
        names = zip(*(column.header for column in roles.scores), strict=True)
        stated = enumerate(zip(table.levels, names, strict=False))
        return [[Level(list(level), (at,), role=role) for at, (role, level) in stated]]
    means = set(layout.companions.get("spread", ()))
    levels = levels_of(roles.scores, means, table.corners, layout.overrides.levels)
    has_metrics = "metric" in roles.stated or any(c.role == "metric" for c in table.columns)
    parted = with_metrics_split_off(levels[0]) if len(levels) == 1 and not has_metrics else None
    if parted and words.split_role(parted[0].names):
        return [parted]
    return [levels, parted] if parted else [levels]


def _readings(levels: list[Level], layout: Layout, table: Table, request: Request) -> list[Reading]:
    roles = layout.roles
    for level in levels if not table.levels else ():
        split = words.split_role(level.names)
        may_be_models = len(levels) == 1 and request.models_in == "columns"
        if split and split not in roles.keys and not may_be_models:
            level.role = level.role or split
    factors = [*map(_header_factor, levels), *_row_factors(roles, levels, table)]
    if len(levels) == 1 and (table.is_from_paper or not roles.scores[-1].name):
        _mark_unnamed_mean(layout, factors[0])
    _move_corner_title(factors, table)
    find_signs(factors, table, roles.scores, request.claim)
    rows_are_splits = not roles.stated.isdisjoint(SPLIT_KEYS)
    return list(propose_readings(factors, request.models_in, rows_are_splits=rows_are_splits))


def _mark_unnamed_mean(layout: Layout, header: Factor) -> None:
    """A column that is the mean of the others is a summary, and its name says nothing of theirs."""
    scores = layout.roles.scores
    mean = relations.unnamed_mean(scores)
    if mean and not mean.role and header.level:
        layout.overrides.columns[mean] = "summary"
        names, at = header.level.names, scores.index(mean)
        header.mean = names[at] = names[at] or mean.address


def _header_factor(level: Level) -> Factor:
    codes, names = pd.factorize(np.array([name or None for name in level.names], dtype=object))
    title = (words.role_of(level.title) or ("", 0))[0]
    return Factor(
        list(names), codes, level=level, title=title if title in KEYS else None, role=level.role
    )


def _row_factors(roles: Roles, levels: list[Level], table: Table) -> list[Factor]:
    """The keys that a formula, ``roles=`` or a split's header has settled, and the open ones."""
    factors = []
    for role, (column, *_) in roles.keys.items():
        is_settled = role in roles.stated or column.role or _is_plain(column, role, roles, table)
        is_open = role in KEYS and not is_settled
        factors.append(_row_factor(column, title=role) if is_open else _row_factor(column, role))
    labels = [c for c in roles.labels if c.role or c.is_stub or not _holds_measures(c)]
    labels.sort(key=lambda column: column.holds_numbers)
    factors += [_row_factor(c, c.role) for c in labels[:_MOST_WEIGHED_LABELS] if c.distinct]
    for factor in factors if "model" not in roles.keys else ():
        if factor.column and _may_name_models(factor.column, factor.role, roles, levels, table):
            factor.role = None
    return [factor for factor in factors if factor.role != "position"]


def _may_name_models(
    column: Column, role: str | None, roles: Roles, levels: list[Level], table: Table
) -> bool:
    """Whether the numbers of rows or the names of runs may be all that names the models."""
    has_metrics = any(
        words.share(words.is_like_metric, level.names) > 0.5 and not shared_metric(level.names)
        for level in levels
    )
    if role == "position":
        has_splits = any(level.role in SPLIT_KEYS for level in levels)
        is_titled = table.is_from_paper and not words.is_counter(column.name)  # as "Team ID"
        return (has_splits or (has_metrics and is_titled)) and not roles.labels
    if role not in SPLIT_KEYS or column.holds_numbers or words.split_role(column.distinct):
        return False
    if table.is_from_paper and any(_are_positions(level.names) for level in levels):
        return True  # "Fold" in the corner titles the 1, 2, 3 beside it
    return role == "repeat" and has_metrics and not _has_names(roles)


def _is_plain(column: Column, role: str, roles: Roles, table: Table) -> bool:
    """Whether the datasets or metrics of a long table are beyond doubt."""
    has_models = "model" in roles.keys
    if role not in ("dataset", "metric") or column.names.codes[0] < 0:
        return False
    if role == "metric" and sum(is_metric(score.name) for score in roles.scores) > 1:
        return False  # the header has metrics too, and the column may only name the main one
    if role == "metric" and words.share(is_metric, column.distinct) > 0.5:
        return has_models  # left without their role, the metrics' scores would be pooled
    is_titled = words.words_of(column.name) == role or (
        role == "dataset" and not table.is_from_paper and words.has_role(column.name, role)
    )
    return is_titled and (has_models or any(not label.holds_numbers for label in roles.labels))


def _holds_measures(column: Column) -> bool:
    """Fractions that were set aside name nothing, unless they are a setting's."""
    is_setting = words.is_setting(column.name) or lines.is_repetitive(column)
    return column.holds_numbers and not (column.is_whole or is_setting or column.position == 1)


def _move_corner_title(factors: list[Factor], table: Table) -> None:
    """Over "MRR" and "Hits@1", "Dataset" titles the names beside it and not those below."""
    stub = next((f for f in factors if f.column is table.columns[0] and f.role is None), None)
    level = next((factor for factor in factors if factor.level), None)
    if not (stub and level and stub.title) or level.title:
        return
    known = {"model": words.is_known_model, "dataset": words.is_known_dataset, "metric": is_metric}
    below = {role: words.share(test, stub.names) for role, test in known.items()}
    beside = {role: words.share(test, level.names) for role, test in known.items()}
    named = max(below, key=below.__getitem__) if max(below.values()) > 0.5 else None
    fits_beside = beside[stub.title] >= 0.5 or (named == "metric" and not any(beside.values()))
    # Under "Method", well-known models in the header may be the backbones of unknown methods.
    if fits_beside and not below[stub.title] and (named or stub.title == "dataset"):
        stub.title, level.title = named or "model", stub.title


def _has_names(roles: Roles) -> bool:
    return any(not (c.holds_numbers or words.is_setting(c.name)) for c in roles.labels)


def _row_factor(column: Column, role: str | None = None, title: str | None = None) -> Factor:
    return Factor(column.distinct, column.names.codes, column, title=title, role=role)


def _refuse_open_question(readings: list[Reading], roles: Roles) -> None:
    best = readings[0]
    if "model" not in best.keys:
        raise InputError(
            f"No column names the models, and {quoted((c.name for c in roles.scores), limit=6)} "
            'did not look like models. If they are, pass models_in="columns"; otherwise name the '
            'columns in a formula such as "accuracy ~ model | dataset".'
        )
    model, dataset = (getattr(best.keys.get(role), "column", None) for role in ("model", "dataset"))
    is_blind = all(_shows_nothing(factor) for factor in best.keys.values() if factor.column)
    for other in readings[1:]:
        is_swap = getattr(other.keys.get("model"), "column", None) is dataset
        if model and dataset and is_swap and (is_blind or best.points - other.points < 0.5):
            first, second = (column.name or column.address for column in (model, dataset))
            raise InputError(
                f'Either of the columns "{first}" and "{second}" could name the models. Say which, '
                f'with roles={{"{first}": "model"}} or a formula such as "`{roles.scores[0].name}` '
                f'~ `{first}` | `{second}`".'
            )


def _shows_nothing(factor: Factor) -> bool:
    """Whether only its place speaks for the role of a data file's column."""
    return {"rows_of_data", "nothing_known"} <= factor.signs.keys() and not any(
        sign.startswith(("title_says", "title_hints")) for sign in factor.signs
    )


def _follow(reading: Reading, layout: Layout) -> None:
    """Give each column of names and each level of the header its role."""
    roles = layout.roles
    chosen = {factor.column: role for role, factor in reading.keys.items() if factor.column}
    for factor in (*reading.keys.values(), *reading.rest):
        if factor.column and factor.role is None:
            held = next((r for r, keys in roles.keys.items() if factor.column in keys), None)
            if held and (held in KEYS or factor.column in chosen):
                roles.labels += roles.keys.pop(held)
    for column, role in chosen.items():
        if column in roles.labels:
            roles.labels.remove(column)
            roles.keys[role] = [column]
    _name_columns(reading, layout)
    if dataset := reading.keys.get("dataset"):
        layout.guessed_datasets = "dataset" not in (dataset.title, dataset.role)
    if _are_positions(layout.headers.get("dataset", [])) and COLUMN_LABEL not in layout.headers:
        roles.keys.pop("position", None)
        layout.headers["position"] = layout.headers.pop("dataset")
    names = layout.headers.get("model") or layout.headers.get("dataset", [])
    if "metric" not in reading.keys and (metric := shared_metric(names)):
        layout.headers["metric"] = [metric] * len(roles.scores)
    if len(roles.scores) == 1 and "metric" not in reading.keys and not layout.headers:
        layout.headers["metric"] = [roles.scores[0].name or "value"]
    if len(roles.scores) == 1 and words.is_value(layout.headers.get("metric", [""])[0]):
        del layout.headers["metric"]


def _name_columns(reading: Reading, layout: Layout) -> None:
    """A level without a role completes the models' names, is a label, or only groups columns."""
    found = {factor.level: role for role, factor in reading.keys.items() if factor.level}
    spare = "model" if "model" in found.values() else "label"
    groups = []
    for factor in reading.rest:
        if factor.level is None:
            continue
        is_wrapped = len(factor.names) == len(factor.codes) > 1  # as "Random" over "Forest" is
        if is_wrapped and not factor.role and set(found.values()) == {"metric"}:
            found[factor.level] = "metric"
        elif factor.role or is_wrapped or reading.is_needed(factor):
            found[factor.level] = factor.role or spare
        else:
            groups.append(factor.level.names)
            if _only_describes(factor.level, reading):
                found[factor.level] = "label"
    levels = sorted(found, key=lambda level: level.rows)
    for role in dict.fromkeys(found.values()):
        names = joined([level.names for level in levels if found[level] == role])
        for group in groups if role != "metric" else ():  # "Average" may have nothing under it
            names = _under_summaries(names, group, is_only_key=len(found) == 1)
        layout.headers[COLUMN_LABEL if role == "label" else role] = names
    for at in {at for level in levels for at in level.rows}:
        layout.level_roles[at] = ", ".join(found[level] for level in levels if at in level.rows)


def _under_summaries(names: list[str], groups: list[str], *, is_only_key: bool) -> list[str]:
    """A name that returns under "Gain" is that of a gain, as is a blank."""
    pairs = list(zip(names, groups, strict=True))
    plain = {name for name, group in pairs if is_only_key and not words.summary_kind(group)}
    return [
        f"{group} {name}" if name in plain and words.summary_kind(group) else name or group
        for name, group in pairs
    ]


def _only_describes(level: Level, reading: Reading) -> bool:
    """Whether a level says more of each dataset above it, as "5-shot" does. It stays in `tidy`."""
    above = getattr(reading.keys.get("dataset"), "level", None)
    return bool(above and above.rows[-1] < level.rows[0] and "metric" not in reading.keys)


def _are_positions(names: list[str]) -> bool:
    """Columns 0, 1, 2 have no names, and so are not known to be datasets."""
    names = [name for name in names if not words.summary_kind(name)]
    runs = ([str(start + at) for at in range(len(names))] for start in (0, 1))
    return bool(names) and names in runs
