"""Robust readings of noisy curves, which have a row a replication and a column an epoch."""

import numpy as np

MIN_EPOCHS = 100  # below this, the early window is too short for a median


def late(curves: np.ndarray) -> np.ndarray:
    """The median over the second half of the run."""
    return np.median(curves[:, curves.shape[1] // 2 :], axis=1)


def early(curves: np.ndarray) -> np.ndarray:
    """The same window a decade earlier: from a twentieth to a tenth of the run."""
    return late(curves[:, : curves.shape[1] // 10])


def first_epoch(epochs: np.ndarray, holds: np.ndarray) -> int | None:
    return int(epochs[holds][0]) if holds.any() else None
