"""One case's measurements, beside what the theory predicts for them."""

from typing import Any

import numpy as np
from scipy.optimize import minimize

from sgdrepro.separable.bounds import loss_limit
from sgdrepro.separable.losses import LOSSES
from sgdrepro.separable.runs import Run
from sgdrepro.separable.sgd import loss_pulls, loss_values


def summarise(run: Run, trajectory: dict[str, np.ndarray], validation: np.ndarray | None = None) -> dict[str, Any]:
    """`docs/config.md` lists the entries. Predictions are made wherever they can be computed, covered or not."""
    geometry, best, loss = run.geometry, run.geometry.solution, run.case["loss"]
    t, w = trajectory["t"], trajectory["w"]
    measured = geometry.measure(w, loss)
    # A run can also blow up and then freeze, or overflow at its last step, with no gradient overflowing.
    broken = ~np.isfinite(measured["loss"] + measured["norm"])
    first_broken = np.where(broken.any(axis=1), t[broken.argmax(axis=1)], 0)
    summary: dict[str, Any] = {
        **trajectory,
        **measured,
        "diverged_at": np.where(trajectory["diverged_at"] > 0, trajectory["diverged_at"], first_broken),
        "settings": run.case,
        "N": len(geometry.points),
        "K": run.K,
        "eta": run.eta,
        "eq4_step": run.eq4,
        "beta": run.beta,
        "sigma_max": geometry.sigma_max,
        "departures": run.departures,
        "exponential_tail": LOSSES[loss].exponential_tail,
        "initial_loss": float(geometry.measure(run.start, loss)["loss"]),
    }
    if best:
        summary |= {"margin": best.margin, "w_hat": best.w, "support": best.support}
        summary["loss_limit"] = loss_limit(run.K, run.eta, best.margin)
    else:
        summary["least_loss"] = _least_loss(geometry.points, loss)
    if asymptote := run.asymptote:
        summary["predicted"] = geometry.measure(asymptote.at(t), loss)
        summary["constants"] = asymptote.constants(geometry.points)
        summary["residual_limit"] = asymptote.residual_limit
        summary["residual"] = np.linalg.norm(w - asymptote.at(t), axis=-1)
    if validation is not None and len(validation):
        margins = w @ validation.T
        summary["validation"] = {
            "loss": loss_values(loss, margins).mean(axis=-1),
            "error": (margins <= 0).mean(axis=-1),
        }
        if best:
            limit = validation @ best.w
            summary["validation"] |= {"limit_error": (limit <= 0).mean(), "slope": np.maximum(-limit, 0).mean()}
    return summary


def _least_loss(points: np.ndarray, loss: str) -> float:
    """The minimum that SGD should reach on data that is not separable."""

    def value_and_gradient(w: np.ndarray) -> tuple[float, np.ndarray]:
        return loss_values(loss, points @ w).sum(), -loss_pulls(loss, points @ w) @ points

    return float(minimize(value_and_gradient, np.zeros(points.shape[1]), jac=True, options={"gtol": 1e-10}).fun)
