import os

import driving
import pytest


@pytest.fixture(scope="session")
def browser():
    if driving.CHROMIUM is None:
        reason = "No browser: put chromium on PATH, or set CHROMIUM to its path."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with driving.browsing() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = driving.new_page(browser)
    yield page
    page.close()


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    with driving.serving(tmp_path_factory.mktemp("lab")) as server:
        yield server
