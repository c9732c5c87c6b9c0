import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from explorer import cli

ROOT = Path(__file__).parents[1]


def test_an_edited_notebook_is_kept_and_a_missing_one_restored(tmp_path):
    cli.command(["--dir", str(tmp_path)])
    (tmp_path / "explorer.ipynb").write_text("mine")
    (tmp_path / "lecture.ipynb").unlink()
    cli.command(["--dir", str(tmp_path)])
    assert (tmp_path / "explorer.ipynb").read_text() == "mine"
    assert (tmp_path / "lecture.ipynb").read_bytes() == (
        cli.NOTEBOOKS / "lecture.ipynb"
    ).read_bytes()


@pytest.mark.parametrize("mode", [[], ["--app"]])
def test_jupyters_own_security_defaults_stand(tmp_path, mode):
    command = cli.command([*mode, "--dir", str(tmp_path), "--port=9999"])
    assert command[-1] == "--port=9999"
    assert not [part for part in command if "token=" in part or "ip=" in part]


def test_a_bad_folder_is_named(tmp_path, capsys):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit):
        cli.command(["--dir", str(tmp_path / "file")])
    assert "Choose another --dir" in capsys.readouterr().err


def test_the_wheel_carries_all_that_the_command_needs(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = set(wheel.namelist())
    assets = [
        path for path in (ROOT / "explorer").rglob("*") if path.suffix in (".js", ".css", ".json")
    ]
    assert {path.relative_to(ROOT).as_posix() for path in assets} <= names
    assert {f"explorer/notebooks/{path.name}" for path in cli.NOTEBOOKS.glob("*.ipynb")} <= names
