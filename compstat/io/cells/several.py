"""Cells that hold several scores, such as "85.3 / 80.1"."""

import re
import statistics
from dataclasses import replace

import numpy as np
import pandas as pd

from compstat.core.errors import Note
from compstat.io import vocabulary as words
from compstat.io.cells.parse import Kind, parse_cell, rough_value, scores_in
from compstat.io.cells.table import MOST_PRINTED_ROWS, Column, Table
from compstat.metrics.info import is_metric, metric_info

_UNNAMED_PART = re.compile(r"score \d$")
_SLASHED = re.compile(r"[\w@-]{1,30}(?: ?/ ?[\w@-]{1,30})+")
_TWO_NAMES = re.compile(r"([^()]*[^() ]) ?\(([^()]+)\)")
_TWO_WORDS = re.compile(r"([\w@-]{1,30}) ?\(([\w@-]{1,30})\)")
_LARGEST_SPREAD = 0.25  # as a share of the score
_BRACKET = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


def with_several_scores_split(table: Table) -> Table:
    """A cell "85.3 / 80.1" is two scores, named by "Acc / F1" in its header, row or caption."""
    if len(table) > MOST_PRINTED_ROWS:
        return table
    columns = [
        part for column in table.columns for part in _with_brackets_split(column, table.caption)
    ]
    table = replace(table, columns=columns)
    several = [column for column in columns if _count_scores(column) > 1]
    stubs = [column for column in columns[:3] if not column.holds_numbers]
    listing = {stub: words.share(_lists_names, stub.distinct) for stub in reversed(stubs)}
    in_header = any(_alternatives(name, _count_scores(c)) for c in several for name in c.header)
    if several and (in_header or max(listing.values(), default=0) < 0.5):
        is_everywhere = 3 * len(several) > 2 * sum(Kind.NUMBER in c.kinds for c in columns)
        table = _with_columns_split(table, is_everywhere=is_everywhere)
    return _with_rows_split(table, max(listing, key=listing.__getitem__)) if stubs else table


def _lists_names(name: str) -> bool:
    """Whether a name is like "RMSE/R²" or "dev | test", and unlike "ViT-B/16"."""
    parts = _listed(name)
    return len(parts) > 1 and (any(map(is_metric, parts)) or " | " in name or " / " in name)


def _with_brackets_split(column: Column, caption: str) -> list[Column]:
    """Under "Top-1 (Top-5)", the number in brackets is a second score and not a spread."""
    in_header = _TWO_NAMES.fullmatch(column.header[-1])
    pairs = [in_header.groups()] if in_header else _TWO_WORDS.findall(caption)
    names = next((pair for pair in pairs if _are_alike(*pair)), None)
    if not names or Kind.NUMBER not in column.kinds:
        return [column]
    cells = [parse_cell(text) for text in column.values]
    seconds = np.array([cell.bracket if cell else "" for cell in cells], dtype=object)
    is_large = np.array([rough_value(text) for text in seconds]) > _LARGEST_SPREAD * column.numbers
    if 2 * is_large.sum() <= (column.kinds == Kind.NUMBER).sum():
        return [column]
    above = column.header[:-1] if in_header else column.header
    firsts = np.array([_BRACKET.sub("", text) for text in column.values], dtype=object)
    return [
        Column((*above, name), values, column.position, panel=column.panel)
        for name, values in zip(names, (firsts, seconds), strict=True)
    ]


def _are_alike(first: str, second: str) -> bool:
    """Whether two names are of one kind: metrics, parts of the data, or "T_1" and "T_10"."""
    if is_metric(first) and is_metric(second):  # but not "Accuracy (Acc)"
        return metric_info(first).canonical != metric_info(second).canonical or _is_series(
            first, second
        )
    return _is_series(first, second) or all(map(words.is_part_of_data, (first, second)))


def _is_series(first: str, second: str) -> bool:
    return first != second and re.sub(r"\d", "", first) == re.sub(r"\d", "", second)


def _with_columns_split(table: Table, *, is_everywhere: bool) -> Table:
    parts = [
        part
        for column in table.columns
        for part in _split_column(column, table.caption, is_everywhere=is_everywhere)
    ]
    unnamed = [c for c in parts if c not in table.columns and _UNNAMED_PART.search(c.name)]
    if unnamed:
        message = (
            f"The cells of {unnamed[0].address} hold several scores, and nothing names them, so "
            f'they were numbered: "{unnamed[0].name}".'
        )
        advice = 'If they are metrics, name them in the header, as in "SQuAD (EM/F1)".'
        table.notes.append(Note("unnamed-scores", "warning", message, advice))
    return replace(table, columns=parts)


def _with_rows_split(table: Table, stub: Column) -> Table:
    scores = [column for column in table.columns if column.holds_numbers]
    if all(len(scores_in(text)) == 1 for column in scores for text in column.values):
        return table
    names = pd.Series(stub.names).ffill().astype(object).fillna("").to_numpy()
    rows = list(map(_split_column, table.rows_as_columns(Column((), names), scores)))
    if all(len(parts) == 1 for parts in rows) or any(column.panel for column in scores):
        return table
    source = np.repeat(np.arange(len(table)), [len(parts) for parts in rows])
    lines = [part for parts in rows for part in parts]
    values = dict(zip(scores, np.array([line.values for line in lines]).T, strict=True))
    values[stub] = np.array([line.name for line in lines], dtype=object)
    is_copy = np.diff(source, prepend=-1) == 0
    for column in table.columns:
        if column not in values and Kind.BLANK in column.kinds:  # it names each block once
            values[column] = np.where(is_copy, "", column.values[source])
    columns = [
        replace(column, values=values.get(column, column.values[source]), known_kinds=None)
        for column in table.columns
    ]
    return replace(table, columns=columns, rows=None if table.rows is None else table.rows[source])


def _count_scores(line: Column) -> int:
    """How many scores most of the cells hold."""
    counts = [len(scores_in(text)) for text in line.values[line.kinds == Kind.NUMBER]]
    return statistics.median_high(counts or [1])


def _split_column(column: Column, title: str = "", *, is_everywhere: bool = False) -> list[Column]:
    n = _count_scores(column)
    if n == 1 or any(map(words.summary_kind, column.header)):
        return [column]
    cells = [
        scores_in(text) if kind == Kind.NUMBER else [text] * n
        for text, kind in zip(column.values, column.kinds, strict=True)
    ]
    # A cell with another count is left whole, and so is read as one score or as unreadable.
    cells = [
        parts if len(parts) == n else [text, *[""] * (n - 1)]
        for parts, text in zip(cells, column.values, strict=True)
    ]
    headers = _headers_of_parts(column.header, n, title, is_everywhere=is_everywhere)
    return [
        Column(header, np.array(texts, dtype=object), column.position, panel=column.panel)
        for header, texts in zip(headers, zip(*cells, strict=True), strict=True)
    ]


def _headers_of_parts(
    header: tuple[str, ...], n: int, title: str, *, is_everywhere: bool
) -> list[tuple[str, ...]]:
    """The names between slashes go to the last level, after whatever else that says."""
    for at in reversed(range(len(header))):
        if found := _alternatives(header[at], n):
            rest = (*header[:at], found[0], *header[at + 1 :])
            break
    else:
        listed = [re.split(" ?/ ?", names) for names in _SLASHED.findall(title)]
        listed.append(list(dict.fromkeys(filter(is_metric, re.findall(r"[\w@-]+", title)))))
        metrics = [names for names in listed if len(names) == n and all(map(_names_a_score, names))]
        numbered = [f"score {at + 1}" for at in range(n)]
        rest, found = header, ("", metrics[0] if metrics else numbered)
    is_level = is_everywhere and rest == header and not is_metric(rest[-1])
    if is_level or (len(rest) > 1 and is_metric(rest[-1])):
        return [(*rest, part) for part in found[1]]
    return [(*rest[:-1], f"{rest[-1]} {part}".strip()) for part in found[1]]


def _names_a_score(name: str) -> bool:
    return is_metric(name) or words.is_part_of_data(name) or name.endswith("-shot")


def _alternatives(text: str, n: int) -> tuple[str, list[str]] | None:
    """The rest of a text, and the ``n`` names between slashes: "SQuAD (EM/F1)", "Acc / F1"."""
    for bracket in _BRACKET.finditer(text):
        if len(names := _listed(bracket[1])) == n:
            return (text[: bracket.start()] + text[bracket.end() :]).strip(), names
    first, *others = _listed(text)
    if len(others) != n - 1:
        return None
    stem, _, name = first.rpartition(" " if " " in first else "-")
    is_whole = is_metric(first) or _count_words(first) == _count_words(others[0])
    return ("", [first, *others]) if is_whole else (stem, [name, *others])


def _listed(text: str) -> list[str]:
    return [part.strip() for part in re.split("/" if "/" in text else "[|;,]", text)]


def _count_words(name: str) -> int:
    return len(words.words_of(name).split())
