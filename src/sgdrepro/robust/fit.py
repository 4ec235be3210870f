"""The tuning-free ℓ1 fit, from rows to coefficients with standard errors. It does not need scikit-learn."""

from dataclasses import dataclass

import numpy as np

from sgdrepro.robust import restarts
from sgdrepro.robust.design import Design
from sgdrepro.robust.inference import Uncertainty
from sgdrepro.robust.scaling import Scaling


@dataclass(frozen=True, eq=False)
class Fit:
    solution: restarts.Solution
    estimates: np.ndarray  # the coefficients, then the intercept
    uncertainty: Uncertainty

    @classmethod
    def of(
        cls,
        design: Design,
        whitening: Scaling,
        rng: np.random.Generator,
    ) -> "Fit":
        start = restarts.pilot(design, whitening.intercept, rng)
        solution = restarts.refine(design, start, rng)
        uncertainty = Uncertainty.of(design, whitening, solution.scale, solution.converged)
        return cls(solution, np.append(*whitening.restore(solution.theta)), uncertainty)

    @classmethod
    def in_memory(cls, X: np.ndarray, y: np.ndarray, intercept: bool, rng: np.random.Generator) -> "Fit":
        whitening = Scaling.of([X], intercept)
        return cls.of(Design.of(X, y, whitening), whitening, rng)
