"""The paper's claims about expectations, rates and its figure. `inequalities` has the deterministic ones."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sgdrepro.ledger.claim import Claims, Finding, NoEvidence, Reading, Trial
from sgdrepro.ledger.intervals import Interval, error_rate, log_slope, mean_interval
from sgdrepro.ledger.rules import Comparison, Sides, agrees_with_published, bounded_expectation, within
from sgdrepro.ledger.search import inequality
from sgdrepro.robust import inequalities
from sgdrepro.robust.model import Model
from sgdrepro.robust.sides import both_sides

Tree = dict[str, Any]
CLAIMS = Claims(inequalities.CLAIMS)
SGD = inequalities.MODEL + r" One pass, with $\gamma_n=\gamma_0/\sqrt n$."


def _expectation(bound: str, result: Tree, _: np.random.Generator) -> Trial:
    cases = result["cases"]
    alpha = error_rate(3 * sum(len(case["moments"]["n"]) for case in cases.values()))  # up to three means a point
    return bounded_expectation(
        {
            name: Sides(case["moments"]["n"], *both_sides(case["settings"], case["moments"], alpha)[bound])
            for name, case in cases.items()
        }
    )


_INNER = r"\frac1n\sum_{k<n}\langle f'(\theta_k),\delta_k\rangle"
_GRADIENT = r"E\|\frac1n\sum_{k<n}f'(\theta_k)\|_{H^{-1}}^2"
_EXPECTATIONS = {
    "lemma8.second": r"With $\delta_n=\theta_n-\theta^*$: $E\|\delta_n\|^2\le\|\delta_0\|^2+\gamma_0^2R^2\ln(en)$.",
    "lemma8.fourth": r"$E\|\delta_n\|^4\le(\|\delta_0\|^2+4\gamma_0^2R^2\ln(en))^2$.",
    "lemma9.convexity": rf"$Ef(\bar\theta_n)-f(\theta^*)\le E{_INNER}$.",
    "lemma9.first": rf"$E{_INNER}\le[\|\delta_0\|^2/\gamma_0+2\gamma_0R^2\ln(en)]/\sqrt n$.",
    "lemma9.squared_convexity": rf"$E(f(\bar\theta_n)-f(\theta^*))^2\le E({_INNER})^2$.",
    "lemma9.second": rf"$E({_INNER})^2\le\ln(en)[\|\delta_0\|^2/\gamma_0+6\gamma_0R^2\ln(en)]^2/n$.",
    "lemma10.first": r"$Ef(\theta_n)-f(\theta^*)\le\ln(en)[3\|\delta_0\|^2/\gamma_0+4\gamma_0R^2\ln(en)]/\sqrt n$.",
    "lemma10.second": r"$E(f(\theta_n)-f(\theta^*))^2\le"
    r"8\ln^2(en)[4\|\delta_0\|^2/\gamma_0+20\gamma_0R^2\ln(en)]^2/n$.",
    "lemma12.any_law": r"With $\kappa=1-\tilde\eta$ and $\Delta=f(\theta)-f(\theta^*)$, for a random $\theta$: "
    r"$E\|\delta\|_H^2\le4\sigma E\Delta/\kappa+10E\Delta^2/\kappa^2$.",
    "lemma12.iterates": r"$E\|\delta_n\|_H^2$ is at most $4\sigma/\kappa$ times Lemma 10's first bound, plus "
    r"$10/\kappa^2$ times its second.",
    "lemma14": rf"$E\|\bar\delta_n\|_H^2\le\frac{{2\sigma^2}}{{\kappa^2}}{_GRADIENT}"
    rf"+\frac{{800}}{{\kappa^2}}\ln^2(2/(1-\eta))\,E({_INNER})^2$.",
    "lemma15": rf"${_GRADIENT}$ is at most $16d/n$, plus three terms in the iterates' distances "
    r"$E\|\delta_k\|_{H^{-1}}^2$.",
    "remark.bound": rf"${_GRADIENT}\le16\|\delta_0\|_{{H^{{-1}}}}^2/(n\gamma_0^2)+32d\ln(en)/n$.",
}
for _bound, _statement in _EXPECTATIONS.items():
    CLAIMS.declare(f"robust.{_bound}", "printed", _statement, SGD, ("robust_bounds",))(partial(_expectation, _bound))


@CLAIMS.declare(
    "robust.theorem16.explicit",
    "corrected",
    r"$E\|\bar\theta_n-\theta^*\|_H^2$ is at most the five-term bound that ends the proof, with $2\sigma^2a_1(n)$ and "
    r"$2\sigma^2a_2(n)$ in its higher-order terms.",
    SGD,
    ("robust_bounds",),
)
def _theorem16(result: Tree, rng: np.random.Generator) -> Trial:
    """It must also survive the search that refutes the printed form."""
    search = inequality(inequalities.theorem16, inequalities.THEOREM16_DOMAIN, rng)
    return _expectation("theorem16.explicit", result, rng) if search.finding.outcome == "pass" else search


SWEEPS = ("robust_scaling", "robust_sweep")
SETTLED = (
    SGD + r" The run has settled: $\sqrt{2/\pi}\,\kappa\gamma_0\mu\sqrt n/\sigma\ge20$ and "
    r"$\gamma_0R^2/(\sigma\kappa\sqrt n)\le0.02$, with at least 100 replications."
)


def _settled(result: Tree, measure: Callable[[Tree, np.ndarray, np.ndarray, float], Interval]) -> Callable[[str], Tree]:
    """`measure` of the averaged (`error`) or the `last` iterate, for each settled single pass of ℓ1 SGD."""
    runs, candidates = {}, 0
    for name, case in result["cases"].items():
        setup, model, kappa = case["settings"], Model.of(case["settings"]), 1 - case["effective_eta"]
        for label, curves in case["methods"].items():
            method = curves["settings"]
            plain = method["algorithm"] == "l1" and not (method["constant_step"] or method["oracle"])
            if not (plain and case["meets_assumptions"] and setup["passes"] == 1):
                continue
            candidates += 1
            root = kappa * np.sqrt(setup["n"])
            relaxed = np.sqrt(2 / np.pi) * root * method["step0"] / model.trace * min(model.eigenvalues) / model.sigma
            if relaxed >= 20 and method["step0"] / (model.sigma * root) <= 0.02 and setup["replications"] >= 100:
                runs[f"{name} {label}"] = case, curves
    if not runs:
        raise NoEvidence("No single pass of ℓ1 SGD was long enough, and replicated enough.", too_little=candidates > 0)
    alpha = error_rate(len(runs))
    return lambda iterate: {key: measure(case, c["n"], c[iterate], alpha) for key, (case, c) in runs.items()}


def _last_decade_slope(_: Tree, n: np.ndarray, errors: np.ndarray, alpha: float) -> Interval:
    window = n >= n[-1] / 10
    return log_slope(n[window], errors[:, window], alpha)


@CLAIMS.declare(
    "robust.theorem16.rate",
    "printed",
    r"The averaged iterate's error $E\|\bar\theta_n-\theta^*\|_H^2$ falls like $1/n$, for any $\eta<1$.",
    SETTLED,
    SWEEPS,
    limit=True,
)
def _rate(result: Tree, _: np.random.Generator) -> Trial:
    slopes = _settled(result, _last_decade_slope)
    judge = partial(within, low=-1.25, high=-0.75, quantity="The log-log slope over the last decade")
    return Trial(judge(slopes("error")), judge(slopes("last")), "no averaging")


@CLAIMS.declare(
    "robust.last_iterate", "ours", r"Without averaging, the error falls like $1/\sqrt n$.", SETTLED, SWEEPS, limit=True
)
def _last_iterate(result: Tree, _: np.random.Generator) -> Trial:
    slopes = _settled(result, _last_decade_slope)
    judge = partial(within, low=-0.7, high=-0.3, quantity="The log-log slope over the last decade")
    return Trial(judge(slopes("last")), judge(slopes("error")), "the averaged iterate")


@CLAIMS.declare(
    "robust.sharp_limit",
    "ours",
    r"$nE\|\bar\theta_n-\theta^*\|_H^2\to\pi\sigma^2d/(2(1-\tilde\eta)^2)$.",
    SETTLED,
    SWEEPS,
    limit=True,
)
def _sharp_limit(result: Tree, _: np.random.Generator) -> Trial:
    ratios = _settled(
        result, lambda case, n, errors, alpha: mean_interval(n[-1] * errors[:, -1] / case["sharp_limit"], alpha)
    )
    judge = partial(within, low=3 / 4, high=4 / 3, quantity="n · error over the limit")
    return Trial(judge(ratios("error")), judge(ratios("last")), "no averaging")


_FIGURE1 = {"d": 50, "sigma": 1, "outliers": "paper", "distance": "random", "replications": 5}
_RECONSTRUCTED = ("adacrr_fc", "adacrr_gd")  # no evidence on the authors' implementation


def _at_published_size(cases: list[Tree], **settings: Any) -> None:
    wanted = _FIGURE1 | settings
    differing = {key for case in cases for key in wanted if case["settings"][key] != wanted[key]}
    differing -= {"replications"} if all(case["settings"]["replications"] >= 5 for case in cases) else set()
    if differing or not all(case["meets_assumptions"] for case in cases):
        raise NoEvidence(
            f"The run differs from the paper's in {', '.join(sorted(differing)) or 'its model'}.", too_little=True
        )


def _convergence(panel: str, covariance: str, result: Tree, _: np.random.Generator) -> Trial:
    if panel not in result["cases"] or not {"l1", "l2"} <= set(result["cases"][panel]["methods"]):
        raise NoEvidence(f"The experiment has no panel {panel} with the methods l1 and l2.")
    case, theirs = result["cases"][panel], result["published"][panel]
    _at_published_size([case], n=10**6, eta=0.6, passes=5, covariance=covariance)
    ours: dict[str, tuple[np.ndarray, np.ndarray]] = {name: (c["n"], c["error"]) for name, c in case["methods"].items()}
    compared = [name for name in ours if name in theirs and name not in _RECONSTRUCTED]
    return Trial(
        agrees_with_published({name: Comparison.of(*ours[name], theirs[name], 1e3) for name in compared}, fitted=True),
        agrees_with_published({"l2": Comparison.of(*ours["l2"], theirs["l1"], 1e3)}, fitted=True),
        "ℓ2 under the same outliers, against the published ℓ1 curve",
    )


for _panel, _covariance, _words in (("ill_conditioned", "harmonic", "left"), ("identity", "identity", "middle")):
    CLAIMS.declare(
        f"robust.figure1.{_panel}",
        "printed",
        f"Figure 1, {_words}: with 60% outliers, averaged SGD on the ℓ1, Huber and ℓ2 losses, and the oracle, give the "
        "published curves from 1,000 iterations on.",
        "The paper's stated settings, and our inferred steps and Huber threshold.",
        ("robust_convergence",),
    )(partial(_convergence, _panel, _covariance))


def _breakdown_curves(result: Tree) -> tuple[dict[str, tuple[np.ndarray, np.ndarray]], Tree]:
    """Ours and the authors', by method: η, then the errors of our replications, or theirs."""
    cases = [case for case in result["cases"].values() if case["settings"]["group"] == "breakdown"]
    theirs = result["published"]["breakdown"]
    _at_published_size(cases, n=25_000, passes=10)
    etas = [case["settings"]["eta"] for case in cases]
    if etas != theirs["l1"][0].tolist() or not {"l1", "l2"} <= set(cases[0]["methods"]):
        raise NoEvidence("The run lacks the paper's values of η, or the methods l1 and l2.", too_little=True)
    names = [name for name in cases[0]["methods"] if name in theirs and name not in _RECONSTRUCTED]
    return {
        name: (np.array(etas), np.array([c["methods"][name]["error"][:, -1] for c in cases]).T) for name in names
    }, theirs


def _breakdown_claim(part: str, reading: Reading, statement: str, **options: str) -> Any:
    assumptions = "Appendix E's settings, with hyperparameters from our grid search."
    return CLAIMS.declare(f"robust.figure1.{part}", reading, statement, assumptions, ("robust_breakdown",), **options)


@_breakdown_claim(
    "breakdown",
    "printed",
    r"Figure 1, right: at $n=25000$ and $d=50$ the methods reach the published errors.",
    fault="The published errors are out of reach at the stated settings: some beat least squares on the clean rows.",
)
def _breakdown(result: Tree, _: np.random.Generator) -> Trial:
    ours, theirs = _breakdown_curves(result)
    finding = agrees_with_published({name: Comparison.of(*ours[name], theirs[name]) for name in ours}, fitted=False)
    floor = np.array([case["floor"] for case in result["cases"].values() if case["settings"]["group"] == "breakdown"])
    below = max((floor / theirs[name][1]).max() for name in ours)
    note = f" Published errors lie up to {below:.1f} times below that of least squares on the clean rows alone."
    return Trial(
        replace(finding, summary=finding.summary + note * int(below > 1)),
        agrees_with_published({"l2": Comparison.of(*ours["l2"], theirs["l1"])}, fitted=False),
        "ℓ2 under the same outliers, against the published ℓ1 curve",
    )


@_breakdown_claim(
    "breakdown_order",
    "ours",
    "Where Figure 1, right, puts one method ten times below another, our runs order them alike.",
)
def _breakdown_order(result: Tree, _: np.random.Generator) -> Trial:
    ours, theirs = _breakdown_curves(result)

    def judge(curves: Tree) -> Finding:
        means = {name: errors.mean(axis=0) for name, (_, errors) in curves.items()}
        pairs = itertools.permutations(curves, 2)
        same = np.concatenate([(means[a] < means[b])[10 * theirs[a][1] < theirs[b][1]] for a, b in pairs])
        return within(
            {f"{len(same)} pairs": Interval.exact(same.mean())}, 0.9, 1, "The share of pairs in the same order"
        )

    return Trial(judge(ours), judge(ours | {"l1": ours["l2"], "l2": ours["l1"]}), "ℓ1 and ℓ2 exchanged")
