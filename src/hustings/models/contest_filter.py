"""Filters the polls of many contests, with the shared outlier and change-point rules.

Arrays are in the order in which the polls became known, and no value depends on a later poll.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hustings.inference.filtering import FilterResult, run_filter
from hustings.inference.state_space import Bools, Floats, Ints, Observations, StateSpace
from hustings.models.change_points import (
    RUN_POLL_COUNT,
    ChangePoint,
    PollTimeline,
    find_change_points,
    label_unnamed_pollsters,
)
from hustings.models.observation import OUTLIER_Z_THRESHOLD, OutlierRule, compute_inflation_factor


@dataclass(frozen=True, kw_only=True)
class PollContext:
    """(poll,) arrays that the outlier and change-point rules need."""

    day: Ints  # the day number that the poll describes
    known_day: Ints
    pollster_index: Ints  # -1 if unnamed
    contest_index: Ints
    prior_z_score: Floats  # against the prior without drift, which years ahead would admit any value


@dataclass(frozen=True)
class ContestLayout:
    """How the contests map to the state."""

    common_loading: Floats  # (state,): the national level as a linear function of the state
    common_direction: Floats  # (state,): the change of state that moves every contest by one point


@dataclass(frozen=True, kw_only=True)
class RobustFit:
    """The filtered polls. Each change point is one more constant state variable, after the model's own.

    After m polls, the model's own state is x + `common_direction` x the sum of those with change_rows < m.
    """

    model: StateSpace
    observations: Observations  # with the outliers' noise inflated, so that the model is Gaussian
    result: FilterResult
    common_direction: Floats  # (state,)
    change_rows: Ints  # (change,) the first poll of the day on which the change point was detected
    change_variances: Floats  # (change,)

    @property
    def weight(self) -> Floats:
        """(poll,): the outlier weight, in (0, 1]."""
        return 1 / self.result.inflation_factor

    @cached_property
    def whitened_gain(self) -> Floats:
        """(poll, state): the gain on the model's own state, change points included."""
        return self.fold_changes(self.result.whitened_gain[0])

    def fold_changes(self, values: Floats) -> Floats:
        """Map (..., state + change) values of the augmented state to (..., state)."""
        if not len(self.change_rows):
            return values
        state_count = len(self.common_direction)
        change_sum = values[..., state_count:].sum(axis=-1, keepdims=True)
        return np.asarray(values[..., :state_count] + change_sum * self.common_direction)


def filter_polls(
    model: StateSpace,
    observations: Observations,
    context: PollContext,
    layout: ContestLayout,
    *,
    outlier_threshold: float | None = None,
    reported_effect_count: int = 0,
) -> RobustFit:
    """Filter the polls of many contests (a batch of 1), with outlier weights and national change points."""
    threshold = OUTLIER_Z_THRESHOLD if outlier_threshold is None else outlier_threshold
    timeline = PollTimeline(
        day=context.day,
        known_day=context.known_day,
        pollster_index=context.pollster_index,
        is_result=np.zeros(len(context.day), bool),
    )
    outlier_rule = OutlierRule(timeline, context.contest_index, threshold, min_run_length=RUN_POLL_COUNT)

    def inflate_variance(z_scores: Floats, rows: slice) -> Floats:
        prior_factor = compute_inflation_factor(context.prior_z_score[rows], threshold)
        return np.maximum(outlier_rule.inflate_variance(z_scores, rows), prior_factor)

    def run_pass(changes: list[ChangePoint]) -> RobustFit:
        variances = np.array([change.variance for change in changes])
        follows_change = np.zeros((len(context.day), len(changes)), bool)
        for index, change in enumerate(changes):
            follows_change[:, index] = change.select_affected(context.day, context.known_day)
        augmented_model, augmented_observations = _append_change_states(
            model, observations, layout.common_direction, follows_change, variances
        )
        result = run_filter(
            augmented_model,
            augmented_observations,
            variance_inflation=inflate_variance,
            reported_effect_count=reported_effect_count,
        )
        return RobustFit(
            model=augmented_model,
            observations=replace(augmented_observations, noise=result.noise),
            result=result,
            common_direction=layout.common_direction,
            change_rows=np.searchsorted(context.known_day, [change.known_day for change in changes]),
            change_variances=variances,
        )

    fit = run_pass([])
    changes = _find_national_changes(fit, timeline, layout, context.prior_z_score <= threshold)
    return run_pass(changes) if changes else fit


def _find_national_changes(
    fit: RobustFit, timeline: PollTimeline, layout: ContestLayout, is_tested: Bools
) -> list[ChangePoint]:
    """Apply the change-point rule to the national level that each poll implies, whatever its contest."""
    result = fit.result
    updates = fit.whitened_gain @ layout.common_loading * result.whitened_innovation[0]
    levels = updates.cumsum() - updates + result.innovation[0]
    # A release is the polls that one pollster published on one day. It counts once, whatever its contests.
    rows = np.flatnonzero(is_tested)
    release_key = (timeline.known_day << 32) + label_unnamed_pollsters(timeline.pollster_index)
    _, first_rows, release = np.unique(release_key[rows], return_index=True, return_inverse=True)
    precision = 1 / result.variance[0, rows]
    release_precision = np.bincount(release, precision)
    release_level = np.bincount(release, precision * levels[rows]) / release_precision
    release_sd = np.sqrt(np.bincount(release) / release_precision)
    order = np.argsort(first_rows)
    releases = timeline.select_rows(rows[first_rows[order]])
    return find_change_points(releases, release_level[order], release_sd[order], accept_after_gap=False)


def _append_change_states(
    model: StateSpace, observations: Observations, direction: Floats, follows_change: Bools, variances: Floats
) -> tuple[StateSpace, Observations]:
    """Augment the state with a constant for each change point, which the polls that follow it load on."""
    change_count = len(variances)
    if not change_count:
        return model, observations
    padding = ((0, 0), (0, change_count), (0, change_count))
    initial_covariance = np.pad(model.initial_covariance, padding)
    initial_covariance[0, -change_count:, -change_count:] = np.diag(variances)
    change_loadings = (observations.loadings @ direction)[:, None] * follows_change
    signal = observations.signal
    if signal is not None:
        for column in follows_change.T:
            signal = np.unique(2 * signal + column, return_inverse=True)[1]
    return (
        StateSpace(initial_covariance, np.pad(model.process_covariance, padding), model.effect_variances),
        replace(observations, loadings=np.hstack([observations.loadings, change_loadings]), signal=signal),
    )
