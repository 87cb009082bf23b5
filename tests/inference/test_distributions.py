import numpy as np
import pytest
from scipy import stats

from hustings.inference.distributions import MultivariateStudentT

ROOT = np.random.default_rng(0).normal(size=(3, 3))
LOCATION = np.array([48.0, 51.0, 53.5])
DISTRIBUTION = MultivariateStudentT(LOCATION[None], (ROOT @ ROOT.T)[None], 8)


def test_compute_log_density_matches_scipy():
    point = np.array([47.0, 52.0, 50.0])
    expected = stats.multivariate_t(LOCATION, ROOT @ ROOT.T, 8).logpdf(point)
    assert DISTRIBUTION.compute_log_density(point)[0] == pytest.approx(expected)


def test_summarize_matches_scipy():
    marginal = stats.t(8, LOCATION[0], np.linalg.norm(ROOT[0]))
    expected = [LOCATION[0], *marginal.ppf([0.1, 0.9, 0.025, 0.975]), marginal.sf(50)]
    assert DISTRIBUTION.summarize()[0, 0] == pytest.approx(expected)


def test_sample_has_student_t_moments_and_depends_on_seed():
    draws = DISTRIBUTION.sample(100_000, seed=1)
    assert draws.mean(axis=0) == pytest.approx(LOCATION)
    np.testing.assert_allclose(np.cov(draws.T), ROOT @ ROOT.T * 8 / 6, atol=0.08)
    assert not np.array_equal(DISTRIBUTION.sample(10, seed=1), DISTRIBUTION.sample(10, seed=2))
