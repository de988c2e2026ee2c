"""Finds how far the tables on a page reach."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from compstat.io.cells.markup import BOLD
from compstat.io.formats.pdf.captions import Caption
from compstat.io.formats.pdf.lines import BETWEEN_ROWS
from compstat.io.formats.pdf.page import Box, Page, Rule, Text, lines_of, overlap, runs_of

DECIMAL = re.compile(rf"\d{BOLD}?[.,]{BOLD}?\d")  # the point of a bold formula is in another font
_SENTENCE = 8  # words
# In points:
NEAR = 45  # as near as a caption is to its table
_NARROWEST_TABLE = 50
_SAME_EDGE = 3
_DOUBLE_RULE = 7
_CAPTION_SKIP = 15
_ON_RULE = 4
# In ems:
_CAPITAL = 0.7
_CELL_GAP = 0.7
_NEXT_ROW = 1.9
_AFTER_BLANK_ROW = 3.2


def find_boxes(page: Page, captions: Sequence[Caption]) -> list[Box]:
    """The tables that have rules. Those of one table are equally long."""
    stacks: list[list[Rule]] = []
    for rule in page.rules:
        if rule.right - rule.left >= _NARROWEST_TABLE:
            same = next((stack for stack in stacks if same_ends(stack[0], rule)), None)
            if same is None:
                stacks.append([rule])
            else:
                same.append(rule)
    boxes: list[Box] = []
    for stack in sorted(stacks, key=lambda stack: stack[0].left - stack[0].right):
        for box in _ruled_boxes(stack, page, captions):
            if all(box.distance(wider) > 0 for wider in boxes):
                box = _along_walls(box, page, captions)
                box = _with_outer_rows(box, page, [*boxes, *(c.box for c in captions)])
                if _holds_table(box, page):
                    boxes.append(box)
    return boxes


def same_ends(a: Rule | Box, b: Rule | Box) -> bool:
    """Whether two things are as wide, and stand under each other."""
    return abs(a.left - b.left) <= _SAME_EDGE and abs(a.right - b.right) <= _SAME_EDGE


def _ruled_boxes(stack: Sequence[Rule], page: Page, captions: Sequence[Caption]) -> Iterator[Box]:
    """Equal rules belong to different tables if a caption, prose or a blank lies between them."""
    left, right = min(rule.left for rule in stack) - 1, max(rule.right for rule in stack) + 1
    top = stack[0].y
    for upper, lower in pairwise(stack):
        band = Box(left, right, upper.y, lower.y)
        words = band.words(page)
        if words:  # a header may be tall, so only later bands end a table with a blank
            is_blank = upper.y > top and all(w.y - upper.y > _NEXT_ROW * w.size for w in words)
            is_blank &= any(c.box.top > lower.y and overlap(band, c.box) > 0 for c in captions)
        else:
            is_blank = lower.y - upper.y > _DOUBLE_RULE
        is_walled = any(
            left < wall.x < right
            and wall.top < upper.y + _ON_RULE < lower.y < wall.bottom + _ON_RULE
            for wall in page.walls
        )
        if _has_caption(band, captions) or (is_blank and not is_walled) or _is_prose(words, band):
            yield Box(left, right, top, upper.y)
            top = lower.y
    yield Box(left, right, top, stack[-1].y)


def _along_walls(box: Box, page: Page, captions: Sequence[Caption]) -> Box:
    """A table goes on as far as the walls between its columns do, also over blank rows."""
    for wall in page.walls:
        is_inside = box.left + _SAME_EDGE < wall.x < box.right - _SAME_EDGE
        if is_inside and wall.top - _ON_RULE < box.bottom and box.top < wall.bottom + _ON_RULE:
            whole = replace(box, top=min(box.top, wall.top), bottom=max(box.bottom, wall.bottom))
            if whole != box and not _has_caption(whole, captions):
                box = box if _is_prose(whole.words(page), whole) else whole
    return box


def _has_caption(box: Box, captions: Sequence[Caption]) -> bool:
    return any(box.top < c.box.bottom < box.bottom and overlap(box, c.box) > 0 for c in captions)


def _has_rule(box: Box, page: Page) -> bool:
    return any(box.top < rule.y < box.bottom and overlap(box, rule) > 0 for rule in page.rules)


def _is_prose(words: Sequence[Text], band: Box) -> bool:
    runs = [run for line in lines_of(words) for run in runs_of(line, _CELL_GAP)]
    wordy = [run for run in runs if _count_words(run) >= 5]
    return sum(run.right - run.left > 0.9 * (band.right - band.left) for run in wordy) >= 2


def _count_words(run: Text) -> int:
    return len(re.findall(r"\b[a-z]{2,}\b", run.text))


def _is_row(line: Sequence[Text]) -> bool:
    return len(runs_of(line, _CELL_GAP)) > 1 or _has_scores(line)


def _has_scores(line: Sequence[Text]) -> bool:
    return 2 * sum(bool(DECIMAL.search(word.text)) for word in line) >= len(line)


def _lines_up(line: Sequence[Text], box: Box, page: Page) -> bool:
    """Whether a line has scores, and each stands in a column of its own of some row in a box."""
    scores = [run for run in runs_of(line, _CELL_GAP) if DECIMAL.search(run.text)]
    if len(scores) < 2 or not _has_scores(runs_of(line, _CELL_GAP)):
        return False
    for row in lines_of(box.words(page)):
        cells = [cell for cell in runs_of(row, _CELL_GAP) if abs(cell.size - scores[0].size) < 0.5]
        under = [[cell for cell in cells if overlap(cell, score) > 0] for score in scores]
        if all(len(found) == 1 for found in under) and all(a != b for a, b in pairwise(under)):
            return True
    return False


def _holds_table(box: Box, page: Page) -> bool:
    return sum(map(_is_row, lines_of(box.words(page)))) >= 2


def _with_outer_rows(box: Box, page: Page, others: Sequence[Box]) -> Box:
    """Take in the rows above the first rule and below the last, up to the ``others``."""
    taken = {word for other in others for word in other.words(page)}

    def continues(line: Sequence[Text], gap: float, most: float = _NEXT_ROW) -> bool:
        fits = box.left <= line[0].left and line[-1].right <= box.right
        # A label on a line of its own counts once a row is found beyond it.
        is_label = line[-1].right - line[0].left < 0.6 * (box.right - box.left)
        is_near = gap < most * line[0].size
        # Two columns of prose look like a row of two cells.
        is_cells = _is_row(line) and max(map(_count_words, runs_of(line, _CELL_GAP))) < _SENTENCE
        return fits and is_near and (is_cells or is_label) and taken.isdisjoint(line)

    first_rule = top = box.top
    bottom = box.bottom
    # The names of a tight header run together, but sit right on its rule.
    header = [w for w in replace(box, top=top - _ON_RULE, bottom=top).words(page) if w not in taken]
    if len(header) > 2 and any(abs(rule.y - top) < 1 for rule in page.rules):
        top = min(word.y - _CAPITAL * word.size for word in header)
        box = replace(box, top=top)
    for line in reversed(lines_of(replace(box, top=-math.inf, bottom=top).words(page))):
        if not continues(line, top - line[0].y + line[0].size):
            break
        # The first line of a tall heading stands out by less than a row.
        stands_out = box.top - line[0].y < (BETWEEN_ROWS - _CAPITAL) * line[0].size
        is_taken = _is_row(line) or (stands_out and box.top != first_rule)
        top = line[0].y - _CAPITAL * line[0].size
        box = replace(box, top=top) if is_taken else box
    for line in lines_of(replace(box, top=bottom, bottom=math.inf).words(page)):
        skipped = replace(box, top=bottom + _DOUBLE_RULE, bottom=line[0].y)
        may_skip = not _has_rule(skipped, page) and _lines_up(line, box, page)
        if not continues(line, line[0].y - bottom, _AFTER_BLANK_ROW if may_skip else _NEXT_ROW):
            break
        bottom = max(word.y for word in line)
        box = replace(box, bottom=bottom) if _is_row(line) else box
    return box


def unruled_box(caption: Caption, page: Page, captions: Sequence[Caption]) -> Box | None:
    """The rows next to a caption: in its column of the page, unless they go on in the other."""
    middle = page.width / 2
    left = middle if caption.box.left > middle else 0
    right = middle if caption.box.right < middle else page.width
    below = Box(left, right, caption.box.bottom + 1, caption.box.bottom + _CAPTION_SKIP)
    above = Box(left, right, caption.box.top - _CAPTION_SKIP, caption.box.top - 1)
    for start in (below, above):
        box = _with_outer_rows(start, page, [c.box for c in captions])
        if sum(map(_has_scores, lines_of(box.words(page)))) >= 2:
            wide = replace(box, left=0, right=page.width)
            is_alone = all(
                other == caption or other.box.distance(wide) > NEAR for other in captions
            )
            return wide if is_alone and _goes_on_beside(box, wide.words(page), page) else box
    return None


def _goes_on_beside(box: Box, words: Sequence[Text], page: Page) -> bool:
    """Whether most rows of scores in a box have more of them among ``words`` outside it."""
    rows = [line[0].y for line in lines_of(box.words(page)) if _has_scores(line)]
    outside = lines_of(word for word in words if not box.left < word.centre < box.right)
    beside = [line[0].y for line in outside if _has_scores(line)]
    return 2 * sum(any(abs(y - other) < 1 for other in beside) for y in rows) > len(rows) > 1


def leaves_scores_out(box: Box, page: Page, taken: Sequence[Box]) -> bool:
    """Whether scores that are in none of the boxes ``taken`` seem to go on from a table's."""
    around = Box(box.left - NEAR, box.right + NEAR, box.top - NEAR, box.bottom + NEAR)
    used = {word for other in (box, *taken) for word in other.words(page)}
    free = [word for word in around.words(page) if word not in used]
    lines = lines_of(word for word in free if box.left < word.centre < box.right)
    return _goes_on_beside(box, free, page) or any(_lines_up(line, box, page) for line in lines)
