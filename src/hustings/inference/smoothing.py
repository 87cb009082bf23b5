"""The exact smoother: a univariate state at every time, given all the observations.

On a grid of times the posterior precision of the random walk is tridiagonal, with a border for the effects.
Two LAPACK sweeps and a Schur complement solve it, with no loop over times or observations.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import lapack

from hustings.inference.state_space import Floats, Ints, Observations, StateSpace, assign_covariance_classes
from hustings.inference.threads import limit_blas_threads


@dataclass(frozen=True)
class SmootherResult:
    mean: Floats  # (batch, time)
    variance: Floats  # (batch, time)
    effect_mean: Floats  # (batch, effect)
    effect_variance: Floats  # (batch, effect)
    log_likelihood: Floats  # (batch,)


@limit_blas_threads()
def run_smoother(model: StateSpace, observations: Observations, times: Floats) -> SmootherResult:
    """Compute the posterior at `times`, which must increase strictly and include every process time."""
    _validate_arguments(observations, times)
    knots = np.union1d(times[[0, -1]], observations.process_time)
    moments = {}
    for member, posterior, values in _iterate_posteriors(model, observations, knots):
        mean, effect_mean, log_likelihood = posterior.solve(values)
        state_moments = (mean, posterior.variance, posterior.next_covariance)
        moments[member] = (*state_moments, effect_mean, posterior.effect_variance, log_likelihood)
    mean, variance, next_covariance, *other_moments = map(
        np.array, zip(*(moments[member] for member in sorted(moments)), strict=True)
    )

    # Between two knots there is no observation, so the path is a Brownian bridge.
    before = np.searchsorted(knots, times, "right") - 1
    after = np.minimum(before + 1, len(knots) - 1)
    elapsed = times - knots[before]
    fraction = elapsed / np.where(after > before, knots[after] - knots[before], 1.0)
    rest = 1 - fraction
    return SmootherResult(
        rest * mean[:, before] + fraction * mean[:, after],
        rest * (rest * variance[:, before] + elapsed * model.process_covariance[:, 0])
        + fraction * (fraction * variance[:, after] + 2 * rest * next_covariance[:, before]),
        *other_moments,
    )


@limit_blas_threads()
def draw_paths(
    model: StateSpace,
    observations: Observations,
    times: Floats,
    counts: Sequence[int],
    rng: np.random.Generator,
) -> Floats:
    """(sum of counts, time): joint draws of the path, `counts[b]` consecutive rows for batch member b."""
    _validate_arguments(observations, times)
    paths = np.empty((sum(counts), len(times)))
    ends = np.cumsum(counts)
    for member, posterior, values in _iterate_posteriors(model, observations, times):
        rows = slice(ends[member] - counts[member], ends[member])
        paths[rows] = posterior.solve(values)[0] + posterior.draw_errors(counts[member], rng)
    return paths


@dataclass(frozen=True)
class _Design:
    """The parts of the problem that the whole batch shares."""

    time_index: Ints  # (observation,)
    loading: Floats  # (observation,)
    state_matrix: sparse.csr_array  # (time, observation)
    effect_matrix: sparse.csr_array  # (observation, effect)


class _Posterior:
    """The factored posterior precision of one covariance class.

    x = mean + (the error of x given the effects) + coupling u, with u standard normal. Effects are in units
    of their prior sds, so that a prior variance of 0 needs no special case.

    Args:
        increment_variances: (time,) The prior variance of x at the first time, then of each increment.
        weight: (observation,) The inverse noise variances; 0 where the value is missing.
    """

    def __init__(
        self, design: _Design, increment_variances: Floats, effect_sd: Floats, weight: Floats
    ) -> None:
        self._design = design
        self._increment_variances = increment_variances
        self._used_effects = (
            np.flatnonzero(weight @ abs(design.effect_matrix)) if len(effect_sd) else np.zeros(0, int)
        )
        self._effect_sd = effect_sd[self._used_effects]
        self._weight = weight
        off_diagonal = -1 / increment_variances[1:]
        information = np.bincount(design.time_index, weight * design.loading**2, len(increment_variances))
        diagonal = 1 / increment_variances - np.append(off_diagonal, 0.0) + information
        self._pivots, self._multipliers = _factor_tridiagonal(diagonal, off_diagonal)
        backward_pivots = _factor_tridiagonal(diagonal[::-1], off_diagonal[::-1])[0][::-1]
        self.variance = 1 / (self._pivots + backward_pivots - diagonal)
        self.next_covariance = np.zeros_like(self.variance)  # of x at each time and the next
        self.next_covariance[:-1] = -self._multipliers[: len(off_diagonal)] * self.variance[1:]
        self.effect_variance = effect_sd**2
        observed_weights = weight[weight > 0]
        self._log_determinant = (
            np.log(self._pivots * increment_variances).sum() - np.log(observed_weights / (2 * np.pi)).sum()
        )
        self._coupling = np.zeros((len(diagonal), 0))
        if len(self._used_effects):
            self._eliminate_effects()

    def _eliminate_effects(self) -> None:
        self._scaled_effects = self._design.effect_matrix[:, self._used_effects] * self._effect_sd
        weighted_effects = (self._scaled_effects * self._weight[:, None]).tocsr()
        self._border = self._design.state_matrix @ weighted_effects
        solved_border = self._solve_tridiagonal(self._border.toarray(order="F"))
        effect_precision = (
            np.eye(len(self._effect_sd)) + (self._scaled_effects.T @ weighted_effects).toarray()
        )
        schur_complement = effect_precision - self._border.T @ solved_border
        self._effect_root = lapack.dtrtri(linalg.cholesky(schur_complement))[0]
        self._coupling = linalg.blas.dtrmm(1.0, self._effect_root, solved_border, side=1, overwrite_b=True)
        self._log_determinant -= 2 * np.log(np.diag(self._effect_root)).sum()
        self.variance += np.einsum("te,te->t", self._coupling, self._coupling)
        self.next_covariance[:-1] += np.einsum("te,te->t", self._coupling[:-1], self._coupling[1:])
        self.effect_variance[self._used_effects] *= np.vecdot(self._effect_root, self._effect_root)

    def solve(self, values: Floats) -> tuple[Floats, Floats, float]:
        """Return the mean of x (time,), the mean of the effects (effect,) and the log likelihood."""
        weighted_values = self._weight * values
        mean = self._solve_tridiagonal(self._design.state_matrix @ weighted_values)
        standardized_effects = np.zeros(0)
        if len(self._effect_sd):
            information = self._scaled_effects.T @ weighted_values - self._border.T @ mean
            whitened = self._effect_root.T @ information
            standardized_effects = self._effect_root @ whitened
            mean = mean - self._coupling @ whitened
            values = values - self._scaled_effects @ standardized_effects
        residuals = values - self._design.loading * mean[self._design.time_index]
        increments = np.diff(mean, prepend=0.0)
        quadratic_form = (
            self._weight @ residuals**2
            + standardized_effects @ standardized_effects
            + (increments**2 / self._increment_variances).sum()
        )
        effect_mean = np.zeros_like(self.effect_variance)
        effect_mean[self._used_effects] = self._effect_sd * standardized_effects
        return mean, effect_mean, -0.5 * (self._log_determinant + quadratic_form)

    def draw_errors(self, count: int, rng: np.random.Generator) -> Floats:
        """(count, time): draws of x less its mean."""
        time_count, effect_count = self._coupling.shape
        shocks = np.sqrt(self._pivots)[:, None] * rng.standard_normal((time_count, count))
        shocks[1:] += self._multipliers[: time_count - 1, None] * shocks[:-1]
        effect_errors = self._coupling @ rng.standard_normal((effect_count, count))
        return np.asarray((self._solve_tridiagonal(shocks) + effect_errors).T)

    def _solve_tridiagonal(self, right_side: Floats) -> Floats:
        """Solve with the precision of x given the effects. `right_side` may be overwritten."""
        if not right_side.size:
            return right_side
        solution: Floats = lapack.dpttrs(self._pivots, self._multipliers, right_side, overwrite_b=True)[0]
        return solution


def _factor_tridiagonal(diagonal: Floats, off_diagonal: Floats) -> tuple[Floats, Floats]:
    """Return the pivots and multipliers of the L D L' factorization."""
    pivots, multipliers, status = lapack.dpttrf(diagonal, off_diagonal if len(off_diagonal) else np.zeros(1))
    if status:
        raise np.linalg.LinAlgError(f"The state precision is not positive definite at time index {status}.")
    return pivots, multipliers


def _validate_arguments(observations: Observations, times: Floats) -> None:
    state_count = observations.loadings.shape[1]
    if state_count != 1:
        raise ValueError(f"loadings must have 1 column; got {state_count}.")
    if (np.diff(times) <= 0).any() or not np.isin(observations.process_time, times).all():
        raise ValueError("times must increase strictly and include every process_time.")


def _build_design(observations: Observations, times: Floats, effect_count: int) -> _Design:
    row_count = len(observations.loadings)
    time_index = np.searchsorted(times, observations.process_time)
    loading = observations.loadings[:, 0]
    rows = np.arange(row_count)
    effect_cells = (rows.repeat(observations.effect_index.shape[1]), observations.effect_index.ravel())
    return _Design(
        time_index=time_index,
        loading=loading,
        state_matrix=sparse.csr_array((loading, (time_index, rows)), (len(times), row_count)),
        effect_matrix=sparse.csr_array(
            (observations.effect_weight.ravel(), effect_cells), (row_count, effect_count)
        ),
    )


def _iterate_posteriors(
    model: StateSpace, observations: Observations, times: Floats
) -> Iterator[tuple[int, _Posterior, Floats]]:
    """Yield each batch member's index, posterior and values (0 where missing), class by class."""
    design = _build_design(observations, times, model.effect_variances.shape[1])
    classes, first_members = assign_covariance_classes(model, observations)
    values = np.nan_to_num(observations.values)
    weights = 1 / observations.effective_noise
    time_steps = np.diff(times, prepend=0.0)

    def get_member(array: Floats, member: int) -> Floats:
        return np.asarray(array[member if len(array) > 1 else 0])

    for index, first in enumerate(first_members.tolist()):
        increment_variances = get_member(model.process_covariance, first).item() * time_steps
        increment_variances[0] += get_member(model.initial_covariance, first).item()
        effect_sd = np.sqrt(get_member(model.effect_variances, first))
        posterior = _Posterior(design, increment_variances, effect_sd, get_member(weights, first))
        for member in np.flatnonzero(classes == index).tolist():
            yield member, posterior, get_member(values, member)
