"""Frames: matrices whose orthonormal columns span a subspace."""

import numpy as np

from explorer.core.checks import Array


def orthonormal(matrix: Array) -> Array:
    """The nearest frame (Lemma 5.8). It turns each column as little as it can."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right


def padded(frame: Array, columns: int) -> Array:
    """`frame`, followed by the earliest coordinate axes that it does not already cover."""
    while frame.shape[1] < columns:
        rest = np.eye(len(frame)) - frame @ frame.T
        lengths = np.linalg.norm(rest, axis=0)
        axis = np.argmax(lengths > lengths.max() / 2)
        frame = np.c_[frame, rest[:, axis] / lengths[axis]]
    return frame


def extended(frame: Array, others: Array, columns: int) -> Array:
    """`frame`, followed by what is new in each column of `others`, up to `columns` in all."""
    for other in others.T:
        rest = other - frame @ (frame.T @ other)
        if frame.shape[1] < columns and (length := np.linalg.norm(rest)) > 1e-3:
            frame = np.c_[frame, rest / length]
    return frame


def carried(span: Array, frame: Array, target: Array) -> Array:
    """`span`, turned so that `span @ frame` becomes `target` and the rest moves little."""
    rest = padded(frame, len(frame))[:, frame.shape[1] :]
    both, triangle = np.linalg.qr(np.c_[target, span @ rest])
    return (both * np.where(np.diag(triangle) < 0, -1, 1)) @ np.c_[frame, rest].T


def sine(first: Array, second: Array) -> float:
    """The sine of the largest angle between the smaller frame and the span of the larger."""
    small, large = sorted((first, second), key=lambda frame: frame.shape[1])
    return min(float(np.linalg.norm(small - large @ (large.T @ small), 2)), 1.0)
