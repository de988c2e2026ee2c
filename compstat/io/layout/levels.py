"""The levels of names over the columns of scores, once spreads and ranks are taken out."""

import re
from dataclasses import dataclass
from itertools import compress, pairwise

from compstat.core.scores import UNNAMED_METRIC
from compstat.io import vocabulary as words
from compstat.io.cells.table import Column
from compstat.io.layout.lines import is_cost, is_summary
from compstat.metrics.info import is_metric

KEYS = ("model", "dataset", "metric")
_ALSO_MODELS = ("se", "sem", "sd")
_NO_NAME = re.compile(r"[-–—/ ]*")


@dataclass(eq=False)
class Level:
    """A name for each column of scores.

    ``rows`` are those of the header that it was made from, and ``title`` the text in its corner.
    """

    names: list[str]
    rows: tuple[int, ...]
    title: str = ""
    role: str | None = None
    is_part: bool = False  # of names that were parted in two


def find_spreads(columns: list[Column]) -> dict[Column, Column]:
    """Each column of means that has one, with its column of spreads."""
    stems = {words.words_of(words.without_mean_word(c.name)): c for c in columns}
    spreads: dict[Column, Column] = {}
    for previous, column in zip([None, *columns], columns, strict=False):
        stem = words.without_spread_word(column.name)
        follows = previous and words.words_of(previous.name).startswith(f"{stem} ")
        owner = stems.get(stem, previous if follows else None) if stem else previous
        if stem is None or owner is None or owner is column:
            continue
        is_taken = owner in spreads or owner in spreads.values()
        is_sure = words.words_of(column.name).rpartition(" ")[2] not in _ALSO_MODELS
        is_mean = words.without_mean_word(owner.name) != owner.name
        if not is_taken and (is_sure or is_mean or _is_small_beside(column, owner)):
            spreads[owner] = column
    return spreads or _suffixed_spreads(columns)


def _suffixed_spreads(columns: list[Column]) -> dict[Column, Column]:
    """Under "a, ad, b, bd", the columns with a suffix have far smaller numbers."""
    pairs = {a: b for a, b in pairwise(columns) if a.name and b.name.startswith(a.name)}
    suffixes = {second.name.removeprefix(first.name) for first, second in pairs.items()}
    if len(pairs) < 3 or len(suffixes) > 1 or any(map(is_cost, pairs.values())):
        return {}
    suffix = suffixes.pop()
    is_named_so = len(suffix) < 3 or words.without_spread_word(suffix) == ""
    is_metric_too = is_metric(next(iter(pairs.values())).name)
    are_small = all(_is_small_beside(second, first) for first, second in pairs.items())
    return pairs if is_named_so and are_small and not is_metric_too else {}


def _is_small_beside(spread: Column, scores: Column) -> bool:
    return bool((spread.numbers < abs(scores.numbers) / 2).mean() > 0.5)


def find_ranks(columns: list[Column]) -> dict[Column, Column]:
    """Each column of scores with the ranks that follow it, where several columns have such."""
    ranks = {
        owner: column
        for owner, column in pairwise(columns)
        if words.summary_kind(column.header[-1]) == "rank"
        and not any(map(words.summary_kind, column.header[:-1]))
        and words.summary_kind(owner.header[-1]) in (None, "mean")
    }
    for column in columns:  # "mae_rank" may stand anywhere
        stem, _, last = words.words_of(column.name).rpartition(" ")
        if last != "rank" or not column.is_whole:
            continue
        owners = [c for c in columns if f"{words.words_of(c.name)} ".startswith(f"{stem} ")]
        if len(owners) == 2 and owners[1] is column:
            ranks[owners[0]] = column
    return ranks if len(ranks) > 1 else {}


def levels_of(
    scores: list[Column], means: set[Column], corners: tuple[str, ...], stated: dict[int, str]
) -> list[Level]:
    """The levels that name something. ``means`` are the columns that have a spread beside them."""
    depth = max(len(column.header) for column in scores)
    measured = [column for column in scores if not words.summary_kind(column.name)]
    shortened = set(measured or means) if set(measured) <= means else set()
    if depth == 1 and len(scores) > len(shortened):  # "Mean" beside "p" needs its name
        shortened = {column for column in shortened if words.without_mean_word(column.name)}
    headers = [_header(column, depth, is_mean=column in shortened) for column in scores]
    main = [not (is_summary(c) or is_cost(c)) for c in scores]
    main = main if any(main) else [True] * len(scores)
    titles = [*corners, *[""] * depth]
    if depth > 1 and 0 not in stated and (title := _spanning_title(headers, main)):
        headers = [["", *header[1:]] if header[0] == title else header for header in headers]
        named = [
            at for at, row in enumerate(zip(*headers, strict=True)) if any(compress(row, main))
        ]
        titles[named[0]] = title
    levels: list[Level] = []
    for at, row in enumerate(zip(*headers, strict=True)):
        level = Level(list(row), (at,), titles[at], stated.get(at))
        if level.role == "ignore" or not any(row):
            continue
        if levels and _continues(levels[-1], level, main):
            above = levels.pop()
            names = joined([above.names, level.names])
            level = Level(names, (*above.rows, at), above.title, above.role or level.role)
        levels.append(level)
    for above, level in pairwise(levels):
        level.names = [
            name or (UNNAMED_METRIC if is_main and upper else "")
            for name, upper, is_main in zip(level.names, above.names, main, strict=True)
        ]
    return levels


def _spanning_title(headers: list[list[str]], main: list[bool]) -> str:
    """A word such as "Datasets" over all the scores, which only titles the names under it."""
    first, *others = compress(headers, main)
    is_shared = others and all(header[0] == first[0] and any(header[1:]) for header in others)
    is_title = words.role_hinted_by(first[0]) or any(words.has_role(first[0], key) for key in KEYS)
    is_setting = words.is_setting(first[0]) or words.is_description(first[0])
    has_values = is_setting and all(header[-1][:1].isdigit() for header in (first, *others))
    is_title = is_title or (has_values and not words.is_known_dataset(first[0]))
    return first[0] if is_shared and is_title else ""


def _header(column: Column, depth: int, *, is_mean: bool) -> list[str]:
    names = ["" if _NO_NAME.fullmatch(name) else name for name in column.header]
    if is_mean:
        names = [words.without_mean_word(name) for name in names]
    return names + [""] * (depth - len(names))


def _continues(above: Level, level: Level, main: list[bool]) -> bool:
    """Whether a row of the header only completes some of the names above it."""
    if above.role and level.role:
        return above.role == level.role
    pairs = [pair for *pair, is_main in zip(above.names, level.names, main, strict=True) if is_main]
    alone = [upper for upper, name in pairs if not name]
    if not alone:  # sources over targets, which are the same datasets
        uppers, lowers = (set(names) for names in zip(*pairs, strict=True))
        return len(uppers & lowers) > 1 and not any(upper == name for upper, name in pairs)
    has_metrics = words.share(is_metric, (name for _, name in pairs)) > 0.5
    return not has_metrics or 3 * len(alone) > len(pairs) or any(map(is_metric, alone))


def joined(levels: list[list[str]]) -> list[str]:
    """One name a column from several levels."""
    return [" ".join(dict.fromkeys(filter(None, names))) for names in zip(*levels, strict=True)]
