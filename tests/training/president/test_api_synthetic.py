"""Training on an invented archive. `test_api` trains on the downloaded one."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.elections.calendar import get_election_day
from hustings.elections.geography import NATION, UNITS
from hustings.training.president.surfaces import repeat_penalty_searches
from tests.synthetic_archive import (
    TRUE_APPROVAL_SLOPE,
    TRUE_HOUSE_EFFECT_SD,
    TRUE_SPONSOR_BIAS,
    install_archive,
    make_archive_tables,
)

ELECTION_DAY = get_election_day(2008)


@pytest.fixture(scope="module")
def tables():
    return make_archive_tables()


@pytest.fixture(scope="module")
def trained(tables, tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        install_archive(monkeypatch, tmp_path_factory.mktemp("archive"), tables)
        return hustings.train(2008)


def test_train_recovers_simulated_poll_effects(trained):
    # Each cycle has its own sponsor effect too, so the bias is shrunk toward its prior median of 1.
    assert 1.25 < trained.poll_model.sponsor_bias < TRUE_SPONSOR_BIAS
    assert trained.poll_model.effect_sds["house"] == pytest.approx(TRUE_HOUSE_EFFECT_SD, abs=0.5)
    assert trained.poll_model.effect_sds["house_by_state"] < 0.6


def test_train_recovers_simulated_fundamentals(trained, tables):
    shares = dict(tables["results"].filter(year=2008).select("state", "share").rows())
    prediction = trained.prior.predict(ELECTION_DAY, units=UNITS)
    lean_errors = prediction.lean - [shares[unit] - shares[NATION] for unit in UNITS]
    assert np.sqrt(np.mean(lean_errors**2)) < 1.3  # the leans' random walk has steps of sd 1
    assert prediction.lean_sd.mean() == pytest.approx(1, abs=0.3)
    slope = trained.prior.nation.regressions_by_horizon[0].approval.coefficients["approval"]
    assert 0.5 * TRUE_APPROVAL_SLOPE < slope < TRUE_APPROVAL_SLOPE  # shrunk by the ridge penalty


def test_train_fits_ensemble_that_follows_accurate_polls(trained):
    poll_margins = np.full((37, len(UNITS) + 1), 6.0)
    fundamentals = trained.prior.predict(ELECTION_DAY, units=UNITS)
    prediction = trained.ensemble.predict(trained.prior, fundamentals, poll_margins)
    assert prediction.components["polls"].margin == pytest.approx(6, abs=1.5)
    assert prediction.components["polls"].variance < prediction.components["fundamentals"].variance
    assert prediction.blends["stack"].polls_weight > prediction.blends["stack"].fundamentals_weight


def test_repeat_penalty_searches_finds_stored_penalties(trained, tables, monkeypatch, tmp_path):
    install_archive(monkeypatch, tmp_path, tables)
    for name, search in repeat_penalty_searches(trained, 7).items():
        regression = getattr(trained.ensemble.horizons[7], name)
        assert (search.alpha, search.lambda_) == pytest.approx((regression.alpha, regression.lambda_))


def test_train_command_ignores_its_own_election(trained, tables, monkeypatch, tmp_path, run_cli):
    is_current = pl.col("year") == 2008
    share = pl.when(is_current).then(100 - pl.col("share")).otherwise("share")
    changed_tables = {
        "results": tables["results"].with_columns(share=share),
        "final_polls": tables["final_polls"].remove(is_current),
        "weekly_averages": tables["weekly_averages"].remove(is_current),
    }
    install_archive(monkeypatch, tmp_path, tables | changed_tables)
    result = run_cli("train", 2008, "--out", tmp_path / "model.json")
    assert result.exit_code == 0, result.err
    assert (tmp_path / "model.json").read_bytes() == trained.to_json()


@pytest.mark.parametrize("model", ["dynamic", "berman"])
def test_forecast_reads_trained_model(trained, tables, tmp_path, model):
    polls = (
        tables["final_polls"]
        .filter(year=2008)
        .select("pollster", "state", "partisan", "sample_size", end_date="date", Blue="poll_1", Red="poll_2")
    )
    path = trained.save(tmp_path / "model.json")
    forecast = hustings.forecast(2008, polls=polls, trained=path, model=model, as_of=date(2008, 11, 4))
    states = forecast.states.join(tables["results"].filter(year=2008), on="state")
    assert (states["mean"] - states["share"]).abs().mean() < 1.5
