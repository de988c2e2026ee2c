"""The chance baseline: the best that can be done for a metric without looking at the inputs.

Always guessing the most frequent class is too weak a rival for most metrics: a coin beats it on
macro-F1. So several ways to guess are tried, and the metric picks the strongest.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from compstat.analysis.estimate.no_information import CHANCE, CHANCE_NOTE, no_information
from compstat.core.display.progress import tracked
from compstat.core.display.text import listing
from compstat.core.errors import InputError, Note
from compstat.core.predictions import Predictions
from compstat.core.run import DatasetRecord, Fit, RunRecord
from compstat.core.validation import AnyArray, Better, FloatArray, class_name, derive_seed
from compstat.metrics.adapters import ScorerMetric
from compstat.metrics.base import Metric, Task, UndefinedMetricError
from compstat.resampling.runner.collector import Collector, Retention, finish
from compstat.resampling.runner.fit import Outcome
from compstat.stats.validation import RELATIVE_TOLERANCE

_USES_LATER_PERIODS = Note(
    "baseline-knows-future",
    "warning",
    "The baseline was chosen on all periods, later ones too, and is no naive forecast such as the "
    "last value. Where the target drifts it can be far too strong or far too weak a rival.",
    "Evaluate a naive forecast with the models, and name it as control= in compare.",
)


@dataclass(frozen=True, eq=False)
class _Guess:
    words: str  # what the baseline did, as a predicate
    labels: AnyArray
    scores: FloatArray | None = None  # one column a class


def predictions_with_chance(
    predictions: Predictions, metric: Metric, better: Better, seed: int
) -> Predictions:
    """The predictions with one more model, called ``CHANCE``."""
    _check_name_is_free(predictions.models)
    task = Task(predictions.classes, predictions.positive)
    guess = _best_guess(metric, better, task, predictions.y_true, seed)
    labels, scores = dict(predictions.labels), dict(predictions.scores)
    if (metric.needs_scores or not predictions.labels) and guess.scores is not None:
        scores[CHANCE] = guess.scores
    else:
        labels[CHANCE] = guess.labels
    return predictions._replace(
        labels=labels,
        scores=scores,
        models=(*predictions.models, CHANCE),
        notes=(*predictions.notes, _baseline_note([guess], metric, seed)),
    )


def run_with_chance(record: RunRecord, metric: Metric, better: Better, seed: int) -> RunRecord:
    """The run with one more model, whose predictions need only the true values and the splits."""
    _check_name_is_free(record.models)
    if metric.input == "estimator":
        raise InputError(
            f"{metric.name} is not computed from predictions, so it has no chance level. Choose "
            "another metric, or evaluate a DummyClassifier with the models."
        )
    if record.design.scheme.seeds_only and len(record.datasets) == 1:
        raise InputError(
            "Runs with different seeds share one test set, so they cannot show whether a model was "
            "only lucky on it. Pass one seed's predictions, run.predictions(repeat=0), or "
            'evaluate with plan="10x10cv".'
        )
    datasets, guesses = {}, []
    for name, dataset in tracked(record.datasets.items(), "datasets"):
        task = Task(dataset.classes, dataset.positive)
        guess = _best_guess(metric, better, task, dataset.y, derive_seed(seed, name))
        datasets[name] = _with_guess(dataset, guess, metric)
        guesses.append(guess)
    in_time = [_USES_LATER_PERIODS] if record.design.scheme.ordered else []
    return replace(
        record,
        models=(*record.models, CHANCE),
        datasets=datasets,
        notes=(*record.notes, _baseline_note(guesses, metric, seed), *in_time),
    )


def _with_guess(dataset: DatasetRecord, guess: _Guess, metric: Metric) -> DatasetRecord:
    collector = Collector(dataset, CHANCE, Retention(metrics={metric.name: metric}))
    classes, scores = dataset.classes, guess.scores
    if classes is not None and scores is not None and len(classes) == 2:
        scores = scores[:, int(classes[1] == dataset.positive)]
    labels = guess.labels if classes is None else classes.searchsorted(guess.labels)
    whole = Fit(labels=labels, scores=scores, probabilities=scores is not None)
    for position, split in enumerate(dataset.splits):
        collector.add(
            position, Outcome(whole if dataset.predicts_all else whole.on_rows(split.test))
        )
    alone = finish([collector])
    return replace(
        dataset,
        fits={**dataset.fits, **alone.fits},
        pooled_fits={**dataset.pooled_fits, **alone.pooled_fits},
    )


def _check_name_is_free(models: tuple[str, ...]) -> None:
    if CHANCE in models:
        raise InputError(
            f'A model is already called "{CHANCE}". Rename it, or compare with control="{CHANCE}".'
        )


def _baseline_note(guesses: list[_Guess], metric: Metric, seed: int) -> Note:
    ways = list(dict.fromkeys(guess.words for guess in guesses))
    did = (
        f"it {ways[0]}"
        if len(ways) == 1
        else f"on each dataset it {listing(ways, last='or', limit=2)}"
    )
    drawn = f" (seed {seed})" if any(np.unique(guess.labels).size > 1 for guess in guesses) else ""
    return Note(
        CHANCE_NOTE,
        "info",
        f'The baseline "{CHANCE}" ignored the inputs: {did}{drawn}. Of the simple guesses, this '
        f"has the best {metric.name} on all the data.",
    )


def _best_guess(metric: Metric, better: Better, task: Task, y: AnyArray, seed: int) -> _Guess:
    """The guess that scores best on all rows.

    It is not chosen on each training set, whose majority is too often the test set's minority.
    """
    if isinstance(metric, ScorerMetric) and not metric.accepts_probabilities:
        raise InputError(
            f"{metric.name} needs decision values, which a guess does not have. Choose another "
            'metric, such as metric="accuracy".'
        )
    best, highest, reason = None, -math.inf, None
    sign = 1 if better == "higher" else -1
    # A correlation of 0 comes out as 1e-17, which no relative tolerance takes for 0.
    scale = 1.0 if np.isfinite(metric.range).all() else 0.0
    for guess in _guesses(metric, task, y, seed):
        try:
            output = metric._output(task, guess.labels, guess.scores)
            value = sign * no_information(metric, task, y, output, seed)
        except UndefinedMetricError as undefined:
            reason = undefined
            continue
        if value - highest > RELATIVE_TOLERANCE * max(abs(value), scale):
            best, highest = guess, value
    if best is None:
        raise InputError(f"There is no chance level: {reason}")
    return best


def _guesses(metric: Metric, task: Task, y: AnyArray, seed: int) -> Iterator[_Guess]:
    """The simplest first, since the first of equally good guesses is taken."""
    n, classes = len(y), task.classes
    if classes is None or metric.input == "values":
        metric._value(task, y, y)  # refuses what is not a number, in the metric's own words
        values = y.astype(np.float64)
        for name, centre in {"mean": values.mean(), "median": np.median(values)}.items():
            yield _Guess(f"always predicted the {name}", np.full(n, centre))
        return
    codes = classes.searchsorted(y)
    shares = np.bincount(codes, minlength=len(classes)) / n

    def guess(words: str, guessed: AnyArray, chances: FloatArray | None = None) -> _Guess:
        if chances is None:
            chances = np.eye(len(classes))[guessed] if metric.needs_scores else None
        return _Guess(words, classes[guessed], chances)

    commonest = np.full(n, shares.argmax())
    of_labels = not metric.needs_scores
    words = "always predicted the most frequent class"
    yield guess(
        words if of_labels else "gave every example the class shares as its probabilities",
        commonest,
        np.broadcast_to(shares, (n, len(classes))),
    )
    if metric.ranks_only or metric.input == "probabilities":
        return
    for code, label in enumerate(classes.tolist()):
        yield guess(f'always predicted the class "{class_name(label)}"', np.full(n, code))
    even = np.full(len(classes), 1 / len(classes))
    for words, odds in {"in proportion to the class shares": shares, "evenly": even}.items():
        yield guess(f"guessed at random, {words}", _stratified_guesses(codes, odds, seed))


def _stratified_guesses(codes: AnyArray, odds: FloatArray, seed: int) -> AnyArray:
    """Random guesses with exactly these shares in every true class, so that luck plays no part."""
    rng = np.random.default_rng(seed)
    places = np.empty(len(codes))
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        places[rows] = (rng.permutation(len(rows)) + rng.random()) / len(rows)
    return np.searchsorted(np.cumsum(odds)[:-1], places, side="right")
