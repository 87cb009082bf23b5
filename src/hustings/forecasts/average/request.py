"""The validated input of an average: one race's polls, the dates and the known results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import polars as pl

from hustings.dates import DateLike, parse_date
from hustings.errors import InputError, format_argument, format_parameter
from hustings.forecasts.average.line_up import select_race_shares
from hustings.formatting import format_list
from hustings.polls import (
    AVAILABLE_DATE,
    Polls,
    Questions,
    ReadOptions,
    Source,
    choose_polls,
    match_name,
    read_questions,
)

MAX_SPAN_YEARS = 150
"""From the first poll or anchor to the last day of the trend."""

MAX_YEARS_AHEAD = 20
"""From the newest poll to `as_of` or to election day."""

MAX_NAME_DAYS = 2_000_000
"""Names times days."""

_VOTERS_FIRST = ("lv", "v", "rv", "a")
_ADULTS_FIRST = ("a", "rv", "v", "lv")


@dataclass(frozen=True, kw_only=True)
class AverageRequest:
    """What to average.

    Attributes:
        polls: Those known by `as_of`, with every answer of the race.
        shares: The columns of `polls.shares` that the model fits.
        line_ups: `poll` and the same columns, for the polls that offered several line-ups; None if none did.
        chosen_names: The names to show; empty for all.
        anchors: `date` and the columns of `shares`: the known results.
        actual: The result of the election on `election_date`, if it is among the polls.
        questions: Every question that was read; None if the polls were given as `Polls`.
        select_polls: `choose_polls` on `questions`, with the arguments that selected `polls`.
        given_results: The caller's anchors.
    """

    polls: Polls
    shares: pl.DataFrame
    line_ups: pl.DataFrame | None
    chosen_names: tuple[str, ...]
    as_of: date
    election_date: date | None
    anchors: pl.DataFrame
    actual: Mapping[str, float]
    excluded_pollsters: tuple[str, ...] = ()
    questions: Questions | None = None
    select_polls: Callable[..., Polls] | None = None
    given_results: Mapping[date, Mapping[str, float]]
    has_two_rounds: bool

    def is_shown(self, name: str) -> bool:
        return not self.chosen_names or name in self.chosen_names

    def with_shares(self, shares: pl.DataFrame) -> "AverageRequest":
        """Return the request with `shares` as its own and as those of its polls."""
        polls = replace(self.polls, shares=self.polls.shares.with_columns(shares.get_columns()))
        return replace(self, polls=polls, shares=shares)


def prepare_request(
    source: Source | Polls,
    *,
    names: str | Sequence[str] = (),
    state: str | None = None,
    as_of: date | None = None,
    election_date: date | None = None,
    anchors: Mapping[DateLike, Mapping[str, float]] | None = None,
    without: Sequence[str] = (),
    has_two_rounds: bool = False,
    read_options: ReadOptions | None = None,
) -> AverageRequest:
    """Read `source` and choose one race's polls. With `has_two_rounds`, `names` are the only candidates."""
    if as_of and election_date and as_of > election_date:
        raise InputError(
            f"{format_argument('as_of', as_of)} is after {format_argument('election_day', election_date)}. "
            "Give a day up to the election."
        )
    read_options = read_options or {}
    questions = None
    select_polls = None
    if isinstance(source, Polls) and not (names or state or any(read_options.values())):
        polls = source
        if election_date:
            is_in_time = polls.fields["end_date"] <= election_date
            polls = polls.keep(is_in_time, f"it ends after the election of {election_date}")
    else:
        questions = read_questions(source, as_of=as_of, election_day=election_date, **read_options)
        select_polls = partial(
            choose_polls,
            questions,
            names=names,
            state=state,
            election_day=election_date,
            as_of=as_of,
            keep_all_answers=True,
        )
        polls = select_polls()
    polls = polls.without(without) if without else polls
    polls = polls.known_by(as_of) if as_of else polls
    _validate_poll_count(polls, as_of)
    given_results = {
        parse_date(day, "anchors"): match_shares(shares, polls, "anchors")
        for day, shares in (anchors or {}).items()
    }
    if as_of is None:
        newest_date = polls.fields.select(AVAILABLE_DATE.max()).item()
        as_of = min(max([newest_date, *given_results]), election_date or date.max)
        polls = polls.known_by(as_of)
        _validate_poll_count(polls, as_of)

    request = _build_request(
        polls,
        polls.shown_names if names else (),
        given_results,
        as_of=as_of,
        election_date=election_date,
        has_two_rounds=has_two_rounds,
    )
    first_date = min([*given_results, polls.fields.select(pl.min("start_date")).item()])
    _validate_span(polls, first_date, as_of, election_date, request.shares.width)
    return replace(request, excluded_pollsters=tuple(without), questions=questions, select_polls=select_polls)


def prepare_earlier_request(request: AverageRequest, as_of: date) -> AverageRequest | None:
    """Return `request` as of an earlier day, with that day's joint lists. None if no poll was known."""
    assert request.select_polls is not None
    polls = request.select_polls(joint_lists_as_of=as_of)
    if request.excluded_pollsters:
        polls = polls.without(request.excluded_pollsters)
    polls = polls.known_by(as_of)
    if not len(polls):
        return None
    return _build_request(
        polls,
        request.chosen_names,
        request.given_results,
        as_of=as_of,
        election_date=request.election_date,
        has_two_rounds=request.has_two_rounds,
    )


def _build_request(
    polls: Polls,
    chosen_names: tuple[str, ...],
    given_results: Mapping[date, Mapping[str, float]],
    *,
    as_of: date,
    election_date: date | None,
    has_two_rounds: bool,
) -> AverageRequest:
    polls, shares, line_ups = select_race_shares(polls, chosen_names, names_set_line_up=has_two_rounds)
    results = {row["date"]: row for row in polls.results.filter(state=_get_only_state(polls)).to_dicts()}
    results |= {day: dict(result) for day, result in given_results.items() if day <= as_of}
    # The election that is being projected is no anchor for its own projection.
    actual = results.pop(election_date, {}) if election_date else {}
    anchor_table = pl.DataFrame(
        [(day, *map(results[day].get, shares.columns)) for day in sorted(results)],
        {"date": pl.Date} | dict.fromkeys(shares.columns, pl.Float64),
        orient="row",
    )
    return AverageRequest(
        polls=polls,
        shares=shares,
        line_ups=line_ups,
        chosen_names=chosen_names,
        as_of=as_of,
        election_date=election_date,
        anchors=anchor_table,
        actual={name: actual[name] for name in shares.columns if actual.get(name) is not None},
        given_results=given_results,
        has_two_rounds=has_two_rounds,
    )


def match_shares(shares: Mapping[str, float], polls: Polls, parameter: str) -> dict[str, float]:
    """Validate the percentages that a user gave for `parameter`, and key them by the polls' names."""
    matched_shares = {}
    for given_name, share in shares.items():
        if not 0 <= share <= 100:
            raise InputError(
                f"{format_parameter(parameter)}: {given_name}={share} is not a share. "
                "Give a percentage from 0 to 100."
            )
        name = match_name(given_name, polls.names, format_parameter(parameter))
        polled_share = polls.shares.select(pl.nth(polls.names.index(name)).median()).item() or 0.0
        if share <= 1 and abs(100 * share - polled_share) < min(abs(share - polled_share), polled_share / 2):
            raise InputError(
                f"{format_parameter(parameter)}: {given_name}={share} looks like a fraction, as the polls "
                f"have {name} near {polled_share:.0f}%. Give a percentage, such as {100 * share:g}."
            )
        matched_shares[name] = float(share)
    return matched_shares


def order_populations(request: AverageRequest, population: str | None) -> tuple[str, ...]:
    """Order the populations by preference: the average describes the first that has been polled."""
    is_opinion = any(request.polls.answers[name].polarity for name in request.shares.columns)
    order = _ADULTS_FIRST if is_opinion and request.election_date is None else _VOTERS_FIRST
    if population is None:
        return order
    polled = [code for code in order if code in request.polls.fields["population"]]
    if population.lower() not in polled:
        remedy = f"Choose from {', '.join(polled)}." if polled else "The polls name no population."
        raise InputError(f"{format_parameter('population')}: no poll is of {population!r}. {remedy}")
    return (population.lower(), *order)


def _validate_poll_count(polls: Polls, as_of: date | None) -> None:
    if len(polls):
        return
    if as_of and polls.receipt["reason"].str.starts_with("not known by").any():
        raise InputError(f"{format_parameter('as_of')}: no poll was known by {as_of}. Give a later day.")
    raise InputError(f"{_describe_inputs(polls)}: there is no poll to average. {polls.summary()}")


def _get_only_state(polls: Polls) -> str:
    counts = polls.fields["state"].value_counts(name="polls").sort("polls", "state", descending=[True, False])
    if counts.height > 1:
        states = format_list((f"{state} ({poll_count:,})" for state, poll_count in counts.rows()), 12)
        raise InputError(
            f"{_describe_inputs(polls)}: the polls are of {states}. "
            f"Choose one, such as {format_argument('state', counts[0, 0])}."
        )
    return str(counts[0, 0])


def _validate_span(
    polls: Polls, first_date: date, as_of: date, election_date: date | None, name_count: int
) -> None:
    newest_date = polls.fields.select(AVAILABLE_DATE.max()).item()
    last_date = election_date or as_of
    if last_date.year - newest_date.year > MAX_YEARS_AHEAD:
        raise InputError(
            f"{format_parameter('election_day' if election_date else 'as_of')}: {last_date} is over "
            f"{MAX_YEARS_AHEAD} years after the newest poll, of {newest_date}. Check the year."
        )
    name_days = name_count * (last_date - first_date).days
    if last_date.year - first_date.year > MAX_SPAN_YEARS or name_days > MAX_NAME_DAYS:
        raise InputError(
            f"{name_count:,} names from {first_date} to {last_date} is past the limit of {MAX_SPAN_YEARS} "
            f"years or {MAX_NAME_DAYS:,} names times days. Check the dates, or leave out columns with "
            f"{format_argument('columns', {'ignore': 'HEADER'})}."
        )


def _describe_inputs(polls: Polls) -> str:
    return format_list(polls.inputs, 3) or "the polls"
