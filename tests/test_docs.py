"""The manual's examples run and print what it shows, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pages
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
QUICK = {"README.md"}  # the other pages are among the slow tests


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=() if page.name in QUICK else pytest.mark.slow)
        for page in PAGES
        if "```python" in page.read_text(encoding="utf-8")
    ],
)
def test_the_examples_print_what_the_page_shows(page, tmp_path):
    # A process of its own, since an example may write files or add to a registry.
    command = [sys.executable, pages.__file__, page]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize(
    ("shown", "matches"),
    [
        ("2 directions: 0.80,\nafter 199,993 queries", True),
        ("2 directions: 0.79, after 200,000 queries", True),
        ("1 directions: 0.80, after 199,993 queries", False),
        ("2 directions: 0.75, after 199,993 queries", False),
        ("2 directions: -0.80, after 199,993 queries", False),
        ("2 features: 0.80, after 199,993 queries", False),
        ("2 directions: 0.80", False),
    ],
)
def test_only_line_breaks_and_last_digits_may_differ(shown, matches, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```python\nk = 2\n```\nThen:\n```text\nnot an output\n```\n"
        "```python\nprint(k, 'directions: 0.80, after 199,993 queries')\n```\n\n"
        f"```text\n{shown}\n```\n"
    )
    assert len(list(pages.mismatches(page))) == (0 if matches else 1)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.parametrize(
    ("claim", "row", "column"),
    [
        (r"median is (\S+) after 25,000 queries", "Random networks of 3 | 100 | 25,000", 3),
        (r"median is (\S+) after .* 40,000", "Random intersections of 8 | 100 | 40,000", 3),
        (r"and (\S+) were left undecided", "Explicit, default budget", 3),
        (r"held the truth in (\S+) of 200", "All | 200", 3),
        (r"directions match (\S+) of", "wa_churn | 3", 2),
        (r"and (\S+) of the variance", "Sacramento (R²) | 3", 2),
        (r"Linear fits get (\S+) and", "wa_churn | 3", 6),
        (r"Linear fits get \S+ and (\S+)\.", "Sacramento (R²) | 3", 6),
    ],
)
def test_the_readmes_headlines_are_the_benchmarks_figures(claim, row, column):
    def share(text):
        return float(text.replace("%", "e-2"))

    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    lines = (ROOT / "docs/benchmarks.md").read_text(encoding="utf-8").splitlines()
    (cells,) = [line[2:].split(" | ") for line in lines if line.startswith(f"| {row} |")]
    assert share(re.search(claim, readme)[1]) == pytest.approx(share(cells[column]), abs=0.0051)
