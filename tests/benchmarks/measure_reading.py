"""How many of a folder's tables are read rightly.

    python tests/benchmarks/measure_reading.py FOLDER [--each]

FOLDER holds tables and ``truth.json``, a list with one record a table:

    file, table, sheet    the file, and which table in it (saying so counts as no option)
    models_in             "rows", "columns" or "long"
    n_models, models      their number, and some of their names
    datasets              names, or {count, first, last}; [] for a single unnamed one
    metrics, labels       names; labels are further keys, such as a horizon
    not_scores            rows and columns of descriptions, costs, spreads or summaries
    n_scores, cells       the number of scores, and some as {model, dataset, metric, label, value}
    lower_is_better       true, false, or the metrics for which it holds
    ambiguous             a sentence on another defensible reading, or null

A reading is *right* if its models, datasets, metrics, number of scores, spot cells and directions
agree with the record. Names match if one holds the other or all its words, whatever their case and
signs. A lone metric need not have its name, which often stands in the prose. An unknown direction
counts as "higher".
A cost (time, speed, memory, operations, money) may be kept as a metric of its own.

Only where ``ambiguous`` is given do these *second readings* count too:

- a label is part of a model's or dataset's name, or the reverse; or labels and datasets swap
  (folds, runs and items count as labels);
- what the sentence names from ``not_scores`` is a metric of its own;
- metrics are read as datasets, if it says "as datasets", or the reverse, if it says "as metrics",
  "be metrics" or "its metric".

*One correction* is one of ``models_in=``, ``better=`` or one ``roles=`` mapping, each made from the
record by rule; a further line counts those that need ``better=`` beside another.
A misreading is *warned* if the scores carry a warning, or if all that is wrong is a direction that
they leave unknown, and otherwise *silent*. A warning about the direction covers no other fault.
"""

import argparse
import json
import re
import unicodedata
import warnings
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np

import compstat as cs

ONE_CORRECTION = "right with at most one correction"
WITH_DIRECTION = "right with one, and better="
SPLITS = ("repeat", "fold", "seed", "item")
COST = re.compile(
    r"time|\b_?sec|_sec|_ms|speed|latency|throughput|fps|mem|flop|macs|gpu|cost", re.IGNORECASE
)
AS_DATASETS = re.compile(r"\bas (\w+ )?datasets")
AS_METRICS = re.compile(r"\b(as|be) (\w+ )?metrics|its metric")


def words(name):
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", str(name)).casefold())


def folded(name):
    return "".join(words(name))


def alike(first, second):
    short, long = sorted([first, second], key=lambda name: len(folded(name)))
    is_part = folded(short) in folded(long) or set(words(short)) <= set(words(long))
    return bool(folded(short)) and is_part


def all_found(names, among):
    return all(any(alike(name, other) for other in among) for name in names)


def datasets_of(truth):
    """The names that the record gives, and how many there are."""
    names = truth["datasets"]
    if isinstance(names, dict):
        return [names["first"], names["last"]], names["count"]
    return names, max(len(names), 1)


def counted_scores(scores, truth, remark):
    """The tidy scores, without missing ones and without the extra metrics that are allowed."""
    frame = scores.tidy().dropna(subset="value")
    allowed = [name for name in truth["not_scores"] if COST.search(name) or name in remark]
    exact = {folded(name).removeprefix("mean") for name in truth["metrics"]}
    extra = [
        m
        for m in scores.metrics
        if all_found([m], allowed) and folded(m).removeprefix("mean") not in exact
    ]
    return frame[~frame["metric"].isin(extra)]


def joined(frame, columns):
    return [" ".join(map(str, row)) for row in frame[columns].drop_duplicates().to_numpy()]


def faults(scores, truth, *, second_readings=True):
    """The parts of the record that the scores contradict."""
    remark = (truth["ambiguous"] or "") if second_readings else ""
    frame = counted_scores(scores, truth, remark)
    splits = [key for key in SPLITS if remark and key in frame and frame[key].nunique() > 1]
    labels = [*scores.labels, *splits]
    checks = {
        "models": has_models(frame, labels, truth, remark),
        "datasets": has_datasets(frame, labels, truth, remark),
        "metrics": has_metrics(frame, truth, remark),
        "count": len(frame) == truth["n_scores"],
        "cells": all(has_cell(frame, labels, cell, remark) for cell in truth["cells"]),
    }
    return [part for part, holds in checks.items() if not holds] + direction_faults(
        frame, scores.better, truth
    )


def has_models(frame, labels, truth, remark):
    readings = [joined(frame, ["model"])]
    if remark:
        readings.append(joined(frame, ["model", *labels]))
    holds_labels = bool(remark and truth["labels"] and not labels)
    return any(
        all_found(truth["models"], names)
        and (len(names) == truth["n_models"] or (holds_labels and len(names) > truth["n_models"]))
        for names in readings
    )


def has_datasets(frame, labels, truth, remark):
    names, count = datasets_of(truth)
    found = joined(frame, ["dataset"])
    if len(found) == count and all_found(names, found):
        return True
    if not remark or (not names and not truth["labels"] and not AS_DATASETS.search(remark)):
        return False
    metric = ["metric"] if AS_METRICS.search(remark) else []
    return all_found(names, joined(frame, ["dataset", *labels, *metric]))


def has_metrics(frame, truth, remark):
    names, found = truth["metrics"], joined(frame, ["metric"])
    if len(found) == max(len(names), 1) and (len(names) < 2 or all_found(names, found)):
        return True
    if len(found) < len(names):
        return bool(AS_DATASETS.search(remark))
    return bool(AS_METRICS.search(remark))


def has_cell(frame, labels, cell, remark):
    rows = frame[np.isclose(frame["value"], cell["value"], rtol=1e-6, atol=0)]
    several = [key for key in ("dataset", "metric") if frame[key].nunique() > 1 and key in cell]
    for _, row in rows.iterrows():
        keys = " ".join(str(row[key]) for key in ["dataset", "metric", *labels])
        model = " ".join(str(row[key]) for key in ["model", *(labels if remark else [])])
        is_placed = all(
            alike(cell[key], row[key]) or (remark and alike(cell[key], keys)) for key in several
        )
        if is_placed and (alike(cell["model"], row["model"]) or alike(cell["model"], model)):
            return True
    return False


def direction_of(metric, truth):
    lower = truth["lower_is_better"]
    if isinstance(lower, list):
        named = [name for name in truth["metrics"] if folded(name) == folded(metric)]
        lower = named[0] in lower if named else any(alike(metric, name) for name in lower)
    return "lower" if lower else "higher"


def direction_faults(frame, better, truth):
    wrong = [
        metric
        for metric in frame["metric"].unique()
        if better.get(metric, "higher") != direction_of(metric, truth)
    ]
    if not wrong:
        return []
    return ["direction" if any(metric in better for metric in wrong) else "unknown direction"]


def choice_of(path, truth):
    """The sheet by its name, unless it holds several tables, which are then numbered."""
    sheet, number = truth.get("sheet"), truth.get("table")
    refusal = read(path, sheet) if sheet and number else None
    return number if "does not name one table" in str(refusal) else sheet or number


def read(path, choice, **options):
    """The scores, or the error that refused them."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return cs.read(path, table=choice, **options)
    except cs.InputError as error:
        return error


def roles_from(path, choice, truth):
    """Each row and column that `compstat read --show` lists, with its role in the record."""
    try:
        from compstat.io.layout.overrides import lines_of
    except ImportError:  # version 0.1 has no roles=
        return {}
    from compstat.io.sources import load_table

    try:
        table = load_table(path, choice)
    except cs.InputError:
        return {}
    lines = lines_of(table)
    named = {
        "ignore": truth["not_scores"],
        "label": truth["labels"],
        "metric": truth["metrics"],
        "dataset": datasets_of(truth)[0],
        "model": truth["models"],
    }
    role_of = {folded(name): role for role, names in named.items() for name in names}
    texts = dict.fromkeys(text for line in lines for text in line.names if folded(text))
    roles = {text: role_of[folded(text)] for text in texts if folded(text) in role_of}
    return roles | dict.fromkeys(joined_columns(table, truth["models"]), "model")


def joined_columns(table, models):
    """The addresses of two columns that together spell the record's models, if there are such."""
    wanted = set(map(folded, models))
    for first, second in permutations(table.columns[:6], 2):
        pairs = zip(first.texts(1000), second.texts(1000), strict=True)
        if len(wanted & {folded(a + b) for a, b in pairs if folded(a) and folded(b)}) > 1:
            return [first.address, second.address]
    return []


def is_right(scores, truth):
    return isinstance(scores, cs.Scores) and not faults(scores, truth)


def correction(path, choice, truth):
    """The fewest arguments that make the reading right, or None."""
    layouts = [{}]
    if truth["models_in"] != "long":
        layouts.append({"models_in": truth["models_in"]})
    if roles := roles_from(path, choice, truth):
        layouts.append({"roles": roles})
    found = []
    for options in layouts:
        scores = read(path, choice, **options)
        if is_right(scores, truth):
            found.append(list(options))
        elif isinstance(scores, cs.Scores):
            better = {metric: direction_of(metric, truth) for metric in scores.metrics}
            if is_right(read(path, choice, better=better, **options), truth):
                found.append([*options, "better"])
    return min(found, key=len, default=None)


def judge(folder, truth):
    """The outcomes that hold for one table, and what was wrong with it."""
    path = folder / truth["file"]
    choice = choice_of(path, truth)
    scores = read(path, choice)
    if isinstance(scores, cs.InputError):
        outcomes, detail = ["refused"], str(scores)
    else:
        wrong = faults(scores, truth)
        warned = [note.code for note in scores.notes if note.severity == "warning"]
        detail = ", ".join(wrong + warned)
        if not wrong:
            outcomes = ["right", ONE_CORRECTION, WITH_DIRECTION]
            if not faults(scores, truth, second_readings=False):
                outcomes.append("right, without second readings")
            return [*outcomes, "right, with a warning"] if warned else outcomes, detail
        only_direction = all(part.endswith("direction") for part in wrong)
        fitting = [code for code in warned if only_direction or "direction" not in code]
        is_warned = fitting or wrong == ["unknown direction"]
        outcomes = ["misread, warned" if is_warned else "misread, silent"]
    arguments = correction(path, choice, truth)
    if arguments is None:
        return outcomes, f"[not corrected] {detail}"
    outcomes += [ONE_CORRECTION, WITH_DIRECTION] if len(arguments) == 1 else [WITH_DIRECTION]
    return outcomes, f"[{'=, '.join(arguments)}=] {detail}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", action="store_true", help="list every table's outcome")
    arguments = parser.parse_args()
    truths = json.loads((arguments.folder / "truth.json").read_text(encoding="utf-8"))
    counts = Counter()
    for truth in truths:
        outcomes, detail = judge(arguments.folder, truth)
        counts.update(outcomes)
        if arguments.each:
            print(f"{truth['file']:48} {outcomes[0]:16} {detail[:150]}")
    print(f"{len(truths)} tables")
    for outcome in (
        "right",
        "right, without second readings",
        "right, with a warning",
        ONE_CORRECTION,
        WITH_DIRECTION,
        "refused",
        "misread, warned",
        "misread, silent",
    ):
        print(f"{outcome:36}{counts[outcome]:4}{counts[outcome] / len(truths):6.0%}")


if __name__ == "__main__":
    main()
