"""Saying once what several analyses share, and naming those that a sentence is limited to."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from compstat.core.display.text import listing, quoted
from compstat.core.records.several import Leaf, Level, ResultsRecord, names_in
from compstat.report.prose.detail import at_detail, series
from compstat.report.text.wording import metric_label

Record = TypeVar("Record", bound=Leaf, covariant=True)

# Any other first word may be a name, whose case must stay.
_COMMON_OPENER = re.compile(
    r"(An?|Convergence|Each|Equivalence|Fitting|Its|Models|No|One|Over|Scores|Since|Some"
    r"|Standard|Tests|There|Tuning|The|We|With|Within) "
)
_MOST_NAMED = 4


@dataclass(frozen=True, eq=False)
class Part(Generic[Record]):
    """One metric or subgroup of an analysis."""

    record: Record
    names: tuple[str, ...] = ()  # one for each level, as prose has them
    levels: tuple[Level, ...] = ()


class OpenEnded(NamedTuple):
    """A sentence whose end may differ between analyses: "We used" a for x and b for y."""

    stem: str
    option: str


def parts_of(record: Leaf | ResultsRecord) -> list[Part[Leaf]]:
    """The metrics and subgroups of one analysis, or else the analysis itself."""
    if not isinstance(record, ResultsRecord):
        return [Part(record)]
    return [
        Part(part, tuple(map(_in_prose, record.levels, names_in(key))), record.levels)
        for key, part in record.comparisons.items()
    ]


def _in_prose(level: Level, name: str) -> str:
    return metric_label(name) if level == "metric" else f'"{name}"'


def merged(
    parts: Sequence[Part[Record]],
    topics: Iterable[Callable[[Record], Iterable[str | OpenEnded]]],
    detail: str,
) -> Iterator[str]:
    """What the parts say on each topic; where not all say it, with those that do."""
    for topic in topics:
        said: dict[str, dict[str, list[Part[Leaf]]]] = {}
        for part in parts:
            for sentence in topic(part.record):
                texts = sentence if isinstance(sentence, OpenEnded) else (sentence, "")
                stem, option = ("".join(at_detail([text], detail)) for text in texts)
                said.setdefault(stem, {}).setdefault(option, []).append(part)
        yield from (_joined(stem, ends, parts) for stem, ends in said.items() if stem)


def _joined(stem: str, options: dict[str, list[Part[Leaf]]], everyone: Sequence[Part[Leaf]]) -> str:
    if len(options) > 1:
        ends = (f"{option} for {_scope(own, everyone)}" for option, own in options.items())
        return f"{stem} {series(ends)}."
    ((option, own),) = options.items()
    return limited(f"{stem} {option}." if option else stem, own, everyone)


def limited(sentence: str, own: Collection[Part[Leaf]], everyone: Sequence[Part[Leaf]]) -> str:
    """The sentence, opened by "For a and b," unless it holds for every part."""
    if set(own) == set(everyone):
        return sentence
    return _opened(sentence, _scope(own, everyone))


def by_title(paragraphs: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """What is particular to each title under one opening, and then what several or all share."""
    owners: dict[str, tuple[str, ...]] = {}
    for title, sentences in paragraphs.items():
        owners |= {sentence: (*owners.get(sentence, ()), title) for sentence in sentences}
    runs: dict[tuple[str, ...], list[str]] = {}
    for sentence, titles in owners.items():
        runs.setdefault(titles, []).append(sentence)
    introducing = {owners[sentences[0]] for sentences in paragraphs.values()}
    for titles in sorted(runs, key=lambda titles: 0 if titles in introducing else len(titles)):
        first, *rest = runs[titles]
        scope = "all analyses" if len(titles) == len(paragraphs) else quoted(titles)
        yield first if len(runs) == 1 else _opened(first, scope)
        yield from rest


def _opened(sentence: str, scope: str) -> str:
    lowered = sentence[0].lower() + sentence[1:]
    if _COMMON_OPENER.match(sentence):
        return f"For {scope}, {lowered}"
    if sentence.startswith("For "):
        return f"In {scope}, {lowered}"
    return f"For {scope}: {sentence}"


def _scope(own: Collection[Part[Leaf]], everyone: Sequence[Part[Leaf]]) -> str:
    """Names at the first level that tells these parts from the rest, or else at all levels."""
    others = [part for part in everyone if part not in own]
    for depth in range(len(everyone[0].names)):
        names = dict.fromkeys(part.names[depth] for part in own)
        if not any(part.names[depth] in names for part in others):
            return listing(names, limit=_MOST_NAMED)
    return listing((" in ".join(reversed(part.names)) for part in own), limit=_MOST_NAMED)
