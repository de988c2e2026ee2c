"""Every hint of an audit is followed, on the table that drew it."""

import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

import compstat as cs
from tests.hints import flags_of, printed_flags, run, spelled_out

pytestmark = pytest.mark.filterwarnings("ignore::compstat.CompstatWarning")

PLAIN = "Dataset,Ash,Ours\nx,81.0,84.0\ny,70.0,73.5\n"
MEANS = "Dataset,Ash,Ours\nx,81.0 ± 0.4,84.0 ± 0.5\ny,70.0 ± 0.3,73.5 ± 0.6\n"
ORACLE = "Dataset,Ash,Ours,Oracle\n" + "".join(f"d{i},6{i}.1,7{i}.3,8{i}.2\n" for i in range(7))
TWO_METRICS = "dataset,metric,Ash,Ours\nx,accuracy,81.0,84.0\ny,RMSE,7.0,6.5\nz,RMSE,3.0,2.5\n"
HORIZONS = "dataset,horizon,Ash,Ours\nx,96,.31,.34\nx,192,.35,.39\ny,96,.21,.22\ny,192,.25,.28\n"
BACKBONES = "dataset,backbone,model,score\n" + "".join(
    f"{dataset},{row}{i}\n"
    for i, dataset in enumerate("xy")
    for row in ("small,Ash,6", "small,Ours,7", "large,Ash,8", "large,Elm,9")
)


def by_seed(metrics, datasets="x", middle=0.5):
    """A log of five seeds, in which Ours has the higher values."""
    rows = [
        f"{dataset},{model},{seed}" + f",{middle + lead * (seed + 5) / 100}" * len(metrics)
        for dataset in datasets
        for model, lead in {"Ash": 1, "Ours": 2}.items()
        for seed in range(5)
    ]
    return "\n".join([f"dataset,model,seed,{','.join(metrics)}", *rows])


LOG = by_seed([f"m{i}" for i in range(13)])


def two(ash, ours):
    return f"model,score\nAsh,{ash}\nOurs,{ours}\n"


def hint(audit, words):
    (found,) = (advice for advice in audit._record.hints if words in advice)
    return found


def is_tested(audit):
    return audit.testable


def has_bounds(audit):
    return set(audit.tidy("bounds")["dataset"]) == {"x", "y"}


def comparisons(n):
    return lambda audit: audit.tidy("rivals")[["wins", "ties", "losses"]].to_numpy().sum() == n


def checked(words):
    return lambda audit: any(words in line for line in audit._record.checked)


def about(metric):
    return lambda audit: [test.metric for test in audit._record.tests] == [metric]


# A table and its arguments; words of the hint; a keyword and its value, or ... to take the hint's
# own; and what following the hint brings about.
HINTS = [
    (PLAIN, {}, "state the direction", "better", ..., lambda a: "assume" not in a.report()),
    (PLAIN, {}, "bounds p", "n_test", 200, has_bounds),
    (MEANS, {}, "bounds p", "n_runs", 5, has_bounds),
    (MEANS, {"n_test": 200}, "means of several", "n_runs", 2, checked("accuracy figure")),
    (two("81.0", "84.0"), {}, "are accuracies", "n_test", 200, is_tested),
    (two("81.0", "84.0"), {"metric": "accuracy"}, "Pass", "n_test", 200, is_tested),
    (two("81 ± 1", "84 ± 1"), {}, "--n-runs", "n_runs", 5, is_tested),
    (two("1.8", "1.2"), {"metric": "mean rank"}, "Pass", "n_datasets", 20, is_tested),
    (ORACLE, {}, "the rivals", "against", ["Ash"], lambda a: a.verdict == "supported"),
    (TWO_METRICS, {}, "To test one", "metric", "RMSE", about("RMSE")),
    (LOG, {}, "Choose another", "metric", "m7", about("m7")),
    (HORIZONS, {}, "one alone", "where", ..., lambda a: "were averaged" not in a.report()),
    (HORIZONS, {}, "count each", "formula", ..., comparisons(4)),
    (BACKBONES, {}, "model's name", "formula", ..., comparisons(6)),
    (by_seed(["accuracy"], "xy"), {}, "splits of one", "where", ..., is_tested),
]


@pytest.mark.parametrize(
    ("table", "given", "words", "keyword", "value", "holds"),
    HINTS,
    ids=[f"{row[2]}-{row[3]}" for row in HINTS],
)
def test_a_hint_does_what_it_says(table, given, words, keyword, value, holds, tmp_path):
    (path := tmp_path / "table.csv").write_text(table, encoding="utf-8")
    given = {"claim": "Ours", **given}
    first = cs.audit(path, **given)
    advice = hint(first, words)
    assert keyword in advice
    second = cs.audit(
        path, **given, **{keyword: spelled_out(advice, keyword) if value is ... else value}
    )
    assert not holds(first)
    assert holds(second)

    flags = printed_flags(run("audit", path, *flags_of(given)), words, keyword, value)
    assert run("audit", path, *flags_of(given), *flags).stdout == second.report()


def test_rivals_without_a_claim_ask_for_one(tmp_path):
    (path := tmp_path / "table.csv").write_text(ORACLE, encoding="utf-8")
    flags = printed_flags(run("audit", path, "--against", "Ash"), "chooses", "claim", "Ours")
    assert "Verdict: supported" in run("audit", path, "--against", "Ash", *flags).stdout


@pytest.mark.parametrize("given", [{}, {"n_test": 200}])
def test_no_hint_asks_for_sizes_that_would_change_nothing(given):
    assert cs.audit(PLAIN, claim="Ours", metric="RMSE", **given)._record.hints == ()


def test_compare_tests_closeness_to_an_ideal_value():
    log = by_seed(["calibration_slope"], middle=1)
    metric = spelled_out(hint(cs.audit(log, claim="Ash"), "compare("), "metric")
    assert len(cs.compare(log, metric=metric).tidy()) == 1


def test_a_refusal_for_want_of_models_says_where_to_find_them():
    table = "dataset,accuracy,f1\nx,.91,.82\ny,.5,.6\n"
    with pytest.raises(cs.InputError, match="No column names the models") as refusal:
        cs.audit(table)
    models_in = spelled_out(str(refusal.value), "models_in")
    assert comparisons(2)(cs.audit(table, models_in=models_in, claim="f1"))


def test_the_formula_in_a_refusal_reads_the_table():
    table = "p,q,accuracy\nAsh,x,.91\nElm,x,.82\nAsh,y,.5\nElm,y,.6\n"
    with pytest.raises(cs.InputError, match="could name the models") as refusal:
        cs.audit(table)
    formula = spelled_out(str(refusal.value), "formula")
    assert comparisons(2)(cs.audit(table, formula, claim="Ash"))


def test_a_table_whose_number_returns_in_a_pdf_can_be_chosen(tmp_path):
    page = Figure(figsize=(8, 11))
    for top, rival in {0.9: "Ash", 0.5: "Elm"}.items():
        page.text(0.2, top, "Table 1: Accuracy on two datasets.")
        for line, row in enumerate(PLAIN.replace("Ash", rival).splitlines()):
            for column, text in enumerate(row.split(",")):
                page.text(0.2 + 0.15 * column, top - 0.03 - 0.018 * line, text)
    with rc_context({"pdf.fonttype": 42}):
        page.savefig(paper := tmp_path / "paper.pdf")
    first = cs.audit(paper, table=1, claim="Ours")
    assert "The reading of the table is in doubt" in " ".join(first.report().split())
    (note,) = (note for note in first.notes if note.code == "part-of-table")
    second = cs.audit(paper, table=spelled_out(note.advice, "table"), claim="Ours")
    assert list(second.tidy("rivals")["rival"]) == ["Elm"]
