"""All the bounds of a run hold together, with 95% confidence."""

import numpy as np
import pytest
from scipy.stats import binom

import explorer
from explorer import functions
from explorer.tester import two_sided
from explorer.tester.bounds.confidence import BoundedMean
from explorer.tester.bounds.spread import Spread
from explorer.tester.scoring import RunningScore
from explorer.tester.search import Fit

ONE = Fit(np.eye(1), lambda u: np.ones(len(u)), 0)


def scored(values, rng):
    score = RunningScore([ONE])
    score.add(rng.standard_normal((len(values), 1)), values, groups=len(values))
    return score


@pytest.mark.parametrize("count", [3, 10, 60])
def test_the_lower_bound_holds_at_any_sample_size(count):
    """The chance that it fails is summed exactly, for every true distance."""
    rng, errors = np.random.default_rng(0), np.arange(count + 1)
    labels = np.where(np.arange(count) < errors[:, None], -1.0, 1.0)
    bounds = np.array([scored(values, rng).distance(0, 0.02) for values in labels])
    failures = [binom.pmf(errors, count, p) @ (bounds < p) for p in np.linspace(0, 1, 2001)]
    assert 0.018 < max(failures) <= 0.02


def test_it_holds_where_rare_large_values_carry_the_distance():
    rng, distance = np.random.default_rng(0), 0.02 / (0.02 + 0.98 * 0.05)
    samples = np.where(rng.random((200, 50)) < 0.02, -1, 0.05)  # a third of them have no −1
    assert sum(scored(values, rng).distance(0, 0.02) < distance for values in samples) <= 4


@pytest.mark.parametrize(
    ("ask", "f", "options"),
    [
        (explorer.estimate, functions.halfspace(4).with_noise(0.1), {"k": 1, "certify": True}),
        (explorer.estimate, functions.halfspace(4), {"k": 1, "tolerance": 0.001}),
        (explorer.estimate, functions.parity(4), {"k": 1, "certify": True}),
        (explorer.count_directions, functions.ball(6), {"max_k": 3}),
    ],
)
def test_the_risks_of_a_run_add_up_to_five_percent(ask, f, options, monkeypatch):
    """A margin that holds at every moment is charged once, and any other at every look."""
    charged, finals = {}, []

    def spy(owner, name, claim):
        real = getattr(owner, name)

        def method(self, *arguments):
            charged[(name, *claim(self, *arguments))] = arguments[-1]
            return real(self, *arguments)

        monkeypatch.setattr(owner, name, method)

    def bounded(self, stage="certify", real=two_sided.TwoSidedRound._bounded):
        if stage != "certify":  # a preview, on which no answer rests
            return self.report._replace(stage=stage)
        finals.append(real(self, stage))
        return finals[-1]

    def net(table, k, halfspaces, risk, rng):
        charged["net", table, k] = risk
        return (yield from real_net(table, k, halfspaces, risk, rng))

    def spread(self, k, risk):
        charged["spread", self, k] = risk
        return 1.0

    real_net = two_sided.best_correlation
    spy(BoundedMean, "upper", lambda self, risk: [self])
    spy(BoundedMean, "lower", lambda self, risk: [self])
    spy(RunningScore, "distance", lambda self, index, risk: [self, index, self.ceiling.count])
    monkeypatch.setattr(Spread, "upper", spread)
    monkeypatch.setattr(two_sided, "best_correlation", net)
    monkeypatch.setattr(two_sided.TwoSidedRound, "_bounded", bounded)
    ask(f, queries=25_000, **options)
    assert finals and 0.02 < sum(charged.values()) <= 0.05 + 1e-12
