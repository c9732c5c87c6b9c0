"""Builds the explorer and the course as a static JupyterLite site, which runs in the browser."""

import json
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from jupyter_core.paths import jupyter_path

from explorer.course.copies import NOTEBOOKS

_PACKAGE = Path(__file__).parents[1]
EXTENSION = _PACKAGE / "app" / "labextensions" / "junta-autostart"
_EXTENSIONS = ["@jupyterlite/pyodide-kernel-extension", "@jupyter-widgets/jupyterlab-manager"]
_EXTENSIONS += ["anywidget", "jupyterlab-plotly"]
# Each kernel starts with these. Pyodide's distribution has the first, and the site has the others.
FROM_PYODIDE = ["contourpy", "ipython", "jedi", "jsonschema", "micropip", "narwhals", "numpy"]
FROM_PYODIDE += ["packaging", "platformdirs", "scipy", "tqdm", "typing-extensions"]
_FROM_HERE = ["anywidget", "comm", "fastjsonschema", "ipywidgets", "junta-explorer"]
_FROM_HERE += ["jupyter_core", "nbformat", "plotly", "psygnal"]
_UNUSED = {
    "..",
    "__pycache__",
    ".ipynb_checkpoints",
    "labextension",
    "nbextension",
    "widgetbundle.js",
}
_WHEELS = "../../../../wheels"  # as seen from the kernel's script, so that the site can be moved
# On a busy machine two saves can overlap. Within the margin, in ms, that is no conflict.
_SAVING = {"autosaveInterval": 1, "lastModifiedCheckMargin": 10_000}
_SETTINGS = {"@jupyterlab/docmanager-extension:plugin": _SAVING}
# JupyterLite's own first page drops a link's settings on the way to the app.
_INDEX = """<!doctype html><title>junta-explorer</title>
<script id="jupyter-config-data" type="application/json" data-jupyter-lite-root=".">{}</script>
<script>location.replace("lab/index.html" + location.search)</script>"""


def build(folder: Path) -> None:
    """It copies this environment's packages, so it needs no network."""
    with TemporaryDirectory() as scratch:
        source = Path(scratch)
        (wheels := source / "wheels").mkdir()
        packages = FROM_PYODIDE + [f"{_WHEELS}/{_wheel(name, wheels)}" for name in _FROM_HERE]
        # Here plotly's default renderer would put all of plotly.js in each notebook.
        pyodide = {"packages": packages, "env": {"PLOTLY_RENDERER": "plotly_mimetype"}}
        kernel = {f"{_EXTENSIONS[0]}:kernel": {"loadPyodideOptions": pyodide}}
        page = {"appName": "junta-explorer", "litePluginSettings": kernel}
        page["settingsOverrides"] = _SETTINGS
        options = {
            "apps": ["lab"],
            "contents": [str(NOTEBOOKS)],
            "federated_extensions": [str(EXTENSION), *map(_installed, _EXTENSIONS)],
            "ignore_sys_prefix": True,
            "no_sourcemaps": True,
            "output_dir": str(source / "site"),
        }
        for name, content in {
            "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": page},
            "jupyter_lite_config.json": {"LiteBuildConfig": options},
        }.items():
            (source / name).write_text(json.dumps(content))
        command = [sys.executable, "-m", "jupyterlite_core", "build"]
        subprocess.run(command, cwd=source, check=True, stdout=subprocess.DEVNULL)
        (source / "site" / "index.html").write_text(_INDEX)
        wheels.rename(source / "site" / "wheels")
        shutil.copytree(source / "site", folder, dirs_exist_ok=True)


def _installed(extension: str) -> str:
    return next(path for path in jupyter_path("labextensions", extension) if Path(path).is_dir())


def _wheel(name: str, folder: Path) -> str:
    """An installed package as a wheel, without compiled code or what only the page loads."""
    installed = distribution(name)
    files = {file.as_posix(): Path(str(file.locate())) for file in installed.files or ()}
    if name == "junta-explorer":  # an editable install lists none of its own files
        glossary = _PACKAGE.parent / "docs" / "glossary.md"
        files |= {"explorer/glossary.md": glossary} if glossary.exists() else {}
        for place, root in {"explorer": _PACKAGE, "explorer/notebooks": NOTEBOOKS}.items():
            files |= {f"{place}/{p.relative_to(root).as_posix()}": p for p in root.rglob("*.*")}
    wheel = f"{name.replace('-', '_')}-{installed.version}-py3-none-any.whl"
    with ZipFile(folder / wheel, "w", ZIP_DEFLATED) as archive:
        for place, path in files.items():
            private = path.name == "direct_url.json" or path.suffix in (".pth", ".pyd", ".so")
            if not (private or _UNUSED & set(place.split("/"))):
                archive.write(path, place)
    return wheel
