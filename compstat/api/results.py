"""Several results that are reported together, and `compstat.combine`."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from compstat.api.comparison import Comparison
from compstat.api.result import ResultBySubgroup, ResultWithMethods
from compstat.api.types import ResultsFigure
from compstat.core.display.scope import scoped_notes
from compstat.core.display.text import quoted
from compstat.core.errors import InputError
from compstat.core.records.several import Key, ResultsRecord, names_in, stacked
from compstat.report.sections import is_combined
from compstat.report.text.escaping import escape_html
from compstat.report.writers.json import to_json
from compstat.report.writers.printout import results_printout


class Results(ResultBySubgroup[ResultsRecord, ResultsFigure], Mapping[Key, Any]):
    """Several analyses with one write-up: an ordered mapping of their results.

    Get one from `compare` with a list of metrics or with ``by=``, or from `combine`; the
    constructor is not public. A key is the name of a metric or a subgroup, the tuple of both, or a
    title.

    `tidy` stacks the frames of the parts, after a column for each name in the key: ``metric``,
    ``subgroup`` or ``title``. `table` has models in rows and metrics in columns, and `plot` draws
    one panel a part of ``"models"``, ``"differences"`` or ``"cd"``, or else the ``"subgroups"`` or
    the ``"pareto"`` front.

    Examples
    --------
    >>> import compstat as cs
    >>> truth = [0, 1] * 20
    >>> labels = {"svm": [0, 1] * 19 + [1, 0], "tree": [0, 1] * 12 + [1, 0] * 8}
    >>> results = cs.compare(cs.Predictions(truth, labels=labels), metric=["accuracy", "recall"])
    >>> list(results)
    ['accuracy', 'recall']
    >>> results.tidy()[["metric", "estimate", "winner"]]
         metric  estimate winner
    0  accuracy      0.35    svm
    1    recall      0.35    svm
    """

    def __init__(self, record: ResultsRecord, parts: Mapping[Key, Any] | None = None) -> None:
        super().__init__(record)
        self._parts = parts or {key: Comparison(part) for key, part in record.comparisons.items()}

    def __getitem__(self, key: Key) -> Any:
        if key not in self._parts:
            for own in self._record.subgroups:
                label, reasons = names_in(key)[-1], own.sizes.set_index("subgroup")["unscored"]
                if pd.notna(reason := reasons.get(label)):
                    raise KeyError(f"{label!r} was too small to score: {reason}")
            raise KeyError(f"{key!r} is not among {quoted(map(str, self._parts), limit=20)}")
        return self._parts[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def to_json(self) -> str:
        """Write the whole result as JSON.

        Returns
        -------
        str
            Strict JSON, whose ``parts`` hold what each part's own ``to_json`` writes.
            docs/command-line.md lists the keys.
        """
        return to_json(self._record)

    def _frame(self) -> pd.DataFrame:
        record = self._record
        frame = stacked(record.levels, {key: part.tidy() for key, part in self.items()})
        if not record.subgroups:
            return frame
        own = frame.groupby("metric") if "metric" in frame else None
        frames = (
            one.with_unscored(frame if own is None else own.get_group(one.metric))
            for one in record.subgroups
        )
        return pd.concat(frames, ignore_index=True)

    def __repr__(self) -> str:
        if is_combined(self._record):
            return "\n\n".join(f"== {title} ==\n\n{part!r}" for title, part in self.items())
        return results_printout(self._record)

    def _repr_html_(self) -> str:
        if is_combined(self._record):
            shown = (f"<h4>{escape_html(str(k))}</h4>{v._repr_html_()}" for k, v in self.items())
            return "".join(shown)
        from compstat.report.writers.html import notebook_html

        return notebook_html(self._record)


def combine(parts: Mapping[str, ResultWithMethods[Any, Any]]) -> Results:
    """Put several analyses together, for one manuscript.

    Nothing is tested or adjusted again. The whole has one methods section, one bibliography, and
    one bundle, in which every table and figure has a file name and a LaTeX label of its own.

    Parameters
    ----------
    parts : mapping of str to result
        Titles, in order, each with a `Comparison`, `Estimates`, `Results`, or a diagnostic such as
        that of `power`.

    Returns
    -------
    Results
        The parts under their titles.

    See Also
    --------
    compare : With a list of metrics and ``family="all"``, it adjusts across them.

    Examples
    --------
    >>> import compstat as cs
    >>> labels = {"svm": [0, 1] * 19 + [1, 0], "tree": [0, 1] * 12 + [1, 0] * 8}
    >>> predictions = cs.Predictions([0, 1] * 20, labels=labels)
    >>> paper = cs.combine({"Scores": cs.estimate(predictions), "Test": cs.compare(predictions)})
    >>> list(paper)
    ['Scores', 'Test']
    """
    if not isinstance(parts, Mapping) or not parts:
        raise InputError('Pass results under their titles: combine({"Main results": result}).')
    for title, part in parts.items():
        if not (isinstance(title, str) and title.strip()):
            raise InputError(f"A title must be text that is not empty, not {title!r}.")
        if not isinstance(part, ResultWithMethods):
            raise InputError(
                f'"{title}" is of type {type(part).__name__}, which has no methods paragraph. Pass '
                "what compare, estimate or a diagnostic returns."
            )
    given: dict[Key, Any] = dict(parts.items())
    records = {title: part._record for title, part in given.items()}
    notes = scoped_notes((title, part.notes) for title, part in parts.items())
    return Results(ResultsRecord(parts=records, levels=("title",), notes=notes), given)
