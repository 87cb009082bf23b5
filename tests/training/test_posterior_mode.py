import numpy as np
import pytest
from scipy.optimize import minimize, rosen

from hustings.training.posterior_mode import find_posterior_mode

PRIOR_MEANS = np.array([-1.0, 2.0, 0.5])
PRIOR_SDS = np.array([0.7, 2.0, 0.3])


def test_find_posterior_mode_matches_conjugate_normal_posterior():
    precision = np.array([[900.0, 50.0, 0.0], [50.0, 4.0, 1.0], [0.0, 1.0, 30.0]])
    information = np.array([300.0, -8.0, 40.0])
    actual = find_posterior_mode(lambda x: information @ x - x @ precision @ x / 2, PRIOR_MEANS, PRIOR_SDS)
    expected = np.linalg.solve(precision + np.diag(PRIOR_SDS**-2), information + PRIOR_MEANS / PRIOR_SDS**2)
    assert actual == pytest.approx(expected, abs=1e-5)


def test_find_posterior_mode_matches_scipy_on_nonconcave_likelihood():
    def compute_loss(x):
        return rosen(x) + np.square((x - PRIOR_MEANS) / PRIOR_SDS).sum() / 2

    actual = find_posterior_mode(lambda x: -rosen(x), PRIOR_MEANS, PRIOR_SDS)
    assert actual == pytest.approx(minimize(compute_loss, PRIOR_MEANS, tol=1e-10).x, abs=1e-4)


def test_find_posterior_mode_returns_prior_means_for_flat_likelihood():
    assert find_posterior_mode(lambda x: 0.0, PRIOR_MEANS, PRIOR_SDS) == pytest.approx(PRIOR_MEANS)
