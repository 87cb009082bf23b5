"""The standard normal and Student t distribution functions.

scipy.special has them, but takes longer to import than a forecast takes to compute its estimates.
"""

from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from hustings.inference.state_space import Floats

_GRID_SIZE = 2**16
_MAX_ARCSINH = 12.0  # the tail beyond it is below 1e-12 for 2.5 or more degrees of freedom


def compute_normal_quantiles(probabilities: Sequence[float] | Floats) -> Floats:
    """Invert the standard normal distribution function at a few probabilities."""
    return np.array([NormalDist().inv_cdf(probability) for probability in probabilities])


def compute_t_probability(values: Floats, degrees_of_freedom: float) -> Floats:
    """Return P(T < values), to within 1e-8."""
    grid, tail_probability = _tabulate_t_tail(degrees_of_freedom)
    tail = np.interp(-np.abs(np.arcsinh(values)), grid, tail_probability)
    return np.where(values > 0, 1 - tail, tail)


def compute_t_quantiles(probabilities: Sequence[float] | Floats, degrees_of_freedom: float) -> Floats:
    """Invert `compute_t_probability`."""
    grid, tail_probability = _tabulate_t_tail(degrees_of_freedom)
    offsets = np.subtract(probabilities, 0.5)
    return np.asarray(-np.sign(offsets) * np.sinh(np.interp(0.5 - np.abs(offsets), tail_probability, grid)))


@lru_cache(maxsize=4)
def _tabulate_t_tail(degrees_of_freedom: float) -> tuple[Floats, Floats]:
    """Integrate the density by the trapezoidal rule, on a grid of arcsinh(t) that ends at 0."""
    grid = np.linspace(-_MAX_ARCSINH, 0, _GRID_SIZE)
    squares = np.sinh(grid) ** 2
    density = np.sqrt(1 + squares) * (1 + squares / degrees_of_freedom) ** (-(degrees_of_freedom + 1) / 2)
    integral = density.cumsum() - density / 2
    return grid, integral / (2 * integral[-1])
