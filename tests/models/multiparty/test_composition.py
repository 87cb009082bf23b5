import numpy as np
import pytest
from scipy import stats

from hustings.models.multiparty.composition import Composition, CompositionMixture


def make_composition(shares, scale=1.0):
    variance = np.full(len(shares), scale**2 / 2)
    return Composition(np.array(shares, float), variance, variance)


def test_sample_has_a_multinomial_covariance_and_t_marginals():
    shares = np.array([45, 30, 20, 5])
    draws = CompositionMixture([make_composition(shares)], [1.0], 8).sample(200_000, seed=0)
    # A scale of 1 on the arcsine scale is a sample of 2,500; the t's variance is 8 / 6.
    expected = stats.multinomial(2500, shares / 100).cov()[:3, :3] / 25**2 * 8 / 6
    assert np.cov(draws.T) == pytest.approx(expected, rel=0.04)
    angles = 100 * (np.arcsin(np.sqrt(draws[:, 0] / 100)) - np.arcsin(np.sqrt(0.45)))
    assert np.quantile(angles, [0.9, 0.975]) == pytest.approx(stats.t(8).ppf([0.9, 0.975]), abs=0.05)


def test_sample_mixes_components_by_weight():
    components = [make_composition([60, 40, 0], 0.1), make_composition([30, 20, 50], 0.1)]
    draws = CompositionMixture(components, [0.3, 0.7], 6).sample(20_000, seed=1)
    assert (draws.sum(axis=1) > 75).mean() == pytest.approx(0.3, abs=0.015)
    assert draws.min() > 0 and draws.sum(axis=1).max() < 100


def test_sample_gives_each_share_its_own_variance():
    expected_scales = np.array([3.0, 2.0, 1.5, 1.0])
    composition = Composition(np.array([45.0, 30.0, 15.0, 10.0]), expected_scales**2, np.zeros(4))
    draws = CompositionMixture([composition], [1.0], 1000).sample(40_000, seed=0)
    actual_scales = (100 * np.arcsin(np.sqrt(draws / 100))).std(axis=0)
    assert actual_scales == pytest.approx(expected_scales[:3], rel=0.07)
