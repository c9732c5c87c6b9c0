"""What users would pick instead. Each spends the same budget, and returns k directions."""

import warnings

import numpy as np
from sklearn.neural_network import MLPClassifier
from statsmodels.regression.dimred import SlicedAverageVarianceEstimation, SlicedInverseReg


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
