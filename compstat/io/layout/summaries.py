"""Setting aside the rows and columns that summarise a table."""

import re

import numpy as np
import pandas as pd

from compstat.core.display.text import quoted
from compstat.core.errors import Note
from compstat.core.scores import SPLIT_KEYS
from compstat.io import vocabulary as words
from compstat.io.layout.melt import COLUMN, ROW
from compstat.io.layout.record import Layout
from compstat.io.names import find_name
from compstat.io.tidy.frame import Tidy, distinct_in
from compstat.metrics.info import is_metric, mentions_metric

_STATISTICS: dict[str, tuple[str, ...]] = {
    "mean": ("mean",),
    "median": ("median",),
    "sd": ("std",),
    "sum": ("sum",),
    **dict.fromkeys(["min", "minimum", "worst"], ("min",)),
    **dict.fromkeys(["max", "maximum", "best"], ("max",)),
    **dict.fromkeys(["total", "grand total", "all"], ("sum", "mean")),  # a pivot table's margin
}
_FEWEST_FOR_MEDIAN = 20  # of fewer datasets, one may well be the middle one for every model
_MOST_PRINTED_DATASETS = 200
_MOST_PRINTED_CELLS = 10_000
_ALL_OF_THEM = re.compile(r"(?i)all [a-z]+s")
_SURELY_A_GAIN = re.compile(r"(?i:diff)\.?$|Δ ")
_UNNAMED_ROW = "(last row)"
_RANKS_AND_WINS = ("rank", "mean-rank", "wins")


def set_aside_summaries(
    tidy: Tidy, layout: Layout, metric: str | None, *, among_models: bool
) -> None:
    """Move summary cells from the frame to ``summaries``, and say so."""
    _attach_spread_rows(tidy, metric)
    frame = tidy.frame
    axes = [*tidy.present("dataset", *SPLIT_KEYS, "position", "model", "metric"), *tidy.labels]
    found = {
        axis: _summaries_on(axis, tidy, layout) for axis in axes if among_models or axis != "model"
    }
    found = _with_overrides(found, tidy, layout)
    if not found:
        return
    hits = {axis: frame[axis].isin(list(kinds)) for axis, kinds in found.items()}
    is_summary = pd.concat(hits, axis=1).any(axis=1)
    summaries = frame[is_summary].astype(dict.fromkeys(axes, object))
    summaries.insert(0, "label", None)
    summaries.insert(0, "kind", None)
    for axis, kinds in found.items():
        names = summaries[axis].where(hits[axis])
        crossing = names.notna() & summaries["label"].notna() & (names != summaries["label"])
        kind = names.map(kinds)
        # Where a mean crosses a line of gains, it is one more gain.
        is_gain = (kind == "gain") & (summaries["kind"] == "mean")
        stays_gain = (kind == "mean") & (summaries["kind"] == "gain")
        is_new = summaries["label"].isna() | is_gain
        summaries["label"] = summaries["label"].mask(is_new, names)
        summaries["kind"] = summaries["kind"].mask(is_new, kind)
        summaries.loc[crossing & ~is_gain & ~stays_gain, "kind"] = "other"
    for axis in axes:
        is_label = summaries[axis].isin(list(found.get(axis, ()))) | (
            summaries[axis] == summaries["label"]
        )
        summaries[axis] = summaries[axis].mask(is_label, None)
    if is_summary.all():
        _take_as_scores(tidy, summaries)
        return
    tidy.frame = frame[~is_summary].reset_index(drop=True)
    printed = summaries["text"].notna() if "text" in summaries else summaries["value"].notna()
    tidy.summaries = summaries[printed | summaries["value"].notna()].reset_index(drop=True)
    message = (
        "Summary rows and columns were set aside, and are not among the scores: "
        f"{quoted(dict.fromkeys(name for kinds in found.values() for name in kinds), limit=10)}."
    )
    tidy.notes.append(Note("summaries-set-aside", "info", message))


def _with_overrides(
    found: dict[str, dict[str, str]], tidy: Tidy, layout: Layout
) -> dict[str, dict[str, str]]:
    """What ``roles=`` calls a summary is one, and what it gives another role is none."""
    columns = {column.position: role for column, role in layout.overrides.columns.items()}
    for place, stated in ((ROW, layout.overrides.rows), (COLUMN, columns)):
        axes = [axis for axis in found if (axis in layout.headers) == (place == COLUMN)]
        for at, role in stated.items():
            line = tidy.frame[tidy.frame[place] == at]
            names = {axis: line[axis].iloc[0] for axis in axes if line[axis].notna().any()}
            if role == "score":
                for axis, name in names.items():
                    found[axis].pop(name, None)
            elif role == "summary" and names:
                axis = min(names, key=lambda axis: (tidy.frame[axis] == names[axis]).sum())
                found[axis][names[axis]] = words.summary_kind(names[axis]) or "other"
    return {axis: kinds for axis, kinds in found.items() if kinds}


def _attach_spread_rows(tidy: Tidy, metric: str | None) -> None:
    """Where each score has a row "Mean" and a row "Std", the second is the first one's spread."""
    frame = tidy.frame
    for label in tidy.labels:
        kinds = {name: words.summary_kind(name) for name in distinct_in(frame[label])[:10]}
        found = list(kinds.values())
        if not all(found) or found.count("mean") != 1 or found.count("sd") != 1:
            continue
        others = [name for name, kind in kinds.items() if kind != "mean"]
        if metric and "metric" not in frame and find_name(metric, others) is not None:
            tidy.move_key(label, "metric")  # or the means would go under the name "Best"
            return
        means, spreads = (
            frame[frame[label] == list(kinds)[found.index(k)]] for k in ("mean", "sd")
        )
        if list(means[COLUMN]) != list(spreads[COLUMN]):
            continue
        beside = frame.pop(label).isin([n for n, kind in kinds.items() if kind in ("mean", "sd")])
        tidy.frame = means.drop(columns=label).assign(spread=spreads["value"].to_numpy())
        tidy.frame = tidy.frame.reset_index(drop=True)
        tidy.labels.remove(label)
        rest = "" if beside.all() else " The other rows were not used."
        message = f"Of the rows {quoted(kinds)}, the means were read as the scores.{rest}"
        tidy.notes.append(Note("summaries-set-aside", "info", message))
        return


def _means_called_all(names: list[str], tidy: Tidy, layout: Layout) -> dict[str, str]:
    """Names such as "All textures", if they hold the means of those before, unlike "ALL-AML"."""
    kinds = {}
    for name in names[:_MOST_PRINTED_DATASETS]:
        if words.words_of(name).startswith(("all ", "overall ", "total ")):
            others = [other for other in names if other not in kinds]
            if n := _averaged_beside(name, others, tidy):
                kinds[name] = "mean" if n == len(others) - 1 else "other"
            elif _ALL_OF_THEM.fullmatch(name) and not _stated_roles(name, tidy, layout):
                message = f'"{name}" was read as a dataset, but may take in those beside it.'
                advice = f'If so, pass roles={{"{name}": "summary"}}.'
                tidy.notes.append(Note("summary-or-dataset", "warning", message, advice))
    return kinds


def _doubt_group_means(groups: list[str], names: list[str], tidy: Tidy) -> None:
    for name in groups[:_MOST_PRINTED_DATASETS]:
        if not _averaged_beside(name, [n for n in names if n == name or n not in groups], tidy):
            message = f'"{name}" was taken as a summary, but is not the mean of those beside it.'
            advice = f'If it is a dataset, pass roles={{"{name}": "score"}}.'
            tidy.notes.append(Note("summary-or-dataset", "warning", message, advice))
            return


def _averaged_beside(name: str, names: list[str], tidy: Tidy) -> int:
    """Of how many datasets, just before or just after it, a dataset holds the means; or 0."""
    keys = tidy.present("model", "metric", *SPLIT_KEYS, *tidy.labels)
    groups = tidy.frame.groupby([*keys, "dataset"], observed=True, dropna=False)
    wide = groups["value"].mean().unstack().reindex(columns=names).dropna(subset=name)
    at = names.index(name)
    for side in (names[:at][::-1], names[at + 1 :]):
        means = wide[side].T.expanding().mean()
        fits = ((means - wide[name]).abs() <= 0.003 * means.abs()).mean(axis=1).to_numpy() > 0.7
        if fits[1:].any():
            return int(np.flatnonzero(fits)[-1]) + 1
    return 0


def _unnamed_summary(tidy: Tidy, layout: Layout) -> dict[str, str]:
    """The last or first dataset, if it holds a statistic of the others, whatever its name."""
    frame = tidy.frame
    is_blank = frame["dataset"].isna() & (frame[ROW] == frame[ROW].max())
    datasets = frame["dataset"]
    if is_blank.any():
        datasets = datasets.astype(object).mask(is_blank, _UNNAMED_ROW)
    names = distinct_in(datasets)
    if len(names) < 4 or len(frame) > _MOST_PRINTED_CELLS:
        return {}
    kinds = ["mean", "sum", "median"] if len(names) >= _FEWEST_FOR_MEDIAN else ["mean", "sum"]
    for name in (names[-1], names[0]):
        if kind := _statistic_held(datasets == name, kinds, tidy):
            frame["dataset"] = datasets
            message = f'"{name}" was taken as a summary: its scores are the {kind}s of the others.'
            tidy.notes.append(Note("summary-or-dataset", "warning", message))
            return {name: "other" if kind == "sum" else kind}
    last = names[-1]
    if _counts_datasets(last, len(names) - 1, tidy) and not _stated_roles(last, tidy, layout):
        message = f'"{last}" was taken as a summary: it seems to count datasets, as wins do.'
        advice = f'If it is a dataset, pass roles={{"{last}": "score"}}.'
        tidy.notes.append(Note("summary-or-dataset", "warning", message, advice))
        return {last: "other"}
    return {}


def _counts_datasets(name: str, n_datasets: int, tidy: Tidy) -> bool:
    """Whether a line has small whole numbers, under scores that are shares."""
    values, is_own = tidy.frame["value"], tidy.frame["dataset"] == name
    own, others = values[is_own].dropna(), values[~is_own].dropna()
    are_counts = (own % 1 == 0).all() and 1 < own.max() <= n_datasets
    return bool(are_counts and others.between(0, 1).all() and (others % 1).any())


def _statistic_held(is_own: pd.Series, kinds: list[str], tidy: Tidy) -> str | None:
    """Which statistic of the other scores these are, to their last printed digit."""
    frame, keys = tidy.frame, tidy.present("model", "metric", *SPLIT_KEYS, "position")
    if "decimals" not in frame or frame[is_own].duplicated(keys).any():
        return None
    others = frame[~is_own].groupby(keys, observed=True)["value"].agg([*kinds, "std", "count"])
    own = frame[is_own].merge(others.reset_index(), on=keys)
    unit = 10.0 ** -own["decimals"].astype(float).clip(0, 9)
    if len(own) < max(2, is_own.sum()) or not (unit / own["std"]).clip(upper=1).prod() < 1e-3:
        return None  # a match must be too close to be chance
    if (own["value"] == 0).mean() > 0.5:
        return None  # a problem that the models solve, as they may most of the others
    slack = {kind: unit * (own["count"] ** 0.5 if kind == "sum" else 1) for kind in kinds}
    return next((k for k in kinds if ((own["value"] - own[k]).abs() <= slack[k]).all()), None)


def _take_as_scores(tidy: Tidy, summaries: pd.DataFrame) -> None:
    """A table of nothing but mean ranks, say, has these as its metric."""
    metric = summaries.pop("label")
    if "metric" in summaries:
        metric = (metric + " " + summaries["metric"]).fillna(metric)
    frame = summaries.drop(columns="kind").assign(metric=metric)
    keys = [*tidy.present("dataset", *SPLIT_KEYS, "position"), *tidy.labels]
    tidy.frame = frame.drop(columns=[key for key in keys if frame[key].isna().all()])
    tidy.labels = tidy.present(*tidy.labels)


def _summaries_on(axis: str, tidy: Tidy, layout: Layout) -> dict[str, str]:
    """The names along one axis that are summaries, each with its kind."""
    names = distinct_in(tidy.frame[axis])
    if len(names) > 5000:
        names = names[:50] + names[-50:]
    kinds = {name: kind for name in names if (kind := words.summary_kind(name))}
    kinds = {name: kind for name, kind in kinds.items() if _may_hold(kind, name, axis, tidy)}
    n_plain = sum(kinds.get(name, "other") == "other" for name in names)
    if n_plain == 1 and axis in layout.headers.keys() & {"dataset", "metric"}:
        kinds = {n: kind for n, kind in kinds.items() if kind != "mean"}  # "Overall" and a subset
    if axis in tidy.labels and axis != "section":
        kinds = {
            name: kind for name, kind in kinds.items() if not _has_own_models(name, axis, tidy)
        }
    if axis == "dataset":
        groups = [name for name in names if name not in kinds and words.is_group_summary(name)]
        groups = [name for name in groups if "score" not in _stated_roles(name, tidy, layout)]
        groups = groups if 2 * len(groups) < len(names) else []
        kinds |= dict.fromkeys(groups, "other")
        _doubt_group_means(groups, names, tidy)
    if axis == "dataset" and names and not kinds:
        return _means_called_all(names, tidy, layout) or _unnamed_summary(tidy, layout)
    if not kinds or axis in (*SPLIT_KEYS, "position"):
        return kinds
    if axis == "metric":
        asked = [column.name for column in layout.roles.asked]
        kinds = {name: kind for name, kind in kinds.items() if name not in asked}
        if layout.names_its_metrics:
            kinds = {name: kind for name, kind in kinds.items() if kind != "gain"}
        return {
            name: kind
            for name, kind in kinds.items()
            if kind in _RANKS_AND_WINS
            or (kind == "other" and _is_of_a_test(name) and not all(map(_is_of_a_test, names)))
            or (kind == "gain" and len(kinds) < len(names) and not is_metric(name))
            or (_SURELY_A_GAIN.match(name) and not all(map(_SURELY_A_GAIN.match, names)))
            or (kind == "mean" and len(kinds) < len(names) and not mentions_metric(name))
        }
    last_score = max((at for at, name in enumerate(names) if name not in kinds), default=-1)
    trailing = names[last_score + 1 :]
    if axis == "dataset":
        is_long = not layout.headers.keys() & {"model", "dataset"}
        return _summaries_of_datasets(kinds, [] if is_long else trailing, tidy)
    return {
        name: kind
        for name, kind in kinds.items()
        if kind in _RANKS_AND_WINS
        or words.is_verdict(name)
        or _summarises_models(name, axis, list(kinds), tidy, layout, name in trailing)
    }


def _stated_roles(dataset: str, tidy: Tidy, layout: Layout) -> set[str]:
    """What ``roles=`` says of a dataset's rows or columns."""
    if "dataset" in layout.headers:
        place, stated = COLUMN, {c.position: role for c, role in layout.overrides.columns.items()}
    else:
        place, stated = ROW, layout.overrides.rows
    return {
        stated[at] for at in set(tidy.frame[place][tidy.frame["dataset"] == dataset]) & {*stated}
    }


def _has_own_models(name: str, label: str, tidy: Tidy) -> bool:
    """Whether a label such as "CI" or "6% improvement" only describes the models beside it."""
    models, is_own = tidy.frame["model"], tidy.frame[label] == name
    own, others = models[is_own], models[~is_own]
    return bool(len(others) and own.notna().all() and not own.isin(others).any())


def _may_hold(kind: str, name: str, axis: str, tidy: Tidy) -> bool:
    """ "Position" may name a task, and "Mean rank" a metric of link prediction."""
    if kind not in ("rank", "mean-rank"):
        return True
    values = tidy.frame["value"][tidy.frame[axis] == name]
    is_beyond = values.median() > 3 * tidy.frame["model"].nunique() + 10
    if kind == "mean-rank":
        return not is_beyond
    are_places = (values.dropna() * 2 % 1 == 0).all()
    return bool(are_places or not (is_beyond or values.min() < 1))


def _is_of_a_test(name: str) -> bool:
    """Whether a name is like "p-value" or "95% CI". A bare "CI" may be a concordance index."""
    is_p = words.words_of(name).endswith(" p")
    return is_p or (words.is_verdict(name) and words.words_of(name) != "ci")


def _summaries_of_datasets(
    kinds: dict[str, str], trailing: list[str], tidy: Tidy
) -> dict[str, str]:
    """Names such as "ALL" and "SE" are datasets, unless they close a wide table."""
    sure = {
        name: kind
        for name, kind in kinds.items()
        if kind not in ("other", "gain", "sd")
        or words.is_verdict(name)
        or words.is_group_summary(name)
        or words.without_mean_word(name) != name
        or words.words_of(name).endswith("total")
        or _holds_counts(name, tidy)
    }
    if trailing and trailing[0] not in sure:
        message = f'"{trailing[0]}" closes the table, and was taken as a summary, not a dataset.'
        tidy.notes.append(
            Note("summary-or-dataset", "warning", message, "If it is one, move it up.")
        )
    return {name: kind for name, kind in kinds.items() if name in sure or name in trailing}


def _holds_counts(dataset: str, tidy: Tidy) -> bool:
    """Whether a row such as "Best" has whole numbers, where the scores have not."""
    values = tidy.frame["value"].dropna()
    is_whole, is_own = values % 1 == 0, tidy.frame["dataset"][values.index] == dataset
    return bool(is_own.sum() > 1 and is_whole[is_own].all() and is_whole[~is_own].mean() < 0.5)


def _summarises_models(
    name: str, axis: str, candidates: list[str], tidy: Tidy, layout: Layout, is_last: bool
) -> bool:
    """Tell a column of means from a baseline called "Mean" by its numbers."""
    frame = tidy.frame
    own = frame[frame[axis] == name]
    if axis != "model":
        if any(own[key].isna().all() for key in tidy.present("dataset", "model")):
            return True
        if words.without_mean_word(name) or any(c.role for c in layout.roles.labels):
            return False
    across = [ROW] if axis in layout.headers else [COLUMN]
    keys = across + [k for k in tidy.present("dataset", "metric", *SPLIT_KEYS) if k != axis]
    if axis != "model":
        keys.append("model")
    grouped = frame[~frame[axis].isin(candidates)].groupby(keys, observed=True, dropna=False)
    stats = grouped["value"].agg(["mean", "median", "std", "min", "max", "sum"]).reset_index()
    own = own[[*keys, "value", *tidy.present("decimals")]].merge(stats, on=keys)
    if own.empty or own["value"].isna().all():
        return is_last and len(stats) > 0 and (axis == "model" or not own.empty)
    kind = words.summary_kind(name)
    statistics = _STATISTICS.get(kind or "") or _STATISTICS.get(words.words_of(name), ())
    decimals = own["decimals"].astype(float).fillna(9).clip(0, 15) if "decimals" in own else 9
    slack = np.maximum(1.01 * 10.0**-decimals, 0.05 * (own["max"] - own["min"]))
    is_near = any(((own["value"] - own[s]).abs() <= slack).mean() > 0.5 for s in statistics)
    if is_near and own["std"].notna().any():
        return is_last or len(own) > 2
    if axis != "model":
        return is_last and not words.words_of(name).startswith("mean")
    if kind in ("gain", "other") and _is_printed_apart(frame[axis] == name, frame):
        return True
    is_called_mean = words.without_mean_word(name) != name
    if kind in ("other", "gain", "sd") and not (is_last and is_called_mean):
        return (is_last or kind == "gain") and bool(
            (own["value"].abs() < own["min"].abs() / 3).mean() > 0.7
        )
    if is_last and kind == "mean" and words.words_of(name) != "mean":
        return True
    statistic = "mean" if is_called_mean else kind
    message = f'"{name}" was read as a model: its scores are not the {statistic} of the others.'
    tidy.notes.append(Note("summary-or-model", "warning" if is_last else "info", message))
    return False


def _is_printed_apart(is_own: pd.Series, frame: pd.DataFrame) -> bool:
    """Whether some cells have the signs or percentages of gains, which the others lack."""
    if "text" not in frame:
        return False
    is_like_gain = frame["text"].str.contains(r"^[+↑↓]|%", na=False)
    return bool(is_like_gain[is_own].mean() > 0.5 > is_like_gain[~is_own].mean())
