"""What a metric's name says: which metric it is, how prose calls it, its direction and range."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from string import digits
from typing import NamedTuple

from compstat.core.validation import Better
from compstat.metrics import catalog
from compstat.metrics.catalog import UNBOUNDED, Range

_LONGEST_NAME = 200
_MOST_WORDS = 6  # in one spelling
_CAMEL_CASE = re.compile(
    r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[a-z]{3})(?=[A-Z]{2})|(?<=[A-Z]{2})(?=[A-Z][a-z]{3})"
    r"|(?<=[a-z])(?=[A-Z]{3})|(?<=[A-Z]{3})(?=s\b)"  # as in "sCRPS" and "RMSEs"
)
# What is counted decides the direction of "epochs to 90% accuracy", and the target does not.
_TO_TARGET = re.compile(
    r"(?i)^\W*(?:time|steps|epochs|episodes|iterations|rounds|samples)[ _-](?:to|until)[ _-]"
    r"(?:\d|reach|target|converge|solve|threshold|goal).*"
)
# Here a metric's name is part of a method's or a setting's: "TimeMixer", "feature map".
_FALSE_FRIENDS = re.compile(
    r"\bTimes(?=[A-Z]\w)|\bTime(?=Mixer|Xer|Net|GPT|LLM|LLaMA|Grad|GAN|VAE|MoE|KAN|DART|CMA|Siam"
    r"|Sformer|Machine|Bridge|Base\b|Filter|Chat|Series|Step|Stamp)"
    r"|CoNLL|\b(?!M[ai]cro|Weighted|Avg|Mean|Train|Test|Val|Dev|Eval)[A-Z][A-Za-z]{2,}Rec\b"
    r"|(?i:(?<![a-z])(?:"
    r"time[ _-]?(?:series|steps?|domain|window|horizon|stamp|frequency|varying|aware)"
    r"|(?:inception|out[ _-]of|[io]n)[ _-]time|inceptiontime"
    r"|test[ _-]time[ _-](?:adapt|augment|train|scal)[a-z]*"
    r"|(?:concept|feature|attention|saliency|depth|heat|organi[sz]ing|diffusion)[ _-](?-i:[Mm]ap)"
    r"|(?:mixed|half|full|single|double|low)[ _-]precision|score[ _-](?:based|matching)"
    r"|term[ _-]memory|memory[ _-](?:bank|network|module)|reward[ _-](?:model|shaping)"
    r"|error[ _-](?:correction|feedback))(?![a-z]))"
)
# Signs that change what a name means, with the words for them.
_SIGNS = (
    (re.compile("@"), " at "),
    (re.compile(r"(?i)(?<=[\w%)]) ?\(?± ?(?:σ|s\.?[de]\.?|sem|std?\.? ?(?:dev\w*\.?)?)\)?$"), ""),
    (
        re.compile(r"(?i)\bneg(?:ative|\.)?[ _-](test|val\w*|train\w*|mean|average)(?=[ _-]log.l)"),
        r"\1 negative",
    ),
    (re.compile(r"(?i)\b(lr|igd)\s*\+"), r"\1 plus"),
    (re.compile(r"(?i)\blr\s*[-−]$"), "lr minus"),
    # Without the stroke, "OE" is as likely an overall error or outlier exposure.
    (re.compile(r"(?i)\bo\s*[/:]\s*e\b"), "observed expected"),
    (re.compile(r"(?i)\be\s*[/:]\s*o\b"), "expected observed"),
    (re.compile(r"(?i)(?<=[a-z]{2})\s*/\s*s(?:ec)?\b"), " per second"),
    (re.compile(r"(?:δ|\bdelta)\W*>\W*1\.25\S*"), "threshold error"),
    (re.compile(r"(?:δ|\bdelta)[\W_]*(?:\d?\W*1\.25\S*|[123]\b(?!\.))"), "threshold accuracy"),
    (re.compile(r"\bFPs\b"), "false positives"),  # not frames per second
    *(
        (
            re.compile(rf"(?i)\b(macro|micro|weighted|pairwise)[ _-]?{word[0]}(?=\W*$)"),
            rf"\1 {word}",
        )
        for word in ("precision", "recall", "f1")
    ),
    # The accuracy and completeness of a surface or a position are distances. But "Acc (m)" and
    # "Acc (mm)" are also MNLI's matched and mismatched sets.
    (
        re.compile(
            r"(?i)\b(?:(?:acc|accuracy)\.? ?[(\[](?:cm|px|deg|°)"
            r"|comp(?:leteness)?\.? ?[(\[](?:[cm]?m|px|deg|°))[)\]]"
        ),
        "distance error",
    ),
    (re.compile(r"(?i)^acc(?:uracy)?\.? ?[(\[]mm[)\]]"), "dist"),
    (re.compile(r"\(? ?[×*] ?1(?:0+(?:\^?\{?[-−]?\d\}?)?|e[-−]?\d)\)?$"), ""),  # "CD (×1e-3)"
    (_TO_TARGET, "steps to target"),
    (_FALSE_FRIENDS, " other "),
    (re.compile(r"^GAP$"), "gap unclear"),  # also the global average precision
)
_HAN = "\u4e00-\u9fff"  # written without spaces, so each character counts as a word
_WORD = re.compile(rf"[{_HAN}#∆]|[^\W_{_HAN}]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_TIME_UNIT = re.compile(r"\s[(\[](?:s|secs?)[)\]]|(?<![^\W_])[mμ]s(?:[)\]]|/|[ _]per[ _])|_ms$")
_SETTINGS = re.compile(r"\(\w+=.*\)$")
_CUTOFF = re.compile(r"(?:at)?#+$|atk$")
# As in "testacc" and "avgranks", but not in "valence", "trainer" or "class".
_JOINED_FILLER = re.compile(
    r"^(?:test|train|valid|val|macro|micro|mean|avg)(?!(?:d?er|ence|ates?)$)"
    r"|(?<=\w{3}[^s])s$|score$|(?<=\w{3})(?:mean|avg)$"
)
_STATEMENT = re.compile(
    r"\b(?:(low|lower|smaller|less|fewer)|high|higher|larger|greater|bigger|more)"
    r"(?:(?: \w+){0,2}? ?(?:is|are|the|means?|indicates?|denotes?|impl(?:y|ies))(?: the| a)?)?"
    r" ?(?:better|preferred|preferable)\b"
)
_FOREIGN_STATEMENT = re.compile(
    r"越(?:([小低少短])|[大高多])(?:[ 则說说表代]\w{0,8})?越[好优優佳]"
    r"|(?:(小さ|低|少な)|大き|高)い(?:ほど|方が|ほうが)(?:良|よ|優)"
    r"|(?:(낮|작|적)을|높을|클)수록 ?(?:좋|우수)"
    r"|\b(?:(menor|menos|más bajo|mais baixo|kleiner|niedriger|weniger|plus bas|plus petit|minore"
    r"|più basso|меньше|ниже)|mayor|maior|más alto|mais alto|höher|größer|plus haut|plus grand"
    r"|più alto|maggiore|больше|выше)(?: \w+){0,2} "
    r"(?:mejor|melhor|besser|meilleur|mieux|meglio|migliore|лучше)"
)
_ONE_MINUS = re.compile(r"\s*(?:1|100)\s*[-−–]\s*(?=[^\W\d])")
# A change in a metric, or its spread, has neither its range nor, for certain, its direction.
_DERIVED = re.compile(
    r"[δ∆]|\b(?:delta|drop|reduction|decrease|increase|degradation|gap|diff|difference|change"
    r"|saved|savings?|gain|improvement|inverse|free|no|std|sd|stderr|variance)\b"
)
# These make something else of a loss just before them: "memory efficiency", "loss recovered".
_OTHER_HEADS = {
    *("efficiency", "effectiveness", "recovered", "detected", "covered", "coverage", "compression"),
}

# Words around a metric's name that leave it the same metric.
_CONTEXT = {
    *("test", "testing", "train", "training", "val", "valid", "validation", "dev", "eval", "oob"),
    *("cv", "best", "final", "macro", "micro", "weighted"),
}
_AVERAGES = {"mean", "avg", "ave", "average", "macro", "weighted"}
# These keep the direction, but are other metrics.
_STATISTICS = {
    *("median", "min", "max", "total", "peak", "p50", "p90", "p95", "p99", "worst", "global"),
    "overall",
}
_FILLERS = {
    *_CONTEXT,
    *_AVERAGES,
    *("score", "metric", "metrics", "none", "classif", "regr", *"平均测试验证集值"),
}
_UNITS = {
    *("percent", "percentage", "pct", "s", "ms", "μs", "db", "gb", "mb", "mm", "cm", "px", "deg"),
    *("kcal", "mol", "ev", "mev", "nats"),
}
# Further words that may stand in a heading that is nothing but a metric's name.
_QUALIFIERS = {
    *_FILLERS,
    *_UNITS,
    *("balanced", "top", "neg", "log", "root", "squared", "absolute", "rate", "sec", "f", "g"),
    *("r", "l", "fit", "predict", "inference", "classification", "of", "at", "in", "under"),
    *("area", "curve", "measure", "total", "pr", "median", "overall", "max", "min", "per"),
    *("rel", "relative", "abs", "norm", "normalized", "normalised", "scaled", "n", "m", "w", "k"),
    *("box", "bbox", "mask", "segm", "pixel", "class", "word", "char", "token", "pa", "2d", "3d"),
    *("angular", "rotation", "translation", "reconstruction", "prediction", "episode", "episodic"),
    *("cumulative", "worst", "geom", "geometric", "harmonic", "corpus", "sentence", "entity"),
    *("span", "frame", "event", "point", "image", "instance", "sample", "level", "wise", "bev"),
    *("pairwise", "labeled", "unlabeled", "strict", "last", "peak", "p50", "p90", "p95", "p99"),
    *("hours", "minutes", "medio", "media", "promedio", "moyen", "moyenne", "mittlerer"),
    *("средняя", "среднее", *"绝对相方根最佳训练"),
}
_TWO_CLASS = re.compile(r"\b(sens?(itivity)?|spec?(ificity)?|[pn]pv|[tf][pn]r|positive|negative)\b")

_AVERAGE_LABELS = {"macro": "macro-averaged", "micro": "micro-averaged", "weighted": "weighted"}
_SETTING_LABELS = {
    "beta": "with β = {}",
    "n": "truncated at n = {}",
    "min_fpr": "from FPR {}",
    "max_fpr": "up to FPR {}",
    "positive": 'of class "{}"',
    "threshold": "at threshold {}",
    "sensitivity": "at sensitivity {}",
    "specificity": "at specificity {}",
}


@dataclass(frozen=True, kw_only=True)
class MetricInfo:
    """What the name of a metric says, without a look at any values."""

    name: str  # as written
    canonical: str | None = None  # its row in the catalog, if the whole name is a known metric's
    better: Better | None = None  # None if the name does not say
    ideal: float | None = None  # the best value, of a metric that has no direction
    range: Range = UNBOUNDED  # with shares from 0 to 1
    stated: bool = False  # the direction is spelled out, by an arrow or in words
    contrary: bool = False  # and is not the usual one of that metric
    vague: bool = False  # a word for many metrics, such as "error", whose range is only usual
    ambiguous: bool = False  # a short name with other meanings, such as "MR"
    percent: bool = False  # the name says that the values are percentages
    averaged: bool = False  # over classes or runs, so not the score of one confusion matrix
    two_class: bool = False  # a name used for a positive and a negative class
    context: str = ""  # what else the name says: "macro", "validation"

    @property
    def label(self) -> str:
        """The name in prose: ``"ROC AUC"`` for ``"roc_auc"``. An unknown one stays as written."""
        return _label(self.name)


class _Entry(NamedTuple):
    canonical: str
    spelling: str
    better: Better | None
    range: Range
    only_alone: bool  # the catalog's "!"
    is_ordinary: bool  # its "?"

    @property
    def is_ambiguous(self) -> bool:
        return self.only_alone and self.is_ordinary


class _Mention(NamedTuple):
    entry: _Entry
    start: int
    stop: int


@lru_cache(maxsize=4096)
def metric_info(name: str) -> MetricInfo:
    """Read a metric's name, in any case or joining and with prefixes such as ``test_``."""
    text = _SETTINGS.sub("", name.strip()[:_LONGEST_NAME])
    words = _STATEMENT.sub("", " ".join(_words(text))).split()
    info = MetricInfo(
        name=name,
        percent="%" in text or "percent" in words,
        averaged=not _AVERAGES.isdisjoint(words),
        two_class=bool(_TWO_CLASS.search(" ".join(words))),
        context=" ".join(sorted(_CONTEXT.intersection(words))),
    )
    minus = _ONE_MINUS.match(text)
    if minus and (not minus[0].endswith("1-") or _whole_name(words[1:])):  # not "1-shot accuracy"
        inner = _whole_name(words[1:])
        may_be_step = (
            inner and inner.canonical in ("mse", "rmse", "mae") and minus[0].endswith("1-")
        )  # as "1-RMSE"
        info = replace(
            info, better=None if may_be_step else opposite(_direction_of_words(words[1:]))
        )
    elif entry := _whole_name(words):
        info = replace(
            info,
            canonical=entry.canonical,
            better=entry.better,
            ideal=catalog.IDEALS.get(entry.canonical),
            range=UNBOUNDED if entry.is_ambiguous else entry.range,
            vague=entry.spelling in catalog.VAGUE,
            ambiguous=entry.is_ambiguous,
        )
    elif negated := _negated(words):
        info = replace(info, better=negated[0], range=negated[1])
    else:
        info = replace(info, better=_direction_of_words(words) or _direction_of_unit(text, words))
    stated = stated_direction(text)
    if not stated or info.ideal is not None:
        return info
    is_sure = bool(info.canonical) and not info.ambiguous
    contrary = is_sure and info.better == opposite(stated)
    return replace(info, better=stated, stated=True, contrary=contrary)


@lru_cache(maxsize=4096)
def canonical_name(spelling: str) -> str | None:
    """The canonical name for an exact spelling, without prefixes, cut-offs or percentages."""
    entry = _entries().get("".join(_words(spelling)))
    return entry.canonical if entry and "percent" not in entry.spelling.split() else None


def may_be_share(name: str, better: Better) -> bool:
    """Whether a metric, known or not, may be a share. Of those that fall, only errors are."""
    name = name.lower()
    if any(word in name for word in catalog.NO_SHARES):
        return False
    return better == "higher" or "err" in name


def spellings_of(canonical: Iterable[str]) -> list[str]:
    """The spellings of those metrics, as code would write them."""
    wanted = set(canonical)
    written = ("_".join(_words(entry.spelling)) for entry in _entries().values())
    return [name for name in written if "#" not in name and canonical_name(name) in wanted]


def stated_direction(text: str) -> Better | None:
    """The one direction that a heading or caption states, by an arrow or "less is better"."""
    spaced = " ".join(re.findall(r"[^\W_]+", text.lower()))
    stated: set[Better] = {
        "lower" if any(found.groups()) else "higher"
        for pattern in (_STATEMENT, _FOREIGN_STATEMENT)
        for found in pattern.finditer(spaced)
    }
    if re.search("[↓⬇⇓▼]", text):
        stated.add("lower")
    if re.search("[↑⬆⇑▲]", text):
        stated.add("higher")
    return stated.pop() if len(stated) == 1 else None


def sense_of(better: Better | None, ideal: float | None = None) -> str:
    """``"higher is better"`` or ``"closer to 1 is better"``; empty if neither is known."""
    if ideal is not None:
        return f"closer to {ideal:g} is better"
    return f"{better} is better" if better else ""


def opposite(better: Better | None) -> Better | None:
    """The other direction."""
    if better is None:
        return None
    return "lower" if better == "higher" else "higher"


@lru_cache(maxsize=4096)
def mentions_metric(name: str) -> bool:
    """Whether a name has a metric's name in it, as "weighted hinge loss" has."""
    words = _words(name[:_LONGEST_NAME])
    return "score" in words or bool(_telling_mentions(words)) or _is_run_together(words)


def is_metric(name: str) -> bool:
    """Whether a name is a metric's and nothing more, as "test loss" is."""
    if not mentions_metric(name):
        return False
    words = _STATEMENT.sub("", " ".join(_words(name[:_LONGEST_NAME]))).split()
    covered = {i for m in _telling_mentions(words) for i in range(m.start, m.stop)}
    others = (word for i, word in enumerate(words) if i not in covered)
    return _is_run_together(words) or all(word in _QUALIFIERS or word.isdigit() for word in others)


def is_derived(name: str) -> bool:
    """Whether a name is that of a change in something, or of its spread."""
    return _DERIVED.search(" ".join(_words(name[:_LONGEST_NAME]))) is not None


def metrics_in_prose(phrase: str) -> list[tuple[str, str, str]]:
    """Each metric that a phrase plainly names, between the words before it and the word after."""
    words = _words(phrase)
    return [
        (" ".join(words[:start]), " ".join(words[start:stop]), "".join(words[stop : stop + 1]))
        for entry, start, stop in _telling_mentions(words)
        if not entry.only_alone
    ]


def _words(name: str) -> list[str]:
    """The words of a name in lower case, with the signs that matter spelled out."""
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", name))
    for sign, words in _SIGNS:
        text = sign.sub(words, text)
    return _WORD.findall(_CAMEL_CASE.sub(" ", text).casefold())


@cache
def _entries() -> dict[str, _Entry]:
    """The catalog, by each spelling's words run together."""
    return {
        "".join(_words(marked)): _Entry(
            canonical, marked.rstrip("!?"), better, limits, "!" in marked, "?" in marked
        )
        for better, limits, group in catalog.GROUPS
        for canonical, spellings in group.items()
        for marked in spellings.split(", ")
    }


@cache
def _beginnings() -> frozenset[str]:
    """Whatever a spelling can start with, so that most words need only one look."""
    return frozenset(key[:n] for key in _entries() for n in range(1, len(key) + 1))


def _look_up(words: list[str]) -> _Entry | None:
    """The entry that the words spell, perhaps with a cut-off as in "recall@10"."""
    entries, key = _entries(), "".join(words)
    if key in entries:
        return entries[key]
    key = re.sub(r"\d+", "#", key)
    if key in entries:
        return entries[key]
    entry = entries.get(_CUTOFF.sub("", key))
    if entry is None or entry.canonical == "accuracy":
        return entry
    if entry.is_ambiguous and not key.endswith(("at#", "atk")):
        return None  # "CD4" is no Chamfer distance
    return entry._replace(canonical=f"{entry.canonical}_at_k")


def _whole_name(words: list[str]) -> _Entry | None:
    """The entry that is left when filler words are taken off either end, the fewest first."""
    bare = [i for i, word in enumerate(words) if not _is_filler(word)]
    if not bare:
        return None
    for start in range(bare[0] + 1):
        for stop in range(len(words), bare[-1], -1):
            if entry := _look_up(words[start:stop]):
                return entry
    return _entries().get(_JOINED_FILLER.sub("", "".join(words)))


def _is_run_together(words: list[str]) -> bool:
    """Whether the one word is like "MacroF1" or "testacc"."""
    entry = _whole_name(words) if len(words) == 1 and not words[0].endswith("s") else None
    return entry is not None and not entry.is_ordinary


def _is_filler(word: str) -> bool:
    return word in _FILLERS or word in _UNITS or re.fullmatch(r"split\d+", word) is not None


def _negated(words: list[str]) -> tuple[Better | None, Range] | None:
    """The direction and range of a name such as scikit-learn's ``neg_log_loss`` or ``d2_*``."""
    first = next((i for i, word in enumerate(words) if not _is_filler(word)), None)
    if first is None or words[first] not in ("neg", "negative", "negated", "d2"):
        return None
    if words[first] == "d2":
        return "higher", catalog.AT_MOST_ONE
    rest = words[first + 1 :]
    inner = _direction_of_words(rest)
    if inner == "higher" or (inner is None and words[first] != "neg"):
        return None, UNBOUNDED  # "negative recall" may be the recall of the negative class
    entry = _whole_name(rest)
    return "higher", (-entry.range[1], 0.0 - entry.range[0]) if entry else UNBOUNDED


def _mentions(words: list[str]) -> list[_Mention]:
    """The metrics named among the words, the longest spelling first."""
    found, start = [], 0
    while start < len(words):
        longest = _MOST_WORDS if words[start].rstrip(digits) in _beginnings() else 1
        for stop in range(min(start + longest, len(words)), start, -1):
            if entry := _look_up(words[start:stop]):
                found.append(_Mention(entry, start, stop))
                start = stop - 1
                break
        start += 1
    return found


def _telling_mentions(words: list[str]) -> list[_Mention]:
    return [m for m in _mentions(words) if not m.entry.is_ordinary]


def _direction_of_words(words: list[str]) -> Better | None:
    """The direction of a longer name, from the metrics that it mentions."""
    if entry := _whole_name(words) or _whole_name([w for w in words if w not in _STATISTICS]):
        return entry.better
    if "at" in words and (entry := _whole_name(words[: words.index("at")])):  # "TPR at 1% FPR"
        return None if _DERIVED.search(" ".join(words)) else entry.better
    found = [m for m in _mentions(words) if not m.entry.only_alone]
    covered = {i for m in found for i in range(m.start, m.stop)}
    if not found or _DERIVED.search(" ".join(w for i, w in enumerate(words) if i not in covered)):
        return None
    if found[-1].entry.better == "lower" and _OTHER_HEADS.intersection(words[found[-1].stop :][:1]):
        return None
    if len({m.entry.better for m in found}) == 1:
        return found[0].entry.better
    # "Dice loss" is a loss and "AUC rank" a rank, but "accuracy for error" is unclear.
    before, last = found[-2:]
    is_head = last.entry.spelling.startswith(("loss", "err", "rank", "skill"))
    return last.entry.better if is_head and before.stop == last.start else None


def _direction_of_unit(name: str, words: list[str]) -> Better | None:
    """Whatever is measured in seconds, as "Train (s)" is, is a time."""
    is_time = _TIME_UNIT.search(unicodedata.normalize("NFKC", name))
    return "lower" if is_time and not _DERIVED.search(" ".join(words)) else None


def _label(name: str) -> str:
    stem, _, listed = name.partition("(")
    parts = re.split(r", (?=\w+=)", listed.removesuffix(")")) if listed else []
    given = {key: value for key, _, value in (part.partition("=") for part in parts)}
    if not re.fullmatch(r"[a-z\d_]+", stem) or not given.keys() <= _SETTING_LABELS.keys():
        return name
    words, before, after = stem.split("_"), [], []
    if len(words) > 1 and words[-1] in _AVERAGE_LABELS:
        before.append(_AVERAGE_LABELS[words.pop()])
    if len(words) > 1 and words[0] == "neg" and "".join(words) not in _entries():
        before.append("negative")
        words = words[1:]
    if len(words) > 1 and words[-1] == "score" and "".join(words) not in _entries():
        after.append(words.pop())
    entry = _entries().get("".join(words))
    if entry is None:
        return name
    after += [form.format(given[key]) for key, form in _SETTING_LABELS.items() if key in given]
    label = " ".join([*before, catalog.LABELS.get("_".join(words), entry.spelling), *after])
    return label.replace("index score", "index")
