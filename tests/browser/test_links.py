"""Copy link gives an address that opens the same run. test_alive.py has lecture mode's."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from driving import TOKEN, App
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
ON_BINDER = """import os, explorer
os.environ["BINDER_LAUNCH_HOST"] = "https://binder.example/"
os.environ["BINDER_PERSISTENT_REQUEST"] = "v2/gh/owner/repository/abc123"
explorer.Explorer(function="slab", noise=0.2, queries=10_000)"""


def test_a_link_is_a_whole_address_that_opens_the_same_run(app, lab):
    app.after(app.choose, "Function", "Slab")
    app.after(app.type, "Budget", "20k")
    app.button("Copy link").click()
    expect(app.notice).to_contain_text("Copied. This address is local")
    address = app.root.page.evaluate("navigator.clipboard.readText()")
    assert address.startswith(f"{lab.url}/lab/tree/explorer.ipynb?function=slab&")
    assert "token" not in address
    words = app.words
    app.after(app.choose, "Function", "Parity")
    app.root.page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    app.root.page.goto(address)
    expect(app.root.locator(".junta-words")).to_have_text(words, use_inner_text=True)


def test_on_binder_a_link_starts_a_new_server_and_a_refused_clipboard_is_no_dead_end(lab, page):
    page.add_init_script("delete Navigator.prototype.clipboard")  # as on a plain http address
    lab.notebook("binder.ipynb", ON_BINDER)
    lab.run_all(page, "binder.ipynb")
    app = App(page).finished()
    app.press("Copy link")
    expect(app.notice).to_contain_text("press Ctrl+C or ⌘C. It starts a new Binder server.")
    expect(app.notice.locator("textarea")).to_be_focused()
    address, words = app.notice.locator("textarea").input_value(), app.words
    assert address.startswith("https://binder.example/v2/gh/owner/repository/abc123?urlpath=")
    assert TOKEN not in address

    # Binder opens the path on the new server, with that server's token.
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.goto(f"{lab.url}/{parse_qs(urlsplit(address).query)['urlpath'][0]}&token={TOKEN}")
    opened = page.locator(".jp-NotebookPanel:visible .junta-words")
    expect(opened).to_have_text(words, use_inner_text=True)
    expect(page).to_have_title(re.compile("^explorer"))
