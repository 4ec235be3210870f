"""NumPy's standard normal numbers, the very same ones, several times faster.

Its ziggurat turns 98.5% of the generator's words into a number with one product and one comparison, and spends its time
on calls. Here that case is a bare loop. Any other is left to the generator itself.
"""

import ctypes

import numpy as np
from numba.np.random._constants import ki_double, wi_double

from sgdrepro.compiled import kernel

# By a word's last nine bits, which are a layer and the sign.
_WIDTHS, _LIMITS = np.append(wi_double, -wi_double), np.tile(ki_double, 2).astype(np.int64)
_U = np.uint64


def fill_normal(rng: np.random.Generator, values: np.ndarray) -> None:
    """As `rng.standard_normal(out=values)` does, for a generator of `sampling.stream`."""
    if not isinstance(rng.bit_generator, np.random.SFC64):
        raise TypeError("the generator must be an SFC64")
    words = (ctypes.c_uint64 * 4).from_address(rng.bit_generator.ctypes.state_address)
    _fill(rng, np.asarray(words), _WIDTHS, _LIMITS, values)


@kernel()
def _fill(
    rng: np.random.Generator, state: np.ndarray, widths: np.ndarray, limits: np.ndarray, values: np.ndarray
) -> None:
    """`state` is the memory of `rng`."""
    a, b, c, counter = state[0], state[1], state[2], state[3]
    for i in range(len(values)):
        word = a + b + counter
        layer, size = word & _U(511), np.int64((word >> _U(9)) & _U(2**52 - 1))
        if size < limits[layer]:
            values[i] = size * widths[layer]
            a, b, c = b ^ (b >> _U(11)), c + (c << _U(3)), ((c << _U(24)) | (c >> _U(40))) + word
            counter += _U(1)
        else:
            state[0], state[1], state[2], state[3] = a, b, c, counter
            values[i] = rng.standard_normal()
            a, b, c, counter = state[0], state[1], state[2], state[3]
    state[0], state[1], state[2], state[3] = a, b, c, counter
