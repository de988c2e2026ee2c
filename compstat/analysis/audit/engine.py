"""An audit from start to end: a table and a claim in, one record out."""

import re
from collections.abc import Sequence
from dataclasses import replace

from compstat.analysis.audit.arithmetic.counts import check_accuracies, check_confusion, is_accuracy
from compstat.analysis.audit.arithmetic.emphasis import (
    check_bold,
    check_further_bold,
    check_underlining,
    is_own_variant,
    is_reference,
)
from compstat.analysis.audit.arithmetic.gains import check_inline_gains
from compstat.analysis.audit.arithmetic.ranges import check_ranges
from compstat.analysis.audit.arithmetic.summaries import check_printed_ranks, check_summaries
from compstat.analysis.audit.claims.bounds import bounds_advice, bounds_frame
from compstat.analysis.audit.claims.contests import by_distance, contests_of, of_models, standings
from compstat.analysis.audit.claims.paired import judge_paired
from compstat.analysis.audit.claims.ranks import holds_mean_ranks, judge_mean_ranks, with_mean_ranks
from compstat.analysis.audit.claims.spreads import judge_summaries
from compstat.analysis.audit.claims.verdict import verdict_finding
from compstat.analysis.audit.log import AuditLog
from compstat.analysis.audit.parts import Part, assumed_higher, parts_of
from compstat.analysis.audit.sizes import Sizes
from compstat.core.display.progress import tracked
from compstat.core.display.text import count, listing, quoted
from compstat.core.errors import InputError
from compstat.core.records.analyses import Settings
from compstat.core.records.audit import AuditRecord, ClaimTest, Finding, Standing
from compstat.core.scores import UNNAMED_METRIC, Scores
from compstat.core.validation import suggestion

_MOST_LOGGED_METRICS = 12
_JOIN = 'If "{0}" is part of a model\'s name, pass the formula "score ~ model + `{0}`{1}".'


def audit_scores(
    scores: Scores, settings: Settings, sizes: Sizes, against: Sequence[str] | None = None
) -> AuditRecord:
    """Check the arithmetic, and the claim that ``settings.control`` beats each rival."""
    log, claim = AuditLog(), settings.control
    if claim is not None:
        claim = _model_named(claim, "The claim", scores.models, log)
    rivals = _rivals(claim, against, scores.models, log)
    scores = with_mean_ranks(_without_side_metrics(scores, log), sizes)
    parts = parts_of(scores, log)
    _check_arithmetic(scores, parts, sizes, log)
    ranked = [part for part in parts if holds_mean_ranks(part)]
    on_ranks = [judge_mean_ranks(p, claim, rivals, sizes, settings.alpha, log) for p in ranked]
    chosen, tests, tallies = parts, list[ClaimTest](), list[Standing]()
    if claim is not None:
        chosen = of_models([part for part in parts if part not in ranked], [claim, *rivals])
        every = contests_of(by_distance(chosen, log), log)
        contests = _with_rivals(every, claim, log)
        settings_of_claim = replace(settings, control=claim)
        advice = bounds_advice(chosen, sizes)
        judged = [
            judge_summaries(part, claim, sizes, settings.alpha, log)
            if part.is_one_row
            else judge_paired(part, settings_of_claim, advice, log)
            for part in tracked(contests, "metrics")
        ]
        tests = [test for test in (*judged, *on_ranks) if test]
        tallies = [standing for part in contests for standing in standings(part, claim)]
        if against is None:
            log.add(*_doubtful_rivals(claim, rivals, tests))
        n_parts = len(every) + len(ranked)
        log.add(verdict_finding(claim, rivals, tests, tallies, n_parts, assumed_higher(chosen)))
    return AuditRecord(
        source=scores.source,
        contents=_contents(scores, parts),
        claim=claim,
        against=None if against is None else tuple(rivals),
        alpha=settings.alpha,
        checked=log.checked(),
        findings=log.sorted_findings(),
        tests=tuple(tests),
        standings=tuple(tallies),
        bounds=bounds_frame(chosen, claim, sizes, settings.alpha),
        notes=(*scores.notes, *(f for f in log.findings if f.code == "direction-assumed")),
        grid=scores._grid,
    )


def _model_named(given: object, what: str, models: Sequence[str], log: AuditLog) -> str:
    """The model of that name; or the only one, such as "Fern (ours)", that has it as a word."""
    name = str(given).strip()
    if name in models:
        return name
    word = re.compile(rf"(?<![\w+-]){re.escape(name)}(?![\w+-])", re.IGNORECASE)
    found = [model for model in models if model.casefold() == name.casefold()] or [
        model for model in models if name and word.search(model)
    ]
    if len(found) > 1:
        raise InputError(f'{what} "{name}" could mean {quoted(found, last="or")}. Name one.')
    if not found:
        raise InputError(
            f'{what} "{name}" must name one of the models, which are '
            f"{quoted(models, limit=30)}.{suggestion(name, models)}"
        )
    log.add(Finding("claimed-model", "info", f'"{name}" was taken to mean "{found[0]}".'))
    return found[0]


def _rivals(
    claim: str | None, against: Sequence[str] | None, models: Sequence[str], log: AuditLog
) -> list[str]:
    """The models named by ``against``, or else all but the claimed one, in the table's order."""
    if against is None:
        return [model for model in models if model != claim]
    if claim is None:
        raise InputError("against= chooses the rivals of a claim. Pass claim= (--claim) too.")
    named = {_model_named(name, "The rival", models, log) for name in against}
    if claim in named or not named:
        raise InputError(f"against= must name one or more models other than {claim}.")
    return [model for model in models if model in named]


def _without_side_metrics(scores: Scores, log: AuditLog) -> Scores:
    """Only the first metric of a log that holds many for each split."""
    if len(scores.metrics) <= _MOST_LOGGED_METRICS or not scores._split_keys():
        return scores
    first = scores.metrics[0]
    message = f'Of the {len(scores.metrics):,} metrics, only the first, "{first}", was audited.'
    log.add(Finding("not-checked", "info", message, "Choose another with metric= (--metric)."))
    return scores._replace(scores._frame[scores._frame["metric"] == first], summaries=None)


def _check_arithmetic(scores: Scores, parts: Sequence[Part], sizes: Sizes, log: AuditLog) -> None:
    for part in parts:
        check_ranges(part, log)
        if part.has("emphasis"):
            check_bold(part.rows, log, direction_known=part.direction_known)
        check_printed_ranks(part, log)
        check_accuracies(part, sizes, log)
    emphasised = [row for part in parts if part.has("emphasis") for row in part.rows]
    check_further_bold(emphasised, log)
    check_underlining(emphasised, log)
    check_inline_gains(parts, log)
    check_summaries(scores, parts, log)
    check_confusion(parts, sizes, log)
    if sizes.n_test is not None and not log.counts["grim"]:
        message = "No score was held against the number of test examples: that needs accuracies."
        are_means = sizes.n_runs is None and any(p.has("spread") and is_accuracy(p) for p in parts)
        advice = "For means of several runs, pass n_runs= (--n-runs)." if are_means else ""
        log.add(Finding("not-checked", "info", message, advice))


def _with_rivals(parts: Sequence[Part], claim: str, log: AuditLog) -> list[Part]:
    """The parts in which the model and some rival have a score."""
    kept, others = [], []
    for part in parts:
        scored = set(part.frame.loc[part.frame["value"].notna(), "model"].unique())
        if claim in scored and len(scored) > 1:
            kept.append(part)
        else:
            others.append(part.title or part.metric)
    if others:
        message = f"{claim} has no score, or no rival, under {quoted(others, limit=3)}."
        table = parts[0].table
        over = " | dataset" if len(table.datasets) > 1 else ""
        advice = _JOIN.format(table.labels[0], over) if table.labels else ""
        log.add(Finding("claim-untested", "warning", message, advice))
    return kept


def _doubtful_rivals(
    claim: str, rivals: Sequence[str], tests: Sequence[ClaimTest]
) -> list[Finding]:
    """Warn if the claim falls short against an oracle, or a variant of the authors' method."""
    checks = [check for test in tests for check in test.checks]
    short = {rival for check in checks for rival in check.obstacles}
    doubtful = [name for name in rivals if is_reference(name) or is_own_variant(name)]
    names = [name for name in doubtful if name in short]
    if not names:
        return []
    message = (
        f"The verdict counts {listing(names, limit=5)} among the rivals of {claim}. A claim that "
        "leaves out reference points and the authors' own variants may fare better."
    )
    advice = "Name the rivals with against=[...] (--against NAME, for each)."
    return [Finding("doubtful-rivals", "warning", message, advice)]


def _contents(scores: Scores, parts: Sequence[Part]) -> str:
    models = count(len(scores.models), "model")
    over = f" on {count(len(scores.datasets), 'dataset')}" if len(scores.datasets) > 1 else ""
    design = f", from {scores.design}" if scores._split_keys() else ""
    varying = [label for label in scores.labels if len({part.keys[label] for part in parts}) > 1]
    split = f", for each {listing(varying)}" if varying else ""
    metrics = (
        "" if scores.metrics == (UNNAMED_METRIC,) else f" ({listing(scores.metrics, limit=5)})"
    )
    return f"scores{metrics} of {models}{over}{design}{split}"
