"""Fitting every model on every split."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import sklearn

from compstat.core.design import ALL_DATA, Split
from compstat.core.display.progress import say_now, tracked
from compstat.core.errors import InputError, Note
from compstat.core.run import DatasetRecord
from compstat.core.validation import check_flag, check_whole, derive_seed
from compstat.metrics.adapters import ScorerMetric
from compstat.metrics.base import Metric, Task
from compstat.resampling.checkpoint.loaded import LoadedCode
from compstat.resampling.checkpoint.resume import Checkpoint
from compstat.resampling.estimators.cloning import Model
from compstat.resampling.runner.backends import run_jobs, uses_other_processes
from compstat.resampling.runner.capture import portable_filters
from compstat.resampling.runner.collector import Collector, Retention, finish
from compstat.resampling.runner.datasets import Data
from compstat.resampling.runner.fit import FitSettings, Job
from compstat.resampling.runner.notes import notes_on_convergence, notes_on_fits, notes_on_warnings
from compstat.resampling.runner.scoring import scorer_of


@dataclass(frozen=True, kw_only=True)
class Execution:
    """How the fits are carried out. None of it changes a score."""

    n_jobs: int | None = None
    checkpoint: str | os.PathLike[str] | None = None


def as_execution(n_jobs: Any = None, checkpoint: Any = None, progress: Any = "auto") -> Execution:
    """Check the arguments that say how fits are carried out."""
    if n_jobs is not None and (n_jobs := check_whole("n_jobs", n_jobs, minimum=None)) == 0:
        raise InputError("n_jobs must be a number of workers, or -1 for one a core, not 0.")
    if checkpoint is not None and not (isinstance(checkpoint, str | os.PathLike) and checkpoint):
        raise InputError(f"checkpoint must be the path of a folder, not {checkpoint!r}.")
    if not (isinstance(progress, str) and progress == "auto"):
        check_flag('progress, unless "auto",', progress)  # `announces_warnings` has acted on it
    return Execution(n_jobs=n_jobs, checkpoint=checkpoint)


def fit_all(
    models: Sequence[Model],
    datasets: Sequence[tuple[Data, DatasetRecord]],
    *,
    seed: int,
    retention: Retention,
    execution: Execution,
) -> tuple[list[DatasetRecord], list[Note]]:
    """Fill the records, which so far have only splits, with fits. Also return the notes."""
    scoring = [scorer_of(metric) for metric in retention.metrics.values()]
    sent = [model.template for model in models] + scoring
    shared = {
        "sklearn_config": sklearn.get_config(),
        "warning_filters": portable_filters(),
        "code": LoadedCode(sent) if uses_other_processes(execution.n_jobs) else None,
    }
    workloads = []
    for data, record in datasets:
        for model in models:
            scorers = _scorers_to_call(retention.metrics, model, record)
            settings = FitSettings(
                model=model, predicts_all=record.predicts_all, scorers=scorers, **shared
            )
            collector = Collector(record, model.name, retention)
            workloads.append(_Workload(data, settings, collector, seed))
    if execution.checkpoint is None:
        _carry_out(workloads, execution, None)
        on_checkpoint = []
    else:
        with closing(Checkpoint(execution.checkpoint)) as checkpoint:
            for workload in workloads:
                workload.resume(checkpoint)
            _carry_out(workloads, execution, checkpoint)
        on_checkpoint = checkpoint.notes()
    collectors, n = [workload.collector for workload in workloads], len(models)
    records = [finish(collectors[i : i + n]) for i in range(0, len(collectors), n)]
    warned = notes_on_warnings((each.model, each.warnings) for each in collectors)
    stopped = notes_on_convergence((each.model, each.warnings, len(each)) for each in collectors)
    return records, [*notes_on_fits(records), *warned, *stopped, *on_checkpoint]


def _scorers_to_call(
    metrics: Mapping[str, Metric], model: Model, dataset: DatasetRecord
) -> dict[str, Callable[..., float]]:
    """The scorers whose value the kept predictions cannot give, or not exactly."""
    task = Task(dataset.classes, dataset.positive)
    scorers = {}
    for name, metric in metrics.items():
        if metric.input == "estimator":
            scorers[name] = metric.function
        elif (
            isinstance(metric, ScorerMetric)
            and not dataset.is_pooled
            and metric.needs_model(task, hides_decision_values=model.hides_decision_values)
        ):
            scorers[name] = metric.scorer
    return scorers


class _Workload:
    """The fits of one model to one dataset."""

    def __init__(self, data: Data, settings: FitSettings, collector: Collector, seed: int) -> None:
        self.data, self.settings, self.collector, self._seed = data, settings, collector, seed
        self.pending: Sequence[int] = range(len(collector))

    def _seed_of(self, split: Split) -> int:
        # The same for all models, so that two equal models make equal predictions.
        key = split.key
        if key.half == ALL_DATA and self.collector.dataset.design.scheme.extends:
            key = key._replace(half=None)  # so that the shorter plan's fits can be reused
        return derive_seed(self._seed, "fit", self.data.name, *key)

    def key(self, position: int) -> str:
        """What tells a fit from the others of this model and dataset, in any plan."""
        split, model = self.collector.split(position), self.settings.model
        key = f"{split.id}-{self._seed_of(split)}"
        # "-all" and "-grouped" mark what 0.1.0 did not do, so that its fits are not reused there.
        if split.key.seed is not None:
            key += "-reseeded-all" if model.otherwise_seeded else "-reseeded"
        if self.data.groups is not None and model.inner_cv.beyond_search:
            key += "-grouped"
        return key

    def resume(self, checkpoint: Checkpoint) -> None:
        """Take the fits that the checkpoint has."""
        missing = {self.key(i): i for i in self.pending}
        for key, outcome in checkpoint.stored(self.data, self.settings, missing):
            self.collector.add(missing.pop(key), outcome)
        self.pending = list(missing.values())

    def jobs(self, number: int) -> Iterator[Job]:
        """The fits that are still to do."""
        for position in self.pending:
            split = self.collector.split(position)
            yield Job((number, position), self.data, self.settings, split, self._seed_of(split))


def _carry_out(
    workloads: Sequence[_Workload], execution: Execution, checkpoint: Checkpoint | None
) -> None:
    total = sum(len(workload.collector) for workload in workloads)
    left = sum(len(workload.pending) for workload in workloads)
    if not left:
        return
    jobs = (job for number, workload in enumerate(workloads) for job in workload.jobs(number))
    outcomes = run_jobs(jobs, n_jobs=execution.n_jobs, one_by_one=checkpoint is not None)
    with closing(outcomes):
        if checkpoint is not None:
            for note in checkpoint.notes_on_changes():  # now, while the user can still stop
                say_now(str(note))
        for (number, position), outcome in tracked(outcomes, "fits", total, initial=total - left):
            workload = workloads[number]
            if checkpoint is not None:
                checkpoint.store(workload.settings, workload.key(position), outcome)
            workload.collector.add(position, outcome)
