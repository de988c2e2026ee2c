"""The words and horizontal rules of a page. Positions are in points, and y grows downwards."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import Any

from compstat.io.cells.markup import BOLD, UNDERLINE, plain

_BOLD_FONT = re.compile(
    r"(?i:bold|black|heavy|demi|-medi(?!um))|CM(?:SS)?BX|CMB\d|CMMIB|SF[BS]X|SFRB|Libertine\w*[BZ]I?$"
)
_UNMAPPED_GLYPH = re.compile(r"\(cid:\d+\)")
_SPACED_EXPONENT = re.compile(r".*\d[eE](?: [−+]|[−+] \d.*)")
# TeX's oldest fonts draw an accent apart from its letter.
_ACCENTS = dict(
    zip("´`¨ˆ˜ˇ˘˙˚¯", "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u0307\u030a\u0304", strict=True)
)
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}]){BOLD}?([a-zA-Zı])")
# Its bitmap fonts name no glyphs, so their codes are taken for those of other signs.
_BITMAP_SIGNS = {
    "–": "±",
    "(cid:21)": "–",
    "(cid:22)": "—",
    "(cid:27)": "ff",
    "(cid:28)": "fi",
    "(cid:29)": "fl",
    "(cid:30)": "ffi",
}
_LOOKALIKES = str.maketrans("\u2206\u2010\u223c", "Δ-~")
_HEAVIEST_FIGURE = 500_000  # bytes of drawing; a whole page of tables takes half of that
_THICKEST_RULE = 2.5
_TURNED_SIZE = 8  # taken for text at an angle, whose size pdfplumber does not give
_LONGEST_DASH = 15
_RULE_JOINT = 2.5  # pieces of a rule may leave room for a double vertical rule
_WALL_JOINT = 3  # and those of a wall for a double horizontal one
# In ems:
_LEAST_SPACE = 0.13
_SCRIPT_SIZE = 0.7
_ROOT_HEIGHT = 0.72
_SAME_LINE = 0.25
_DEEPEST_UNDERLINE = 0.5
_WIDEST_UNDERSCORE = 0.7


@dataclass(frozen=True)
class Rule:
    """A horizontal line."""

    left: float
    right: float
    y: float


@dataclass(frozen=True)
class Wall:
    """A vertical line."""

    x: float
    top: float
    bottom: float


@dataclass(frozen=True)
class Text:
    """A word, or a phrase of ``words``. Emphasis and scripts are marked as in `cells.markup`."""

    text: str
    left: float
    right: float
    y: float  # the baseline
    size: float
    words: tuple["Text", ...] = ()

    @property
    def centre(self) -> float:
        """Halfway between its ends."""
        return (self.left + self.right) / 2


@dataclass(frozen=True)
class Page:
    """What a page shows, but for its pictures."""

    number: int
    width: float
    words: list[Text]
    rules: list[Rule]
    walls: list[Wall]


@dataclass(frozen=True)
class Box:
    """A part of a page."""

    left: float
    right: float
    top: float
    bottom: float

    def words(self, page: Page) -> list[Text]:
        """The words that stand in it."""
        return [
            word
            for word in page.words
            if self.top < word.y <= self.bottom and self.left < word.centre < self.right
        ]

    def __contains__(self, other: "Box") -> bool:
        return self.top <= other.top and other.bottom <= self.bottom and overlap(self, other) > 0

    def distance(self, other: "Box") -> float:
        """The gap to a box above or below; infinite to one that is neither."""
        if overlap(self, other) <= 0:
            return math.inf
        return max(self.top - other.bottom, other.top - self.bottom, 0)


def overlap(a: Text | Rule | Box, b: Text | Rule | Box) -> float:
    """The width that two things share; if negative, the gap between them."""
    return min(a.right, b.right) - max(a.left, b.left)


def joined(parts: Sequence[Text]) -> Text:
    """One phrase of several words or phrases."""
    words = tuple(word for part in parts for word in part.words or (part,))
    return Text(
        words[0].text + "".join(_space(a, b) + b.text for a, b in pairwise(words)),
        min(word.left for word in words),
        max(word.right for word in words),
        median(part.y for part in parts),
        max(word.size for word in words),
        words,
    )


def _space(before: Text, word: Text) -> str:
    """The slight gap after a script may part two cells, but within one it is no space."""
    is_slight = 0 < word.left - before.right <= _LEAST_SPACE * max(before.size, word.size)
    return "" if is_slight and before.text.endswith("}") else " "


def lines_of(words: Iterable[Text]) -> list[list[Text]]:
    """The words on each baseline, from the top down and from left to right."""
    lines: list[list[Text]] = []
    for word in sorted(words, key=lambda word: word.y):
        if lines and word.y - lines[-1][0].y <= _SAME_LINE * word.size:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def runs_of(line: Sequence[Text], gap: float) -> list[Text]:
    """The parts of a line between gaps of more than ``gap`` ems."""
    runs: list[list[Text]] = []
    for word in line:
        if runs and word.left - runs[-1][-1].right <= gap * word.size:
            runs[-1].append(word)
        else:
            runs.append([word])
    return [joined(run) for run in runs]


def read_page(page: Any) -> Page:
    """From a page of pdfplumber's. A page that is set sideways is turned upright."""
    _drop_heavy_figures(page)
    width = page.width
    if 2 * sum(map(_is_level, page.chars)) < len(page.chars):
        page.flush_cache()
        page.page_obj.rotate = (page.page_obj.rotate + 90) % 360
        width = page.height
    pieces = page.filter(lambda shape: "matrix" not in shape or _is_level(shape)).extract_words(
        x_tolerance_ratio=_LEAST_SPACE,
        y_tolerance=1,
        use_text_flow=True,
        extra_attrs=["fontname"],
        return_chars=True,
    )
    shapes = _shapes(page)
    is_from_tex = "pdfTeX" in str(page.pdf.metadata.get("Producer"))
    words = _words(_piece(piece, is_from_tex=is_from_tex) for piece in pieces)
    words, rules = _with_underscores(words, _rules(shapes))
    words += _turned([char for char in page.chars if not _is_level(char)])
    underlines = {rule: above for rule in rules if (above := _underlined(rule, words))}
    marked = {word for found in underlines.values() for word in found}
    words = [replace(w, text=UNDERLINE + w.text) if w in marked else w for w in words]
    rules = [rule for rule in rules if rule not in underlines]
    return Page(page.page_number, width, words, rules, _walls(shapes))


def _drop_heavy_figures(page: Any) -> None:
    """A scatter plot of many points would take pdfminer a minute to trace."""
    from pdfminer.pdftypes import dict_value, stream_value

    resources = page.page_obj.resources
    if "XObject" in resources:
        drawn = {
            name: figure
            for name, figure in dict_value(resources["XObject"]).items()
            if "BBox" not in stream_value(figure)  # an image, which is never unpacked
            or len(stream_value(figure).get_data()) < _HEAVIEST_FIGURE
        }
        page.page_obj.resources = {**resources, "XObject": drawn}


def _is_level(char: dict[str, Any]) -> bool:
    return bool(abs(char["matrix"][1]) < 0.1 * char["matrix"][0])


def _piece(found: dict[str, Any], *, is_from_tex: bool) -> Text:
    """Letters of one font, with no space between them."""
    first = found["chars"][0]
    text = found["text"]
    if is_from_tex and found["fontname"] == "unknown":
        text = "".join(_BITMAP_SIGNS.get(char["text"], char["text"]) for char in found["chars"])
    # A glyph without a name may be a minus, so it must spoil its number rather than vanish.
    text = _UNMAPPED_GLYPH.sub("\ufffd", text)
    if _BOLD_FONT.search(found["fontname"]):
        text = BOLD + text
    y = -first["matrix"][5]
    if text == "√" and "CMSY" in found["fontname"]:  # it hangs from its baseline
        y += _ROOT_HEIGHT * first["size"]
    return Text(text.translate(_LOOKALIKES), found["x0"], found["x1"], y, first["size"])


def _turned(chars: Sequence[dict[str, Any]]) -> list[Text]:
    """Phrases at an angle. Headings stand where they start, and a group's label at its middle."""
    runs: list[list[dict[str, Any]]] = []
    for char in chars:
        if runs and _gap(runs[-1][-1], char) < _TURNED_SIZE / 2:
            runs[-1].append(char)
        else:
            runs.append([char])
    starts = Counter(round(run[0]["matrix"][5]) for run in runs)
    phrases = []
    for run in runs:
        first, last = run[0], run[-1]
        spaces = [" " if _gap(a, b) > _LEAST_SPACE * _TURNED_SIZE else "" for a, b in pairwise(run)]
        text = "".join(c["text"] + space for c, space in zip(run, [*spaces, ""], strict=True))
        y = first["matrix"][5]
        if starts[round(y)] == 1:
            y = (first["y0"] + last["y1"]) / 2 - _TURNED_SIZE / 4
        phrases.append(Text(text, first["x0"], first["x1"], -y, _TURNED_SIZE))
    return [phrase for phrase in phrases if plain(phrase.text)]


def _gap(before: dict[str, Any], char: dict[str, Any]) -> float:
    a, b, _, _, x, y = before["matrix"]
    return math.dist((x + a * before["adv"], y + b * before["adv"]), char["matrix"][4:])


def _words(pieces: Iterable[Text]) -> list[Text]:
    """Join the pieces that touch, in the order in which they were drawn."""
    words: list[Text] = []
    for piece in pieces:
        if words and _continues_exponent(words[-1], piece):
            words[-1] = _extended(words[-1], piece)
        elif not words or not _touches(words[-1], piece):
            words.append(piece)
        elif piece.text == words[-1].text.lstrip(BOLD) and piece.left < words[-1].centre:
            words[-1] = replace(words[-1], text=BOLD + piece.text)  # bold by overprinting
        else:
            words[-1] = _extended(words[-1], piece)
    words = [word for word in words if plain(word.text).strip("".join(_ACCENTS)) and word.size > 0]
    return [replace(word, text=_ACCENTED.sub(_composed, word.text)) for word in words]


def _composed(accented: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", accented[2].replace("ı", "i") + _ACCENTS[accented[1]])


def _with_underscores(words: list[Text], rules: list[Rule]) -> tuple[list[Text], list[Rule]]:
    """TeX draws the underscore of "fixed_one" as a short rule between two words."""
    short = [rule for rule in rules if rule.right - rule.left < _LONGEST_DASH]
    whole, used = words[:1], set()
    for before, word in pairwise(words):
        gap, near = word.left - before.right, _SAME_LINE * word.size
        between = [
            rule
            for rule in (short if 0 < gap < _WIDEST_UNDERSCORE * word.size else [])
            if before.right - 1 < rule.left < rule.right < word.left + 1
            and abs(rule.y - word.y) < near
        ]
        if between:
            whole[-1] = replace(whole[-1], text=f"{whole[-1].text}_{word.text}", right=word.right)
        else:
            whole.append(word)
        used.update(between)
    return whole, [rule for rule in rules if rule not in used]


def _continues_exponent(word: Text, piece: Text) -> bool:
    """TeX sets 1.5e-03 in a formula as "1.5e − 03"."""
    is_near = abs(piece.y - word.y) < 1 and 0 <= piece.left - word.right < 0.6 * word.size
    return (
        is_near
        and _SPACED_EXPONENT.fullmatch(f"{plain(word.text)} {plain(piece.text)}") is not None
    )


def _touches(word: Text, piece: Text) -> bool:
    size = max(word.size, piece.size)
    shift = abs(piece.y - word.y) / size
    is_script = piece.size < 0.9 * word.size and shift > 0.1  # set off from a slanted letter
    # A space is narrower after the small letters of a script.
    spaces = 2 if is_script else _SCRIPT_SIZE if word.text.endswith("}") else 1
    return word.left - 1 <= piece.left <= word.right + spaces * _LEAST_SPACE * size and shift < 0.6


def _extended(word: Text, piece: Text) -> Text:
    text, is_smaller = word.text + piece.text, piece.size < 0.9 * word.size
    if is_smaller and abs(piece.y - word.y) > 0.1 * word.size:
        opening = "^{" if piece.y < word.y else "_{"
        if re.search(re.escape(opening) + r"[^{}]*\}$", word.text):
            text = f"{word.text[:-1]}{piece.text}}}"
        else:
            text = f"{word.text}{opening}{piece.text}}}"
    elif is_smaller and re.fullmatch(r"[\d.]*\.\d+", plain(word.text)) and piece.text[0].isdigit():
        text = f"{word.text} ({piece.text})"  # small digits must not run into the number
    base = piece if piece.size > 1.1 * word.size or plain(word.text) in _ACCENTS else word
    return Text(text, word.left, max(word.right, piece.right), base.y, base.size)


def _shapes(page: Any) -> list[dict[str, Any]]:
    """All that may be a rule. One may be an open outline or, from dvips, a stretched pixel."""
    outlines = [curve for curve in page.curves if len(curve["pts"]) <= 5]
    pixels = [image for image in page.images if image["srcsize"] == (1, 1)]
    return [*page.lines, *page.rects, *outlines, *pixels]


def _rules(shapes: Iterable[dict[str, Any]]) -> list[Rule]:
    """The thin, level shapes. Those that continue one another are one rule."""
    pieces = [
        Rule(shape["x0"], shape["x1"], -round(shape["y0"] + shape["y1"]) / 2)
        for shape in shapes
        if shape["height"] <= _THICKEST_RULE < shape["width"]
    ]
    rules: list[Rule] = []
    for piece in sorted(pieces, key=lambda rule: (rule.y, rule.left)):
        if rules and rules[-1].y == piece.y and overlap(rules[-1], piece) >= -_RULE_JOINT:
            rules[-1] = replace(rules[-1], right=max(rules[-1].right, piece.right))
        else:
            rules.append(piece)
    return rules


def _walls(shapes: Iterable[dict[str, Any]]) -> list[Wall]:
    """The thin, upright shapes. TeX draws a wall row by row, so its pieces are joined."""
    pieces = [
        Wall(round(shape["x0"] + shape["x1"]) / 2, -shape["y1"], -shape["y0"])
        for shape in shapes
        if shape["width"] <= _THICKEST_RULE < shape["height"]
    ]
    walls: list[Wall] = []
    for piece in sorted(pieces, key=lambda wall: (wall.x, wall.top)):
        if walls and walls[-1].x == piece.x and piece.top - walls[-1].bottom <= _WALL_JOINT:
            walls[-1] = replace(walls[-1], bottom=max(walls[-1].bottom, piece.bottom))
        else:
            walls.append(piece)
    return walls


def _underlined(rule: Rule, words: Sequence[Text]) -> list[Text]:
    """The phrase that a rule lies just under, and does not reach beyond."""
    above = [
        word
        for word in words
        if 0 < rule.y - word.y < _DEEPEST_UNDERLINE * word.size and overlap(rule, word) > 0
    ]
    phrases = runs_of(sorted(above, key=lambda word: word.left), gap=0.5)
    if len(phrases) != 1 or rule.left < phrases[0].left - 1 or rule.right > phrases[0].right + 1:
        return []
    return above
