"""Standard errors from the sharp limit: θ̄n − θ* is asymptotically N(0, scale² H⁻¹/n), scale = √(π/2) σ/κ.

This needs noise and outliers that are independent of x, and residuals with a density at zero.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from sgdrepro.errors import UserError
from sgdrepro.robust.design import Design
from sgdrepro.robust.scaling import Scaling

MIN_SPARE_ROWS = 10


@dataclass(frozen=True, eq=False)
class Uncertainty:
    stderr: np.ndarray  # of the coefficients, then of the intercept; NaN where the theory gives none
    freedom: float  # Student's, since the scale is estimated too
    caveat: str  # why some or all are NaN

    @classmethod
    def of(cls, design: Design, whitening: Scaling, scale: float, converged: bool) -> "Uncertainty":
        matrix, determined = whitening.matrix, whitening.determined
        assert matrix is not None and determined is not None
        intercept = np.hypot(1, np.linalg.norm(whitening.centre @ matrix)) if whitening.intercept else np.nan
        stderr = scale / np.sqrt(design.n) * np.append(np.hypot.reduce(np.abs(matrix), axis=1), intercept)
        caveat = ""
        if not converged:
            caveat = "the fit has not converged"
        elif design.n < design.rank + MIN_SPARE_ROWS:
            caveat = f"standard errors need {MIN_SPARE_ROWS} more rows than coefficients"
        elif not scale:
            caveat = "many rows are fitted exactly, so the residuals have no density at zero"
        if caveat:
            stderr[:] = np.nan
        elif not determined.all():
            caveat = "the rows do not determine the coefficient of a constant or dependent column"
            stderr[~np.append(determined, False)] = np.nan
        # The scale rests on k residuals, so its relative variance is 1/k: that of a χ with k/2 degrees.
        return cls(stderr, design.neighbours / 2, caveat)

    def intervals(self, estimates: np.ndarray, level: float) -> np.ndarray:
        if not 0 < level < 1:
            raise UserError(f"level must lie between 0 and 1, such as 0.95, not {level!r}")
        half = stdtrit(self.freedom, (1 + level) / 2) * self.stderr
        return np.column_stack([estimates - half, estimates + half])
