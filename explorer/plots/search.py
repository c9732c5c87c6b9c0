"""The correlation against the angle of one direction in the top plane."""

import numpy as np
from scipy.signal import find_peaks

from explorer.core.checks import Array
from explorer.core.metadata import metadata
from explorer.exploratory.alternatives import ANGLES, Alternatives
from explorer.plots import style
from explorer.plots.arrows import RING
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, PINNED, TRUTH, Panel, Spec
from explorer.questions.sentences import directions, limits
from explorer.tester.classes.epsilon_net import net_normals

_NET_EPSILON = 0.1  # coarse enough that the net's points can be told apart
_CHANCE = 4  # standard errors that a peak must rise by, and within which two peaks tie
_IN_PLANE = 0.9  # the least length of a hidden direction's shadow, for it to be marked


def wrapped(degrees: Array | float) -> Array:
    """A direction and its opposite are one, so the axis spans half a turn."""
    return (degrees - ANGLES[0]) % 180 + ANGLES[0]


@panel("search", columns=2)
def search_panel(alternatives: Alternatives, dragged: float | None = None) -> Panel | None:
    if alternatives.eigenvectors.shape[1] < 2:
        return None
    scores, ends = alternatives.curve, [ANGLES[0], ANGLES[0] + 180]
    top = max(1.25 * scores.max(), 0.25)

    def height(degrees: Array) -> Array:
        return np.interp(degrees, ANGLES, scores, period=180)

    def upright(degrees: float, colour: str, dash: str, label: str, level: float) -> list[Spec]:
        words = style.texts([degrees], [level * top], [label], colour)
        rule = style.line([degrees] * 2, [0, top], colour, dash=dash, width=1.5)
        return [rule, words | {"textposition": "middle right"}]

    traces = [
        *upright(0, MUTED, "dot", " PCA axis 1", 0.97),
        *upright(90, MUTED, "dot", " PCA axis 2", 0.97),
    ]
    hidden, useless = metadata(alternatives.result.function).directions, []
    if hidden is not None and hidden.shape[1] <= 2:
        for name, shadow in zip("uv", hidden.T @ alternatives.eigenvectors[:, :2], strict=False):
            if np.linalg.norm(shadow) > _IN_PLANE:
                traces += upright(float(_degrees(shadow)), TRUTH, "dash", f" hidden {name}", -0.08)
                useless.append(height(_degrees(shadow)) < 0.25 * scores.max())
    nodes = np.unique(_degrees(np.transpose([*net_normals(2, _NET_EPSILON)])).round(6))
    peaks = _peaks(alternatives)
    best = f"best single direction: {scores.max():.2f}" if len(peaks) else ""
    traces += [
        style.line(ends, [limits(alternatives.result)[0]] * 2, MUTED, "best constant", "dot", 1),
        style.line([*ANGLES, ends[1]], [*scores, scores[0]], INK),
        style.markers(nodes, height(nodes), INK, f"angles of an ε-net, ε = {_NET_EPSILON}", size=5),
        style.markers(peaks, height(peaks), INK, best, **RING),
    ]
    if dragged is not None:
        at = np.array([dragged])
        traces.append(style.line([dragged] * 2, [0, 0.92 * top], PINNED))
        traces.append(style.markers(at, height(at), PINNED, "yours", symbol="diamond", size=11))
    layout = {
        "xaxis": style.axis(
            "angle in PCA's top plane, in degrees", range=ends, dtick=30, showgrid=False
        ),
        "yaxis": style.axis(alternatives.result.score.name, range=[-0.14 * top, 1.04 * top]),
    }
    run = alternatives.result
    caption = (
        f"One of PCA's raw directions reaches {scores.max():z.2f}. The run's witness, of "
        f"{directions(run.used)}{' and polished' * run.options.polish}, has "
        f"{run.score.value:z.2f}. The curve is exploratory. {alternatives.cost}"
    )
    if useless == [True, True]:
        caption += " Alone, u or v says little: f needs both."
    return Panel("One direction, at every angle", caption, traces, layout)


def _degrees(vectors: Array) -> Array:
    return wrapped(np.degrees(np.arctan2(vectors[1], vectors[0])))


def _peaks(alternatives: Alternatives) -> Array:
    """The highest peak, and those that tie with it. A flat curve has none."""
    scores, count = alternatives.curve, len(ANGLES)
    chance = _CHANCE * np.sqrt(np.mean(alternatives.values**2) / len(alternatives.values))
    found = find_peaks(np.tile(scores, 3), height=scores.max() - chance, prominence=1.5 * chance)[0]
    return ANGLES[found[found // count == 1] % count]
