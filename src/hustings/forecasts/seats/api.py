"""What `average` calls: validate a seat rule before the fit, then apply it to the simulated results."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import polars as pl

from hustings.dates import parse_date
from hustings.elections.seats import limits
from hustings.elections.seats.system import TWO_ROUND, ElectoralSystem, find_system_path
from hustings.errors import InputError, format_argument, format_parameter, validate_limit
from hustings.forecasts.seats.district_error import (
    PLURALITY_ERROR,
    PLURALITY_PRIOR,
    PROPORTIONAL_ERROR,
    PROPORTIONAL_PRIOR,
)
from hustings.forecasts.seats.election import resolve_districts
from hustings.forecasts.seats.options import SeatOptions, resolve_system
from hustings.forecasts.seats.party_names import is_pooled_name
from hustings.forecasts.seats.result import OutcomeForecast as OutcomeForecast
from hustings.forecasts.seats.result import SeatForecast
from hustings.forecasts.seats.simulation import SeatRequest, simulate_seats
from hustings.forecasts.seats.swing import FloatArray
from hustings.forecasts.seats.two_round import RunoffProjector, simulate_two_rounds
from hustings.forecasts.seats.votes_file import VotesTable, complete_rows, read_votes
from hustings.formatting import format_list

DEFAULT_DAYS_BETWEEN_ROUNDS = 14

MAX_UNLISTED_PERCENT = 25
"""With more of the vote outside the named parties, some of it would win seats or reach a run-off."""


@dataclass(frozen=True)
class RunoffRequest:
    runoff_day: date


OutcomeRequest = SeatRequest | RunoffRequest


def prepare_outcome(
    options: SeatOptions, *, threshold: float | None, election_day: date | None, simulation_count: int = 0
) -> OutcomeRequest | None:
    """Validate `options` and read their files. Return None if they ask for no rule.

    `simulation_count` is the largest that the request will be run with, so that its limits apply at once.
    """
    given = options.list_given()
    if not given:
        return None
    if election_day is None:
        raise InputError(f"{format_parameter(given[0])} needs {format_parameter('election_day')}.")
    if str(options.system).lower() == TWO_ROUND:
        return _prepare_runoff(options, election_day)
    if options.runoff_day is not None:
        raise InputError(f"{format_parameter('runoff_day')} needs {format_argument('system', TWO_ROUND)}.")
    system = resolve_system(options, threshold)
    validate_limit(
        len(options.coalitions), limits.MAX_COALITIONS, "coalitions", format_parameter("coalitions")
    )
    baseline, baseline_date = _load_baseline(options, system)
    if baseline is None and system.seats is None:
        raise InputError(f"Give the size of the chamber with {format_parameter('seats')}.")
    request = SeatRequest(
        options=options,
        system=system,
        baseline=baseline,
        baseline_date=baseline_date,
        max_simulation_count=simulation_count,
        district_error=PLURALITY_ERROR if system.method == "plurality" else PROPORTIONAL_ERROR,
        inputs=(
            *([find_system_path(options.system)] if options.system else []),
            *(baseline.inputs if baseline else ()),
        ),
    )
    if baseline and request.has_districts:
        limits.validate_simulated_votes(baseline.rows.height, simulation_count)
    if options.matches and baseline is None:
        raise InputError(f"{format_parameter('matches')} needs {format_parameter('baseline')}.")
    return request


def _prepare_runoff(options: SeatOptions, election_day: date) -> RunoffRequest:
    for name in options.list_given():
        if name not in ("system", "runoff_day"):
            raise InputError(
                f"{format_parameter(name)} does not apply to {format_argument('system', TWO_ROUND)}."
            )
    if options.runoff_day is None:
        return RunoffRequest(election_day + timedelta(days=DEFAULT_DAYS_BETWEEN_ROUNDS))
    runoff_day = parse_date(options.runoff_day, "runoff_day")
    if not 0 < (runoff_day - election_day).days <= 366:
        raise InputError(
            f"{format_parameter('runoff_day')} must be within a year after the first round, {election_day}; "
            f"got {runoff_day}."
        )
    return RunoffRequest(runoff_day)


def _format_baseline_remedy() -> str:
    return (
        f"Give an earlier election's votes by district, as in {format_argument('baseline', 'votes.csv')}, "
        "with the columns district, district_seats, party and votes."
    )


def _load_baseline(options: SeatOptions, system: ElectoralSystem) -> tuple[VotesTable | None, date | None]:
    baseline_date = None
    if options.baseline is not None:
        table = read_votes(options.baseline)
    elif system.archive_baseline:
        from hustings.archive.baselines import BASELINE_DATES, load_baseline

        baseline_date = BASELINE_DATES[system.archive_baseline]
        try:
            rows = complete_rows(load_baseline(system.archive_baseline))
        except InputError as error:
            raise InputError(f"{error} Or give a votes file as {format_parameter('baseline')}.") from None
        table = VotesTable(label=f"the election of {baseline_date}", rows=rows)
    elif system.requires_districts:
        raise InputError(
            f"{system.name or system.method} allocates seats by district, and polls are national. "
            + _format_baseline_remedy()
        )
    else:
        return None, None
    if system.districts is False or table.rows["district"].n_unique() == 1:
        seats = options.seats or system.seats  # an earlier chamber's size does not carry over
        return resolve_districts(table, system, seats), baseline_date
    table = resolve_districts(table, system, options.seats)
    seat_count = table.rows.unique("district")["district_seats"].sum()
    if system.seats not in (None, seat_count):
        raise InputError(
            f"{table.label}: district_seats add up to {seat_count:,}, but {system.name} has "
            f"{system.seats:,} seats. "
            f"Correct the file, or confirm it with {format_argument('seats', seat_count)}."
        )
    return table, baseline_date


def forecast_outcome(
    request: OutcomeRequest,
    simulations: pl.DataFrame,
    *,
    as_of: date,
    seed: int = 0,
    project_runoff: RunoffProjector | None = None,
    candidates: Collection[str] | None = None,
) -> OutcomeForecast:
    """Apply the rule to `simulations`: a row a draw, a column a name, in percent of the valid votes.

    `candidates` names the columns that can win. By default, all but labels such as Other.
    """
    names = [
        name
        for name in simulations.columns
        if (name in candidates if candidates else not is_pooled_name(name))
    ]
    means = dict(zip(simulations.columns, simulations.mean().row(0), strict=True))
    names.sort(key=lambda name: (-round(means[name], 6), name))
    listed_percent = sum(means[name] for name in names)
    if len(names) < 2 or 100 - listed_percent > MAX_UNLISTED_PERCENT:
        raise InputError(
            "Seats and run-offs depend on the whole field, but the polls of "
            f"{format_list(names) or 'no party'} "
            f"cover {listed_percent:.0f}% of the vote. Use polls of at least two parties or candidates "
            "that cover "
            f"{100 - MAX_UNLISTED_PERCENT}%, and leave none out of {format_parameter('names')}."
        )
    shares = np.ascontiguousarray(simulations.select(names).to_numpy().T, dtype=np.float64)
    rng = np.random.default_rng([seed, 1])  # a stream apart from that of the national draws
    if isinstance(request, RunoffRequest):
        return simulate_two_rounds(names, shares, request.runoff_day, project_runoff, rng)
    _validate_baseline_date(request, as_of)
    if request.has_districts and as_of <= request.district_error.fitted_through:
        return _simulate_with_prior_error(request, names, shares, as_of, rng)
    return simulate_seats(request, names, shares, as_of, rng)


def _validate_baseline_date(request: SeatRequest, as_of: date) -> None:
    """Refuse an archive baseline that was unpublished on `as_of`. Results follow the election day's polls."""
    if request.baseline_date and as_of <= request.baseline_date:
        raise InputError(
            f"The baseline of {request.system.name} is the election of {request.baseline_date}, whose result "
            f"was not known as of {as_of}. {_format_baseline_remedy()}"
        )


def _simulate_with_prior_error(
    request: SeatRequest, names: list[str], shares: FloatArray, as_of: date, rng: np.random.Generator
) -> SeatForecast:
    prior = PLURALITY_PRIOR if request.system.method == "plurality" else PROPORTIONAL_PRIOR
    forecast = simulate_seats(replace(request, district_error=prior), names, shares, as_of, rng)
    note = "The district error is a wide prior, since no election up to this date was available to fit it."
    return replace(forecast, notes=(*forecast.notes, note))
