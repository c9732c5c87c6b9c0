"""The learner: directions V and a link g, fitted together so that g(x·V) predicts the targets.

A few thousand noisy labels cannot pin down n·k numbers, and a plain fit memorises them. So the
learner keeps a Gaussian belief about each direction, N(v, uncertainty²/n·I), and minimises

    E[loss(g(x·V + uncertainty·ε), target)] + KL(belief ‖ prior),

which is variational Bayes. The uncertainty softens the link, and scales the steps that V takes.
"""

from typing import NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.oracle import Algorithm
from explorer.learning.losses import Loss
from explorer.learning.network import Network

# Larger steps learn sooner, and shake a fit that is nearly done.
_RATE = 0.025  # Adam's, for the link and the log of the uncertainty
_STRIDE = 0.2  # of a direction, as a share of its uncertainty
_FIRST_UNCERTAINTY = 0.7  # at most: more would blur the inputs until no link shows
_WIDTH = 32  # units in a layer: more are finer, and slower

_MOMENTUM, _MEMORY = 0.1, 0.01  # Adam's 1 − β₁ and 1 − β₂
_STEPS_PER_PAUSE = 25  # fewer respond sooner to the app, and take longer


class Belief(NamedTuple):
    mean: Array  # (n, k)
    variance: Array  # (k,), summed over the inputs


class Learner:
    """Starts from `directions`, whose columns have unit length.

    `cosines` says how close each is believed to be to a true direction, which sets the prior.
    `prior_weight` weighs that prior, and `decay` is the precision of the link's own. The link gets
    a wave for each column of `frequencies`. The inputs should have roughly unit variance.

    To go on from an earlier fit, give its `link` and its `uncertainty`. Only the entries of the
    directions that are marked `free` ever move.
    """

    def __init__(
        self,
        directions: Array,
        loss: Loss,
        rng: np.random.Generator,
        *,
        cosines: Array | float = 0.0,
        frequencies: Array | None = None,
        prior_weight: float = 1.0,
        decay: float = 0.3,
        link: Network | None = None,
        uncertainty: Array | None = None,
        free: Array | bool = True,
    ) -> None:
        self.loss, self._rng, self._prior_weight, self._decay = loss, rng, prior_weight, decay
        cosines = np.broadcast_to(cosines, directions.shape[1])
        self.prior = Belief(
            (directions * cosines).astype(np.float32), (1 - cosines**2).astype(np.float32)
        )
        self._free = free
        if uncertainty is None:
            uncertainty = np.minimum(np.sqrt(self.prior.variance), _FIRST_UNCERTAINTY)
            directions = directions * np.sqrt(1 - uncertainty**2)
        first = link or Network.random(len(uncertainty), _WIDTH, loss.outputs, rng, frequencies)
        parts = [directions, np.log(uncertainty), *first.layers]
        # One flat vector holds all parameters, so that a step of Adam is a few array operations.
        self._shapes = [part.shape for part in parts]
        self._weights = np.concatenate([part.ravel() for part in parts], dtype=np.float32)
        self._mean, self._square = np.zeros((2, len(self._weights)), np.float32)
        self._steps = 0
        self.directions, self._log_uncertainty, *layers = self._parts(self._weights)
        self.network = Network(layers, first.waves)

    @property
    def uncertainty(self) -> Array:
        """The expected length of each direction's error."""
        return np.exp(self._log_uncertainty)

    @property
    def belief(self) -> Belief:
        """A prior for later, that stands for the points seen so far."""
        return Belief(self.directions.copy(), self.uncertainty**2)

    def fit(self, points: Array, targets: Array, steps: int, batch: int = 128) -> Algorithm[None]:
        """Take `steps` steps of Adam, at a rate that falls to zero. `points` are float32."""
        n, k = self.directions.shape
        gradient, rates = np.zeros_like(self._weights), np.full_like(self._weights, _RATE)
        of_directions, of_uncertainty, *of_layers = self._parts(gradient)
        strides, link = self._parts(rates)[0], slice((n + 1) * k, None)
        share = batch / len(targets)  # of the priors, that one batch bears
        stiffness = self._prior_weight * share * n / self.prior.variance
        for step in range(steps):
            uncertainty = self.uncertainty
            if step % _STEPS_PER_PAUSE == 0:
                yield
                strides[:] = _STRIDE * uncertainty / np.sqrt(n) * self._free
                picks = self._rng.integers(len(targets), size=(_STEPS_PER_PAUSE, batch))
                draws = self._rng.standard_normal((_STEPS_PER_PAUSE, batch, k), np.float32)
            rows, jitter = (
                picks[step % _STEPS_PER_PAUSE],
                draws[step % _STEPS_PER_PAUSE] * uncertainty,
            )
            inputs = points[rows]
            trace = self.network.forward(inputs @ self.directions + jitter)
            upstream = self.loss.gradient(trace[-1], targets[rows])
            upstream = self.network.backward(trace, upstream, of_layers)
            of_directions[:] = inputs.T @ upstream
            of_directions += stiffness * (self.directions - self.prior.mean)
            of_uncertainty[:] = np.vecdot(upstream.T, jitter.T) + stiffness * (
                uncertainty**2 - self.prior.variance
            )
            gradient[link] += self._decay * share * self._weights[link]
            self._descend(gradient, rates * (1 - step / steps))

    def _descend(self, gradient: Array, rates: Array) -> None:
        self._steps += 1
        self._mean += _MOMENTUM * (gradient - self._mean)
        self._square += max(_MEMORY, 1 / self._steps) * (gradient**2 - self._square)
        self._weights -= rates * self._mean / (np.sqrt(self._square) + 1e-6)

    def _parts(self, flat: Array) -> list[Array]:
        parts = np.split(flat, np.cumsum([np.prod(shape) for shape in self._shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]
