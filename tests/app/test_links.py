"""The settings are one state, which links and saved notebooks carry whole."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pretending import Browser, live, snapshot, touch

from explorer import Explorer
from explorer.app import links
from explorer.app.settings import SETTINGS
from explorer.app.subjects import FunctionSubject

SUBJECT = FunctionSubject(None, {})
QUICK = {"n": 4, "queries": 1000, "polish": False, "panels": ["function"]}


def choices(setting):
    if setting.numeric:
        return setting.stops or [setting.default, type(setting.default)(setting.high)]
    return list(setting.choices or ([setting.default] if setting.check else [True, False]))


MOVES = st.one_of([st.tuples(st.just(n), st.sampled_from(choices(s))) for n, s in SETTINGS.items()])


@given(st.lists(MOVES, min_size=12, max_size=30), st.booleans())
def test_whatever_was_moved_a_link_gives_every_setting_back(moves, to_share):
    values = SUBJECT.opening
    for name, value in moves:
        with suppress(ValueError):
            values = SUBJECT.changed(values, {name: value})
    opened = links.read(SUBJECT, links.written(SUBJECT, values, to_share))
    assert {name: opened[name] for name in SETTINGS} == {name: values[name] for name in SETTINGS}


def test_a_link_keeps_a_setting_that_only_other_points_of_a_sweep_use():
    app = Explorer(preset="scaling", polish=False)
    app.update(method="implicit")
    opened = Explorer(link=app.to_link())
    opened.update(method="explicit")
    assert opened.settings["polish"] is False


@given(st.sampled_from(["n", "k", "t", "s", "polish", "among", "seed"]), st.text(max_size=12))
def test_any_link_is_data_or_a_plain_error(name, text):
    try:
        value = links.read(SUBJECT, f"{name}={text}")[name]
    except (TypeError, ValueError) as error:
        assert name in str(error)
    else:
        assert SETTINGS[name].checked(name, value) == value


def test_a_whole_address_is_a_link_and_foreign_keys_are_ignored():
    address = "http://localhost:8866/?utm_source=mail&k=3&theme=dark&fbclid=#top"
    assert links.read(SUBJECT, address) == SUBJECT.changed(SUBJECT.opening, {"k": 3})
    assert links.read(SUBJECT, "http://localhost:8866/?utm_source=mail") is None


def shown(saved, link="", **settings):
    """A new explorer, in a page that has `saved` for its cell."""
    app = Explorer(**QUICK | settings)
    Browser(app).send(type="recall", saved=saved, link=link)
    return app


async def saved_by(app):
    sent = await snapshot(app)
    return {sent["origin"]: sent["settings"]}


@pytest.fixture
@live
async def painted():
    """A drawing, and what is saved once the user has gone on to another function."""
    app = shown({}, function="drawn")
    assert list((await saved_by(app)).values()) == [""]
    for kind, point in (("down", [-1, -1]), ("move", [1, 1]), ("up", [1, 1])):
        touch(app, "function", kind, point)
    drawing = app.settings["drawing"]
    assert drawing != Explorer(function="drawn").settings["drawing"]
    app.update(function="slab", noise=0.3)
    assert drawing not in app.to_link()
    return drawing, await saved_by(app)


@pytest.mark.parametrize("link", ["", "?utm_source=mail", "?function=slab&noise=0.3"])
def test_what_was_saved_comes_back_with_a_drawing_that_is_not_on_show(painted, link):
    drawing, saved = painted
    app = shown(saved, link, function="drawn")
    assert (app.settings["function"], app.settings["noise"]) == ("slab", 0.3)
    app.update(function="drawn")
    assert app.settings["drawing"] == drawing


@live
async def test_edited_code_a_live_kernel_and_reset_each_win_over_what_was_saved(painted):
    _, saved = painted
    assert shown(saved, function="drawn", noise=0.2).settings["noise"] == 0.2
    app = shown(saved, function="drawn")
    app.update(noise=0.4)
    Browser(app).send(type="recall", saved=saved, link="")
    assert app.settings["noise"] == 0.4
    assert (await snapshot(app))["offers"] == ["reset"]
    Browser(app).send(type="press", name="reset")
    assert app.settings == Explorer(function="drawn", **QUICK).settings
    assert list((await saved_by(app)).values()) == [""]
