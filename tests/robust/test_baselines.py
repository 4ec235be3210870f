import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from sgdrepro.robust.baselines import adacrr_fc, adacrr_gd, crr, huber_irls, torrent


def corrupted(n=2000, d=8, eta=0.2, sigma=0.0, seed=0):
    rng = np.random.default_rng(seed)
    X, theta = rng.normal(size=(n, d)), rng.normal(size=d)
    b = (np.arange(n) < eta * n) * rng.uniform(10, 1000, n)
    return X, X @ theta + sigma * rng.normal(size=n) + b, theta


def last(iterates):
    return list(iterates)[-1]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("method", [torrent, crr])
def test_noiseless_data_is_recovered_exactly(method, seed):
    X, y, theta = corrupted(seed=seed)
    assert_allclose(last(method(X, y, 0.2)), theta, atol=1e-8, rtol=0)


def test_irls_agrees_with_statsmodels():
    X, y, _ = corrupted(sigma=1)
    theirs = sm.RLM(y, X, M=sm.robust.norms.HuberT(1.345)).fit(conv="coefs", tol=1e-12, maxiter=200).params
    assert_allclose(last(huber_irls(X, y)), theirs, atol=1e-8)


def test_crr_equals_its_definition_with_the_hat_matrix():
    X, y, _ = corrupted(n=200, sigma=1)
    P, b = X @ np.linalg.pinv(X), np.zeros(200)
    for ours in crr(X, y, 0.2, iterations=6):
        b = P @ b + y - P @ y
        b[np.argsort(np.abs(b))[:160]] = 0
        assert_allclose(ours, np.linalg.lstsq(X, y - b)[0], atol=1e-9)


@pytest.mark.parametrize(("method", "arguments"), [(adacrr_fc, ()), (adacrr_gd, (200,))])
def test_adacrr_comes_near_least_squares_on_the_clean_rows(method, arguments):
    X, y, theta = corrupted(sigma=1, eta=0.6)
    floor = np.sum((np.linalg.lstsq(X[1200:], y[1200:])[0] - theta) ** 2)
    assert np.sum((last(method(X, y, 1, *arguments, np.random.default_rng(0), width=1)) - theta) ** 2) < 2 * floor


@pytest.mark.parametrize("fit", [lambda X, y: torrent(X, y, 0.2), lambda X, y: crr(X, y, 0.2), huber_irls])
def test_memory_is_linear_in_n(fit):
    X, y, _ = corrupted(n=20_000, sigma=1)
    tracemalloc.start()
    last(fit(X, y))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * X.nbytes
