"""The record of an audit, from which its report and its figure are rendered."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import pandas as pd

from compstat.core.display.numbers import number
from compstat.core.display.text import listing
from compstat.core.errors import Note
from compstat.core.validation import Better

Verdict: TypeAlias = Literal["supported", "fragile", "unsupported"]
VERDICTS: tuple[Verdict, ...] = ("unsupported", "fragile", "supported")  # weakest first
_MOST_NAMED = 5
_ARITHMETIC = ("inconsistent-", "impossible-", "bold-", "underline-", "out-of-", "mixed-")
# The names and titles of the checks that every kind of table has.
MAIN = ("main", "Main analysis")
ROUNDING = ("rounding", "Least favourable rounding")

FINDING_COLUMNS = ("code", "severity", "model", "dataset", "metric", "cell", "message", "request")
CHECK_COLUMNS = ("part", "check", "rival", "pvalue_adj", "beaten", "detail")
# `difference` is the claimed model's mean score minus the rival's; the estimate has that sign too.
RIVAL_COLUMNS = (
    "rival",
    "difference",
    "estimand",
    "estimate",
    "conf_low",
    "conf_high",
    "wins",
    "ties",
    "losses",
    "pvalue",
    "pvalue_adj",
    "beaten",
)
# `reading` is "sd", "se" or "mcnemar". The interval is that for independent results.
BOUND_COLUMNS = (
    "part",
    "dataset",
    "model",
    "rival",
    "reading",
    "n",
    "difference",
    "conf_low",
    "conf_high",
    "p_low",
    "p_independent",
    "p_high",
)


@dataclass(frozen=True)
class Finding(Note):
    """A note of an audit. An error is a number that is inconsistent with others in the table.

    Attributes
    ----------
    request
        What to ask the authors for, as a whole sentence.
    model, dataset, metric, cell
        Whom it concerns, and the place in the file. None where that does not apply.
    """

    request: str = ""
    model: str | None = None
    dataset: str | None = None
    metric: str | None = None
    cell: str | None = None

    @property
    def is_inconsistency(self) -> bool:
        """Whether it is about the table's arithmetic. As a warning, there may be an explanation."""
        return self.code.startswith(_ARITHMETIC)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One rival under one check. Of a check with many variants, the least favourable."""

    pvalue: float
    pvalue_adj: float
    passes: bool  # significant without adjustment, and in the claimed model's favour
    beaten: bool  # every rival passes, or this one does after adjustment
    detail: str = ""  # which variant that was: "without voting"
    behind: bool = False  # significant after adjustment, and in the rival's favour


@dataclass(frozen=True)
class Standing:
    """The claimed model against one rival, over the datasets that they share."""

    part: str
    rival: str
    wins: int
    ties: int
    losses: int
    gain: float  # the mean lead, positive if the claimed model is the better
    relative: bool  # the gain is the median lead, in percent of the rival's score

    @property
    def gain_text(self) -> str:
        """Such as "+1.25", or "−3.1%"."""
        sign = "−" if self.gain < 0 else "+"
        return (
            f"{sign if self.gain else ''}{number(abs(self.gain), 3)}{'%' if self.relative else ''}"
        )


@dataclass(frozen=True)
class Check:
    """The main analysis, or one alternative to it."""

    name: str
    title: str
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)
    skipped: str = ""  # why it does not apply; there are no outcomes then
    untestable: tuple[str, ...] = ()  # rivals against which no result could pass; no outcomes

    @property
    def unbeaten(self) -> tuple[str, ...]:
        """The rivals that the claimed model does not beat under this check."""
        return tuple(rival for rival, outcome in self.outcomes.items() if not outcome.beaten)

    @property
    def obstacles(self) -> tuple[str, ...]:
        """The rivals against which the test fails even without adjustment."""
        return tuple(rival for rival, outcome in self.outcomes.items() if not outcome.passes)


@dataclass(frozen=True, eq=False, kw_only=True)
class ClaimTest:
    """The claim, tested in one part of the table: one metric, one value of each label column."""

    part: str  # its title, empty if the table has no other part
    model: str
    metric: str
    better: Better
    analysis: str  # a sentence on what the main analysis was
    rivals: pd.DataFrame  # RIVAL_COLUMNS, in the input's order
    checks: tuple[Check, ...]  # the main analysis first
    on_mean_ranks: bool = False  # the estimates are differences of mean ranks
    signs_only: bool = False  # the estimates are shares of wins
    untestable: tuple[str, ...] = ()  # rivals against which no result could be significant

    @property
    def testable(self) -> bool:
        """Whether some result could have been significant."""
        return len(self.untestable) < len(self.rivals)

    @property
    def leading(self) -> tuple[str, ...]:
        """The untestable rivals that are ahead: no test is needed to doubt the claim on them."""
        rows = self._rivals_ahead()
        return tuple(rows.loc[rows["rival"].isin(self.untestable), "rival"])

    def _rivals_ahead(self) -> pd.DataFrame:
        """The rivals with more wins than losses; if those are unknown, with the better score."""
        rows = self.rivals
        gains = rows["difference"] if self.better == "higher" else -rows["difference"]
        return rows[(rows["wins"] - rows["losses"]).fillna(gains) < 0]

    @property
    def verdict(self) -> Verdict:
        """Supported if all testable rivals are beaten in every check; fragile if in the first."""
        if self.checks[0].unbeaten or self.leading:
            return "unsupported"
        return "fragile" if any(check.unbeaten for check in self.checks) else "supported"

    @property
    def conclusion(self) -> str:
        """The verdict in a few sentences."""
        if not self.testable:
            return "There are too few datasets to test."
        text = self._shortfall() if self.checks[0].unbeaten else self._success()
        if self.untestable:
            names = listing(self.untestable, last="or", limit=_MOST_NAMED)
            text += f" The table gives too little to test it against {names}."
        if self.leading:
            text += (
                f" On the scores given, it is behind {listing(self.leading, limit=_MOST_NAMED)}."
            )
        return text

    def _rivals(self) -> str:
        return (
            f"{len(self.checks[0].outcomes):,} {'testable rivals' if self.untestable else 'rivals'}"
        )

    def _success(self) -> str:
        main, *alternatives = self.checks
        whom = f"each of its {self._rivals()}" if len(main.outcomes) > 1 else listing(main.outcomes)
        lead = f"{self.model} is significantly better than {whom} in the main analysis"
        if failed := [f'"{check.title}"' for check in alternatives if check.unbeaten]:
            return f"{lead}, but not under {listing(failed, last='or')}."
        if any(check.untestable for check in alternatives):
            return f"{lead}, and no alternative that has enough data disagrees."
        return f"{lead} and under every alternative that applies."

    def _shortfall(self) -> str:
        main = self.checks[0]
        rivals, beaten = len(main.outcomes), len(main.outcomes) - len(main.unbeaten)
        whom = listing(main.obstacles, last="or", limit=_MOST_NAMED)
        if len(main.obstacles) == rivals > _MOST_NAMED:
            whom = f"any of its {self._rivals()}"
        text = f"{self.model} is not shown to be significantly better than {whom}."
        if (others := rivals - len(main.obstacles)) > beaten:
            text += (
                f" The test is significant against {others:,} of its {self._rivals()}, and against "
                f"{beaten or 'none'} after adjustment."
            )
        elif beaten:
            text += f" It is significantly better than {beaten:,} of its {self._rivals()}."
        return text + self._losses()

    def _losses(self) -> str:
        """A sentence on the rivals that are ahead, if any is."""
        main = self.checks[0]
        if better := [rival for rival, outcome in main.outcomes.items() if outcome.behind]:
            return f" It is significantly worse than {listing(better, limit=_MOST_NAMED)}."
        rows = self._rivals_ahead()
        rows = rows[rows["rival"].isin(main.outcomes)].sort_values("pvalue", kind="stable")
        if rows.empty:
            return ""
        first, text = rows.iloc[0], f" It is behind {listing(rows['rival'], limit=_MOST_NAMED)}"
        if pd.isna(first["wins"]):
            return f"{text}."
        against = f"; against {first['rival']}" if len(rows) > 1 else ":"
        unadjusted = ", without adjustment" if len(main.outcomes) > 1 else ""
        return (
            f"{text}{against} it wins {first['wins']:,.0f} and loses {first['losses']:,.0f} "
            f"(p = {number(first['pvalue'], 2)}{unadjusted})."
        )


def weakest(tests: Iterable[ClaimTest]) -> Verdict:
    """The verdict on several parts together. A claim that no part can test is unsupported."""
    verdicts = (test.verdict for test in tests if test.testable or test.leading)
    return min(verdicts, key=VERDICTS.index, default="unsupported")


@dataclass(frozen=True, eq=False, kw_only=True)
class AuditRecord:
    """Everything that `compstat.audit` found. Renderers must not change its frames."""

    source: str | None
    contents: str  # what the table holds: "scores of 4 models on 14 datasets"
    claim: str | None
    against: tuple[str, ...] | None  # the rivals, if they were chosen
    alpha: float
    checked: tuple[str, ...]  # a sentence for each kind of check that was made
    findings: tuple[Finding, ...]  # errors first
    tests: tuple[ClaimTest, ...]
    standings: tuple[Standing, ...]
    bounds: pd.DataFrame  # BOUND_COLUMNS: what summaries alone allow p to be, unadjusted
    notes: tuple[Note, ...]  # how the input was understood
    grid: pd.DataFrame | None  # the printed table, with the address and role of each row and column

    @property
    def testable(self) -> bool | None:
        """Whether some result could have supported the claim, or None without a claim."""
        return None if self.claim is None else any(test.testable for test in self.tests)

    @property
    def verdict(self) -> Verdict | None:
        """The weakest verdict of any part, or None without a claim."""
        return None if self.claim is None else weakest(self.tests)

    @property
    def requests(self) -> tuple[str, ...]:
        """What to ask the authors for, each once."""
        return tuple(dict.fromkeys(f.request for f in self.findings if f.request))

    @property
    def hints(self) -> tuple[str, ...]:
        """What the reviewer could pass to learn more. It is no part of the report."""
        return tuple(dict.fromkeys(f.advice for f in self.findings if f.advice))

    def rivals_frame(self) -> pd.DataFrame:
        """The main analysis: one row for each part and rival."""
        frames = [test.rivals.assign(part=test.part) for test in self.tests]
        joined = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()
        return joined.reindex(columns=["part", *RIVAL_COLUMNS])

    def findings_frame(self) -> pd.DataFrame:
        """One row a finding."""
        rows = [[getattr(finding, name) for name in FINDING_COLUMNS] for finding in self.findings]
        return pd.DataFrame(rows, columns=list(FINDING_COLUMNS))

    def checks_frame(self) -> pd.DataFrame:
        """One row for each part, check and rival."""
        rows = [
            (test.part, check.name, rival, outcome.pvalue_adj, outcome.beaten, outcome.detail)
            for test in self.tests
            for check in test.checks
            for rival, outcome in check.outcomes.items()
        ]
        return pd.DataFrame(rows, columns=list(CHECK_COLUMNS))
