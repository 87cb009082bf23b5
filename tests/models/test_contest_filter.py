"""The outlier and change-point rules in a model of many contests."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import hustings
from hustings.inference.state_space import Observations, StateSpace
from hustings.models.contest_filter import ContestLayout, PollContext, filter_polls
from tests.inference.dense_gaussian import solve_dense


def filter_two_contests(values, pollsters, poll_count=None):
    """Filter daily polls of two contests in turn, with a noise sd of 1.5."""
    values = np.asarray(values, float)[:poll_count]
    days = np.arange(len(values))
    model = StateSpace(np.array([[[40.0, 30], [30, 40]]]), 0.01 * np.eye(2)[None], np.zeros((1, 0)))
    observations = Observations(
        process_time=days.astype(float),
        loadings=np.eye(2)[days % 2],
        effect_index=np.zeros((len(days), 0), int),
        effect_weight=np.zeros((len(days), 0)),
        values=values[None],
        noise=np.full((1, len(days)), 2.25),
        signal=days,
    )
    context = PollContext(
        day=days,
        known_day=days,
        pollster_index=np.asarray(pollsters)[days],
        contest_index=days % 2,
        prior_z_score=np.zeros(len(days)),
    )
    return filter_polls(model, observations, context, ContestLayout(np.full(2, 0.5), np.ones(2)))


def get_final_mean(fit):
    return fit.result.whitened_innovation[0] @ fit.whitened_gain


def test_filter_polls_follows_jump_from_third_pollster():
    values = [2, -2] * 10 + [12, 8, 12, 8]
    assert get_final_mean(filter_two_contests(values, range(24), 22)) == pytest.approx([2, -2], abs=0.1)
    fit = filter_two_contests(values, range(24))
    assert fit.change_rows.tolist() == [22]
    assert get_final_mean(fit) == pytest.approx([12, 8], abs=0.3)
    expected = solve_dense(fit.model, fit.observations, 0, [23.0])[0]
    assert_allclose(get_final_mean(fit), expected[:2] + expected[2])


def test_filter_polls_rows_do_not_depend_on_later_polls():
    values = [2, -2] * 10 + [12, 8, 12, 8]
    for poll_count in (21, 22, 23):
        expected = filter_two_contests(values, range(24), poll_count).whitened_gain
        assert_allclose(
            filter_two_contests(values, range(24)).whitened_gain[:poll_count], expected, atol=1e-9
        )


def test_filter_polls_rejects_jump_from_one_pollster():
    fit = filter_two_contests([2, -2] * 10 + [12, 8] * 5, [*range(20), *[99] * 10])
    assert get_final_mean(fit) == pytest.approx([2, -2], abs=0.1)
    assert fit.weight[20:].max() < 0.001


@pytest.mark.parametrize(("later_poll_count", "expected"), [(1, 50), (3, 58), (8, 58)])
def test_average_and_forecast_agree_after_jump(forecast_2028, later_poll_count, expected):
    shares = [50.0] * 30 + [58.0] * later_poll_count
    dates = [date(2028, 9, 1) + timedelta(index) for index in range(len(shares))]
    columns = {"pollster": [f"Firm {index % 10}" for index in range(len(shares))], "end_date": dates}
    polls = pl.DataFrame(columns | {"sample_size": 1500, "Blue": shares}).with_columns(
        Red=100 - pl.col("Blue")
    )
    average = hustings.average(polls).latest.filter(name="Blue")["mean"].item()
    model = forecast_2028(polls, dates[-1])._matchup_model
    poll_average = model.path.compute_poll_average([dates[-1]])[0][0, model.contests.get_index("US")]
    assert (average, poll_average) == pytest.approx((expected, expected), abs=0.6)


@pytest.mark.parametrize(("pollsters", "is_followed"), [(range(28), True), ([*range(20), *[20] * 8], False)])
def test_filter_polls_believes_contest_outliers_from_third_pollster(pollsters, is_followed):
    fit = filter_two_contests([2, -2] * 10 + [14, -2] * 4, pollsters)
    assert fit.weight[[20, 22]].max() < 0.01
    assert (fit.weight[[24, 26]].min() == 1) == is_followed
