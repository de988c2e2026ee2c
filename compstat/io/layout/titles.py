"""What the title of a table says about its metric."""

import re

from compstat.core.errors import Note
from compstat.core.validation import Better
from compstat.io import vocabulary as words
from compstat.io.cells.table import Table
from compstat.metrics.info import is_metric, mentions_metric, metric_info, stated_direction

_TABLE_NUMBER = re.compile(r"^tab(?:le|\.) ?(?:[\w.]{1,6} ?[:.-]?|:) ", re.IGNORECASE)
_LAST_BRACKET = re.compile(r"\(([^()]+)\)$")
_ONE_DATASET = re.compile(
    r"\bon (?:the )?((?:[\w.-]+ ){1,3}?)(?:(?:test|val\w*|dev) )?(?:data ?set|set|corpus)\b"
)
_HOW_TRAINED = re.compile(r"(?i)\b(?:with|using|(?:pre-?)?train\w*|against|versus|vs|from|by|to)\b")
_SEVERAL_DATASETS = re.compile(
    r"(?i)\b(?:data ?sets|benchmarks|tasks|corpora|domains|scenes|classes|categories|languages"
    r"|subjects|games|functions|sequences)\b"
)
_NO_METRIC = re.compile(r"(?i)\b(?:standard|std\.?) errors?")
_LONGEST_TITLE = 500
_AFTER_A_METRIC = {
    *("of", "on", "for", "in", "over", "across", "by", "per", "with", "obtained", "results"),
    *("rate", "rates", "values", "scores", "comparison", "quality", "indicator", "metric"),
    *("±", "↓", "↑"),
}


def read_title(table: Table) -> tuple[str | None, Better | None]:
    """The metric that a title or corner cell starts with, and the direction that it states.

    "Test error (%) of six models" names a metric. One further in may be about something else,
    such as the loss that was trained on, and has to pass more checks.
    """
    corner = "" if table.columns[0].is_stub else table.columns[0].name
    lists_losses = corner.lower() == "loss" and any(map(words.is_loss, table.columns[0].distinct))
    title = corner if is_metric(corner) and not lists_losses else _TABLE_NUMBER.sub("", table.title)
    title = re.sub(r"(?i)^(?:a )?comparisons? of (?:the )?", "", title)
    opening = re.split(r"[,:;(]|\.(?:\s|$)", title)[0].split()
    lengths = [
        n
        for n in range(1, min(len(opening), 6) + 1)
        if is_metric(" ".join(opening[:n]))
        and mentions_metric(opening[n - 1])
        and (n == len(opening) or opening[n].lower() in _AFTER_A_METRIC)
    ]
    name = " ".join(opening[: max(lengths, default=0)]) or _metric_within(title)
    if not _metrics_in(title):
        name = name or _metric_within(table.lead_in)
    direction = _caption_direction(title) or _caption_direction(table.lead_in)
    return (name if metric_info(name).better else None), direction


def _metric_within(title: str) -> str:
    """The one metric that a first sentence names, as in "Median of the IGD on six problems"."""
    sentence = _HOW_TRAINED.split(_first_sentence(title))[0]
    named = _metrics_in(sentence)
    name = named[0] if len(named) == 1 else ""
    info = metric_info(name)
    is_sure = info.canonical and not words.is_cost(name) and not name.lower().startswith("loss")
    # "MAE pre-training" is a method. Only errors are looked for: higher is assumed anyway.
    after = sentence.partition(name)[2].lower().split()[:1] if is_sure else []
    stands_alone = all(
        word in _AFTER_A_METRIC or not re.match(r"/?[^\W\d]", word) for word in after
    )
    return name if is_sure and stands_alone and info.better == "lower" else ""


def _caption_direction(title: str) -> Better | None:
    """An arrow counts only by itself in brackets; elsewhere it may mark a gain."""
    return stated_direction(re.sub(r"(?<!\()[↑↓▲▼⇑⇓]", "", title))


def shared_arrow(names: list[str]) -> Better | None:
    """The direction of an arrow that stands beside every one of the names."""
    arrows = set(map(stated_direction, names))
    return arrows.pop() if len(arrows) == 1 else None


def contrary_datasets(names: list[str]) -> list[Note]:
    """A warning if names such as "MMLU (EM)" and "Pile (BPB)" have metrics that point both ways."""
    metrics = {name: found[1] for name in names[:200] if (found := _LAST_BRACKET.search(name))}
    ways = {metric_info(metric).better: name for name, metric in metrics.items()}
    if "lower" not in ways or "higher" not in ways:
        return []
    message = (
        f'Lower is better on "{ways["lower"]}" and higher on "{ways["higher"]}", but they were '
        "read as datasets with one metric."
    )
    advice = f'Leave out those that point the other way: roles={{"{ways["lower"]}": "ignore"}}.'
    return [Note("contrary-datasets", "warning", message, advice)]


def names_one_dataset(title: str, names: list[str]) -> bool:
    """Whether a caption says which dataset the table is on, and that is none of these names."""
    datasets = _ONE_DATASET.findall(title)
    datasets += [name for name in re.findall(r"\bon (\S+)", title) if words.is_known_dataset(name)]
    is_one = len({name.split()[0].rstrip(".,:") for name in datasets}) == 1
    is_listed = any(name in title for name in names if len(name) > 3)
    return is_one and not (is_listed or speaks_of_datasets(title, names))


def speaks_of_datasets(title: str, names: list[str]) -> bool:
    """Whether a caption has several datasets in mind, or just one metric that is none of these."""
    metrics = _metrics_in(_first_sentence(title.lstrip(". ")))
    has_one_metric = len(metrics) == 1 and not any(metrics[0] in name for name in names)
    is_listed = any(re.search(rf"\bon (?:the )?{re.escape(name)}", title) for name in names[:20])
    return has_one_metric or is_listed or _SEVERAL_DATASETS.search(title) is not None


def _first_sentence(text: str) -> str:
    return re.split(r"\.(?:\s|$)", text[:_LONGEST_TITLE])[0]


def _metrics_in(text: str) -> list[str]:
    words_in = re.findall(r"[\w@+-]+", _NO_METRIC.sub("", text[:_LONGEST_TITLE]))
    return list(dict.fromkeys(filter(is_metric, words_in)))


def defines_metric(title: str, name: str) -> bool:
    """Whether a caption explains a name as a metric's: "line accuracy (LA)", "LA is ..."."""
    if name not in title:
        return False
    short = re.escape(name)
    before = re.findall(rf"(\S+) \({short}\)", title)
    after = re.findall(
        rf"\b{short}(?: is| denotes| means| stands for| refers to|:) ((?:\w+ ?){{1,4}})", title
    )
    return any(map(mentions_metric, before + after))
