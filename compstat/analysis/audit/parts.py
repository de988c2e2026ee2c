"""A table in parts: one for each metric and each value of its label columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import pandas as pd

from compstat.analysis.audit.log import AuditLog
from compstat.analysis.audit.printed import Cell, Row, cells_of, rows_of
from compstat.core.errors import Severity
from compstat.core.records.audit import Finding
from compstat.core.scores import UNNAMED_METRIC, Evidence, Scores
from compstat.core.validation import Better
from compstat.metrics.direction import (
    direction_by_name,
    direction_inferred,
    ideal_of,
    inferred_notes,
    values_phrase,
)
from compstat.metrics.info import MetricInfo, metric_info

_NUMBER_OR_TRUTH = re.compile(r"[-+.\de]*\d|true|false|yes|no", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Part:
    """Scores that one comparison can take."""

    title: str  # empty if the table has no other part
    table: Scores
    frame: pd.DataFrame
    keys: dict[str, object]  # the metric and the labels
    better: Better
    direction_known: bool
    direction_shown: bool = False  # nothing states it, but the table suggests it
    signs_only: bool = False  # its datasets have different metrics, turned so that higher is better

    @property
    def metric(self) -> str:
        """The name of its metric."""
        return str(self.keys["metric"])

    @property
    def ideal(self) -> float | None:
        """The value that its metric should have, if that has no direction."""
        return ideal_of(self.table, self.metric)

    @cached_property
    def info(self) -> MetricInfo:
        """What the metric's name says."""
        return metric_info(self.metric)

    @property
    def kind(self) -> str | None:
        """The canonical name of its metric, if the name leaves no doubt."""
        return None if self.info.vague else self.info.canonical

    @cached_property
    def scores(self) -> Scores:
        """The part alone, as `compare` takes it."""
        frame = self.frame.drop(columns=list(self.table.labels))
        better = {self.metric: self.better}
        return self.table._replace(
            frame, labels=(), better=better, inferred={}, summaries=None, notes=()
        )

    @cached_property
    def rows(self) -> list[Row]:
        """Its cells. A long table has millions, so ask only if they are needed."""
        ideal = None if self.ideal is None else Fraction(repr(self.ideal))
        return rows_of(self.cells(self.frame), self.better, ideal)

    @cached_property
    def has_splits(self) -> bool:
        """Whether its scores are those of single folds or seeds."""
        return bool(self.table._split_keys())

    @property
    def is_one_row(self) -> bool:
        """Whether each model has a single number."""
        return bool(self.frame["model"].is_unique and self.frame["dataset"].nunique() == 1)

    def cells(self, frame: pd.DataFrame) -> list[Cell]:
        """The cells of some rows of its frame."""
        return cells_of(frame, self.table.labels)

    def has(self, column: str) -> bool:
        """Whether any cell was printed with this: a spread, a rank, an emphasis."""
        return column in self.frame and bool(self.frame[column].replace("", None).notna().any())

    @cached_property
    def says_percent(self) -> bool:
        """Whether the heading or any cell has a percent sign."""
        signs = self.has("text") and self.frame["text"].astype(str).str.contains("%").any()
        return self.info.percent or bool(signs)

    @cached_property
    def _mostly_percent(self) -> bool:
        return self.info.percent or bool(self.frame["value"].dropna().abs().median() > 1)

    def scale_of(self, cell: Cell) -> int:
        """100 if the cell, as a share, is in percent; else 1."""
        percent = self._mostly_percent or "%" in cell.text or abs(cell.number.value) > 1
        return 100 if percent else 1

    def finding(
        self, code: str, severity: Severity, message: str, request: str = "", advice: str = ""
    ) -> Finding:
        """A finding on the whole part."""
        metric = None if self.metric == UNNAMED_METRIC else self.metric
        message = f"{self.title}: {message}" if self.title else message
        return Finding(code, severity, message, advice, request, metric=metric)


def parts_of(scores: Scores, log: AuditLog) -> list[Part]:
    """Split the table, and settle which way each metric points."""
    frame = scores.tidy()
    names = [*scores.labels, "metric"]
    varying = [name for name in names if frame[name].nunique(dropna=False) > 1]
    parts = []
    for values, rows in frame.groupby(names, sort=False, dropna=False):
        if rows["value"].isna().all():
            continue
        keys = dict(zip(names, values, strict=True))
        metric = keys["metric"]
        better = scores.better.get(metric) or direction_by_name(metric, rows["value"])
        if ideal_of(scores, metric) is not None:
            better = "lower"
        title = ", ".join(_title_of(name, keys[name]) for name in varying if pd.notna(keys[name]))
        is_known = better is not None and metric not in scores._inferred
        parts.append(Part(title, scores, rows, keys, better or "higher", is_known))
    unknown = list(dict.fromkeys(part.metric for part in parts if not part.direction_known))
    shown = {name: found for name in unknown if (found := direction_inferred(scores, name, None))}
    log.add(*_direction_findings(shown, [name for name in unknown if name not in shown]))
    return [
        replace(part, better=shown[part.metric][0], direction_shown=True)
        if part.metric in shown
        else part
        for part in parts
    ]


def assumed_higher(parts: Sequence[Part]) -> list[str]:
    """The metrics whose direction nothing shows."""
    guessed = (part for part in parts if not (part.direction_known or part.direction_shown))
    return list(dict.fromkeys(part.metric for part in guessed))


def rows_under(summary: Cell, parts: Sequence[Part]) -> list[Row]:
    """The rows of scores that a printed summary runs over."""
    covered = (part for part in parts if summary.covers(part.keys))
    return [row for part in covered for row in part.rows if summary.covers(row.cells[0].keys)]


def _title_of(label: str, value: object) -> str:
    """A name stands alone; a number or a truth value needs its label."""
    return f"{label} = {value}" if _NUMBER_OR_TRUTH.fullmatch(str(value)) else str(value)


def _direction_findings(
    shown: dict[str, tuple[Better, Evidence]], unknown: list[str]
) -> list[Finding]:
    said = [(note.severity, note.message) for note in inferred_notes(shown)]
    if unknown:
        what = f"higher or lower {values_phrase(unknown)}"
        message = f"The table does not say whether {what} are better; higher was assumed."
        said.append(("warning", message))
    advice = 'Pass better="higher" or better="lower" (--better) to state the direction.'
    return [Finding("direction-assumed", severity, message, advice) for severity, message in said]
