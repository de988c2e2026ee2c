"""Sets the words of a table in rows and columns. The cells with numbers fix the columns."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from compstat.io.cells.markup import SPANNED, on_one_line, plain
from compstat.io.cells.parse import Kind, kind_of
from compstat.io.cells.stubs import TICKS
from compstat.io.formats.pdf.header import header_cells, with_even_spans
from compstat.io.formats.pdf.lines import (
    BETWEEN_ROWS,
    THIN_SPACE,
    Line,
    by_column,
    has_decimals,
    has_number,
    is_number,
    rules_between,
    walls_across,
)
from compstat.io.formats.pdf.page import Rule, Text, Wall, joined, lines_of, overlap
from compstat.io.formats.pdf.wrapping import stacked, unwrapped

_BARE_SCORE = re.compile(r"[-−+]?\.?\d[^a-df-zA-DF-Z]*")
_DASHES = {"-", "–", "—", "−"}
_REST_OF_NAME = re.compile(r"[(\[]|et al|(?:19|20)\d\d")
_MOST_HEADER_LINES = 5
# In ems:
_WORD_SPACE = 0.39
_WIDEST_SPACE = 0.45


def table_cells(
    words: Sequence[Text], rules: Sequence[Rule], walls: Sequence[Wall]
) -> tuple[list[list[str]], int, list[int]]:
    """The rows of cells, how many are the header, and those under a rule. None without numbers."""
    lines = [_phrases(line, walls) for line in lines_of(words)]
    depth = _header_depth(lines, rules)
    head, lines = lines[:depth], unwrapped(_with_tight_cells_parted(lines[depth:]), rules)
    scored = [line for line in lines if has_number(line)]
    if not scored:
        return [], 0, []
    floating = _floating(lines, scored)
    lines = [line for line in lines if line not in floating]
    columns = _columns(scored, [phrase for line in floating for phrase in line])
    columns = [*_column_of_headings(lines, columns[0]), *columns]
    body = _with_lone_lines_placed(_body(lines, floating, columns, rules), lines, columns, rules)
    numeric = [
        any(kind_of(cell) == Kind.NUMBER for cell in cells)
        for cells in zip(*body.values(), strict=True)
    ]
    stubs = next((at for at, is_numeric in enumerate(numeric) if is_numeric), 0)
    header = header_cells(head, columns, rules, walls, stubs)
    starts = [
        at
        for at, number in enumerate(body, start=len(header))
        if number == 0 or rules_between(lines[number - 1], lines[number], rules)
    ]
    rows = [*header, *body.values()]
    if all(numeric[stubs:]):
        rows = with_even_spans(rows, len(header), max(stubs, 1))
    return rows, len(header), starts


def _phrases(line: Line, walls: Sequence[Wall]) -> Line:
    edges = walls_across(line, walls)
    phrases = [[line[0]]]
    for before, word in pairwise(line):
        if _share_a_cell(before, word) and not any(before.right < x < word.left for x in edges):
            phrases[-1].append(word)
        else:
            phrases.append([word])
    return [joined(words) for words in phrases]


def _with_tight_cells_parted(lines: Sequence[Line]) -> list[Line]:
    """A word starts a cell where most rows start one, however near the word before it is."""
    starts = Counter(round(phrase.left) for line in lines for phrase in line)
    edges = {left for left, count in starts.items() if count > max(2, len(lines) / 2)}
    parted = []
    for line in lines:
        cells: list[list[Text]] = []
        for phrase in line:
            for word in phrase.words:
                if word is phrase.words[0] or (round(word.left) in edges and has_number(line)):
                    cells.append([])
                cells[-1].append(word)
        parted.append(list(map(joined, cells)))
    return parted


def _share_a_cell(before: Text, word: Text) -> bool:
    gap = (word.left - before.right) / max(before.size, word.size)
    first, second = plain(before.text), plain(word.text)
    if first.endswith(("±", "/", "×", "+/-")) or second.startswith(("±", "/", "×")):
        is_spread = first[-1] == "±" or (second[0] == "±" and kind_of(first) == Kind.NUMBER)
        return gap < (1 if is_spread else _WIDEST_SPACE)
    if second[0] == "(" and has_decimals(before):
        return gap < 1
    if {first, second} & _DASHES:  # of a range, or for a missing score
        return gap < _WORD_SPACE
    if kind_of(first) != Kind.TEXT and _BARE_SCORE.fullmatch(second):
        return gap < THIN_SPACE
    return gap < _WIDEST_SPACE


def _header_depth(lines: Sequence[Line], rules: Sequence[Rule]) -> int:
    """The header ends at the last full rule above the first numbers, or else at those."""
    width = max((rule.right - rule.left for rule in rules), default=0)
    full = [rule for rule in rules if rule.right - rule.left > 0.95 * width]
    ruled = [at for at in range(1, len(lines)) if rules_between(lines[at - 1], lines[at], full)]
    start = ruled[0] if ruled and _may_be_header(lines[: ruled[0]]) else 1
    decimals = (at for at in range(1, start) if sum(map(has_decimals, lines[at])) > 1)
    if any(kind_of(lines[at][0].text) == Kind.TEXT for at in decimals):
        start, ruled = 1, []  # the first rule parts the scores, and none ends the header
    first = next((at for at in range(start, len(lines)) if has_number(lines[at])), len(lines))
    depth = max((at for at in ruled if at <= first), default=first)
    while depth < first < len(lines) and _heads_columns(lines[depth], lines[first]):
        depth += 1
    while depth > start and len(lines[depth - 1]) == 1:  # the heading of the first section
        depth -= 1
    return depth + (depth == 1 and 2 in ruled and _names_by_numbers(*lines[:3]))


def _may_be_header(lines: Sequence[Line]) -> bool:
    """Whether lines are few, or low together: centred names put lines between each other's."""
    height = (lines[-1][0].y - lines[0][0].y) / lines[0][0].size
    return len(lines) <= _MOST_HEADER_LINES or height < _MOST_HEADER_LINES


def _heads_columns(line: Line, row: Line) -> bool:
    """Whether a line has a name for each number of a row, and none for the row's own name."""
    numbers = [phrase for phrase in row if is_number(phrase)]
    return len(line) == len(numbers) > 1 and all(
        overlap(name, number) > 0 and kind_of(name.text) == Kind.TEXT
        for name, number in zip(line, numbers, strict=True)
    )


def _names_by_numbers(groups: Line, line: Line, below: Line) -> bool:
    """Whether a line such as "5 10 5 10" belongs under a line of groups."""
    return (
        2 * len(groups) <= len(line)
        and not any(map(has_decimals, line))
        and any(map(has_decimals, below))
    )


def _floating(lines: Sequence[Line], scored: Sequence[Line]) -> list[Line]:
    """The lines of labels that are centred on several rows, or broken around one."""
    return [
        line
        for line in lines
        if line not in scored
        and 2 * len(line) <= max(map(len, scored)) + 1
        and any(abs(line[0].y - row[0].y) < BETWEEN_ROWS * row[0].size for row in scored)
    ]


def _columns(scored: Sequence[Line], labels: Sequence[Text]) -> list[Rule]:
    """The stretches that cells cover, leaving out cells that reach over a number and another."""
    pairs = [pair for line in scored for pair in pairwise(line) if any(map(is_number, pair))]
    gaps = {(round(a.right), round(b.left)) for a, b in pairs}
    # Between names, a gap counts if it is in several rows: one name may span two columns.
    worded = Counter(round(b.left) for line in scored for b in line[1:])
    gaps |= {
        (round(a.right), round(b.left))
        for line in scored
        for a, b in pairwise(line)
        if worded[round(b.left)] > 2 and b.left - a.right > a.size
    }
    cells = [
        phrase
        for phrase in (*labels, *(phrase for line in scored for phrase in line))
        if not any(phrase.left < left - 1 and right + 1 < phrase.right for left, right in gaps)
    ]
    columns: list[Rule] = []
    for cell in sorted(cells, key=lambda cell: cell.left):
        if columns and cell.left < columns[-1].right:
            columns[-1] = replace(columns[-1], right=max(columns[-1].right, cell.right))
        else:
            columns.append(Rule(cell.left, cell.right, 0))
    return columns


def _column_of_headings(lines: Sequence[Line], first: Rule) -> list[Rule]:
    """Headings that all stand to the left of the rows have a column to themselves."""
    lone = [line[0] for line in lines if len(line) == 1]
    if not lone or any(phrase.right > first.left for phrase in lone):
        return []
    return [Rule(min(phrase.left for phrase in lone), max(phrase.right for phrase in lone), 0)]


def _body(
    lines: Sequence[Line], floating: Sequence[Line], columns: Sequence[Rule], rules: Sequence[Rule]
) -> list[list[str]]:
    rows = [by_column(line, columns) if len(line) > 1 else {0: line[0]} for line in lines]
    cells = [[row[at].text if at in row else "" for at in range(len(columns))] for row in rows]
    scored = [n for n, line in enumerate(lines) if has_number(line) or len(line) > len(columns) / 2]
    loose = [by_column(line, columns) for line in floating]
    is_label = True
    for at, column in enumerate(columns):
        between = _unbroken([row[at] for row in loose if at in row])
        own = [rows[number][at] for number in scored if at in rows[number]]
        is_label &= len(own) + len(between) < len(scored)
        is_label &= TICKS.isdisjoint(plain(text.text) for text in own)
        # Scores may be sparse too, but unlike the labels of groups they follow each other.
        filled = [at in rows[number] and has_decimals(rows[number][at]) for number in scored]
        is_label &= not any(map(all, pairwise(filled)))
        places = {number: lines[number][-1].y for number in scored}
        cuts = [rule.y for rule in rules if overlap(rule, column) > 0]
        cuts += [line[0].y for line in lines if len(line) == 1]
        if is_label:
            labels = _group_labels(sorted(own + between, key=lambda label: label.y), places, cuts)
            for number in scored:
                cells[number][at] = labels.get(number, "")
            continue
        for text in between:
            number = min(places, key=lambda number: abs(places[number] - text.y))
            cells[number][at] = f"{cells[number][at]} {text.text}".strip()
    return cells


def _with_lone_lines_placed(
    cells: list[list[str]], lines: Sequence[Line], columns: Sequence[Rule], rules: Sequence[Rule]
) -> dict[int, list[str]]:
    """The rows by their lines. A line of words finishes the cells above it, or heads a section."""
    rows: dict[int, list[str]] = {}
    for number, (row, line) in enumerate(zip(cells, lines, strict=True)):
        if (
            rows
            and _finishes_row(number, lines, rules)
            and SPANNED not in (above := rows[max(rows)])[-1]
            and not _is_under_scores(line, above, columns)
        ):
            for at, text in by_column(line, columns).items():
                above[at] = on_one_line([above[at], text.text])
        else:
            rows[number] = row if len(line) > 1 else [row[0], *[SPANNED + row[0]] * (len(row) - 1)]
    return rows


def _is_under_scores(line: Line, above: Sequence[str], columns: Sequence[Rule]) -> bool:
    """Whether several words stand under scores. They head the next rows, as no score wraps so."""
    return sum(kind_of(above[at]) == Kind.NUMBER for at in by_column(line, columns)) > 1


def _finishes_row(number: int, lines: Sequence[Line], rules: Sequence[Rule]) -> bool:
    """Whether a line is a citation, or words that only a rule follows, as none does a heading."""
    line = lines[number]
    if rules_between(lines[number - 1], line, rules):
        return False
    if len(line) == 1 and _REST_OF_NAME.match(plain(line[0].text)):
        return True
    scored = [other for other in lines[number:] if has_number(other)]
    are_words = all(kind_of(phrase.text) == Kind.TEXT for phrase in line)
    is_short = 2 * len(line) < max(map(len, lines)) and line[0].right < max(lines, key=len)[-1].left
    end = scored[0][0].y if scored else math.inf
    return are_words and is_short and any(line[0].y < rule.y < end for rule in rules)


def _unbroken(texts: Sequence[Text]) -> list[Text]:
    """Join the lines of a cell that is broken in two."""
    whole: list[Text] = []
    for text in texts:
        if whole and text.y - whole[-1].y < 1.3 * text.size:
            whole[-1] = stacked([whole[-1], text])
        else:
            whole.append(text)
    return whole


def _group_labels(
    labels: Sequence[Text], places: dict[int, float], cuts: Sequence[float]
) -> dict[int, str]:
    """Move each label from the middle of its group of rows to the first, as LaTeX has it."""

    def block_of(y: float) -> int:
        return sum(cut < y for cut in cuts)

    found: dict[int, str] = {}
    for block, numbers in groupby(places, key=lambda number: block_of(places[number])):
        rows = list(numbers)
        inside = [label for label in labels if block_of(label.y) == block]
        starts = _group_starts([label.y for label in inside], [places[row] for row in rows])
        for start, label in zip(starts, inside, strict=True):
            found[rows[start]] = f"{found.get(rows[start], '')} {label.text}".strip()
    return found


def _group_starts(labels: Sequence[float], rows: Sequence[float]) -> list[int]:
    """The first row of each label: centred labels must share out the rows exactly."""

    def nearest(y: float) -> int:
        return min(range(len(rows)), key=lambda at: abs(rows[at] - y))

    tops = [nearest(y) for y in labels]
    are_on_rows = all(min(abs(y - row) for row in rows) < 1 for y in labels)
    size = tops[1] if len(tops) > 1 else 0
    if size and tops == list(range(0, len(rows), size)) and (are_on_rows or not len(rows) % size):
        return tops  # of equal groups, of which the last may be shorter
    starts = [0]
    for y in labels:
        if starts[-1] < len(rows) and nearest(y) >= starts[-1]:
            starts.append(max(nearest(2 * y - rows[starts[-1]]), starts[-1]) + 1)
    if len(starts) > len(labels) and starts[-1] == len(rows):
        return starts[:-1]
    if labels and (tops[0] == 0 or (are_on_rows and 2 * len(labels) > len(rows) > 3)):
        return tops
    return [0] * len(labels)  # the lines of one label
