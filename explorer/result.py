"""Results, as users meet them: numbers, a summary and figures."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer import checks
from explorer.checks import Array, Function, Link
from explorer.functions.models import Model
from explorer.functions.outputs import Quantity
from explorer.loadings import Loadings
from explorer.tester.finding import Finding
from explorer.tester.options import Family

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_EXPLAINS = 0.7  # of the ceiling
_SLIGHT = 0.25  # of the room between the baseline and the ceiling


class Summarised:
    """Prints, and shows in a notebook, as its summary."""

    def summary(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.summary()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Summarised, Finding):
    """What a run found. `docs/library.md` describes each field."""

    function: Function

    @property
    def witness(self) -> Link | None:
        """The fitted k-junta, on Gaussian coordinates. None under the implicit method."""
        subspace, link = self.subspace, self.link
        if subspace is None:
            return None
        return lambda points: link(checks.points(points, len(subspace)) @ subspace)

    @property
    def loadings(self) -> Loadings:
        """The directions that the link uses, on the named features of a user's model."""
        model, subspace = self._model("loadings")
        directions = subspace[:, : self.used]
        correlations, weights = model.space.correlations, model.space.weights
        names = [str(feature) for feature in model.features]
        return Loadings(names, correlations @ directions, weights @ directions, model.image_shape)

    def predict(self, rows: Any) -> Array:
        """The compressed model: original rows in, and the model's own labels or amounts out."""
        model, subspace = self._model("predict")
        if self.options.restricted and isinstance(model.output, Quantity):
            raise ValueError(
                "A witness from a class only picks a side, and predicts no amounts. "
                "Leave out s, surface_area and among."
            )
        return model.output.decode(self.regression(model.to_gaussian(rows) @ subspace))

    @property
    def agreement(self) -> float | None:
        """How often the witness takes the model's side on the user's own rows, if there are any."""
        own = self.function.own if isinstance(self.function, Model) else None
        if own is None or self.subspace is None or not len(own[1]):
            return None
        return float(np.mean((self.link(own[0] @ self.subspace) >= 0) == (own[1] > 0)))

    @property
    def sentence(self) -> str:
        """The finding, in one plain sentence."""
        low, high = self.interval
        margin = max(self.correlation - low, high - self.correlation, 0.005)
        score = f"correlation {self.correlation:z.2f} ± {margin + 1e-9:.2f}"
        directions = f"{self.used} of {self.options.n:,} directions"
        verb = "explains" if self.used == 1 else "explain"
        gain = self.correlation - self.baseline
        if gain <= margin:
            within = " in this class" if self.options.restricted else ""
            plural = "s" if self.options.k > 1 else ""
            claim = (
                f"No function of {self.options.k} direction{plural}{within} "
                "was found to beat a constant"
            )
        else:
            slight = gain < _SLIGHT * (self.ceiling - self.baseline)
            if self.correlation >= _EXPLAINS * self.ceiling:
                what = "this function" + ", slightly better than a constant" * slight
            else:
                what = f"{'little' if slight else 'only part'} of this function"
            claim = f"{directions} {verb} {what}"
        return f"{claim}: {score}, after {self.queries:,} queries."

    def summary(self) -> str:
        options, (low, high) = self.options, self.interval
        eigenvalues = ", ".join(f"{value:.3g}" for value in self.eigenvalues[: options.k + 2])
        rows = {"95% interval": f"{low:.3f} to {high:.3f}"}
        rows["baseline"] = f"{self.baseline:.3f}, the best constant's correlation"
        if self.ceiling < 1:
            rows["ceiling"] = f"{self.ceiling:.3f}, E|f|, which no function can pass"
        if isinstance(self.function, Model):
            rows["scored on"] = " against ".join(self.function.output.sides[::-1])
        if (agreement := self.agreement) is not None:
            rows["your rows"] = f"the witness agrees with the model on {agreement:.1%}"
        rows["eigenvalues"] = (
            f"{eigenvalues}; {self.kept} above the floor of {self.noise_floor:.2g}"
        )
        rows["witness"] = self._class_name()
        if not self.resolved:
            rows["unresolved"] = (
                "too few queries to resolve the spectrum; a low score proves nothing"
            )
        return "\n".join([self.sentence, *(f"  {name:<13}{text}" for name, text in rows.items())])

    def figure(self, panel: str) -> "Figure":
        """One panel as a plotly figure.

        `panel` is "function", "gradients", "spectrum", "subspace", "subspace3d" or "correlation".
        """
        from explorer import plots

        return plots.figure(self, panel)

    def _model(self, wanted: str) -> tuple[Model, Array]:
        if not isinstance(self.function, Model):
            raise AttributeError(f".{wanted} needs a function from from_model or from_simulator.")
        if self.subspace is None:
            raise AttributeError(f".{wanted} needs directions. Use method='explicit'.")
        return self.function, self.subspace

    def _class_name(self) -> str:
        options = self.options
        name = f"any function of at most k = {options.k} directions"
        if options.s is not None:
            name += f" that is {options.s:g}-smooth"
        elif options.surface_area is not None:
            name += f" with values ±1 and surface area at most {options.surface_area:g}"
        elif options.among == "halfspace":
            name = "a halfspace"
        elif options.among == "intersection":
            name = f"an intersection of {options.k} halfspaces"
        elif options.among is not None:
            name = "a member of your class"
            if not isinstance(options.among, Family):
                name = f"among[{self.member}]"
            if self.parameters is not None and self.parameters.size:
                name += f" with parameters {self.parameters.round(3).tolist()}"
        averaged = ", averaged over directions outside the subspace" if self.averaged else ""
        return name + averaged
