"""Tables in several parts: sections, blocks under new headers, and halves side by side."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from compstat.core.validation import BoolArray
from compstat.io import vocabulary as words
from compstat.io.cells.markup import SPANNED, clean_names, emphasis_of, plain
from compstat.io.cells.parse import Kind
from compstat.io.cells.table import MOST_PRINTED_ROWS, Column, Grid, Table, score_columns

_DASHES = re.compile("[-–—]+")
_NOTE = re.compile(
    r"[#*†‡(]|//|\S+( \S+){3}|.*(?:: |:$|\.$)|(?:notes?|source|page|generated|exported|end)\b",
    re.IGNORECASE,
)


def without_repeated_headers(body: Grid, head: Grid) -> tuple[Grid, str]:
    """A header that returns with another corner leaves that as the heading of a section.

    The corner of the first header, which is then the first heading, is returned too.
    """
    keep, first_heading = np.ones(len(body), dtype=bool), ""
    for cells, kinds in zip(head.cells, head.kinds, strict=True):
        wanted = [plain(text).casefold() for text in cells[1:]]
        for row in np.flatnonzero((body.kinds[:, 1:] == kinds[1:]).all(axis=1)):
            if any(wanted) and [plain(text).casefold() for text in body.cells[row, 1:]] == wanted:
                corner, other = plain(cells[0]), plain(body.cells[row, 0])
                if (
                    Kind.TEXT in kinds[1:]
                    and corner
                    and other.casefold() not in ("", corner.casefold())
                ):
                    body.cells[row, 1:], body.kinds[row, 1:], body.widths[row] = "", Kind.BLANK, 1
                    first_heading = corner
                else:
                    keep[row] &= Kind.TEXT not in kinds[1:] and body.cells[row, 0] != cells[0]
    return (body if keep.all() else body.take(keep)), first_heading


def parts_under_one_header(whole: Grid, body: Grid) -> list[str]:
    """Sections for a paper's blocks that repeat both its header and its rows, and have no names."""
    if body.header_rows is None or len(body) > MOST_PRINTED_ROWS:
        return []
    is_first = np.diff(np.searchsorted(whole.rows, body.rows), prepend=-2) > 1
    is_first &= [plain(name) == plain(body.cells[0, 0]) for name in body.cells[:, 0]]
    return [f"part {number}" for number in np.cumsum(is_first)] if is_first.sum() > 1 else []


def without_first_heading(head: Grid, body: Grid) -> tuple[Grid, str]:
    """One name over all the scores heads the first section, if others like it follow below."""
    if len(body) > MOST_PRINTED_ROWS or len(head) < 2:
        return head, ""
    for at in range(len(head)):
        is_lone = len(set(map(plain, head.cells[at, 1:])) - {""}) == 1
        is_alike = (body.kinds[:-1, 1:] == head.kinds[at, 1:]).all(axis=1)
        others = [
            row
            for row in np.flatnonzero(is_alike).tolist()
            if len(_heading_texts(body, row, head)) == 1
        ]
        if is_lone and others and Kind.TEXT in head.kinds[at, 1:]:
            corner = head.cells[at, 0]
            rest = head.take(np.arange(len(head)) != at)
            if not any(map(plain, rest.cells[:, 0])):
                rest.cells[-1, 0], rest.kinds[-1, 0] = corner, head.kinds[at, 0]
            body.cells[others, 0], body.kinds[others, 0] = "", Kind.BLANK
            body.widths[others] = 1
            return rest, head.texts(at)[-1]
    return head, ""


def _heading_texts(body: Grid, row: int, head: Grid) -> list[str]:
    """The texts of a row that does not name a model, but for the header's corner."""
    corners = ("", *map(plain, head.cells[:, 0]))
    is_nameless = plain(body.cells[row, 0]) in corners
    return [text for text in body.texts(row) if text not in corners] if is_nameless else []


def take_out_sections(body: Grid, title: str) -> tuple[Grid, list[str], list[str]]:
    """Remove rows without scores that head a section or are notes.

    A name followed by empty cells stays, as a row of missing scores, unless there is a sign that
    it is a heading: it spans, is emphasised, reads like a sentence, or names repeat under it.
    """
    filled = body.kinds != Kind.BLANK
    scores = score_columns(body.kinds[(body.kinds == Kind.NUMBER).any(axis=1)])
    may_be_lone = ~(body.kinds == Kind.NUMBER).any(axis=1)
    if body.header_rows is not None and len(body.columns) > 1:
        may_be_lone |= np.array([SPANNED in cell for cell in body.cells[:, 1]], dtype=bool)
    lone = [row for row in np.flatnonzero(may_be_lone).tolist() if _is_lone_text(body, row, scores)]
    if not lone or not filled.any():
        return body, [], []
    is_row = np.ones(len(body), dtype=bool)
    is_row[lone] = False
    names = [tuple(cells) for cells in body.cells[is_row][:2000, ~scores]]
    names_repeat = len(set(names)) < len(names)
    last = int(np.flatnonzero(is_row)[-1]) if is_row.any() else -1
    headings = [r for r in lone if (names_repeat and r < last) or _is_heading(body, r, r > last)]
    if body.header_rows is not None and any(row < last for row in headings):
        # Where some sections have marked headings, an empty row is one too.
        is_empty = filled.sum(axis=1) == 1
        headings = [row for row in lone if row in headings or (is_empty[row] and row < last)]
    is_row[lone] = True
    is_row[headings] = False
    texts = {row: " ".join(body.texts(row)).rstrip("-–— ") or "-" for row in headings}
    has_sections = any(row < last for row in headings)
    sections = _sections(texts, is_row, title, names) if has_sections else []
    return body.take(is_row), sections, list(texts.values())


def _sections(
    headings: dict[int, str], is_row: BoolArray, title: str, names: list[tuple[str, ...]]
) -> list[str]:
    """Each row's heading. One that stands right above another is of a higher rank."""
    has_ranks = any(row + 1 in headings and is_row[row + 1 :].any() for row in headings)
    outer, inner = (title, "") if has_ranks else ("", title)
    found = []
    for row in range(len(is_row)):
        if is_row[row]:
            found.append((outer, inner))
        elif row + 1 in headings:
            outer = headings[row]
        else:
            inner = headings[row]
    outers = [outer for outer, _ in found]
    if len(set(outers)) > 1 and len(set(zip(outers, names, strict=False))) == len(names):
        return outers
    return [f"{outer} {inner}".strip() if len(set(outers)) > 1 else inner for outer, inner in found]


def _is_lone_text(body: Grid, row: int, scores: BoolArray) -> bool:
    texts = body.texts(row)
    is_cut = body.widths[row] < len(body.columns) and bool(_NOTE.match(texts[0]))
    starts_row = body.kinds[row, 0] != Kind.BLANK or Kind.MISSING not in body.kinds[row, scores]
    # A heading may go on in a second span, or fill its row with dashes.
    spans_scores = SPANNED in body.cells[row, int(np.argmax(scores))] and body.kinds[row, 0]
    is_dashed = emphasis_of(body.cells[row, 0]) and _DASHES.fullmatch("".join(texts[1:]))
    if spans_scores or (is_dashed and _DASHES.fullmatch("".join(body.texts(0)[1:]))):
        return len(texts) == 1 or Kind.NUMBER not in body.kinds[row]
    return (len(texts) == 1 and starts_row) or is_cut or texts[0].startswith("# ")


def _is_heading(body: Grid, row: int, is_trailing: bool) -> bool:
    cells = "".join(body.cells[row])
    text = body.texts(row)[0]
    is_set_off = is_trailing and row > 0 and body.rows[row] - body.rows[row - 1] > 1
    is_marked = SPANNED in cells or emphasis_of(cells) is not None or body.widths[row] == 1
    return bool(is_marked or is_set_off or _NOTE.match(text) or not re.search(r"\w", text))


def with_panels_parted(table: Table) -> Table:
    """A wide table may go on below itself, under new names for its columns."""
    scores = [column for column in table.columns if column.holds_numbers and column.name]
    scores = [c for c in scores if not (c.name.startswith("#") or words.is_model_size(c.name))]
    stub = table.columns[0]
    if len(table) > MOST_PRINTED_ROWS or len(scores) < 2 or stub in scores or table.rows is None:
        return table
    is_header = _panel_header_rows(table, scores)
    if not is_header.any() or is_header[0] or is_header[-1]:
        return table
    runs = [list(rows) for _, rows in groupby(range(len(table)), lambda row: is_header[row])]
    body = np.flatnonzero(~is_header)
    columns = [
        replace(column, values=column.values[body], known_kinds=None)
        for column in table.columns
        if column not in scores
    ]
    for heads, rows in zip([[], *runs[1::2]], runs[::2], strict=True):
        start = int(np.searchsorted(body, rows[0]))
        for column, header in zip(scores, _panel_headers(scores, heads), strict=True):
            if (column.kinds[rows] != Kind.BLANK).any():
                values = np.where(np.isin(body, rows), column.values[body], "")
                panel = range(start, start + len(rows))
                columns.append(Column(header, values, column.position, panel=panel))
    corners = [stub.name, *(stub.texts()[heads[0]] for heads in runs[1::2])]
    are_headings = all(corners) and len(set(corners)) > 1 and not any(map(words.role_of, corners))
    if are_headings and all(column.name != "section" for column in columns):
        sections = np.repeat(corners, [len(rows) for rows in runs[::2]]).astype(object)
        columns.append(Column(("section",), sections))
    return replace(table, columns=columns, rows=table.rows[body])


def _panel_header_rows(table: Table, scores: list[Column]) -> BoolArray:
    """Rows of words where the scores should be, and rows that start as the header does."""
    kinds = np.column_stack([column.kinds for column in scores])
    are_words = (kinds != Kind.NUMBER).all(axis=1) & ((kinds == Kind.TEXT).mean(axis=1) > 0.5)
    is_nameless = np.ones(len(table), dtype=bool)
    for column in table.columns:
        if not column.holds_numbers and column.name != "section":
            is_nameless &= [name in ("", column.name) for name in column.texts()]
    corner, names = table.columns[0].name, table.columns[0].texts()
    is_header = is_nameless & are_words
    for row, name in enumerate(names):
        if are_words[row] and name:
            # Under another corner, the same rows start again.
            is_varied = len({plain(column.values[row]) for column in scores}) > 1
            is_header[row] |= is_varied and names[row + 1 : row + 2] == names[:1]
        elif is_nameless[row] and table.depth > 1:
            has_fractions = not all(
                np.nan_to_num(column.numbers[row]) % 1 == 0 for column in scores
            )
            is_header[row] |= is_header[row - 1] and (not has_fractions or name == corner != "")
    return np.asarray(is_header)


def _panel_headers(scores: list[Column], heads: list[int]) -> list[tuple[str, ...]]:
    """New names replace the lowest levels of the header, or its groups if they are groups too."""
    new = [tuple(clean_names(list(column.values[heads]))) for column in scores]
    at = max(len(scores[0].header) - len(heads), 0)
    if len(heads) == 1 and _are_groups([names[0] for names in new]):
        levels = zip(*(column.header for column in scores), strict=False)
        at = next((at for at, level in enumerate(levels) if _are_groups(level)), 0)
    return [
        (*column.header[:at], *names, *column.header[at + len(heads) :])
        for column, names in zip(scores, new, strict=True)
    ]


def _are_groups(names: Iterable[str]) -> bool:
    return any(left == right for left, right in pairwise(filter(None, names)))


def unfolded(table: Table) -> Table:
    """A long table is sometimes set in halves side by side, each under the same header.

    If only their corners differ, these are the headings of sections.
    """
    headers = [column.header for column in table.columns]
    width = next((at - 1 for at in range(3, len(headers)) if headers[at] == headers[1]), 0)
    if not width or table.rows is None or table.columns[width].holds_numbers:
        return _with_halves_as_panels(table)
    corners = [column.name for column in table.columns[::width]]
    headers[::width] = [headers[0]] * len(corners)
    if headers != headers[:width] * len(corners):
        return _with_halves_as_panels(table)
    names_return = table.columns[0].distinct == table.columns[width].distinct
    are_of_a_kind = len({corner.rpartition(" ")[2] for corner in corners}) == 1
    if not (are_of_a_kind or names_return):
        return table
    parts = [table.columns[at::width] for at in range(width)]
    values = [np.concatenate([column.values for column in part]) for part in parts]
    filled = np.any([np.concatenate([column.kinds for column in part]) for part in parts], axis=0)
    shifts = [column.position - table.columns[0].position for column in parts[0]]
    columns = [
        Column(part[0].header, cells[filled], part[0].position)
        for part, cells in zip(parts, values, strict=True)
    ]
    if len(set(corners)) > 1:
        columns[0].header = ("" if names_return else corners[0].rpartition(" ")[2],)
        columns.append(Column(("section",), np.repeat(corners, len(table)).astype(object)[filled]))
    return replace(
        table,
        columns=columns,
        rows=np.tile(table.rows, len(shifts))[filled],
        shifts=np.repeat(shifts, len(table))[filled],
    )


def _with_halves_as_panels(table: Table) -> Table:
    """Halves with headers of their own, each with its own column of names, go one below another."""
    stub, n = table.columns[0], len(table)
    if table.rows is None or n > MOST_PRINTED_ROWS or not stub.name or stub.holds_numbers:
        return table
    stubs = [c for c in table.columns if c.name == stub.name and not c.holds_numbers]
    others = [column for column in table.columns if column not in stubs]
    are_apart = all(right.position > left.position + 1 for left, right in pairwise(stubs))
    if (
        len(stubs) < 2
        or not are_apart
        or any(column.panel or not column.holds_numbers for column in others)
    ):
        return table
    if all(column.texts() == stub.texts() for column in stubs):
        return replace(table, columns=[stub, *others])
    is_named = np.concatenate([column.kinds != Kind.BLANK for column in stubs])
    half_of_row = np.repeat(np.arange(len(stubs)), n)[is_named]
    names = np.concatenate([column.values for column in stubs])[is_named]
    columns = [Column(stub.header, names, stub.position)]
    for column in others:
        half = sum(other.position < column.position for other in stubs) - 1
        values = np.where(half_of_row == half, np.tile(column.values, len(stubs))[is_named], "")
        panel = range(*np.searchsorted(half_of_row, [half, half + 1]))
        columns.append(Column(column.header, values, column.position, panel=panel))
    return replace(table, columns=columns, rows=np.tile(table.rows, len(stubs))[is_named])
