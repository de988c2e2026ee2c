"""The critical-difference diagram as a TikZ picture, set in the document's own sans-serif font."""

from typing import Any

from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties

from compstat.core.records.analyses import ComparisonRecord
from compstat.core.validation import check_options, keywords_of
from compstat.report.plots.canvas import style
from compstat.report.plots.canvas.layout import user_texts
from compstat.report.plots.canvas.lettering import text_width
from compstat.report.plots.canvas.outlines import needs_drawing, tikz_path
from compstat.report.plots.cd.draw import DiagramOptions, diagram_sketch
from compstat.report.plots.cd.sketch import Dot, Label, Shape, Stroke
from compstat.report.plots.registry import resolve_kind
from compstat.report.text.escaping import escape_latex

_ANCHORS = {"left": "base west", "center": "base", "right": "base east"}
_SHARE_LEFT_OF_ANCHOR = {"left": 0.0, "center": 0.5, "right": 1.0}
_NOT_IN_OT1 = frozenset("ąĄęĘįĮųŲðÐþÞđĐŋŊ«»")  # the document may not have loaded fontenc
_UNITS = 1000  # of an outline, in an em
_BASELINE = 0.32  # below the middle of a line, in ems


def tikz_diagram(record: ComparisonRecord, *, width: style.Width = None, **options: Any) -> str:
    r"""A ``tikzpicture`` exactly ``width`` wide, which needs only ``\usepackage{tikz}``."""
    resolve_kind(record, "cd")
    check_options("The diagram", options, keywords_of(DiagramOptions))
    chosen = DiagramOptions(**options)
    with style.styled(user_texts(record, chosen.title)):
        sketch = diagram_sketch(record, width, chosen)
        commands = [command for shape in sketch.shapes for command in _commands(shape)]
    colors = dict.fromkeys(shape.color for shape in sketch.shapes)
    lines = [
        r"\begin{tikzpicture}[x=1bp, y=-1bp, every node/.style={inner sep=0pt, outer sep=0pt}]",
        *map(_color_definition, colors),
        rf"\useasboundingbox (0,0) rectangle {_point(sketch.width, sketch.height)};",
        *commands,
    ]
    return "\n  ".join(lines) + "\n\\end{tikzpicture}%\n"


def _point(x: float, y: float) -> str:
    return f"({x:z.2f},{y:z.2f})"


def _color(code: str) -> str:
    return "cs" + code.lstrip("#")


def _color_definition(code: str) -> str:
    channels = ",".join(f"{channel:.3f}" for channel in to_rgb(code))
    return rf"\definecolor{{{_color(code)}}}{{rgb}}{{{channels}}}"


def _commands(shape: Shape) -> list[str]:
    color = _color(shape.color)
    if isinstance(shape, Stroke):
        path = " -- ".join(_point(*point) for point in shape.points)
        dots = ", dash pattern=on 0.8bp off 1.2bp" if shape.dotted else ""
        return [rf"\draw[{color}, line width={shape.width:.2f}bp{dots}] {path}; % {shape.role}"]
    if isinstance(shape, Dot):
        look = f"{color}, fill={color if shape.filled else 'white'}, line width=0.6bp"
        circle = f"{_point(shape.x, shape.y)} circle[radius={shape.diameter / 2:.2f}bp]"
        return [rf"\draw[{look}] {circle}; % {shape.role}"]
    return _nodes(shape, color)


def _nodes(label: Label, color: str) -> list[str]:
    """One node a line, so that TeX keeps our line breaks and spacing."""
    lines = label.text.split("\n")
    pitch = label.height / len(lines)
    first = label.y - (len(lines) - 1) * pitch / 2 + _BASELINE * label.size
    return [_line(label, line, first + index * pitch, color) for index, line in enumerate(lines)]


def _line(label: Label, line: str, baseline: float, color: str) -> str:
    escaped = escape_latex(line)
    if needs_drawing(escaped) or _NOT_IN_OT1.intersection(line):
        width = text_width(line, label.size, bold=label.bold)
        start = _point(label.x - _SHARE_LEFT_OF_ANCHOR[label.align] * width, baseline)
        path = tikz_path(
            line, FontProperties(size=_UNITS, weight="bold" if label.bold else "normal")
        )
        unit = f"{label.size / _UNITS:g}bp"
        return f"% {line}\n  \\fill[{color}, shift={{{start}}}, x={unit}, y={unit}] {path};"
    series = r"\bfseries" if label.bold else ""
    font = rf"\normalfont\sffamily{series}\fontsize{{{label.size:g}}}{{{label.size:g}}}\selectfont"
    look = f"anchor={_ANCHORS[label.align]}, text={color}, font={font}"
    return rf"\node[{look}] at {_point(label.x, baseline)} {{{escaped}}};"
