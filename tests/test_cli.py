import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from explorer import cli
from explorer.course import copies

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests" / "samples" / "0.1.0"
LESSON = "1-juntas-and-smoothing.ipynb"


def rewrite(path, change):
    notebook = json.loads(path.read_bytes())
    change(notebook)
    path.write_text(json.dumps(notebook))


def as_jupyter_saves_it(notebook):
    notebook["metadata"]["language_info"]["version"] = "3.12.1"
    for cell in notebook["cells"]:
        cell["metadata"] |= {"trusted": True, "editable": True, "tags": []}
        if cell["cell_type"] == "code":
            cell |= {"execution_count": 1, "outputs": [{"output_type": "stream", "text": "1"}]}
    notebook["cells"].append({"cell_type": "code", "metadata": {}, "source": []})


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    """Installs a later version, in which every notebook has a new first cell."""

    def install():
        later = shutil.copytree(cli.NOTEBOOKS, tmp_path / "later")
        news = {"cell_type": "markdown", "metadata": {}, "source": "News"}
        for path in later.glob("*.ipynb"):
            rewrite(path, lambda notebook: notebook["cells"].insert(0, news))
        monkeypatch.setattr(copies, "NOTEBOOKS", later)
        return later

    return install


@pytest.mark.parametrize("copied_by", ["0.1.0", "this version"])
@pytest.mark.parametrize(
    "edit",
    [
        lambda notebook: notebook["cells"][1]["source"].append("\nanswer = 42"),
        lambda notebook: notebook["cells"].pop(0),
        lambda notebook: notebook["cells"][0]["metadata"].update(tags=["mine"]),
        lambda notebook: notebook["metadata"].update(authors=["me"]),
        lambda notebook: notebook.clear(),
    ],
)
def test_an_upgrade_renews_only_what_was_not_edited(tmp_path, capsys, upgrade, copied_by, edit):
    folder = tmp_path / "course"
    if copied_by == "0.1.0":
        shutil.copytree(RELEASED, folder)
    else:
        cli.command([f"--dir={folder}"])
    for name in ("explorer.ipynb", LESSON):
        rewrite(folder / name, as_jupyter_saves_it)
    rewrite(folder / LESSON, edit)
    mine, later = (folder / LESSON).read_bytes(), upgrade()
    cli.command([f"--dir={folder}"])
    assert (folder / "explorer.ipynb").read_bytes() == (later / "explorer.ipynb").read_bytes()
    assert (folder / LESSON).read_bytes() == mine
    assert f"because you edited them: {LESSON}. " in capsys.readouterr().err


@pytest.mark.parametrize(("version", "renewed"), [(1, True), (2, False)])
def test_the_record_is_read_only_in_its_own_version(tmp_path, version, renewed):
    copy = tmp_path / "start.ipynb"
    copy.write_text('{"cells": [], "metadata": {}}')
    record = {"version": version, "notebooks": {"start.ipynb": "aec8c9025ce6da5b3e317d7c2b9be5c7"}}
    (tmp_path / ".junta-explorer.json").write_text(json.dumps(record))
    assert copies.update(tmp_path) == ([] if renewed else ["start.ipynb"])
    assert (copy.read_bytes() == (cli.NOTEBOOKS / "start.ipynb").read_bytes()) == renewed


def test_a_current_copy_keeps_its_outputs(tmp_path):
    cli.command([f"--dir={tmp_path}"])
    rewrite(tmp_path / LESSON, as_jupyter_saves_it)
    saved = (tmp_path / LESSON).read_bytes()
    assert copies.update(tmp_path) == []
    assert (tmp_path / LESSON).read_bytes() == saved


@pytest.mark.parametrize("flag", ["--dir", "--notebook-dir", "--ServerApp.root_dir"])
def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch, flag):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    command = cli.command([f"{flag}=~/course"])
    assert [path.name for path in tmp_path.iterdir()] == ["course"]
    assert [part for part in command if "dir=" in part] == [
        f"--ServerApp.root_dir={tmp_path}/course"
    ]


def test_an_address_reaches_either_server_and_lecture_mode_warns(tmp_path, capsys):
    assert "--ServerApp.ip=0.0.0.0" in cli.command([f"--dir={tmp_path}", "--ip=0.0.0.0"])
    assert capsys.readouterr().err == ""
    assert "--Voila.ip=0.0.0.0" in cli.command(["--app", "--ip", "0.0.0.0"])
    assert "no login" in capsys.readouterr().err


def test_a_users_setting_takes_the_place_of_ours(tmp_path):
    command = cli.command([f"--dir={tmp_path}", "--LabApp.default_url=/lab"])
    assert [part for part in command if "default_url" in part] == ["--LabApp.default_url=/lab"]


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


SLOW_TO_END = """import time
try:
    print("serving", flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    time.sleep(1)
    print("ended")"""
AS_ON_WINDOWS = f"""from explorer import cli
cli.sys.platform = "win32"
cli.command = lambda arguments: [cli.sys.executable, "-c", {SLOW_TO_END!r}]
cli.main()"""


@pytest.mark.skipif(os.name != "posix", reason="It sends Ctrl-C as a POSIX terminal does.")
def test_the_windows_branch_lets_the_server_end_by_itself_on_ctrl_c():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = subprocess.Popen([sys.executable, "-c", AS_ON_WINDOWS], process_group=0, **pipes)
    assert process.stdout.readline() == "serving\n"
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate()[0], process.returncode) == ("ended\n", 0)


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
    assert "explorer/glossary.md" in names
