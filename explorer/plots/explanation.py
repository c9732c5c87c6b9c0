"""The panels of `explain`: held-out rows along the directions, and how well they are followed."""

import numpy as np

from explorer.core.checks import Array
from explorer.core.notation import Notation
from explorer.core.words import percent
from explorer.inputs.base import KINDS
from explorer.models.explain.explanation import Explanation
from explorer.plots import style
from explorer.plots.arrows import RING, dots
from explorer.plots.features import shortened
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, NEGATIVE, PINNED, POSITIVE, SHADE, Panel, Spec

_COLOURS = (NEGATIVE, POSITIVE, "#8C6BB1", "#5A9F2F", "#D5401A", "#5CC8D7", "#8C6239")
_SYMBOLS = ("x", "circle", "square", "diamond", "circle-open")
_GROUPS = 10  # classes that a panel tells apart
FEW = 12  # a coordinate with no more values than this is drawn at those values
_FAR_FROM_ZERO = 10  # lengths of an axis; plotly's labels then grow too long for their margins


def row_positions(found: Explanation) -> Array:
    """Where the rows panel draws each row. Rows that share a few values are spread around them."""
    places = found.points if found.used > 1 else np.c_[found.points[:, 0], _groups(found)[0]]
    gaps = [np.diff(np.unique(along)) for along in places.T]
    room = [gap.min() if 0 < len(gap) < FEW else 0 for gap in gaps]
    return places + room * np.random.default_rng(0).uniform(-0.25, 0.25, places.shape)


@panel("rows")
def rows_panel(found: Explanation, row: int | None = None) -> Panel:
    """On a line if one direction is used, and otherwise on the plane of the first two."""
    places, (groups, names) = row_positions(found), _groups(found)
    traces = [
        dots(
            places[groups == group],
            _COLOURS[group % len(_COLOURS)] if group < _GROUPS else MUTED,
            style.literal(name),
            size=4.5,
            symbol=_SYMBOLS[group % len(_SYMBOLS)],
        )
        for group, name in enumerate(names)
    ]
    if found.by_class and (missed := found.answers != found.predicted).any():
        traces.append(
            dots(places[missed], INK, "explanation differs", symbol="circle-open", size=8)
        )
    if row is not None:
        traces.append(dots(places[[row]], PINNED, "this row", **RING))
    up = style.axis("the model's answer", range=span(places[:, 1]), showticklabels=False)
    layout = {
        "xaxis": direction_axis(found, 0, places[:, 0]),
        "yaxis": direction_axis(found, 1, places[:, 1]) if found.used > 1 else up,
    }
    some = f"{len(places):,} of " * (len(places) < found.score.rows)
    jittered = ", and jittered" * (not np.array_equal(places, found.points))
    title = f"{some}{found.score.rows:,} {found.scored_on}"
    return Panel(title, f"Coloured by the model's answer{jittered}.", traces, layout)


def direction_axis(found: Explanation, direction: int, along: Array, width: int = 40) -> Spec:
    """For the values `along`. Its title has `width` characters of the direction's formula."""
    title, notation = _direction_title(found, direction, width), found.notations[direction]
    if len(ends := np.unique(along)) != 2:
        return style.axis(title, **ticked(span(along), notation.zone))
    half = (ends[1] - ends[0]) / 2  # a coordinate of two values, such as a level, shows just those
    labels = [notation.text(end if abs(end) > 1e-4 * half else 0, 3) for end in ends]
    wider = [ends[0] - half, ends[1] + half]
    return style.axis(title, range=wider, tickvals=ends, ticktext=labels)


def _direction_title(found: Explanation, direction: int, width: int) -> str:
    if not KINDS[found.kind].readable:
        return f"direction {direction + 1}"
    text = f"{direction + 1}: {found.formulas[direction]}"
    return style.literal(text if len(text) <= width else f"{text[: width - 1]}…")


def ticked(ends: list[float], zone: str | None = None) -> Spec:
    """An axis's range and ticks. With a `zone`, it shows dates."""
    low, high = ends
    if zone is None and abs(low) < _FAR_FROM_ZERO * (high - low):
        return {"range": ends, "nticks": 5}
    values, labels = Notation(high - low, zone).ticks(low, high)
    return {"range": ends, "tickvals": values, "ticktext": labels}


def _groups(found: Explanation) -> tuple[Array, list[str]]:
    """Each row's colour, and the names of the colours. Rare classes share the last."""
    bins, names = found.target.bins(found.answers)
    common = np.sort(np.argsort(-np.bincount(bins, minlength=len(names)), kind="stable")[:_GROUPS])
    groups = np.where(np.isin(bins, common), common.searchsorted(bins), _GROUPS)
    others = ["other classes"] if len(names) > _GROUPS else []
    return groups, shortened([names[place] for place in common]) + others


@panel("fidelity")
def fidelity_panel(found: Explanation) -> Panel:
    ks, scores = np.transpose(list(found.curve.items()))
    edges, (low, high) = [0.4, max(ks.max(), found.k) + 0.6], found.interval
    bottom = max(min(found.constant, found.linear, low, *scores), -0.2) - 0.03
    show = found.target.show
    bar = {"array": [high - found.fidelity], "arrayminus": [found.fidelity - max(low, -1)]}
    traces = [
        style.line(
            edges, [found.constant] * 2, MUTED, f"best constant {show(found.constant)}", "dot", 1.5
        ),
        style.line(
            edges, [found.linear] * 2, NEGATIVE, f"linear model {show(found.linear)}", "dash", 1.5
        ),
        style.line(ks, scores, INK, width=1),
        style.markers(ks, scores, INK, symbol="circle-open")
        | {"hovertemplate": "k = %{x}: %{y:.3f}<extra></extra>"},
        style.markers(
            [found.k], [found.fidelity], INK, f"k = {found.k}, with 95% confidence", size=8
        )
        | {"error_y": bar | {"thickness": 1}, "hoverinfo": "skip"},
    ]
    layout = {
        "xaxis": style.axis("directions k", range=edges, tickvals=np.arange(1, edges[1])),
        "yaxis": style.axis(found.measure, range=[bottom, 1.01]),
    }
    best = ks[scores.argmax()]
    reached, most = map(show, (found.fidelity, scores.max()))
    more = f" The best tried is {most}, at k = {best:.0f}." if scores.max() > high else ""
    caption = f"The {found.measure} is {reached} at k = {found.k}.{more}"
    return Panel("Fidelity against k", caption, traces, layout)


@panel("agreement")
def agreement_panel(found: Explanation) -> Panel:
    """The classes that are followed worst, or each row's amount against the model's."""
    if not found.by_class:
        ends = span(found.answers)
        traces = [
            style.line(ends, ends, MUTED, width=1),
            style.markers(found.answers, found.predicted, INK, size=4) | {"hoverinfo": "skip"},
        ]
        axes = {
            "xaxis": style.axis("the model", **ticked(ends)),
            "yaxis": style.axis("the explanation", **ticked(ends)),
        }
        return Panel("Both answers, for each row", "They are equal on the line.", traces, axes)
    counts, shares = np.array(found.score.counts), np.array(list(found.by_class.values()))
    shown = np.sort(shares.argsort(kind="stable")[: min(_GROUPS, (counts > 0).sum())])
    names = shortened([found.target.sides[index] for index in shown])
    places = np.arange(len(shown))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares[shown],
        "y": places,
        "text": [f"{percent(shares[index], 1)} of {counts[index]:,}" for index in shown],
        "marker": {"color": SHADE},
        "textfont": {"color": INK},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    labels = {"tickvals": places, "ticktext": list(map(style.literal, names)), "automargin": True}
    layout: Spec = {
        "xaxis": style.axis("agreement", range=[0, 1], tickformat=".0%", dtick=0.5),
        "yaxis": style.axis("", range=[len(shown) - 0.4, -0.6], showgrid=False, **labels),
    }
    hidden = (counts > 0).sum() - len(shown)
    more = f" {hidden} more do better." if hidden else ""
    return Panel(
        "Agreement by class",
        f"Of the rows with each answer, the share that the explanation matches.{more}",
        [bars],
        layout,
    )


@panel("eigenvalues")
def eigenvalues_panel(found: Explanation) -> Panel:
    values, floor, title = found.eigenvalues, found.noise_floor, "Spectrum of the gradients"
    if not len(values):
        blank = {"xaxis": {"visible": False}, "yaxis": {"visible": False}}
        return Panel(title, "Too few queries for gradients." if found.finished else "", [], blank)
    ranks, edges = np.arange(1, len(values) + 1), [0.4, len(values) + 0.6]
    traces = [
        style.line(edges, [floor, floor], MUTED, "adds nothing", width=1)
        | {"fill": "tozeroy", "fillcolor": SHADE},
        style.markers(ranks, values, INK, "λ", size=7)
        | {"hovertemplate": "λ%{x} = %{y:.2g}<extra></extra>"},
    ]
    layout = {
        "xaxis": style.axis("rank", range=edges, showgrid=False, tickvals=ranks),
        "yaxis": style.axis("eigenvalue", range=span(np.r_[0, floor, values])),
    }
    return Panel(title, "", traces, layout)


def span(values: Array) -> list[float]:
    """The range of an axis that shows `values`, but for far outliers."""
    low, high = np.quantile(values, [0.005, 0.995] if len(values) > 100 else [0, 1])
    margin = 0.06 * (high - low) or 1
    return [float(low - margin), float(high + margin)]
