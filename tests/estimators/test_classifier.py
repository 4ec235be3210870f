import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris
from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC

from sgdrepro import FixedRateSGDClassifier, NotSeparableError
from sgdrepro.errors import UserError

IRIS, SPECIES = load_iris(return_X_y=True)
ORDER = np.random.default_rng(0).permutation(100)
X, y = IRIS[ORDER], SPECIES[ORDER]
BARE = dict(step=0.1, n_epochs=5, sampling="round_robin", fit_intercept=False)


def max_margin_vector(points):
    """An SVM on the points and their mirror images has no bias."""
    both = np.vstack([points, -points]), np.repeat([1, -1], len(points))
    return SVC(kernel="linear", C=1e8, tol=1e-9).fit(*both).coef_[0]


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), ("no", "yes"), (False, True), (7.0, 3.0)])
def test_the_bare_recursion_agrees_with_scikit_learn(labels):
    named = np.array(labels)[y]
    eq3 = dict(penalty=None, learning_rate="constant", eta0=0.1, shuffle=False, max_iter=5, tol=None)
    theirs = SGDClassifier("log_loss", fit_intercept=False, **eq3).fit(X, named)
    ours = FixedRateSGDClassifier(**BARE).fit(X, named)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-12)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)
    assert (ours.predict(X) == named).all()


@pytest.mark.parametrize("loss", ["logistic", "exponential", "probit", "sigmoidal"])
@pytest.mark.parametrize(("unit", "batch_size"), [(1, 1), (1e6, 7), (1, 1000)])
def test_the_default_step_separates(loss, unit, batch_size):
    assert FixedRateSGDClassifier(loss, batch_size=batch_size).fit(unit * X, y).score(unit * X, y) == 1


def test_eq4_step():
    gamma = 1 / np.linalg.norm(max_margin_vector(X * (2 * y - 1)[:, None]))
    K, beta, sigma = 25, 1 / 4, np.linalg.svd(X, compute_uv=False)[0]
    expected = min(1 / (2 * K * beta * sigma**2), gamma / (2 * beta * sigma**3 * (K + sigma / gamma)))
    model = FixedRateSGDClassifier(step="eq4", batch_size=4, fit_intercept=False)
    assert model.fit(X, y).step_ == pytest.approx(expected, rel=1e-4)
    with pytest.raises(NotSeparableError):
        model.fit(IRIS[50:], SPECIES[50:])


def test_history_follows_a_plain_loop():
    points, w, path = X * (2 * y - 1)[:, None], np.zeros(4), []
    for point in np.tile(points, (5, 1)):
        path.append(w := w + 0.1 * point / (1 + np.exp(w @ point)))
    history = FixedRateSGDClassifier(**BARE).fit(X, y).history(X, y)
    path, best = np.array(path)[history["t"] - 1], max_margin_vector(points)
    norms, gamma = np.linalg.norm(path, axis=1), 1 / np.linalg.norm(best)
    assert history["t"][[0, -1]].tolist() == [1, 500]
    assert_allclose(history["norm"], norms)
    assert_allclose(history["loss"], np.logaddexp(0, -path @ points.T).sum(axis=1))
    assert_allclose(history["angle"], 1 - path @ best * gamma / norms, atol=1e-4)
    assert_allclose(history["margin_gap"], gamma - (path @ points.T).min(axis=1) / norms, atol=1e-4)


def test_chunks_equal_one_pass():
    options = dict(step=0.05, batch_size=2, momentum=0.5, n_epochs=1, sampling="round_robin")
    whole, chunked = FixedRateSGDClassifier(**options).fit(X, y), FixedRateSGDClassifier(**options)
    for rows in np.split(np.arange(100), [2, 30, 36]):
        chunked.partial_fit(X[rows], y[rows], classes=[1, 0])
    assert_allclose(chunked.history(X, y)["loss"], whole.history(X, y)["loss"])
    assert_allclose(chunked.decision_function(X), whole.decision_function(X))
    with pytest.raises(UserError, match="2 in row 1"):
        chunked.partial_fit(X[:2], [0, 2])


def test_divergence_is_an_error():
    with pytest.raises(UserError, match="diverged"):
        FixedRateSGDClassifier("exponential", step=100).fit(X, y)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_value_that_is_not_finite_is_named(value):
    spoilt = X.copy()
    spoilt[99, 2] = value
    with pytest.raises(UserError, match="row 99, column 2"):
        FixedRateSGDClassifier(**BARE | {"n_epochs": 1}).fit(spoilt, y)
