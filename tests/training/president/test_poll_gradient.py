from dataclasses import replace
from datetime import date

import numpy as np
import pytest

import hustings
from hustings.forecasts.president.trained import load_trained_model
from hustings.inference.filtering import run_filter
from hustings.models.two_party.design import build_poll_design
from hustings.models.two_party.likelihood import PollLikelihoodModel
from hustings.training.president import poll_covariance
from hustings.training.president.poll_gradient import compute_gradient_and_information
from hustings.training.president.poll_model import PRIOR_MEDIANS, build_poll_model
from tests.factories import make_presidential_polls


@pytest.mark.parametrize("polls_per_interval", [7, 40, 10_000])
def test_compute_gradient_matches_finite_differences_of_filter_likelihood(monkeypatch, polls_per_interval):
    monkeypatch.setattr(poll_covariance, "POLLS_PER_INTERVAL", polls_per_interval)
    geography = load_trained_model(2028).country
    polls = hustings.read_polls(make_presidential_polls(), names=["Blue", "Red"])
    design = build_poll_design(polls, geography, date(2028, 11, 7))
    model = PollLikelihoodModel(design, geography, build_poll_model(PRIOR_MEDIANS))
    fit = model.robust_fit
    outlier_noise = fit.result.noise - model.system[1].noise

    def compute_log_likelihood(log_change):
        perturbed = replace(model, parameters=build_poll_model(PRIOR_MEDIANS * np.exp(log_change)))
        plain_system, plain_observations = perturbed.system
        padding = (0, len(fit.change_rows))  # the change points stay fixed, as the outliers' noise does
        system = replace(
            fit.model,
            process_covariance=np.pad(plain_system.process_covariance, [(0, 0), padding, padding]),
            effect_variances=plain_system.effect_variances,
        )
        noise = plain_observations.noise + outlier_noise
        result = run_filter(system, replace(fit.observations, values=plain_observations.values, noise=noise))
        return -(np.log(result.variance) + result.standardized_innovation**2).sum() / 2

    steps = 1e-4 * np.eye(len(PRIOR_MEDIANS))
    expected = [(compute_log_likelihood(step) - compute_log_likelihood(-step)) / 2e-4 for step in steps]
    gradient, information = compute_gradient_and_information(model)
    assert gradient == pytest.approx(expected, abs=1e-4)
    assert np.linalg.eigvalsh(information).min() > 0
