"""Takes the rows and columns that only describe out of the scores, and says so."""

from collections.abc import Iterator
from itertools import chain
from math import inf

from compstat.core.display.text import quoted
from compstat.core.errors import Note
from compstat.io import vocabulary as words
from compstat.io.cells.parse import Kind
from compstat.io.cells.table import Column, Table
from compstat.io.layout import lines, relations
from compstat.io.layout.levels import find_ranks, find_spreads
from compstat.io.layout.record import Layout
from compstat.io.layout.weighing.line_signs import Numbers, chance_of_scores, signs_of_line
from compstat.io.layout.weighing.points import DOUBT
from compstat.metrics.info import is_metric, stated_direction

_MOST_PRINTED_ROWS = 200
_DOUBT_IN_A_PAPER = 0.05  # where a third of the tables with such a line are misread


def set_aside_descriptions(layout: Layout, table: Table) -> None:
    """Leave only scores and summaries among the columns of numbers."""
    roles = layout.roles
    unreadable = [c for c in roles.scores if Kind.TEXT in c.kinds and Kind.NUMBER not in c.kinds]
    unreadable = [column for column in unreadable if not lines.is_summary(column)]
    _set_aside(layout, unreadable, "hold no cell with just one number")
    if not roles.asked:
        statistics = relations.statistics_among(roles.scores)
        _set_aside(layout, statistics, "hold bounds or other statistics of a score", is_sure=True)
    if not table.levels:
        _pair_companions(layout)
    chances, doubt = _weighed_columns(layout, table), _doubt_for(table)
    _leave_out(layout, [c for c, p in chances.items() if p < doubt and lines.describes_rows(c)])
    for why, columns in _explained_by_others(layout):
        _set_aside(layout, columns, why, is_sure=True)
    chances = {column: p for column, p in chances.items() if column in roles.scores}
    _set_aside(
        layout, [c for c in chances if chances[c] < doubt], "are unlike scores", is_sure=True
    )
    _set_aside(layout, [c for c in chances if doubt <= chances[c] < 0.5], "may be descriptions")
    least = {column: DOUBT if lines.is_explained(column) else doubt for column in chances}
    doubted = [column for column, p in chances.items() if 0.5 <= p < 1 - least[column]]
    if len(doubted) <= max(2, len(roles.scores) / 2):  # or they are what the scores are like
        layout.doubted = doubted


def _doubt_for(table: Table) -> float:
    return _DOUBT_IN_A_PAPER if table.is_from_paper else DOUBT


def _pair_companions(layout: Layout) -> None:
    """A column of spreads or ranks goes with its scores."""
    roles, kept = layout.roles, layout.overrides.columns
    for part, find in (("spread", find_spreads), ("printed_rank", find_ranks)):
        if found := {k: v for k, v in find(roles.scores).items() if kept.get(v) != "score"}:
            layout.companions[part] = found
            roles.scores = [column for column in roles.scores if column not in found.values()]


def _weighed_columns(layout: Layout, table: Table) -> dict[Column, float]:
    roles = layout.roles
    models = next(iter(roles.keys.get("model", ())), None)
    numbers = Numbers(table, roles.scores, roles.names, models)
    chances = _chances(numbers, [column for column in roles.scores if column not in roles.asked])
    if len(chances) == len(roles.scores) and max(chances.values()) < 0.5:
        chances[max(chances, key=chances.__getitem__)] = 1  # a table has scores of some kind
    return chances


def _explained_by_others(layout: Layout) -> Iterator[tuple[str, list[Column]]]:
    """The columns whose numbers follow from the rest of the table, and how."""
    roles = layout.roles
    yield "hold the difference or ratio of two others", relations.gains_among(roles.scores)
    yield "tell rows apart", relations.settings_telling_apart(roles.names, roles.scores)
    if models := roles.keys.get("model"):
        same = relations.same_for_every_model(roles.scores, roles.names, models[0])
        yield "are the same for every model", same


def set_aside_misfits(layout: Layout, table: Table) -> None:
    """Once the roles are known, find the rows and columns that do not fit those beside them."""
    role = next((role for role in ("model", "dataset") if role in layout.headers), None)
    if role and not table.levels:
        _set_aside_columns(layout, role)
    scores, doubted = layout.roles.scores, layout.doubted
    if role == "model" and "metric" not in layout.headers and not table.levels:
        doubted = doubted + relations.far_from_the_rest(scores)
    if len(scores) > 1:
        _doubt(layout, [c for c in scores if c in doubted and not c.role], "column")
    if role and len(table) <= _MOST_PRINTED_ROWS and all(c.is_text for c in layout.roles.scores):
        _set_aside_rows(layout, table)


def _chances(numbers: Numbers, weighed: list[Column]) -> dict[Column, float]:
    """How likely each line is to hold scores."""
    found = {line: signs_of_line(line, numbers) for line in weighed}
    return {line: chance_of_scores(signs, numbers) for line, signs in found.items() if signs}


def _leave_out(layout: Layout, columns: list[Column]) -> None:
    roles = layout.roles
    for role, names in layout.headers.items():
        pairs = zip(names, roles.scores, strict=True)
        layout.headers[role] = [name for name, column in pairs if column not in columns]
    roles.scores = [column for column in roles.scores if column not in columns]
    roles.labels = sorted([*roles.labels, *columns], key=lambda column: column.position or inf)


def _set_aside(
    layout: Layout, columns: list[Column], why: str, *, is_sure: bool = False, may_stay: bool = True
) -> None:
    """Make descriptions of these columns, but for those whose role was given."""
    columns = [c for c in columns if not (c.role or c in layout.roles.asked)]
    if not 0 < len(columns) < len(layout.roles.scores):
        return
    _leave_out(layout, columns)
    shown = [column.name or column.address for column in columns]
    message = f"Columns that {why} were not read as scores: {quoted(shown, limit=8)}."
    advice = f'To keep one, pass roles={{"{shown[0]}": "score"}}.'
    if not may_stay or lines.mixes_units(columns[0]) or Kind.NUMBER not in columns[0].kinds:
        advice = ""
    layout.notes.append(
        Note("columns-set-aside", "info" if is_sure else "warning", message, advice)
    )


def _doubt(layout: Layout, doubted: list[Column], side: str) -> None:
    if names := [line.name or line.address for line in doubted]:
        were, kind = ("was", "a description") if len(names) == 1 else ("were", "descriptions")
        message = f"{quoted(names, limit=5)} {were} read as scores, but may be {kind}."
        advice = f'If a {side} holds no scores, pass roles={{"{names[0]}": "ignore"}}.'
        layout.notes.append(Note(f"odd-{side}", "warning", message, advice))


def _set_aside_columns(layout: Layout, role: str) -> None:
    """Among models or datasets, find the columns that are neither."""
    names = zip(layout.roles.scores, layout.headers[role], strict=True)
    outside = [column for column, name in names if column.name and not name]
    outside = [column for column in outside if not lines.is_summary(column)]
    is_sure = all(column.is_whole or lines.is_cost(column) for column in outside)
    _set_aside(layout, outside, f"stand under no {role}", is_sure=is_sure, may_stay=False)
    scores = layout.roles.scores
    if "metric" in layout.headers:
        headers = zip(scores, layout.headers[role], layout.headers["metric"], strict=True)
        odd = [
            column
            for column, name, metric in headers
            if lines.is_cost(column) and (words.is_cost(name) or not (name and metric))
        ]
    else:
        odd = _other_metrics_among(scores, role)
    _set_aside(layout, odd, "hold another metric", is_sure=all(map(lines.is_cost, odd)))
    if role == "dataset":
        outside = relations.outside_the_mean(layout.roles.scores)
        _set_aside(layout, outside, "the printed mean leaves out", is_sure=True)


def _other_metrics_among(scores: list[Column], role: str) -> list[Column]:
    """A column "Time (s)" among models or datasets is not one of them."""
    scores = [column for column in scores if not lines.is_summary(column)]
    arrows = [stated_direction(column.name) for column in scores]
    contrary = "higher" if 2 * arrows.count("lower") > len(scores) else "lower"
    # "Top-1", "Dice loss" and "MAE" name models too.
    odd = [
        column
        for column, arrow in zip(scores, arrows, strict=True)
        if arrow == contrary
        or (
            is_metric(column.name)
            and any(map(is_metric, column.header))
            and (role == "dataset" or not lines.is_like_scores(column, scores))
        )
    ]
    odd = odd if 2 * len(odd) < len(scores) else []
    return [column for column in scores if column in odd or lines.is_cost(column)]


def _set_aside_rows(layout: Layout, table: Table) -> None:
    """In a wide table, find the rows that describe the columns."""
    roles = layout.roles
    keys = list(chain(*roles.keys.values()))
    stubs = [c for c in table.columns[:3] if c not in roles.scores and not c.holds_numbers]
    facts: list[Column] = []
    doubt, is_sure = _doubt_for(table), True
    for stub in (c for c in stubs if c in keys or not lines.describes_rows(c)):
        rows = table.rows_as_columns(stub, roles.scores)
        named = [row for row in rows if row.name and row.position not in layout.overrides.rows]
        facts += [row for row in named if _is_fact(row, has_metrics="metric" in roles.keys)]
        # Datasets differ in scale as they like, so only a name can speak against one.
        is_any = stub in (*roles.keys.get("metric", ()), *roles.keys.get("model", ()))
        weighed = [r for r in named if r not in facts and (is_any or lines.describes_rows(r))]
        chances = _chances(Numbers(table, rows, [], are_rows=True), weighed)
        facts += [row for row, p in chances.items() if p < 0.5 and lines.describes_rows(row)]
        is_sure &= all(chances.get(row, 0) < doubt for row in facts)
        _doubt(layout, [r for r, p in chances.items() if p < 1 - DOUBT and r not in facts], "row")
    if 0 < len(facts) < len(table):
        layout.ignored_rows.update(row.position for row in facts)
        message = f"Rows read as descriptions: {quoted((row.name for row in facts), limit=8)}."
        advice = f'To keep one, pass roles={{"{facts[0].name}": "score"}}.'
        advice = "" if lines.units_in(facts[0]) - {""} else advice
        layout.notes.append(
            Note("rows-set-aside", "info" if is_sure else "warning", message, advice)
        )


def _is_fact(row: Column, *, has_metrics: bool) -> bool:
    """Whether a row holds words such as the columns' optimisers, or a cost that is no metric."""
    if lines.is_summary(row) or words.is_variant(row.name):
        return False
    if Kind.NUMBER in row.kinds:
        return lines.is_cost(row) and not has_metrics
    return Kind.TEXT in row.kinds and bool(lines.describes_rows(row) or words.role_of(row.name))
