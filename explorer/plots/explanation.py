"""The panels of `explain`: held-out rows along the directions, and how well they are followed."""

import numpy as np

from explorer.core.checks import Array
from explorer.core.notation import Notation
from explorer.models.explain.explanation import Explanation
from explorer.models.explain.rows import FEW, blurred
from explorer.models.explain.storage import NO_ROWS
from explorer.plots import style
from explorer.plots.arrows import RING, dots
from explorer.plots.features import shortened
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, NEGATIVE, PINNED, POSITIVE, SHADE, Panel, Spec

_COLOURS = (NEGATIVE, POSITIVE, "#8C6BB1", "#5A9F2F", "#D5401A", "#5CC8D7", "#8C6239")
_SYMBOLS = ("x", "circle", "square", "diamond", "circle-open")
_DRAWN = 400  # held-out rows in a scatter plot
_GROUPS = 10  # classes that a panel tells apart
_FAR_FROM_ZERO = 10  # lengths of an axis; plotly's labels then grow too long for their margins


def drawn_rows(found: Explanation) -> tuple[Array, Array, Array]:
    """The first two coordinates of some held-out rows, the model's encoded answers, and ours."""
    if (rows := found.rows) is None:
        raise ValueError(NO_ROWS)
    points = found.surrogate.shown(rows.coordinates[:_DRAWN, :2])
    return points, rows.answers[:_DRAWN], rows.predicted[:_DRAWN]


def row_positions(found: Explanation) -> Array:
    """Where the rows panel draws each row. Rows that share a few values are spread around them."""
    places = np.transpose([blurred(along, along) for along in drawn_rows(found)[0].T])
    places = places if found.surrogate.used > 1 else np.c_[places[:, 0], _groups(found)[0]]
    gaps = [np.diff(np.unique(along)) for along in places.T]
    room = [gap.min() if 0 < len(gap) < FEW else 0 for gap in gaps]
    return places + room * np.random.default_rng(0).uniform(-0.25, 0.25, places.shape)


@panel("rows")
def rows_panel(found: Explanation, row: int | None = None) -> Panel:
    """On a line if one direction is used, and otherwise on the plane of the first two."""
    places, (groups, names, colours) = row_positions(found), _groups(found)
    points, answers, predicted = drawn_rows(found)
    traces = [
        dots(
            places[groups == group],
            colours[group],
            style.literal(name),
            size=4.5,
            symbol=_SYMBOLS[group % len(_SYMBOLS)],
        )
        for group, name in enumerate(names)
    ]
    if found.by_class and (missed := answers != predicted).any():
        traces.append(
            dots(places[missed], INK, "explanation differs", symbol="circle-open", size=8)
        )
    if row is not None:
        traces.append(dots(places[[row]], PINNED, "this row", **RING))
    up = style.axis("the model's answer", range=span(places[:, 1]), showticklabels=False)
    layout = {
        "xaxis": direction_axis(found, 0, places[:, 0]),
        "yaxis": direction_axis(found, 1, places[:, 1]) if found.surrogate.used > 1 else up,
    }
    some = f"{len(places):,} of " * (len(places) < found.score.rows)
    few = min(len(np.unique(along)) for along in points.T) <= FEW
    jittered = ", and jittered" * (few or found.surrogate.used == 1)
    title = f"{some}{found.score.rows:,} {found.score.on}"
    return Panel(title, f"Coloured by the model's answer{jittered}.", traces, layout)


def direction_axis(found: Explanation, direction: int, along: Array, width: int = 40) -> Spec:
    """For the values `along`. Its title has `width` characters of the direction's formula."""
    title = _direction_title(found, direction, width)
    notation = found.surrogate.notations[direction]
    if len(ends := np.unique(along)) != 2:
        return style.axis(title, **ticked(span(along), notation.zone))
    half = (ends[1] - ends[0]) / 2  # a coordinate of two values, such as a level, shows just those
    labels = [notation.text(end if abs(end) > 1e-4 * half else 0, 3) for end in ends]
    wider = [ends[0] - half, ends[1] + half]
    return style.axis(title, range=wider, tickvals=ends, ticktext=labels)


def _direction_title(found: Explanation, direction: int, width: int) -> str:
    if not found.surrogate.kind.readable:
        return f"direction {direction + 1}"
    return style.literal(f"{direction + 1}: {shortened(found.formulas, width - 3)[direction]}")


def ticked(ends: list[float], zone: str | None = None) -> Spec:
    """An axis's range and ticks. With a `zone`, it shows dates."""
    low, high = ends
    if zone is None and abs(low) < _FAR_FROM_ZERO * (high - low):
        return {"range": ends, "nticks": 5}
    values, labels = Notation(high - low, zone).ticks(low, high)
    return {"range": ends, "tickvals": values, "ticktext": labels}


def side_colour(found: Explanation, side: int) -> str:
    """Of one class, or of higher amounts, in every panel."""
    if not found.by_class:
        return POSITIVE
    common = _common(found).tolist()
    return _COLOURS[common.index(side) % len(_COLOURS)] if side in common else MUTED


def _common(found: Explanation) -> Array:
    return np.sort(np.argsort(-np.array(found.score.counts), kind="stable")[:_GROUPS])


def _groups(found: Explanation) -> tuple[Array, list[str], list[str]]:
    """Each row's group, and the groups' names and colours. Rare classes share the last."""
    answers = drawn_rows(found)[1]
    if not found.by_class:
        side = found.effects[0].side
        amounts, name = found.target.heights(answers, side), found.target.height_name(side)
        cuts = np.quantile(amounts, [1 / 3, 2 / 3])
        low, high = (Notation(float(amounts.std())).text(at, 3) for at in blurred(cuts, amounts))
        names = [f"{name} up to {low}", "between", f"above {high}"]
        return np.searchsorted(cuts, amounts), names, [NEGATIVE, MUTED, POSITIVE]
    common, sides = _common(found), found.target.sides
    groups = np.where(np.isin(answers, common), common.searchsorted(answers), _GROUPS)
    names = shortened([sides[side] for side in common]) + ["other classes"] * (len(sides) > _GROUPS)
    return groups, names, [*(side_colour(found, side) for side in common), MUTED]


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
        "yaxis": style.axis(found.target.measure, range=[bottom, 1.01]),
    }
    best = ks[scores.argmax()]
    reached, most = map(show, (found.fidelity, scores.max()))
    more = f" The best tried is {most}, at k = {best:.0f}." if scores.max() > high else ""
    caption = f"The {found.target.measure} is {reached} at k = {found.k}.{more}"
    return Panel("Fidelity against k", caption, traces, layout)


@panel("agreement")
def agreement_panel(found: Explanation) -> Panel:
    """The classes or amounts that are followed worst, or each row's amount against the model's."""
    if not (parts := found.target.by_part(found.score)):
        _, answers, predicted = drawn_rows(found)
        theirs, ours = blurred(answers, answers), blurred(predicted, answers)
        ends = span(theirs)
        traces = [
            style.line(ends, ends, MUTED, width=1),
            style.markers(theirs, ours, INK, size=4) | {"hoverinfo": "skip"},
        ]
        axes = {
            "xaxis": style.axis("the model", **ticked(ends)),
            "yaxis": style.axis("the explanation", **ticked(ends)),
        }
        return Panel("Both answers, for each row", "They are equal on the line.", traces, axes)
    shares, counts = np.array([*parts.values()]), found.score.counts
    scored = int(np.isfinite(shares).sum())
    shown = np.sort(shares.argsort(kind="stable")[: min(_GROUPS, scored)])
    names = shortened([str([*parts][index]) for index in shown])
    places = np.arange(len(shown))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares[shown],
        "y": places,
        "text": [
            found.target.show(shares[at]) + (f" of {counts[at]:,}" if counts else "")
            for at in shown
        ],
        "marker": {"color": [side_colour(found, index) for index in shown], "opacity": 0.5},
        "textfont": {"color": INK},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    labels = {"tickvals": places, "ticktext": list(map(style.literal, names)), "automargin": True}
    layout: Spec = {
        "xaxis": style.axis(found.target.measure, range=[0, 1], tickformat=".0%", dtick=0.5),
        "yaxis": style.axis("", range=[len(shown) - 0.4, -0.6], showgrid=False, **labels),
    }
    more = f" {scored - len(shown)} more do as well or better." * (scored > len(shown))
    if not counts:
        caption = f"The share of each one's variance that the explanation follows.{more}"
        return Panel("Fidelity by amount", caption, [bars], layout)
    caption = f"Of the rows with each answer, the share that the explanation matches.{more}"
    return Panel("Agreement by class", caption, [bars], layout)


@panel("eigenvalues")
def eigenvalues_panel(found: Explanation) -> Panel:
    (values, floor), title = found.spectrum, "Spectrum of the gradients"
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
