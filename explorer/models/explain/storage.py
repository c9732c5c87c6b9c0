"""An explanation as one file: a NumPy .npz archive of plain arrays, one of which is JSON.

Version 2 added the formulas' scales, the effects, the guesses and the rows. A file of version 1
opens with those left empty. Version 3 added the effects' bins, the terms that columns offer and
answers of several amounts, and has the rows only on request.
"""

from __future__ import annotations

import json
from dataclasses import asdict
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from explorer.core.files import write_whole
from explorer.inputs.base import KINDS, Input
from explorer.inputs.encoding import BlockEncoder, Column, ColumnEncoder, Encoder
from explorer.learning.junta import Junta
from explorer.learning.network import Network
from explorer.learning.polynomial import Polynomial
from explorer.models.explain import loadings, targets
from explorer.models.explain.effects import Interaction
from explorer.models.explain.fidelity import Fidelity
from explorer.models.explain.findings import Spectrum
from explorer.models.explain.links import AnswerLink
from explorer.models.explain.rows import Effect, Rows, binned
from explorer.models.explain.surrogate import Surrogate

if TYPE_CHECKING:
    from explorer.models.explain.explanation import Explanation

FORMAT, VERSION = "junta-explorer explanation", 3
NO_ROWS = "This explanation was saved without its rows. Save the original with rows=True."
_PLAIN = ("name", "linear", "queries", "left_out", "finished", "notes")
_SURROGATE = ("offset", "scales", "shifts", "deviations")
_ROWS = Rows._fields[:-1]
_COORDINATES = 1000  # held-out rows whose coordinates are kept for the plots


def save(found: Explanation, path: str | PathLike[str], rows: bool) -> None:
    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot save to {path}: the folder {path.parent} does not exist.")
    np.savez_compressed(content := BytesIO(), **_arrays(found, rows))
    write_whole(path, content.getvalue())


def load(path: str | PathLike[str]) -> dict[str, Any]:
    """The fields of the `Explanation` in that file."""
    with Path(path).expanduser().open("rb") as file:
        try:
            header, arrays = _contents(file)
            version, kind = header["version"], header.get("kind", Input.__name__)
            if version <= VERSION and kind in KINDS:
                for upgrade in (_from_version_1, _from_version_2)[version - 1 :]:
                    upgrade(header, arrays)
                return _fields(header, arrays)
        except Exception as error:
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


def _arrays(found: Explanation, rows: bool) -> dict[str, Any]:
    surrogate, terms = found.surrogate, found.loadings.terms
    encoder, link = surrogate.encoder, surrogate.junta.link.scores
    header = {name: getattr(found, name) for name in _PLAIN} | {
        "format": FORMAT,
        "version": VERSION,
        "kind": surrogate.kind.__name__,
        "noise_floor": found.spectrum.noise_floor,
        "score": asdict(found.score),
        "curve": list(found.curve.items()),
        "targets": [found.target.to_json(), surrogate.junta.link.target.to_json()],
        "image_shape": encoder.image_shape,
        "effects": found.effects,
        "interactions": found.interactions,
    }
    arrays = {name: getattr(surrogate, name) for name in _SURROGATE}
    arrays |= {name: getattr(found.loadings, name) for name in loadings.ARRAYS}
    arrays |= {"directions": surrogate.junta.directions, "eigenvalues": found.spectrum.eigenvalues}
    if rows and found.rows is not None:
        arrays |= {name: getattr(found.rows, name) for name in _ROWS}
        arrays["coordinates"] = found.rows.coordinates[:_COORDINATES]
    if terms is not None and terms.errors is not None:
        arrays["term_errors"] = (terms.errors / abs(surrogate.units)).astype(np.float32)
        arrays["stable_terms"] = ~terms.unstable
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
    text = json.dumps(header, default=lambda array: array.tolist())
    arrays["header"] = np.frombuffer(text.encode(), np.uint8)
    return {name: array for name, array in arrays.items() if array is not None}


def _from_version_1(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    directions, kind = arrays["directions"], "Images" if header["image_shape"] else "Input"
    k, used = directions.shape[1], max(directions.any(axis=0).sum(), 1)
    header.update(kind=kind, guesses=[], effects=[("", 1)] * used, interactions=[])
    if header["left_out"]:
        gaps = f"{header['left_out']:,} rows had no finite answer; the score is on the others."
        header["notes"]["left out"] = gaps
    arrays.update(block_scales=arrays.get("scales"), scales=np.ones(k), shifts=np.zeros(k))
    arrays.update(known_fingerprints=np.empty(0, np.uint64), known_answers=np.empty(0))
    arrays["coordinates"] = arrays["points"]


def _from_version_2(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    header["score"]["on"] = header["held_out"]
    if header["guesses"]:
        header["notes"]["guessed"] = "\n".join(header["guesses"])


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
    junta = Junta(arrays["directions"], AnswerLink(link, fitted))
    axes: list[Any] = [*map(arrays.get, _SURROGATE)]
    surrogate = Surrogate(KINDS[header["kind"]], encoder, junta, *axes)
    rows = Rows._make([*map(arrays.get, _ROWS), None]) if "answers" in arrays else None
    if header["version"] < VERSION and rows is not None:
        effects = binned(header["effects"], surrogate, rows, scored)
    else:
        effects = [Effect(*saved[:2], *map(np.array, saved[2:])) for saved in header["effects"]]
    return {name: header[name] for name in _PLAIN} | {
        "surrogate": surrogate,
        "target": scored,
        "score": Fidelity(**score),
        "curve": dict(header["curve"]),
        "spectrum": Spectrum(arrays["eigenvalues"], header["noise_floor"]),
        "loadings": loadings.assemble(surrogate, arrays),
        "effects": effects,
        "interactions": [Interaction(*pair) for pair in header["interactions"]],
        "rows": rows,
    }
