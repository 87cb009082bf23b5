import numpy as np
import polars as pl
import pytest

import hustings
from hustings import Assumptions
from tests.factories import make_presidential_polls


@pytest.mark.parametrize("keywords", [{"sed": 0}, {"asof": None}, {"with_out": ()}, {"modle": "berman"}])
@pytest.mark.parametrize("year", [2020, 2028])
def test_forecast_and_explain_reject_unknown_keyword(keywords, year):
    with pytest.raises(TypeError, match=next(iter(keywords))):
        hustings.forecast(year, **keywords)
    with pytest.raises(TypeError, match=next(iter(keywords))):
        hustings.explain(year, since=f"{year - 2}-01-01", **keywords)


def test_forecast_rejects_empty_poll_list(tmp_path):
    with pytest.raises(hustings.InputError, match=r"^polls is an empty list"):
        hustings.forecast(2020, polls=list(tmp_path.glob("*.csv")))


def test_forecast_rejects_trained_model_of_wrong_type():
    with pytest.raises(hustings.InputError, match=r"^trained must be a result of train .* got dict"):
        hustings.forecast(2020, trained={"format": 1})


def test_forecast_rejects_page_options_of_wrong_type():
    with pytest.raises(hustings.InputError, match=r"^page_options must be a hustings.PageOptions; got dict"):
        hustings.forecast(2028, page_options={"title": "Forecast"})


def test_library_error_names_parameter_and_command_names_option(run_cli):
    with pytest.raises(hustings.InputError, match=r"^as_of: 'soon' is not a date"):
        hustings.forecast(2020, as_of="soon")
    assert "--as-of: 'soon' is not a date" in run_cli("forecast", 2020, "--as-of", "soon").err


def test_seed_and_simulations_change_only_the_draws():
    default = hustings.forecast(2020)
    reseeded = hustings.forecast(2020, seed=0, simulations=2000)
    assert reseeded.simulations.height == 2000
    assert reseeded.national == default.national
    assert reseeded.simulations["PA"][0] != default.simulations["PA"][0]
    assert reseeded.simulations.equals(hustings.forecast(2020, seed=0, simulations=2000).simulations)
    assert reseeded.to_dict()["assumptions"] == {"seed": 0, "simulations": 2000}


@pytest.mark.parametrize("model", ["dynamic", "berman", "polls"])
def test_poll_bias_equals_shifting_every_poll(forecast_2028, model):
    polls = make_presidential_polls()
    shift = (pl.col("Blue") + pl.col("Red")) * 0.02
    shifted = polls.with_columns(Blue=pl.col("Blue") - shift, Red=pl.col("Red") + shift)
    actual = forecast_2028(polls, model=model, poll_bias=2)
    assert actual.national.mean == pytest.approx(forecast_2028(shifted, model=model).national.mean, abs=0.1)
    assert actual.national.mean < forecast_2028(polls, model=model).national.mean - 1


@pytest.mark.parametrize(
    "changes",
    [{"error_scale": 2}, {"walk_scale": 3}, {"degrees_of_freedom": 3}, {"national_prior_sd": 20}],
)
def test_assumption_widens_forecast_and_is_noted(forecast_2028, changes):
    polls = make_presidential_polls()
    default = forecast_2028(polls)
    actual = forecast_2028(polls, assumptions=Assumptions(**changes))
    widths = [result.national.upper_95 - result.national.lower_95 for result in (default, actual)]
    assert widths[1] > widths[0] + 0.1
    assert actual.notes[0].endswith(f"With the defaults: {default.describe_headline()}.")
    assert actual.explain("2028-10-01").after == pytest.approx(actual.national.mean, abs=1e-6)
    assert actual.history["mean"][-1] == pytest.approx(actual.national.mean, abs=2e-6)


def test_national_prior_sets_fundamentals():
    assumptions = Assumptions(national_prior_mean=47, national_prior_sd=2, degrees_of_freedom=1000)
    national = hustings.forecast(2020, model="fundamentals", assumptions=assumptions).national
    np.testing.assert_allclose([national.mean, national.upper_95], [47, 47 + 1.9623 * 2], atol=1e-3)


def test_outlier_threshold_changes_outlier_flags():
    flag_counts = [
        hustings.forecast(2016, assumptions=Assumptions(outlier_threshold=threshold))
        .poll_points["outlier"]
        .sum()
        for threshold in (2, 100)
    ]
    assert flag_counts[0] > 10
    assert flag_counts[1] == 0


def test_forecast_rejects_assumption_that_model_does_not_use():
    with pytest.raises(hustings.InputError, match="berman model has no use for the assumption error_scale"):
        hustings.forecast(2020, model="berman", error_scale=2)
