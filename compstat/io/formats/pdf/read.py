"""The tables in a PDF, each under the number that its caption gives it."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from compstat.core.display.progress import tracked
from compstat.core.errors import InputError, Note
from compstat.io.cells.stubs import name_ruled_blocks
from compstat.io.cells.table import Grid
from compstat.io.formats.pdf.captions import LABEL, find_captions
from compstat.io.formats.pdf.cells import table_cells
from compstat.io.formats.pdf.locate import DECIMAL, find_boxes, leaves_scores_out
from compstat.io.formats.pdf.matching import find_rivals, has_neighbour, is_stacked, match_captions
from compstat.io.formats.pdf.page import Box, Page, lines_of, read_page
from compstat.io.limits import (
    MOST_PAGE_CHARACTERS,
    MOST_PDF_BYTES,
    MOST_PDF_PAGES,
    MOST_UNCAPTIONED_PAGES,
    check_limit,
)

_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50}
_LINE_WITH_LABEL = re.compile(rf"^\s*{LABEL}", re.MULTILINE)
_CONTINUED = re.compile(r"^continued|\(cont(?:inued|'?d|\.)", re.IGNORECASE)
_LONGEST_LINE = 200  # characters; PDFium finds no line ends on some pages that are set sideways
_MOST_HEAD_LINES = 5  # a running head, the header again, and the first rows
_MOST_FOOT_LINES = 3  # "Continued on next page", a footer and the page's number
_LEAST_TEXT = 20  # characters on a page; a scan may carry a stamp or a page number
_TYPE_IT = "Type the table into a CSV file, or ask the authors for its source."
_PASTE_ALL_PAGES = "Paste the text of all its pages into a file, and read that."
_PART_OF_TABLE = Note(
    "part-of-table",
    "warning",
    "The caption seems to cover further tables beside or below this one, which were not read.",
    "To read one of those, paste its text into a file.",
)
_SCORES_LEFT_OUT = Note(
    "part-of-table",
    "warning",
    "Numbers next to the table line up with its own, but were not read as a part of it.",
    "If they are one, paste the whole table's text into a file, and read that.",
)


@dataclass
class NumberedGrid(Grid):
    """A table that is chosen by its printed number, such as "2" or "A1", and not by its place."""

    number: str = ""


def read_pdf(content: bytes) -> list[Grid]:
    """The tables with a caption; in a short file that has no captions, those with rules."""
    check_limit(len(content), MOST_PDF_BYTES, "bytes of PDF")
    pages, texts = _pages(content)
    grids: list[Grid] = [*_numbered([grid for page in pages for grid in _captioned(page, texts)])]
    if not grids:
        boxes = ((page, box) for page in pages for box in find_boxes(page, []))
        ordered = sorted(boxes, key=lambda found: (found[0].number, found[1].top))
        grids = [_grid(page, box) for page, box in ordered]
        for grid, (page, box) in zip(grids, ordered, strict=True):
            grid.notes += _page_break_notes(grid, page, box, texts)
    if not grids:
        raise InputError(
            'No table was found in the PDF. It needs a caption such as "Table 1:", and must be '
            f"text rather than a picture. {_TYPE_IT}"
        )
    return grids


def _pages(content: bytes) -> tuple[list[Page], list[str]]:
    """The pages that may have a table, and the text of all. Finding each word's place is slow."""
    import pdfplumber

    try:
        texts = _page_texts(content)
        pages = []
        with pdfplumber.open(io.BytesIO(content), pages=_pages_with_tables(texts)) as document:
            for page in tracked(document.pages, "pages"):
                pages.append(read_page(page))
                page.close()
        return pages, texts
    except InputError:
        raise
    except Exception as error:  # a damaged file fails anywhere in PDFium or pdfminer
        raise InputError(
            f"The PDF is damaged or needs a password ({error}). Save a copy that opens without one."
        ) from None


def _page_texts(content: bytes) -> list[str]:
    import pypdfium2

    with closing(pypdfium2.PdfDocument(content)) as document:
        check_limit(len(document), MOST_PDF_PAGES, "pages")
        return [page.get_textpage().get_text_bounded() for page in document]


def _pages_with_tables(texts: list[str]) -> list[int]:
    if all(len(text.strip()) < _LEAST_TEXT for text in texts):
        raise InputError(f"The PDF has no text: it is a scan, or a picture. {_TYPE_IT}")
    numbers = [at for at, text in enumerate(texts, 1) if _may_have_caption(text)]
    if not numbers and len(texts) <= MOST_UNCAPTIONED_PAGES:
        numbers = list(range(1, len(texts) + 1))
    for number in numbers:
        check_limit(len(texts[number - 1]), MOST_PAGE_CHARACTERS, "characters on a page")
    return numbers


def _may_have_caption(text: str) -> bool:
    unbroken = (line for line in text.splitlines() if len(line) > _LONGEST_LINE)
    return bool(_LINE_WITH_LABEL.search(text)) or any(re.search(LABEL, line) for line in unbroken)


def _captioned(page: Page, texts: list[str]) -> Iterator[NumberedGrid]:
    captions = find_captions(page)
    boxes = find_boxes(page, captions) if captions else []
    matched = match_captions(page, captions, boxes)
    rivals = find_rivals(captions, matched)
    spare = {box: _grid(page, box) for box in boxes if box not in matched.values()}
    spare = {box: grid for box, grid in spare.items() if len(grid)}
    taken = [*boxes, *matched.values(), *(caption.box for caption in captions)]
    for caption, nearest in matched.items():
        whole, box = _with_stacked_parts(page, nearest, spare)
        grid = NumberedGrid(**vars(whole), number=_arabic(caption.number))
        grid.name, grid.title = caption.name, caption.text
        grid.origin = f"{grid.name} on page {page.number} of a PDF"
        grid.notes += _page_break_notes(grid, page, box, texts)
        if has_neighbour(box, caption, [other for other in spare if other not in box]):
            grid.notes.append(_PART_OF_TABLE)
        if leaves_scores_out(box, page, taken):
            grid.notes.append(_SCORES_LEFT_OUT)
        if rival := rivals.get(caption):
            message = f"These rows may be those of {rival.name}, whose caption is next to them too."
            advice = f"Compare what was read with page {page.number}."
            grid.notes.append(Note("part-of-table", "warning", message, advice))
        yield grid


def _with_stacked_parts(page: Page, box: Box, spare: dict[Box, Grid]) -> tuple[Grid, Box]:
    """A table with the parts above and below it that repeat its header or its rows' names."""
    grid = _grid(page, box)
    for other in sorted(spare, key=box.distance):
        if is_stacked(box, other, page) and _are_alike(grid, spare[other]):
            upper, lower = (grid, spare[other]) if box.top < other.top else (spare[other], grid)
            grid = upper.followed_by(replace(lower, rows=lower.rows + len(upper)))
            box = replace(box, top=min(box.top, other.top), bottom=max(box.bottom, other.bottom))
    return grid, box


def _are_alike(a: Grid, b: Grid) -> bool:
    if len(a.columns) != len(b.columns) or not a.header_rows or not b.header_rows:
        return False
    has_same_header = a.texts(a.header_rows - 1) == b.texts(b.header_rows - 1)
    return has_same_header or list(a.cells[a.header_rows :, 0]) == list(b.cells[b.header_rows :, 0])


def _numbered(grids: list[NumberedGrid]) -> list[NumberedGrid]:
    """A number that returns, in a supplement or a continued table, becomes "2-2" and so on."""
    has_own = any(grid.name.startswith("Table") for grid in grids)
    for grid in grids:  # beside the paper's own tables, "Supplementary Table 2" is "S2"
        if has_own and not grid.name.startswith("Table") and grid.number.isdecimal():
            grid.number = grid.name[0].upper() + grid.number
    totals, seen = Counter(grid.number for grid in grids), Counter[str]()
    for grid in grids:
        number = grid.number
        seen[number] += 1
        if totals[number] > 1:
            message = f"{totals[number]} captions say {grid.name}; only one table was read."
            advice = f'The others are table="{number}-2" and so on.'
            grid.notes.append(Note("part-of-table", "warning", message, advice))
        if seen[number] == 1 and _CONTINUED.search(grid.title):
            message = f"These rows continue {grid.name}, whose beginning was not found."
            grid.notes.append(Note("part-of-table", "warning", message, _PASTE_ALL_PAGES))
        if seen[number] > 1:
            grid.number = f"{number}-{seen[number]}"
    return sorted(grids, key=lambda grid: re.sub(r"\d+", lambda n: n[0].zfill(3), grid.number))


def _grid(page: Page, box: Box) -> Grid:
    rules = [
        rule
        for rule in page.rules
        if box.top <= rule.y <= box.bottom and box.left <= rule.left and rule.right <= box.right
    ]
    walls = [wall for wall in page.walls if box.left <= wall.x <= box.right]
    rows, depth, starts = table_cells(box.words(page), rules, walls)
    grid = Grid.from_rows(rows, range(1, len(rows) + 1), f"a table on page {page.number} of a PDF")
    grid.row_word, grid.header_rows = "row", depth
    name_ruled_blocks(grid, starts)
    return grid


def _page_break_notes(grid: Grid, page: Page, box: Box, texts: list[str]) -> list[Note]:
    """A warning if a table ends its page, and rows of numbers open the next."""
    below = lines_of(replace(box, top=box.bottom, bottom=math.inf).words(page))
    opening = _LINE_WITH_LABEL.split("".join(texts[page.number : page.number + 1]))[0]
    counts = [len(DECIMAL.findall(line)) for line in opening.splitlines()[:_MOST_HEAD_LINES]]
    usual = {len(DECIMAL.findall(" ".join(row))) for row in grid.cells[-3:]} - {0}
    if len(below) <= _MOST_FOOT_LINES and usual.intersection(counts):
        message = f"The table seems to go on over page {page.number + 1}, which was not read."
        return [Note("part-of-table", "warning", message, _PASTE_ALL_PAGES)]
    return []


def _arabic(number: str) -> str:
    if not set(number) <= _ROMAN.keys():
        return number
    values = [_ROMAN[letter] for letter in number]
    return str(
        sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))
    )
