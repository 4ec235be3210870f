"""Which points each step uses. A schedule is a function of the step number, so a run can continue anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from sgdrepro.errors import UserError
from sgdrepro.sampling import stream

SAMPLINGS = ("reshuffle", "round_robin", "replacement")
_BLOCK_DRAWS = 1 << 17  # part of the streams' definition: changing it changes the draws


@dataclass(frozen=True)
class Schedule:
    """Minibatches of `batch_size` out of `n_points`; an epoch's last one is smaller if they do not divide.

    `sampling` is one of `SAMPLINGS`, or a partition: lists of point numbers, visited in turn every epoch.
    """

    n_points: int
    batch_size: int = 1
    sampling: str | Sequence[Sequence[int]] = "reshuffle"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.batch_size < 1:
            raise UserError(f"batch_size must be at least 1, not {self.batch_size}")
        if isinstance(self.sampling, str):
            if self.sampling not in SAMPLINGS:
                raise UserError(f"sampling must be a partition or one of {SAMPLINGS}, not {self.sampling!r}")
        elif sorted(chain(*self.sampling)) != list(range(self.n_points)) or not all(map(len, self.sampling)):
            raise UserError(
                f"a partition must hold each point number from 0 to {self.n_points - 1} once, in non-empty batches"
            )

    @cached_property
    def edges(self) -> np.ndarray:
        """Batch k of an epoch is `order[edges[k]:edges[k + 1]]`."""
        if isinstance(self.sampling, str):
            size = min(self.batch_size, self.n_points)
            edges = np.arange(0, self.n_points + size, size)
            edges[-1] = self.n_points
            return edges
        return np.cumsum([0, *map(len, self.sampling)])

    @property
    def K(self) -> int:
        """Minibatches an epoch."""
        return len(self.edges) - 1

    @property
    def largest_batch(self) -> int:
        return int(self.edges[1]) if isinstance(self.sampling, str) else max(map(len, self.sampling))

    @property
    def is_random(self) -> bool:
        return self.sampling == "replacement" or (self.sampling == "reshuffle" and self.K > 1)

    @property
    def departure(self) -> str:
        """Why the paper's theorems do not cover this schedule; empty if they do."""
        if self.sampling == "replacement":
            return "sampling with replacement breaks Assumption 3"
        if np.ptp(np.diff(self.edges)):
            return f"the minibatches differ in size (B must divide N = {self.n_points})"
        return ""

    def block(self, step: int) -> tuple[np.ndarray, int]:
        """Orders of the points, a row an epoch, and the step at which they run out.

        Epoch e uses row e modulo their number.
        """
        if not self.is_random:
            order = np.arange(self.n_points) if isinstance(self.sampling, str) else np.concatenate(self.sampling)
            return order[None].astype(np.int64, copy=False), np.iinfo(np.int64).max
        epochs = max(1, _BLOCK_DRAWS // self.n_points)
        number = step // (epochs * self.K)
        rng = stream(self.seed, "batches", number)
        if self.sampling == "replacement":
            orders = rng.integers(self.n_points, size=(epochs, self.n_points))
        else:
            orders = np.tile(np.arange(self.n_points), (epochs, 1))
            rng.permuted(orders, axis=1, out=orders)
        return orders, (number + 1) * epochs * self.K

    def membership(self, steps: int) -> np.ndarray:
        """How often each point is in each of the first `steps` batches, of shape (step, point)."""
        blocks, covered = [], 0
        while covered < steps:
            orders, covered = self.block(covered)
            blocks.append(orders)
        epochs = -(-steps // self.K)
        batch = np.repeat(np.arange(self.K), np.diff(self.edges)) + self.K * np.arange(epochs)[:, None]
        cells = batch * self.n_points + np.resize(np.concatenate(blocks), batch.shape)
        counts = np.bincount(cells.ravel(), minlength=epochs * self.K * self.n_points)
        return counts.reshape(-1, self.n_points)[:steps]
