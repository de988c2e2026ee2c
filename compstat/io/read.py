"""From any source to `Scores`, in two stages.

A printed table becomes a tidy frame (`cells`, `layout`), and a tidy frame becomes `Scores`
(`tidy`). A frame that is tidy already, and the scores of a run, enter at the second.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

import pandas as pd

from compstat.core.design import Design
from compstat.core.errors import InputError
from compstat.core.scores import Scores
from compstat.core.validation import Better, check_choice
from compstat.io.cells.table import Table
from compstat.io.formats.exports import is_export, recognise_export
from compstat.io.formats.frames import as_pandas
from compstat.io.formats.pandas_output import with_tuples_split
from compstat.io.layout.printed import names_headless_label, tidy_from_table
from compstat.io.limits import check_room_for_scores
from compstat.io.logs.join import scores_from_logs
from compstat.io.logs.read import read_logs
from compstat.io.logs.tables import load_tables
from compstat.io.sources import naming_source, source_name
from compstat.io.tidy.columns import tidy_from_frame, tidy_under_formula
from compstat.io.tidy.formula import Formula, parse_formula
from compstat.io.tidy.frame import Tidy
from compstat.io.tidy.request import Request, parse_roles, parse_where
from compstat.io.tidy.scores import rekey_scores, scores_from_tidy, select_from_scores
from compstat.io.tidy.wide_items import tidy_from_wide_items

T = TypeVar("T")


class Opened:
    """A source that is parsed once, however many metrics are then read from it."""

    def __init__(self, source: Any) -> None:
        self.source = source
        self._parsed: dict[str, Any] = {}

    def once(self, step: str, parse: Callable[[], T]) -> T:
        """What that step of the parsing gave the first time."""
        if step not in self._parsed:
            self._parsed[step] = parse()
        return cast("T", self._parsed[step])


def read_scores(
    source: Any,
    formula: str | None = None,
    *,
    metric: str | None = None,
    better: Better | Mapping[str, Better] | None = None,
    design: Design | None = None,
    where: Any = None,
    table: int | str | None = None,
    models_in: str = "auto",
    decimal: str | None = None,
    encoding: str | None = None,
    roles: Any = None,
    claim: str | None = None,
    groups: str | None = None,
    by: str | None = None,
) -> Scores:
    """Read a table of scores. docs/input-formats.md says what it may look like."""
    if metric is not None and not isinstance(metric, str):
        raise InputError(f"metric must be the name of one of the table's metrics, not {metric!r}.")
    if groups is not None and not isinstance(groups, str):
        raise InputError(f"For a table, groups must be the name of a column, not {groups!r:.60}.")
    opened = source if isinstance(source, Opened) else Opened(source)
    source = opened.source
    request = Request(
        parse_formula(formula),
        metric,
        better,
        design,
        parse_where(where),
        check_choice("models_in", models_in, ("auto", "columns", "rows")),
        None if decimal is None else check_choice("decimal", decimal, (".", ",")),
        source.source if isinstance(source, Scores) else source_name(source),
        parse_roles(roles),
        claim,
        groups,
        by,
    )
    with naming_source(request.source):
        if isinstance(source, Scores):
            return _read_scores_again(source, request)
        if logs := opened.once("logs", lambda: read_logs(source, request.labels)):
            return scores_from_logs(logs, request)
        source = opened.once("frame", lambda: as_pandas(source))
        tidy = tidy_from_wide_items(source, request)
        is_frame = isinstance(source, pd.DataFrame)
        if tidy is None and is_frame and not (request.roles or is_export(source.columns)):
            tidy = tidy_from_frame(source, request)
        if tidy is None:
            if is_frame and not (request.roles or request.formula.scores):  # before a slow layout
                check_room_for_scores(len(source) * sum(own.kind == "f" for own in source.dtypes))
            printed = opened.once("cells", lambda: load_tables(source, table, encoding=encoding))
            printed = recognise_export(with_tuples_split(printed))
            if names_headless_label(request.formula, printed):
                return _read_then_rekey(printed, request)
            tidy = _tidy_with_caption(printed, request)
        return scores_from_tidy(tidy, request)


def _tidy_with_caption(printed: Table, request: Request) -> Tidy:
    tidy = tidy_from_table(printed, request)
    tidy.caption = ". ".join([printed.caption, printed.name, *printed.corners])
    return tidy


def _read_then_rekey(printed: Table, request: Request) -> Scores:
    """A label without a header has a name, which a formula can use, only once it is read."""
    first = replace(request, formula=Formula(request.formula.scores), design=None, groups=None)
    scores = scores_from_tidy(_tidy_with_caption(printed, first), first)
    return _read_scores_again(scores, replace(request, roles={}, where={}))


def _read_scores_again(scores: Scores, request: Request) -> Scores:
    if request.roles:
        raise InputError("roles= is for a table; these scores have been read already.")
    if request.asks_nothing:
        return scores
    rekeyed = tidy_under_formula(scores, request)
    if rekeyed is None:
        return select_from_scores(scores, request)
    return rekey_scores(scores, rekeyed, request)
