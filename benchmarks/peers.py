"""What users would pick instead, on the same budget: for k directions, or for a predictor."""

import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from statsmodels.regression.dimred import SlicedAverageVarianceEstimation, SlicedInverseReg

FIRST, GROWTH, POOL = 200, 1.25, 20  # uncertainty sampling's first batch, growth, and pool


def _labelled(f, queries, rng):
    points = rng.standard_normal((queries, f.n))
    return points, f(points)


def _top(gradients, k):
    return np.linalg.eigh(gradients.T @ gradients)[1][:, -k:]


def _sliced(f, queries, rng):
    """statsmodels cuts the sorted labels into equal slices, so make each slice hold one label."""
    points, labels = _labelled(f, queries, rng)
    few, many = sorted([np.flatnonzero(labels > 0), np.flatnonzero(labels < 0)], key=len)
    rows = np.r_[few, many[: len(many) // len(few) * len(few)]]
    return labels[rows], points[rows], len(few)


def sir(f, k, queries, rng):
    labels, points, size = _sliced(f, queries, rng)
    with warnings.catch_warnings(action="ignore"):
        return SlicedInverseReg(labels, points).fit(slice_n=size).params[:, :k]


def save(f, k, queries, rng):
    labels, points, size = _sliced(f, queries, rng)
    return SlicedAverageVarianceEstimation(labels, points).fit(slice_n=size).params[:, :k]


def differences(f, k, queries, rng, step):
    """Central differences along each axis, then PCA."""
    steps = step * np.eye(f.n)
    anchors = rng.standard_normal((queries // (2 * f.n), f.n))
    return _top(np.array([f(anchor + steps) - f(anchor - steps) for anchor in anchors]), k)


def forward_differences(f, k, queries, seed, step=1e-6):
    """For smooth values: a gradient from each n + 1 queries, then PCA."""
    anchors = np.random.default_rng(seed).standard_normal((queries // (f.n + 1), f.n))
    return _top(np.array([f(x + step * np.eye(f.n)) - f(x[None]) for x in anchors]), k)


def network(f, k, queries, rng):
    """A network of 100 units with early stopping, then PCA of its probability's gradients."""
    points, labels = _labelled(f, queries, rng)
    points = points.astype(np.float32)
    model = MLPClassifier((100,), early_stopping=True, random_state=rng.integers(2**31))
    model.fit(points, labels)
    points = points[:20_000]
    (inner, outer), bias = model.coefs_, model.intercepts_[0]
    slopes = model.predict_proba(points).prod(axis=1, keepdims=True)
    return _top(slopes * ((points @ inner + bias > 0) * outer.T) @ inner.T, k)


def logistic(seed):
    return LogisticRegression(max_iter=1000)


def perceptron(seed):
    return MLPClassifier(
        (64,), alpha=2, learning_rate_init=0.003, max_iter=60, warm_start=True, random_state=seed
    )


def adaptive(build, f, budgets, seed):
    """Refit as the labels grow, and yield the predictor at each budget.

    Each batch is the points of a Gaussian pool that the model is least sure of.
    """
    rng, model = np.random.default_rng(seed), build(seed)
    points, labels = np.empty((0, f.n), np.float32), np.empty(0)
    for budget in budgets:
        while len(labels) < budget:
            count = min(max(int(GROWTH * len(labels)), FIRST), budget) - len(labels)
            choosing = len(labels) > 0
            batch = rng.standard_normal((count * (POOL if choosing else 1), f.n), np.float32)
            if choosing:
                batch = batch[abs(model.predict_proba(batch)[:, 0] - 0.5).argsort()[:count]]
            points, labels = np.r_[points, batch], np.r_[labels, f(batch)]
            with warnings.catch_warnings(action="ignore"):
                model.fit(points, labels)
        yield model.predict
