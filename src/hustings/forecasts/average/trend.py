"""Fitting the default trend model to a request, and summarizing the race for the error model."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.assumptions import Assumptions
from hustings.dates import to_day_number
from hustings.elections.geography import NATION
from hustings.errors import InputError, format_parameter
from hustings.forecasts.average.request import AverageRequest, order_populations
from hustings.models.average.filtering import JUMP_SD
from hustings.models.average.fit import AverageFit, fit_average
from hustings.models.average.scales import compute_angle_slope
from hustings.models.multiparty.race import RaceSummary, compute_poll_statistics
from hustings.polls import Polls


def fit_trend(
    request: AverageRequest,
    assumptions: Assumptions | None = None,
    population: str | None = None,
    jump_days: Sequence[int] = (),
) -> AverageFit:
    assumptions = assumptions or Assumptions()
    answers = {name: request.polls.answers[name] for name in request.shares.columns}
    return fit_average(
        request.polls.fields,
        request.shares,
        request.anchors,
        as_of=to_day_number(request.as_of),
        last_day=to_day_number(request.election_date or request.as_of),
        line_ups=request.line_ups,
        preferred_populations=order_populations(request, population),
        jump_days=jump_days,
        other_names=[name for name, answer in answers.items() if answer.is_vote and not answer.is_candidate],
        undecided_names=[name for name, answer in answers.items() if not answer.is_vote],
        required_names=request.chosen_names,
        walk_scale=assumptions.walk_scale,
        outlier_threshold=assumptions.outlier_threshold,
    )


def summarize_race(request: AverageRequest, fit: AverageFit, jump_days: Sequence[int] = ()) -> RaceSummary:
    """Gather what the error model reads, for an election on `request.election_date`."""
    polls = request.polls
    as_of = to_day_number(request.as_of)
    election_day = to_day_number(request.election_date or request.as_of)
    names = fit.current_names
    answers = [polls.answers[name] for name in names]
    validate_candidates(request, names)

    shares, covariance = fit.predict_state(as_of)
    squared_slopes = compute_angle_slope(shares) ** 2
    level_variance = covariance.diagonal() / squared_slopes
    final_variance = fit.predict_state(election_day)[1].diagonal() / squared_slopes
    jump_variance = JUMP_SD**2 * sum(as_of < day <= election_day for day in set(jump_days))

    # Sorting gives each name the same random numbers whatever the order of the columns.
    is_vote = np.array([answer.is_vote for answer in answers])
    order = sorted(np.flatnonzero(is_vote), key=lambda index: (-shares[index].round(9), names[index]))
    voted_names = [names[index] for index in order]
    is_candidate = np.array([answers[index].is_candidate for index in order])
    end_days = polls.fields["end_date"].cast(pl.Int64).to_numpy()
    return RaceSummary(
        names=tuple(voted_names),
        is_candidate=is_candidate,
        shares=shares[order],
        undecided_share=float(shares[~is_vote].sum()),
        level_variance=level_variance[order],
        walk_variance=(final_variance - level_variance - jump_variance)[order].clip(0),
        jump_variance=jump_variance,
        horizon_days=max(election_day - int(end_days.max()), 1),
        statistics=compute_poll_statistics(
            fit.get_poll_shares()[voted_names].to_numpy(),
            end_days,
            polls.fields["pollster"].rank("dense").cast(pl.Int64).fill_null(-1).to_numpy(),
            sample_sizes=polls.fields["sample_size"].cast(pl.Float64).to_numpy(),
            trend_shares=shares[order],
            is_candidate=is_candidate,
        ),
        is_known_candidate_race=_is_known_candidate_race(polls),
        is_primary=_get_primary_mark(request, voted_names),
    )


def validate_candidates(request: AverageRequest, current_names: Sequence[str]) -> None:
    """Raise InputError unless `current_names` has a candidate to show."""
    if not any(request.is_shown(name) and request.polls.answers[name].is_candidate for name in current_names):
        remedy = "Choose others" if request.chosen_names else "Choose some"
        raise InputError(
            f"{format_parameter('election_day')}: the latest polls ask about no candidate. "
            f"{remedy} with {format_parameter('names')}."
        )


def _is_known_candidate_race(polls: Polls) -> bool:
    """Whether the polls are of a US state, of two or more Democrats or Republicans, or of a primary."""
    return (
        polls.fields["state"][0] != NATION
        or sum(party in ("dem", "rep") for party in polls.parties.values()) >= 2
        or "primary" in (polls.contest.stage or "")
    )


def _get_primary_mark(request: AverageRequest, names: Sequence[str]) -> bool | None:
    """Whether the input marks a primary; None if it does not say. `names` are ordered largest first.

    The stage decides, or else the US parties of `names`. Failing both, an earlier result for the top two
    names marks a general election: parties contest successive elections, and a primary's field does not.
    """
    polls = request.polls
    if polls.contest.stage:
        return "primary" in polls.contest.stage
    counts = [sum(polls.answers[name].party == party for name in names) for party in ("dem", "rep")]
    if sum(counts) >= 2:
        return max(counts) >= 2
    return False if request.anchors[list(names[:2])].drop_nulls().height else None
