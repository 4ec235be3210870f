"""Whether a linear layer can classify every example correctly, with a certificate either way.

With a 1 appended to each xn, the classes are separable if some W has ⟨W[yn] − W[k], xn⟩ > 0 for all k ≠ yn. By
Gordan's theorem, there are otherwise weights v[n, k] ≥ 0, of sum 1, with Σ v[n, k] (e[yn] − e[k]) xnᵀ = 0.

Newton's method on the softmax loss finds whichever exists: either its iterate comes to separate the classes, or
its gradient vanishes, and the wrong classes' probabilities are then such weights. Unlike a linear programme, it
never forms the constraints, of which CIFAR-10 has 450,000.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sgdrepro.network.examples import cross_entropy

RESOLUTION = 1e-7  # margins below this, on whitened features, count as none
MAX_STEPS = 200


@dataclass(frozen=True)
class Separability:
    """If `separable`, the certificate is W, a column a class with the bias last; if not, it is v.

    `separable` is None if neither was found.
    """

    separable: bool | None
    certificate: np.ndarray | None = None


def separability(features: np.ndarray, labels: np.ndarray, guess: np.ndarray | None = None) -> Separability:
    """Decide for one row of `features` an example. `guess` is a W that is tried first."""
    points = np.column_stack([features, np.ones(len(labels))])
    if guess is not None and separates(points, guess, labels):
        return Separability(True, guess)

    # Whitening drops dead and repeated units, and frees the resolution of the features' scale.
    _, sizes, directions = np.linalg.svd(np.linalg.qr(points, mode="r"), full_matrices=False)
    kept = sizes > 1e-10 * sizes[0]
    whiten = directions[kept].T / sizes[kept] * np.sqrt(len(labels))
    white = points @ whiten

    weights = np.zeros((white.shape[1], labels.max() + 1))
    for _ in range(MAX_STEPS):
        if separates(points, whiten @ weights, labels):
            return Separability(True, whiten @ weights)
        logits = white @ weights
        losses, slopes = cross_entropy(logits, labels)
        gradient, wrong = white.T @ slopes, np.maximum(slopes, 0)
        if np.linalg.norm(gradient) <= RESOLUTION * wrong.sum():
            return Separability(False, wrong / wrong.sum())
        step = _newton_step(white, slopes + np.eye(weights.shape[1])[labels], gradient)
        change, size = white @ step, 1.0
        # Near the minimum the loss falls by less than its rounding, while the gradient still shrinks.
        while cross_entropy(logits - size * change, labels)[0].sum() > losses.sum() * (1 + 1e-12):
            size /= 2
        weights -= size * step
    return Separability(None)


def separates(points: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> bool:
    """Whether each point's own class scores highest, by more than rounding could explain."""
    scores, rows = points @ weights, np.arange(len(labels))
    rounding = points.shape[1] * np.finfo(float).eps * (np.abs(points) @ np.abs(weights))
    lowest_own = (scores - rounding)[rows, labels]
    scores[rows, labels] = -np.inf
    return bool(np.all(lowest_own > (scores + rounding).max(axis=1)))


def _newton_step(points: np.ndarray, probabilities: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    d, classes = gradient.shape
    hessian = np.zeros((classes, d, classes, d))
    for j, k in combinations(range(classes), 2):
        # Most points are far from the border between two given classes, and add nothing to its curvature.
        curvature = probabilities[:, j] * probabilities[:, k]
        near = curvature > 1e-14
        scaled = points[near] * np.sqrt(curvature[near, None])
        block = scaled.T @ scaled
        hessian[j, :, k] = hessian[k, :, j] = -block
        hessian[j, :, j] += block
        hessian[k, :, k] += block
    matrix = hessian.reshape(classes * d, -1)
    # Adding one vector to every class changes nothing, so the Hessian alone is singular.
    matrix[np.diag_indices_from(matrix)] += 1e-12 * (1 + matrix.diagonal().max())
    return np.linalg.solve(matrix, gradient.T.ravel()).reshape(classes, d).T
