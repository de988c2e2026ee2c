"""The text and type styles in LaTeX and inline markup.

Emphasis is a private-use character somewhere in the text. Subscripts and superscripts are written
``_{...}`` and ``^{...}``, and a break within a cell is `NEW_LINE`.

Line breaks are kept, so that every row still knows its line. No other file is ever opened.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from compstat.core.errors import InputError
from compstat.io.limits import (
    MOST_CELL_CHARACTERS,
    MOST_MARKUP_CHARACTERS,
    MOST_NESTING,
    check_limit,
)
from compstat.io.vocabulary import is_known_model

BOLD, UNDERLINE, ITALIC = "\ue000", "\ue001", "\ue002"
SPANNED = "\ue003"  # a copy of the cell to the left, which spans this column too
FOOTNOTE = "\ue004"  # the script after it points to a note under the table
CITED = "\ue005"  # the cell is only a citation, and its text is the key
NEW_LINE = "\u2028"  # white space like any other, but to the code that looks for it
EMPHASIS = {BOLD: "bold", UNDERLINE: "underline", ITALIC: "italic"}

_INVISIBLE = re.compile("[\ue000-\ue005\u200b\u2060\ufeff\u00ad\x00]")
_GUARD = re.compile("^'(?=[=+@-])")  # keeps a spreadsheet from running a name
_TYPED_BOLD = re.compile(r"^(?:\*\*([^*]+)\*\*|\\textbf\{([^{}]+)\}|<b>([^<]+)</b>(?:&nbsp;)?)$")
_SCRIPT = re.compile(r" ?\^\{([^{}]*)\}|_\{([^{}]*)\}")
_RAISED_WORD = re.compile(r"(?!st$|nd$|rd$|th$)[^\W\d]\w")  # as the "test" of "AP test"
_FOOTNOTE = re.compile(FOOTNOTE + r"\^\{[\w, ]*\}")
_AUTHORS = r"[^()\[\]]{0,80}(?:et al\b|[A-Za-z.],? (?:19|20)\d\d[a-z]?\b|['’]\d\d\b)[^()\[\]]{0,80}"
_CITATION = re.compile(
    rf" ?\[\d{{1,3}}(?: ?[,;–-] ?\d{{1,3}})*\]| ?\((?=[A-Z]){_AUTHORS}\)| ?\[(?=[A-Z]){_AUTHORS}\]"
)


def plain(text: str) -> str:
    """The text without emphasis, invisible characters or stray spaces."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def on_one_line(lines: Iterable[str]) -> str:
    """The text of a cell that was wrapped, perhaps at a hyphen."""
    return re.sub(r"(?<=\w-)\n", "", "\n".join(filter(None, lines))).replace("\n", " ")


def emphasis_of(text: str) -> str | None:
    """The strongest emphasis in a cell."""
    return next((name for mark, name in EMPHASIS.items() if mark in text), None)


def emphasised(text: str, marks: str) -> str:
    """The text with an emphasis, which holds for both scores of "85.3 / 80.1"."""
    return marks + re.sub(r"(?<=[\d% ])/(?= ?[\d.])", f"/{marks}", text)


def is_citation(text: str) -> bool:
    """Whether the text reads like "Kipf et al., 2017" or "[12]"."""
    return _CITATION.fullmatch(f"[{text.strip('()[] ')}]") is not None


def clean_names(texts: Sequence[str]) -> list[str]:
    """Names without markup. A citation or footnote stays only where it tells two names apart."""
    full = [_unmarked(text) for text in texts]
    short = [
        _CITATION.sub("", _unmarked(_FOOTNOTE.sub("", text)) if FOOTNOTE in text else name).strip()
        or name
        for text, name in zip(texts, full, strict=True)
    ]
    owners: dict[str, set[str]] = {}
    for name, stem in zip(full, short, strict=True):
        owners.setdefault(stem, set()).add(name)
    return [s if len(owners[s]) == 1 else name for name, s in zip(full, short, strict=True)]


def _unmarked(text: str) -> str:
    name = _SCRIPT.sub(_inline_script, plain(text))
    return _GUARD.sub("", _TYPED_BOLD.sub(lambda match: match[match.lastindex or 0], name))


def _inline_script(match: re.Match[str]) -> str:
    if match[1] is None:
        return f"_{match[2]}"
    return f" {match[1]}" if _RAISED_WORD.match(match[1]) else match[1]


_COMMENT = re.compile(r"\\[^a-zA-Z]|\\(?:url|href)\{[^{}\n]*\}|%[^\n]*")
_IGNORED = re.compile(r"\\begin\{(comment|verbatim|lstlisting|minted)\}|\\iffalse\b")
_END = re.compile(r"\\end\{document\}(?!\})")  # but not within a definition
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|newrobustcmd)\*?\s*"
    r"\{?\s*\\(?P<name>[a-zA-Z]+)\s*\}?\s*(?:\[(?P<n>\d)\]\s*)?(?:\[(?P<default>[^\]\n]*)\]\s*)?(?=\{)"
    r"|\\def\s*\\(?P<short>[a-zA-Z]+)\s*(?P<parameters>(?:#\d)*)\s*(?=\{)"
)
_MACRO = re.compile(r"\\([a-zA-Z]+)|\\.")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_SPACE = re.compile(r"\s*")
_OPTION = re.compile(r"[ \t]*\[([^\]]{0,500})\]")
# We know what these are for, however an author has built them.
_KEPT = {"pm", "multirow", "multicolumn", "hline", "toprule", "midrule", "bottomrule", "textbf"}
_MOST_EXPANSIONS = 300_000
_LONGEST_GROUP = 100_000


@dataclass(frozen=True)
class Macro:
    """An author's definition."""

    arguments: int
    default: str | None
    body: str


def without_comments(source: str) -> str:
    """Blank out what LaTeX would not typeset."""
    is_fragment = "\\documentclass" not in source

    def blank(match: re.Match[str]) -> str:
        if not match[0].startswith("%"):
            return match[0]
        # Programs that write tables often forget to escape the % of "85.3%" or "(%)".
        before = source[max(match.start() - 1, 0) : match.start()]
        is_in_row = re.fullmatch(r"[\d(]", before) and match[0].rstrip().endswith("\\")
        if is_fragment and (is_in_row or before + match[0][:2] in ("(%)", "[%]")):
            return re.sub(r"(?<!\\)%", r"\\%", match[0])
        return ""

    text, pieces, at = _COMMENT.sub(blank, source), [], 0
    while opening := _IGNORED.search(text, at):
        closing = re.compile(rf"\\end\{{{opening[1]}\}}" if opening[1] else r"\\(?:fi|else)\b")
        if not (end := closing.search(text, opening.end())):
            break
        pieces += [text[at : opening.start()], "\n" * text.count("\n", opening.start(), end.end())]
        at = end.end()
    return _END.split("".join([*pieces, text[at:]]))[0]


def argument_at(text: str, at: int) -> tuple[str, int]:
    """The group in braces, or else the single token, that starts at ``at``; and where it ends."""
    start = _SPACE.match(text, at).end()  # type: ignore[union-attr]
    if not text.startswith("{", start):
        token = _MACRO.match(text, start)
        end = token.end() if token else min(start + 1, len(text))
        return text[start:end], end
    depth = 0
    for brace in _BRACE.finditer(text, start, start + _LONGEST_GROUP):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        check_limit(depth, MOST_NESTING, "levels of nested braces")
        if depth == 0:
            return text[start + 1 : brace.start()], brace.end()
    raise InputError(f'A brace is never closed, at "{" ".join(text[start : start + 40].split())}".')


def option_at(text: str, at: int) -> tuple[str | None, int]:
    """The optional argument in square brackets at ``at``, if there is one; and where it ends."""
    option = _OPTION.match(text, at)
    return (option[1], option.end()) if option else (None, at)


def find_macros(text: str) -> dict[str, Macro]:
    """The macros that a document defines."""
    macros = {}
    for found in _DEFINITION.finditer(text):
        body = " ".join(argument_at(text, found.end())[0].split())
        arguments = int(found["n"] or 0) or len(found["parameters"] or "") // 2
        macros[found["name"] or found["short"]] = Macro(arguments, found["default"], body)
    return {name: macro for name, macro in macros.items() if name not in _KEPT}


def expand(text: str, macros: dict[str, Macro]) -> str:
    """Write out the macros, and those inside them."""
    expansions = 0
    for _ in range(MOST_NESTING):
        pieces, at, size = [], 0, len(text)
        for use in _MACRO.finditer(text):
            if use.start() >= at and use[1] in macros:
                body, end = _filled_in(macros[use[1]], text, use.end())
                pieces += [text[at : use.start()], body]
                at, size, expansions = end, size + len(body), expansions + 1
                check_limit(size, MOST_MARKUP_CHARACTERS, "characters once macros are expanded")
                check_limit(expansions, _MOST_EXPANSIONS, "uses of macros")
        if not pieces:
            return text
        text = "".join([*pieces, text[at:]])
    raise InputError("A macro in the table is defined in terms of itself, and never ends.")


def _filled_in(macro: Macro, text: str, start: int) -> tuple[str, int]:
    values, at = [], start
    if macro.default is not None:
        option, at = option_at(text, at)
        values.append(macro.default if option is None else option)
    while len(values) < macro.arguments:
        value, at = argument_at(text, at)
        values.append(" ".join(value.split("\n")))
    size = macro.body.count("#") * max(map(len, values), default=0)
    check_limit(size, MOST_MARKUP_CHARACTERS, "characters once macros are expanded")
    numbered = {str(number): value for number, value in enumerate(values, start=1)}
    body = re.sub(r"#(\d)", lambda match: numbered.get(match[1], ""), macro.body)
    # Empty braces keep a final macro of the body apart from the letters that follow.
    ending = "{}" if re.search(r"\\[a-zA-Z]+$", body[-40:]) and text[at : at + 1].isalpha() else ""
    return body + ending + "\n" * text.count("\n", start, at), at


_TOKEN = re.compile(r"\\[a-zA-Z]+\*?|\\.|[{}$^_~]|---?|``|''|[^\\{}$^_~`'-]+|.", re.DOTALL)
_SIMPLE = re.compile(r"(?:[^\\{}$^~`'-]|-(?!-))*")
_EMPHASIS = {
    **dict.fromkeys(["textbf", "mathbf", "boldsymbol", "bm", "pmb", "bf", "bfseries"], BOLD),
    **dict.fromkeys(["boldmath", "mathbfit", "best", "B"], BOLD),
    **dict.fromkeys(["underline", "uline", "ul", "underbar", "uuline"], UNDERLINE),
    **dict.fromkeys(["textit", "emph", "mathit", "it", "itshape", "em", "textsl"], ITALIC),
}
_SIZES = {"tiny", "scriptsize", "footnotesize", "small", "scriptstyle", "scriptscriptstyle"}
_NO_ARGUMENT = """text textrm textsf texttt textsc textup textnormal textmd mathrm mathsf
    mathtt mathcal mathbb operatorname mbox hbox fbox makecell thead shortstack
    num tablenum centering raggedright raggedleft arraybackslash normalsize
    large Large normalfont rm sf tt sc scshape ttfamily sffamily rmfamily
    mdseries upshape selectfont protect relax xspace strut hfill hfil left right
    big Big displaystyle textstyle noindent footnotemark makebox rlap llap clap
    mathrlap smash hl boxed url nolinkurl gls acs ac acrshort unboldmath par
    nobreak allowbreak ignorespaces unskip leavevmode numprint pgfmathprintnumber
    hat bar tilde vec"""
_ONE_ARGUMENT = """color textcolor cellcolor rowcolor colorbox phantom hphantom vphantom hspace
    vspace label footnote tablefootnote
    rotatebox scalebox raisebox parbox href hyperlink
    adjustbox fontseries rowstyle cite citep citet citealp citealt citeauthor
    citeyear citeyearpar citenum citeyearNP
    parencite textcite autocite ref nocite shortcite newcite footcite
    SetCell SetRow noalign end sisetup index nprounddigits tikzmark mathversion
    cref Cref eqref autoref Block multirowcell multirowthead includegraphics"""
# How many arguments hold no text. Whatever follows them is read as usual.
_SKIPPED = {
    **dict.fromkeys(_NO_ARGUMENT.split(), 0),
    **dict.fromkeys(_ONE_ARGUMENT.split(), 1),
    **dict.fromkeys(["resizebox", "rule", "fontsize", "setlength", "fcolorbox", "multirow"], 2),
}
_SYMBOLS = {
    **{sign: sign for sign in "&%#_${}"},
    **dict.fromkeys(["", " ", "\n", ",", ";", ":", "quad", "qquad"], " "),
    **dict.fromkeys(["\\", "newline", "linebreak"], NEW_LINE),
    **dict.fromkeys(["!", "/", "-", "@"], ""),
    **{"pm": "±", "textpm": "±", "percent": "%", "times": "×", "ast": "*", "star": "*"},
    **{"dag": "†", "dagger": "†", "ddag": "‡", "ddagger": "‡", "bullet": "•", "circ": "∘"},
    **{"textbackslash": "\\", "textasciitilde": "~", "textasciicircum": "^", "sim": "~"},
    **{"textunderscore": "_", "textbar": "|", "textless": "<", "textgreater": ">"},
    **{"textquotedbl": '"', "textquotesingle": "'", "textasciigrave": "`", "textminus": "-"},
    **{"blacktriangle": "▲", "blacktriangledown": "▼", "triangledown": "▽", "vartriangle": "△"},
    **{"checkmark": "✓", "cmark": "✓", "xmark": "✗", "lbrack": "[", "rbrack": "]"},
    **{"degree": "°", "textdegree": "°", "S": "§", "P": "¶", "etal": "et al."},
}
_DINGS = dict.fromkeys(["51", "52"], "✓") | dict.fromkeys(["53", "54", "55", "56"], "✗")
_WITH_ONE_ARGUMENT = ("tabular", "array", "minipage", "turn", "rotate")  # environments
_LENGTH = r"[-+]?[\d.]*\s*(?:(?<=[\d.\s])(?:pt|e[mx]|[cm]m|in)\b|\\\w+(?:width|skip|sep)\b)"
_SKIP = re.compile(rf"\s*{_LENGTH}")
# An argument that says how something looks: a length, an alignment or a colour.
_LOOK = re.compile(
    rf"{_LENGTH}|\|*[lcr]\|*|\*|\w+!\d+[\w!]*"
    r"|(?i:(?:my|light|dark)?(?:red|green|blue|gr[ae]y|black|white|yellow|orange|cyan))"
)
# A macro that the file does not define often has a telling name.
_BOLD_NAME = re.compile(r"(?i)\w*(?:bold\w*|bf)|best(?:res\w*|cell|score|val\w*)?")
_GAIN_NAME = re.compile(r"(?i)\w*(?:up|down|gain|drop)|(?:inc|dec|imp)\w*")
_SPACE_NAME = re.compile(r"(?i:\w*strut\w*|[tb]?space[tb]?)|fa[A-Z]\w+")  # or an icon's
_SCRIPTS = {"textsuperscript": "^", "tnote": "^", "textsubscript": "_"}
# Macros of two arguments, with what stands between them.
_TWO_PARTS = {
    **dict.fromkeys(["diagbox", "backslashbox", "slashbox"], " \\ "),
    **dict.fromkeys(["SI", "qty"], " "),
    **dict.fromkeys(["frac", "dfrac", "tfrac", "nicefrac", "sfrac"], "/"),
}
_LIGATURES = {"~": " ", "--": "–", "---": "—", "``": "“", "''": "”", "}": ""}
_SLASHED_GROUP = re.compile(r"\{[^{}]*/")
_SPACE_IN_NUMBER = re.compile(r"(?<=[\d.]) (?=[\d.])")  # which a formula does not show
_VERBATIM = re.compile(r"(.)(.*?)\1")
_OPTION_AND_GROUP = re.compile(r"\[[^\]]{0,100}\]\{")
_ACCENTS = set("`'^\"~=.uvHcdbkr")
_CITE = re.compile(r"\\(?:cite[tp]?|newcite|textcite|citeauthor|citealt)\{([^{}]+)\}")
_AROUND_A_NUMBER = re.compile(r"\\([a-zA-Z]+)\{\$?[-+]?\d*\.\d")
_NUMBER_CELL = re.compile(r"[-+−~]?\.?\d(?:[^a-zA-Z]|(?<=\d)[eE][-+]?\d)*|\d+\.\d+ ?[(a-z].{0,20}")
_NUMBERED_MACRO = re.compile(r"\\[a-zA-Z]+\d")  # a name, as \chrf1 is
_UNKNOWN = "\ue00f"  # stands on both sides of the name of a macro that nobody defined


def latex_to_text(source: str) -> str:
    """What a reader would see. Broken source comes back as it is, and so is never a number."""
    if _SIMPLE.fullmatch(source[:MOST_CELL_CHARACTERS]):
        return source.strip()
    check_limit(len(source), MOST_CELL_CHARACTERS, "characters in a cell")
    try:
        text = _Converter(source.replace(_UNKNOWN, "")).convert()
    except InputError:
        return source.strip()
    if not plain(text) and (cited := _CITE.search(source)):
        return CITED + cited[1]  # it may be the only name that a method has
    if (cited := _CITE.match(source)) and re.match(r"[(\[*†‡+^]|w/", plain(text)):
        text = f"{cited[1]} {text.strip()}"  # the name, before what is only said about it
    bare = re.sub(f"{_UNKNOWN}[a-zA-Z]*{_UNKNOWN}", "", text)
    # Beside a number such a macro is styling; elsewhere it is likely a name, as in \ours.
    is_number = _NUMBER_CELL.fullmatch(plain(bare)) and not _NUMBERED_MACRO.fullmatch(plain(source))
    return (bare if is_number else text.replace(_UNKNOWN, "")).strip()


def undefined_styles(source: str) -> list[str]:
    """The unknown macros that stand around scores, where they may mean bold or underlined."""
    names = dict.fromkeys(_AROUND_A_NUMBER.findall(source))
    known = {*_EMPHASIS, *_SIZES, *_SKIPPED, *_SYMBOLS, *_TWO_PARTS, *_SCRIPTS, "ensuremath"}
    unknown = [name for name in names if name not in known and not _BOLD_NAME.fullmatch(name)]
    return [f"\\{name}" for name in unknown if not _unicode(f"\\{name}{{}}")]


@dataclass
class _Converter:
    """Turns LaTeX into text from left to right. ``at`` is how far it has read."""

    source: str
    in_math: bool = False
    depth: int = 0
    at: int = 0
    text: str = ""

    def convert(self) -> str:
        check_limit(self.depth, MOST_NESTING, "levels of nested braces")
        while match := _TOKEN.match(self.source, self.at):
            token, self.at = match[0], match.end()
            if token in ("$", r"\(", r"\)"):
                self.in_math = not self.in_math
            elif token.startswith("\\"):
                self.text += self._macro(token[1:].removesuffix("*"))
            else:
                self.text += self._character(token)
        return self.text

    def _inner(self, source: str, *, in_math: bool = False) -> str:
        return _Converter(source, in_math or self.in_math, self.depth + 1).convert()

    def _argument(self, *, in_math: bool = False) -> str:
        argument, self.at = argument_at(self.source, self.at)
        return self._inner(argument, in_math=in_math)

    def _character(self, token: str) -> str:
        if token == "{":
            is_small = self.source[self.at :].lstrip("$ \\").startswith(tuple(_SIZES))
            self.at -= 1
            return _set_off(self.text, self._argument()) if is_small else self._argument()
        if token in ("^", "_") and (self.in_math or self.source.startswith("{", self.at)):
            return _script(token, self._argument())
        return _LIGATURES.get(token, _SPACE_IN_NUMBER.sub("", token) if self.in_math else token)

    def _macro(self, name: str) -> str:
        if name in _SYMBOLS:
            self.at += name.startswith("text") and self.source.startswith(" ", self.at)
            return _SYMBOLS[name]
        if name in _EMPHASIS:
            is_slashed = _SLASHED_GROUP.match(self.source, self.at)
            return emphasised(self._argument() if is_slashed else "", _EMPHASIS[name])
        if name in _SIZES:
            rest, self.at = self.source[self.at :], len(self.source)
            return _set_off(self.text, self._inner(rest))
        if name in _SCRIPTS:
            return (FOOTNOTE if name == "tnote" else "") + _script(_SCRIPTS[name], self._argument())
        if name == "ensuremath":
            return self._argument(in_math=True)
        if name in _TWO_PARTS:
            self.at = option_at(self.source, self.at)[1]
            return self._argument() + _TWO_PARTS[name] + self._argument()
        if name == "begin":
            environment, at = argument_at(self.source, self.at)
            self.at = _skip(self.source, at, int(environment in _WITH_ONE_ARGUMENT))
            return ""
        if name == "verb" and (quoted := _VERBATIM.match(self.source, self.at)):
            self.at = quoted.end()
            return quoted[2]
        if name == "ding":
            return _DINGS.get(self._argument(), "*")
        if name in ("hskip", "kern") and (length := _SKIP.match(self.source, self.at)):
            self.at = length.end()
            return " "
        if name in _SKIPPED:
            self.at = _skip(self.source, self.at, _SKIPPED[name])
            return ""
        if name in _ACCENTS:
            letter = self._argument()
            return _unicode(f"\\{name}{{{letter}}}") if letter.isalpha() else letter or name
        return _unicode(f"\\{name}{{}}") or self._unknown_macro(name)

    def _unknown_macro(self, name: str) -> str:
        """Its arguments that are text; or else its name, which may be a model's."""
        if _SPACE_NAME.fullmatch(name):
            self.at = option_at(self.source, self.at)[1]
            return ""
        if _OPTION_AND_GROUP.match(self.source, self.at):
            self.at = option_at(self.source, self.at)[1]
        arguments = []
        while self.source.startswith("{", self.at):
            argument, self.at = argument_at(self.source, self.at)
            arguments.append(argument)
        if is_known_model(name) and not re.search(r"\d\.\d", self.source) and any(arguments):
            return " ".join([name, *map(self._inner, arguments)])  # as in \bert{large}
        after = self.source[self.at :].strip()
        texts = [self._inner(argument) for argument in _without_looks(arguments, after)]
        if texts and texts[-1][-1:].isdigit() and re.match(r"\.?\d", after):
            raise InputError("Either number may be the score.")  # as in \shade{0.4}11.5
        are_bounds = len(texts) == 2 and all(re.fullmatch(r"-?[\d.]+", part) for part in texts)
        if are_bounds and plain(self.text)[-1:].isdigit():
            return f" [{', '.join(texts)}]"  # as in 0.5 \ci{0.4}{0.6}
        text = ""
        for part in filter(None, texts):
            is_gain = _GAIN_NAME.fullmatch(name) and plain(self.text + text)[-1:].isdigit()
            text += f" (Δ{part})" if is_gain else _set_off(self.text + text, part)
        if _BOLD_NAME.fullmatch(name) and re.match(r"[-$ ]*\.?\d", text or after):
            return BOLD + text
        return text if any(arguments) or not name.isalpha() else _UNKNOWN + name + _UNKNOWN


def _without_looks(arguments: list[str], after: str) -> list[str]:
    r"""The arguments that are printed: not the first of \mc{2}{c}{Cora} or \shade{45}{11.5}."""
    last = arguments[-1] if len(arguments) > 1 else after
    # A score has as many decimals as its spread, so a whole number before a fraction is none.
    counts_something = re.match(r"[a-zA-Z#*|]|\\text[bis]|\d*\.\d", last) is not None
    if arguments and arguments[0].isdecimal() and counts_something:
        arguments = arguments[1:]
    kept = [argument for argument in arguments if not _LOOK.fullmatch(argument)]
    return kept if kept or after else arguments[-1:]


def _skip(source: str, at: int, arguments: int) -> int:
    for _ in range(max(arguments, 1)):
        for _ in range(2):
            at = option_at(source, at)[1]
        if arguments:
            at = argument_at(source, at)[1]
    return option_at(source, at)[1] if arguments == 2 else at


def _script(sign: str, text: str) -> str:
    return f"{sign}{{{text.strip()}}}" if plain(text) else ""


def _set_off(before: str, text: str) -> str:
    """Digits in another style must not run into the number before them."""
    collides = plain(before)[-1:].isdigit() and re.match(r"\.?\d|[-−] ?\d*\.\d", plain(text))
    return f" ({text.strip()})" if collides else text


@lru_cache(maxsize=1024)
def _unicode(source: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    try:
        text = str(LatexNodes2Text().latex_to_text(source)).strip()
    except Exception:  # pylatexenc fails in many ways on a macro without its arguments
        return ""
    return text if len(text) <= 2 else ""
