"""The user's copies of the notebooks: which are still as they were shipped, and their upkeep."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from explorer.core.files import write_whole

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the notebooks inside the package. A checkout has them beside it.
_INSTALLED, _CHECKOUT = _PACKAGE / "notebooks", _PACKAGE.parent / "notebooks"
NOTEBOOKS = _INSTALLED if _INSTALLED.is_dir() else _CHECKOUT

# Each folder of copies has a record of their fingerprints. A folder may lack one, so the
# fingerprints of each earlier release's notebooks, and of their code cells, come with the package.
_RECORD, _RECORD_VERSION = ".junta-explorer.json", 1
_RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())
# The metadata that Jupyter writes by itself, when a notebook is only read and run.
_AUTOMATIC = {"kernelspec", "language_info", "widgets"}
_AUTOMATIC |= {"collapsed", "execution", "jupyter", "scrolled", "trusted"}
_DEFAULTS = {"editable": True, "slideshow": {"slide_type": ""}, "tags": []}


def update(folder: Path) -> list[str]:
    """Add the notebooks that `folder` lacks, and renew unedited ones. Returns the edited ones."""
    folder.mkdir(parents=True, exist_ok=True)
    record, edited = _recorded(folder), []
    before = dict(record)
    for shipped in sorted(NOTEBOOKS.glob("*.ipynb")):
        name, copy, current = shipped.name, folder / shipped.name, fingerprint(shipped)
        found = fingerprint(copy)
        unedited = {record.get(name), *_RELEASED["notebooks"].get(name, ())} - {None}
        if found == current:
            record[name] = current
        elif not os.path.lexists(copy) or (found in unedited and not copy.is_symlink()):
            write_whole(copy, shipped.read_bytes())
            record[name] = current
        else:
            edited.append(name)
    if record != before:
        kept = {"version": _RECORD_VERSION, "notebooks": record}
        write_whole(folder / _RECORD, json.dumps(kept, indent=1).encode())
    return edited


def fingerprint(path: Path) -> str | None:
    """A digest of all that a person can write in a notebook. None if it cannot be read as one."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        notebook = json.loads(path.read_bytes())
        cells = [
            [cell["cell_type"], source, _written(cell["metadata"]), cell.get("attachments") or {}]
            for cell in notebook["cells"]
            if (source := "".join(cell["source"]))  # Shift+Enter adds an empty cell at the end
        ]
        return digest([cells, _written(notebook["metadata"])])
    return None


def shipped_code() -> set[str]:
    """The digests of the code cells in the notebooks of this release and of earlier ones."""
    notebooks = [json.loads(path.read_bytes()) for path in NOTEBOOKS.glob("*.ipynb")]
    cells = [cell for notebook in notebooks for cell in notebook["cells"]]
    code = {digest("".join(cell["source"])) for cell in cells if cell["cell_type"] == "code"}
    return code | set(_RELEASED["code"])


def digest(content: Any) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def _written(metadata: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in metadata.items()
        if key not in _AUTOMATIC and value != _DEFAULTS.get(key)
    }


def _recorded(folder: Path) -> dict[str, str | None]:
    """Without a record that can be read, a copy that differs counts as edited."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((folder / _RECORD).read_bytes())
        if record["version"] == _RECORD_VERSION:
            return dict(record["notebooks"])
    return {}
