"""Walk through the method, one step at a time."""

from dataclasses import replace
from typing import NamedTuple

from explorer.app.scene import Scene
from explorer.app.settings import Values
from explorer.app.tools.base import Tool
from explorer.questions.registry import PIPELINE
from explorer.tester.methods import METHODS


class Step(NamedTuple):
    title: str
    panel: str
    formula: str
    about: str


_SMOOTH = Step(
    "Smooth",
    "function",
    "Pₜf(x) = E f(cx + σy),   c = e⁻ᵗ,   σ = √(1 − c²)",
    "Labels have no useful gradient. Smoothing averages f over a Gaussian cloud around each point.",
)
_CUT = Step(
    "Cut",
    "spectrum",
    "E = span{vᵢ : λᵢ > floor}",
    "Keep the directions that clear the noise floor. Those left out can hide at most √(kλ).",
)
_NORMALS = Step(
    "Boundary normals",
    "normals",
    "f(x + δ) ≈ sign⟨w, δ⟩ for small δ, at a boundary point x with normal w",
    "Halve the gap between a + and a − point until it is tiny, and fit a halfspace there. Every "
    "normal of a junta lies in its few directions. Polish starts here, to sharpen PCA's answer.",
)
_FIT = Step(
    "Fit",
    "subspace",
    "maximise E[f(x)·g(Vᵀx)] over links g and k directions V among those found",
    "The best k directions need not be the top k eigenvectors, so try the others too.",
)
_SCORE = Step(
    "Score",
    "correlation",
    "ρ ≈ the mean of f(x)·g(Vᵀx) over fresh points x",
    "The fit never saw these points, so they give a lower bound on the best possible correlation.",
)

_EXPLICIT = (
    Step(
        "Sample gradients",
        "gradients",
        "∇Pₜf(x) = (c/σ)·E[y·(f(cx + σy) − f(cx − σy))/2]",
        "Values of f alone give each gradient. They point only where f changes.",
    ),
    Step(
        "PCA",
        "spectrum",
        "A = E[∇Pₜf ∇Pₜfᵀ] = Σ λᵢ vᵢvᵢᵀ",
        "Each eigenvalue is the mean squared slope along its direction.",
    ),
)
_IMPLICIT = (
    Step(
        "Sample inner products",
        "gradients",
        "⟨∇ᵢ, ∇ⱼ⟩ ≈ (c/σ)²·E[oᵢ(y)·oⱼ(y′)]/η,   oᵢ(y) = (f(cxᵢ + σy) − f(cxᵢ − σy))/2",
        "Offsets y and y′ with correlation η give each inner product, whatever n is.",
    ),
    Step(
        "PCA",
        "spectrum",
        "λᵢ = the eigenvalues of the Gram matrix / M",
        "The Gram matrix of M gradients has the eigenvalues of their PCA.",
    ),
)


def steps_of(values: Values) -> list[Step]:
    if not METHODS[values["method"]].finds_directions:
        return [_SMOOTH, *_IMPLICIT, _CUT, _FIT, _SCORE]
    return [_SMOOTH, *_EXPLICIT, _CUT, *([_NORMALS] if values["polish"] else []), _FIT, _SCORE]


class Steps(Tool):
    def __init__(self, may_change_panels: bool) -> None:
        self._may_change_panels = may_change_panels
        self.index: int | None = None  # while stepping

    def put_down(self) -> None:
        self.index = None

    def advance(self, scene: Scene) -> None:
        following = 0 if self.index is None else self.index + 1
        self.index = following if following < len(steps_of(scene.values)) else None

    def prepare(self, scene: Scene) -> None:
        if self.index is None:
            return
        steps = steps_of(scene.values)
        reached = steps[: self.index + 1]
        title, scene.lit, formula, about = reached[-1]
        finding = scene.words[:1] if reached == steps else []
        scene.words = [f"Step {len(reached)} of {len(steps)}. {title}:  {formula}", about, *finding]
        scene.parts["cut"] = _CUT in reached
        if self._may_change_panels and not set(PIPELINE) <= set(scene.names):
            scene.names = list(PIPELINE)
        if reached[-1] is _NORMALS:  # they are drawn on the function, in its place
            scene.names = ["normals" if name == "function" else name for name in scene.names]

    def annotate(self, scene: Scene) -> None:
        if self.index is not None:
            reached = {step.panel for step in steps_of(scene.values)[: self.index + 1]}
            scene.panels |= {name: None for name in scene.panels if name in {*PIPELINE} - reached}
        elif tuple(scene.names) == PIPELINE:  # they read as the method's steps
            for number, name in enumerate(PIPELINE, start=1):
                if panel := scene.panels[name]:
                    scene.panels[name] = replace(panel, title=f"{number}. {panel.title}")
