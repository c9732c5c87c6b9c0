"""An explanation as one file: a NumPy .npz archive of plain arrays, one of which is JSON."""

from __future__ import annotations

import json
import os
import zipfile
import zlib
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from explorer.inputs.encoding import Block, Column, Columns
from explorer.learning.network import Network
from explorer.learning.polynomial import Polynomial
from explorer.models.explanation import Explanation
from explorer.models.fidelity import Score
from explorer.models.juntas import Junta
from explorer.models.targets import Amounts, Labels
from explorer.models.weighing import assemble

FORMAT, VERSION = "junta-explorer explanation", 1
_PLAIN = ("name", "linear", "noise_floor", "queries", "left_out", "finished", "held_out", "notes")
_ARRAYS = ("eigenvalues", "points", "answers", "predicted", "offset")
_LOADINGS = ("correlations", "weights", "influence", "read", "errors", "stability")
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
    """Write beside `path` and then rename, so that a failure leaves an earlier file whole."""
    arrays, path = _arrays(found), Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot save to {path}: the folder {path.parent} does not exist.")
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def load(path: str | PathLike[str]) -> Explanation:
    """Read what `Explanation.save` wrote. It runs no code from the file.

    Returns:
        The `Explanation`, which predicts and prints as it did. It has no `.runs`.

    >>> import tempfile
    >>> found = explorer.explain(lambda a, b: a + b, {"a": (0, 1), "b": (0, 2)}, k=1, queries=20)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     found.save(f"{folder}/sum.npz")
    ...     explorer.load(f"{folder}/sum.npz").predict({"a": 0.5, "b": 1}).round(3)
    array([1.5])
    """
    with Path(path).expanduser().open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                arrays = dict(archive)
            header = json.loads(arrays["header"].tobytes())
            version = {FORMAT: header["version"]}[header["format"]]
            if version <= VERSION:
                return _explanation(header, arrays)
        except _DAMAGE as error:
            raise ValueError(f"{path} is damaged, or is not a saved explanation.") from error
    raise ValueError(
        f"{path} has format version {version}, and this junta-explorer reads up to {VERSION}. "
        "Upgrade junta-explorer."
    )


def _arrays(found: Explanation) -> dict[str, Any]:
    encoder, link, loadings = found.encoder, found.junta.link, found.loadings
    header = {name: getattr(found, name) for name in _PLAIN} | {
        "format": FORMAT,
        "version": VERSION,
        "score": asdict(found.score),
        "curve": list(found.curve.items()),
        "targets": [_described(found.target), _described(found.junta.target)],
        "image_shape": loadings.image_shape,
    }
    arrays = {name: getattr(found, name) for name in _ARRAYS}
    arrays |= {name: getattr(loadings, name) for name in _LOADINGS}
    arrays["directions"] = found.junta.directions
    if loadings.coefficient_errors is not None:
        scales = np.array([[term.scale] for term in encoder.terms])
        arrays["term_errors"] = (loadings.coefficient_errors * scales).astype(np.float16)
    if isinstance(encoder, Columns):
        header["columns"] = asdict(encoder)
    else:
        header["block"] = {"shape": encoder.shape, "names": encoder.names}
        arrays |= {"kept": encoder.kept, "scales": encoder.scales}
    if isinstance(link, Polynomial):
        arrays |= {f"link_{name}": array for name, array in vars(link).items()}
    else:
        header["layers"] = len(link.layers)
        arrays |= {f"layer_{depth}": layer for depth, layer in enumerate(link.layers)}
    arrays["header"] = np.frombuffer(json.dumps(header, default=_scalar).encode(), np.uint8)
    return {name: array for name, array in arrays.items() if array is not None}


def _explanation(header: dict[str, Any], arrays: dict[str, Any]) -> Explanation:
    image_shape = header["image_shape"] and tuple(header["image_shape"])
    encoder: Columns | Block
    if table := header.get("columns"):
        encoder = Columns(table["names"], table["by_name"], [Column(**c) for c in table["columns"]])
    else:
        block = header["block"]
        encoder = Block(tuple(block["shape"]), arrays["kept"], arrays["scales"], block["names"])
    link: Network | Polynomial
    if "layers" in header:
        link = Network([arrays[f"layer_{depth}"] for depth in range(header["layers"])])
    else:
        link = Polynomial(*(arrays[f"link_{name}"] for name in Polynomial.__annotations__))
    score: dict[str, Any] = {
        name: tuple(part) if isinstance(part, list) else part
        for name, part in header["score"].items()
    }
    scored, fitted = map(_target, header["targets"])
    loadings = {name: arrays.get(name) for name in (*_LOADINGS, "term_errors")}
    return Explanation(
        **{name: header[name] for name in _PLAIN},
        **{name: arrays[name] for name in _ARRAYS},
        score=Score(**score),
        curve=dict(header["curve"]),
        loadings=assemble(encoder, arrays["directions"], image_shape, **loadings),
        encoder=encoder,
        junta=Junta(arrays["directions"], link, fitted),
        target=scored,
    )


def _described(target: Labels | Amounts) -> dict[str, Any]:
    if isinstance(target, Amounts):
        return asdict(target)
    return {
        "classes": target.classes.tolist(),
        "dtype": target.classes.dtype.str,
        "rest": target.rest,
    }


def _target(described: dict[str, Any]) -> Labels | Amounts:
    if "classes" not in described:
        return Amounts(**described)
    return Labels(np.array(described["classes"], described["dtype"]), described["rest"])


def _scalar(value: Any) -> Any:
    if not isinstance(value, np.number | np.bool_):
        raise TypeError(
            f"The label {value!r} cannot be saved. Have the model give text or numbers."
        )
    return value.item()
