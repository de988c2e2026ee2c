"""The second stage of reading: from a tidy frame to `Scores`."""

from dataclasses import replace

import pandas as pd

from compstat.core.design import Design
from compstat.core.display.text import count, listing
from compstat.core.errors import InputError, Note
from compstat.core.scores import COLUMNS, SPLIT_KEYS, UNNAMED_METRIC, Scores, with_plain_text
from compstat.io import vocabulary as words
from compstat.io.tidy import keys
from compstat.io.tidy.design import infer_design, narrowed
from compstat.io.tidy.directions import named_directions, with_inferred_directions
from compstat.io.tidy.frame import CARRIED, WORKING, Tidy, distinct_in
from compstat.io.tidy.items import forget_items, key_by_item
from compstat.io.tidy.periods import take_time_slices
from compstat.io.tidy.request import Request
from compstat.io.tidy.runs import mark_unfinished_runs, set_aside_parent_runs
from compstat.io.tidy.select import (
    choose_metrics,
    metrics_of,
    select_metrics,
    select_rows,
)
from compstat.io.tidy.stated_design import apply_design
from compstat.io.tidy.summary_rows import note_kept_summaries
from compstat.metrics.pass_rates import is_pass_rate, pass_rate

_NOTES_ON_INFERRED_DESIGN = (
    "many-folds",
    "read-as",
    "keys-guessed",
    "times-as-datasets",
    "items-or-datasets",
)


def scores_from_tidy(tidy: Tidy, request: Request) -> Scores:
    """Choose the rows and metrics that were asked for, key them, and settle their design."""
    if _counts_passes(tidy, request):
        return pass_rate(scores_from_tidy(tidy, _for_successes(request)), str(request.metric))
    _read_keys(tidy, request)
    with_all_folds = _design_before_filtering(tidy, request)
    _select(tidy, request)
    if design := key_by_item(tidy, request):
        return _of_items(tidy, design, request)
    labels = _settle_keys(tidy)
    by_position = keys.number_unnamed_rows(tidy, request.design, labels)
    design = apply_design(tidy, request.design, labels) if request.design else infer_design(tidy)
    if with_all_folds:
        design = narrowed(with_all_folds, design)
        tidy.notes = [note for note in tidy.notes if note.code != "fold-gap"]
    _check_array_shape(tidy.shape, design)
    labels = keys.choose_labels(tidy) if labels else labels
    keys.note_labels(tidy, labels)
    _note_reading(tidy, design if design.inferred and not by_position else None)
    return _assemble(tidy, design, labels, request)


def _counts_passes(tidy: Tidy, request: Request) -> bool:
    """Whether pass@k or pass^k is asked of scores that are successes, and are not called so."""
    metrics = metrics_of(tidy) if is_pass_rate(request.metric) else []
    is_new = len(metrics) == 1 and metrics[0].casefold() != str(request.metric).casefold()
    can_be_items = request.design is None or request.design.scheme.per_item
    return is_new and can_be_items and bool(tidy.frame["value"].dropna().isin([0, 1]).all())


def _for_successes(request: Request) -> Request:
    return replace(request, metric=None, design=Design("items"))


def _of_items(tidy: Tidy, design: Design, request: Request) -> Scores:
    labels = keys.choose_labels(tidy, design)
    keys.note_labels(tidy, labels)
    _note_reading(tidy, None)
    return _assemble(tidy, design, labels, request)


def _read_keys(tidy: Tidy, request: Request) -> None:
    if not tidy.is_own:
        keys.unify_spellings(tidy)
        keys.drop_apparent_rows(tidy)
    if request.design is None or request.design.scheme.ordered:
        take_time_slices(tidy)
    keys.find_other_keys(tidy)
    keys.expand_split_labels(tidy)


def _select(tidy: Tidy, request: Request) -> None:
    select_rows(tidy, request.where)
    choose_metrics(tidy, request)
    if tidy.on_selection:
        tidy.on_selection(tidy)
    if not tidy.is_own:
        set_aside_parent_runs(tidy)
        mark_unfinished_runs(tidy)


def _settle_keys(tidy: Tidy) -> list[str]:
    """Drop the keys that tell no rows apart, and return the labels that do."""
    if not tidy.is_own:
        keys.drop_idle_keys(tidy)
        if "model" in tidy.stated:
            note_kept_summaries(tidy)
    keys.forget_placeholders(tidy)
    return keys.choose_labels(tidy)


def select_from_scores(scores: Scores, request: Request) -> Scores:
    """Apply a filter, a metric or a design to scores that keep their keys."""
    tidy = _tidy_of(scores)
    if _counts_passes(tidy, request):
        return pass_rate(select_from_scores(scores, _for_successes(request)), str(request.metric))
    splits = tidy.frame[tidy.present(*SPLIT_KEYS)].nunique()
    select_rows(tidy, request.where)
    if named := tuple(name for name in request.formula.scores if name not in (".", "value")):
        select_metrics(tidy, named)
    if request.metric:
        select_metrics(tidy, (request.metric,))
    design = scores.design
    asked = request.design or (Design("items") if request.groups else design)
    if asked != design:
        tidy.notes = [n for n in tidy.notes if n.code not in _NOTES_ON_INFERRED_DESIGN]
    if asked != design or (request.where and design.scheme.per_item):
        if of_items := key_by_item(tidy, replace(request, design=asked)):
            return _of_items(tidy, of_items, request)
        forget_items(tidy, design)
        design = apply_design(tidy, asked, list(scores.labels))
    elif not splits.equals(tidy.frame[list(splits.index)].nunique()):
        design = narrowed(design, infer_design(Tidy(tidy.frame.copy())))
    labels = keys.choose_labels(replace(tidy, labels=tidy.present(*scores.labels)), design)
    if tuple(labels) != scores.labels:
        tidy.notes = [note for note in tidy.notes if note.code != "labels"]
    if request.better is not None:
        tidy.notes = [note for note in tidy.notes if note.code != "unusual-direction"]
    if UNNAMED_METRIC in tidy.better:
        tidy.better[metrics_of(tidy)[0]] = tidy.better[UNNAMED_METRIC]
    if UNNAMED_METRIC in tidy.inferred:
        tidy.inferred[metrics_of(tidy)[0]] = tidy.inferred[UNNAMED_METRIC]
    return _assemble(tidy, design, labels, request)


def rekey_scores(scores: Scores, tidy: Tidy, request: Request) -> Scores:
    """Scores under the other keys that a formula gave them, which ``tidy`` holds."""
    _keep_directions(tidy, scores)
    tidy.key_names = {k: scores._key_names.get(name, name) for k, name in tidy.key_names.items()}
    again = scores_from_tidy(tidy, request)
    keeps_splits = again._split_keys() == scores._split_keys() and not (
        request.design or request.groups
    )
    design = scores.design if keeps_splits and not request.where else again.design
    notes = [note for note in scores.notes if note.code not in ("labels", "descriptions")]
    return again._replace(design=design, notes=[*notes, *again.notes])


def _tidy_of(scores: Scores) -> Tidy:
    frame = scores.tidy()
    labels = [name for name in frame if name not in (*COLUMNS, *SPLIT_KEYS, *CARRIED)]
    tidy = Tidy(
        frame,
        labels,
        aliases={name: key for key, name in scores._key_names.items()},
        key_names=dict(scores._key_names),
        is_own=True,
        summaries=scores._summaries,
        grid=scores._grid,
        notes=list(scores.notes),
    )
    _keep_directions(tidy, scores)
    keys.forget_placeholders(tidy)
    return tidy


def _keep_directions(tidy: Tidy, scores: Scores) -> None:
    tidy.better, tidy.ideal = dict(scores.better), scores._ideal
    tidy.inferred = {name: (tidy.better.pop(name), by) for name, by in scores._inferred.items()}


def _design_before_filtering(tidy: Tidy, request: Request) -> Design | None:
    """Three folds chosen from ten are not a 3-fold cross-validation."""
    chooses_folds = any(words.has_role(name, "fold") for name in request.where)
    if request.design is not None or not chooses_folds or "fold" not in tidy.frame:
        return None
    return infer_design(Tidy(tidy.frame.copy()))


def _check_array_shape(shape: tuple[int, ...], design: Design) -> None:
    expected = (design.repeats, design.folds)
    if len(shape) == 2 and design.scheme.keys == ("repeat", "fold") and shape != expected:
        raise InputError(
            f"For {design} each array must have one row a repeat and one column a fold, so the "
            f"shape {expected}, not {shape}."
        )


def _note_reading(tidy: Tidy, inferred: Design | None) -> None:
    """Say first how the source was laid out, and which design was read off its keys."""
    if tidy.reading is None:
        return
    parts = []
    for role in tidy.present("model", "dataset", "metric"):
        names = distinct_in(tidy.frame[role])
        if role != "metric" or len(names) > 1:
            place = tidy.reading.places[role]
            parts.append(f"{count(len(names), role)} ({listing(names, limit=2)}) in {place}")
    message = f"Read {tidy.reading.origin}: {'; '.join(parts)}."
    if inferred and tidy.present(*SPLIT_KEYS):
        message += f" The rows of a dataset were taken as {inferred}."
    tidy.notes.insert(0, Note("read-as", "info", message, tidy.reading.advice))


def _assemble(tidy: Tidy, design: Design, labels: list[str], request: Request) -> Scores:
    frame = tidy.frame
    carried = [name for name in tidy.present(*CARRIED) if frame[name].notna().any()]
    columns = [*tidy.present(*COLUMNS, "half", "seed", *tidy.labels), *carried]
    keyed = tidy.present("dataset", *SPLIT_KEYS, *tidy.labels)
    scores = Scores(
        with_plain_text(frame[columns], keep_categories=True),
        design=design,
        better=named_directions(tidy, request.better),
        ideal=tidy.ideal,
        key_names={k: name for k, name in tidy.key_names.items() if k in keyed},
        labels=labels,
        summaries=_summaries(tidy, labels),
        grid=tidy.grid,
        source=request.source,
        notes=tidy.notes,
    )
    return with_inferred_directions(scores, tidy, request.better)


def _summaries(tidy: Tidy, labels: list[str]) -> pd.DataFrame | None:
    if tidy.summaries is None or tidy.summaries.empty:
        return None
    cells = with_plain_text(tidy.summaries.drop(columns=list(WORKING), errors="ignore"))
    # Two averages for one model are each over a part of the table, and we cannot tell which.
    place = [k for k in ("label", "dataset", "model", "metric", *SPLIT_KEYS, *labels) if k in cells]
    cells["kind"] = cells["kind"].mask(cells.duplicated(place, keep=False), "other")
    defaults = {"model": None, "dataset": None, "metric": metrics_of(tidy)[0]}
    return cells.assign(**{key: value for key, value in defaults.items() if key not in cells})
