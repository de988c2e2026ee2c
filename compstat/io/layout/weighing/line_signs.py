"""The signs that tell scores from numbers that only describe a model or dataset.

No sign decides alone: a column called "Note" may hold scores, and one called "Thr." may not.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from compstat.io import vocabulary as words
from compstat.io.cells.markup import BOLD
from compstat.io.cells.table import Column, Table
from compstat.io.layout import lines
from compstat.io.layout.weighing.factors import count_combinations
from compstat.io.layout.weighing.points import Signs, chance, on, points
from compstat.metrics.info import is_metric, stated_direction

_MOST_PEERS = 12
_MANY_ROWS = 30
_SIZE_UNITS = {"k", "K", "M", "B", "G", "T"}
_COST_UNIT = re.compile(
    r"[mµμun]?s|sec\w*|min\w*|h\w*|[kKMG]i?B|\w+/s|[x×]|(?i:fps|[mgt](?:flop|mac)s?)"
)
# No line is set aside without one of these signs, or a telling word in its name.
_GROUNDS = {
    *("named_size", "named_count", "named_description", "named_setting", "named_cost"),
    *("size_unit", "cost_unit", "other_unit", "mixed_units", "signed", "whole_above_ceiling"),
    *("under_settings", "under_no_group", "in_the_corner", "before_splits", "names_rows"),
    "unknown_among_metrics",
}
_DECIMALS = re.compile(r"\d*[.,](\d+)")


@dataclass
class Numbers:
    """The ``lines`` of numbers on one side of a table, and the columns of ``names`` beside them."""

    table: Table
    lines: list[Column]
    names: list[Column]
    models: Column | None = None
    are_rows: bool = False

    @cached_property
    def likely_scores(self) -> list[Column]:
        """What the others are compared with: the lines that nothing speaks against."""
        found = [line for line in self.lines if line.known_numbers.size and not _is_aside(line)]
        found = [line for line in found if not _is_named_so(line)] or found
        return [line for line in found if not line.is_whole or lines.is_explained(line)] or found

    @cached_property
    def has_metrics(self) -> bool:
        """Whether the headers are mostly those of metrics, and so the scales may well differ."""
        first = self.likely_scores[: 4 * _MOST_PEERS]
        measured = sum(map(lines.is_measured, first))
        if self.models is None and not self.table.is_from_paper:  # a model may be called "MAE"
            return 2 * measured > len(first)
        return 3 * measured >= len(first) > 0

    @property
    def may_be_any_name(self) -> bool:
        """Whether the lines may be models in a user's own file, where "Ratio" is as good a name."""
        return self.models is None and not (self.has_metrics or self.table.is_from_paper)

    @cached_property
    def is_long(self) -> bool:
        """Whether there are many rows, or several for each model."""
        n = len(self.table)
        return bool(self.models and (n > _MANY_ROWS or len(self.models.distinct) < 0.75 * n))

    @cached_property
    def endings(self) -> Counter[str]:
        """How often each last part of a header returns."""
        return Counter(map(_ending, self.lines))

    @cached_property
    def usual_words(self) -> set[str]:
        """The kinds of telling word that say nothing here, as a setting does among "k=1", "k=3"."""
        first = self.lines[: 4 * _MOST_PEERS]
        counts = Counter(kind for line in first for kind in words.telling_words(line.name))
        usual = {kind for kind, n in counts.items() if n > max(1, len(first) / 2)}
        return usual | ({"cost"} if self.has_metrics else set())

    def peers(self, line: Column) -> list[Column]:
        """The likely scores that stand nearest to a line."""
        at = int(np.searchsorted(self._positions, line.position))
        near = self.likely_scores[max(at - _MOST_PEERS, 0) : at + _MOST_PEERS]
        return [other for other in near if other is not line]

    def is_ordinary(self, line: Column) -> bool:
        """Whether a frame's column has a name, and fractions of the size that most have."""
        if line.is_text or line.is_whole or not line.name or self.has_metrics:
            return False
        return line is not self.table.columns[0] and abs(self._offsets.get(line, 1)) < 0.3

    @cached_property
    def _offsets(self) -> dict[Column, float]:
        """By how many powers of ten each likely score lies above the usual one."""
        sizes = lines.magnitude_of(np.column_stack([line.numbers for line in self.likely_scores]))
        return dict(zip(self.likely_scores, sizes - lines.median_of(sizes), strict=True))

    @cached_property
    def _positions(self) -> list[int]:
        return [line.position for line in self.likely_scores]


def signs_of_line(line: Column, numbers: Numbers) -> Signs | None:
    """What speaks for and against a line's holding scores; None if there is nothing to weigh."""
    if line.role or not line.known_numbers.size or _is_aside(line):
        return None
    against = _words_against(line, numbers)
    if not against and numbers.is_ordinary(line):  # which spares a wide frame all that follows
        return None
    peers = numbers.peers(line)
    is_alike = not numbers.has_metrics and lines.is_like_scores(line, [*peers, line])
    is_alike = is_alike and not _has_other_unit(line, peers)
    of_place = _of_place(line, peers, numbers)
    if is_alike and numbers.may_be_any_name:
        against &= {"named_size", "mentions_optimum"}
    may_name_rows = of_place["in_the_corner"] or of_place["before_splits"]
    is_marked = not numbers.has_metrics and lines.is_marked(line) and not line.is_whole
    if (is_alike or is_marked or lines.is_measured(line)) and not (against or may_name_rows):
        return None
    signs: Signs = {"any": 1, "row": numbers.are_rows, "alone": not peers, "alike": is_alike}
    signs["tiny_table"] = len(peers) < 3 and len(line.known_numbers) < 4 and not against
    signs |= dict.fromkeys(against, True) | _of_name(line, numbers) | _of_cells(line, numbers)
    return signs | of_place | (_beside(line, peers, numbers) if peers else {})


def chance_of_scores(signs: Signs, numbers: Numbers) -> float:
    """How likely a line is to hold scores. Odd numbers alone raise a doubt, and no more."""
    evidence = on("scores", signs)
    shown = {sign for _, sign in evidence}
    has_word = any(sign.startswith("mentions_") for sign in shown)
    has_grounds = shown & _GROUNDS or (has_word and not numbers.may_be_any_name)
    return max(chance(points(evidence)), 0 if has_grounds else 0.5)


def _is_aside(line: Column) -> bool:
    """Whether a line is a summary or a spread. "Avg. length" is neither: it describes."""
    rest = words.without_mean_word(line.name)
    if rest != line.name and (words.is_description(rest) or words.is_setting(rest)):
        return False
    return lines.is_summary(line) or words.without_spread_word(line.name) is not None


def _is_named_so(line: Column) -> bool:
    return (lines.describes_rows(line) or lines.is_cost(line)) and not is_metric(line.name)


def _ending(line: Column) -> str:
    return next(filter(None, reversed(line.header)), "")


def _names_of(line: Column) -> set[str]:
    return {line.name, *filter(None, line.header[-1:])}


def _words_against(line: Column, numbers: Numbers) -> set[str]:
    """The signs of a description in a header, but for words that most of the headers have."""
    tests: dict[str, Callable[[str], bool]] = {
        "named_size": words.is_model_size,
        "named_count": words.is_count,
        "named_description": words.is_description,
        "named_setting": words.is_setting,
    }
    names = _names_of(line)
    found = {sign for sign, test in tests.items() if any(map(test, names))}
    if lines.is_cost(line) and lines.mixes_units(line):
        found.add("mixed_units")
    if lines.is_cost(line) and not numbers.has_metrics:  # among which a cost is one more
        found.add("named_cost")
    if lines.depth_of(line) > 1 and words.heads_settings(line.header[0]):
        found.add("under_settings")
    kinds = {kind for name in names for kind in words.telling_words(name)} - numbers.usual_words
    return found | {f"mentions_{kind}" for kind in kinds}


def _of_name(line: Column, numbers: Numbers) -> Signs:
    names = _names_of(line)
    is_unknown = not lines.is_explained(line)
    is_known = words.is_known_model(line.name) or words.is_known_dataset(line.name)
    is_printed = numbers.table.is_from_paper
    return {
        "named_metric": any(map(is_metric, names)),
        "arrow": any(map(stated_direction, names)),
        "well_known": is_known and not numbers.has_metrics,
        "no_name": not line.name,
        "returns_under_groups": numbers.endings[_ending(line)] > 1 and lines.depth_of(line) > 1,
        "unknown_among_metrics": is_unknown and numbers.has_metrics,
        "unknown_among_metrics_in_data": is_unknown and numbers.has_metrics and not is_printed,
        "whole_setting": line.is_whole and lines.describes_rows(line) and not numbers.are_rows,
        "whole_but_explained": line.is_whole and lines.is_explained(line),
    }


def _of_cells(line: Column, numbers: Numbers) -> Signs:
    known = line.known_numbers
    units = lines.units_in(line) if _has_other_unit(line, numbers.peers(line)) else set()
    has_few = len(known) > 3 and lines.is_repetitive(line)
    return {
        "whole": line.is_whole,
        "few_values": has_few,
        "few_values_in_long_table": has_few and numbers.is_long,
        "constant_in_long_table": len(set(known)) == 1 and numbers.is_long,
        "set_by_model": numbers.is_long and _is_set_by(numbers.models, line),
        "signed": _is_signed(line, numbers.peers(line)),
        "size_unit": bool(units & _SIZE_UNITS),
        "cost_unit": bool(units) and all(map(_COST_UNIT.fullmatch, units)),
        "marked": lines.is_marked(line),
    }


def _is_signed(line: Column, peers: list[Column]) -> bool:
    """Whether the cells are like "+1.2", or are like "-3%" beside scores that are neither."""
    texts = [text.lstrip(BOLD + "*") for text in lines.number_texts(line)]
    are_losses = bool(texts) and all(text[0] in "-−" and "%" in text for text in texts)
    stands_out = are_losses and not any((peer.numbers < 0).any() for peer in peers)
    return stands_out or any(text.startswith("+") for text in texts)


def _of_place(line: Column, peers: list[Column], numbers: Numbers) -> Signs:
    before = sum(peer.position < line.position for peer in peers)
    is_first = bool(peers) and not before
    names_rows = line is numbers.table.columns[0] and not numbers.names and bool(peers)
    is_shallow = bool(peers) and all(lines.depth_of(line) < lines.depth_of(p) for p in peers)
    headers = [peer.name for peer in peers]
    return {
        "before_scores": is_first,
        "under_no_group": is_shallow,
        "names_rows": names_rows and line.is_whole and not numbers.are_rows,
        "after_scores": before == len(peers) > 1,
        "in_the_corner": names_rows and (is_shallow or not line.name),
        "before_splits": names_rows
        and bool(words.split_role(headers))
        and not words.split_keys_in(line.name),
    }


def _beside(line: Column, peers: list[Column], numbers: Numbers) -> Signs:
    """How the numbers compare with those of the likely scores."""
    own, others = line.numbers, np.array([peer.numbers for peer in peers])
    top = np.fmax.reduce(others, axis=None)
    ceiling = 1 if top <= 1 else 100 if top <= 100 else np.inf
    distance = np.fmin.reduce(abs(lines.magnitude_of(others.T) - lines.magnitude_of(own)))
    among_fractions = line.is_whole and 2 * sum(peer.is_whole for peer in peers) < len(peers)
    is_above = np.fmax.reduce(own) > ceiling
    is_near = lines.median_of(np.fmin.reduce(abs(others - own)) / (abs(own) + 1e-12)) < 0.2
    scale = "metrics" if numbers.has_metrics else "others"
    return {
        "whole_among_fractions": among_fractions,
        "orders_from_others": 0 if numbers.has_metrics else np.fmin(distance, 2),
        "whole_above_ceiling": among_fractions and is_above,
        f"near_{scale}": bool(is_near),
        "other_unit": not numbers.has_metrics and _has_other_unit(line, peers),
        "other_sign": bool((own < 0).any() and not (others < 0).any()),
        "other_decimals": _decimals(line) not in map(_decimals, peers),
        "unmarked": not lines.is_marked(line) and 2 * sum(map(lines.is_marked, peers)) > len(peers),
        "sparse": 2 * len(line.known_numbers) < max(len(peer.known_numbers) for peer in peers),
    }


def _has_other_unit(line: Column, peers: list[Column]) -> bool:
    units = lines.units_in(line) - {"", "%"}
    return bool(units) and all(units.isdisjoint(lines.units_in(peer)) for peer in peers)


def _is_set_by(names: Column | None, line: Column) -> bool:
    """Whether rows with the same name have the same number, although names return."""
    if names is None:
        return False
    codes = names.names.codes[: len(line.numbers)]
    pairs = count_combinations([codes, pd.factorize(line.numbers)[0]])
    return pairs == count_combinations([codes]) < 0.75 * len(codes)


def _decimals(line: Column) -> int:
    """The most decimals that a cell has; all that are not rounded count alike."""
    found = [
        len(match[1]) for text in lines.number_texts(line) if (match := _DECIMALS.search(text))
    ]
    return min(max(found, default=0), 6)
