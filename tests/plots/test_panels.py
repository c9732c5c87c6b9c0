import json
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.linalg import null_space
from scipy.stats import norm

import explorer
from explorer import functions
from explorer.plots import registry
from explorer.plots.axes import SteadyAxes, hidden_names
from explorer.plots.style import INK

PANELS = ["function", "gradients", "spectrum", "subspace", "subspace3d", "correlation"]


def trace(figure, name):
    return next(trace for trace in figure.data if (trace.name or "").startswith(name))


@pytest.mark.parametrize("method", ["explicit", "implicit"])
@pytest.mark.parametrize(("n", "k"), [(1, 1), (2, 2), (8, 1), (8, 4)])
def test_every_panel_is_a_titled_figure(n, k, method):
    result = explorer.estimate(functions.halfspace(n), k=k, method=method, queries=5000)
    for panel in PANELS:
        figure = result.figure(panel)
        assert type(figure) is go.Figure
        assert figure.layout.xaxis.title.text or figure.layout.scene.xaxis.title.text
        assert json.loads(figure.to_json())["data"]
    with pytest.raises(ValueError, match="Unknown panel 'pie'"):
        result.figure("pie")


def test_the_panels_show_the_results_numbers():
    result = explorer.estimate(functions.halfspace(20).with_noise(0.1), k=1, queries=20_000)
    assert np.array_equal(trace(result.figure("spectrum"), "eigenvalue").y, result.eigenvalues)
    assert trace(result.figure("correlation"), "witness").y[-1] == result.correlation
    assert trace(result.figure("correlation"), "known best: 0.80").y == (0.8, 0.8)
    smooth = result.figure("function").data[1]
    exact = 0.8 * (2 * norm.cdf(smooth.x / np.sqrt(np.exp(0.3) - 1)) - 1)
    assert smooth.z.mean(axis=0) == pytest.approx(exact, abs=0.04)


def test_a_key_for_amounts_holds_for_every_mark_of_its_colour():
    result = explorer.estimate(functions.from_formula("10 + u", n=5), k=1, queries=3000)
    figure = result.figure("subspace")
    for start, holds in (("f &gt; ", np.greater), ("f ≤ ", np.less_equal)):
        key = trace(figure, start)
        colour, level = key.marker.color, float(key.name.removeprefix(start))
        marks = [each.y for each in figure.data if each.meta and each.marker.color == colour]
        assert len(marks) == 2 and holds(np.concatenate(marks), level).all()


def test_a_figure_has_no_colour_that_a_dark_or_a_light_page_would_hide():
    result = explorer.estimate(functions.parity(4), queries=1000)
    for figure in map(result.figure, PANELS):
        assert figure.layout.paper_bgcolor == figure.layout.plot_bgcolor == "rgba(0,0,0,0)"
        assert INK not in figure.to_json()


def test_a_planted_correlation_is_labelled_a_lower_bound():
    result = explorer.estimate(functions.slab(9).with_noise(0.1, "boundary"), queries=2000)
    assert trace(result.figure("correlation"), "known best: ≥ 0.80").y == (0.8, 0.8)


@pytest.mark.parametrize("known", [True, False])
def test_axes_hold_still_between_frames(known):
    f = functions.parity(20)
    axes, link_axes, gradient_axes = SteadyAxes(), [], []
    for result in explorer.iterate(f if known else f.__call__, n=20):
        link_axes.append(result.subspace @ axes.of_link(result))
        turn = axes.of_gradients(result)
        gradient_axes.append((result.eigenvectors[:, : len(turn)] @ turn)[:, :2])
    for frames in (np.array(link_axes), np.array(gradient_axes)):
        assert (frames[1:] * frames[:-1]).sum(axis=1).min() > 0.9


def test_implicit_axes_undo_a_flipped_eigenvector():
    result = explorer.estimate(functions.parity(20), method="implicit", queries=200_000)
    opposite = -result.spectrum.gradient_coordinates
    flipped = replace(result, spectrum=replace(result.spectrum, gradient_coordinates=opposite))
    axes = SteadyAxes()
    assert np.allclose(axes.of_gradients(result), -axes.of_gradients(flipped))


def test_the_spectrum_keeps_its_scale_while_its_marks_fit_and_can_be_read():
    axes = SteadyAxes()
    first = axes.of_spectrum(0, 1)
    axes.start_run()
    assert axes.of_spectrum(-0.05, 0.6) == first
    for lowest, highest in np.random.default_rng(0).lognormal(size=(100, 2)) * [-0.1, 1]:
        bottom, top = axes.of_spectrum(lowest, highest)
        assert bottom <= lowest < highest <= top < bottom + 2.5 * (highest - lowest)


def test_feature_names_stay_text():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["<b>é & $x$", "b"])
    f = explorer.from_model(lambda rows: rows.iloc[:, 0] > 0, X)
    loadings = explorer.estimate(f, k=1, queries=3000).loadings
    assert loadings.figure().layout.yaxis.ticktext[0] == "&lt;b&gt;é &amp; &#36;x&#36;"
    assert "<b>é & $x$" in repr(loadings)


@pytest.mark.parametrize(
    ("u", "v", "name"), [(1, 0, "u"), (0.4, -0.9, "≈v"), (0.7, 0.7, "uv"), (0.3, 0.3, "")]
)
def test_a_direction_is_named_by_the_hidden_ones_that_it_is_near(u, v, name):
    f = explorer.functions.decoy(n=5)
    result = explorer.estimate(f, k=1, queries=1000, progress=False)
    outside = null_space(f.directions.T)[:, :1]
    direction = f.directions @ [[u], [v]] + np.sqrt(1 - u**2 - v**2) * outside
    assert hidden_names(result, direction) == [name]


def test_a_normal_is_drawn_from_the_boundary_towards_the_positive_side():
    result = explorer.estimate(functions.halfspace(8, threshold=0.5), k=1, queries=3000)
    figure = result.figure("normals")
    arrow = trace(figure, "normal")
    assert trace(figure, "boundary point").x == pytest.approx(0.5, abs=0.02)
    assert [arrow.x[1], arrow.y[1] - arrow.y[0]] == pytest.approx([1.5, 0], abs=0.1)
    nothing = explorer.estimate(functions.coin_flips(8), k=1, queries=3000).figure("normals")
    assert nothing.layout.title.subtitle.text.startswith("No sharp boundary")


def test_a_category_is_mapped_only_at_its_two_values():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"plan": rng.choice(["a", "b"], 400), "bill": rng.normal(size=400)})
    found = explorer.explain(lambda rows: (rows.plan == "b") * rows.bill, X, k=2, queries=500)
    picture = found.figure("interactions").data[0]
    means = picture.z if len(picture.x) == 2 else picture.z.T
    assert np.sort(np.ptp(means, axis=0)) == pytest.approx([0, np.ptp(X.bill)], abs=1.5)
    effects = found.figure("effects").layout
    assert ("0", "1") in (effects.xaxis.ticktext, effects.xaxis2.ticktext)


def test_a_panel_cannot_take_another_modules_name():
    with pytest.raises(ValueError, match="already has a panel named 'spectrum'"):
        registry.panel("spectrum")(lambda result: None)


def test_a_panel_of_another_kind_of_result_names_the_missing_part():
    result = explorer.estimate(functions.halfspace(3), k=1, queries=1000)
    with pytest.raises(ValueError, match=r"draws from \['found'\], which this result lacks"):
        result.figure("agreement")
