"""The multivariate Student t distribution, and its one sampler."""

from dataclasses import dataclass
from functools import lru_cache
from math import lgamma

import numpy as np
from numpy.typing import NDArray

from hustings.estimates import ESTIMATE_QUANTILES
from hustings.inference.state_space import Floats
from hustings.inference.univariate import compute_t_probability, compute_t_quantiles

Float32Array = NDArray[np.float32]


def draw_standard_t(
    rng: np.random.Generator, size: int, pair_count: int, degrees_of_freedom: float
) -> tuple[Float32Array, Float32Array]:
    """Draw standard normals (size, pair_count), and the multipliers (pair_count,) that make them a t.

    A column shares one multiplier, so a large error in one variable makes large errors in all likelier.
    """
    normals = rng.standard_normal((size, pair_count), np.float32)
    multipliers = np.sqrt(degrees_of_freedom / rng.chisquare(degrees_of_freedom, pair_count))
    return normals, multipliers.astype(np.float32)


@lru_cache(maxsize=2)
def get_seeded_standard_t(
    seed: int, size: int, pair_count: int, degrees_of_freedom: float
) -> tuple[Float32Array, Float32Array]:
    """Return read-only standard t draws (size, pair_count) of `seed`, and their multipliers."""
    normals, multipliers = draw_standard_t(np.random.default_rng(seed), size, pair_count, degrees_of_freedom)
    draws = normals * multipliers
    draws.setflags(write=False)
    multipliers.setflags(write=False)
    return draws, multipliers


def summarize_student_t(location: Floats, scale: Floats, degrees_of_freedom: float) -> Floats:
    """Return (..., field) for shares in percent: ESTIMATE_FIELDS, then the probability of exceeding 50."""
    location = location[..., None]
    scale = scale[..., None]
    bounds = location + scale * compute_t_quantiles(ESTIMATE_QUANTILES, degrees_of_freedom)
    probability = compute_t_probability((location - 50) / scale, degrees_of_freedom)
    return np.concatenate([location.clip(0, 100), bounds.clip(0, 100), probability], axis=-1)


@dataclass(frozen=True)
class MultivariateStudentT:
    """One distribution of shares, in percent, for each day."""

    location: Floats  # (day, variable)
    scale_matrix: Floats  # (day, variable, variable): the covariance, were the model's variances known
    degrees_of_freedom: float

    @property
    def marginal_scale(self) -> Floats:
        """(day, variable)."""
        return np.asarray(np.sqrt(self.scale_matrix.diagonal(axis1=1, axis2=2)))

    def apply_linear_map(self, weights: Floats) -> "MultivariateStudentT":
        """Return the distribution of `weights` (new variable, variable) times the variables."""
        scale_matrix = weights @ self.scale_matrix @ weights.T
        return MultivariateStudentT(self.location @ weights.T, scale_matrix, self.degrees_of_freedom)

    def summarize(self) -> Floats:
        """Return (day, variable, field), as `summarize_student_t` does."""
        return summarize_student_t(self.location, self.marginal_scale, self.degrees_of_freedom)

    def draw_errors(self, weights: Floats, pair_count: int, seed: int, day_index: int = -1) -> Float32Array:
        """Draw deviations (new variable, pair) from the location, of `weights` times the variables.

        Every day transforms the same standard draws, so a change between days is never simulation noise.
        """
        standard, _ = get_seeded_standard_t(seed, self.location.shape[1], pair_count, self.degrees_of_freedom)
        return np.asarray(self.compute_roots(weights, day_index) @ standard)

    def compute_roots(self, weights: Floats, days: int | slice = slice(None)) -> Float32Array:
        """Return (day, new variable, variable): the maps from standard draws to those deviations."""
        return (weights @ np.linalg.cholesky(self.scale_matrix[days])).astype(np.float32)

    def sample(self, simulation_count: int, seed: int) -> Floats:
        """Draw the last day's shares (simulation, variable) in antithetic pairs."""
        errors = self.draw_errors(np.eye(self.location.shape[1]), simulation_count // 2, seed).T
        return np.asarray(self.location[-1] + np.concatenate([errors, -errors])).clip(0, 100)

    def compute_log_density(self, outcome: Floats) -> Floats:
        """Return the joint log density (day,) of an `outcome` (variable,) or (day, variable)."""
        size = self.location.shape[1]
        degrees_of_freedom = self.degrees_of_freedom
        error = outcome - self.location
        squared_distance = np.vecdot(error, np.linalg.solve(self.scale_matrix, error[..., None])[..., 0])
        exponent = (degrees_of_freedom + size) / 2
        log_normalizer = (
            lgamma(exponent)
            - lgamma(degrees_of_freedom / 2)
            - size / 2 * np.log(degrees_of_freedom * np.pi)
            - np.linalg.slogdet(self.scale_matrix)[1] / 2
        )
        return np.asarray(log_normalizer - exponent * np.log1p(squared_distance / degrees_of_freedom))
