"""Redraw the pictures of docs/idea.md, from runs on the function that the app opens with.

python benchmarks/pictures.py
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import LinearSegmentedColormap

import explorer
from explorer import paper
from explorer.plots.style import EXTENT, INK, MUTED, NEGATIVE, POSITIVE, TRUTH

DOCS = Path(__file__).parents[1] / "docs"
COLOURS = LinearSegmentedColormap.from_list("labels", [NEGATIVE, "white", POSITIVE])
f = explorer.functions.parity(n=100, k=2).with_noise(0.1)


def panels(*titles):
    _, row = plt.subplots(1, len(titles), figsize=(3.6 * len(titles), 3.7), layout="constrained")
    for axes, title in zip(row, titles, strict=True):
        axes.set_title(title, loc="left", fontsize=11)
        axes.spines[["top", "right"]].set_visible(False)
    return row


def save(name):
    plt.savefig(DOCS / f"idea-{name}.png", dpi=90)


def plane(axes, across, up):
    limits = (-EXTENT, EXTENT)
    axes.set(xlim=limits, ylim=limits, xlabel=across, ylabel=up, aspect="equal")


def scatter(axes, points, labels):
    axes.plot(*points[labels > 0].T, "o", color=POSITIVE, markersize=2.5, label="+1")
    axes.plot(*points[labels < 0].T, "x", color=NEGATIVE, markersize=3, label="−1")


def grid(size):
    side = np.linspace(-EXTENT, EXTENT, size)
    return np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)


def image(axes, values, alpha=1.0):
    square = values.reshape(round(len(values) ** 0.5), -1)
    extent = (-EXTENT, EXTENT) * 2
    axes.imshow(square, COLOURS, vmin=-1, vmax=1, extent=extent, origin="lower", alpha=alpha)
    return square


def hidden():
    points = np.random.default_rng(0).standard_normal((1500, f.n))
    inputs, directions = panels("Seen along two inputs", "Seen along the two hidden directions")
    scatter(inputs, points[:, :2], f(points))
    plane(inputs, "input 1", "input 2")
    scatter(directions, points @ f.directions, f(points))
    plane(directions, "u", "v")
    inputs.legend(title="label", loc="upper left", markerscale=2)
    save("hidden")


def gradients(result):
    raw, smoothed, pca = panels("f", "Smoothed f, and its gradients", "Eigenvalues of the PCA")
    image(raw, f(grid(90) @ f.directions.T))
    points = grid(45)
    values = paper.noise_operator(f, points @ f.directions.T, t=result.options.t)
    up, across = np.gradient(image(smoothed, values), 2 * EXTENT / 44)
    some = np.s_[2::5, 2::5]
    smoothed.quiver(*points.reshape(45, 45, 2)[some].T, across[some].T, up[some].T, scale=12)
    for axes in (raw, smoothed):
        plane(axes, "u", "v")
    places = np.arange(1, len(result.eigenvalues) + 1)
    pca.axhspan(0, result.noise_floor, color=MUTED, alpha=0.3, label="noise floor")
    pca.plot(places, result.eigenvalues, "o", color=INK, label="eigenvalue")
    pca.set(xlabel="eigenvalue number, out of 100", xticks=places, ylim=0)
    pca.legend()
    save("gradients")


def bounds(results):
    witness, scores = panels("The witness, and fresh points", "Best possible correlation")
    image(witness, results[2].link(grid(300)), alpha=0.25)
    scatter(witness, results[2].points, results[2].labels)
    plane(witness, "first direction found", "second direction found")
    ks, lower = list(results), np.array([result.interval[0] for result in results.values()])
    upper = np.array([result.upper for result in results.values()])
    scores.bar(ks, upper - lower, 0.4, lower, color=TRUTH, alpha=0.4, label="lower to upper bound")
    scores.plot(ks, [r.correlation for r in results.values()], "o", color=INK, label="witness")
    scores.set(xlabel="directions allowed, k", xticks=ks, ylim=(0, 1))
    scores.legend(loc="lower right")
    save("bounds")


if __name__ == "__main__":
    runs = {k: explorer.estimate(f, k=k, certify=True) for k in (1, 2, 3)}
    hidden()
    gradients(runs[2])
    bounds(runs)
