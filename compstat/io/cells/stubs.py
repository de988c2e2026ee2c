"""Names of rows that printing has shortened, wrapped or left out."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np
import pandas as pd

from compstat.io import vocabulary as words
from compstat.io.cells.markup import on_one_line, plain
from compstat.io.cells.parse import Kind
from compstat.io.cells.table import MOST_PRINTED_ROWS, Column, Grid, Table

_MOST_STUBS = 3
TICKS = set("✓✔√✅☑")
_CROSSES = set("✗✘✕✖×xX❌-–—")
_YES = {*TICKS, "O"}  # a ring, beside a cross
_ROW_NUMBER = re.compile(r"[(#]?(?:\d{1,2}|[a-zA-Z]|[IVX]+)[).]?")
_DITTO = {".", '"', "”", "″", "〃", "^", "^^"}
_ADDITION = re.compile(r"\+ ?[^\W\d]|w/ ")


def name_ruled_blocks(grid: Grid, starts: list[int]) -> None:
    """Put a name that is centred on a block of rows, or wrapped over them, in the first one."""
    is_scored = (grid.kinds == Kind.NUMBER).any(axis=1)
    blocks = [range(a, b) for a, b in pairwise([*starts, len(grid)]) if is_scored[a:b].all()]
    for at in range(min(len(grid.columns) - 2, _MOST_STUBS)):
        named = {block: [row for row in block if grid.kinds[row, at]] for block in blocks}
        named = {block: rows for block, rows in named.items() if rows}
        if TICKS.intersection(map(plain, grid.cells[:, at])):
            return
        whole = _with_wrapped_name(grid, at, named)
        others = [block for block in named if block not in whole]
        if len(named) > 1 and all(len(named[b]) == 1 and _is_centred(named[b], b) for b in others):
            whole += others
        for block in whole:
            name, kind = (
                on_one_line(grid.cells[named[block], at]),
                grid.kinds[named[block], at].max(),
            )
            grid.cells[block, at], grid.kinds[block, at] = "", Kind.BLANK
            grid.cells[block[0], at], grid.kinds[block[0], at] = name, kind


def _is_centred(rows: list[int], block: range) -> bool:
    return abs(rows[0] + rows[-1] - block[0] - block[-1]) <= 2


def _with_wrapped_name(grid: Grid, at: int, named: dict[range, list[int]]) -> list[range]:
    """The blocks whose names are the lines of one, as the next column shows.

    It lists the same keys as in a block with one name, or one whose names start below its top.
    """
    keys = {block: tuple(map(plain, grid.cells[block, at + 1])) for block in named}
    proven = {
        keys[block]
        for block, rows in named.items()
        if len(rows) == 1 or (rows[0] > block[0] and _is_centred(rows, block))
    }
    counts = Counter(keys.values())
    lone = {plain(grid.cells[rows[0], at]) for rows in named.values() if len(rows) == 1}

    def are_lines(rows: list[int]) -> bool:
        lines = {plain(text) for text in grid.cells[rows, at]} - lone
        are_words = (grid.kinds[rows, at] == Kind.TEXT).all() and not any(
            map(_ADDITION.match, lines)
        )
        return bool(are_words and len(lines) == len(rows) == rows[-1] - rows[0] + 1 > 1)

    return [
        block
        for block, rows in named.items()
        if keys[block] in proven
        and counts[keys[block]] > 1
        and len(set(keys[block]) - {""}) == len(block) > 2
        and are_lines(rows)
    ]


def with_bases_named(column: Column) -> Column:
    """Where "+ Ours" stands under each of several methods, it is "ERM + Ours" and so on."""
    if not _holds_printed_names(column):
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


def with_names_whole(table: Table) -> Table:
    """Each name stands on one line, in the first of its rows, with nothing under it."""
    first, *others = map(_without_ditto_marks, table.columns)
    return replace(table, columns=[_with_wrapped_names_joined(_with_names_raised(first)), *others])


def _holds_printed_names(column: Column) -> bool:
    return len(column.values) <= MOST_PRINTED_ROWS and not column.holds_numbers


def _without_ditto_marks(column: Column) -> Column:
    """A mark that stands for the name above is as good as a blank."""
    if not _holds_printed_names(column):
        return column
    return column.with_values(
        np.where([plain(t) in _DITTO for t in column.values], "", column.values)
    )


def _with_names_raised(column: Column) -> Column:
    """Move names that stand beside the middle of equal blocks of rows to the top of each."""
    named = np.flatnonzero(column.kinds != Kind.BLANK)
    if len(named) < 2 or named[0] == 0 or len(column.values) % len(named):
        return column
    if len(column.distinct) < 2 or _holds_ticks(column):  # it marks single rows
        return column
    height = len(column.values) // len(named)
    if column.holds_numbers and 2 * named[0] + 1 != height:
        return column
    if (named // height != np.arange(len(named))).any() or len(set(named % height)) > 1:
        return column
    return column.with_values(np.roll(column.values, -named[0]))


def _with_wrapped_names_joined(column: Column) -> Column:
    """Where every block of rows starts with two names, the second continues the first."""
    if not _holds_printed_names(column):
        return column
    # A model may have a row to itself, as a baseline does. A dataset has several.
    are_datasets = words.has_role(column.name, "dataset")
    pattern = "".join("-" if kind == Kind.BLANK else "x" for kind in column.kinds)
    if not re.fullmatch(r"(?:xx-+)+xx-*" if are_datasets else r"(?:xx-+){2,}", pattern):
        return column
    values, names = column.values.copy(), column.texts()
    starts = [block.start() for block in re.finditer("xx", pattern)]
    pairs = {(names[row], names[row + 1]) for row in starts}
    may_be_baseline = len(dict(pairs)) < 2 and not are_datasets
    if may_be_baseline or len(pairs) < 2 or any(first == second for first, second in pairs):
        return column
    for row in starts:
        values[row : row + 2] = on_one_line(names[row : row + 2]), ""
    return column.with_values(values)


def with_ticks_named(table: Table) -> Table:
    """An ablation may tell its rows apart only by ticks, under the parts that each one has."""
    first = table.columns[0]
    is_numbered = all(map(_ROW_NUMBER.fullmatch, first.distinct[:MOST_PRINTED_ROWS]))
    is_base = not is_numbered and _holds_printed_names(first) and not _holds_ticks(first)
    ticked = list(takewhile(_holds_ticks, table.columns[is_numbered or is_base :]))
    scores = table.columns[(is_numbered or is_base) + len(ticked) :]
    are_named = is_base and len(first.distinct) == len(table)
    is_enough = len(ticked) > 1 or (ticked == [first] and len(table) == 2)
    if not is_enough or are_named or any(not column.holds_numbers for column in scores):
        return table
    parts = [[c.name if text in _YES else "" for text in c.texts()] for c in ticked]
    is_dataset = is_base and words.has_role(first.name, "dataset")
    if is_base and not is_dataset:
        parts.insert(0, list(pd.Series(first.names).ffill().astype(object).fillna("")))
    names = [" + ".join(filter(None, row)) or "none" for row in zip(*parts, strict=True)]
    stub = Column(("model",), np.array(names, dtype=object), ticked[0].position)
    return replace(table, columns=[first, stub, *scores] if is_dataset else [stub, *scores])


def _holds_ticks(column: Column) -> bool:
    return bool(column.name) and are_ticks(column.distinct)


def are_ticks(names: list[str]) -> bool:
    """Whether the different cells of a column are ticks, and perhaps crosses."""
    marks = set(names)
    return bool(marks & TICKS and marks <= TICKS | _CROSSES) or marks == {"O", "×"}
