"""The covariance K of one cycle's polls, factored as a block-diagonal matrix plus a low-rank one.

The polls are split by date into intervals of about POLLS_PER_INTERVAL. Given opinion at the knots between the
intervals, the random walk's bridges within them are independent. So K = B + Z G Z' exactly, where

- B has one block an interval: the noise, the bridge, and the effects that no other interval's polls have;
- G is the covariance of the shared variables: opinion at the knots, change points and the other effects.

By Woodbury's identity K^-1 = B^-1 - B^-1 Z C Z' B^-1, where C = (G^-1 + Z' B^-1 Z)^-1 is the posterior
covariance of the shared variables.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg import block_diag

from hustings.inference.linear_algebra import invert_positive_definite
from hustings.inference.state_space import Floats, Ints
from hustings.models.two_party.likelihood import PollLikelihoodModel

POLLS_PER_INTERVAL = 280
"""It affects the speed, not the result."""


@dataclass(frozen=True, kw_only=True)
class _Interval:
    rows: Ints  # its polls
    bridge: Floats  # (row, row): the bridge's covariance, for a walk of variance 1 a day
    local_effects: Ints
    local_loadings: Floats  # (row, local effect)
    variables: Ints  # the columns of Z that are not zero in these rows
    precision: Floats  # (row, row): its block of B^-1
    weighted_loadings: Floats  # (row, variable): its block of B^-1 Z


@dataclass(frozen=True)
class Traces:
    """The derivatives of log det K, so that trace(K^-1 D) is their sum of products with those in D."""

    noise: Floats  # (poll,): by the noise variance
    effects: Floats  # (effect,): by the effect's variance
    walk: Floats  # (unit, unit): by the random walk's covariance over one day


class PollCovariance:
    """K, with the outliers' noise and the change points of the model's robust fit."""

    def __init__(self, model: PollLikelihoodModel) -> None:
        design = model.design
        system = model.robust_fit.model
        observations = model.robust_fit.observations
        self._unit_loadings = model.geography.contests.aggregation_matrix[design.geography_index]
        self._effect_variances = system.effect_variances[0]
        walk_covariance = model.geography.compute_covariance(model.parameters.random_walk_sd)
        self._walk_precision = invert_positive_definite(walk_covariance)
        unit_count = len(walk_covariance)

        knots = np.union1d(0.0, np.sort(design.days_left)[::-POLLS_PER_INTERVAL])
        differences = np.diff(np.eye(len(knots)), axis=0)
        self._knot_precision = differences.T / np.diff(knots) @ differences
        interval_index = np.searchsorted(knots, design.days_left) - 1
        uses_effect = np.zeros((len(knots) - 1, len(self._effect_variances)), bool)
        poll_rows, terms = np.nonzero(design.effect_weight)
        uses_effect[interval_index[poll_rows], design.effect_index[poll_rows, terms]] = True
        is_shared = uses_effect.sum(axis=0) > 1
        self._shared_effects = np.flatnonzero(is_shared)

        # The state is the consensus, the drift, and then each change point.
        initial_covariance = system.initial_covariance[0]
        change_loadings = observations.loadings[:, 2 * unit_count :]
        precision = block_diag(
            np.kron(self._knot_precision, self._walk_precision),
            np.diag(
                1 / np.r_[initial_covariance.diagonal()[2 * unit_count :], self._effect_variances[is_shared]]
            ),
        )
        consensus = np.s_[:unit_count, :unit_count]
        precision[consensus] += invert_positive_definite(initial_covariance[consensus])
        change_variables = len(knots) * unit_count + np.arange(change_loadings.shape[1])
        self._effect_variables = len(precision) - is_shared.sum() + np.arange(is_shared.sum())

        self._intervals = []
        for index, (start, end) in enumerate(pairwise(knots)):
            rows = np.flatnonzero(interval_index == index)
            unit_loadings = self._unit_loadings[rows]
            fraction = (design.days_left[rows, None] - start) / (end - start)
            bridge = (end - start) * (np.minimum(fraction, fraction.T) - fraction * fraction.T)
            effect_loadings = np.zeros((len(rows), len(is_shared)))
            np.put_along_axis(effect_loadings, design.effect_index[rows], design.effect_weight[rows], axis=1)
            local_effects = np.flatnonzero(uses_effect[index] & ~is_shared)
            local_loadings = effect_loadings[:, local_effects]

            block = unit_loadings @ walk_covariance @ unit_loadings.T * bridge
            block += local_loadings * self._effect_variances[local_effects] @ local_loadings.T
            np.fill_diagonal(block, block.diagonal() + observations.noise[0, rows])
            knot_variables = np.arange(index * unit_count, (index + 2) * unit_count)
            variables = np.r_[
                knot_variables, change_variables, self._effect_variables[uses_effect[index, is_shared]]
            ]
            loadings = np.hstack(
                [
                    (1 - fraction) * unit_loadings,
                    fraction * unit_loadings,
                    change_loadings[rows],
                    effect_loadings[:, uses_effect[index] & is_shared],
                ]
            )
            block_precision = invert_positive_definite(block)
            weighted_loadings = block_precision @ loadings
            entries = (variables[:, None] * len(precision) + variables).ravel()  # faster than np.ix_
            np.add.at(precision.reshape(-1), entries, (loadings.T @ weighted_loadings).ravel())
            interval = _Interval(
                rows=rows,
                bridge=bridge,
                local_effects=local_effects,
                local_loadings=local_loadings,
                variables=variables,
                precision=block_precision,
                weighted_loadings=weighted_loadings,
            )
            self._intervals.append(interval)
        self._posterior_covariance = invert_positive_definite(precision)

    def solve(self, values: Floats) -> Floats:
        """Return K^-1 `values`, for (poll,) or (poll, column)."""
        information = np.zeros((len(self._posterior_covariance), *values.shape[1:]))
        for interval in self._intervals:
            information[interval.variables] += interval.weighted_loadings.T @ values[interval.rows]
        mean = self._posterior_covariance @ information
        solution = np.empty_like(values)
        for interval in self._intervals:
            solution[interval.rows] = (
                interval.precision @ values[interval.rows]
                - interval.weighted_loadings @ mean[interval.variables]
            )
        return solution

    def compute_traces(self) -> Traces:
        """Take the terms of B from the diagonal blocks of K^-1, and those of G from G^-1 - G^-1 C G^-1."""
        covariance = self._posterior_covariance
        knot_count = len(self._knot_precision)
        unit_count = len(self._walk_precision)
        knot_blocks = covariance[: knot_count * unit_count, : knot_count * unit_count].reshape(
            knot_count, unit_count, knot_count, unit_count
        )
        knot_sum = np.einsum("kl,kulv->uv", self._knot_precision, knot_blocks)
        walk = (
            len(self._intervals) * self._walk_precision
            - self._walk_precision @ knot_sum @ self._walk_precision
        )
        effects = np.zeros(len(self._effect_variances))
        prior_variances = self._effect_variances[self._shared_effects]
        posterior_variances = covariance.diagonal()[self._effect_variables]
        effects[self._shared_effects] = (prior_variances - posterior_variances) / prior_variances**2
        noise = np.empty(len(self._unit_loadings))
        for interval in self._intervals:
            weighted_loadings = interval.weighted_loadings
            variable_covariance = covariance[interval.variables].take(interval.variables, axis=1)
            inverse_block = interval.precision - weighted_loadings @ variable_covariance @ weighted_loadings.T
            noise[interval.rows] = inverse_block.diagonal()
            local_loadings = interval.local_loadings
            effects[interval.local_effects] = np.vecdot(local_loadings.T @ inverse_block, local_loadings.T)
            unit_loadings = self._unit_loadings[interval.rows]
            walk += unit_loadings.T @ (inverse_block * interval.bridge) @ unit_loadings
        return Traces(noise, effects, walk)
