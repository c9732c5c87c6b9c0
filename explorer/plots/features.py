"""Directions on a user's named features, as bars and as images."""

import numpy as np

from explorer.models.loadings import Loadings
from explorer.plots import style
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, Panel, Spec

_DIRECTIONS = 3  # that fit side by side


@panel("loadings", columns=2)
def loadings_panel(loadings: Loadings, bars: int = 10) -> Panel:
    rows = loadings.strongest(bars)
    names = [style.literal(loadings.features[row]) for row in rows]
    places = np.arange(len(rows))
    count = min(loadings.weights.shape[1], _DIRECTIONS)
    reach = 1.1 * max(1, abs(loadings.weights[rows]).max())
    traces: list[Spec] = []
    layout: Spec = {}
    for column, index in enumerate(style.subplot_indices(count)):
        first = {"showlegend": column == 0, "customdata": names}
        moves = {
            "type": "bar",
            "orientation": "h",
            "x": loadings.correlations[rows, column],
            "y": places,
            "name": "correlation with the direction",
            "marker": {"color": MUTED, "opacity": 0.6},
            "hovertemplate": "%{customdata}: correlation %{x:.2f}<extra></extra>",
        }
        weights = style.markers(
            loadings.weights[rows, column], places, INK, "weight per SD", symbol="diamond"
        ) | {"hovertemplate": "%{customdata}: weight %{x:.2f}<extra></extra>"}
        traces += style.on(index, [moves | first, weights | first])
        layout[f"xaxis{index}"] = style.axis(
            f"direction {column + 1}", range=[-reach, reach], anchor=f"y{index}", zeroline=True
        )
        layout[f"yaxis{index}"] = style.axis(
            "",
            anchor=f"x{index}",
            range=[len(rows) - 0.4, -0.6],
            tickvals=places,
            ticktext=names,
            automargin=column == 0,
            showticklabels=column == 0,
            showgrid=False,
        )
    style.side_by_side(layout, count, gap=0.06)
    return Panel("The directions, by feature", "", traces, layout)


@panel("image", columns=2)
def image_panel(pixels: Loadings) -> Panel:
    assert pixels.image_shape is not None
    count = pixels.weights.shape[1]
    traces: list[Spec] = []
    layout: Spec = {}
    bare = {"showticklabels": False, "ticks": "", "showgrid": False, "constrain": "domain"}
    for weights, index in zip(pixels.weights.T, style.subplot_indices(count), strict=True):
        image = weights.reshape(pixels.image_shape)
        picture = {
            "type": "heatmap",
            "z": image,
            "zmid": 0,
            "colorscale": style.signed_scale(1),
            "showscale": False,
            "hovertemplate": "weight %{z:.2f}<extra></extra>",
        }
        strong = np.nonzero(abs(image) > 0.6 * abs(image).max())
        traces += style.on(index, [picture, style.signs(strong[1], strong[0], image[strong])])
        layout[f"xaxis{index}"] = style.axis(f"direction {index or 1}", anchor=f"y{index}", **bare)
        layout[f"yaxis{index}"] = style.axis(
            "", anchor=f"x{index}", scaleanchor=f"x{index}", autorange="reversed", **bare
        )
    style.side_by_side(layout, count, gap=0.04)
    traces += style.sign_key("negative weight", "positive weight")
    return Panel("The directions, as images", "", traces, layout)
