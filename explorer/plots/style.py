"""What all panels share: colours with one meaning each, and the panel itself."""

from dataclasses import dataclass
from html import escape
from textwrap import wrap
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import plotly.graph_objects as go

from explorer.core.checks import Array

Spec: TypeAlias = dict[str, Any]

# After Okabe and Ito. Each reads on white and on black, except INK, which the app swaps.
POSITIVE = "#E69F00"
NEGATIVE = "#2E8BCB"
TRUTH = "#009E73"
PINNED = "#CC79A7"
INK = "#212121"
MUTED = "#8A8A8A"
SHADE = "rgba(138,138,138,0.25)"
_NEUTRAL = "#777777"  # takes INK's place in a figure, which cannot know the page's theme
EXTENT = 3  # how far the pictures of a plane extend
_CAPTION_WIDTH = 62, 90  # characters, of a narrow and a wide panel; plotly wraps no subtitle


def signed_scale(opacity: float) -> list[list[Any]]:
    """From NEGATIVE through transparent to POSITIVE."""
    blue, orange = "rgba(46,139,203,{})", "rgba(230,159,0,{})"
    stops = [(0, blue, opacity), (0.4999, blue, 0), (0.5001, orange, 0), (1, orange, opacity)]
    return [[at, colour.format(alpha)] for at, colour, alpha in stops]


def literal(text: object) -> str:
    """Users' text, escaped so that plotly reads neither tags nor LaTeX in it."""
    return escape(str(text), quote=False).replace("$", "&#36;")


def axis(title: str, **more: Any) -> Spec:
    return {"title": {"text": title, "standoff": 3}, "zeroline": False} | more


def square_axes(x: str, y: str, reach: float = EXTENT, index: str = "") -> Spec:
    """Equal scales on a fixed range, for the subplot numbered `index`."""
    fixed = {
        "range": [-reach, reach],
        "constrain": "domain",
        "showgrid": False,
        "nticks": 5,
        "tickangle": 0,
    }
    return {
        f"xaxis{index}": axis(x, anchor=f"y{index}", **fixed),
        f"yaxis{index}": axis(y, anchor=f"x{index}", scaleanchor=f"x{index}", **fixed),
    }


def side_by_side(layout: Spec, count: int, gap: float) -> None:
    """Give `layout`'s first `count` subplots equal columns."""
    width = (1 - gap * (count - 1)) / count
    for place, index in enumerate(subplot_indices(count)):
        left = place * (width + gap)
        layout[f"xaxis{index}"]["domain"] = [left, min(left + width, 1)]


def subplot_indices(count: int) -> list[str]:
    return ["", *map(str, range(2, count + 1))][:count]


def on(index: str, traces: list[Spec]) -> list[Spec]:
    return [trace | {"xaxis": f"x{index}", "yaxis": f"y{index}"} for trace in traces]


def line(
    x: Any, y: Any, colour: str, name: str = "", dash: str = "solid", width: float = 2
) -> Spec:
    style = {"color": colour, "dash": dash, "width": width}
    return _scatter(x, y, name) | {"mode": "lines", "line": style, "hoverinfo": "skip"}


def markers(x: Any, y: Any, colour: str, name: str = "", **marker: Any) -> Spec:
    return _scatter(x, y, name) | {"mode": "markers", "marker": {"color": colour} | marker}


def curve(x: Any, y: Any, colour: str, name: str, **marker: Any) -> Spec:
    """Marks that a line joins."""
    joined = {"mode": "lines+markers", "line": {"color": colour}, "hovertemplate": "%{y:.4~g}"}
    return markers(x, y, colour, name, **marker) | joined


def texts(x: Any, y: Any, words: list[str], colour: str = INK, **font: Any) -> Spec:
    written = {"mode": "text", "text": words, "textfont": {"color": colour} | font}
    return _scatter(x, y, "") | written | {"hoverinfo": "skip"}


def signs(x: Any, y: Any, values: Any) -> Spec:
    """+ and − marks, so that a sign does not rest on colour alone."""
    return texts(x, y, ["+" if value > 0 else "−" for value in values], size=14)


def signed_picture(values: Array, what: str, strong: float = 0.6, step: int = 0) -> list[Spec]:
    """A picture of signed values. On a fine one, only some cells show their sign.

    A cell shows it if it is past the share `strong` of the largest, and one in every `step`.
    """
    picture = {
        "type": "heatmap",
        "z": values,
        "zmid": 0,
        "colorscale": signed_scale(1),
        "showscale": False,
        "hovertemplate": what + " %{z:.2f}<extra></extra>",
    }
    step = step or max(values.shape) // 17 + 1
    up, across = np.nonzero(abs(values[::step, ::step]) > strong * abs(values).max(initial=0))
    return [picture, signs(step * across, step * up, values[step * up, step * across])]


def band(x: Any, low: Any, high: Any, colour: str, fill: str, name: str = "") -> Spec:
    outline = line(np.r_[x, x[::-1]], np.r_[low, high[::-1]], colour, name, width=0)
    return outline | {"fill": "toself", "fillcolor": fill}


def colour_key(low: str, high: str) -> list[Spec]:
    """Legend entries for the two ends of `signed_scale`."""
    return [
        markers([None], [None], POSITIVE, literal(high), symbol="square"),
        markers([None], [None], NEGATIVE, literal(low), symbol="square"),
    ]


def sign_key(negative: str, positive: str) -> list[Spec]:
    return colour_key(f"(−) {negative}", f"(+) {positive}")


def _scatter(x: Any, y: Any, name: str) -> Spec:
    return {"type": "scatter", "x": x, "y": y, "name": name, "showlegend": bool(name)}


class Button(NamedTuple):
    """A small button beside a panel's title. With `pressed`, it is a switch."""

    name: str
    label: str
    hint: str
    pressed: bool | None = None


@dataclass(frozen=True)
class Panel:
    """A plot as plain data. `title` and `caption` are text; `columns` can widen it in the app.

    There it also shows its `buttons`, and reports the gestures that it `listens` for: any of
    "click", "drag", "hover", "keys" and "arrows". With `stroke`, a colour and a width in data
    units, the browser shows a drag at once.
    """

    title: str
    caption: str
    traces: list[Spec]
    layout: Spec
    columns: int = 1
    listens: tuple[str, ...] = ()
    buttons: tuple[Button, ...] = ()
    stroke: tuple[str, float] | None = None

    def figure(self) -> go.Figure:
        """It is transparent, and so suits a light page and a dark one."""
        lines = [literal(line) for line in wrap(self.caption, _CAPTION_WIDTH[self.columns > 1])]
        title: Spec = {"text": literal(self.title), "subtitle": {"text": "<br>".join(lines)}}
        title |= {"y": 1, "yanchor": "top", "pad": {"t": 25}}
        legend = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"}
        clear = "rgba(0,0,0,0)"
        look = {"title": title, "legend": legend, "paper_bgcolor": clear, "plot_bgcolor": clear}
        look["margin"] = {"t": 80 + 18 * len(lines)}
        grid = {"gridcolor": SHADE, "zerolinecolor": SHADE, "automargin": True}
        template = {"layout": {"font": {"color": _NEUTRAL}, "xaxis": grid, "yaxis": grid}}
        return go.Figure(
            _neutral(self.traces), _neutral(self.layout) | look | {"template": template}
        )


def _neutral(spec: Any) -> Any:
    if isinstance(spec, dict):
        return {key: _neutral(value) for key, value in spec.items()}
    if isinstance(spec, list):
        return [_neutral(value) for value in spec]
    return _NEUTRAL if isinstance(spec, str) and spec == INK else spec
