"""Items can be ranked as datasets are, for the tests, figures and tables that need ranks."""

from dataclasses import replace

from compstat.analysis.compare.engine import compare_data
from compstat.analysis.compare.select import named_rows
from compstat.analysis.procedures import OMNIBUS, PROCEDURES
from compstat.core.design import Design
from compstat.core.records.analyses import ComparisonRecord, Settings
from compstat.core.scores import Scores
from compstat.io.read import read_scores
from compstat.io.tidy.items import are_successes


def for_settings(scores: Scores, settings: Settings) -> Scores:
    """The scores, with items as datasets if the settings ask for what only datasets have."""
    rows = named_rows(settings)
    needs_ranks = settings.missing == "worst" or any(row.suits == ("datasets",) for row in rows)
    of_datasets = [row for row in (*PROCEDURES, *OMNIBUS) if "datasets" in row.suits]
    if settings.test == "auto" and settings.options and not are_successes(scores._frame["value"]):
        needs_ranks |= any(name in row.options for row in of_datasets for name in settings.options)
    return _as_datasets(scores) if needs_ranks and _can_be_ranked(scores) else scores


def with_ranks(record: ComparisonRecord) -> ComparisonRecord:
    """A comparison of items by the same tests, with the models in the order of their mean ranks."""
    if not (isinstance(record.data, Scores) and _can_be_ranked(record.data)):
        return record
    settings = replace(record.settings, omnibus="none")
    return compare_data(_as_datasets(record.data), settings, better=record.better)


def _can_be_ranked(scores: Scores) -> bool:
    design = scores.design
    return design.scheme.per_item and not design.grouped and len(scores.datasets) == 1


def _as_datasets(scores: Scores) -> Scores:
    return read_scores(scores, design=Design("datasets"))
