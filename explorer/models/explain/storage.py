"""An explanation as one file: a NumPy .npz archive of plain arrays, one of which is JSON.

Version 2 added the formulas' scales, the effects, the guesses and the rows. A file of version 1
opens with those left empty.
"""

from __future__ import annotations

import json
import zipfile
import zlib
from dataclasses import asdict
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from explorer.core.files import write_whole
from explorer.inputs.base import KINDS, Input
from explorer.inputs.encoding import BlockEncoder, Column, ColumnEncoder, Encoder
from explorer.learning.network import Network
from explorer.learning.polynomial import Polynomial
from explorer.models.explain import targets
from explorer.models.explain.effects import Effect, Interaction
from explorer.models.explain.fidelity import Fidelity
from explorer.models.explain.junta import Junta
from explorer.models.explain.loadings import assemble
from explorer.models.explain.rows import KnownRows, ScoredRows

if TYPE_CHECKING:
    from explorer.models.explain.explanation import Explanation

FORMAT, VERSION = "junta-explorer explanation", 2
_PLAIN = (
    "name",
    "kind",
    "linear",
    "noise_floor",
    "queries",
    "left_out",
    "finished",
    "notes",
    "guesses",
)
_ARRAYS = ("eigenvalues", "offset", "scales", "shifts")
_LOADINGS = ("correlations", "weights", "influence", "read", "errors", "stability", "stable_terms")
_COORDINATES = 1000  # held-out rows whose coordinates are kept for the plots
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
)


def save(found: Explanation, path: str | PathLike[str]) -> None:
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot save to {path}: the folder {path.parent} does not exist.")
    np.savez_compressed(content := BytesIO(), **_arrays(found))
    write_whole(path, content.getvalue())


def load(path: str | PathLike[str]) -> dict[str, Any]:
    """The fields of the `Explanation` in that file."""
    with Path(path).expanduser().open("rb") as file:
        try:
            header, arrays = _contents(file)
            version, kind = header["version"], header.get("kind", Input.__name__)
            if version <= VERSION and kind in KINDS:
                return _fields(
                    *(_from_version_1(header, arrays) if version == 1 else (header, arrays))
                )
        except _DAMAGE as error:
            raise ValueError(f"{path} is damaged, or is not a saved explanation.") from error
    if version > VERSION:
        raise ValueError(f"{path} has the newer format version {version}. Upgrade junta-explorer.")
    raise ValueError(
        f"{path} has inputs of the unknown kind {kind!r}. Import that class, or upgrade."
    )


def _contents(file: IO[bytes]) -> tuple[dict[str, Any], dict[str, Any]]:
    with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].tobytes())
    if header["format"] != FORMAT:
        raise ValueError(header["format"])
    return header, arrays


def _arrays(found: Explanation) -> dict[str, Any]:
    encoder, link, loadings = found.encoder, found.junta.link, found.loadings
    header = {name: getattr(found, name) for name in _PLAIN} | {
        "format": FORMAT,
        "version": VERSION,
        "held_out": found.scored_on,
        "score": asdict(found.score),
        "curve": list(found.curve.items()),
        "targets": [found.target.to_json(), found.junta.target.to_json()],
        "image_shape": encoder.image_shape,
        "effects": found.effects,
        "interactions": found.interactions,
    }
    arrays = {name: getattr(found, name) for name in _ARRAYS}
    arrays |= {name: getattr(loadings, name) for name in _LOADINGS}
    arrays |= found.scored._asdict() | {"coordinates": found.scored.coordinates[:_COORDINATES]}
    arrays |= {f"known_{name}": array for name, array in found.known._asdict().items()}
    arrays |= {"directions": found.junta.directions, "deviations": loadings.deviations}
    if loadings.coefficient_errors is not None:
        units = abs(found.scales) / np.array([[term.scale] for term in encoder.terms])
        arrays["term_errors"] = (loadings.coefficient_errors / units).astype(np.float32)
    if isinstance(encoder, ColumnEncoder):
        columns = [asdict(column) for column in encoder.columns]
        header["columns"] = {"names": encoder.names, "by_name": encoder.by_name, "columns": columns}
    else:
        header["block"] = {"shape": encoder.shape, "names": encoder.names}
        arrays |= {"kept": encoder.kept, "block_scales": encoder.scales}
    if isinstance(link, Polynomial):
        arrays |= {f"link_{name}": array for name, array in vars(link).items()}
    else:
        header["layers"] = len(link.layers)
        arrays |= {f"layer_{depth}": layer for depth, layer in enumerate(link.layers)}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    return {name: array for name, array in arrays.items() if array is not None}


def _from_version_1(
    header: dict[str, Any], arrays: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    k, images = arrays["directions"].shape[1], header["image_shape"] is not None
    added: dict[str, Any] = {
        "kind": "Images" if images else "Input",
        "guesses": [],
        "effects": [],
        "interactions": [],
    }
    if header["left_out"]:
        gaps = f"{header['left_out']:,} rows had no finite answer; the score is on the others."
        header["notes"]["left out"] = gaps
    return header | added, arrays | {
        "block_scales": arrays.get("scales"),
        "scales": np.ones(k),
        "shifts": np.zeros(k),
        "coordinates": arrays["points"],
        "known_fingerprints": np.empty(0, np.uint64),
        "known_answers": np.empty(0),
    }


def _fields(header: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    image_shape = header["image_shape"] and tuple(header["image_shape"])
    encoder: Encoder
    if table := header.get("columns"):
        columns = [Column(**column) for column in table["columns"]]
        encoder = ColumnEncoder(table["names"], table["by_name"], columns, image_shape)
    else:
        shape, names = tuple(header["block"]["shape"]), header["block"]["names"]
        encoder = BlockEncoder(shape, arrays["kept"], arrays["block_scales"], names, image_shape)
    link: Network | Polynomial
    if "layers" in header:
        link = Network([arrays[f"layer_{depth}"] for depth in range(header["layers"])])
    else:
        link = Polynomial(*(arrays[f"link_{name}"] for name in Polynomial.__annotations__))
    score: dict[str, Any] = {
        name: tuple(part) if isinstance(part, list) else part
        for name, part in header["score"].items()
    }
    scored, fitted = map(targets.from_json, header["targets"])
    loadings = {name: arrays.get(name) for name in (*_LOADINGS, "term_errors", "deviations")}
    return {
        **{name: header[name] for name in _PLAIN},
        **{name: arrays[name] for name in _ARRAYS},
        "scored_on": header["held_out"],
        "score": Fidelity(**score),
        "curve": dict(header["curve"]),
        "loadings": assemble(encoder, arrays["directions"], arrays["scales"], loadings),
        "effects": [Effect(*effect) for effect in header["effects"]],
        "interactions": [Interaction(*pair) for pair in header["interactions"]],
        "scored": ScoredRows(
            arrays.get("positions"), *(arrays[name] for name in ScoredRows._fields[1:])
        ),
        "known": KnownRows(*(arrays[f"known_{name}"] for name in KnownRows._fields)),
        "encoder": encoder,
        "junta": Junta(arrays["directions"], link, fitted),
        "target": scored,
    }
