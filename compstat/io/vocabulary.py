"""What the names in a table say about its rows and columns."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from string import digits

from compstat.core.scores import SPLIT_KEYS
from compstat.io import known_names
from compstat.metrics.info import is_metric, mentions_metric, metric_info, metrics_in_prose

_LONGEST_NAME = 200
_SAMPLED_NAMES = 200
_MOST_SUMMARY_WORDS = 8
# Where two columns claim one role, the earlier word wins: a method is applied to a classifier.
_ROLE_WORDS = {
    "dataset": "dataset|data set|data|task|problem|benchmark|corpus|database|db|ds|environment|env"
    "|game|subject|function|instance|datensatz|instância|instancia|датасет|数据集|任务"
    "|jeu de données|conjunto de datos|base de datos|conjunto de dados|base de dados|problema"
    "|función|função|набор данных|задача|データセット|데이터셋|資料集",
    "model": "model|method|algorithm|algo|alg|approach|system|technique|wflow|workflow"
    "|learner|estimator|scheme"
    "|pipeline|solver|agent|framework|classifier|clf|regressor|architecture|network"
    "|modell|methode|modelo|modello|modèle|méthode|método|metodo|algoritmo|algorithmus|модель"
    "|algorithme|verfahren|clasificador|classificador|metoda|yöntem|mô hình"
    "|метод|алгоритм|模型|模型名称|方法|算法|手法|モデル|모델",
    "metric": "metric|measure|criterion|scorer|scoring|indicator|quality indicator|metrik|指标"
    "|métrica|metrica|métrique|метрика|지표",
    "repeat": "repeat|repetition|rep|replicate|replication|run|iteration|iter|trial|round"
    "|execution",
    "half": "half",
    "fold": "fold|cv fold|outer fold|kfold|k fold|split|cv split|resample|partition|cv",
    "seed": "seed|random seed|random state|rng|rng seed",
    "n_train": "n train|train size|training size|num train",
    "n_test": "n test|test size|num test",
}
_HINTS = {
    "model": "optimizer|optimiser|tool|toolkit|library|strategy|variant|baseline|policy|heuristic"
    "|submission|team|engine|forecaster|detector|experiment|stage|paper",
    "dataset": "domain|scene|series|language|city|category|func|graph|sequence|station|ticker"
    "|suite|class|scenario|site|target|lang|(?:test|eval\\w*) set|testset",
}
_ROLES = {
    word: (role, rank)
    for role, words in _ROLE_WORDS.items()
    for rank, word in enumerate(words.split("|"))
}
_AFFIXES = re.compile(r"^(?:params?|config|tags?|key) | (?:name|id|no|nr|number|num|index|idx)$")
_COUNTER = re.compile(r"|unnamed \d+(?: level \d+)?|index|idx|id|no|nr|row|s no|level \d|x|x1")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]|ID)")
_UNIT = r"(?: (?:in )?(?:[kmbgt]|[kmg]b|m?s|sec|min|h|hrs?|millions?|billions?))*"
_MODEL_SIZE = re.compile(
    rf"(?:\w+ ){{0,3}}(?:param(?:eter)?s|para?m?|par[aá]m[eè]tr\w+|параметр\w+"
    rf"|(?:param|parameter|model) (?:count|size)){_UNIT}"
    r"|(?:checkpoint|ckpt|storage|disk)(?: size)? [kmg]b"
    r"|(?:\w+ )?(?:模型)?(?:参数量?|大小)(?: \w+)?"
)
_DESCRIPTION = re.compile(
    r"(?:(?:n|no|nr|num|number)(?: of)? )?(?:instances?|inst|features?|feat|attributes?|attrs?"
    r"|atts?|class(?:es)?|rows|nodes|edges|variables|obs|observations|datasets|runs|folds|seeds)"
    r"|n|year|venue|date|timestamp|notes?|comments?|remarks?|descriptions?"
    r"|.+ (?:file|path)|url|link|ref(?:erence)?s?|source|ir|imbalance"
    r"|trainable|(?:w |avg )?bits|sparsity|horizon|res|reso|input|crop|arch|hom(?:ophily)?(?: .+)?"
    r"|(?:is|has) \D.*|[εϵηλ]|epsilon"
    r"|(?:.+ )?(?:id|size|len|length|ratio|count|samples|examples|tokens|dim(?:ension)?s?"
    rf"|resolution|gpus|frames|version){_UNIT}"
)
_COUNT = re.compile(r"(?:n|num|number of) (?!to |grams?\b)\D.*")
# Words that speak against a column of scores, wherever they stand in its header.
_TELLING_WORDS = {
    "description": r"\w*params?|sizes?|dims?|len|length|count|total|rows|samples|tokens|words|bytes"
    r"|ids?|idx|index|version|year|support|train|selected|vocab\w*|capacity|nodes|edges|runs|trials",
    "setting": r"thr|thresh|threshold|lr|steps?|epochs?|iters?|iterations?|layers?|heads"
    r"|depth|batch|window|stride|context|budget|seed|patience|weight|decay|clip|dropout|hidden|units"
    r"|mode|trees|estimators|neighbou?rs|population|generations|level|interval|horizon\w?|scale"
    r"|temp|alpha|beta|gamma|lambda|tau|eps|[αβγλτηεϵ]| [kq]$",
    "cost": r"\w*time|secs?|seconds|ms|minutes|hours|latency|speed|rtfx?|fps|\w*flops?|\w*macc?s?"
    r"|mem|memory|ram|usage|[kmg]b|cost|price|usd|cpu|gpu|dur|fes|nfes?|evals|evalua\w+s|calls",
    "optimum": r"[oó]ptim(?:um|al|[ao]s?)|^opt$|bks|best known|literature|ideal|lb|ub",
    "spread": r"ci|\d\d ?ci|ci ?\d\d|iqr|sd|std|sem|var|margin|lower|upper",
    "gain": r"vs|diff|delta|[δ∆]\w*|impro?v\w*|impv|gains?|change|rel|ratio|pts|pp|gap to|effect"
    r"|compared|(?:to|over) baseline"
    r"|reco?[uv]p?er\w+|retention|wilcoxon|t ?test",
}
_TELLING = {kind: re.compile(rf"\b(?:{words})\b") for kind, words in _TELLING_WORDS.items()}
_COST = re.compile(
    r"(?:(?:train|training|test|testing|inference|infer|run|running|fit|predict|cpu|gpu|peak|wall"
    r"|total|avg|average|mean|rel|comp|computation|execution|decoding|t) )*"
    r"(?:time|runtime|duration|seconds|minutes|latency|cost usd|price|speed|speedup"
    r"|throughput|[fq]ps|mem|memory|ram|vram|infer|multi? adds|t (?:s|se[cg]|ms)"
    r"|speed up(?: .+)?|(?:im|imgs?|tok) (?:s|sec)"
    r"|(?:tiempo|temp[os]|время)(?: \w+){0,2}|(?:lauf)?zeit|\w{0,4}(?:耗时|时间|速度|延迟|显存)"
    rf"|[kmgt]?(?:flop|mac|madd)s?|gpu (?:h|hrs?|hours?|days?)){_UNIT}"
    r"(?: (?:per )?(?:epoch|iter|step|batch|gpu|img|image|sample|query|frame))?"
)
_SETTING = re.compile(
    r"(?:.+ )?(?:settings?|config(?:uration)?|variant|backbone|optimi[sz]er|lr|learning rates?"
    r"|batch size|epochs?|steps?|depth|layers|dropout|weight decay|momentum|hidden|activation"
    r"|condition|preprocessing|(?<!\d )(?<!zero )(?<!few )(?<!one )shots?"
    r"|noise|threshold|status|state|section|alpha|beta|gamma|lambda|temperature"
    r"|pre ?train(?:ed|ing)?(?: (?:data(?:set)?|model|weights|on))?|sch(?:e?d|edule)"
    r"|(?:extra|external|additional) (?:\w+ )?data|hyper ?par(?:am(?:eter)?s?)?)"
    r"|(?:params?|base) .+|lr decay"
)
_OVER_SETTINGS = re.compile(r"hyper ?param(?:eter)?s|.+ (?:information|info|statistics|weights)")
_CONDITION = re.compile(r"(?i)\b\d+[- ]?(?:shots?|labels|min)\b|^1/\d+\b|^[\d.]+ ?%")
# Metrics are coined freely, but mostly after a few patterns: "H@10", "R-L", "flag rate", "准确率".
_LIKE_A_METRIC = re.compile(
    r"@ ?(?:[\dk]|[A-Z]_?\d)|^(?:R|N|Rel)M[A-Z]{1,3}E$"
    r"|^(?:[PRF]|[TF][PN]|S[nep]|R-?[12L]|B-?[1-4])$|[率值度差]$|\((?:dB|[cm]m|°)\)"
    r"|(?i:(?:rate|gap|index|coverage|agreement|similarity|consistency|diversity|quality)(?:\W|$))"
)
_LOSS = re.compile(
    r"\b(?:loss|triplet|focal|softmax|contrastive|hinge|\w+face|b?ce|l[12]?|dice|mse)\b"
)
_OWN_METHOD = re.compile(r"(?i)\bours?\b|proposed")
_VARIANT = re.compile(r"(?i)^\+ ?[^\W\d]|^w/|^with(?:out)? ")
_VALUE = re.compile(
    r"(?:metric |indicator )?values?|val|results?|estimate|performance|mean|avg|average"
)
_MEAN = (
    r"(?:mean|average[sd]?|avg|ave|aver|overall"
    r"|mittelwert|durchschnitt|moyenne|promedio|среднее|平均[值分]?|总分|m[eé]dia|ortalama|평균)"
)
_SPREAD = (
    r"(?:sd|std|stdev|stddev|st ?dev|std dev|s d|standard (?:deviation|error)"
    r"|σ|se|sem|std ?err(?:or)?|desv(?:iaci[oó]n|io)?(?: (?:t[ií]pica|est[aá]ndar|padr[aã]o))?)"
)
_STATISTICS = {
    "bound": r"(?:ci ?)?(?:low|lower|lo|high|upper|hi)(?: bound| limit)?"
    r"|[lu](?:b|c[il])|q ?0?25|q ?975",
    "mean": _MEAN,
    "other": r"min|max|median|best|worst|iqr|q[13]|(?:1st|3rd) qu|25|50|75|var|variance|range",
}
_GAIN = (
    r"(?!.*(?:information|info|entropy|cumulative) gain)"
    r"(?!(?:our|re) imp\b)"  # an implementation
    r"(?:.+ )?(?:improvements?|improve?|impro?|imp|impv|relaimpr|gains?)(?: .*)?|vs .+"
    r"|(?:\w+ )?(?:diff(?:erence)?|delta|decrease|increase|change|δ)|.+ (?:drop|reduction)"
    r"|(?:δ|delta) ?[^\d ].*|diff .+|提升|.+ gap to .+|compared (?:to|with) .+"
)
_TALLY = re.compile(r"[+≈~=−–-](?: ?[/|] ?[+≈~=−–-]){2}")  # as in "+/≈/−"
_ONE_TALLY = re.compile(r"[+≈~=−↔⟷]")
_SUMMARIES = {
    "gain": _GAIN,
    "mean-rank": rf"{_MEAN} (?:\w+ )?rank(?:s|ing)?|rank(?:s|ing)? {_MEAN}|friedman rank(?:s|ing)?"
    r"|avgrank|meanrank|平均(?:秩|排名)",
    "rank": r"(?:final )?rank(?:s|ing)?|position|place",
    "wins": r"(?:(?:no|num|number|total|n)(?: of)? )?(?:wins?|times best|best counts?|1st counts?)"
    r"|w ?[tdl] ?[ldt](?: .*)?|b ?[se] ?w|wins? (?:ties?|draws?|loss(?:es)?)\b.*",
    "mean": rf"(?:(?:overall|arithmetic|total|grand) )?{_MEAN}"
    rf"(?: (?:values?|results?|all|{_SPREAD}))?",
    "median": r"median",
    "sd": _SPREAD,
    "other": rf"(?:grand |sub ?)?totals?|总计|合计|sum|all"
    r"|min(?:imum)?|max(?:imum)?|best|worst|ties?|losses"
    r"|winner|(?:friedman|wilcoxon|mcnemar|t test)(?: .*)?"
    r"|variance|iqr|(?:1st|3rd) qu(?:artile)?|hm|p|p val(?:ue)?s?(?: .*)?|pvalue|geo ?mean"
    r"|(?:geometric|harmonic|weighted) mean|iqm"
    rf"|rank sums?|rsum|sum of ranks|median rank|{_MEAN} .+|significance|ci(?: .*)?|\d\d ci",
}
_SUMMARY_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _SUMMARIES.items()}
_VERDICT = re.compile(
    r"\bp ?val|\bimpro?v|impr\b|\bdiff(?:erence)?$|^δ(?! ?\d)|significance|\bci\b|winner"
    r"|^(?:wilcoxon|mcnemar|t test)\b"
)
_SPLIT_PART = re.compile(
    r"(fold|split|cv|repeat|repetition|rep|run|trial|iteration|iter|resample|bootstrap|seed|half)"
    r" ?([0-9]{1,18}) ?"
)
_SPLIT_NAME = re.compile(
    r"\d+(?:st|nd|rd|th) (fold|split|run|seed)|(fold|split|run|seed) (?:[a-z]|[ivx]+)"
)
_SPLIT_ROLES = {"fold": "fold", "split": "fold", "cv": "fold", "seed": "seed", "half": "half"}
_ID = r"(?: ?(?:id|idx|index|no|nr|num|number|name))"
_ITEM = re.compile(
    rf"(?:test )?(?:item|question|query|doc|patient|sentence|utterance){_ID}?"
    rf"|(?:prompt|sample){_ID}|qid"
)
_PERHAPS_ITEM = re.compile(rf"(?:test )?(?:case|topic|example|image|document|segment){_ID}?|sample")
_SAMPLE = re.compile(rf"(?:sample|epoch|attempt|generation|completion|rollout){_ID}?")
_OUTCOME = re.compile(r"(?:is )?(?:correct|pass|passed|success|solved|resolved|hit|score|reward)")
# Headers of a key column that do not say what its rows are.
_NOT_UNITS = re.compile(
    "code|data|file|index|label|level|method|model|name|number|path|"
    "source|test|title|type|value|variable"
)
_SHORT_NOUNS = {"doc": "document", "qid": "query"}
_PARTS_OF_DATA = {"train", "training", "test", "testing", "val", "valid", "validation", "dev"}
_KNOWN = {
    role: (frozenset(" ".join(names.values()).split()), re.compile(rf"\b(?:{families})\b"))
    for role, names, families in (
        ("model", known_names.MODELS, known_names.MODEL_FAMILIES),
        ("dataset", known_names.DATASETS, known_names.DATASET_FAMILIES),
    )
}


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """A name in lower case, with single spaces for all its punctuation."""
    return " ".join(re.findall(r"[^\W_]+", name[:_LONGEST_NAME].casefold().replace("²", "2")))


@lru_cache(maxsize=4096)
def _spellings(name: str) -> tuple[str, ...]:
    """The words of a name as it stands, with "CamelCase" parted, and without its brackets."""
    name = name[:_LONGEST_NAME]
    bare = re.sub(r"\([^()]*\)|\[[^][]*\]", "", name)
    return words_of(name), words_of(_CAMEL_CASE.sub(" ", name)), words_of(bare)


@lru_cache(maxsize=4096)
def role_of(header: str) -> tuple[str, int] | None:
    """The role that a header names, such as "dataset" or "fold", and how weakly it does so."""
    for words in _spellings(header):
        for spelling in (words, _AFFIXES.sub("", words)):
            if found := _ROLES.get(spelling) or _ROLES.get(spelling.removesuffix("s")):
                return found
    return None


def role_hinted_by(header: str) -> str | None:
    """The "model" or "dataset" that the last word of a header suggests, as in "OoD method"."""
    words = _spellings(header)[1]
    for role, hints in _HINTS.items():
        if has_role(words.rpartition(" ")[2], role) or re.search(rf"\b(?:{hints})s?$", words):
            return role
    return None


def corner_role(header: str) -> tuple[str, int] | None:
    r"""Like `role_of`, but "Method \ Dataset" names the rows first and the columns second."""
    first, *others = re.split(r"[\\/|]", header)
    return role_of(first) if len(others) == 1 and role_of(others[0]) else role_of(header)


def has_role(header: str, role: str) -> bool:
    """Whether a header names this role."""
    found = role_of(header)
    return found is not None and found[0] == role


def is_base_model(header: str) -> bool:
    """Whether a header may name the models that the compared methods were applied to."""
    found = corner_role(header)
    return found is not None and found[1] >= _ROLES["classifier"][1]


def is_counter(header: str) -> bool:
    """Whether a header is one that row numbers stand under."""
    return _COUNTER.fullmatch(words_of(header)) is not None


@lru_cache(maxsize=4096)
def is_description(header: str) -> bool:
    """Whether a column describes its row, as a dataset's size does."""
    is_worded = any(map(_DESCRIPTION.fullmatch, _spellings(header)))
    return is_count(header) or is_model_size(header) or is_worded


def is_count(header: str) -> bool:
    """Whether a header is like "# Classes" or "n_features"."""
    return "#" in header[:5] or any(map(_COUNT.fullmatch, _spellings(header)))


@lru_cache(maxsize=4096)
def telling_words(header: str) -> frozenset[str]:
    """The kinds of word in a header that scores seldom have, such as "cost" for "Time to best"."""
    spellings = _spellings(header)[:2]
    return frozenset(kind for kind, words in _TELLING.items() if any(map(words.search, spellings)))


@lru_cache(maxsize=4096)
def is_model_size(header: str) -> bool:
    """Whether a header is that of a count of parameters."""
    is_short = re.fullmatch(r"# ?P\.?(?: ?\([KMB]\))?", header) is not None
    return is_short or any(map(_MODEL_SIZE.fullmatch, _spellings(header)))


@lru_cache(maxsize=4096)
def is_cost(name: str) -> bool:
    """Whether a name is that of a time, a speed, memory or a count of operations."""
    return any(map(_COST.fullmatch, _spellings(name)))


@lru_cache(maxsize=4096)
def is_setting(header: str) -> bool:
    """Whether a column holds a setting of an experiment. Such rows are never datasets."""
    return any(map(_SETTING.fullmatch, _spellings(header)[::2]))


def heads_settings(header: str) -> bool:
    """Whether the columns under a header describe the rows."""
    return _OVER_SETTINGS.fullmatch(words_of(header)) is not None


def is_condition(name: str) -> bool:
    """Whether a name is like "5-shot", "1/8" or "15 min", which models are compared under."""
    return _CONDITION.search(name[:_LONGEST_NAME]) is not None


@lru_cache(maxsize=4096)
def is_like_metric(name: str) -> bool:
    """Whether a name has a metric's in it, or is formed as those of metrics are."""
    if is_setting(name) or is_description(name) or "=" in name:
        return mentions_metric(name)
    is_ordinary = metric_info(name).canonical and len(name) > 2  # such as "Elo" and "win rate"
    return bool(mentions_metric(name) or is_ordinary or _LIKE_A_METRIC.search(name[:_LONGEST_NAME]))


def is_own_method(name: str) -> bool:
    """Whether a name is that of the authors' own method."""
    return _OWN_METHOD.search(name[:_LONGEST_NAME]) is not None


def is_loss(name: str) -> bool:
    """Whether a name is that of a loss that models are trained with."""
    return _LOSS.search(words_of(name)) is not None


def is_baseline(name: str) -> bool:
    """Whether a name is that of what a method is compared with, or of the method itself."""
    return is_own_method(name) or words_of(name) in ("baseline", "vanilla")


def is_variant(name: str) -> bool:
    """Whether a name is that of the authors' own method, or like "+ mixup" or "w/o attention"."""
    return is_own_method(name) or _VARIANT.search(name[:_LONGEST_NAME]) is not None


def is_item(header: str, *, surely: bool = False) -> bool:
    """Whether a header names test examples. "Case" and "topic" do, but not surely."""
    patterns = (_ITEM,) if surely else (_ITEM, _PERHAPS_ITEM)
    return any(pattern.fullmatch(words_of(header)) for pattern in patterns)


def is_sample(header: str) -> bool:
    """Whether a header is that of the repeated answers to one item."""
    return _SAMPLE.fullmatch(words_of(header)) is not None


def is_outcome(header: str) -> bool:
    """Whether true and false under a header are scores."""
    return _OUTCOME.fullmatch(words_of(header)) is not None or is_metric(header)


def noun_in(header: str) -> str | None:
    """``"patient"`` for ``"Patient_ID"``; None for a header that would not read as a noun."""
    word = re.sub(r"(?<=..)[ _.-]?(id|idx|name)$", "", header.strip(), flags=re.IGNORECASE).lower()
    word = _SHORT_NOUNS.get(word, word)
    singular = re.fullmatch("[a-z]{3,}[a-rt-z]", word)
    return word if singular and not (_NOT_UNITS.search(word) or is_metric(word)) else None


def is_part_of_data(name: str) -> bool:
    """Whether a name is like "train" or "test", which under "split" are no folds."""
    return name.casefold() in _PARTS_OF_DATA


def are_flags(names: list[str]) -> bool:
    """Whether the different cells of a column say only yes and no."""
    return bool(names) and {name.lower() for name in names[:3]} <= {"true", "false", "yes", "no"}


def is_value(header: str) -> bool:
    """Whether a header says "the number is here" without naming a metric."""
    return any(map(_VALUE.fullmatch, _spellings(header)[:2]))


@lru_cache(maxsize=4096)
def without_spread_word(name: str) -> str | None:
    """What is left of "accuracy_std" or "SD"; None if the name is not a spread's."""
    if name.strip() in ("±", "+/-"):
        return ""
    if "↑" in name:  # no one wants a larger spread
        return None
    text = re.sub(r"(?<=std) (?:across|over) .+", "", words_of(name))
    match = re.fullmatch(rf"(?:(.*) )??{_SPREAD}|(?:bootstrap )?{_SPREAD} (.*)", text)
    return (match[1] or match[2] or "") if match else None


def statistic_in(name: str) -> tuple[str, str] | None:
    """("mean", "error") for "error_mean". Other kinds are an interval's "bound", and "other"."""
    for kind, word in _STATISTICS.items():
        if match := re.fullmatch(rf"(?:(.*) )??(?:{word})|(?:{word}) (.*)", words_of(name)):
            return kind, match[1] or match[2] or ""
    return None


@lru_cache(maxsize=4096)
def without_mean_word(name: str) -> str:
    """What is left of "accuracy_mean" or "Mean"."""
    pattern = rf"^{_MEAN}(?:[\W_]+|$)|(?<!\bg)[ _.(]+{_MEAN}\)?$"
    return re.sub(pattern, "", name, flags=re.IGNORECASE) if len(name) < _LONGEST_NAME else name


@lru_cache(maxsize=4096)
def summary_kind(name: str) -> str | None:
    """The kind of summary that a row or column of this name would be."""
    words = words_of(name)
    if (words == "best" and "#" in name) or _TALLY.fullmatch(name):
        return "wins"
    if is_model_size(name):  # "#P" is no p-value
        return None
    if _ONE_TALLY.fullmatch(name):
        return "other"
    if name.startswith(("Δ (", "Δ(")):
        return "gain"
    if name.startswith("δ") or words.count(" ") >= _MOST_SUMMARY_WORDS:  # "δ1" is a metric
        return None
    if "∆" in name or "△" in name:
        return summary_kind(name.replace("∆", "Δ").replace("△", "Δ"))
    if is_metric(without_mean_word(name)) and without_mean_word(name) != name:
        return "mean"
    words = re.sub(rf"(?<=rank) {_SPREAD}$", "", words)
    words = re.sub(rf"(?<= )({_MEAN}) \d+ \w+$", r"\1", words)  # "Total average (23 datasets)"
    return next((kind for kind, p in _SUMMARY_PATTERNS.items() if p.fullmatch(words)), None)


def is_group_summary(name: str) -> bool:
    """Whether a name ends as that of a summary of some datasets does: "STS Avg."."""
    pattern = rf".+ (?:{_MEAN}|total)|macro|micro|pooled"
    is_part = re.search(r"\S/|[,(]", name)  # "POPE/Overall" is one dataset
    return bool(re.fullmatch(pattern, words_of(name))) and not is_part


def is_verdict(name: str) -> bool:
    """Whether a name is that of a comparison of models, as no model's would be."""
    return _VERDICT.search(words_of(name)) is not None


def split_keys_in(name: str) -> dict[str, int] | None:
    """The keys in a label such as "fold 3", "seed=42" or "Fold02.Rep1"."""
    words = words_of(name)
    parts = _SPLIT_PART.findall(words)
    keys = {_SPLIT_ROLES.get(word, "repeat"): int(number) for word, number in parts}
    return keys if parts and len(keys) == len(parts) and not _SPLIT_PART.sub("", words) else None


def split_role(names: Iterable[str]) -> str | None:
    """The key that names such as "Fold 1", "2nd fold" or "run B" are the values of."""
    found = [
        _SPLIT_NAME.fullmatch(words_of(name)) or split_keys_in(name) for name in _sample(names)
    ]
    if not found or not all(found):
        return None
    first = found[0]
    if isinstance(first, dict):
        return "fold" if len(first) > 1 else next(iter(first))
    return _SPLIT_ROLES.get(first[1] or first[2], "repeat") if first else None


def role_over(role: str, names: Iterable[str]) -> str | None:
    """What a header's role comes to over these names: "Fold 1" is no dataset, "train" no fold."""
    if role == "dataset":
        return split_role(names) or role
    return None if role in SPLIT_KEYS and share(is_part_of_data, names) > 0.5 else role


def role_shown_by(names: Iterable[str]) -> str | None:
    """The role of names that are plainly those of splits or of metrics."""
    first = _sample(names)
    is_plain = len(first) > 1 or any(map(metrics_in_prose, first))  # a lone "rec" may be anything
    return split_role(first) or ("metric" if is_plain and share(is_metric, first) > 0.5 else None)


def is_known_model(name: str) -> bool:
    """Whether a name is that of a well-known learner, or "ours"."""
    return _is_known(name, "model")


def is_known_dataset(name: str) -> bool:
    """Whether a name is that of a well-known dataset, or like "dataset 3"."""
    return _is_known(name, "dataset")


@lru_cache(maxsize=4096)
def _is_known(name: str, role: str) -> bool:
    names, families = _KNOWN[role]
    parts = words_of(name).split()
    runs = ("".join(parts[at : at + n]) for at in range(len(parts)) for n in (1, 2, 3))
    is_listed = any(run in names or run.rstrip(digits) in names for run in runs)
    return is_listed or families.search(words_of(name)) is not None


def share(test: Callable[[str], object], names: Iterable[str]) -> float:
    """The share of the names that pass a test."""
    sample = _sample(names)
    return sum(bool(test(name)) for name in sample) / len(sample) if sample else 0.0


def _sample(names: Iterable[str]) -> list[str]:
    """The first names, without those of summaries unless most are such."""
    first = list(filter(None, islice(names, _SAMPLED_NAMES)))
    others = [name for name in first if not summary_kind(name)]
    return first if means_among(first) or not others else others


def means_among(names: list[str]) -> list[str]:
    """Names such as "Mean AUC" and "mean_sharpe", if most are such: then they are the scores."""
    summaries = filter(summary_kind, names)
    means = [n for n in summaries if mentions_metric(n) or without_mean_word(n) not in ("", n)]
    return means if 2 * len(means) > len(names) and any(map(mentions_metric, means)) else []
