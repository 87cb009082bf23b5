import numpy as np
import pytest

from hustings.models.multiparty.race import compute_poll_statistics


def compute_statistics(shares, days, pollsters, trend=(50.0, 50.0)):
    return compute_poll_statistics(
        np.array(shares, float),
        np.array(days),
        np.array(pollsters),
        sample_sizes=np.full(len(days), np.nan),
        trend_shares=np.array(trend),
        is_candidate=np.ones(len(trend), bool),
    )


def test_compute_poll_statistics_uses_each_pollsters_newest_poll():
    statistics = compute_statistics([[47, 53], [49, 51], [52, 48]], days=[5, 6, 10], pollsters=[0, 1, 0])
    # Weights: 1 for the newest poll, 0.5 after one half-life of 4 days, and 0.5 for the trend.
    assert statistics.recent_deviation == pytest.approx(np.array([1, -1]) * (2 - 0.5) / 2, abs=0.002)


def test_compute_poll_statistics_rescales_a_poll_of_another_line_up():
    polls = [[50, 40, 10], [55.6, 44.4, np.nan], [35, 28, 7]]
    statistics = compute_statistics(polls, days=[0, 0, 0], pollsters=[0, 1, 2], trend=(50.0, 40.0, 10.0))
    assert np.abs(statistics.recent_deviation).max() < 0.2


def test_compute_poll_statistics_averages_the_lead_steps_in_date_order():
    statistics = compute_statistics([[53, 47], [47, 53], [51, 49]], days=[90, 0, 0], pollsters=[0, 1, 2])
    # Steps of 4 on one day and of 2 over 90 days, and the prior's 2.5.
    assert statistics.lead_step == pytest.approx((4 + 2 / 2 + 2.5) / 3, abs=0.01)
    assert statistics.sample_size is None


def test_compute_poll_statistics_ignores_polls_over_a_year_old():
    statistics = compute_statistics([[45, 55], [50, 50]], days=[0, 366], pollsters=[0, 1])
    assert statistics.volatility.tolist() == statistics.lagged_deviation.tolist() == [0, 0]
