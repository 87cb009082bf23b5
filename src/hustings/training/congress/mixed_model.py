"""A linear mixed model over independent election cycles, fitted by its posterior mode.

    response[g] ~ N(terms[g] @ coefficients, sum_k sd[k]^2 factors[g][k] @ factors[g][k]')

Each cycle g has a weight on its log likelihood. The log sds and the coefficients have independent normal
priors. The optimizer is Newton's method with the average information matrix (Gilmour, Thompson and Cullis
1995), which needs one matrix inverse for each cycle and iteration.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hustings.inference.linear_algebra import invert_positive_definite
from hustings.inference.state_space import Floats, Ints
from hustings.models.congress.factors import Factor, GroupFactor
from hustings.training.posterior_mode import LOG_SCALE_PRIOR_SD

MIN_KERNEL_LEVEL_COUNT = 40
"""A dense factor with fewer columns is multiplied out in each iteration, which is as fast as reading it."""

MAX_ITERATION_COUNT = 25
MAX_STEP = 0.7
STEP_TOLERANCE = 0.01
"""Iteration stops when no log sd changes by more than this."""


@dataclass(frozen=True)
class CycleDesign:
    """One cycle's observations. A term or factor that a cycle lacks is zero in it."""

    response: Floats  # (observation,)
    terms: Mapping[str, Floats]  # each (observation,)
    factors: Mapping[str, Factor | sparse.csr_array]  # each (observation, level)

    @cached_property
    def matrices(self) -> dict[str, Floats | sparse.csr_array]:
        rows = np.arange(len(self.response))
        return {
            name: sparse.csr_array((factor.weight, (rows, factor.level)))
            if isinstance(factor, GroupFactor)
            else factor
            for name, factor in self.factors.items()
        }

    @cached_property
    def _kernels(self) -> dict[str, tuple[Ints | slice, Floats]]:
        """factor @ factor' for each sparse or wide factor, as indices in the flattened matrix and values."""
        kernels: dict[str, tuple[Ints | slice, Floats]] = {}
        for name, factor in self.matrices.items():
            if isinstance(factor, sparse.csr_array):
                kernel = (factor @ factor.T).tocoo()
                kernels[name] = (np.ravel_multi_index(kernel.coords, kernel.shape), kernel.data)
            elif factor.shape[1] >= MIN_KERNEL_LEVEL_COUNT:
                kernels[name] = (slice(None), (factor @ factor.T).ravel())
        return kernels

    def compute_precision(self, sds: Mapping[str, float]) -> Floats:
        """(observation, observation): the inverse of the response's covariance."""
        narrow = [sds[name] * factor for name, factor in self.matrices.items() if name not in self._kernels]
        stacked = np.hstack([np.empty((len(self.response), 0)), *narrow])
        covariance = stacked @ stacked.T
        for name, (indices, values) in self._kernels.items():
            covariance.reshape(-1)[indices] += sds[name] ** 2 * values
        return invert_positive_definite(covariance)

    def compute_trace(self, name: str, precision: Floats) -> float:
        """trace(precision @ factor @ factor') for the factor `name`."""
        if name in self._kernels:
            indices, values = self._kernels[name]
            return float(precision.reshape(-1)[indices] @ values)
        factor = self.matrices[name]
        return float(np.vdot(precision @ factor, factor))

    def stack_terms(self, names: Sequence[str]) -> Floats:
        """(observation, term), in the order of `names`."""
        zeros = np.zeros(len(self.response))
        return np.array([self.terms.get(name, zeros) for name in names]).reshape(-1, len(zeros)).T


@dataclass(frozen=True)
class MixedModelFit:
    sds: dict[str, float]
    coefficients: dict[str, float]


def fit_mixed_model(
    cycles: Sequence[CycleDesign],
    weights: Floats,
    sd_medians: Mapping[str, float],
    coefficient_priors: Mapping[str, tuple[float, float]],
) -> MixedModelFit:
    """Find the posterior mode of the sds and the coefficients.

    Args:
        weights: (cycle,) the factor on each cycle's log likelihood.
        sd_medians: The prior median of each factor's sd.
        coefficient_priors: The prior mean and sd of each term's coefficient.
    """
    prior_logs = np.log(list(sd_medians.values()))
    prior_precision = LOG_SCALE_PRIOR_SD**-2
    logs = prior_logs.copy()
    for _ in range(MAX_ITERATION_COUNT):
        sds = dict(zip(sd_medians, np.exp(logs).tolist(), strict=True))
        precisions = [cycle.compute_precision(sds) for cycle in cycles]
        coefficients = _solve_coefficients(cycles, weights, precisions, coefficient_priors)
        gradient = np.zeros(len(logs))
        information = np.zeros((len(logs), len(logs)))
        for cycle, weight, precision in zip(cycles, weights, precisions, strict=True):
            residual = cycle.response - cycle.stack_terms(list(coefficient_priors)) @ coefficients
            cycle_gradient, cycle_information = _compute_score(cycle, precision, residual, sds)
            gradient += weight * cycle_gradient
            information += weight * cycle_information
        # The log parameterization adds curvature where the likelihood falls; without it the steps oscillate.
        information += np.diag(np.maximum(-2 * gradient, 0.0)) + prior_precision * np.eye(len(logs))
        step = np.linalg.solve(information, gradient + prior_precision * (prior_logs - logs))
        largest_step = np.abs(step).max()
        if largest_step < STEP_TOLERANCE:
            break
        logs += step * min(1.0, MAX_STEP / largest_step)
    return MixedModelFit(sds, dict(zip(coefficient_priors, coefficients.tolist(), strict=True)))


def _solve_coefficients(
    cycles: Sequence[CycleDesign],
    weights: Floats,
    precisions: Sequence[Floats],
    priors: Mapping[str, tuple[float, float]],
) -> Floats:
    """Generalized least squares under the normal `priors`."""
    prior_mean, prior_sd = np.array(list(priors.values())).reshape(-1, 2).T
    system_matrix = np.diag(prior_sd**-2)
    right_side = prior_mean / prior_sd**2
    for cycle, weight, precision in zip(cycles, weights, precisions, strict=True):
        terms = cycle.stack_terms(list(priors))
        weighted = weight * terms.T @ precision
        system_matrix += weighted @ terms
        right_side += weighted @ cycle.response
    return np.asarray(np.linalg.solve(system_matrix, right_side))


def _compute_score(
    cycle: CycleDesign, precision: Floats, residual: Floats, sds: Mapping[str, float]
) -> tuple[Floats, Floats]:
    """The gradient of one cycle's log likelihood in the log sds, and its average information matrix."""
    solved = precision @ residual
    directions = np.zeros((len(sds), len(residual)))
    gradient = np.zeros(len(sds))
    for index, (name, sd) in enumerate(sds.items()):
        if name in cycle.factors:
            factor = cycle.matrices[name]
            directions[index] = sd**2 * (factor @ (factor.T @ solved))
            gradient[index] = directions[index] @ solved - sd**2 * cycle.compute_trace(name, precision)
    return gradient, 2 * directions @ precision @ directions.T
