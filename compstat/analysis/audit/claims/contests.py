"""The scores on which the claim is tested: those of the chosen models, one unit a dataset."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from compstat.analysis.audit.log import AuditLog
from compstat.analysis.audit.parts import Part
from compstat.analysis.audit.printed import TRUSTED_DIGITS
from compstat.core.columns.precision import keep_precision, was_float32
from compstat.core.design import Design
from compstat.core.display.text import listing, quoted
from compstat.core.records.audit import Finding, Standing
from compstat.core.scores import UNNAMED_METRIC, Scores
from compstat.core.validation import FloatArray
from compstat.metrics.direction import distances
from compstat.metrics.info import mentions_metric, metric_info
from compstat.stats.validation import differences

LAST_DIGIT = "unit of the last digit"  # a column of a contest's frame, if its scores are rounded
_BRACKETED = re.compile(r"\(([^()]+)\)$")
_LEAST_SUITE = 6  # fewer benchmarks allow no sign test, but each may allow a test of its own
_FLOAT32_NOISE = float(np.finfo(np.float32).eps)


def of_models(parts: Sequence[Part], models: Sequence[str]) -> list[Part]:
    """The parts, less the scores of all other models."""
    kept = (replace(part, frame=part.frame[part.frame["model"].isin(models)]) for part in parts)
    return [part for part in kept if part.frame["value"].notna().any()]


def by_distance(parts: Sequence[Part], log: AuditLog) -> list[Part]:
    """Where a metric has an ideal value, the claim is to be closer to it."""
    found = []
    for part in parts:
        if part.ideal is None:
            found.append(part)
        elif part.has_splits and len(part.table.datasets) == 1:
            message = f"Which model's mean is closest to {part.ideal:g} was not tested."
            advice = f'compare(..., metric="{part.metric}") tests that.'
            log.add(part.finding("not-checked", "info", message, advice=advice))
        else:
            frame = distances(part.frame, part.ideal)
            keys = part.keys | {"metric": frame["metric"].iloc[0]}
            title = part.title.replace(part.metric, str(keys["metric"])) or str(keys["metric"])
            found.append(replace(part, frame=frame, keys=keys, title=title))
    return found


def contests_of(parts: Sequence[Part], log: AuditLog) -> list[Part]:
    """Average each dataset's settings, and join the metrics if datasets have different ones."""
    by_metric: dict[str, list[Part]] = {}
    for part in parts:
        by_metric.setdefault(part.metric, []).append(_with_last_digits(part))
    contests = []
    for metric, found in by_metric.items():
        if _are_settings(found):
            contests.append(_averaged(found, metric if len(by_metric) > 1 else ""))
            log.add(_settings_averaged(found))
        else:
            contests += found
    if contests and len(contests) == len(by_metric):
        separate = (
            _by_bracketed_metric(contests[0]) if len(contests) == 1 else _by_benchmark(contests)
        )
        if len(separate) > 1 and _differ_by_dataset(separate):
            return [_on_signs(separate, log)]
    return contests


def _by_bracketed_metric(part: Part) -> list[Part]:
    """Split a part whose datasets name their own metrics: "MMLU (EM)", "Pile (Loss)"."""
    if part.metric != UNNAMED_METRIC:
        return [part]
    brackets = {name: _BRACKETED.search(name) for name in part.frame["dataset"].unique()}
    metrics = {name: m[1] for name, m in brackets.items() if m and mentions_metric(m[1])}
    if len({metric_info(metric).canonical or metric for metric in metrics.values()}) < 2:
        return [part]
    groups = part.frame.groupby(part.frame["dataset"].map(metrics).fillna(part.metric), sort=False)
    return [
        replace(
            part, frame=rows, keys={"metric": name}, better=metric_info(name).better or part.better
        )
        for name, rows in groups
    ]


def _by_benchmark(parts: list[Part]) -> list[Part]:
    """Where the "metrics" of one dataset are benchmarks, as "MMLU (EM)" is, each is a dataset."""
    names = [_BRACKETED.sub("", part.metric).strip() for part in parts]
    are_benchmarks = all(
        part.is_one_row and name != part.metric and not mentions_metric(name)
        for part, name in zip(parts, names, strict=True)
    )
    if not are_benchmarks or len(parts[0].table.datasets) > 1 or len(set(names)) < _LEAST_SUITE:
        return parts
    return [replace(p, frame=p.frame.assign(dataset=n)) for p, n in zip(parts, names, strict=True)]


def _with_last_digits(part: Part) -> Part:
    if part.table.design.scheme.per_item:
        return part  # right or wrong, or a grade: exact, however few its digits
    frame = part.frame
    values = frame["value"].to_numpy()
    needed, known = _decimals_needed(values), ~np.isnan(values)
    if "split_id" in frame or np.isinf(needed[known]).mean() > 0.5:
        return part  # as a program computed them
    places = np.fmax(np.asarray(frame.get("decimals", needed), dtype=np.float64), needed)
    if not (places > np.maximum(needed, 1))[known].any():
        # No cell ends in a zero, so the zeros were dropped: 0.8 beside 0.823 is 0.800.
        keys = ["dataset", *part.table._split_keys()]
        by_row = frame[keys].assign(places=np.where(known, places, 0)).groupby(keys, dropna=False)
        places = np.maximum(by_row["places"].transform("max"), np.ceil(np.median(places[known])))
    single = was_float32(values) & np.isfinite(needed)
    values = values.copy()
    values[single] = np.rint(values[single] * 10 ** needed[single]) / 10 ** needed[single]
    units = 10.0**-places
    if "text" in frame:  # nothing but zero is rounded to 0.00E+00
        has_exponent = frame["text"].str.match(r"[-−]?[0.,]+ ?[eE]", na=False)
        units = np.where((values == 0) & has_exponent.to_numpy(dtype=bool), 0, units)
    return replace(part, frame=frame.assign(value=values, **{LAST_DIGIT: units}))


def _decimals_needed(values: FloatArray) -> FloatArray:
    """The fewest decimals that show each value; infinite past the trusted digits."""
    with np.errstate(divide="ignore", invalid="ignore"):
        leading = np.floor(np.log10(np.where(values == 0, 1, np.abs(values))))
    noise = np.where(was_float32(values), _FLOAT32_NOISE, 0)
    needed = np.full(len(values), np.inf)
    for digits in range(TRUSTED_DIGITS, 0, -1):
        scaled = values * 10.0 ** (digits - 1 - leading)
        is_whole = np.abs(scaled - np.rint(scaled)) < 1e-7 + noise * np.abs(scaled)
        needed = np.where(is_whole, digits - 1 - leading, needed)
    return np.asarray(np.maximum(needed, 0))


def _are_settings(parts: Sequence[Part]) -> bool:
    """Whether the parts hold the same models over several datasets, as horizons do."""
    fields = {frozenset(part.frame["model"].unique()) for part in parts}
    datasets = {name for part in parts for name in part.frame["dataset"].unique()}
    return len(parts) > 1 and len(fields) == 1 and len(datasets) > 1


def _dataset_means(part: Part) -> pd.DataFrame:
    """One score a dataset and model; missing if one of its runs is."""
    rows = part.frame.reindex(columns=["dataset", "model", "value", LAST_DIGIT])
    return _means(rows)


def _means(rows: pd.DataFrame) -> pd.DataFrame:
    groups = rows.groupby(["dataset", "model"], sort=False)
    means = groups.mean().where(groups["value"].count() == groups.size(), axis=0)
    return means.assign(value=keep_precision(means["value"], rows["value"])).reset_index()


def _averaged(parts: Sequence[Part], title: str) -> Part:
    """Each dataset's mean over its settings; missing for a model that lacks one of them."""
    frames = [_dataset_means(part).set_index(["dataset", "model"]) for part in parts]
    whole = [f.reindex(pd.MultiIndex.from_product(map(f.index.unique, (0, 1)))) for f in frames]
    return _over_datasets(parts[0], _means(pd.concat(whole).reset_index()), parts[0].metric, title)


def _over_datasets(like: Part, frame: pd.DataFrame, metric: str, title: str) -> Part:
    table = Scores(frame.assign(metric=metric), design=Design("datasets"))
    return replace(like, title=title, table=table, frame=table.tidy(), keys={"metric": metric})


def _settings_averaged(parts: Sequence[Part]) -> Finding:
    labels = [name for name in parts[0].table.labels if len({p.keys[name] for p in parts}) > 1]
    message = (
        f"For the claim, scores that differ only in {quoted(labels)} were averaged within their "
        "dataset."
    )
    if any(part.frame["value"].isna().any() for part in parts):
        message += " A model that lacks one of them counts as having no score there."
    label, value = labels[0], parts[0].keys[labels[0]]
    advice = (
        f'To test one alone, pass where={{"{label}": "{value}"}}. To count each as a dataset, pass '
        f'the formula "score ~ model | dataset + `{label}`".'
    )
    return Finding("settings-averaged", "info", message, advice)


def _datasets(part: Part) -> set[str]:
    return set(part.frame.loc[part.frame["value"].notna(), "dataset"].unique())


def _differ_by_dataset(parts: Sequence[Part]) -> bool:
    """Whether no metric is given for all datasets."""
    each = list(map(_datasets, parts))
    return max(map(len, each)) < len(set().union(*each))


def _on_signs(parts: Sequence[Part], log: AuditLog) -> Part:
    """One part of wins and losses, with each dataset under the most used of its metrics."""
    frames, taken, passed_over = [], set[str](), []
    for part in sorted(parts, key=lambda part: (-len(_datasets(part)), part.metric)):
        means, own = _dataset_means(part), _datasets(part)
        means["value"] *= 1 if part.better == "higher" else -1
        frames.append(means[means["dataset"].isin(own - taken)])
        passed_over += [f"{part.metric} on {name}" for name in sorted(own & taken)]
        taken |= own
    message = (
        "The datasets have different metrics, so the claim is tested on wins and losses alone."
    )
    if passed_over:
        message += f" Each dataset counts once, which leaves out {listing(passed_over, limit=5)}."
    log.add(Finding("different-metrics", "info", message, "To test one, pass metric= (--metric)."))
    joined = _over_datasets(parts[0], pd.concat(frames), UNNAMED_METRIC, "")
    return replace(joined, better="higher", signs_only=True)


def standings(part: Part, claim: str) -> list[Standing]:
    """How the model fares against each rival, on the datasets where both have a score."""
    means = part.frame.groupby(["dataset", "model"], sort=False)["value"].mean().unstack()
    found = []
    for rival in (name for name in part.frame["model"].unique() if name != claim):
        both = means[[claim, rival]].replace([np.inf, -np.inf], np.nan).dropna().to_numpy()
        if not len(both):
            continue
        leads = differences(both[:, 0], both[:, 1]) * (1 if part.better == "higher" else -1)
        gain = float(leads.mean())
        if part.signs_only:
            with np.errstate(divide="ignore", invalid="ignore"):
                gain = 100 * float(np.median(np.where(leads == 0, 0, leads / np.abs(both[:, 1]))))
        wins, ties, losses = (int(side.sum()) for side in (leads > 0, leads == 0, leads < 0))
        found.append(Standing(part.title, rival, wins, ties, losses, gain, part.signs_only))
    return found
