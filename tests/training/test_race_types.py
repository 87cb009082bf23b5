from dataclasses import replace

import numpy as np
import pytest

from hustings.models.multiparty.error_parameters import PrimaryCoefficients
from hustings.models.multiparty.race import PRIOR_LEAD_STEP
from hustings.training.party_errors import fit_party_parameters
from hustings.training.race_types import PARTY_RACE_ODDS, fit_primary_coefficients
from tests.training.test_party_errors import make_election
from tests.training.test_poll_errors import make_contest


def make_primaries(log_steps):
    template = make_contest([35.0, 30.0, 25.0], "primary")
    statistics = replace(template.race.statistics, sample_size=None)
    return [
        replace(
            template,
            race=replace(template.race, is_primary=True, statistics=replace(statistics, lead_step=step)),
        )
        for step in PRIOR_LEAD_STEP * np.exp(log_steps)
    ]


def test_fit_primary_coefficients_recovers_the_log_odds_of_two_normal_classes():
    rng = np.random.default_rng(0)
    party_features = [np.array([[1, value, 0]]) for value in rng.normal(-0.5, 1, 4000)]
    actual = fit_primary_coefficients(make_primaries(rng.normal(0.5, 1, 4000)), party_features, np.ones(4000))
    assert [actual.intercept, actual.log_lead_step] == pytest.approx([-np.log(PARTY_RACE_ODDS), 1], abs=0.08)


def test_fit_party_parameters_classifies_from_earlier_years_only():
    elections = [make_election(np.random.default_rng(0), 1995, row_count=5)]
    fits = fit_party_parameters(elections, make_primaries([0.5] * 20))
    assert [(fit.year, fit.primary == PrimaryCoefficients()) for fit in fits] == [(1996, True), (2001, False)]
