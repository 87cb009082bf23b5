"""Polls that put several line-ups to one sample."""

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.models.average.line_ups import LineUps
from tests.factories import to_date
from tests.models.average.fitting import make_rows

WITH_BOYD = {"Ames": 40, "Boyd": 25, "Dunn": 20, "Eve": 10}
WITH_COLE = {"Ames": 44, "Cole": 18, "Dunn": 22, "Eve": 11}


def make_line_up_polls(*polls):
    """Return a row for each line-up. Each of `polls` is a list of line-ups."""
    fields = make_rows(*[{}] * len(polls)).to_dicts()
    rows = [poll | line_up for poll, line_ups in zip(fields, polls, strict=True) for line_up in line_ups]
    return pl.DataFrame(rows, infer_schema_length=None)


def get_means(table):
    return dict(table.select("name", "mean").rows())


def test_restate_absent_candidates_scales_by_shared_candidates():
    shares = np.array([[40, 20, 30, np.nan], [50, 25, np.nan, 15]])
    line_ups = LineUps(np.array([0, 0]), shares)
    actual = line_ups.restate_absent_candidates(np.array([0.0, 1.0]), np.ones(4, bool))
    np.testing.assert_allclose(actual, [[np.nan, np.nan, np.nan, 15 * 60 / 75]])


def test_average_estimates_alternative_from_other_line_ups():
    result = hustings.average(make_line_up_polls(*[[WITH_BOYD]] * 4, *[[WITH_BOYD, WITH_COLE]] * 8))
    assert get_means(result.latest) == pytest.approx(WITH_BOYD, abs=0.1)
    assert result.occasional.select("name", "polls").rows() == [("Cole", 8)]
    assert result.occasional["mean"].item() == pytest.approx(18, abs=0.3)


def test_average_does_not_count_respondents_twice():
    single = hustings.average(make_line_up_polls(*[[WITH_BOYD]] * 12))
    double = hustings.average(make_line_up_polls(*[[WITH_BOYD]] * 4, *[[WITH_BOYD, WITH_COLE]] * 8))
    assert double.latest["sd"].to_list() == pytest.approx(single.latest["sd"].to_list(), rel=0.01)


def test_average_uses_line_up_of_the_field_over_a_wider_one():
    hypothetical = {"Ames": 15, "Boyd": 24, "Dunn": 19, "Eve": 9, "Fay": 30}
    polls = [[WITH_BOYD, hypothetical] if index == 11 else [WITH_BOYD] for index in range(12)]
    result = hustings.average(make_line_up_polls(*polls), since=to_date(20))
    assert get_means(result.latest) == pytest.approx(WITH_BOYD, abs=0.1)
    assert result.poll_diagnostics.filter(name="Ames")["share"].to_list() == [40] * 12
    assert result.polls.shares["Ames"].to_list() == [40] * 12
    assert result.occasional["name"].to_list() == ["Fay"]


def test_average_names_select_nearest_line_up():
    result = hustings.average(make_line_up_polls(*[[WITH_BOYD, WITH_COLE]] * 8), names=["Ames", "Cole"])
    assert get_means(result.latest) == pytest.approx({"Ames": 44, "Cole": 18}, abs=0.1)


def test_average_as_it_stood_equals_run_as_of_day_with_line_ups():
    frame = make_line_up_polls(*[[WITH_BOYD]] * 3, *[[WITH_BOYD, WITH_COLE]] * 5, *[[WITH_COLE]] * 5)
    frame = frame.with_columns(pl.col("Ames") + pl.int_range(pl.len()) % 3)
    history = hustings.average(frame).as_it_stood
    for day in map(to_date, range(8, 52, 4)):
        expected = get_means(hustings.average(frame, as_of=day).latest)
        assert get_means(history.filter(date=day)) == pytest.approx(expected, abs=1e-3)
