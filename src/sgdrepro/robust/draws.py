"""The raw random numbers of a sample. They depend on d alone, so that all the cases of a sweep can share them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sgdrepro.compiled import kernel
from sgdrepro.sampling import stream

_BLOCK_VALUES = 1 << 17  # a block of features stays in the processor's cache


class Draws(NamedTuple):
    """Standard normal features and noise, and two uniform draws a row."""

    features: np.ndarray
    noise: np.ndarray
    corruption: np.ndarray
    radius: np.ndarray


def block_rows(d: int) -> int:
    return max(1, _BLOCK_VALUES // d)


def draw(n: int, d: int, seed: int, *names: str | int) -> Iterator[Draws]:
    """n rows, in blocks. Each field has its own stream, so a longer sample extends a shorter one."""
    features, noise, corruption, radius = (stream(seed, *names, field) for field in Draws._fields)
    for start in range(0, n, block_rows(d)):
        rows = min(block_rows(d), n - start)
        block = Draws(np.empty((rows, d)), np.empty(rows), corruption.random(rows), radius.random(rows))
        _fill_normal(features, block.features.reshape(-1))
        _fill_normal(noise, block.noise)
        yield block


@kernel()
def _fill_normal(rng: np.random.Generator, values: np.ndarray) -> None:
    """The same numbers as NumPy's own loop, in less than half the time."""
    for i in range(len(values)):
        values[i] = rng.standard_normal()
