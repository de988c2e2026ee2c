"""Names that hold a metric and something else, as "svm_auc" and "Cora (Acc.)" do."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from compstat.core.scores import UNNAMED_METRIC
from compstat.io import vocabulary as words
from compstat.io.cells.table import Column, Table
from compstat.io.layout.levels import Level
from compstat.metrics.info import is_metric, metric_info

_BREAK = re.compile(r"[ _~.:/(|-]+")
_FIRM_BREAK = re.compile(r"[~:/(|]")  # which, unlike a space, seldom stands within a name
_UNIT = re.compile(r" ?[(\[](?:%|m?s)[)\]]$")
_LONGEST_NAME = 200
_MOST_NAMES = 300


class _Cut(NamedTuple):
    stem: str
    metric: str
    gap: str


def with_metrics_split_off(level: Level) -> list[Level] | None:
    """The two levels that "svm_auc, svm_f1, rf_auc, rf_f1" or "Cora Acc, PPI F1" may be."""
    if level.role or words.share(lambda name: metric_info(name).canonical, level.names) > 0.5:
        return None
    cuts = _cuts_of_grid(level.names) or _cuts(level.names)
    stems, metrics = {cut.stem for cut in cuts.values()}, {cut.metric for cut in cuts.values()}
    are_things = words.share(words.is_known_dataset, stems) >= 0.3 or words.split_role(stems)
    # "hinge loss, focal loss" are models, and two names such as "Slot F1, Intent Acc" are metrics.
    if (min(len(stems), len(metrics)) < 2 or len(cuts) == 2) and not are_things:
        return None
    # Neither "train auc" and "test auc" nor "mean auc" and "median auc" are on two datasets.
    if 2 * sum(bool(words.is_part_of_data(s) or words.summary_kind(s)) for s in stems) > len(stems):
        return None
    # "ResNet-34, RAM-34" has no metric, and "a/x/AUC, a/y/AUC" has but one.
    has_none = all(map(str.isdecimal, stems)) and words.share(_may_be_metric, metrics) <= 0.5
    if has_none or (shared_metric(level.names) and not any(map(is_metric, metrics))):
        return None
    stem_names, metric_names = _parts(level.names, cuts)
    return [
        replace(level, names=stem_names, is_part=True),
        Level(metric_names, level.rows, role="metric", is_part=True),
    ]


def split_at_named_parts(table: Table, names: list[str]) -> None:
    """Part headers such as "svm auc" in two, where ``roles=`` names "svm" or "auc" alone."""
    columns = [column for column in table.columns if column.holds_numbers]
    cuts = {column: list(_possible_cuts(column.header[-1])) for column in columns}
    wanted = set(map(words.words_of, names))
    for _ in range(2):  # the other half of a named part shows where further headers part
        found = {
            column: cut
            for column in columns
            for cut in reversed(cuts[column])
            if not wanted.isdisjoint(map(words.words_of, cut[:2]))
        }
        wanted |= {words.words_of(part) for cut in found.values() for part in cut[:2]}
    for column, cut in found.items():
        column.header = (*column.header[:-1], *cut[:2])


def split_metrics_off_rows(table: Table) -> None:
    """Under "arc/acc" and "arc/f1" stands one dataset, which must not count as two."""
    first = table.columns[0]
    if len(table) > _MOST_NAMES or first.holds_numbers or first.role or table.levels:
        return
    cuts = _cuts(first.distinct)
    stems, metrics = {cut.stem for cut in cuts.values()}, {cut.metric for cut in cuts.values()}
    is_firm = all(_FIRM_BREAK.search(cut.gap) for cut in cuts.values())
    is_clear = is_firm or _size_of_grid(cuts) == len(first.distinct)
    has_metrics = any(words.share(is_metric, column.header) for column in table.columns[1:])
    if len(stems) in (1, len(cuts)) or len(metrics) == 1 or has_metrics or not is_clear:
        return
    names, measured = (np.array(part, dtype=object) for part in _parts(first.texts(), cuts))
    header = "" if words.has_role(first.name, "metric") else first.name
    table.columns[:1] = [
        Column((header,), names, first.position),
        Column(("metric",), measured, first.position, role="metric"),
    ]


def shared_metric(names: list[str]) -> str | None:
    """The metric in all of the names, as in "svm_auc, rf_auc" or "Our OWA, M4 OWA (Smyl)"."""
    names = [name for name in names if not _is_aside(name)]
    if not names or any(map(is_metric, names)):
        return None
    cuts = list(map(_known_cuts, names))
    if all(cuts) and len(metrics := {found[0].metric for found in cuts}) == 1:
        return metrics.pop()
    shared = set.intersection(*(set(name.split()) for name in names))
    found = [word for word in shared if is_metric(word) and word.isupper()]
    return found[0] if len(found) == 1 and len(names) > 1 else None


def _cuts_of_grid(names: list[str]) -> dict[str, _Cut]:
    """Where each name parts into two that both return in others, and one side has a metric."""
    possible = {name: list(_possible_cuts(_UNIT.sub("", name))) for name in names[:_MOST_NAMES]}
    stems = Counter(cut.stem for cuts in possible.values() for cut in cuts)
    ends = Counter(cut.metric for cuts in possible.values() for cut in cuts)

    def merit(cut: _Cut) -> tuple[int, bool]:
        return stems[cut.stem] * ends[cut.metric], any(map(is_metric, cut[:2]))

    shared = {
        name: found
        for name, cuts in possible.items()
        if (found := [cut for cut in cuts if min(stems[cut.stem], ends[cut.metric]) > 1])
    }
    ways = (partial(max, key=merit), itemgetter(-1), itemgetter(0))
    cuts = min(({n: way(found) for n, found in shared.items()} for way in ways), key=_size_of_grid)
    main = [name for name in possible if name in cuts or (name and not words.summary_kind(name))]
    known = {cut.stem for cut in cuts.values()}
    lone = {n: cut for n in main if n not in cuts for cut in possible[n] if cut.stem in known}
    first, last = (words.share(_may_be_metric, {cut[at] for cut in cuts.values()}) for at in (0, 1))
    if len(cuts) < max(4, 0.7 * len(main)) or len(names) > _MOST_NAMES or not (first or last):
        return {}
    if last < first:
        return {name: _Cut(b, a, gap) for name, (a, b, gap) in cuts.items()}
    return cuts | {name: cut for name, cut in lone.items() if _may_be_metric(cut.metric)}


def _may_be_metric(name: str) -> bool:
    return words.is_like_metric(name) or words.is_cost(name) or words.is_value(name)


def _cuts(names: list[str]) -> dict[str, _Cut]:
    """Where each name parts, if nearly all do. Summaries and costs need not."""
    main = [name for name in names if not _is_aside(name)]
    known = {name: found for name in main if (found := _known_cuts(name))}
    # In "final-epe", "final" may belong to the metric or to the stem: take the fuller grid.
    choices = [{name: found[at] for name, found in known.items()} for at in (0, -1)]
    cuts = min(choices, key=_size_of_grid)
    cuts |= _like_cuts([name for name in main if name not in cuts], list(cuts.values()))
    n_compound = sum(not metric_info(name).canonical for name in cuts)  # unlike "roc_auc"
    is_usual = n_compound >= max(2, 0.8 * len(main)) and words.share(is_metric, main) <= 0.5
    return cuts if is_usual else {}


def _parts(names: list[str], cuts: dict[str, _Cut]) -> tuple[list[str], list[str]]:
    whole = {name: _Cut(name, "" if _is_aside(name) else UNNAMED_METRIC, "") for name in names}
    parts = [cuts.get(name, whole[name]) for name in names]
    return [part.stem for part in parts], [part.metric for part in parts]


def _is_aside(name: str) -> bool:
    return bool(not name or words.summary_kind(name) or words.is_cost(name))


def _size_of_grid(cuts: dict[str, _Cut]) -> int:
    return len({cut.stem for cut in cuts.values()}) * len({cut.metric for cut in cuts.values()})


def _known_cuts(name: str) -> list[_Cut]:
    """The cuts that part a known metric from one end of a name, the likeliest first."""
    cuts = sorted(_possible_cuts(name), key=lambda cut: not _FIRM_BREAK.search(cut.gap))
    found = [cut for cut in cuts if is_metric(cut.metric) and cut.metric[0].isalpha()]
    return found or [_Cut(b, a, gap) for a, b, gap in cuts[::-1] if is_metric(a)]


def _like_cuts(names: list[str], known: list[_Cut]) -> dict[str, _Cut]:
    """Beside "svm auc" and "rf auc", "svm width" and "rf width" have an unknown metric."""
    stems = {cut.stem for cut in known if not words.is_part_of_data(cut.stem)}
    gaps = {cut.gap for cut in known if _FIRM_BREAK.search(cut.gap) and len(known) > len(names)}
    found = {
        name: cut
        for name in names
        for cut in _possible_cuts(name)
        if cut.stem in stems or cut.gap in gaps
    }
    metrics = Counter(cut.metric for cut in found.values())
    cuts = {name: cut for name, cut in found.items() if metrics[cut.metric] > 1 or cut.gap in gaps}
    for name in names if len(known) > 2 * len(names) else ():
        if len(only := list(_possible_cuts(name))) == 1 and only[0].metric.isupper():
            cuts[name] = only[0]
    return cuts


def _possible_cuts(name: str) -> Iterator[_Cut]:
    """Each way to part a name that leaves words on both sides, and no bracket open."""
    for gap in _BREAK.finditer(name[:_LONGEST_NAME]):
        before, after = name[: gap.start()], name[gap.end() :]
        if "(" in gap[0]:
            after = after.removesuffix(")")
        if all(words.words_of(part) and _is_closed(part) for part in (before, after)):
            yield _Cut(before, after, gap[0])


def _is_closed(text: str) -> bool:
    return text.count("(") == text.count(")") and text.find("(") <= text.find(")")
