"""What earlier releases promised. Programs and links rely on all of it, so nothing here may go."""

import importlib
import inspect
from operator import attrgetter

import numpy as np
import pytest

import explorer
from explorer import Explorer, cli, functions, paper
from explorer.course import check

OPTIONS = {"n": 4, "k": 1, "s": None, "surface_area": None, "among": None, "t": 0.2}
OPTIONS |= {"queries": 1000, "method": "explicit", "polish": False, "rng": 1}
OPTIONS |= {"tolerance": 0.5, "executor": None, "progress": False}
QUICK = {"k": 1, "queries": 1000}
F = functions.halfspace(4)

# Each call's positional parameters in order, and then its keywords with their defaults.
OUTPUT = {"positive": None, "negative": None, "output": None, "threshold": None, "name": None}
CALLS = {
    "estimate": ("f", {"n": None, "k": 2, "method": "explicit", "polish": True, "rng": 0}),
    "iterate": ("f", {"progress": False}),
    "tolerant_test": ("f", {"near": 0.1, "far": 0.2}),
    "list_decode": ("f", {"rho": inspect.Parameter.empty, "epsilon": 0.05, "progress": True}),
    "count_directions": ("f", {"target": 0.9, "max_k": 5, "progress": True}),
    "from_model": ("model X", OUTPUT | {"features": None, "image_shape": None}),
    "from_simulator": ("simulator inputs", OUTPUT),
    "Family": ("link bounds", {}),
    "LinearFirst": ("matrix head", {}),
    "functions.halfspace": ("n", {"n": 100, "threshold": 0, "rng": 0}),
    "functions.intersection": ("n", {"n": 100, "k": 2, "angle": 90, "threshold": 0, "rng": 0}),
    "functions.parity": ("n", {"n": 100, "k": 2, "rng": 0}),
    "functions.majority": ("n", {"n": 100, "k": 3, "rng": 0}),
    "functions.truth_table": ("n", {"n": 100, "k": 3, "rng": 0}),
    "functions.slab": ("n", {"n": 100, "width": 0.6745, "rng": 0}),
    "functions.stripes": ("n", {"n": 100, "frequency": 6, "rng": 0}),
    "functions.decoy": ("n", {"n": 100, "rng": 0}),
    "functions.ball": ("n", {"n": 100, "rng": 0}),
    "functions.coin_flips": ("n", {"n": 100, "rng": 0}),
    "paper.noise_operator": ("f points", "t samples rng"),
    "paper.average": ("f points", "subspace samples rng"),
    "paper.smoothness": ("f", "n samples rng"),
    "paper.surface_area": ("f", "n samples rng"),
    "paper.compute_inner_product": ("f anchors", "t eta samples rng"),
    "paper.project_on_gradient": ("f anchors points", "t eta samples rng"),
    "paper.implicit_projection": ("f", "n t anchors samples rng"),
    "paper.hypothesis_test": ("f projected", ""),
    "paper.net_search": ("f subspace", "epsilon samples rng"),
    "paper.parameters": ("", "k s epsilon"),
    "course.check": ("exercise answer", ""),
    "explain": ("model X", "k queries runs vectorized positive output features image_shape name"),
    "load": ("path", ""),
    "sweep": ("experiment", {"seeds": 1, "executor": None, "progress": True}),
    "functions.drawn": ("n", "drawing rng"),
    "functions.from_link": ("link", "k n rng"),
}

RESULT = """correlation interval baseline ceiling sentence queries eigenvalues eigenvalue_errors
noise_floor kept blur resolved subspace witness link regression used member parameters averaged
eigenvectors gradients gradient_coordinates gram link_axes points labels stage history options
function agreement summary upper uppers bound converged baseline_interval ceiling_interval
borderline caveats"""
EXPLANATION = """k fidelity interval constant linear by_class curve eigenvalues noise_floor loadings
left_out queries runs predict transform save"""
LOADINGS = "influence read weights errors coefficients terms correlations stability stable image"
FIGURES = "function gradients spectrum subspace subspace3d correlation"
PANELS = "function gradients spectrum subspace correlation gallery count scaling loadings image"
PANELS += " search sweep eigenvalues fidelity agreement rows"
BUTTONS = "preset play restart step pin python link download"
SETTINGS = """function halfspaces threshold angle width frequency noise noise_model n queries k t s
method polish seed among surface_area question near far rho epsilon target three_d certify
sweep"""
PRESETS = """parity halfspace solid decoy blurred starved ball smooth verdict implicit scaling list
count drawing"""
EXERCISES = {"1.3": 3.95, "2.2": 0.253, "2.3": [1, 1], "3.1": 0.18, "3.2": 13_830, "3.3": 0.9}
EXERCISES |= {"4.2": 1_024_000, "4.3": 5**0.5, "5.1": 0.7, "6.1": 0.45, "6.3": (0.28, 1)}

# As "Copy link" wrote them, and as the manual did.
LINKS = {
    "?function=parity&halfspaces=2&noise_model=random&noise=0.1&n=100&k=2&t=0.15&s=none"
    "&queries=200000&seed=0&question=estimate&method=explicit&polish=true&among=any": {
        "function": "parity",
        "s": None,
        "polish": True,
    },
    "?function=intersection&threshold=0.5&halfspaces=3&angle=60.0&noise_model=boundary&noise=0.2"
    "&n=20&k=3&t=0.05&queries=5000&seed=7&question=test&near=0.05&far=0.3&method=explicit"
    "&polish=false&among=area&surface_area=0.4&three_d=true": {
        "halfspaces": 3,
        "angle": 60,
        "threshold": 0.5,
        "noise_model": "boundary",
        "far": 0.3,
        "surface_area": 0.4,
        "three_d": True,
    },
    "?function=slab&width=1.0&noise_model=adversarial&noise=0.1&n=5000&k=1&t=0.2&queries=4000000"
    "&seed=0&question=list&rho=0.3&epsilon=0.1&method=implicit&among=halfspace": {
        "width": 1,
        "n": 5000,
        "rho": 0.3,
        "among": "halfspace",
    },
    "?function=stripes&frequency=4.0&noise_model=random&noise=0.0&n=100&k=4&t=0.02&s=0.45"
    "&queries=200000&seed=0&question=count&target=0.8&method=explicit&polish=true&among=any"
    "&three_d=false": {"frequency": 4, "k": 4, "s": 0.45, "target": 0.8},
    "?function=halfspace&question=scaling": {"question": "scaling", "k": 1},
    "http://localhost:8866/?function=slab&noise=0.2&seed=5&theme=dark": {"noise": 0.2, "seed": 5},
}


def assert_has(thing, members):
    assert [name for name in members.split() if not hasattr(thing, name)] == []


@pytest.mark.parametrize("name", CALLS)
def test_calls(name):
    positional, keywords = CALLS[name]
    parameters = inspect.signature(attrgetter(name)(explorer)).parameters
    assert list(parameters)[: len(positional.split())] == positional.split()
    if isinstance(keywords, str):
        assert set(keywords.split()) <= set(parameters)
    else:
        assert {keyword: parameters[keyword].default for keyword in keywords} == keywords
    module, _, last = f"explorer.{name}".rpartition(".")
    assert last in importlib.import_module(module).__all__


def test_every_question_takes_the_options_of_estimate():
    assert explorer.estimate(F, **OPTIONS).options.t == 0.2
    assert next(explorer.iterate(F, **OPTIONS)).options.rng == 1
    assert explorer.tolerant_test(F, **OPTIONS).estimate.options.k == 1
    assert explorer.list_decode(F, rho=0.1, **OPTIONS)[0].options.queries == 1000
    others = {name: value for name, value in OPTIONS.items() if name != "k"}
    assert len(explorer.count_directions(F, max_k=2, **others).results) == 2


@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_results(method):
    result = explorer.estimate(F, method=method, **QUICK)
    assert isinstance(result, explorer.Result)
    assert_has(result, RESULT)
    assert_has(result.options, "n k s surface_area among t queries method polish rng")
    assert_has(result.history[-1], "queries correlation low high stage")
    assert result.stage == "score"
    assert all(result.figure(panel).data for panel in FIGURES.split())


def test_answers():
    verdict = explorer.tolerant_test(F, **QUICK)
    count = explorer.count_directions(F, max_k=1, queries=1000)
    assert isinstance(verdict, explorer.Verdict) and isinstance(count, explorer.DirectionCount)
    assert_has(verdict, "verdict reason estimate hidden certified sentence")
    assert_has(verdict.estimate.bound, "name assumes")
    assert_has(count, "results correlations k target sentence enough level ruled_out")
    assert count.figure().data
    assert issubclass(explorer.Interrupted, KeyboardInterrupt)
    assert_has(explorer.Interrupted(), "result answer")


def test_sweeps():
    table = explorer.sweep(lambda t, rng: explorer.estimate(F, t=t, **QUICK), t=[0.2])
    columns = "t rng correlation low high upper baseline exact queries verdict error"
    assert list(table.to_pandas()) == columns.split()
    assert isinstance(table, explorer.Sweep) and (table.errors, table.empty) == ([], 0)
    assert table.figure(measure="queries", by=None).data


def test_test_functions():
    noisy = F.with_noise(rate=0.1, model="boundary")
    assert (noisy.n, noisy.directions.shape) == (4, (4, 1))
    assert_has(noisy.optimum(k=1), "value exact")
    assert F.directions[:, 0] == pytest.approx([-0.111, 0.669, 0.694, 0.241], abs=1e-3)


def test_models():
    X = np.random.default_rng(0).normal(size=(50, 4))
    f = explorer.from_model(lambda rows: rows[:, 0] > 0, X, image_shape=(2, 2))
    assert_has(f, "n to_rows to_gaussian")
    result = explorer.estimate(f, **QUICK)
    assert len(result.predict(X)) == 50
    assert_has(result.loadings, "correlations weights to_pandas")
    assert result.loadings.figure().data and result.loadings.image().data


def test_explanations():
    X = np.random.default_rng(0).normal(size=(50, 4))
    options = {"image_shape": (2, 2), "rng": 1, "executor": None, "progress": False}
    found = explorer.explain(lambda rows: rows[:, 0] > 0, X, **options, **QUICK)
    assert isinstance(found, explorer.Explanation)
    assert_has(found, EXPLANATION)
    assert_has(found.loadings, LOADINGS)
    panels = "rows fidelity agreement eigenvalues loadings image"
    assert all(found.figure(panel).layout for panel in panels.split())
    assert len(found.loadings.to_pandas(levels=True))


def test_the_papers_pieces():
    projected = paper.implicit_projection(F, samples=64)
    assert_has(projected, "anchors t eigenvalues whitening")
    options = {"k": 1, "s": None, "surface_area": None, "among": None, "polish": True, "rng": 1}
    assert_has(paper.hypothesis_test(F, projected, queries=20_000, **options), RESULT)
    assert_has(paper.net_search(F, F.directions, samples=99), "correlation normal threshold size")
    assert_has(
        paper.parameters(k=2, s=1, epsilon=0.1),
        "log_t log_eta log_anchors log_accuracy log_log_net",
    )


def test_the_explorer():
    app = Explorer(
        f=None,
        preset="parity",
        controls=f"{SETTINGS} {BUTTONS}".split(),
        panels=PANELS.split(),
        link="",
        lecture=True,
        n=4,
        **QUICK,
    )
    app.update(seed=3)
    assert app.settings["seed"] == app.result.options.rng == 3
    assert app.to_link().startswith("?")
    assert "explorer.estimate(" in app.to_python()
    assert "<html" in app.to_html()
    for preset in PRESETS.split():
        Explorer(preset=preset).close()


@pytest.mark.parametrize("link", LINKS)
def test_links(link):
    assert LINKS[link].items() <= Explorer(link=link).settings.items()


def test_exercises():
    assert all(check(exercise, answer) for exercise, answer in EXERCISES.items())
    for exercise in ("1.1", "1.2", "2.1", "4.1", "5.2", "6.2"):
        assert "not answered" in str(check(exercise, None))


def test_the_commands_flags(tmp_path):
    assert "--port=8899" in cli.command(["--dir", str(tmp_path), "--port=8899"])
    assert (tmp_path / "start.ipynb").exists()
    assert "voila" in " ".join(cli.command(["--app"]))
