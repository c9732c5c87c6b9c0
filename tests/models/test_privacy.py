"""What people send to others holds no row exactly: a saved file, a page, a notebook's output."""

import base64
import json
import re

import numpy as np
import pandas as pd
import pytest

import explorer

PEOPLE = pd.DataFrame(
    np.random.default_rng(0).uniform([3e4, 20], [2e5, 70], (1201, 2)), columns=["salary", "age"]
)
MODELS = {
    "labels": lambda rows: (rows.salary > 1e5) & (rows.age > 40),
    "amounts": lambda rows: rows.salary,
    "far": lambda rows: np.exp(rows.salary / 9e3) + rows.age,
}


def numbers_in(text):
    """Written out, or packed as plotly packs them."""
    text = text.replace("\\u002f", "/")
    packed = re.findall(r'"dtype": ?"(f[48])", ?"bdata": ?"([^"]+)"', text)
    parts = [np.frombuffer(base64.b64decode(data), kind) for kind, data in packed]
    return np.concatenate([np.array(re.findall(r"\d+\.\d+", text), float), *parts])


def people_in(numbers):
    """How many salaries are there to within a few cents."""
    numbers = np.unique(np.r_[0, numbers[np.isfinite(numbers)]])
    salaries = PEOPLE.salary.to_numpy()
    return (numbers.searchsorted(salaries + 0.02) > numbers.searchsorted(salaries - 0.02)).sum()


def saved(found, path, **options):
    found.save(path, **options)
    with np.load(path) as archive:
        arrays = dict(archive)
    return arrays.pop("header").tobytes().decode(), arrays


@pytest.fixture(scope="module", params=MODELS)
def found(request):
    return explorer.explain(MODELS[request.param], PEOPLE, k=2, queries=3000)


def test_a_saved_file_holds_no_row_unless_asked(found, tmp_path):
    header, arrays = saved(found, tmp_path / "found.npz")
    numbers = np.concatenate([numbers_in(header), *map(np.ravel, arrays.values())])
    assert people_in(numbers) == 0
    assert max(map(len, arrays.values())) < found.score.rows / 4
    assert max(len(part) for effect in json.loads(header)["effects"] for part in effect[2:]) < 60
    _, arrays = saved(found, tmp_path / "rows.npz", rows=True)
    assert len(arrays["positions"]) == found.score.rows


def test_without_its_rows_it_still_predicts_prints_and_draws(found, tmp_path):
    found.save(tmp_path / "found.npz")
    loaded = explorer.load(tmp_path / "found.npz")
    assert np.array_equal(loaded.predict(PEOPLE), found.predict(PEOPLE))
    assert str(loaded) == str(found) and loaded.figure("effects").data
    with pytest.raises(ValueError, match="rows=True"):
        loaded.held_out.to_pandas()


def test_a_figure_holds_rows_only_as_precisely_as_its_dots(found):
    text = "".join(found.figure(panel).to_json() for panel in ("rows", "effects", "agreement"))
    assert people_in(numbers_in(text)) <= 2  # by chance


@pytest.mark.slow
@pytest.mark.parametrize("kind", MODELS)
def test_so_does_a_downloaded_page(kind):
    page = explorer.Explorer(MODELS[kind], PEOPLE, k=2, queries=3000).to_html()
    assert people_in(numbers_in(page)) <= 2
