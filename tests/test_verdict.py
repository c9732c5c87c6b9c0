import re

import numpy as np
import pytest
from generated import case

import explorer
from explorer import functions, tolerant_test

METHODS = ["explicit", "implicit"]
BUDGET = {"explicit": 30_000, "implicit": 1_000_000}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("flips", "expected"), [(0.1, "accept"), (0.2, "reject")])
def test_flips_get_their_verdicts(flips, expected, method):
    f = functions.halfspace(20).with_noise(flips)
    verdict = tolerant_test(f, k=1, method=method, queries=BUDGET[method])
    # The implicit method's witness is only nearly a function of k directions.
    certified = (expected, method) != ("accept", "implicit")
    assert (verdict.verdict, verdict.certified) == (expected, certified)
    word = "certified: f is" if certified else "not certified: f seems"
    claim = {"accept": "not far from", "reject": "not near"}[expected]
    members = "any function of at most k = 1 direction"
    members += ", if it is no rougher than stripes 0.02 wide (100-smooth)" * (expected == "reject")
    assert verdict.sentence == f"{expected.title()}, {word} {claim} the class, which is {members}."
    assert ("no proof" in verdict.reason) != certified


def test_a_distance_between_near_and_far_is_said_to_be():
    f = functions.halfspace(5).with_noise(0.15)
    verdict = tolerant_test(f, k=1, near=0.1, far=0.2, queries=40_000)
    low, high = map(float, re.findall(r"0\.\d+", verdict.reason)[:2])
    assert 0.1 < low < 0.15 < high < 0.2
    assert "between near = 0.1 and far = 0.2, where either answer is right" in verdict.reason


def years(u, ends):
    return (2000 + 5 * u[:, 0] > ends[0]) & (2000 + 5 * u[:, 0] < ends[1])


@pytest.mark.slow
def test_a_member_in_a_sliver_of_wide_bounds_is_found():
    among = explorer.Family(years, [(0, 3000)] * 2)
    verdict = tolerant_test(lambda x: years(x, (1997, 2004)), n=3, k=1, among=among, queries=8000)
    assert verdict.sentence.endswith("f is not far from the class, which is your own (k = 1).")
    assert np.ptp(verdict.estimate.parameters) == pytest.approx(7, abs=0.3)


def test_a_member_that_no_search_can_find_is_undecided():
    def needle(u, p):
        return abs(u[:, 0]) < 0.6745 * (p[0] == 0.123)

    among = explorer.Family(needle, [(0, 1)])
    verdict = tolerant_test(lambda x: needle(x, [0.123]), n=3, k=1, among=among, queries=20_000)
    assert verdict.verdict == "undecided" and "may have missed the best member" in verdict.reason


@pytest.mark.parametrize(
    ("f", "options", "name"),
    [
        (functions.coin_flips(), {"queries": 5000}, "noise"),
        (functions.coin_flips(), {"queries": 20_000, "method": "implicit"}, "noise"),
        (functions.ball(200), {"queries": 200_000}, "spread"),
        (functions.ball(10), {"queries": 50_000}, "stand-in"),
        (functions.ball(500), {"queries": 2_000_000, "method": "implicit"}, "spread"),
        (functions.slab(10), {"k": 1, "among": "halfspace", "queries": 20_000}, "stand-in"),
    ],
    ids=repr,
)
def test_each_bound_can_prove_a_rejection(f, options, name):
    verdict = tolerant_test(f, **options)
    assert (verdict.verdict, verdict.certified) == ("reject", True)
    assert f"By the {name} bound" in verdict.reason


def test_a_rejection_that_trusts_the_search_says_so():
    options = {"k": 1, "among": "halfspace", "method": "implicit", "queries": 2_000_000}
    verdict = tolerant_test(functions.slab(20), **options)
    assert (verdict.verdict, verdict.certified) == ("reject", False)
    assert verdict.sentence.startswith("Reject, not certified: f seems not near the class, which")
    assert "no proof" in verdict.reason
    assert "This rejects the class (a halfspace), and not the number of directions" in str(verdict)


@pytest.mark.parametrize(
    ("f", "options"),
    [
        (functions.stripes(30), {"k": 1, "t": 0.3, "queries": 20_000}),
        (functions.stripes(), {"k": 1, "t": 0.02, "queries": 3000}),
        (functions.stripes(frequency=300), {"k": 1, "queries": 10_000}),
        (functions.stripes(), {"k": 1, "method": "implicit", "queries": 200_000}),
        (functions.parity(10, k=6), {"k": 6, "s": 100, "queries": 3000}),
        (functions.parity().with_noise(0.1), {"queries": 1000}),
        (functions.parity().with_noise(0.1), {"queries": 10_000, "method": "implicit"}),
        (lambda X: np.tanh(X[:, 0]), {"n": 300, "k": 1, "t": 0.001, "queries": 1000}),
        (functions.intersection(20, threshold=1.2), {"near": 1e-3, "far": 5e-3, "queries": 10_000}),
    ],
)
def test_a_failed_search_rejects_nothing(f, options):
    assert tolerant_test(f, **options).verdict != "reject"


@pytest.mark.parametrize("frequency", [3000, 10_000])
def test_structure_that_could_pass_for_noise_withdraws_the_bound(frequency):
    def f(points):
        return np.sin(frequency * points[:, 0]) > 0

    verdict = tolerant_test(f, n=3, k=1, queries=10_000)
    assert (verdict.verdict, verdict.estimate.upper) == ("undecided", 1)
    assert "Give s or surface_area" in verdict.reason


def test_the_advice_names_the_obstacle():
    blurred = tolerant_test(functions.stripes(frequency=40), k=1, t=0.3, queries=5000, polish=False)
    assert blurred.verdict == "undecided" and not blurred.certified
    assert "leave t out" in blurred.reason
    f = functions.halfspace(5).with_noise(0.1)
    tight = tolerant_test(f, k=1, near=0.099, far=0.101, queries=5000)
    assert tight.verdict == "undecided" and "move near and far apart" in tight.reason
    sharp = tolerant_test(functions.halfspace(5), k=1, method="implicit", t=1e-4, queries=20_000)
    assert "leave t out" in sharp.reason


def test_it_finds_its_own_t():
    stripes = tolerant_test(functions.stripes(20), k=1, queries=60_000)
    assert stripes.verdict == "accept"
    assert stripes.estimate.options.t == pytest.approx(0.08 / 1.91**2, rel=0.4)

    def t(**options):
        return tolerant_test(
            functions.halfspace(5), k=1, queries=5000, **options
        ).estimate.options.t

    assert (t(), t(t=0.3), t(s=100), t(method="implicit")) == (0.15, 0.3, 0.15, 0.2)


def test_a_class_needs_no_finer_t_than_the_papers():
    def t(**options):
        return explorer.estimate(
            functions.stripes(5, frequency=60), k=1, queries=5000, **options
        ).options.t

    assert t() < 0.005 < t(s=8) == pytest.approx(t(s=4) / 4)
    assert t(surface_area=2) == pytest.approx(0.08 / 2**2, rel=0.01)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("noise", [0, 0.1])
def test_the_default_smoothing_suits_stripes(method, noise):
    f = functions.stripes(30).with_noise(noise, "boundary")
    assert explorer.estimate(f, k=1, method=method).correlation > 0.7 - noise


def test_a_rejection_names_the_class_that_it_rules_out():
    def stripes(X):  # a function of one direction, but far too rough to be seen as one
        return np.sin(30_000 * X[:, 0]) > 0

    options = {"n": 3, "queries": 10_000}
    verdict = tolerant_test(stripes, k=1, **options)
    count = explorer.count_directions(lambda X: stripes(X) & (X[:, 1] * X[:, 2] > 0), **options)
    for said in (verdict.sentence, verdict.estimate.sentence, count.sentence):
        assert "100-smooth" in said or not re.search("Reject|and 0|k = . is ruled out", said)
    assert "smooth" not in tolerant_test(stripes, k=1, among="halfspace", **options).sentence


@pytest.mark.slow
def test_the_bound_on_discarded_directions_covers_one_that_was_missed():
    def f(points):
        return 0.75 * np.sign(points[:, 0]) + 0.25 * np.sign(points[:, 1])

    starved, full = (tolerant_test(f, n=50, queries=budget) for budget in (15_000, 300_000))
    assert (starved.estimate.kept, full.estimate.kept) == (1, 2)
    missed = 0.25 * (2 / np.pi) * np.arcsin(np.exp(-0.15))  # sign(x₂)'s correlation with Pₜf
    assert starved.hidden > missed
    assert full.hidden < starved.hidden / 2


@pytest.mark.parametrize(("near", "far"), [(0.2, 0.1), (0.1, 0.5), (-0.1, 0.2), (0.1, 0.1)])
def test_bad_thresholds(near, far):
    with pytest.raises(ValueError, match=f"near = {near}"):
        tolerant_test(functions.halfspace(5), near=near, far=far)


@pytest.mark.parametrize("call", [tolerant_test, explorer.count_directions])
def test_questions_that_need_the_bound_keep_it(call):
    with pytest.raises(ValueError, match="needs the upper bound"):
        call(functions.halfspace(5), certify=False)


def test_a_tolerance_ends_no_undecided_test():
    def faint(X):  # any two bounds on it are within the tolerance
        return 0.02 * np.sign(X[:, 0])

    options = {"near": 0.01, "far": 0.03, "tolerance": 0.1, "among": "halfspace"}
    verdict = tolerant_test(faint, n=5, k=1, **options)
    assert verdict.verdict == "accept" and verdict.estimate.queries < 100_000


@pytest.mark.parametrize(("amplitude", "queries"), [(1, 1300), (0.1, 20_000)])
def test_queries_that_no_upper_bound_can_use_go_to_the_score(amplitude, queries):
    """The witness misses 6% of f, which is too little to show on the method's own few points."""

    def f(X):
        return amplitude * np.sign(X[:, 0]) * np.where(X[:, 1:].sum(axis=1) > 4.6, -1, 1)

    options = {"near": 0.0625, "far": 0.12, "among": "halfspace" if amplitude < 1 else None}
    runs = [tolerant_test(f, n=10, k=1, queries=queries, rng=seed, **options) for seed in range(6)]
    assert sum(run.verdict == "accept" and run.certified for run in runs) >= 4


@pytest.mark.slow
def test_a_failed_search_of_a_list_rejects_nothing():
    near = case(5118)  # a member of its list, with a rare class
    assert near.kind == "list" and near.distance < near.options["near"]
    assert tolerant_test(near.f, **near.options).verdict != "reject"
