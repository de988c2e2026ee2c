"""The first stage of reading: from a table as it was printed to a tidy frame."""

from functools import partial

from compstat.core.display.text import quoted
from compstat.core.errors import Note
from compstat.io.cells.table import Table
from compstat.io.layout.axes import find_layout
from compstat.io.layout.compounds import split_metrics_off_rows
from compstat.io.layout.grid import grid_of
from compstat.io.layout.item_columns import mark_item_columns
from compstat.io.layout.melt import (
    melt,
    refuse_mixed_units,
    refuse_nameless_rows,
    report_unreadable,
    settle_brackets,
    with_places,
)
from compstat.io.layout.overrides import apply_roles
from compstat.io.layout.record import COLUMN_LABEL, Layout
from compstat.io.layout.roles import assign_roles, find_column
from compstat.io.layout.row_names import name_rows
from compstat.io.layout.summaries import set_aside_summaries
from compstat.io.layout.titles import read_title, shared_arrow
from compstat.io.tidy.formula import Formula
from compstat.io.tidy.frame import Reading, Tidy, distinct_in
from compstat.io.tidy.request import Request
from compstat.io.tidy.select import metrics_of, name_metric
from compstat.io.tidy.summary_rows import may_hold_summaries


def tidy_from_table(table: Table, request: Request) -> Tidy:
    """Find what each row and column is, and lay the cells out one row a score."""
    if not (request.formula.keys or request.formula.models):
        split_metrics_off_rows(table)
    overrides = apply_roles(table, request.roles)
    mark_item_columns(table, request)
    roles = assign_roles(table, request.formula, metric=request.metric, filters=request.labels)
    layout = find_layout(table, roles, overrides, request)
    tidy = melt(table, layout, request.decimal)
    tidy.stated, tidy.metrics, tidy.is_own = roles.stated, roles.metrics, roles.is_tidy
    is_stated_long = (
        "model" in roles.stated
        and bool(request.formula.keys)
        and layout.headers.keys() <= {"metric"}
    )
    if not tidy.is_own and (not is_stated_long or may_hold_summaries(tidy)):
        set_aside_summaries(tidy, layout, request.metric, among_models=table.levels != ("model",))
    tidy.key_names = {
        role: " + ".join(column.name for column in columns)
        for role, columns in roles.keys.items()
        if all(column.name for column in columns)
    }
    name_rows(tidy, table, layout, request)
    refuse_nameless_rows(tidy, table)
    settle_brackets(tidy)
    tidy.better, tidy.shape = dict(table.better), table.shape
    tidy.names_datasets = not layout.guessed_datasets
    tidy.reading = _reading(table, layout)
    if table.origin or request.roles:
        tidy.grid = grid_of(table, layout, tidy)
    tidy.on_selection = partial(_finish, table=table, is_unnamed="metric" not in tidy.frame)
    return tidy


def names_headless_label(formula: Formula, table: Table) -> bool:
    """Whether a formula uses a name that we give to a label without a header of its own."""
    names = {*formula.models, *(name for level in formula.keys for name in level)}
    return any(not find_column(name, table.columns) for name in names & {"name", COLUMN_LABEL})


def _finish(tidy: Tidy, *, table: Table, is_unnamed: bool) -> None:
    """Check and place the cells that were chosen. The others may be as odd as they like."""
    if is_unnamed:
        _follow_title(tidy, table)
    report_unreadable(tidy, table)
    refuse_mixed_units(tidy, table)
    if not tidy.is_own:
        tidy.frame = with_places(tidy.frame, table)
        if tidy.summaries is not None:
            tidy.summaries = with_places(tidy.summaries, table)


def _follow_title(tidy: Tidy, table: Table) -> None:
    name, direction = read_title(table)
    if name and "metric" not in tidy.frame:
        name_metric(tidy, name)
        message = f'The metric, "{name}", was taken from the title of the table.'
        tidy.notes.append(Note("metric-from-title", "info", message))
    if not direction and "dataset" in tidy.frame:
        direction = shared_arrow(distinct_in(tidy.frame["dataset"]))
    if direction:
        tidy.better[metrics_of(tidy)[0]] = direction


def _reading(table: Table, layout: Layout) -> Reading | None:
    """A file's layout is always reported; a frame's only if its models are where few have them."""
    in_rows = "model" in layout.roles.keys and "dataset" in layout.headers
    if not table.origin and not in_rows:
        return None
    places = {}
    for role in ("model", "dataset", "metric"):
        headers = [column.name for column in layout.roles.keys.get(role, [])]
        under = f" under {quoted(headers)}" if headers and all(headers) else ""
        places[role] = ("the columns" if role in layout.headers else "the rows") + under
    is_guess = layout.guessed_datasets and ("model" in layout.headers or in_rows)
    other = "columns" if in_rows else "rows"
    advice = f'If the models are in the {other}, pass models_in="{other}".' if is_guess else ""
    return Reading(f"as {table.origin}" if table.origin else "a frame", places, advice)
