"""Undoes what printing does to a table: cells cut in two or run together, names left out."""

import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile

import numpy as np

from compstat.core.display.text import quoted
from compstat.core.errors import Note
from compstat.core.validation import AnyArray
from compstat.io import vocabulary as words
from compstat.io.cells.markup import CITED, NEW_LINE, SPANNED, plain
from compstat.io.cells.parse import Kind, kinds_of, parse_cell, rough_value, scores_in
from compstat.io.cells.table import MOST_PRINTED_ROWS, Column, Grid, Table, score_columns
from compstat.metrics.info import mentions_metric

_SIGNED = re.compile(r"[-+−–↑↓]")
_BEATEN = re.compile(r"[-–—]+|all|\w{1,2}(?:, ?\w{1,2})*")  # the rivals that a score is ahead of
_TICKS = set("✓✔√✅")
_CROSSES = set("✗✘×x❌-–—")
_ROW_NUMBER = re.compile(r"[(#]?(?:\d{1,2}|[a-zA-Z]|[IVX]+)[).]?")
_RANK_FIRST = re.compile(r"(?<![\w.,±+-])(\d{1,2}) ?\((\d+\.\d+)%?\)")
_DITTO = {".", '"', "”", "″", "〃", "^", "^^"}
_COUNT_OF = re.compile(r"\d+ ?/ ?(\d+)")
_ADDITION = re.compile(r"\+ ?[^\W\d]|w/ ")


def with_split_cells_joined(head: Grid, body: Grid) -> tuple[Grid, Grid]:
    """Join "± 0.3", "(2)" or "•" from a column with no header of its own to the score before it."""
    keep = np.ones(len(body.columns), dtype=bool)
    left = 0
    for at in range(1, len(keep)):
        has_numbers = body.kinds[:, left] == Kind.NUMBER
        is_lone_sign = "±" in map(plain, body.cells[:1, at]) and _is_headed(head, at + 1)
        may_join = has_numbers.any() and not _is_headed(head, at) and not is_lone_sign
        if may_join and SPANNED in head.cells[-1, at] and _go_with(*body.cells.T[[left, at]]):
            body.cells[:, at] = _bracketed(body.cells[:, at])
            body.kinds[:, at] = kinds_of(body.cells[:, at])
        if may_join and _continue_scores(body, left, at):
            extra = body.cells[has_numbers, at]
            extra = np.array(
                ["" if SPANNED in text else f" {text}" for text in extra], dtype=object
            )
            body.cells[has_numbers, left] += extra
            keep[at] = False
        else:
            left = at
    if keep.all():
        return head, body
    return head.take(slice(None), keep), body.take(slice(None), keep)


def _is_headed(head: Grid, at: int) -> bool:
    return any(plain(text) and SPANNED not in text for text in head.cells[:, at : at + 1].flat)


def _continue_scores(body: Grid, left: int, right: int) -> bool:
    for row in np.flatnonzero(body.kinds[:, right] != Kind.BLANK):
        score, more = body.cells[row, left], body.cells[row, right]
        if SPANNED in more or body.kinds[row, left] != Kind.NUMBER:
            continue
        is_open = plain(score).endswith("±")
        if body.kinds[row, right] == Kind.NUMBER and not is_open:
            return False
        if not parse_cell(f"{score} {more} 0" if plain(more) == "±" else f"{score} {more}"):
            return False
    return bool(body.kinds[:, right].any()) or body.origin.endswith("LaTeX table")


def _go_with(scores: AnyArray, extras: AnyArray) -> bool:
    """Whether bare numbers beside or under scores are their gains, spreads or ranks."""
    pairs = [(a, plain(b)) for a, b in zip(scores, extras, strict=True) if SPANNED not in b]
    pairs = [(a, b) for a, b in pairs if parse_cell(a) and parse_cell(b)]
    if not pairs:
        return False
    values, others = np.abs([[rough_value(text) for text in pair] for pair in pairs]).T
    are_gains = any(b[0] in "+↑" for _, b in pairs) and all(_SIGNED.match(b) for _, b in pairs)
    are_ranks = all(b.isdecimal() for _, b in pairs) and (values % 1).any()
    return bool(are_gains or are_ranks or (others < values / 2).all())


def _bracketed(cells: AnyArray) -> AnyArray:
    texts = [f"({plain(c)})" if SPANNED not in c and parse_cell(c) else c for c in cells]
    return np.array(texts, dtype=object)


def with_second_lines_joined(body: Grid) -> Grid:
    """Put "(0.3)", "± 0.3" or "+1.2" from a nameless row back beside the score above it."""
    keep = np.ones(len(body), dtype=bool)
    if body.header_rows is not None and len(body) <= MOST_PRINTED_ROWS:
        _set_off_second_lines(body)
    has_no_scores = ~(body.kinds[1:] == Kind.NUMBER).any(axis=1)
    for row in (np.flatnonzero(has_no_scores) + 1).tolist():
        is_citation = CITED in body.cells[row, 0] and len(body.texts(row)) == 1
        joined = _with_second_line(body, row) if keep[row - 1] else {}
        body.cells[row - 1, list(joined)] = list(joined.values())
        keep[row] = not (joined or is_citation)
    return body if keep.all() else body.take(keep)


def _with_second_line(body: Grid, row: int) -> dict[int, str]:
    """The cells of the row above with this row's, if each is set off and the scores stay scores."""
    above, cells = body.cells[row - 1], body.cells[row]
    seconds = {
        at: plain(cells[at])
        for at in np.flatnonzero(body.kinds[row] == Kind.TEXT).tolist()
        if plain(cells[at]) != plain(above[at]) and CITED not in cells[at]
    }
    joined = {at: f"{above[at]} {text}" for at, text in seconds.items()}
    scores = [text for at, text in joined.items() if at or body.kinds[row - 1, 0] != Kind.TEXT]
    are_set_off = all(text[0] in "([±+^" for text in seconds.values())
    return joined if scores and are_set_off and all(map(parse_cell, scores)) else {}


def _set_off_second_lines(body: Grid) -> None:
    """Mark what stands bare under scores: a row of gains, or spreads or rivals under every row."""
    is_score = score_columns(body.kinds[body.kinds[:, 0] != Kind.BLANK])
    stubs = int(np.argmax(is_score))
    nameless = np.flatnonzero((body.kinds[1:, :stubs] == Kind.BLANK).all(axis=1) & (stubs > 0)) + 1
    alternates = len(nameless) > max(1, len(body) / 3) and (np.diff(nameless) > 1).all()
    scores, seconds = (body.cells[rows][:, is_score].ravel() for rows in (nameless - 1, nameless))
    are_rivals = (
        alternates
        and any("." in score for score in scores)
        and all(_BEATEN.fullmatch(plain(cell) or "-") for cell in seconds)
        and not all(plain(cell).isdecimal() for cell in seconds)  # as ranks are
    )
    are_spreads = alternates and _go_with(scores, seconds)
    for row in nameless.tolist():
        cells = body.cells[row]
        are_gains = all(map(_SIGNED.match, body.texts(row))) and "+" in "".join(cells)
        if are_rivals:
            cells[:] = [f"^{{>{text}}}" if text[:1].isalnum() else "" for text in map(plain, cells)]
        elif are_spreads or are_gains:
            cells[:] = _bracketed(cells)
        body.kinds[row] = kinds_of(cells)


def with_stacked_rows_parted(body: Grid) -> Grid:
    """A row whose name and scores each have two lines is two rows."""
    if body.header_rows is None or len(body) > MOST_PRINTED_ROWS:
        return body
    source, rows = list[int](), list[tuple[str, ...]]()
    for row, cells in enumerate(body.cells):
        names = cells[0].split(NEW_LINE)
        scores = cells[1:][body.kinds[row, 1:] == Kind.NUMBER]
        counts = {len(scores_in(cell)) if NEW_LINE in cell else 1 for cell in scores}
        n = len(names) if counts == {len(names)} else 1
        lines = [
            cell.split(NEW_LINE) if cell.count(NEW_LINE) == n - 1 else [cell] * n for cell in cells
        ]
        rows += zip(*lines, strict=True)
        source += [row] * n
    if len(source) == len(body):
        return body
    parted: AnyArray = np.array(rows, dtype=object)
    return replace(body.take(np.array(source)), cells=parted, kinds=kinds_of(parted))


def with_bases_named(column: Column) -> Column:
    """Where "+ Ours" stands under each of several methods, it is "ERM + Ours" and so on."""
    if len(column.values) > MOST_PRINTED_ROWS or column.holds_numbers:
        return column
    base, joined = "", {}
    for row, name in enumerate(map(plain, column.values)):
        if not _ADDITION.match(name):
            base = name or base
        elif base:
            joined[row] = (name, f"{base} {name}")
    if len(set(joined.values())) == len({name for name, _ in joined.values()}):
        return column
    values = column.values.copy()
    values[list(joined)] = [full for _, full in joined.values()]
    return replace(column, values=values)


def without_ditto_marks(column: Column) -> Column:
    """A mark that stands for the name above is as good as a blank."""
    if len(column.values) > MOST_PRINTED_ROWS or column.holds_numbers:
        return column
    values = np.where([plain(text) in _DITTO for text in column.values], "", column.values)
    return replace(column, values=values, known_kinds=None)


def with_counts_read(column: Column) -> Column:
    """Under a metric, cells such as "12/50" with one denominator are counts."""
    if column.holds_numbers or not any(map(mentions_metric, column.header)):
        return column
    cells = [_COUNT_OF.fullmatch(text) for text in column.distinct]
    if len({cell and cell[1] for cell in cells}) != 1 or not all(cells):
        return column
    values = np.array([re.sub(r"/ ?\d+", "", text) for text in column.values], dtype=object)
    return replace(column, values=values, known_kinds=None)


def with_ranks_behind(table: Table) -> Table:
    """In "2 (85.3)", where every cell is so, the score is the number in brackets."""
    if len(table) > MOST_PRINTED_ROWS:
        return table
    turned = list(filter(_has_scores_in_brackets, table.columns))
    if not turned:
        return table
    message = (
        f"The cells of {turned[0].address} have a whole number before a larger one with decimals. "
        "The one in brackets was taken for the score."
    )
    table.notes.append(Note("brackets", "warning", message, "Otherwise, write spreads after ±."))
    for column in turned:
        for row, text in enumerate(column.values):
            column.rename(row, _RANK_FIRST.sub(r"\2^{\1}", text))
    return table


def _has_scores_in_brackets(column: Column) -> bool:
    cells = [_RANK_FIRST.search(text) for text in column.values[column.kinds == Kind.NUMBER]]
    are_larger = [float(cell[2]) > int(cell[1]) for cell in cells if cell]
    return len(are_larger) == len(cells) and 2 * sum(are_larger) > len(cells)


def with_centred_names_raised(column: Column) -> Column:
    """Move names that stand beside the middle of equal blocks of rows to the top of each."""
    named = np.flatnonzero(column.kinds != Kind.BLANK)
    if column.holds_numbers or len(named) < 2 or named[0] == 0 or len(column.values) % len(named):
        return column
    height = len(column.values) // len(named)
    if (named // height != np.arange(len(named))).any() or len(set(named % height)) > 1:
        return column
    return replace(column, values=np.roll(column.values, -named[0]), known_kinds=None)


def with_wrapped_names_joined(column: Column) -> Column:
    """Where every block of rows starts with two names, the second continues the first."""
    if len(column.values) > MOST_PRINTED_ROWS:
        return column
    pattern = "".join("-" if kind == Kind.BLANK else "x" for kind in column.kinds)
    if column.holds_numbers or not re.fullmatch(r"(?:xx-+){2,}", pattern):
        return column
    values, names = column.values.copy(), column.texts()
    starts = [block.start() for block in re.finditer("xx", pattern)]
    pairs = {(names[row], names[row + 1]) for row in starts}
    may_be_baseline = len(dict(pairs)) < 2 and not words.has_role(column.name, "dataset")
    if may_be_baseline or len(pairs) < 2 or any(first == second for first, second in pairs):
        return column
    for row in starts:
        values[row : row + 2] = f"{names[row]} {names[row + 1]}", ""
    return replace(column, values=values, known_kinds=None)


def with_ticks_named(table: Table) -> Table:
    """An ablation may name its rows only by ticks, under the parts that each one has."""
    is_numbered = all(map(_ROW_NUMBER.fullmatch, table.columns[0].distinct[:MOST_PRINTED_ROWS]))
    ticked = list(takewhile(_holds_ticks, table.columns[is_numbered:]))
    scores = table.columns[is_numbered + len(ticked) :]
    if len(ticked) < 2 or any(not column.holds_numbers for column in scores):
        return table
    rows = zip(*(column.texts() for column in ticked), strict=True)
    names = [
        " + ".join(c.name for c, text in zip(ticked, row, strict=True) if text in _TICKS) or "none"
        for row in rows
    ]
    stub = Column(("model",), np.array(names, dtype=object), ticked[0].position)
    return replace(table, columns=[stub, *scores])


def _holds_ticks(column: Column) -> bool:
    marks = set(column.distinct)
    return bool(column.name and marks & _TICKS and marks <= _TICKS | _CROSSES)


def with_twins_named(table: Table) -> Table:
    """In a paper, columns of scores with one header are not repeats. Their places name them."""
    if table.is_from_paper:  # a header may span two columns, of which one is never used
        filled = {column.header for column in table.columns if column.distinct}
        table.columns = [c for c in table.columns if c.distinct or c.header not in filled]
    scores = [c for c in table.columns if c.holds_numbers and c.name and table.is_from_paper]
    counts = Counter((column.header, column.panel) for column in scores)
    twins = [c for c in scores if counts[c.header, c.panel] > 1 and not _follows_a_score(c.header)]
    if twins:
        message = (
            f"Several columns are called {quoted(dict.fromkeys(c.name for c in twins), limit=4)}, "
            "so their places were added to their names."
        )
        advice = "Give them headers that tell them apart."
        table.notes.append(Note("names-repeated", "warning", message, advice))
    for column in twins:
        at = max(at for at, name in enumerate(column.header) if name)
        named = f"{column.header[at]} ({column.address})"
        column.header = (*column.header[:at], named, *column.header[at + 1 :])
    return table


def _follows_a_score(header: tuple[str, ...]) -> bool:
    """Whether a column is one such as "Std", "Δ" or "Time", which may stand after each score."""
    name = next(filter(None, reversed(header)))
    is_spread = words.without_spread_word(name) is not None
    return bool(
        is_spread or words.summary_kind(name) or words.is_cost(name) or words.is_description(name)
    )
