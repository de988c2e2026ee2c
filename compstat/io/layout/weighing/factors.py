"""Factors: the columns of names beside a table's scores, and the levels of names over them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from compstat.core.validation import IntArray
from compstat.io import vocabulary as words
from compstat.io.cells.table import Column
from compstat.io.layout.levels import Level
from compstat.io.layout.weighing.points import Signs

SAMPLED_NAMES = 300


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
    signs: Signs = field(default_factory=dict)
    # Many readings share their keys, and a long table is slow to ask again.
    needed_beside: dict[frozenset["Factor"], bool] = field(default_factory=dict)

    @property
    def in_rows(self) -> bool:
        """Whether it names the rows."""
        return self.column is not None

    @property
    def place(self) -> Column | Level | None:
        """Where it stands, which is the same in every reading."""
        return self.column or self.level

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
    def has_variants(self) -> bool:
        """Whether it has a name such as "Baseline", "Ours" or "+ mixup"."""
        return "a_baseline" in self.signs or "a_variant" in self.signs

    @property
    def own_names(self) -> list[str]:
        """Its first names, without those of summaries, costs and sizes."""
        names = [name for name in self.names[:SAMPLED_NAMES] if name != self.mean]
        means = words.means_among(names)
        return [name for name in names if name in means or not is_aside(name)]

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


def is_aside(name: str) -> bool:
    """Whether a name is that of a summary, a cost or a size."""
    is_size = words.is_model_size(name) or name.startswith("# ")
    return bool(is_size or (len(name) > 1 and words.summary_kind(name)) or words.is_cost(name))
