"""Tables and documents as text or Markdown, and tables as CSV."""

import csv
import io
import textwrap
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import pandas as pd

from compstat.report.document import Block, Bullets, Document, Heading
from compstat.report.tables.model import Cell, Column, Style, Table
from compstat.report.text.escaping import (
    escape_markdown,
    escape_spreadsheet,
    is_wide,
    plain,
)
from compstat.report.text.markup import as_markdown, as_text

_WIDTH = 96  # of a paragraph
_CAPTION_WIDTHS = (72, 100)
_TEXT_STYLES: dict[Style, str] = {"best": "{}*", "near": "{}~"}
_MARKDOWN_STYLES: dict[Style, str] = {"best": "**{}**", "near": "*{}*"}


def text_report(document: Document) -> str:
    """A document for a terminal."""
    return "\n\n".join(map(_text_block, [Heading(document.title, 0), *document.blocks])) + "\n"


def markdown_report(document: Document) -> str:
    """A document as Markdown."""
    return "\n\n".join(map(_markdown_block, [Heading(document.title, 0), *document.blocks])) + "\n"


def text_table(table: Table) -> str:
    """Aligned columns for a terminal, with the caption above."""
    grid = _grid(table, as_text, lambda cell: cell.written(plain, _TEXT_STYLES, " {}"))
    above = _upper_headings(table, grid) if table.has_groups else []
    heading, *rows = ("  ".join(row).rstrip() for row in grid)
    if table.inline:
        return "".join(f"  {line}".rstrip() + "\n" for line in [*above, heading, *rows])
    width = max(map(_places, [*above, heading, *rows]))
    lines = [*above, heading, "-" * width]
    for index, row in enumerate(rows):
        lines += ["-" * width, row] if table.starts_footer(index) else [row]
    room = min(max(width, _CAPTION_WIDTHS[0]), _CAPTION_WIDTHS[1])
    caption = textwrap.fill(as_text(table.caption("*", "~")), room, break_on_hyphens=False)
    return "\n".join([caption, "", *lines]) + "\n"


def markdown_table(table: Table) -> str:
    """A pipe table, followed by its caption as pandoc expects it."""
    # Markdown has one row of headings.
    flat = [replace(c, heading=f"{c.group}: {c.heading}") if c.group else c for c in table.columns]
    table = replace(table, columns=flat)
    heading, *rows = _grid(
        table, as_markdown, lambda cell: cell.written(escape_markdown, _MARKDOWN_STYLES, " {}"), 3
    )
    if table.inline:
        lines = [heading, ["---"] * len(heading), *rows]
        return "".join(f"| {' | '.join(map(str.rstrip, line))} |\n" for line in lines)
    dashes = ["-" * (_places(text) - 1) for text in heading]
    rule = [
        f"{line}:" if _ends_line_up(column) else f":{line}"
        for line, column in zip(dashes, table.columns, strict=True)
    ]
    grid = "".join(f"| {' | '.join(row)} |\n" for row in [heading, rule, *rows])
    return f"{grid}\nTable: {as_markdown(table.caption(near='italic'))}\n"


def csv_table(table: Table) -> str:
    """The numbers at full precision, with no marks and no caption."""
    return frame_csv(table.data)


def frame_csv(frame: pd.DataFrame) -> str:
    """CSV in which no text is a formula to a spreadsheet. Every CSV is written here."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")  # quicker than `to_csv`
    writer.writerow(map(escape_spreadsheet, frame.columns))
    writer.writerows(zip(*(_csv_cells(column) for _, column in frame.items()), strict=True))
    return text.getvalue()


def _csv_cells(column: pd.Series) -> list[object]:
    """With None for a missing value."""
    if column.dtype.kind in "mM":  # as pandas prints them, without a time if none has one
        column = column.astype(str).mask(column.isna())
    cells: list[object] = column.astype(object).to_numpy(na_value=None).tolist()
    if column.dtype.kind in "biuf":
        return cells
    escape = cache(escape_spreadsheet)  # long tables repeat their names
    return [escape(cell) if isinstance(cell, str) else cell for cell in cells]


def _text_block(block: Block) -> str:
    match block:
        case str():
            return _wrapped(block)
        case Heading(text, level):
            text = plain(text)
            return f"{text}:" if level > 1 else f"{text}\n{'=-'[level] * _places(text)}"
        case Bullets(items):
            return "\n".join(_wrapped(item, "- ") for item in items)
        case Table():
            return text_table(block).removesuffix("\n")
    raise TypeError(f"Text has no form for {type(block).__name__}.")


def _markdown_block(block: Block) -> str:
    match block:
        case str():
            return as_markdown(block)
        case Heading(text, level):
            return f"{'#' * (level + 1)} {escape_markdown(text)}"
        case Bullets(items):
            return "\n".join(f"- {as_markdown(item)}" for item in items)
        case Table():
            return markdown_table(block).removesuffix("\n")
    raise TypeError(f"Markdown has no form for {type(block).__name__}.")


def _wrapped(sentences: str, bullet: str = "") -> str:
    return textwrap.fill(
        as_text(sentences),
        _WIDTH,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
        break_long_words=False,
    )


def _grid(
    table: Table, heading: Callable[[str], str], text: Callable[[Cell], str], least: int = 1
) -> list[list[str]]:
    """The heading and the rows, each cell padded to its column's width."""
    columns = []
    for column in table.columns:
        cells = zip(column.cells, column.indents(), strict=True)
        texts = [heading(column.heading), *(" " * sum(pad) + text(cell) for cell, pad in cells)]
        width = max(least, *map(_places, texts))
        pad = str.rjust if column.flush_right else str.ljust
        columns.append([pad(own, width + len(own) - _places(own)) for own in texts])
    return [list(row) for row in zip(*columns, strict=True)]


def _upper_headings(table: Table, grid: list[list[str]]) -> list[str]:
    """The line of groups and the rules under them. The grid is widened where a group needs it."""
    texts, rules, end = [], [], 0
    for group, columns in table.spans():
        start, end = end, end + len(columns)
        text, under = as_text(group), _places("  ".join(grid[0][start:end]))
        width = max(under, _places(text))
        for row in grid:
            row[end - 1] += " " * (width - under)
        texts.append(text + " " * (width - _places(text)))
        rules.append(("-" if group else " ") * width)
    return ["  ".join(line).rstrip() for line in (texts, rules)]


def _places(text: str) -> int:
    """The width in a terminal."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + is_wide(c) for c in text)


def _ends_line_up(column: Column) -> bool:
    """Whether flush right aligns the column's decimal points; Markdown has no other way."""
    texts = (cell.text + cell.rest + cell.mark for cell in column.cells)
    return column.numeric and len({len(text.partition(".")[2]) for text in texts} - {0}) <= 1
