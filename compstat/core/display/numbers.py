"""Every number format.

`number` and the functions up to `percent` are for messages and printouts: ASCII, to significant
digits, as R prints them. The rest are as a journal prints them, with a true minus sign.
"""

import math
from collections.abc import Callable, Iterable
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal

import numpy as np
import pandas as pd

ALMOST_CERTAIN = 0.999
_MOST_NINES = 8  # nearer to 1 than this may be the noise of a sum
MINUS = "−"
ABSENT = "–"
_P_DECIMALS = 3
_MOST_FURTHER_DECIMALS = 6
_TRUSTED_DIGITS = 12  # those after them may be the noise of a subtraction
_MOST_PLAIN_DECIMALS = 7
_TINY, _LARGE, _HUGE = 1e-4, 1e9, 1e12
_HALVES_UP = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)
_FEW = 5  # among more scores than this, some may print alike


def number(value: float, digits: int = 4) -> str:
    """Format to ``digits`` significant digits, as R prints a test; never rounded up to 1."""
    if math.isnan(value):
        return "NA"
    if 10**digits <= abs(value) < 1e9:
        return f"{value:.0f}"
    while value < 1 - 10.0**-_MOST_NINES and f"{value:.{digits}g}" == "1":
        digits += 1
    return f"{value + 0.0:.{digits}g}"


def on_one_scale(numbers: pd.DataFrame) -> pd.DataFrame:
    """Numbers as text, all to the decimal that shows four digits of the largest."""
    sizes = numbers.abs().replace(math.inf, 0)
    largest = float(sizes.fillna(0).to_numpy().max()) or 1.0
    decimals = max(0, 3 - math.floor(math.log10(largest)))
    # Fixed decimals would hide a number far smaller than the rest, or run to any length.
    fixed = 1e-4 < largest < 1e9 and not sizes.iloc[:, 0].between(1e-300, largest / 1e3).any()
    text = f"{{:z.{decimals}f}}".format if fixed else number
    return numbers.map(lambda value: "" if math.isnan(value) else text(value))


def posterior(probability: float) -> str:
    """A posterior probability, which is never certain, however the draws fell."""
    if probability > ALMOST_CERTAIN:
        return f"> {ALMOST_CERTAIN}"
    return (
        f"< {1 - ALMOST_CERTAIN:.3f}" if probability < 1 - ALMOST_CERTAIN else number(probability)
    )


def percent(share: float) -> str:
    """``percent(0.95)`` is ``"95%"``."""
    short = f"{100 * share:.6g}"
    return f"{100 * share:.15g}%" if short == "100" else f"{short}%"


def fixed(value: float, decimals: int) -> str:
    """``value`` to that decimal place, with an exponent where it would be a row of zeros."""
    if math.isnan(value):
        return ABSENT
    if math.isinf(value):
        return f"{MINUS}∞" if value < 0 else "∞"
    if decimals >= 0 and abs(value) >= _HUGE:  # one that is out of scale with its neighbours
        decimals = decimals_for([value])
    rounded = _rounded(value, decimals)
    if decimals < 0 or (decimals > _MOST_PLAIN_DECIMALS and abs(value) < _TINY):
        return f"{rounded:e}".replace("+", "").replace("-", MINUS) if rounded else "0"
    return f"{rounded:zf}".replace("-", MINUS)


def _rounded(value: float, decimals: int) -> Decimal:
    """Halves go away from zero, as a reader would round them: 0.3 - 0.035 is 0.27."""
    digits = max(_TRUSTED_DIGITS, Decimal(float(value)).adjusted() + decimals + 4)
    return _HALVES_UP.quantize(Decimal(f"{value:.{digits}g}"), Decimal(f"1e{-decimals}"))


def decimals_for(values: Iterable[float], digits: int = 3) -> int:
    """The decimals that give a typical value that many digits; negative from a billion on."""
    sizes = np.abs(np.fromiter(values, dtype=np.float64))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    if not sizes.size:
        return digits - 1
    typical = float(np.median(sizes))
    decimals = digits - 1 - math.floor(math.log10(typical))
    return decimals if typical >= _LARGE else max(0, decimals)


def decimals_to_separate(values: Iterable[float], decimals: int, *, extra: int = 2) -> int:
    """``decimals``, or up to ``extra`` more if values that differ would print alike."""
    finite = [value for value in values if math.isfinite(value)]

    def distinct(places: int) -> int:
        return len({fixed(value, places) for value in finite})

    most = distinct(decimals + extra)
    return next(
        places for places in range(decimals, decimals + extra + 1) if distinct(places) == most
    )


def pvalue_text(p: float, alpha: float = 0.05) -> str:
    """``"0.032"`` or ``"< 0.001"``, with more digits where rounding would reach or cross alpha."""
    if math.isnan(p):
        return ABSENT
    if _rounded(p, _P_DECIMALS) == 1 and round(p, _TRUSTED_DIGITS) < 1:
        return f"> {ALMOST_CERTAIN}"
    finest = max(_P_DECIMALS, -math.floor(math.log10(alpha)))
    if p < 10.0**-finest:
        return f"< {fixed(10.0**-finest, finest)}"
    least = max(_P_DECIMALS, -math.floor(math.log10(p)))
    places = range(least, least + _MOST_FURTHER_DECIMALS)
    side = np.sign(p - alpha)
    faithful = (d for d in places if np.sign(float(_rounded(p, d)) - alpha) == side)
    return fixed(p, next(faithful, places[-1]))


def probability_text(probability: float, threshold: float = 0.95) -> str:
    """Like `pvalue_text`, but never certain: 1 itself is ``"> 0.999"``."""
    if probability > ALMOST_CERTAIN:
        return f"> {ALMOST_CERTAIN}"
    return pvalue_text(probability, threshold)


def relation(text: str) -> str:
    """What follows a symbol: ``"= 0.032"`` or ``"< 0.001"``."""
    return text if text.startswith(("<", ">")) else f"= {text}"


def interval_decimals(
    estimates: Iterable[float], lows: Iterable[float], highs: Iterable[float]
) -> int:
    """Decimals that show a typical interval's half-width to two digits, or else the estimates."""
    centres = np.fromiter(estimates, dtype=np.float64)
    with np.errstate(invalid="ignore"):  # an infinite estimate less its infinite limit
        arms = np.abs(np.array([list(lows), list(highs)], dtype=np.float64) - centres)
    arms = arms[np.isfinite(arms) & (arms > 0)]
    if not arms.size:
        return decimals_for(centres)
    return (
        min(decimals_for(arms, 2), decimals_for(centres, 6))
        if centres.any()
        else decimals_for(arms, 2)
    )


def score_decimals(scores: Iterable[float], lows: Iterable[float], highs: Iterable[float]) -> int:
    """Decimals for models' scores: three digits, or more where intervals or gaps are narrow."""
    centres = list(scores)
    least = decimals_for(centres)
    wanted = min(max(least, interval_decimals(centres, lows, highs) - 1), least + 3)
    if nearly_perfect := [score for score in centres if 0.99 < score < 1]:
        wanted = decimals_to_separate([max(nearly_perfect), 1], wanted, extra=3)
    return decimals_to_separate(centres, wanted, extra=1) if len(centres) <= _FEW else wanted


def bracketed(
    low: float, high: float, decimals: int, write: Callable[[float, int], str] = fixed
) -> str:
    """An interval for a table, or a dash where there is none."""
    return ABSENT if math.isnan(low) else f"[{write(low, decimals)}, {write(high, decimals)}]"


def plus_minus(spread: float, decimals: int) -> str:
    """What follows a score in a table: ``" ± 0.02"``, or nothing if there is no spread."""
    return "" if math.isnan(spread) else f" ± {fixed(spread, decimals)}"


def signed(value: float, decimals: int) -> str:
    """Like `fixed`, but with up to three more decimals if the value would pass for zero."""
    shown = (places for places in range(decimals, decimals + 4) if round(value, places))
    return fixed(value, next(shown, decimals))
