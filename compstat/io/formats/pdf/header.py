"""Sets the headings of a table over the columns that each one spans."""

import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from compstat.io.cells.markup import BOLD, SPANNED, on_one_line
from compstat.io.cells.parse import Kind, kind_of
from compstat.io.formats.pdf.lines import (
    BETWEEN_ROWS,
    THIN_SPACE,
    Line,
    by_column,
    column_of,
    covered_by,
    walls_across,
)
from compstat.io.formats.pdf.page import Rule, Text, Wall, overlap

Span = tuple[int, int]  # the first and the last column

_BROKEN_WORD = re.compile(rf"(?<=[a-z])-\n{BOLD}?(?=[a-z])")
# In ems:
_OFF_CENTRE = 0.6
_OFF_MIDDLE = 0.4


def header_cells(
    lines: Sequence[Line],
    columns: Sequence[Rule],
    rules: Sequence[Rule],
    walls: Sequence[Wall],
    stubs: int,
) -> list[list[str]]:
    """The rows of the header. Only the columns after the first ``stubs`` come in groups."""
    if not lines:
        return []
    if centred := _centred_names(lines, columns, stubs):
        return centred
    last = by_column(lines[-1], columns)
    columns = [_widened(column, last.get(at)) for at, column in enumerate(columns)]
    rows = [_texts(last, columns)]
    for line, below in zip(lines[-2::-1], lines[:0:-1], strict=True):
        under = [rule for rule in rules if line[0].y < rule.y < lines[-1][0].y]
        under = [*_frames(line, columns, rules, walls), *under]
        row = [""] * len(columns)
        named = [any(cells) for cells in zip(*rows, strict=True)]
        free = [at >= stubs and is_named for at, is_named in enumerate(named)]
        names = [name for phrase in line for name in _headings(phrase, columns, named)]
        for phrase, (first, end) in zip(names, _spans(names, columns, under, free), strict=True):
            row[first] = f"{row[first]} {phrase.text}".strip()
            row[first + 1 : end + 1] = [SPANNED + phrase.text] * (end - first)
        is_close = below[0].y - line[0].y < BETWEEN_ROWS * line[0].size
        may_join = (is_close and len(rows) > 1) or not any(row[stubs:])  # as a centred corner does
        if may_join and not any(map(all, zip(row, rows[0], strict=True))):
            rows[0] = [a or b for a, b in zip(row, rows[0], strict=True)]
        else:
            rows.insert(0, row)
    if len(rows) > 1 and _is_wrapped(rows[-2], rows[-1], stubs):
        rows[-2:] = [[_unhyphenated(*name) for name in zip(*rows[-2:], strict=True)]]
    return rows


def with_even_spans(rows: list[list[str]], depth: int, stubs: int) -> list[list[str]]:
    """Words that open equal runs of named columns span them: headings may be set flush left."""
    if not any(all(row[stubs:]) and SPANNED not in "".join(row) for row in rows[:depth]):
        return rows
    return [[*row[:stubs], *_evenly_spanned(row[stubs:])] for row in rows]


def _evenly_spanned(cells: list[str]) -> list[str]:
    names = [cell for cell in cells if cell]
    size, rest = divmod(len(cells), max(len(names), 1))
    are_words = all(kind_of(name) == Kind.TEXT and name[0] != SPANNED for name in names)
    if rest or len(set(names)) < 2 or cells[::size] != names or not are_words:
        return cells
    return [cell for name in names for cell in (name, *[SPANNED + name] * (size - 1))]


def _is_wrapped(upper: Sequence[str], lower: Sequence[str], stubs: int) -> bool:
    """Whether a row only finishes the names above it: the corner, or a word that was broken."""
    is_broken = any(_BROKEN_WORD.search(f"{a}\n{b}") for a, b in zip(upper, lower, strict=True))
    return (is_broken or not any(lower[max(stubs, 1) :])) and SPANNED not in "".join(upper)


def _unhyphenated(upper: str, lower: str) -> str:
    return on_one_line(_BROKEN_WORD.sub("", f"{upper}\n{lower}").split("\n"))


def _centred_names(lines: Sequence[Line], columns: Sequence[Rule], stubs: int) -> list[list[str]]:
    """The rows of a header whose names have unequal numbers of lines, all centred on one height."""
    rows = [by_column(line, columns) for line in lines]
    if len(rows) == 3 and len(lines[0]) == len(lines[2]):
        top, middle, last = rows
        if top.keys() == last.keys() and middle.keys().isdisjoint(last):
            # Two lines stay two rows: they may be levels, as a dataset and its metric are.
            return [_texts(top | middle, columns), _texts(last, columns)]
    names = [[row[at] for row in rows if at in row] for at in range(len(columns))]
    heights = {len(name) for name in names[stubs:]}
    if len(heights) < 2 or 0 in heights or max(heights) < 3:
        return []
    middles = [(name[0].y + name[-1].y) / 2 for name in names[stubs:]]
    if max(middles) - min(middles) > _OFF_MIDDLE * lines[0][0].size:
        return []
    return [[on_one_line(part.text for part in name) for name in names]]


def _texts(cells: dict[int, Text], columns: Sequence[Rule]) -> list[str]:
    return [cells[at].text if at in cells else "" for at in range(len(columns))]


def _frames(
    line: Line, columns: Sequence[Rule], rules: Sequence[Rule], walls: Sequence[Wall]
) -> list[Rule]:
    """The stretches between vertical rules, or the table's edges, that a heading is centred in."""
    left = min(stretch.left for stretch in (*columns, *rules))
    right = max(stretch.right for stretch in (*columns, *rules))
    return [
        Rule(a, b, phrase.y)
        for a, b in pairwise([left, *walls_across(line, walls), right])
        for phrase in line
        if a < phrase.left and abs((a + b) / 2 - phrase.centre) < _OFF_CENTRE * phrase.size
    ]


def _headings(phrase: Text, columns: Sequence[Rule], below: Sequence[bool]) -> Line:
    """The phrase as one heading; or as one a column, if its parts are centred or head nothing."""
    parts = by_column([phrase], columns)
    are_centred = all(
        abs(part.centre - (columns[at].left + columns[at].right) / 2) < THIN_SPACE * part.size
        for at, part in parts.items()
    )
    is_whole = not are_centred and any(below[at] for at in covered_by(phrase, columns))
    return [phrase] if is_whole else list(parts.values())


def _widened(column: Rule, name: Text | None) -> Rule:
    if name is None:
        return column
    return Rule(min(column.left, name.left), max(column.right, name.right), 0)


def _spans(
    line: Line, columns: Sequence[Rule], rules: Sequence[Rule], free: Sequence[bool]
) -> tuple[Span, ...]:
    """The columns of each heading. Of the ways that fit, the one with wide and even spans."""
    options = [_possible_spans(phrase, line, columns, rules, free) for phrase in line]

    @cache
    def best(at: int, start: int) -> tuple[float, tuple[Span, ...]]:
        if at == len(line):
            return 0, ()
        found = []
        for first, last in options[at]:
            worth, rest = best(at + 1, last + 1)
            clash = len(columns) if first < start else 0
            found.append((worth + math.sqrt(last - first + 1) - clash, ((first, last), *rest)))
        return max(found)

    return best(0, 0)[1]


def _possible_spans(
    phrase: Text, line: Line, columns: Sequence[Rule], rules: Sequence[Rule], free: Sequence[bool]
) -> list[Span]:
    """The columns over a rule of the heading's own; or else any that it is centred on."""
    for rule in rules:
        above = [other for other in line if overlap(rule, other) > 0]
        covered = covered_by(rule, columns) if above == [phrase] else []
        is_title = len(covered) == len(columns) and rule.y == phrase.y
        if covered and (free[covered[0]] or is_title):
            return [(covered[0], covered[-1])]
    covered = covered_by(phrase, columns) or [column_of(phrase, columns)]
    centred = [
        (first, last)
        for first in range(covered[0] + 1)
        for last in range(covered[-1], len(columns))
        if all(free[first : last + 1])
        and abs((columns[first].left + columns[last].right) / 2 - phrase.centre)
        < _OFF_CENTRE * phrase.size
    ]
    return [(covered[0], covered[-1]), *centred]
