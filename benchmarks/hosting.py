"""A first visit to the static site: what it downloads, and how long it takes."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

TESTS = Path(__file__).parents[1] / "tests"
sys.path[:0] = [str(TESTS / "browser"), str(TESTS / "hosted")]
import static  # noqa: E402
from driving import App, browsing, new_page  # noqa: E402


def rows():
    with TemporaryDirectory() as root, static.hosting(Path(root)) as site, browsing() as browser:
        page, start = new_page(browser), time.perf_counter()
        page.goto(site.url)
        page.locator(".junta-panel .main-svg").first.wait_for()
        first = time.perf_counter() - start
        App(page).finished()
        finished = time.perf_counter() - start
        yield {
            "what": "Download, compressed, without SciPy",
            "figure": f"{site.megabytes_sent():.0f} MB",
        }
        yield {"what": "First picture", "figure": f"{first:.0f} s"}
        yield {"what": "Default run finished", "figure": f"{finished:.0f} s"}
