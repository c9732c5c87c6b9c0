"""Builds the static site, and serves it on loopback with a local Pyodide in place of its CDN's.

That Pyodide is the real one from npm, with the versions that its own lock file names, from PyPI.
Only SciPy is replaced, by `bridge.py`.
"""

import gzip
import json
import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import SimpleQueue
from secrets import token_hex
from threading import Thread
from zipfile import ZipFile

import bridge

from explorer.app.site import FROM_PYODIDE

KERNEL = "@jupyterlite/pyodide-kernel-extension:kernel"
PREFIX = "some/course"  # GitHub Pages also serves a site below the root


def fetch_pyodide(folder):
    from jupyterlite_pyodide_kernel.constants import PYODIDE_VERSION

    folder.mkdir(parents=True)
    subprocess.run(
        ["npm", "pack", "--silent", f"pyodide@{PYODIDE_VERSION}"], cwd=folder, check=True
    )
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        for member in archive:
            (folder / Path(member.name).name).write_bytes(archive.extractfile(member).read())
    lock = json.loads((folder / "pyodide-lock.json").read_text())
    packages, wanted = lock["packages"], list(FROM_PYODIDE)
    for name in wanted:
        wanted += {other.replace("_", "-") for other in packages[name]["depends"]} - set(wanted)
    download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary=:all:"]
    download += [f"--platform=pyemscripten_{lock['info']['abi_version']}_wasm32"]
    download += [f"--python-version={lock['info']['python']}", f"--dest={folder}"]
    for name in set(wanted) - {"scipy"}:
        # PyPI has WebAssembly wheels only of a compiled package's newer releases.
        compiled = "wasm32" in packages[name]["file_name"]
        download.append(f"{name}{'>=' if compiled else '=='}{packages[name]['version']}")
    subprocess.run(download, check=True)
    for wheel in folder.glob("*.whl"):
        name, version = wheel.name.split("-")[:2]
        packages[name.replace("_", "-").lower()] |= _locked(wheel) | {"version": version}
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))


def _locked(wheel):
    return {"file_name": wheel.name, "sha256": sha256(wheel.read_bytes()).hexdigest()}


def _bridge_scipy(pyodide, address):
    lock = json.loads((pyodide / "pyodide-lock.json").read_text())
    version = lock["packages"]["scipy"]["version"]
    with ZipFile(wheel := pyodide / f"scipy-{version}-py3-none-any.whl", "w") as archive:
        archive.write(bridge.__file__, "scipy_bridge.py")
        start = f"import scipy_bridge\nscipy_bridge.install({address!r})\n"
        archive.writestr("scipy/__init__.py", start)
        archive.writestr(f"scipy-{version}.dist-info/METADATA", f"Name: scipy\nVersion: {version}")
    lock["packages"]["scipy"] |= _locked(wheel)
    (pyodide / "pyodide-lock.json").write_text(json.dumps(lock))


class _Handler(SimpleHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def copyfile(self, source, output):
        self.server.sent.add(Path(source.name))
        super().copyfile(source, output)

    def do_POST(self):
        """A message for SciPy. Each kernel has a thread, which may be deep inside an optimiser."""
        if not self.path.startswith(f"/{self.server.secret}/"):
            return self.send_error(404)
        if self.path not in self.server.kernels:
            self.server.kernels[self.path] = asked, answered = SimpleQueue(), SimpleQueue()
            end = bridge.End(lambda message: answered.put(message) or asked.get())
            Thread(target=lambda: end.serve(asked.get()), daemon=True).start()
        asked, answered = self.server.kernels[self.path]
        asked.put(self.rfile.read(int(self.headers["Content-Length"])))
        answer = answered.get()
        self.send_response(200)
        self.send_header("Content-Length", len(answer))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=root))
        self.sent, self.kernels, self.secret = set(), {}, token_hex()
        self.origin = f"http://localhost:{self.server_port}"
        self.url = f"{self.origin}/{PREFIX}/"

    def megabytes_sent(self):
        """Of the distinct files, compressed as a static host sends them."""
        return sum(len(gzip.compress(path.read_bytes(), 6)) for path in self.sent) / 1e6


@contextmanager
def hosting(root, pyodide=None):
    """`pyodide` is a folder that `fetch_pyodide` filled earlier."""
    folder = root / PREFIX
    command = [sys.executable, "-c", "from explorer.cli import main; main()", f"--site={folder}"]
    subprocess.run(command, check=True)
    shutil.copytree(pyodide, root / "pyodide") if pyodide else fetch_pyodide(root / "pyodide")
    with Site(root) as site:
        _bridge_scipy(root / "pyodide", f"{site.origin}/{site.secret}")
        config = json.loads((folder / "jupyter-lite.json").read_text())
        page = config["jupyter-config-data"]
        local = {"pyodideUrl": f"{site.origin}/pyodide/pyodide.mjs", "disablePyPIFallback": True}
        page["litePluginSettings"][KERNEL] |= local
        page["exposeAppInBrowser"] = True
        (folder / "jupyter-lite.json").write_text(json.dumps(config))
        Thread(target=site.serve_forever, daemon=True).start()
        yield site
        site.shutdown()
