"""Quadrature over one scale parameter, and the moments and quantiles of the resulting normal mixture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from hustings.inference.state_space import Floats

Fit = TypeVar("Fit")

NEGLIGIBLE_LOG_DENSITY = 14.0
"""A node this far below the maximum log density has under a millionth of its weight."""

_MAX_NEWTON_ITERATIONS = 60


@dataclass(frozen=True)
class ScaleQuadrature(Generic[Fit]):
    """A posterior over a scale, as weights on evenly spaced values of u = asinh(scale / unit).

    A density that depends on the square of the scale is smooth and even in u, and its tail falls
    exponentially. For such a function the midpoint rule converges faster than any power of the spacing.
    """

    unit: float
    u: Floats  # (node,)
    log_density: Floats  # (node,) of u, up to a constant
    fit: Fit  # the caller's result at these nodes

    @property
    def nodes(self) -> Floats:
        return np.asarray(self.unit * np.sinh(self.u))

    @property
    def weights(self) -> Floats:
        return normalize_log_weights(self.log_density)

    def compute_quantiles(self, levels: Sequence[float]) -> Floats:
        """Interpolate the log density with a parabola through each node and its neighbours."""
        spacing = self.u[1] - self.u[0]
        offsets = _get_midpoints(-0.5, 0.5, 64)
        padded = np.pad(self.log_density, 1, "edge")[:, None]
        slope = (padded[2:] - padded[:-2]) / 2
        curvature = np.diff(padded, 2, axis=0)
        mass = normalize_log_weights((padded[1:-1] + slope * offsets + curvature * offsets**2 / 2).ravel())
        u = np.interp(levels, mass.cumsum() - mass / 2, (self.u[:, None] + spacing * offsets).ravel())
        return np.asarray(self.unit * np.sinh(u))

    def build_wide_nodes(self, max_scale: float, node_count: int = 96) -> tuple[Floats, Floats]:
        """Return nodes from 0 to `max_scale` that also suit a subset of the data, and their log widths.

        They are densest where this posterior has its mass, and their spacing grows with the distance from it.
        """
        mean = self.weights @ self.u
        width = 3 * np.sqrt(self.weights @ (self.u - mean) ** 2)
        lower, upper = np.arcsinh((np.array([0.0, np.arcsinh(max_scale / self.unit)]) - mean) / width)
        v = _get_midpoints(lower, upper, node_count)
        u = mean + width * np.sinh(v)
        return self.unit * np.sinh(u), np.log(np.cosh(u) * np.cosh(v))


def integrate_scale(
    evaluate: Callable[[Floats], tuple[Floats, Fit]], unit: float, max_scale: float, node_count: int = 24
) -> ScaleQuadrature[Fit]:
    """Narrow the range of a scale until most of `node_count` nodes have weight in its posterior.

    Args:
        evaluate: Maps scales (node,) to their log posterior density, up to a constant, and a result to keep.
        unit: A scale below which the density changes little.
        max_scale: A scale above which there is no mass.
    """
    lower = 0.0
    upper = float(np.arcsinh(max_scale / unit))
    count = node_count // 2
    while True:
        u = _get_midpoints(lower, upper, count)
        log_density, fit = evaluate(unit * np.sinh(u))
        log_density = log_density + np.log(np.cosh(u))
        first, last = np.flatnonzero(log_density >= log_density.max() - NEGLIGIBLE_LOG_DENSITY)[[0, -1]]
        if count == node_count and last - first >= 0.55 * node_count:
            return ScaleQuadrature(unit=unit, u=u, log_density=log_density, fit=fit)
        spacing = (upper - lower) / count
        lower = max(u[first] - spacing, lower)
        upper = min(u[last] + spacing, upper)
        count = node_count


def _get_midpoints(lower: float, upper: float, count: int) -> Floats:
    return lower + (upper - lower) * (np.arange(count, dtype=np.float64) + 0.5) / count


def normalize_log_weights(log_weights: Floats) -> Floats:
    """Return weights that sum to 1 along the first axis."""
    weights = np.exp(np.maximum(log_weights - log_weights.max(axis=0), -200))  # underflow is slow
    return np.asarray(weights / weights.sum(axis=0))


def compute_mixture_moments(weights: Floats, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Return the mean and sd (mixture,) of normal mixtures. Arguments broadcast to (component, mixture)."""
    mean = (weights * means).sum(axis=0)
    return mean, np.sqrt((weights * (variances + (means - mean) ** 2)).sum(axis=0))


def compute_mixture_quantiles(
    weights: Floats, means: Floats, variances: Floats, levels: Sequence[float]
) -> Floats:
    """(level, mixture): the quantiles of those mixtures, solved in units of each mixture's own sd."""
    mean, sd = compute_mixture_moments(weights, means, variances)
    slopes = sd / np.sqrt(variances)
    arrays = np.broadcast_arrays(weights, slopes, slopes * (mean - means) / sd)
    weights, slopes, offsets = (array.T.copy() for array in arrays)
    return np.array([mean + sd * _solve_quantile(weights, slopes, offsets, level) for level in levels])


def _solve_quantile(weights: Floats, slopes: Floats, offsets: Floats, level: float) -> Floats:
    """(mixture,): the x at which sum(weights ndtr(slopes x + offsets)) = level, by bracketed Newton steps."""
    from scipy.special import ndtr, ndtri  # slow to import, and only DeWitt's model needs it

    solution = np.empty(len(weights))
    indices = np.arange(len(weights))
    # By Cantelli's inequality, no distribution has its quantile outside the first bracket.
    root_odds = (level / (1 - level)) ** 0.5
    x = np.full(len(indices), ndtri(level))
    lower = np.full(len(indices), -1 / root_odds)
    upper = np.full(len(indices), root_odds)
    for _ in range(_MAX_NEWTON_ITERATIONS):
        z = slopes * x[:, None] + offsets
        excess = np.vecdot(weights, ndtr(z)) - level
        density = np.vecdot(weights, slopes * np.exp(-0.5 * z * z)) / np.sqrt(2 * np.pi)
        lower = np.where(excess < 0, x, lower)
        upper = np.where(excess > 0, x, upper)
        proposal = x - excess / (density + 1e-300)
        is_bracketed = (lower <= proposal) & (proposal <= upper)
        # A Newton step leaves an error of about its own square.
        is_unconverged = np.where(is_bracketed, np.abs(proposal - x) > 5e-3, upper - lower > 1e-6)
        x = np.where(is_bracketed, proposal, (lower + upper) / 2)
        solution[indices] = x
        if not is_unconverged.any():
            break
        indices, x, lower, upper, weights, slopes, offsets = (
            array[is_unconverged] for array in (indices, x, lower, upper, weights, slopes, offsets)
        )
    return solution
