"""What the other metrics of a table show about the direction of one."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from compstat.core.scores import Scores
from compstat.core.validation import Better
from compstat.io.vocabulary import words_of

_RUNS = re.compile(r"\b(best|mean|avg|average|μ|median|worst)\b")
_STATISTIC_OF_RUNS = re.compile(r"\b(?:best|worst|mean|avg|average|median|min|max)\b")
_GAP = re.compile(r"\b(?:gap|a?rpd|regret)\b")
_LEAST_PAIRS = 3
# A short name, the names that settle its meaning by standing beside it, and its direction then.
_MEANINGS: tuple[tuple[str, str, Better], ...] = (
    (r"width\d*|len|length|size|ineff|is", r"cov|coverage\d*|picp", "lower"),  # intervals and sets
    (r"veh|vehicles|nv|routes", r"dist|distance|td|gap|cost", "lower"),
    (r"fa|conf|confusion|sc", r"der|miss|pd", "lower"),  # false alarms, confused speakers
    (r"ne|dtg|dts|steps", r"spl|sr|success", "lower"),  # navigation
    (r"ins|del|sub", r"wer|cer", "lower"),
    (r"ids|ml|fm", r"mota|idf1|hota", "lower"),  # switches, lost and broken tracks
    (r"af|fm|fgt", r"aa|bwt|fwt", "lower"),  # forgetting
    (r"sam|rase", r"ergas", "lower"),  # spectral angle and error
    (r"rel|rms|log", r"δ\d?", "lower"),  # depth
    (r"grad|conn", r"sad", "lower"),  # matting
    (r"sp|spread", r"igd|gd|hv", "lower"),
    (r"nd|nds|nps", r"igd|gd|hv|hypervolume", "higher"),  # non-dominated solutions
    (r"mdd|max dd|vol", r"sharpe", "lower"),
)
_STATISTIC = r"(?:mean|avg|average|median|best|test|interval|set|\d+)"


def of_best_runs(scores: Scores, metric: str) -> Better | None:
    """The side of the mean or the worst runs on which the best ones lie."""
    stem = _RUNS.sub("", words_of(metric)).split()
    named = {
        found[0]: name
        for name in scores.metrics
        if (found := _RUNS.search(words_of(name))) and _RUNS.sub("", words_of(name)).split() == stem
    }
    if metric not in named.values() or "best" not in named or len(named) < 2:
        return None
    best = named.pop("best")
    pairs = _side_by_side(scores, best, next(iter(named.values())))
    return _way_of(pairs["first"] - pairs["second"])


def of_other_statistics(metric: str, better: Mapping[str, Better]) -> Better | None:
    """The least and greatest of some runs point as their mean does."""
    stem, n = _STATISTIC_OF_RUNS.subn("", words_of(metric))
    ways = {
        way
        for name, way in better.items()
        if _STATISTIC_OF_RUNS.sub("", words_of(name)).split() == stem.split()
    }
    return ways.pop() if n and len(ways) == 1 else None


def of_gap(scores: Scores, metric: str) -> Better | None:
    """Which way an objective goes where the gap to the optimum shrinks, if always the same."""
    gaps = [name for name in scores.metrics if _GAP.search(words_of(name)) and name != metric]
    if len(gaps) != 1 or scores.better.get(gaps[0]) != "lower":
        return None
    pairs = _side_by_side(scores, metric, gaps[0]).sort_values("second")
    steps = pairs.groupby(["dataset", *scores.labels], dropna=False, observed=True).diff()
    moved = steps[(steps["second"] > 0) & (steps["first"] != 0)]
    return _way_of(-moved["first"]) if len(moved) >= _LEAST_PAIRS else None


def of_names_beside(scores: Scores, metric: str) -> Better | None:
    """The direction of a name such as "Width", which is an interval's beside "Coverage"."""
    own = words_of(re.sub(r"\(.*\)", "", metric))
    others = [words_of(name) for name in scores.metrics if name != metric]
    for names, beside, way in _MEANINGS:
        is_named = re.fullmatch(rf"(?:{_STATISTIC} )*(?:{names})(?: {_STATISTIC})*", own)
        if is_named and any(re.search(rf"\b(?:{beside})\b", other) for other in others):
            values = scores._frame["value"][scores._frame["metric"] == metric]
            return None if (values < 0).any() else way  # a drawdown is printed with either sign
    return None


def _side_by_side(scores: Scores, first: str, second: str) -> pd.DataFrame:
    """The means of two metrics, wherever a model has both."""
    frame, keys = scores._frame, ["dataset", "model", *scores.labels]
    means = {
        side: frame[frame["metric"] == name]
        .groupby(keys, dropna=False, observed=True)["value"]
        .mean()
        for side, name in (("first", first), ("second", second))
    }
    return pd.DataFrame(means).dropna()


def _way_of(leads: "pd.Series[float]") -> Better | None:
    """The direction in which all the better values lie from the worse ones."""
    signs = set(np.sign(leads)) - {0}
    return None if len(signs) != 1 else "lower" if signs == {-1} else "higher"
