"""The observation model that every poll model shares: noise variance, effect expiry and outlier weight.

`change_points` has the rule for jumps. `contest_filter` applies both rules to a model of many contests.
Arrays are in the order in which the polls became known, and no value depends on a later poll.
"""

from collections import OrderedDict
from dataclasses import dataclass

import numpy as np

from hustings.inference.state_space import Floats, Ints
from hustings.models.change_points import (
    CHANGE_Z_THRESHOLD,
    PollTimeline,
    label_unnamed_pollsters,
)

OUTLIER_Z_THRESHOLD = 3.3
"""The standardized residual beyond which a poll is downweighted."""

CHI_SQUARE_ALLOWANCE = 8.0
"""What each degree of freedom after the first may add to a poll's chi-square before it is an outlier."""

MAX_CORROBORATED_Z = 10.0
"""A poll further than this from its prediction needs a change point, or it would bend the earlier trend."""

MIN_INDEPENDENT_GAP_DAYS = 7
"""A poll can corroborate its own pollster's poll this many days later, if no other poll is between them."""

MAX_EFFECT_DAYS = 730
"""Pollsters change their methods, so a pollster's effects restart from their prior after this many days."""

MAX_ACTIVE_POLLSTERS = 300
"""They also restart once this many other pollsters have published since its last poll. That keeps the cost of
the filter linear in the number of polls."""

_MAX_LOG_INFLATION = 30.0


def compute_noise_variance(
    sample_size: Floats,
    nonoverlap_fraction: Floats,
    *,
    design_effect: Floats | float,
    nonsampling_variance: Floats | float,
    unit_variance: Floats | float = 2500.0,
) -> Floats:
    """Compute the variance of each poll around opinion plus its effects.

    Args:
        sample_size: The respondents who chose one of the modelled answers.
        nonoverlap_fraction: The fraction of the interviews that the pollster had not already published.
        design_effect: The factor on the variance of a simple random sample.
        nonsampling_variance: The variance that no sample size removes.
        unit_variance: The variance of one interview: share x (100 - share), or 2500 on the arcsine scale.
    """
    return np.asarray(
        (design_effect * unit_variance / sample_size + nonsampling_variance) / nonoverlap_fraction
    )


def compute_inflation_factor(z_score: Floats, outlier_threshold: float) -> Floats:
    """Return the factor on a poll's predictive variance, which is the inverse of its weight.

    Beyond the threshold, the weight falls with the normal density: an erroneous poll can have any value.

    >>> compute_inflation_factor(np.array([1.0, -3.5, 4.0, 5.0]), 3.5).round(1).tolist()
    [1.0, 1.0, 6.5, 587.0]
    """
    return np.asarray(np.exp(np.clip((z_score**2 - outlier_threshold**2) / 2, 0, _MAX_LOG_INFLATION)))


class OutlierRule:
    """Weights each poll by its distance from its prediction, or from its contest's previous poll if nearer.

    Two independent polls seldom share a gross error, so the second is evidence that the prediction is wrong.

    Args:
        threshold: The distance, in sds, beyond which a poll is downweighted.
        min_run_length: The previous poll counts only if this poll ends a run by this many pollsters. A run is
            consecutive polls of a contest, each beyond CHANGE_Z_THRESHOLD on one side of its prediction.
            Averages use 1, which any distant poll satisfies, and forecasts 3: see docs/average-model.md.
        importance: (series, poll) weights of the squared z-scores. By default there is one series.
        degrees_of_freedom: (poll,) Of their weighted sum.
    """

    def __init__(
        self,
        timeline: PollTimeline,
        contest_index: Ints,
        threshold: float,
        *,
        min_run_length: int,
        importance: Floats | None = None,
        degrees_of_freedom: Floats | float = 1.0,
    ) -> None:
        rows = np.arange(len(contest_index))
        order = np.argsort(contest_index, kind="stable")
        has_same_contest = np.diff(contest_index[order]) == 0
        previous_rows = np.full(len(rows), -1)
        previous_rows[order[1:][has_same_contest]] = order[:-1][has_same_contest]
        pollsters = label_unnamed_pollsters(timeline.pollster_index)
        gap_days = timeline.day - timeline.day[previous_rows]
        follows_gap = (previous_rows == rows - 1) & (gap_days >= MIN_INDEPENDENT_GAP_DAYS)
        follows_poll = (previous_rows >= 0) & ~timeline.is_result[previous_rows]
        self._is_independent = follows_poll & ((pollsters != pollsters[previous_rows]) | follows_gap)
        self._previous_rows = previous_rows
        self._pollsters = pollsters
        self._threshold = threshold
        self._min_run_length = min_run_length
        self._scales = np.sqrt(~timeline.is_result * (np.ones((1, 1)) if importance is None else importance))
        self._allowance = CHI_SQUARE_ALLOWANCE * np.maximum(degrees_of_freedom - 1, np.zeros(len(rows)))
        self._z_scores = np.zeros_like(self._scales)
        self._is_in_run = np.zeros(len(rows), bool)
        self._run_pollsters: dict[int, set[int]] = {}

    def inflate_variance(self, z_scores: Floats, rows: slice) -> Floats:
        """Record the (series, poll) `z_scores` of `rows`; return each poll's variance inflation factor."""
        self._z_scores[:, rows] = z_scores
        distance = self._compute_distance(z_scores, rows)
        is_eligible = self._is_independent[rows] & (distance <= MAX_CORROBORATED_Z)
        if self._min_run_length > 1:
            is_eligible &= self._update_run_lengths(distance, rows) >= self._min_run_length
        if distance.max() <= self._threshold:
            return np.ones(len(distance))
        from_previous = self._compute_distance(z_scores - self._z_scores[:, self._previous_rows[rows]], rows)
        np.minimum(distance, from_previous, out=distance, where=is_eligible)
        return compute_inflation_factor(distance, self._threshold)

    def _compute_distance(self, z_scores: Floats, rows: slice) -> Floats:
        chi_square = np.square(self._scales[:, rows] * z_scores).sum(axis=0)
        return np.asarray(np.sqrt(np.maximum(chi_square - self._allowance[rows], 0)))

    def _update_run_lengths(self, distance: Floats, rows: slice) -> Ints:
        """Return the number of pollsters, up to `min_run_length`, in the run that each poll ends."""
        run_lengths = np.zeros(len(distance), np.int64)
        self._is_in_run[rows] = distance > CHANGE_Z_THRESHOLD
        for offset in np.flatnonzero(self._is_in_run[rows]).tolist():
            row = rows.start + offset
            previous_row = self._previous_rows[row]
            has_same_side = self._z_scores[:, row] @ self._z_scores[:, previous_row] > 0
            continues_run = previous_row >= 0 and self._is_in_run[previous_row] and has_same_side
            pollsters = self._run_pollsters[previous_row] if continues_run else set()
            if len(pollsters) < self._min_run_length:
                pollsters = pollsters | {self._pollsters[row]}
            self._run_pollsters[row] = pollsters
            run_lengths[offset] = len(pollsters)
        return run_lengths


@dataclass(frozen=True)
class EffectSegments:
    """A segment is a run of polls with one key that share one effect."""

    index: Ints  # (poll,)
    count: int
    active_keys: Ints  # sorted keys, at least 0, that are within the capacity; their last segments are first
    eviction_count: int  # the polls that started a new segment only because of the capacity


def assign_effect_segments(
    keys: Ints, known_days: Ints, capacity: int = MAX_ACTIVE_POLLSTERS
) -> EffectSegments:
    """Assign each poll to a segment of its key.

    A poll continues its key's segment if that began at most MAX_EFFECT_DAYS earlier, and the key is among the
    `capacity` most recently used. Unnamed pollsters share a negative key: they may all be the same one.
    """
    first_rows = []
    first_row_by_key: OrderedDict[int, int] = OrderedDict()
    evicted_first_rows: dict[int, int] = {}
    eviction_count = 0
    days = known_days.tolist()
    for row, key in enumerate(keys.tolist()):
        first_row = first_row_by_key.pop(key, row)
        if days[row] - days[first_row] > MAX_EFFECT_DAYS:
            first_row = row
        elif key in evicted_first_rows:
            eviction_count += days[row] - days[evicted_first_rows.pop(key)] <= MAX_EFFECT_DAYS
        first_row_by_key[key] = first_row
        first_rows.append(first_row)
        if len(first_row_by_key) > capacity:
            evicted_first_rows.update([first_row_by_key.popitem(last=False)])
    active_keys = sorted(key for key in first_row_by_key if key >= 0)
    is_active = np.isin(first_rows, [first_row_by_key[key] for key in active_keys])
    sort_key = np.where(is_active, keys, keys.max(initial=0) + 1 + np.array(first_rows, np.int64))
    segments, index = np.unique(sort_key, return_inverse=True)
    return EffectSegments(
        index=index,
        count=len(segments),
        active_keys=np.array(active_keys, np.int64),
        eviction_count=eviction_count,
    )
