from datetime import date, timedelta

import polars as pl
import pytest

from hustings import InputError
from hustings.forecasts.seats.allocation import allocate_seats
from hustings.forecasts.seats.api import prepare_outcome
from hustings.forecasts.seats.options import SeatOptions

NATIONAL_SHARES = {"Union": 30, "Red": 24, "Blue": 19, "Green": 12, "Yellow": 5, "Other": 8}
DISTRICT_SHARES = {"Red": 40, "Blue": 35, "Green": 20}


def get_column(forecast, column):
    return dict(forecast.seats.select("name", column).rows())


def test_forecast_outcome_matches_the_exact_allocation_without_error(forecast_shares):
    forecast = forecast_shares(NATIONAL_SHARES, system="austria")
    expected = allocate_seats(NATIONAL_SHARES | {"(others)": 2}, system="austria").parties
    assert get_column(forecast, "mean") == dict(expected.select("name", "seats").rows())


@pytest.mark.parametrize("system", ["austria", "germany", "israel", "netherlands", "new-zealand", "slovakia"])
def test_forecast_outcome_fills_the_chamber_and_gives_other_nothing(forecast_shares, system):
    forecast = forecast_shares(NATIONAL_SHARES, relative_sd=0.2, system=system)
    assert (forecast.draws.sum_horizontal() == forecast.seat_count).all()
    assert "Other" not in forecast.draws.columns
    assert forecast.seats["p_largest"].sum() == pytest.approx(1)


def test_forecast_outcome_gives_a_party_on_the_threshold_even_odds(forecast_shares):
    forecast = forecast_shares(NATIONAL_SHARES, relative_sd=0.1, method="hare", seats=100, threshold=5)
    assert get_column(forecast, "p_seats")["Yellow"] == get_column(forecast, "p_threshold")["Yellow"]
    assert get_column(forecast, "p_seats")["Yellow"] == pytest.approx(0.5, abs=0.04)


def test_forecast_outcome_counts_named_coalitions(forecast_shares):
    forecast = forecast_shares(
        NATIONAL_SHARES, relative_sd=0.2, system="germany", coalitions=["union, green"]
    )
    row = forecast.coalitions.row(0, named=True)
    assert row["parties"] == ["Union", "Green"]
    assert row["p_majority"] == (forecast.draws["Union"] + forecast.draws["Green"] >= 316).mean()
    assert not forecast.is_arithmetic


def test_forecast_outcome_raises_the_majority_with_overhang(forecast_shares):
    shares = {"Red": 50.5, "Blue": 48.5, "Grey": 1}
    assert get_column(forecast_shares(shares, system="new-zealand"), "p_majority")["Red"] == 1
    forecast = forecast_shares(shares, system="new-zealand", electorate_seats={"Grey": 5})
    assert forecast.draws.row(0) == (61, 58, 5)
    assert get_column(forecast, "p_majority")["Red"] == 0


def test_forecast_outcome_takes_terms_from_a_national_baseline(forecast_shares):
    baseline = "party,votes,electorate_seats\nRed Party,500,30\nGrey,20,1\n"
    forecast = forecast_shares({"Red": 50, "Blue": 47, "Grey": 3}, system="new-zealand", baseline=baseline)
    assert get_column(forecast, "median")["Grey"] == 4


@pytest.mark.parametrize("method", ["dhondt", "hare", "plurality"])
def test_forecast_outcome_ignores_the_order_of_columns_and_rows(forecast_shares, baseline, method):
    options = {"relative_sd": 0.1, "method": method}
    expected = forecast_shares(DISTRICT_SHARES, baseline=baseline, **options)
    reordered = baseline.select(reversed(baseline.columns)).reverse()
    actual = forecast_shares(dict(reversed(DISTRICT_SHARES.items())), baseline=reordered, **options)
    assert actual.draws.equals(expected.draws)
    assert (actual.draws.sum_horizontal() == 48).all()


def test_forecast_outcome_keeps_an_unpolled_regional_party(forecast_shares, baseline):
    forecast = forecast_shares(DISTRICT_SHARES, method="dhondt", baseline=baseline)
    assert forecast.unpolled == ("Isle",)
    assert get_column(forecast, "median")["Isle"] in (2, 3)
    assert forecast.matches.row(-1) == ("Isle", ["Isle"], "not polled: had 5.00%")


def test_forecast_outcome_doubts_a_large_national_party_that_no_poll_lists(forecast_shares, baseline):
    shares = {"Red": 48, "Blue": 41, "Isle": 5}  # Green had 20%, and at most 6% is left for it
    forecast = forecast_shares(shares, method="dhondt", threshold=5, baseline=baseline, coalitions=["Green"])
    assert get_column(forecast, "p_threshold")["Green"] == pytest.approx(1 / 6, abs=0.03)


def test_forecast_outcome_rewards_a_regional_party_over_a_dispersed_one(forecast_shares, baseline):
    shares = {"Red": 38, "Blue": 33, "Green": 19, "Isle": 5, "Grey": 5}
    dispersed = forecast_shares(shares, method="dhondt", baseline=baseline, matches={"Grey": "new"})
    regional = forecast_shares(shares, method="dhondt", baseline=baseline, matches={"Grey": "in District A"})
    assert get_column(dispersed, "mean")["Grey"] < 0.1
    assert get_column(regional, "mean")["Grey"] >= 2


def test_forecast_outcome_levels_districts(forecast_shares, baseline):
    forecast = forecast_shares(DISTRICT_SHARES, relative_sd=0.1, system="norway", seats=48, baseline=baseline)
    assert (forecast.draws.sum_horizontal() == 48).all()
    assert get_column(forecast, "mean")["Green"] == pytest.approx(9.6, abs=0.4)


@pytest.mark.parametrize("country", ["spain", "poland"])
def test_forecast_outcome_recovers_the_baseline_election_from_its_shares(
    archive, shared, forecast_shares, country
):
    official = allocate_seats(shared / "world" / f"seats_{country}_2023.csv", system=country).parties
    winners = official.filter(pl.col("share") > 1.5)
    forecast = forecast_shares(dict(winners.select("name", "share").rows()), system=country)
    ranges = official.filter(pl.col("seats") > 0).join(forecast.seats, on="name")
    assert ranges["seats"].sum() == forecast.seat_count
    assert ranges["seats"].is_between(ranges["lower_95"], ranges["upper_95"]).all()


@pytest.mark.parametrize(("country", "as_of"), [("spain", date(2023, 7, 23)), ("poland", date(2019, 10, 1))])
def test_forecast_outcome_refuses_an_archive_baseline_from_after_as_of(
    archive, forecast_shares, country, as_of
):
    with pytest.raises(InputError, match=rf"election of 2023.*not known as of {as_of}.*baseline="):
        forecast_shares(DISTRICT_SHARES, system=country, as_of=as_of)


@pytest.mark.parametrize(("method", "fit_day"), [("dhondt", (2023, 10, 15)), ("plurality", (2024, 7, 4))])
def test_forecast_outcome_uses_a_wider_prior_until_the_fitted_election(
    forecast_shares, baseline, method, fit_day
):
    before, after = (
        forecast_shares(DISTRICT_SHARES, method=method, baseline=baseline, as_of=date(*fit_day) + offset)
        for offset in (timedelta(0), timedelta(1))
    )
    assert before.draws["Green"].std() > 1.2 * after.draws["Green"].std()
    assert "wide prior" in before.notes[-1]
    assert "wide prior" not in " ".join(after.notes)


@pytest.mark.parametrize(
    ("shares", "options", "expected"),
    [
        (DISTRICT_SHARES, {"system": "norway"}, "by district.*baseline="),
        (DISTRICT_SHARES, {"method": "plurality", "seats": 100}, "by district"),
        (DISTRICT_SHARES, {"system": "uk", "baseline": "party,votes\nRed,5\nBlue,4\n"}, "has no districts"),
        (DISTRICT_SHARES, {"system": "spain"}, "archive download.*baseline"),
        (DISTRICT_SHARES, {"method": "dhondt"}, "size of the chamber"),
        (DISTRICT_SHARES, {"coalitions": ["Red,Blue"]}, "Give a seat rule"),
        (DISTRICT_SHARES, {"system": "germany", "coalitions": ["Red,Pink"]}, "'Pink' is not one of"),
        (DISTRICT_SHARES, {"system": "germany", "coalitions": ["Red,red"]}, "once"),
        (
            DISTRICT_SHARES,
            {"system": "germany", "coalitions": ["Red"] * 201},
            "201 coalitions is past the limit",
        ),
        (DISTRICT_SHARES, {"system": "two-round", "seats": 3}, "seats does not apply"),
        (DISTRICT_SHARES, {"system": "two-round", "runoff_day": "2030-06-01"}, "after the first round"),
        ({"Red": 30, "Blue": 25}, {"system": "germany"}, "cover 55% of the vote"),
    ],
)
def test_forecast_outcome_refuses_with_the_remedy(forecast_shares, shares, options, expected):
    with pytest.raises(InputError, match=expected):
        forecast_shares(shares, **options)


def test_forecast_outcome_refuses_a_baseline_of_another_size(forecast_shares, baseline):
    with pytest.raises(InputError, match=r"add up to 48, but .* has 169 seats.*seats=48"):
        forecast_shares(DISTRICT_SHARES, system="norway", baseline=baseline)


def test_prepare_outcome_needs_an_election_day_only_with_a_rule():
    assert prepare_outcome(SeatOptions(), threshold=5, election_day=None) is None
    with pytest.raises(InputError, match="system needs election_day"):
        prepare_outcome(SeatOptions(system="germany"), threshold=None, election_day=None)


def test_forecast_outcome_gives_polled_independents_no_list_seats(forecast_shares):
    forecast = forecast_shares({"Red": 50, "Blue": 30, "Independents": 20}, method="dhondt", seats=8)
    assert forecast.seats.select("name", "median").rows() == [("Red", 5), ("Blue", 3), ("Independents", 0)]
    assert any("No seat is forecast for Independents" in note for note in forecast.notes)


@pytest.mark.parametrize(("party_count", "expected"), [(12, False), (13, True)])
def test_forecast_outcome_notes_bounded_majority_search(forecast_shares, party_count, expected):
    shares = {f"Party {letter}": 100 / party_count for letter in "ABCDEFGHIJKLM"[:party_count]}
    forecast = forecast_shares(shares, method="dhondt", seats=150)
    assert any("12 largest parties" in note for note in forecast.notes) == expected
