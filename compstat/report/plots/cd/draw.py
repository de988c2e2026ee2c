"""The critical-difference diagram: choosing its form, and putting it on a figure."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from matplotlib.axes import Axes

from compstat.core.errors import CompstatWarning, InputError
from compstat.core.records.analyses import ComparisonRecord
from compstat.core.validation import check_choice, check_flag
from compstat.report.plots import captions
from compstat.report.plots.canvas import style
from compstat.report.plots.canvas.layout import TALLEST, Names, chosen_names, settle, user_texts
from compstat.report.plots.canvas.lettering import wrap
from compstat.report.plots.cd.classic import classic_fits, classic_sketch
from compstat.report.plots.cd.content import DiagramContent, diagram_content
from compstat.report.plots.cd.rows import rows_sketch
from compstat.report.plots.cd.sketch import Label, Sketch, paint

_EDGE = 1.5
_MOST_ROWS_IN_A_COLUMN = 50
_NARROWEST_AXES = 125.0
_NARROWEST_ABREAST = 200.0
_BETWEEN = 16.0  # points between two diagrams
_MOST_STACKED = 3  # more go two abreast on a page


@dataclass(frozen=True, kw_only=True)
class DiagramOptions:
    """The options of ``plot("cd")``; docs/figures.md says what each does."""

    highlight: Names = None
    rank_values: bool | None = None
    direction: Literal["best-left", "best-right"] = "best-left"
    form: Literal["auto", "rows"] = "auto"
    title: str | None = None
    footnote: bool = True

    def __post_init__(self) -> None:
        check_choice("direction", self.direction, ("best-left", "best-right"))
        check_choice("form", self.form, ("auto", "rows"))
        check_flag("footnote", self.footnote)
        if self.rank_values is not None:
            check_flag("rank_values", self.rank_values)


def plot_diagram(
    record: ComparisonRecord, ax: Axes | None, width: style.Width, **options: Any
) -> Axes:
    """Draw on a new figure of just the height needed, or into the box of the user's axes."""
    chosen = DiagramOptions(**options)
    names = user_texts(record, chosen.title)
    if ax is None:
        with style.styled(names):
            sketch = diagram_sketch(record, width, chosen)
        return _on_own_figure(sketch, width, names)
    with style.drawing(ax, width, names=names):
        ax.set_axis_off()
        settle(ax)
        across, down = style.size_of(ax)
        if across < _NARROWEST_AXES:
            raise InputError(
                f"The axes are {across / style.POINTS:.2f} inches wide, and the diagram needs "
                f"{_NARROWEST_AXES / style.POINTS:.2f}. Pass wider ones, or width= in their place."
            )
        sketch = _sketch(record, across, down, chosen)
        if sketch.height > down + 1:
            warnings.warn(
                f"The diagram needs axes {sketch.height / style.POINTS:.1f} inches high and these "
                f"have {down / style.POINTS:.1f}, so its labels may overlap. Pass taller axes, or "
                "width= in their place.",
                CompstatWarning,
                stacklevel=4,
            )
        # What the user draws next may shrink these axes, which must not squeeze the rows.
        paint(sketch, ax, rigid=sketch.height <= down)
    return ax


def plot_diagrams(
    diagrams: Sequence[tuple[ComparisonRecord, DiagramOptions]],
    width: style.Width,
    names: Sequence[str],
    *,
    title: str | None,
    note: str,
) -> Axes:
    """Several diagrams on a new figure: two abreast, where each reads well at half its width."""
    with style.styled(names):
        if width is None:
            width = max(diagram_sketch(one, None, options).width for one, options in diagrams)
            width = "page" if len(diagrams) > _MOST_STACKED else width / style.POINTS
        sketch = Sketch(style.inches(width) * style.POINTS, _EDGE)
        half = (sketch.width - _BETWEEN) / 2
        abreast = all(_is_classic(_content(*each), half, each[1]) for each in diagrams)
        columns = 2 if abreast and len(diagrams) > 1 and half >= _NARROWEST_ABREAST else 1
        _add_title(sketch, title)
        for start in range(0, len(diagrams), columns):
            row = [
                _sketch(one, half if columns == 2 else sketch.width, TALLEST, options)
                for one, options in diagrams[start : start + columns]
            ]
            top = sketch.height + (_BETWEEN / 2 if start else 0)
            for column, panel in enumerate(row):
                sketch.paste(panel, column * (half + _BETWEEN), top)
            sketch.height = top + max(panel.height for panel in row)
        _add_footnote(sketch, note)
    return _on_own_figure(sketch, width, names)


def _on_own_figure(sketch: Sketch, width: style.Width, names: Sequence[str]) -> Axes:
    size = style.inches(width, sketch.width / style.POINTS), sketch.height / style.POINTS
    with style.blank_figure(*size, names) as figure:
        figure.set_layout_engine("constrained", w_pad=0, h_pad=0)
        ax = figure.add_subplot()
        ax.set_axis_off()
        paint(sketch, ax)
    return ax


def diagram_caption(record: ComparisonRecord) -> str:
    """The caption of `plot_diagram`."""
    return captions.sentences(
        f"Mean ranks of {captions.subject(record)}; rank 1 is the best.",
        *diagram_marks(record),
        captions.analysis(record),
    )


def diagram_marks(record: ComparisonRecord) -> list[str]:
    """What the marks of the diagram mean; some of the sentences may be empty."""
    content = diagram_content(record)
    has_ruler = content.critical_difference is not None and content.control_range is None
    ruler = "CD is the critical difference, the smallest gap in mean rank that is significant."
    unjoined = captions.unjoined(record, content, "open circles")
    return [captions.bars(record, content), unjoined, ruler if has_ruler else ""]


def diagram_sketch(record: ComparisonRecord, width: style.Width, options: DiagramOptions) -> Sketch:
    """The diagram at that width, or else at that of a column if it reads as well as on a page."""
    if width is None:
        content = _content(record, options)
        column, page = (
            _is_classic(content, size * style.POINTS, options) for size in style.WIDTHS.values()
        )
        narrow = column or (not page and len(content.names) <= _MOST_ROWS_IN_A_COLUMN)
        width = "column" if narrow else "page"
    return _sketch(record, style.inches(width) * style.POINTS, TALLEST, options)


def _content(record: ComparisonRecord, options: DiagramOptions) -> DiagramContent:
    return diagram_content(record, chosen_names("highlight", options.highlight, record.ordered))


def _is_classic(content: DiagramContent, width: float, options: DiagramOptions) -> bool:
    return options.form == "auto" and classic_fits(content, width, _values_wanted(options))


def _values_wanted(options: DiagramOptions) -> bool:
    return options.rank_values is None or bool(options.rank_values)


def _sketch(
    record: ComparisonRecord, width: float, tallest: float, options: DiagramOptions
) -> Sketch:
    content = _content(record, options)
    flip = options.direction == "best-right"
    sketch = Sketch(width, _EDGE)
    _add_title(sketch, options.title)
    if _is_classic(content, width, options):
        body = classic_sketch(content, width, _values_wanted(options))
        body = body.mirrored() if flip else body
        key = captions.unjoined(record, content, "dotted") if options.footnote else ""
    else:
        room = tallest - sketch.height - (40 if options.footnote else 15)
        body, upright = rows_sketch(content, width, room, options.rank_values, flip)
        lying = 'A bar marked "to 9" joins its own row and all those down to row 9.'
        mark = "open circles at the other model's rank"
        if upright and content.control is None:
            mark += ", with its number if it fits"
        key = captions.sentences("" if upright else lying, captions.unjoined(record, content, mark))
    sketch.paste(body, 0, sketch.height)
    # The marks of the rows depend on the width, which no caption knows: their key always stays.
    if options.footnote:
        key = captions.sentences(captions.analysis(record), captions.bars(record, content), key)
    _add_footnote(sketch, key)
    return sketch


def _add_title(sketch: Sketch, title: str | None) -> None:
    if title:
        text, middle = wrap(title, sketch.width - 2 * _EDGE, bold=True), sketch.width / 2
        _append(sketch, Label("heading", middle, 0, text, "center", style.FONT_SIZE, bold=True))


def _add_footnote(sketch: Sketch, note: str) -> None:
    if note:
        text = wrap(note, sketch.width - 2 * _EDGE, style.SMALL_SIZE, even=False)
        sketch.height += 3
        _append(sketch, Label("footnote", _EDGE, 0, text, color=style.GREY))
    sketch.height += _EDGE


def _append(sketch: Sketch, label: Label) -> None:
    sketch.add(replace(label, y=sketch.height + label.height / 2))
    sketch.height += label.height + 2
