"""The error model of a race between candidates, in which the polls' remainder is mostly undecided voters.

remainder = 100 - the listed shares
share = the trend's + recent_polls x the newest polls' deviation from it, with the total unchanged
expected share = share + allocated_fraction x remainder x the candidate's part
shared variance = shared_scale^2 + (scale_per_undecided_point x remainder)^2
drift variance = drift_scale^2 x (horizon in days / 30)^HORIZON_POWER
"""

import numpy as np

from hustings.inference.state_space import Floats
from hustings.models.average.scales import MIN_SHARE, compute_angle_slope
from hustings.models.multiparty.composition import Composition
from hustings.models.multiparty.error_parameters import HORIZON_POWER, CandidateError, CandidateParameters
from hustings.models.multiparty.race import RaceSummary


def is_two_way(shares: Floats) -> bool:
    """Whether the top two of `shares` total 65 or more, no other has 10, and the others total under 20."""
    ordered = np.sort(shares)[::-1]
    return bool(ordered[:2].sum() >= 65 and ordered[2:].max(initial=0) < 10 and ordered[2:].sum() < 20)


def allocate_remainder(
    shares: Floats, error: CandidateError, undecided_share: float = 0.0
) -> tuple[Floats, Floats]:
    """Return the expected shares (..., name) and the shared variance (..., 1).

    `undecided_share` is the part of the remainder that is known to be undecided; all of it is allocated.
    """
    total = shares.sum(axis=-1, keepdims=True)
    remainder = np.maximum(100 - total, 0.0)
    allocated = 100 - total - (1 - error.allocated_fraction) * np.maximum(remainder - undecided_share, 0.0)
    # A candidate's weight as a contender rises from 0 at a share of 5 to its maximum at 15.
    contender_weights = np.clip(shares - 5, 0, 10) + 1e-9 * shares
    equal_parts = contender_weights / contender_weights.sum(axis=-1, keepdims=True)
    parts = error.equal_split_fraction * equal_parts + (1 - error.equal_split_fraction) * shares / total
    shared_variance = error.shared_scale**2 + (error.scale_per_undecided_point * remainder) ** 2
    return shares + allocated * parts, shared_variance


def compute_recent_shift(race: RaceSummary) -> Floats:
    """(name,): the newest polls' deviation in points, less its total in proportion to the shares."""
    shift = race.discounted_recent_deviation * compute_angle_slope(race.shares)
    return np.asarray(shift - shift.sum() * race.shares / race.shares.sum())


def compute_drift_variance(error: CandidateError, horizon_days: Floats | int) -> Floats:
    return np.asarray(error.drift_scale**2 * (horizon_days / 30) ** HORIZON_POWER)


def get_general_error(race: RaceSummary, parameters: CandidateParameters) -> CandidateError:
    """Return the error of a general election with the candidates of `race`."""
    is_two_way_race = len(race.candidate_shares) == 1 or is_two_way(race.candidate_shares)
    return parameters.two_way if is_two_way_race else parameters.multi_candidate


def project_candidate_race(race: RaceSummary, error: CandidateError, walk_scale: float = 1.0) -> Composition:
    """Allocate the remainder. A single candidate runs against all the unlisted ones together."""
    is_single_candidate = len(race.candidate_shares) == 1
    opponent_share = max(race.open_share - race.undecided_share, MIN_SHARE) if is_single_candidate else 0.0
    shares = (race.shares + error.recent_polls * compute_recent_shift(race)).clip(0)
    expected_shares, shared_variance = allocate_remainder(
        np.append(shares, opponent_share),
        error,
        undecided_share=100.0 if is_single_candidate or race.lists_other else race.undecided_share,
    )
    expected_shares[-1] = max(100 - expected_shares[:-1].sum(), 0.0)
    drift_variance = walk_scale**2 * compute_drift_variance(error, race.horizon_days)
    trend_variance = race.level_variance + race.walk_variance + race.jump_variance + drift_variance
    return Composition(
        expected_shares, np.full(len(expected_shares), shared_variance), np.append(trend_variance, 0.0)
    )
