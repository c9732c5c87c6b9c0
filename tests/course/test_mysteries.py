"""Mystery functions keep their secret, count their queries, and mark fairly."""

import json
import pickle
from collections import Counter

import numpy as np
import pytest

from explorer import Explorer, estimate
from explorer.course import mystery
from explorer.course.mysteries import _secret

POINTS = np.random.default_rng(0).standard_normal((2000, 100))


def truth(seed):
    return _secret(str(seed))[1]


def trap(seed):
    return _secret(str(seed))[2]


PLANE = next(seed for seed in range(99) if truth(seed).shape[1] == 2)
BALL = next(seed for seed in range(99) if trap(seed) == "ball")


def test_a_seed_keeps_its_problem_so_that_old_answers_can_still_be_marked():
    signs = ["".join("-+"[int(y > 0)] for y in mystery(seed)(POINTS[:24])) for seed in (0, "Ada")]
    assert signs == ["--++-+++---+----+-----++", "+-+-++-+++-+++-+++++++++"]
    assert np.array_equal(mystery(7.0)(POINTS), mystery("7")(POINTS))


def test_seeds_differ_and_about_half_have_a_trap():
    traps = Counter(map(trap, range(200)))
    assert traps["none"] == pytest.approx(100, abs=20)
    assert min(traps["stripes"], traps["ball"]) > 35
    assert {truth(seed).shape[1] for seed in range(200)} == {1, 2, 3, 100}
    firsts = np.array([truth(seed)[:, 0] for seed in range(200) if trap(seed) != "ball"])
    assert abs(firsts @ firsts.T - np.eye(len(firsts))).max() < 0.6


@pytest.mark.parametrize("seed", range(12))
def test_only_the_flips_change_outside_the_right_subspace(seed):
    frame, steps = truth(seed), np.random.default_rng(1).standard_normal(POINTS.shape)
    moved = POINTS + steps - steps @ frame @ frame.T + 1e-3 * steps
    box = mystery(seed)
    assert np.mean(box(POINTS) != box(moved)) == pytest.approx(2 * 0.1 * 0.9, abs=0.035)


def test_it_counts_queries_and_charges_nothing_for_a_refused_call():
    box = mystery(PLANE)
    assert estimate(box, k=1, queries=2000).queries == box.queries
    spent = box.queries
    with pytest.raises(RuntimeError, match=f"only {box.budget - spent:,} of 500,000 queries left"):
        box(np.broadcast_to(0.0, (box.budget, box.n)))
    with pytest.raises(ValueError, match="one point per row"):
        box(POINTS[0])
    assert box.queries == spent and mystery(PLANE).queries == 0


def test_boxes_look_alike_but_for_their_seeds():
    first, second = mystery("AAA"), mystery("BBB")
    assert pickle.dumps(first).replace(b"AAA", b"BBB") == pickle.dumps(second)
    assert repr(first).replace("AAA", "BBB") == repr(second)


def test_the_app_shows_only_what_it_has_paid_for():
    box = mystery(PLANE)
    app = Explorer(box, queries=5000, controls=["k"], panels=["spectrum", "correlation"])
    app.to_html()
    assert box.queries == app.result.queries
    scene = app._controller.drawn()[0]
    names = [trace.get("name", "") for panel in scene.panels.values() for trace in panel.traces]
    assert "best possible" not in names and "hidden direction" not in scene.intro
    app.close()


def test_any_basis_of_the_right_subspace_is_right():
    mixed = truth(PLANE) @ [[1, 2, 3], [0, -5, -5]]
    for answer in (mixed, mixed.T, json.loads(json.dumps(mixed.tolist())), 2, "2", np.int64(2)):
        assert mystery(PLANE).check(answer).score == 1
    assert mystery(BALL).check(" No junta") and not mystery(PLANE).check("no junta")
    assert not any(mystery(BALL).check(answer) for answer in (0, 1, 2, 3, truth(PLANE)))


def test_a_wrong_subspace_scores_its_overlap_and_learns_no_more():
    (u, v), box = truth(PLANE).T, mystery(PLANE)
    spare = np.linalg.qr(np.c_[u, v, POINTS[0]])[0][:, 2]

    def tilted(degrees):
        return np.c_[u, np.cos(np.radians(degrees)) * v + np.sin(np.radians(degrees)) * spare]

    assert box.check(tilted(14))
    wrong = [box.check(answer) for answer in (u, np.c_[u, v, spare], tilted(30), np.eye(100))]
    assert [outcome.score for outcome in wrong] == pytest.approx([1 / 2, 2 / 3, 7 / 8, 2 / 100])
    assert not any(wrong) and len({str(outcome).split("Score")[0] for outcome in wrong}) == 1


def test_the_score_falls_with_the_queries():
    box = mystery(PLANE)
    assert [box.check(2, queries).score for queries in (50_000, 275_000, 500_000)] == [1, 0.75, 0.5]
    box(POINTS)
    assert "2,000 queries" in str(box.check(2))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "answer",
    [None, ..., "", "two", True, np.nan, [], [[1], [2, 3]], np.zeros(100), np.ones((3, 3)), len],
)
def test_a_malformed_answer_scores_nothing(answer):
    outcome = mystery(PLANE).check(answer)
    assert not outcome and outcome.score == 0 and str(outcome).encode("cp1252")


@pytest.mark.slow
def test_a_careful_run_solves_every_kind_and_counting_eigenvalues_falls_into_the_traps():
    careful, hasty = ({"none": [], "stripes": [], "ball": []} for _ in range(2))
    for seed in range(40):
        box = mystery(seed)
        result = estimate(box, k=3, queries=50_000, progress=False)
        found = result.subspace[:, : result.used] if result.correlation > 0.7 else "no junta"
        careful[trap(seed)].append(box.check(found).score == 1)
        kept = estimate(box, k=1, t=0.2, polish=False, queries=200_000, progress=False).kept
        hasty[trap(seed)].append(bool(box.check(kept if kept <= 3 else "no junta")))
    assert min(map(np.mean, careful.values())) >= 0.75, careful
    assert np.mean(hasty["none"]) >= 0.75 and np.mean(hasty["stripes"]) <= 0.25, hasty
