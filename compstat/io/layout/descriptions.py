"""Tells numbers that describe a model or dataset from scores. Rows are judged as columns are."""

import re
from collections.abc import Sequence

import numpy as np

from compstat.core.validation import FloatArray
from compstat.io import vocabulary as words
from compstat.io.cells.parse import Kind, parse_cell
from compstat.io.cells.table import Column
from compstat.metrics.info import is_metric, mentions_metric, metric_info, stated_direction

_MOST_PEERS = 30
_SIZE_UNITS = {"k", "K", "M", "B", "G", "T"}
_COST_UNIT = re.compile(r"[mµμun]?s|sec|min|h|[kKMG]B|\w+/s|[x×]|(?i:fps|[mgt](?:flop|mac)s?)")
_FEWEST_FLAGS = 8
_MOST_SETTINGS = 30


def is_summary(line: Column) -> bool:
    """Whether a name at the head of a row or column is like that of a summary."""
    is_letter = len(line.name) == 1 and line.is_whole  # "P" may be a p-value, or a patch size
    return any(map(words.summary_kind, line.header)) and not is_letter


def is_measured(line: Column) -> bool:
    """Whether a header says that a metric stands under it."""
    return any(mentions_metric(n) or words.is_value(n) or stated_direction(n) for n in line.header)


def is_scored(line: Column) -> bool:
    """Whether numbers stand under a metric or a summary, and so surely describe nothing."""
    return is_measured(line) or (is_summary(line) and not line.is_whole)


def is_cost(line: Column) -> bool:
    """Whether a header is that of a time, a speed, memory or a count of operations."""
    return any(map(words.is_cost, (line.name, *line.header)))


def describes_rows(column: Column) -> bool:
    """Whether a header is that of a size or a setting, and so not of the rows' names."""
    return words.is_description(column.name) or words.is_setting(column.name)


def is_repetitive(column: Column) -> bool:
    """Whether a column has few values, as a setting has."""
    values = column.values[: len(column.numbers)]
    values = values[np.isin(column.kinds[: len(values)], (Kind.NUMBER, Kind.TEXT))]
    return 2 * len(set(values.tolist())) <= len(values)


def depth_of(column: Column) -> int:
    """How many levels of the header name a column."""
    return sum(map(bool, column.header))


def counts_up(column: Column) -> bool:
    """Whether a column runs 0, 1, 2 or 1, 2, 3."""
    numbers = column.known_numbers
    return len(numbers) > 2 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def is_like_scores(line: Column, lines: Sequence[Column]) -> bool:
    """Whether the numbers resemble those under the headers that may name models or datasets."""
    peers = [
        other
        for other in lines[-_MOST_PEERS:]
        if other.name and other is not line and other.holds_numbers and other.known_numbers.size
        if not (words.role_of(other.name) or words.is_description(other.name))
        if not (words.is_setting(other.name) and words.is_setting(line.name))
        if not (is_summary(other) or mentions_metric(other.name) or words.is_value(other.name))
    ]
    if not peers or not line.holds_numbers or not line.known_numbers.size:
        return False
    own, theirs = line.known_numbers, np.concatenate([peer.known_numbers for peer in peers])
    if np.isnan(own).all() or np.isnan(theirs).all():
        return False
    low, high = np.nanmin(theirs), np.nanmax(theirs)
    if not line.is_whole:
        size = np.nanmedian(abs(own))
        is_near = np.nanmedian(abs(theirs)) / 4 <= size <= 3 * max(abs(low), abs(high))
    else:
        is_near = low - abs(low) / 3 <= np.nanmedian(own) <= high + abs(high) / 3
        is_near &= all(peer.is_whole for peer in peers) and not counts_up(line)
    return bool(is_near and not _strays(line, peers))


def _strays(line: Column, peers: list[Column]) -> bool:
    """Whether, cell by cell, a line lies much further from the others than these do themselves."""
    others = np.array([peer.numbers for peer in peers])
    usual = median_of(np.fmax.reduce(others) - np.fmin.reduce(others))
    return len(peers) > 2 and bool(median_of(abs(median_of(others) - line.numbers)) > 3 * usual)


def median_of(values: FloatArray) -> FloatArray:
    """Down the first axis, skipping NaN: much quicker than pandas', and quieter than NumPy's."""
    n = np.sum(~np.isnan(values), axis=0)
    middle = np.take_along_axis(np.sort(values, axis=0), np.array([(n - 1) // 2, n // 2]), axis=0)
    return np.asarray(middle.mean(axis=0))


def is_described(line: Column, lines: Sequence[Column]) -> bool:
    """Whether the name or the units show a description. "#1" and "Reference" may be models."""
    names = [line.name, *filter(None, line.header[-1:])]
    if any(map(words.is_model_size, names)):
        return True
    if depth_of(line) > 1 and words.heads_settings(line.header[0]) and not is_measured(line):
        return True
    units = units_in(line)
    if units & _SIZE_UNITS and ("" not in units or line.is_whole):
        return len(units) > 1 or names[-1].startswith("#") or not is_measured(line)
    if not any(map(words.is_description, names)) or is_metric(line.name):
        return False
    at = lines.index(line)
    is_among_others = sum(words.is_description(x.name) for x in lines[max(at - 2, 0) : at + 3]) > 2
    return (is_among_others and line.name[0] != "#") or not is_like_scores(line, lines)


def is_fact(row: Column, rows: list[Column], *, has_metrics: bool) -> bool:
    """Whether a row of a wide table describes the columns, as their sizes or optimisers do."""
    if is_summary(row):
        return False
    if Kind.NUMBER not in row.kinds:
        is_named_so = words.is_setting(row.name) or words.is_description(row.name)
        return Kind.TEXT in row.kinds and bool(is_named_so or words.role_of(row.name))
    if is_cost(row):
        return not has_metrics
    if not is_described(row, rows):
        return False
    if row.name.startswith("#") or words.is_model_size(row.name) or units_in(row) & _SIZE_UNITS:
        return True
    # A dataset that merely has such a name has its scores among those of the others.
    plain = [other for other in rows if not words.is_description(other.name)]
    others = np.concatenate([[np.nan], *(other.known_numbers for other in plain)])
    own = row.known_numbers
    return not ((np.fmin.reduce(others) <= own) & (own <= np.fmax.reduce(others))).all()


def units_in(line: Column) -> set[str]:
    """The units of the first numbers; "" for none."""
    texts = line.values[:20][line.kinds[:20] == Kind.NUMBER] if line.is_text else []
    if all(text[-1].isdigit() for text in texts):  # which spares parsing each
        return {""} if len(texts) else set()
    return {cell.unit for text in texts if (cell := parse_cell(text))}


def mixes_units(column: Column) -> bool:
    """Whether the cells are like "40s", "3m" and "2h", which no one number stands for."""
    texts = [text for text in column.distinct[:_MOST_PEERS] if text[0].isdigit()]
    return len({unit[0] for text in texts if (unit := re.search("[a-df-z]+$", text.lower()))}) > 1


def costs_among(scores: list[Column]) -> list[Column]:
    """Costs that cannot be one more metric: in mixed units, or known by their unit alone."""
    in_units = [
        c for c in scores if (units := units_in(c)) and all(map(_COST_UNIT.fullmatch, units))
    ]
    if all(column in in_units or is_summary(column) for column in scores):
        in_units = []
    return [
        c
        for c in scores
        if (mixes_units(c) if is_cost(c) else c in in_units and not is_measured(c))
    ]


def counts_before(names: Column, scores: list[Column]) -> list[Column]:
    """Whole numbers to the left of the names, where the scores stand to their right."""
    before = [c for c in unexplained(scores) if c.is_whole and c.position < names.position]
    return before if scores[-1].position > names.position else []


def counts_among_metrics(scores: list[Column]) -> list[Column]:
    """Beside metrics, unknown columns of whole numbers: votes, epochs, the size of a vocabulary."""
    measured = [column for column in scores if is_measured(column)]
    whole = [c for c in unexplained(scores) if c.is_whole and depth_of(c) < 2]
    whole = [column for column in whole if "%" not in "".join(column.distinct[:5])]
    return whole if measured and not all(column.is_whole for column in measured) else []


def settings_among(scores: list[Column], *, is_long: bool) -> list[Column]:
    """Beside a metric, the columns that hold settings such as a learning rate or an image size.

    In a table that ``is_long``, with many rows or several a model, few values are a sign of that.
    """
    measured = [c for c in scores if is_measured(c) and not is_cost(c)]
    if not measured:
        return []
    are_fractions = not any(column.is_whole for column in measured)

    varied = [column for column in scores if not (is_repetitive(column) or column.is_whole)]

    def is_setting(column: Column) -> bool:
        repeats = is_repetitive(column)
        if words.is_setting(column.name):  # but "Gaussian noise" may be one more dataset
            return repeats or not is_like_scores(column, scores)
        is_leading = column.position < measured[0].position
        if column.is_whole and are_fractions and (is_leading or (repeats and is_long)):
            return True
        if is_long and 2 * len(column.known_numbers) < len(measured[0].known_numbers):
            return repeats  # a setting that only some of the models have
        has_few = repeats and len(set(column.known_numbers)) <= _MOST_SETTINGS
        return has_few and (is_long or is_leading) and not is_like_scores(column, varied)

    return [c for c in unexplained(scores) if is_setting(c)]


def sizes_among(scores: list[Column]) -> list[Column]:
    """The columns of whole numbers that cannot be on the scale of the fractions beside them."""
    others = [c for c in scores if c.known_numbers.size and not (c.is_whole or is_summary(c))]
    if len(others) < 2:
        return []
    largest = np.fmax.reduce(np.concatenate([column.numbers for column in others]))
    ceiling = 1 if largest <= 1 else 100 if largest <= 100 else np.inf
    whole = [c for c in unexplained(scores) if c.is_whole and depth_of(c) < 2]
    is_long = len(scores[0].values) >= _FEWEST_FLAGS
    has_flags = is_long and any(set(column.known_numbers) == {0, 1} for column in whole)
    return [
        column
        for column in whole
        if column.known_numbers.max() > ceiling
        or (has_flags and column.known_numbers.max() == 1)
        or words.is_setting(column.name)
        or (len(set(column.known_numbers)) > 2 and _strays(column, others))
    ]


def unexplained(scores: list[Column]) -> list[Column]:
    """The columns whose headers do not show that they belong among the scores."""
    return [
        column
        for column in scores
        if not (column.role or is_measured(column) or is_summary(column) or is_cost(column))
        if not words.is_cost(column.name.partition(" ")[0])
        if words.without_spread_word(column.name) is None and not words.is_like_metric(column.name)
        if words.is_setting(column.name)
        or not (words.is_known_dataset(column.name) or words.is_known_model(column.name))
    ]


def other_metrics_among(lines: list[Column], role: str) -> list[Column]:
    """A column "Time (s)" among models or datasets is not one of them."""
    lines = [line for line in lines if not is_summary(line)]
    arrows = [stated_direction(line.name) for line in lines]
    contrary = "higher" if 2 * arrows.count("lower") > len(lines) else "lower"
    # "Top-1", "Dice loss" and "MAE" name models too.
    odd = [
        line
        for line, arrow in zip(lines, arrows, strict=True)
        if arrow == contrary or (role == "dataset" and is_metric(line.name))
    ]
    odd += [line for line in lines if _is_named_otherwise(line) and not is_like_scores(line, lines)]
    odd = odd if 2 * len(set(odd)) < len(lines) else []
    return [line for line in lines if line in odd or is_cost(line)]


def _is_named_otherwise(line: Column) -> bool:
    """Whether a name is more like a metric's or a setting's than a model's or a dataset's."""
    name = line.name
    is_known = words.is_known_model(name) or words.is_known_dataset(name)
    return not is_known and bool(metric_info(name).canonical or words.is_setting(name))


def unreadable_among(scores: list[Column]) -> list[Column]:
    """The columns without one plain number, such as those of ranges or lists."""
    return [
        c
        for c in scores
        if Kind.TEXT in c.kinds and Kind.NUMBER not in c.kinds and not is_summary(c)
    ]
