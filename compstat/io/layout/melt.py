"""A table as one row a score."""

from typing import Any

import numpy as np
import pandas as pd

from compstat.core.display.text import count, quoted
from compstat.core.errors import InputError, Note
from compstat.core.scores import SPLIT_KEYS
from compstat.core.validation import BoolArray, IntArray
from compstat.io import vocabulary as words
from compstat.io.cells.parse import read_cells
from compstat.io.cells.table import Column, Table
from compstat.io.layout.levels import KEYS
from compstat.io.layout.overrides import row_addresses
from compstat.io.layout.record import COLUMN_LABEL, Layout
from compstat.io.layout.weighing.factors import count_combinations
from compstat.io.limits import check_room_for_scores, check_shape
from compstat.io.tidy.frame import (
    CARRIED_NUMBERS,
    Tidy,
    carried_numbers,
    distinct_in,
    joined,
    renamed,
)
from compstat.io.tidy.select import metrics_of, select_metrics

ROW, COLUMN = "_row", "_column"
_MOST_UNREADABLE = 0.1  # as a share of the cells


def melt(table: Table, layout: Layout, decimal: str | None) -> Tidy:
    """Lay the cells out row by row, each with its keys, labels and printed parts."""
    roles = layout.roles
    check_shape(len(table), len(roles.scores))
    check_room_for_scores(len(table) * len(roles.scores))
    row = np.repeat(np.arange(len(table)), len(roles.scores))
    at = np.tile(np.arange(len(roles.scores)), len(table))
    tidy = Tidy(pd.DataFrame(), notes=[*table.notes, *layout.notes])
    names = _row_names(table, layout, tidy)
    columns: dict[str, object] = {name: column.take(row) for name, column in names.items()}
    for role, level in layout.headers.items():
        name = tidy.add_label(role) if role == COLUMN_LABEL else role
        columns[name] = renamed(pd.Series(level), lambda text: text or None).take(at)
    cells = _read_scores(table, layout, decimal)
    columns |= dict(cells.items())
    for role, column in roles.carried.items():
        columns[role] = _carried(role, column, table).take(row)
    if roles.is_tidy:
        for name in {"text", "decimals", "reason"} - set(roles.carried):
            columns.pop(name, None)
    positions = np.array([column.position for column in roles.scores])[at]
    positions += 0 if table.shifts is None else table.shifts[row]
    tidy.frame = pd.DataFrame(columns | {ROW: row, COLUMN: positions})
    panels = np.array(
        [(c.panel.start, c.panel.stop) if c.panel else (0, len(table)) for c in roles.scores]
    )
    is_kept = (panels[at, 0] <= row) & (row < panels[at, 1]) & ~np.isin(row, [*layout.ignored_rows])
    if not is_kept.all():
        tidy.keep(pd.Series(is_kept))
    return tidy


def _row_names(table: Table, layout: Layout, tidy: Tidy) -> dict[str, pd.Categorical]:
    roles = layout.roles
    keys = [column for columns in roles.keys.values() for column in columns]
    main = [column for column in roles.scores if not words.is_cost(column.name)]
    first_score = min(column.position for column in main or roles.scores)
    leading = [c for c in table.columns if c in keys or c in roles.labels]
    leading = [c for c in leading if c.position <= first_score]
    # In a tool's export a row is a run, and a blank is a setting that the run does not have.
    is_printed = not (roles.is_tidy or (table.levels and table.levels != ("model",)))
    filled = _filled_down(leading, layout) if is_printed and len(leading) > 1 else {}
    names = {}
    parts = [c for columns in roles.keys.values() if len(columns) > 1 for c in columns]
    for role, columns in roles.keys.items():
        if len(columns) == 1:
            names[role] = filled.get(columns[0], columns[0].names)
            tidy.aliases[columns[0].name] = role
        else:
            names[role] = joined({c.name: filled.get(c, c.names) for c in columns})
    for column in (*roles.labels, *parts):
        name = layout.label_names[column] = tidy.add_label(column.name)
        tidy.aliases.setdefault(column.name, name)
        names[name] = filled.get(column, column.names)
    return names


def _filled_down(columns: list[Column], layout: Layout) -> dict[Column, pd.Categorical]:
    """Give continuation rows the labels above them, where labels are written once a block.

    A blank that means "none" is named "-", so that ``where=`` and formulas can take it.
    """
    filled: dict[Column, pd.Categorical] = {}
    datasets = layout.roles.keys.get("dataset", []) + layout.roles.keys.get("model", [])
    whole_names = [layout.roles.keys.get(role) for role in KEYS]
    starts_block = np.zeros(len(columns[0].values), dtype=bool)
    for at, column in enumerate(columns):
        codes = column.names.codes
        is_named = codes >= 0
        said_twice = (is_named[1:] & (codes[1:] == codes[:-1]) & ~starts_block[1:]).any()
        tells_apart = any((c.names.codes[~is_named] >= 0).any() for c in columns if c is not column)
        is_last_key = column in datasets and at == len(columns) - 1 and is_named.mean() > 0.5
        if is_named.all() or said_twice or not tells_apart or is_last_key:
            starts_block[1:] |= is_named[1:] & (codes[1:] != codes[:-1]) & (~is_named).any()
            continue
        source = np.maximum.accumulate(np.where(is_named | starts_block, np.arange(len(codes)), 0))
        others = [filled.get(c, c.names).codes for c in columns if c is not column]
        may_be_none = not column.holds_numbers and [column] not in whole_names
        if may_be_none and _blanks_mean_none(codes, source, others):
            filled[column] = column.with_values(np.where(is_named, column.values, "-")).names
            continue
        filled[column] = column.names.take(source)
        starts_block |= is_named
    return filled


def _blanks_mean_none(codes: IntArray, source: IntArray, others: list[IntArray]) -> bool:
    """Whether a label marks single rows, as "Extra data" does, and so heads no blocks.

    It returns right after its own blanks, and some rows differ by it alone. ``source`` is the row
    that each would be filled from.
    """
    as_filled = codes[source]
    returns = ((codes[1:] >= 0) & (codes[:-1] < 0) & (codes[1:] == as_filled[:-1])).any()

    def has_twins(label: IntArray) -> bool:
        return count_combinations([label, *others]) < len(label)

    return bool(returns and has_twins(as_filled) and not has_twins(codes))


def _read_scores(table: Table, layout: Layout, decimal: str | None) -> pd.DataFrame:
    scores = layout.roles.scores
    beside = [
        (part, at, found[column])
        for part, found in layout.companions.items()
        for at, column in enumerate(scores)
        if column in found
    ]
    cells = _read_columns(table, [*scores, *(column for *_, column in beside)], decimal)
    rows = np.arange(len(table))[:, None]
    frame = cells.take((rows + len(table) * np.arange(len(scores))).ravel()).reset_index(drop=True)
    numbers = cells["value"].to_numpy()[len(frame) :].reshape(len(beside), len(table))
    for (part, at, _), values in zip(beside, numbers, strict=True):
        frame.loc[frame.index[at :: len(scores)], part] = values
    return frame


def _read_columns(table: Table, columns: list[Column], decimal: str | None) -> pd.DataFrame:
    """The cells of the columns, one column after another."""
    is_text = np.repeat([column.is_text for column in columns], len(table))
    values = np.full(len(is_text), np.nan)
    if not is_text.all():
        values[~is_text] = np.concatenate([c.values for c in columns if not c.is_text])
    frame = pd.DataFrame(index=range(len(values)))
    if is_text.any():
        texts = np.concatenate([column.values for column in columns if column.is_text])
        printed = read_cells(texts, decimal, semicolons=table.semicolons)
        values[is_text] = printed["value"]
        frame = printed.set_axis(np.flatnonzero(is_text)).reindex(frame.index)
    infinite = np.isinf(values)
    if infinite.any():
        frame["reason"] = frame.get("reason", pd.Series(None, frame.index, object))
        frame.loc[infinite, "reason"] = "inf"
    return frame.assign(value=np.where(infinite, np.nan, values))


def _carried(role: str, column: Column, table: Table) -> Any:
    if role not in CARRIED_NUMBERS:
        return column.names
    cells = _read_columns(table, [column], "," if table.semicolons else ".")
    return carried_numbers(role, cells["value"])


def refuse_nameless_rows(tidy: Tidy, table: Table) -> None:
    """Every score needs its model, and its dataset and metric where the table names them."""
    for role in tidy.present("model", "dataset", "metric"):
        nameless: BoolArray = tidy.frame[role].isna().to_numpy()
        if not nameless.any():
            continue
        first = tidy.frame[nameless].iloc[0]
        in_rows = role in tidy.aliases.values() or nameless[tidy.frame[ROW] == first[ROW]].all()
        where = row_addresses(table, [first[ROW]])[0] if in_rows else f"column {first[COLUMN]}"
        hint = (
            ' pandas reads "None" and "NA" as missing unless given keep_default_na=False.'
            if in_rows and not table.origin
            else ""
        )
        raise InputError(
            f"The scores in {where} have no {role} name. Give them one, or pass "
            f'roles={{"{where}": "ignore"}}.{hint}'
        )


def settle_brackets(tidy: Tidy) -> None:
    """Decide whether numbers in brackets and scripts are ranks, spreads or footnotes."""
    frame = tidy.frame
    for part in tidy.present("bracket", "superscript"):
        numbers = frame.pop(part)
        if numbers.isna().all():
            continue
        if "printed_rank" not in frame and _are_ranks(numbers, tidy):
            frame["printed_rank"], meaning = numbers, "ranks"
        elif part == "bracket":
            spread = _as_spread(frame, numbers)
            frame["spread"] = frame["spread"].fillna(spread) if "spread" in frame else spread
            meaning = "spreads"
        else:
            continue
        message = f"The numbers in brackets or scripts beside the scores were read as {meaning}."
        tidy.notes.append(Note("brackets", "info", message))
    summaries = tidy.summaries
    if summaries is not None and "bracket" in summaries:
        name = "printed_rank" if "printed_rank" in frame else "spread"
        summaries[name] = summaries.pop("bracket").fillna(summaries.get(name, np.nan))


def _are_ranks(numbers: pd.Series, tidy: Tidy) -> bool:
    """Ranks are halves from 1 up, and mostly follow the order of the scores."""
    frame, known = tidy.frame, numbers.dropna()
    if not ((known * 2 % 1 == 0) & (known >= 1)).all():
        return False
    if "spread" in frame and frame["spread"][known.index].notna().all():
        return True
    in_header = frame.groupby(ROW)["model"].nunique().max() > 1
    keys = [ROW if in_header else COLUMN, *tidy.present("dataset", "metric", *SPLIT_KEYS)]
    cells = frame.loc[known.index, [*keys, "value"]].assign(number=known)
    groups = cells.groupby(keys, observed=True, dropna=False)
    size = groups["value"].transform("size")
    off = [(groups["value"].rank(ascending=up) - known).abs() <= 1 for up in (True, False)]
    exact = [
        (groups["value"].rank(method="min", ascending=up) <= known)
        & (known <= groups["value"].rank(method="max", ascending=up))
        for up in (True, False)
    ]
    has_first = (groups["number"].transform("min") <= (size + 1) / 2).mean() > 0.8
    follows = (off[0] | off[1] | exact[0] | exact[1]).mean() > 0.8 and (
        exact[0] | exact[1]
    ).mean() > 0.5
    differs = groups["number"].nunique().gt(1).any()
    return bool(has_first and follows and differs and known.max() <= frame["model"].nunique())


def _as_spread(frame: pd.DataFrame, numbers: pd.Series) -> pd.Series:
    """In "0.853(12)" the digits are the last places of the value."""
    concise = frame["text"].str.contains(r"[.,]\d+\(\d+\)$", na=False)
    if not concise[numbers.notna()].all():
        return numbers
    return numbers / 10.0 ** frame["decimals"].astype(float)


def report_unreadable(tidy: Tidy, table: Table) -> None:
    """A few cells that have digits but are not one score are missing. Many are an error."""
    frame = tidy.frame
    is_odd = frame["unreadable"].eq(True) if "unreadable" in frame else None
    if is_odd is None or not is_odd.any():
        return
    first, n = frame[is_odd].iloc[0], int(is_odd.sum())
    more = f" ({count(n - 1, 'more cell')} like it)" if n > 1 else ""
    place = f"{table.place(first[ROW])}, column {first[COLUMN]}"
    message = f'"{first["text"][:80]}" in {place} is not one score{more}'
    advice = 'Write one number a cell, such as 85.3 or 85.3 ± 1.2, or "-" for a missing one.'
    if n > max(1, _MOST_UNREADABLE * len(frame)):
        is_row = frame[ROW][is_odd].nunique() == 1
        line = row_addresses(table, [first[ROW]])[0] if is_row else f"column {first[COLUMN]}"
        roles = f'roles={{"{line}": "ignore"}}'
        raise InputError(f"{message}. {advice} If {line} holds no scores, pass {roles}.")
    frame["reason"] = frame["text"].where(is_odd, frame.get("reason"))
    tidy.notes.append(
        Note("unreadable-cell", "warning", f"{message}, and counts as missing.", advice)
    )


def refuse_mixed_units(tidy: Tidy, table: Table) -> None:
    """Stop at scores of one metric that are in different units. Such a cost is only left out."""
    frame = tidy.frame
    if "unit" not in frame:
        return
    scored = frame[frame["value"].notna()]
    metrics = scored["metric"] if "metric" in scored else np.zeros(len(scored))
    for metric, units in scored["unit"].fillna("no unit").groupby(metrics, observed=True):
        if units.nunique() == 1:
            continue
        first = scored.loc[units.index[units != units.iloc[0]][0]]
        fault = (
            f"in different units ({quoted(distinct_in(units), limit=4)}), "
            f'as "{first["text"]}" in {table.place(first[ROW])}.'
        )
        others = [name for name in metrics_of(tidy) if name != metric]
        if "cost" not in words.telling_words(str(metric)) or all(map(words.is_cost, others)):
            raise InputError(f"The scores are {fault} Write them all in one.")
        select_metrics(tidy, tuple(others))
        message = f'"{metric}" was not read, as its cells are {fault}'
        tidy.notes.append(Note("columns-set-aside", "info", message))


def with_places(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Add ``cell``, where the source has places that a reader can look up."""
    if table.rows is None:
        return frame
    rows = pd.Series(table.rows[frame[ROW].to_numpy(dtype=int)], frame.index, "int64[pyarrow]")
    text = "string[pyarrow]"
    columns = frame[COLUMN].astype("int64[pyarrow]").astype(text)
    return frame.assign(cell=f"{table.row_word} " + rows.astype(text) + ", column " + columns)
