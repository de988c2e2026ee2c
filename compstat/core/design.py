"""How scores were produced: the table of schemes, a design, and its splits."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from compstat.core.validation import AnyArray, IntArray, read_only

DesignKind: TypeAlias = str  # the name of a row of SCHEMES
ALL_DATA = -1  # the key `half` of a split that is of all the data, and not of half 0 or 1


@dataclass(frozen=True, kw_only=True)
class Scheme:
    """One kind of design: a row of `SCHEMES`. Code asks the row, and does not compare names."""

    name: DesignKind
    wording: str  # a noun phrase; `Design.__str__` fills in its fields
    keys: tuple[str, ...] = ()  # the columns that tell the scores within a dataset apart
    shape: tuple[int, int] | None = None  # repeats and folds, if it allows no others
    unit: str = "split"  # what the analysis counts
    replicate: str = "seed"  # the key whose scores are averaged within a unit
    named_by_user: bool = False  # prose may call the unit by the header of its column
    subject: str = ""  # what a sample of it is called in messages, if not by its design

    # Schemes of one family allow the same tests; a procedure lists the families that it suits.
    family: str = "dependent"  # overlapping splits, for which no test is valid
    tests: tuple[str, ...] = ()  # the default is the first that applies to the sample
    omnibus: tuple[str, ...] = ()  # likewise, for more than two models
    interval: str = "none"  # of one model's mean score; scores of 0 and 1 get Wilson's

    independent: bool = False  # the units share no data
    paired: bool = True  # every model is scored on the same units
    ordered: bool = False  # the units follow one another in time
    ranked: bool = False  # models are ranked within each unit, and placed by their mean ranks
    averaged: bool = True  # a model's score is a mean over the units
    resampled: bool = True  # a dataset has splits or seeds
    planned: bool = True  # if not, design= takes its name in place of a plan's
    known: bool = True  # we were told, or could see, how the scores were drawn
    needs_ratio: bool = False  # its tests need the ratio of test size to training size
    pools: bool = False  # the predictions of all its splits make one test set
    seeds_only: bool = False  # the data stay the same, and only the seed varies
    predicts_all: bool = False  # each fit also predicts its training rows, and one fits all rows
    stratified: bool = False  # the units lie within several datasets, which are fixed
    auxiliary_halves: bool = False  # scores are those of ALL_DATA; the halves serve only the test
    extends: DesignKind | None = None  # the splits of ALL_DATA, and their fits, are those of this

    @property
    def per_item(self) -> bool:
        """Whether each score is that of one test example."""
        return "item" in self.keys

    @property
    def halved(self) -> bool:
        """Whether the data were cut into disjoint halves."""
        return "half" in self.keys

    @property
    def has_rounds_of_folds(self) -> bool:
        """Whether it is k-fold cross-validation, once or repeated."""
        return self.keys == ("repeat", "fold")

    @property
    def has_subsamples(self) -> bool:
        """Whether it is several train-test splits, each drawn apart from the others."""
        return self.needs_ratio and self.keys == ("repeat",)

    @property
    def leaves_one_out(self) -> bool:
        """Whether each row, or each group, is a test set of its own."""
        return self.pools and "fold" in self.keys

    @property
    def is_one_split(self) -> bool:
        """Whether there is a single train-test split."""
        return self.pools and not self.leaves_one_out

    @property
    def names_stratification(self) -> bool:
        """Whether its wording has a place for "stratified"."""
        return "{stratified}" in self.wording or "{cross_validation}" in self.wording


_FOLDS = Scheme(
    name="kfold",
    wording="{repeats_of}{cross_validation}",
    keys=("repeat", "fold"),
    family="resampled",
    tests=("corrected-t",),
    interval="resampled",
    needs_ratio=True,
)
_SEEDS = Scheme(
    name="seeds",
    wording="{repeats}runs with different seeds",
    keys=("seed",),
    unit="seed",
    family="seeds",
    tests=("paired-t",),
    interval="t",
    independent=True,
    seeds_only=True,
)
_ITEMS = Scheme(
    name="items",
    wording="one score per item",
    keys=("item", "sample"),
    unit="item",
    replicate="sample",
    named_by_user=True,
    subject="scores per item",
    family="items",
    tests=("mcnemar", "paired-t"),
    omnibus=("cochran-q",),
    interval="t",
    independent=True,
    planned=False,
)
_SUITE = Scheme(
    name="suite-seeds",
    wording="runs on fixed datasets",
    unit="run",
    named_by_user=True,
    subject="scores on fixed datasets",
    family="suite",
    tests=("stratified-t",),
    interval="stratified-t",
    independent=True,
    averaged=False,
    stratified=True,
)
_ROWS = (
    Scheme(
        name="datasets",
        wording="one score per dataset",
        unit="dataset",
        named_by_user=True,
        subject="scores on several datasets",
        family="datasets",
        tests=("mcnemar", "nemenyi", "rank-z", "wilcoxon"),
        omnibus=("cochran-q", "iman-davenport", "skillings-mack"),
        interval="t",
        independent=True,
        ranked=True,
        resampled=False,
        planned=False,
    ),
    Scheme(
        name="test-set",
        wording="one test set",
        unit="example",
        subject="predictions on one test set",
        family="test-set",
        tests=(
            "jackknife-sign-flip",
            "jackknife-t",
            "mcnemar",
            "delong",
            "permutation",
            "bootstrap",
        ),
        omnibus=("jackknife-sign-flip", "cochran-q", "delong"),
        independent=True,
        averaged=False,
        resampled=False,
    ),
    _ITEMS,
    Scheme(
        name="holdout",
        wording="a single {stratified}train-test split",
        keys=("repeat",),
        pools=True,
    ),
    Scheme(name="loo", wording="leave-one-out cross-validation", keys=("fold",), pools=True),
    _FOLDS,
    replace(
        _FOLDS,
        name="5x2cv",
        wording="{stratified}5x2 cross-validation",
        shape=(5, 2),
        family="5x2cv",
        tests=("5x2cv-f",),
    ),
    replace(
        _FOLDS,
        name="subsample",
        wording="{repeats}{stratified}random train-test splits",
        keys=("repeat",),
    ),
    Scheme(
        name="bootstrap",
        wording="{repeats}bootstrap replicates",
        keys=("repeat",),
        predicts_all=True,
    ),
    replace(
        _FOLDS,
        name="confirmed-cv",
        wording="{repeats_of}{cross_validation} with random halvings for confirmation",
        keys=("repeat", "half", "fold"),
        family="confirmed-cv",
        tests=("confirmed-t",),
        interval="confirmed",
        auxiliary_halves=True,
        extends="kfold",
    ),
    Scheme(
        name="split-half",
        wording="{repeats}random halvings with {cross_validation} in each half",
        keys=("repeat", "half", "fold"),
        unit="halving",
        family="split-half",
        tests=("sharp",),
        interval="sharp",
    ),
    Scheme(
        name="conservative-z",
        wording="{stratified}random train-test splits of the data and of its halves",
        keys=("repeat", "half", "fold"),
        unit="halving",
        family="conservative-z",
        tests=("conservative-z",),
        interval="conservative-z",
        auxiliary_halves=True,
    ),
    _SEEDS,
    Scheme(
        name="time-series",
        wording="{folds}time-ordered splits",
        keys=("fold",),
        family="time-series",
        tests=("diebold-mariano",),
        interval="newey-west",
        ordered=True,
        planned=False,
    ),
    Scheme(name="unknown", wording="repeated measurements", keys=("repeat",), known=False),
    # No design has these as its kind: "loo", "seeds" and "items" become them, as the data show.
    replace(
        _FOLDS,
        name="left-out-groups",
        wording="leave-one-group-out cross-validation",
        keys=("fold",),
        unit="group",
        named_by_user=True,
        pools=True,
    ),
    replace(
        _SEEDS,
        name="unshared-seeds",
        unit="run",
        subject="runs whose seeds the models do not share",
        family="unshared-seeds",
        tests=("welch-t",),
        paired=False,
    ),
    replace(
        _ITEMS,
        name="grouped-items",
        unit="group",
        subject="items that come in groups",
        family="grouped-items",
        tests=("jackknife-sign-flip", "jackknife-t"),
        omnibus=("jackknife-sign-flip",),
        interval="none",
        independent=False,
        planned=True,
    ),
    # Several datasets become these under datasets="fixed".
    _SUITE,
    replace(_SUITE, name="suite-unshared-seeds", paired=False),
    replace(_SUITE, name="suite-items", wording="items of fixed datasets", unit="item"),
)
SCHEMES: dict[DesignKind, Scheme] = {scheme.name: scheme for scheme in _ROWS}


@dataclass(frozen=True)
class Design:
    """What the rows within one dataset are. A field is None where it is not known.

    Scores and runs carry one as ``design``; the constructor is not public. It prints as a phrase,
    such as "10 repeats of 10-fold cross-validation".

    Attributes
    ----------
    kind : str
        The resampling scheme.
    repeats : int or None
        Repetitions of the scheme: rounds of cross-validation, subsamples, replicates or seeds.
    folds : int or None
        Folds in each repetition (in each half, for split halves).
    test_train_ratio : float or None
        Test size over training size, which the corrected t needs.
    stratified, grouped : bool or None
        Whether splits kept class shares, and whether they kept groups whole.
    seed : int or None
        The seed that the splits were drawn from.
    inferred : bool
        True if the kind was read off a table's columns, not stated or run.
    description
        Its own wording, where that of its kind would mislead.
    """

    kind: DesignKind
    repeats: int | None = None
    folds: int | None = None
    test_train_ratio: float | None = None
    stratified: bool | None = None
    grouped: bool | None = None
    seed: int | None = None
    inferred: bool = False
    description: str | None = None

    @property
    def scheme(self) -> Scheme:
        """The facts that hold for every design of this kind.

        :meta private:
        """
        return SCHEMES["left-out-groups" if self.kind == "loo" and self.grouped else self.kind]

    def __str__(self) -> str:
        """A noun phrase, such as ``"10 repeats of 10-fold cross-validation"``."""
        stratified = "stratified " if self.stratified else ""
        return self.description or self.scheme.wording.format(
            repeats=f"{self.repeats:,} " if self.repeats else "",
            repeats_of=f"{self.repeats:,} repeats of " if (self.repeats or 1) > 1 else "",
            folds=f"{self.folds:,} " if self.folds else "",
            stratified=stratified,
            cross_validation=f"{stratified}{self.folds or 'k'}-fold cross-validation",
        )


class SplitKey(NamedTuple):
    """The place of a split in its plan, counted from 0. A key that the plan lacks is None."""

    repeat: int | None = None
    half: int | None = None
    fold: int | None = None
    seed: int | None = None

    def __str__(self) -> str:
        """Such as ``"repeat 0, fold 3"``."""
        known = [f"{name} {value}" for name, value in self._asdict().items() if value is not None]
        return ", ".join(known) or "all the data"


def other_rows(n_rows: int, rows: AnyArray) -> IntArray:
    """The rows of a dataset that are not among ``rows``, in order."""
    left = np.ones(n_rows, dtype=bool)
    left[rows] = False
    return np.flatnonzero(left)


@dataclass(frozen=True, eq=False, slots=True)
class Split:
    """Row positions for training and testing. Make one with `Split.of`."""

    key: SplitKey
    n_rows: int
    test: AnyArray
    # None if the training rows are all the others, in order: else leave-one-out would take n².
    listed_train: AnyArray | None
    id: str  # a fingerprint of the rows and their order

    @classmethod
    def of(cls, key: SplitKey, n_rows: int, train: AnyArray | None, test: AnyArray) -> "Split":
        """A split that holds its rows compactly. ``train=None`` means all the other rows."""
        if train is not None and np.array_equal(train, other_rows(n_rows, test)):
            train = None
        digest = hashlib.sha256(np.array([n_rows, len(test)], dtype="<i8").tobytes())
        for rows in (test,) if train is None else (test, train):
            digest.update(rows.astype("<i8").tobytes())
        dtype = np.int32 if n_rows < 2**31 else np.int64
        listed = None if train is None else read_only(train, dtype)
        return cls(key, n_rows, read_only(test, dtype), listed, digest.hexdigest()[:16])

    @property
    def train(self) -> AnyArray:
        """The training rows; a bootstrap replicate repeats some."""
        if self.listed_train is None:
            return other_rows(self.n_rows, self.test)
        return self.listed_train

    @property
    def n_train(self) -> int:
        """The number of training rows, repeated ones included."""
        return self.n_rows - self.n_test if self.listed_train is None else len(self.listed_train)

    @property
    def n_test(self) -> int:
        """The number of test rows."""
        return len(self.test)


def prediction_bounds(splits: Iterable[Split], predicts_all: bool) -> IntArray:
    """Where each split's predictions start when all are put end to end, and where the last end."""
    return np.cumsum([0, *(split.n_rows if predicts_all else split.n_test for split in splits)])
