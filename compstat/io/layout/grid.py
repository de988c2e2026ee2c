"""A table as it was understood: its cells, with the address and role of each row and column."""

import pandas as pd

from compstat.io.cells.markup import plain
from compstat.io.cells.table import Column, Table
from compstat.io.layout.melt import COLUMN, ROW
from compstat.io.layout.overrides import row_addresses
from compstat.io.layout.record import Layout
from compstat.io.names import as_text
from compstat.io.tidy.frame import Tidy
from compstat.io.tidy.keys import choose_labels

_FIRST_ROWS, _LAST_ROWS = 90, 10
_MOST_COLUMNS = 100
_MOST_SEARCHED_CELLS = 20_000  # for the labels that tell rows apart
_WIDEST_CELL = 24
_PARTS = {"spread": "spread", "printed_rank": "rank"}


def grid_of(table: Table, layout: Layout, tidy: Tidy) -> pd.DataFrame:
    """The grid of a table that was read. Its index and columns are pairs of address and role."""
    summaries = tidy.frame[:0] if tidy.summaries is None else tidy.summaries
    rows = dict.fromkeys(summaries[ROW], "summary") | dict.fromkeys(
        tidy.frame[ROW].unique(), "score"
    )
    scored = set(tidy.frame[COLUMN].unique())
    roles = {c: "score" if c.position in scored else "summary" for c in layout.roles.scores}
    roles |= {column: role for role, keys in layout.roles.keys.items() for column in keys}
    roles |= {column: role for role, column in layout.roles.carried.items()}
    for part, found in layout.companions.items():
        roles |= dict.fromkeys(found.values(), _PARTS[part])
    labels = choose_labels(tidy) if len(tidy.frame) <= _MOST_SEARCHED_CELLS else tidy.labels
    roles |= {c: "label" for c in layout.roles.labels if layout.label_names[c] in labels}
    return _grid(table, roles, rows, layout.level_roles, "ignore")


def bare_grid(table: Table) -> pd.DataFrame:
    """The grid of a table that could not be read, with the addresses that ``roles=`` needs."""
    return _grid(table, {}, {}, {}, "?")


def grid_text(grid: pd.DataFrame) -> str:
    """A grid in aligned columns, with long cells cut short."""
    cells = grid.map(lambda text: text if len(text) <= _WIDEST_CELL else text[:_WIDEST_CELL] + "…")
    return str(cells.to_string(sparsify=False))


def _grid(
    table: Table,
    column_roles: dict[Column, str],
    row_roles: dict[int, str],
    level_roles: dict[int, str],
    default: str,
) -> pd.DataFrame:
    n, depth, columns = len(table), table.depth, table.columns[:_MOST_COLUMNS]
    shown = [*range(min(n, _FIRST_ROWS)), *range(max(n - _LAST_ROWS, _FIRST_ROWS), n)]
    index = [(f"header {at + 1}", level_roles.get(at, default)) for at in range(depth)]
    addresses = row_addresses(table, shown)
    index += [(text, row_roles.get(at, default)) for at, text in zip(shown, addresses, strict=True)]
    cells = [
        [*[""] * (depth - len(c.header)), *c.header, *(plain(as_text(v)) for v in c.values[shown])]
        for c in columns
    ]
    heads = [(column.address, column_roles.get(column, default)) for column in columns]
    return pd.DataFrame(
        zip(*cells, strict=True),
        pd.MultiIndex.from_tuples(index),
        pd.MultiIndex.from_tuples(heads),
    )
