import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from reviewcore.complaints.disproportionality import chi_square, prr, ror, shrunk
from reviewcore.complaints.signals import Counts, Criteria, find_rises, find_signals, sours
from reviewcore.complaints.tally import tally
from reviewcore.review import Complaint, InputError, Review

RIFABUTIN = 41, 14, 754, 591_958
ASPIRIN = 189, 10_845, 104, 10_933
LEAK = (Complaint("product", "leak", False, "text", 0, 1),)


def counts_of(reporters, reports, names=None):
    reporters = np.array(reporters)
    reports = np.array(reports).reshape(len(reporters), -1)
    names = names or [f"product {i}" for i in range(len(reporters))]
    categories = [f"harm {i}" for i in range(reports.shape[1])]
    return Counts(names, categories, reporters, reporters, reporters, reports, 0 * reports)


def test_rifabutin_and_uveitis_give_the_worked_figures():
    assert tuple(prr(*RIFABUTIN)) == pytest.approx((585.99, 494.33, 694.66), abs=0.005)
    assert tuple(ror(*RIFABUTIN)) == pytest.approx((2299.19, 1248.16, 4235.27), abs=0.005)
    assert chi_square(*RIFABUTIN, yates=False) == pytest.approx(22_739.50, abs=0.005)
    assert chi_square(*RIFABUTIN) == pytest.approx(22_187.27, abs=0.005)


def test_the_aspirin_trial_gives_the_worked_figures():
    assert tuple(prr(*ASPIRIN)) == pytest.approx((1.817802, 1.433031, 2.305884), abs=1e-6)
    assert tuple(ror(*ASPIRIN)) == pytest.approx((1.832054, 1.440042, 2.330780), abs=1e-6)
    assert chi_square(*ASPIRIN, yates=False) == pytest.approx(25.013884, abs=1e-6)
    assert chi_square(*ASPIRIN) == pytest.approx(24.429057, abs=1e-6)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.tuples(*[st.integers(0, 6) | st.integers(0, 10**7)] * 4))
def test_any_table_gives_ordered_intervals_and_scipys_chi_square(cells):
    a, b, c, d = cells
    for ratio in prr(*cells), ror(*cells), shrunk(*cells):
        if a and c + d:
            assert 0 < ratio.low <= ratio.value <= ratio.high < np.inf
        if not c + d:
            assert np.isnan(ratio).all()
    if min(a + b, c + d, a + c, b + d):
        expected = stats.chi2_contingency([[a, b], [c, d]]).statistic
        assert chi_square(*cells) == pytest.approx(expected, abs=1e-6)


def test_no_report_never_looks_like_an_excess():
    assert prr(0, 2, 1, 5_000).value == ror(0, 2, 1, 5_000).value == 0


def test_a_planted_threefold_excess_is_found_and_leads_the_list():
    random = np.random.default_rng(0)
    found = first = 0
    for _ in range(200):
        reporters = np.append(1_000, random.lognormal(5.5, 1.2, 199).astype(int) + 1)
        rates = np.tile(np.geomspace(0.01, 0.0005, 16), (200, 1))
        rates[0, 0] *= 3
        signals = find_signals(counts_of(reporters, random.binomial(reporters[:, None], rates)))
        found += signals.status[0, 0] == "signal"
        first += [own[0] for own in signals.ranking()] == [0, 0]
    assert found >= 190
    assert first >= 140


def test_shuffled_products_give_few_signals():
    random = np.random.default_rng(0)
    product = random.choice(200, 100_000, p=random.dirichlet(np.ones(200)))
    rates = np.geomspace(0.01, 0.0005, 16) * np.where(product < 20, 5, 1)[:, None]
    complained = random.random(rates.shape) < rates

    def signals(product):
        reports = np.stack([np.bincount(product[own], minlength=200) for own in complained.T], 1)
        return find_signals(counts_of(np.bincount(product, minlength=200), reports))

    shuffled = [signals(random.permutation(product)) for _ in range(20)]
    assert np.mean([own.status == "signal" for own in shuffled]) < 0.02
    assert sum(own.robust.sum() for own in shuffled) <= 3
    assert signals(product).robust[:20].sum() > 40


def test_one_report_on_a_tiny_product_does_not_lead_the_list():
    rows = list(find_signals(counts_of([1, 400, 20_000], [1, 7, 200])).rows())
    assert [(row["name"], row["status"]) for row in rows] == [
        ("product 1", "no_signal"),
        ("product 2", "no_signal"),
        ("product 0", "too_few"),
    ]
    assert rows[-1]["prr"] > 90


def test_a_product_without_reports_is_cleared_only_if_it_has_enough_reviews():
    status = find_signals(counts_of([10, 2_000, 20_000], [0, 0, 200])).status
    assert status[:2, 0].tolist() == ["too_few", "no_signal"]


def test_the_criteria_can_be_moved():
    counts = counts_of([20, 5_000], [2, 5])
    assert find_signals(counts).status[0, 0] == "too_few"
    assert find_signals(counts, Criteria(reports=2)).status[0, 0] == "signal"
    with pytest.raises(InputError, match="PRR"):
        Criteria(prr=float("nan"))


def test_a_single_product_and_a_shared_harm_still_show_their_rates():
    (alone,) = find_signals(counts_of([200], [30])).rows()
    assert (alone["status"], alone["rate"], alone["prr"]) == ("no_comparison", 0.15, None)
    shared = find_signals(counts_of([200, 400], [30, 60])).rows()
    assert {(r["status"], r["rate"], r["other_rate"]) for r in shared} == {
        ("no_signal", 0.15, 0.15)
    }


def test_reviews_without_a_product_are_shown_but_enter_no_comparison():
    rows = find_signals(counts_of([100, 100, 900], [9, 1, 300], ["a", "b", None])).rows()
    assert [(r["name"], r["status"], r["other_reporters"]) for r in rows] == [
        ("a", "signal", 100),
        ("b", "no_signal", 100),
        (None, "no_comparison", 0),
    ]


def test_repeats_count_once_and_unassessed_reviews_leave_the_denominator():
    found = [
        *[(Review("", reviewer="kim", product="Mint", brand="Acme"), LEAK * 2)] * 3,
        (Review("", reviewer="kim", product="Lime", brand="Acme"), LEAK),
        *[(Review("", product=" mint", brand="Acme"), LEAK)] * 2,
        (Review("", reviewer="lee", product="Mint", brand="Acme"), ()),
        *[(Review("", reviewer="max", product="Mint", brand="Acme"), None)] * 2,
    ]
    rows = {row["name"]: row for row in find_signals(tally(found)).rows()}
    mint = [rows["Mint"][key] for key in ("reports", "reporters", "reviews", "coverage")]
    assert mint == [3, 4, 8, 0.75]
    (brand,) = find_signals(tally(found, "brand")).rows()
    assert (brand["reports"], brand["reporters"]) == (3, 4)


def test_people_who_share_a_placeholder_name_each_count():
    found = [(Review("", reviewer="Anonymous", product="Mint"), LEAK)] * 4
    assert tally(found).reports.sum() == 4


def test_no_reviews_give_an_empty_table():
    assert list(find_signals(tally([])).rows()) == []


def test_a_sudden_rise_is_marked_and_growing_sales_are_not():
    reports = [[2, 1, 2, 3, 14, 2], [2, 1, 2, 3, 14, 2], [9, 0, 0, 0, 0, 2]]
    reporters = [[200] * 6, [200, 200, 200, 200, 1_400, 200], [10, 0, 50, 50, 50, 50]]
    rises = find_rises(reports, reporters)
    assert np.argwhere(rises.sudden).tolist() == [[0, 4]]
    assert rises.baseline[0, 4] == 0.01
    assert rises.chance[0, 4] == pytest.approx(stats.binom.sf(13, 22, 0.2))


def test_a_steady_rate_seldom_shows_a_rise():
    reports = np.random.default_rng(0).binomial(300, 0.02, (500, 36))
    assert find_rises(reports, 300).sudden.mean() < 0.005


def test_only_text_far_below_its_stars_sours():
    assert sours([5, 5, 1, np.nan], [2.9, 4.2, 4.8, 1]).tolist() == [True, False, False, False]
