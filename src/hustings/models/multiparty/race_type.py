"""The type of a race: between parties, a general election between candidates, or a primary.

The remainder: pollsters differ widely in how many voters they leave undecided, and agree on the size of
unlisted parties. They also list the largest parties first, so unlisted parties rarely outweigh a listed one.

Primaries: no party anchors the voters, so the lead moves more from poll to poll, and samples are smaller.
"""

from typing import Literal

import msgspec
import numpy as np

from hustings.inference.state_space import Floats
from hustings.models.multiparty.candidate_race import is_two_way
from hustings.models.multiparty.error_parameters import (
    PartyParameters,
    PrimaryCoefficients,
    RaceTypeCoefficients,
)
from hustings.models.multiparty.race import PRIOR_LEAD_STEP, RaceSummary

RaceType = Literal["candidates", "parties", "primary"]

MINOR_THIRD_SHARES = (4.0, 6.0)
"""A race is between candidates if the third has under the first share; the rule fades out by the second."""

# These apply to four or more answers. They are not fitted, as the US archive lists three candidates at most.
MAX_EXTRAPOLATED_LOG_ODDS = 1.0
TYPICAL_MAX_OPEN_SHARE = 12.0
LOG_ODDS_PER_OPEN_POINT = 0.75
MIN_UNDECIDED_SHARES = (1.0, 4.0)
"""The rule of the minor third fades in as the open share rises from the first to the second."""

MIN_PROBABILITY = 0.05
"""A race type that is less probable than this is left out of the mixture."""

NEUTRAL_SAMPLE_SIZE = 800
"""An unstated sample size counts as this, and a stated one is clipped to within a factor of 2 of it."""

MULTI_CANDIDATE_LOG_ODDS = 2.0
"""Added for a race between candidates that is not two-way: most such races are primaries."""

PRIMARY_PROBABILITY_RANGE = (0.3, 0.6)
"""The weight of a primary's error rises from 0 to 1 over this range of its probability. The range ends early
because intervals that are too narrow cost more than ones that are too wide."""


def compute_race_type_weights(
    race: RaceSummary, parameters: PartyParameters, race_type: RaceType | None = None
) -> dict[RaceType, float]:
    """Return the mixture weight of each type's error model. They total 1. A given `race_type` decides."""
    if race_type == "parties" and len(race.candidate_shares) > 1:
        return {"candidates": 0.0, "parties": 1.0, "primary": 0.0}
    candidate_weight = 1.0 if race_type else _estimate_candidate_race_probability(race, parameters.race_type)
    primary_weight = 1.0
    if race_type != "primary":
        primary_weight = _estimate_primary_weight(race, parameters.primary, candidate_weight)
    return {
        "candidates": (1 - primary_weight) * candidate_weight,
        "parties": (1 - primary_weight) * (1 - candidate_weight),
        "primary": primary_weight,
    }


def _convert_log_odds(log_odds: float) -> float:
    """Return the probability. This is scipy's `expit`, whose import would slow every average."""
    return float(0.5 + 0.5 * np.tanh(log_odds / 2))


def build_primary_features(race: RaceSummary) -> Floats:
    """(coefficient,), for a race of two or more candidates."""
    size_ratio = np.clip((race.statistics.sample_size or NEUTRAL_SAMPLE_SIZE) / NEUTRAL_SAMPLE_SIZE, 0.5, 2)
    return np.append(1.0, np.log([race.statistics.lead_step / PRIOR_LEAD_STEP, size_ratio]))


def build_race_type_features(race: RaceSummary) -> Floats:
    """(coefficient,), for a race of three or more candidates."""
    remainder = max(100 - race.candidate_shares.sum(), 0.0)
    third_share = np.sort(race.candidate_shares)[-3]
    return np.append(1.0, np.log([remainder + 1, race.statistics.total_sd, third_share + 1]))


def _estimate_primary_weight(
    race: RaceSummary, coefficients: PrimaryCoefficients, candidate_weight: float
) -> float:
    if race.is_primary is not None:
        return float(race.is_primary)
    candidate_count = len(race.candidate_shares)
    is_two_way_race = is_two_way(race.candidate_shares)
    if candidate_count == 1 or (candidate_count <= 3 and is_two_way_race):
        return 0.0
    log_odds = build_primary_features(race) @ msgspec.structs.astuple(coefficients)
    probability = _convert_log_odds(
        log_odds + MULTI_CANDIDATE_LOG_ODDS * candidate_weight * (not is_two_way_race)
    )
    return float(np.interp(probability, PRIMARY_PROBABILITY_RANGE, (0.0, 1.0)))


def _estimate_candidate_race_probability(race: RaceSummary, coefficients: RaceTypeCoefficients) -> float:
    """Return the probability that the remainder of `race` is mostly undecided voters."""
    if race.is_known_candidate_race or len(race.candidate_shares) < 3:
        return 1.0
    log_odds = build_race_type_features(race) @ msgspec.structs.astuple(coefficients)
    minor_third_weight = np.interp(np.sort(race.candidate_shares)[-3], MINOR_THIRD_SHARES, (1.0, 0.0))
    if len(race.names) > 3:
        excess_open_share = race.open_share - TYPICAL_MAX_OPEN_SHARE
        log_odds = min(log_odds, MAX_EXTRAPOLATED_LOG_ODDS) + LOG_ODDS_PER_OPEN_POINT * excess_open_share
        minor_third_weight *= np.interp(race.open_share, MIN_UNDECIDED_SHARES, (0.0, 1.0))
    probability = max(_convert_log_odds(log_odds), minor_third_weight)
    return float(np.interp(probability, (MIN_PROBABILITY, 1 - MIN_PROBABILITY), (0.0, 1.0)))
