"""Write a benchmark's rows into docs/benchmarks.md, between the markers that bear its name."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
METHODS = {
    "ours": "Ours",
    "unpolished": "Ours, no polish",
    "SIR": "SIR",
    "SAVE": "SAVE",
    "differences": "Differences",
    "MLP": "MLP",
}


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def plain(rows):
    def cell(value):
        return f"{value:.3g}" if isinstance(value, float) else value

    return table([key.capitalize() for key in rows[0]], [map(cell, row.values()) for row in rows])


def compare(rows):
    def cells(row):
        best = min(METHODS, key=row.get)
        sines = [f"**{row[m]:.2g}**" if m == best else f"{row[m]:.2g}" for m in METHODS]
        ratio = f"{row['ratio']:.2f}" + " (lost)" * (row["ratio"] > 1)
        setting = [row["function"], row["n"], f"{row['queries']:,}"]
        return [*setting, *sines, ratio, f"{row['correlation']:.3f}"]

    figure = Figure(figsize=(8, 8), layout="constrained")
    axes = figure.subplots()
    labels = [f"{r['function']}, n = {r['n']}, {r['queries'] // 1000}k queries" for r in rows]
    colours = ["#D55E00", "#E69F00", "#999999", "#009E73", "#CC79A7", "#0072B2"]
    for (key, name), marker, colour in zip(METHODS.items(), "o.xs+^", colours, strict=True):
        axes.plot([row[key] for row in rows], labels, marker, color=colour, label=name)
    axes.set(xscale="log", xlabel="sine of the largest angle to the truth (lower is better)")
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=6, frameon=False)
    figure.savefig(DOCS / "peers.png", dpi=100)

    head = ["Function", "n", "Queries", *METHODS.values(), "Ours / best peer", "Correlation"]
    times = [
        [
            r["function"],
            f"{r['seconds']:.2f}",
            f"{r['MLP seconds']:.0f}",
            f"1/{r['MLP seconds'] / r['seconds']:.0f}",
        ]
        for r in rows[:5]
    ]
    seconds = table(
        ["Wall time at n = 100, 200,000 queries", "Ours, s", "MLP route, s", "Ratio"], times
    )
    return f"{table(head, map(cells, rows))}\n\n{seconds}"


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
        [
            f"{row['n']:,}",
            row["method"],
            f"{row['correlation']:.3f} ({row['low']:.3f} to {row['high']:.3f})",
            f"{row['megabytes']:.0f}",
        ]
        for row in rows
    ]
    return table(["n", "Method", "Correlation", "Peak MB"], cells)


def models(rows):
    memory = [[row["call"], f"{row['extra']:.0f}"] for row in rows if "call" in row]
    head = ["On 10⁶ × 50 floats, which take 381 MB", "Peak MB beyond the table"]
    return f"{plain([row for row in rows if 'model' in row])}\n\n{table(head, memory)}"


def publish(name, rows):
    text = {"compare": compare, "dimension": dimension, "models": models}.get(name, plain)(rows)
    page = DOCS / "benchmarks.md"
    block = re.compile(f"(?<=<!-- {name} -->\n).*(?=<!-- end of {name} -->)", re.DOTALL)
    page.write_text(block.sub(lambda _: f"\n{text}\n\n", page.read_text("utf-8")), "utf-8")
