"""Fitting the poll model on each past cycle's polls, and pooling the cycles."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings import archive
from hustings.elections.calendar import get_election_day
from hustings.inference.state_space import Floats
from hustings.inference.threads import map_in_threads
from hustings.models.two_party.design import EFFECT_KINDS, PollDesign, build_poll_design
from hustings.models.two_party.geography import Geography, VarianceComponents
from hustings.models.two_party.likelihood import Likelihood, PollLikelihoodModel, PollModel
from hustings.training.fundamentals.regression import compute_recency_weights
from hustings.training.posterior_mode import LOG_SCALE_PRIOR_SD
from hustings.training.president.poll_gradient import compute_gradient_and_information
from hustings.training.president.training_data import (
    FIRST_POLL_YEAR,
    HALF_LIFE_YEARS,
    build_geography,
    load_matchups,
    load_nominee_polls,
)

PRIOR_MEDIANS = np.array([1.0, 0.7, 0.7, 0.7, 0.5, 1.0, 0.7, 0.7, 0.15, 0.07, 0.05, 0.07])
"""The sds of EFFECT_KINDS; the sponsor bias, design effect and nonsampling sd; the random walk's sds."""

ITERATION_COUNT = 3
MAX_POLLS_PER_POLLSTER = 100
"""The newest are kept, so that a few 50-state panels do not determine the parameters."""


@dataclass(frozen=True, kw_only=True)
class CycleFit:
    year: int
    geography: Geography
    parameters: Floats  # as in PRIOR_MEDIANS, fitted on this cycle alone
    likelihood: Likelihood  # of all its polls


def fit_past_cycles(year: int) -> list[CycleFit]:
    # Recent cycles have the most polls, so they start first.
    return map_in_threads(_fit_cycle, reversed(range(FIRST_POLL_YEAR, year, 4)))[::-1]


def fit_poll_model(year: int) -> PollModel:
    """Pool earlier cycles' parameters by a recency-weighted root mean square; with none, use the prior."""
    cycles = fit_past_cycles(year)
    if not cycles:
        return build_poll_model(PRIOR_MEDIANS)
    weights = compute_recency_weights(np.array([cycle.year for cycle in cycles]), HALF_LIFE_YEARS)
    mean_squares = np.average([cycle.parameters**2 for cycle in cycles], axis=0, weights=weights)
    return build_poll_model(np.sqrt(mean_squares))


def build_poll_model(parameters: Floats) -> PollModel:
    *effect_sds, sponsor_bias, design_effect, nonsampling_sd = parameters[:-4].tolist()
    return PollModel(
        effect_sds=dict(zip(EFFECT_KINDS, effect_sds, strict=True)),
        sponsor_bias=sponsor_bias,
        design_effect=design_effect,
        nonsampling_sd=nonsampling_sd,
        random_walk_sd=VarianceComponents(*parameters[-4:].tolist()),
    )


@archive.cache_in_archive
def _fit_cycle(year: int) -> CycleFit:
    geography = build_geography(year)
    polls = load_nominee_polls(year)
    election_day = get_election_day(year)
    nominee_change_day = load_matchups(year)[-1].since
    newer_poll_count = pl.int_range(pl.len()).reverse().over("pollster")
    keep_mask = polls.fields.select(newer_poll_count < MAX_POLLS_PER_POLLSTER).to_series()
    thinned_design = build_poll_design(
        polls.keep(keep_mask, "thinned"), geography, election_day, nominee_change_day
    )
    parameters = PRIOR_MEDIANS
    for _ in range(ITERATION_COUNT):
        parameters = parameters * np.exp(_compute_scoring_step(thinned_design, geography, parameters))
    design = build_poll_design(polls, geography, election_day, nominee_change_day)
    path = PollLikelihoodModel(
        design, geography, build_poll_model(parameters), reports_house_effects=False
    ).path
    likelihood = path.compute_likelihood(np.array([len(polls)]))
    return CycleFit(year=year, geography=geography, parameters=parameters, likelihood=likelihood)


def _compute_scoring_step(design: PollDesign, geography: Geography, parameters: Floats) -> Floats:
    """Return a Newton step toward the posterior mode of the log parameters, of at most 1 in each."""
    model = PollLikelihoodModel(design, geography, build_poll_model(parameters), reports_house_effects=False)
    gradient, information = compute_gradient_and_information(model)
    gradient -= np.log(parameters / PRIOR_MEDIANS) / LOG_SCALE_PRIOR_SD**2
    information += np.eye(len(parameters)) / LOG_SCALE_PRIOR_SD**2
    return np.asarray(np.linalg.solve(information, gradient).clip(-1, 1))
