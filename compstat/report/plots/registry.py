"""The table of all figures: what each is drawn of, how, and with what caption."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from matplotlib.axes import Axes

from compstat.analysis.diagnostics import clinical, curves
from compstat.analysis.searches import is_search
from compstat.core.display.text import printable, quoted
from compstat.core.errors import InputError
from compstat.core.predictions import Predictions
from compstat.core.records import analyses as records
from compstat.core.records.audit import AuditRecord
from compstat.core.records.charts import Chart
from compstat.core.records.several import ResultsRecord
from compstat.core.run import RunRecord
from compstat.core.validation import check_choice, check_options, keywords_of
from compstat.report.plots import (
    audit,
    diagnostics,
    estimates,
    panels,
    predictions,
    searches,
    subgroups,
    tuning,
)
from compstat.report.plots.canvas.layout import Names
from compstat.report.plots.canvas.style import Width, set_caption
from compstat.report.plots.cd.draw import DiagramOptions, diagram_caption, plot_diagram
from compstat.report.plots.comparison import (
    datasets,
    intervals,
    leaderboard,
    matrices,
    pareto,
    posteriors,
)
from compstat.report.tables.leaderboard import has_leaderboard
from compstat.report.text.wording import is_two_sided


@dataclass(frozen=True)
class Need:
    """What a record must hold for a figure to apply, in words and as a test."""

    what: str
    met: Callable[[Any], bool]


@dataclass(frozen=True)
class Display:
    """One kind of figure. Its options are the keyword-only parameters of its functions."""

    draw: Callable[..., Axes]  # draw(record, ax, width, **options) returns the first axes
    caption: Callable[..., str] | None = None
    need: Need | None = None
    passes_to: Callable[..., object] | None = None  # what `draw` hands further options to
    single_panel: str | None = None  # the default in its place, lest the user's axes be split

    @property
    def options(self) -> list[str]:
        """The names of its options."""
        return keywords_of(self.draw) + (keywords_of(self.passes_to) if self.passes_to else [])


@dataclass(frozen=True)
class Gallery:
    """The figures of one type of record, by kind."""

    displays: Mapping[str, Display]
    default: Callable[[Any], str | None] = lambda record: None  # None: the first that applies
    select: Callable[..., Any] = lambda record: record  # its options suit every kind


def _comparison_default(record: records.ComparisonRecord) -> str | None:
    if has_leaderboard(record):
        return "leaderboard"
    if not record.posteriors or len(record.pairs) > 1:
        return None
    return "simplex" if posteriors.is_sampled(record) and record.settings.rope else "posterior"


def _is_rankable(record: records.ComparisonRecord) -> bool:
    all_pairs = record.settings.all_pairs and is_two_sided(record)
    return all_pairs or record.values is not None or record.scheme.stratified


def _chart(build: Callable[..., Chart]) -> Display:
    return Display(partial(predictions.plot_chart, build), passes_to=build)


def _average(space: curves.Space) -> Display:
    return Display(partial(predictions.plot_average, space), passes_to=curves.curve_chart)


_DATASETS = Need(
    "scores on several datasets, taken as a sample", lambda record: record.ranks is not None
)
_GROUPS = Need(
    f"{_DATASETS.what}, and no pairs=, since its bars speak of every pair",
    lambda record: _DATASETS.met(record) and record.settings.pairs is None,
)
_RANKABLE = Need("two-sided tests of all pairs", _is_rankable)
_BAYESIAN = Need("a Bayesian test", lambda record: bool(record.posteriors))
_SAMPLED = Need("a Bayesian test over several datasets", posteriors.is_sampled)

_OF_COMPARISONS = {
    "cd": Display(plot_diagram, diagram_caption, _GROUPS, passes_to=DiagramOptions),
    "intervals": Display(
        intervals.plot_intervals, intervals.intervals_caption, single_panel="differences"
    ),
    "models": Display(intervals.plot_models, intervals.models_caption),
    "differences": Display(intervals.plot_differences, intervals.differences_caption),
    "heatmap": Display(matrices.plot_heatmap, matrices.heatmap_caption),
    "matrix": Display(matrices.plot_matrix, matrices.matrix_caption, _DATASETS),
    "scatter": Display(datasets.plot_scatter, datasets.scatter_caption, _DATASETS),
    "ranks": Display(intervals.plot_ranks, intervals.ranks_caption, _RANKABLE),
    "profile": Display(datasets.plot_profile, datasets.profile_caption, _DATASETS),
    "posterior": Display(posteriors.plot_posterior, posteriors.posterior_caption, _BAYESIAN),
    "simplex": Display(posteriors.plot_simplex, posteriors.simplex_caption, _SAMPLED),
    "pareto": Display(pareto.plot_pareto, pareto.pareto_caption),
    "leaderboard": Display(
        leaderboard.plot_leaderboard, leaderboard.leaderboard_caption, _RANKABLE
    ),
}
_SUBGROUPS = Display(
    subgroups.plot_subgroups,
    subgroups.subgroups_caption,
    Need("subgroups, which by= gives", lambda record: bool(record.subgroups)),
)
_OF_ESTIMATES = {
    "intervals": Display(
        estimates.plot_estimates,
        estimates.estimates_caption,
        Need("estimates without by=", lambda record: not record.subgroups),
    ),
    "subgroups": _SUBGROUPS,
}
_OF_RESULTS = {
    "subgroups": _SUBGROUPS,
    "cd": Display(
        panels.plot_cd,
        panels.cd_caption,
        Need(_GROUPS.what, lambda record: all(map(_GROUPS.met, record.comparisons.values()))),
        single_panel="models",
    ),
    "models": Display(panels.plot_models, panels.models_caption),
    "differences": Display(panels.plot_differences, panels.differences_caption),
    "pareto": Display(
        pareto.plot_pareto_of_metrics,
        pareto.pareto_of_metrics_caption,
        Need("several metrics, without by=", lambda record: record.levels == ("metric",)),
        passes_to=pareto.plot_pareto,
    ),
}
_OF_PREDICTIONS = {
    "roc": _chart(partial(curves.curve_chart, curves.ROC)),
    "pr": _chart(partial(curves.curve_chart, curves.PR)),
    "hull": _chart(curves.hull_chart),
    "dominance": _chart(curves.dominance_chart),
    "threshold": _chart(curves.threshold_chart),
    "reliability": _chart(curves.reliability_chart),
    "calibration": _chart(clinical.calibration_chart),
    "decision": _chart(clinical.decision_chart),
    "scatter": _chart(curves.scatter_chart),
    "confusion": Display(predictions.plot_confusion),
}
_OF_RUNS = _OF_PREDICTIONS | {"roc": _average(curves.ROC), "pr": _average(curves.PR)}

GALLERIES: dict[type, Gallery] = {
    records.ComparisonRecord: Gallery(_OF_COMPARISONS, _comparison_default),
    ResultsRecord: Gallery(_OF_RESULTS),
    records.EstimatesRecord: Gallery(_OF_ESTIMATES),
    AuditRecord: Gallery({"robustness": Display(audit.plot_robustness)}),
    Predictions: Gallery(_OF_PREDICTIONS, predictions.default_kind, predictions.select_predictions),
    RunRecord: Gallery(_OF_RUNS, predictions.default_kind, predictions.select_run),
    records.PowerRecord: Gallery({"power": Display(diagnostics.plot_power)}),
    records.BiasVarianceRecord: Gallery({"bars": Display(diagnostics.plot_bias_variance)}),
    records.LearningCurveRecord: Gallery({"curves": Display(diagnostics.plot_learning_curve)}),
    records.VariabilityRecord: Gallery({"spread": Display(diagnostics.plot_variability)}),
    records.TuningRecord: Gallery(
        {"optimism": Display(tuning.plot_optimism), "stability": Display(tuning.plot_stability)}
    ),
    # Stands for fitted searches, which share an interface but no class.
    records.SearchRecord: Gallery(
        {
            "curve": Display(searches.plot_validation_curves),
            "heatmap": Display(searches.plot_heatmap),
        },
        lambda shown: "heatmap" if len(shown.names) == 2 else "curve",
        searches.select_search,
    ),
}


def plot_record(
    source: object,
    kind: str = "auto",
    *,
    ax: Axes | None = None,
    width: Width = None,
    **options: Any,
) -> Axes:
    """Draw one figure of a record, of predictions or of a fitted search; return its first axes."""
    gallery = _gallery_of(source)
    shared = keywords_of(gallery.select)
    shown = gallery.select(source, **{key: options.pop(key) for key in shared if key in options})
    name = resolve_kind(shown, kind, gallery)
    if kind == "auto" and ax is not None:
        name = gallery.displays[name].single_panel or name
    display = gallery.displays[name]
    check_options(f'The figure "{name}"', options, [*display.options, *shared])
    drawn = display.draw(shown, ax, width, **options)
    if display.caption is not None:
        set_caption(drawn, _captioned(display.caption, shown, options))
    return drawn


def figure_caption(record: object, kind: str = "auto", *, pair: Names = None) -> str:
    """A caption that stands without the figure's footnote, as plain text."""
    name = resolve_kind(record, kind)
    caption = _gallery_of(record).displays[name].caption
    if caption is None:
        raise InputError(f'The figure "{name}" has no caption.')
    return _captioned(caption, record, {"pair": pair})


def _captioned(caption: Callable[..., str], record: object, options: Mapping[str, Any]) -> str:
    """The caption, given those of the figure's options that change it."""
    own = {key: options[key] for key in keywords_of(caption) if key in options}
    return printable(caption(record, **own))


def kinds_of(record: object, gallery: Gallery | None = None) -> tuple[str, ...]:
    """The figures that apply to a record, the default first."""
    gallery = gallery or _gallery_of(record)
    kinds = [k for k, each in gallery.displays.items() if not each.need or each.need.met(record)]
    return tuple(dict.fromkeys([gallery.default(record) or kinds[0], *kinds]))


def resolve_kind(record: object, kind: str, gallery: Gallery | None = None) -> str:
    """The name of a figure that applies to the record, or an error that lists those that do."""
    gallery = gallery or _gallery_of(record)
    if check_choice("kind", kind, ("auto", *gallery.displays)) == "auto":
        return kinds_of(record, gallery)[0]
    need = gallery.displays[kind].need
    if need is not None and not need.met(record):
        raise InputError(
            f'The figure "{kind}" needs {need.what}. This result has '
            f"{quoted(kinds_of(record, gallery))}."
        )
    return kind


def _gallery_of(source: object) -> Gallery:
    if isinstance(source, ResultsRecord) and len(source.comparisons) < len(source.parts):
        raise InputError(
            "Only single comparisons can share a figure. Ask a part for its own, as in "
            f'results["{next(iter(source.parts))}"].plot().'
        )
    own_type = records.SearchRecord if is_search(source) else type(source)
    for drawn, gallery in GALLERIES.items():
        if issubclass(own_type, drawn):
            return gallery
    raise InputError(
        f"There is no figure of a {type(source).__name__}. Pass a result, such as "
        "compstat.compare(table), or a Run, Predictions or a fitted search."
    )
