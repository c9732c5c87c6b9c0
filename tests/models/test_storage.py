import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import explorer

SAMPLES = Path(__file__).parents[1] / "samples" / "explanations"


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(1000, 20))).add_prefix("amount ")
    return X.assign(**{f"kind {j}": rng.choice(list("abcdefgh"), 1000) for j in range(10)})


@pytest.fixture(scope="module")
def found(table):
    def model(rows):
        odd = (rows.iloc[:, 20:] < "e").sum(axis=1) > 5
        return np.where(odd ^ (rows.iloc[:, :20].sum(axis=1) > 0), "é", "no")

    return explorer.explain(model, table, k=16, queries=1000)


def test_a_saved_explanation_is_small_and_whole(found, table, tmp_path):
    found.save(tmp_path / "kept", rows=True)
    again = explorer.load(tmp_path / "kept")
    assert (tmp_path / "kept").stat().st_size < 100_000
    assert str(again) == str(found)
    assert np.array_equal(again.predict(table), found.predict(table))
    assert again.loadings.to_pandas().equals(found.loadings.to_pandas())
    assert again.figure("rows") == found.figure("rows")
    assert again.formulas == found.formulas
    assert again.held_out.to_pandas().equals(found.held_out.to_pandas())
    assert str(again.why(table.iloc[3])) == str(found.why(table.iloc[3]))


def test_files_of_version_1_open():
    """They hold (a + 2·[town is Bath]) · b > 0, 3a − b, and whether an image's top is brighter."""
    table = explorer.load(SAMPLES / "1-table.npz")
    rows = {"a": [-1, -1, 1], "b": [1, 1, -1], "town": ["Bath", "Ayr", "Ayr"]}
    assert table.predict(rows).tolist() == ["yes", "no", "no"]
    amounts = explorer.load(SAMPLES / "1-simulator.npz")
    assert amounts.predict({"a": 0.5, "b": 1}) == pytest.approx(0.5)
    images = explorer.load(SAMPLES / "1-images.npz")
    assert images.predict([np.tri(4), np.tri(4).T]).tolist() == [False, True]
    assert all("held-out" in str(found) for found in (table, amounts, images))


def test_a_file_of_version_1_gives_reasons_and_can_be_saved_again(tmp_path):
    old, row = explorer.load(SAMPLES / "1-table.npz"), {"a": -1, "b": 1, "town": "Bath"}
    assert old.why(row).predicted == "yes" and old.why(row).agrees is None
    assert old.figure("effects").data
    old.save(tmp_path / "again", rows=True)
    assert str(explorer.load(tmp_path / "again")) == str(old)


def test_a_file_of_version_2_opens():
    """It holds (a + 2·[town is Bath]) · b > 0."""
    found = explorer.load(SAMPLES / "2-table.npz")
    rows = {"a": [-1, -1, 1], "b": [1, 1, -1], "town": ["Bath", "Ayr", "Ayr"]}
    assert found.predict(rows).tolist() == ["yes", "no", "no"]
    assert "b" in found.formulas and len(found.held_out.position) == found.score.rows


def test_files_of_version_3_open():
    """They hold the amounts (hour of when, effect of shop), without rows and with them."""
    rows = pd.DataFrame({"when": pd.to_datetime(["2024-03-01 06:30"] * 2), "shop": [3, 4]})
    for name in ("3-amounts.npz", "3-amounts-with-rows.npz"):
        found = explorer.load(SAMPLES / name)
        assert sorted(found.formulas) == ["hour(when)", "lookup(shop)"]
        assert found.predict(rows)["hour"] == pytest.approx([6, 6], abs=0.1)
        assert found.predict(rows)["rent"] == pytest.approx(np.sin([9, 16]), abs=0.1)
        assert found.figure("effects").data and (found.rows is None) == ("rows" not in name)


def test_saving_keeps_permissions_and_follows_a_link(found, tmp_path):
    (private := tmp_path / "private").touch(mode=0o600)
    (link := tmp_path / "link").symlink_to(private)
    found.save(link)
    assert link.is_symlink() and private.stat().st_mode & 0o777 == 0o600
    assert str(explorer.load(private)) == str(found)


@pytest.mark.parametrize(
    "labels",
    [
        np.array([2**60 + 1, 2**60 + 2]),
        np.array([2**64 - 2, 2**64 - 1], np.uint64),
        np.array([2**70, 2**70 + 1], object),
        np.array(["é", "no"], np.dtypes.StringDType()),
        np.array([1, "1"], object),
    ],
    ids=str,
)
def test_labels_come_back_exactly(labels, tmp_path):
    X = np.random.default_rng(0).normal(size=(200, 2))
    found = explorer.explain(lambda r: labels[(r[:, 0] > 0) * 1], X, k=1, queries=150)
    found.save(tmp_path / "kept")
    for one in (found, explorer.load(tmp_path / "kept")):
        assert one.predict([[-2, 0], [2, 0]]).tolist() == labels.tolist()


def test_a_failed_save_leaves_the_earlier_file(found, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    found.save(path := tmp_path / "kept")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        explorer.load(SAMPLES / "1-table.npz").save(path)
    assert list(tmp_path.iterdir()) == [path] and str(explorer.load(path)) == str(found)


def test_a_damaged_file_is_refused_or_read_rightly(tmp_path):
    whole, path = (SAMPLES / "1-simulator.npz").read_bytes(), tmp_path / "damaged"
    expected, refused = str(explorer.load(SAMPLES / "1-simulator.npz")), 0
    for at in range(0, len(whole), 61):
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :]):
            path.write_bytes(content)
            try:
                assert str(explorer.load(path)) == expected
            except ValueError as error:
                refused += "is damaged" in str(error)
    assert refused > len(whole) / 61


def test_a_newer_file_and_a_pickle_are_refused(tmp_path):
    header = json.dumps({"format": "junta-explorer explanation", "version": 4}).encode()
    np.savez(tmp_path / "newer.npz", header=np.frombuffer(header, np.uint8))
    with pytest.raises(ValueError, match="version 4.*Upgrade"):
        explorer.load(tmp_path / "newer.npz")
    np.savez(tmp_path / "pickle.npz", header=np.array([print]))
    with pytest.raises(ValueError, match="not a saved explanation"):
        explorer.load(tmp_path / "pickle.npz")
