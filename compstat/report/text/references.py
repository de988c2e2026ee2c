"""The works that can be cited, from references.toml."""

import functools
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from types import MappingProxyType

from compstat.core.display.text import listing
from compstat.report.text.escaping import escape_latex

_VENUE_FIELDS = {
    "article": "journal",
    "inproceedings": "booktitle",
    "incollection": "booktitle",
    "phdthesis": "school",
    "misc": "howpublished",
}
_ACCENTS = {"\u0301": "'", "\u0308": '"', "\u030c": "v "}
_ACCENTED = re.compile(f"(.)([{''.join(_ACCENTS)}])")
_QUOTES = str.maketrans({"‘": "`", "’": "'", "“": "``", "”": "''"})
_INNER_CAPITALS = re.compile(r"(?<=[ (`])[A-Z][A-Za-z]*")


@dataclass(frozen=True)
class Work:
    """One table of references.toml.

    Attributes
    ----------
    key
        The first author's surname and the year.
    authors
        ``"Surname, I. N."`` for each, joined by ``"; "``. A last ``"others"`` means et al.
    venue
        The journal, proceedings, book, university or preprint server.
    kind
        The BibTeX entry type.
    """

    key: str
    authors: str
    title: str
    venue: str
    kind: str = "article"
    volume: str = ""
    number: str = ""
    pages: str = ""
    publisher: str = ""
    doi: str = ""

    @property
    def year(self) -> str:
        """The year of publication."""
        return self.key[-4:]

    def citation(self) -> str:
        """As in running text: ``"Nadeau and Bengio, 2003"``."""
        surnames = [author.split(",")[0] for author in self.authors.split("; ")]
        named = listing(surnames) if len(surnames) < 3 else f"{surnames[0]} et al."
        return f"{named}, {self.year}"

    def reference(self) -> str:
        """As in a list of references."""
        first, _, last = self.authors.rpartition("; ")
        authors = f"{first.replace(';', ',')} and {last}" if first else last
        authors = authors.replace("and others", "et al.")
        venue = f"PhD thesis, {self.venue}" if self.kind == "phdthesis" else self.venue
        volume = self.volume + (f"({self.number})" if self.number else "")
        doi = f"doi:{self.doi}" if self.doi else ""
        where = filter(None, [venue, self.publisher, volume, self.pages.replace("-", "–"), doi])
        stop = "" if self.title.endswith("?") else "."
        return f"{authors} ({self.year}). {self.title}{stop} {', '.join(where)}."

    def bibtex(self) -> str:
        """As a BibTeX entry, all in ASCII."""
        fields = {
            "author": _ascii_latex(self.authors.replace("; ", " and ")),
            # Braces keep styles from setting "Bayesian" or "ROC" in lower case.
            "title": _INNER_CAPITALS.sub(r"{\g<0>}", _ascii_latex(self.title)),
            _VENUE_FIELDS[self.kind]: _ascii_latex(self.venue),
            "publisher": self.publisher,
            "volume": self.volume,
            "number": self.number,
            "pages": self.pages.replace("-", "--"),
            "year": self.year,
            "doi": self.doi,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{self.kind}{{{self.key},\n{lines}}}\n"


@functools.cache
def works() -> Mapping[str, Work]:
    """Every work, by its key."""
    source = resources.files("compstat.report").joinpath("references.toml").read_text("utf-8")
    return MappingProxyType({k: Work(k, **fields) for k, fields in tomllib.loads(source).items()})


def _ascii_latex(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", escape_latex(text).translate(_QUOTES))
    return _ACCENTED.sub(lambda found: f"{{\\{_ACCENTS[found[2]]}{found[1]}}}", decomposed)
