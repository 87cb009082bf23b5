"""The exact filter: the posterior after each observation, in order of arrival.

It is a Kalman filter that takes observations in blocks and keeps only the variables that a later block needs
(see `filter_plan`). The cost is linear in the observations and quadratic in the variables kept.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hustings.inference.filter_plan import build_filter_plan
from hustings.inference.filter_state import FilterState
from hustings.inference.linear_algebra import invert_cholesky_factor
from hustings.inference.state_space import (
    Floats,
    Ints,
    Observations,
    StateSpace,
    assign_covariance_classes,
    expand_classes,
)
from hustings.inference.threads import limit_blas_threads

VarianceInflation = Callable[[Floats, slice], Floats]
"""Maps the standardized innovations (batch, row) of a slice of the observations to a factor (row,), at least
1, on their predictive variances. Each factor must depend only on its own and earlier rows. A slice may be
passed several times; the last call has its final innovations."""

_MAX_DENSE_SLOT_COUNT = 64  # up to which a matrix product is faster than gathering rows


@dataclass(frozen=True)
class FilterResult:
    """Given the first m observations, and for any t at or after their process times,

        E x(t) = sum_{i < m} whitened_gain[i] whitened_innovation[i]
        Cov x(t) = initial_covariance + t process_covariance - sum_{i < m} whitened_gain[i] whitened_gain[i]'

    A missing observation has a gain and innovations of 0, and an infinite variance.
    """

    whitened_gain: Floats  # (batch, observation, state)
    whitened_innovation: Floats  # (batch, observation), independent standard normal under the model
    standardized_innovation: Floats  # (batch, observation): prediction error over its sd, before inflation
    variance: Floats  # (batch, observation), of the prediction from the earlier observations
    noise: Floats  # (batch, observation), after inflation: with these variances the model is Gaussian
    inflation_factor: Floats  # (observation,)
    effect_mean: Floats  # (batch, reported effect), given all observations
    effect_variance: Floats  # (batch, reported effect)
    mean_by_group: Floats  # (batch, state, group): the final mean, split by the group of the values

    @property
    def innovation(self) -> Floats:
        """(batch, observation): each value less its prediction; NaN where it is missing."""
        return self.standardized_innovation * np.sqrt(
            np.where(np.isinf(self.variance), np.nan, self.variance)
        )

    @property
    def log_density(self) -> Floats:
        """(batch, observation): the predictive log densities. Their sum is the marginal log likelihood."""
        density = -0.5 * (np.log(2 * np.pi * self.variance) + self.standardized_innovation**2)
        return np.where(np.isfinite(self.variance), density, 0.0)


@limit_blas_threads()
def run_filter(
    model: StateSpace,
    observations: Observations,
    *,
    variance_inflation: VarianceInflation | None = None,
    reported_effect_count: int = 0,
    groups: Ints | None = None,
    block_size: int | None = None,
) -> FilterResult:
    """Condition on the observations in order.

    Args:
        variance_inflation: Downweights outliers. A factor is fixed on arrival, from earlier rows only.
        reported_effect_count: How many of the first effects to keep to the end and report.
        groups: (observation,) a group index for each observation, for `mean_by_group`.
        block_size: Observations per step. It affects the speed, not the result.
    """
    row_count, state_count = observations.loadings.shape
    classes, first_members = assign_covariance_classes(model, observations)
    groups = np.zeros(row_count, np.int64) if groups is None else groups
    block_size = block_size or _choose_block_size(len(first_members), state_count + reported_effect_count)
    plan = build_filter_plan(observations, model.effect_variances.shape[1], reported_effect_count, block_size)

    batch_shape = (len(classes), row_count)
    values = np.broadcast_to(np.nan_to_num(observations.values), batch_shape)
    noise = np.broadcast_to(observations.effective_noise, batch_shape)[first_members]
    gain = np.empty((len(first_members), row_count, state_count))
    variance = np.empty_like(noise)
    whitened_innovation = np.empty(batch_shape)
    inflation_factor = np.empty(row_count)
    term_weights = np.column_stack([np.ones(row_count), observations.effect_weight])
    state = FilterState(model, plan, classes, group_count=int(groups.max(initial=0)) + 1)
    for block in plan.blocks:
        rows = block.rows
        slots = block.slots
        weights = term_weights[rows]
        state.advance(observations, block)
        cross_covariance = _combine_slots(state.covariance, slots, weights)
        errors = -_combine_slots(state.mean, slots, weights)
        errors[:, np.arange(len(slots)), groups[rows]] += values[:, rows]
        whitening, variance[:, rows], inflation_factor[rows] = _compute_whitening(
            covariance=_combine_slots(cross_covariance.mT.copy(), slots, weights),
            noise=noise[:, rows],
            errors=errors.sum(axis=2),
            classes=classes,
            variance_inflation=variance_inflation,
            rows=rows,
        )
        state.release(block)
        cross_covariance[:, :, block.released_slots] = cross_covariance[:, :, block.moved_slots]
        cross_covariance = whitening @ cross_covariance[:, :, : block.kept_slot_count]
        errors = expand_classes(whitening, classes) @ errors
        state.update(cross_covariance, errors)
        gain[:, rows] = cross_covariance[:, :, :state_count]
        whitened_innovation[:, rows] = errors.sum(axis=2)

    added_noise = (inflation_factor - 1) * np.where(np.isinf(variance), 0.0, variance)
    effect_mean, effect_variance = state.get_effect_moments(plan.reported_effect_slots)
    return FilterResult(
        whitened_gain=gain if len(gain) == len(classes) else gain[classes],
        whitened_innovation=whitened_innovation,
        standardized_innovation=whitened_innovation * np.sqrt(inflation_factor),
        variance=variance[classes],
        noise=(noise + added_noise)[classes],
        inflation_factor=inflation_factor,
        effect_mean=effect_mean,
        effect_variance=effect_variance,
        mean_by_group=state.mean[:, :state_count],
    )


def _choose_block_size(class_count: int, kept_variable_count: int) -> int:
    """Large blocks make a large state's updates matrix products; small ones suit many small states."""
    if kept_variable_count >= 64:
        return 128
    if class_count <= 2:
        return 96
    return 48 if class_count <= 24 else 16


def _combine_slots(matrix: Floats, slots: Ints, weights: Floats) -> Floats:
    """(batch, row, column): each row's weighted sum of `matrix` (batch, slot, column) over its slots."""
    if matrix.shape[1] > _MAX_DENSE_SLOT_COUNT:
        return np.asarray(np.vecmat(weights, matrix[:, slots]))
    design = np.zeros((len(slots), matrix.shape[1]))
    np.add.at(design, (np.arange(len(slots))[:, None], slots), weights)
    return np.asarray(design @ matrix)


def _compute_whitening(
    *,
    covariance: Floats,
    noise: Floats,
    errors: Floats,
    classes: Ints,
    variance_inflation: VarianceInflation | None,
    rows: slice,
) -> tuple[Floats, Floats, Floats]:
    """Invert the Cholesky factor of `covariance` + diag(`noise`), inflating the pivots of outliers.

    A missing row (infinite noise) is replaced by a row of the identity, and zeroed in the result.

    Returns:
        The inverse factor (class, row, row), the predictive variances before inflation (class, row), and the
        inflation factors (row,).
    """
    is_observed = np.isfinite(noise)
    diagonal = np.arange(noise.shape[1])
    if not is_observed.all():
        covariance = covariance * (is_observed[:, :, None] & is_observed[:, None, :])
    covariance[:, diagonal, diagonal] += np.where(is_observed, noise, 1.0)
    has_rows = is_observed.any(axis=1)
    whitening = np.zeros(covariance.shape)
    whitening[has_rows] = invert_cholesky_factor(covariance[has_rows])
    whitening[:, diagonal, diagonal] *= is_observed
    inflation_factor = np.ones(len(diagonal))
    first_unchecked = 0
    while variance_inflation is not None:
        whitened_errors = np.matvec(expand_classes(whitening, classes), errors)
        proposed = variance_inflation(whitened_errors * np.sqrt(inflation_factor), rows)
        outliers = np.flatnonzero(proposed[first_unchecked:] > 1)
        if not len(outliers):
            break
        row = first_unchecked + int(outliers[0])
        inflation_factor[row] = proposed[row]
        _inflate_pivot(whitening[:, row:], row, proposed[row])
        first_unchecked = row + 1
    precision = whitening[:, diagonal, diagonal] ** 2 * inflation_factor
    variance = np.divide(1, precision, out=np.full_like(precision, np.inf), where=is_observed)
    return whitening, variance, inflation_factor


def _inflate_pivot(whitening: Floats, column: int, factor: float) -> None:
    """Update the inverse Cholesky factor in place, for a `factor` on one row's predictive variance.

    That adds a rank-one term to the covariance, which changes only this row and the later ones. `whitening`
    (class, row, column) holds those rows.
    """
    pivot = whitening[:, :1, column]
    direction = whitening[:, :, column] * np.sqrt(factor - 1) / np.where(pivot > 0, pivot, np.inf)
    norms = 1 + np.square(direction).cumsum(axis=1)
    projections = (direction[:, :-1, None] * whitening[:, :-1]).cumsum(axis=1)
    whitening[:, 1:] -= (direction[:, 1:] / norms[:, :-1])[:, :, None] * projections
    whitening[:, 1:] *= np.sqrt(norms[:, :-1] / norms[:, 1:])[:, :, None]
    whitening[:, :1] /= np.sqrt(norms[:, :1, None])
