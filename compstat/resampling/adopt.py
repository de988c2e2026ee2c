"""A run from predictions that were made elsewhere. Nothing is fitted here."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from compstat.core.design import Design, Split, SplitKey
from compstat.core.display.scope import scoped_notes
from compstat.core.display.text import quoted
from compstat.core.errors import InputError, Note
from compstat.core.predictions import Predictions
from compstat.core.run import DatasetRecord, Fit, RunRecord, SplitPredictions
from compstat.core.validation import AnyArray, class_name
from compstat.core.version import __version__
from compstat.metrics.base import Metric
from compstat.metrics.registry import default_metric, resolve
from compstat.resampling.recognize import recognise
from compstat.resampling.runner.collector import Collector, Retention, finish
from compstat.resampling.runner.datasets import naming_dataset
from compstat.resampling.runner.fit import Outcome
from compstat.resampling.runner.notes import notes_on_fits, notes_on_splits
from compstat.resampling.runner.splits import common_design, keeps_groups_whole


def adopt(datasets: Sequence[SplitPredictions], metric: str | None = None) -> RunRecord:
    """Recognise each dataset's design, and score its splits; by default with the usual metric."""
    outputs = [_with_labels(each.predictions) for each in datasets]
    if len({frozenset(each.models) for each in outputs}) > 1:
        raise InputError("The datasets have predictions of different models. Give each them all.")
    measure = default_metric(outputs[0]) if metric is None else resolve(metric)
    records, notes = [], []
    for given, predictions in zip(datasets, outputs, strict=True):
        with naming_dataset(given.dataset):
            record = _scored(_without_fits(given, predictions), given, predictions, measure)
        records.append(record)
        notes.append((f'"{record.name}"', [*predictions.notes, *_notes_on_design(given, record)]))
    return RunRecord(
        models=outputs[0].models,
        datasets={record.name: record for record in records},
        design=common_design([record.design for record in records]),
        metrics=(measure.name,),
        better={measure.name: measure.better} if measure.better else {},
        ideal={} if measure.ideal is None else {measure.name: measure.ideal},
        seed=0,
        keeps_predictions=True,
        versions={"compstat": __version__},
        notes=(*scoped_notes(notes), *notes_on_fits(records)),
        metric_objects={measure.name: measure},
        metric_names={measure.name: metric or measure.name},
    )


def _with_labels(predictions: Predictions) -> Predictions:
    """A model with a column a class, and no labels, predicts the class of its highest column."""
    highest = {
        model: np.asarray(predictions.classes)[scores.argmax(axis=1)]
        for model, scores in predictions.scores.items()
        if scores.ndim == 2
    }
    return predictions._replace(labels=highest | dict(predictions.labels))


def _without_fits(given: SplitPredictions, predictions: Predictions) -> DatasetRecord:
    numbers, first_rows = np.unique(given.examples, return_index=True)
    first_rows = first_rows[numbers >= 0]
    groups = None if predictions.groups is None else predictions.groups[first_rows]
    splits = [
        Split.of(key, len(first_rows), None, np.sort(given.examples[rows]))
        for key, rows in given.rows.items()
    ]
    design, keys = _design_of(given, splits, groups)
    splits = [replace(split, key=key) for split, key in zip(splits, keys, strict=True)]
    if design.scheme.needs_ratio and design.test_train_ratio is None:
        design = replace(design, test_train_ratio=_ratio(splits))
    classes = _classes(predictions)
    return DatasetRecord(
        name=given.dataset,
        y=predictions.y_true[first_rows],
        groups=groups,
        group_name=given.group_name,
        rows=predictions._rows.take(first_rows),
        classes=classes,
        positive=None if classes is None else predictions.positive,
        design=replace(design, grouped=keeps_groups_whole(splits, groups)),
        splits=tuple(splits),
    )


def _ratio(splits: Sequence[Split]) -> float | None:
    """Examples that no split tests are unknown to us, so this errs on the safe side."""
    trained = sum(split.n_train for split in splits)
    return sum(split.n_test for split in splits) / trained if trained else None


def _design_of(
    given: SplitPredictions, splits: list[Split], groups: AnyArray | None
) -> tuple[Design, list[SplitKey]]:
    """The design that was stated, else that which the ids show, else that of the keys."""
    design, keys = given.design, list(given.rows)
    if design.scheme.predicts_all:
        raise InputError(
            "The bootstrap's estimators need each fit's predictions of its training rows, too. "
            "Leave out design=, or use compstat.evaluate."
        )
    if not design.inferred:
        _check_against_ids(given, splits)
        return design, keys
    one_round = len({key._replace(fold=0) for key in keys}) == 1
    if design.scheme.ordered or design.scheme.halved or not (given.identified or one_round):
        return design, keys
    design, keys = _recognise_seeds(given, splits, groups) or _recognise(splits, groups)
    return replace(design, inferred=not given.identified), keys


def _recognise(splits: list[Split], groups: AnyArray | None) -> tuple[Design, list[SplitKey]]:
    if len(splits) > 1 and any(split.n_train == 0 for split in splits):  # one tests every example
        return Design("unknown"), [SplitKey(0, fold=i) for i in range(len(splits))]
    return recognise(splits, groups)


def _recognise_seeds(
    given: SplitPredictions, splits: list[Split], groups: AnyArray | None
) -> tuple[Design, list[SplitKey]] | None:
    """The design if every test set was run with every seed. Else the seeds drew the splits."""
    if given.seeds is None:
        return None
    seeds = {seed: number for number, seed in enumerate(dict.fromkeys(given.seeds))}
    distinct = {split.id: split for split in splits}
    runs = [(split.id, seeds[seed]) for split, seed in zip(splits, given.seeds, strict=True)]
    if not len(set(runs)) == len(runs) == len(distinct) * len(seeds):
        return None
    design, keys = Design("seeds", len(seeds)), [SplitKey()]
    if len(distinct) > 1:
        design, keys = _recognise(list(distinct.values()), groups)
    places = dict(zip(distinct, keys, strict=True))
    return design, [places[split]._replace(seed=seed) for split, seed in runs]


def _check_against_ids(given: SplitPredictions, splits: list[Split]) -> None:
    scheme = given.design.scheme
    if not given.identified:
        return
    rounds: dict[SplitKey, list[AnyArray]] = {}
    for split in splits:
        rounds.setdefault(split.key._replace(fold=0), []).append(split.test)
    tested = (np.concatenate(tests) for tests in rounds.values())
    has_folds = "fold" in scheme.keys and not (scheme.ordered or scheme.auxiliary_halves)
    if has_folds and any(len(np.unique(rows)) < len(rows) for rows in tested):
        fault = "an example is tested in two folds of one repeat"
    elif scheme.seeds_only and len({split.id for split in splits}) > 1:
        fault = "the runs have different test sets"
    else:
        return
    raise InputError(f"design says {given.design}, but by the ids {fault}. Leave design= out.")


def _classes(predictions: Predictions) -> AnyArray | None:
    """Those of the truth and any others that were predicted; None for a regression."""
    if predictions.classes is None or default_metric(predictions).input == "values":
        return None
    classes = np.unique(np.concatenate([predictions.classes, *predictions.labels.values()]))
    if predictions.scores and len(classes) > len(predictions.classes):
        others = map(class_name, np.setdiff1d(classes, predictions.classes).tolist())
        raise InputError(
            f"The labels hold {quoted(others, limit=5)}, which the truth and the scores have no "
            "class for. Correct those labels, or leave out the scores."
        )
    return classes


def _scored(
    dataset: DatasetRecord, given: SplitPredictions, predictions: Predictions, metric: Metric
) -> DatasetRecord:
    retention = Retention(metrics={metric.name: metric})
    in_order = [rows[np.argsort(given.examples[rows])] for rows in given.rows.values()]
    collectors = [Collector(dataset, model, retention) for model in predictions.models]
    for collector in collectors:
        whole = _as_fit(predictions, collector.model, dataset)
        for position, rows in enumerate(in_order):
            collector.add(position, Outcome(whole.on_rows(rows)))
    return finish(collectors)


def _as_fit(predictions: Predictions, model: str, dataset: DatasetRecord) -> Fit:
    """All of a model's rows in the form of one fit."""
    labels, scores = predictions.labels.get(model), predictions.scores.get(model)
    classes = dataset.classes
    if labels is not None:
        labels = labels.astype(float) if classes is None else np.searchsorted(classes, labels)
    if scores is None:
        return Fit(labels)
    probabilities = bool(((scores >= 0) & (scores <= 1)).all())
    if scores.ndim == 2 and scores.shape[1] == 2:
        own = int(np.argmax(classes == dataset.positive))
        scores = scores[:, own] if probabilities else scores[:, own] - scores[:, 1 - own]
    return Fit(labels, scores, probabilities)


def _notes_on_design(given: SplitPredictions, dataset: DatasetRecord) -> Iterator[Note]:
    yield from notes_on_splits(dataset)
    if not given.design.inferred:
        return
    design = dataset.design
    if design.inferred:
        yield from given.notes
    evidence = "names of the splits" if design.inferred else "ids"
    yield Note("scored-by-split", "info", f"By the {evidence}, the design is {design}.")
    if design.scheme.has_subsamples and not design.inferred:
        yield Note(
            "training-size-assumed",
            "info",
            f"Each split was taken to train on the rest of the {len(dataset.y):,} examples that "
            "were ever tested. If there were more, the intervals are wider than they need be.",
        )
    blocks = all(a.test[-1] < b.test[0] for a, b in itertools.pairwise(dataset.splits))
    if design.scheme.has_rounds_of_folds and given.starts_late and blocks:
        yield Note(
            "folds-in-order",
            "warning",
            "The folds are consecutive blocks of the ids, and were taken as a cross-validation.",
            f'If each was predicted from earlier rows only, pass design="time-series"; if not, '
            f'design="{design.folds}cv".',
        )
