import contextlib
import io
import json
import pickle

import pytest

import compstat as cs
from compstat.core.display.numbers import number
from compstat.core.display.text import printable
from tests.report import studies

NAMES = ("随机森林", "Лес", "café")


@contextlib.contextmanager
def console(encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    with contextlib.redirect_stdout(stream):
        yield lambda: stream.buffer.getvalue().decode(encoding)
    assert (stream.encoding, stream.errors) == (encoding, "strict")


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "cp932", "ascii"])
def test_every_result_prints_on_a_legacy_console(encoding):
    result = studies.errors(NAMES, rope=0.01, test="wilcoxon")
    estimates = cs.estimate(studies.data("test-set", NAMES))
    audit = cs.audit(f"method,accuracy\n{NAMES[0]},91.5\nLes,90.0", claim=NAMES[0], n_test=200)
    with console(encoding) as shown:
        print(result, estimates, audit, audit.report("markdown"), studies.data("seeds", NAMES))
        for each in (result, estimates):
            print(each.methods(), each.results("markdown"), each.table(), each.caption())
        assert "Wilcoxon signed-rank test" in shown()


def test_print_spells_out_only_what_the_console_lacks():
    with console("cp1252") as shown:
        print(printable("Demšar: α = 0.05, χ² = −1 ± 2, ř, 林"))
        assert shown().strip() == r"Demšar: alpha = 0.05, chi² = -1 ± 2, r, \u6797"


def test_the_text_itself_stays_exact(tmp_path):
    result = studies.errors(NAMES)
    exact = result.methods()
    assert type(exact) is str
    with console("cp1252"):
        text = result.methods()
        (tmp_path / "methods.txt").write_text(text, "utf-8")
        assert text == f"{text}" == text + "" == pickle.loads(pickle.dumps(text)) == exact
    assert (tmp_path / "methods.txt").read_text("utf-8") == exact


def test_printed_json_keeps_the_names():
    with console("cp1252") as shown:
        print(studies.errors(NAMES).to_json())
        assert tuple(row["model"] for row in json.loads(shown())["models"]) == NAMES


@pytest.mark.parametrize(
    ("value", "text"), [(0.99996, "0.99996"), (1.0, "1"), (1 - 1e-15, "1"), (0.99949, "0.9995")]
)
def test_a_number_is_not_rounded_up_to_one(value, text):
    assert number(value) == text
