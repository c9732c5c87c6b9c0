"""Write a benchmark's rows into docs/benchmarks.md, between the markers that bear its name."""

import re
from itertools import groupby
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
PEERS = ("SIR", "SAVE", "differences", "MLP")
CURVES = {
    "Ours": ("o-", "#D55E00"),
    "Adaptive logistic": ("-", "#009E73"),
    "Adaptive MLP": ("-", "#0072B2"),
    "Limit": ("--", "#212121"),
}
ENOUGH = 0.77


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def plain(rows):
    def cell(value):
        return f"{value:.3g}" if isinstance(value, float) else value

    return table(
        [key if key == "n" else key.capitalize() for key in rows[0]],
        [map(cell, row.values()) for row in rows],
    )


def compare(rows):
    def cells(row):
        best = min(PEERS, key=row.get)
        sines = [f"{row['ours']:.2g}", f"{row['unpolished']:.2g}", f"{row[best]:.2g} ({best})"]
        return [row["function"], row["n"], f"{row['queries']:,}", *sines]

    head = ["Function", "n", "Queries", "Ours", "Ours, no polish", "Best peer"]
    ours, theirs = ([row[key] for row in rows[:5]] for key in ("seconds", "MLP seconds"))
    return (
        f"{table(head, map(cells, rows))}\n\nThe first five rows take us {min(ours):.1f} to "
        f"{max(ours):.1f} s, and the MLP {min(theirs):.0f} to {max(theirs):.0f} s."
    )


def curve(rows):
    names = list(dict.fromkeys(row["function"] for row in rows))
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    panels = dict(zip(names, figure.subplots(1, len(names), sharey=True), strict=True))
    for row in rows:
        look, colour = CURVES[row["method"]]
        scores, axes = row["scores"], panels[row["function"]]
        axes.plot(list(scores), list(scores.values()), look, color=colour, label=row["method"])
        axes.set(xscale="log", xlabel="queries", title=row["function"], ylim=(-0.03, 0.83))
        axes.set_xticks([1000, 3000, 10_000], ["1,000", "3,000", "10,000"])
        axes.grid(alpha=0.3)
    panels[names[0]].set_ylabel("true correlation (0.80 at best)")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False
    )
    figure.savefig(DOCS / "queries.png", dpi=100)

    def needed(name, method):
        (scores,) = [r["scores"] for r in rows if (r["function"], r["method"]) == (name, method)]
        enough = [queries for queries, score in scores.items() if score >= ENOUGH]
        return f"{enough[0]:,}" if enough else f"never ({max(scores.values()):.2f})"

    cells = [[name, *(needed(name, method) for method in CURVES)] for name in names]
    return table([f"Queries to reach {ENOUGH}", *CURVES], cells)


def dimension(rows):
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for method, look, colour in (("explicit", "o-", "#212121"), ("implicit", "s:", "#CC79A7")):
        runs = [row for row in rows if row["method"] == method]
        axes.plot(
            [r["n"] for r in runs],
            [r["correlation"] for r in runs],
            look,
            color=colour,
            label=method,
        )
    axes.axhline(0.8, color="#009E73", linestyle="--", label="truth")
    axes.set(xscale="log", xlabel="dimension n", ylabel="correlation", ylim=(0, 1))
    axes.legend(frameon=False)
    figure.savefig(DOCS / "dimension.png", dpi=100)
    cells = [
        [f"{n:,}", *(f"{run['correlation']:.3f} in {run['megabytes']:.0f} MB" for run in runs)]
        for n, runs in groupby(rows, key=lambda row: row["n"])
    ]
    return table(["n", "Explicit", "Implicit"], cells)


def models(rows):
    return "\n\n".join(plain(list(alike)) for _, alike in groupby(rows, key=list))


def publish(name, rows):
    text = {"compare": compare, "curve": curve, "dimension": dimension, "models": models}.get(
        name, plain
    )(rows)
    page = DOCS / "benchmarks.md"
    block = re.compile(f"(?<=<!-- {name} -->\n).*(?=<!-- end of {name} -->)", re.DOTALL)
    page.write_text(block.sub(lambda _: f"\n{text}\n\n", page.read_text("utf-8")), "utf-8")
