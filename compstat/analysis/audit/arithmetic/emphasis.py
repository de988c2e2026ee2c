"""Bold type against the best value, and underlining against the second best."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from compstat.analysis.audit.log import AuditLog
from compstat.analysis.audit.printed import Cell, Row
from compstat.core.display.text import count, listing

_REFERENCE = re.compile(
    r"oracle|upper.?bound|lower.?bound|ceiling|skyline|human|teacher|optimal|ideal|ground.truth"
    r"|(?<![a-z-])supervised|virtual best",
    re.IGNORECASE,
)
_OWN = re.compile(r"\b(?:ours|proposed|w/o)\b", re.IGNORECASE)
_EXPLAIN = "Please check that the caption says what bold type marks, and that the table follows it."
_CHECK_BOLD = "Please check which values are set in bold."


def check_bold(rows: Sequence[Row], log: AuditLog, *, direction_known: bool) -> None:
    """Report rows whose best value is not bold; as errors, unless a convention explains them."""
    rows = [row for row in rows if len(row.cells) > 1]
    marked = [row for row in rows if any(cell.bold for cell in row.cells)]
    log.counts["bold"] += sum(cell.bold for row in marked for cell in row.cells)
    wrong = [row for row in marked if not _best_is_bold(row)]
    if not wrong:
        return
    references = _references(marked)
    if _has_another_meaning(rows, marked, references, direction_known):
        excused, meaning = wrong, "in another sense"
    else:
        excused = [row for row in wrong if _best_is_bold(row.without(references))]
        meaning = f"apart from {listing(references)}"
    if excused:
        cell = next(cell for cell in excused[0].cells if cell.bold)
        message = _not_the_best(cell, excused[0])
        if len(excused) > 1:
            message += f" The same holds in {count(len(excused) - 1, 'other row')}."
        message += f" Bold type may mark the best value {meaning}."
        log.add(cell.finding("bold-convention", "warning", message, _EXPLAIN))
    for row in (row for row in wrong if row not in excused):
        for cell in (cell for cell in row.cells if cell.bold):
            log.add(cell.finding("bold-not-best", "error", _not_the_best(cell, row), _CHECK_BOLD))


def _has_another_meaning(
    rows: Sequence[Row], marked: Sequence[Row], references: Sequence[str], direction_known: bool
) -> bool:
    """Whether bold marks the other end of the scale, each model's best, or each section's."""
    if not direction_known and all(_best_is_bold(row.flipped()) for row in marked):
        return True
    if sum(not _best_is_bold(row) for row in marked) < 2:
        return False
    in_sections = all(_leads_its_section(c, row) for row in marked for c in row.cells if c.bold)
    return _best_of_each_model(rows) or (in_sections and not references)


def _not_the_best(cell: Cell, row: Row) -> str:
    best = row.best()
    return (
        f"{cell.name} is in bold at {cell.text}, which is inconsistent with the best value "
        f"being {best.text}, for {best.model}."
    )


def _best_is_bold(row: Row) -> bool:
    return not row.beaten[[cell.bold for cell in row.cells]].all()


def _leads_its_section(cell: Cell, row: Row) -> bool:
    """Whether it is the best of several under one heading, such as "Zero-shot"."""
    section = cell.fields.get("section")
    peers = replace(row, cells=[c for c in row.cells if c.fields.get("section") == section])
    return len(peers.cells) > 1 and not peers.beaten[peers.columns[cell.model]]


def is_reference(model: str) -> bool:
    """Whether a name is like that of an oracle or a bound, which nobody claims to beat."""
    return _REFERENCE.search(model) is not None


def is_own_variant(model: str) -> bool:
    """Whether a name is like that of the authors' own method, or an ablation of it."""
    return _OWN.search(model) is not None


def _references(marked: Sequence[Row]) -> list[str]:
    """Models that seem to be out of the contest: never bold, and so named or mostly ahead."""
    ahead: Counter[str] = Counter()
    for row in marked:
        above_bold = np.asarray(row.beats[:, [cell.bold for cell in row.cells]].all(axis=1))
        ahead.update(
            cell.model for cell, is_ahead in zip(row.cells, above_bold, strict=True) if is_ahead
        )
    ever_bold = {cell.model for row in marked for cell in row.cells if cell.bold}
    return [
        model
        for model, rows in ahead.items()
        if model not in ever_bold
        and (is_reference(model) or (2 * rows > len(marked) and rows >= 3))
    ]


def _best_of_each_model(rows: Sequence[Row]) -> bool:
    """Whether bold runs the other way through the table, marking each model's best dataset."""
    by_model: dict[str, list[Cell]] = {}
    for cell in (cell for row in rows for cell in row.cells):
        by_model.setdefault(cell.model, []).append(cell)
    return all(_best_is_bold(replace(rows[0], cells=cells)) for cells in by_model.values())


def check_further_bold(rows: Sequence[Row], log: AuditLog) -> None:
    """Point out bold values beside the best one.

    Bold beside the best often means "not significantly worse", "best of its group" or "ours".
    """
    found = [
        (cell, row.best())
        for row in filter(_best_is_bold, rows)
        for cell, lost in zip(row.cells, row.beaten, strict=True)
        if cell.bold and lost and not _leads_its_section(cell, row)
        if not (is_own_variant(cell.model) and is_own_variant(row.best().model))
    ]
    if not found or _marks_each_group(rows):
        return
    cell, best = found[0]
    others = listing((other.name for other, _ in found[1:]), limit=3)
    message = (
        f"{cell.name} is in bold at {cell.text} beside the best value, {best.text} for "
        f"{best.model}.{f' So too {others}.' if others else ''} That is inconsistent with bold "
        "type marking only the best value."
    )
    log.add(cell.finding("bold-beside-best", "warning", message, _EXPLAIN))


def _marks_each_group(rows: Sequence[Row]) -> bool:
    """Whether the models stand in groups of one size, as by backbone, with each one's best bold."""
    models = list(max(rows, key=lambda row: len(row.cells)).columns)
    marked = [row for row in rows if any(cell.bold for cell in row.cells)]

    def fits(members: Sequence[str], row: Row) -> bool:
        group = replace(row, cells=[cell for cell in row.cells if cell.model in members])
        bold = [cell.bold for cell in group.cells]
        return not bold or (any(bold) and not group.beaten[bold].any())

    sizes = (size for size in range(2, len(models)) if len(models) % size == 0)
    return any(
        all(
            fits(models[at : at + size], row)
            for at in range(0, len(models), size)
            for row in marked
        )
        for size in sizes
    )


def check_underlining(rows: Sequence[Row], log: AuditLog) -> None:
    """Underlining has several uses, so it is checked only where it mostly marks the runner-up."""
    marked = [row for row in rows if any(c.underlined for c in row.cells) and _best_is_bold(row)]
    ever_marked = {c.model for row in marked for c in row.cells if c.bold or c.underlined}
    left_out = [name for row in marked for name in row.columns if name not in ever_marked]
    references = set(filter(is_reference, left_out))
    others = [row.without(references | {c.model for c in row.cells if c.bold}) for row in marked]
    wrong = [row for row in others if row.beaten[[cell.underlined for cell in row.cells]].all()]
    if 3 * len(wrong) > len(marked):
        return
    log.counts["underline"] += sum(cell.underlined for row in marked for cell in row.cells)
    # Authors who underline the best baseline pass over their own variants.
    ever_underlined = {cell.model for row in marked for cell in row.cells if cell.underlined}
    for row in wrong:
        cell, second = next(cell for cell in row.cells if cell.underlined), row.best()
        if is_own_variant(second.model) and second.model not in ever_underlined:
            continue
        message = (
            f"{cell.name} is underlined at {cell.text}, which is inconsistent with the second best "
            f"value being {second.text}, for {second.model}."
        )
        request = "Please check which values are underlined."
        log.add(cell.finding("underline-not-second", "warning", message, request))
