"""Each number in a lesson's prose is read from it, and held against a run or a closed form.

The runs are those of the lesson's own explorers, moved in the order that the prose asks for. A
number that no line here reaches fails too. `LESSON_SEED=1 pytest -m slow ...` tries other runs.
"""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from lesson import Lesson, Screen
from prose import Prose
from scipy.integrate import quad
from scipy.stats import chi2, norm

from explorer import Explorer, functions
from explorer.app.presets import PRESETS
from explorer.app.settings import SETTINGS
from explorer.core.oracle import Oracle
from explorer.exploratory.alternatives import ANGLES, alternatives
from explorer.exploratory.probe import probe
from explorer.functions import trained
from explorer.questions.plane import sample_plane
from explorer.questions.result import hidden_by_cut

pytestmark = pytest.mark.slow
TEACHING = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")


@pytest.fixture
def lesson(request):
    lesson = Lesson(request.node.name.split("_")[2])
    yield lesson
    assert lesson.unchecked() == []


def preset(name):
    return Screen(Explorer(preset=name), SETTINGS)


def dragged(result):
    """What dragging the cut, or a direction, can show."""
    return Oracle(result.function).finish(alternatives(result))


def numbers(text):
    return [float(found.replace(",", "")) for found in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


def angle(result):
    cosine = np.linalg.norm(result.function.directions.T @ result.subspace)
    return np.degrees(np.arccos(min(cosine, 1)))


@cache
def against_n():
    """The explicit and the implicit curve of "Accuracy against n", as scores by n."""
    traces = {trace["name"]: trace for trace in preset("scaling").scene().panels["scaling"].traces}
    curves = traces["explicit"], traces["implicit"]
    return [dict(zip(curve["x"], curve["y"], strict=True)) for curve in curves]


def test_lesson_1_juntas_and_smoothing(lesson):
    says, menu = lesson.says, lesson.screen("menu")
    for phrase in ("of # numbers", "x_{#}", "all # inputs", "among #,", "through # dimensions"):
        says(phrase, menu.settings["n"])
    says("need $k = #$", menu.move().used)
    says("Both have $k = #$", menu.move(function="halfspace").used)
    says("Both have $k = #$", menu.move(function="slab").used)
    says("need $k = #$", menu.move(function="parity").used)

    drawing = lesson.screen("drawing")
    says("and # of its labels", drawing.settings["noise"])
    says("raise *Noise* to 0.3")
    drawing.paint(PRESETS["drawing"].settings["drawing"])
    face = drawing.move(noise=0.3)
    assert face.correlation > max(0.85 * (1 - 2 * 0.3), face.baseline + 0.05)
    says("Only # of random points lie more than 3 from", chi2(2).sf(3**2))

    changed, points = numbers(lesson.printed("nudge"))
    says("We take # random points", points)
    says("by # along every axis", np.std(lesson.names["nudged"] - lesson.names["points"]))
    assert changed < 10

    blur = lesson.screen("blur")
    says("from # to 0.01", blur.settings["t"])
    sharp, faded = (abs(blur.move(t=t).spectrum.gradient_coordinates[:, 0]) for t in (0.01, 2))
    assert np.median(sharp) < sharp.max() / 10 and np.median(faded) > faded.max() / 2

    t, f = lesson.screen("probe").settings["t"], functions.parity()
    says("back to #", t)
    plane = Oracle(f).finish(sample_plane(f, f.n, t))
    middle, boundary, crossing = (
        np.linalg.norm(Oracle(f).finish(probe(plane, np.array(point), True)).truth)
        for point in ([1.5, 1.5], [0, 1.5], [0, 0])
    )
    assert boundary > 5 * max(middle, crossing)
    says("Flip 30% of")
    says("With 30% flips, the mean label is $# - # = #$", 1 - 0.3, 0.3, 1 - 2 * 0.3)


def test_lesson_2_gradient_pca(lesson):
    says, count = lesson.says, lesson.screen("count")
    parities = [count.move(halfspaces=k) for k in (1, 2, 3)]
    assert [result.kept for result in parities] == [1, 2, 3]
    says("from #, to #, to #.", *(r.eigenvalues[: r.kept].mean() for r in parities))
    n = count.settings["n"]
    says("with # entries", n)
    says("from # inputs", n)
    says("its # entries", n**2)

    floor = lesson.screen("floor")
    start, more, fewer = floor.move(), floor.move(queries=200_000), floor.move(queries=2000)
    budgets = [run.options.queries for run in (start, more, fewer)]
    says("has # of its labels flipped, and a budget of #", start.function.noise, budgets[0])
    says("raise *Budget* to #", budgets[1])
    says("The floor falls, from # to #.", start.noise_floor, more.noise_floor)
    says("real eigenvalues stay at #", more.eigenvalues[:2].mean())
    says("go down to # queries", budgets[2])
    assert (start.kept, more.kept, fewer.kept) == (2, 2, 0) and "may have missed" in floor.words()

    corner = lesson.screen("angle")
    says("from #° to 20°", corner.settings["angle"])
    square, narrow = corner.move(), corner.move(angle=20)
    says("The first grows from # to #,", square.eigenvalues[0], narrow.eigenvalues[0])
    says("shrinks from # to #,", square.eigenvalues[1], narrow.eigenvalues[1])
    assert narrow.noise_floor < narrow.eigenvalues[1] < 2 * narrow.noise_floor
    kept = [dragged(result).within(1).correlation for result in (square, narrow)]
    says("scores # at 90°, and # at 20°", *kept)
    assert 1 - kept[0] < hidden_by_cut(square, 1)

    stepped = lesson.screen("steps").move()
    says("ends at # and not 1, because # of", stepped.correlation, stepped.function.noise)
    says("falls from # to", 2 / np.pi / np.sqrt(np.exp(4 * 0.15) - 1))
    says("The intersection at 90°")


def test_lesson_3_noise_and_tolerant_testing(lesson):
    says, flips = lesson.says, lesson.screen("flips")
    flipped = flips.move(noise=0.25)
    says("Flip # of a halfspace's", flipped.function.noise)
    says("= # - # = #$", 1 - 0.25, 0.25, flipped.function.optimum(1).value)
    assert angle(flipped) < 1
    assert flips.move(noise_model="adversarial").kept == 2

    test = lesson.screen("verdict")
    near, far = test.settings["near"], test.settings["far"]
    says("*near* = # and *far* = #", near, far)
    says("within # of $f$, and reject if every junta is at least # away", near, far)
    says("a distance of # from one of #", near, near + 1e-6)
    says(r"\ge #$, and far means $\rho_k \le #$", 1 - 2 * near, 1 - 2 * far)
    says("that is below #", 1 - 2 * near)
    says("turns at #, in the middle", (near + far) / 2)
    says("correlation crosses #", 1 - near - far)
    says("noise of 0.12 if it has only 1,000 queries")
    says("With 1,000 queries it says *undecided*")
    for moves, verdict in [
        ({"noise": 0.14}, "Accept, certified"),
        ({"noise": 0.16}, "Reject, certified"),
        ({"noise": 0.12, "queries": 1000}, "Undecided"),
    ]:
        test.move(**moves)
        assert verdict in test.words()
    assert not re.search(r"\bt\b", test.words())  # it has no control here
    test.move(noise=0.2, queries=200_000)
    says("every *#-smooth* junta", *numbers(re.search(r"\d+-smooth", test.words())[0]))
    assert "noise bound" in test.words()

    halfspace = lesson.screen("ramp")
    step, ramp, gentle = (halfspace.move(s=s).correlation for s in (1, 0.45, 0.2))
    says("to 1, to 0.45, and to 0.2")
    says("with a correlation of #:", step)
    says("At 0.45 it is a ramp, and scores #", ramp)
    says("At 0.2 the ramp is so gentle that it scores #", gentle)
    says("Only #. Every boundary", lesson.screen("wave").move(s=1).correlation)
    says("a # interval", 2 * norm.cdf(1.96) - 1)
    says(r"0.8^2 = #$. Solving $1.96\sqrt{#/N}", 1 - 0.8**2, 1 - 0.8**2)


def test_lesson_4_queries_without_n(lesson):
    says, screen = lesson.says, lesson.screen("explicit")
    small, large = screen.move(), screen.move(n=1000)
    best = small.function.optimum(1).value
    assert small.correlation > best - 0.1
    says(r"has # of its labels flipped, so $\rho_1 = #$", small.function.noise, best)
    says("With $n = #$, a budget of # queries", small.options.n, small.options.queries)
    says("raise $n$ to #?", large.options.n)
    says("$n = 1000$ the direction is tens of degrees off, and the score is #", large.correlation)
    assert angle(large) > 20 and large.noise_floor > 4 * small.noise_floor

    screen = lesson.screen("implicit")
    runs = screen.move(), screen.move(n=10_000)
    says("$f$ had # inputs", runs[0].options.n)
    says("Raise $n$ from # to #,", *(result.options.n for result in runs))
    says("# million queries", runs[0].options.queries / 1e6)
    for result in runs:
        says("floor stays at #, and the score at # of", result.noise_floor, result.correlation)
        says("of the best possible #", result.function.optimum(1).value)

    settings = lesson.screen("scaling").settings
    assert settings == preset("scaling").settings
    explicit, implicit = against_n()
    says("both methods # queries", settings["queries"])
    says("at 1,000 it still scores #", explicit[1000])
    says("stays at # at every $n$", np.mean([*implicit.values()]))
    says("at 10,000 the explicit method has fallen behind")
    assert explicit[10_000] < implicit[10_000] and np.ptp([*implicit.values()]) < 0.1

    says(r"at $k = 2$, $s = 1$ and $\varepsilon = 0.1$")
    says("About $10^{#}$", eval(lesson.code["proof"], lesson.names).log_anchors)
    says("in $n = 10{,}000$ dimensions")


def test_lesson_5_classes_and_list_decoding(lesson):
    says, slab = lesson.says, lesson.screen("slab")
    says("the correlation is $# - # = #$", 3 / 4, 1 / 4, slab.move(among="halfspace").correlation)
    one, two = slab.move(among="intersection"), slab.move(k=2)
    says("class still scores #, and at $k = 2$ it scores #", one.correlation, two.correlation)
    says("costs #. What can an area of 0.3 buy, and one of 0.65", norm.pdf(norm.ppf(3 / 4)))
    says("is lower, and scores #", slab.move(among="area").correlation)
    says("An area of # does not", slab.settings["surface_area"])
    says("0.65 pays for both, and scores #", slab.move(surface_area=0.65).correlation)

    corner = lesson.screen("corner").move(among="halfspace")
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

    curve = dragged(lesson.screen("search").move()).curve
    assert curve[(curve.argmax() + len(ANGLES) // 2) % len(ANGLES)] > curve.max() - 0.05
    listing = lesson.screen("list")
    says(r"empty at $\rho = #$. What will it hold at 0.4? And at 0.1", listing.settings["rho"])
    assert listing.words().startswith("No witness")
    for rho in (0.4, 0.1):
        listing.move(rho=rho)
        count, *scores = numbers(listing.scene().words[0])
        assert count == 2
        for score in scores:
            says("and each scores #", score)

    says("against # for the best constant", 0.7 - 0.3)
    best = quad(lambda w: abs(4 * norm.cdf(w) - 3) * 2 * norm.pdf(w), 0, 8)[0]
    says("above, and it scores #", best)


def test_lesson_6_how_the_picture_misleads(lesson):
    says, decoy = lesson.says, lesson.screen("decoy")
    top_u, top_v, best_u, best_v = numbers(lesson.printed("cosines"))
    assert top_v > 0.9 > top_u and best_u > 0.9 > best_v
    fine, blurred = decoy.move(), decoy.move(t=0.3)
    high, low = fine.function.link(np.array([[1, 0.1], [1, -0.1]]))
    says(r"f = #\,\operatorname{sign}(u) + #\,", (high + low) / 2, (high - low) / 2)
    says("along $u$, and explains #.", fine.variance.explained)
    share = (high + low) ** 2 / ((high + low) ** 2 + (high - low) ** 2)
    says("would explain # of the variance, and $v$ only #", share, 1 - share)
    says("raise $t$ to 0.3")
    says("At $t = 0.3$ the stripes are smoothed away")
    u = blurred.function.directions[:, 0]
    assert min(abs(u @ blurred.eigenvectors[:, 0]), abs(u @ blurred.subspace[:, 0])) > 0.9

    stripes = lesson.screen("blurred")
    stops = SETTINGS["t"].stops
    lowered = stops[stops.index(stripes.settings["t"]) :: -1]
    blank, second, third, faint, sharp = runs = [stripes.move(t=t) for t in lowered[:5]]
    says("At $t = #$, each cloud", blank.options.t)
    says("Nothing changes at # or #", second.options.t, third.options.t)
    says("At $t = #$ an eigenvalue just clears", faint.options.t)
    says("$t = #$ the eigenvalue leaps out, and the score jumps to #", 0.05, sharp.correlation)
    assert [run.kept for run in runs] == [0, 0, 0, 1, 1] and sharp.options.t == 0.05
    assert max(run.correlation for run in runs[:4]) < 0.15
    assert stripes.move(t="auto").correlation > 0.6

    parity = lesson.screen("starved")
    starved, fed = parity.move(), parity.move(queries=200_000)
    says("among #, with # of its labels", starved.options.n, starved.function.noise)
    says("It was # for the stripes, and is # here", blank.noise_floor, starved.noise_floor)
    says("true eigenvalues, #,", fed.eigenvalues[:2].mean())
    says("200k")
    says("stand clear, and the score is #", fed.correlation)
    assert (starved.kept, fed.kept) == (0, 2) and abs(starved.correlation) < 0.15
    polished = lesson.screen("starved", delete="polish=False,").move(queries=200_000)
    says("short of the best possible #", polished.correlation)

    ball = lesson.screen("ball")
    balls = [ball.move(n=n) for n in (5, 50)]
    says("to 5, and then to 50")
    says("score # at $n = 5$, and # at $n = 50$", *(ball.correlation for ball in balls))
    assert [ball.kept for ball in balls] == [len(ball.eigenvalues) for ball in balls]
    assert list(balls[1].link(np.array([[0, 0], [2, 0], [0, -2]]))) == [-1, 1, 1]  # a ring

    says("with 200,000 queries and no polish")
    says("scores 0.32, with a 95% interval from 0.28 to 0.36")


def test_lesson_7_what_a_no_proves(lesson):
    says = lesson.says
    (changed,), f = numbers(lesson.printed("nudge")), lesson.names["f"]
    says("random points by #", np.std(lesson.names["nudged"] - lesson.names["points"]))
    says("Now # of its labels", f.noise)
    says("#. Two neighbours", changed / 100)
    says("which is # here", 1 - 2 * f.noise)
    says("with 95%")
    says("at least 95 runs out of 100")

    parity = lesson.screen("bracket")
    assert parity.settings["certify"] and parity.move(certify=False).upper is None
    noisy, single = parity.move(certify=True, noise=0.2), parity.move(noise=0, k=1)
    says("Raise the noise to #", noisy.function.noise)
    says("both bounds fall to #", noisy.interval[0])
    says("both bounds fall to #", noisy.upper)
    says("the score is #, and the noise bound stays", single.correlation)
    says("the upper bound falls to #", single.upper)
    spread = lesson.screen("spread")
    ball, richer = spread.move(), spread.move(queries=1_000_000)
    says("score # on this ball", ball.function.optimum(2).value)
    says("stand-in of all # directions", ball.options.n)
    says("Raise the budget to #", richer.options.queries)
    says("is #, and five times the budget only brings it to #", ball.upper, richer.upper)
    says("not within a distance of 0.1 of")
    assert ball.upper < 0.8
    assert [run.bound.name for run in (noisy, single, ball)] == ["noise", "stand-in", "stand-in"]
    says("it assumes $s = #$", float(re.search(r"(\d+)-smooth", noisy.bound.assumes)[1]))

    near, far = SETTINGS["near"].default, SETTINGS["far"].default
    says(r"\ge #$ and *far* means $\rho_k \le #$", 1 - 2 * near, 1 - 2 * far)
    says("A score of #, with a lower bound above #", 1 - near - far, 1 - 2 * far)
    says("An upper bound below #", 1 - 2 * near)
    says("*near* = # and *far* = #", near, far)
    flips, stripes, _ = lesson.printed("zeros").split("\n\n")
    assert "Reject, certified" in flips and "noise bound" in flips and "Undecided" in stripes
    says("at a distance of # or more", numbers(re.search(r"between \S+", flips)[0])[0])
    says("anywhere from # to #", *numbers(re.search(r"between \S+ and \S+", stripes)[0]))
    says("Delete `polish=False`")
    assert "Accept, certified" in lesson.printed("zeros", delete="polish=False,")
    assert lesson.printed("fine").startswith("Reject, certified")


def drawn(screen, chart):
    """The two lists of a lesson's own chart."""
    return [np.array(trace["y"]) for trace in screen.scene().panels[f"chart-{chart}"].traces]


def test_lesson_8_why_it_works(lesson):
    says = lesson.says
    ratios = re.findall(r"\[(.*)\]", lesson.printed("shrink"))
    for level, row in enumerate(ratios, start=1):
        assert numbers(row) == pytest.approx([0.5**level] * 3, abs=0.005)

    lesson.printed("expansion")
    levels, damping = lesson.screen("levels"), np.exp(-0.3 * np.arange(1, 9))
    clean, smoothed = drawn(levels, "weights")
    assert clean[:3] == pytest.approx([2 / np.pi, 0, 1 / (3 * np.pi)], abs=0.002)
    assert smoothed[:8] == pytest.approx(clean[:8] * damping)
    assert smoothed.sum() == pytest.approx(2 / np.pi * np.arcsin(damping[0]), abs=0.002)
    says("has # on level 1, and # on level 3", clean[0], clean[2])
    says("*Noise* to #", levels.move(noise=0.25).function.noise)
    noisy, smoothed = drawn(levels, "weights")
    says("which rises to #", noisy[-1])
    assert noisy[0] == pytest.approx(clean[0] / 4, abs=0.02) and smoothed[-1] < 0.01
    levels.move(noise=0, formula="u*v")
    assert drawn(levels, "weights")[0] == pytest.approx(np.eye(9)[1], abs=1e-4)
    levels.move(formula="u + uv + uvw")
    assert drawn(levels, "weights")[0] == pytest.approx([1] * 3 + [0] * 6, abs=1e-4)
    levels.move(formula="sin(6u) > 0")
    stripes, smoothed = drawn(levels, "weights")
    assert stripes[-1] > 0.99 and smoothed.sum() < 0.01
    says("at degree #", len(lesson.names["expansion"](levels.move().function)[0]) - 1)

    poincare = lesson.screen("poincare")
    for formula, tight in [
        ("abs(u) + v/2", [90]),
        ("u + 2v", range(0, 181, 15)),
        ("u*v", [0, 90, 180]),
        ("sin(3u) + v/2", [90]),
    ]:
        poincare.move(formula=formula)
        slopes, costs = drawn(poincare, "sides")
        assert (slopes >= costs).all()
        assert list(15 * np.flatnonzero(slopes - costs < 1e-4)) == list(tight)
    says("They meet at 90°")
    says("is # times the cost", slopes[0] / costs[0])

    few = lesson.screen("few")
    says("from # to 500", few.settings["n"])
    (wide, kept), before = drawn(few, "nets"), drawn(few, "eigenvalues")[1]
    says("keeps # directions", few.move(n=500).kept)
    wider, still = drawn(few, "nets")
    says(r"At $\varepsilon = 0.1$ its size goes from # digits to #", wide[-1], wider[-1])
    says("stays at # digits", still[-1])
    assert list(kept) == list(still)
    assert drawn(few, "eigenvalues")[1][:3] == pytest.approx(before[:3], abs=0.05)
    few.move(n=20, formula="u^3 - 3u")
    limits, measured = drawn(few, "eigenvalues")
    assert measured[0] == pytest.approx(limits[0], rel=0.2)

    for name in (r"v^6 = 15$", "mean square of 27", r"= 0.2$ we get $\eta = 0.02$"):
        says(name)


def test_lesson_9_is_a_network_a_junta(lesson):
    says = lesson.says
    steps, own, fresh = np.reshape(numbers(lesson.printed("accuracy")), (-1, 3)).T
    says("climbs to #", own[-1] / 100)
    says("at #, and then falls to #", fresh.max() / 100, fresh[-1] / 100)
    assert steps[fresh.argmax()] == 300
    says("has # inputs", lesson.names["network"].n)
    says("of # units. It learns from # labels", trained._UNITS, trained._LABELS)
    says("of which # are flipped", trained._FLIPPED)

    screen, curves = lesson.screen("training"), []
    for stop in (0, 300, 10_000):
        screen.move(steps=stop)
        curves.append(screen.scene().parts["count"].scores)
    raw, best, late = curves
    says("after 0, 300 and 10,000 steps")
    says("Before any training, one direction explains #", raw[1].value)
    says("After 300 steps")
    says("One direction explains #, two explain #", best[1].value, best[2].value)
    says("After 10,000 steps")
    says("two directions explain only #", late[2].value)
    says("fallen too, to # at", late[2].upper)
    says("the upper curve is # at", late[2].upper)
    says("explains 0.9 of")
    assert best[3].value - best[2].value < 0.06 and late[2].upper < best[2].lower
    assert best[2].value > raw[2].value

    full, compressed, agreed = np.array(numbers(lesson.printed("compress"))) / 100
    says("Better: # against #", compressed, full)
    says("on only # of the points", agreed)
    assert lesson.names["result"].variance.explained < 2 / 3


def test_the_50_minute_plan():
    rows = re.findall(r"^\| (\d+)–(\d+) \|(.*?)\|(.*)$", TEACHING, re.M)
    starts, ends, presets, steps = zip(*rows, strict=True)
    assert ["0", *ends] == [*starts, "50"]
    assert {name.strip() for name in presets[:-1]} <= {preset.title for preset in PRESETS.values()}
    plan = Prose("\n".join(steps))
    says, face = plan.says, preset("drawing").move()
    says("among # inputs, with # of its labels", face.options.n, face.function.noise)
    assert face.correlation > 0.75

    parity, decoy = preset("parity").move(), preset("decoy").move()
    says("is #, which is 1 − 2p at # flips", parity.correlation, parity.function.noise)
    says("explains # of the variance", decoy.variance.explained)
    assert parity.kept == 2 and abs(ANGLES[dragged(decoy).curve.argmax()] - 90) < 30
    test = preset("verdict").settings
    says("At #, midway", (test["near"] + test["far"]) / 2)
    stripes = preset("blurred")
    blank, sharp = stripes.move(), stripes.move(t=0.02)
    says("run from # to #", max(blank.interval[0], 0), blank.upper)
    assert (blank.kept, sharp.kept) == (0, 1) and sharp.correlation > 0.7

    explicit, implicit = against_n()
    says("Both methods get # queries", preset("scaling").settings["queries"])
    says("It stays at #", np.mean([*implicit.values()]))
    says("ahead at n = 1,000, and behind at 10,000")
    assert explicit[1000] > implicit[1000] and explicit[10_000] < implicit[10_000]
    assert plan.unchecked() == []
