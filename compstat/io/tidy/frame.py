"""The tidy frame: what every reader makes, and `Scores` is made from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from compstat.core.errors import Note
from compstat.core.scores import COLUMNS, SPLIT_KEYS, Evidence
from compstat.core.validation import AnyArray, Better, natural_key

# Columns that travel with a score; `Scores` says what each holds.
PRINTED = ("spread", "decimals", "emphasis", "marks", "printed_rank", "text", "cell")
CARRIED = ("n_train", "n_test", "split_id", "reason", *PRINTED)
_COUNTS = ("n_train", "n_test", "decimals")
CARRIED_NUMBERS = (*_COUNTS, "spread", "printed_rank")
# Columns that the reader of printed tables uses on the way.
WORKING = ("_row", "_column", "position", "bracket", "superscript", "unit", "unreadable")
_RESERVED = {*COLUMNS, *SPLIT_KEYS, *CARRIED, *WORKING, "kind", "label"}


@dataclass
class Reading:
    """How a source was laid out, for the note that says so.

    ``places`` says where the models, datasets and metrics were, such as "the columns".
    """

    origin: str
    places: dict[str, str]
    advice: str = ""


@dataclass
class Tidy:
    """One row a score, on its way to `Scores`. The steps of reading change it in place.

    Attributes
    ----------
    frame
        ``model`` and ``value``; any of ``dataset``, ``metric``, the split keys and `CARRIED`;
        the labels; and ``position``, where the rows are merely numbered. Names are categorical.
    labels
        The frame's columns that may tell rows apart.
    aliases
        The frame's column for each header of the source.
    key_names
        The user's own name for each key.
    stated
        The keys that a formula gave.
    other_keys
        The split keys that hold something else, as "learner" in ``dataset / learner / fold``.
    metrics
        The names left of a formula's tilde that are not columns, and so choose among the metrics.
    better
        The directions that the source itself states.
    inferred
        Those that an earlier reading inferred, each with its evidence.
    caption
        All that a printed table says about itself.
    shape
        That of each model's array of scores, if they came as arrays.
    names_datasets
        True if the source calls its datasets so. Other named rows may yet be folds or periods.
    is_own
        True for what ``Scores.tidy`` wrote, whose names and keys need no mending.
    on_selection
        Called once the rows and metrics are chosen, for checks that concern only those cells.
    """

    frame: pd.DataFrame
    labels: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    key_names: dict[str, str] = field(default_factory=dict)
    stated: set[str] = field(default_factory=set)
    other_keys: set[str] = field(default_factory=set)
    metrics: tuple[str, ...] = ()
    better: dict[str, Better] = field(default_factory=dict)
    inferred: dict[str, tuple[Better, Evidence]] = field(default_factory=dict)
    caption: str = ""
    ideal: dict[str, float] = field(default_factory=dict)  # as in `Scores`
    shape: tuple[int, ...] = ()
    names_datasets: bool = False
    is_own: bool = False
    summaries: pd.DataFrame | None = None
    grid: pd.DataFrame | None = None
    reading: Reading | None = None
    on_selection: Callable[["Tidy"], None] | None = None
    notes: list[Note] = field(default_factory=list)

    def present(self, *names: str) -> list[str]:
        """Those of the names that the frame has as columns."""
        return [name for name in names if name in self.frame]

    def add_label(self, header: str) -> str:
        """Register a label, and return a name for its column that nothing else has."""
        name = header or "name"
        while name in _RESERVED or name in self.labels:
            name += " (label)"
        self.labels.append(name)
        return name

    def move_key(self, old: str, new: str) -> None:
        """Give a key another role, or make a label a key. It keeps the user's name."""
        self.frame[new] = self.frame.pop(old)
        if old in self.labels:
            self.labels.remove(old)
            self.key_names[new] = old
        if old in self.key_names:
            self.key_names[new] = self.key_names.pop(old)

    def keep(self, rows: pd.Series) -> None:
        """Keep only the rows that are marked."""
        self.frame = self.frame[rows].reset_index(drop=True)


def distinct_keys(frame: pd.DataFrame, keys: list[str]) -> tuple[AnyArray, list[Any], list[int]]:
    """Each row's place among the distinct keys; those keys; and their places in natural order."""
    codes = frame.groupby(keys, sort=False, observed=True, dropna=False).ngroup().to_numpy()
    distinct = list(frame[keys].iloc[np.unique(codes, return_index=True)[1]].itertuples(False))
    return codes, distinct, sorted(range(len(distinct)), key=lambda at: natural_key(distinct[at]))


def carried_numbers(name: str, values: pd.Series) -> Any:
    """One of `CARRIED_NUMBERS`, as integers if it holds counts."""
    is_whole = name in _COUNTS and (values.dropna().abs().clip(upper=1e15 + 0.5) % 1 == 0).all()
    return (values.astype("Int64") if is_whole else values).array


def distinct_in(column: pd.Series) -> list[str]:
    """The values of a column, each once, in their order and without the missing one."""
    if isinstance(column.array, pd.Categorical):  # where pandas' own way is slow
        codes = pd.unique(column.array.codes)
        return list(column.array.categories.to_numpy()[codes[codes >= 0]])
    return list(column.dropna().unique())


def renamed(column: pd.Series, rename: Callable[[str], object]) -> pd.Categorical:
    """A column of names with each name changed; None makes it missing."""
    codes, names = pd.factorize(column)
    merged, categories = pd.factorize(np.array([rename(name) for name in names], dtype=object))
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], pd.Index(categories, object))


def joined(columns: dict[str, Any]) -> pd.Categorical:
    """One name from several columns: "iris / DT", or "depth=3 / trees=50"."""
    frame = pd.DataFrame(columns)
    codes = frame.groupby(list(frame), sort=False, dropna=False, observed=True).ngroup().to_numpy()
    names = [
        " / ".join(
            f"{header}={part}" if _needs_header(str(part)) else str(part)
            for header, part in zip(frame, row, strict=True)
            if not pd.isna(part)
        )
        for row in frame.iloc[np.unique(codes, return_index=True)[1]].itertuples(index=False)
    ]
    return renamed(pd.Series(codes), lambda code: names[int(code)] or None)


def factors_in_names(frame: pd.DataFrame) -> pd.DataFrame:
    """Models by the columns that were `joined` to name them, if any were; as text."""
    first = frame.drop_duplicates("model").set_index("model").rename_axis(None)
    labels = [name for name in first if name not in _RESERVED]
    for start in range(len(labels) - 1):  # they come after all other labels
        parts = first[labels[start:]].rename(columns=lambda name: name.removesuffix(" (label)"))
        if list(joined(dict(parts.items()))) == list(first.index):
            return parts.astype(object).where(parts.notna(), "").astype(str)
    return first[[]]


def _needs_header(name: str) -> bool:
    return not name[:1].isalpha() or name.casefold() in ("true", "false", "none", "yes", "no")
