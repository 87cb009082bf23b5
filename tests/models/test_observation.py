"""The observation model that the average and the forecasts share."""

import numpy as np
import pytest

from hustings.models.change_points import PollTimeline
from hustings.models.observation import (
    MAX_EFFECT_DAYS,
    OutlierRule,
    assign_effect_segments,
    compute_noise_variance,
)


def test_compute_noise_variance_matches_binomial():
    actual = compute_noise_variance(
        np.array([400.0]), np.array([0.5]), design_effect=1.5, nonsampling_variance=1.0, unit_variance=20 * 80
    )
    assert actual == pytest.approx([2 * (1.5 * 1e4 * 0.2 * 0.8 / 400 + 1)])


def test_assign_effect_segments_restarts_after_max_days():
    days = np.array([0, 1, MAX_EFFECT_DAYS, MAX_EFFECT_DAYS + 1, MAX_EFFECT_DAYS + 1])
    segments = assign_effect_segments(np.array([7, 3, 7, 7, 3]), days)
    assert segments.index.tolist() == [2, 0, 2, 1, 0]
    assert segments.active_keys.tolist() == [3, 7]
    assert segments.eviction_count == 0


def test_assign_effect_segments_counts_evictions():
    segments = assign_effect_segments(np.array([0, 1, 2, 0, 2]), np.zeros(5, int), capacity=2)
    assert segments.index[0] != segments.index[3]
    assert segments.index[2] == segments.index[4]
    assert segments.eviction_count == 1


def test_assign_effect_segments_shares_one_effect_among_unnamed_polls():
    segments = assign_effect_segments(np.array([-1, 4, -1]), np.zeros(3, int))
    assert segments.index.tolist() == [1, 0, 1]
    assert segments.active_keys.tolist() == [4]


@pytest.mark.parametrize(
    ("z_scores", "pollsters", "contests", "min_run_length", "expected_distance"),
    [
        ([5, 6], [0, 1], [0, 0], 1, 1),
        ([2, 6], [0, 1], [0, 0], 1, 4),
        ([-5, 6], [0, 1], [0, 0], 1, 6),
        ([5, 6], [0, 1], [0, 1], 1, 6),
        ([11, 11], [0, 1], [0, 0], 1, 11),
        ([5, 6], [0, 0], [0, 0], 1, 1),
        ([5, 0, 6], [0, 1, 0], [0, 1, 0], 1, 6),
        ([5, 6], [0, 1], [0, 0], 3, 6),
        ([3, 5, 6], [0, 1, 2], [0, 0, 0], 3, 1),
        ([3, 5, 9], [0, 1, 2], [0, 0, 0], 3, 4),
        ([3, 5, 6], [0, 1, 0], [0, 0, 0], 3, 6),
        ([-3, 5, 6], [0, 1, 2], [0, 0, 0], 3, 6),
        ([3, 0, 5, 6], [0, 1, 2, 3], [0, 0, 0, 0], 3, 6),
    ],
)
def test_outlier_rule_uses_distance_from_corroborating_poll(
    z_scores, pollsters, contests, min_run_length, expected_distance
):
    days = 7 * np.arange(len(z_scores))
    timeline = PollTimeline(
        day=days, known_day=days, pollster_index=np.array(pollsters), is_result=np.zeros(len(days), bool)
    )
    rule = OutlierRule(timeline, np.array(contests), 3.3, min_run_length=min_run_length)
    factors = rule.inflate_variance(np.array([z_scores], float), slice(0, len(days)))
    assert np.log(factors[-1]) == pytest.approx(np.clip((expected_distance**2 - 3.3**2) / 2, 0, 30))
