"""Each of a user's inputs reaches the training data, with small tables in place of the archive."""

from datetime import date
from types import SimpleNamespace

import polars as pl

from hustings.training.fundamentals import training_data
from hustings.training.user_inputs.inputs import UserInputs
from tests.training.user_inputs import test_approval, test_economy, test_ratings


def test_load_training_data_merges_every_user_input(monkeypatch):
    results = pl.DataFrame({"year": 2024, "state": ["OH", "PA"], "dem_votes": 4, "rep_votes": 5})
    archive = SimpleNamespace(
        economy=lambda: test_economy.ARCHIVED,
        load_level_ratios=lambda: test_economy.LEVEL_RATIOS,
        approval=lambda: test_approval.ARCHIVED,
        ratings=lambda: test_ratings.ARCHIVED,
        electors=lambda year: {"OH": 17, "PA": 19},
        **dict.fromkeys(("results", "elections", "home_states", "weekly_averages"), lambda: results),
    )
    monkeypatch.setattr(training_data, "archive", archive)
    inputs = UserInputs(
        economy="observation_date,UNRATE\n2025-12-01,4.4\n2026-01-01,4.6\n",
        approval="pollster,end_date,approve,disapprove\nAcme,2028-06-14,44,52\n",
        ratings="state,rating,date\nOH,Lean R,2028-06-01\n",
        home={"Blue": "Vermont"},
    )
    actual = training_data.load_training_data(2028, inputs)
    assert actual.economy.filter(series="unemployment", month=date(2026, 1, 1))["value"].item() == 4.6
    assert actual.approval.select("end_date", "approve").row(-1) == (date(2028, 6, 14), 44)
    assert actual.ratings.filter(state="OH")["rating"].item() == "Lean R"
    assert [candidate.home for candidate in actual.user_candidates] == ["VT"]
