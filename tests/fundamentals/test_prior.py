from datetime import date, timedelta

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from hustings.elections.calendar import get_election_day
from hustings.elections.geography import UNITS
from hustings.forecasts.president.trained import YEARS, load_trained_model
from hustings.fundamentals.fitted import ECONOMY_SIGNS
from hustings.fundamentals.prior import Prior


def load_prior(year):
    return load_trained_model(year).prior


@pytest.mark.parametrize("year", YEARS)
def test_predict_widens_with_horizon(year):
    predictions = [
        load_prior(year).predict(get_election_day(year) - timedelta(n), units=UNITS) for n in range(0, 800, 9)
    ]
    sds = np.array([[prediction.national_sd, *prediction.lean_sd] for prediction in predictions])
    assert np.diff(sds, axis=0).min() >= -1e-12
    assert sds[-1, 0] > 4


@pytest.mark.parametrize("year", YEARS)
def test_national_coefficients_are_positive(year):
    for horizon in load_prior(year).nation.regressions_by_horizon.values():
        for regression in msgspec.structs.astuple(horizon):
            assert all(coefficient > 0 for coefficient in regression.coefficients.values())


@pytest.mark.parametrize(
    ("day", "expected"),
    [
        (date(2026, 10, 1), []),
        (date(2027, 1, 15), ["approval"]),
        (date(2028, 6, 1), ["approval", "economy"]),
        (date(2028, 11, 1), ["approval", "economy", "ratings"]),
    ],
)
def test_predict_lists_only_inputs_that_would_narrow_it(day, expected):
    prior = load_prior(2028)
    actual = prior.predict(day, dem="Blue", units=UNITS)
    assert actual.national == 50
    assert actual.national_sd > 4
    assert [name for name in actual.missing if "state of" not in name] == expected
    assert "home state of Blue" in actual.missing

    def add_indicators(names):
        indicators = prior.nation.indicators | {name: {day: 1.0} for name in names}
        return replace(prior, nation=replace(prior.nation, indicators=indicators))

    priors_with_input = {
        "approval": add_indicators(["approval"]),
        "economy": add_indicators(ECONOMY_SIGNS),
        "ratings": replace(prior, leans=replace(prior.leans, rating_residuals={"PA": {day: 0.0}})),
    }
    for name, prior_with_input in priors_with_input.items():
        informed = prior_with_input.predict(day, dem="Blue", units=UNITS)
        is_narrower = (
            informed.national_sd < actual.national_sd - 0.001 or (informed.lean_sd < actual.lean_sd).any()
        )
        assert is_narrower == (name in expected), name


def test_predict_lists_nothing_when_inputs_are_complete():
    assert load_prior(2020).predict(get_election_day(2020), units=UNITS).missing == ()


def test_predict_is_stable_through_2020_recession():
    shares = [
        load_prior(2020).predict(date(2020, 3, 1) + timedelta(day), units=UNITS).national
        for day in range(248)
    ]
    assert np.ptp(shares) < 4
    assert np.abs(np.diff(shares)).max() < 0.5


def test_predict_uses_home_states_of_current_nominee():
    def predict_leans(day, **candidates):
        return dict(zip(UNITS, load_prior(2024).predict(day, **candidates, units=UNITS).lean, strict=True))

    biden = predict_leans(date(2024, 7, 20))
    harris = predict_leans(date(2024, 7, 21))
    changes = {unit: harris[unit] - biden[unit] for unit in UNITS if harris[unit] != biden[unit]}
    assert {unit: np.sign(change) for unit, change in changes.items()} == {"CA": 1, "DE": -1, "PA": -1}
    assert -changes["DE"] > changes["CA"]  # the effect decreases with the state's size
    assert predict_leans(date(2024, 3, 1), dem="Kamala HARRIS") == pytest.approx(harris)
    unknown = predict_leans(date(2024, 8, 1), dem="Blue")
    assert (unknown["CA"], unknown["DE"]) == (biden["CA"], harris["DE"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"base":[', '"base":[0,', "base must have 54 values, one a unit; got 55"),
        ('"coef":{"rating"', '"coef":{"ratio"', "ratings.coef may have rating; got 'ratio'"),
        ('"sd":', '"sd":-', "sd must be between 0.001 and 1000; got -"),
        ('"rungs":{"0"', '"rungs":{"9"', "rungs must have one or more keys, in ascending order"),
    ],
)
def test_decode_rejects_invalid_field_by_name(old, new, message):
    text = msgspec.json.encode(load_prior(2020)).decode()
    assert msgspec.json.decode(text, type=Prior) == load_prior(2020)
    with pytest.raises(msgspec.ValidationError, match=message):
        msgspec.json.decode(text.replace(old, new), type=Prior)


@pytest.mark.parametrize("year", YEARS)
def test_predict_with_constant_approval_moves_one_way_without_jumps(year):
    nation = load_prior(year).nation
    days = [nation.election - timedelta(weeks=weeks) for weeks in range(110, 38, -1)]
    nation = replace(nation, incumbent_party=1, indicators={"approval": {days[0]: 20.0}})
    changes = np.diff([estimate.margin for estimate in nation.predict_days(days)])
    assert 0 <= changes.min() <= changes.max() < 0.25
