"""Picking by picture, typing a formula, the large score and the turning view, by real input."""

import numpy as np
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_a_function_is_picked_by_its_picture_with_the_mouse_or_the_arrows(app):
    app.after(app.type, "Budget", "20k")
    app.after(app.root.get_by_role("radio", name="Slab").click)
    assert app.chosen("Function") == "Slab" and app.words.startswith("A function of 1 direction")
    app.after(app.root.page.keyboard.press, "ArrowRight")
    assert app.chosen("Function") == "Stripes"
    app.after(app.choose, "Function", "Halfspace")
    expect(app.root.get_by_role("radio", name="Halfspace")).to_be_checked()


def test_the_run_follows_a_typed_formula_and_stays_while_it_is_bad(app):
    app.after(app.type, "Budget", "20k")
    app.type("f =", "U² + v^2 < 2")
    box, fault = app.control("f =").locator("input"), app.root.get_by_role("alert")
    expect(app.root.locator(".junta-headline")).to_contain_text("2 directions (out of 100) agrees")
    good = app.quiet().data()
    box.press("(")
    expect(fault).to_contain_text("ends too soon")
    assert app.quiet().data() == good
    box.press("Backspace")
    expect(fault).to_be_hidden()
    expect(box).to_be_focused()
    app.type("f =", "u*v")
    expect(app.root.locator(".junta-measure")).to_have_text("share of variance")


def test_the_large_figure_is_the_score_between_its_bounds(app):
    app.after(app.type, "Noise", "0.25")
    assert float(app.root.locator(".junta-figure").inner_text()) == pytest.approx(0.5, abs=0.02)
    gauge, bounds = (app.root.locator(f".junta-{p}").bounding_box() for p in ("gauge", "between"))
    low = (bounds["x"] - gauge["x"]) / gauge["width"]
    assert 0.4 < low < 0.5 < low + bounds["width"] / gauge["width"] < 0.7


def test_a_parity_is_a_jumble_on_a_random_plane_and_turns_without_the_kernel(app):
    def apart():
        """1 if the two colours keep to their own quadrants, and 0 if they are mixed."""
        origin = app.pixel("subspace", 0, 0)
        sides = [np.sign((cloud - origin).prod(axis=1)).mean() for cloud in app.clouds()]
        return abs(sides[0] - sides[1]) / 2

    app.after(app.type, "Noise", "0")
    snapshot = app.quiet().canvas.get_attribute("data-snapshot")
    slider = app.panel("subspace").get_by_role("slider")
    assert apart() > 0.95
    app.tool("↺ Random plane").click()
    expect(slider).to_have_value("0")
    assert apart() < 0.15
    slider.press("End")
    assert apart() > 0.95
    assert app.canvas.get_attribute("data-snapshot") == snapshot
