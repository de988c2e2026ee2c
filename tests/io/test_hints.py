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


def paper(header, *lines):
    return "\n".join(f"| {line} |" for line in (header, "-|" * header.count("|") + "-", *lines))


def has(**names):
    return lambda scores: all(getattr(scores, key) == value for key, value in names.items())


def designed(kind):
    return lambda scores: scores.design.kind == kind and not scores.design.inferred


def lacks(code):
    return lambda scores: code not in {note.code for note in scores.notes}


def rises(scores):
    return set(scores.better.values()) == {"higher"}


BARE = paper(" | a | b | c", "ash | 61.2 | 63.4 | 60.0", "elm | 63.5 | 61.1 | 62.3")
UNKNOWN = paper("Method | Amber | Basalt", "ash | 61.2 | 63.4", "elm | 63.5 | 61.1")
VARIANTS = "Model,Cora,,Pubmed,\n,plain,+ mix,plain,+ mix\n"
VARIANTS += "GCN,81.1,82.0,79.0,79.4\nGAT,83.0,83.3,78.1,79.2\n"
EITHER = "p,q,accuracy\nAsh,x,.91\nElm,x,.82\nAsh,y,.5\nElm,y,.6\n"
BACKBONES = paper(
    "Method | Backbone | AP",
    "ash | small | 41.0",
    "elm | small | 42.0",
    "elm | large | 43.0",
    "oak | large | 44.0",
)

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
    (
        "Model,AUC,Votes\nash,0.81,512\nelm,0.85,77\n",
        {},
        "To keep one",
        "roles",
        ...,
        has(metrics=("AUC", "Votes")),
    ),
    (
        paper(
            "Dataset | svm | tree", "Year | 2019 | 2021", "iris | 91.1 | 82.3", "wine | 55.5 | 66.1"
        ),
        {},
        "Rows read as",
        "roles",
        ...,
        has(datasets=("Year", "iris", "wine")),
    ),
    (
        "dataset,ash,share,elm,oak\nx,.81,14.6,.82,.80\ny,.71,9.6,.73,.72\nz,.91,35.9,.90,.93\n",
        {},
        "holds no scores",
        "roles",
        ...,
        has(models=("ash", "elm", "oak")),
    ),
    (
        "dataset,ash,elm\nw,10.0,12.0\nx,20.0,24.0\nShop mean,55.0,41.0\ny,70.1,70.5\nz,80.2,80.9",
        {},
        "If it is a dataset",
        "roles",
        ...,
        lambda s: "Shop mean" in s.datasets,
    ),
    (
        "Benchmark,ash,elm\nx (BPB),0.72,0.65\ny (EM),37.3,66.7\nz (F1),38.1,67.1\n",
        {},
        "the other way",
        "roles",
        ...,
        has(datasets=("y (EM)", "z (F1)")),
    ),
    (BACKBONES, {}, "under each value", "roles", ..., has(labels=("Backbone",))),
    (
        paper("Method | AP", "ash | 41.0", "elm | 42.0", "elm | 43.0"),
        {},
        "To leave one out",
        "roles",
        ...,
        has(models=("ash", "elm")),
    ),
    (
        "dataset,svm,tree\n,.5,.6\niris,.91,.82\nwine,.55,.66\n",
        {},
        "have no dataset name",
        "roles",
        ...,
        has(datasets=("iris", "wine")),
    ),
    (
        rows("dataset", "wxyz") + "\nv,0.8-0.9,0.7-0.8",
        {},
        "holds no scores",
        "roles",
        ...,
        has(datasets=tuple("wxyz")),
    ),
    (
        "dataset,accuracy,f1\nx,.91,.82\ny,.5,.6\n",
        {},
        "No column names",
        "models_in",
        ...,
        has(models=("accuracy", "f1")),
    ),
    (EITHER, {}, "could name the models", "roles", ..., has(models=("Ash", "Elm"))),
    (EITHER, {}, "could name the models", "formula", ..., has(models=("Ash", "Elm"))),
    (
        ",ash,elm\nx,.91,.82\ny,.5,.6\n",
        {},
        "If the models are in",
        "models_in",
        ...,
        has(models=("x", "y")),
    ),
    (
        "Method\niris\nwine\nsvm\n91.1\n55.5\ntree\n82.3\n66.1\n",
        {},
        "one cell a line",
        "models_in",
        ...,
        has(models=("svm", "tree")),
    ),
]
# A table; words of a hint with two choices; their keyword; and what each brings about.
CHOICES = [
    (
        BARE,
        "where its models are",
        "models_in",
        [has(models=("ash", "elm")), has(models=tuple("abc"))],
    ),
    (
        UNKNOWN,
        "but may be",
        "roles",
        [has(datasets=("Amber", "Basalt")), has(metrics=("Amber", "Basalt"))],
    ),
    (
        VARIANTS,
        "may compare",
        "roles",
        [has(models=("GCN", "GAT")), has(models=("plain", "+ mix"))],
    ),
]


def advice_of(path, given, words):
    """The note or refusal that has the words."""
    try:
        texts = [note.text for note in cs.read(path, **given).notes]
    except cs.InputError as error:
        texts = [str(error)]
    (found,) = (text for text in texts if words in text)
    return found


def followed(folder, table, given, words, keyword, value=..., choice=0):
    """What the hint brings about, once the command line is seen to do the same."""
    path = folder / "table.txt"
    path.write_bytes(table.encode() if isinstance(table, str) else table)
    advice = advice_of(path, given, words)
    assert keyword in advice
    spelled = spelled_out(advice, keyword, choice) if value is ... else value
    scores = cs.read(path, **given | {keyword: spelled})

    flags = printed_flags(run("read", path, *flags_of(given)), words, keyword, value, choice)
    again = run("read", path, *flags_of(given), *flags, "--format", "csv")
    assert again.stdout == frame_csv(scores.tidy())
    assert len(again.stderr.splitlines()) == len(scores.notes)
    return scores


@pytest.mark.parametrize(
    ("table", "given", "words", "keyword", "value", "holds"),
    HINTS,
    ids=[f"{row[2]}-{row[3]}" for row in HINTS],
)
def test_a_hint_does_what_it_says(table, given, words, keyword, value, holds, tmp_path):
    assert holds(followed(tmp_path, table, given, words, keyword, value))


@pytest.mark.parametrize(("table", "words", "keyword", "outcomes"), CHOICES)
def test_either_choice_settles_a_doubt(table, words, keyword, outcomes, tmp_path):
    for choice, holds in enumerate(outcomes):
        scores = followed(tmp_path, table, {}, words, keyword, choice=choice)
        assert holds(scores)
        assert not [note for note in scores.notes if words in note.text]
