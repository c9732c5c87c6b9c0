"""Directions on a user's named features, as bars, as a table of colours and as images."""

from collections.abc import Sequence
from os.path import commonprefix
from textwrap import wrap
from typing import NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.loadings import Loadings
from explorer.plots import style
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, Panel, Spec

_SIDE_BY_SIDE = 3  # directions that get bars; more get a column of colours each
_LABEL = 24  # characters of a name on an axis; more would squeeze the plot in a narrow window
_LEVELS = 3  # of a category
_HINT = 50  # characters in a line of a tooltip
_CHANNELS = 4  # at most, in an image


class _Row(NamedTuple):
    """A line of the panel: a feature, or one of a category's levels."""

    name: str
    feature: int
    weights: Array
    unstable: bool = False


@panel("loadings", columns=2)
def loadings_panel(loadings: Loadings, bars: int = 10, titles: Sequence[str] = ()) -> Panel:
    """`titles` name the directions, if their numbers would not."""
    rows, count = _rows(loadings, bars), loadings.weights.shape[1]
    if count > _SIDE_BY_SIDE:  # colours show only weights, so a row with none would be blank
        rows = [row for row in rows if row.weights.any()] or rows
    names = shortened([row.name for row in rows])
    labels = {
        "range": [len(rows) - 0.4, -0.6],
        "tickvals": np.arange(len(rows)),
        "ticktext": [
            style.literal(name) + " *" * row.unstable for name, row in zip(names, rows, strict=True)
        ],
        "showgrid": False,
    }
    draw = _bars if count <= _SIDE_BY_SIDE else _colours
    hints = ["<br>".join(map(style.literal, wrap(row.name, _HINT))) for row in rows]
    traces, layout = draw(loadings, rows, hints, labels, titles or range(1, count + 1))
    shown = len({row.feature for row in rows})
    columns = "Colour is the weight per standard deviation." if draw is _colours else ""
    marked = "* Another seed found a direction without it." * any(row.unstable for row in rows)
    note = " ".join(filter(None, [columns, marked, loadings.hidden(shown), loadings.caveat()]))
    return Panel("The directions, by feature", note, traces, layout)


def _rows(loadings: Loadings, most: int) -> list[_Row]:
    """The strongest features. A category has no sign, so its levels stand in its place."""
    rows, terms = [], loadings.terms
    for feature in loadings.strongest(most).tolist():
        name, weights = loadings.features[feature], loadings.weights[feature]
        if terms is None or not weights.any():
            rows.append(_Row(name, feature, weights))
            continue
        own = np.flatnonzero((terms.features == feature) & terms.weights.any(axis=1))
        for at in own[np.argsort(-np.linalg.norm(terms.weights[own], axis=1))][:_LEVELS]:
            label = " = ".join(part for part in terms.names[at] if part is not None)
            rows.append(_Row(label, feature, terms.weights[at], bool(terms.unstable[at].any())))
    return rows[:most]


def shortened(names: Sequence[str], width: int = _LABEL) -> list[str]:
    """Names that fit on an axis. Each keeps its start, and what tells it from its likest."""

    def cut(name: str) -> str:
        half = width // 2
        shared = max((len(commonprefix([name, one])) for one in names if one != name), default=0)
        if shared < half - 1:
            return f"{name[: half - 1]}…{name[-half:]}"
        start = max(min(shared - half // 2, len(name) - half), half - 1)
        return f"{name[: half - 1]}…{name[start : start + half]}{'…' * (start + half < len(name))}"

    short = [name if len(name) <= width else cut(name) for name in names]
    return [name if short.count(one) > 1 else one for name, one in zip(names, short, strict=True)]


def _bars(
    loadings: Loadings, rows: list[_Row], hints: list[str], labels: Spec, titles: Sequence[object]
) -> tuple[list[Spec], Spec]:
    weights, features = np.array([row.weights for row in rows]), [row.feature for row in rows]
    whole = np.array([[row.name == loadings.features[row.feature]] for row in rows])
    places, reach = labels["tickvals"], 1.1 * abs(weights).max(initial=1)
    traces: list[Spec] = []
    layout: Spec = {}
    for column, index in enumerate(style.subplot_indices(len(titles))):
        shared = {"showlegend": column == 0, "customdata": hints}
        moves = {
            "type": "bar",
            "orientation": "h",
            "x": (loadings.correlations[features] * whole)[:, column],
            "y": places,
            "name": "correlation with the direction",
            "marker": {"color": MUTED, "opacity": 0.6},
            "hovertemplate": "%{customdata}<br>correlation %{x:.2f}<extra></extra>",
        }
        marks = style.markers(
            weights[:, column], places, INK, "weight per standard deviation", symbol="diamond"
        )
        marks["hovertemplate"] = "%{customdata}<br>weight %{x:.2f}<extra></extra>"
        if loadings.errors is not None:
            errors = (loadings.errors[features] * whole)[:, column]
            marks["error_x"] = {"array": errors, "thickness": 1}
            marks["name"] += ", ± 1 standard error"
        traces += style.on(index, [moves | shared, marks | shared])
        layout[f"xaxis{index}"] = style.axis(
            f"direction {titles[column]}",
            range=[-reach, reach],
            nticks=3,
            anchor=f"y{index}",
            zeroline=True,
        )
        layout[f"yaxis{index}"] = style.axis(
            "", anchor=f"x{index}", automargin=column == 0, showticklabels=column == 0, **labels
        )
    style.side_by_side(layout, len(titles), gap=0.06)
    return traces, layout


def _colours(
    loadings: Loadings, rows: list[_Row], hints: list[str], labels: Spec, titles: Sequence[object]
) -> tuple[list[Spec], Spec]:
    picture, signs = style.signed_picture(
        np.array([row.weights for row in rows]), "weight", strong=0.1
    )
    picture["text"] = [[hint] * len(titles) for hint in hints]
    picture["hovertemplate"] = "%{text}<br>weight %{z:.2f}<extra></extra>"
    ticks = {"tickvals": np.arange(len(titles)), "ticktext": list(map(str, titles))}
    layout = {
        "xaxis": style.axis("direction", range=[-0.5, len(titles) - 0.5], showgrid=False, **ticks),
        "yaxis": style.axis("", automargin=True, **labels),
    }
    return [picture, signs, *style.sign_key("negative weight", "positive weight")], layout


@panel("image", columns=2)
def image_panel(loadings: Loadings, titles: Sequence[str] = ()) -> Panel | None:
    shape, count = loadings.image_shape, loadings.weights.shape[1]
    if shape is None:
        return None
    # A network's weights are speckled. On real images, the pixels that move together are strokes.
    what = "correlation"
    images = loadings.correlations.T.reshape(count, *shape)
    if len(shape) == 3:
        images = images.mean(axis=-1 if shape[-1] <= _CHANNELS else 1)
    traces: list[Spec] = []
    layout: Spec = {}
    bare = {"showticklabels": False, "ticks": "", "showgrid": False, "constrain": "domain"}
    names = titles or range(1, count + 1)
    for image, name, index in zip(images, names, style.subplot_indices(count), strict=True):
        traces += style.on(index, style.signed_picture(image, what))
        layout[f"xaxis{index}"] = style.axis(f"direction {name}", anchor=f"y{index}", **bare)
        layout[f"yaxis{index}"] = style.axis(
            "", anchor=f"x{index}", scaleanchor=f"x{index}", autorange="reversed", **bare
        )
    style.side_by_side(layout, count, gap=0.12 / max(count, 3))
    traces += style.sign_key(f"negative {what}", f"positive {what}")
    note = f"{'The mean of the channels.' if len(shape) == 3 else ''} {loadings.caveat()}".strip()
    return Panel("The directions, as images", note, traces, layout)
