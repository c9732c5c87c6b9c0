import subprocess
import sys

import numpy as np
import pytest

import explorer
from explorer import functions


def test_estimate_is_the_last_of_the_successive_results():
    f = functions.parity(8).with_noise(0.1)
    results = list(explorer.iterate(f, queries=10_000, rng=3))
    final = explorer.estimate(f, queries=10_000, rng=3)
    assert [point.score.value for point in final.history] == [r.correlation for r in results]
    assert np.array_equal(final.subspace, results[-1].subspace)
    assert list(dict.fromkeys(r.stage for r in results)) == [
        "gradients",
        "search",
        "polish",
        "score",
    ]
    assert final.correlation != explorer.estimate(f, queries=10_000, rng=4).correlation


def test_an_interrupted_run_keeps_its_last_result():
    f, seen = functions.halfspace(10), []

    def interrupted(points):
        if sum(seen) > 100_000:
            raise KeyboardInterrupt
        seen.append(len(points))
        return f(points)

    with pytest.raises(KeyboardInterrupt) as caught:
        explorer.estimate(interrupted, n=10, k=1)
    assert 60_000 < caught.value.answer.queries <= sum(seen)
    assert caught.value.answer.correlation > 0.95


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_run_shows_a_progress_bar_only_on_a_terminal(terminal, monkeypatch, capsys):
    monkeypatch.setattr("explorer.core.display._QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    explorer.estimate(functions.halfspace(5), queries=2000)
    assert ("queries" in capsys.readouterr().err) == terminal


def test_the_mathematics_loads_without_widgets_or_plotly():
    code = (
        "import sys, explorer; print(explorer.estimate(explorer.functions.slab(5), queries=500));"
        "assert not {'plotly', 'ipywidgets', 'pandas', 'sklearn'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": None}, "n is missing"),
        ({"n": 10**6}, "n = 1000000 .* 100,000"),
        ({"k": 11}, "k = 11 is more than the n = 10"),
        ({"k": 9}, "limit of 8"),
        ({"k": 0}, "k = 0"),
        ({"k": 1.5}, "k must be a whole number, but it is 1.5"),
        ({"t": -1}, "t = -1 .* between 0.0001 and 5"),
        ({"t": float("nan")}, "t = nan"),
        ({"t": "best"}, "t must be a number or 'auto'"),
        ({"certify": 1}, "certify must be True or False"),
        ({"tolerance": 0}, "tolerance = 0 "),
        ({"s": -1}, "s = -1"),
        ({"queries": 10**12}, "1,000,000,000"),
        ({"queries": "many"}, "queries must be a number, but it is 'many'"),
        ({"method": "magic"}, "Unknown method 'magic'"),
        ({"rng": -1}, "rng = -1"),
        ({"paced": True}, "paced"),
        ({"method": "implicit", "polish": True}, "implicit method .* cannot use polish="),
        ({"method": "implicit", "gradient": np.cos}, "cannot use gradient="),
        ({"gradient": True}, "gradient must be callable"),
        ({"executor": 4}, "executor=4"),
    ],
)
def test_bad_options_fail_before_any_query(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explorer.estimate(lambda points: pytest.fail("f was queried"), **{"n": 10} | options)


def test_list_decoding_finds_exactly_the_two_diagonals():
    f = functions.parity(20)
    results = explorer.list_decode(f, k=1, rho=0.5, epsilon=0.05)
    found = np.array([result.subspace[:, 0] @ f.directions for result in results])
    assert abs(found) == pytest.approx(np.full((2, 2), 0.5**0.5), abs=0.06)
    assert sorted(np.sign(found.prod(axis=1))) == [-1, 1]
    assert results[0].correlation >= results[1].correlation


def test_list_decoding_within_a_class_finds_all_four_corners():
    f = functions.parity(20)
    results = explorer.list_decode(f, k=1, among="halfspace", rho=0.25)
    normals = [r.subspace[:, 0] * r.link([[3.0]]) @ f.directions for r in results]
    corners = {tuple(np.sign(normal)) for normal in normals}
    assert len(results) == len(corners) == 4


def test_list_decoding_merges_and_may_find_nothing():
    assert len(explorer.list_decode(functions.halfspace(5), k=1, rho=0.5, queries=8000)) == 1
    assert explorer.list_decode(functions.coin_flips(5), k=1, rho=0.5, queries=8000) == []


def test_counting_directions():
    count = explorer.count_directions(functions.parity(8), queries=40_000)
    assert count.enough == 2
    assert [score.value for score in count.scores[1:]] == pytest.approx([0.5, 1, 1, 1, 1], abs=0.03)
    assert [result.subspace.shape[1] for result in count.results] == [1, 2, 3, 4, 5]
    assert len({result.queries for result in count.results}) == 1


@pytest.mark.parametrize("f", [functions.coin_flips(12), functions.ball(12)], ids=repr)
def test_no_k_is_named_for_a_function_that_is_no_junta(f):
    count = explorer.count_directions(f, max_k=2, queries=30_000)
    assert count.enough is None
    assert str(count).startswith("None")
    assert np.diff([score.value for score in count.scores[1:]]).min() > -0.02


def test_a_rare_class_needs_no_direction_to_reach_a_low_target():
    f = functions.halfspace(10, threshold=1.88)
    assert explorer.count_directions(f, max_k=1, queries=30_000).enough == 0
    assert explorer.count_directions(f, max_k=1, target=0.98, queries=30_000).enough == 1
