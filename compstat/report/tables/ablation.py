"""What makes a table of models an ablation: factors as columns, and changes from one row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from compstat.core.display.numbers import ABSENT, bracketed, signed
from compstat.core.display.text import listing
from compstat.core.records.analyses import ComparisonRecord
from compstat.core.scores import Scores
from compstat.io.tidy.frame import factors_in_names
from compstat.report.tables import standing
from compstat.report.tables.model import TICK, Cell, Column, Table, names
from compstat.report.text.wording import (
    alternative_of,
    estimand_of,
    has_intervals,
    interval_heading,
    interval_kind,
    interval_level,
    is_two_sided,
    pair_decimals,
    pairs_of,
)

_ON = {"true", "yes", "y", "on", "with", "enabled", "1", "1.0", TICK}
_OFF = {"false", "no", "n", "off", "without", "disabled", "0", "0.0", "✗", ""}
_NEGATED = re.compile(r"(?i)(?:no|not|without|wo|remove|drop|disable|ablate|skip)(?![a-z])")
_SEPARATED = "†"


@dataclass(frozen=True)
class Reference:
    """The row that changes are measured from."""

    model: str
    why: str


def factors_of(record: ComparisonRecord) -> pd.DataFrame:
    """Models, best first, by the factors that name them; on/off factors are boolean."""
    factors = _spelled_out(record.ordered)
    if isinstance(record.data, Scores) and not (own := factors_in_names(record.data._frame)).empty:
        factors = own.loc[list(record.ordered)]
    for name, levels in factors.items():
        words = levels.str.casefold()
        if words.isin(_ON | _OFF).all():
            factors[name] = words.isin(_ON)
    return factors


def _spelled_out(models: Sequence[str]) -> pd.DataFrame:
    """The factors of names such as "norm=True / depth=3", if all have the same two or more."""
    parts = [[part.partition("=") for part in model.split(" / ")] for model in models]
    keys = [key for key, _, _ in parts[0]]
    alike = all([key for key, sign, _ in own if sign] == keys for own in parts)
    if not (alike and len(set(keys)) == len(keys) > 1):
        return pd.DataFrame()
    return pd.DataFrame([[level for _, _, level in own] for own in parts], list(models), keys)


def names_in_prose(record: ComparisonRecord) -> dict[str, str]:
    """Such as "the variant without norm", where all factors are parts that a model has or lacks."""
    factors = factors_of(record)
    if factors.empty or not _are_parts(factors) or factors.duplicated().any():
        return {}
    lacking = {str(model): listing(row.index[~row], last="or") for model, row in factors.iterrows()}
    return {
        model: f"the variant without {parts}" if parts else "the full model"
        for model, parts in lacking.items()
    }


def _are_parts(factors: pd.DataFrame) -> bool:
    return all(factors[name].dtype == bool and not _NEGATED.match(name) for name in factors)


def factor_columns(factors: pd.DataFrame) -> list[Column]:
    """A column for each factor, with ticks for one that is on or off."""
    return [
        names(str(name), [{True: TICK, False: ABSENT, "": ABSENT}.get(x, x) for x in levels])
        for name, levels in factors.items()
    ]


def reference_of(record: ComparisonRecord, factors: pd.DataFrame) -> Reference | None:
    """The control, or else a row that the factors single out. The scores have no say."""
    if factors.empty:
        return None
    if record.settings.control is not None:
        return Reference(record.settings.control, "the control")
    tested = (found for found in _evident(factors) if len(pairs_of(record, found.model)))
    return next(tested, None)


def _evident(factors: pd.DataFrame) -> Iterator[Reference]:
    if _are_parts(factors):
        for model in factors.index[factors.all(axis="columns")]:
            yield Reference(model, "the full model")
    hubs = [model for model, row in factors.iterrows() if factors.ne(row).sum(axis=1).max() == 1]
    if len(hubs) == 1:
        yield Reference(str(hubs[0]), "the row from which each other differs in one factor")


def with_changes(
    table: Table, record: ComparisonRecord, reference: Reference, digits: int | None
) -> Table:
    """The rows in the input's order, each with its change from the reference and the verdict."""
    pairs = _less(record, reference.model)
    decimals = pair_decimals(record) if digits is None else digits
    changes, intervals = {reference.model: Cell("reference")}, {}
    for model, pair in pairs.iterrows():
        change = signed(pair["estimate"], decimals)
        mark = _SEPARATED if pair["significant"] else ""
        changes[str(model)] = Cell(f"+{change}" if pair["estimate"] > 0 else change, mark=mark)
        intervals[model] = Cell(bracketed(pair["conf_low"], pair["conf_high"], decimals, signed))
    models = record.ordered
    columns = [*map(_only_best_marked, table.columns)]
    heading = "Change in rank" if record.on_mean_ranks else "Change"
    columns.append(Column(heading, [changes.get(model, Cell("not tested")) for model in models]))
    if has_intervals(pairs):
        heading = interval_heading(record)
        columns.append(Column(heading, [intervals.get(model, Cell("")) for model in models]))
    order = [models.index(model) for model in record.models]
    return replace(
        table,
        columns=[replace(own, cells=[own.cells[row] for row in order]) for own in columns],
        remarks=[*_remarks(record, reference, pairs), *table.remarks, *standing.closing(record)],
    )


def _less(record: ComparisonRecord, reference: str) -> pd.DataFrame:
    """Each model that was tested against the reference, less the reference."""
    own = pairs_of(record, reference)[
        ["model_b", "estimate", "conf_low", "conf_high", "significant"]
    ]
    turned = own.assign(
        estimate=-own["estimate"], conf_low=-own["conf_high"], conf_high=-own["conf_low"]
    )
    return own.where(own["model_b"] == reference, turned, axis="index")


def _only_best_marked(column: Column) -> Column:
    cells = [
        Cell(cell.text, "best" if cell.style == "best" else None, cell.rest)
        for cell in column.cells
    ]
    return replace(column, cells=cells)


def _remarks(record: ComparisonRecord, reference: Reference, pairs: pd.DataFrame) -> Iterator[str]:
    interval = ""
    if has_intervals(pairs):
        unadjusted = "" if record.adjustment is None else "unadjusted "
        interval = f", with its {unadjusted}{interval_level(record)} {interval_kind(record)}"
    yield (
        f"Change is the {estimand_of(record)}, each row minus the reference ({reference.why})"
        f"{interval}."
    )
    among = f", among {len(record.pairs):,} pairs tested" if len(record.pairs) > len(pairs) else ""
    if pairs["significant"].any():
        yield f"{_SEPARATED}: {standing.separated(record)} from the reference{among}."
    else:
        yield f"No tested row is {standing.separated(record)} from the reference{among}."
    if not is_two_sided(record):
        yield f"The alternative is that {alternative_of(record)}."
