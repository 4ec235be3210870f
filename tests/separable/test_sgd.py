import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import SGDClassifier

from sgdrepro.errors import UserError
from sgdrepro.separable.batches import Schedule
from sgdrepro.separable.losses import LOSSES
from sgdrepro.separable.sgd import Method, State, advance, loss_pulls, loss_values

DEFINITIONS = {
    "logistic": (lambda u: mp.log1p(mp.exp(-u)), lambda u: 1 / (1 + mp.exp(u))),
    "exponential": (lambda u: mp.exp(-u), lambda u: mp.exp(-u)),
    "probit": (lambda u: -mp.log1p(-mp.ncdf(-u)) if u > 0 else -mp.log(mp.ncdf(u)), lambda u: mp.npdf(u) / mp.ncdf(u)),
    "sigmoidal": (lambda u: 1 / (1 + mp.exp(u)), lambda u: mp.exp(u) / (1 + mp.exp(u)) ** 2),
}
SAMPLINGS = ["reshuffle", "round_robin", "replacement", [[6, 0], [3], [1, 2, 4, 5]]]
POINTS = np.random.default_rng(0).normal(0.5, 1, size=(7, 10))


@pytest.mark.parametrize("loss", LOSSES)
def test_losses_are_accurate_in_both_tails(loss):
    margins = [-700, -100, -30.1, -29.9, -5, -1e-9, 0, 0.3, 8, 30, 37, 700]
    with mp.workdps(40):
        for ours, definition in zip((loss_values, loss_pulls), DEFINITIONS[loss], strict=True):
            assert_allclose(ours(loss, margins), [float(definition(mp.mpf(u))) for u in margins], rtol=1e-12)


@pytest.mark.parametrize("loss", ["logistic", "probit", "sigmoidal"])
def test_beta_is_the_least_lipschitz_constant(loss):
    u = np.linspace(-200, 50, 250_001)
    assert np.abs(np.gradient(loss_pulls(loss, u), u)).max() == pytest.approx(LOSSES[loss].beta, rel=1e-4)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_declared_tails_are_the_real_ones(loss):
    assert (loss_pulls(loss, 25.0) == pytest.approx(np.exp(-25), rel=1e-6, abs=0)) == LOSSES[loss].exponential_tail
    assert (loss_pulls(loss, -25.0) > 0.5) == LOSSES[loss].pulls_from_afar


@pytest.mark.parametrize("d", [2, 8, 65])
def test_iterates_equal_scikit_learns(d):
    X = np.random.default_rng(d).normal(size=(50, d))
    y = np.sign(X[:, 0])
    eq3 = dict(loss="log_loss", penalty=None, learning_rate="constant", eta0=0.1, max_iter=5, tol=None)
    theirs = SGDClassifier(**eq3, shuffle=False, fit_intercept=False).fit(X, y).coef_
    state, _ = advance(State.at(np.zeros(d)), [Method(0.1)], X, Schedule(50, 1, "round_robin"), 250, y=y)
    assert_allclose(state.w, theirs, atol=1e-10, rtol=0)


@pytest.mark.parametrize("sampling", SAMPLINGS, ids=str)
@pytest.mark.parametrize(
    "method",
    [Method(0.05), Method(0.02, "exponential", momentum=0.9), Method(0.1, "probit", decay=0.5, averaged=True)],
    ids=str,
)
def test_iterates_equal_a_plain_loop(sampling, method):
    schedule, w, velocity, iterates = Schedule(7, 3, sampling, seed=1), np.zeros(10), np.zeros(10), []
    for t, counts in enumerate(schedule.membership(40), start=1):
        pulls = np.array([float(DEFINITIONS[method.loss][1](u)) for u in POINTS @ w])
        velocity = method.momentum * velocity + (1 - method.momentum) * (counts * pulls) @ POINTS
        w = w + method.step / t**method.decay * velocity
        iterates.append(w)
    _, trace = advance(State.at(np.zeros(10)), [method], POINTS, schedule, 40, checkpoints=[40])
    assert_allclose(trace.w[0, 0], np.mean(iterates, axis=0) if method.averaged else w, atol=1e-12)


@pytest.mark.parametrize("sampling", SAMPLINGS, ids=str)
def test_continuing_changes_no_bit(sampling):
    schedule, methods = Schedule(7, 3, sampling, seed=2), [Method(0.1), Method(0.1, momentum=0.5)]
    whole, _ = advance(State.at(np.zeros(10), 2), methods, POINTS, schedule, 120_000)  # across blocks of shuffles
    state = State.at(np.zeros(10), 2)
    for steps in (1, 70_001, 49_998):
        state, _ = advance(state, methods, POINTS, schedule, steps)
    assert_array_equal(state.w, whole.w)


@pytest.mark.parametrize("size", [1, 2, 3, 7, 20])
def test_each_epoch_partitions_the_points(size):
    schedule = Schedule(7, size, seed=size)
    assert (schedule.membership(50 * schedule.K).reshape(50, schedule.K, 7).sum(axis=1) == 1).all()
    assert ("must divide" in schedule.departure) == (size in (2, 3))


def test_a_false_partition_is_refused():
    with pytest.raises(UserError, match="each point number from 0 to 2 once"):
        Schedule(3, sampling=[[0, 1], [1]])


def test_divergence_is_reported_and_spares_the_other_methods():
    methods, points = [Method(1e4, "exponential"), Method(0.1)], np.array([[1.0, 0], [-2, 1]])
    state, _ = advance(State.at(np.zeros(2), 2), methods, points, Schedule(2, 1, "round_robin"), 10)
    assert state.diverged_at.tolist() == [2, 0]
    assert np.isnan(state.w[0]).all() and np.isfinite(state.w[1]).all()
