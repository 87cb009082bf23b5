"""One race's polls and known results as arrays, in the order in which they became known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from hustings.inference.state_space import Bools, Floats, Ints
from hustings.models.average.line_ups import LineUps, combine_line_ups
from hustings.models.change_points import PollTimeline
from hustings.polls.sampling import MID_FIELD_DATE, SAMPLE_SIZE, compute_nonoverlap_fraction
from hustings.polls.table import AVAILABLE_DATE

POPULATIONS = ("lv", "v", "rv", "a")
SPONSOR_PARTIES = ("dem", "rep")

ROUNDING_TOLERANCE = 1.5
"""Answers that sum to within this of 100 leave nothing unlisted."""

MIN_SHARE_BEFORE_PLACEHOLDER = 4.0
"""A share of 0 means "not asked" if the last two nonzero shares of that name were at least this."""


@dataclass(frozen=True)
class PollRows:
    """A row is a poll or an election result. Days are day numbers, and an index of -1 means none."""

    timeline: PollTimeline
    line_ups: LineUps
    shares: Floats  # (row, name) in percent, in the row's main line-up; NaN where that omits the name
    supplementary_shares: Floats  # (row, name): the candidates of its other line-ups, on the same scale
    is_undecided: Bools  # (name,) the answers that are not votes
    source_row: Ints  # in the table of polls; -1 for a result
    start_day: Ints
    end_day: Ints
    sample_size: Floats
    nonoverlap_fraction: Floats
    population_index: Ints  # in POPULATIONS
    sponsor_index: Ints  # in SPONSOR_PARTIES
    pollsters: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.shares)

    @property
    def is_poll(self) -> Bools:
        return ~self.timeline.is_result

    @cached_property
    def is_outside_base(self) -> Bools:
        """(row, name): a non-vote that is reported beside votes that sum to 100."""
        vote_total = np.nansum(self.shares[:, ~self.is_undecided], axis=1, keepdims=True)
        is_exhaustive = vote_total >= 100 - ROUNDING_TOLERANCE
        return np.asarray(is_exhaustive & self.is_undecided & (self.shares > 2 * ROUNDING_TOLERANCE))

    def select_line_ups(self, is_member: Bools, is_candidate: Bools) -> "PollRows":
        """Make each row's main line-up the one nearest to its field, `is_member` (row, name)."""
        if not self.line_ups.has_several:
            return self
        mismatch = self.line_ups.compute_mismatch(is_member, is_candidate)
        return replace(
            self,
            shares=self.line_ups.shares[self.line_ups.find_nearest(mismatch)],
            supplementary_shares=self.line_ups.restate_absent_candidates(mismatch, is_candidate),
        )

    def count_known(self, days: Ints | int) -> Ints:
        """Count the rows that were known by the end of each of `days`."""
        return np.asarray(np.searchsorted(self.timeline.known_day, days, "right"))


def build_poll_rows(
    fields: pl.DataFrame,
    shares: pl.DataFrame,
    results: pl.DataFrame,
    line_ups: pl.DataFrame | None,
    *,
    is_candidate: Bools,
    is_undecided: Bools,
) -> PollRows:
    """Merge the polls with the `results` (`date` and some of the columns of `shares`).

    Of the results before the first poll, only the last is kept: the others say nothing about the polls.
    A result for a name that had not yet been polled is ignored.
    """
    pollsters = tuple(fields["pollster"].drop_nulls().unique(maintain_order=True))

    def encode(column: str, categories: Sequence[str]) -> Ints:
        codes = fields[column].cast(pl.Enum(categories), strict=False).to_physical()
        return codes.cast(pl.Int64).fill_null(-1).to_numpy()

    dates = fields.select(
        AVAILABLE_DATE.alias("known"), MID_FIELD_DATE.alias("middle"), "start_date", "end_date"
    )
    known_day, day, start_day, end_day = (
        column.to_physical().to_numpy().astype(np.int64) for column in dates
    )
    result_days = results["date"].to_physical().to_numpy().astype(np.int64)
    result_shares = np.full((len(result_days), shares.width), np.nan)
    for index, name in enumerate(shares.columns):
        if name in results.columns:
            first_poll_day = known_day[shares[name].is_not_null().to_numpy()].min(
                initial=np.iinfo(np.int64).max
            )
            is_polled = np.maximum(result_days, known_day.min()) >= first_poll_day
            result_shares[is_polled, index] = results[name].cast(pl.Float64).to_numpy()[is_polled]
    has_share = ~np.isnan(result_shares).all(axis=1)
    first_result_day = result_days[has_share & (result_days < known_day.min())].max(initial=-(10**9))
    is_used = has_share & (result_days >= first_result_day)
    result_days = result_days[is_used]
    order = np.argsort(np.append(known_day, result_days), kind="stable")

    def merge(poll_values: Floats | Ints, result_values: Ints | float) -> np.ndarray:
        return np.append(poll_values, np.broadcast_to(result_values, len(result_days)))[order]

    source_row = merge(np.arange(fields.height), -1)
    timeline = PollTimeline(
        day=merge(day, result_days),
        known_day=merge(known_day, result_days),
        pollster_index=merge(encode("pollster", pollsters), -1),
        is_result=source_row < 0,
    )
    all_shares = np.vstack([shares.cast(pl.Float64).to_numpy(), result_shares[is_used]])[order]
    all_line_ups = LineUps(np.arange(len(all_shares)), all_shares)
    if line_ups is not None:
        other_rows = np.argsort(order)[line_ups[:, 0].to_numpy()]
        other_shares = line_ups[:, 1:].cast(pl.Float64).to_numpy()
        all_line_ups = combine_line_ups(all_shares, other_rows, other_shares, is_candidate)
    is_polled = source_row[all_line_ups.row] >= 0
    all_line_ups.shares[is_polled] = _remove_placeholder_zeros(all_line_ups.shares[is_polled])
    return PollRows(
        timeline=timeline,
        line_ups=all_line_ups,
        shares=all_line_ups.shares[all_line_ups.first_index],
        supplementary_shares=np.broadcast_to(np.nan, all_shares.shape),
        is_undecided=is_undecided,
        source_row=source_row,
        start_day=merge(start_day, result_days),
        end_day=merge(end_day, result_days),
        sample_size=merge(fields.select(SAMPLE_SIZE).to_series().to_numpy(), np.inf),
        nonoverlap_fraction=merge(compute_nonoverlap_fraction(fields), 1.0),
        population_index=merge(encode("population", POPULATIONS), -1),
        sponsor_index=merge(encode("partisan", SPONSOR_PARTIES), -1),
        pollsters=pollsters,
    )


def _remove_placeholder_zeros(shares: Floats) -> Floats:
    """Replace with NaN each 0 that no sample could give, for a name that was well above 0."""
    for index in np.flatnonzero((shares == 0).any(axis=0)):
        column = shares[:, index]
        nonzero_shares = np.append([0.0, 0.0], column[column > 0])
        earlier_count = np.cumsum(column > 0)
        recent_minimum = np.minimum(nonzero_shares[earlier_count], nonzero_shares[earlier_count + 1])
        column[(column == 0) & (recent_minimum >= MIN_SHARE_BEFORE_PLACEHOLDER)] = np.nan
    return shares


def find_previous_rows(groups: Ints, lag: int = 1) -> Ints:
    """For each row, return the row of the same group that came `lag` rows of that group earlier, or -1."""
    order = np.argsort(groups, kind="stable")
    later = order[lag:]
    earlier = order[: len(later)]
    previous_rows = np.full(len(groups), -1)
    previous_rows[later] = np.where(groups[later] == groups[earlier], earlier, -1)
    return previous_rows
