from dataclasses import replace

import msgspec
import numpy as np
import polars as pl
import pytest

from hustings.models.multiparty.error_parameters import PartyError, get_error_parameters
from hustings.models.multiparty.party_system import COEFFICIENT_NAMES, PartyDesign
from hustings.training.party_errors import (
    TrainingElection,
    compute_election_weights,
    fit_party_error,
    fit_party_parameters,
)

TRUE_ERROR = PartyError(recent_polls=1.2, momentum=0.3, log_shared_variance=0.4, size_power=0.25)


def make_election(rng, year, country="Atlantis", row_count=400):
    """Simulate rows with two location features, and a variance with an intercept and one slope."""
    location_features = np.zeros((row_count, len(COEFFICIENT_NAMES)))
    location_features[:, :2] = rng.standard_normal((row_count, 2))
    variance_features = np.zeros((row_count, 1, len(COEFFICIENT_NAMES)))
    variance_features[:, 0, COEFFICIENT_NAMES.index("log_shared_variance")] = 1
    log_size = variance_features[:, 0, COEFFICIENT_NAMES.index("size_power")] = rng.standard_normal(row_count)
    errors = np.exp((0.4 + 0.25 * log_size) / 2) * rng.standard_t(6, row_count)
    return TrainingElection(
        country=country,
        year=year,
        design=PartyDesign(
            np.full(row_count, 50.0), location_features, np.zeros((row_count, 1)), variance_features
        ),
        actual_angles=50 + location_features[:, :2] @ [1.2, 0.3] + errors,
        race_type_features=None,
        primary_features=np.ones((1, 3)),
    )


def test_fit_party_error_recovers_known_coefficients():
    rng = np.random.default_rng(0)
    error = fit_party_error([make_election(rng, 2000) for _ in range(20)])
    assert msgspec.structs.asdict(error) == pytest.approx(msgspec.structs.asdict(TRUE_ERROR), abs=0.05)


def test_fit_party_parameters_uses_only_earlier_years():
    rng = np.random.default_rng(0)
    first, second = (make_election(rng, year) for year in (2000, 2003))
    fits = fit_party_parameters([first, second], [])
    shifted_fits = fit_party_parameters([first, replace(second, actual_angles=second.actual_angles + 5)], [])
    assert [(fit.year, fit.election_count) for fit in fits] == [(2001, 1), (2004, 2)]
    assert shifted_fits[0] == fits[0] and shifted_fits[1] != fits[1]


def test_compute_election_weights_gives_a_country_the_root_of_its_election_count():
    rng = np.random.default_rng(0)
    elections = [make_election(rng, 2000, country, row_count=1) for country in ["Large"] * 100 + ["Small"]]
    weights = compute_election_weights(elections)
    assert [weights[:100].sum(), weights[100]] == pytest.approx([10, 1])


def test_bundled_party_parameters_count_only_earlier_elections(shared):
    results = pl.read_csv(shared / "world" / "world_results.csv", try_parse_dates=True)
    years = results.filter(pl.col("kind") != "run-off").unique("election")["election_date"].dt.year()
    for year in years.unique():
        assert get_error_parameters(year).parties.election_count == (years < year).sum()
