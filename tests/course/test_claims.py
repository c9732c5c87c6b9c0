"""Each number in a lesson's prose is read from it, and held against a run or a closed form.

A number that no line here reaches fails too. `LESSON_SEED=1 pytest -m slow ...` tries others.
"""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from quoting import Prose
from reading import SEED, Lesson, shown
from scipy.integrate import quad
from scipy.stats import chi2, norm

from explorer import estimate, functions
from explorer.app.arguments import function_of, run_options
from explorer.app.presets import PRESETS, preset_values
from explorer.app.settings import changed
from explorer.core.oracle import Oracle
from explorer.course import check
from explorer.exploratory.alternatives import ANGLES, alternatives, hidden_by_cut
from explorer.exploratory.probe import probe
from explorer.questions.plane import sample_plane
from explorer.tester.bounds.certificate import _ASSUMED_S

pytestmark = pytest.mark.slow
TEACHING = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text()


@pytest.fixture
def lesson(request):
    lesson = Lesson(request.node.name.split("_")[2])
    yield lesson
    assert lesson.unchecked() == []


def surveyed(result):
    return Oracle(result.function).finish(alternatives(result))


def numbers(text):
    return [float(found.replace(",", "")) for found in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def angle(result):
    return np.degrees(np.arccos(np.linalg.norm(result.function.directions.T @ result.subspace)))


@cache
def against_n(method, *sizes):
    """The mean of some points of "Accuracy against n", without the cost of the others."""
    values = changed(preset_values("scaling"), {"seed": SEED, "method": method})
    points = [values | {"n": n} for n in sizes]
    runs = [estimate(function_of(v), progress=False, **run_options(v)) for v in points]
    return np.mean([result.correlation for result in runs])


def test_lesson_1_juntas_and_smoothing(lesson):
    says, n = lesson.says, lesson.setting("menu", "n")
    for phrase in ("of # numbers", "x_{#}", "all # inputs", "among #,", "through # dimensions"):
        says(phrase, n)
    says("Both have $k = #$", lesson.result("menu", function="slab").used)
    says("need $k = #$", lesson.result("menu").used)
    says("and # of its labels", lesson.setting("drawing", "noise"))
    says("at a noise of 0.3")
    assert shown("drawing", noise=0.3, certify=False).result.correlation > 0.85 * (1 - 2 * 0.3)
    says("Only # of typical points lie more than 3 from", chi2(2).sf(3**2))

    changed, points = numbers(lesson.printed("nudge"))
    says("We take # typical points", points)
    says("by # along every axis", np.std(lesson.names["nudged"] - lesson.names["points"]))
    assert changed < 10

    says("from # to 0.01", lesson.setting("blur", "t"))
    says("back to #", lesson.setting("probe", "t"))
    f = functions.parity()
    plane = Oracle(f).finish(sample_plane(f, f.n, lesson.setting("probe", "t")))
    middle, edge, crossing = (
        np.linalg.norm(Oracle(f).finish(probe(plane, np.array(point), True)).truth)
        for point in ([1.5, 1.5], [0, 1.5], [0, 0])
    )
    assert edge > 5 * max(middle, crossing)
    says("Flip 30% of")
    says("With 30% flips, the mean label is $# - # = #$", 1 - 0.3, 0.3, 1 - 2 * 0.3)


def test_lesson_2_gradient_pca(lesson):
    says = lesson.says
    parities = [lesson.result("count", halfspaces=k) for k in (1, 2, 3)]
    assert [result.kept for result in parities] == [1, 2, 3]
    says("from #, to #, to #.", *(r.eigenvalues[: r.kept].mean() for r in parities))
    n = parities[0].options.n
    says("with # entries", n)
    says("from # inputs", n)
    says("its # entries", n**2)

    start = lesson.result("floor")
    more, fewer = (lesson.result("floor", queries=queries) for queries in (200_000, 2000))
    says("has # of its labels flipped, and a budget of #", start.function.noise, start.queries)
    says("raise the budget to #", more.queries)
    says("The floor falls, from # to #.", start.noise_floor, more.noise_floor)
    says("real eigenvalues stay at #", more.eigenvalues[:2].mean())
    says("go down to # queries", fewer.queries)
    assert (start.kept, more.kept, fewer.kept, fewer.resolved) == (2, 2, 0, False)

    square, narrow = lesson.result("angle"), lesson.result("angle", angle=20)
    says("from #° to 20°", lesson.setting("angle", "angle"))
    says("The first grows from # to #,", square.eigenvalues[0], narrow.eigenvalues[0])
    says("sinks from # to the floor", square.eigenvalues[1])
    assert narrow.eigenvalues[1] < 2 * narrow.noise_floor
    kept = [surveyed(result).within(1).correlation for result in (square, narrow)]
    says("scores # at 90°, and # at 20°", *kept)
    assert 1 - kept[0] < hidden_by_cut(square, 1)

    stepped = lesson.result("steps")
    says("ends at # and not 1, because # of", stepped.correlation, stepped.function.noise)
    says("falls from # to", 2 / np.pi / np.sqrt(np.exp(4 * 0.15) - 1))
    says("The intersection at 90°")


def test_lesson_3_noise_and_tolerant_testing(lesson):
    says, flipped = lesson.says, lesson.result("flips", noise=0.25)
    says("Flip # of a halfspace's", flipped.function.noise)
    says("= # - # = #$", 1 - 0.25, 0.25, flipped.function.optimum(1).value)
    assert angle(flipped) < 1
    assert lesson.result("flips", noise=0.25, noise_model="adversarial").kept == 2

    near, far = (lesson.setting("verdict", name) for name in ("near", "far"))
    says("*near* = # and *far* = #", near, far)
    says("within # of $f$, and reject if every junta is at least # away", near, far)
    says("a distance of # from one of #", near, near + 1e-6)
    says(r"\ge #$, and far means $\rho_k \le #$", 1 - 2 * near, 1 - 2 * far)
    says("that is below #", 1 - 2 * near)
    says("turns at #, in the middle", (near + far) / 2)
    says("correlation crosses #", 1 - near - far)
    verdicts = [lesson.scene("verdict", noise=noise).answer for noise in (0.14, 0.16)]
    assert [(v.verdict, v.certified) for v in verdicts] == [("accept", True), ("reject", True)]
    says("noise of 0.2 if it has only 1,000 queries")
    says("With 1,000 queries it says *undecided*")
    assert lesson.scene("verdict", noise=0.2, queries=1000).answer.verdict == "undecided"

    step, ramp, gentle = (lesson.result("ramp", s=s).correlation for s in (1, 0.45, 0.2))
    says("to 1, to 0.45, and to 0.2")
    says("with a correlation of #:", step)
    says("At 0.45 it is a ramp, and scores #", ramp)
    says("At 0.2 the ramp is so gentle that it scores #", gentle)
    says("Only #. Every edge", lesson.result("wave", s=1).correlation)
    says("a # interval", 2 * norm.cdf(1.96) - 1)
    says(r"0.8^2 = #$. Solving $1.96\sqrt{#/N}", 1 - 0.8**2, 1 - 0.8**2)


def test_lesson_4_queries_without_n(lesson):
    says = lesson.says
    small, large = lesson.result("explicit"), lesson.result("explicit", n=1000)
    exact = small.function.optimum(1).value
    assert small.interval[0] - 0.02 < exact < small.interval[1] + 0.02
    says(r"has # of its labels flipped, so $\rho_1 = #$", small.function.noise, exact)
    says("With $n = #$, a budget of # queries", small.options.n, small.queries)
    says("raise $n$ to #?", large.options.n)
    says("At $n = 1000$ the direction is visibly off, and the score is #", large.correlation)
    assert (small.kept, large.kept) == (1, 0) and angle(large) > 10

    runs = [lesson.result("implicit", n=n) for n in (100, 10_000)]
    says("$f$ had # inputs", lesson.setting("implicit", "n"))
    says("Raise $n$ from # to #,", *(result.options.n for result in runs))
    says("# million queries", runs[0].options.queries / 1e6)
    for result in runs:
        says("floor stays at #, and the score at # of", result.noise_floor, result.correlation)
        says("of the exact #", result.function.optimum(1).value)

    says("both methods # queries", lesson.setting("scaling", "queries"))
    says("at 300 it still scores #", against_n("explicit", 300))
    says("stays at # at every $n$", against_n("implicit", 10, 300, 10_000))
    says("at 10,000 the explicit score has fallen to #", against_n("explicit", 10_000))

    says(r"at $k = 2$, $s = 1$ and $\varepsilon = 0.1$")
    says("About $10^{#}$", eval(lesson.code["proof"], lesson.names).log_anchors)
    says("in $n = 10{,}000$ dimensions")


def test_lesson_5_classes_and_list_decoding(lesson):
    says = lesson.says

    def slab(**moves):
        return lesson.result("slab", **moves).correlation

    says("the correlation is $# - # = #$", 3 / 4, 1 / 4, slab(among="halfspace"))
    one, two = (slab(among="intersection", k=k) for k in (1, 2))
    says("at $k = 1$ that class still scores #, and at $k = 2$ it scores #", one, two)
    says("edges costs #. What can an area of 0.3 buy", norm.pdf(norm.ppf(3 / 4)))
    says("An area of 0.3 does not")
    says("is lower, and scores #", slab(among="area"))
    says("0.65 pays for both edges, and scores #", slab(among="area", surface_area=0.65))

    corner = lesson.result("corner", among="halfspace")
    says("so it scores #. Is that good", corner.baseline)
    says("A score of # is worthless", corner.baseline)
    says("The best halfspace scores #", corner.correlation)

    _, n, sizes, scores = np.reshape(numbers(lesson.printed("nets")), (3, 4)).T
    says(r"\mathbb{R}^{#}", n[0])
    says("accurate to 0.05 has # members", sizes[0])
    says("#, and then #. Each further", *sizes[1:])
    says("multiplies the list by #", min(sizes[1:] / sizes[:-1]))
    says("agrees with the explorer's #", corner.function.optimum(2, "halfspace").value)
    assert scores[1] == pytest.approx(corner.correlation, abs=0.04)

    curve = surveyed(lesson.result("search")).curve
    assert curve[(curve.argmax() + len(ANGLES) // 2) % len(ANGLES)] > curve.max() - 0.05
    says(
        r"empty at $\rho = #$. What will it hold at 0.4? And at 0.1", lesson.setting("list", "rho")
    )
    assert lesson.scene("list").answer == []
    for rho in (0.4, 0.1):
        first, second = lesson.scene("list", rho=rho).answer
        says("and each scores #", first.correlation)
        says("and each scores #", second.correlation)

    says("a baseline of #", 0.7 - 0.3)
    best = quad(lambda w: abs(4 * norm.cdf(w) - 3) * 2 * norm.pdf(w), 0, 8)[0]
    says("above, and it scores #", best)


def test_lesson_6_how_the_picture_misleads(lesson):
    says = lesson.says
    top_u, top_v, best_u, best_v = numbers(lesson.printed("cosines"))
    assert top_v > 0.9 > top_u and best_u > 0.9 > best_v
    fine, blurred = lesson.result("decoy"), lesson.result("decoy", t=0.3)
    high, low = fine.function.link(np.array([[1, 0.1], [1, -0.1]]))
    says(r"f = #\,\operatorname{sign}(u) + #\,", (high + low) / 2, (high - low) / 2)
    says(r"It scores #, and no function", fine.correlation)
    says(r"\rvert = #$", fine.ceiling)
    says("raise $t$ to 0.3")
    says("At $t = 0.3$ the stripes blur away")
    u = blurred.function.directions[:, 0]
    assert min(abs(u @ blurred.eigenvectors[:, 0]), abs(u @ blurred.subspace[:, 0])) > 0.9

    blank, sharp = lesson.result("blurred"), lesson.result("blurred", t=0.05)
    says("At $t = #$, each cloud", blank.options.t)
    says("At $t = #$ an eigenvalue leaps out", sharp.options.t)
    says("jumps from # to #", round(blank.correlation, 1), sharp.correlation)
    assert (blank.kept, blank.resolved, sharp.kept) == (0, True, 1)

    starved, fed = lesson.result("starved"), lesson.result("starved", queries=200_000)
    says("among #, with # of its labels", starved.options.n, starved.function.noise)
    says("It was # for the stripes, and is # here", blank.noise_floor, starved.noise_floor)
    says("the true eigenvalues, #,", fed.eigenvalues[:2].mean())
    says("At # queries two eigenvalues stand clear", fed.queries)
    says("close to the exact #", fed.correlation)
    assert (starved.kept, starved.resolved, fed.kept) == (0, False, 2)
    assert abs(starved.correlation) < 0.15 and starved.eigenvalues[0] > fed.eigenvalues[0]

    balls = [lesson.result("ball", n=n) for n in (5, 50)]
    says("to 5, and then to 50")
    says("score # at $n = 5$, and # at $n = 50$", *(ball.correlation for ball in balls))
    assert [ball.kept for ball in balls] == [len(ball.eigenvalues) for ball in balls]
    assert list(balls[1].link(np.array([[0, 0], [2, 0], [0, -2]]))) == [-1, 1, 1]  # a ring

    says("with 200,000 queries and no polish")
    says("scores 0.32, with a 95% interval from 0.28 to 0.36")


def test_lesson_7_what_a_no_proves(lesson):
    says = lesson.says
    (changed,), f = numbers(lesson.printed("nudge")), lesson.names["f"]
    says("typical points by #", np.std(lesson.names["nudged"] - lesson.names["points"]))
    says("Now # of its labels", f.noise)
    says("#. Two neighbours", changed / 100)
    says("which is # here", 1 - 2 * f.noise)
    says("with 95% confidence")

    noisy, single = lesson.result("bracket", noise=0.2), lesson.result("bracket", k=1)
    says("Raise the noise to #", noisy.function.noise)
    says("both sides fall to #", noisy.correlation)
    says("both sides fall to #", noisy.upper)
    says("the score is #, and the noise bound stays", single.correlation)
    says("the upper side falls to #", single.upper)
    ball, richer = lesson.result("spread"), lesson.result("spread", queries=1_000_000)
    says("score # on this ball", ball.function.optimum(2).value)
    says("Raise the budget to #", richer.options.queries)
    says("is #, and five times the budget only brings it to #", ball.upper, richer.upper)
    says("not within a distance of 0.1 of")
    assert ball.upper < 0.8
    assert [result.bound.name for result in (noisy, single, ball)] == [
        "noise",
        "stand-in",
        "spread",
    ]

    near, far = (lesson.setting("bracket", name) for name in ("near", "far"))
    says(r"\ge #$ and *far* means $\rho_k \le #$", 1 - 2 * near, 1 - 2 * far)
    says("A score of #, with a lower side above #", 1 - near - far, 1 - 2 * far)
    says("An upper side below #", 1 - 2 * near)
    says("*near* = # and *far* = #", near, far)
    flips, stripes, _ = lesson.printed("zeros").split("\n\n")
    assert "Reject, certified" in flips and "Undecided" in stripes
    zeros = [functions.coin_flips(), functions.stripes()]
    coins, blank = (lesson.names["tolerant_test"](f, k=1, t=0.3, polish=False) for f in zeros)
    says("the noise bound is #", coins.estimate.upper)
    says("runs from # to #", blank.estimate.lower, blank.estimate.upper)
    says("Delete `polish=False`")
    assert lesson.names["tolerant_test"](functions.stripes(), k=1, t=0.3).verdict == "accept"

    printed = lesson.printed("fine")
    assert printed.startswith("Reject, certified")
    says("it assumes $s = #$", _ASSUMED_S)


def test_the_50_minute_plan():
    rows = re.findall(r"^\| (\d+)–(\d+) \|(.*?)\|(.*)$", TEACHING, re.M)
    starts, ends, presets, steps = zip(*rows, strict=True)
    assert ["0", *ends] == [*starts, "50"]
    assert {name.strip() for name in presets[:-1]} <= {preset.title for preset in PRESETS.values()}
    plan = Prose("\n".join(steps))
    says, face = plan.says, shown("drawing").result
    says("among # inputs, with # of its labels", face.options.n, face.function.noise)
    assert face.correlation > 0.75
    says("Move t to 0.01, then to 2")
    says("At 0.01 most gradients are near zero")
    lengths = abs(shown("halfspace", noise=0, t=0.01).result.gradient_coordinates[:, 0])
    assert np.median(lengths) < lengths.max() / 10

    parity, decoy = shown("parity").result, shown("decoy").result
    says("The score is #, which is 1 − 2p at # flips", parity.correlation, parity.function.noise)
    says("the witness there scores #", decoy.correlation)
    assert parity.kept == 2 and abs(ANGLES[surveyed(decoy).curve.argmax()] - 90) < 30
    values = preset_values("verdict")
    says("At #, midway", (values["near"] + values["far"]) / 2)
    blurred = shown("blurred").result
    says("runs from # to #", max(blurred.interval[0], 0), blurred.upper)
    says("lower t to 0.02")
    assert shown("blurred", t=0.02).result.correlation > 0.7

    says("Both methods get # queries", preset_values("scaling")["queries"])
    says("It stays at #", level := against_n("implicit", 10, 300, 10_000))
    says("far behind at 10,000")
    assert against_n("explicit", 300) > level > against_n("explicit", 10_000) + 0.1
    assert plan.unchecked() == []


def test_each_number_in_the_teachers_table_of_answers_is_right():
    quoted = re.findall(
        r"^\| (\d\.\d) \| (?:[^|]*= |About |From |t of )?(\d[\d.,]*(?: to \S+)?) ", TEACHING, re.M
    )
    assert len(quoted) >= 12
    for exercise, answer in quoted:
        assert check(exercise, np.squeeze(numbers(answer))), exercise
