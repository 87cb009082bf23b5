from datetime import timedelta

import numpy as np
import pytest
from msgspec.structs import replace

from hustings.elections.calendar import get_election_day
from hustings.elections.geography import UNITS
from hustings.forecasts.president.trained import YEARS, load_trained_model
from hustings.fundamentals.fitted import ECONOMY_SIGNS
from hustings.models.berman.blends import BLENDS
from tests.models.berman.builders import make_poll_margins

TRAINED = load_trained_model(2020)
MARGINS = make_poll_margins()


def predict_2020(days_left, poll_margins=MARGINS, prior=TRAINED.prior, **options):
    day = get_election_day(2020) - timedelta(days_left)
    return TRAINED.ensemble.predict(prior, prior.predict(day, units=UNITS), poll_margins, **options)


def test_predict_multiplies_stored_coefficients_by_terms():
    index = UNITS.index("AK")
    actual = predict_2020(49)
    models = TRAINED.ensemble.horizons[7]
    terms = {name: values[index] for name, values in TRAINED.ensemble.lean_terms.items()} | {"rating": 0}
    terms |= {f"polls_{7 + lag}": MARGINS[lag, index] - MARGINS[lag, -1] for lag in range(30)}
    expected_lean = sum(coefficient * terms[name] for name, coefficient in models.lean.coefficients.items())
    assert actual.lean[index] == pytest.approx(expected_lean)
    components = [actual.components[name].margin for name in ("fundamentals", "polls")]
    stack_weights = [models.stack.fundamentals_weight, models.stack.polls_weight]
    assert actual.blends["equal"].margin == pytest.approx(np.mean(components))
    assert actual.blends["stack"].margin == pytest.approx(np.dot(components, stack_weights))


@pytest.mark.parametrize(
    ("blend", "expected"), [("silver", [0.5, 0.7, 0.9]), ("gelman-king", [0.5, 0.3, 0.1])]
)
def test_predict_schedules_poll_weight(blend, expected):
    actual = [predict_2020(days_left).blends[blend].polls_weight for days_left in (252, 126, 0)]
    assert actual == pytest.approx(expected)


@pytest.mark.parametrize("year", YEARS)
def test_stacking_weights_are_nonnegative(year):
    for models in load_trained_model(year).ensemble.horizons.values():
        assert min(models.stack.compute_weights("stack", 0)) >= 0


def test_predict_uses_prior_where_polls_are_missing():
    expected = TRAINED.prior.predict(get_election_day(2020) - timedelta(60), units=UNITS)
    actual = predict_2020(60)
    assert actual.lean[1::2] == pytest.approx(2 * expected.lean[1::2])
    assert actual.is_polled.tolist() == [True, False] * 27
    unpolled = predict_2020(60, np.full_like(MARGINS, np.nan))
    assert list(unpolled.components) == ["fundamentals"]
    assert unpolled.to_prior_prediction(unpolled.blends["silver"]).national == pytest.approx(
        expected.national
    )


def test_predict_backfills_weeks_before_first_poll():
    is_recent = np.arange(len(MARGINS))[:, None] < 3
    actual = predict_2020(60, np.where(is_recent, MARGINS, np.nan))
    expected = predict_2020(60, np.where(is_recent, MARGINS, MARGINS[2]))
    assert actual.lean == pytest.approx(expected.lean)
    assert actual.blends == expected.blends


@pytest.mark.parametrize("days_left", [0, 30, 200])
@pytest.mark.parametrize(
    ("removed", "expected_label"),
    [(["approval"], "approval"), (["income"], "income"), (list(ECONOMY_SIGNS), "economy")],
)
def test_predict_names_missing_input_and_widens_every_blend(days_left, removed, expected_label):
    nation = TRAINED.prior.nation
    indicators = {name: function for name, function in nation.indicators.items() if name not in removed}
    actual = predict_2020(
        days_left, prior=replace(TRAINED.prior, nation=replace(nation, indicators=indicators))
    )
    complete = predict_2020(days_left)
    assert expected_label in actual.missing
    assert all(actual.blends[blend].variance > complete.blends[blend].variance for blend in BLENDS)


def test_predict_widens_with_horizon_and_average_variance():
    variances = [predict_2020(days_left).blends["stack"].variance for days_left in range(0, 800, 20)]
    assert variances == pytest.approx(sorted(variances))
    assert predict_2020(0, average_variance=50).blends["stack"].variance > variances[0]
    assert predict_2020(750).blends["stack"].polls_weight == 0
