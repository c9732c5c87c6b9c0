"""Recovered directions, in terms of a user's named features."""

from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.checks import Array
from explorer.showing import figure

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_LISTED = 12  # features in a printed table


@dataclass(frozen=True, eq=False, repr=False)
class Loadings:
    """Two views of each direction, with a row per feature and a column per direction.

    `correlations` says which features move with a direction. `weights`, per standard deviation
    of each feature, computes it; nearly collinear features can get large weights that cancel.
    """

    features: list[str]
    correlations: Array
    weights: Array
    image_shape: tuple[int, ...] | None

    def strongest(self, count: int) -> Array:
        """The rows of the `count` features that the directions explain best."""
        return np.argsort(-(self.correlations**2).sum(axis=1), kind="stable")[:count]

    def to_pandas(self) -> Any:
        """The whole table as a DataFrame."""
        import pandas

        return pandas.DataFrame(self._columns(), index=self.features)

    def figure(self) -> "Figure":
        """Bars for the strongest features."""
        return figure("loadings", loadings=self, bars=15)

    def image(self) -> "Figure":
        """Each direction's weights as a picture, for inputs that are pixels."""
        if self.image_shape is None:
            raise ValueError("The features are not pixels. Pass image_shape= to from_model.")
        return figure("image", pixels=self)

    def _columns(self) -> dict[str, Array]:
        columns = {}
        for index in range(self.weights.shape[1]):
            columns[f"correlation {index + 1}"] = self.correlations[:, index]
            columns[f"weight {index + 1}"] = self.weights[:, index]
        return columns

    def _cells(self) -> list[list[str]]:
        columns = self._columns()
        rows = [["feature", *columns]]
        for row in self.strongest(_LISTED):
            rows.append([self.features[row], *(f"{c[row]:+z.2f}" for c in columns.values())])
        if len(self.features) > _LISTED:
            rows.append([f"and {len(self.features) - _LISTED} more"])
        return rows

    def __repr__(self) -> str:
        rows = self._cells()
        width = max(len(row[0]) for row in rows)
        return "\n".join(
            row[0].ljust(width) + "".join(c.rjust(15) for c in row[1:]) for row in rows
        )

    def _repr_html_(self) -> str:
        # A span around each dollar sign keeps the notebook from reading a pair as LaTeX.
        rows = [
            "".join(f"<td>{escape(cell).replace('$', '<span>$</span>')}</td>" for cell in row)
            for row in self._cells()
        ]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'
