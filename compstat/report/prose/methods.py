"""How a comparison was tested, topic by topic."""

from collections.abc import Iterator

from compstat.core.display.numbers import number
from compstat.core.display.text import count
from compstat.core.records.analyses import ComparisonRecord
from compstat.report.prose.detail import details_of, extra, introduced
from compstat.report.prose.merging import OpenEnded
from compstat.report.text.markup import cite, formula
from compstat.report.text.wording import (
    alpha_of,
    alternative_of,
    has_intervals,
    interval_kind,
    interval_level,
    is_two_sided,
    margin_of,
    short_estimand,
    spelled,
)

_P = formula("p")


def _ranking(record: ComparisonRecord) -> Iterator[str]:
    if not record.scheme.ranked:
        return
    unit = record.unit_name
    if record.design.scheme.resampled:
        each = "For ranks and means, each" if record.test.name == "bayes-hierarchical" else "Each"
        yield extra(f"{each} model's scores were averaged within each {unit}.")
        if record.design.scheme.independent:  # they could have been taken as fixed
            yield f"Each {unit} was one observation, taken as a sample of others like it."
    if not record.missing.count:
        yield extra("No score was missing.")
    yield extra(f"Within each {unit}, tied models received their average rank.")


def _tests(record: ComparisonRecord) -> Iterator[str | OpenEnded]:
    omnibus, steps = record.omnibus_method, []
    if record.on_mean_ranks:
        steps.append(f"ranked the models on each {record.unit_name}")
    if omnibus is not None:
        comma = extra(",") if omnibus.rationale and not steps else ""
        steps.append(f"tested for any difference with {introduced(omnibus)}{comma}")
    joint = ", and " if len(steps) > 1 else " and "
    stem = (
        f"We {', '.join(steps)}{joint if steps else ''}{_pairs(record, is_last=bool(steps))} with"
    )
    yield OpenEnded(stem, introduced(record.test))
    yield from details_of(omnibus)
    yield from details_of(record.test)
    if record.ideal is not None:
        yield (
            f"One model counted as closer to the ideal of {record.ideal:g} only if it differed "
            "both from the other model and from that model's mirror image about the ideal, and "
            f"the larger of the two {formula('p')}-values was reported{cite(['berger1982'])}."
        )
    if record.on_mean_ranks:
        source = cite(["benavoli2016"])
        yield extra(f"A verdict on mean ranks depends on which other models take part{source}.")
    if record.on_mean_ranks and record.omnibus is not None and not record.settings.pairs:
        yield extra("A pair was called significant only if the omnibus test rejected.")
    if record.n_resamples and record.random and not record.test.states_draws:
        kind = "posterior draw" if record.bayesian else "random resample"
        each = "Each" if len(record.pairs) > 1 else "The"
        yield f"{each} comparison used {count(record.n_resamples, kind)}."


def _pairs(record: ComparisonRecord, *, is_last: bool) -> str:
    """Which pairs, after a verb that the step or sentence before has not used."""
    verb = "compared" if is_last else "assessed" if record.bayesian else "tested"
    if len(record.models) == 2:
        return f"{'assessed' if record.bayesian else 'tested'} the difference"
    if planned := record.settings.pairs:
        return f"{verb} {spelled(len(planned), 'planned pair')}"
    if record.settings.control is not None:
        return f"{verb} each model against the control, {record.settings.control},"
    return f"{verb} all{extra(f' {len(record.pairs):,}')} pairs"


def _decisions(record: ComparisonRecord) -> Iterator[str]:
    several, comparisons = record.family_size > 1, spelled(record.family_size, "comparison")
    if record.bayesian:
        threshold = number(1 - record.settings.alpha, 6)
        unadjusted = ", without adjustment for the number of pairs" if several else ""
        yield f"A conclusion required a posterior probability of at least {threshold}{unadjusted}."
        return
    side = "two-sided" if is_two_sided(record) else "one-sided"
    sentence = f"Tests were {side} at {alpha_of(record)}"
    if not is_two_sided(record):
        sentence += f" (the alternative being that {alternative_of(record)})"
    if record.adjustment is not None:
        # The number of pairs follows from the sentence before; that of a wider family does not.
        size = f" for {comparisons}"
        size = size if record.family_size > len(record.pairs) else extra(size)
        sentence += f", with {_P}-values adjusted{size} by {introduced(record.adjustment)}"
    elif several and record.controls_family:
        sentence += extra(f", and allow for the {comparisons} without further adjustment")
    elif several:
        sentence += f", and {_P}-values were not adjusted for the {comparisons}"
    yield f"{sentence}."
    yield from details_of(record.adjustment)


def _margin(record: ComparisonRecord) -> Iterator[str]:
    if not record.settings.rope:
        return
    if record.equivalence is None:
        yield (
            f'The region of practical equivalence was {margin_of(record)}, so "better" means '
            "better by more than that."
        )
    else:
        yield (
            f"Equivalence within {margin_of(record)} was tested with "
            f"{introduced(record.equivalence)}."
        )
        yield from details_of(record.equivalence)


def _effects(record: ComparisonRecord) -> Iterator[str | OpenEnded]:
    estimand, kind = short_estimand(record), f"{interval_level(record)} {interval_kind(record)}"
    effect = f"the {estimand} with its {kind}"
    if not has_intervals(record.pairs):
        effect = f"the {estimand} without an interval"
    elif record.family_size > 1:
        scope = "simultaneous " if record.controls_family else "unadjusted "
        effect = f"each {estimand} with its {'' if record.bayesian else scope}{kind}"
    own = introduced(record.summary_method)
    if not has_intervals(record.summary):
        yield f"We report {effect}."
        return
    if record.scheme.ranked:  # only the full results quote the models' own intervals
        yield f"We report {effect}{extra(f', and mean scores with {own}')}."
    else:
        yield OpenEnded(f"We report {effect}, and scores with", own)
    yield from details_of(record.summary_method)


# Each gives sentences in turn. Several analyses are merged topic by topic.
OF_TESTS = (_ranking, _tests, _decisions)
OF_EFFECTS = (_margin, _effects)
