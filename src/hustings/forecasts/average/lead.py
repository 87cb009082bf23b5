"""The lead of one name over another, and the polls that moved it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from hustings.dates import to_day_number
from hustings.errors import InputError, format_argument, format_parameter
from hustings.estimates import ESTIMATE_FIELDS
from hustings.forecasts import explanation
from hustings.forecasts.average.labels import build_labels
from hustings.forecasts.average.request import AverageRequest
from hustings.models.average.fit import AverageFit
from hustings.models.average.tables import DECIMALS, Daily
from hustings.polls import AVAILABLE_DATE, Polls, match_name


@dataclass(frozen=True, eq=False)
class Lead:
    """`first`'s share less `second`'s, in points.

    Attributes:
        trend: `date` and an estimate given all the polls, for the days on which both have a trend.
        latest: Its row for the as-of date, or its last row if either name is no longer polled.
        is_net: Whether the two are opposite answers, such as approve and disapprove.
    """

    first: str
    second: str
    trend: pl.DataFrame
    latest: dict[str, Any]
    is_net: bool

    def to_dict(self) -> dict[str, Any]:
        return {"first": self.first, "second": self.second, **self.latest, "date": str(self.latest["date"])}


@dataclass(frozen=True, eq=False)
class LeadChange:
    """The lead as it stood on `since` (`before`) and on the as-of date (`after`).

    Attributes:
        contributions: For each poll published in between, largest first: `source`, `change`, `kind`,
            `pollster`, `known`, `end_date`, and its shares `first` and `second`. The changes sum to
            `after - before`.
    """

    since: date
    before: float
    after: float
    contributions: pl.DataFrame

    def to_dict(self) -> dict[str, Any]:
        return {
            "since": self.since.isoformat(),
            "before": self.before,
            "after": self.after,
            "contributions": self.contributions.cast({pl.Date: pl.String}).to_dicts(),
        }


def choose_lead_names(
    polls: Polls,
    requested_names: Sequence[str] | None,
    trend_names: Sequence[str],
    ranked_names: Sequence[str],
) -> tuple[str, str] | None:
    """Return the `requested_names`, else the one positive and one negative answer, else the top two."""
    if requested_names is not None:
        if isinstance(requested_names, str) or len(requested_names) != 2:
            raise InputError(f"{format_parameter('lead')} must be two names; got {requested_names!r}.")
        first, second = (match_name(name, polls.names, format_parameter("lead")) for name in requested_names)
        if first == second:
            raise InputError(f"{format_parameter('lead')} must be two different names; got {first!r} twice.")
        for name in (first, second):
            if name not in trend_names:
                raise InputError(
                    f"{format_parameter('lead')}: {name} has no trend, being rarely asked or outside the "
                    f"line-up. Include it in {format_parameter('names')}."
                )
        return first, second
    positive = [name for name in ranked_names if polls.answers[name].polarity > 0]
    negative = [name for name in ranked_names if polls.answers[name].polarity < 0]
    if len(positive) == len(negative) == 1:
        return positive[0], negative[0]
    candidates = [name for name in ranked_names if polls.answers[name].is_candidate]
    return (candidates[0], candidates[1]) if len(candidates) > 1 else None


def build_lead(request: AverageRequest, first: str, second: str, daily: Daily) -> Lead:
    estimates = daily.summary[:, : len(ESTIMATE_FIELDS)].T.round(DECIMALS) + 0.0
    trend = pl.DataFrame(
        [pl.Series("date", daily.days).cast(pl.Date), *map(pl.Series, ESTIMATE_FIELDS, estimates)]
    )
    elapsed = trend.filter(pl.col("date") <= request.as_of)
    if elapsed.is_empty():
        raise InputError(f"{format_parameter('lead')}: {first} and {second} were never polled in one period.")
    answers = request.polls.answers
    return Lead(
        first=first,
        second=second,
        trend=trend,
        latest=elapsed.row(-1, named=True),
        is_net=answers[first].polarity * answers[second].polarity < 0,
    )


def explain_lead(request: AverageRequest, fit: AverageFit, lead: Lead | None, since: date) -> LeadChange:
    """Give each poll published after `since` the change that it made to the lead on arrival."""
    if lead is None or lead.latest["date"] != request.as_of:
        raise InputError(f"{format_parameter('since')} explains a lead, which needs two names still polled.")
    explanation.validate_since(since, request.as_of)
    polls = request.polls
    first_shares = polls.shares[lead.first]
    second_shares = polls.shares[lead.second]
    first_date = pl.Series([max(map(fit.get_first_known_day, (lead.first, lead.second)))]).cast(pl.Date)[0]
    if since < first_date:
        raise InputError(
            f"{format_parameter('since')}: on {since} there was no lead of {lead.first} over {lead.second} "
            f"yet. The earliest is {format_argument('since', first_date)}."
        )
    before, changes = fit.compute_poll_contributions(lead.first, lead.second, to_day_number(since))
    labels = build_labels(polls)

    def format_share(column: str, name: str) -> pl.Expr:
        share = pl.col(column).round(1).cast(pl.String).str.strip_suffix(".0").fill_null("not asked")
        return pl.format("{} {}", pl.lit(labels[name]), share)

    contributions = (
        polls.fields.with_columns(first=first_shares, second=second_shares, change=changes)
        .filter(since < AVAILABLE_DATE)
        .select(
            source=pl.format(
                "{}, to {}: {}, {}",
                pl.col("pollster").fill_null("Unnamed pollster"),
                "end_date",
                format_share("first", lead.first),
                format_share("second", lead.second),
            ),
            change="change",
            kind=pl.lit("poll"),
            pollster="pollster",
            known=AVAILABLE_DATE,
            end_date="end_date",
            first="first",
            second="second",
        )
    )
    return LeadChange(
        since=since,
        before=round(float(before), explanation.DECIMALS),
        after=round(float(before + np.sum(changes)), explanation.DECIMALS),
        contributions=explanation.sort_by_magnitude(contributions, "change"),
    )
