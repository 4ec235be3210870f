import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neural_network import MLPClassifier

from sgdrepro.network.examples import Examples, cross_entropy
from sgdrepro.network.mlp import MLP


def test_three_epochs_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    examples = Examples(rng.normal(size=(25, 4)), np.arange(25) % 3)
    ours = MLP(examples, examples, rng, widths=[6, 5], rate=0.1, momentum=0.9, batch_size=10)
    theirs = MLPClassifier(
        (6, 5), solver="sgd", alpha=0, batch_size=10, learning_rate_init=0.1, nesterovs_momentum=False, shuffle=False
    )
    # One pass creates scikit-learn's weights and optimiser, which then take our start.
    theirs.partial_fit(*examples, classes=[0, 1, 2])
    del theirs._optimizer
    theirs.coefs_ = [layer[:-1].copy() for layer in ours.layers]
    theirs.intercepts_ = [layer[-1].copy() for layer in ours.layers]

    for epoch in range(3):
        running = ours.run_epoch(np.random.default_rng(epoch))
        theirs.partial_fit(*examples.take(np.random.default_rng(epoch).permutation(25)))
        assert running.loss == pytest.approx(theirs.loss_, rel=1e-10)
    for layer, weights, bias in zip(ours.layers, theirs.coefs_, theirs.intercepts_, strict=True):
        assert_allclose(layer, np.vstack([weights, bias]), atol=1e-12)


@pytest.mark.parametrize("lead", [-700, -30, 0.5, 30, 700])
def test_the_loss_and_its_gradient_keep_their_digits(lead):
    loss, gradient = cross_entropy(np.array([[lead, 0.0, 0.0]]), np.array([0]))
    odds = 2 * mpmath.exp(-lead)
    assert loss[0] == pytest.approx(float(mpmath.log1p(odds)), rel=1e-13, abs=0)
    assert gradient[0, 0] == pytest.approx(float(-odds / (1 + odds)), rel=1e-13, abs=0)
