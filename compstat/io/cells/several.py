"""Cells that hold several numbers, such as "85.3 / 80.1", "12/50" or "2 (85.3)"."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from operator import or_

import numpy as np
import pandas as pd

from compstat.core.errors import Note
from compstat.io import vocabulary as words
from compstat.io.cells.markup import plain
from compstat.io.cells.parse import Kind, parse_cell, rough_value, scores_in
from compstat.io.cells.table import MOST_PRINTED_ROWS, Column, Table
from compstat.metrics.info import is_metric, mentions_metric, metric_info

_UNNAMED_PART = re.compile(r"score \d$")
_SLASHED = re.compile(r"[\w@-]{1,30}(?: ?/ ?[\w@-]{1,30})+")
_TWO_NAMES = re.compile(r"([^()]*[^() ]) ?\(([^()]+)\)")
_TWO_WORDS = re.compile(r"([\w@-]{1,30}) ?\(([\w@-]{1,30})\)")
_SHORT_NAME = re.compile(r"\(([A-Za-z][\w@-]{0,11})\)")
_LONGEST_NAME = 80  # characters, of what a short name stands for
_LARGEST_SPREAD = 0.25  # as a share of the score
_DOUBTFUL_SPREAD = 0.4
_NAMES_A_SPREAD = re.compile(r"(?i)\b(?:s\.?[de]\b|std|sem\b|standard|deviation|variance)")
_IN_BRACKETS = re.compile(r"([\w@-]{1,30}) (?:is |are |shown |given )*in (?:parenthes|bracket)")
_SPREAD_OF = re.compile(r"(?i)(?:standard|std\.?) (?:error|deviation of)|s\.?d\.? of")
_BRACKET = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_RANK_FIRST = re.compile(r"(?<![\w.,±+-])(\d{1,2}) ?\((\d+\.\d+)%?\)")
_COUNT_OF = re.compile(r"\d+ ?/ ?\d+")
_MOST_STUBS = 5
_YEARS = range(1990, 2040)


def with_one_score_a_cell(table: Table) -> Table:
    """Part the cells that hold several scores, and find the score among a cell's numbers."""
    if len(table) > MOST_PRINTED_ROWS:
        return table
    columns = [part for c in table.columns for part in _with_brackets_split(c, table.caption)]
    table = _with_ranks_behind(_with_scores_split(replace(table, columns=columns)))
    table.notes += _doubts_about_brackets(table)
    return table


def _with_scores_split(table: Table) -> Table:
    """A cell "85.3 / 80.1" is two scores, named by "Acc / F1" in its header, row or caption."""
    columns = table.columns
    several = [column for column in columns if _count_scores(column) > 1]
    stubs = [column for column in columns[:_MOST_STUBS] if not column.holds_numbers]
    listing = {stub: words.share(_lists_names, stub.distinct) for stub in reversed(stubs)}
    named = [c for c in several if any(_alternatives(name, _count_scores(c)) for name in c.header)]
    if several and (named or max(listing.values(), default=0) < 0.5):
        n_scored = sum(Kind.NUMBER in column.kinds for column in columns)
        # One header may hold the key to all the columns: "Baseline", "Ours (Top-1/Top-5)".
        key = named[0].name if len(named) == 1 and 1 < len(several) == n_scored else ""
        is_everywhere = 3 * len(several) > 2 * n_scored and not key
        corner = [] if key else _names_in_corner(table)
        title = f"{key} {table.caption}"
        table = _with_columns_split(table, title, corner, is_everywhere=is_everywhere)
    return _with_rows_split(table, max(listing, key=listing.__getitem__)) if stubs else table


def _names_in_corner(table: Table) -> list[str]:
    """The scores that a corner cell lists: "Model (EM / F1)" or "AP/AVP", but not "Model / F1"."""
    stubs = takewhile(lambda column: not column.holds_numbers, table.columns)
    stated = _metrics_in(table.caption)
    for text in (text for stub in stubs for text in stub.header):
        bracketed = _BRACKET.findall(text)
        for part in (*bracketed, _BRACKET.sub("", text)):
            names = _listed(part)
            # A bare "Train/Test" says what the rows and the columns are.
            are_scores = part in bracketed and all(map(_names_a_score, names))
            are_metrics = [is_metric(name) or name in stated for name in names]
            are_short = [name.isupper() and not words.role_of(name) for name in names]
            fit = any(are_metrics) and all(map(or_, are_metrics, are_short))
            if len(names) > 1 and (are_scores or fit):
                return names
    return []


def _lists_names(name: str) -> bool:
    """Whether a name is like "RMSE/R²" or "dev | test", and unlike "ViT-B/16"."""
    parts = _listed(name)
    return len(parts) > 1 and (any(map(is_metric, parts)) or " | " in name or " / " in name)


def _with_brackets_split(column: Column, caption: str) -> list[Column]:
    """Under "Top-1 (Top-5)", the number in brackets is a second score and not a spread."""
    in_header = _TWO_NAMES.fullmatch(column.header[-1])
    own = [in_header.groups()] if in_header else []
    names = next((pair for pair in own + _TWO_WORDS.findall(caption) if _are_alike(*pair)), None)
    stated = _metrics_in_and_before_brackets(caption)
    if not (names := names or stated) or Kind.NUMBER not in column.kinds:
        return [column]
    cells = [parse_cell(text) for text in column.values]
    seconds = np.array([cell.bracket if cell else "" for cell in cells], dtype=object)
    least = -np.inf if stated else _LARGEST_SPREAD * column.numbers
    is_score = np.array([rough_value(text) for text in seconds]) > least
    if 2 * is_score.sum() <= (column.kinds == Kind.NUMBER).sum():
        return [column]
    above = column.header[:-1] if names in own else column.header
    firsts = np.array([_BRACKET.sub("", text) for text in column.values], dtype=object)
    return [
        Column((*above, name), values, column.position, panel=column.panel)
        for name, values in zip(names, (firsts, seconds), strict=True)
    ]


@lru_cache(maxsize=1)
def _metrics_in_and_before_brackets(caption: str) -> tuple[str, str] | None:
    """The two metrics of a caption such as "Accuracy, with ECE in parentheses"."""
    stated = _IN_BRACKETS.search(caption)
    metrics = _metrics_in(caption) if stated else []
    if not stated or len(metrics) != 2 or stated[1] != metrics[1] or _SPREAD_OF.search(caption):
        return None
    return metrics[0], metrics[1]


def _metrics_in(text: str) -> list[str]:
    """The metrics in a text, in order. "Average Precision (AP)" is one, "AP"."""
    names: list[str] = []
    at = 0
    for short in _SHORT_NAME.finditer(text):
        before = text[at : short.start()].rstrip()
        if long := _metric_shortened_to(short[1], before):
            names += [*_metric_words(before.removesuffix(long)), short[1]]
            at = short.end()
    return list(dict.fromkeys(names + _metric_words(text[at:])))


def _metric_words(text: str) -> list[str]:
    return list(filter(is_metric, re.findall(r"[\w@-]+", text)))


def _metric_shortened_to(short: str, before: str) -> str:
    """The fewest last words with the letters of a short name in order, if they are a metric."""
    before = before[-_LONGEST_NAME:]
    letters = re.sub(r"[\W_]", "", short.lower())
    for word in reversed(list(re.finditer(r"\w+", before))):
        long = before[word.start() :]
        unused = iter(long.lower())
        if long[0].lower() == letters[0] and all(letter in unused for letter in letters):
            is_one = is_metric(short) or is_metric(long) or is_metric(long.split()[-1])
            return long if is_one and not _is_series(long, short) else ""
    return ""


def _are_alike(first: str, second: str) -> bool:
    """Whether two names are of one kind: metrics, parts of the data, or "T_1" and "T_10"."""
    if is_metric(first) and is_metric(second):  # but not "Accuracy (Acc)"
        return metric_info(first).canonical != metric_info(second).canonical or _is_series(
            first, second
        )
    parts = first.rpartition(" ")[2], second  # "NLL test (train)"
    return _is_series(first, second) or all(map(words.is_part_of_data, parts))


def _is_series(first: str, second: str) -> bool:
    return first != second and re.sub(r"\d", "", first) == re.sub(r"\d", "", second)


def _with_columns_split(
    table: Table, title: str, corner: Sequence[str], *, is_everywhere: bool
) -> Table:
    parts = [
        part
        for column in table.columns
        for part in _split_column(column, title, corner, is_everywhere=is_everywhere)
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
    columns = [c.with_values(values.get(c, c.values[source])) for c in table.columns]
    return replace(table, columns=columns, rows=None if table.rows is None else table.rows[source])


def _count_scores(line: Column) -> int:
    """How many scores most of the cells hold."""
    counts = [len(scores_in(text)) for text in line.values[line.kinds == Kind.NUMBER]]
    return statistics.median_high(counts or [1])


def _split_column(
    column: Column, title: str = "", corner: Sequence[str] = (), *, is_everywhere: bool = False
) -> list[Column]:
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
    if n == 3 and _end_in_harmonic_mean(cells):
        title += " Precision/Recall/F1"
    headers = _headers_of_parts(column.header, n, title, corner, is_everywhere=is_everywhere)
    return [
        Column(header, np.array(texts, dtype=object), column.position, panel=column.panel)
        for header, texts in zip(headers, zip(*cells, strict=True), strict=True)
    ]


def _end_in_harmonic_mean(cells: list[list[str]]) -> bool:
    """Whether each third number is the F1 of the two before it, and not just their mean."""
    numbers = np.array([[rough_value(text) for text in parts] for parts in cells])
    first, second, third = numbers[(numbers > 0).all(axis=1)].T
    are_harmonic = np.allclose(2 * first * second / (first + second), third, rtol=0.005)
    return bool(are_harmonic and not np.allclose((first + second) / 2, third, rtol=0.005))


def _headers_of_parts(
    header: tuple[str, ...], n: int, title: str, corner: Sequence[str], *, is_everywhere: bool
) -> list[tuple[str, ...]]:
    """The names between slashes go to the last level, after whatever else that says."""
    for at in reversed(range(len(header))):
        if found := _alternatives(header[at], n):
            rest = (*header[:at], found[0], *header[at + 1 :])
            break
    else:
        slashed = [re.split(" ?/ ?", names) for names in _SLASHED.findall(title)]
        scores = [names for names in slashed if all(map(_names_a_score, names))]
        numbered = [f"score {at + 1}" for at in range(n)]
        choices = (list(corner), *scores, _metrics_in(title), numbered)
        rest, found = header, ("", next(names for names in choices if len(names) == n))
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
    last, _, metric = others[-1].rpartition(" ")
    if is_metric(metric) and _count_words(first) == _count_words(last) and not is_metric(first):
        return "", [f"{name} {metric}" for name in (first, *others[:-1], last)]  # "Dev/Test Acc"
    stem, _, name = first.rpartition(" " if " " in first else "-")
    is_whole = is_metric(first) or _count_words(first) == _count_words(others[0])
    return ("", [first, *others]) if is_whole else (stem, [name, *others])


def _listed(text: str) -> list[str]:
    return [part.strip() for part in re.split("/" if "/" in text else "[|;,]", text)]


def _count_words(name: str) -> int:
    return len(words.words_of(name).split())


def with_counts_read(table: Table) -> Table:
    """Cells such as "12/50" with one total are counts."""
    columns = list(table.columns)
    for at, column in enumerate(columns):
        if not column.holds_numbers and _holds_counts(column, is_first=at == 0):
            counts = [re.sub(r"/\D*\d+", "", text) for text in column.values]
            columns[at] = column.with_values(np.array(counts, dtype=object))
    return replace(table, columns=columns)


def _holds_counts(column: Column, *, is_first: bool) -> bool:
    if not all(map(_COUNT_OF.fullmatch, column.distinct)):
        return False
    counts, totals = np.array([text.split("/") for text in column.distinct], dtype=float).T
    name = column.name
    is_label = is_first or words.role_of(name) or words.is_setting(name) or totals[0] in _YEARS
    are_shares = len(counts) > 1 and (counts <= totals).all() and not is_label
    return len(set(totals)) == 1 and bool(are_shares or any(map(mentions_metric, column.header)))


def _doubts_about_brackets(table: Table) -> list[Note]:
    """Numbers in brackets will count as spreads, which are seldom as large as their scores."""
    found = [
        (column, text, abs(rough_value(cell.number)), rough_value(cell.bracket))
        for column in table.columns
        for text in column.values[column.kinds == Kind.NUMBER]
        if (cell := parse_cell(text)) and cell.bracket
    ]
    are_ranks = all(2 * bracket % 1 == 0 for *_, bracket in found)
    large = [(c, text) for c, text, score, bracket in found if bracket > _DOUBTFUL_SPREAD * score]
    said = " ".join([table.caption, *(column.name for column in table.columns)])
    if are_ranks or 2 * len(large) <= len(found) or _NAMES_A_SPREAD.search(said):
        return []
    column, text = large[0]
    message = (
        f'The numbers in brackets, as in "{plain(text)}" in {column.address}, are large for '
        "spreads, but nothing names them as scores."
    )
    advice = 'If they are scores, name both in the header: "Top-1 (Top-5)". Write spreads after ±.'
    return [Note("brackets", "warning", message, advice)]


def _with_ranks_behind(table: Table) -> Table:
    """In "2 (85.3)", where every cell is so, the score is the number in brackets."""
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
