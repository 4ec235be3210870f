"""The change of variables that makes the features uncorrelated and of unit size, so that H = I."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from sgdrepro.errors import UserError

_CHUNK_VALUES = 1 << 16  # temporaries stay in the processor's cache
_DEPENDENT = 1e-13  # a direction with less than this share of the largest variance is rounding error


def chunks(X: np.ndarray) -> Iterator[slice]:
    rows = max(_CHUNK_VALUES // X.shape[1], 512)
    return (slice(start, start + rows) for start in range(0, len(X), rows))


@dataclass(frozen=True, eq=False)
class Scaling:
    """z = (x − centre) @ matrix, then a 1 if there is an intercept. Without a matrix, x is kept as it is.

    Directions in which the rows do not vary keep their standardised size, so that later rows can use them.
    """

    intercept: bool
    centre: np.ndarray | None = None
    matrix: np.ndarray | None = None
    spread: np.ndarray | None = None  # each column's root mean square about the centre
    rank: int | None = None  # of the columns, the intercept's included
    determined: np.ndarray | None = None  # for each column, whether the rows decide its coefficient

    @classmethod
    def of(cls, blocks: Iterable[np.ndarray], intercept: bool) -> "Scaling":
        """Whiten the rows of `blocks`. Without an intercept they are not centred, which would add one."""
        n = 0
        with np.errstate(over="ignore", invalid="ignore"):
            for X in blocks:
                if not n:
                    # A rough origin and unit keep the sums of squares from cancelling or overflowing.
                    few = np.sort(X[:: max(1, len(X) // 64)], axis=0)
                    origin = few[len(few) // 2] * intercept
                    unit = np.abs(few).max(axis=0)
                    unit[unit == 0] = 1
                    total, gram = np.zeros_like(unit), np.zeros((len(unit), len(unit)))
                for rows in chunks(X):
                    part = X[rows] - origin
                    part /= unit
                    total += np.ones(len(part)) @ part
                    gram += part.T @ part
                n += len(X)
        if not np.isfinite(gram).all():
            raise UserError("a feature spans more than 150 orders of magnitude; transform it first")

        mean = total / n * intercept
        covariance = gram / n - np.outer(mean, mean)
        spread = np.sqrt(np.maximum(np.diag(covariance), 0))
        in_units = spread * unit
        # A column that varies in its last bits only, such as 0.3 and 0.1 + 0.2, is constant.
        spread[spread <= 4 * np.finfo(float).eps * np.abs(origin / unit)] = 1
        spread[spread == 0] = 1
        variances, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
        varies = variances > _DEPENDENT * max(variances[-1], 1)
        # The symmetric root does not depend on how rounding turned the eigenvectors.
        root = (axes / np.sqrt(np.where(varies, variances, 1))) @ axes.T
        determined = (axes[:, ~varies] ** 2).sum(axis=1) < 1e-12
        rank = int(varies.sum()) + intercept
        return cls(intercept, origin + mean * unit, root / (spread * unit)[:, None], in_units, rank, determined)

    def apply(self, X: np.ndarray) -> np.ndarray:
        if self.matrix is None and not self.intercept:
            return X
        d = X.shape[1]
        Z = np.empty((len(X), d + self.intercept))
        for rows in chunks(X):
            Z[rows, :d] = X[rows] if self.matrix is None else (X[rows] - self.centre) @ self.matrix
            Z[rows, d:] = 1
        return Z

    def restore(self, theta: np.ndarray) -> tuple[np.ndarray, float]:
        """The coefficients and the intercept, in the units of X."""
        coef, intercept = (theta[:-1], theta[-1]) if self.intercept else (theta, 0.0)
        if self.matrix is None:
            return coef.copy(), float(intercept)
        coef = self.matrix @ coef
        return coef, float(intercept - coef @ self.centre)
