"""Lines of phrases, and the columns they stand in. A column is the stretch that its cells cover."""

import re
from collections.abc import Sequence

from compstat.io.cells.markup import plain
from compstat.io.cells.parse import Kind, kind_of
from compstat.io.formats.pdf.page import Rule, Text, Wall, joined, overlap

Line = list[Text]

# In ems:
THIN_SPACE = 0.2
BETWEEN_ROWS = 0.95  # a line that is nearer than this to a row is no row itself


def is_number(phrase: Text) -> bool:
    """Whether a phrase is a score."""
    return kind_of(phrase.text) == Kind.NUMBER


def has_number(line: Line) -> bool:
    """Whether a line has a number after its first phrase."""
    return any(is_number(phrase.words[-1]) or is_number(phrase) for phrase in line[1:])


def rules_between(above: Line, below: Line, rules: Sequence[Rule]) -> list[Rule]:
    """The rules that part two lines."""
    return [rule for rule in rules if above[0].y < rule.y < below[0].y]


def walls_across(line: Line, walls: Sequence[Wall]) -> list[float]:
    """Where vertical rules cross a line, from left to right."""
    return sorted(wall.x for wall in walls if wall.top < line[0].y <= wall.bottom)


def has_decimals(phrase: Text) -> bool:
    """Whether a phrase is a number, and no whole one."""
    return is_number(phrase) and re.search(r"\.\d", plain(phrase.text)) is not None


def column_of(text: Text, columns: Sequence[Rule]) -> int:
    """The column that a text overlaps most, or is nearest to."""
    return max(range(len(columns)), key=lambda at: overlap(text, columns[at]))


def covered_by(text: Text | Rule, columns: Sequence[Rule]) -> list[int]:
    """The columns that a text or rule overlaps."""
    return [at for at, column in enumerate(columns) if overlap(text, column) > 0]


def by_column(line: Line, columns: Sequence[Rule]) -> dict[int, Text]:
    """A line's text in each column. A phrase that covers several is split word by word."""
    found: dict[int, list[Text]] = {}
    for phrase in line:
        for part in phrase.words if len(covered_by(phrase, columns)) > 1 else (phrase,):
            found.setdefault(column_of(part, columns), []).append(part)
    return {at: joined(parts) for at, parts in found.items()}
