"""Random streams and checkpoints, the same for both papers."""

import hashlib

import numpy as np


def stream(seed: int, *names: str | int) -> np.random.Generator:
    """The generator that belongs to a master seed and a path of names, such as (experiment, replicate).

    A stream depends on nothing else, so adding an experiment or splitting a job moves no number.
    """
    words = [int.from_bytes(hashlib.sha256(str(name).encode()).digest()[:8]) for name in names]
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=words)))


def log_checkpoints(last: int, per_decade: int = 10) -> np.ndarray:
    """Distinct step counts from 1 to `last`, evenly spaced in logarithm, with every power of ten."""
    exponents = np.arange(np.log10(last) * per_decade) / per_decade
    return np.unique(np.append(np.round(10**exponents).astype(np.int64), last))
