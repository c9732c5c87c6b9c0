"""The `junta-explorer` command: JupyterLab on the notebooks, or the app alone through Voilà."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the notebooks inside the package. A checkout has them beside it.
_INSTALLED, _CHECKOUT = _PACKAGE / "notebooks", _PACKAGE.parent / "notebooks"
NOTEBOOKS = _INSTALLED if _INSTALLED.is_dir() else _CHECKOUT


def copy_notebooks(folder: Path) -> None:
    """Add the notebooks that `folder` lacks. One that is there may hold a student's work."""
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in NOTEBOOKS.glob("*.ipynb"):
        if not os.path.lexists(folder / notebook.name):
            shutil.copyfile(notebook, folder / notebook.name)


def command(arguments: list[str]) -> list[str]:
    """The server's command line. Its token and address are left at Jupyter's own defaults."""
    parser = argparse.ArgumentParser(
        prog="junta-explorer",
        description="Open the explorer and its course in JupyterLab.",
        epilog="Other options, such as --port=8899 or --no-browser, go to JupyterLab or Voilà.",
        allow_abbrev=False,
    )
    parser.add_argument("--app", action="store_true", help="lecture mode: serve the explorer alone")
    parser.add_argument(
        "--dir",
        type=Path,
        default=Path("junta-notebooks"),
        help="where your copies of the notebooks live (default: ./%(default)s)",
    )
    options, rest = parser.parse_known_args(arguments)
    if options.app:
        return [sys.executable, "-m", "voila", str(NOTEBOOKS / "lecture.ipynb"), *rest]
    try:
        copy_notebooks(options.dir)
    except OSError as error:
        parser.error(f"cannot put the notebooks in {options.dir}: {error}. Choose another --dir.")
    return [
        *(sys.executable, "-m", "jupyterlab"),
        f"--ServerApp.root_dir={options.dir}",
        "--LabApp.default_url=/lab/tree/explorer.ipynb",
        f"--LabApp.extra_labextensions_path={_PACKAGE / 'app' / 'labextensions'}",
        *rest,
    ]


def main() -> None:
    server = command(sys.argv[1:])
    # The kernel must be this environment's Python, even if the environment is not activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    if os.name == "nt":  # Windows has no real exec
        sys.exit(subprocess.call(server))
    os.execv(sys.executable, server)
