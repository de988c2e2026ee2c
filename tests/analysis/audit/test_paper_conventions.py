"""Conventions of real papers that are no slips, each beside a slip that still is one."""

import pytest
from scipy import stats

import compstat as cs
from tests.analysis.audit.printed_tables import inconsistencies, located

HORIZONS = """Dataset,Horizon,Ours,Ash
north,96,80.0,70.0
north,192,82.0,72.0
north,Avg,81.0,71.0
south,96,60.0,50.0
south,192,62.0,52.0
south,Avg,61.0,51.0
Wins,Wins,{},0
"""
ORACLE = """Method,a,b,c,Avg. rank
Oracle,90.0,80.0,89.0,-
Ash,82.3,71.8,76.8,{}
Ours w/o depth,83.3,72.8,77.8,2.0
Ours,84.3,73.1,79.8,1.0
"""
SECTIONS = """Method,a,b,c
Supervised:,,,
Ash,{0}88.9{0},{0}90.7{0},{0}79.4{0}
Elm,87.7,89.4,78.6
Zero-shot:,,,
Oak,{1},84.9,41.5
Ours,**63.4**,**85.9**,**42.5**
"""


def test_wins_may_count_the_rows_of_averages():
    assert not inconsistencies(cs.audit(HORIZONS.format(4)))
    assert not inconsistencies(cs.audit(HORIZONS.format(6)))
    assert located(cs.audit(HORIZONS.format(5))) == {("inconsistent-wins", "Ours", None)}


def test_a_model_without_a_rank_may_stand_outside_the_ranking():
    assert not inconsistencies(cs.audit(ORACLE.format("3.0")))
    assert located(cs.audit(ORACLE.format("2.5"))) == {("inconsistent-mean-rank", "Ash", None)}


def test_the_report_says_when_an_oracle_or_a_variant_counts_as_a_rival():
    def doubts(**options):
        audit = cs.audit(ORACLE.format("3.0"), claim="Ours", **options)
        return [f.message for f in audit.findings if f.code == "doubtful-rivals"]

    assert "Oracle and Ours w/o depth" in doubts()[0]
    assert not doubts(where={"model": ["Ours", "Ash"]})
    assert not doubts(against=["Ash"])


def test_bold_may_mark_the_best_of_each_section():
    assert not inconsistencies(cs.audit(SECTIONS.format("**", "62.4")))
    assert located(cs.audit(SECTIONS.format("**", "64.4")), "warning") == {
        ("bold-beside-best", "Ours", "a")
    }


def test_a_weighted_average_alone_in_its_block_is_no_error():
    rows = "Ash,7,50.0,60.0,58.0\nAsh,13,60.0,70.0,68.0\nOurs,7,70.0,80.0,78.0\n"
    audit = cs.audit(f"Model,Size,a,b,Average\n{rows}")
    assert inconsistencies(audit, "warning")
    assert not inconsistencies(audit, "error")


def test_models_that_are_never_bold_and_mostly_ahead_may_be_out_of_the_contest():
    rows = "Big,91.3,52.4,85.8,70.0\nHuge,90.3,62.4,86.8,60.0\nAsh,65.3,54.4,76.5,61.0\n"
    audit = cs.audit(f"Method,a,b,c,d\n{rows}Ours,**66.3**,**56.4**,**77.0**,**62.0**\n")
    assert [f.code for f in inconsistencies(audit)] == ["bold-convention"]


def test_too_few_datasets_says_which_rows_were_not_counted():
    def found(code, formula=None):
        audit = cs.audit(HORIZONS.format(4), formula=formula, claim="Ours")
        return next(f for f in audit.findings if f.code == code)

    averaged = found("settings-averaged")
    assert 'differ only in "Horizon"' in averaged.message
    assert "on 2 datasets" in found("too-few-datasets").message
    assert "on 4 datasets" in found("too-few-datasets", averaged.advice.split('"')[-2]).message


@pytest.mark.parametrize(("last", "found"), [("**81.2**,80.1", False), ("81.2,**80.1**", True)])
def test_bold_may_mark_the_best_of_each_group_of_models(last, found):
    rows = ["dataset,Ash,Ash+,Elm,Elm+", "x,70.1,**71.3**,72.4,**73.5**", f"y,82.6,**83.7**,{last}"]
    codes = {finding.code for finding in cs.audit("\n".join(rows), metric="accuracy").findings}
    assert ("bold-beside-best" in codes) == found


def test_mean_ranks_beside_the_scores_are_not_held_to_one_score():
    rows = "Model,MASE,Rank\nAsh,1.05,2.33\nElm,1.10,1.17\nOak,1.21,2.83\nYew,1.30,3.67\n"
    assert [f.code for f in cs.audit(rows).findings] == ["not-checked"]


@pytest.mark.parametrize("zero", ["0.0E+00 ± 0.0E+00", "0 ± 0"])
def test_a_zero_among_tiny_errors_is_not_rounded_coarsely(zero):
    table = f"Method,error\nOurs,{zero}\nAsh,2.58E-04 ± 3.92E-05\n"
    audit = cs.audit(table, claim="Ours", n_runs=30)
    # A one-sample t of 2.58e-4 / (3.92e-5 / sqrt(30)) = 36 on 29 degrees of freedom, by scipy.
    expected = 2 * stats.t.sf(2.58e-4 / 3.92e-5 * 30**0.5, 29)
    assert audit.verdict == "supported"
    assert audit.tidy("bounds")["p_independent"][0] == pytest.approx(expected, rel=0.01, abs=0)


def test_zeros_with_an_exponent_stay_tied_under_the_check_of_rounding():
    rows = [f"won{n},{n}.10E-09,{n}.90E-05" for n in range(1, 7)]
    rows += [f"tied{n},0.00E+00,0.00E+00" for n in range(6)]
    audit = cs.audit("\n".join(["Function,Ours,Ash", *rows]), claim="Ours", better="lower")
    checks = audit.tidy("checks").set_index("check")
    assert checks["pvalue_adj"]["rounding"] == pytest.approx(2 / 2**6)  # six wins of six
