"""The fixed list of alternatives to the main analysis. docs/reviewers.md describes each."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from compstat.analysis.audit.claims.contests import LAST_DIGIT
from compstat.analysis.audit.claims.decision import GATED, datasets_needed, decide
from compstat.analysis.compare.pairs import Analysis
from compstat.analysis.compare.select import choose_procedure
from compstat.analysis.pairing import score_sample
from compstat.analysis.procedures import PROCEDURES
from compstat.analysis.samples import ScoreSample
from compstat.core.display.progress import tracked
from compstat.core.errors import InputError
from compstat.core.records.analyses import MissingPolicy
from compstat.core.records.audit import ROUNDING, Check, Outcome
from compstat.core.validation import FloatArray, IntArray
from compstat.stats.paired.sign import sign_batch
from compstat.stats.paired.wilcoxon import signed_ranks
from compstat.stats.validation import differences

Outcomes = dict[str, Outcome]
Claim = Analysis[ScoreSample]  # whose control is the claimed model

_NEEDS_DATASETS = "there is one dataset"
_NEEDS_RIVALS = "there is one rival"
_TOO_FEW_LEFT = "too few complete rows are left"
_POLICIES: dict[MissingPolicy, str] = {
    "available": "with the available cells",
    "drop-datasets": "with complete rows only",
    "worst": "with missing cells ranked last",
}
# Just under half a unit, since a value that printed as the greater was the greater.
_SHIFT = 0.499
_MOST_LEFT_OUT = 500
# These can need more datasets or runs than the main test does.
_MAY_LACK_POWER = ("sign", "permutation", "rank-z", "without-a-dataset", "without-a-rival")


def rivals_of(claim: Claim) -> list[str]:
    """The models other than the claimed one, in the input's order."""
    sample = claim.whole if leaves_too_little(claim) else claim.sample
    return [name for name in sample.given_models if name != claim.settings.control]


def untestable_rivals(claim: Claim) -> list[str]:
    """Those that share too few datasets with the claimed model for any result to be significant."""
    if not claim.whole.scheme.ranked:
        return []
    sample = claim.whole if claim.settings.missing == "available" else claim.sample
    known = sample.as_given(sample.values).notna()
    shared = known[known[claim.settings.control]].sum()
    needed = datasets_needed(claim.settings.alpha)
    return [rival for rival in rivals_of(claim) if shared[rival] < needed]


def with_usable_policy(claim: Claim) -> Claim:
    """Change the policy on missing cells if the test cannot work with it."""
    able, missing = choose_procedure(claim.whole, claim.settings).missing, claim.settings.missing
    if missing in ("worst", "available") and missing not in able:
        return claim.using(missing=able[0] if able else "drop-datasets")
    return claim


def leaves_too_little(claim: Claim) -> bool:
    """Whether the policy refuses these missing cells."""
    try:
        return not claim.sample.values.size
    except InputError:
        return True


def has_gaps(claim: Claim) -> bool:
    """Whether a paired score is missing."""
    return claim.whole.scheme.paired and claim.whole.has_holes


def outcomes_of(claim: Claim, detail: str = "") -> Outcomes:
    """The claimed model against each rival, under the analysis's own test."""
    verdicts, alpha = claim.verdicts, claim.settings.alpha
    pairs = verdicts.frame
    # In each pair the rival comes first.
    leads = claim.tested.result.direction * (-1 if claim.whole.better == "higher" else 1)
    if verdicts.gated:
        leads, detail = np.zeros(len(pairs)), detail or GATED
    rivals, adjusted = list(pairs["model_a"]), pairs["pvalue_adj"]
    return decide(rivals, pairs["pvalue"], leads, alpha, adjusted=adjusted, detail=detail)


def alternatives(claim: Claim, main: Check) -> list[Check]:
    """Every alternative, in the documented order. One that does not apply says why."""
    checks = []
    for name, title, run in _ALTERNATIVES:
        found = run(claim)
        if isinstance(found, str):
            checks.append(Check(name, title, skipped=found))
            continue
        check = Check(name, title, found)
        if name in _MAY_LACK_POWER and check.obstacles and not main.obstacles:
            check = _within_reach(check, run(_winning_everywhere(claim)))
        checks.append(check)
    return checks


def _winning_everywhere(claim: Claim) -> Claim:
    """The claim if the model were ahead of all rivals on every dataset."""
    whole = claim.whole
    beyond = 2 * np.nanmax(np.abs(whole.observed)) + 1
    values = whole.values.copy()
    own = whole.models.index(str(claim.settings.control))
    values[:, own] = beyond if whole.better == "higher" else -beyond
    return replace(claim, whole=replace(whole, values=values))


def _within_reach(check: Check, at_best: Outcomes | str) -> Check:
    """The check less the rivals against which no scores of the model could have passed it."""
    if isinstance(at_best, str):
        return check
    untestable = tuple(rival for rival in check.obstacles if not at_best[rival].passes)
    kept = {rival: found for rival, found in check.outcomes.items() if rival not in untestable}
    if all(found.passes for found in kept.values()):
        kept = {rival: replace(found, beaten=True) for rival, found in kept.items()}
    skipped = "" if kept else "no result could have been significant"
    return replace(check, outcomes=kept, skipped=skipped, untestable=untestable)


def least_favourable(variants: Iterable[Mapping[str, Outcome]]) -> Outcomes:
    """For each rival, its outcome in the variant that is worst for the claim."""
    worst: Outcomes = {}
    for variant in variants:
        for rival, outcome in variant.items():
            worst[rival] = max(worst.get(rival, outcome), outcome, key=_weakness)
    return worst


def _weakness(outcome: Outcome) -> tuple[bool, bool, float, float]:
    return not outcome.passes, not outcome.beaten, outcome.pvalue, outcome.pvalue_adj


def _is_moot(other: Claim, claim: Claim) -> bool:
    """Whether another policy on missing cells leaves too little, and so shows nothing."""
    return leaves_too_little(other) or len(untestable_rivals(other)) > len(untestable_rivals(claim))


def _with_test(claim: Claim, test: str) -> Claim:
    omnibus = "auto" if test == "rank-z" else "none"  # Demšar's procedure starts with Friedman's
    return with_usable_policy(claim.using(test=test, omnibus=omnibus))


def _other_test(test: str, claim: Claim) -> Outcomes | str:
    named = (row for row in PROCEDURES if row.method.name == test)
    if not any(row.is_for(claim.sample) for row in named):
        return _NEEDS_DATASETS
    if test == "sign" and claim.whole.scheme.per_item:
        return "the claim is about the mean over items"
    if claim.settings.test == "sign" and test != "rank-z":
        return "the datasets have different metrics"
    other = _with_test(claim, test)
    if other.settings.missing == claim.settings.missing or not has_gaps(claim):
        return outcomes_of(other)
    if _is_moot(other, claim):
        return _TOO_FEW_LEFT
    return outcomes_of(other, _POLICIES[other.settings.missing])


def _bonferroni(claim: Claim) -> Outcomes | str:
    if len(rivals_of(claim)) == 1:
        return _NEEDS_RIVALS
    return outcomes_of(claim.using(adjust="bonferroni"))


def _rounding(claim: Claim) -> Outcomes | str:
    """Move every score as far against the claim as its last digit allows."""
    scores, better = claim.whole.data, claim.whole.better
    frame = scores.tidy()
    if LAST_DIGIT not in frame or frame[LAST_DIGIT].isna().all():
        return "the scores are not rounded"
    is_lowered = (frame["model"] == claim.settings.control) == (better == "higher")
    shift = np.where(is_lowered, -_SHIFT, _SHIFT) * frame[LAST_DIGIT].fillna(0)
    moved = scores._replace(frame.assign(value=frame["value"] + shift))
    return outcomes_of(replace(claim, whole=score_sample(moved, better=better)))


def _other_policies(claim: Claim) -> Outcomes | str:
    if not has_gaps(claim):
        return "no cell is missing"
    able = ("drop-datasets", *claim.choice.procedure.missing)
    names = [name for name in _POLICIES if name in able and name != claim.settings.missing]
    if not names:
        return "this test has no other policy"
    others = {_POLICIES[name]: claim.using(missing=name) for name in names}
    variants = (outcomes_of(c, detail) for detail, c in others.items() if not _is_moot(c, claim))
    return least_favourable(variants) or _TOO_FEW_LEFT


def _without_each_dataset(claim: Claim) -> Outcomes | str:
    if not claim.whole.scheme.ranked:
        return _NEEDS_DATASETS
    sample, rivals = claim.sample, rivals_of(claim)
    columns = sample.values.T[
        [sample.models.index(name) for name in (str(claim.settings.control), *rivals)]
    ]
    leads = differences(columns[0], columns[1:]) * (1 if claim.whole.better == "higher" else -1)
    left_out = _worth_leaving_out(leads)
    retested = [_retested(claim, lead, left_out) for lead in tracked(leads, "rivals")]
    pvalues, ahead = np.array(retested).T.swapaxes(0, 1)
    names = sample.keys["dataset"].to_numpy()[left_out]
    variants = [
        decide(rivals, p, lead, claim.settings.alpha, detail=f"without {name}")
        for name, p, lead in zip(names, pvalues, ahead, strict=True)
    ]
    worst = least_favourable(variants)
    for rival, outcome in worst.items():
        if (others := sum(not variant[rival].passes for variant in variants) - 1) > 0:
            more = "one other" if others == 1 else f"any one of {others:,} more"
            worst[rival] = replace(outcome, detail=f"{outcome.detail}, or {more}")
    return worst


def _retested(claim: Claim, lead: FloatArray, left_out: IntArray) -> tuple[FloatArray, FloatArray]:
    """One rival's p-value and direction without each dataset, in one batch."""
    # Datasets with the same difference leave the same test behind.
    _, first, same = np.unique(lead[left_out], return_index=True, return_inverse=True)
    rest = np.tile(lead, (len(first), 1))
    rest[np.arange(len(first)), left_out[first]] = np.nan
    if claim.settings.test == "sign":
        signs = sign_batch(rest, zeros="drop", alternative="two-sided", alpha=claim.settings.alpha)
        return signs.pvalue[same], np.nansum(np.sign(rest), axis=1)[same]
    options = {name: claim.choice.procedure.options[name] for name in ("zeros", "method")}
    ranks = signed_ranks(rest, alternative="two-sided", **options)
    return ranks.pvalue[same], (ranks.w_plus - ranks.w_minus)[same]


def _worth_leaving_out(leads: FloatArray) -> IntArray:
    """All datasets; of very many, those on which some rival is beaten by the most."""
    if leads.shape[1] <= _MOST_LEFT_OUT:
        return np.arange(leads.shape[1])
    return np.unique(np.argmax(np.where(np.isnan(leads), -np.inf, leads), axis=1))


def _without_each_rival(claim: Claim) -> Outcomes | str:
    """The worst outcomes of the test on mean ranks when one rival is left out.

    On mean ranks: a test of one pair at a time only gets easier with a rival fewer.
    """
    if not claim.whole.scheme.ranked:
        return _NEEDS_DATASETS
    if len(rivals_of(claim)) == 1:
        return _NEEDS_RIVALS
    ranked = _with_test(claim, "rank-z")
    sample = ranked.sample
    worst = least_favourable(
        outcomes_of(replace(ranked, whole=sample.without(models=[name])), f"without {name}")
        for name in sample.models
        if name != claim.settings.control
    )
    return {rival: worst[rival] for rival in rivals_of(claim)}


_ALTERNATIVES: tuple[tuple[str, str, Callable[[Claim], Outcomes | str]], ...] = (
    ("sign", "Sign test", partial(_other_test, "sign")),
    ("permutation", "Permutation test", partial(_other_test, "permutation")),
    ("rank-z", "Rank z", partial(_other_test, "rank-z")),
    ("bonferroni", "Bonferroni in place of Holm", _bonferroni),
    (*ROUNDING, _rounding),
    ("missing-cells", "Other missing-cell policies", _other_policies),
    ("without-a-dataset", "Leaving out a dataset", _without_each_dataset),
    ("without-a-rival", "Leaving out a rival", _without_each_rival),
)
