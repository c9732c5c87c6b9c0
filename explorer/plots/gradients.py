"""The sampled gradients, and their spectrum."""

import numpy as np

from explorer.core.metadata import metadata
from explorer.plots import style
from explorer.plots.arrows import dots, segments, steepest
from explorer.plots.axes import MIXED, SteadyAxes, hidden_names
from explorer.plots.registry import panel
from explorer.plots.style import INK, MUTED, PINNED, SHADE, TRUTH, Panel, Spec
from explorer.plots.subspace import degrees_from
from explorer.questions.result import Result
from explorer.questions.sentences import directions

_PLANE = "PCA plane"  # it is turned to hold still, so neither of its sides is a PCA axis


def gradient_tips(result: Result, axes: SteadyAxes) -> np.ndarray:
    """Where the sampled gradients end, on the plane that is drawn."""
    turn = axes.of_gradients(result)
    tips = result.spectrum.gradient_coordinates[:, : len(turn)] @ turn
    return np.c_[tips, np.zeros(len(tips))][:, :2]


@panel("gradients")
def gradients_panel(result: Result, axes: SteadyAxes | None = None) -> Panel:
    axes = axes or SteadyAxes()
    tips, turn = gradient_tips(result, axes), axes.of_gradients(result)
    reach = 1.1 * steepest(result)
    traces = [
        style.line(*segments(0 * tips, tips), SHADE, width=1),
        dots(tips, INK, f"{len(tips)} gradients", size=4),
    ]
    if result.spectrum.gram is not None:
        return _gram_panel(result, traces, tips[:, 0].argsort(), reach)
    hidden = metadata(result.function).directions
    if hidden is not None and result.eigenvectors is not None and len(turn) > 1:
        shadows = reach * hidden[:, :2].T @ result.eigenvectors[:, : len(turn)] @ turn[:, :2]
        truth = style.line(*segments(-shadows, shadows), TRUTH, "hidden directions", "dash", 1.5)
        traces.insert(0, truth)
    layout = style.square_axes(_PLANE, "", reach)
    return Panel("Sample its gradients", _spread(result), traces, layout)


def _spread(result: Result) -> str:
    if not result.kept:
        return "No direction stands out from the noise."
    if result.kept in (gaps := _gaps(result)):
        return f"They spread along {directions(result.kept)}."
    if gaps:
        return f"They spread most along {directions(gaps[0])}."
    return f"They spread along {directions(result.kept)} or more."


def _gaps(result: Result) -> list[int]:
    """Each count of kept eigenvalues that stands clear of the next. The floor may part equals."""
    values, errors = result.eigenvalues, result.spectrum.errors
    if len(values) == result.options.n:  # there are no more
        values, errors = np.r_[values, 0], np.r_[errors, 0]
    clear = -np.diff(values) > np.maximum(values[1:], 2 * np.hypot(errors[:-1], errors[1:]))
    return (1 + np.flatnonzero(clear[: result.kept])).tolist()


def _gram_panel(result: Result, rays: list[Spec], order: np.ndarray, reach: float) -> Panel:
    assert result.spectrum.gram is not None
    gram = result.spectrum.gram[np.ix_(order, order)]
    plain = {"constrain": "domain", "showgrid": False, "nticks": 4}
    layout = style.square_axes(_PLANE, "", reach, index="2") | {
        "xaxis": style.axis("gradient i, sorted", **plain),
        "yaxis": style.axis("gradient j", scaleanchor="x", autorange="reversed", **plain),
    }
    style.side_by_side(layout, 2, gap=0.2)
    caption = f"Left: the Gram matrix of {len(gram)} gradients. Right: the same, placed from it."
    matrix = style.signed_picture(gram, "inner product", strong=0.25, step=12)
    traces = [*matrix, *style.sign_key("opposed", "aligned"), *style.on("2", rays)]
    return Panel("Compare its gradients", f"{caption} {_spread(result)}", traces, layout, columns=2)


@panel("spectrum")
def spectrum_panel(
    result: Result,
    pinned: Result | None = None,
    cut: bool = True,
    kept: int | None = None,
    axes: SteadyAxes | None = None,
) -> Panel:
    """`kept` moves the cut from where the run put it."""
    colour, kept = (INK, result.kept) if kept is None else (PINNED, kept)
    values, floor = result.eigenvalues, result.noise_floor
    ranks = np.arange(1, len(values) + 1)
    edges = [0.2, len(values) + 0.6]
    sampling = result.history[-1].stage == "gradients"  # its error bars are about to shrink
    highs = values if sampling else values + np.minimum(2 * result.spectrum.errors, abs(values))
    top = max(highs.max(), 1.5 * floor) or 1
    if pinned is not None:
        top = max(top, pinned.eigenvalues[0], 1.5 * pinned.noise_floor)
    bottom, top = (axes or SteadyAxes()).of_spectrum(min(values.min(), 0), top)
    traces = [
        style.line(edges, [floor, floor], MUTED, "noise floor", width=1)
        | {"fill": "tozeroy", "fillcolor": SHADE},
        style.markers(
            ranks,
            values,
            INK,
            "eigenvalue ± 95%",
            size=7,
            symbol=np.where((ranks <= kept) | (not cut), "circle", "circle-open").tolist(),
        )
        | {
            "error_y": {"array": 1.96 * result.spectrum.errors, "thickness": 1, "width": 2},
            "hovertemplate": "λ%{x} = %{y:.3g}<extra></extra>",
        },
    ]
    if names := hidden_names(result, result.eigenvectors)[: result.kept]:
        traces[-1] |= {"mode": "markers+text", "text": names, "textposition": "middle left"}
    if cut:
        traces.append(style.line([kept + 0.5] * 2, [0, top], colour, "cut", "dot", 1.5))
    if pinned is not None:
        places = np.arange(len(pinned.eigenvalues)) + 1.25
        traces.append(style.markers(places, pinned.eigenvalues, PINNED, "pinned", symbol="diamond"))
        traces.append(
            style.line(edges, [pinned.noise_floor] * 2, PINNED, "its noise floor", "dash", 1.5)
        )
    layout = {
        "xaxis": style.axis("PCA axis", range=edges, showgrid=False, tickvals=ranks, tickangle=0),
        "yaxis": style.axis("eigenvalue", range=[bottom, top]),
    }
    count = {0: "No eigenvalue clears", 1: "1 eigenvalue clears"}.get(result.kept)
    every = "All the top " * (result.kept == len(values) < result.options.n)
    f, clear = metadata(result.function), count or f"{every}{result.kept} eigenvalues clear"
    blurred = ", with no clear gap at the cut" * (result.kept not in (0, *_gaps(result)))
    weaker = "boundary normals and weaker axes" if result.options.polish else "weaker axes"
    said = {
        f"{clear} the noise floor{blurred}.": True,
        _off_the_truth(result): True,
        f"The fit also tries {weaker}, and uses {result.used}.": result.used > result.kept,
        "The noise adds a direction of its own.": f.noise > 0 and f.noise_model == "adversarial",
        f"{MIXED} is a mix of u and v.": MIXED in names,
    }
    title = f"PCA: keep {directions(kept)}" if cut else "PCA of the gradients"
    return Panel(title, " ".join(line for line in said if line and said[line]), traces, layout)


def _off_the_truth(result: Result) -> str:
    """Beside the witness's own angle, this shows how much of the work is left to polish."""
    hidden = metadata(result.function).directions
    if hidden is None or result.eigenvectors is None or not result.kept:
        return ""
    degrees = degrees_from(result.eigenvectors[:, : result.kept], hidden)
    return f"PCA alone is {degrees:.2g}° from what is hidden."
