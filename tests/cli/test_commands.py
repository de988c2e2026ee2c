import io
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import compstat as cs
from compstat.cli.main import main

TABLE = str(Path(__file__).parents[2] / "paper_examples" / "demsar2006" / "table6.csv")


def run(*arguments, **keywords):
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **keywords)


def test_results_go_to_stdout_and_notes_to_stderr():
    done = run("compare", TABLE)
    assert done.exit_code == 0
    assert "critical difference = 1.254" in done.stdout
    assert done.stderr.count("assumed to be better") == 1
    assert "assumed to be better" not in done.stdout


def test_detail_adds_the_paragraphs():
    result = cs.compare(TABLE, better="higher")
    for format, detail in (("text", "paper"), ("latex", "full")):
        done = run("compare", TABLE, "--better", "higher", "--format", format, "--detail", detail)
        assert result.methods(format, detail=detail) in done.stdout
        assert result.results(format, detail=detail) in done.stdout
    assert run("compare", TABLE, "--format", "json", "--detail", "full").exit_code == 2


def test_flags_mirror_the_arguments():
    flags = [
        "--metric",
        "auc",
        "--test",
        "wilcoxon",
        "--control",
        "C4.5",
        "--alpha",
        "0.1",
        "--option",
        "zeros=pratt",
    ]
    flags += ["--option", "tie_correction=TRUE", "--rope", "0.01", "--adjust", "hochberg"]
    expected = cs.compare(
        TABLE,
        metric="auc",
        test="wilcoxon",
        control="C4.5",
        alpha=0.1,
        rope=0.01,
        adjust="hochberg",
        options={"zeros": "pratt", "tie_correction": True},
    )
    assert run("compare", TABLE, *flags, "--format", "json").stdout == expected.to_json()
    for format in ("latex", "markdown"):
        printed = run("compare", TABLE, *flags, "--format", format).stdout
        assert printed.strip() == expected.table(format).strip()
    pairs = pd.read_csv(io.StringIO(run("compare", TABLE, *flags, "--format", "csv").stdout))
    pd.testing.assert_frame_equal(pairs, expected.tidy(), check_dtype=False)


def test_read_prints_a_table_that_compare_takes_from_stdin():
    tidy = run("read", TABLE, "--metric", "auc").stdout
    assert tidy.startswith("dataset,model,repeat,fold,metric,value")
    piped = json.loads(run("compare", "-", "--format", "json", input=tidy).stdout)
    assert piped["omnibus"]["statistic"] == pytest.approx(3.9867, abs=5e-5)
    assert len(json.loads(run("read", TABLE, "--format", "json").stdout)) == 56
    assert "4 models, 14 datasets" in run("read", TABLE, "--format", "text").stdout


def test_a_csv_of_predictions(tmp_path):
    frame = pd.DataFrame({"y": list("pn" * 8), "a": list("pn" * 8), "b": list("np" * 3 + "pn" * 5)})
    frame.to_csv(tmp_path / "predictions.csv", index=False)
    done = run("compare", str(tmp_path / "predictions.csv"), "--truth", "y", "--format", "json")
    assert json.loads(done.stdout)["pairs"][0]["pvalue"] == pytest.approx(2 / 2**6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "absent.csv"], "absent.csv"),
        (["compare", TABLE, "--test", "anova"], "test must be"),
        (["compare", TABLE, "--option", "zeros"], "NAME=VALUE"),
        (["compare", TABLE, "--positive", "yes"], "needs --truth"),
        (["compare", TABLE, "--groups", "patient"], "no such column"),
        (["compare", TABLE, "--out", f"{TABLE}/report"], "table6.csv"),
    ],
)
def test_bad_input_exits_with_two_and_one_message(arguments, message):
    done = run(*arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert done.stderr.count("Error:") == 1
    assert message in done.stderr.partition("Error:")[2]


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import compstat.cli.main", {"numpy", "pandas"}),
        (f"import compstat; compstat.read({TABLE!r})", {"scipy.stats", "sklearn", "matplotlib"}),
        ("from compstat import compare", {"scipy.stats", "scipy.optimize"}),
        (f"import compstat; compstat.compare({TABLE!r})", {"sklearn", "matplotlib"}),
    ],
)
def test_only_what_is_needed_is_imported(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not unwanted & set(loaded)


def test_the_demo_prints_both_verdicts_and_writes_both_reports(tmp_path):
    done = run("demo", "--out", str(tmp_path))
    first, last = done.stdout.split("Performance on the digits dataset")
    assert "4 models, 8 datasets" in first
    assert "verdict:" in first
    assert "Brier score ↓" in last
    assert "significantly better than" in last
    for study in ("many-datasets", "one-dataset"):
        assert {".pdf", ".tex", ".md", ".html"} <= {p.suffix for p in (tmp_path / study).rglob("*")}
