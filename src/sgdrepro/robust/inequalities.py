"""The paper's deterministic statements, each as a function of an mpmath context `m`, and the claim that checks it.

The outlier is b with probability η. Both sides are linear in the outliers' law, so mixtures add no worse case.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import mpmath
import numpy as np
from scipy.integrate import quad

from sgdrepro.ledger.claim import Claims
from sgdrepro.ledger.search import Range, hypot, identity, inequality, searched
from sgdrepro.robust import bounds
from sgdrepro.robust.landscape import Landscape
from sgdrepro.robust.outliers import Outliers

CLAIMS = Claims()
KINDS = ("robust_landscape",)
MODEL = "A.1–A.4: centred Gaussian features and noise, and outliers independent of both."
LAW = {"sigma": Range(1e-2, 1e2), "eta": Range(0, 0.999999, "near_one"), "b": Range(1e-3, 1e3)}
MILD_LAW = {"sigma": Range(0.1, 10), "eta": Range(0, 0.95, "linear"), "b": Range(1e-2, 1e3)}
stated = partial(searched, CLAIMS, KINDS)


@dataclass(frozen=True)
class _AsPrinted:
    """Lemmas 1 and 2 term by term, for mpmath: a second opinion on `Landscape`."""

    m: Any
    sigma: Any
    eta: Any
    b: Any

    def mean(self, term: Any, z: Any) -> Any:
        s = self.m.sqrt(self.sigma**2 + z**2)
        return sum(p * term(b, s, self.m.exp(-(b**2) / (2 * s**2))) for p, b in ((1 - self.eta, 0), (self.eta, self.b)))

    @property
    def kappa(self) -> Any:
        return self.mean(lambda b, s, hit: hit, 0)

    def value(self, z: Any) -> Any:
        m = self.m
        return self.mean(lambda b, s, hit: m.sqrt(2 / m.pi) * s * hit + b * m.erf(b / (m.sqrt(2) * s)), z)

    def excess(self, z: Any) -> Any:
        return self.value(z) - self.value(0)

    def alpha(self, z: Any) -> Any:
        return self.m.sqrt(2 / self.m.pi) * self.mean(lambda b, s, hit: hit / s, z)


def _landscape(m: Any, sigma: Any, eta: Any, b: Any) -> Any:
    """The search tests the code that the figures use."""
    return Landscape(sigma, Outliers.of(eta, b)) if m is mpmath.fp else _AsPrinted(m, sigma, eta, b)


def _gaussian_integral(m: Any, of: Any, edges: list[Any]) -> Any:
    """∫ of(u) φ(u) du, over intervals on which it is smooth."""

    def integrand(u: Any) -> Any:
        return of(u) * m.exp(-u * u / 2)

    total = quad(integrand, edges[0], edges[-1], points=edges[1:-1])[0] if m is mpmath.fp else m.quad(integrand, edges)
    return total / m.sqrt(2 * m.pi)


def _curvature(m: Any, f: Any, z: Any, angle: Any) -> Any:
    """f's second difference at δ = (z, 0), with H = I, along the direction at `angle` to δ."""
    h = m.eps**0.25 * hypot(m, f.sigma, z)
    along = [f.excess(hypot(m, z + t * m.cos(angle), t * m.sin(angle))) for t in (-h, 0, h)]
    return (along[0] - 2 * along[1] + along[2]) / h**2


@stated(
    "robust.lemma1", "printed",
    r"With $s^2=\sigma^2+\|\theta-\theta^*\|_H^2$, the expected ℓ1 loss is "
    r"$f(\theta)=E_b[\sqrt{2/\pi}\,s\,e^{-b^2/2s^2}+b\,\mathrm{erf}(b/\sqrt{2}s)]$.",
    MODEL, identity, MILD_LAW | {"z": Range(1e-2, 1e2)},
)  # fmt: skip
def lemma1(m: Any, sigma: Any, eta: Any, b: Any, z: Any) -> tuple[Any, ...]:
    s = hypot(m, sigma, z)

    def by_quadrature(b: Any) -> Any:
        return _gaussian_integral(m, lambda u: abs(b + s * u), [-12, max(-b / s, -11), 0, 12])

    truth = (1 - eta) * by_quadrature(0) + eta * by_quadrature(b)
    return _landscape(m, sigma, eta, b).value(z), truth, truth


@stated(
    "robust.lemma2", "printed",
    r"The gradient is $f'(\theta)=\alpha(z)H(\theta-\theta^*)$, with $z=\|\theta-\theta^*\|_H$ and "
    r"$\alpha(z)=\sqrt{2/\pi}\,E_b[e^{-b^2/2s^2}]/s$.",
    MODEL, identity, MILD_LAW | {"z": Range(1e-2, 1e2)},
)  # fmt: skip
def lemma2(m: Any, sigma: Any, eta: Any, b: Any, z: Any) -> tuple[Any, ...]:
    f, h = _landscape(m, sigma, eta, b), z * m.eps ** (1 / 3)
    slope = (f.excess(z + h) - f.excess(z - h)) / (2 * h)
    return f.alpha(z) * z, slope, slope


@stated(
    "robust.lemma3", "printed",
    r"At the optimum, $f''(\theta^*)=\sqrt{2/\pi}\,(1-\tilde\eta)H/\sigma$.", MODEL, identity, MILD_LAW,
)  # fmt: skip
def lemma3(m: Any, sigma: Any, eta: Any, b: Any) -> tuple[Any, ...]:
    f = _landscape(m, sigma, eta, b)
    return m.sqrt(2 / m.pi) * f.kappa / sigma, _curvature(m, f, 0, 0), 1 / sigma


_HESSIAN = (
    r"With $\delta=\theta-\theta^*$, "
    r"$f''(\theta)=\sqrt{2/\pi}\,E_b[e^{-b^2/2s^2}(H/s-(1-b^2/%ss^2)H\delta\delta^\top H/s^3)]$."
)
_HESSIAN_DOMAIN = MILD_LAW | {"z": Range(1e-2, 1e2), "angle": Range(0, 1.6, "linear")}


@stated(
    "robust.hessian",
    "printed",
    _HESSIAN % "2",
    MODEL,
    identity,
    _HESSIAN_DOMAIN,
    fault="The Hessian has a stray factor ½. It is right at the optimum, where the paper uses it.",
)
def hessian_printed(m: Any, **point: Any) -> tuple[Any, ...]:
    return hessian(m, **point, printed=True)


@stated("robust.hessian", "corrected", _HESSIAN % "", MODEL, identity, _HESSIAN_DOMAIN)
def hessian(m: Any, sigma: Any, eta: Any, b: Any, z: Any, angle: Any, printed: bool = False) -> tuple[Any, ...]:
    f, v = _landscape(m, sigma, eta, b), np.array([m.cos(angle), m.sin(angle)])
    if m is mpmath.fp:
        formula = v @ f.hessian(np.array([z, 0]), np.eye(2), printed=printed) @ v
    else:
        half = 2 if printed else 1
        inside = f.mean(lambda b, s, hit: hit * (1 / s - (1 - b**2 / (half * s**2)) * (z * v[0]) ** 2 / s**3), z)
        formula = m.sqrt(2 / m.pi) * inside
    return formula, _curvature(m, f, z, angle), 1 / hypot(m, sigma, z)


@stated(
    "robust.lemma11.far", "printed",
    r"Where $z\ge\sigma$: $z^2\le 10\,(f(\theta)-f(\theta^*))^2/(1-\tilde\eta)^2$.",
    MODEL, inequality, LAW | {"z_over_sigma": Range(1, 1e4)},
)  # fmt: skip
def lemma11_far(m: Any, sigma: Any, eta: Any, b: Any, z_over_sigma: Any) -> tuple[Any, ...]:
    f, z = _landscape(m, sigma, eta, b), z_over_sigma * sigma
    return z**2, 10 / f.kappa**2 * f.excess(z) ** 2


@stated(
    "robust.lemma11.near", "printed",
    r"Where $z\le\sigma$: $z^2\le 4\sigma\,(f(\theta)-f(\theta^*))/(1-\tilde\eta)$.",
    MODEL, inequality, LAW | {"z_over_sigma": Range(1e-4, 1)},
)  # fmt: skip
def lemma11_near(m: Any, sigma: Any, eta: Any, b: Any, z_over_sigma: Any) -> tuple[Any, ...]:
    f, z = _landscape(m, sigma, eta, b), z_over_sigma * sigma
    return z**2, 4 * sigma / f.kappa * f.excess(z)


_LEMMA13 = r"For every real $z$: $|\alpha(z)-\alpha(0)|\le 20\ln(2/(1-\eta))\,\alpha(z)\,%s/\sigma$."
_LEMMA13_DOMAIN = LAW | {"z": Range(1e-3, 1e4, "signed")}


@stated(
    "robust.lemma13",
    "printed",
    _LEMMA13 % "z",
    MODEL,
    inequality,
    _LEMMA13_DOMAIN,
    fault="It is stated for all real z, and its right side is negative for z < 0.",
)
def lemma13_printed(m: Any, sigma: Any, eta: Any, b: Any, z: Any) -> tuple[Any, ...]:
    f = _landscape(m, sigma, eta, b)
    return abs(f.alpha(z) - f.alpha(0)), 20 * m.log(2 / (1 - eta)) * z / sigma * f.alpha(z)


@stated("robust.lemma13", "corrected", _LEMMA13 % "|z|", MODEL, inequality, _LEMMA13_DOMAIN)
def lemma13(m: Any, **point: Any) -> tuple[Any, ...]:
    left, right = lemma13_printed(m, **point)
    return left, abs(right)


THEOREM16_DOMAIN = {
    "sigma": Range(1e-3, 1e30),
    "distance_over_sigma": Range(1e-8, 1e2),
    "step_over_sigma": Range(1e-10, 1e2),
    "n": Range(1, 1e16),
}


@stated(
    "robust.theorem16.explicit", "printed",
    r"$E\|\bar\theta_n-\theta^*\|_H^2$ is at most the five-term bound that ends the proof, with $2\sigma a_1(n)$ and "
    r"$2\sigma a_2(n)$ in its higher-order terms.",
    MODEL, inequality, THEOREM16_DOMAIN,
    fault="Two higher-order terms have σ for σ², so the explicit bound fails in large enough units.",
    argument=r"The left side of the witness is a lower bound on the error, for $d=1$, $H=1$ and no outliers. The mean "
    r"iterate moves by at most $\gamma_k\,\alpha(0)\,E|\delta_{k-1}|$ a step, Lemma 8 bounds $E|\delta_{k-1}|$, and "
    r"the error is at least the squared bias. The printed terms have the wrong units, so a large $\sigma$ breaks them.",
)  # fmt: skip
def theorem16_printed(m: Any, **point: Any) -> tuple[Any, ...]:
    return theorem16(m, **point, printed=True)


def theorem16(
    m: Any, sigma: Any, distance_over_sigma: Any, step_over_sigma: Any, n: Any, printed: bool = False
) -> tuple[Any, ...]:
    """A lower bound on the error, and the explicit upper bound."""
    delta0, gamma0, n = sigma * distance_over_sigma, sigma * step_over_sigma, m.mpf(int(n))
    c = bounds.Constants(1, sigma, 0, 1, 1, 1, gamma0, delta0, delta0, m)
    travel = 2 * gamma0 * m.sqrt(n) * m.sqrt(2 / m.pi) / sigma * m.sqrt(bounds.lemma8_second_moment(n, c))
    return max(delta0 - travel, 0) ** 2, bounds.theorem16(n, c, printed=printed)


_RECURSION = (
    r"One step changes $E\|\delta\|_{H^{-1}}^2$ by $\gamma^2 d-%s\gamma\langle\delta,f'(\theta)\rangle_{H^{-1}}$."
)
_RECURSION_DOMAIN = {"delta": Range(0.1, 3), "gamma": Range(0.01, 3)}


@stated(
    "robust.remark.recursion",
    "printed",
    _RECURSION % "",
    MODEL,
    identity,
    _RECURSION_DOMAIN,
    fault="The cross term lacks its factor 2. The bound drawn from it stands.",
)
def recursion_printed(m: Any, **point: Any) -> tuple[Any, ...]:
    return recursion(m, **point, factor=1)


@stated("robust.remark.recursion", "corrected", _RECURSION % "2", MODEL, identity, _RECURSION_DOMAIN)
def recursion(m: Any, delta: Any, gamma: Any, factor: int = 2) -> tuple[Any, ...]:
    """E δ1² for d = H = σ = 1 and no outliers, where the residual is positive with probability Φ(−xδ)."""

    def after_step(x: Any) -> Any:
        return sum((delta + sign * gamma * x) ** 2 * m.ncdf(-sign * x * delta) for sign in (1, -1))

    truth = 2 * _gaussian_integral(m, after_step, [0, 3, 12])
    return delta**2 + gamma**2 - factor * gamma * _landscape(m, 1, 0, 1).alpha(delta) * delta**2, truth, truth


@stated(
    "robust.lemma17", "printed", r"$u/(\eta+(1-\eta)e^u)\le 9\ln(2/(1-\eta))$.", r"$0\le\eta<1$ and $u\ge0$.",
    inequality, {"eta": Range(0, 1 - 1e-12, "near_one"), "u": Range(1e-3, 200)},
)  # fmt: skip
def lemma17(m: Any, eta: Any, u: Any) -> tuple[Any, ...]:
    return u / (eta + (1 - eta) * m.exp(u)), 9 * m.log(2 / (1 - eta))


@stated(
    "robust.lemma18", "printed",
    r"$e^{-x^2}/5\le(\sqrt2-1)e^{-x^2}/\sqrt\pi\le "
    r"x(\mathrm{erf}(x/\sqrt2)-\mathrm{erf}(x))+\sqrt{2/\pi}\,e^{-x^2/2}-e^{-x^2}/\sqrt\pi$.",
    r"$x\ge0$.", inequality, {"x": Range(0, 10, "linear")},
)  # fmt: skip
def lemma18(m: Any, x: Any) -> tuple[Any, ...]:
    """Term for term, this is Lemma 19 at σ̃ = 1."""
    return lemma19(m, x, 1)


@stated(
    "robust.lemma19", "printed",
    r"With $g(s)=b\,\mathrm{erf}(b/\sqrt{1+s^2})+\sqrt{(1+s^2)/\pi}\,e^{-b^2/(1+s^2)}$: "
    r"$s^2e^{-b^2}/5\le(\sqrt2-1)s^2e^{-b^2}/\sqrt\pi\le g(s)-g(0)$.",
    r"Any real $b$, and $0\le s\le1$.", inequality, {"b": Range(-10, 10, "linear"), "s": Range(1e-3, 1)},
)  # fmt: skip
def lemma19(m: Any, b: Any, s: Any) -> tuple[Any, ...]:
    def g(s: Any) -> Any:  # less |b|, which would swamp the difference
        root = m.sqrt(1 + s**2)
        return root / m.sqrt(m.pi) * m.exp(-(b**2) / root**2) - abs(b) * m.erfc(abs(b) / root)

    middle = (m.sqrt(2) - 1) / m.sqrt(m.pi) * s**2 * m.exp(-(b**2))
    return max((s**2 * m.exp(-(b**2)) / 5, middle), (middle, g(s) - g(0)), key=lambda pair: pair[0] / pair[1])


@stated(
    "robust.lemma20", "printed", r"$\frac1n\sum_{t=2}^{n-1}(n/t)^2((1-t/n)^{-1/2}-1)\le3\ln(en)$.",
    r"A whole number $n$.", inequality, {"n": Range(3, 20_000, "whole_log")},
)  # fmt: skip
def lemma20(m: Any, n: int) -> tuple[Any, ...]:
    x = np.arange(2, n, dtype=float if m is mpmath.fp else object) / m.mpf(n)
    return (((1 - x) ** -0.5 - 1) / x**2).sum() / n, 3 * m.log(m.e * n)
