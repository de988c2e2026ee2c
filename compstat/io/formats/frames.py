"""Tables from objects in memory: frames, arrays, records and mappings of models to scores."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from compstat.core.columns.precision import as_float64
from compstat.core.display.text import listing, quoted
from compstat.core.errors import InputError, Note
from compstat.core.validation import AnyArray
from compstat.io import vocabulary as words
from compstat.io.cells.markup import plain
from compstat.io.cells.parse import Kind, kind_of
from compstat.io.cells.table import Column, Table
from compstat.io.limits import MOST_NESTING, check_limit, check_shape
from compstat.io.names import as_text
from compstat.io.tidy.columns import R_MISSING_INTEGER

_MOST_KEY_LEVELS = 5


def as_pandas(source: Any) -> Any:
    """A polars, Arrow or narwhals frame as a pandas one; anything else as it is."""
    if isinstance(source, pd.DataFrame | pd.Series):
        return source
    if hasattr(source, "collect") and hasattr(source, "collect_schema"):  # a lazy frame
        source = source.collect()
    if hasattr(source, "__arrow_c_stream__") and not hasattr(source, "to_pandas"):
        import pyarrow

        source = pyarrow.table(source)
    return source.to_pandas() if hasattr(source, "to_pandas") else source


def table_from_object(source: Any) -> Table:
    """The table in a frame, an array, a list of records or a mapping."""
    source = as_pandas(source)
    if isinstance(source, pd.Series):
        source = source.to_frame("value") if source.index.nlevels > 1 else source.to_dict()
    if isinstance(source, Mapping):
        return _from_mapping(source)
    if isinstance(source, list | tuple) and source and all(isinstance(r, Mapping) for r in source):
        source = _from_records(source)
    elif isinstance(source, np.ndarray) and (source.ndim == 2 or source.dtype.names):
        source = pd.DataFrame(source)
    if not isinstance(source, pd.DataFrame):
        raise InputError(
            f"Scores cannot be read from a {type(source).__name__}. Pass a path, a data frame, or "
            'a mapping of names to scores such as {"svm": [...], "forest": [...]}.'
        )
    return table_from_frame(source)


def table_from_frame(frame: pd.DataFrame) -> Table:
    """The index becomes columns too, as it would in a CSV file."""
    check_shape(*frame.shape)
    if frame.empty:
        raise InputError("There are no scores: the table is empty.")
    headers = [name if isinstance(name, tuple) else (name,) for name in frame.columns]
    columns = [
        Column(tuple(map(_header_text, header)), _cells(cells), at, verbatim=True)
        for at, (header, (_, cells)) in enumerate(zip(headers, frame.items(), strict=True), 1)
    ]
    index = []
    for level, name in enumerate(frame.index.names):
        if name is None or name not in frame.columns:
            column = Column((_header_text(name),), _cells(frame.index.get_level_values(level)))
            column.verbatim = True
            is_time = isinstance(frame.index.get_level_values(level), pd.DatetimeIndex)
            if is_time or (
                name is None and (not column.is_text or all(map(str.isdecimal, column.values)))
            ):
                column.role = "position"
            index.append(column)
    if any(column.is_text for column in columns):
        filled = np.any([column.kinds != Kind.BLANK for column in columns], axis=0)
        if not filled.all() and all(column.role for column in index):
            return table_from_frame(frame[filled])
    table = Table([*index, *columns])
    integers = frame.loc[:, [dtype.kind == "i" for dtype in frame.dtypes]]
    if (integers == R_MISSING_INTEGER).any(axis=None):
        message = f"The integer {R_MISSING_INTEGER}, which is R's NA, was read as missing."
        table.notes.append(Note("r-missing-integer", "info", message))
    return table


def with_rows(table: Table, rows: AnyArray) -> Table:
    """The table with only these rows, each of which keeps its place in the file."""
    columns = [replace(c, values=c.values[rows], known_kinds=None) for c in table.columns]
    return replace(table, columns=columns, rows=None if table.rows is None else table.rows[rows])


def _header_text(name: object) -> str:
    text = plain(as_text(name))
    return "" if text.startswith("Unnamed: ") else text


def _cells(values: Any) -> AnyArray:
    """Numbers where all the values are, and otherwise texts."""
    if getattr(values, "dtype", None) == np.float64:
        return np.array(values)
    series = pd.Series(values)
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.astype(object)
    series = series.infer_objects()
    if series.dtype.kind == "i" and (series == R_MISSING_INTEGER).any():
        series = series.astype(float).replace(R_MISSING_INTEGER, np.nan)
    if series.dtype.kind in "iu" and not series.hasnans:
        return np.asarray(
            series.to_numpy(dtype=np.int64 if series.dtype.kind == "i" else np.uint64)
        )
    if series.dtype.kind in "iuf":
        return as_float64(series)
    try:
        codes, distinct = pd.factorize(series)
    except TypeError:  # lists or dicts in the cells
        codes, distinct = pd.factorize(series.map(as_text))
    texts = [as_text(value).encode(errors="replace").decode().strip() for value in distinct]
    return np.asarray(np.array([*texts, ""], dtype=object)[codes])


def _from_records(records: Any) -> pd.DataFrame:
    rows = [dict(_flattened(record, 0)) for record in records]
    check_shape(len(rows), len({name for row in rows for name in row}))
    frame = pd.DataFrame(rows, dtype=object)
    # A list of scores in each record is one row a score.
    lists = [name for name in frame if all(map(_is_number_list, frame[name]))]
    if lists and all(frame[name].map(len).equals(frame[lists[0]].map(len)) for name in lists):
        frame = frame.reset_index(drop=True).explode(lists)
        frame.index = frame.groupby(level=0).cumcount()
    return frame


def _is_number_list(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, float) for item in value)


def _flattened(record: Mapping[Any, Any], depth: int) -> Iterator[tuple[str, object]]:
    """Nested keys such as config.model keep their last part, unless that is ambiguous."""
    check_limit(depth, MOST_NESTING, "levels of nesting")
    for name, value in record.items():
        if not isinstance(value, Mapping) or (name == "params" and "mean_test_score" in record):
            yield str(name), value
            continue
        for inner, item in _flattened(value, depth + 1):
            is_wrapper = words.words_of(str(name)) in ("metrics", "scores", "results", "summary")
            yield (inner if is_wrapper and inner not in record else f"{name}.{inner}"), item


def _from_mapping(source: Mapping[Any, Any]) -> Table:
    if not source:
        raise InputError("There are no scores: the mapping is empty.")
    if len({as_text(name) for name in source}) < len(source):
        raise InputError(f"Two of the names {quoted(source, limit=8)} read the same. Rename one.")
    entries = {as_text(name): _plain_data(value) for name, value in source.items()}
    values = list(entries.values())
    if all(isinstance(value, pd.Series) for value in values):
        return _with_keys_as_models(table_from_frame(_aligned(entries)))
    if all(isinstance(value, list) and all(map(_is_leaf, value)) for value in values):
        return _from_lists(entries)
    if _are_records(values):
        return table_from_frame(_from_records(values))
    if "params" in entries and any(name.startswith("mean_test_") for name in entries):
        return _from_lists(entries)
    if any(isinstance(value, pd.Series) for value in values):
        if all(isinstance(value, list) or _is_unindexed(value) for value in values):
            return _from_mapping({name: list(value) for name, value in entries.items()})
        raise InputError(
            "Some of the scores have an index and some have none, so they cannot be paired. Pass "
            "all as Series, to pair by index, or all as arrays, to pair by position."
        )
    return _from_nested(entries)


def _with_keys_as_models(table: Table) -> Table:
    """A mapping of names to numbers alone maps models to scores, whatever they are called."""
    entries = [column for column in table.columns if column.position]
    is_keyed = any(words.role_of(c.name) and c.is_whole for c in entries)
    is_sklearn = any(c.name in ("score_time", "mean_test_score") for c in entries)
    if not (is_keyed or is_sklearn or any(column.is_text for column in entries)):
        for column in entries:
            column.role = "score"
        table.levels = ("model",)
    return table


def _are_records(values: list[Any]) -> bool:
    """Whether each entry is a row, with names and numbers, as pandas writes for orient="index"."""
    return all(
        isinstance(value, Mapping)
        and all(map(_is_leaf, value.values()))
        and any(_names_row(as_text(key), item) for key, item in value.items())
        for value in values
    )


def _names_row(key: str, item: object) -> bool:
    return words.has_role(key, "model") or (
        words.has_role(key, "dataset") and isinstance(item, str)
    )


def _plain_data(value: Any) -> Any:
    if isinstance(value, pd.Series | Mapping):
        return value
    if isinstance(value, pd.DataFrame):
        return value.to_dict()
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return as_float64(value).tolist()
    if hasattr(value, "to_list") or hasattr(value, "tolist"):
        return value.to_list() if hasattr(value, "to_list") else value.tolist()
    return list(value) if isinstance(value, tuple | range) else value


def _is_unindexed(value: object) -> bool:
    return isinstance(value, pd.Series) and value.index.equals(pd.RangeIndex(len(value)))


def _is_leaf(value: object) -> bool:
    return np.isscalar(value) or not isinstance(_plain_data(value), list | Mapping | pd.Series)


def _aligned(entries: dict[str, pd.Series]) -> pd.DataFrame:
    first = next(iter(entries.values())).index
    if not all(series.index.equals(first) for series in entries.values()):
        for name, series in entries.items():
            if not series.index.is_unique or series.index.nlevels != first.nlevels:
                raise InputError(
                    f'The scores pair by their index, but that of "{name}" has repeated labels or '
                    "other levels. Give each row its own label."
                )
    frame = pd.concat(entries, axis=1, sort=False)
    names = (series.index.names for series in entries.values() if any(series.index.names))
    return frame.rename_axis(index=next(names, first.names))


def _from_lists(entries: dict[str, list[Any]]) -> Table:
    if len({len(values) for values in entries.values()}) == 1:
        return _with_keys_as_models(table_from_frame(pd.DataFrame(entries, dtype=object)))
    cells = [(name, as_text(value)) for name, values in entries.items() for value in values]
    if any(kind_of(text) == Kind.TEXT for _, text in cells) or not all(entries.values()):
        lengths = listing((f'{len(v)} for "{name}"' for name, v in entries.items()), limit=6)
        raise InputError(f"The columns differ in length: {lengths}.")
    rows = [(name, value) for name, values in entries.items() for value in values]
    return table_from_frame(pd.DataFrame(rows, columns=["model", "value"], dtype=object))


def _from_nested(entries: dict[str, Any]) -> Table:
    """The outer keys head the columns; the inner keys name the rows, and lists number them."""
    columns = {name: dict(_leaves(value, ())) for name, value in entries.items()}
    paths = list(dict.fromkeys(path for column in columns.values() for path in column))
    check_shape(len(paths), len(columns))
    if len({tuple(map(type, path)) for path in paths}) != 1:
        raise InputError(
            f"The entries {quoted(entries, limit=6)} are not nested alike, so they do not form a "
            "table. Give each model the same kind of value: a number, a list or a mapping."
        )
    frame = pd.DataFrame(
        {name: [column.get(path) for path in paths] for name, column in columns.items()},
        dtype=object,
    )
    table = table_from_frame(frame)
    table.columns = table.columns[1:]
    named = [at for at, key in enumerate(paths[0]) if isinstance(key, str)]
    keys = [Column(("",), _cells([p[at] for p in paths]), verbatim=True) for at in named]
    if len(named) < len(paths[0]):
        numbers = sorted({tuple(key for key in path if isinstance(key, int)) for path in paths})
        order = {number: at for at, number in enumerate(numbers)}
        at = [order[tuple(key for key in path if isinstance(key, int))] for path in paths]
        keys.append(Column(("",), np.array(at), role="position"))
        table.shape = tuple(last + 1 for last in numbers[-1])
    if len(table) != len(paths):
        raise InputError("Some rows have no score for any model. Remove them.")
    table.columns, table.may_be_turned = [*keys, *table.columns], bool(named)
    return table


def _leaves(value: Any, path: tuple[str | int, ...]) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    check_limit(len(path), _MOST_KEY_LEVELS, "levels of nested scores")
    value = _plain_data(value)
    if isinstance(value, Mapping | pd.Series):
        for key, item in value.items():
            # cross_validate can return the fitted models and the rows of each split.
            if not (key in ("estimator", "indices") and "fit_time" in value):
                yield from _leaves(item, (*path, as_text(key)))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from _leaves(item, (*path, at))
    else:
        yield path, value
