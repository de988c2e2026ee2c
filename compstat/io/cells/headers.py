"""Finds the headers of a grid."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np

from compstat.core.display.text import quoted
from compstat.core.errors import InputError, Note
from compstat.core.validation import BoolArray
from compstat.io import vocabulary as words
from compstat.io.cells import continuations, panels, sections, several, stubs
from compstat.io.cells.markup import (
    CITED,
    SPANNED,
    clean_names,
    emphasis_of,
    is_citation,
    on_one_line,
    plain,
)
from compstat.io.cells.parse import Kind, parse_cell, rough_value
from compstat.io.cells.table import MOST_PRINTED_ROWS, Column, Grid, Table, score_columns
from compstat.metrics.info import is_metric

_MOST_TITLE_ROWS = 100
_MOST_HEADER_ROWS = 4  # unless a rule shows that there are more
_FILLER = re.compile(r"[(\[](?:%|\w{1,3}|[↑↓])[)\]]|%|m?s|[↑↓]|[-–—=_.…⋮ ]+")
_ASIDE = re.compile(r"(?:[(\[][^()\[\]]*[)\]]|[%↑↓ ])+")
_CUT_SHORT = re.compile(r"\w\w-$|\([^)]*$")
_SIZE = re.compile(r"[\d.]+ ?[kKMB]")
_YEAR = re.compile(r"[(\[](?:19|20)\d\d[a-z]?[)\]]")


def table_from_grid(grid: Grid, *, is_printed: bool = True) -> Table:
    """Name the columns, and leave out what is not a row of the table.

    Unless it ``is_printed``, the table has one header row and nothing but rows below it.
    """
    titles, head, whole = _parted(grid, is_printed=is_printed)
    if is_printed:
        sections.join_titles_of_blocks(whole)
    body, corner = sections.without_repeated_headers(whole, head)
    parts = sections.parts_under_one_header(whole, body) if len(body) else []
    headings, skipped, scribbles = list[str](), list[str](), list[str]()
    if is_printed:
        head, body, scribbles = _without_scribbles(head, body)
        head, heading = sections.without_first_heading(head, body)
        body = continuations.with_second_lines_joined(continuations.with_stacked_rows_parted(body))
        first = heading or corner or "".join(titles[-1:])
        body, headings, skipped = sections.take_out_sections(body, first)
        headings = headings or (parts if len(parts) == len(body) else [])
        head, body = continuations.with_split_cells_joined(head, body)
        _mark_excuses(body)
    if not len(body):
        raise InputError("The table has a header but no rows.")
    is_in_column = bool(headings) and head.kinds[:, 0].any() and not body.kinds[:, 0].any()
    if is_in_column:  # the headings are all that stands under the first header
        body.cells[:, 0], body.kinds[:, 0] = headings, Kind.TEXT
    columns, corners = _columns(head, body)
    if headings and not is_in_column:
        columns.append(Column(("section",), np.array(headings, dtype=object)))
    columns = list(map(stubs.with_bases_named, columns))
    table = Table(columns, body.rows, grid.row_word, origin=grid.origin, corners=corners)
    table.title, table.lead_in = grid.title or " ".join(titles), grid.lead_in
    table.footer = grid.footer or " ".join(text for text in skipped if text not in headings)
    table.semicolons, table.notes = grid.semicolons, [*grid.notes, *_doubts_about_header(table)]
    if left_out := [text[:60] for text in (*titles, *skipped, *scribbles)]:
        message = f"Lines read as titles or notes, not as scores: {quoted(left_out, limit=4)}."
        table.notes.append(Note("lines-set-aside", "info", message))
    if is_printed:
        table = panels.with_panels_parted(several.with_counts_read(stubs.with_names_whole(table)))
        table = several.with_one_score_a_cell(stubs.with_ticks_named(table))
    return panels.with_twins_named(panels.unfolded(table))


def _parted(grid: Grid, *, is_printed: bool) -> tuple[list[str], Grid, Grid]:
    """The titles above a table, its header and its body."""
    filled = grid.kinds != Kind.BLANK
    header_end = None if grid.header_rows is None else filled[: grid.header_rows].any(axis=1).sum()
    grid = grid.take(filled.any(axis=1))
    start = 1 if is_printed and _has_placeholders(grid) else _header_start(grid)
    titles = [" ".join(grid.texts(row)) for row in range(start)]
    grid = grid.take(slice(start, None))
    _check_widths(grid)
    grid = grid.take(slice(None), (grid.kinds != Kind.BLANK).any(axis=0))
    marked = None if header_end is None else header_end - start
    grid = _without_fillers(grid) if is_printed else grid
    depth = _header_depth(grid, marked) if is_printed else 1
    head, body = grid.take(slice(depth)), grid.take(slice(depth, None))
    while len(body) > 1 and marked and _only_describes(body, rows_to_rule=marked - depth):
        titles.insert(0, " ".join(body.texts(0)))
        body, depth = body.take(slice(1, None)), depth + 1
    return titles, head, body


def _only_describes(body: Grid, *, rows_to_rule: int) -> bool:
    """Whether the first row has no name and belongs to the header, as the datasets' sizes do."""
    if body.kinds[0, 0] != Kind.BLANK:
        return False
    are_names_below = bool(body.kinds[1, 0] != Kind.BLANK)
    if Kind.TEXT in body.kinds[0]:
        return rows_to_rule == 1 and are_names_below
    return rows_to_rule > 0 or (are_names_below and all(map(_SIZE.fullmatch, body.texts(0))))


def _without_scribbles(head: Grid, body: Grid) -> tuple[Grid, Grid, list[str]]:
    """Leave out the few cells without a header that stand beyond an empty column of a sheet."""
    last = int(np.flatnonzero(head.kinds.any(axis=0))[-1]) + 1
    beyond = body.take(slice(None), slice(last, None))
    is_apart = last < len(body.columns) and body.columns[last] > body.columns[last - 1] + 1
    if not is_apart or ((beyond.kinds != Kind.BLANK).mean(axis=0) >= 0.5).any():
        return head, body, []
    texts = list(map(plain, beyond.cells[beyond.kinds != Kind.BLANK]))
    body = body.take(np.flatnonzero(body.kinds[:, :last].any(axis=1)), slice(last))
    return head.take(slice(None), slice(last)), body, texts


def _mark_excuses(body: Grid) -> None:
    """In a paper, a word that stands for the score in several columns says why it is missing."""
    if body.header_rows is None or len(body) > MOST_PRINTED_ROWS:
        return
    scores = [
        at
        for at in range(1, len(body.columns))
        if sum("." in n or "~" in n for n in body.cells[body.kinds[:, at] == Kind.NUMBER, at]) > 1
    ]
    is_word = (body.kinds == Kind.TEXT) & (body.kinds == Kind.NUMBER).any(axis=1)[:, None]
    counts = Counter(text for at in scores for text in set(body.cells[is_word[:, at], at]))
    excuses = [text for text, n in counts.items() if n > 1 and not re.search(r"\d", text)]
    for at in scores:
        body.kinds[is_word[:, at] & np.isin(body.cells[:, at], excuses), at] = Kind.MISSING


def _has_placeholders(grid: Grid) -> bool:
    """Whether a program has written "Column1", "Column2" and so on above the real header."""
    names = [plain(text) for text in grid.cells[0]]
    stem = names[0].removesuffix("1")
    are_numbered = names == [f"{stem}{at}" for at in range(1, len(names) + 1)]
    return are_numbered and len(grid) > 2 and bool((grid.kinds[1, 1:] == Kind.TEXT).all())


def _header_start(grid: Grid) -> int:
    """Skip titles: a text alone in its row, a comment, or a "key: value" line."""
    filled = grid.kinds[: 3 * _MOST_TITLE_ROWS] != Kind.BLANK
    counts = filled.sum(axis=1)
    if counts.max() < 2:
        raise InputError(
            "Only one column was found. Separate the columns with commas, semicolons or tabs, "
            "and give each model's scores a column or a row."
        )
    usual = np.median(counts[counts > 1][-_MOST_TITLE_ROWS:])
    first = int(np.argmax(filled[counts >= usual].any(axis=0)))
    for row in range(min(len(grid) - 1, _MOST_TITLE_ROWS)):
        texts = grid.texts(row)
        is_short = counts[row] < usual and not filled[row, first + 2 :].any()
        spans_scores = any(SPANNED in cell for cell in grid.cells[row]) and not filled[row, first]
        heads_one_column = usual == 2 and not filled[row, first] and _is_data(grid, row + 1)
        is_title = len(texts) == 1 and not spans_scores and not heads_one_column
        is_title &= counts[row] == 1 or grid.kinds[row].max() == Kind.TEXT
        is_preamble = filled[row, first] and is_short and not _is_data(grid, row + 1, usual)
        is_comment = texts[0].startswith(("# ", "//")) and not _is_data(grid, row + 1, usual)
        is_cut_title = grid.widths[row] < min(usual - 1, grid.widths[row + 1]) and (
            not _is_data(grid, row + 1, usual) and grid.header_rows is None
        )
        if not (is_title or is_preamble or is_comment or is_cut_title):
            return row
    return 0


def _is_data(grid: Grid, row: int, least: float = 2) -> bool:
    kinds = grid.kinds[row]
    return bool((kinds == Kind.NUMBER).any() and (kinds != Kind.BLANK).sum() >= least)


def _check_widths(grid: Grid) -> None:
    """A row longer than the header has a separator inside a cell, and all after it has moved."""
    width = int(grid.widths[: max(grid.header_rows or 1, 1)].max())
    if SPANNED in "".join(grid.cells[0]) and len(grid) > 1 and Kind.NUMBER not in grid.kinds[1]:
        width = max(width, int(grid.widths[1]))  # a row of groups may stop short, above a rule
    beyond = (grid.kinds[:, grid.columns > width] != Kind.BLANK).any(axis=1)
    beyond &= (grid.kinds == Kind.NUMBER).any(axis=1)
    if not beyond.any():
        return
    has_row_names = (grid.widths[1:] == width + 1).all() and grid.header_rows is None
    if has_row_names and (not words.role_of(plain(grid.cells[0, 0])) or _has_more_names(grid)):
        # R's write.table puts nothing above the row names.
        for array, blank in ((grid.cells, ""), (grid.kinds, Kind.BLANK)):
            array[0] = [blank, *array[0, :-1]]
        return
    row = int(np.argmax(beyond))
    raise InputError(
        f"{grid.row_word.capitalize()} {grid.rows[row]} has {grid.widths[row]} cells, but the "
        f"header has {width}. Give every column a header. In CSV, put quotes around any name or "
        "number that has the separator in it."
    )


def _has_more_names(grid: Grid) -> bool:
    return bool(grid.kinds[1, 0] == Kind.NUMBER or grid.kinds[1, 1] == Kind.TEXT)


def _without_fillers(grid: Grid) -> Grid:
    """Drop rows of units or dashes, which have no name in a table whose rows have names."""
    if not (grid.kinds[1:, 0] == Kind.TEXT).any():
        return grid
    is_filler = ~(grid.kinds == Kind.NUMBER).any(axis=1) & (grid.kinds[:, 0] != Kind.TEXT)
    for row in np.flatnonzero(is_filler).tolist():
        texts = grid.texts(row)
        names_metrics = any(is_metric(t.strip("()[]")) or re.search("[↑↓]", t) for t in texts)
        is_filler[row] = row > 0 and all(map(_FILLER.fullmatch, texts)) and not names_metrics
    return grid.take(~is_filler) if is_filler.any() else grid


def _header_depth(grid: Grid, marked: int | None) -> int:
    has_numbers = (grid.kinds[1:] == Kind.NUMBER).any(axis=1)
    scores = score_columns(grid.kinds[1:][has_numbers])
    if not marked:
        _refuse_missing_header(grid, scores)
    depth = 1
    while depth < min(len(grid) - 1, max(_MOST_HEADER_ROWS, marked or 0)):
        if not _continues_header(grid, depth, scores, is_marked=depth < (marked or 0)):
            break
        depth += 1
    return depth


def _has_fractions(grid: Grid, row: int, scores: BoolArray) -> bool:
    cells = [
        parse_cell(re.split(r"/|(?<=\d) +(?=\d+\.)", text)[0]) for text in grid.cells[row, scores]
    ]
    return any(cell and re.search(r"[.,]\d", cell.number) for cell in cells)


def _refuse_missing_header(grid: Grid, scores: BoolArray) -> None:
    corner = plain(grid.cells[0, 0])
    are_numbers = np.isin(grid.kinds[0, scores], (Kind.NUMBER, Kind.BLANK)).all()
    if not (scores.any() and are_numbers and corner) or words.corner_role(corner):
        return
    steps = np.diff([rough_value(text) for text in grid.cells[0, scores]])
    is_series = len(steps) > 1 and (steps == 1).all()  # as after "Case"
    differs_from_scores = is_series or _has_fractions(grid, len(grid) - 1, scores)
    if _has_fractions(grid, 0, scores) or not differs_from_scores:
        raise InputError(
            f"The table has no header: {grid.row_word} {grid.rows[0]} holds numbers where the "
            'names of the columns should be. Add a header, starting with "dataset" or "model" if '
            "the other names are numbers."
        )


def _doubts_about_header(table: Table) -> list[Note]:
    """Numbers that name columns, such as levels of noise, stand in order. Scores seldom do."""
    numbers = np.array([rough_value(c.name) for c in table.columns[1:] if c.holds_numbers])
    steps, corner = np.diff(numbers), table.columns[0].name
    are_fractions = np.isfinite(numbers).all() and (numbers % 1).any()
    are_scores = are_fractions and (steps > 0).any() and (steps < 0).any()
    if not (are_scores and corner) or words.corner_role(corner):
        return []
    message = f'The row of "{corner}" was taken for the header, but its numbers look like scores.'
    return [Note("header-guessed", "warning", message, "If they are, add a header above it.")]


def _continues_header(grid: Grid, row: int, scores: BoolArray, *, is_marked: bool) -> bool:
    kinds, above = grid.kinds[row], grid.cells[row - 1, scores]
    is_grouped = len({plain(text) for text in above} - {""}) < len(above)
    is_spanned = SPANNED in "".join(above)
    if is_spanned and _tells_columns_apart(grid, row, scores):
        return True
    if not is_marked and _describes_columns(grid, row, scores):
        return is_grouped and _tells_columns_apart(grid, row, scores)
    if _has_fractions(grid, row, scores) and not (is_marked and is_spanned):
        return False
    if (kinds[1:][scores[1:]] == Kind.BLANK).all() and kinds[0] != Kind.NUMBER:
        # pandas writes the names of the index on a line of their own.
        is_heading = SPANNED in "".join(grid.cells[row]) or emphasis_of(grid.cells[row, 0])
        names_index = any(map(words.role_of, grid.texts(row))) and (
            row > 1 or grid.kinds[0, 0] == Kind.BLANK
        )
        # The headers over the names of the rows may have more lines than those over the scores.
        goes_on = kinds[0] == Kind.BLANK and (grid.kinds[row + 1, scores] == Kind.TEXT).all()
        return bool(names_index or goes_on or (is_marked and not is_heading))
    if (kinds[scores] == Kind.NUMBER).any():
        corner = plain(grid.cells[row, 0])
        if is_marked and not corner and Kind.TEXT in kinds[scores]:
            return True  # the rest of names such as "Mixtral 8x22B" and "Qwen 72B"
        names_nothing = corner in ("", plain(grid.cells[row - 1, 0])) or words.role_of(corner)
        is_needed = is_spanned and (is_marked or _has_fractions(grid, len(grid) - 1, scores))
        return is_grouped and bool(names_nothing or is_needed) and not scores[0]
    if len(grid.texts(row)) == 1 and kinds[0] != Kind.BLANK:
        return False  # the heading of a section
    is_nameless = Kind.BLANK in (kinds[0], grid.kinds[row - 1, 0])
    is_words = (kinds[scores] == Kind.TEXT).sum() >= (kinds[scores] == Kind.MISSING).sum()
    is_corner = grid.header_rows is not None and words.role_of(plain(grid.cells[row, 0]))
    is_full = (len(grid.texts(row)) > 2 or is_corner) and not _names_return(grid, row, scores)
    return is_marked or bool(is_words and (is_grouped or is_nameless or is_full))


def _describes_columns(grid: Grid, row: int, scores: BoolArray) -> bool:
    """Whether a row such as "Optimizer" or "# Params" stands under the header of the row names."""
    is_new = (grid.kinds[:row] == Kind.TEXT).any(axis=0) & (grid.cells[row] != grid.cells[row - 1])
    names = map(plain, grid.cells[row, is_new & ~np.logical_or.accumulate(scores)])
    return any(
        words.is_setting(n) or words.is_description(n) or words.is_base_model(n) for n in names
    )


def _tells_columns_apart(grid: Grid, row: int, scores: BoolArray) -> bool:
    """Whether the same few values stand under each group, as "100, 10" under each dataset."""
    names = [plain(text) for text in grid.cells[row, scores]]
    width = len(set(names))
    return 1 < width < len(names) and names == names[:width] * (len(names) // width)


def _names_return(grid: Grid, row: int, scores: BoolArray) -> bool:
    """Whether rows of scores repeat this row's names, as in a long table: then it is one too."""
    names = ~scores & (grid.kinds[row] == Kind.TEXT)
    scored = (grid.kinds[:, scores] == Kind.NUMBER).any(axis=1)
    return any(
        (grid.cells[scored, at] == grid.cells[row, at]).any() for at in np.flatnonzero(names)
    )


def _columns(head: Grid, body: Grid) -> tuple[list[Column], tuple[str, ...]]:
    """The columns under their headers, and the text in the corner of each level."""
    levels = [clean_names(list(row)) for row in head.cells]
    is_stub = _numbered_stubs(head, body)
    scores = score_columns(body.kinds) & ~is_stub
    # A column of missing scores stands under the same groups as its neighbours.
    if len(head) > 1:
        scores |= (body.kinds == Kind.MISSING).all(axis=0) & (head.kinds[-1] == Kind.TEXT)
    for at in range(1, len(levels)):
        _join_second_line(levels, at, head, scores)
    for at in range(len(levels) - 1):
        if not any(SPANNED in cell for cell in head.cells[at]):
            _spread_group_names(levels, at, scores)
    first = int(np.argmax(scores))
    corners = [next(filter(None, reversed(level[:first])), "") for level in levels]
    # "Metric" in the last corner titles the names beside it, not the column under it.
    has_spans = any(SPANNED in cell for cell in head.cells[-1, :first])
    heads_metrics = has_spans or words.share(is_metric, levels[-1][first:]) > 0.5
    titles_levels = len(levels) > 1 and heads_metrics and words.has_role(corners[-1], "metric")
    columns = []
    for at, names in enumerate(zip(*levels, strict=True)):
        if titles_levels and at < first and names[-1] in ("", corners[-1]):
            names = ("",)
        elif not scores[at]:
            names = (_name_of_stub(names, is_in_header=bool(levels[-1][first])),)
        header = tuple("" if name.startswith("Unnamed: ") else name for name in names)
        columns.append(Column(header, body.cells[:, at], int(body.columns[at])))
        columns[-1].is_stub, columns[-1].known_kinds = bool(is_stub[at]), body.kinds[:, at]
    taken = {column.name for column in columns[:first]}
    return columns, tuple("" if corner in taken else corner for corner in corners)


def _name_of_stub(lines: tuple[str, ...], *, is_in_header: bool) -> str:
    """The line over a column of names that is about them; the others title the header's levels."""
    printed = [name for name in dict.fromkeys(lines) if re.search(r"[^-–/ ]", name)]
    whole = " ".join(printed)
    if len(printed) == 2 and not words.role_of(printed[0]) and words.is_setting(whole):
        return whole  # as "Pretraining" over "data"
    if len(printed) > 1 and is_in_header and not words.corner_role(printed[-1]):
        printed.sort(key=lambda name: words.corner_role(name) is not None)
    return "".join(printed[-1:])


def _numbered_stubs(head: Grid, body: Grid) -> BoolArray:
    """The leading columns whose numbers name rows, as the form of the table shows."""
    is_stub = np.zeros(len(body.columns), dtype=bool)
    last = [plain(text) for text in head.cells[-1]]
    named = len(list(takewhile(bool, last)))
    are_headed = named > 2 and head.kinds[:-1, 1 : named - 1].any()
    if len(head) > 1 and 0 < named < len(last) and not any(last[named:]) and not are_headed:
        is_stub[:named] = True  # pandas writes the names of the index on a line of their own
    for at, name in enumerate(last[:3]):
        is_stub[at] |= len(head) > 1 and words.has_role(name, "metric")
    # A first column that stands under none of the groups is not one of their scores.
    is_stub[0] |= (
        len(head) > 1 and len(last) > 1 and head.kinds[0, 0] == Kind.BLANK != head.kinds[0, 1]
    )
    texts = {plain(text) for text in body.cells[:500, 0][body.kinds[:500, 0] == Kind.TEXT]}
    is_stub[0] |= sum(not words.summary_kind(text) for text in texts) > 2
    scores = score_columns(body.kinds)
    for at in np.flatnonzero(scores)[:-1][:2].tolist():
        if _tells_rows_apart(body, at):
            is_stub[: at + 1] = True
    return np.asarray(is_stub & scores)


def _tells_rows_apart(body: Grid, at: int) -> bool:
    """Whether the same numbers return under each name that is written once for several rows."""
    if at == 0 or len(body) > MOST_PRINTED_ROWS:
        return False
    starts = np.flatnonzero((body.kinds[:, :at] != Kind.BLANK).any(axis=1))
    values = np.array(list(map(plain, body.cells[:, at])))
    groups = Counter(tuple(group) for group in np.split(values, starts[1:]))
    usual, times = groups.most_common(1)[0]
    return times > max(1, len(starts) / 2) and len(set(usual) - {""}) == len(usual) > 1


def _spread_group_names(levels: list[list[str]], at: int, scores: BoolArray) -> None:
    """A group's name stands over only one of its columns, when merged cells are saved as text."""
    level, below = levels[at], levels[at + 1]
    places = np.flatnonzero(scores).tolist()
    names = [level[column] for column in places if level[column]]
    width = len(places) // max(len(names), 1)
    under = [below[column] for column in places]
    middles = [level[column] for column in places[width // 2 :: max(width, 1)]]
    are_centred = width % 2 and len(places) == width * len(names) and middles == names
    if len(names) > 1 and (are_centred or under == under[:width] * len(names)):
        for place, column in enumerate(places):
            level[column] = names[place // width]
    for column in range(1, len(level)):
        same_group = all(upper[column] == upper[column - 1] for upper in levels[:at])
        if not level[column] and scores[column] and scores[column - 1] and same_group:
            level[column] = level[column - 1] if below[column] else ""


def _join_second_line(levels: list[list[str]], at: int, head: Grid, scores: BoolArray) -> None:
    """Empty a level that only finishes the names above it, or cites or describes them."""
    above, level = levels[at - 1], levels[at]
    places = [column for column in np.flatnonzero(scores).tolist() if level[column]]
    below = Counter(upper for upper, _ in {(above[column], level[column]) for column in places})
    for column in places:
        is_cited = CITED in head.cells[at, column] or _is_citation(level[column])
        if is_cited and above[column] and below[above[column]] == 1:
            level[column] = ""
    places = [column for column in places if level[column]]
    uppers, names = ([line[column] for column in places] for line in (above, level))
    are_distinct = len(set(names)) == len(names)
    has_spans = any(SPANNED in head.cells[at - 1, column] for column in places)
    is_idle = all(count == 1 for upper, count in below.items() if upper)
    is_cut = not has_spans and any(map(_CUT_SHORT.search, uppers))
    are_own = (is_idle or (are_distinct and not has_spans)) and (are_distinct or "" not in uppers)
    if not (are_own or is_cut):
        return  # the names above are those of groups
    are_metrics = words.share(is_metric, (name.strip("()[]") for name in names)) > 0.5
    if are_metrics and words.share(is_metric, uppers) <= 0.5 and not is_cut:
        level[:] = [re.sub(r"^\(([^()]*)\)$", r"\1", name) for name in level]
    elif (
        is_cut
        or all(map(_ASIDE.fullmatch, names))
        or (
            head.origin.endswith(("LaTeX table", "PDF"))
            and (are_distinct or are_metrics)
            and not has_spans
            and _may_be_wrapped(uppers, names)
        )
    ):
        for column in places:
            above[column], level[column] = on_one_line([above[column], level[column]]), ""


def _is_citation(name: str) -> bool:
    return bool(_YEAR.fullmatch(name)) or (name[0] in "([" and is_citation(name))


def _may_be_wrapped(uppers: list[str], names: list[str]) -> bool:
    """Whether two lines may be one name a column, unlike datasets over their settings."""
    tests = (words.is_known_dataset, words.is_condition, words.is_part_of_data, _lists_several)
    has_meaning = any(words.share(test, line) > 0.5 for test in tests for line in (uppers, names))
    return not has_meaning and len(set(uppers) - {""}) > 1 and 2 * uppers.count("") <= len(uppers)


def _lists_several(name: str) -> bool:
    return "/" in name
