import numpy as np
import pytest

from hustings import Assumptions
from hustings.forecasts.president.college import simulate_college
from hustings.forecasts.president.college_history import CollegeCounter
from hustings.forecasts.president.trained import load_trained_model
from hustings.inference.distributions import MultivariateStudentT


@pytest.mark.parametrize("daily_change", [0.0, 0.02, 1.0])
def test_compute_probabilities_equals_simulating_each_day(daily_change):
    geography = load_trained_model(2028).country
    rng = np.random.default_rng(0)
    unit_count = len(geography.units)
    locations = 51 + geography.lean + daily_change * rng.normal(size=(8, unit_count)).cumsum(axis=0)
    roots = 2 * np.eye(unit_count) + 0.3 + daily_change / 5 * rng.normal(size=(8, unit_count, unit_count))
    distribution = MultivariateStudentT(locations, roots @ roots.mT, 4.0)
    assumptions = Assumptions(simulations=22_000)
    expected = [
        simulate_college(distribution, geography.contests, assumptions, day).compute_control_probabilities()
        for day in range(8)
    ]
    actual = CollegeCounter(geography.contests, assumptions, 4.0).compute_probabilities(distribution)
    # float32 rounding may differ in one simulation.
    assert actual == pytest.approx(np.array(expected), abs=1.01 / assumptions.simulations)
    assert 0.1 < actual[0, 0] < 0.9
