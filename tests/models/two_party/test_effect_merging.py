from datetime import date

import numpy as np
import polars as pl

import hustings
from hustings.forecasts.president.trained import load_trained_model
from hustings.inference.filtering import run_filter
from hustings.models.two_party.design import build_poll_design
from hustings.models.two_party.effect_merging import merge_house_effects, restore_house_effects
from hustings.models.two_party.likelihood import PollLikelihoodModel
from tests.factories import make_presidential_polls


def test_merge_house_effects_preserves_posterior():
    local_pollster = pl.when(pl.col("state").is_in(["US", "PA", "NE"])).then(pl.format("Local {}x", "state"))
    table = make_presidential_polls().with_columns(pollster=local_pollster.otherwise("pollster"))
    trained = load_trained_model(2028)
    polls = hustings.read_polls(table, names=["Blue", "Red"])
    design = build_poll_design(polls, trained.country, date(2028, 11, 7))
    model, observations = PollLikelihoodModel(design, trained.country, trained.poll_model).system
    merged = merge_house_effects(model, observations)
    assert np.count_nonzero(merged.effect_weight) < np.count_nonzero(observations.effect_weight) - 50

    pollster_count = len(design.active_pollster_indices)
    expected = run_filter(model, observations, reported_effect_count=pollster_count)
    actual = run_filter(model, merged, reported_effect_count=pollster_count)
    np.testing.assert_allclose(actual.whitened_gain, expected.whitened_gain, atol=1e-10)
    np.testing.assert_allclose(actual.whitened_innovation, expected.whitened_innovation, atol=1e-10)
    mean, variance = restore_house_effects(model, merged, actual.effect_mean[0], actual.effect_variance[0])
    np.testing.assert_allclose(mean, expected.effect_mean[0], atol=1e-10)
    np.testing.assert_allclose(variance, expected.effect_variance[0], atol=1e-10)
