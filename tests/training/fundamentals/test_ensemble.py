from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from hustings import archive as loaders
from hustings.elections.calendar import get_election_day
from hustings.elections.geography import UNITS
from hustings.models.berman.blends import BLENDS
from hustings.training.fundamentals import ensemble
from hustings.training.fundamentals.ensemble import EnsembleTrainer, search_penalties
from hustings.training.fundamentals.prior import fit_fundamentals
from tests.models.berman.builders import make_poll_margins


@pytest.fixture(autouse=True)
def _use_two_horizons(monkeypatch):
    monkeypatch.setattr(ensemble, "HORIZON_WEEKS", (0, 36))


def test_fit_ignores_results_and_averages_from_its_year_on(load_synthetic_data, monkeypatch):
    expected = EnsembleTrainer(fit_fundamentals(load_synthetic_data(2004))).fit()
    is_later = pl.col("year") >= 2004
    flipped_share = pl.when(is_later).then(100 - pl.col("share")).otherwise("share")
    results = loaders.results().with_columns(share=flipped_share)
    averages = loaders.weekly_averages().with_columns(dem=pl.when(is_later).then(10.0).otherwise("dem"))
    monkeypatch.setattr(loaders, "results", lambda: results)
    monkeypatch.setattr(loaders, "weekly_averages", lambda: averages)
    assert EnsembleTrainer(fit_fundamentals(load_synthetic_data(2004))).fit() == expected


def test_build_designs_ignores_inputs_after_the_horizon(load_data):
    def build_terms(data):
        designs = EnsembleTrainer(fit_fundamentals(data)).build_designs(14)
        return {name: design.terms for name, design in designs.items()}

    data = load_data(2020)
    is_late = pl.col("known").dt.month() >= 9
    changed_data = replace(
        data,
        approval=data.approval.remove(is_late, pl.col("known").dt.year() % 4 == 0),
        ratings=data.ratings.with_columns(rating=pl.lit("Solid D")),
        weekly_averages=data.weekly_averages.remove(is_late),
    )
    np.testing.assert_equal(build_terms(changed_data), build_terms(data))


def test_fit_is_symmetric_in_the_parties(load_synthetic_data, swap_parties):
    def predict_days(data, poll_margins):
        fit = fit_fundamentals(data)
        model = EnsembleTrainer(fit).fit()
        days = [get_election_day(2008) - timedelta(days_left) for days_left in (0, 100, 400)]
        return [model.predict(fit.prior, fit.prior.predict(day, units=UNITS), poll_margins) for day in days]

    originals = predict_days(load_synthetic_data(2008), make_poll_margins())
    mirrors = predict_days(swap_parties(load_synthetic_data(2008)), -make_poll_margins())
    for original, mirror in zip(originals, mirrors, strict=True):
        assert mirror.lean == pytest.approx(-original.lean, abs=1e-9)
        assert mirror.lean_variance == pytest.approx(original.lean_variance)
        for blend in BLENDS:
            assert mirror.blends[blend].margin == pytest.approx(-original.blends[blend].margin)
            assert mirror.blends[blend].variance == pytest.approx(original.blends[blend].variance)


def test_search_penalties_trains_on_extra_averages(archive):
    extra_averages = loaders.weekly_averages().filter(year=2024, weeks_left=7).with_columns(weeks_left=0)
    row_count = len(search_penalties(2028, 0)["polls"].held_out)
    assert len(search_penalties(2028, 0, extra_averages)["polls"].held_out) == row_count + 1
