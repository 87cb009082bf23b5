from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from hustings import InputError
from hustings.elections.seats.weighted_plurality import WeightedPluralityRule
from hustings.forecasts.congress.notes import describe_pivotal_independents
from hustings.forecasts.notes import EVICTION_NOTE
from hustings.forecasts.simulation import Simulations
from tests.factories import make_polls


@pytest.mark.parametrize(("tie_breaker", "expected_count"), [(-1, 1), (1, 0)])
def test_describe_pivotal_independents_depends_on_tie_breaker(tie_breaker, expected_count):
    """With seats of 50, 49 and 1, the independent is pivotal only if the smaller party wins a tie."""
    rule = WeightedPluralityRule.from_seats(np.array([1]), dem_caucuses=["ind"], fixed_seats=(50, 49, 0))
    simulations = Simulations(
        codes=("NE", "US"),
        location=np.zeros((2, 1), np.float32),
        antithetic_errors=np.ones((2, 1), np.float32),
        rule=rule,
        tie_breaker=tie_breaker,
    )
    notes = describe_pivotal_independents(simulations)
    assert len(notes) == expected_count
    assert all("balance in 50%" in note and "Republicans in 50%" in note for note in notes)


def make_three_way_polls(independent_share):
    shares = {"Ames (D)": [35] * 20, "Boyd (R)": [20] * 20, "Cole (I)": [independent_share] * 20}
    return make_polls(shares, 4, noise_scale=0, first_day=date(2028, 8, 1), state=("NC",))


def test_forecast_refuses_leading_third_candidate_until_races_name_it(forecast_office):
    polls = make_three_way_polls(44)
    with pytest.raises(InputError, match=r'Cole leads the polls of governor race NC.*"Cole \(I\)"'):
        forecast_office("governor", polls=polls, races="race,dem,rep\nNC,Ames,Boyd\n")
    forecast = forecast_office("governor", polls=polls, races="race,dem,rep\nNC,Ames,Cole (I)\n")
    assert forecast.races.filter(race="NC")[0, "p_ind"] > 0.5


def test_forecast_notes_strong_third_candidate(forecast_office):
    forecast = forecast_office("governor", polls=make_three_way_polls(18))
    assert any("North Carolina (Cole polls 18%, and the leader 35%)" in note for note in forecast.notes)


def test_history_notes_report_merged_matchup_periods(forecast_office):
    """Each weekly poll asks a new pair, so that there are more changes than MAX_EXACT_PERIODS."""
    polls = pl.DataFrame(
        {"pollster": "Acme", "state": "PA", "end_date": date(2028, 5, 1) + timedelta(weeks=week)}
        | {"candidate": f"{party.title()}{letter}son", "party": party, "pct": 45}
        for week, letter in enumerate("abcdefghijklmnop")
        for party in ("DEM", "REP")
    )
    exact_notes = forecast_office("senate").to_dict()["history_notes"]
    assert exact_notes == ["Past days' chances of control come from 4,000 simulations."]
    assert "can lag by up to a month" in forecast_office("senate", polls=polls).history_notes[-1]


def test_forecast_notes_eviction_of_pair_effects(forecast_office, monkeypatch):
    assert EVICTION_NOTE not in forecast_office("senate").notes
    monkeypatch.setattr("hustings.models.congress.design.MAX_ACTIVE_PAIRS", 2)
    shares = {"Ames (D)": [48] * 40, "Boyd (R)": [46] * 40}
    polls = make_polls(shares, 20, first_day=date(2028, 8, 1), state=("PA",))
    assert EVICTION_NOTE in forecast_office("senate", polls=polls).notes
