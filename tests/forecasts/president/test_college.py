from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.elections.geography import CONTESTS


@pytest.fixture(scope="module")
def close_forecast():
    return hustings.forecast(2016, as_of="2016-09-20")


def test_summarize_college_matches_simulation_counts(close_forecast):
    draws, college = close_forecast.simulations, close_forecast.electoral_college
    electors = dict(close_forecast.states.select("state", "electoral_votes").rows())
    votes = sum((draws[state] > 50).cast(int) * count for state, count in electors.items()).to_numpy()
    popular = draws["US"].to_numpy() > 50
    assert len(draws) >= 40_000
    assert (
        np.mean(votes != draws["dem_votes"].to_numpy()) < 1e-3
    )  # a share may round to 50 in single precision
    counted = [
        votes >= 270,
        votes <= 268,
        votes == 269,
        (popular & (votes <= 268)) | (~popular & (votes >= 270)),
    ]
    assert [college.p_dem, college.p_rep, college.p_tie, college.p_split] == pytest.approx(
        np.mean(counted, 1), abs=2e-4
    )
    assert college.p_tie > 0
    assert close_forecast.distribution["probability"][269] == college.p_tie
    assert college.dem_votes_mean == pytest.approx(votes.mean(), abs=0.01)


def test_simulations_match_exact_marginals(close_forecast):
    for row in close_forecast.states.iter_rows(named=True):
        shares = close_forecast.simulations[row["state"]].to_numpy()
        assert np.mean(shares > 50) == pytest.approx(row["p_dem"], abs=0.008)
        assert np.mean(shares < row["lower_80"]) == pytest.approx(0.1, abs=0.006)
    assert close_forecast.simulations["PA"].kurtosis() > 0.8
    assert close_forecast.simulations.select(pl.corr("PA", "MI")).item() > 0.5


def test_simulations_aggregate_districts_to_states(close_forecast):
    for state, count in (("ME", 2), ("NE", 3)):
        draws = close_forecast.simulations.filter(pl.col("NE-3") > 0)  # shares stop at 0
        districts = draws.select(f"{state}-{number + 1}" for number in range(count)).to_numpy()
        weights, error = np.linalg.lstsq(districts.astype(float), draws[state].to_numpy())[:2]
        assert weights.sum() == pytest.approx(1, abs=1e-4)
        assert weights.min() > 0.25
        assert error < 1e-3


def test_tipping_point_supplies_270th_elector(close_forecast):
    draws = replace(close_forecast.draws, antithetic_errors=close_forecast.draws.antithetic_errors[:, :150])
    tipping_points = []
    for leads, votes in zip(draws.compute_leads()[:-1].T, draws.seats[0], strict=True):
        total = 0
        for contest in sorted(range(56), key=leads.__getitem__, reverse=bool(votes >= 270)):
            total += close_forecast.contests.seats[contest]
            if total >= 270 and votes != 269:
                tipping_points.append(contest)
                break
    expected = np.bincount(tipping_points, minlength=56) / len(tipping_points)
    assert draws.compute_tipping_probabilities() == pytest.approx(expected)


def test_given_keeps_matching_simulations(close_forecast):
    given = hustings.forecast(2016, as_of="2016-09-20", given={"Pennsylvania": "r", "ME-2": "D"})
    kept = close_forecast.simulations.filter(pl.col("PA") < 50, pl.col("ME-2") > 50)
    assert given.electoral_college.p_dem == pytest.approx((kept["dem_votes"] >= 270).mean(), abs=1e-3)
    states = {row["state"]: row for row in given.states.to_dicts()}
    assert (states["PA"]["p_dem"], states["ME-2"]["p_dem"]) == (0, 1)
    assert states["MI"]["mean"] == pytest.approx(kept["MI"].mean(), abs=0.01)


def test_given_notes_low_simulation_count():
    assert "too few to trust" in hustings.forecast(2020, given="TN=D").notes[-1]


@pytest.mark.parametrize(
    ("year", "texas", "ohio"), [(2008, 34, 20), (2016, 38, 18), (2024, 40, 17), (2028, 40, 17)]
)
def test_forecast_uses_apportionment_of_year(year, texas, ohio):
    poll = pl.DataFrame({"end_date": [f"{year}-06-01"], "A": [50], "B": [45]})
    states = hustings.forecast(year, polls=poll, dem="A", rep="B", as_of=f"{year}-07-01").states
    electors = dict(states.select("state", "electoral_votes").rows())
    assert tuple(electors) == CONTESTS
    assert (sum(electors.values()), electors["TX"], electors["OH"], electors["ME"]) == (538, texas, ohio, 2)
