"""Whether the chosen names are only those to show, or the only candidates who stand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.models.average.line_ups import combine_line_ups
from hustings.polls import Polls

RECENT_POLL_COUNT = 10
"""The line-ups of this many of the newest polls decide."""


def select_race_shares(
    polls: Polls, chosen_names: Sequence[str], names_set_line_up: bool
) -> tuple[Polls, pl.DataFrame, pl.DataFrame | None]:
    """Return the `polls`, `shares` and `line_ups` of an `AverageRequest`.

    The shares are of every answer that was asked, less any candidate who does not stand. The chosen
    candidates are the line-up if `names_set_line_up`, or if a recent question offered only them. Each poll
    then gives its line-up that is nearest to theirs, with any other candidate's support divided pro rata.
    """
    polls, line_ups = _collect_line_ups(polls)
    asked = {column.name for table in (polls.shares, line_ups) for column in table if column.count()}
    names = [name for name in polls.names if name in asked]
    chosen = [name for name in names if polls.answers[name].is_candidate and name in chosen_names]
    others = [name for name in names if polls.answers[name].is_candidate and name not in chosen_names]
    if len(chosen) < 2 or not others or not (names_set_line_up or _is_polled_line_up(polls, chosen, others)):
        return polls, polls.shares[names], line_ups[["poll", *names]] if line_ups.height else None
    polls = _substitute_nearest_line_ups(polls, line_ups, chosen)
    chosen_totals = np.nansum(polls.shares[chosen].to_numpy(), axis=1)
    other_totals = np.nansum(polls.shares[others].to_numpy(), axis=1)
    scales = pl.Series(1 + other_totals / np.where(chosen_totals > 0, chosen_totals, np.inf))
    columns = [
        (column * scales).clip(0, 100) if column.name in chosen else column
        for column in polls.shares[names]
        if column.name not in others and column.count()
    ]
    return polls, pl.DataFrame(columns), None


def _collect_line_ups(polls: Polls) -> tuple[Polls, pl.DataFrame]:
    """Return the polls with a column for every candidate, and the line-ups of those that have several."""
    line_ups = polls.line_ups.filter(polls.line_ups["poll"].is_duplicated())
    added_columns = [
        column.clear(len(polls))
        for column in line_ups[:, 1:]
        if column.name not in polls.names and column.count() and polls.answers[column.name].is_candidate
    ]
    if added_columns:
        polls = replace(polls, shares=polls.shares.hstack(added_columns))
    return polls, line_ups[["poll", *polls.names]]


def _substitute_nearest_line_ups(polls: Polls, line_ups: pl.DataFrame, chosen: list[str]) -> Polls:
    """Return `polls` with the shares of each poll's line-up that is nearest to `chosen`."""
    is_candidate = np.array([polls.answers[name].is_candidate for name in polls.names])
    shares = polls.shares.to_numpy()
    combined = combine_line_ups(shares, line_ups[:, 0].to_numpy(), line_ups[:, 1:].to_numpy(), is_candidate)
    is_member = np.broadcast_to(np.isin(polls.names, chosen), shares.shape)
    nearest = combined.find_nearest(combined.compute_mismatch(is_member, is_candidate))
    return replace(
        polls,
        shares=pl.DataFrame(combined.shares[nearest], list(polls.names), orient="row", nan_to_null=True),
    )


def _is_polled_line_up(polls: Polls, chosen: list[str], others: list[str]) -> bool:
    """Whether a recent question offered exactly `chosen`, as opposed to reporting only them."""
    line_ups = polls.line_ups.filter(pl.col("poll") >= len(polls) - RECENT_POLL_COUNT)
    chosen_totals = line_ups[chosen].to_numpy().sum(axis=1)  # NaN unless all were offered
    other_totals = np.nansum(line_ups[others].to_numpy(), axis=1)
    is_exact = ~np.isnan(chosen_totals) & (other_totals == 0)
    is_wider = ~np.isnan(chosen_totals) & (other_totals > 0)
    if not is_exact.any() or not is_wider.any():
        return bool(is_exact.any())
    # Candidates who are offered alone gain some of the others' support; in a partial report they gain none.
    gain = chosen_totals[is_exact].mean() - chosen_totals[is_wider].mean()
    return bool(gain > other_totals[is_wider].mean() / 3)
