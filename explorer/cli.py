"""The `junta-explorer` command: JupyterLab on the notebooks, or the app alone through Voilà."""

import argparse
import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from explorer.app import site
from explorer.course import copies
from explorer.course.copies import NOTEBOOKS

# A closing tab cannot stop its own kernel (voila-dashboards/voila#1458). So the server stops
# those that have had no page for this many seconds, which is enough for a slow page to load.
_CULLING = {"MappingKernelManager.cull_idle_timeout": 30, "MappingKernelManager.cull_interval": 5}


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="junta-explorer",
        description="Open the explorer and its course in JupyterLab.",
        epilog="Other options, such as --port=8899 or --no-browser, go to JupyterLab or Voilà.",
        allow_abbrev=False,
    )
    parser.add_argument("--app", action="store_true", help="lecture mode: serve the explorer alone")
    parser.add_argument(
        "--site",
        type=_path,
        metavar="FOLDER",
        help="build the explorer and the course as a static site, and start no server",
    )
    parser.add_argument(
        "--dir",
        "--notebook-dir",
        "--ServerApp.root_dir",
        type=_path,
        default="junta-notebooks",
        help="where your copies of the notebooks live (default: ./%(default)s)",
    )
    parser.add_argument(
        "--ip", help="the address to listen on (default: localhost). Lecture mode has no login"
    )
    return parser


def command(arguments: list[str]) -> list[str]:
    """The server's command line. Its token and address are left at Jupyter's own defaults."""
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    settings: dict[str, object]
    if options.app:
        server = ["voila", str(NOTEBOOKS / "lecture.ipynb")]
        settings = {**_CULLING, "Voila.ip": options.ip}
        if options.ip is not None:
            _say(
                f"Lecture mode has no login: anyone who can reach {options.ip} can open it, "
                "and each open tab runs a kernel on this machine."
            )
    else:
        try:
            edited = copies.update(options.dir)
        except OSError as error:
            parser.error(
                f"cannot put the notebooks in {options.dir}: {error}. Choose another --dir."
            )
        if edited:
            _say(
                f"Left alone, because you edited them: {', '.join(edited)}. "
                "Rename a copy to get the current notebook beside it."
            )
        server = ["jupyterlab"]
        settings = {
            "ServerApp.root_dir": options.dir,
            "ServerApp.ip": options.ip,
            "LabApp.default_url": "/lab/tree/explorer.ipynb",
            # An editable install's own copy of the extension may be old.
            "LabApp.extra_labextensions_path": site.EXTENSION.parent,
        }
    # A setting given twice is an error, so the user's own takes the place of ours.
    given = {argument.partition("=")[0] for argument in rest}
    ours = [
        f"--{name}={value}"
        for name, value in settings.items()
        if value is not None and f"--{name}" not in given
    ]
    return [sys.executable, "-m", *server, *ours, *rest]


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _prepend(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.getenv(variable)]))


def _build_site(folder: Path) -> None:
    if not find_spec("jupyterlite_pyodide_kernel"):
        sys.exit('--site needs JupyterLite. In a clone of the project, run pip install ".[site]".')
    if folder.is_file() or any(folder.glob("*")) and not (folder / "jupyter-lite.json").exists():
        sys.exit(f"{folder} holds other files. Give --site a new folder, or an earlier site's.")
    site.build(folder)
    _say(f"The site is in {folder}. To try it, run: python -m http.server -b localhost -d {folder}")


def main() -> None:
    if folder := _parser().parse_known_args()[0].site:
        return _build_site(folder)
    server = command(sys.argv[1:])
    # The kernel must be this environment's Python, even if the environment is not activated.
    _prepend("PATH", Path(sys.executable).parent)
    _prepend("JUPYTER_CONFIG_PATH", site.EXTENSION.parents[1])  # its labconfig/ turns off the news
    os.environ["JUNTA_OWN_FOLDER"] = "1"  # see `askForPlan` in the extension
    if sys.platform == "win32":  # no real exec. The server gets Ctrl-C too, and ends by itself
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(server))
    os.execv(sys.executable, server)
