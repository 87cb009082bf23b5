"""The fitted parameters of the election-day error, by cut-off year. `training` fits them."""

from dataclasses import dataclass
from importlib.resources import files

import msgspec

CANDIDATE_PARAMETERS_FILE = "error_parameters.json"
PARTY_PARAMETERS_FILE = "party_parameters.json"

DEGREES_OF_FREEDOM = 6
"""Of the Student t distribution of the error."""

HORIZON_POWER = 0.7
"""Drift variance grows as this power of the horizon: under 1, as part of a change reverses."""


class CandidateError(msgspec.Struct, frozen=True):
    """How results differ from the final average in one class of US races.

    Attributes:
        allocated_fraction: The fraction of the remainder that goes to the listed candidates.
        equal_split_fraction: The fraction of that which the contenders split equally; the rest is pro rata.
        shared_scale: The scale of the error that all polls share, when no voter is undecided.
        scale_per_undecided_point: Its scale for each point of the remainder.
        recent_polls: The weight of the newest polls' deviation from the trend.
        drift_scale: The scale of the change in 30 days beyond the trend's own; 0 except in primaries.
    """

    race_count: int = msgspec.field(name="races")
    allocated_fraction: float = msgspec.field(name="allotted")
    equal_split_fraction: float = msgspec.field(name="evenly")
    shared_scale: float = msgspec.field(name="shared")
    scale_per_undecided_point: float = msgspec.field(name="per_undecided")
    recent_polls: float = msgspec.field(name="recent", default=0.5)
    drift_scale: float = msgspec.field(name="drift", default=0.0)


class CandidateParameters(msgspec.Struct, frozen=True):
    """The errors of races between candidates, fitted to the US elections before `year`."""

    year: int
    two_way: CandidateError
    multi_candidate: CandidateError = msgspec.field(name="multi_party")
    primary: CandidateError


class PartyError(msgspec.Struct, frozen=True, kw_only=True):
    """The coefficients of `party_system`. The defaults are the means of their priors."""

    recent_polls: float = 0.5
    momentum: float = 0.0
    reversion: float = 0.0
    size_shrinkage: float = 0.0
    log_level_weight: float = 0.0
    log_shared_variance: float = 1.0
    log_drift_variance: float = 1.5
    log_walk_weight: float = -1.0
    size_power: float = 0.0
    disagreement_power: float = 0.0
    horizon_power: float = HORIZON_POWER
    volatility_power: float = 0.0
    fragmentation_power: float = 0.0


class RaceTypeCoefficients(msgspec.Struct, frozen=True, kw_only=True):
    """The coefficients of the logistic regression that tells undecided voters from unlisted parties."""

    intercept: float = 0.0
    log_remainder: float = 0.0
    log_total_sd: float = 0.0
    log_third_share: float = 0.0


class PrimaryCoefficients(msgspec.Struct, frozen=True, kw_only=True):
    """The coefficients of the logistic regression that tells a primary from a race between parties."""

    intercept: float = -2.0
    log_lead_step: float = 0.0
    log_sample_size: float = 0.0


class PartyParameters(msgspec.Struct, frozen=True):
    """The errors of races between parties, fitted to the `election_count` elections before `year`."""

    year: int
    election_count: int
    error: PartyError
    race_type: RaceTypeCoefficients
    primary: PrimaryCoefficients


CANDIDATE_PRIOR = CandidateParameters(
    year=0,
    two_way=CandidateError(
        race_count=0,
        allocated_fraction=0.8,
        equal_split_fraction=0.5,
        shared_scale=2.5,
        scale_per_undecided_point=0.1,
    ),
    multi_candidate=CandidateError(
        race_count=0,
        allocated_fraction=0.5,
        equal_split_fraction=0.5,
        shared_scale=3.0,
        scale_per_undecided_point=0.1,
    ),
    primary=CandidateError(
        race_count=0,
        allocated_fraction=0.5,
        equal_split_fraction=0.5,
        shared_scale=5.0,
        # Polls of decided voters hide the remainder, and are no more accurate for it.
        scale_per_undecided_point=0.0,
        drift_scale=5.0,
    ),
)
PARTY_PRIOR = PartyParameters(
    year=0,
    election_count=0,
    error=PartyError(),
    race_type=RaceTypeCoefficients(),
    primary=PrimaryCoefficients(),
)


@dataclass(frozen=True)
class PollErrorParameters:
    """Everything that one projection needs."""

    candidates: CandidateParameters
    parties: PartyParameters


def load_candidate_parameters() -> list[CandidateParameters]:
    return msgspec.json.decode(_read_bundled_file(CANDIDATE_PARAMETERS_FILE), type=list[CandidateParameters])


def load_party_parameters() -> list[PartyParameters]:
    return msgspec.json.decode(_read_bundled_file(PARTY_PARAMETERS_FILE), type=list[PartyParameters])


def get_error_parameters(year: int) -> PollErrorParameters:
    """Return the newest bundled fits that use no election of `year` or later, or else the priors."""
    candidate_fits = [fit for fit in load_candidate_parameters() if fit.year <= year]
    party_fits = [fit for fit in load_party_parameters() if fit.year <= year]
    return PollErrorParameters([CANDIDATE_PRIOR, *candidate_fits][-1], [PARTY_PRIOR, *party_fits][-1])


def _read_bundled_file(file_name: str) -> bytes:
    return files("hustings.models.multiparty").joinpath(file_name).read_bytes()
