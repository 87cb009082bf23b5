"""`hustings.average`: validate the request, fit a model, and assemble the result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, Literal, cast

import numpy as np

from hustings.assumptions import Assumptions, AssumptionsSource, resolve_assumptions
from hustings.dates import DateLike, parse_date, to_day_number
from hustings.errors import InputError, format_argument, format_parameter
from hustings.forecasts.average.dewitt import DeWittFit, fit_dewitt_trend
from hustings.forecasts.average.lead import build_lead, choose_lead_names, explain_lead
from hustings.forecasts.average.options import AverageOptions
from hustings.forecasts.average.projection import (
    DEFAULT_SEED,
    Projection,
    build_election_table,
    simulate_race,
    validate_simulation_size,
)
from hustings.forecasts.average.receipt import add_runoff_receipts
from hustings.forecasts.average.request import AverageRequest, match_shares, prepare_request
from hustings.forecasts.average.result import Average
from hustings.forecasts.average.runoff import RunoffProjector
from hustings.forecasts.average.tables import build_occasional_table, build_ranked_table
from hustings.forecasts.average.trend import fit_trend, summarize_race
from hustings.forecasts.page_options import PageOptions
from hustings.forecasts.seats.api import (
    OutcomeForecast,
    OutcomeRequest,
    RunoffRequest,
    forecast_outcome,
    prepare_outcome,
)
from hustings.forecasts.seats.options import SeatOptions
from hustings.forecasts.seats.simulation import SeatRequest
from hustings.inference.threads import limit_blas_threads
from hustings.models.average.dewitt import DeWitt
from hustings.models.average.fit import AverageFit
from hustings.models.multiparty.error_parameters import get_error_parameters
from hustings.models.multiparty.race_type import RaceType
from hustings.polls import Polls, ReadOptions, Source, validate_read_options


@limit_blas_threads()
def average(
    source: Source | Polls,
    *,
    names: str | Sequence[str] = (),
    state: str | None = None,
    as_of: DateLike | None = None,
    election_day: DateLike | None = None,
    model: Literal["default", "dewitt"] | DeWitt = "default",
    initial: Mapping[str, float] | None = None,
    population: str | None = None,
    jumps: DateLike | Sequence[DateLike] = (),
    anchors: Mapping[DateLike, Mapping[str, float]] | None = None,
    actual: Mapping[str, float] | None = None,
    title: str | None = None,
    lead: Sequence[str] | None = None,
    since: DateLike | None = None,
    without: str | Iterable[str] = (),
    threshold: float | None = None,
    race_type: RaceType | None = None,
    poll_bias: Mapping[str, float] | None = None,
    error_scale: float | None = None,
    seed: int | None = None,
    simulations: int | None = None,
    assumptions: AssumptionsSource = None,
    page_options: PageOptions | None = None,
    **keywords: Any,
) -> Average:
    """Average the polls of one race.

    Args:
        source: Poll files, a polars or pandas frame, or `Polls`.
        names: The candidates, parties or answers to show, or the line-up if the polls offer several.
        state: The state, if the polls are of several.
        as_of: Use only what was published by this day. By default the newest poll's date.
        election_day: Also project the result on this day.
        model: `default`, `dewitt`, or a `DeWitt` with other settings than the post's.
        initial: For DeWitt's model, each candidate's share on the first day.
        population: Whose opinion to estimate: lv, v, rv or a. By default the narrowest polled, or for
            approval and other yes-or-no questions with no election day, the widest.
        jumps: Days on which opinion may have jumped.
        anchors: Known results by date, to tie the trend to. Result rows among the polls count too.
        actual: The election's result, to show beside the projection.
        title: What is measured, for the page and the charts.
        lead: The two names whose difference to estimate. By default approve less disapprove, or the top two.
        since: Split the change in the lead since this day among the polls.
        without: Pollsters to leave out.
        threshold: Also give each name's chance of this percentage or more.
        race_type: `candidates` if what the polls leave over is mostly undecided voters, `primary` if also no
            party anchors the voters, and `parties` if it is unlisted parties. By default the polls decide.
        poll_bias: By name, the points by which all polls are assumed to overstate it.
        error_scale: The factor on the sd of the error that all polls share.
        seed: The seed of the simulations.
        simulations: Their number.
        assumptions: `Assumptions`, or a TOML file of them. The four arguments above override it.
        page_options: The title, source, colours, style sheet and first date of the page and the charts.
        keywords: The fields of `SeatOptions`, such as `system` and `coalitions`, and the keywords of
            `read_polls`, such as `year` and `where`.
    """
    seat_options, read_keywords = SeatOptions.split_keywords(keywords)
    read_options = cast(ReadOptions, read_keywords)
    validate_read_options(read_options)
    election_date = None if election_day is None else parse_date(election_day, "election_day")
    jump_dates = [parse_date(day, "jumps") for day in ([jumps] if isinstance(jumps, date | str) else jumps)]
    options = AverageOptions(
        dewitt=_resolve_dewitt(model, initial),
        population=population,
        jump_days=tuple(map(to_day_number, jump_dates)),
        lead=lead,
        since=None if since is None else parse_date(since, "since"),
        threshold=threshold,
        race_type=race_type,
        assumptions=resolve_assumptions(
            assumptions, poll_bias=poll_bias, error_scale=error_scale, seed=seed, simulations=simulations
        ),
    )
    options.validate(
        has_election_day=election_date is not None,
        has_anchors=bool(anchors),
        has_seat_rule=bool(seat_options.list_given()),
    )
    outcome_request = prepare_outcome(
        seat_options,
        threshold=threshold,
        election_day=election_date,
        simulation_count=options.assumptions.max_simulation_count,
    )
    has_two_rounds = isinstance(outcome_request, RunoffRequest)
    if has_two_rounds and read_options.get("round"):
        raise InputError(
            f"{format_argument('system', 'two-round')} reads the polls of both rounds. "
            f"Leave out {format_parameter('round')}."
        )
    request = prepare_request(
        source,
        names=names,
        state=state,
        as_of=None if as_of is None else parse_date(as_of, "as_of"),
        election_date=election_date,
        anchors=anchors,
        without=[without] if isinstance(without, str) else list(without),
        has_two_rounds=has_two_rounds,
        read_options=read_options,
    )
    request = replace(
        request, actual={**request.actual, **match_shares(actual or {}, request.polls, "actual")}
    )
    if election_date:
        validate_simulation_size(request.shares.width, options.assumptions)

    title = title or (page_options.title if page_options else None)
    result = _build_average(request, options, outcome_request, title)
    if options.assumptions.to_dict():
        default_options = replace(options, assumptions=Assumptions(), since=None)
        result = replace(result, default=_build_average(request, default_options, outcome_request, title))
    return result.with_page_options(page_options)


def _resolve_dewitt(model: str | DeWitt, initial: Mapping[str, float] | None) -> DeWitt | None:
    if model == "default":
        if initial:
            raise InputError(
                f"{format_parameter('initial')} belongs to {format_argument('model', 'dewitt')}. "
                f"The default model takes {format_parameter('anchors')} instead."
            )
        return None
    settings = DeWitt() if model == "dewitt" else model
    if not isinstance(settings, DeWitt):
        raise InputError(f"{format_parameter('model')}: {model!r} is not a model. Choose default or dewitt.")
    return replace(settings, initial={**settings.initial, **(initial or {})})


def _build_average(
    request: AverageRequest,
    options: AverageOptions,
    outcome_request: OutcomeRequest | None,
    title: str | None,
) -> Average:
    fit: AverageFit | DeWittFit
    if options.dewitt:
        request = replace(request, anchors=request.anchors.clear())
        fit = fit_dewitt_trend(request, options.dewitt)
    else:
        fit = fit_trend(request, options.assumptions, options.population, options.jump_days)
        if request.line_ups is not None:
            request = request.with_shares(fit.get_poll_shares())
    polls = request.polls
    shown_series = {name: series for name, series in fit.series.items() if request.is_shown(name)}
    current = {name: series.latest for name, series in shown_series.items() if series.latest is not None}
    latest = build_ranked_table(polls, list(current), np.array(list(current.values())))

    lead_names = choose_lead_names(polls, options.lead, list(fit.series), latest["name"].to_list())
    lead = None if lead_names is None else build_lead(request, *lead_names, fit.get_lead(*lead_names))
    projection, outcome, polls = _project(request, options, fit, outcome_request)
    return Average(
        title=title,
        as_of=request.as_of,
        model="dewitt" if options.dewitt else "default",
        election_date=request.election_date,
        population=fit.population if isinstance(fit, AverageFit) else None,
        polls=polls,
        latest=latest,
        occasional=build_occasional_table(
            fit.summarize_occasional() if isinstance(fit, AverageFit) else None, request.chosen_names
        ),
        election_day=build_election_table(request, projection, options.threshold) if projection else None,
        threshold=options.threshold,
        actual={name: share for name, share in request.actual.items() if request.is_shown(name)},
        assumptions=options.assumptions,
        outcome=outcome,
        lead_summary=lead,
        lead_change=(
            explain_lead(request, fit, lead, options.since)
            if options.since and isinstance(fit, AverageFit)
            else None
        ),
        inputs=(*polls.inputs, *(outcome.inputs if outcome else ())),
        _request=request,
        _fit=fit,
        _series={name: shown_series[name] for name in (*latest["name"], *shown_series)},
        _projection=projection,
    )


def _project(
    request: AverageRequest,
    options: AverageOptions,
    fit: AverageFit | DeWittFit,
    outcome_request: OutcomeRequest | None,
) -> tuple[Projection | None, OutcomeForecast | None, Polls]:
    """Simulate the votes if there is an election day, and the seats or the run-off if there is a rule.

    The polls that are returned have any run-off polls in their receipt.
    """
    if request.election_date is None:
        return None, None, request.polls
    if isinstance(fit, DeWittFit):
        return fit.simulate(request, options.assumptions), None, request.polls
    parameters = get_error_parameters(request.as_of.year)
    race = summarize_race(request, fit, options.jump_days)
    if isinstance(outcome_request, SeatRequest):
        race = replace(race, is_primary=bool(race.is_primary))  # a seat rule implies a general election
    projection = simulate_race(race, parameters, options.assumptions, options.race_type)
    if outcome_request is None:
        return projection, None, request.polls
    projector = RunoffProjector(request, parameters, options.assumptions)
    outcome = forecast_outcome(
        outcome_request,
        projection.simulations,
        as_of=request.as_of,
        seed=options.assumptions.seed or DEFAULT_SEED,
        project_runoff=projector.project_runoff,
        candidates=[name for name in request.shares.columns if request.polls.answers[name].is_candidate],
    )
    if isinstance(outcome_request, RunoffRequest):
        return projection, outcome, add_runoff_receipts(request.polls, projector.used_polls)
    return projection, outcome, request.polls
