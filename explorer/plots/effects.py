"""What each direction of an explanation does to the answer, alone and with another."""

import numpy as np
from plotly.colors import hex_to_rgb

from explorer.core.checks import Array
from explorer.core.notation import Notation
from explorer.models.explain.explanation import Explanation
from explorer.models.explain.rows import FEW, Effect, blurred
from explorer.plots import style
from explorer.plots.explanation import direction_axis, side_colour, span, ticked
from explorer.plots.function import heatmap
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, PINNED, Panel, Spec

_SHOWN = 6  # directions; more would not fit side by side
_MARKED = 300  # rows; more would merge into a smear
_CHARACTERS = 100  # in all the axes' titles together
_GRID, _BACKGROUND = 30, 40  # a map's cells each way, and the rows that each cell averages over


@panel("effects", columns=3)
def effects_panel(found: Explanation, row: int | None = None) -> Panel:
    """The mean answer of the held-out rows in each stretch of a coordinate."""
    effects, used = found.effects[:_SHOWN], found.surrogate.used
    count, sides = len(effects), {effect.side for effect in effects}
    heights = np.concatenate([[*each.model, *each.explanation] for each in effects])
    low, spread = heights.min(), np.ptp(heights) or 1
    ends = [low - 0.2 * spread, low + 1.08 * spread]  # with room beneath for the rows

    traces: list[Spec] = []
    layout: Spec = {}
    for direction, index in enumerate(style.subplot_indices(count)):
        effect, along = effects[direction], _along(found, direction)
        marked = np.sort(along[: _MARKED if found.rows else 0])
        beneath = np.full(len(marked), low - 0.14 * spread)
        colour = side_colour(found, effect.side)
        drawn = [
            style.markers(effect.across, effect.model, colour, "the model", size=7),
            style.line(effect.across, effect.explanation, INK, "the explanation", width=1.5),
            style.markers(marked, beneath, MUTED, "a row", symbol="line-ns-open")
            | {"hoverinfo": "skip"},
        ]
        if row is not None:
            drawn.append(style.line([along[row]] * 2, ends, PINNED, "this row"))
        traces += [trace | {"showlegend": direction == 0} for trace in style.on(index, drawn)]
        across_axis = direction_axis(found, direction, along, _CHARACTERS // count)
        layout[f"xaxis{index}"] = across_axis | {"anchor": f"y{index}"}
        own_title = direction == 0 or len(sides) > 1
        title = style.literal(found.target.height_name(effect.side)) * own_title
        layout[f"yaxis{index}"] = style.axis(
            title, anchor=f"x{index}", showticklabels=direction == 0, **ticked(ends)
        )
    style.side_by_side(layout, count, gap=0.03 if len(sides) == 1 else 0.05)
    hidden = f" It shows {count} of the {used} directions." if count < used else ""
    caption = f"Each dot is the mean answer of the rows at about that value of a direction.{hidden}"
    return Panel("What each direction does", caption, traces, layout)


@panel("interactions")
def interactions_panel(found: Explanation) -> Panel | None:
    """The explanation's mean answer over the plane of the pair that interacts most."""
    if not found.interactions:
        return None
    pair, surrogate = list(found.interactions[0][:2]), found.surrogate
    alongs = [_along(found, j) for j in pair]
    across, up = map(_grid, alongs)
    points = np.zeros((len(up), len(across), _BACKGROUND, found.k))
    for j, effect in enumerate(found.effects):
        points[..., j] = _draws(effect, np.random.default_rng(j))
    points[..., pair] = np.stack(np.meshgrid(across, up), axis=-1)[:, :, None]
    standard = (points - surrogate.shifts) / surrogate.scales
    answers = surrogate.junta.link(standard.reshape(-1, found.k))
    maps = [
        found.target.heights(answers, side).reshape(len(up), len(across), -1).mean(axis=2)
        for side in range(len(found.target.sides))
    ]
    side = 1 if len(maps) == 2 else int(np.argmax([_joint_variance(each) for each in maps]))
    low, high, colour = float(maps[side].min()), float(maps[side].max()), side_colour(found, side)
    scale = {"y": up, "zmin": low, "zmax": high}
    what, notation = found.target.height_name(side), Notation(high - low)
    keys = style.colour_key(*(f"{what}: {notation.text(at, 3)}" for at in (low, high)))
    if len(found.by_class) > 2:  # the other end stands for no one class, so it has no colour
        scale |= {
            "colorscale": [[0, f"rgba{(*hex_to_rgb(colour), 0)}"], [1, colour]],
            "opacity": 0.6,
        }
        keys = [keys[0] | {"marker": {"color": colour, "symbol": "square"}}]
    x, y = (along[: _MARKED if found.rows else 0] for along in alongs)
    traces = [
        heatmap(maps[side], across, opacity=0.6) | scale,
        *keys,
        style.markers(x, y, INK, "a row", size=3) | {"hoverinfo": "skip"},
    ]
    layout = {
        name: direction_axis(found, j, along) | {"showgrid": False}
        for name, j, along in zip(("xaxis", "yaxis"), pair, alongs, strict=True)
    }
    title = f"Directions {pair[0] + 1} and {pair[1] + 1} interact"
    caption = "The explanation's mean answer. Far from the dots, it is a guess."
    return Panel(title, caption, traces, layout)


def _grid(along: Array) -> Array:
    """Where to evaluate the link: never between the values of a coordinate that has few."""
    distinct = np.unique(along)
    return (
        distinct if len(distinct) <= FEW else np.interp(range(_GRID), [0, _GRID - 1], span(along))
    )


def _along(found: Explanation, direction: int) -> Array:
    """A coordinate of the held-out rows, as a plot may hold it. Without rows, its bins stand in."""
    if found.rows is None:
        effect = found.effects[direction]
        if len(effect.across) < FEW:
            return effect.across
        return np.interp(range(_GRID), [0, _GRID - 1], span(effect.across))
    along = found.surrogate.shown(found.rows.coordinates)[:, direction]
    return blurred(along, along)


def _draws(effect: Effect, rng: np.random.Generator) -> Array:
    """Values of a coordinate, about as often as the rows have them."""
    shares = (rng.permutation(_BACKGROUND) + 0.5) / _BACKGROUND
    return np.quantile(effect.across, shares, weights=effect.counts, method="inverted_cdf")


def _joint_variance(means: Array) -> float:
    """What is left of a map's variance without the effect of each axis alone."""
    return float((means - means.mean(axis=0) - means.mean(axis=1, keepdims=True)).var())
