"""Classification losses ℓ(u) of the margin u, accurate in both tails.

To add one, write ℓ and −ℓ′ in plain Python and list them in `LOSSES`: the kernel and the config follow.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Loss:
    value: Callable[[float], float]  # ℓ
    pull: Callable[[float], float]  # −ℓ′, which is positive
    beta: float | None  # the Lipschitz constant of ℓ′, if it has one
    exponential_tail: bool  # Assumption 4: −ℓ′(u) is close to exp(−u) at large u
    pulls_from_afar: bool = True  # −ℓ′ stays away from 0 as u → −∞, which the theorems' proofs need

    def smoothness(self, initial_loss: float) -> float:
        """β. The exponential loss has none, but ℓ″ = ℓ ≤ L(w(0)) on the initial sublevel set."""
        return initial_loss if self.beta is None else self.beta


def logistic(u: float) -> float:
    """log(1 + exp(−u))."""
    return max(-u, 0.0) + math.log1p(math.exp(-abs(u)))


def sigmoid(u: float) -> float:
    """1/(1 + exp(u)): the sigmoidal loss, and the logistic loss's pull."""
    small = math.exp(-abs(u))
    return (small if u > 0 else 1.0) / (1 + small)


def sigmoid_pull(u: float) -> float:
    small = math.exp(-abs(u))
    return small / (1 + small) ** 2


def exponential(u: float) -> float:
    return math.exp(-u)


def probit(u: float) -> float:
    """−log Φ(u)."""
    if u < -30:  # Φ is about to underflow: log Φ = log φ − log(φ/Φ)
        return u * u / 2 + math.log(math.sqrt(2 * math.pi) * probit_pull(u))
    tail = math.erfc(abs(u) / math.sqrt(2)) / 2
    return -math.log1p(-tail) if u > 0 else -math.log(tail)


def probit_pull(u: float) -> float:
    """φ(u)/Φ(u), from its continued fraction where both are about to underflow."""
    if u < -30:
        ratio = -u
        for depth in range(10, 0, -1):
            ratio = depth / ratio - u
        return ratio
    return math.sqrt(2 / math.pi) * math.exp(-u * u / 2) / math.erfc(-u / math.sqrt(2))


LOSSES = {
    "logistic": Loss(logistic, sigmoid, beta=1 / 4, exponential_tail=True),
    "exponential": Loss(exponential, exponential, beta=None, exponential_tail=True),
    "probit": Loss(probit, probit_pull, beta=1.0, exponential_tail=False),
    "sigmoidal": Loss(sigmoid, sigmoid_pull, 1 / (6 * math.sqrt(3)), exponential_tail=True, pulls_from_afar=False),
}
