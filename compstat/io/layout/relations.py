"""What the numbers of one row or column say about another: its mean, gain, bounds or scale."""

import re
from collections.abc import Iterator
from itertools import compress, pairwise, permutations

import numpy as np
import pandas as pd

from compstat.core.columns.keys import count_distinct
from compstat.core.validation import FloatArray
from compstat.io import vocabulary as words
from compstat.io.cells.table import Column
from compstat.io.layout.lines import (
    depth_of,
    is_cost,
    is_explained,
    is_like_scores,
    is_marked,
    is_repetitive,
    is_summary,
    magnitude_of,
    median_of,
)
from compstat.metrics.info import is_metric

_MOST_LEFT_OUT = 3  # of a printed mean, at each end
_MOST_COMPARED = 30  # columns, of which every pair is tried
_MOST_SETTINGS = 3


def settings_telling_apart(names: list[Column], scores: list[Column]) -> list[Column]:
    """The first columns of few numbers, if without them rows repeat and with them none does."""
    n = len(scores[0].numbers)
    keys = [pd.Series(c.names.codes[:n]).replace(-1, np.nan).ffill() for c in names]
    varied = [column for column in scores if not is_repetitive(column)]
    found: list[Column] = []
    for column in scores[: scores.index(varied[0])] if keys and varied else ():
        before = count_distinct(keys)
        keys.append(pd.Series(column.numbers))
        is_score = column.role or is_metric(column.name) or is_like_scores(column, varied)
        if is_score or count_distinct(keys) == before:
            keys.pop()
        else:
            found.append(column)
    return found if 0 < len(found) <= _MOST_SETTINGS and count_distinct(keys) == n else []


def same_for_every_model(scores: list[Column], names: list[Column], models: Column) -> list[Column]:
    """The columns that depend on the dataset or the setting, and never on the model."""
    n = len(scores[0].numbers)
    model = pd.Series(models.names.codes[:n])
    codes = [column.names.codes[:n] for column in names if column is not models]
    keys = [np.zeros(n), *(key for key in codes if model.groupby(key).nunique().median() > 2)]
    if n < len(models.values) or model.groupby(keys).nunique().median() < 3:
        return []
    return [
        column
        for column in scores
        if not (is_metric(column.name) or is_summary(column))
        if (pd.Series(column.numbers).groupby(keys).nunique() <= 1).all()
        if np.isfinite(column.numbers).mean() > 0.9 and len(set(column.known_numbers)) > 1
    ]


def statistics_among(scores: list[Column]) -> list[Column]:
    """The bounds of an interval; and beside "error_mean" and "error_sd", "error_max" and such."""
    named = {column: words.statistic_in(column.name) for column in scores}
    means = {found[1] for found in named.values() if found and found[0] == "mean"}
    spreads = {words.without_spread_word(column.name) for column in scores}
    means = means if spreads - {None} else set()  # "mean pooling" and "max pooling" are models
    others = [c for c, f in named.items() if f and f[0] != "mean" and f[1] in means]
    if {"min", "max"} <= {words.words_of(column.name) for column in others}:  # and percentiles
        others += [column for column in scores if re.fullmatch(r"[\d.]+ ?%", column.name)]
    bounds = [c for c, found in named.items() if found and found[0] == "bound"]
    intervals = [
        pair
        for pair in pairwise(scores)
        if all(column in bounds for column in pair)
        if any(_encloses(*pair, score) for score in scores if score not in bounds)
    ]
    return [c for c in scores if c in others or any(c in pair for pair in intervals)]


def _encloses(first: Column, second: Column, score: Column) -> bool:
    """Whether the scores lie near the middle, as they need not between two reference models."""
    offsets = abs((first.numbers + second.numbers) / 2 - score.numbers)
    return _mostly(offsets <= 0.3 * abs(second.numbers - first.numbers), offsets)


def gains_among(scores: list[Column]) -> list[Column]:
    """The columns that are the difference or the ratio of two others."""
    if len(scores) > _MOST_COMPARED:
        return []
    return [
        column
        for column in scores
        if not (column.role or is_summary(column))
        if any(_is_gain(column, a, b) for a, b in permutations(_bases(column, scores), 2))
    ]


def _bases(column: Column, scores: list[Column]) -> list[Column]:
    """What a gain may be of. Numbers like the others' fit some pair by chance, so need a name."""
    named = [c for c in scores if c is not column and c.name and c.name in column.name]
    earlier = scores[: scores.index(column)]
    is_late = len(earlier) >= max(2, len(scores) - 3) and depth_of(column) < 2
    if len(named) > 1 or len(column.numbers) < 3 or not is_late or is_explained(column):
        return named
    values = np.array([other.numbers for other in earlier])
    has_other_sign = (column.numbers < 0).any() and not (values < 0).any()
    is_among = (column.numbers >= np.fmin.reduce(values)) & (
        column.numbers <= np.fmax.reduce(values)
    )
    is_like = is_among.mean() > 0.5 or is_like_scores(column, [*earlier, column])
    return earlier if has_other_sign or not is_like else []


def _is_gain(column: Column, first: Column, second: Column) -> bool:
    own, a, b = column.numbers, first.numbers, second.numbers
    # Where b is tiny, a - b is a, and a model may score as another does.
    slack = np.minimum(0.1 * abs(own), 0.3 * np.minimum(abs(own - a), abs(own - b))) + 1e-9
    fits = (_mostly(abs(own - gain) <= slack, own + gain) for gain in _gains(a, b))
    varies = len(set(column.known_numbers)) > 1 and (column.known_numbers != 0).mean() > 0.5
    return bool(varies) and any(fits)


def _gains(a: FloatArray, b: FloatArray) -> Iterator[FloatArray]:
    base = np.where(b == 0, np.nan, b)
    yield from (a - b, a / base, 100 * (a - b) / base, 100 * (b - a) / base)


def _mostly(holds: FloatArray, values: FloatArray) -> bool:
    known = np.isfinite(values)
    return bool(known.sum() > 1 and holds[known].mean() >= 0.8)


def far_from_the_rest(lines: list[Column]) -> list[Column]:
    """The unmarked lines that are ten times above or below the others, where these agree."""
    lines = [line for line in lines if line.known_numbers.size and not is_summary(line)]
    if len(lines) < 3:
        return []
    sizes = magnitude_of(np.array([line.numbers for line in lines]).T)
    offsets = abs(sizes - median_of(sizes))
    is_far = offsets > 1
    do_agree = 2 * (offsets < 0.3).sum() > len(lines) and (offsets[~is_far] < 0.5).all()
    return [line for line in compress(lines, is_far) if do_agree and not is_marked(line)]


def unnamed_mean(lines: list[Column]) -> Column | None:
    """The first or last line if it is the mean of the others, as "mIoU" is of those of classes."""
    lines = [line for line in lines if line.known_numbers.size]
    if len(lines) < 4 or any(map(is_summary, lines)) or len(lines[0].known_numbers) < 3:
        return None
    for mean, others in ((lines[-1], lines[:-1]), (lines[0], lines[1:])):
        are_parts = words.share(is_metric, (other.header[-1] for other in others)) < 0.5
        if are_parts and _reproduces(mean, others):
            return mean
    return None


def outside_the_mean(lines: list[Column]) -> list[Column]:
    """What a printed mean leaves out, if that also stands beyond it or is on another scale."""
    means = [line for line in lines if words.summary_kind(line.name) == "mean"]
    plain = [line for line in lines if not is_summary(line)]
    if len(means) != 1 or _reproduces(means[0], plain):
        return []
    for start in range(_MOST_LEFT_OUT + 1):
        for stop in range(len(plain), max(len(plain) - _MOST_LEFT_OUT - 1, start + 1), -1):
            kept = plain[start:stop]
            if _reproduces(means[0], kept):
                side = lines.index(kept[0]) < lines.index(means[0])
                return [
                    line
                    for line in plain
                    if line not in kept and not is_explained(line)
                    if (lines.index(line) < lines.index(means[0])) != side
                    or not is_like_scores(line, kept)
                ]
    return []


def has_its_mean(lines: list[Column]) -> bool:
    """Whether a column such as "Average" is the mean of the others."""
    plain = [line for line in lines if not (is_summary(line) or is_cost(line))]
    return any(_reproduces(m, plain) for m in lines if words.summary_kind(m.name) == "mean")


def misses_its_mean(lines: list[Column]) -> bool:
    """Whether a column such as "Overall" is far from the mean of the others."""
    means = [line for line in lines if words.summary_kind(line.name) == "mean"]
    plain = [line.numbers for line in lines if not (is_summary(line) or is_cost(line))]
    if len(means) != 1 or not plain or outside_the_mean(lines):
        return False
    return bool(
        (abs(np.mean(plain, axis=0) / means[0].numbers.clip(1e-12) - 1) > 0.03).mean() > 0.5
    )


def _reproduces(mean: Column, lines: list[Column]) -> bool:
    if not lines:
        return False
    values = np.array([line.numbers for line in lines])
    errors = abs(values.mean(axis=0) - mean.numbers)
    known = np.isfinite(errors)
    slack = np.minimum(0.002 * abs(mean.numbers), 0.05 * np.ptp(values, axis=0))
    return bool(known.sum() > 1 and (errors <= slack)[known].mean() >= 0.75)
