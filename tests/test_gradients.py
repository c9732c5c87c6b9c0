"""Gradients that the user supplies, or that PyTorch computes."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import explorer
from explorer.learning.frames import orthonormal, sine


def network(n, rank, seed):
    """A function of `rank` directions, its gradient, and those directions."""
    rng = np.random.default_rng(seed)
    hidden = orthonormal(rng.standard_normal((n, rank)))
    first, bias, last = hidden @ rng.standard_normal((rank, 20)), *rng.standard_normal((2, 20))
    return (
        lambda X: np.maximum(X @ first + bias, 0) @ last,
        lambda X: ((X @ first + bias > 0) * last) @ first.T,
        hidden,
    )


@pytest.mark.parametrize("seed", range(3))
def test_gradients_give_the_subspace_from_few_queries_and_each_counts_once(seed):
    (f, gradient, hidden), rows = network(400, 3, seed), []

    def counted(function):
        return lambda X: rows.append(len(X)) or function(X)

    result = explorer.estimate(counted(f), gradient=counted(gradient), n=400, k=3, queries=1500)
    assert sine(result.subspace, hidden) < 0.01 and result.variance.explained > 0.9
    assert sum(rows) == result.queries <= 1500


def test_the_eigenvalues_are_those_of_the_smoothed_function():
    slope = np.array([3.0, 4, 0, 0])
    options = {"n": 4, "k": 1, "t": 0.5, "queries": 2000}
    result = explorer.estimate(lambda X: X @ slope, gradient=lambda X: 0 * X + slope, **options)
    assert result.eigenvalues[0] == pytest.approx(25 * np.exp(-1))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda G: -G, "does not match differences"),
        (lambda G: 2 * G, "does not match differences"),
        (lambda G: G[:, ::-1], "does not match differences"),
        (lambda G: 0 * G, "does not match differences"),
        (lambda G: G[:, :3], r"gradient returned shape \(\d+, 3\)"),
        (lambda G: G * np.nan, "gradient returned NaN"),
    ],
)
def test_a_wrong_gradient_is_refused(spoil, message):
    f, gradient, _ = network(6, 2, 0)
    with pytest.raises(ValueError, match=message):
        explorer.estimate(f, gradient=lambda X: spoil(gradient(X)), n=6, queries=3000)


def test_labels_have_no_gradient():
    with pytest.raises(ValueError, match="labels, which have no gradient"):
        explorer.estimate(lambda X: X[:, 0] > 0, gradient=np.ones_like, n=3, queries=3000)


def test_a_jump_that_the_gradient_misses_is_still_found():
    options = {"n": 5, "k": 1, "queries": 30_000, "certify": True}
    f, gradient = (lambda X: 3 * np.sign(X[:, 0]) + X[:, 1]), lambda X: 0 * X + np.eye(5)[1]
    variance = explorer.estimate(f, gradient=gradient, **options).variance
    assert variance.explained == pytest.approx(0.9, abs=0.03) and variance.upper >= 0.9


@pytest.mark.torch
class TestModules:
    @pytest.fixture
    def module(self):
        torch = pytest.importorskip("torch")
        torch.manual_seed(0)
        nn = torch.nn
        layers = nn.Linear(400, 3), nn.Linear(3, 32), nn.BatchNorm1d(32), nn.ReLU(inplace=True)
        return nn.Sequential(*layers, nn.Dropout(0.5), nn.Linear(32, 1))

    @pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16"])
    def test_a_module_works_as_it_is_and_is_left_so(self, module, dtype):
        import torch

        module.to(getattr(torch, dtype))[1].eval()
        before, modes = copy.deepcopy(module.state_dict()), [part.training for part in module]
        with torch.no_grad(), ThreadPoolExecutor(2) as pool:
            result = explorer.estimate(module, k=3, queries=1500, executor=pool)
        hidden = orthonormal(module[0].weight.detach().double().numpy().T)
        assert sine(result.subspace, hidden) < 0.01 and result.variance.explained > 0.9
        assert all(torch.equal(part, before[name]) for name, part in module.state_dict().items())
        assert [part.training for part in module] == modes
        assert all(weight.grad is None and weight.requires_grad for weight in module.parameters())

    def test_a_module_that_gives_labels_needs_no_gradient(self):
        torch = pytest.importorskip("torch")

        class Side(torch.nn.Module):
            def forward(self, X):
                return X[:, 0] > 0

        assert explorer.estimate(Side(), n=4, k=1, queries=3000).correlation > 0.98
