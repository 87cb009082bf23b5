"""Building the forecast of the Senate, the House, the governors or all offices from a request."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import cast

import polars as pl

from hustings import archive
from hustings.assumptions import Assumptions
from hustings.elections.contests import Office
from hustings.errors import InputError, format_argument, format_parameter, validate_limit
from hustings.forecasts.builders.poll_sources import PollSources, filter_pollsters, read_poll_sources
from hustings.forecasts.builders.president import build_presidential_forecast
from hustings.forecasts.conditions import Given, parse_conditions, validate_what_if
from hustings.forecasts.congress.combined import CombinedForecast
from hustings.forecasts.congress.history import HistoryBuilder
from hustings.forecasts.congress.inputs import TERM_YEARS, CongressInputs, Variant
from hustings.forecasts.congress.joint import CONGRESS_OFFICES, JointSimulation
from hustings.forecasts.congress.notes import validate_third_candidates
from hustings.forecasts.congress.result import CongressForecast
from hustings.forecasts.cycle import Cycle
from hustings.forecasts.notes import describe_changes
from hustings.forecasts.president.result import Forecast
from hustings.forecasts.president.trained import YEARS, load_trained_model
from hustings.forecasts.races import apply_races_file, select_race_polls
from hustings.forecasts.request import ForecastRequest
from hustings.model_files import describe_provenance
from hustings.models.congress.trained import load_congress_model

MAX_CONGRESS_POLLS = 20_000
MAX_POLL_CONTEST_PRODUCT = 4_000_000
"""Polls times polled contests: the filter keeps each poll's gain on each of them."""

MAX_CONGRESS_SIMULATIONS = 100_000
"""The draws of about 500 races then take about 1 GB to save."""


def build_congress_forecast(request: ForecastRequest) -> CongressForecast | CombinedForecast:
    validate_limit(
        request.assumptions.simulations,
        MAX_CONGRESS_SIMULATIONS,
        "simulations",
        format_argument("office", request.office),
        remedy=f"Lower {format_parameter('simulations')}.",
    )
    joint = _build_joint_simulation(request)
    inputs = joint.inputs
    if request.model != "fundamentals":
        offices = CONGRESS_OFFICES if request.office == "all" else (request.office,)
        validate_third_candidates(inputs.selection.third_candidates.filter(pl.col("office").is_in(offices)))
    president = joint.president
    paths = (*inputs.selection.inputs, *request.setting_files)
    congress_provenance = None
    if request.congress_model is not None:
        congress_provenance = describe_provenance(inputs.trained, load_congress_model(request.year))
    presidential_provenance = president.provenance if president else None

    def describe_default() -> str:
        trained = load_congress_model(request.year) if congress_provenance else inputs.trained
        default_inputs = replace(inputs, trained=trained, assumptions=Assumptions())
        default_joint = JointSimulation(default_inputs, president and president.with_defaults())
        return _assemble_result(default_joint, request.office, (), (), paths).describe_headline()

    change_notes = describe_changes(
        request.assumptions,
        congress_provenance or presidential_provenance,
        describe_default,
        has_what_if=bool(request.given),
    )
    return _assemble_result(joint, request.office, request.given, change_notes, paths)


def _build_joint_simulation(request: ForecastRequest) -> JointSimulation:
    year = request.year
    trained = load_congress_model(year, request.congress_model)
    as_of = Cycle(year, TERM_YEARS).resolve_as_of(request.as_of)
    races = trained.races
    senate_seats = trained.senate_seats
    if request.races is not None:
        default_office = None if request.office == "all" else request.office
        races, senate_seats = apply_races_file(request.races, races, senate_seats, office=default_office)
    sources = read_poll_sources(
        request.polls, year=year, office=request.office, as_of=as_of, read_options=request.read_options
    )

    needs_president = year in YEARS and request.office in ("senate", "all")
    president = _forecast_presidency(request, sources, as_of) if needs_president else None
    if president is None and (request.dem or request.rep or request.presidential_model is not None):
        raise InputError(
            f"{format_parameter('dem')}, {format_parameter('rep')} and a presidential model apply to the "
            f"presidency, which this forecast does not include. Name nominees in {format_parameter('races')}."
        )
    # It is no error to exclude a pollster that polled only the presidency.
    race_pollsters = filter_pollsters(request.without, sources.race_questions.answers["pollster"])
    presidential_only = set(president.excluded_pollsters if president else ()) - set(race_pollsters)
    without = [name for name in request.without if name not in presidential_only]
    selection = select_race_polls(sources.race_questions, races, as_of=as_of, without=without)
    if sources.presidential_questions is None:
        selection.validate_rows()
    _validate_poll_count(selection.polls)
    inputs = CongressInputs(
        trained=trained,
        assumptions=request.assumptions,
        variant=cast(Variant, request.model),
        selection=selection,
        senate_seats=senate_seats,
        excluded_pollsters=request.without,
        has_races_file=request.races is not None,
        has_own_polls=request.polls is None,
    )
    return JointSimulation(inputs, president)


def _validate_poll_count(polls: pl.DataFrame) -> None:
    contest_count = polls.select("office", "race").n_unique() if polls.height else 0
    for count, limit, unit in (
        (polls.height, MAX_CONGRESS_POLLS, "polls of races"),
        (
            polls.height * contest_count,
            MAX_POLL_CONTEST_PRODUCT,
            f"({polls.height:,} polls times {contest_count} polled contests)",
        ),
    ):
        validate_limit(count, limit, unit, format_parameter("polls"), remedy="Leave out the oldest.")


def _forecast_presidency(request: ForecastRequest, sources: PollSources, as_of: date) -> Forecast:
    """Forecast from the user's presidential polls, else the cycle's own if available, else none."""
    questions = sources.presidential_questions
    is_archived = request.year in archive.CYCLES and questions is None
    if is_archived and request.polls is not None and request.year not in archive.BUNDLED_CYCLES:
        is_archived = "missing" not in archive.get_archive().get_statuses().values()
    pollster_table = (
        questions.fields if questions else archive.cycle_polls(request.year) if is_archived else None
    )
    without = [] if pollster_table is None else filter_pollsters(request.without, pollster_table["pollster"])
    presidential_request = replace(
        request, as_of=as_of, polls=None, given=(), without=tuple(without), read_options={}
    )
    trained = load_trained_model(request.year, request.presidential_model)
    return build_presidential_forecast(
        presidential_request, trained, questions=questions, use_archive=is_archived
    )


def _assemble_result(
    joint: JointSimulation, office: str, given: Given, change_notes: tuple[str, ...], inputs: tuple[Path, ...]
) -> CongressForecast | CombinedForecast:
    is_combined = office == "all"
    president = joint.president if is_combined else None
    offices = CONGRESS_OFFICES if is_combined else (cast(Office, office),)
    codes = {"president": president.contests.codes} if president else {}
    for name in offices:
        # In a run of all offices, the national House vote is the House's alone.
        codes[name] = joint.layouts[name].contests.codes[: -1 if is_combined and name != "house" else None]
    sides = {str(name): joint.layouts[name].get_side_parties() for name in offices}
    conditions = parse_conditions(given, codes, sides)
    mask = joint.match_conditions(conditions)
    validate_what_if(mask)

    histories = HistoryBuilder(joint, offices, conditions)
    results = {
        str(name): CongressForecast(
            _forecast_inputs=joint.inputs,
            _joint=joint,
            _histories=histories,
            office=name,
            conditions=conditions,
            change_notes=change_notes,
            inputs=inputs,
        )
        for name in offices
    }
    if not is_combined:
        return results[office]
    if president and mask is not None:
        president = president.with_joint_conditions(conditions, mask)
    return CombinedForecast(
        _forecast_inputs=joint.inputs,
        _joint=joint,
        offices=({"president": president} if president else {}) | results,
        conditions=conditions,
        change_notes=change_notes,
        inputs=inputs,
    )
