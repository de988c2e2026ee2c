"""Curves as numbers and labels, from the analysis that computes them to their figure."""

from dataclasses import dataclass
from typing import Literal

from compstat.core.validation import FloatArray


@dataclass(frozen=True, eq=False)
class Band:
    """A shaded region."""

    x: FloatArray
    low: FloatArray
    high: FloatArray


@dataclass(frozen=True, eq=False)
class Bars:
    """Error bars through the points (x, y): vertical from low to high, and across if given."""

    x: FloatArray
    y: FloatArray
    low: FloatArray
    high: FloatArray
    across: FloatArray | None = None


@dataclass(frozen=True, eq=False)
class Trace:
    """One entry of a legend. Its role says how it is drawn."""

    label: str
    x: FloatArray
    y: FloatArray
    role: Literal["curve", "steps", "points", "cloud", "reference", "baseline", "hull", "best"] = (
        "curve"
    )
    band: Band | None = None
    bars: Bars | None = None


@dataclass(frozen=True, eq=False)
class Panel:
    """The traces of one pair of axes."""

    traces: tuple[Trace, ...]
    title: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Chart:
    """One figure. ``remarks`` say what the positive class, the bands and the bars are."""

    panels: tuple[Panel, ...]
    x_label: str
    y_label: str
    x_limits: tuple[float, float] | None = (0, 1)
    y_limits: tuple[float, float] | None = (0, 1)
    y_ticks: tuple[float, ...] = ()  # if the axis is to cover only a part of those limits
    remarks: tuple[str, ...] = ()
    subject: str = ""  # what its caption opens with, if not the labels of the axes
