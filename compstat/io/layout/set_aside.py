"""Takes the rows and columns that only describe out of the scores, and says so."""

from compstat.core.display.text import quoted
from compstat.core.errors import Note
from compstat.io import vocabulary as words
from compstat.io.cells.parse import Kind
from compstat.io.cells.table import Column, Table
from compstat.io.layout import descriptions, relations
from compstat.io.layout.doubts import unknown_metrics
from compstat.io.layout.record import Layout

_MOST_PRINTED_ROWS = 200


def set_aside_before_reading(layout: Layout, *, is_metric_named: bool) -> None:
    """Find numbers that are not scores, though their headers do not say so."""
    roles = layout.roles
    if not is_metric_named:
        statistics = relations.statistics_among(roles.scores)
        _set_aside(layout, statistics, "bounds or other statistics of a score", is_sure=True)
    derived = relations.gains_among(roles.scores)
    _set_aside(layout, derived, "the difference or ratio of two others", is_sure=True)
    _set_aside(layout, descriptions.costs_among(roles.scores), "costs", is_sure=True)
    _set_aside(layout, descriptions.unreadable_among(roles.scores), "no cell with just one number")
    if {"model", "dataset"} <= roles.keys.keys():
        return
    sizes = descriptions.sizes_among(roles.scores)
    is_sure = all(map(descriptions.describes_rows, sizes))
    _set_aside(layout, sizes, "whole numbers on another scale than the scores", is_sure=is_sure)


def set_aside_after_reading(layout: Layout, table: Table, *, is_metric_named: bool) -> None:
    """Find the rows and columns that do not fit the role of those beside them."""
    if not table.levels:
        _set_aside_columns(layout)
        if "metric" in layout.headers and not is_metric_named:
            _set_aside_among_metrics(layout, table)
    if len(table) <= _MOST_PRINTED_ROWS and layout.headers.keys() & {"model", "dataset"}:
        _set_aside_rows(layout, table)


def _set_aside(layout: Layout, columns: list[Column], why: str, *, is_sure: bool = False) -> None:
    """Make descriptions of these columns, but for those whose role was given."""
    roles = layout.roles
    columns = [column for column in columns if not column.role]
    if not 0 < len(columns) < len(roles.scores):
        return
    for role, names in layout.headers.items():
        pairs = zip(names, roles.scores, strict=True)
        layout.headers[role] = [name for name, column in pairs if column not in columns]
    roles.scores = [column for column in roles.scores if column not in columns]
    roles.labels += columns
    shown = [column.name or column.address for column in columns]
    message = f"Columns that hold {why} were not read as scores: {quoted(shown, limit=8)}."
    advice = f'To keep one, pass roles={{"{shown[0]}": "score"}}.'
    if descriptions.mixes_units(columns[0]) or Kind.NUMBER not in columns[0].kinds:
        advice = ""
    layout.notes.append(
        Note("columns-set-aside", "info" if is_sure else "warning", message, advice)
    )


def _set_aside_columns(layout: Layout) -> None:
    """Among models or datasets, find the columns that are neither."""
    role = next((role for role in ("model", "dataset") if role in layout.headers), None)
    if role is None:
        return
    names = zip(layout.roles.scores, layout.headers[role], strict=True)
    outside = [column for column, name in names if column.name and not name]
    outside = [column for column in outside if not descriptions.is_summary(column)]
    is_sure = all(column.is_whole or descriptions.is_cost(column) for column in outside)
    _set_aside(layout, outside, f"numbers under no {role}", is_sure=is_sure)
    scores = layout.roles.scores
    if "metric" in layout.headers:
        headers = zip(scores, layout.headers[role], layout.headers["metric"], strict=True)
        odd = [
            column
            for column, name, metric in headers
            if descriptions.is_cost(column) and (words.is_cost(name) or not (name and metric))
        ]
    else:
        odd = descriptions.other_metrics_among(scores, role)
    _set_aside(layout, odd, "another metric", is_sure=all(map(descriptions.is_cost, odd)))
    if role == "dataset":
        outside = relations.outside_the_mean(layout.roles.scores)
        _set_aside(layout, outside, "what the printed mean leaves out", is_sure=True)
    if "metric" not in layout.headers:
        _doubt_scale(layout, layout.roles.scores, "column", anywhere=role == "model")


def _set_aside_among_metrics(layout: Layout, table: Table) -> None:
    """Counts measure no model, and nor does what is the same for every one."""
    roles = layout.roles
    counts = descriptions.counts_among_metrics(roles.scores)
    is_sure = all(map(descriptions.describes_rows, counts))
    _set_aside(layout, counts, "whole numbers and no known metric", is_sure=is_sure)
    if models := roles.keys.get("model"):
        keys = [c for role, columns in roles.keys.items() if role != "model" for c in columns]
        names = [*keys, *(c for c in roles.labels if not words.is_description(c.name))]
        same = relations.same_for_every_model(roles.scores, names, models[0])
        _set_aside(layout, same, "the same numbers for every model", is_sure=True)
    if table.origin and not table.is_from_paper:
        layout.notes += unknown_metrics(roles.scores)


def _doubt_scale(layout: Layout, lines: list[Column], side: str, *, anywhere: bool) -> None:
    """Descriptions stand at the edge of the scores, where their scale may be all that shows."""
    for line in relations.out_of_scale(lines, anywhere=anywhere)[:2]:
        message = f'The {side} "{line.name}" was read as scores, but is unlike the others in size.'
        advice = f'If it holds no scores, pass roles={{"{line.name}": "ignore"}}.'
        layout.notes.append(Note(f"odd-{side}", "warning", message, advice))


def _set_aside_rows(layout: Layout, table: Table) -> None:
    """In a wide table, find the rows that describe the columns."""
    roles = layout.roles
    keys = [column for columns in roles.keys.values() for column in columns]
    stubs = [c for c in table.columns[:3] if c not in roles.scores and not c.holds_numbers]
    stubs = [c for c in stubs if c in keys or not descriptions.describes_rows(c)]
    if not all(column.is_text for column in roles.scores):
        return
    by_stub = {stub: table.rows_as_columns(stub, roles.scores) for stub in stubs}
    stated = layout.overrides.rows
    odd = [
        row
        for rows in by_stub.values()
        for row in rows
        if row.name and row.position not in stated
        if descriptions.is_fact(row, rows, has_metrics="metric" in roles.keys)
    ]
    if 0 < len(odd) < len(table):
        layout.ignored_rows.update(row.position for row in odd)
        message = f"Rows read as descriptions: {quoted((row.name for row in odd), limit=8)}."
        advice = f'To keep one, pass roles={{"{odd[0].name}": "score"}}.'
        advice = "" if descriptions.units_in(odd[0]) - {""} else advice
        layout.notes.append(Note("rows-set-aside", "info", message, advice))
    if "metric" not in roles.keys and (models := roles.keys.get("model")):
        rows = by_stub.get(models[0], [])
        for row in rows:
            row.role = stated.get(row.position)
        kept = [row for row in rows if row.position not in layout.ignored_rows]
        _doubt_scale(layout, kept, "row", anywhere=True)
