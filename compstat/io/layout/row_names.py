"""Rows of a printed table that share a name, or have none."""

import pandas as pd

from compstat.core.display.text import quoted
from compstat.core.errors import Note
from compstat.core.scores import SPLIT_KEYS
from compstat.io import vocabulary as words
from compstat.io.cells.table import Table
from compstat.io.layout.melt import ROW
from compstat.io.layout.overrides import row_addresses, with_address
from compstat.io.layout.record import COLUMN_LABEL, Layout
from compstat.io.tidy.frame import Tidy, joined, renamed
from compstat.io.tidy.keys import choose_labels
from compstat.io.tidy.request import Request

_MOST_ROWS = 2000
_FEW = 0.1  # as a share of the rows


def name_rows(tidy: Tidy, table: Table, layout: Layout, request: Request) -> None:
    """Give each row of a wide table a name of its own, unless the caller says what rows are."""
    is_open = not (request.design or request.formula.keys or tidy.present(*SPLIT_KEYS))
    if not (is_open and table.origin) or table.levels or tidy.is_own or len(table) > _MOST_ROWS:
        return
    if "model" in layout.headers:
        _drop_copies(tidy, table, layout)
    elif "model" not in tidy.stated:
        if table.is_from_paper:
            _complete_models(tidy, layout, request.labels)
        _address_models(tidy, table, layout)


def _rows(tidy: Tidy, layout: Layout) -> pd.DataFrame:
    """The names and labels of each row."""
    keys = [k for k in tidy.present("model", "dataset", "metric") if k not in layout.headers]
    labels = [name for name in layout.label_names.values() if name in tidy.labels]
    return tidy.frame.drop_duplicates(ROW).set_index(ROW)[keys + labels].astype(object)


def _rename_models(tidy: Tidy, names: pd.Series) -> None:
    """``names`` has the new name for some rows."""
    old = tidy.frame["model"].astype(object)
    tidy.frame["model"] = renamed(old.mask(*_in_rows(tidy.frame, names)), str)
    if tidy.summaries is not None:
        tidy.summaries["model"] = tidy.summaries["model"].mask(*_in_rows(tidy.summaries, names))


def _in_rows(frame: pd.DataFrame, names: pd.Series) -> tuple[pd.Series, pd.Series]:
    return frame[ROW].isin(names.index), frame[ROW].map(names)


def _complete_models(tidy: Tidy, layout: Layout, asked: list[str]) -> None:
    """A backbone that few models are listed with twice is part of a name, not a condition."""
    rows = _rows(tidy, layout).dropna(subset="model")
    stated = [name for column, name in layout.label_names.items() if column.role]
    needed = [name for name in choose_labels(tidy) if name != COLUMN_LABEL and name in rows]
    parts = [name for name in needed if name not in stated and not _is_crossed(rows, name)]
    if not parts or asked:
        return
    keys = [key for key in ("model", "dataset", "metric", *needed) if key in rows]
    is_shared = rows.duplicated([key for key in keys if key not in parts], keep=False)
    rows = rows[rows["model"].isin(rows["model"][is_shared])]
    if rows.empty:  # the labels only tell rows without a name apart
        return
    rows = rows.mask(rows.isin(dict.fromkeys(parts, ("-", "–", "—"))))
    columns = {tidy.key_names.get("model", "model"): rows["model"]} | dict(rows[parts].items())
    names = pd.Series(joined(columns), rows.index, object)
    _rename_models(tidy, names)
    tidy.key_names["model"] = " + ".join(parts)
    example = next(iter(names[~names.isin(rows["model"])]), names.iloc[0])
    message = f'Models that share a name were told apart by {quoted(parts)}: "{example}".'
    column = next(column for column, name in layout.label_names.items() if name == parts[0])
    is_named = column.name and not words.role_of(column.name)
    roles = f'roles={{"{column.name if is_named else column.address}": "label"}}'
    advice = f"To compare the models under each value, pass {roles}."
    tidy.notes.append(Note("names-completed", "info", message, advice))


def _is_crossed(rows: pd.DataFrame, label: str) -> bool:
    """Whether most models are listed under most of a label's values."""
    counts = rows.groupby("model")[label].nunique(dropna=False)
    is_full = counts.mean() > max(1.5, rows[label].nunique(dropna=False) / 2)
    return bool(len(counts) > 1 and is_full and (counts > 1).mean() >= 0.5)


def _address_models(tidy: Tidy, table: Table, layout: Layout) -> None:
    """Rows that nothing tells apart are different models, unless they may be one model's runs."""
    rows = _rows(tidy, layout)
    frame = tidy.frame
    is_twin = frame.duplicated(tidy.present("model", "dataset", "metric", *tidy.labels), keep=False)
    is_unclear = rows["model"].isna() | (
        rows.duplicated(keep=False) & rows.index.isin(frame[ROW][is_twin])
    )
    counts = set(rows["model"].value_counts(dropna=False))
    may_be_runs = len(counts) == 1 and counts != {1} and "dataset" not in tidy.frame
    is_wide = "dataset" not in rows and is_unclear.mean() <= _FEW
    if not is_unclear.any() or may_be_runs or not (table.is_from_paper or is_wide):
        return
    old = rows["model"][is_unclear].fillna("")
    addresses = row_addresses(table, old.index)
    names = pd.Series(map(with_address, old, addresses), old.index, object)
    _rename_models(tidy, names)
    message = (
        f"Rows without a name of their own were read as different models: {quoted(names, limit=4)}."
    )
    advice = f'To leave one out, pass roles={{"{addresses[-1]}": "ignore"}}.'
    tidy.notes.append(Note("names-repeated", "warning", message, advice))


def _drop_copies(tidy: Tidy, table: Table, layout: Layout) -> None:
    """A dataset that is listed twice with the same scores must not count twice."""
    rows = _rows(tidy, layout)
    if "dataset" not in rows or not 0 < rows.duplicated().mean() <= _FEW:
        return
    scores = tidy.frame.groupby(ROW)["value"].agg(lambda values: repr(list(values)))
    is_copy = rows.assign(value=scores).duplicated()
    if is_copy.equals(rows.duplicated()):
        copies = rows.index[is_copy]
        tidy.keep(~tidy.frame[ROW].isin(copies))
        message = (
            "Rows that repeat an earlier one, with its scores, were left out: "
            f"{quoted(map(with_address, rows['dataset'][copies], row_addresses(table, copies)))}."
        )
        tidy.notes.append(Note("names-repeated", "warning", message))
