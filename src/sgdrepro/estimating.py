"""What both papers' scikit-learn estimators share: checks of arguments and rows, and a versioned pickle."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from sgdrepro.errors import UserError

FORMAT = 1


class LinearEstimator(BaseEstimator):
    random_state: Any

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_format": FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if (found := state.pop("_format", None)) != FORMAT:
            raise UserError(
                f"this pickled {type(self).__name__} has format {found!r}, and this version of sgdrepro reads "
                f"format {FORMAT}. If a newer version wrote it, upgrade sgdrepro."
            )
        super().__setstate__(state)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def _forget(self) -> None:
        """So that a fit that fails, or that sets fewer attributes, leaves nothing of the one before."""
        for name in [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]:
            delattr(self, name)

    def _rows(self, X: Any, y: Any, *, reset: bool, **options: Any) -> tuple[np.ndarray, np.ndarray]:
        """X is not scanned here. A value that is not finite spoils the result, and is looked for then."""
        return validate_data(self, X, y, reset=reset, dtype=float, order="C", ensure_all_finite=False, **options)

    def _features(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=float)

    def _require_finite(self, X: np.ndarray) -> None:
        if not (finite := np.isfinite(X)).all():
            row, column = divmod(int(finite.argmin()), X.shape[1])
            name = repr(self.feature_names_in_[column]) if hasattr(self, "feature_names_in_") else column
            value = "NaN" if np.isnan(X[row, column]) else "infinity"
            raise UserError(f"X contains {value} in row {row}, column {name}; every value must be finite")

    def _require_positive(self, name: str, *words: str, whole: bool = False) -> None:
        value = getattr(self, name)
        if isinstance(value, str) and value in words:
            return
        is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
        if not (is_number and 0 < value < np.inf):
            allowed = " or ".join([f"a {'whole ' * whole}number above 0", *map(repr, words)])
            raise UserError(f"{name} must be {allowed}, not {value!r}")

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral) and int(self.random_state) >= 0:
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))
