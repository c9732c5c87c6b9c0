"""Runs the examples on a page of the manual: `python tests/pages.py docs/tutorial.md`.

A page's `python` blocks run in order, in one namespace. A `text` block that directly follows one
is what it must print.
"""

import io
import re
import sys
from contextlib import redirect_stdout
from math import isclose
from pathlib import Path
from types import ModuleType

EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\s*^```text\n(.*?)^```$)?", re.M | re.S)
NUMBER = re.compile(r"(-?\d+(?:,\d{3})*(?:\.\d+)?)")


def same(printed, shown):
    """Whether the words match, and each number to within 2% or 0.02, since machines differ."""

    def words(text):
        return "".join(NUMBER.sub("#", text).split())

    def numbers(text):
        return [float(number.replace(",", "")) for number in NUMBER.findall(text)]

    return words(printed) == words(shown) and all(
        isclose(ours, theirs, rel_tol=0.02, abs_tol=0.0201)
        for ours, theirs in zip(numbers(printed), numbers(shown), strict=True)
    )


def mismatches(page):
    """Run the page, and describe each example that does not print what the page shows."""
    text = page.read_text(encoding="utf-8")
    module = sys.modules["page"] = ModuleType("page")  # dataclasses look their module up
    for example in EXAMPLE.finditer(text):
        code, shown = example.groups()
        line = text.count("\n", 0, example.start(1))  # so that a traceback gives the page's lines
        with redirect_stdout(io.StringIO()) as output:
            exec(compile("\n" * line + code, page, "exec"), vars(module))
        if shown is not None and not same(output.getvalue(), shown):
            yield f"{page.name}:{line} prints\n{output.getvalue()}but shows\n{shown}"


if __name__ == "__main__":
    sys.exit("\n".join(mismatches(Path(sys.argv[1]))) or None)
