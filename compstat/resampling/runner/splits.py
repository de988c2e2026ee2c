"""Drawing the splits of a dataset, from one of our plans, a splitter or a list."""

import copy
import inspect
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from compstat.core.design import ALL_DATA, Design, Split, SplitKey
from compstat.core.errors import InputError
from compstat.core.run import DatasetRecord
from compstat.core.scores import UNNAMED_DATASET
from compstat.core.validation import AnyArray, derive_seed
from compstat.resampling.base import Plan
from compstat.resampling.estimators.parts import has_random_state
from compstat.resampling.recognize import recognise, with_origin
from compstat.resampling.runner.datasets import Data


def draw(plan: Any, data: Data, seed: int) -> DatasetRecord:
    """The record of a dataset before any fit: its splits and their design."""
    own_seed = seed if data.name == UNNAMED_DATASET else derive_seed(seed, "splits", data.name)
    if isinstance(plan, Plan):
        splits, design = _from_plan(plan, data, own_seed)
        design = replace(design, seed=seed if plan.rng is None else plan.rng)
    else:
        splits, design = _from_splitter_or_list(plan, data, own_seed)
    if design.scheme.leaves_one_out:  # nothing is drawn at random, and only the data tell the folds
        design = replace(design, folds=len(splits), stratified=False, seed=None)
    design = replace(design, test_train_ratio=_ratio(splits, design))
    return DatasetRecord(
        name=data.name,
        y=data.y,
        groups=data.groups,
        group_name=data.group_name,
        rows=data.rows,
        classes=data.classes,
        positive=data.positive,
        design=design,
        splits=tuple(splits),
        predicts_all=design.scheme.predicts_all,
    )


def _from_plan(plan: Plan, data: Data, seed: int) -> tuple[list[Split], Design]:
    stratified = data.classes is not None if plan.stratify is None else plan.stratify
    n_rows = len(data.y)
    draws = plan._splits(
        n_rows, data.y if stratified else None, data.groups, seed if plan.rng is None else plan.rng
    )
    splits = [Split.of(key, n_rows, train, test) for key, train, test in draws]
    return splits, replace(plan._design(), stratified=stratified, grouped=data.groups is not None)


def _from_splitter_or_list(plan: Any, data: Data, seed: int) -> tuple[list[Split], Design]:
    pairs = _pairs_of(plan, data, seed) if hasattr(plan, "split") else plan
    with warnings.catch_warnings():  # whether groups were in fact split is checked below
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        splits = [_as_split(i, pair, len(data.y)) for i, pair in enumerate(pairs)]
    if not splits:
        raise InputError("The plan has no splits. A generator can be used only once.")
    design, keys = recognise(splits, data.groups)
    grouped = keeps_groups_whole(splits, data.groups)
    keyed = [replace(split, key=key) for split, key in zip(splits, keys, strict=True)]
    return keyed, with_origin(replace(design, grouped=grouped), plan)


def keeps_groups_whole(splits: Iterable[Split], groups: AnyArray | None) -> bool:
    """Whether there are groups, and none is both trained and tested on."""
    return groups is not None and not any(
        np.isin(groups[split.test], groups[split.train]).any() for split in splits
    )


def _pairs_of(splitter: Any, data: Data, seed: int) -> Iterable[Any]:
    splitter = copy.deepcopy(splitter)  # drawing would advance the user's RandomState
    if has_random_state(splitter) and splitter.random_state is None:
        splitter.random_state = seed
    takes_groups = "groups" in inspect.signature(splitter.split).parameters
    arguments = {"groups": data.groups} if data.groups is not None and takes_groups else {}
    try:
        yield from splitter.split(data.X, data.y, **arguments)
    except ValueError as error:
        raise InputError(f"{type(splitter).__name__} cannot split these data: {error}") from error


def _as_split(position: int, pair: Any, n_rows: int) -> Split:
    try:
        train, test = pair
    except (TypeError, ValueError):
        raise InputError(
            f"Split {position} of the plan must be a pair (train rows, test rows). "
            "One split is written [(train, test)]."
        ) from None
    return Split.of(
        SplitKey(),
        n_rows,
        _as_rows(f"The training rows of split {position}", train, n_rows),
        _as_rows(f"The test rows of split {position}", test, n_rows),
    )


def _as_rows(name: str, rows: Any, n_rows: int) -> AnyArray:
    array = np.asarray(rows)
    if array.dtype.kind == "b" and array.shape == (n_rows,):
        array = np.flatnonzero(array)
    if array.size == 0:
        raise InputError(f"{name} are empty.")
    if array.ndim != 1 or array.dtype.kind not in "iuf" or (array % 1).any():
        raise InputError(f"{name} must be a list of positions, or a mask of all {n_rows:,} rows.")
    if array.min() < 0 or array.max() >= n_rows:
        raise InputError(
            f"{name} run from {array.min():.0f} to {array.max():.0f}, but the positions of "
            f"{n_rows:,} rows run from 0 to {n_rows - 1}."
        )
    return array.astype(np.int64)


def _ratio(splits: Sequence[Split], design: Design) -> float:
    if design.scheme.auxiliary_halves:
        splits = [split for split in splits if split.key.half == ALL_DATA]
    return sum(split.n_test for split in splits) / sum(split.n_train for split in splits)


def common_design(designs: Sequence[Design]) -> Design:
    """What the designs of several datasets share. The rest is None."""
    if len({design.kind for design in designs}) > 1:
        return Design("unknown")
    shared = {field.name: {getattr(d, field.name) for d in designs} for field in fields(Design)}
    return Design(**{name: found.pop() for name, found in shared.items() if len(found) == 1})
