import os

import driving
import pytest


@pytest.fixture(scope="session")
def chromium():
    if driving.CHROMIUM is None:
        reason = "No browser: put chromium on PATH, or set CHROMIUM to its path."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def browser(chromium):
    """Playwright keeps an event loop running, so it must end before other modules' tests begin."""
    with driving.browsing() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = driving.new_page(browser)
    yield page
    page.close()


@pytest.fixture(scope="module")
def lab(chromium, tmp_path_factory):
    """A saved notebook keeps the app's settings, so each module gets fresh copies and kernels."""
    with driving.serving(tmp_path_factory.mktemp("lab")) as server:
        yield server


@pytest.fixture(scope="module")
def full_app(browser, lab):
    page = driving.new_page(browser)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    lab.open(page, "explorer.ipynb")
    yield driving.App(page).finished()
    lab.close(page)


@pytest.fixture
def app(full_app):
    """The app of explorer.ipynb at its opening settings, on a page that a module's tests share."""
    full_app.resize(**driving.LAPTOP).choose("Preset", "Two hidden directions")
    full_app.root.locator(".junta-look", has_text="Count the").wait_for()
    return full_app.after(full_app.press, "Restart").more(False)
