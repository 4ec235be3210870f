"""What is reported about a robust fit to a user's rows. It holds sums over them, and never a row."""

from typing import Any

import numpy as np

from sgdrepro.robust import restarts, sgd
from sgdrepro.robust.design import Design
from sgdrepro.robust.fit import Fit
from sgdrepro.robust.scaling import Scaling
from sgdrepro.sampling import log_checkpoints

FAR = 5  # scales: six standard deviations, if the noise is Gaussian and there is no outlier
_SAMPLE_ROWS = 50_000


def describe(fit: Fit, design: Design, whitening: Scaling) -> dict[str, Any]:
    """Arrays over the coefficients end with the intercept. `sizes` and the counts beyond them are of residuals."""
    solution = fit.solution
    unit = solution.scale or 1e-9 * (float(np.abs(solution.theta).max()) or solution.unit or 1)
    sizes = FAR * unit * 10 ** (np.arange(-30, 91) / 10)
    counts, moment = np.zeros((2, len(sizes) + 1)), np.zeros(design.d)
    for Z, y in design.blocks():
        residuals = y - Z @ solution.theta
        for side, sign in enumerate((1, -1)):
            counts[side] += np.bincount(np.searchsorted(sizes, sign * residuals), minlength=len(sizes) + 1)
        moment += y @ Z / design.n
    above, below = design.n - counts.cumsum(axis=1)[:, :-1]
    far = np.searchsorted(sizes, FAR * unit)
    return {
        "rows": design.n,
        "has_intercept": whitening.intercept,
        "estimates": fit.estimates,
        "stderr": fit.uncertainty.stderr,
        "intervals": fit.uncertainty.intervals(fit.estimates, 0.95),
        "caveat": fit.uncertainty.caveat,
        "least_squares": np.append(*whitening.restore(moment)),  # H = I
        "spread": whitening.spread,
        "converged": bool(solution.converged),
        "steps": solution.steps,
        "loss": solution.loss,
        "scale": solution.scale,
        "sizes": sizes,
        "above": above / design.n,
        "below": below / design.n,
        "far_above": int(above[far]),
        "far_below": int(below[far]),
    }


def approach(fit: Fit, design: Design, intercept: bool, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The paper's plain recursion on a sample: how far its average and last iterate are from the fit, in H's norm."""
    Z, y = next(iter(design.sample(_SAMPLE_ROWS, rng).blocks()))
    start = np.zeros(design.d)
    start[-1] = np.median(y) * intercept
    step0 = (np.linalg.norm(fit.solution.theta - start) + fit.solution.scale) / np.sqrt(design.d)
    order = np.concatenate([rng.permutation(len(y)) for _ in range(-(-restarts.run_length(design.d) // len(y)))])
    n = log_checkpoints(len(order))
    _, trace = sgd.advance(sgd.State.at(start), [sgd.Method(step0)], Z, y, order=order, checkpoints=n)
    mean, last = (((path[:, 0] - fit.solution.theta) ** 2).sum(axis=1) for path in (trace.mean, trace.last))
    return {"n": n, "mean": mean, "last": last}


def intercept_warning(report: dict[str, Any]) -> str:
    """Whether far rows on one side have moved the intercept by more than its standard error."""
    surplus = report["far_above"] - report["far_below"]
    if not report["has_intercept"] or abs(surplus) <= np.sqrt(report["rows"]):
        return ""
    side, way = ("above", "up") if surplus > 0 else ("below", "down")
    return (
        f"The far rows lie mostly {side} the fit, which pulls the intercept {way}. Its interval is for the "
        "median of all rows, not of the clean ones. If most rows are outliers, the intercept is theirs."
    )
