"""What a table shows about the role of each of its factors.

A factor is a column of names for the rows, or a level of names over the columns. Its support for a
role is a sum of points, and one point is a fair hint. A header that names the role gives three.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from string import digits

import numpy as np
import pandas as pd

from compstat.core.validation import BoolArray, FloatArray, IntArray
from compstat.io import vocabulary as words
from compstat.io.cells.markup import BOLD
from compstat.io.cells.parse import Kind, parse_cell
from compstat.io.cells.table import Column, Table
from compstat.io.layout.descriptions import is_scored
from compstat.io.layout.levels import Level
from compstat.io.layout.overrides import KEYS
from compstat.io.layout.relations import misses_its_mean
from compstat.io.layout.titles import (
    defines_metric,
    names_one_dataset,
    read_title,
    speaks_of_datasets,
)
from compstat.io.names import find_name
from compstat.metrics.info import is_metric, mentions_metric, stated_direction

Points = dict[str, float]  # by role

AS_DATASETS, AS_METRICS = 0.75, -0.8  # the support of names that show nothing
_SAMPLED_ROWS = 300
_SAMPLED_COLUMNS = 100
_MOST_UNKNOWN_METRICS = 9
_LONGEST_NAME = 60  # a remark or a path may mention anything
_LIKE_A_SETTING = re.compile(r"\d|\w{1,8} ?= ?[\d.]+$")  # "5-shot", "k=3"
_ENUMERATOR = re.compile(r"\(?\w\)")
_ACRONYM = re.compile(r"[A-Z]{2}|@|%")


@dataclass(eq=False)
class Factor:
    """Names along one side of a table: a ``column`` of them, or a ``level`` of the header.

    ``names`` has each name once, and ``codes`` one number a row, or a column of scores. ``title``
    is the role that its header names, and ``role`` one that is not open to doubt. ``mean`` is a
    name whose numbers are the means of the others'.
    """

    names: list[str]
    codes: IntArray
    column: Column | None = None
    level: Level | None = None
    title: str | None = None
    role: str | None = None
    mean: str = ""
    support: Points = field(default_factory=dict)
    # Many readings share their keys, and a long table is slow to ask again.
    needed_beside: dict[frozenset["Factor"], bool] = field(default_factory=dict)

    @property
    def in_rows(self) -> bool:
        """Whether it names the rows."""
        return self.column is not None

    @property
    def is_base_model(self) -> bool:
        """Whether its header, such as "Classifier", may name what the methods were applied to."""
        return bool(self.title == "model" and self.column and words.is_base_model(self.column.name))

    @property
    def hint(self) -> str | None:
        """The role that a header such as "Test function" suggests, without naming it."""
        return words.role_hinted_by(self.column.name) if self.column and not self.title else None

    @cached_property
    def n_codes(self) -> int:
        """How many names are in use, a blank among them."""
        return count_combinations([self.codes])

    @cached_property
    def filled_codes(self) -> IntArray:
        """The codes, with a blank taken as the name before it."""
        places = np.where(self.codes >= 0, np.arange(len(self.codes)), 0)
        return self.codes[np.maximum.accumulate(places)]

    @property
    def holds_flags(self) -> bool:
        """Whether it says only yes and no, and so names nothing."""
        return words.are_flags(self.names)

    @property
    def own_names(self) -> list[str]:
        """Its first names, without those of summaries, costs and sizes."""
        names = [name for name in self.names[:_SAMPLED_ROWS] if name != self.mean]
        aside = [name for name in names if _is_aside(name)]
        means = [name for name in aside if words.summary_kind(name) and mentions_metric(name)]
        kept = means if 2 * len(means) > len(names) else []  # "Mean AUC, Mean F1" are the scores
        return [name for name in names if name in kept or name not in aside]

    def crosses(self, other: "Factor") -> bool:
        """Whether it varies beside another on its side, unlike a model's family or a run's name."""
        codes, others = self.codes, other.codes
        pairs = count_combinations([codes, others])
        has_blanks = (codes < 0).any() and other.n_codes < len(others)  # under a name said once
        return pairs > max(self.n_codes, other.n_codes) or bool(has_blanks)


def count_combinations(codings: list[IntArray]) -> int:
    """How many different combinations there are."""
    combined = np.zeros(len(codings[0]) if codings else 1, dtype=np.int64)
    for codes in codings:
        combined = combined * (int(codes.max(initial=0)) + 2) + codes + 1
        if combined.max(initial=0) > 8 * len(combined):  # else counting is quicker than hashing
            combined = pd.factorize(combined)[0]
    return int(np.count_nonzero(np.bincount(combined))) or 1


def _is_aside(name: str) -> bool:
    is_size = words.is_model_size(name) or name.startswith("# ")
    return bool(is_size or (len(name) > 1 and words.summary_kind(name)) or words.is_cost(name))


def weigh(factors: list[Factor], table: Table, scores: list[Column], claim: str | None) -> None:
    """Add up each factor's support for being the models, the datasets and the metrics."""
    values, bold = _sampled_cells(scores[:_SAMPLED_COLUMNS])
    fits = {f: _bold_fit(f, factors, values, bold) for f in factors} if bold.any() else {}
    is_printed = table.origin and len(table) <= _SAMPLED_ROWS
    gaps = {f: _usual_gap(f, factors, values) for f in factors} if is_printed else {}
    for factor in factors:
        signs = [_of_header(factor, factors), _of_names(factor, table), _of_summaries(factor)]
        if factor.column:
            signs.append(_of_rows(factor, factor.column, table))
        else:
            signs += [_of_columns(factor, table, values), _of_caption(factor, table)]
            signs.append({"metric": 0.25 * misses_its_mean(scores[:_SAMPLED_COLUMNS])})
        if fits:
            signs.append(_of_bold(factor, fits))
        if gaps:
            signs.append(_of_gaps(factor, gaps))
        if claim and find_name(claim, factor.names) is not None:
            signs.append({"model": 4})
        factor.support = {role: sum(sign.get(role, 0) for sign in signs) for role in KEYS}


def _of_header(factor: Factor, factors: list[Factor]) -> Points:
    """A header speaks for the role that it names, and against the others."""
    if factor.title is None:
        is_second = factor.column and words.role_of(factor.column.name)  # "Method" beside "Model"
        if factor.hint == "model":
            return {"model": 2.25 if is_second else 1.25, "dataset": -0.75}
        return {"dataset": 1.25} if factor.hint else {}
    if factor.is_base_model:
        # Beside datasets or metrics, these may be what the columns' methods were applied to.
        beside = {role for f in factors if f.in_rows for role in (f.title, f.role)}
        return {"model": 0 if beside & {"dataset", "metric"} else 3, "dataset": -3}
    if factor.level:  # a corner may belong to the column under it, unless it says "Metric"
        return {factor.title: 3 if factor.title == "metric" else 1.5}
    if factor.title == "dataset":
        return {"model": -3, "dataset": 2, "metric": -3}
    return {"model": -1.5, "dataset": -1.5} | {factor.title: 3}


def _of_names(factor: Factor, table: Table) -> Points:
    """Well-known names, and arrows that point both ways."""
    names = [name for name in factor.own_names if len(name) < _LONGEST_NAME]
    costs = [name for name in factor.names[:_SAMPLED_ROWS] if words.is_cost(name)]
    datasets = words.share(words.is_known_dataset, names)
    if (
        len(names) <= 2
        and not datasets
        and (len(names) < 2 or any(map(words.is_like_metric, names)))
    ):
        names += costs  # beside more names they may as well describe the models
    metrics = words.share(lambda name: is_metric(name) or words.is_value(name), names)
    mentions = words.share(words.is_like_metric, names)
    if factor.level and not _may_face_either_way(table) and max(metrics, mentions) < 0.5:
        metrics = mentions = 0  # one model of several may well be called "MAE" or "top 5%"
    ours = any(map(words.is_variant, names))
    models = max(words.share(words.is_known_model, names), 0.6 if ours else 0)
    arrows = [stated_direction(name) for name in names]
    both_ways = 3 * min(arrows.count("higher"), arrows.count("lower")) >= max(len(names), 1)
    counts = words.share(_LIKE_A_SETTING.match, names)
    conditions = words.share(words.is_condition, names)
    parts = words.share(words.is_part_of_data, names)  # "dev" and "test" are mostly of one dataset
    likeness = 2 * (models - datasets) - 0.6 * _is_numbered_series(names)
    likeness += 0.75 * any(map(words.is_own_method, names))  # well-known models may be backbones
    as_metric = 4 * max(metrics, 0.4 * mentions) + (0.75 if metrics else 0) + 3 * both_ways
    against_datasets = 1.5 * (mentions - metrics) + (0.5 if metrics else 0)
    return {
        "model": likeness
        - 2 * metrics
        - 1.5 * conditions
        - (3 if len(factor.own_names or factor.names) == 1 else 0),
        "dataset": AS_DATASETS - likeness + (1 if datasets else -against_datasets) - 1.25 * parts,
        "metric": AS_METRICS
        + as_metric
        - 1.5 * (models + datasets)
        - 2 * max(counts, conditions)
        - (table.is_from_paper and len(names) > _MOST_UNKNOWN_METRICS and mentions < 0.2)
        - 0.5 * parts,
    }


def _is_numbered_series(names: list[str]) -> bool:
    """Whether the names run as those of a suite's problems do: "F1", "F2" and so on."""
    stems = [name.rstrip(digits) for name in names if name[-1] in digits and name[0].isalpha()]
    return len(stems) > 4 and len(stems) > 0.8 * len(names) and 3 * len(set(stems)) <= len(stems)


def _of_summaries(factor: Factor) -> Points:
    """Mean ranks and wins are taken over datasets; a mean mostly is."""
    if factor.mean:
        return {"model": -1.25, "metric": -1.5}
    kinds = {words.summary_kind(name) for name in factor.names[-_SAMPLED_ROWS:]}
    if None not in kinds:  # such as "Best" and "Mean" under each model
        return {"model": -3, "dataset": -3, "metric": 3}
    if kinds & {"mean-rank", "wins"}:
        return {"model": -2.5}
    return {"model": -1.25, "metric": -0.25} if "mean" in kinds else {}


def _of_rows(factor: Factor, column: Column, table: Table) -> Points:
    """The models are named in words and early, and their sizes stand beside them."""
    is_section = column.name == "section"
    is_early = column in table.columns[:2] and not is_section
    names_each_row = len(factor.names) == len(column.values)
    has_sizes = any(words.is_model_size(other.name) for other in table.columns)
    bold = [BOLD in text for text in column.values[:_SAMPLED_ROWS]] if column.is_text else []
    points = 0.25 * (is_early + names_each_row - 2) + has_sizes + (0 < sum(bold) < len(bold) * 0.6)
    is_numbered = (Kind.TEXT not in column.kinds or factor.holds_flags) and not factor.title
    points -= words.share(_ENUMERATOR.fullmatch, factor.names) > 0.5
    points -= words.is_description(column.name) or 0.5 * words.is_setting(column.name)
    before = table.columns[: table.columns.index(column)]
    if table.is_from_paper and not is_section and not table.columns[0].holds_numbers:
        points -= 2.5 * any(c.holds_numbers and is_scored(c) for c in before)
    return {
        "model": points - 1.5 * (is_numbered or is_section),
        "dataset": 0.1 * (names_each_row - 1) - 0.5 * is_numbered - 1.2 * is_section,
    }


def _of_columns(factor: Factor, table: Table, values: FloatArray) -> Points:
    """Metrics differ in scale. Data files mostly have their models in the columns."""
    codes = factor.codes[: values.shape[1]]
    parts = [values[:, codes == factor.names.index(name)] for name in factor.own_names]
    sizes = [np.median(part[abs(part) > 0]) for part in parts if (abs(part) > 0).any()]
    differ = len(sizes) > 1 and max(sizes) > 0 and max(sizes) > 8 * min(sizes)
    repeat = len(factor.names) < len(codes) and (codes[1:] != codes[:-1]).all()
    acronyms = words.share(_ACRONYM.search, factor.own_names) if repeat else 0
    has_sizes = any(map(words.is_model_size, _row_names(table)))
    habit = 0.25 if _may_face_either_way(table) else 1
    # Models that differ so much still change places now and then.
    orders = np.unique(np.argsort(values, axis=1, kind="stable"), axis=0)
    never_swap = bool(differ) and min(values.shape) > 3 and 3 * len(orders) <= len(values)
    return {"model": habit + has_sizes - 2 * never_swap, "metric": 0.85 * (differ + acronyms)}


def _may_face_either_way(table: Table) -> bool:
    """Whether it is a paper's table or a nested mapping, and not a frame or a data file."""
    return table.may_be_turned or table.is_from_paper


def _row_names(table: Table) -> list[str]:
    return [name for c in table.columns[:2] if not c.holds_numbers for name in c.distinct[:20]]


def _of_caption(factor: Factor, table: Table) -> Points:
    """A caption may name the one metric, or the one dataset, or explain a metric's short name."""
    names = factor.own_names
    one_metric = read_title(table)[0] is not None and len(names) > 2
    explained = any(defines_metric(table.caption, name) for name in names[:_SAMPLED_COLUMNS])
    one_dataset = names_one_dataset(table.caption, names)
    return {
        "metric": 1.5 * explained + 1.7 * one_dataset - one_metric,
        "dataset": 0.25 * speaks_of_datasets(table.caption, names),
    }


def _of_gaps(factor: Factor, gaps: dict[Factor, float]) -> Points:
    """Models mostly score closer together than datasets do. That alone settles nothing."""
    rivals = [f for f in gaps if f.in_rows != factor.in_rows or f.crosses(factor)]
    least = min((gaps[rival] for rival in rivals), default=np.inf)
    if not 2 * gaps[factor] < least < np.inf:
        return {}
    return {"model": 0.9 if 5 * gaps[factor] < least else 0.45}


def _usual_gap(factor: Factor, factors: list[Factor], values: FloatArray) -> float:
    """How far apart two cells typically are that differ only in this factor."""
    contests = (numbers for numbers, _ in _contests(factor, factors, values, np.isnan(values)))
    known = [numbers[np.isfinite(numbers)] for numbers in contests]
    gaps = [n.std() / abs(n).mean() for n in known if len(n) > 1 and n.any()]
    return float(np.median(gaps)) if gaps and len(factor.names) > 1 else np.inf


def _of_bold(factor: Factor, fits: dict[Factor, float]) -> Points:
    """Bold marks the best model. Some of it fits either side by chance, so only a lead counts."""
    other_side = max((fit for f, fit in fits.items() if f.in_rows != factor.in_rows), default=0)
    lead = min(max(3 * (fits[factor] - other_side), 0), 1)
    return {"model": 5 * lead * fits[factor] ** 2}


def _sampled_cells(scores: list[Column]) -> tuple[FloatArray, BoolArray]:
    """The first numbers of each column, and which of them are bold."""
    values = np.column_stack([column.numbers[:_SAMPLED_ROWS] for column in scores]).astype(float)
    bold = np.zeros(values.shape, dtype=bool)
    for at, column in enumerate(scores):
        for row, text in enumerate(column.values[:_SAMPLED_ROWS] if column.is_text else ()):
            if BOLD in text or "**" in text or "\\" in text:
                bold[row, at] = getattr(parse_cell(text), "emphasis", None) == "bold"
    return values, bold


def _bold_fit(factor: Factor, factors: list[Factor], values: FloatArray, bold: BoolArray) -> float:
    """From 0 to 1, how well bold marks the best of the cells that differ only in this factor."""
    fits = []
    for numbers, marked in _contests(factor, factors, values, bold):
        known = np.isfinite(numbers)
        numbers, marked = numbers[known], marked[known]
        if len(numbers) > 1:
            best = max((numbers[marked] == end).sum() for end in (numbers.min(), numbers.max()))
            fits.append(best / marked.sum() if marked.any() and not marked.all() else 0)
    return float(np.mean(fits)) if fits and len(factor.names) > 1 else 0.0


def _contests(
    factor: Factor, factors: list[Factor], values: FloatArray, bold: BoolArray
) -> Iterator[tuple[FloatArray, BoolArray]]:
    """Each set of cells that would be compared if the factor held the models."""
    if not factor.in_rows:
        values, bold = values.T, bold.T
    n = len(values)
    beside = [f for f in factors if f.in_rows == factor.in_rows and f.crosses(factor)]
    keys = np.array([np.zeros(n, int), *(other.filled_codes[:n] for other in beside)])
    groups = np.unique(keys, axis=1, return_inverse=True)[1].ravel()
    aside = [at for at, name in enumerate(factor.names[:n]) if _is_aside(name)]
    groups[np.isin(factor.codes[:n], aside)] = -1
    for group in np.unique(groups[groups >= 0]):
        yield from zip(values[groups == group].T, bold[groups == group].T, strict=True)
