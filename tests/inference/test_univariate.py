import numpy as np
import pytest
from scipy import stats

from hustings.inference.univariate import compute_normal_quantiles, compute_t_probability, compute_t_quantiles

PROBABILITIES = [0.001, 0.025, 0.1, 0.5, 0.9, 0.975]


def test_compute_normal_quantiles_matches_scipy():
    assert compute_normal_quantiles(PROBABILITIES) == pytest.approx(stats.norm.ppf(PROBABILITIES))


@pytest.mark.parametrize("degrees_of_freedom", [2.5, 4, 8, 10.7, 1000])
def test_t_functions_match_scipy(degrees_of_freedom):
    expected = stats.t(degrees_of_freedom)
    values = np.append(np.random.default_rng(0).standard_cauchy(2000), [0, np.inf, -np.inf])
    assert compute_t_probability(values, degrees_of_freedom) == pytest.approx(expected.cdf(values), abs=1e-8)
    quantiles = compute_t_quantiles(PROBABILITIES, degrees_of_freedom)
    assert quantiles == pytest.approx(expected.ppf(PROBABILITIES), rel=1e-7)
