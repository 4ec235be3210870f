import numpy as np
import pytest
from scipy.optimize import linprog

from sgdrepro.network.separability import separability


def constraints(features, labels):
    """A row (e[y] − e[k]) xᵀ for each example and each class k, which is zero where k is its own."""
    unit = np.eye(labels.max() + 1)
    return np.array(
        [np.outer([*x, 1], unit[y] - other).ravel() for x, y in zip(features, labels, strict=True) for other in unit]
    )


def assert_certified(features, labels, found):
    rows = constraints(features, labels)
    wrong = rows.any(axis=1)
    if found.separable:
        assert (rows[wrong] @ found.certificate.ravel() > 0).all()
    else:
        weights = found.certificate.ravel()[wrong]
        assert weights.min() >= 0
        assert weights.sum() == pytest.approx(1)
        assert np.linalg.norm(weights @ rows[wrong]) < 1e-6 * np.abs(rows).max()


def test_agrees_with_a_linear_programme_near_the_threshold():
    rng, answers = np.random.default_rng(0), []
    for _ in range(60):
        labels = np.arange(rng.integers(12, 40)) % rng.integers(2, 5)
        features = np.maximum(rng.normal(size=(len(labels), 6)) + 1.5 * np.eye(6)[labels], 0)
        rows = constraints(features, labels)
        rows = rows[rows.any(axis=1)]
        feasible = linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(rows)), bounds=(None, None)).status == 0
        found = separability(features, labels)
        assert found.separable is feasible
        assert_certified(features, labels, found)
        answers.append(feasible)
    assert 10 < sum(answers) < 50


@pytest.mark.parametrize(
    ("features", "labels", "expected"),
    [
        ([[0], [1], [2]], [0, 1, 2], True),  # though no line separates the middle class from the rest
        ([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1], False),
        ([[0], [1], [1], [5]], [0, 0, 1, 2], False),  # one repeated point, and all else separable
        ([[0], [1], [1 + 1e-5], [2]], [0, 0, 1, 1], True),
        ([[0, 1e6, 1e6], [0, 2e6, 2e6], [0, 3e6, 3e6]], [0, 1, 1], True),  # dead and repeated units
        ([[0, 0], [0, 0]], [0, 1], False),
        ([[1, 2, 3, 4], [4, 3, 2, 1]], [0, 2], True),  # more units than examples, and an absent class
    ],
)
def test_known_cases(features, labels, expected):
    features, labels = np.array(features, dtype=float), np.array(labels)
    misleading = np.zeros((features.shape[1] + 1, labels.max() + 1))
    found = separability(features, labels, guess=misleading)
    assert found.separable is expected
    assert_certified(features, labels, found)
