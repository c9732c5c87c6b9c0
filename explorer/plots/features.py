"""Directions on a user's named features, as bars, as a table of colours and as images."""

from collections.abc import Sequence
from os.path import commonprefix
from textwrap import wrap

import numpy as np

from explorer.core.checks import Array
from explorer.core.loadings import Loadings
from explorer.plots import style
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, Panel, Spec

_SIDE_BY_SIDE = 3  # directions that get bars; more get a column of colours each
_LABEL, _HEAD = 24, 8  # characters of a name on an axis, and those kept from its start
_HINT = 50  # characters in a line of a tooltip
_STRONG = 0.6  # of the largest weight; a stronger one shows its sign
_CHANNELS = 4  # at most, in an image


@panel("loadings", columns=2)
def loadings_panel(loadings: Loadings, bars: int = 10, titles: Sequence[str] = ()) -> Panel:
    """`titles` name the directions, if their numbers would not."""
    rows, count = loadings.strongest(bars), loadings.weights.shape[1]
    names = [loadings.features[row] for row in rows]
    labels = {
        "range": [len(rows) - 0.4, -0.6],
        "tickvals": np.arange(len(rows)),
        "ticktext": [style.literal(name) for name in shortened(names)],
        "showgrid": False,
    }
    draw = _bars if count <= _SIDE_BY_SIDE else _colours
    hints = [[_hint(loadings, row, column) for column in range(count)] for row in rows]
    traces, layout = draw(loadings, rows, hints, labels, titles or range(1, count + 1))
    grouped = any(loadings.levels(row) for row in rows)
    levels = "A category's weight has no sign: point at it for its levels." if grouped else ""
    note = " ".join(filter(None, [loadings.hidden(bars), loadings.caveat(), levels]))
    return Panel("The directions, by feature", note, traces, layout)


def _hint(loadings: Loadings, row: int, column: int) -> str:
    sizes = np.asarray(loadings.coefficients)
    levels = [f"{level}: {sizes[at, column]:+z.2f}" for level, at in loadings.levels(row)]
    lines = [*wrap(loadings.features[row], _HINT), *levels]
    return "<br>".join(map(style.literal, lines))


def shortened(names: Sequence[str]) -> list[str]:
    """Names that fit on an axis. Each keeps the part that tells it from the others."""

    def short(name: str) -> str:
        if len(name) <= _LABEL:
            return name
        shared = max((len(commonprefix([name, n])) for n in names if n != name), default=0)
        if shared < _LABEL - 1:
            return f"{name[: _LABEL - 1]}…"
        room = _LABEL - _HEAD - 2
        start = min(shared - 2, len(name) - room)
        return f"{name[:_HEAD]}…{name[start : start + room]}{'…' if name[start + room :] else ''}"

    return [short(name) for name in names]


def _bars(
    loadings: Loadings, rows: Array, hints: list[list[str]], labels: Spec, titles: Sequence[object]
) -> tuple[list[Spec], Spec]:
    places, reach = labels["tickvals"], 1.1 * abs(loadings.weights[rows]).max(initial=1)
    traces: list[Spec] = []
    layout: Spec = {}
    for column, index in enumerate(style.subplot_indices(len(titles))):
        first = {"showlegend": column == 0, "customdata": [hint[column] for hint in hints]}
        moves = {
            "type": "bar",
            "orientation": "h",
            "x": loadings.correlations[rows, column],
            "y": places,
            "name": "correlation with the direction",
            "marker": {"color": MUTED, "opacity": 0.6},
            "hovertemplate": "%{customdata}<br>correlation %{x:.2f}<extra></extra>",
        }
        weights = style.markers(
            loadings.weights[rows, column], places, INK, "weight per SD", symbol="diamond"
        ) | {"hovertemplate": "%{customdata}<br>weight %{x:.2f}<extra></extra>"}
        if loadings.errors is not None:
            weights["error_x"] = {"array": loadings.errors[rows, column], "thickness": 1}
            weights["name"] += ", ± 1 standard error"
        traces += style.on(index, [moves | first, weights | first])
        layout[f"xaxis{index}"] = style.axis(
            f"direction {titles[column]}", range=[-reach, reach], anchor=f"y{index}", zeroline=True
        )
        layout[f"yaxis{index}"] = style.axis(
            "", anchor=f"x{index}", automargin=column == 0, showticklabels=column == 0, **labels
        )
    style.side_by_side(layout, len(titles), gap=0.06)
    return traces, layout


def _colours(
    loadings: Loadings, rows: Array, hints: list[list[str]], labels: Spec, titles: Sequence[object]
) -> tuple[list[Spec], Spec]:
    picture, signs = _signed(loadings.weights[rows], "weight")
    picture["text"] = hints
    picture["hovertemplate"] = "%{text}<br>weight %{z:.2f}<extra></extra>"
    ticks = {"tickvals": np.arange(len(titles)), "ticktext": list(map(str, titles))}
    layout = {
        "xaxis": style.axis("direction", range=[-0.5, len(titles) - 0.5], showgrid=False, **ticks),
        "yaxis": style.axis("", automargin=True, **labels),
    }
    return [picture, signs, *style.sign_key("negative weight", "positive weight")], layout


@panel("image", columns=2)
def image_panel(pixels: Loadings, titles: Sequence[str] = ()) -> Panel:
    shape, count = pixels.image_shape, pixels.weights.shape[1]
    assert shape is not None
    # A network's weights are speckled. On real images, the pixels that move together are strokes.
    what, values = (
        ("correlation", pixels.correlations) if pixels.terms else ("weight", pixels.weights)
    )
    images = values.T.reshape(count, *shape)
    if len(shape) == 3:
        images = images.mean(axis=-1 if shape[-1] <= _CHANNELS else 1)
    traces: list[Spec] = []
    layout: Spec = {}
    bare = {"showticklabels": False, "ticks": "", "showgrid": False, "constrain": "domain"}
    names = titles or range(1, count + 1)
    for image, name, index in zip(images, names, style.subplot_indices(count), strict=True):
        traces += style.on(index, _signed(image, what))
        layout[f"xaxis{index}"] = style.axis(f"direction {name}", anchor=f"y{index}", **bare)
        layout[f"yaxis{index}"] = style.axis(
            "", anchor=f"x{index}", scaleanchor=f"x{index}", autorange="reversed", **bare
        )
    style.side_by_side(layout, count, gap=0.12 / max(count, 3))
    traces += style.sign_key(f"negative {what}", f"positive {what}")
    note = f"{'The mean of the channels.' if len(shape) == 3 else ''} {pixels.caveat()}".strip()
    return Panel("The directions, as images", note, traces, layout)


def _signed(values: Array, what: str) -> list[Spec]:
    """A picture of signed values. On a fine one, only some of the strong ones show their sign."""
    picture = {
        "type": "heatmap",
        "z": values,
        "zmid": 0,
        "colorscale": style.signed_scale(1),
        "showscale": False,
        "hovertemplate": what + " %{z:.2f}<extra></extra>",
    }
    step = max(values.shape) // 17 + 1
    up, across = np.nonzero(abs(values[::step, ::step]) > _STRONG * abs(values).max(initial=0))
    return [picture, style.signs(step * across, step * up, values[step * up, step * across])]
