from dataclasses import replace

import polars as pl
import pytest

from hustings.archive import RATINGS
from hustings.training.fundamentals.training_data import load_training_data
from hustings.training.user_inputs.inputs import UserInputs
from tests.synthetic_archive import install_archive, make_archive_tables


@pytest.fixture
def load_data(archive):
    """Load a year's training data, with the keywords of `UserInputs`."""
    return lambda year, **inputs: load_training_data(year, UserInputs(**inputs))


@pytest.fixture
def load_synthetic_data(monkeypatch, tmp_path):
    """Load a year's training data, up to 2008, from an invented archive."""
    install_archive(monkeypatch, tmp_path, make_archive_tables())
    return lambda year: load_training_data(year, UserInputs())


@pytest.fixture
def swap_parties():
    """Exchange the two parties in every table of a `TrainingData`."""

    def swap_parties(data):
        opposite_ratings = dict(zip(RATINGS, reversed(RATINGS), strict=True))
        return replace(
            data,
            results=data.results.with_columns(share=100 - pl.col("share")),
            elections=data.elections.with_columns(-pl.col("incumbent_party")),
            home_states=data.home_states.with_columns(pl.col("party").replace({"dem": "rep", "rep": "dem"})),
            ratings=data.ratings.with_columns(pl.col("rating").replace(opposite_ratings)),
            weekly_averages=data.weekly_averages.with_columns(dem="rep", rep="dem"),
        )

    return swap_parties
