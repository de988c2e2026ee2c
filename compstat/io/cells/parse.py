"""The number, spread and marks in a printed cell."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from compstat.core.errors import InputError
from compstat.core.validation import AnyArray, BoolArray, FloatArray
from compstat.io.cells.markup import BOLD, NEW_LINE, emphasis_of, latex_to_text, plain


class Kind(IntEnum):
    """What a cell holds."""

    BLANK = 0
    NUMBER = 1
    MISSING = 2  # a dash, "n/a", "OOM"
    TEXT = 3


@dataclass
class Printed:
    """The parts of a cell. Numbers stay text until the table's decimal mark is known."""

    number: str
    spread: str = ""
    bracket: str = ""  # a spread or a rank: only the whole table can tell
    superscript: str = ""  # a rank or a footnote
    unit: str = ""
    marks: str = ""
    emphasis: str | None = None


_LONGEST_NUMBER_CELL = 300
_FEW = 300  # texts, for which a loop is quicker than Arrow
_BARE_NUMBER = r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_UNSIGNED = (
    r"(?:[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?(?![\d,])|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?(?![\d.])"
    r"|[1-9]\d{0,2}(?:[ ']\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+|\.)?|[.,]\d+)"
    r"(?:[eE][+-]?\d{1,3})?"
)
_MARKS = (
    r"*†‡§¶•◦∘⋆⊕⊖⊙≈≃≡⧫"
    # Arrows, shapes and emoji:
    r"\u2190-\u21ff\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff\ufe0f"
)
_UNITS = (
    r"[mµμun]s|sec(?:ond)?s?|min(?:ute)?s?|hours?|hrs?|dB|[kKMG]i?B|[cm]m|px|fps|FPS|[a-z]+/s"
    r"|[MGT](?i:flop|mac)s?|[shmkKMBGTx]"
)
_START = re.compile(rf"([{_MARKS}~ ]*|\^\{{[^{{}}\d]*\}} ?)([+-]? ?{_UNSIGNED}) ?%?", re.ASCII)
_TAIL = re.compile(
    rf" ?(?:(?:[_^]\{{ ?)?[(\[]? ?± ?(?P<spread>{_UNSIGNED}) ?%? ?[)\]]? ?\}}?"
    rf"|(?:(?:[_^]\{{ ?)?[(\[]|_\{{) ?(?P<bracket>{_UNSIGNED}) ?%? ?(?:[)\]] ?\}}?|\}})"
    r"|\^\{(?P<superscript>\d{1,3}(?:\.5)?)\}"
    r"|[_^]\{(?P<script>[^{}\d]*)\}"
    r"|[(\[](?P<sign>[^()\[\]\d]{1,3})[)\]]"
    # An interval, or a gain over a baseline, stays in the cell's text only.
    rf"|[(\[][^()\[\]]*[)\]]|[_^]\{{[^{{}}]*\}}|(?:[↑↓▲▼△▽Δ] ?[+-]?|\+){_UNSIGNED} ?%?"
    r"|± ?(?:nan|NaN|N/?A|-(?!\d))"  # the spread of a single run
    r"|@ ?(?:(?:iter|epoch|ep|step)\.? ?)?\d+[kKM]?\b"  # when it was reached
    rf"|(?P<unit>(?:{_UNITS})\b|[°×])"
    rf"|(?P<marks>[{_MARKS}?!#]+|[+=~-](?! ?[\d.,]|(?<=-)[a-z]{{2}})|(?<= )[a-gv]{{1,7}}\b)"
    r"|%|pp\b)",
    re.ASCII,
)
_SPACED_EXPONENT = re.compile(r"(?<=\d) ?([eE]) ?([+-]) ?(?=\d)")
_POWER_OF_TEN = re.compile(r" ?[×x·⋅*] ?10\^\{?([+-]?\d{1,3})\}?", re.ASCII)
_BARE_POWER = re.compile(r"^10\^\{(-\d{1,3})\}")
# How Python prints a number of NumPy's or PyTorch's.
_PRINTED_SCALAR = re.compile(
    rf"(?:np\.float\d+|tensor|array)\(\[?({_BARE_NUMBER})\]?(?:, \w+=.*)?\)"
)
# With the most scores that each may part: a longer list holds settings, or a curve.
_BETWEEN_SCORES = {"/": 20, NEW_LINE: 20, "|": 20, "→": 2, ";": 3, ", ": 3}
_PLUS_MINUS = re.compile(r"\+/?-|Â±")  # the last is UTF-8 that was once read as Western text
_COUNT_AND_SHARE = re.compile(r"^\d+ ?/ ?\d+ ?\(([\d.]+%)\)")  # "45/50 (90%)"
_RANK_BEFORE = re.compile(r"^\((\d{1,2})\) ?(-?\d*\.\d+)$")
_UNDERSCORED_SPREAD = re.compile(r"^(\d*\.\d+)_(\d*\.\d+)$")
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_LOWERED = re.compile("[₀₁₂₃₄₅₆₇₈₉]+")
_LEVELLED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻₀₁₂₃₄₅₆₇₈₉", "0123456789-0123456789")
_SPELLINGS = str.maketrans(
    dict.fromkeys("−–—‐‑‒﹣－", "-")
    | dict(zip("０１２３４５６７８９．％（）∗’∓＋", "0123456789.%()*'±+", strict=True))
    | {"$": None}
)
_FOOTNOTE_MARK = re.compile(r"(?:\^\{[*†‡]+\}|[*†‡]+)$")
_NO_SCORE = re.compile(
    r"[-?./\\×✗*†‡… ]*|n\.? ?/?[ad]\.?|-?nan|<na>|null|none|nil|missing|#[a-z/0]+[!?]?|oo[mtr]"
    r"|dn[fc]|t\.?/?o\.?|tle|n/?r|time[d -]*(?:out|limit)|out of (?:memory|time)|fail(?:ed|ure)?"
    r"|crash(?:ed)?|diverged|[+-]?(?:inf(?:inity)?|∞)|> ?\d+ ?(?:h|hours?|d|days?)|tbd"
    r"|nan ?(?:± ?nan|\(nan\))"
)


def bare_numbers(texts: AnyArray) -> BoolArray:
    """Which texts are a number and nothing else. Most are, so this is done in bulk."""
    if len(texts) < _FEW:
        return np.array([bool(re.fullmatch(_BARE_NUMBER, text)) for text in texts], dtype=np.bool_)
    matches = pd.Series(texts, dtype="string[pyarrow]").str.fullmatch(_BARE_NUMBER)
    return np.array(matches, dtype=np.bool_)


def kinds_of(cells: AnyArray) -> AnyArray:
    """The `Kind` of each text in an array of any shape."""
    codes, texts = pd.factorize(cells.ravel())
    return np.asarray(kinds_of_distinct(texts)[codes]).reshape(cells.shape)


def kinds_of_distinct(texts: AnyArray) -> AnyArray:
    """The `Kind` of each of a list of texts, without a search for repeats."""
    kinds = np.full(len(texts), Kind.NUMBER, dtype=np.int8)
    others = np.flatnonzero(~bare_numbers(texts))
    kinds[others] = [kind_of(text) for text in texts[others]]
    return kinds


def kind_of(text: str) -> Kind:
    """What one cell holds."""
    if not plain(text):
        return Kind.BLANK
    if len(text) > _LONGEST_NUMBER_CELL:
        return Kind.TEXT
    if parse_cell(text) or len(scores_in(text)) > 1:
        return Kind.NUMBER
    unmarked = _FOOTNOTE_MARK.sub("", _respell(text).lower())
    return Kind.MISSING if _NO_SCORE.fullmatch(unmarked) else Kind.TEXT


def scores_in(text: str) -> list[str]:
    """The scores in "85.3 / 80.1", "85.3, 80.1" or "85.3 / -". Any other cell comes back whole."""
    for separator, most in _BETWEEN_SCORES.items():
        if separator in text and re.search("[.%]", text) and not _is_one_number(text):
            parts = [part.strip() for part in text.split(separator, most - 1)]
            others = [part for part in parts if not parse_cell(part)]
            if others != parts and all(_NO_SCORE.fullmatch(_respell(part)) for part in others):
                return parts
    return [text]


def _is_one_number(text: str) -> bool:
    """TeX leaves a space after the comma of 1,234.5 in a formula."""
    return bool(parse_cell(text) or re.match(r"\d{1,3}, \d{3}", plain(text)))


def parse_cell(text: str) -> Printed | None:
    """Take a cell apart; None unless all of it is understood as one score."""
    if len(text) > _LONGEST_NUMBER_CELL:
        return None
    text = _without_typed_markup(text)
    rest = _respell(text)
    start = _START.match(rest)
    if not start:
        return None
    cell = Printed(start[2], marks=start[1].strip("^{}~ "), emphasis=emphasis_of(text))
    at = start.end()
    while at < len(rest):
        tail = _TAIL.match(rest, at)
        if not tail:
            return None
        at = tail.end()
        if tail.lastgroup in ("script", "sign", "marks"):
            cell.marks += tail[tail.lastgroup].strip()
        elif tail.lastgroup == "bracket" and cell.bracket and not cell.spread:
            cell.spread, cell.bracket = cell.bracket, tail["bracket"]
        elif tail.lastgroup:
            if getattr(cell, tail.lastgroup):
                return None
            setattr(cell, tail.lastgroup, tail[tail.lastgroup])
    return cell


def rough_value(text: str) -> float:
    """A cell's number before the decimal mark is known, so only fit to compare with its like."""
    number = text if re.fullmatch(_BARE_NUMBER, text) else getattr(parse_cell(text), "number", "")
    try:
        return float(number.replace(",", "."))
    except ValueError:
        return np.nan


def _without_typed_markup(text: str) -> str:
    """Translate LaTeX or Markdown that someone left in a cell of a plain file."""
    text = text.strip().removeprefix("'")
    if "\\" in text:
        return latex_to_text(re.sub(r"(?<!\\)%", r"\\%", text))
    if scalar := _PRINTED_SCALAR.fullmatch(text):
        return scalar[1]
    return re.sub(r"^\*\*([^*]+)\*\*", BOLD + r"\1", text)


@lru_cache(maxsize=16)
def _respell(text: str) -> str:
    text = plain(text).translate(_SPELLINGS)
    text = _COUNT_AND_SHARE.sub(r"\1", _PLUS_MINUS.sub("±", text))
    text = _UNDERSCORED_SPREAD.sub(r"\1_{\2}", _RANK_BEFORE.sub(r"\2^{\1}", text))
    if not text.isascii():
        text = _RAISED.sub(lambda m: f"^{{{m[0].translate(_LEVELLED)}}}", text)
        text = _LOWERED.sub(lambda m: f"_{{{m[0].translate(_LEVELLED)}}}", text)
    text = _POWER_OF_TEN.sub(r"e\1", _SPACED_EXPONENT.sub(r"\1\2", text))
    return _BARE_POWER.sub(r"1e\1", text).strip()


_NUMERIC_PARTS = ("number", "spread", "bracket", "superscript")
_TEXT_PARTS = ("unit", "marks", "emphasis")
_EITHER_WAY = r"[+-]?[1-9][0-9]{{0,2}}[{0}][0-9]{{3}}"
_GROUPED = r"[+-]?[1-9][0-9]{{0,2}}(?:[{0}][0-9]{{3}})+(?:[{1}][0-9]+)?(?:[eE].*)?"
_OTHER_MARK = {".": ",", ",": "."}


def read_cells(cells: AnyArray, decimal: str | None, *, semicolons: bool = False) -> pd.DataFrame:
    """One row a cell: its value and printed parts. Parts that no cell has are left out.

    A cell that has digits but is not one number is flagged in ``unreadable``.
    """
    codes, texts = pd.factorize(cells)
    parts = _take_apart(texts)
    numerals = {
        name: _strings(parts.pop(name)).str.replace(r"[ '+]", "", regex=True)
        for name in _NUMERIC_PARTS
        if name in parts
    }
    decimal = decimal or _decimal_mark(pd.concat(numerals.values()), semicolons)
    numerals = {name: _with_points(column, decimal) for name, column in numerals.items()}
    value = _floats(numerals["number"])
    frame = pd.DataFrame(
        {"value": value, "decimals": _decimals(numerals.pop("number"))}
        | {name: _floats(column) for name, column in numerals.items()}
        | parts
    )
    if np.isinf(value).any():
        frame["unreadable"] = np.isinf(value) | frame.get("unreadable", False)
    return frame.take(codes).reset_index(drop=True)


def _take_apart(texts: AnyArray) -> dict[str, AnyArray]:
    parts = {"number": texts.copy(), "text": texts.copy()}

    def keep(name: str, at: int, part: object) -> None:
        if name not in parts:
            parts[name] = np.full(len(texts), False if name == "unreadable" else None)
        parts[name][at] = part

    for at in np.flatnonzero(~bare_numbers(texts)).tolist():
        text = plain(texts[at])
        parts["number"][at], parts["text"][at] = None, text or None
        if cell := parse_cell(texts[at]):
            for name in (*_NUMERIC_PARTS, *_TEXT_PARTS):
                if getattr(cell, name):
                    keep(name, at, getattr(cell, name))
        elif kind_of(text) != Kind.MISSING and any(map(str.isdigit, text)):
            keep("unreadable", at, True)
        elif text:
            keep("reason", at, text)
    return parts


def _strings(texts: AnyArray) -> pd.Series:
    return pd.Series(texts, dtype="string[pyarrow]")


def _matching(numerals: pd.Series, pattern: str) -> Any:
    return numerals.str.fullmatch(pattern).fillna(False).to_numpy(dtype=bool)


def _decimal_mark(numerals: pd.Series, semicolons: bool) -> str:
    """Decide what "1,234" and "1.234" mean from the numbers that can be read in only one way."""
    if not numerals.str.contains(",", regex=False).any():
        return "."
    doubtful, proven = {}, set()
    for mark, other in _OTHER_MARK.items():
        either_way = _matching(numerals, _EITHER_WAY.format(mark))
        doubtful[mark] = numerals[either_way]
        if (_matching(numerals, rf"[^{mark}]*[{mark}][^.,]*") & ~either_way).any():
            proven.add(mark)
        if _matching(numerals, rf".*[{other}].*[{other}][^.,]*").any():
            proven.add(mark)
    grouped_by_points = _matching(numerals, r".*[.].*[.,].*").any()
    if proven == {"."} or (proven and doubtful[","].empty and doubtful["."].empty):
        return "."
    if "." not in proven and (proven or semicolons) and (doubtful["."].empty or grouped_by_points):
        return ","
    if "." in proven and doubtful[","].empty:
        return "."
    example = pd.concat([doubtful["."], doubtful[","]] if proven else [doubtful[","]]).iloc[0]
    raise InputError(
        f'"{example}" may have three decimals or be in the thousands, and the other cells do not '
        'settle it. Say which is the decimal mark, with decimal="," or decimal=".".'
    )


def _with_points(numerals: pd.Series, decimal: str) -> pd.Series:
    if decimal == "." and not numerals.str.contains(r",|[.].*[.]").any():
        return numerals
    for mark, other in _OTHER_MARK.items():
        grouped = _matching(numerals, _GROUPED.format(mark, other))
        if mark == decimal:
            grouped = grouped & ~_matching(numerals, _EITHER_WAY.format(mark) + "(?:[eE].*)?")
        numerals = numerals.mask(grouped, numerals.str.replace(mark, "", regex=False))
    return numerals.str.replace(",", ".", regex=False)


def _floats(numerals: pd.Series) -> FloatArray:
    numbers = numerals.astype("float64[pyarrow]").to_numpy(dtype=np.float64, na_value=np.nan)
    return np.asarray(numbers)


def _decimals(numerals: pd.Series) -> Any:
    """Digits after the point; "1.5e-3" has four, and a zero beside it no fewer."""
    point = numerals.str.find(".").astype("Int64")
    digits = (numerals.str.len().astype("Int64") - point - 1) * (point >= 0)
    scientific = numerals.str.contains("[eE]").fillna(False).to_numpy(dtype=bool)
    if scientific.any():
        fractions, exponents = (
            numerals[scientific].str.replace(rest, "", regex=True)
            for rest in ("^[^.]*[.]?|[eE].*", ".*[eE]")
        )
        digits[scientific] = fractions.str.len().astype("Int64") - _floats(exponents).astype(int)
        digits[_matching(numerals, r"-?0|-?0[.]?0*[eE].*")] = digits.max()
    return digits.array
