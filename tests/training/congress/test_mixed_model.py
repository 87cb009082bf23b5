import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import multivariate_normal

from hustings.models.congress.factors import GroupFactor
from hustings.training.congress.mixed_model import CycleDesign, fit_mixed_model
from hustings.training.posterior_mode import LOG_SCALE_PRIOR_SD


def test_fit_mixed_model_finds_the_mode_of_the_dense_posterior():
    rng = np.random.default_rng(0)
    size = 40
    groups = np.arange(size) % 8
    cycles = []
    for _ in range(3):
        term = rng.normal(size=size)
        response = 1.5 * term + rng.normal(0, 2) + rng.normal(0, 3, 8)[groups] + rng.normal(0, 0.5, size)
        factors = {
            "shared": np.ones((size, 1)),
            "group": GroupFactor(groups, np.ones(size)),
            "noise": GroupFactor(np.arange(size), np.ones(size)),
        }
        cycles.append(CycleDesign(response, {"term": term}, factors))
    weights = np.array([0.25, 0.5, 1.0])

    def compute_loss(parameters):
        shared, group, noise = np.exp(2 * parameters[:3])
        distribution = multivariate_normal(
            cov=shared + group * (groups[:, None] == groups) + noise * np.eye(size)
        )
        densities = [
            distribution.logpdf(cycle.response - parameters[3] * cycle.terms["term"]) for cycle in cycles
        ]
        penalty = np.sum((parameters[:3] / LOG_SCALE_PRIOR_SD) ** 2) + ((parameters[3] - 1) / 0.2) ** 2
        return penalty / 2 - weights @ densities

    expected = minimize(compute_loss, np.zeros(4)).x
    actual = fit_mixed_model(cycles, weights, dict.fromkeys(factors, 1.0), {"term": (1.0, 0.2)})
    assert list(actual.sds.values()) == pytest.approx(np.exp(expected[:3]), rel=0.02)
    assert actual.coefficients["term"] == pytest.approx(expected[3], abs=0.005)
