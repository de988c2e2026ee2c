"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike
from pandas.api.extensions import ExtensionArray

from compstat.core.errors import InputError
from compstat.io.cells.parse import Kind, kind_of
from compstat.io.cells.table import Grid
from compstat.io.limits import MOST_CELLS, check_limit, check_room_for_text

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_SAMPLE_CHARACTERS = 200_000
_SAMPLE_LINES = 60
_QUOTED_LINE = re.compile(r'"(?:[^"]|"")*"')
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)

# All the cells, and each row's number of them and its line.
_Rows = tuple[Sequence[str] | ExtensionArray, ArrayLike, ArrayLike]


def unwrapped(text: str) -> str:
    """Undo what a spreadsheet does to a CSV file that it opened as one column: quote each line."""
    if not text.startswith('"'):
        return text
    lines = text.strip().split("\n")
    if not all(_QUOTED_LINE.fullmatch(line) for line in lines if line):
        return text
    return "\n".join(line[1:-1].replace('""', '"') for line in lines)


def find_separator(text: str) -> str | None:
    """The separator that gives the most regular rows with numbers in them, if any does."""
    if declared := _DECLARED.match(text):
        return declared[1] if declared[1] not in '"\n ' else None
    lines = [line for line in text[:_SAMPLE_CHARACTERS].split("\n") if line.strip()]
    sample = "\n".join(lines[: min(_SAMPLE_LINES, len(lines) - (len(text) > _SAMPLE_CHARACTERS))])
    fits = {
        separator: _fit(sample or text[:_SAMPLE_CHARACTERS], separator) for separator in _SEPARATORS
    }
    best = max(fits, key=lambda separator: fits[separator])
    return best if fits[best] > 0 else None


def _fit(sample: str, separator: str) -> float:
    if separator not in sample:
        return 0
    try:
        rows = list(_reader(sample, separator))
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, regular = widths.most_common(1)[0]
    cells = [cell for row in rows if len(row) == width for cell in row[:50]]
    kinds = [kind_of(cell) for cell in cells]
    # A comma that is really a decimal mark leaves the true separator, or spaces, between digits.
    torn = sum(bool(re.search(r"[;\t|]|^\d+ +-?\d+$", cell.strip())) for cell in cells)
    has_header = any(
        len(row) > 1 and Kind.NUMBER not in map(kind_of, row[:50]) for row in rows[:10]
    )
    if separator == "," and not has_header and len(rows[0]) == 1:
        return 0
    if Kind.NUMBER not in kinds:
        return 0.01 if 2 * regular > len(rows) else 0
    return max(regular / len(rows) + 0.5 * has_header - torn / len(cells), 0.02)


def _quote_of(text: str, separator: str) -> str:
    """Weka quotes with apostrophes."""
    start, edge = text[:_SAMPLE_CHARACTERS], re.escape(separator)
    in_apostrophes = "'" in start and re.search(rf"(?m)(?:^|{edge})'[^'\n]*'(?:{edge}|$)", start)
    may_be_weka = in_apostrophes or start.startswith("Key_Dataset")
    return "'" if may_be_weka and not re.search(rf'(?m)(?:^|{edge}) *"', start) else '"'


def _reader(text: str, separator: str) -> Any:
    quote = _quote_of(text, separator)
    return csv.reader(
        io.StringIO(text, newline="\n"),
        delimiter=separator,
        quotechar=quote,
        escapechar="\\" if quote == "'" else None,  # Weka's too
        skipinitialspace=True,
    )


def read_delimited(text: str, separator: str, *, first_line: int = 1) -> Grid:
    """The cells of a delimited text."""
    if declared := _DECLARED.match(text):
        text, first_line = text[declared.end() :], first_line + 1
    n_rows = text.count("\n") + 1
    n_cells = text.count(separator) + n_rows - 1
    check_limit(n_cells, MOST_CELLS, "cells")
    check_room_for_text(n_cells, n_rows, len(text))
    is_plain = '"' not in text and _quote_of(text, separator) == '"'
    rows = (_split if is_plain else _parse)(text, separator, first_line)
    origin = f"text separated by {_SEPARATORS.get(separator, repr(separator))}"
    grid = Grid.from_cells(*rows, origin)
    grid.semicolons = separator == ";"
    return grid


def _split(text: str, separator: str, first_line: int) -> _Rows:
    """What `_parse` gives for a text without quotes, in less time."""
    lines = pc.split_pattern(pa.scalar(text, pa.large_string()), "\n").values
    is_filled = pc.not_equal(lines, "")
    rows = pc.split_pattern(lines.filter(is_filled), separator)
    cells = pd.arrays.ArrowExtensionArray(pc.ascii_ltrim(rows.values, " "))
    return cells, rows.value_lengths().to_numpy(), np.flatnonzero(is_filled) + first_line


def _parse(text: str, separator: str, first_line: int) -> _Rows:
    reader = _reader(text, separator)
    cells: list[str] = []
    widths, lines, line = [], [], first_line
    try:
        for row in reader:
            if row:
                cells += row
                widths.append(len(row))
                lines.append(line)
            following = reader.line_num + first_line
            if following - line > 1:
                _refuse_open_quote(row, separator, line)
            line = following
    except csv.Error as error:
        raise InputError(f"Line {line} cannot be read ({error}). Is a quote left open?") from None
    return cells, widths, lines


def _refuse_open_quote(row: list[str], separator: str, line: int) -> None:
    """Raise if an unclosed quote has swallowed rows.

    A cell may have a line break in it, but not whole rows of the table.
    """
    if any(re.search(rf"\n.*{re.escape(separator)} *-?[\d.]*\d *(?:\n|$)", cell) for cell in row):
        raise InputError(f"Line {line} opens a quote that is not closed. Close or remove it.")
