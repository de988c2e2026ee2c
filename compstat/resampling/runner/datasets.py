"""Checking users' datasets."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from compstat.core.columns.row_labels import RowLabels
from compstat.core.errors import InputError, errors_about
from compstat.core.scores import UNNAMED_DATASET
from compstat.core.validation import AnyArray, find_class, is_discrete
from compstat.resampling.estimators.cloning import Model, Task, by_name
from compstat.resampling.sampling import as_column, check_same_order, count_rows, looks_like_classes


@dataclass(frozen=True, eq=False, kw_only=True)
class Data:
    """A checked dataset."""

    name: str
    X: Any
    y: AnyArray
    groups: AnyArray | None
    group_name: str | None
    classes: AnyArray | None  # sorted; None for regression
    positive: Any
    rows: RowLabels


def as_datasets(
    X: Any, y: Any, groups: Any, *, models: Sequence[Model], positive: Any = None
) -> list[Data]:
    """One dataset, or a mapping from names to ``(X, y)`` or ``(X, y, groups)``."""
    task = _task_of(models)
    if not isinstance(X, Mapping):
        if y is None:
            raise InputError("y is missing. Pass X and y, or a mapping from names to (X, y).")
        return [_as_data(UNNAMED_DATASET, X, y, groups, task=task, positive=positive)]
    if y is not None or groups is not None:
        raise InputError(
            "X is a mapping of datasets, so y and groups belong inside it: "
            '{"name": (X, y, groups)}. If X holds columns, pass a DataFrame.'
        )
    if not X:
        raise InputError("X is an empty mapping. Pass at least one dataset.")
    datasets = []
    for name, parts in by_name("datasets", X).items():
        if not isinstance(parts, tuple | list) or len(parts) not in (2, 3):
            raise InputError(f'Dataset "{name}" must be a tuple (X, y) or (X, y, groups).')
        with naming_dataset(name):
            datasets.append(_as_data(name, *parts, task=task, positive=positive))
    return datasets


def naming_dataset(name: str) -> AbstractContextManager[None]:
    """Say in an `InputError` which dataset it is about, if that has a name."""
    return nullcontext() if name == UNNAMED_DATASET else errors_about(f'Dataset "{name}"')


def _task_of(models: Iterable[Model]) -> Task | None:
    tasks = {model.task: model.name for model in models if model.task}
    if len(tasks) > 1:
        raise InputError(
            f'"{tasks["classifier"]}" is a classifier and "{tasks["regressor"]}" a regressor. '
            "Evaluate models of one kind together."
        )
    return next(iter(tasks), None)


def _as_data(
    name: str, X: Any, y: Any, groups: Any = None, *, task: Task | None, positive: Any
) -> Data:
    X = _as_features(X)
    n_rows = count_rows(X)
    target = as_column("y", y, n_rows)
    members = None if groups is None else as_column("groups", groups, n_rows)
    check_same_order(X=X, y=y, groups=groups)
    classes = _classes_of(target, task)
    if classes is None and positive is not None:
        raise InputError("positive= names a class, but this is a regression.")
    if classes is not None and positive is not None:
        positive = find_class(positive, classes)
    elif classes is not None and len(classes) == 2:
        positive = classes[1].item()
    group_name = getattr(groups, "name", None)
    index = next((one.index for one in (y, X) if isinstance(one, pd.Series | pd.DataFrame)), None)
    return Data(
        name=name,
        X=X,
        y=target,
        groups=members,
        group_name=group_name if isinstance(group_name, str) else None,
        classes=classes,
        positive=positive,
        rows=RowLabels.of(index, groups, members),
    )


def _as_features(X: Any) -> Any:
    if sparse.issparse(X) and X.format not in ("csr", "csc"):
        return X.tocsr()  # the others cannot be indexed, or only slowly
    if isinstance(X, np.ma.MaskedArray) and np.ma.is_masked(X):
        # Estimators drop the mask, and would learn from the values under it.
        dtype = np.result_type(X.dtype, np.float32) if X.dtype.kind in "biuf" else object
        return np.ma.filled(X.astype(dtype), np.nan)
    return X


def _classes_of(y: AnyArray, task: Task | None) -> AnyArray | None:
    if task == "regressor" and y.dtype.kind == "U":
        raise InputError("The models are regressors, but y holds text. Pass numbers.")
    if task == "classifier" and not is_discrete(y):
        raise InputError("The models are classifiers, but y has fractions. Pass classes.")
    if task == "regressor" or (task is None and not looks_like_classes(y)):
        return None
    classes = np.unique(y)
    if len(classes) < 2:
        raise InputError(f"y has only one class, {classes[0].item()!r}. Two or more are needed.")
    return classes
