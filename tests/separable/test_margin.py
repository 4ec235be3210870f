import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import LinearConstraint, linprog, minimize

from sgdrepro import NotSeparableError, max_margin
from sgdrepro.separable import datasets


def named(data):
    return datasets.load(
        {"data": data, "scale": 1, "holdout": 0, "validation_noise": 0}, np.random.default_rng(0)
    ).points


def assert_certified(points, solution, tolerance=1e-8):
    """The KKT conditions, which prove optimality."""
    assert (points @ solution.w).min() >= 1 - tolerance and solution.dual.min() >= 0
    assert np.linalg.norm(solution.dual @ points - solution.w) <= 100 * tolerance * np.linalg.norm(solution.w)
    assert solution.dual.sum() == pytest.approx(solution.w @ solution.w, rel=tolerance)
    assert set(np.flatnonzero(solution.dual)) <= set(solution.support)
    assert solution.duality_gap <= tolerance


@pytest.mark.parametrize(
    ("data", "margin", "support"),
    [
        ("figure2", "1.4142", 4),
        ("iris_0_1", "0.74912", 3),
        ("digits_0_1", "0.59168", 18),
        ("digits_3_8", "0.20773", 28),
        ("breast_cancer", "0.0013925", 29),
    ],
)
def test_known_margins(data, margin, support):
    solution = max_margin(points := named(data))
    assert (f"{solution.margin:.5g}", len(solution.support)) == (margin, support)
    assert_certified(points, solution)


@pytest.mark.parametrize("seed", range(12))
def test_random_sets_agree_with_a_general_solver(seed):
    rng = np.random.default_rng(seed)
    N, d = rng.integers(2, 120), rng.integers(1, 25)
    X = rng.normal(size=(N, d))
    y = np.sign(X @ rng.normal(size=d))
    constraint = LinearConstraint(X * y[:, None], lb=1)
    theirs = minimize(lambda w: (w @ w / 2, w), np.zeros(d), jac=True, constraints=constraint, options={"maxiter": 999})
    assert_allclose(max_margin(X, y).w, theirs.x, atol=1e-3 * np.linalg.norm(theirs.x))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("gamma", [1, 1e-3, 1e-5])
@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_a_planted_margin_with_duplicates_and_a_degenerate_support(seed, gamma, scale):
    rng = np.random.default_rng(seed)
    across = rng.normal(size=(30, 5))
    support = np.column_stack([np.full(60, gamma), np.vstack([across, -across])])
    rest = np.column_stack([gamma * rng.uniform(1.01, 3, 500), rng.normal(size=(500, 5))])
    points = scale * np.vstack([support, support, rest]) @ np.linalg.qr(rng.normal(size=(6, 6)))[0]
    solution = max_margin(points)
    assert solution.margin == pytest.approx(scale * gamma, rel=1e-8)
    assert solution.support.tolist() == list(range(120))
    assert_certified(points, solution, tolerance=1e-6)


@pytest.mark.parametrize(("N", "d"), [(10, 300), (10_000, 100), (1, 1)])
def test_wide_and_large_sets(N, d):
    X = np.random.default_rng(0).normal(size=(N, d))
    y = np.sign(X[:, 0])
    assert_certified(X * y[:, None], max_margin(X, y))


@pytest.mark.parametrize("seed", range(20))
def test_separability_agrees_with_a_linear_program(seed):
    points = np.random.default_rng(seed).normal(size=(20, 10))  # separable about half of the time
    if linprog(np.zeros(10), A_ub=-points, b_ub=-np.ones(20), bounds=(None, None)).success:
        assert_certified(points, max_margin(points))
    else:
        with pytest.raises(NotSeparableError):
            max_margin(points)


@pytest.mark.parametrize("points", [named("iris_1_2"), np.zeros((2, 2)), np.array([[1.0, 2], [-1, -2], [3, 1]])])
def test_inseparable_data_comes_with_a_certificate(points):
    with pytest.raises(NotSeparableError, match="not linearly separable") as caught:
        max_margin(points)
    weights = pickle.loads(pickle.dumps(caught.value)).certificate
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    assert np.linalg.norm(weights @ points) < 1e-9


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [([[1.0], [2]], [0, 1], "−1 or \\+1"), ([[np.nan]], [1], r"X\[0, 0\]"), ([1, 2], [1, 1], "shape")],
)
def test_bad_input_is_named(X, y, message):
    with pytest.raises(ValueError, match=message):
        max_margin(X, y)
