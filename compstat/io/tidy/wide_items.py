"""Takes a frame or array of plain numbers as it is: one row an item, one column a model.

Anything that leaves room for a guess is left to the reader of printed tables.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from compstat.core.columns.precision import as_float64
from compstat.io import vocabulary as words
from compstat.io.limits import check_room_for_scores, check_shape
from compstat.io.names import as_text, normalized
from compstat.io.tidy.columns import R_MISSING_INTEGER, as_names
from compstat.io.tidy.formula import Formula
from compstat.io.tidy.frame import Tidy
from compstat.io.tidy.items import are_successes
from compstat.io.tidy.request import Request
from compstat.io.tidy.summary_rows import may_hold_summaries
from compstat.metrics.info import is_metric, mentions_metric, stated_direction

FEWEST_ROWS = 1000  # a shorter table may have been printed, and is soon read in any case
_NO_MARKUP = re.compile(r"[^\W_][\w .,:/+()-]*")
_SIGNS_OF_NO_MODEL = (
    words.role_of,
    words.summary_kind,
    words.is_item,
    words.is_sample,
    words.is_counter,
    words.is_description,
    words.is_setting,
    words.is_cost,
    words.is_value,
    words.is_outcome,
    is_metric,
    stated_direction,
)


def tidy_from_wide_items(source: Any, request: Request) -> Tidy | None:
    """The scores in such a frame or array; None for any other source."""
    is_matrix = type(source) is np.ndarray and source.ndim == 2
    if not (is_matrix or isinstance(source, pd.DataFrame)) or not _may_be_items(source, request):
        return None
    frame = _indexed_by_item(pd.DataFrame(source))
    models = [as_text(name) for name in frame.columns]
    is_flat = frame.index.nlevels == frame.columns.nlevels == 1
    header = as_text(frame.index.name)
    is_numbered = not header and frame.index.equals(pd.RangeIndex(len(frame)))
    has_ids = words.is_item(header, surely=True)
    if not (is_flat and (is_numbered or has_ids) and _are_models(models) and _are_scores(frame)):
        return None
    check_room_for_scores(frame.size)
    values = pd.Series(as_float64(frame).ravel(), copy=False)
    ids = as_names(frame.index.to_series())
    is_named = has_ids and len(ids.categories) == len(ids)
    if not (is_named or (is_numbered and (request.design or are_successes(values)))):
        return None
    key = "dataset" if is_named else "position"  # until the design is settled
    names = pd.Categorical(models, pd.Index(models, dtype=object))
    columns = {
        key: ids.repeat(len(models)),
        "model": pd.Categorical.from_codes(np.tile(names.codes, len(frame)), dtype=names.dtype),
        "value": values,
    }
    tidy = Tidy(pd.DataFrame(columns, copy=False), names_datasets=is_named)
    if is_named:
        tidy.key_names[key], tidy.aliases[header] = header, key
    return None if may_hold_summaries(tidy) else tidy


def _may_be_items(source: Any, request: Request) -> bool:
    """Whether the table is long, and nothing is asked that concerns its layout."""
    if len(source) < max(FEWEST_ROWS, source.shape[1]):
        return False
    check_shape(*source.shape)
    may_be_items = request.design is None or request.design.scheme.per_item
    names_columns = request.formula != Formula() or request.labels or request.roles
    is_column = request.metric in getattr(source, "columns", ())
    return may_be_items and not (names_columns or is_column or request.models_in == "rows")


def _indexed_by_item(frame: pd.DataFrame) -> pd.DataFrame:
    """The ids may stand in the first column in place of the index."""
    first = frame.columns[0] if len(frame.columns) and frame.columns.is_unique else None
    is_id = isinstance(first, str) and words.is_item(first, surely=True)
    is_numbered = frame.index.name is None and isinstance(frame.index, pd.RangeIndex)
    return frame.set_index(first) if is_id and is_numbered else frame


def _are_models(names: list[str]) -> bool:
    """Whether the headers are distinct, and none has another meaning."""
    if len(set(names)) < max(2, len(names)):
        return False
    if words.split_role(names) or words.share(mentions_metric, names) > 0.5:
        return False
    return all(
        _NO_MARKUP.fullmatch(name)
        and name == normalized(name)
        and not name.startswith("Unnamed: ")
        and words.without_spread_word(name) is None
        and not any(sign(name) for sign in _SIGNS_OF_NO_MODEL)
        for name in names
    )


def _are_scores(frame: pd.DataFrame) -> bool:
    """Whether the columns hold numbers of one sort: no counts among fractions, no row numbers."""
    if any(dtype.kind not in "biuf" for dtype in frame.dtypes) or frame.dtypes.nunique() > 1:
        return False
    are_whole = set()
    for _, column in frame.items():
        known = as_float64(column.dropna())
        is_odd = np.isinf(known) | (known == R_MISSING_INTEGER)
        if is_odd.any() or (np.diff(known) == 1).all():
            return False
        are_whole.add(bool((known == np.rint(known)).all()))
    return len(are_whole) == 1
