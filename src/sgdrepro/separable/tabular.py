"""SGD on a user's rows: the points, a step that needs no tuning, and a summary that gives no row away."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sgdrepro.separable.geometry import Geometry
from sgdrepro.separable.losses import LOSSES
from sgdrepro.separable.margin import fold
from sgdrepro.separable.runs import Run, trajectories
from sgdrepro.separable.summary import summarise


class TableGeometry(Geometry):
    """Measures one vector at a time: the margins of a long table at every checkpoint would fill the memory."""

    def measure(self, w: np.ndarray, loss: str = "logistic") -> dict[str, np.ndarray]:
        if w.ndim == 1:
            return super().measure(w, loss)
        parts = [self.measure(part, loss) for part in w]
        return {key: np.array([part[key] for part in parts]) for key in parts[0]}


def points_of(X: np.ndarray, y: np.ndarray, *, intercept: bool, standardize: bool) -> np.ndarray:
    """Folded points. Without an intercept, standardising only scales: centring would add one."""
    if standardize:
        X = (X - X.mean(axis=0)) * (np.ptp(X, axis=0) > 0) if intercept else X
        spread = np.sqrt(np.mean(X**2, axis=0))
        X = X / np.where(spread > 0, spread, 1)
    return fold(np.column_stack([X, np.ones(len(X))]) if intercept else X, y)


def default_step(points: np.ndarray, loss: str, batch_size: int) -> float:
    """A quarter of one over a minibatch's smoothness."""
    # A minibatch's largest squared singular value is at most either of these.
    largest = batch_size * np.einsum("ij,ij->i", points, points).max()
    if batch_size > 1:
        largest = min(largest, np.linalg.norm(points, 2) ** 2)
    beta = LOSSES[loss].smoothness(batch_size * LOSSES[loss].value(0))
    return float(1 / (4 * beta * (largest or 1)))


def study(geometry: Geometry, cases: dict[str, Any], seeds: Sequence[int]) -> dict[str, Any]:
    """Each case's summary. The first iterates are multiples of single rows, so `w` is NaN in the first epoch."""
    runs = {name: Run(case, geometry) for name, case in cases.items()}
    summaries = {name: summarise(runs[name], found) for name, found in trajectories(runs, seeds).items()}
    for summary in summaries.values():
        summary["w"][:, summary["t"] < summary["K"]] = np.nan
    return summaries
