"""Simulating the election's result, and summarizing the simulations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.assumptions import Assumptions
from hustings.elections.votes import VoteDistribution
from hustings.errors import InputError, format_parameter, validate_limit
from hustings.forecasts.average.request import AverageRequest
from hustings.forecasts.average.tables import build_ranked_table, summarize_draws
from hustings.formatting import format_probability
from hustings.inference.state_space import Floats
from hustings.models.multiparty.error_parameters import PollErrorParameters
from hustings.models.multiparty.projection import project_race
from hustings.models.multiparty.race import RaceSummary
from hustings.models.multiparty.race_type import RaceType, compute_race_type_weights
from hustings.polls import match_name

DEFAULT_SEED = 0

MAX_SIMULATED_SHARES = 20_000_000
"""Names times simulations."""

MIN_NOTED_REMAINDER = 2.0
"""The treatment of a smaller remainder, in points, gets no note."""

MIN_NOTED_PRIMARY_WEIGHT = 0.05
"""A smaller inferred weight of a primary's error gets no note."""

MAX_UNNOTED_HORIZON_DAYS = 365
"""A longer horizon is far past the fits' horizons, and gets a note."""


@dataclass(frozen=True)
class Projection:
    """The simulated results of the whole race.

    Attributes:
        simulations: A row a result, and a column of percentages for each answer that receives votes.
        summaries: (name, SUMMARY), in the order of those columns.
        candidate_race_probability: The weight of the error models for candidates, including a primary's.
    """

    simulations: pl.DataFrame
    summaries: Floats
    candidate_race_probability: float | None = None
    notes: tuple[str, ...] = ()


def validate_simulation_size(name_count: int, assumptions: Assumptions) -> None:
    """Check the larger of the two runs: one with changed assumptions is repeated with the defaults."""
    validate_limit(
        name_count * assumptions.max_simulation_count,
        MAX_SIMULATED_SHARES,
        "simulated shares",
        f"{name_count:,} names times {assumptions.max_simulation_count:,} simulations",
        remedy=f"Leave out columns, or lower a raised {format_parameter('simulations')}.",
    )


def simulate_race(
    race: RaceSummary,
    parameters: PollErrorParameters,
    assumptions: Assumptions,
    race_type: RaceType | None = None,
) -> Projection:
    """Draw results from the error model. With no `race_type`, the polls decide it."""
    weights = compute_race_type_weights(race, parameters.parties, race_type)
    distribution: VoteDistribution = project_race(
        race,
        parameters,
        weights,
        poll_bias=match_poll_bias(assumptions, race.names),
        error_scale=assumptions.error_scale,
        walk_scale=assumptions.walk_scale,
        degrees_of_freedom=assumptions.degrees_of_freedom,
    )
    draws = np.asarray(distribution.sample(assumptions.simulations, assumptions.seed or DEFAULT_SEED), float)
    simulations = pl.DataFrame(draws, list(race.names), orient="row")
    probability = 1 - weights["parties"]
    notes = _describe_remainder(race, probability)
    if race_type != "primary" and race.is_primary is None:
        notes += _describe_inferred_primary(weights["primary"])
    if race.horizon_days > MAX_UNNOTED_HORIZON_DAYS:
        notes += (
            "The election is over a year after the newest poll, which is further ahead than the errors were "
            "fitted. The ranges are extrapolated, and their skew raises the means of small shares.",
        )
    return Projection(
        simulations=simulations,
        summaries=summarize_draws(draws),
        candidate_race_probability=probability,
        notes=notes,
    )


def match_poll_bias(assumptions: Assumptions, names: Sequence[str]) -> dict[str, float]:
    """Key the assumed biases by the members of `names` that they refer to."""
    pairs = assumptions.poll_bias if isinstance(assumptions.poll_bias, tuple) else ()
    biases = {match_name(name, names, format_parameter("poll_bias")): bias for name, bias in pairs}
    if len(biases) < len(pairs):
        raise InputError(f"{format_parameter('poll_bias')}: two of the names are the same. Name each once.")
    return biases


def build_election_table(
    request: AverageRequest, projection: Projection, threshold: float | None
) -> pl.DataFrame:
    """Return `name`, an estimate, `p_first` and with a threshold `p_threshold`, for the names shown."""
    is_shown = [request.is_shown(name) for name in projection.simulations.columns]
    names = [name for name in projection.simulations.columns if request.is_shown(name)]
    draws = projection.simulations[names].to_numpy()
    is_candidate = [request.polls.answers[name].is_candidate for name in names]
    probabilities = {"p_first": compute_first_place_probabilities(draws, is_candidate)}
    if threshold is not None:
        probabilities["p_threshold"] = (draws >= threshold).mean(axis=0)
    return build_ranked_table(request.polls, names, projection.summaries[is_shown], **probabilities)


def compute_first_place_probabilities(draws: Floats, is_candidate: Sequence[bool]) -> Floats:
    """(name,): how often each column of `draws` is the largest candidate. A single one must pass 50%."""
    if sum(is_candidate) == 1:
        return np.asarray((draws > 50).mean(axis=0) * is_candidate)
    winner_indices = np.where(is_candidate, draws, -np.inf).argmax(axis=1)
    return np.bincount(winner_indices, minlength=len(is_candidate)) / len(draws)


def describe_changed_leader(latest: pl.DataFrame, election_day: pl.DataFrame) -> list[str]:
    """Return a note if the two ranked tables have different names first."""
    average_leader = latest["name"][0]
    projected_leader = election_day["name"][0]
    if average_leader == projected_leader or average_leader not in election_day["name"]:
        return []
    return [
        f"{average_leader} leads the average, but {projected_leader} leads the projection, which adjusts "
        "for the newest polls, for recent movement and for any assumed poll bias."
    ]


def _describe_inferred_primary(primary_weight: float) -> tuple[str, ...]:
    if primary_weight < MIN_NOTED_PRIMARY_WEIGHT:
        return ()
    extent = "all" if primary_weight == 1 else format_probability(primary_weight)
    return (
        f"The polls vary or have small samples, as in a primary, so {extent} of the simulations have a "
        "primary's larger error.",
    )


def _describe_remainder(race: RaceSummary, candidate_race_probability: float) -> tuple[str, ...]:
    remainder = race.open_share - race.undecided_share
    if race.lists_other or len(race.candidate_shares) < 3 or remainder < MIN_NOTED_REMAINDER:
        return ()
    if candidate_race_probability == 1:
        treatment = "mostly undecided voters, as in a race between candidates"
    elif candidate_race_probability == 0:
        treatment = "votes for unlisted parties, as in a race between parties"
    else:
        treatment = (
            f"mostly undecided voters in {format_probability(candidate_race_probability)} of the "
            "simulations, and as votes for unlisted parties in the rest"
        )
    return (f"The polls leave {remainder:.1f} points unaccounted for. They are taken as {treatment}.",)
