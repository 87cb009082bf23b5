from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from hustings import InputError
from hustings import archive as loaders
from hustings.elections.calendar import get_election_day
from hustings.elections.geography import UNITS
from hustings.training.fundamentals.prior import fit_from_archive, fit_fundamentals, fit_prior


def predict_moments(prior, day):
    """Return the means and the sds of the nation, less 50, and of the leans."""
    prediction = prior.predict(day, units=UNITS)
    return np.r_[prediction.national - 50, prediction.lean], np.r_[prediction.national_sd, prediction.lean_sd]


def truncate_inputs(data, day):
    return replace(
        data,
        economy=data.economy.filter(pl.col("released") <= day),
        approval=data.approval.filter(pl.col("known") <= day),
        ratings=data.ratings.filter(pl.col("known") <= day),
    )


def test_fit_fundamentals_ignores_results_from_its_year_on(load_synthetic_data, monkeypatch):
    expected = fit_fundamentals(load_synthetic_data(2008)).prior
    results = loaders.results()

    def fit_with_changed_results(first_year):
        share = pl.when(pl.col("year") >= first_year, state="OH").then(30.0).otherwise("share")
        monkeypatch.setattr(loaders, "results", lambda: results.with_columns(share=share))
        return fit_fundamentals(load_synthetic_data(2008)).prior

    assert fit_with_changed_results(2008) == expected
    assert fit_with_changed_results(2004) != expected


@pytest.mark.parametrize("cutoff", [date(2019, 3, 3), date(2020, 5, 9), date(2020, 10, 27)])
def test_fit_fundamentals_dates_inputs_by_release(load_data, cutoff):
    complete = fit_prior(2020)
    truncated = fit_fundamentals(truncate_inputs(load_data(2020), cutoff)).prior
    for day in (cutoff, cutoff - timedelta(1), cutoff - timedelta(100)):
        np.testing.assert_array_equal(predict_moments(complete, day), predict_moments(truncated, day))
    last_day = get_election_day(2020)
    assert not np.array_equal(predict_moments(complete, last_day), predict_moments(truncated, last_day))


@pytest.mark.parametrize("year", [2008, 2024])
def test_fit_fundamentals_is_symmetric_in_the_parties(load_data, swap_parties, year):
    mirror = fit_fundamentals(swap_parties(load_data(year))).prior
    for days_left in range(0, 800, 9):
        day = get_election_day(year) - timedelta(days_left)
        mean, sd = predict_moments(fit_prior(year), day)
        np.testing.assert_allclose(predict_moments(mirror, day), (-mean, sd), atol=1e-9)


@pytest.mark.parametrize(
    ("name", "table_name", "is_removed"),
    [
        ("approval", "approval", pl.col("known") >= date(2017, 6, 1)),
        ("economy", "economy", pl.col("released") >= date(2017, 6, 1)),
        ("income", "economy", (pl.col("released") >= date(2017, 6, 1)) & (pl.col("series") == "income")),
        ("ratings", "ratings", pl.col("known") >= date(2017, 6, 1)),
    ],
)
def test_fit_fundamentals_names_missing_input_and_widens_prior(load_data, name, table_name, is_removed):
    data = load_data(2020)
    prior = fit_fundamentals(
        replace(data, **{table_name: getattr(data, table_name).remove(is_removed)})
    ).prior
    day = get_election_day(2020)
    assert prior.predict(day, units=UNITS).missing == (name,)
    assert predict_moments(prior, day)[1].sum() > predict_moments(fit_prior(2020), day)[1].sum()


def test_fit_fundamentals_keeps_last_prediction_of_stale_inputs(load_data):
    day = get_election_day(2008)
    actual = fit_fundamentals(truncate_inputs(load_data(2008), date(2008, 3, 1))).prior.predict(
        day, units=UNITS
    )
    assert actual.missing == ("approval", "economy", "ratings")
    assert actual.national > 52
    assert actual.national_sd > fit_prior(2008).predict(day, units=UNITS).national_sd


def test_fit_fundamentals_clips_extreme_growth(load_data):
    data = load_data(2028)
    is_recession = (pl.col("series") == "jobs") & pl.col("month").is_between(
        date(2020, 4, 1), date(2020, 10, 1)
    )
    economy = data.economy.with_columns(
        value=pl.when(is_recession).then(pl.col("value") / 3).otherwise("value")
    )
    actual = fit_fundamentals(replace(data, economy=economy)).prior.nation.regressions_by_horizon[0].both
    expected = fit_prior(2028).nation.regressions_by_horizon[0].both
    assert actual.coefficients == pytest.approx(expected.coefficients, rel=0.02)


def test_compute_lean_errors_covers_earlier_elections(archive):
    years, errors = fit_from_archive(2016).compute_lean_errors()
    assert (years[0], years[-1], errors.shape) == (1952, 2012, (16, len(UNITS)))
    assert np.isnan(errors[0, UNITS.index("AK")])
    assert 1.5 < np.sqrt(np.mean(errors[-1] ** 2)) < 3


def test_fit_prior_rejects_unsupported_year():
    with pytest.raises(InputError, match="from 2000 to 2028; got 2022"):
        fit_prior(2022)
