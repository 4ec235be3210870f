"""The paper's deterministic statements, each as a function of an mpmath context `m`, and the claim that checks it.

Lemmas 2 and 3 are searched on two points in the plane, (r1, 0) and r2 (cos, sin)(angle), under the logistic loss.
"""

from functools import partial
from typing import Any

import mpmath
import numpy as np

from sgdrepro.ledger.claim import Claims, Reading
from sgdrepro.ledger.search import Range, hypot, inequality, searched
from sgdrepro.separable import bounds
from sgdrepro.separable.losses import LOSSES

CLAIMS = Claims()
KINDS = ("separable_lemmas",)
PAIR = {"r1": Range(1e-2, 1e2), "r2": Range(1e-2, 1e2), "angle": Range(1e-3, 3.1, "linear")}
stated = partial(searched, CLAIMS, KINDS)


def _norm(m: Any, vector: np.ndarray) -> Any:
    return m.sqrt(vector @ vector)


def _pair(m: Any, r1: Any, r2: Any, angle: Any) -> tuple[np.ndarray, Any, Any]:
    """The points; γ, which is the distance from the origin to their segment; and σmax."""
    points = np.array([[r1, 0], [r2 * m.cos(angle), r2 * m.sin(angle)]])
    edge = points[1] - points[0]
    gamma = _norm(m, points[0] + edge * min(max(-(points[0] @ edge) / (edge @ edge), 0), 1))
    return points, gamma, m.sqrt((r1**2 + r2**2) / 2 + hypot(m, (r1**2 - r2**2) / 2, points[0] @ points[1]))


def _pull(m: Any, loss: str, u: Any) -> Any:
    """−ℓ′(u): the kernel's own in the search, and from the definition for mpmath."""
    if m is mpmath.fp:
        return LOSSES[loss].pull(u)
    definitions = {
        "logistic": lambda u: m.log1p(m.exp(-u)),
        "exponential": lambda u: m.exp(-u),
        "probit": lambda u: -m.log(m.ncdf(u)),
        "sigmoidal": lambda u: 1 / (1 + m.exp(u)),
    }
    return -m.diff(definitions[loss], u)


_SMOOTH_LOSSES = ("logistic", "exponential", "probit", "sigmoidal")
_SMOOTH_DOMAIN = {"loss": Range(0, 3, "whole"), "u": Range(1e-2, 50, "signed"), "h": Range(1e-2, 10)}
_SMOOTH_ASSUMES = "`loss` counts logistic, exponential, probit and sigmoidal from 0."


@stated(
    "separable.assumption2", "printed",
    r"The logistic, exponential, probit and sigmoidal losses are $\beta$-smooth: "
    r"$|\ell'(u+h)-\ell'(u)|\le\beta|h|$ for some $\beta$.",
    _SMOOTH_ASSUMES + r" For the exponential loss, $\beta=10^{12}$ is tried.", inequality, _SMOOTH_DOMAIN,
    fault="The exponential loss is listed as β-smooth, and is not.",
    argument=r"For the exponential loss $\ell''(u)=e^{-u}$ is unbounded, so every $\beta$ has such a witness.",
)  # fmt: skip
def smoothness_printed(m: Any, **point: Any) -> tuple[Any, ...]:
    return smoothness(m, **point, level=1e12)


@stated(
    "separable.assumption2", "corrected",
    r"They are, with $\beta=1/4$, $c$, $1$ and $1/(6\sqrt3)$: the exponential loss only where $\ell\le c$.",
    _SMOOTH_ASSUMES, inequality, _SMOOTH_DOMAIN,
)  # fmt: skip
def smoothness(m: Any, loss: int, u: Any, h: Any, level: Any = None) -> tuple[Any, ...]:
    name = _SMOOTH_LOSSES[loss]
    return abs(_pull(m, name, u + h) - _pull(m, name, u)), LOSSES[name].smoothness(level or m.exp(-u)) * h


@stated(
    "separable.lemma2", "printed", r"For any $v\ge0$ with $\|v\|=1$: $\gamma\le\|\sum_n v_nx_n\|$.",
    "Separable data.", inequality, PAIR | {"share": Range(0, 1, "linear")},
)  # fmt: skip
def lemma2(m: Any, r1: Any, r2: Any, angle: Any, share: Any) -> tuple[Any, ...]:
    points, gamma, _ = _pair(m, r1, r2, angle)
    v = np.array([share, 1 - share])
    return gamma, _norm(m, v @ points) / _norm(m, v)


def _lemma3(
    m: Any, r1: Any, r2: Any, angle: Any, w1: Any, w2: Any, step_share: Any, k: int, B: int
) -> dict[str, tuple[Any, Any]]:
    """k steps on batches of B, from w = (w1, w2)/σmax, with ηkβσmax² = `step_share`."""
    points, gamma, sigma_max = _pair(m, r1, r2, angle)
    batches = [[0, 1]] if B == 2 else [[0], [1]][:k]
    eta, w = step_share / (len(batches) * sigma_max**2 / 4), np.array([w1, w2]) / sigma_max

    def gradient(w: np.ndarray, batch: list[int]) -> np.ndarray:
        return -sum((points[n] * _pull(m, "logistic", points[n] @ w) for n in batch), 0 * w)

    moved = 0 * w
    for batch in batches:
        moved = moved - gradient(w + moved, batch) * eta
    full, visited = gradient(w, [0, 1]), gradient(w, [n for batch in batches for n in batch])
    lemma, size = bounds.Lemma3(eta, len(batches), 1 / 4, sigma_max, gamma), _norm(m, full)
    change = _norm(m, gradient(w + moved, [0, 1]) - full)
    return {
        "first printed": (_norm(m, moved + full * eta), lemma.first() * size),
        "first": (_norm(m, moved + visited * eta), lemma.first() * size),
        "second": (_norm(m, moved), lemma.second() * size),
        "third printed": (change, lemma.third(printed=True) * size),
        "third": (change, lemma.third() * size),
    }


def _lemma3_part(part: str, reading: Reading, statement: str, **options: str) -> Any:
    domain = PAIR | {"w1": Range(-8, 8, "linear"), "w2": Range(-8, 8, "linear"), "step_share": Range(1e-4, 0.99)}
    domain |= {"k": Range(1, 2, "whole"), "B": Range(1, 2, "whole")}
    assumptions = r"$k$ steps within one epoch, with $\eta k\beta\sigma_{max}^2<1$; that product is `step_share`."
    tail = r"\|\nabla L(w(t))\|/(\gamma(1-\eta k\beta\sigma_{max}^2))$"
    return stated(f"separable.lemma3.{part}", reading, statement % tail, assumptions, inequality, domain, **options)


@_lemma3_part(
    "first",
    "printed",
    r"$\|w(t+k)-w(t)+\eta\nabla L(w(t))\|\le\eta^2k\beta\sigma_{max}^3%s.",
    fault="It subtracts the full gradient after only part of an epoch.",
)
def lemma3_first_printed(m: Any, **point: Any) -> tuple[Any, ...]:
    return _lemma3(m, **point)["first printed"]


@_lemma3_part(
    "first",
    "corrected",
    r"With $g$ the gradient of the $k$ batches alone: $\|w(t+k)-w(t)+\eta g(w(t))\|\le\eta^2k\beta\sigma_{max}^3%s.",
)
def lemma3_first(m: Any, **point: Any) -> tuple[Any, ...]:
    return _lemma3(m, **point)["first"]


@_lemma3_part("second", "printed", r"$\|w(t+k)-w(t)\|\le\eta\sigma_{max}%s.")
def lemma3_second(m: Any, **point: Any) -> tuple[Any, ...]:
    return _lemma3(m, **point)["second"]


@_lemma3_part(
    "third",
    "printed",
    r"$\|\nabla L(w(t+k))-\nabla L(w(t))\|\le\eta\beta\sigma_{max}^2%s.",
    fault="It has σmax² for σmax³, so it fails once the data is scaled up.",
)
def lemma3_third_printed(m: Any, **point: Any) -> tuple[Any, ...]:
    return _lemma3(m, **point)["third printed"]


@_lemma3_part("third", "corrected", r"$\|\nabla L(w(t+k))-\nabla L(w(t))\|\le\eta\beta\sigma_{max}^3%s.")
def lemma3_third(m: Any, **point: Any) -> tuple[Any, ...]:
    return _lemma3(m, **point)["third"]


def lemma4_term(m: Any, k: int, k_epsilon: Any) -> tuple[Any, ...]:
    """The largest sequence allowed is δk = θ(1 + ε)^k. Both sides scale with θ, so θ = 1."""
    return (1 + k_epsilon / k) ** k, bounds.lemma4_term(k, 1, k_epsilon / k) if k_epsilon != 1 else m.inf


def lemma4_sum(m: Any, k: int, k_epsilon: Any) -> tuple[Any, ...]:
    total = m.fsum((1 + k_epsilon / k) ** u for u in range(k))
    return total, bounds.lemma4_sum(k, 1, k_epsilon / k) if k_epsilon != 1 else m.inf


_LEMMA4: tuple[tuple[Reading, float, str], ...] = (
    ("printed", 10, r"Any $\epsilon>0$."),
    ("corrected", 0.999, r"$0<k\epsilon<1$."),
)
for _part, _sides, _conclusion in (
    ("term", lemma4_term, r"\delta_k\le\theta/(1-k\epsilon)"),
    ("sum", lemma4_sum, r"\sum_{u<k}\delta_u\le k\theta/(1-k\epsilon)"),
):
    for _reading, _highest, _assumptions in _LEMMA4:
        _if = r" and $k\epsilon<1$" if _reading == "corrected" else ""
        _statement = rf"If $\delta_k\le\theta+\epsilon\sum_{{u<k}}\delta_u${_if}, then ${_conclusion}$."
        _fault = "" if _if else "It lacks the condition kε < 1, without which its right side is negative."
        _domain = {"k": Range(1, 200, "whole_log"), "k_epsilon": Range(1e-3, _highest)}
        stated(f"separable.lemma4.{_part}", _reading, _statement, _assumptions, inequality, _domain, fault=_fault)(
            _sides
        )
