"""The sheets of an xlsx workbook."""

import io
import re
import warnings
import zipfile
from typing import Any

from compstat.core.display.text import listing, quoted
from compstat.core.errors import InputError, Note
from compstat.io.cells.markup import BOLD, ITALIC, SPANNED, UNDERLINE
from compstat.io.cells.table import Grid
from compstat.io.limits import MOST_MARKUP_CELLS, MOST_TABLES, MOST_UNPACKED_BYTES, check_limit
from compstat.io.names import as_text

_MOST_ROWS = 1_048_576  # Excel's own limit
_MOST_MERGED = 10_000
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell ref=.([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})")
_HIDDEN = re.compile(rb"<(?:\w+:)?(row|col)( [^<>]{0,500}\bhidden=.(?:1|true)[^<>]{0,500})>")


def read_workbook(content: bytes) -> list[Grid]:
    """Each sheet's stored values. Formulas are not computed; their saved results are read."""
    from openpyxl import load_workbook

    try:
        _check_archive(content)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions that we do not need
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            check_limit(len(sheets), MOST_TABLES, "sheets")
            sizes = [0]
            grids = [_grid(sheet, sizes) for sheet in sheets]
            hidden = [sheet.title for sheet in book.worksheets if sheet not in sheets]
            for grid, sheet in zip(grids, sheets, strict=True):
                with sheet._get_source() as source:  # a streamed sheet has only its cells
                    xml = source.read()
                grid.notes += _notes_on_hidden(grid, xml, hidden)
                _spread_merged_names(grid, xml)
            return grids
    except InputError:
        raise
    except Exception as error:  # a damaged file fails anywhere in zipfile, lxml or openpyxl
        raise InputError(f"The workbook is damaged ({error}). Save it again, or as CSV.") from None


def _check_archive(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
    check_limit(sum(m.file_size for m in members), MOST_UNPACKED_BYTES, "bytes once unpacked")
    if not any(member.filename.endswith("workbook.xml") for member in members):
        raise InputError(
            "The file is an archive, but not an xlsx workbook. Save the table as xlsx or CSV; "
            "what compstat.save wrote is read by compstat.load."
        )


def _grid(sheet: Any, sizes: list[int]) -> Grid:
    sheet.reset_dimensions()  # the stated size is often wrong
    rows, numbers = [], []
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        sizes[0] += len(cells)
        check_limit(number, _MOST_ROWS, "rows in a sheet")
        check_limit(sizes[0], MOST_MARKUP_CELLS, "cells")
        texts = [_text(cell) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            rows.append(texts)
            numbers.append(number)
    grid = Grid.from_rows(rows, numbers, f'sheet "{sheet.title}"')
    grid.widths[:] = grid.cells.shape[1]
    grid.row_word, grid.name = "row", sheet.title
    return grid


def _spread_merged_names(grid: Grid, xml: bytes) -> None:
    """Write a group's name over each of the columns that its merged cell covers."""
    from openpyxl.utils import range_boundaries

    places = {number: at for at, number in enumerate(grid.rows.tolist())}
    for cells in _MERGED.findall(xml)[:_MOST_MERGED]:
        left, top, right, _ = range_boundaries(cells.decode())
        row = places.get(top)
        if row is not None and left < len(grid.columns) and _heads_columns(grid, row, left, right):
            grid.cells[row, left:right] = SPANNED + grid.cells[row, left - 1]
            grid.kinds[row, left:right] = grid.kinds[row, left - 1]


def _heads_columns(grid: Grid, row: int, left: int, right: int) -> bool:
    """Whether each column under a merged cell has a name, unlike a margin under a title."""
    below = grid.kinds[row + 1 : row + 2, left - 1 : right]
    return bool(grid.kinds[row, left - 1] and below.size and below.all())


def _notes_on_hidden(grid: Grid, xml: bytes, hidden_sheets: list[str]) -> list[Note]:
    """Say where what was read differs from what the workbook shows."""
    from openpyxl.utils import get_column_letter

    spans = _hidden_spans(xml)
    filled = grid.columns[(grid.cells != "").any(axis=0)].tolist()
    rows = {first for first, _ in spans["row"]}
    places = [f"row {row}" for row in grid.rows.tolist() if row in rows] + [
        f"column {get_column_letter(column)}"
        for column in filled
        if any(first <= column <= last for first, last in spans["col"])
    ]
    notes = []
    if places:
        message = f"Cells that the sheet hides were read too: {listing(places, limit=8)}."
        advice = "If they do not belong in the table, delete them."
        notes.append(Note("hidden-cells", "warning", message, advice))
    if hidden_sheets:
        message = f"Hidden sheets were not read: {quoted(hidden_sheets, limit=8)}."
        notes.append(Note("hidden-sheets", "info", message))
    return notes


def _hidden_spans(xml: bytes) -> dict[str, list[tuple[int, int]]]:
    """The first and last of each run of hidden rows or columns."""
    spans: dict[str, list[tuple[int, int]]] = {"row": [], "col": []}
    for tag, attributes in _HIDDEN.findall(xml):
        numbers = [int(n) for n in re.findall(rb"\b(?:r|min|max)=.(\d+)", attributes)]
        if numbers:
            spans[tag.decode()].append((min(numbers), max(numbers)))
    return spans


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    text = as_text(cell.value).strip()
    if isinstance(cell.value, int | float) and not isinstance(cell.value, bool):
        text = _with_shown_zeros(cell.value, cell.number_format or "")
    font = cell.font
    looks = {BOLD: font.b, UNDERLINE: font.u, ITALIC: font.i} if font and text else {}
    return "".join(mark for mark, is_set in looks.items() if is_set) + text


def _with_shown_zeros(value: float, number_format: str) -> str:
    """0.85 shown as 0.850 has three decimals. Digits that the sheet hides are kept."""
    shown = re.search(r"\.(0{1,15})(?![0E])", number_format)
    padded = f"{value:.{len(shown[1]) + 2 * ('%' in number_format)}f}" if shown else ""
    return padded if padded and float(padded) == value else as_text(value)
