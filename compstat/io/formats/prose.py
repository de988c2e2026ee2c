"""What a page of Markdown says around a table."""

import re
from itertools import groupby

from compstat.io.cells.markup import plain

_HEADING = re.compile(r"#{1,6} +(.*)|<(?:h[1-6]|summary)\b[^>]*>(.*)")
_CAPTION = re.compile(r"[*_]{0,2}(Table\b.*)|: +(.*)")
_TABLE_EDGE = re.compile(r"\|.*\||.*</table>|.* \| .* \| ", re.IGNORECASE)
_FENCE = re.compile(r"```|~~~|\$\$")
_UNSEEN = re.compile(r"!\[[^\]]*\]\([^)]*\)|<[^<>]*>|(?<=\])\([^)]*\)|https?://\S+")
_FARTHEST = 40  # lines
_LONGEST = 500  # characters
_LONGEST_LINE = 2000
_SHORT_LEAD_IN = 80  # characters; the paragraph before such a one is taken too


def heading_and_lead_in(lines: list[str], start: int) -> tuple[str, str]:
    """The heading or caption since the last table, and the prose that leads to line ``start``."""
    heading, prose, in_code = "", [], False
    for whole_line in reversed(lines[max(start - _FARTHEST, 0) : start]):
        line = whole_line[:_LONGEST_LINE]
        fences = len(_FENCE.findall(line))
        if in_code or fences:
            in_code ^= fences % 2 == 1
        elif _TABLE_EDGE.match(line) or (heading := title_in(line)):
            break
        else:
            prose.append(_text(line))
    paragraphs = [" ".join(reversed([*run])) for is_text, run in groupby(prose, bool) if is_text]
    taken = 2 if paragraphs and len(paragraphs[0]) < _SHORT_LEAD_IN else 1
    return heading, " ".join(reversed(paragraphs[:taken]))[-_LONGEST:] or heading


def footer(lines: list[str], end: int) -> str:
    """The line after a table, unless it leads to something else."""
    line = next(filter(None, lines[end : end + 2]), "")[:_LONGEST_LINE]
    is_note = not (_HEADING.match(line) or _TABLE_EDGE.match(line) or _FENCE.match(line))
    return _text(line)[:_LONGEST] if is_note and not _text(line).endswith(":") else ""


def title_in(line: str) -> str:
    """The words of a heading or a caption; "" for any other line."""
    title = _HEADING.match(line) or _CAPTION.match(line)
    return _text(title[title.lastindex or 0]) if title else ""


def _text(line: str) -> str:
    return plain(re.sub(r"[*`\[\]$]|\b_|_\b", "", _UNSEEN.sub("", line[:_LONGEST_LINE])))
