"""A kind of input that is written from docs/development.md works with every call."""

import json

import numpy as np
import pytest

import explorer
from explorer.inputs import tables
from explorer.inputs.base import KINDS, Input


@pytest.fixture(autouse=True)
def forget_new_kinds():
    known = set(KINDS)
    yield
    for name in set(KINDS) - known:
        del KINDS[name]


def explained_tags():
    class Tags(Input):
        @staticmethod
        def accepts(X, options):
            return isinstance(X, list) and all(isinstance(row, set) for row in X)

        @staticmethod
        def read(rows):
            return Tags.read_like(rows, sorted(set().union(*rows)))

        @classmethod
        def read_like(cls, rows, names):
            return tables.read({tag: [tag in row for row in rows] for tag in names})

        def rows(self, blends):
            marks = super().rows(blends)
            return [{tag for tag in marks if marks[tag][i]} for i in range(len(blends))]

    rng = np.random.default_rng(0)
    X = [{tag for tag in ("big", "old", "red") if rng.random() < 0.5} for _ in range(300)]
    return explorer.explain(lambda rows: ["red" in row for row in rows], X, k=1, queries=1000)


def test_columns_that_depend_on_x_are_the_same_for_later_rows(tmp_path):
    explained_tags().save(tmp_path / "tags.npz")
    found = explorer.load(tmp_path / "tags.npz")
    for row in (set(), {"red"}, {"big"}, {"red", "unseen"}):
        assert found.predict([row]).tolist() == ["red" in row]
        assert np.allclose(found.why(row).coordinates, found.transform([row])[0])


def test_a_file_of_an_unknown_kind_names_the_class_to_import(tmp_path):
    explained_tags().save(tmp_path / "tags.npz")
    del KINDS["Tags"]
    with pytest.raises(ValueError, match="unknown kind 'Tags'. Import that class"):
        explorer.load(tmp_path / "tags.npz")


def test_read_always_gets_a_batch_and_objects_reach_the_model_unchanged():
    class Records(Input):
        @staticmethod
        def accepts(X, options):
            return isinstance(X, list) and all(isinstance(row, dict) for row in X)

        @staticmethod
        def read(rows):
            return tables.read({"size": [row["box"]["size"] for row in rows]})

        def rows(self, blends):
            return [{"box": {"size": size}} for size in super().rows(blends)["size"]]

    X, seen = [{"box": {"size": size}} for size in [1, 2, "n/a"] * 50], set()

    def model(rows):
        seen.update(map(json.dumps, rows))
        return [row["box"]["size"] == 2 for row in rows]

    found = explorer.explain(model, X, k=1, queries=500)
    assert seen == set(map(json.dumps, X))
    assert np.allclose(found.why(X[1]).coordinates, found.transform(X[1:2])[0])
