"""Saving and loading runs, scores and predictions. docs/stored-formats.md has the format."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeAlias, get_args

import numpy as np

from compstat.core.design import SCHEMES, Design, Split, SplitKey, prediction_bounds
from compstat.core.display.progress import tracked
from compstat.core.errors import InputError, Note
from compstat.core.predictions import Predictions
from compstat.core.run import TIMINGS, DatasetRecord, Fit, Fits, RunRecord
from compstat.core.scores import Evidence, Scores
from compstat.core.serialize import (
    fit_from_plain,
    fit_to_plain,
    from_plain,
    to_plain,
    tuning_from_plain,
    tuning_to_plain,
)
from compstat.core.validation import AnyArray, Better, IntArray, check_better, check_number
from compstat.io.archive import Reader, Writer, read_archive, read_frame, write_archive, write_frame

Saved: TypeAlias = RunRecord | Scores | Predictions
Plain: TypeAlias = Mapping[str, Any]  # a part of the manifest


def save_record(record: Saved, path: str | os.PathLike[str]) -> None:
    """Write a file atomically, making its folder if need be."""
    target = _as_path(path).resolve()  # through a link, not over it
    if target.is_dir():
        raise InputError(f'{path} is a folder. Name a file, such as "run.compstat".')
    target.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(record, RunRecord):
        write_archive(target, "run", lambda writer: _write_run(record, writer))
    elif isinstance(record, Scores):
        write_archive(target, "scores", lambda writer: _write_scores(record, writer))
    else:
        write_archive(target, "predictions", lambda writer: _write_predictions(record, writer))


def load_record(path: str | os.PathLike[str]) -> Saved:
    """Read a file of any format so far."""
    source = _as_path(path)
    if source.is_dir():
        raise InputError(
            f"{path} is a folder, not a file written by compstat.save. To resume from a "
            "checkpoint, repeat the call of compstat.evaluate."
        )
    if not source.exists():
        raise InputError(f"There is no file {path}.")
    builders: dict[str, Callable[[Any, Reader], Saved]] = {
        "run": _read_run,
        "scores": _read_scores,
        "predictions": _read_predictions,
    }
    return read_archive(source, builders)


def _as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be the name of a file, not a {type(path).__name__}.")
    return Path(path).expanduser()


def _write_run(run: RunRecord, writer: Writer) -> Plain:
    return {
        "models": run.models,
        "design": _write_design(run.design),
        "metrics": run.metrics,
        "metric_names": dict(run.metric_names),
        "better": dict(run.better),
        "ideal": dict(run.ideal),
        "seed": run.seed,
        "keeps_predictions": run.keeps_predictions,
        "versions": dict(run.versions),
        "notes": _write_notes(run.notes),
        "datasets": [_write_dataset(dataset, writer) for dataset in run.datasets.values()],
    }


def _read_run(plain: Plain, reader: Reader) -> RunRecord:
    datasets = tracked(plain["datasets"], "datasets")
    run = RunRecord(
        models=tuple(plain["models"]),
        design=_read_design(plain["design"]),
        metrics=tuple(plain["metrics"]),
        metric_names=plain["metric_names"],
        better=_read_directions(plain["better"]),
        ideal=_read_ideals(plain),
        seed=plain["seed"],
        keeps_predictions=plain["keeps_predictions"],
        versions=plain["versions"],
        notes=_read_notes(plain["notes"]),
        datasets={each["name"]: _read_dataset(each, reader) for each in datasets},
    )
    _check_run(run)
    return run


def _check_run(run: RunRecord) -> None:
    """An edit that leaves the parts at odds must fail here, not in some later analysis."""
    _expect(run.models and run.metrics and run.datasets, "a model, a metric and a dataset")
    _expect(set(run.metric_names.keys()) <= set(run.metrics), "names of the run's own metrics")
    for dataset in run.datasets.values():
        _expect(isinstance(dataset.name, str), "a name for each dataset")
        _expect(dataset.fits.keys() == set(run.models), "fits of the run's models")
        if dataset.is_pooled:
            _expect(dataset.pooled_fits.keys() == set(run.models), "pooled fits of each model")
        if dataset.design.scheme.predicts_all:
            _expect(dataset.full_fits.keys() == set(run.models), "a full fit of each model")
        keys = [split.key for split in dataset.splits]
        _expect(len(set(keys)) == len(keys), "a key of its own for each split")
        _expect(all(isinstance(n, int | None) for key in keys for n in key), "numbers as keys")
        _check_positive(dataset.positive, dataset.classes)
        for fits in dataset.fits.values():
            _expect({*fits.values, *TIMINGS} >= set(run.metrics), "values of each metric")
            columns = [fits.score_kinds, fits.fit_time, fits.predict_time, *fits.values.values()]
            _expect(all(len(column) == len(keys) for column in columns), "one value a split")
            kept = [array for array in (fits.labels, fits.scores) if array is not None]
            _expect(all(len(a) == fits.bounds[-1] for a in kept), "a prediction for each row")


def _check_positive(positive: Any, classes: AnyArray | None) -> None:
    known = [] if classes is None else classes.tolist()
    _expect(positive is None or positive in known, "the positive class among the classes")


def _expect(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"expected {what}")


def _write_dataset(dataset: DatasetRecord, writer: Writer) -> Plain:
    splits = dataset.splits
    return {
        "name": dataset.name,
        "y": writer.array(dataset.y),
        "groups": writer.array(dataset.groups),
        "group_name": dataset.group_name,
        "classes": writer.array(dataset.classes),
        "positive": to_plain(dataset.positive),
        "design": _write_design(dataset.design),
        "predicts_all": dataset.predicts_all,
        "keys": [split.key for split in splits],
        "test": _write_rows([split.test for split in splits], writer),
        "train": _write_rows([split.listed_train for split in splits], writer),
        "fits": {model: _write_fits(fits, writer) for model, fits in dataset.fits.items()},
        "full_fits": _write_single(dataset.full_fits, writer),
        "pooled_fits": _write_single(dataset.pooled_fits, writer),
    }


def _read_dataset(plain: Plain, reader: Reader) -> DatasetRecord:
    y, classes = reader.array(plain["y"]), reader.optional(plain["classes"])
    trains, tests = (_read_rows(plain[part], reader) for part in ("train", "test"))
    splits = tuple(
        Split.of(SplitKey(*key), len(y), train if len(train) else None, test)
        for key, train, test in zip(plain["keys"], trains, tests, strict=True)
    )
    bounds = prediction_bounds(splits, plain["predicts_all"])
    return DatasetRecord(
        name=plain["name"],
        y=y,
        groups=reader.optional(plain["groups"]),
        group_name=plain.get("group_name"),  # since 0.2.0
        classes=classes,
        positive=from_plain(plain["positive"]),
        design=_read_design(plain["design"]),
        predicts_all=plain["predicts_all"],
        splits=splits,
        fits={m: _read_fits(fits, classes, bounds, reader) for m, fits in plain["fits"].items()},
        full_fits=_read_single(plain["full_fits"], reader),
        pooled_fits=_read_single(plain["pooled_fits"], reader),
    )


def _write_rows(parts: Sequence[AnyArray | None], writer: Writer) -> Plain:
    listed = [np.empty(0, dtype=np.int32) if rows is None else rows for rows in parts]
    return {"sizes": [len(rows) for rows in listed], "rows": writer.array(np.concatenate(listed))}


def _read_rows(plain: Plain, reader: Reader) -> list[AnyArray]:
    return np.split(reader.array(plain["rows"]), np.cumsum(plain["sizes"])[:-1])


def _write_fits(fits: Fits, writer: Writer) -> Plain:
    return {
        "labels": writer.array(fits.labels),
        "scores": writer.array(fits.scores),
        "score_kinds": writer.array(fits.score_kinds),
        "fit_time": writer.array(fits.fit_time),
        "predict_time": writer.array(fits.predict_time),
        "values": {name: writer.array(column) for name, column in fits.values.items()},
        "reasons": {str(i): dict(reasons) for i, reasons in fits.reasons.items()},
        "failures": {str(i): failure for i, failure in fits.failures.items()},
        "tunings": {str(i): tuning_to_plain(tuning) for i, tuning in fits.tunings.items()},
    }


def _read_fits(plain: Plain, classes: AnyArray | None, bounds: IntArray, reader: Reader) -> Fits:
    return Fits(
        classes=classes,
        bounds=bounds,
        labels=reader.optional(plain["labels"]),
        scores=reader.optional(plain["scores"]),
        score_kinds=reader.array(plain["score_kinds"]),
        fit_time=reader.array(plain["fit_time"]),
        predict_time=reader.array(plain["predict_time"]),
        values={name: reader.array(column) for name, column in plain["values"].items()},
        reasons={int(i): reasons for i, reasons in plain["reasons"].items()},
        failures={int(i): failure for i, failure in plain["failures"].items()},
        tunings={int(i): tuning_from_plain(tuning) for i, tuning in plain["tunings"].items()},
    )


def _write_single(fits: Mapping[str, Fit], writer: Writer) -> Plain:
    return {
        model: fit_to_plain(fit)
        | {"labels": writer.array(fit.labels), "scores": writer.array(fit.scores)}
        for model, fit in fits.items()
    }


def _read_single(plain: Plain, reader: Reader) -> dict[str, Fit]:
    return {
        model: fit_from_plain(fit, reader.optional(fit["labels"]), reader.optional(fit["scores"]))
        for model, fit in plain.items()
    }


def _write_scores(scores: Scores, writer: Writer) -> Plain:
    summaries = scores._summaries
    return {
        "frame": write_frame(scores._frame, writer),
        "summaries": None if summaries is None else write_frame(summaries, writer),
        "design": _write_design(scores.design),
        "better": dict(scores.better),
        "inferred": scores._inferred,
        "ideal": scores._ideal,
        "labels": scores.labels,
        "key_names": scores._key_names,
        "source": scores.source,
        "notes": _write_notes(scores.notes),
    }


def _read_scores(plain: Plain, reader: Reader) -> Scores:
    return Scores(
        read_frame(plain["frame"], reader),
        summaries=None if plain["summaries"] is None else read_frame(plain["summaries"], reader),
        design=_read_design(plain["design"]),
        better=_read_directions(plain["better"]),
        inferred=_read_evidence(plain),
        ideal=_read_ideals(plain),
        labels=plain["labels"],
        key_names=plain.get("key_names"),  # since 0.2.0
        source=plain["source"],
        notes=_read_notes(plain["notes"]),
    )


def _write_predictions(predictions: Predictions, writer: Writer) -> Plain:
    return {
        "models": predictions.models,
        "y_true": writer.array(predictions.y_true),
        "labels": {model: writer.array(array) for model, array in predictions.labels.items()},
        "scores": {model: writer.array(array) for model, array in predictions.scores.items()},
        "groups": writer.array(predictions.groups),
        "classes": writer.array(predictions.classes),
        "positive": to_plain(predictions.positive),
        "notes": _write_notes(predictions.notes),
    }


def _read_predictions(plain: Plain, reader: Reader) -> Predictions:
    predictions = Predictions._from_parts(
        models=plain["models"],
        y_true=reader.array(plain["y_true"]),
        labels={model: reader.array(name) for model, name in plain["labels"].items()},
        scores={model: reader.array(name) for model, name in plain["scores"].items()},
        groups=reader.optional(plain["groups"]),
        classes=reader.optional(plain["classes"]),
        positive=from_plain(plain["positive"]),
        notes=_read_notes(plain["notes"]),
    )
    outputs = [*predictions.labels.items(), *predictions.scores.items()]
    _expect({model for model, _ in outputs} == set(predictions.models), "each model's predictions")
    _expect(all(len(array) == len(predictions) for _, array in outputs), "one prediction a row")
    _check_positive(predictions.positive, predictions.classes)
    return predictions


def _write_design(design: Design) -> dict[str, Any]:
    return {name: to_plain(value) for name, value in asdict(design).items()}


def _read_design(plain: Plain) -> Design:
    design = Design(**{name: from_plain(value) for name, value in _known(Design, plain).items()})
    _expect(design.kind in SCHEMES, f"a known design, not {design.kind!r}")
    sizes = (design.repeats, design.folds, design.test_train_ratio)
    _expect(all(size is None or size > 0 for size in sizes), "positive sizes in the design")
    return design


def _read_directions(plain: Plain) -> dict[str, Better]:
    return {metric: check_better(better) for metric, better in plain.items()}


def _read_evidence(plain: Plain) -> dict[str, Evidence]:
    stored: dict[str, Evidence] = plain.get("inferred", {})  # since 0.2.0
    is_known = all(m in plain["better"] and by in get_args(Evidence) for m, by in stored.items())
    _expect(is_known, "known evidence for each inferred direction")
    return stored


def _read_ideals(plain: Plain) -> dict[str, float]:
    stored = plain.get("ideal", {})  # since 0.2.0
    return {metric: check_number("ideal", ideal) for metric, ideal in stored.items()}


def _write_notes(notes: Iterable[Note]) -> list[dict[str, str]]:
    return [asdict(note) for note in notes]


def _read_notes(plain: Iterable[Mapping[str, str]]) -> tuple[Note, ...]:
    notes = [_known(Note, note) for note in plain]
    _expect(all(isinstance(text, str) for note in notes for text in note.values()), "notes as text")
    return tuple(Note(**note) for note in notes)


def _known(record: Any, plain: Plain) -> dict[str, Any]:
    """The fields that this version knows. A later one may add others to the same format."""
    return {field.name: plain[field.name] for field in fields(record) if field.name in plain}
