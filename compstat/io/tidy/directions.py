"""The direction of each metric: as given, as its name implies, or as the table shows."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from compstat.core.errors import Note
from compstat.core.scores import Evidence, Scores
from compstat.core.validation import Better, FloatArray, check_better
from compstat.io import known_names
from compstat.io import vocabulary as words
from compstat.io.tidy import neighbours
from compstat.io.tidy.frame import Tidy
from compstat.io.tidy.select import metric_named, metrics_of
from compstat.metrics.direction import direction_by_name, direction_shown, ideal_of, values_phrase
from compstat.metrics.info import (
    is_derived,
    is_metric,
    mentions_metric,
    metric_info,
    metrics_in_prose,
    opposite,
    stated_direction,
)

_LONGEST_CAPTION = 2000
_MOST_NAMES = 200
_SENTENCE_END = re.compile(r"[.;](?:\s|$)|[。；]|\b(?:while|whereas|but)\b")
_PHRASE_END = re.compile(r"[,:()\[\]，：（）]|\s[-–—]\s")
_EXCEPTION = re.compile(r"(?i)\b(?:except|unless|apart from|other than|otherwise|not)\b")
_DEFINED_AS = r"(?: is| are| denotes| means| stands for| refers to| ?[:=]) ((?:[\w-]+ ?){1,5})"
# After these words a metric is not what the cells hold: "trained with MSE", "gain in RMSE".
_OTHER_USE = re.compile(
    r"\b(?:(?:pre)?train(?:ed|ing)|optimi[sz]\w+|minimi[sz]\w+|selected|tuned|without|different"
    r"|ablation|effect|impact|gains?|improve\w*|reduc\w+|drop|decrease|increase|changes?"
    r"|differences?|ratio|ranks?|wins?|number|p values?)\b"
    r"|\b(?:standard|std|mixed|half|full|single|double|bit|feature|forecast\w*)$"
)
# Any other next word makes the metric part of something else: "error bars", "MAE pre-training".
_AFTER_A_METRIC = re.compile(
    r"|of|on|for|in|over|across|by|per|with|and|as|is|are|at|between|averaged|obtained|achieved"
    r"|that|which|loss|errors?|rates?|results?|values?|scores?|comparison|performance|metric|s|\d+"
    r"|je|pro|fur|von|der|de[ls]?|d[aou]s?|por|para?|pour|sur|e[nm]|di|для|на|по"
)
_TIMED = re.compile(
    r"(?i)\b(?:latency|(?:run|running|execution|response|solving|computation|cpu) ?times?"
    r"|in (?:milli)?seconds)\b"
)
_PERCENT = re.compile(r"(?<=\w)[ ,(\[]+%[)\]]?$")
_HELD_OUT = re.compile(r"\b(?:test|val|validation)$")
# Fields in which nearly every paper reports an error, a cost or a perplexity.
_MINIMISED = (
    *("test_functions", "routing", "forecasting", "speech_recognition", "optical_flow"),
    *("language_modelling", "regression", "scheduling"),
)
_MINIMISING_TASK = re.compile(
    r"\b(?:speech recognition|speech to text|speaker verification|speaker diari[sz]ation"
    r"|minimi[sz]ation (?:problem|instance|function|task)s?|travell?ing salesman|vehicle routing"
    r"|(?:job|flow) ?shop|bin packing|long term (?:time series )?forecasting)\b"
)
_NUMBERED_FUNCTION = re.compile(r"f ?\d+(?: x)?")
_TEN_CLASSES = re.compile(r"(?:cifar ?10|svhn|(?:fashion ?|f ?|k)?mnist)\b.*")
# These names leave open what was measured. "Top-5" is said of errors as well as of accuracies.
_ANY_QUANTITY = re.compile(
    r"(?:\w+ )*(?:score|values?|results?|fitness|objective)"
    r"|mean|avg|average|median|best|worst|min|max|train|val|valid|validation|dev|test"
)
_FAULT = re.compile(
    r"\b(?:false|miss(?:ed|es)|fail(?:s|ed|ures?)?|invalid|wrong|mistakes?|violat\w+|collisions?"
    r"|crash(?:es)?|deadlocks?|stalls?|dropped|hallucinat\w+|halluc|contam\w*|toxicity|leakage"
    r"|artifacts?|clash(?:es)?|drawdown|volatility|outliers?|overhead|overshoot|waste|penalty"
    r"|retries|(?:over|under) ?provision\w*|infeasible|unsolved|imbalance|redundancy|deviation)\b"
)
_FAULT_UNDONE = re.compile(
    r"detect|avoid|found|caught|recover|resist|prevent|robust|toleran|correct|remov|reject|handl"
    r"|\b(?:non|not|without|w o|zero|anti|score|standard|true)\b"
)
_UNIT_OF_ERROR = re.compile(r"[(\[](?:[cm]m|px|deg|°)[)\]]")
_EFFORT = re.compile(
    r"(?:avg|average|mean|median) (?:generations|iterations|iters|queries|evaluations|calls|rounds)"
)
_ABOUT_METRICS = re.compile(
    r"(?:tab(?:le)? \w+ )?(?:(?:relative|average|mean|percentage|absolute|the) )*"
    r"(?:coefficients? of variation|standard deviation|variance|change|improvement|gain|reduction"
    r"|drop|degradation)s?\b"
)
_POSITIVE_IS_BETTER = re.compile(
    r"\bpositive(?: values?| numbers?)?(?: is| are| means?| indicates?| denotes?)?(?: an?)?"
    r" (?:better|improvements?)\b"
)
_TOP_K = re.compile(r"top ?\d+(?: (?:val|test))?")
_WIDE_RATIO = 1e4


def named_directions(tidy: Tidy, given: object) -> dict[str, Better]:
    """The directions that ``better=``, the source or the metrics' names give."""
    metrics, values = metrics_of(tidy), tidy.frame["value"]
    groups = (
        values.groupby(tidy.frame["metric"], observed=True)
        if len(metrics) > 1
        else [(metrics[0], values)]
    )
    by_name = {metric: direction_by_name(metric, scores) for metric, scores in groups}
    found = {metric: tidy.better.get(metric) or by_name[metric] for metric in metrics}
    return {metric: way for metric, way in (found | _given(given, metrics)).items() if way}


def with_inferred_directions(scores: Scores, tidy: Tidy, given: object) -> Scores:
    """Add the directions that only the table's caption, marks or datasets show."""
    stated = {*tidy.better, *_given(given, list(scores.metrics))}
    if not stated and (way := _said_of_all(scores, tidy.caption)):
        return scores._replace(
            better=dict.fromkeys(scores.metrics, way),
            inferred=dict.fromkeys(scores.metrics, "caption"),
            notes=(*scores.notes, _overruled_note(scores.metrics, way)),
        )
    doubtful = [name for name in scores.metrics if name not in stated and _is_open(name, scores)]
    inferred = {
        name: found
        for name in doubtful
        if (found := tidy.inferred.get(name) or _infer(scores, name, tidy.caption))
        if found[0] != scores.better.get(name) or found[1] == "name"
    }
    known = {**scores.better, **{name: way for name, (way, _) in inferred.items()}}
    for name in doubtful:
        if name not in known and (way := neighbours.of_other_statistics(name, known)):
            inferred[name] = way, "neighbours"
    contrary = [name for name in doubtful if metric_info(name).contrary and name not in inferred]
    named = [name for name in scores.better if name not in (*stated, *doubtful)]
    notes = [*map(_contrary_note, contrary), *_doubts_of_marks(scores, named)]
    if not inferred and not notes:
        return scores
    return scores._replace(
        better={**scores.better, **{name: way for name, (way, _) in inferred.items()}},
        inferred={name: by for name, (_, by) in inferred.items()},
        notes=(*scores.notes, *notes),
    )


def _is_open(metric: str, scores: Scores) -> bool:
    """Whether the name gives no direction, or one that the table may overrule."""
    info = metric_info(metric)
    if ideal_of(scores, metric) is not None:
        return False
    is_top_k = bool(_TOP_K.fullmatch(words.words_of(metric)))
    is_guess = (info.ambiguous or is_top_k) and not info.stated
    return metric not in scores.better or is_guess or info.contrary


def _contrary_note(metric: str) -> Note:
    way = metric_info(metric).better
    message = f'Unusually, {way} values of "{metric}" were taken to be better, as its name says.'
    usual = f'better={{"{metric}": "{opposite(way)}"}} (--better "{metric}={opposite(way)}")'
    advice = f"If an arrow only shows how the table is sorted, pass {usual}."
    return Note("unusual-direction", "warning", message, advice)


def _doubts_of_marks(scores: Scores, metrics: list[str]) -> list[Note]:
    """Under "RMSE" may stand its reduction, and the bold type then marks the highest."""
    contrary = [
        name
        for name in metrics
        if direction_shown(scores, name, clearly=True) == opposite(scores.better[name])
        if not _has_stray_mark(scores, name)
    ]
    if not contrary or _has_model_in_bold(scores):
        return []
    name, way = contrary[0], scores.better[contrary[0]]
    message = (
        f"By its name, {way} {values_phrase([name])} were taken to be better, but the table's "
        f"bold type or ranks mark the {opposite(way)} ones."
    )
    flag = f'--better "{name}={opposite(way)}"'
    advice = f'If those are the best, pass better={{"{name}": "{opposite(way)}"}} ({flag}).'
    return [Note("unusual-direction", "warning", message, advice)]


def _has_model_in_bold(scores: Scores) -> bool:
    """Whether one model is bold under all of several metrics, as authors set their own."""
    frame = scores._frame
    if "emphasis" not in frame or len(scores.metrics) < 2:
        return False
    return bool((frame["emphasis"] == "bold").groupby(frame["model"], observed=True).all().any())


def _overruled_note(metrics: Sequence[str], way: Better) -> Note:
    message = (
        f"Unusually, {way} {values_phrase(metrics)} were taken to be better, as the caption says."
    )
    advice = (
        f'If the cells hold these metrics themselves, pass better="{opposite(way)}" (--better).'
    )
    return Note("unusual-direction", "warning", message, advice)


def _given(given: object, metrics: list[str]) -> dict[str, Better]:
    if isinstance(given, Mapping):
        return {metric_named(str(name), metrics): check_better(way) for name, way in given.items()}
    return {} if given is None else dict.fromkeys(metrics, check_better(given))


def _infer(scores: Scores, metric: str, caption: str) -> tuple[Better, Evidence] | None:
    """The direction on which all the evidence agrees, and the best reason for it."""
    sentences = _SENTENCE_END.split(caption[:_LONGEST_CAPTION])
    name = words.words_of(metric)
    is_alone = len(scores.metrics) == 1 and not scores.better
    is_blank = metric not in scores.better and bool(_ANY_QUANTITY.fullmatch(name))
    has_marks = not _has_stray_mark(scores, metric)
    signs: dict[Evidence, Better | None] = {
        "caption": _said_of(metric, sentences, scores),
        "marks": direction_shown(scores, metric, clearly=True) if has_marks else None,
        "runs": neighbours.of_best_runs(scores, metric),
        "neighbours": (neighbours.of_gap if is_blank else neighbours.of_names_beside)(
            scores, metric
        ),
        "headers": _of_headers(scores) if is_alone else None,
    }
    # Beside a metric that has a name, a caption's "error" is likely about that one.
    has_named = not all(_TOP_K.fullmatch(words.words_of(other)) for other in scores.better)
    if is_blank and not has_named:
        signs["mention"] = _of_mentions(sentences, scores, metric)
    elif _TOP_K.fullmatch(name) and not has_named:
        on_rates = [sentence for sentence in sentences if re.search("(?i)error|accura", sentence)]
        signs["mention"] = _of_mentions(on_rates, scores, metric)
    if not any(signs.values()) and metric not in scores.better and _names_a_fault(metric, scores):
        signs["words"] = "lower"
    if (is_alone or is_blank) and not any(signs.values()):
        is_error = _is_minimised(scores, metric, caption) or _is_below_chance(scores, metric)
        signs["custom"] = "lower" if is_error else None
    if not any(signs.values()):
        # "ATE" may be an error or a task. Unconfirmed, it must not turn the order in silence.
        is_guess = metric_info(metric).ambiguous and scores.better.get(metric) == "lower"
        return ("lower", "name") if is_guess else None
    way = _agreed([*signs.values(), direction_shown(scores, metric) if has_marks else None])
    return (way, next(by for by in signs if signs[by])) if way else None


def _has_stray_mark(scores: Scores, metric: str) -> bool:
    """Whether one cell in several rows of scores is bold, which may well point at a failure."""
    frame = scores._frame
    if "emphasis" not in frame or "printed_rank" in frame:
        return False
    emphasis = frame["emphasis"][frame["metric"] == metric].astype(str)
    return len(emphasis) > 2 * len(scores.models) and int(emphasis.str.contains("bold").sum()) == 1


def _names_a_fault(metric: str, scores: Scores) -> bool:
    """Whether an unknown name counts faults or effort, or has the unit of a geometric error."""
    name, values = words.words_of(metric), _values(scores, metric)
    is_named = _FAULT.search(name) or _EFFORT.fullmatch(name) or _UNIT_OF_ERROR.search(metric)
    is_plain = not (_FAULT_UNDONE.search(name) or is_derived(metric) or metrics_in_prose(metric))
    return bool(is_named and is_plain and values.size and values.min() >= 0)


def _said_of_all(scores: Scores, caption: str) -> Better | None:
    """A direction that the caption opens with, against every metric's name.

    The cells then hold something else about those metrics, such as their spread or a gain.
    """
    sentences = [text for text in _SENTENCE_END.split(caption[:_LONGEST_CAPTION]) if text.strip()]
    if not sentences or not _ABOUT_METRICS.match(words.words_of(sentences[0])):
        return None
    opening = " ".join(sentences[:2])
    way = "higher" if _POSITIVE_IS_BETTER.search(words.words_of(opening)) else _statement(opening)
    is_contrary = all(scores.better.get(name) == opposite(way) for name in scores.metrics)
    is_named = any(name in opening for name in scores.metrics)
    return way if is_contrary and not is_named else None


def _agreed(ways: Iterable[Better | None]) -> Better | None:
    known = {way for way in ways if way}
    return known.pop() if len(known) == 1 else None


def _said_of(metric: str, sentences: list[str], scores: Scores) -> Better | None:
    """What a caption spells out: "mean error (ME)", "for ME, lower is better"."""
    name = rf"(?<![\w-]){re.escape(_PERCENT.sub('', metric))}(?![\w-])"
    own = [sentence for sentence in sentences if re.search(name, sentence)]
    meanings = [
        meaning
        for sentence in own
        for pattern in (rf"((?:[\w-]+ ){{1,2}})\({name}\)", name + _DEFINED_AS)
        for meaning in re.findall(pattern, sentence)
    ]
    if way := _agreed([*map(_statement, own), *map(_of_meaning, meanings)]):
        return way
    # A statement that names no metric is about all, unless some are known to point the other way.
    statements = list(filter(stated_direction, sentences))
    if len(statements) != 1 or any(other in statements[0] for other in scores.metrics):
        return None
    way = _statement(statements[0])
    return way if set(scores.better.values()) <= {way} else None


def _statement(sentence: str) -> Better | None:
    """Arrows do not count: a caption only explains them."""
    has_arrow = re.search("[↑↓▲▼⇑⇓⬆⬇]", sentence)
    return None if has_arrow or _EXCEPTION.search(sentence) else stated_direction(sentence)


def _of_meaning(phrase: str) -> Better | None:
    named = metrics_in_prose(phrase)
    is_head = bool(named) and _AFTER_A_METRIC.fullmatch(named[-1][2])
    return metric_info(phrase).better if is_head else None


def _of_headers(scores: Scores) -> Better | None:
    """The direction of a metric that is part of every dataset's name, as in "WER test"."""
    columns = [scores._frame[label].dropna().unique() for label in scores.labels]
    for names in (scores.datasets, *columns):
        texts = [str(name) for name in names[:_MOST_NAMES]]
        if texts and all(map(mentions_metric if len(texts) > 1 else is_metric, texts)):
            ways = {metric_info(text).better for text in texts}
            return ways.pop() if len(ways) == 1 else None
    # Or only the first says it, as in "Clean MSE", "10% noise", "20% noise".
    first, *others = scores.datasets[:_MOST_NAMES]
    named = metrics_in_prose(first)
    if len(named) != 1 or named[0][2] or words.is_cost(named[0][1]):
        return None
    is_shared = bool(named[0][0]) and not any(map(mentions_metric, others))
    return "lower" if is_shared and metric_info(first).better == "lower" else None


def _of_mentions(sentences: list[str], scores: Scores, metric: str) -> Better | None:
    """The direction of the metrics that a caption names, if the cells may well hold them."""
    model_words = {
        word for model in scores.models[:_MOST_NAMES] for word in words.words_of(model).split()
    }
    named = [
        (name, before)
        for sentence in sentences
        for phrase in _PHRASE_END.split(sentence)
        for before, name, after in metrics_in_prose(phrase)
        if _AFTER_A_METRIC.fullmatch(after) and not (words.is_cost(name) or name in model_words)
    ]
    reported = [
        name
        for name, before in named
        if not _OTHER_USE.search(before) and (name != "loss" or _HELD_OUT.search(before))
    ]
    if not reported and not any(map(_TIMED.search, sentences)):
        return None
    values = _values(scores, metric)
    if not reported:
        return "lower" if values.size and not _are_like_accuracies(values) else None
    return _agreed(metric_info(name).better for name in reported if _may_hold(name, values))


def _values(scores: Scores, metric: str, datasets: list[str] | None = None) -> FloatArray:
    frame = scores._frame
    is_own = (frame["metric"] == metric) & (frame["dataset"].isin(datasets) if datasets else True)
    values = frame["value"].to_numpy()[is_own]
    return np.asarray(values[np.isfinite(values)])


def _may_hold(metric: str, values: FloatArray) -> bool:
    """Errors are not negative and seldom near 100%, and "accuracy" is also said of errors."""
    info = metric_info(metric)
    if not values.size or values.min() < min(100 * info.range[0], 0):
        return False
    if info.vague or info.canonical == "accuracy":
        return _are_like_accuracies(values) == (info.better == "higher")
    return bool(values.max() <= 100 * info.range[1])


def _are_like_accuracies(values: FloatArray) -> bool:
    top = values.max()
    return bool(top <= 100 and np.median(values) > (0.5 if top <= 1 else 50))


def _is_minimised(scores: Scores, metric: str, caption: str) -> bool:
    """Whether the table is from a field that reports errors, and the values are like them."""
    datasets, models = (
        [words.words_of(name) for name in names[:_MOST_NAMES]]
        for names in (scores.datasets, scores.models)
    )
    said = words.words_of(caption)
    # A caption can name only this field's datasets safely: "sphere" is an ordinary word.
    speech = known_names.pattern_of("speech_recognition")
    are_known = (
        _are_minimised(datasets)
        or _are_minimised(models)
        or bool(speech.search(said) or _MINIMISING_TASK.search(said))
    )
    are_numbered = len(datasets) > 2 and all(map(_NUMBERED_FUNCTION.fullmatch, datasets))
    if not are_known and not are_numbered:
        return False
    values = _values(scores, metric)
    positive = values[values > 0]
    if not positive.size or _are_like_accuracies(values):
        return False
    if are_known:  # a negated function or a log-likelihood is maximised
        return bool(np.median(values) >= 0)
    # "F1" may be a fold or a feature set too, but the scores of those are alike.
    return bool(positive.max() > _WIDE_RATIO * positive.min())


def _are_minimised(names: list[str]) -> bool:
    """Whether the only name, or several and at least one in four, are from those fields."""
    known = sum(bool(known_names.pattern_of(*_MINIMISED).search(name)) for name in names)
    return known >= max(min(2, len(names)), len(names) / 4)


def _is_below_chance(scores: Scores, metric: str) -> bool:
    """Whether the scores on datasets of ten classes are too low to be accuracies."""
    names = scores.datasets[:_MOST_NAMES]
    own = [name for name in names if _TEN_CLASSES.fullmatch(words.words_of(name))]
    values = _values(scores, metric, own) if own and len(names) > 1 else np.empty(0)
    chance = 0.1 if (values <= 1).all() else 10
    return bool(values.size and values.min() >= 0 and np.median(values) < chance)
