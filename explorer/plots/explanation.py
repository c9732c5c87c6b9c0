"""The panels of `explain`: held-out rows along the directions, and how well they are followed."""

import numpy as np

from explorer.core.checks import Array
from explorer.models.explanation import Explanation
from explorer.models.targets import Labels
from explorer.plots import style
from explorer.plots.features import shortened
from explorer.plots.registry import panel
from explorer.plots.style import EXTENT, INK, MUTED, NEGATIVE, POSITIVE, SHADE, Panel, Spec

_COLOURS = (NEGATIVE, POSITIVE, "#8C6BB1", "#5A9F2F", "#D5401A", "#5CC8D7", "#8C6239")
_SYMBOLS = ("x", "circle", "square", "diamond", "circle-open")
_GROUPS = 10  # classes that a panel tells apart
_SHADES = (NEGATIVE, MUTED, POSITIVE)  # of the low, middle and high amounts


@panel("rows")
def rows_panel(found: Explanation) -> Panel:
    """On a line if one direction is used, and otherwise on the plane of the first two."""
    points, answers = found.points, found.answers
    used = int(found.junta.directions.any(axis=0).sum())
    across = style.axis("direction 1", range=_span(points[:, 0], EXTENT), showgrid=False)
    groups = _groups(found)
    if used > 1:
        heights: Array = points[:, 1]
        up = style.axis("direction 2", range=_span(heights, EXTENT), showgrid=False)
    elif isinstance(found.target, Labels):
        heights = np.random.default_rng(0).uniform(-0.3, 0.3, len(points))
        for place, (_, rows, _) in enumerate(groups):
            heights[rows] += place
        up = style.axis("class, jittered", range=[-0.6, len(groups) - 0.4], showticklabels=False)
    else:
        heights, groups = answers, [("model", np.ones(len(points), bool), POSITIVE)]
        up = style.axis("amount", range=_span(answers))
    traces: list[Spec] = [
        style.markers(points[rows, 0], heights[rows], colour, name, size=4.5)
        | {"hoverinfo": "skip"}
        for name, rows, colour in groups
    ]
    if len(traces) > 1:
        for place, trace in enumerate(traces):
            trace["marker"]["symbol"] = _SYMBOLS[place % len(_SYMBOLS)]
    elif not isinstance(found.target, Labels):
        order = points[:, 0].argsort()
        traces.append(style.line(points[order, 0], found.predicted[order], INK, "fit"))
    note = f"{used - 2} more of the {used} directions are not drawn." if used > 2 else ""
    return Panel(found.held_out.capitalize(), note, traces, {"xaxis": across, "yaxis": up})


def _groups(found: Explanation) -> list[tuple[str, Array, str]]:
    """The name, rows and colour of each class, or of each third of the amounts."""
    answers = found.answers
    if not isinstance(found.target, Labels):
        low, high = np.quantile(answers, [1 / 3, 2 / 3])
        names = f"up to {low:.3g}", "between", f"above {high:.3g}"
        thirds = np.searchsorted([low, high], answers)
        return [(names[third], thirds == third, _SHADES[third]) for third in range(3)]
    labels = shortened([str(label) for label in found.target.classes.tolist()])
    common = np.sort(np.argsort(np.negative(found.score.counts), kind="stable")[:_GROUPS])
    groups = [
        (style.literal(labels[index]), answers == index, _COLOURS[place % len(_COLOURS)])
        for place, index in enumerate(common)
    ]
    others = [("other classes", ~np.isin(answers, common), MUTED)]
    return groups + (others if len(labels) > _GROUPS else [])


@panel("fidelity")
def fidelity_panel(found: Explanation) -> Panel:
    ks, scores = np.transpose(list(found.curve.items()))
    edges, (low, high) = [0.4, max(ks.max(), found.k) + 0.6], found.interval
    bottom = max(min(found.constant, found.linear, low, *scores), -0.2) - 0.03
    bar = {"array": [high - found.fidelity], "arrayminus": [found.fidelity - max(low, -1)]}
    traces = [
        style.line(edges, [found.constant] * 2, MUTED, "constant", "dot", 1.5),
        style.line(edges, [found.linear] * 2, MUTED, "linear model", "dash", 1.5),
        style.line(ks, scores, INK, width=1),
        style.markers(ks, scores, INK, symbol="circle-open")
        | {"hovertemplate": "k = %{x}: %{y:.3f}<extra></extra>"},
        style.markers([found.k], [found.fidelity], INK, f"k = {found.k}, 95%", size=8)
        | {"error_y": bar | {"thickness": 1}, "hoverinfo": "skip"},
    ]
    layout = {
        "xaxis": style.axis("directions k", range=edges, tickvals=np.arange(1, edges[1])),
        "yaxis": style.axis(found.measure, range=[bottom, 1.01]),
    }
    note = "Leave k to the search to see each k." if len(ks) == 1 and found.finished else ""
    return Panel("Fidelity against k", note, traces, layout)


@panel("agreement")
def agreement_panel(found: Explanation) -> Panel:
    """The classes that are followed worst, or each row's amount against the model's."""
    if not isinstance(found.target, Labels):
        span = _span(found.answers)
        traces = [
            style.line(span, span, MUTED, width=1),
            style.markers(found.answers, found.predicted, INK, size=4) | {"hoverinfo": "skip"},
        ]
        axes = {"xaxis": style.axis("model", range=span), "yaxis": style.axis("fit", range=span)}
        return Panel("The fit against the model", "", traces, axes)
    counts, shares = np.array(found.score.counts), np.array(list(found.by_class.values()))
    shown = np.sort(shares.argsort(kind="stable")[: min(_GROUPS, (counts > 0).sum())])
    names = shortened([str(label) for label in found.target.classes[shown].tolist()])
    places = np.arange(len(shown))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares[shown],
        "y": places,
        "text": [f"{shares[index]:.0%} of {counts[index]:,}" for index in shown],
        "marker": {"color": SHADE},
        "textfont": {"color": INK},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    labels = {"tickvals": places, "ticktext": list(map(style.literal, names)), "automargin": True}
    layout: Spec = {
        "xaxis": style.axis("agreement", range=[0, 1]),
        "yaxis": style.axis("", range=[len(shown) - 0.4, -0.6], showgrid=False, **labels),
    }
    hidden = (counts > 0).sum() - len(shown)
    return Panel("By class", f"{hidden} more do better." if hidden else "", [bars], layout)


@panel("eigenvalues")
def eigenvalues_panel(found: Explanation) -> Panel:
    values, floor, title = found.eigenvalues, found.noise_floor, "Spectrum of the gradients"
    if not len(values):
        blank = {"xaxis": {"visible": False}, "yaxis": {"visible": False}}
        return Panel(title, "Too few queries for gradients." if found.finished else "", [], blank)
    ranks, edges = np.arange(1, len(values) + 1), [0.4, len(values) + 0.6]
    traces = [
        style.line(edges, [floor, floor], MUTED, "noise", width=1)
        | {"fill": "tozeroy", "fillcolor": SHADE},
        style.markers(ranks, values, INK, "λ", size=7)
        | {"hovertemplate": "λ%{x} = %{y:.2g}<extra></extra>"},
    ]
    layout = {
        "xaxis": style.axis("rank", range=edges, showgrid=False, tickvals=ranks),
        "yaxis": style.axis("eigenvalue", range=_span(np.r_[0, floor, values])),
    }
    return Panel(title, "", traces, layout)


def _span(values: Array, least: float = 0) -> list[float]:
    """An axis for `values`, but for far outliers. It reaches `least` each way from their middle."""
    low, middle, high = np.quantile(
        values, [0.005, 0.5, 0.995] if values[100:].size else [0, 0.5, 1]
    )
    margin = 0.06 * (high - low) or 1
    return [float(min(low - margin, middle - least)), float(max(high + margin, middle + least))]
