"""The batch methods that the paper compares against. Each takes time and memory linear in n.

Each yields its iterates, and the last one is its estimate. Keyword-only arguments are the hyperparameters that
a config can set or tune; `eta`, `sigma`, `passes` and `rng` are given to a method that asks for them.
To add one, write it and list it in `BASELINES`.
"""

from collections.abc import Callable, Iterator

import numpy as np

_MAD_OF_NORMAL = 0.6744897501960817
_BLOCK_ROWS = 512  # a weighted block stays in the processor's cache


def torrent(
    X: np.ndarray, y: np.ndarray, eta: float, *, keep: float = 1, iterations: float = 100
) -> Iterator[np.ndarray]:
    """Torrent-FC (Bhatia, Jain and Kar, 2015): least squares on the keep·(1 − η)·n smallest residuals, repeated."""
    subset = _Subset(X, y)
    for _ in range(int(iterations)):
        theta = subset.least_squares()
        yield theta
        if not subset.select(_smallest(y - X @ theta, keep * (1 - eta))):
            return


def crr(X: np.ndarray, y: np.ndarray, eta: float, *, keep: float = 1, iterations: float = 300) -> Iterator[np.ndarray]:
    """CRR (Bhatia et al., 2017): b ← HT(Pb + (I − P)y), then fit y − b. P is the hat matrix.

    Pb + (I − P)y is the residual of the fit to y − b, so each round only adds the fit to the residuals that HT
    leaves out, and P is never formed.
    """
    subset = _Subset(X, y)
    inverse = np.linalg.pinv(subset.gram, hermitian=True)
    theta = inverse @ subset.moment
    for _ in range(int(iterations)):
        subset.select(_smallest(y - X @ theta, keep * (1 - eta)))
        change = inverse @ (subset.moment - subset.gram @ theta)
        theta = theta + change
        yield theta
        if _settled(change, theta):
            return


def huber_irls(
    X: np.ndarray, y: np.ndarray, *, constant: float = 1.345, iterations: float = 50
) -> Iterator[np.ndarray]:
    """Huber's M-estimate by reweighted least squares, with the threshold `constant` · MAD/0.6745."""
    theta = _solve(X.T @ X, X.T @ y)
    yield theta
    for _ in range(int(iterations)):
        sizes = np.abs(y - X @ theta)
        threshold = constant * np.median(sizes) / _MAD_OF_NORMAL
        if not threshold:
            return
        roots = np.sqrt(threshold / np.maximum(sizes, threshold))
        gram, moment = np.zeros((len(theta), len(theta))), np.zeros_like(theta)
        for start in range(0, len(y), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            weighted = X[rows] * roots[rows, None]
            gram += weighted.T @ weighted
            moment += (roots[rows] * y[rows]) @ weighted
        previous, theta = theta, _solve(gram, moment)
        yield theta
        if _settled(theta - previous, theta):
            return


def adacrr_fc(
    X: np.ndarray,
    y: np.ndarray,
    sigma: float,
    rng: np.random.Generator,
    *,
    width: float = 18,
    beta: float = 0.98,
    iterations: float = 200,
) -> Iterator[np.ndarray]:
    """A reconstruction of AdaCRR-FC (Suggala et al., 2019): refit fully on the rows below an adaptive threshold."""
    subset, theta, reach = _Subset(X, y), np.zeros(X.shape[1]), float(np.median(np.abs(y)))
    for t in range(int(iterations)):
        subset.select(_adaptive_cut(y - X @ theta, width * np.hypot(sigma, beta**t * reach), rng))
        theta = subset.least_squares()
        yield theta


def adacrr_gd(
    X: np.ndarray,
    y: np.ndarray,
    sigma: float,
    passes: int,
    rng: np.random.Generator,
    *,
    width: float = 18,
    beta: float = 0.98,
    step: float = 1,
) -> Iterator[np.ndarray]:
    """A reconstruction of AdaCRR-GD: one gradient step a pass, of `step`/λmax, on the rows below the threshold."""
    theta, reach = np.zeros(X.shape[1]), float(np.median(np.abs(y)))
    head = X[: 2000 * X.shape[1]]  # enough rows for λmax to within 5%
    curvature = np.linalg.eigvalsh(head.T @ head / len(head))[-1]
    for t in range(passes):
        residuals = y - X @ theta
        kept = _adaptive_cut(residuals, width * np.hypot(sigma, beta**t * reach), rng)
        theta = theta + step / curvature * ((residuals * kept) @ X) / max(np.count_nonzero(kept), 1)
        yield theta


BASELINES: dict[str, Callable[..., Iterator[np.ndarray]]] = {
    "torrent": torrent,
    "crr": crr,
    "huber_irls": huber_irls,
    "adacrr_fc": adacrr_fc,
    "adacrr_gd": adacrr_gd,
}


def _adaptive_cut(residuals: np.ndarray, scale: float, rng: np.random.Generator) -> np.ndarray:
    """Bin the absolute residuals, and keep those below the jittered middle of the first sparse bin.

    Bin j is sparse if it holds fewer than 4n/(j ln n) rows.
    """
    sizes, log_n = np.abs(residuals), np.log(max(len(residuals), 2))
    bin_width, j = scale * np.sqrt(2 * log_n), 1
    while np.count_nonzero((sizes >= (j - 1) * bin_width) & (sizes < j * bin_width)) >= 4 * len(sizes) / (j * log_n):
        j += 1
    return sizes <= (j - 0.5 + rng.uniform(-1, 1) / 18) * bin_width


def _smallest(residuals: np.ndarray, share: float) -> np.ndarray:
    sizes = np.abs(residuals)
    last = min(max(round(share * len(sizes)), 1), len(sizes)) - 1
    return sizes <= np.partition(sizes, last)[last]


def _settled(change: np.ndarray, theta: np.ndarray) -> bool:
    return bool(np.linalg.norm(change) <= 1e-11 * np.linalg.norm(theta))


def _solve(gram: np.ndarray, moment: np.ndarray) -> np.ndarray:
    """With a ridge at the level of rounding, since a method may keep fewer rows than there are columns."""
    return np.linalg.solve(gram + (1e-14 * np.trace(gram) / len(gram) + 1e-300) * np.eye(len(gram)), moment)


class _Subset:
    """XᵀX and Xᵀy over a set of rows, updated by the few rows that enter or leave it."""

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        self.X, self.y, self.kept = X, y, np.ones(len(y), dtype=bool)
        self.gram, self.moment = X.T @ X, X.T @ y

    def select(self, kept: np.ndarray) -> bool:
        """Returns whether anything changed."""
        changed = np.flatnonzero(kept != self.kept)
        if len(changed) > np.count_nonzero(kept):
            rows = self.X[kept]
            self.gram, self.moment = rows.T @ rows, self.y[kept] @ rows
        else:
            rows = self.X[changed]
            signed = rows * np.where(kept[changed], 1.0, -1.0)[:, None]
            self.gram, self.moment = self.gram + signed.T @ rows, self.moment + self.y[changed] @ signed
        self.kept = kept
        return bool(changed.size)

    def least_squares(self) -> np.ndarray:
        return _solve(self.gram, self.moment)
