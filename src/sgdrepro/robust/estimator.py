"""Averaged SGD on the ℓ1 loss, as a scikit-learn regressor."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from sgdrepro.errors import UserError
from sgdrepro.estimating import LinearEstimator
from sgdrepro.robust import restarts, sgd
from sgdrepro.robust.design import Design
from sgdrepro.robust.inference import Uncertainty
from sgdrepro.robust.scaling import Scaling
from sgdrepro.sampling import stream


class RobustSGDRegressor(RegressorMixin, LinearEstimator):
    """Least absolute deviations by Pesme and Flammarion's averaged SGD (eq. 2).

    The slopes resist outliers in y, even a majority, if these do not depend on x. The intercept is the
    residuals' median: one-sided outliers move it, and beyond half of the rows they capture it.

    Parameters
    ----------
    step0 : float or "auto"
        γ0, in units of y. A number starts from zero; "auto" takes start and step from a fit to a sample.
    n_passes : int or "auto"
        With `step0` also "auto", restart until the fit has converged. Otherwise "auto" means 10,000 steps or
        200 a column, and one pass at least.
    shuffle : bool
        Whether `fit` shuffles each pass. `partial_fit` never does.
    standardize : bool or Scaling
        Whiten the features, or use another fit's `scaling_`. Results are in the units of X either way.
    fit_intercept : bool
    random_state : int, RandomState or None

    Attributes
    ----------
    coef_, intercept_ : the mean of θ0…θn−1 of the last run.
    last_coef_, last_intercept_ : θn.
    scaling_, step0_, n_steps_ : the scaling, the γ0 with which `partial_fit` continues, and the steps so far.
    converged_, coef_stderr_, intercept_stderr_ :
        Set by `diagnose`, and by `fit` unless it runs the bare recursion: a fixed `step0` or `n_passes`, with
        `standardize=False`. A standard error is NaN where the theory gives none; `uncertainty_.caveat` says why.
    """

    def __init__(
        self,
        step0: float | str = "auto",
        *,
        n_passes: int | str = "auto",
        shuffle: bool = True,
        standardize: bool | Scaling = True,
        fit_intercept: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.step0 = step0
        self.n_passes = n_passes
        self.shuffle = shuffle
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self._forget()
        X, y = self._checked(X, y, reset=True)
        design = self._first_design(X, y)
        self._start(design, X, shuffle=self.shuffle)
        rng = stream(self._seed(), "passes") if self.shuffle else None
        if self.step0 == self.n_passes == "auto":
            solution = restarts.refine(design, self._pilot, rng)
            # Later rows then weigh in the average as much as these.
            weight = np.array([design.n])
            state = sgd.State(solution.last[None], solution.theta[None] * design.n, weight, design.n)
            self._adopt(state, X, solution.steps)
            if self.standardize is True and self.shuffle:
                self._conclude(design, self.scaling_, solution.scale, solution.converged)
            else:  # restarts can stall on unscaled or sorted rows, and not notice
                self._diagnose(X, y)
            return self
        passes = -(-restarts.run_length(design.d) // design.n) if self.n_passes == "auto" else self.n_passes
        state = design.run(self._state, [self.step0_], int(passes), rng)
        self._adopt(state, X, state.steps)
        if self.standardize:
            self._diagnose(X, y)
        return self

    def partial_fit(self, X: Any, y: Any) -> Self:
        """One more step for each row, in order. The first call fixes the scaling and the step."""
        first = not self.__sklearn_is_fitted__()
        X, y = self._checked(X, y, reset=first)
        design = self._first_design(X, y) if first else Design.of(X, y, self.scaling_)
        if first:
            if (self.standardize is True or self.step0 == "auto") and design.n < 2 * design.d:
                warnings.warn(
                    f"the first chunk sets the scaling and the step, and has only {design.n} rows. "
                    "Start with a larger one, or give step0 and standardize.",
                    ConvergenceWarning,
                    stacklevel=2,
                )
            self._start(design, X, shuffle=False)
        state = design.run(self._state, [self.step0_], 1, None)
        self._adopt(state, X, design.n + (0 if first else self.n_steps_))
        for stale in ("converged_", "uncertainty_", "coef_stderr_", "intercept_stderr_"):
            self.__dict__.pop(stale, None)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._features(X) @ self.coef_ + self.intercept_

    def diagnose(self, X: Any, y: Any) -> Self:
        """Test convergence and find the standard errors, given all the rows that were fitted."""
        check_is_fitted(self)
        self._diagnose(*self._checked(X, y, reset=False))
        return self

    def confidence_intervals(self, level: float = 0.95) -> np.ndarray:
        """Lower and upper end, a row for each coefficient and then, if it was fitted, for the intercept."""
        check_is_fitted(self)
        if not hasattr(self, "uncertainty_"):
            raise UserError("this fit has no standard errors yet: call diagnose(X, y) with the fitted rows")
        intervals = self.uncertainty_.intervals(np.append(self.coef_, self.intercept_), level)
        return intervals if self.scaling_.intercept else intervals[:-1]

    def _checked(self, X: Any, y: Any, *, reset: bool) -> tuple[np.ndarray, np.ndarray]:
        self._require_positive("step0", "auto")
        self._require_positive("n_passes", "auto", whole=True)
        X, y = self._rows(X, y, reset=reset, y_numeric=True)
        return X, np.ascontiguousarray(y, dtype=float)

    def _first_design(self, X: np.ndarray, y: np.ndarray) -> Design:
        given, intercept = self.standardize, bool(self.fit_intercept)
        if isinstance(given, Scaling):
            if given.intercept != intercept or (given.matrix is not None and len(given.matrix) != X.shape[1]):
                raise UserError("standardize comes from a fit with other columns, or another fit_intercept")
            self.scaling_ = given
        else:
            self.scaling_ = self._whitening(X) if given else Scaling(intercept)
        return Design.of(X, y, self.scaling_)

    def _whitening(self, X: np.ndarray) -> Scaling:
        try:
            return Scaling.of([X], bool(self.fit_intercept))
        except UserError:
            self._require_finite(X)
            raise

    def _start(self, design: Design, X: np.ndarray, *, shuffle: bool) -> None:
        if self.step0 != "auto":
            self.step0_, self._state = float(self.step0), sgd.State.at(np.zeros(design.d))
            return
        if self.standardize is not True:
            self._require_finite(X)
        rng = stream(self._seed(), "pilot")
        self._pilot = restarts.pilot(design, self.scaling_.intercept, rng, shuffle=shuffle)
        # However many rows follow, this forgets the start within about 100 steps a column.
        scale = self._pilot.scale or self._pilot.loss
        if design.n <= design.rank or not scale:  # an exact fit says nothing about the noise
            scale = self._pilot.unit or 1.0
        self.step0_ = scale / (2 * np.sqrt(design.d) * design.size)
        self._state = sgd.State.at(self._pilot.theta)

    def _adopt(self, state: sgd.State, X: np.ndarray, steps: int) -> None:
        if not (np.isfinite(state.last).all() and np.isfinite(state.total).all()):
            self._require_finite(X)
            raise UserError("the iterates overflowed. Lower step0, or use standardize=True.")
        self._state, self.n_steps_ = state, steps
        self.coef_, self.intercept_ = self.scaling_.restore(state.mean[0])
        self.last_coef_, self.last_intercept_ = self.scaling_.restore(state.last[0])

    def _diagnose(self, X: np.ndarray, y: np.ndarray) -> None:
        """Converged means within about a standard error, in each direction, of the exact ℓ1 fit."""
        whitening = self._whitening(X)
        # In the residuals the estimate sits at zero, and a tuning-free fit to them is the way still to go.
        design = Design.of(X, y - X @ self.coef_ - self.intercept_, whitening)
        zero = np.zeros(design.d)
        survey = design.survey(zero, zero[None])
        rounding = 1e-10 * float(np.median(np.abs(y)))
        scale, loss = float(survey.scale[0]), float(survey.loss[0])
        start = restarts.Solution(zero, zero, scale, loss, False, 0, unit=1e10 * rounding or loss)
        better = restarts.refine(design, start, stream(self._seed(), "diagnosis"), tolerance=1, passes=1)
        allowed = (design.rank + 3 * np.sqrt(2 * design.rank)) * better.scale / (2 * design.n)
        self._conclude(design, whitening, better.scale, better.gained <= max(allowed, rounding))

    def _conclude(self, design: Design, whitening: Scaling, scale: float, converged: bool) -> None:
        self.converged_ = bool(converged)
        self.uncertainty_ = Uncertainty.of(design, whitening, scale, converged)
        self.coef_stderr_, self.intercept_stderr_ = self.uncertainty_.stderr[:-1], self.uncertainty_.stderr[-1]
        if not converged:
            warnings.warn(
                f"RobustSGDRegressor has not converged after {self.n_steps_:,} steps. Leave step0, n_passes, "
                "shuffle and standardize at their defaults, and transform features with extreme values.",
                ConvergenceWarning,
                stacklevel=3,
            )
