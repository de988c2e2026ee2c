"""The finding that states the verdict."""

from collections import Counter
from collections.abc import Sequence

from compstat.core.display.text import count, listing
from compstat.core.errors import Severity
from compstat.core.records.audit import VERDICTS, ClaimTest, Finding, Standing, weakest
from compstat.metrics.direction import values_phrase

_MOST_PARTS_NAMED = 3
_MOST_RIVALS_NAMED = 5
_REQUESTS = {
    "fragile": "Please say which analysis the claim rests on, and that it depends on that choice.",
    "unsupported": "Please say which test supports the claim, or word it for what the table shows.",
}


def verdict_finding(
    claim: str,
    rivals: Sequence[str],
    tests: Sequence[ClaimTest],
    standings: Sequence[Standing],
    n_parts: int,
    assumed_higher: Sequence[str],
) -> Finding:
    """The verdict on all parts together. Nothing shows the direction of ``assumed_higher``."""
    verdict = weakest(tests)
    if any(test.testable for test in tests):
        message = _tested(tests, n_parts)
    elif standings:
        message = f"Too few datasets to test. {_wins(claim, standings)} {_gains(standings)}"
    else:
        message = f"The table gives too little to test whether {claim} is significantly better."
    if standings and (unmet := _unmet(rivals, tests, standings)):
        names = listing(unmet, last="or", limit=_MOST_RIVALS_NAMED)
        message += f" {claim} could not be compared with {names} on any dataset."
    if assumed_higher and (tests or standings):
        what = values_phrase(assumed_higher)
        message += f" This assumes that higher {what} are better, which the table does not say."
    severity: Severity = "info" if verdict == "supported" else "warning"
    request = _REQUESTS.get(verdict, "") if tests else ""
    return Finding(f"claim-{verdict}", severity, message, request=request, model=claim)


def _unmet(
    rivals: Sequence[str], tests: Sequence[ClaimTest], standings: Sequence[Standing]
) -> list[str]:
    """The rivals that neither the wins nor the conclusion of a test account for."""
    met = {standing.rival for standing in standings}
    met.update(rival for test in tests if test.testable for rival in test.rivals["rival"])
    return [rival for rival in rivals if rival not in met]


def _tested(tests: Sequence[ClaimTest], n_parts: int) -> str:
    tested = [test for test in tests if test.testable]
    if len(tested) == 1:
        (test,) = tested
        message = f"{test.part}: {test.conclusion}" if test.part else test.conclusion
    else:
        counts = Counter(test.verdict for test in tested)
        tally = [
            f"{verdict} in {counts[verdict]:,}" for verdict in VERDICTS[::-1] if counts[verdict]
        ]
        outcome = listing(tally) if len(tally) > 1 else f"{tested[0].verdict} in each"
        message = f"The claim was tested in {len(tested):,} parts of the table, and is {outcome}."
        worst = [test for test in tested if test.verdict == weakest(tested)]
        if len(tally) > 1 and len(worst) > 1:
            parts = listing((test.part for test in worst), limit=_MOST_PARTS_NAMED)
            message += f" It is weakest under {parts}."
        if worst[0].verdict != "supported":
            message += f" Under {worst[0].part}, {worst[0].conclusion}"
    if n_parts > len(tested):
        message += f" It could not be tested in {count(n_parts - len(tested), 'other part')}."
    if behind := [test.part for test in tests if test.leading and not test.testable]:
        message += f" Under {listing(behind, limit=_MOST_PARTS_NAMED)}, a rival is ahead."
    return message


def _wins(claim: str, standings: Sequence[Standing]) -> str:
    wins, ties = sum(s.wins for s in standings), sum(s.ties for s in standings)
    total = wins + ties + sum(s.losses for s in standings)
    rivals = list(dict.fromkeys(standing.rival for standing in standings))
    whom = rivals[0] if len(rivals) == 1 else f"its {len(rivals):,} rivals"
    tied = f", and ties {ties:,}" if ties else ""
    return f"{claim} wins {wins:,} of {count(total, 'comparison')} with {whom}{tied}."


def _gains(standings: Sequence[Standing]) -> str:
    """The least and the greatest gain in each part."""
    parts: dict[str, list[Standing]] = {}
    for standing in sorted(standings, key=lambda standing: standing.gain):
        parts.setdefault(standing.part, []).append(standing)
    phrases = []
    for part in list(dict.fromkeys(standing.part for standing in standings))[:_MOST_PARTS_NAMED]:
        least, most = (f"{s.gain_text} over {s.rival}" for s in (parts[part][0], parts[part][-1]))
        sizes = least if len(parts[part]) == 1 else f"from {least} to {most}"
        phrases.append(f"{sizes} ({part})" if part else sizes)
    if len(parts) > len(phrases):
        phrases[-1] += f", leaving aside {count(len(parts) - len(phrases), 'more part')}"
    if standings[0].relative:
        return f"Its median relative gain is {'; '.join(phrases)}."
    is_mean = any(s.wins + s.ties + s.losses > 1 for s in standings)
    return f"Its {'mean gain' if is_mean else 'gain'} is {'; '.join(phrases)}."
