"""Which table belongs to which caption, and where that is in doubt."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from compstat.io.formats.pdf.captions import Caption
from compstat.io.formats.pdf.locate import NEAR, same_ends, unruled_box
from compstat.io.formats.pdf.page import Box, Page, overlap

# In points:
_WIDEST_MARGIN = 140
_SAME_TOP = 15


def match_captions(
    page: Page, captions: Sequence[Caption], boxes: Sequence[Box]
) -> dict[Caption, Box]:
    """Each caption's table: as many pairs as can be, and as close."""
    from scipy.optimize import linear_sum_assignment

    gaps = np.array([[_gap(caption, box) for box in boxes] for caption in captions])
    gaps = gaps.reshape(len(captions), len(boxes))
    pairs = zip(*linear_sum_assignment(np.where(gaps < NEAR, gaps, 1e6)), strict=True)
    found = {captions[i]: boxes[j] for i, j in pairs if gaps[i, j] < NEAR}
    for caption in captions:
        box = None if caption in found else unruled_box(caption, page, captions)
        if box and all(box.distance(other) > 0 for other in found.values()):
            found[caption] = box
    return {caption: found[caption] for caption in captions if caption in found}


def _gap(caption: Caption, box: Box) -> float:
    """A caption in the margin, level with the table's top, yields to any above or below."""
    is_in_margin = caption.box.right <= box.left < caption.box.left + _WIDEST_MARGIN
    if is_in_margin and abs(caption.box.top - box.top) < _SAME_TOP:
        return math.nextafter(NEAR, 0)
    return caption.box.distance(box)


def find_rivals(captions: Sequence[Caption], matched: dict[Caption, Box]) -> dict[Caption, Caption]:
    """For each caption whose table may be another's, that other one.

    A caption that got no table may own one next to it, whose caption may then own the next.
    """
    rivals: dict[Caption, Caption] = {}
    claimants = [caption for caption in captions if caption not in matched]
    while claimants:
        claimant = claimants.pop()
        for caption, box in matched.items():
            if caption not in (claimant, *rivals) and _gap(claimant, box) < NEAR:
                rivals[caption] = claimant
                claimants.append(caption)
    return rivals


def is_stacked(box: Box, other: Box, page: Page) -> bool:
    """Whether two tables are as wide, and one follows the other with nothing between them."""
    between = replace(box, top=min(box.bottom, other.bottom), bottom=max(box.top, other.top))
    return same_ends(box, other) and 0 < box.distance(other) < NEAR and not between.words(page)


def has_neighbour(box: Box, caption: Caption, others: Sequence[Box]) -> bool:
    """Whether a table without a caption stands so near that it may be a part of this one."""
    return any(
        min(other.distance(box), other.distance(caption.box)) < NEAR
        or (other.top < box.bottom and box.top < other.bottom and overlap(other, caption.box) > 0)
        for other in others
    )
