"""Notes on a run: failed fits, warnings and doubtful plans."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from compstat.core.design import SplitKey
from compstat.core.display.scope import scoped_notes
from compstat.core.display.text import count, listing, quoted
from compstat.core.errors import Note
from compstat.core.run import DatasetRecord
from compstat.core.scores import UNNAMED_DATASET
from compstat.resampling.recognize import overlaps

if TYPE_CHECKING:  # scoring a saved run needs no scikit-learn, which loads slowly
    from compstat.resampling.estimators.cloning import Model

DAMAGED = "damaged-checkpoint"
REFITTED = "refitted"
UNDEFINED = "undefined-scores"
_WARNED = "fit-warning"
POOLED_KEY = SplitKey(repeat=0)  # of the one score that a leave-one-out gives
_EXAMPLES = 3


class Problem(NamedTuple):
    """A failed fit or an undefined score."""

    model: str
    dataset: str
    key: SplitKey
    text: str

    def __str__(self) -> str:
        return f"{place_of(self.model, self.dataset, self.key)} ({self.text.removesuffix('.')})"


def place_of(model: str, dataset: str, key: SplitKey | None = None) -> str:
    """Such as ``'model "svm", dataset "iris", repeat 0, fold 3'``."""
    named = "" if dataset == UNNAMED_DATASET else f', dataset "{dataset}"'
    return f'model "{model}"{named}{"" if key in (None, POOLED_KEY) else f", {key}"}'


def lasting(notes: Iterable[Note]) -> list[Note]:
    """The notes of a run that bear on all that is computed from it. The rest are said once."""
    return [note for note in notes if note.code not in (DAMAGED, REFITTED, UNDEFINED, _WARNED)]


def failures_of(datasets: Iterable[DatasetRecord]) -> Iterator[Problem]:
    """Every failed fit."""
    for dataset in datasets:
        for model, fits in dataset.fits.items():
            for position, failure in fits.failures.items():
                yield Problem(model, dataset.name, dataset.splits[position].key, failure)
            if (full := dataset.full_fits.get(model)) and full.failure:
                yield Problem(model, dataset.name, SplitKey(), full.failure)


def _undefined_of(datasets: Iterable[DatasetRecord]) -> Iterator[Problem]:
    for dataset in datasets:
        for model, fits in dataset.fits.items():
            reasons = {dataset.splits[i].key: why for i, why in fits.reasons.items()}
            if dataset.is_pooled:
                reasons = {POOLED_KEY: dataset.pooled_fits[model].reasons}
            for key, why in reasons.items():
                yield from (Problem(model, dataset.name, key, text) for text in why.values())


def notes_on_fits(datasets: Sequence[DatasetRecord]) -> list[Note]:
    """Failed fits and undefined scores, with the first few by name."""
    notes = undefined_scores(list(_undefined_of(datasets)))
    if failures := list(failures_of(datasets)):
        failed = Counter(failure.model for failure in failures)
        times = (f"{count(n, 'time')} for {model}" for model, n in sorted(failed.items()))
        message = f"Fitting failed {listing(times, limit=_EXAMPLES)}."
        advice = f"Run.failures() lists them: {_first(failures)}."
        notes.insert(0, Note("failed-fits", "warning", message, advice))
    return notes


def undefined_scores(problems: Sequence[Problem]) -> list[Note]:
    """The note on these undefined scores, if there are any."""
    if not problems:
        return []
    subject = count(len(problems), "score is", "scores are")
    message = f"{subject} undefined: {_first(problems)}."
    advice = "Fewer folds, stratified ones or another metric may help."
    return [Note(UNDEFINED, "warning", message, advice)]


def _first(problems: Sequence[Problem]) -> str:
    more = [f"and {len(problems) - _EXAMPLES:,} more"] if len(problems) > _EXAMPLES else []
    return "; ".join([*map(str, problems[:_EXAMPLES]), *more])


def notes_on_warnings(captured: Iterable[tuple[str, Mapping[str, int]]]) -> Iterator[Note]:
    """One note for each category of warning, from each model's messages with their counts."""
    texts: dict[str, Counter[str]] = defaultdict(Counter)
    models: dict[str, set[str]] = defaultdict(set)
    for model, warnings in captured:
        for warning, n_fits in warnings.items():
            category, _, text = warning.partition(": ")
            texts[category][text] += n_fits
            models[category].add(f'"{model}"')
    for category, counts in sorted(texts.items()):
        ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        said = listing((f'"{text}" ({count(n, "fit")})' for text, n in ranked), limit=_EXAMPLES)
        sources = listing(sorted(models[category]), limit=10)
        yield Note(_WARNED, "warning", f"{category} from {sources}: {said}.")


def notes_on_convergence(captured: Iterable[tuple[str, Mapping[str, int], int]]) -> Iterator[Note]:
    """How many fits warned that they did not converge, from each model's warnings and fits."""
    warned: Counter[str] = Counter()
    fits: Counter[str] = Counter()
    is_exact = True
    for model, warnings, n_fits in captured:
        counts = [n for text, n in warnings.items() if text.startswith("ConvergenceWarning:")]
        warned[model] += max(counts, default=0)
        fits[model] += n_fits
        is_exact &= len(counts) < 2 or n_fits in counts  # one fit may give several messages
    shares = [f"{n:,} of {count(fits[name], 'fit')} of {name}" for name, n in (+warned).items()]
    if shares:
        which = ("" if is_exact else "at least ") + listing(shares, limit=_EXAMPLES)
        message = f"Convergence was not reached in {which}."
        yield Note("not-converged", "info", message)


def notes_on_setup(datasets: Sequence[DatasetRecord], models: Sequence["Model"]) -> Iterator[Note]:
    """Caveats on the splits, and on how they suit the models."""
    from compstat.resampling.estimators.searches import notes_on_searches  # loads scikit-learn

    yield from notes_on_searches(models)
    yield from scoped_notes((f'"{each.name}"', notes_on_splits(each)) for each in datasets)
    if any(dataset.groups is not None for dataset in datasets):
        yield from _notes_on_groups(models)
    searching = [model.name for model in models if model.inner_cv.searches]
    if searching and any(dataset.design.scheme.predicts_all for dataset in datasets):
        yield Note(
            "inner-copies",
            "info",
            "A bootstrap replicate repeats rows, so the inner cross-validation of "
            f"{quoted(searching)} may test on copies of its training rows.",
        )
    if frozen := [model.name for model in models if model.has_frozen_part]:
        yield Note(
            "fitted-before",
            "info",
            f"All or part of {quoted(frozen)} was fitted beforehand, and not for each split. If "
            "that was on any of these rows, the scores are optimistic.",
        )
    if any(dataset.splits[0].key.seed is not None for dataset in datasets):
        yield from _notes_on_seeds(models)


def notes_on_splits(dataset: DatasetRecord) -> Iterator[Note]:
    """Caveats on splits that came from elsewhere, worded alike for all datasets."""
    if not dataset.design.scheme.known and any(map(overlaps, dataset.splits)):
        yield Note(
            "train-test-overlap",
            "warning",
            "Some test rows were also trained on, so the scores are optimistic.",
        )
    elif not dataset.design.scheme.known:
        yield Note(
            "unknown-design",
            "warning",
            "The splits follow no known scheme, so no test is known to be valid for them.",
            "Use cross-validation, subsamples of one size, or time-ordered splits.",
        )
    if dataset.groups is not None and not dataset.design.grouped:
        yield Note(
            "groups-split",
            "warning",
            "The splits put rows of one group into both the training and the test set, so the "
            "scores do not tell how the models do on new groups.",
            'A plan such as "10cv", or a splitter such as GroupKFold, keeps groups whole.',
        )


def _notes_on_groups(models: Sequence["Model"]) -> Iterator[Note]:
    if regrouped := [model.name for model in models if model.inner_cv.replaces_folds]:
        message = f"The inner cross-validation of {quoted(regrouped)} also kept groups whole."
        yield Note("inner-groups", "info", message)
    if ungrouped := [model.name for model in models if model.inner_cv.misses_groups]:
        yield Note(
            "inner-groups-split",
            "warning",
            f"The inner cross-validation of {quoted(ungrouped)} did not know the groups. The test "
            "scores are valid, but what was tuned or calibrated there may suit new groups less.",
            "Groups reach the model, or a step of its pipeline, if its cv is a splitter such as "
            "GroupKFold. With scikit-learn's metadata routing, they reach one at any depth.",
        )


def _notes_on_seeds(models: Sequence["Model"]) -> Iterator[Note]:
    if fixed := [model.name for model in models if model.has_fixed_seed]:
        message = f"The fixed random_state of {quoted(fixed)} was replaced by the plan's seeds."
        yield Note("seeds-replaced", "info", message)
    if unseedable := [model.name for model in models if not model.has_seed]:
        yield Note(
            "not-reseeded",
            "info",
            f"No seed could be set for {quoted(unseedable)}, whose runs were plain repeats.",
            "If such a model draws random numbers, give it a parameter random_state.",
        )
