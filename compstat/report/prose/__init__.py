"""Paragraphs for a paper, made from a record and the wording of its methods."""

from collections.abc import Callable, Iterable

from compstat.core.display.text import printable
from compstat.core.validation import check_choice
from compstat.report.prose.paragraphs import (
    Described,
    methods_sentences,
    results_by_section,
    results_sentences,
)
from compstat.report.sections import Section
from compstat.report.text.markup import PROVIDE_CITEP, as_latex, as_markdown, as_text, cited_keys
from compstat.report.text.references import Work, works

__all__ = [
    "as_paragraphs",
    "bibtex",
    "methods_sentences",
    "methods_text",
    "reference_list",
    "rendered",
    "results_by_section",
    "results_sentences",
    "results_text",
]

_RENDERERS: dict[str, Callable[[str], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "latex": as_latex,
}


def methods_text(record: Described, format: str = "text", *, detail: str = "paper") -> str:
    """What was done, as one paragraph of ``"text"``, ``"markdown"`` or ``"latex"``."""
    return rendered([methods_sentences(record, detail=detail)], format)


def results_text(record: Described, format: str = "text", *, detail: str = "paper") -> str:
    """What was found, in the same formats: one paragraph, or one under each title."""
    return rendered(as_paragraphs(results_by_section(record, detail=detail)), format)


def as_paragraphs(results: Iterable[tuple[Section, list[str]]]) -> list[list[str]]:
    """The results of each section that has any, under its title."""
    return [[section.captioned(" ".join(told))] for section, told in results if told]


def bibtex(record: Described) -> str:
    """BibTeX entries of the works that the paragraphs cite in either detail, sorted by key."""
    return printable("\n".join(work.bibtex() for work in _works_cited(record, "full")))


def reference_list(record: Described, *, detail: str = "paper") -> list[str]:
    """One line of plain text for each work that is cited in that detail."""
    return [work.reference() for work in _works_cited(record, detail)]


def _works_cited(record: Described, detail: str) -> list[Work]:
    sentences = methods_sentences(record, detail=detail)
    for _, told in results_by_section(record, detail=detail):
        sentences += told
    return [works()[key] for key in sorted(cited_keys(sentences))]


def rendered(paragraphs: list[list[str]], format: str) -> str:
    """Paragraphs of sentences in markup, in that format."""
    render = _RENDERERS[check_choice("format", format, _RENDERERS)]
    text = "\n\n".join(render(" ".join(sentences)) for sentences in paragraphs)
    needs_citep = format == "latex" and any(map(cited_keys, paragraphs))
    return printable(f"{PROVIDE_CITEP}\n{text}" if needs_citep else text)
