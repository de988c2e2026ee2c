import itertools
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.stats

from compstat import CompstatWarning, InputError
from compstat.stats import wilcoxon
from compstat.stats.paired.walsh import WalshAverages, walsh_averages_at

TIED_A = [69, 70, 71, 73, 74, 76, 77, 78, 79, 80, 81, 82, 83, 85, 87]
TIED_B = list(range(70, 85))
UNTIED = [1.83, 0.5, 1.62, 2.48, -1.68, 1.88, -0.55, 3.06, 1.3, -0.21, 0.94, 2.2]


def enumerated(d, zeros="drop"):
    """P(W+ >= observed) and P(W+ <= observed) over all sign patterns."""
    d = np.asarray(d, dtype=float)
    n_zeros = int((d == 0).sum())
    kept = {"drop": 0, "pratt": n_zeros, "demsar": n_zeros // 2 * 2}[zeros]
    ranks = scipy.stats.rankdata(np.abs(np.append(d[d != 0], [0] * kept)))[: len(d) - n_zeros]
    sums = np.array(list(itertools.product((0, 1), repeat=len(ranks)))) @ ranks
    observed = ranks[d[d != 0] > 0].sum()
    return (sums >= observed).mean(), (sums <= observed).mean()


@pytest.mark.parametrize("zeros", ["drop", "pratt", "demsar"])
def test_p_values_match_enumeration_with_ties_and_zeros(zeros):
    rng = np.random.default_rng(0)
    for _ in range(40):
        d = rng.integers(-3, 5, size=rng.integers(1, 11))
        greater, less = enumerated(d, zeros)
        found = [wilcoxon(d, zeros=zeros, alternative=side).pvalue for side in ("greater", "less")]
        assert found == pytest.approx([greater, less], rel=1e-12)
        assert wilcoxon(d, zeros=zeros).pvalue == pytest.approx(min(1, 2 * min(greater, less)))


@pytest.mark.parametrize("scale", [1, 100, 1e-9, 1e12])
def test_rounding_noise_splits_no_tie(scale):
    a = np.array([0.83, 0.72, 0.95, 0.64, 0.58, 0.91, 0.77]) * scale
    b = np.array([0.81, 0.70, 0.93, 0.66, 0.53, 0.85, 0.70]) * scale
    result = wilcoxon(a, b)
    assert (result.statistic, result.pvalue) == (2.5, 10 / 128)  # by enumeration


def test_ties_and_zeros_that_change_the_verdict():
    result = wilcoxon(TIED_A, TIED_B)  # by enumeration
    assert (result.extra["w_plus"], result.extra["w_minus"]) == (73, 18)
    assert [result.extra[name] for name in ("wins", "ties", "losses")] == [10, 2, 3]
    assert result.extra["rank_biserial"] == pytest.approx(55 / 91)
    assert result.pvalue == 245 / 4096
    assert "exact" in result.method
    assert wilcoxon(TIED_A, TIED_B, alternative="greater").pvalue == 245 / 8192
    assert wilcoxon(TIED_B, TIED_A, alternative="less").pvalue == 245 / 8192


def test_agrees_with_r_on_tied_data():
    # wilcox.test(a, b, paired = TRUE, exact = FALSE)
    normal = wilcoxon(TIED_A, TIED_B, method="asymptotic")
    assert normal.pvalue == pytest.approx(0.0425589652442)
    assert "normal" in normal.method
    # coin::wilcoxsign_test(a ~ b, distribution = "exact", zero.method = "Pratt")
    assert wilcoxon(TIED_A, TIED_B, zeros="pratt").pvalue == 0.0625


@pytest.mark.parametrize(
    ("side", "statistic", "pvalue", "interval"),
    [
        ("two.sided", 11, 0.02685546875, (0.145, 2.04)),
        ("greater", 67, 0.013427734375, (0.375, math.inf)),
        ("less", 67, 0.989501953125, (-math.inf, 1.89)),
    ],
)
def test_estimate_and_interval_agree_with_r(side, statistic, pvalue, interval):
    result = wilcoxon(UNTIED, alternative=side)  # wilcox.test(d, conf.int = TRUE, alternative =)
    assert (result.statistic, result.pvalue) == (statistic, pvalue)
    assert result.estimate == pytest.approx(1.2225)
    assert result.conf_int == pytest.approx(interval)


def test_demsars_table_2():
    c45 = [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957]
    tuned = [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978]
    result = wilcoxon(tuned, c45, zeros="demsar", method="asymptotic")
    assert (result.extra["w_plus"], result.extra["w_minus"]) == (93, 12)  # Demšar (2006)
    z = (12 - 14 * 15 / 4) / math.sqrt(14 * 15 * 29 / 24)
    assert result.pvalue == pytest.approx(2 * scipy.stats.norm.cdf(z))


@pytest.mark.parametrize("method", ["exact", "asymptotic"])
@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.3])
def test_interval_holds_exactly_the_shifts_that_are_not_rejected(method, alpha):
    rng = np.random.default_rng(1)
    for _ in range(12):
        d = rng.integers(-4, 7, size=rng.integers(4, 30)).astype(float)
        low, high = wilcoxon(d, alpha=alpha, method=method).conf_int
        edges = np.clip([low, high], -20, 20)
        for shift in np.add.outer(edges, [-0.1, 0.1]).ravel():
            accepted = wilcoxon(d - shift, method=method).pvalue > alpha
            assert accepted == (low < shift < high)


@pytest.mark.parametrize("sign", [1, -1])
def test_tiny_p_values_keep_their_precision(sign):
    assert wilcoxon(sign * np.arange(1, 61)).pvalue == 2.0**-59
    assert wilcoxon(sign * np.arange(1, 3001)).pvalue > 0


def test_exact_on_request_beyond_the_range_of_counts():
    d = np.where(np.arange(1100) < 520, -1.0, 1.0)  # all tied, so it is the sign test
    expected = 2 * Fraction(sum(math.comb(1100, i) for i in range(521)), 2**1100)
    assert wilcoxon(d, method="exact").pvalue == pytest.approx(float(expected), rel=1e-10)


def test_large_samples_turn_to_the_normal_approximation_and_say_so():
    d = np.random.default_rng(2).normal(0.2, 1, size=150).round(1)
    result = wilcoxon(d)
    assert "normal" in result.method
    assert result.pvalue == pytest.approx(scipy.stats.wilcoxon(d, correction=True).pvalue)


def test_series_are_paired_by_key():
    a = pd.Series([52, 61, 73, 80, 88, 97], index=list("uvwxyz"))
    b = pd.Series([91, 83, 76, 70, 59, 51], index=list("zyxwvu"))
    assert wilcoxon(a, b).pvalue == 2 / 64


@pytest.mark.parametrize("zeros", ["drop", "pratt", "demsar"])
@pytest.mark.parametrize("n", [1, 14, 200])
def test_identical_models_get_p_1_and_a_warning(zeros, n):
    with pytest.warns(CompstatWarning, match="same scores"):
        result = wilcoxon(np.arange(n), np.arange(n), zeros=zeros)
    assert (result.pvalue, result.estimate) == (1, 0)


def test_too_few_datasets_give_an_unbounded_interval_and_say_so():
    result = wilcoxon([1, 2, 3, 4, 5])
    assert result.conf_int == (-math.inf, math.inf)
    assert {note.code for note in result.notes} == {"too-few-differences", "unbounded-interval"}


def test_an_interval_of_no_width_is_explained():
    assert [note.code for note in wilcoxon([2] * 9).notes] == ["zero-width-interval"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"zeros": "prat"}, "pratt"), ({"method": "x"}, "method"), ({"alpha": 5}, "alpha")],
)
def test_bad_options_are_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        wilcoxon(UNTIED, **keywords)


@pytest.mark.parametrize("n", [1, 2, 7, 30, 251, 700])
@pytest.mark.parametrize("kind", ["smooth", "rounded", "constant", "scales", "infinite"])
def test_walsh_averages_match_the_full_list(n, kind):
    rng = np.random.default_rng(n)
    d = rng.normal(size=n)
    if kind == "infinite":
        d = np.append(d, [np.inf] * (n // 3) + [-np.inf] * (n // 4 + 1))
    else:
        d = {"rounded": d.round(1), "constant": 0 * d + 0.1, "scales": d**15}.get(kind, d)
    with np.errstate(invalid="ignore"):
        sums = np.add.outer(d, d)[np.triu_indices(len(d))]
    listed = np.sort(np.where(np.isnan(sums), 0, sums / 2))
    walsh = WalshAverages(np.sort(d))
    places = [0, len(listed) - 1, *rng.integers(len(listed), size=20).tolist()]
    assert [walsh[i] for i in places] == pytest.approx(listed[places], rel=1e-12, abs=1e-14)
    assert (walsh[-1], walsh[len(listed)]) == (-math.inf, math.inf)


@pytest.mark.parametrize("n", [1, 3, 20, 121, 250])
def test_walsh_averages_of_many_rows_match_the_full_lists(n):
    rng = np.random.default_rng(n)
    d = rng.normal(size=n)
    odd = rng.choice([np.inf, -np.inf, np.nan, 1.0], (3, n), p=[0.3, 0.1, 0.2, 0.4])
    rows = np.sort([d, d.round(1), d.round(), 0 * d, d**15, 1e9 + d, 1e-300 * d, *(odd * d)])
    with np.errstate(invalid="ignore"):
        sums = [np.add.outer(own, own) for own in (row[~np.isnan(row)] for row in rows)]
    lists = [np.sort(own[np.triu_indices(len(own))] / 2) for own in sums]
    lists = [np.r_[np.sort(np.where(np.isnan(own), 0, own)), np.inf, -np.inf] for own in lists]
    for _ in range(10):
        positions = np.array([rng.integers(-1, len(own) - 1, size=4) for own in lists])
        expected = [own[at] for own, at in zip(lists, positions, strict=True)]
        found = walsh_averages_at(rows, np.repeat(range(len(rows)), 4), positions.ravel())
        np.testing.assert_array_equal(found, np.ravel(expected))
