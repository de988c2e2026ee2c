"""`compstat.audit` and its result."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import pandas as pd

from compstat.analysis.audit.engine import audit_scores
from compstat.analysis.audit.sizes import Sizes
from compstat.api.read import scores_in
from compstat.api.result import Result
from compstat.api.types import DecimalMark, DesignLike, FilePath, ModelsIn, Source, Where, Width
from compstat.core.display.text import printable
from compstat.core.errors import Note, announces_warnings
from compstat.core.records.analyses import MissingPolicy, Settings
from compstat.core.records.audit import AuditRecord, Verdict
from compstat.core.validation import (
    Better,
    Rng,
    as_seed,
    check_choice,
    check_probability,
    is_several,
)
from compstat.io.tidy.request import Role
from compstat.report.prose.audit import audit_report

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Audit(Result[AuditRecord, Literal["robustness"]]):
    """What an audit of a results table found.

    Get one from `audit`; the constructor is not public.

    Examples
    --------
    >>> import compstat as cs
    >>> result = cs.audit("method,accuracy\\nOurs,91.5\\nBaseline,90.2", n_test=200)
    >>> result.tidy()[["code", "model"]].head(1)
                      code     model
    0  impossible-accuracy  Baseline
    """

    @property
    def verdict(self) -> Verdict | None:
        """The verdict on the claim: ``"supported"``, ``"fragile"`` or ``"unsupported"``.

        Supported: the model beats every rival in the main analysis and under every alternative.
        Fragile: in the main analysis only. With several metrics, it is the weakest verdict.
        Without a claim, it is None.
        """
        return self._record.verdict

    @property
    def testable(self) -> bool | None:
        """Whether any result in a table of this size could have supported the claim.

        If not, as with five datasets or fewer, the verdict is ``"unsupported"`` whatever the
        scores. Without a claim, it is None.
        """
        return self._record.testable

    @property
    def findings(self) -> tuple[Note, ...]:
        """Notes, the gravest first. An ``"error"`` is a number inconsistent with the table."""
        return self._record.findings

    def tidy(
        self, kind: Literal["findings", "rivals", "checks", "bounds"] = "findings"
    ) -> pd.DataFrame:
        """Return one of the audit's tables.

        Parameters
        ----------
        kind : {"findings", "rivals", "checks", "bounds"}, default "findings"
            Which table.

        Returns
        -------
        pandas.DataFrame
            By kind:

            - ``"findings"``: ``code, severity, model, dataset, metric, cell, message, request``.
            - ``"rivals"``: the main analysis; estimates are the claimed model minus the rival.
            - ``"checks"``: ``part, check, rival, pvalue_adj, beaten, detail``, for each check.
              If every rival's own p is significant, all are beaten whatever ``pvalue_adj`` is.
            - ``"bounds"``: ``p_low, p_independent, p_high`` for each pair of summaries.
        """
        record = self._record
        frames = {
            "findings": record.findings_frame,
            "rivals": record.rivals_frame,
            "checks": record.checks_frame,
            "bounds": record.bounds.copy,
        }
        return frames[check_choice("kind", kind, frames)]()

    def report(self, format: Literal["text", "markdown", "json"] = "text") -> str:
        """Write the report for a review.

        Parameters
        ----------
        format : {"text", "markdown", "json"}, default "text"
            The markup.

        Returns
        -------
        str
            The verdict, the findings, and what to ask of the authors.
        """
        return audit_report(self._record, format)

    def plot(  # type: ignore[override]  # its few options are spelled out
        self,
        kind: Literal["auto", "robustness"] = "auto",
        *,
        ax: Axes | None = None,
        width: Width = None,
        part: str | None = None,
        title: str | None = None,
        footnote: bool = True,
    ) -> Axes:
        """Draw every rival's p-value under every check.

        Parameters
        ----------
        kind : {"auto", "robustness"}, default "auto"
            There is only this figure.
        ax : matplotlib.axes.Axes, optional
            Draw on these axes in place of a new figure.
        width : float or {"column", "page"}, optional
            The exact width of the saved figure, in inches.
        part : str, optional
            One metric or label of a table that has several, by its title in the report.
        title : str, optional
            A title, wrapped to fit.
        footnote : bool, default True
            Whether to print the key under the figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes of the figure.
        """
        return super().plot(kind, ax=ax, width=width, part=part, title=title, footnote=footnote)

    def save(self, folder: FilePath) -> Path:
        """Write the report in each format, and the figure, to a folder.

        Parameters
        ----------
        folder : str or path-like
            It is made if need be.

        Returns
        -------
        pathlib.Path
            The folder.
        """
        from compstat.report.bundle import save_bundle

        save_bundle(self._record, folder)
        return Path(folder)

    def _text(self) -> str:
        hints = [f"Hint: {hint}" for hint in self._record.hints]
        return "\n".join([self.report(), *hints]).rstrip()

    def __repr__(self) -> str:
        return str(printable(self._text()))

    def _repr_html_(self) -> str:
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(self._text())}</pre>'


@announces_warnings
def audit(
    source: Source,
    formula: str | None = None,
    *,
    claim: str | None = None,
    against: str | Iterable[str] | None = None,
    n_test: int | Mapping[str, int] | None = None,
    n_runs: int | None = None,
    n_datasets: int | None = None,
    metric: str | None = None,
    better: Better | None = None,
    design: DesignLike | None = None,
    where: Where | None = None,
    table: int | str | None = None,
    models_in: ModelsIn = "auto",
    decimal: DecimalMark | None = None,
    roles: Mapping[str, Role] | None = None,
    encoding: str | None = None,
    alpha: float = 0.05,
    missing: MissingPolicy = "available",
    rng: Rng = 0,
) -> Audit:
    """Check a results table's arithmetic, and the claim that one model is significantly the best.

    The claim holds if the test against each rival is significant. docs/reviewers.md lists the
    checks and the alternative analyses.

    Parameters
    ----------
    source : str, path-like, file, DataFrame, mapping or Scores
        The table, in any form that `read` takes.
    formula : str, optional
        Which columns are what, as in `read`.
    claim : str, optional
        The model that is said to beat all the others. Without it there is no verdict.
    against : str or list of str, optional
        The rivals that it is said to beat; by default, all other models. The arithmetic is still
        checked on the whole table.
    n_test : int or mapping of str to int, optional
        The number of test examples behind an accuracy, or that of each dataset.
    n_runs : int, optional
        The number of runs behind each mean and its ±.
    n_datasets : int, optional
        The number of datasets behind a table that gives only mean ranks.
    metric : str, optional
        The metric to audit, or the name of the only one.
    better : {"higher", "lower"}, optional
        The direction of the metric. By default it comes from the name.
    design : str, Design or splitter, optional
        What the rows are, as in `read`.
    where : mapping, optional
        Keeps the rows with these values in these label columns.
    table : int or str, optional
        The number or name of the table or sheet, if the file has several. In a PDF it is the
        number in the caption.
    models_in : {"auto", "columns", "rows"}, default "auto"
        Where the models are, if the table does not show it.
    decimal : {".", ","}, optional
        The decimal mark, where cells could be read either way.
    roles : mapping of str to str, optional
        What a column, a row or a level of the header is, as in `read`.
    encoding : str, optional
        The encoding of a text file, such as ``"cp1251"``. Unicode and Western European files are
        recognised without it.
    alpha : float, default 0.05
        The significance level.
    missing : {"raise", "drop-datasets", "drop-models", "worst", "available"}, default "available"
        The main analysis's policy on missing cells, as in `compare`. The others are alternatives.
    rng : int, numpy.random.Generator or None, default 0
        The seed of the permutation tests.

    Returns
    -------
    Audit
        The findings and the verdict, with a report for a review.

    References
    ----------
    Demšar (2006). Journal of Machine Learning Research 7, 1-30.

    Benavoli, Corani and Mangili (2016). Journal of Machine Learning Research 17(5), 1-10.

    Berger (1982). Technometrics 24, 295-300.

    Brown and Heathers (2017). Social Psychological and Personality Science 8, 363-369.

    Kovács and Fazekas (2024). Neurocomputing 583, 127556.

    Examples
    --------
    >>> import compstat as cs
    >>> table = "method,accuracy\\nOurs,91.5\\nBaseline,90.2"
    >>> result = cs.audit(table, claim="Ours", n_test=200)
    >>> result.verdict
    'unsupported'
    >>> result.findings[0].code, result.tidy()["model"][0]
    ('impossible-accuracy', 'Baseline')
    """
    settings = Settings(
        control=claim,
        omnibus="none",
        adjust="holm",
        alpha=check_probability("alpha", alpha),
        missing=check_choice("missing", missing, get_args(MissingPolicy)),
        rng=as_seed(rng),
    )
    scores = scores_in(
        source,
        formula,
        metric=metric,
        better=better,
        design=design,
        where=where,
        table=table,
        models_in=models_in,
        decimal=decimal,
        roles=roles,
        encoding=encoding,
        claim=claim,
    )
    sizes = Sizes.checked(scores, n_test=n_test, n_runs=n_runs, n_datasets=n_datasets)
    if against is not None:
        against = list(against) if is_several(against) else [str(against)]
    return Audit(audit_scores(scores, settings, sizes, against))
