"""The effect of a user's inputs on the fitted prior, with the real archive."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from hustings.elections.geography import UNITS
from hustings.training.fundamentals.prior import fit_prior
from hustings.training.fundamentals.training_data import load_training_data
from hustings.training.user_inputs.inputs import UserInputs
from tests.polls.formats.helpers import CASES

pytestmark = pytest.mark.usefixtures("archive")

APPROVAL = "pollster,end_date,published,Approve,Disapprove\nAcme,2028-06-14,2028-06-20,{},{}\n"
RATINGS = "state,rating,date\nPA,Lean D,2028-05-15\nTX,Toss Up,2028-05-15\nNE,Likely R,2028-06-14\n"


def make_jobs(growth):
    months = pl.date_range(date(2025, 10, 1), date(2028, 5, 1), "1mo", eager=True)
    return pl.DataFrame({"observation_date": months, "PAYEMS": 160_000 * np.exp(growth * np.arange(32))})


def fit_2028_prior(**inputs):
    return fit_prior(2028, UserInputs(**inputs))


def test_fit_prior_credits_growth_to_the_incumbent_party_from_its_release():
    day = date(2028, 6, 15)
    boom = fit_2028_prior(economy=make_jobs(0.004))
    slump = fit_2028_prior(economy=make_jobs(-0.002))
    assert boom.predict(day, units=UNITS).national < 50 < slump.predict(day, units=UNITS).national
    assert "income" in boom.predict(day, units=UNITS).missing
    assert not {"jobs", "economy"} & set(boom.predict(day, units=UNITS).missing)

    final_drop = pl.col("PAYEMS") * pl.Series([1.0] * 31 + [0.9])
    bust = fit_2028_prior(economy=make_jobs(0.004).with_columns(final_drop))
    assert (
        boom.predict(date(2028, 6, 9), units=UNITS).national
        == bust.predict(date(2028, 6, 9), units=UNITS).national
    )
    assert (
        boom.predict(date(2028, 6, 10), units=UNITS).national
        < bust.predict(date(2028, 6, 10), units=UNITS).national
    )


def test_load_training_data_joins_fred_levels_without_a_step(archive):
    fred = pl.read_csv(archive / "fred_md_2026_01.csv", infer_schema=False)
    unchanged_sp500 = f"date,SP500\n2026-01-01,{fred['S&P 500'][-1]}\n"
    inputs = UserInputs(economy=[CASES / "fred_no_overlap.csv", unchanged_sp500])
    economy = load_training_data(2028, inputs).economy.filter(pl.col("month") >= date(2025, 12, 1))
    assert np.diff(economy.filter(series="jobs")["value"]) == pytest.approx(50, abs=1)
    assert np.diff(economy.filter(series="sp500")["value"]) == pytest.approx([0], abs=1e-6)


def test_fit_prior_centres_approval_and_uses_it_from_its_publication():
    high, even, low = (fit_2028_prior(approval=APPROVAL.format(share, 96 - share)) for share in (56, 48, 40))
    day = date(2028, 6, 20)
    assert even.predict(day, units=UNITS).national == 50
    assert low.predict(day, units=UNITS).national - 50 == pytest.approx(
        50 - high.predict(day, units=UNITS).national
    )
    assert low.predict(day, units=UNITS).national > 51
    assert (
        low.predict(day, units=UNITS).national_sd < low.predict(day - timedelta(1), units=UNITS).national_sd
    )
    assert low.predict(day - timedelta(1), units=UNITS).national == 50
    assert "approval" in low.predict(day - timedelta(1), units=UNITS).missing


def test_load_training_data_deduplicates_the_archives_own_approval_polls(archive):
    repeated = load_training_data(2028, UserInputs(approval=archive / "approval_2025_2026.csv")).approval
    assert 0 <= len(repeated) - len(load_training_data(2028, UserInputs()).approval) < 250


def test_fit_prior_applies_a_rating_from_its_date_to_its_contest():
    rated = fit_2028_prior(ratings=RATINGS)
    unrated = fit_2028_prior()

    def compute_changes(day):
        changes = rated.predict(day, units=UNITS).lean - unrated.predict(day, units=UNITS).lean
        return {unit: change for unit, change in zip(UNITS, changes, strict=True) if change}

    assert compute_changes(date(2028, 5, 14)) == {}
    assert list(compute_changes(date(2028, 5, 15))) == ["PA", "TX"]
    assert compute_changes(date(2028, 5, 15))["TX"] > 0
    assert list(compute_changes(date(2028, 6, 14))) == ["NE-1", "NE-2", "NE-3", "PA", "TX"]
    assert "ratings" not in rated.predict(date(2028, 5, 15), units=UNITS).missing


def test_fit_prior_matches_home_states_by_name_or_party():
    prior = fit_2028_prior(home={"Ann Blue": "Vermont", "rep": "OH"}, born={"blue": "abroad"})
    day = date(2028, 8, 1)
    baseline = fit_2028_prior().predict(day, units=UNITS)
    named = prior.predict(day, "Blue", "Red", units=UNITS)
    other = prior.predict(day, "Green", "Red", units=UNITS)
    signs = np.sign(named.lean - baseline.lean)
    assert {UNITS[index]: signs[index] for index in np.flatnonzero(signs)} == {"OH": -1, "VT": 1}
    assert [UNITS[index] for index in np.flatnonzero(other.lean - baseline.lean)] == ["OH"]
    assert [name for name in named.missing if "state" in name] == ["birth state of Red"]
    assert (named.lean_sd < baseline.lean_sd).all()


@pytest.mark.parametrize("option", ["--economy", "--approval", "--ratings"])
def test_train_command_rejects_a_file_of_the_wrong_kind(run_cli, option):
    result = run_cli("train", 2028, option, CASES / "lone_wrong_year.csv")
    assert result.exit_code == 2
    assert "lone_wrong_year.csv" in result.err


@pytest.mark.parametrize("arguments", [("Blue",), ("Blue=Ontario",), ("Blue=OH", "--home", "BLUE=PA")])
def test_train_command_rejects_an_invalid_home_state(run_cli, arguments):
    result = run_cli("train", 2028, "--home", *arguments)
    assert result.exit_code == 2
    assert "--home" in result.err
