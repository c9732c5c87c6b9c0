import pytest
from driving import LAPTOP, PIPELINE, TOKEN, App, serving

from explorer import Explorer

HOSTILE = "<b>é & $x$</b>"


def test_the_app_opens_live_and_fits_a_laptop(lab, page):
    page.goto(f"{lab.url}/?token={TOKEN}")
    app = App(page).finished()
    assert app.words.startswith("A function of 2 directions (out of 100)")
    assert list(app.data()) == PIPELINE
    box = app.root.bounding_box()
    assert box["x"] + box["width"] <= 1366
    assert box["y"] + box["height"] <= 768 - 24  # above the status bar
    assert "depends on only 2 hidden directions" in app.root.locator(".junta-intro").inner_text()
    app.assert_live()
    assert page.locator(".Toastify__toast").count() == 0  # such as Jupyter's offer of news


@pytest.mark.slow
def test_the_app_survives_a_reload_a_resize_and_a_rerun(lab, page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    lab.open(page, "explorer.ipynb")
    app = App(page).finished()
    # A caption keeps the most room that it has needed, until the window's width changes.
    shown = app.after(app.nudge, "Noise").quiet().resize(1500, 800).data()
    app.resize(**LAPTOP)
    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    page.reload()
    assert app.finished().resize(1500, 800).data() == shown
    app.assert_live()

    plot = "document.querySelector('.junta-plot .main-svg').clientWidth"
    width = page.evaluate(plot)
    page.set_viewport_size({"width": 1800, "height": 900})
    page.wait_for_function(f"{plot} > {width} + 100")

    run, words = app.after(app.nudge, "Noise").run, app.words
    page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")
    assert app.finished(run).words == words
    app.assert_live()
    assert [str(error) for error in errors if "junta" in str(error.stack).lower()] == []
    lab.close(page)


@pytest.mark.slow
def test_users_names_stay_text_in_the_app_and_in_the_offline_page(lab, page, tmp_path):
    lab.notebook(
        "own.ipynb",
        "import explorer, numpy as np\n"
        "X = np.random.default_rng(0).normal(size=(99, 2))\n"
        f"model = lambda rows: np.where(rows[:, 0] > 0, {HOSTILE!r}, 'no')\n"
        f"f = explorer.from_model(model, X, features=[{HOSTILE!r}, 'b'], name={HOSTILE!r})\n"
        "explorer.Explorer(f, queries=5000)",
    )
    lab.run_all(page, "own.ipynb")
    app = App(page).finished()
    assert app.root.locator(".ytick").first.text_content() == HOSTILE
    assert f"your rows: {HOSTILE}" in app.root.locator("[data-panel=subspace]").inner_text()
    assert app.root.locator("b").count() == 0

    with page.expect_download() as download:
        app.press("Download")
    download.value.save_as(tmp_path / "page.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator("h1").inner_text() == HOSTILE
    assert page.locator(".ytick").first.text_content() == HOSTILE
    assert page.locator(".js-plotly-plot").count() == 6


@pytest.mark.slow
def test_lecture_mode_follows_a_link_and_steps_through_the_stages(page, tmp_path):
    with serving(tmp_path, "--app") as server:
        page.goto(f"{server.url}/?function=slab&n=20&noise=0.2&seed=5")
        app = App(page).finished()
        expected = Explorer(function="slab", n=20, noise=0.2, seed=5).result
        assert app.words.replace("\n", " ").startswith(expected.sentence)
        assert "import" not in page.locator("body").inner_text()
        assert app.root.bounding_box()["height"] <= 768
        app.assert_live()

        stages = ["function", "gradients", "spectrum", "spectrum", "normals"]
        stages += ["subspace", "correlation"]
        for number, panel in enumerate(stages, start=1):
            app.press("Step" if number == 1 else "Next step")
            app.root.get_by_text(f"Step {number} of {len(stages)}").wait_for()
            app.root.locator(f".junta-lit[data-panel={panel}]:not(.junta-empty)").wait_for()
            shown = len(set(stages[:number]) - {"normals"})  # it takes the function's place
            page.wait_for_function(
                f"document.querySelectorAll('.junta-empty').length == {5 - shown}"
            )

        page.goto(f"{server.url}/?noise=<b>loud</b>")
        assert "noise must be a number, but it is '<b>loud</b>'" in app.finished().words
