"""Take a run elsewhere: as Python, as a page, or as a table of its runs."""

import csv
import io
import os
import re
from datetime import datetime
from html import escape
from textwrap import indent
from typing import Any, NamedTuple

from explorer.app.arguments import function_keywords, run_options, swept
from explorer.app.settings import Values
from explorer.functions.catalogue import CATALOGUE
from explorer.models.explain.record import Runs
from explorer.plots.style import Panel
from explorer.questions.registry import QUESTIONS

_OWN = "# What you gave to that explorer. To run this in another kernel, name your own."


def binder() -> str | None:
    """On Binder, the address that starts another server like this one, whose own is private."""
    host, request = os.getenv("BINDER_LAUNCH_HOST"), os.getenv("BINDER_PERSISTENT_REQUEST")
    return f"{host.rstrip('/')}/{request.lstrip('/')}" if host and request else None


class _Name(str):
    """Stands in generated code for the variable of this name."""

    def __repr__(self) -> str:
        return str(self)


class Given(NamedTuple):
    """What an explorer was given: a function, or a model, its X and the options of `explain`."""

    f: Any
    X: Any
    options: dict[str, Any]


def to_python(values: Values, n: int | None, key: str) -> str:
    """Code that reproduces the run. `n` is that of a user's function that lacks its own."""
    lists = swept(values)
    variables = {"seed": _Name("rng")} | {name: _Name(name) for name in lists} if lists else {}
    build, call = _experiment({**values, **variables}, n, key)
    if lists:
        body = indent(f"{build}\nreturn {call}", "    ")
        build = f"\ndef experiment({', '.join(lists)}, rng):\n{body}\n\n"
        call = _call("sweep", "experiment", lists | {"seeds": [values["seed"]]})
    name = "table" if lists else "result"
    if values["function"] is None:
        return _enclosed(key, build.strip(), name, call)
    return f"import explorer\n\n{build}\n{name} = {call}\nprint({name})\n"


def explain_in_python(key: str, keywords: Values, options: bool) -> str:
    """The same for `Explorer(model, X)`, which may have been given more `options`."""
    given = f"model, X, {'options' if options else '_'} = explorer.Explorer.given({key!r})"
    call = _call("explain", "model, X", keywords).removesuffix(")")
    return _enclosed(key, f"{_OWN}\n{given}", "found", f"{call}{', **options' if options else ''})")


def _enclosed(key: str, build: str, name: str, call: str) -> str:
    """Code for the user's own kernel. It binds only names that end in the explorer's `key`."""
    body = indent(f"import explorer\n\n{build}\nreturn {call}", "    ")
    return f"def run_{key}():\n{body}\n\n\n{name}_{key} = run_{key}()\nprint({name}_{key})\n"


def _experiment(values: Values, n: int | None, key: str) -> tuple[str, str]:
    """Lines that build the function, and the call that asks the question of it."""
    options, question = run_options(values), QUESTIONS[values["question"]]
    noise = f".with_noise({values['noise']}, {values['noise_model']!r})"
    if values["function"] is None:
        build = f"{_OWN}\nf = explorer.Explorer.given({key!r}).f"
        options = ({} if n is None else {"n": n}) | options
    else:
        name = CATALOGUE[values["function"]].build.__name__
        build = _call(f"functions.{name}", f"n={values['n']}", function_keywords(values))
        build = f"f = {build}{noise}"
    options[question.k_keyword] = options.pop("k")
    options |= {name: values[name] for name in question.parameters}
    return build, _call(question.call, f"f{noise}" if values.get("takes_noise") else "f", options)


def _call(function: str, first: Any, keywords: Values) -> str:
    rest = ", ".join(f"{name}={value!r}" for name, value in keywords.items())
    return f"explorer.{function}({first}, {rest})"


def file_name(title: str, suffix: str) -> str:
    """For a download: the function's name, and the time."""
    words = re.findall(r"[a-z0-9]+", title.lower().removeprefix("junta-")[:40])
    return "-".join(["junta", *words, f"{datetime.now():%Y%m%d-%H%M%S}.{suffix}"])


def to_csv(runs: Runs) -> str:
    """A row for each run: its inputs, and then its answer."""
    table, rows = io.StringIO(), zip(*runs.inputs.values(), runs.answers.tolist(), strict=True)
    csv.writer(table).writerows([[*runs.inputs, "answer"], *rows])
    return table.getvalue()


def to_html(heading: str, lines: list[str], panels: list[Panel], code: str) -> str:
    """One page with plotly.js inside it, so that it opens offline."""
    plots = [
        panel.figure().to_html(
            full_html=False,
            include_plotlyjs=index == 0,
            default_height=440,
            config={"displaylogo": False},
        )
        for index, panel in enumerate(panels)
    ]
    cells = "".join(
        f'<div style="flex: {panel.columns} 1 {240 + 190 * panel.columns}px">{plot}</div>'
        for panel, plot in zip(panels, plots, strict=True)
    )
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in lines)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(heading)}</title>'
        f'<body style="font-family: sans-serif; margin: 2em"><h1>{escape(heading)}</h1>{paragraphs}'
        f'<div style="display: flex; flex-wrap: wrap">{cells}</div>'
        f'<pre style="white-space: pre-wrap">{escape(code)}</pre></body></html>'
    )
