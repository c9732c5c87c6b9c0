"""Labelled points and the fitted link, in the recovered coordinates."""

import numpy as np
from contourpy import contour_generator

from explorer.core.checks import Array, Link
from explorer.core.metadata import metadata
from explorer.learning.frames import orthonormal, sine
from explorer.plots import style
from explorer.plots.axes import SteadyAxes, hidden_names
from explorer.plots.function import Shades, heatmap
from explorer.plots.registry import panel
from explorer.plots.style import EXTENT, INK, NEGATIVE, POSITIVE, Panel, Spec
from explorer.questions.plane import FRESH_POINTS
from explorer.questions.result import Result
from explorer.questions.sentences import directions

_POINTS = 600  # that are drawn


@panel("subspace")
def subspace_panel(
    result: Result,
    axes: SteadyAxes | None = None,
    three_d: bool = False,
    sample: tuple[Array, Array] | None = None,
) -> Panel:
    """On a line for k = 1, in space if `three_d` and k ≥ 3, and otherwise on a plane.

    The whole points of a `sample` are drawn in place of the result's, and can turn in the app.
    """
    turn, k = (axes or SteadyAxes()).of_link(result), result.options.k
    shown = 3 if three_d and k >= 3 else min(k, 2)
    f, shades = metadata(result.function), Shades.of(result)
    points, values = result.points @ turn, result.labels
    if sample and result.subspace is not None and shown < 3 and 2 * shown <= result.options.n:
        frame = result.subspace @ turn
        points, values = sample[0] @ np.c_[frame, _random_beside(frame[:, :shown])], sample[1]
    if result.options.reading.labels:
        values = np.where(values > 0, 1, -1)
    rows = np.flatnonzero((points[:, shown : result.used] > 0).all(axis=1) | (not _depth(result)))
    rows, elsewhere = rows[:_POINTS], points[rows[:_POINTS], k:]
    own = f.user_rows if result.subspace is not None else None
    traces = _cloud(points[rows, :shown], values[rows], elsewhere, shades, faint=bool(own))
    if own:
        points, values = (part[:: len(part) // _POINTS + 1] for part in own)
        points = points @ result.subspace @ turn
        traces += _cloud(points[:, :shown], values, points[:, k:], shades, of_user=True)

    names = [f"found direction {index + 1}" for index in range(shown)]
    if shown == 1:
        ticks = np.linspace(-EXTENT, EXTENT, 400)
        curve = fitted(result)(ticks[:, None] @ turn.T)
        wiggles = abs(np.diff(shades.signed(curve))).sum()
        width = 2 if wiggles < 50 else 0.4  # a fit to noise would hide the points
        traces.append(style.line(ticks, curve, INK, "witness", width=width))
        along = "".join(hidden_names(result, result.subspace))
        names[0] += f" ≈ {along}" if along in ("u", "v") else ""
        layout: Spec = {
            "xaxis": style.axis(names[0], range=[-EXTENT - 0.2, EXTENT], showgrid=False),
            "yaxis": style.axis("f, jittered", range=[-1.35, 1.35], tickvals=[-1, 0, 1]),
        }
        if result.amounts:
            room = 0.4 * (shades.high - shades.low)
            layout["yaxis"] = style.axis("f", range=[shades.low - room, shades.high + room])
    elif shown == 2:
        edge = "middle level" if result.amounts else "boundary"
        traces = [
            *link_picture(result, turn),
            *traces,
            style.line([None], [None], INK, f"witness's {edge}"),
        ]
        layout = style.square_axes(names[0], names[1])
    else:
        traces.append(_surface(result, turn))
        walls = {"range": [-EXTENT, EXTENT], "showbackground": False, "showticklabels": False}
        scene: Spec = {
            f"{a}axis": walls | {"title": {"text": n[-1]}}
            for a, n in zip("xyz", names, strict=True)
        }
        scene |= {"aspectmode": "cube", "camera": {"eye": {"x": 1.85, "y": 1.1, "z": 0.8}}}
        layout = {"scene": scene, "uirevision": "solid"}
    cut = "only where the others are positive" if _depth(result) else "with the others at 0"
    notes = {
        _found(result): True,
        f"The first {shown} are drawn, {cut}.": result.used > shown,
        "Your rows are drawn at half height.": shown == 1 and own and not result.amounts,
        f"{FRESH_POINTS} extra queries draw the marks.": elsewhere.size and not f.is_test_function,
        "The witness is an average over members of the class.": result.averaged,
    }
    return Panel("Fit the witness", " ".join(note for note in notes if notes[note]), traces, layout)


@panel("subspace3d")
def subspace_3d_panel(result: Result) -> Panel:
    return subspace_panel(result, three_d=True)


def fitted(result: Result) -> Link:
    """The function whose score drove the run, of the link's coordinates."""
    return result.regression if result.amounts else result.link


def _random_beside(frame: Array) -> Array:
    """As many random directions, at right angles to those of `frame`."""
    draws = np.random.default_rng(0).standard_normal(frame.shape)
    return orthonormal(draws - frame @ (frame.T @ draws))


def _depth(result: Result) -> float:
    """Where the coordinates that are not drawn sit.

    Test functions change sign at 0, so they are legible only in a slice to one side of it.
    """
    return 0.8 if metadata(result.function).is_test_function else 0.0


def degrees_from(frame: Array, hidden: Array) -> float:
    """The largest principal angle between two spans."""
    return round(float(np.degrees(np.arcsin(sine(frame, hidden)))), 2)


def _found(result: Result) -> str:
    hidden, uses = metadata(result.function).directions, f"It uses {directions(result.used)}"
    if result.subspace is None:
        return f"{uses}, known only implicitly."
    if hidden is None or not result.used:
        return f"{uses}. Each mark is a query."
    degrees = degrees_from(result.subspace[:, : result.used], hidden)
    ones = "ones" if hidden.shape[1] > 1 else "one"
    if result.used > hidden.shape[1]:
        return f"{uses}, more than are hidden. Their span is {degrees:.2g}° from the hidden {ones}."
    polished = "polished to " * (result.options.polish and result.stage != "gradients")
    return f"{uses}, {polished}{degrees:.2g}° from the hidden {ones}."


def _cloud(
    points: Array,
    values: Array,
    elsewhere: Array,
    shades: Shades,
    of_user: bool = False,
    faint: bool = False,
) -> list[Spec]:
    """Marks in two colours, small for middling amounts. `elsewhere` they lie on a random plane."""
    signed = shades.signed(values)
    if points.shape[1] == 1 and (abs(values) == 1).all():
        jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(values))
        values = values * (0.5 if of_user else 1) + jitter
    if points.shape[1] == 1:
        points = np.c_[points, values]
    traces = []
    looks = [(signed <= 0, NEGATIVE, "x"), (signed > 0, POSITIVE, "circle")]
    names = shades.halves or shades.sides
    for (side, colour, symbol), name in reversed([*zip(looks, names, strict=True)]):
        name = "" if faint else "your rows: " * of_user + style.literal(name)
        strong = abs(signed) >= 1
        for rows, size, key in ((side & strong, 5, name), (side & ~strong, 3.2, "")):
            across, up = points[rows, :2].T
            trace = style.markers(across, up, colour, key, symbol=symbol, size=size)
            trace |= {"hoverinfo": "skip", "opacity": 0.3 if faint else 0.9}
            trace["meta"] = "cloud"  # for app/web/clouds.js
            if elsewhere.size:
                trace["customdata"] = elsewhere[rows]
            if points.shape[1] == 3:
                trace |= {"type": "scatter3d", "z": points[rows, 2]}
                trace["marker"] |= {"size": 2, "symbol": "diamond" if symbol == "x" else symbol}
            traces += [trace] if size == 5 or rows.any() else []
    return traces


def _mesh(result: Result, turn: Array, shown: int, count: int) -> tuple[Array, Array]:
    """A mesh on the first `shown` drawn axes, and the same points in the link's coordinates."""
    ticks = np.linspace(-EXTENT, EXTENT, count)
    mesh = np.stack(np.meshgrid(*[ticks] * shown), axis=-1).reshape(-1, shown)
    rest = np.full((len(mesh), result.options.k - shown), _depth(result))
    return mesh, np.c_[mesh, rest] @ turn.T


def link_picture(result: Result, turn: Array, opacity: float = 0.16) -> list[Spec]:
    """The witness on the first two drawn axes, as a tint and a boundary."""
    count, shades = 48, Shades.of(result)
    points = _mesh(result, turn, 2, count)[1]
    ticks = np.linspace(-EXTENT, EXTENT, count)
    strength = min(opacity * (3 if result.amounts else 1), 1)  # most amounts are middling, and pale
    tint = heatmap(fitted(result)(points).reshape(count, count), ticks, strength, shades)
    heights = shades.signed(result.regression(points)).reshape(count, count)
    (line,) = contour_generator(ticks, ticks, heights, line_type="ChunkCombinedNan").lines(0)[0]
    across, up = np.empty((2, 0)) if line is None else np.transpose(line)
    edge = style.line(across, up, INK, width=1.8)
    return [tint | {"zsmooth": "fast"}, edge]


def _surface(result: Result, turn: Array) -> Spec:
    mesh, points = _mesh(result, turn, 3, 18)
    return dict(zip("xyz", mesh.T, strict=True)) | {
        "type": "isosurface",
        "value": Shades.of(result).signed(result.regression(points)),
        "isomin": 0,
        "isomax": 1e-6,
        "surface": {"count": 1},
        "caps": {name: {"show": False} for name in "xyz"},
        "colorscale": [[0, style.MUTED], [1, style.MUTED]],
        "opacity": 0.25,
        "showscale": False,
        "hoverinfo": "skip",
    }
