"""Sets the words of a table in rows and columns. The cells with numbers fix the columns."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise

from compstat.io.cells.markup import SPANNED, plain
from compstat.io.cells.parse import Kind, kind_of
from compstat.io.formats.pdf.page import Rule, Text, joined, lines_of, overlap

Line = list[Text]
Span = tuple[int, int]  # the first and the last column

_BARE_SCORE = re.compile(r"[-−+]?\.?\d[^a-df-zA-DF-Z]*")
_DASHES = {"-", "–", "—"}
_REST_OF_NAME = re.compile(r"[(\[]|et al|(?:19|20)\d\d")
_MOST_HEADER_LINES = 5
# In ems:
_THIN_SPACE = 0.2
_WORD_SPACE = 0.36
_WIDEST_SPACE = 0.45
_BETWEEN_ROWS = 0.95  # a line that is nearer than this to a row is no row itself
_OFF_CENTRE = 0.6


def table_cells(words: Sequence[Text], rules: Sequence[Rule]) -> tuple[list[list[str]], int]:
    """The rows of cells, and how many of them are the header. No rows if there is no number."""
    lines = [_phrases(line) for line in lines_of(words)]
    depth = _header_depth(lines, rules)
    lines[depth:] = _with_tight_cells_parted(lines[depth:])
    scored = [line for line in lines[depth:] if _has_number(line)]
    if not scored:
        return [], 0
    floating = _floating(lines[depth:], scored)
    columns = _columns(scored, [phrase for line in floating for phrase in line])
    body = _body([line for line in lines[depth:] if line not in floating], floating, columns, rules)
    numeric = [any(kind_of(row[at]) == Kind.NUMBER for row in body) for at in range(len(columns))]
    header = _header(
        lines[:depth], columns, rules, stubs=numeric.index(True) if any(numeric) else 0
    )
    return header + body, len(header)


def _phrases(line: Line) -> Line:
    phrases = [[line[0]]]
    for before, word in pairwise(line):
        if _share_a_cell(before, word):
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
                if word is phrase.words[0] or (round(word.left) in edges and _has_number(line)):
                    cells.append([])
                cells[-1].append(word)
        parted.append(list(map(joined, cells)))
    return parted


def _share_a_cell(before: Text, word: Text) -> bool:
    gap = (word.left - before.right) / max(before.size, word.size)
    first, second = plain(before.text), plain(word.text)
    if first.endswith(("±", "/", "×")) or second.startswith(("±", "/", "×")):
        return gap < _WIDEST_SPACE or ("±" in (first[-1], second[0]) and gap < 1)
    if {first, second} & _DASHES:  # of a range, or for a missing score
        return gap < _WORD_SPACE
    if kind_of(first) != Kind.TEXT and _BARE_SCORE.fullmatch(second):
        return gap < _THIN_SPACE
    return gap < _WIDEST_SPACE


def _is_number(phrase: Text) -> bool:
    return kind_of(phrase.text) == Kind.NUMBER


def _has_number(line: Line) -> bool:
    return any(_is_number(phrase.words[-1]) or _is_number(phrase) for phrase in line[1:])


def _rules_between(above: Line, below: Line, rules: Sequence[Rule]) -> list[Rule]:
    return [rule for rule in rules if above[0].y < rule.y < below[0].y]


def _header_depth(lines: Sequence[Line], rules: Sequence[Rule]) -> int:
    """The header ends at the last full rule above the first numbers, or else at those."""
    width = max((rule.right - rule.left for rule in rules), default=0)
    full = [rule for rule in rules if rule.right - rule.left > 0.95 * width]
    ruled = [at for at in range(1, len(lines)) if _rules_between(lines[at - 1], lines[at], full)]
    start = ruled[0] if ruled and ruled[0] <= _MOST_HEADER_LINES else 1
    decimals = (at for at in range(1, start) if sum(map(_has_decimals, lines[at])) > 1)
    if any(kind_of(lines[at][0].text) == Kind.TEXT for at in decimals):
        start, ruled = 1, []  # the first rule parts the scores, and none ends the header
    first = next((at for at in range(start, len(lines)) if _has_number(lines[at])), len(lines))
    depth = max((at for at in ruled if at <= first), default=first)
    while depth > start and len(lines[depth - 1]) == 1:  # the heading of the first section
        depth -= 1
    return depth


def _has_decimals(phrase: Text) -> bool:
    return _is_number(phrase) and re.search(r"\.\d", phrase.text) is not None


def _floating(lines: Sequence[Line], scored: Sequence[Line]) -> list[Line]:
    """The lines of labels that are centred on several rows, or broken around one."""
    return [
        line
        for line in lines
        if line not in scored
        and 2 * len(line) <= max(map(len, scored)) + 1
        and any(abs(line[0].y - row[0].y) < _BETWEEN_ROWS * row[0].size for row in scored)
    ]


def _columns(scored: Sequence[Line], labels: Sequence[Text]) -> list[Rule]:
    """The stretches that cells cover, leaving out cells that reach over a number and another."""
    pairs = [pair for line in scored for pair in pairwise(line) if any(map(_is_number, pair))]
    gaps = {(round(a.right), round(b.left)) for a, b in pairs}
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


def _column_of(text: Text, columns: Sequence[Rule]) -> int:
    return max(range(len(columns)), key=lambda at: overlap(text, columns[at]))


def _covered(text: Text | Rule, columns: Sequence[Rule]) -> list[int]:
    return [at for at, column in enumerate(columns) if overlap(text, column) > 0]


def _by_column(line: Line, columns: Sequence[Rule]) -> dict[int, Text]:
    """A line's text in each column. A phrase that covers several is split word by word."""
    found: dict[int, list[Text]] = {}
    for phrase in line:
        for part in phrase.words if len(_covered(phrase, columns)) > 1 else (phrase,):
            found.setdefault(_column_of(part, columns), []).append(part)
    return {at: joined(parts) for at, parts in found.items()}


def _body(
    lines: Sequence[Line], floating: Sequence[Line], columns: Sequence[Rule], rules: Sequence[Rule]
) -> list[list[str]]:
    rows = [_by_column(line, columns) if len(line) > 1 else {0: line[0]} for line in lines]
    cells = [[row[at].text if at in row else "" for at in range(len(columns))] for row in rows]
    scored = [
        n for n, line in enumerate(lines) if _has_number(line) or len(line) > len(columns) / 2
    ]
    loose = [_by_column(line, columns) for line in floating]
    is_label = True
    for at, column in enumerate(columns):
        between = _unbroken([row[at] for row in loose if at in row])
        own = [rows[number][at] for number in scored if at in rows[number]]
        is_label &= len(own) + len(between) < len(scored)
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
    return _with_headings_spread(cells, lines, rules)


def _with_headings_spread(
    cells: list[list[str]], lines: Sequence[Line], rules: Sequence[Rule]
) -> list[list[str]]:
    """A phrase alone on its line heads a section, unless it finishes the name above it."""
    rows: list[list[str]] = []
    for number, (row, line) in enumerate(zip(cells, lines, strict=True)):
        follows = number > 0 and not _rules_between(lines[number - 1], line, rules)
        if len(line) > 1:
            rows.append(row)
        elif follows and _REST_OF_NAME.match(plain(row[0])):
            rows[-1][0] += f" {row[0]}"
        else:
            rows.append([row[0], *[SPANNED + row[0]] * (len(row) - 1)])
    return rows


def _unbroken(texts: Sequence[Text]) -> list[Text]:
    """Join the lines of a cell that is broken in two."""
    whole: list[Text] = []
    for text in texts:
        if whole and text.y - whole[-1].y < 1.3 * text.size:
            whole[-1] = joined([whole[-1], text])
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

    starts = [0]
    for y in labels:
        if starts[-1] < len(rows):
            starts.append(max(nearest(2 * y - rows[starts[-1]]), starts[-1]) + 1)
    if len(starts) > len(labels) and starts[-1] == len(rows):
        return starts[:-1]
    are_on_rows = all(min(abs(y - row) for row in rows) < 1 for y in labels)
    if labels and (nearest(labels[0]) == 0 or (are_on_rows and 2 * len(labels) > len(rows) > 3)):
        return [nearest(y) for y in labels]
    return [0] * len(labels)  # the lines of one label


def _header(
    lines: Sequence[Line], columns: Sequence[Rule], rules: Sequence[Rule], stubs: int
) -> list[list[str]]:
    if not lines:
        return []
    last = _by_column(lines[-1], columns)
    columns = [_widened(column, last.get(at)) for at, column in enumerate(columns)]
    rows = [[last[at].text if at in last else "" for at in range(len(columns))]]
    for line, below in zip(lines[-2::-1], lines[:0:-1], strict=True):
        under = [rule for rule in rules if line[0].y < rule.y < lines[-1][0].y]
        row = [""] * len(columns)
        named = [any(cells) for cells in zip(*rows, strict=True)]
        free = [at >= stubs and is_named for at, is_named in enumerate(named)]
        names = [name for phrase in line for name in _headings(phrase, columns, named)]
        for phrase, (first, end) in zip(names, _spans(names, columns, under, free), strict=True):
            row[first] = f"{row[first]} {phrase.text}".strip()
            row[first + 1 : end + 1] = [SPANNED + phrase.text] * (end - first)
        is_close = below[0].y - line[0].y < _BETWEEN_ROWS * line[0].size
        if is_close and len(rows) > 1 and not any(map(all, zip(row, rows[0], strict=True))):
            rows[0] = [a or b for a, b in zip(row, rows[0], strict=True)]
        else:
            rows.insert(0, row)
    return rows


def _headings(phrase: Text, columns: Sequence[Rule], below: Sequence[bool]) -> Line:
    """The phrase as one heading; or as one a column, if its parts are centred or head nothing."""
    parts = _by_column([phrase], columns)
    are_centred = all(
        abs(part.centre - (columns[at].left + columns[at].right) / 2) < _THIN_SPACE * part.size
        for at, part in parts.items()
    )
    is_whole = not are_centred and any(below[at] for at in _covered(phrase, columns))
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
        if above == [phrase] and (covered := _covered(rule, columns)) and free[covered[0]]:
            return [(covered[0], covered[-1])]
    covered = _covered(phrase, columns) or [_column_of(phrase, columns)]
    centred = [
        (first, last)
        for first in range(covered[0] + 1)
        for last in range(covered[-1], len(columns))
        if all(free[first : last + 1])
        and abs((columns[first].left + columns[last].right) / 2 - phrase.centre)
        < _OFF_CENTRE * phrase.size
    ]
    return [(covered[0], covered[-1]), *centred]
