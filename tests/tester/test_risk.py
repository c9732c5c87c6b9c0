"""All the bounds of a run hold together, with 95% confidence."""

import numpy as np
import pytest
from scipy.stats import binom

import explorer
from explorer import functions
from explorer.core.reading import Reading
from explorer.learning.junta import Junta
from explorer.questions.api import options_of
from explorer.tester import certifying
from explorer.tester.bounds import confidence, spread
from explorer.tester.bounds.certificate import Certificate
from explorer.tester.bounds.confidence import BoundedMean
from explorer.tester.bounds.noise import Noise
from explorer.tester.bounds.spread import FromGram, FromVectors, Spread
from explorer.tester.scoring import Report, RunningScore

ONE = Junta(np.eye(1), lambda u: np.ones(len(u)), 0)


def scored(values, rng):
    score = RunningScore([ONE], Reading())
    score.add(rng.standard_normal((len(values), 1)), values)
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


@pytest.mark.parametrize("form", [FromVectors, FromGram])
def test_a_certificate_with_every_bound_spends_exactly_five_percent(form, monkeypatch):
    rng, charged = np.random.default_rng(0), []

    def charge(*arguments):
        charged.append(arguments[-1])
        return 0.5

    options = options_of(np.sign, n=2, k=1, certify=True, polish=False)
    certificate = Certificate(options, Noise(2, 100, Reading(), False, rng), {})
    certificate.spread, certificate.nets = Spread(2, 1000, form, Reading(), rng), {1: 0.5}
    report = Report("score", score := scored(np.ones(9), rng), None, options, ks=[1])
    monkeypatch.setattr(certificate, "_shares", lambda *_: np.ones(2))  # a claim of their own
    monkeypatch.setattr(confidence, "largest_plausible", charge)
    monkeypatch.setattr(spread, "largest_plausible", charge)
    monkeypatch.setattr(score, "distance", charge)
    certificate.bounds(report)
    assert sum(charged) + certificate.risks(report)["net"] == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("ask", "f", "options"),
    [
        (explorer.estimate, functions.halfspace(4).with_noise(0.1), {"k": 1, "certify": True}),
        (explorer.estimate, functions.halfspace(4), {"k": 1, "tolerance": 0.001}),
        (explorer.count_directions, functions.ball(30), {"max_k": 3}),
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

    def bounded(self, stage="certify", real=certifying.CertifyingRound._bounded):
        if stage not in ("certify", "score"):  # a preview, on which no answer rests
            return self.report._replace(stage=stage)
        finals.append(real(self, stage))
        return finals[-1]

    def net(table, k, halfspaces, risk, rng):
        charged["net", table, k] = risk
        yield
        return 1.0

    def spread_bound(self, k, risk):
        charged["spread", self, k] = risk
        return 1.0

    spy(BoundedMean, "upper", lambda self, risk: [self])
    spy(BoundedMean, "lower", lambda self, risk: [self])
    spy(RunningScore, "distance", lambda self, index, risk: [self, index, self.ceiling.count])
    monkeypatch.setattr(Spread, "upper", spread_bound)
    monkeypatch.setattr(Certificate, "_shares", lambda *_: np.ones(8))  # a claim of their own
    monkeypatch.setattr(certifying, "best_correlation", net)
    monkeypatch.setattr(certifying.CertifyingRound, "_bounded", bounded)
    ask(f, queries=25_000, **options)
    assert finals and 0.02 < sum(charged.values()) <= 0.05 + 1e-12
