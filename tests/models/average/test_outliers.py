"""The outlier weight of a poll that follows a distant poll."""

import pytest

from tests.models.average.fitting import fit_polls, make_rows


@pytest.mark.parametrize(
    ("shares", "pollster", "is_corroborated"),
    [
        ((54, 54), "Birch", True),
        ((36, 54), "Birch", False),
        ((54, 54), "Alder", False),
        ((80, 80), "Birch", False),
    ],
)
def test_fit_average_accepts_move_that_second_pollster_shows(shares, pollster, is_corroborated):
    polls = make_rows(*[{"Ames": share} for share in (*[45] * 20, *shares)], interval_days=2)
    polls = polls.with_columns(polls["pollster"].clone().scatter(21, pollster))
    first_weight, second_weight = fit_polls(polls).get_diagnostics()["weight"].tail(2)
    assert first_weight < 0.01
    assert second_weight == pytest.approx(float(is_corroborated), abs=0.01)
