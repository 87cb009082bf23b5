"""Filters one group of series (see `measurements`). For each series,

    poll = opinion[mid-field] + house effect + population effect + sponsor effect + noise
    result = opinion[its day]
    opinion[t] - opinion[t - 1] ~ N(0, walk variance[t] + the variance of any change point on t)

The series of a group have the same variances, change points and outlier weights, so those that the same polls
offered share one covariance matrix. Process time is the cumulative variance of opinion.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hustings.inference.filtering import FilterResult, run_filter
from hustings.inference.state_space import Floats, Ints, Observations, StateSpace
from hustings.models.average.hyperparameters import (
    HOUSE_EFFECT_SD,
    NONSAMPLING_VARIANCE,
    VarianceEstimates,
    VarianceEstimator,
)
from hustings.models.average.measurements import Measurements
from hustings.models.average.poll_rows import POPULATIONS, SPONSOR_PARTIES, PollRows
from hustings.models.change_points import ChangePoint, find_change_points
from hustings.models.observation import OutlierRule, compute_noise_variance

POPULATION_EFFECT_SD = 1.5
"""The prior sd of the difference between a population and the one that the average describes."""

SPONSOR_EFFECT_SD = 2.5
"""The prior sd of the effect that all polls for one party share."""

JUMP_SD = 6.0
"""The sd of the change on a day on which the user says that opinion may jump."""

LATE_SWING_SD = 1.5
"""The sd of the change on the day of a result: part of the polls' error is late swing, not house effects."""

SHARED_EFFECT_COUNT = len(POPULATIONS) + len(SPONSOR_PARTIES)
"""The effects are the populations, then the sponsors' parties, then the pollsters' segments."""

_INITIAL_VARIANCE = 100.0**2
_RESULT_VARIANCE = 0.01**2
_MIN_FREE_FRACTION = 0.05


@dataclass(frozen=True)
class FilterSettings:
    last_day: int
    reference_population: int  # the index in POPULATIONS of the population that the average describes
    segment_index: Ints  # (row,) the house effect's segment, -1 for a result
    jump_days: Sequence[int]
    walk_scale: float
    outlier_threshold: float


@dataclass(frozen=True)
class CumulativeProcessVariance:
    first_day: int
    walk_part: Floats  # (day,) from `first_day`; its last increment continues after its last day
    change_points: list[ChangePoint]

    def evaluate(self, days: Ints, known_days: Ints | int) -> Floats:
        """Return the process time of `days`, with the change points that were known on `known_days`."""
        index = np.minimum(days - self.first_day, len(self.walk_part) - 1)
        last_increment = self.walk_part[-1] - self.walk_part[-2]
        process_time: Floats = self.walk_part[index] + (days - self.first_day - index) * last_increment
        for change in self.change_points:
            process_time += change.variance * change.select_affected(days, known_days)
        return process_time.round(7)


@dataclass(frozen=True)
class FilteredGroup:
    measurements: Measurements
    variances: VarianceEstimates
    process_variance: CumulativeProcessVariance
    prior_mean: Floats  # (series,) the first value of each
    model: StateSpace
    observations: Observations  # less `prior_mean`
    result: FilterResult
    detected_changes: list[tuple[int, ChangePoint]]  # with the index of the series that showed each

    @cached_property
    def _cumulative_moments(self) -> tuple[Floats, Floats]:
        """(row + 1, series): the mean after each number of rows, and the variance less process time."""
        gain = self.result.whitened_gain[:, :, 0].T
        updates = np.vstack([self.prior_mean, gain * self.result.whitened_innovation.T])
        reductions = np.vstack([np.full_like(self.prior_mean, _INITIAL_VARIANCE), -(gain**2)])
        return updates.cumsum(axis=0), reductions.cumsum(axis=0)

    def get_means(self, row_counts: Ints) -> Floats:
        """(estimate, series): the mean of opinion given the first `row_counts` rows."""
        return self._cumulative_moments[0][row_counts]

    def get_variances(self, row_counts: Ints, days: Ints, known_days: Ints | int) -> Floats:
        """(estimate, series): the variance of opinion on `days`, which none of those rows is after."""
        process_time = self.process_variance.evaluate(days, known_days)
        return np.maximum(self._cumulative_moments[1][row_counts] + process_time[:, None], 0.0)


def filter_group(rows: PollRows, measurements: Measurements, settings: FilterSettings) -> FilteredGroup:
    """Estimate the variances and filter. If the polls show change points, do both again with them."""
    timeline = rows.timeline

    def scale_to_group(change: ChangePoint) -> ChangePoint:
        row = max(int(rows.count_known(min(change.day, change.known_day))) - 1, 0)
        return replace(change, variance=change.variance * float(measurements.unit_variance[row]))

    declared = [ChangePoint(day, day, JUMP_SD**2) for day in sorted(set(settings.jump_days))]
    declared += [ChangePoint(day, day, LATE_SWING_SD**2) for day in timeline.day[timeline.is_result].tolist()]
    declared = [scale_to_group(change) for change in (*declared, *measurements.field_changes)]
    estimator = VarianceEstimator(rows, measurements)
    group = _run_pass(rows, measurements, settings, estimator, declared)

    levels = group.get_means(np.arange(len(rows))).T + group.result.innovation
    free_fraction = np.maximum(1 - measurements.fraction, _MIN_FREE_FRACTION)
    sds = np.sqrt(group.result.variance * free_fraction)
    detected = []
    for series in range(len(levels)):
        for change in find_change_points(timeline, levels[series], sds[series]):
            row = np.flatnonzero(~np.isnan(levels[series, : rows.count_known(change.known_day)]))[-1]
            factor = measurements.importance[series, row] / free_fraction[series, row]
            if factor > 0:
                detected.append((series, replace(change, variance=change.variance * factor)))
    if not detected:
        return group
    merged = _merge_change_points([change for _, change in detected])
    return replace(
        _run_pass(rows, measurements, settings, estimator, declared + merged), detected_changes=detected
    )


def filter_dependent_group(
    rows: PollRows, measurements: Measurements, settings: FilterSettings, parent: FilteredGroup
) -> FilteredGroup:
    """Filter the parts of a quantity with the variances and change points of `parent`, their sum."""
    return _run_filter(rows, measurements, settings, parent.variances, parent.process_variance)


def _merge_change_points(changes: list[ChangePoint]) -> list[ChangePoint]:
    """Count once a jump that several series show: a later detection adds only its excess variance."""
    merged: list[ChangePoint] = []
    for change in sorted(changes, key=lambda change: (change.known_day, -change.variance, change.day)):
        counted_variance = sum(earlier.variance for earlier in merged if earlier.known_day >= change.day)
        if change.variance > counted_variance:
            merged.append(replace(change, variance=change.variance - counted_variance))
    return merged


def _run_pass(
    rows: PollRows,
    measurements: Measurements,
    settings: FilterSettings,
    estimator: VarianceEstimator,
    change_points: list[ChangePoint],
) -> FilteredGroup:
    timeline = rows.timeline
    variances = estimator.estimate(change_points)
    variances = replace(variances, walk_variance=variances.walk_variance * settings.walk_scale**2)
    days = np.arange(timeline.day.min(), settings.last_day + 2)
    row_counts = rows.count_known(days)
    increments = variances.walk_variance[row_counts] * np.append(1.0, measurements.unit_variance)[row_counts]
    process_variance = CumulativeProcessVariance(int(days[0]), increments.cumsum(), change_points)
    return _run_filter(rows, measurements, settings, variances, process_variance)


def _run_filter(
    rows: PollRows,
    measurements: Measurements,
    settings: FilterSettings,
    variances: VarianceEstimates,
    process_variance: CumulativeProcessVariance,
) -> FilteredGroup:
    timeline = rows.timeline
    effect_index = np.column_stack(
        [
            rows.population_index,
            len(POPULATIONS) + rows.sponsor_index,
            SHARED_EFFECT_COUNT + settings.segment_index,
        ]
    )
    has_population_effect = (rows.population_index >= 0) & (
        rows.population_index != settings.reference_population
    )
    has_effect = np.column_stack([has_population_effect, rows.sponsor_index >= 0, rows.is_poll])
    effect_sds = np.repeat(
        [POPULATION_EFFECT_SD, SPONSOR_EFFECT_SD, HOUSE_EFFECT_SD],
        [len(POPULATIONS), len(SPONSOR_PARTIES), settings.segment_index.max() + 1],
    )
    effect_weight = measurements.effect_scale * np.sqrt(measurements.unit_variance)
    noise_ratio = variances.noise_ratio[1:]
    noise = measurements.unit_variance * compute_noise_variance(
        measurements.sample_size,
        rows.nonoverlap_fraction,
        design_effect=noise_ratio,
        nonsampling_variance=noise_ratio * NONSAMPLING_VARIANCE,
    )
    # Among named pollsters, unnamed polls are probably by several. If none is named, the ratio covers it.
    is_named = timeline.pollster_index >= 0
    noise += (HOUSE_EFFECT_SD * effect_weight) ** 2 * (~is_named & np.maximum.accumulate(is_named))
    noise = np.where(timeline.is_result, _RESULT_VARIANCE, noise + measurements.mismatch_variance)

    values = measurements.values
    prior_mean = np.nan_to_num(values[np.arange(len(values)), np.isnan(values).argmin(axis=1)])
    process_time = process_variance.evaluate(timeline.day, timeline.known_day)
    model = StateSpace(np.full((1, 1, 1), _INITIAL_VARIANCE), np.ones((1, 1, 1)), effect_sds[None] ** 2)
    observations = Observations(
        process_time=process_time,
        loadings=np.ones((len(rows), 1)),
        effect_index=effect_index * has_effect,
        effect_weight=has_effect * effect_weight[:, None],
        values=values - prior_mean[:, None],
        noise=noise[None],
        signal=np.unique(process_time, return_inverse=True)[1],
    )
    outlier_rule = OutlierRule(
        timeline,
        np.zeros(len(rows), np.int64),
        settings.outlier_threshold,
        min_run_length=1,
        importance=measurements.importance,
        degrees_of_freedom=(measurements.importance * (1 - measurements.fraction)).sum(axis=0),
    )
    return FilteredGroup(
        measurements=measurements,
        variances=variances,
        process_variance=process_variance,
        prior_mean=prior_mean,
        model=model,
        observations=observations,
        result=run_filter(model, observations, variance_inflation=outlier_rule.inflate_variance),
        detected_changes=[],
    )
