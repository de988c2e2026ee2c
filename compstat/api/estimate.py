"""`compstat.estimate` and its result."""

from collections.abc import Mapping
from functools import partial
from typing import Literal

import pandas as pd

from compstat.analysis.compare.select import checked_options
from compstat.analysis.estimate.base import EstimateRequest
from compstat.analysis.estimate.engine import estimate_data
from compstat.analysis.searches import is_search, search_scores
from compstat.analysis.subgroups.engine import estimate_subgroups
from compstat.analysis.subgroups.labels import grouping_of
from compstat.analysis.suites import checked_claim
from compstat.api.read import read_for_analysis, read_with_grouping
from compstat.api.result import ResultBySubgroup
from compstat.api.run import Run
from compstat.api.store import load_if_saved
from compstat.api.types import By, EstimateMethod, Metrics, Search, Source
from compstat.core.display.numbers import percent
from compstat.core.display.text import count
from compstat.core.errors import announces_warnings
from compstat.core.predictions import Predictions
from compstat.core.records.analyses import AggregateName, DatasetsAre, EstimatesRecord
from compstat.core.records.subgroups import SubgroupsAre
from compstat.core.validation import Rng, as_seed, check_probability, check_whole
from compstat.report.text.wording import has_intervals
from compstat.report.writers.printout import results_printout


class Estimates(ResultBySubgroup[EstimatesRecord, Literal["intervals", "subgroups"]]):
    """The performance of each model, with intervals.

    Get them from `estimate`; the constructor is not public.

    `tidy` has ``model, metric, estimate, conf_low, conf_high, method``, and ``dataset`` if there
    are several. `table` has models in rows and metrics in columns. The one kind of `plot` is
    ``"intervals"``, with the options ``metric`` and ``highlight``. With ``by=``, `tidy` also has
    ``subgroup, n, events, unscored``, and the table and the figure are of kind ``"subgroups"``.

    Examples
    --------
    >>> import compstat as cs
    >>> predictions = cs.Predictions([0, 1] * 20, labels={"svm": [0, 1] * 16 + [1, 0] * 4})
    >>> cs.estimate(predictions).tidy()[["model", "metric", "estimate"]]
      model    metric  estimate
    0   svm  accuracy       0.8
    """

    def _frame(self) -> pd.DataFrame:
        return self._record.frame

    def __repr__(self) -> str:
        return results_printout(self._record) if self._record.subgroups else super().__repr__()

    def _repr_html_(self) -> str:
        return self.table("html") if self._record.subgroups else super()._repr_html_()

    def _heading(self) -> str:
        record = self._record
        facts = [str(record.design), count(record.n, record.unit_name)]
        if record.positive is not None:
            facts.append(f'positive class "{record.positive}"')
        if record.seed is not None and record.n_resamples:
            facts.append(f"{count(record.n_resamples, 'resample')}, seed {record.seed}")
        title = "Estimates"
        if has_intervals(record.frame):
            title += f" with {percent(record.level)} intervals"
        return f"{title}: {', '.join(facts)}"

    def _shown(self) -> pd.DataFrame:
        frame = self._record.frame
        return frame if has_intervals(frame) else frame.drop(columns=["conf_low", "conf_high"])


@announces_warnings
def estimate(
    data: Run | Predictions | Search | Source,
    *,
    metric: Metrics | None = None,
    by: By | None = None,
    subgroups: SubgroupsAre = "fixed",
    datasets: DatasetsAre = "sampled",
    aggregate: AggregateName = "mean",
    method: EstimateMethod = "auto",
    level: float = 0.95,
    n_resamples: int = 9999,
    options: Mapping[str, object] | None = None,
    rng: Rng = 0,
) -> Estimates:
    """Estimate the performance of each model, with the interval that the design allows.

    Parameters
    ----------
    data : Run, Predictions, fitted search or table
        The scores or predictions of one model or more: also a file that `save` wrote, or anything
        that `read` takes.
    metric : str, Metric or callable, or a list of them, optional
        By default those of the run or table; for predictions, one that suits them.
    by : str, array_like or mapping, optional
        Subgroups: the name of a column, one label a row, or a mapping from datasets or items to
        labels. See docs/subgroups.md.
    subgroups : {"fixed", "sampled"}, default "fixed"
        Whether the claim is about these very subgroups, such as the sexes, or about others like
        them, such as hospitals. ``"sampled"`` adds a random-effects summary.
    datasets : {"sampled", "fixed"}, default "sampled"
        With items or seeds within several datasets, ``"fixed"`` gives one estimate over these very
        datasets, in place of one for each.
    aggregate : {"mean", "median", "iqm", "optimality-gap"}, default "mean"
        What sums up a model's scores over fixed datasets: see docs/suites.md.
    method : str, default "auto"
        The interval or estimator. docs/test-set.md lists those for predictions, such as
        ``"wilson"``, and docs/estimators.md those for runs, such as ``".632+"``.
    level : float, default 0.95
        The confidence level.
    n_resamples : int, default 9999
        Random draws, for intervals that make them.
    options : mapping, optional
        Keywords of the method itself.
    rng : int, numpy.random.Generator or None, default 0
        The seed of the random draws.

    Returns
    -------
    Estimates
        An estimate and its interval for each model and metric, with a table, figure and prose.

    See Also
    --------
    compare : Test whether the models differ.

    References
    ----------
    Wilson (1927). Probable inference, the law of succession, and statistical inference. Journal of
    the American Statistical Association 22, 209-212.

    Efron and Tibshirani (1997). Improvements on cross-validation: the .632+ bootstrap method.
    Journal of the American Statistical Association 92, 548-560.

    Examples
    --------
    >>> import compstat as cs
    >>> predictions = cs.Predictions([0, 1] * 20, labels={"svm": [0, 1] * 16 + [1, 0] * 4})
    >>> cs.estimate(predictions).tidy()[["estimate", "conf_low", "conf_high"]].round(3)
       estimate  conf_low  conf_high
    0       0.8     0.652      0.895
    """
    request = EstimateRequest(
        method=method,
        level=check_probability("level", level),
        n_resamples=check_whole("n_resamples", n_resamples),
        options=checked_options(options),
        seed=as_seed(rng),
        **checked_claim(datasets, aggregate),
    )
    source, grouping = load_if_saved(data), grouping_of(by, subgroups)
    if isinstance(source, Run):
        source = source._record
    elif not isinstance(source, Predictions):
        single, metric = (metric, None) if isinstance(metric, str) else (None, metric)
        if is_search(source):
            source = search_scores(source, single)
        else:
            reader = partial(read_for_analysis, metric=single)
            source, grouping = read_with_grouping(reader, source, grouping)
    if grouping is None:
        return Estimates(estimate_data(source, metric, request))
    return Estimates(estimate_subgroups(source, metric, grouping, request))
