"""Locate all the directions that f reads: scout, let the learner try them, and scout again.

The learner sharpens a rough direction far faster than gradients do, but seldom finds one that its
start lacks. Its uncertainty tells which case it is in.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explorer.core.checks import Array
from explorer.core.gaussian import mixing
from explorer.core.oracle import Algorithm
from explorer.tester.options import Options
from explorer.tester.polish.active import PLENTY, Active
from explorer.tester.polish.memory import Memory
from explorer.tester.polish.waves import frequencies
from explorer.tester.samples import sample
from explorer.tester.scout import FIXED_COST, Scout
from explorer.tester.spectrum import Spectrum

# All fitted.
_ATTEMPTS = 3
_LOOKS = 3  # for each direction, before some are given up; each attempt doubles it
_SCOUTED = 0.45  # the share of what is left that an attempt may scout with
_TRIAL = 3  # queries for each unknown, that show whether the learner takes hold
_TRIAL_ROUNDS = 4
_TRIAL_SHARE = 0.08  # of a larger budget
_SETTLED = 0.25  # a direction with less uncertainty is found
_SPARE = 2  # directions past k that the learner takes on, before the search picks among them
_OVERSTATED = 1.4  # a scouted direction's squared error, over what the scout believes
_DOUBTS = 3  # the error that a restarted direction is given, in its doubts
_CLEAREST = 0.999  # squared cosine
_TIGHTER = 3  # each attempt divides the squared tangent that it scouts for by this
_CLEAR = 0.97  # the squared cosine that a direction searched among sharp ones is trusted with
_STREAMED = 0.8  # the squared cosine that polish needs to start from, if it has no memory
_FINEST = 3  # the highest frequency, in units of 1/σ
_ROUGH = 0.25  # a smaller σ asks for fine detail


class Located(NamedTuple):
    span: Array  # at least k directions
    kept: int  # how many of them were found
    clarity: float  # roughly, their squared cosine with true ones
    active: Active | None  # a learner on those, unless they are too many


class Locator:
    """`left` gives the queries that locating and polish still have to share."""

    def __init__(
        self,
        options: Options,
        memory: Memory,
        left: Callable[[], Algorithm[int]],
        rng: np.random.Generator,
    ) -> None:
        self._options, self._memory, self._left, self._rng = options, memory, left, rng
        self._sigma = mixing(options.t)[1]

    def locate(self, spectrum: Spectrum) -> Algorithm[Located]:
        n, k = self._options.n, self._options.k
        scout, active = Scout(spectrum, self._options.t, self._rng), None
        settled = np.empty(0, bool)
        if k == n:  # there is nowhere else to be
            scout.learn(spectrum.vectors, np.zeros(n))
        for attempt in range(_ATTEMPTS):
            if attempt and (yield from self._left()) < 2 * _TRIAL * n * k:
                break
            yield from self._scout(scout, attempt)
            width = max(scout.found, k)
            if width > k + _SPARE or not self._memory.serves(width):
                return Located(scout.frame(width), scout.found, scout.clarity(k).mean(), None)
            if attempt and scout.found <= settled.sum() > 0:
                continue  # nothing new to try
            if active and not active.predicts:
                self._memory.clear()  # its points were picked along directions that f ignores
            active = yield from self._trial(scout.frame(width), scout.clarity(width))
            settled = (active.uncertainty < _SETTLED) & active.predicts
            if settled.sum() >= k:
                break
            scout.learn(active.frame[:, settled], active.uncertainty[settled] ** 2)
        assert active is not None
        frame = active.frame
        used = settled | (np.arange(len(settled)) < max(min(scout.found, k), 1))
        if used.all():
            return Located(frame, len(used), _CLEAR, active)
        clarity = 1 - np.minimum(_DOUBTS * active.uncertainty[used], 1) ** 2
        active = yield from self.learner(frame[:, used], clarity)
        return Located(np.c_[frame[:, used], frame[:, ~used]], int(used.sum()), _CLEAR, active)

    def learner(self, frame: Array, clarity: Array | float) -> Algorithm[Active]:
        """A learner that has fitted the memory, from directions with these squared cosines."""
        cosines = np.sqrt(np.clip(1 - _OVERSTATED * (1 - clarity), 0, _CLEAREST))
        memory, waves = self._memory, None
        if self._fine(frame):
            coordinates = memory.points @ frame.astype(np.float32)
            waves = frequencies(coordinates, memory.values, _FINEST / self._sigma, self._rng)
        active = Active(memory, frame, cosines, waves, self._options.k, self._rng)
        yield from active.begin()
        return active

    def _fine(self, frame: Array) -> bool:
        """Whether to look for fine detail. On few queries, that distracts from a simple link."""
        return self._sigma < _ROUGH or self._options.queries > PLENTY * frame.size

    def _scout(self, scout: Scout, attempt: int) -> Algorithm[None]:
        """Look until k directions are clear enough to learn from. Finer detail needs clearer."""
        k = self._options.k
        wanted = 1 / (1 + min(2 * self._sigma, 1) ** 4 / _TIGHTER**attempt)
        if not self._memory.serves(k):
            wanted = max(wanted, _STREAMED)
        allowance = _SCOUTED * (yield from self._left())
        patience = _LOOKS * k * 2**attempt
        while scout.clarity(k).min() < wanted and allowance >= 2 * FIXED_COST and patience:
            patience -= scout.found < k
            yield from self._memory.keeping(scout.look(k, min(allowance / scout.cost, 1)))
            allowance -= scout.cost

    def _trial(self, frame: Array, clarity: Array) -> Algorithm[Active]:
        n, width = frame.shape
        if self._fine(frame):  # waves would learn each cloud by heart; the prior sums them up
            self._memory.clear()
        left = yield from self._left()
        count = max(min(max(n * width**2, int(_TRIAL_SHARE * left / 2)), left // 4), 1)
        yield from self._memory.keeping(sample(frame, count, self._rng))
        active = yield from self.learner(frame, clarity)
        left = yield from self._left()
        count = min(max(_TRIAL * frame.size, int(_TRIAL_SHARE * left)), left // 2)
        for _ in range(_TRIAL_ROUNDS if count >= _TRIAL_ROUNDS else 0):
            yield from active.improve(count // _TRIAL_ROUNDS, most_effort=1)
        return active
