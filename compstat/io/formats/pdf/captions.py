"""Finds the captions of tables on a page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from compstat.io.cells.markup import BOLD, plain
from compstat.io.formats.pdf.page import Box, Page, Text, lines_of, overlap, runs_of

_TABLE = r"Table|TABLE|T ABLE|Tab\.|Tabell[ae]|Tabela|Tabla|Tableau|Cuadro|Таблиц[ая]|表|표"
_SERIES = r"(?i:Extended Data|Supplementa(?:ry|l)|Suppl?\.|Appendix|Online|Web) "
_NUMBER = r"[A-Z]?\.?\d{1,3}(?:\.\d{1,3})?|[IVXL]{1,7}"
LABEL = rf"({_SERIES})?(?:{_TABLE}) ?({_NUMBER})\b"
_CAPTION = re.compile(rf"{LABEL}(?: ?[:：.|–—-] ?|$| (?=[A-Z(А-Я\u4e00-\ud7af]))")
_NARROWEST_PARAGRAPH = 120  # points
# In ems:
_WIDE_SPACE = 0.5
_PAGE_GUTTER = 0.95
_NEXT_LINE = 1.45
_WIDEST_PITCH = 2.2
_DEEPEST_INDENT = 2.5


@dataclass(frozen=True)
class Caption:
    """A table's name, such as "Supplementary Table 2", its number, and the words after it."""

    name: str
    number: str
    text: str
    box: Box


def find_captions(page: Page) -> list[Caption]:
    """The paragraphs that open with "Table 2:" or the like."""
    runs = [run for line in lines_of(page.words) for run in runs_of(line, _PAGE_GUTTER)]
    captions = []
    for run in runs:
        label = _CAPTION.match(plain(run.text)) or _set_off_label(run)
        if label and not any(_leads_into(above, run, page) for above in runs):
            series, number = label.groups("")
            lines = _paragraph(run, runs, page)
            text = plain(" ".join(line.text for line in lines))[label.end() :].strip()
            text = re.sub(r"(?<=[a-z])- (?=[a-z])", "", text)
            left, right = min(line.left for line in lines), max(line.right for line in lines)
            box = Box(left, right, run.y - run.size, lines[-1].y)
            captions.append(Caption(f"{series}Table {number}", number, text, box))
    return captions


def _set_off_label(run: Text) -> re.Match[str] | None:
    """A label in bold, with a wide space after it, needs no colon or capital to follow."""
    label, *rest = runs_of(run.words, _WIDE_SPACE)
    is_set_off = bool(rest) and BOLD in label.words[-1].text and _is_label(label)
    return re.match(LABEL, plain(run.text)) if is_set_off else None


def _leads_into(above: Text, run: Text, page: Page) -> bool:
    """Whether a line is prose that goes on in ``run``, rather than a table's last row."""
    return (
        _is_next_line(above, run, page)
        and above.size > 0.95 * run.size
        and above.left < run.left + _DEEPEST_INDENT * run.size
    )


def _is_next_line(above: Text, below: Text, page: Page, pitch: float = _NEXT_LINE) -> bool:
    return (
        0.5 * below.size < below.y - above.y < pitch * below.size
        and overlap(above, below) > 0
        and not any(above.y < rule.y < below.y and overlap(rule, below) > 0 for rule in page.rules)
    )


def _paragraph(first: Text, runs: Sequence[Text], page: Page) -> list[Text]:
    """The lines of a caption. Those under a bare label may be set widely, but then evenly."""
    lines, pitch = [first], _WIDEST_PITCH if _is_label(first) else _NEXT_LINE
    while True:
        below = [run for run in runs if _is_next_line(lines[-1], run, page, pitch)]
        if len(below) != 1 or _has_ended(lines[-1], below[0]):  # a row's cells are several runs
            return lines
        if pitch == _WIDEST_PITCH:
            pitch = max(_NEXT_LINE, 1.05 * (below[0].y - first.y) / below[0].size)
        lines += below


def _is_label(line: Text) -> bool:
    return _CAPTION.fullmatch(plain(line.text)) is not None


def _has_ended(line: Text, below: Text) -> bool:
    """A short line is the last, unless it is the bare label, or all are short as in a margin."""
    if line.right - line.left >= _NARROWEST_PARAGRAPH:
        return False
    is_flush = abs(below.left - line.left) <= 1
    is_as_wide = below.right - below.left > 0.75 * (line.right - line.left)
    if _is_label(line):
        return not is_as_wide
    return not (is_flush and (is_as_wide or plain(below.text)[0].islower()))
