"""The steps that the Step button walks through."""

from typing import NamedTuple


class Step(NamedTuple):
    title: str
    panel: str
    formula: str
    about: str


_SMOOTH = Step(
    "Smooth",
    "function",
    "Pₜf(x) = E f(cx + σy),   c = e⁻ᵗ,   σ = √(1 − c²)",
    "A step has no useful gradient, so average f over a Gaussian cloud around each point.",
)
_CUT = Step(
    "Cut",
    "spectrum",
    "E = span{vᵢ : λᵢ > floor}",
    "Keep the directions that noise cannot explain. Those left out can hide at most √(kλ).",
)
_SEARCH = Step(
    "Search",
    "subspace",
    "maximise E[f(x)·g(Vᵀx)] over links g and k directions V in E",
    "The best k directions need not be the top k eigenvectors, so try the others too.",
)
_SCORE = Step(
    "Score",
    "correlation",
    "ρ ≈ the mean of f(x)·g(Vᵀx) over fresh points x",
    "The fit never saw these points, so this is an honest lower bound on the best correlation.",
)

STEPS = {
    "explicit": (
        _SMOOTH,
        Step(
            "Sample gradients",
            "gradients",
            "∇Pₜf(x) = (c/σ)·E[y·(f(cx + σy) − f(cx − σy))/2]",
            "Values of f alone give each gradient. They point only where f changes.",
        ),
        Step(
            "Spectrum",
            "spectrum",
            "A = E[∇Pₜf ∇Pₜfᵀ] = Σ λᵢ vᵢvᵢᵀ",
            "Each eigenvalue is the mean squared slope along its direction.",
        ),
        _CUT,
        _SEARCH,
        _SCORE,
    ),
    "implicit": (
        _SMOOTH,
        Step(
            "Sample inner products",
            "gradients",
            "⟨∇ᵢ, ∇ⱼ⟩ ≈ (c/σ)²·E[oᵢ(y)·oⱼ(y′)]/η,   oᵢ(y) = (f(cxᵢ + σy) − f(cxᵢ − σy))/2",
            "Offsets y and y′ with correlation η give each inner product, whatever n is.",
        ),
        Step(
            "Spectrum",
            "spectrum",
            "λᵢ = the eigenvalues of the Gram matrix / M",
            "The Gram matrix of M gradients shares its spectrum with their covariance.",
        ),
        _CUT,
        _SEARCH,
        _SCORE,
    ),
}
