"""Every hint of the reader is followed on the table that drew it, in Python and as flags."""

import pytest

import compstat as cs
from compstat.report.writers.plain import frame_csv
from tests.hints import flags_of, printed_flags, run, spelled_out

pytestmark = pytest.mark.filterwarnings("ignore::compstat.CompstatWarning")

WIDE = "dataset,svm,tree\niris,.91,.82\nwine,.55,.66\n"


def rows(header, keys):
    """A wide table of two models, with a row for each key."""
    lines = [f"{key},.{701 + 7 * at},.{602 + 3 * at}" for at, key in enumerate(keys)]
    return "\n".join([f"{header},svm,tree", *lines])


def has(**names):
    return lambda scores: all(getattr(scores, key) == value for key, value in names.items())


def designed(kind):
    return lambda scores: scores.design.kind == kind and not scores.design.inferred


def lacks(code):
    return lambda scores: code not in {note.code for note in scores.notes}


def rises(scores):
    return set(scores.better.values()) == {"higher"}


# A table and its arguments; words of the hint; a keyword and its value, or ... to take the hint's
# own; and what following the hint brings about.
HINTS = [
    (
        "dataset;svm;tree\niris;1,234;2,345\nwine;3,456;4,567\n".replace(";", "\t"),
        {},
        "decimal mark",
        "decimal",
        ",",
        lambda s: s.wide()["svm"].iloc[0] == 1.234,
    ),
    (
        WIDE.replace("iris", "ирис").encode("cp1251"),
        {},
        "its encoding",
        "encoding",
        "cp1251",
        has(datasets=("ирис", "wine")),
    ),
    (
        WIDE.replace("iris", "ирис").encode("cp1251"),
        {"encoding": "utf-8"},
        "its encoding",
        "encoding",
        "cp1251",
        has(datasets=("ирис", "wine")),
    ),
    (
        "|d|svm|tree|\n|-|-|-|\n|iris|.9|.8|\n\n|d|gcn|gat|\n|-|-|-|\n|cora|.7|.6|\n",
        {},
        "Choose one",
        "table",
        2,
        has(datasets=("cora",)),
    ),
    (rows("fold", range(50)), {}, "State the design", "design", ..., lacks("many-folds")),
    (
        rows("fold", range(20)),
        {"design": "10cv"},
        "Did you mean",
        "design",
        ...,
        lambda s: s.design.repeats == 2,
    ),
    (WIDE, {"design": "seeds"}, "one score for each", "design", ..., designed("datasets")),
    (
        rows("seed,fold", ["0,0", "0,1", "1,0", "1,1"]),
        {"design": "seeds"},
        "one score a seed",
        "where",
        "fold=0",
        designed("seeds"),
    ),
    (
        rows("half,fold", ["0,0", "0,1", "1,0", "1,1"]),
        {"design": "confirmed-cv"},
        "halves alone",
        "design",
        "split-half",
        lambda s: not s.design.inferred,
    ),
    (
        rows("month", ["Jan 2019", "Feb 2019", "Mar 2019"]),
        {},
        "named like times",
        "design",
        ...,
        lacks("times-as-datasets"),
    ),
    (rows("case", "abcd"), {}, "test examples", "design", ..., designed("items")),
    (
        "model,score\nsvm,.9\nsvm,.8\nsvm,.7\ntree,.6\ntree,.5\n",
        {},
        "independent runs",
        "design",
        ...,
        designed("seeds"),
    ),
    (
        rows("dataset,block,fold", ["x,0,0", "x,0,1", "x,1,0", "x,1,1"]),
        {"formula": "score ~ model | dataset / block / fold"},
        "is a guess",
        "where",
        "block=0",
        lacks("keys-guessed"),
    ),
    (
        "model,fold,test_f1,score_time\nsvm,0,.9,1.5\nsvm,1,.8,1.6\ntree,0,.7,.5\ntree,1,.6,.4\n",
        {},
        "Only the test scores",
        "metric",
        "score_time",
        has(metrics=("score_time",)),
    ),
    (
        rows("dataset", ["ETTh1", "ETTh2"]).replace(",.", ",.1"),
        {},
        "usual on these",
        "better",
        ...,
        rises,
    ),
    ("model,F1,AUC ↓\nsvm,.9,.8\ntree,.7,.6\n", {}, "is sorted", "better", ..., rises),
]


def advice_of(path, given, words):
    """The note or refusal that has the words."""
    try:
        texts = [note.text for note in cs.read(path, **given).notes]
    except cs.InputError as error:
        texts = [str(error)]
    (found,) = (text for text in texts if words in text)
    return found


@pytest.mark.parametrize(
    ("table", "given", "words", "keyword", "value", "holds"),
    HINTS,
    ids=[f"{row[2]}-{row[3]}" for row in HINTS],
)
def test_a_hint_does_what_it_says(table, given, words, keyword, value, holds, tmp_path):
    path = tmp_path / "table.txt"
    path.write_bytes(table.encode() if isinstance(table, str) else table)
    advice = advice_of(path, given, words)
    assert keyword in advice
    spelled = spelled_out(advice, keyword) if value is ... else value
    scores = cs.read(path, **given | {keyword: spelled})
    assert holds(scores)

    flags = printed_flags(run("read", path, *flags_of(given)), words, keyword, value)
    again = run("read", path, *flags_of(given), *flags, "--format", "csv")
    assert again.stdout == frame_csv(scores.tidy())
    assert len(again.stderr.splitlines()) == len(scores.notes)
