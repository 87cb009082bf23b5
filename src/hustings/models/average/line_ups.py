"""The several line-ups of one poll, reduced to at most one figure a name.

The same respondents answer every line-up, so a second figure for a name is almost no new information. The
line-up nearest to the field gives the figures of its names. The others add only the candidates that it lacks.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hustings.inference.state_space import Bools, Floats, Ints
from hustings.models.average.scales import SHARE_OFFSET

MIN_SHARED_CANDIDATE_COUNT = 2
"""A line-up that shares fewer candidates with its poll's first is another question, such as a run-off."""


@dataclass(frozen=True)
class LineUps:
    """The line-ups of consecutive rows, in order of row. Each row has at least one."""

    row: Ints  # (line-up,)
    shares: Floats  # (line-up, name) in percent, NaN where the name was not offered

    @cached_property
    def is_offered(self) -> Bools:
        return ~np.isnan(self.shares)

    @cached_property
    def first_index(self) -> Ints:
        """(row,): each row's first line-up."""
        return np.flatnonzero(np.diff(self.row, prepend=-1))

    @cached_property
    def last_index(self) -> Ints:
        """(row,): each row's last line-up."""
        return np.flatnonzero(np.diff(self.row, append=-1))

    @property
    def has_several(self) -> bool:
        """Whether any row has more than one line-up."""
        return len(self.row) > len(self.first_index)

    def average_by_row(self, values: Bools) -> Floats:
        """Reduce (line-up, name) to the (row, name) means."""
        if not self.has_several:
            return values.astype(np.float64)
        return np.asarray(np.add.reduceat(1.0 * values, self.first_index) / np.bincount(self.row)[:, None])

    def select_rows(self, is_kept: Bools) -> "LineUps":
        """Keep the line-ups of the rows where `is_kept` (row,), and renumber those rows."""
        is_line_up_kept = is_kept[self.row]
        return LineUps((is_kept.cumsum() - 1)[self.row[is_line_up_kept]], self.shares[is_line_up_kept])

    def compute_mismatch(self, is_member: Bools, is_candidate: Bools) -> Floats:
        """(line-up,): the support in only one of the line-up and its row's `is_member` (row, name)."""
        support = np.nan_to_num(np.fmax.reduceat(self.shares, self.first_index)) + SHARE_OFFSET
        is_mismatched = (self.is_offered != is_member[self.row]) & is_candidate
        return np.asarray((support[self.row] * is_mismatched).sum(axis=1).round(6))

    def find_nearest(self, mismatch: Floats) -> Ints:
        """(row,): each row's line-up with the least `mismatch`, and the first of those that tie."""
        return np.lexsort((mismatch, self.row))[self.first_index]

    def restate_absent_candidates(self, mismatch: Floats, is_candidate: Bools) -> Floats:
        """(row, name): the share of each candidate that the nearest line-up lacks, and NaN for the rest.

        It comes from the nearest line-up that offers the candidate, and is scaled so that the candidates in
        both line-ups have the same sum in each.
        """
        nearest = self.find_nearest(mismatch)[self.row]
        is_shared = self.is_offered & self.is_offered[nearest] & is_candidate
        own_sum = np.where(is_shared, self.shares, 0.0).sum(axis=1)
        nearest_sum = np.where(is_shared, self.shares[nearest], 0.0).sum(axis=1)
        scale = np.divide(nearest_sum, own_sum, out=np.ones(len(own_sum)), where=own_sum * nearest_sum > 0)
        is_absent = self.is_offered & ~self.is_offered[nearest] & is_candidate
        order = np.lexsort((mismatch, self.row))
        restated = np.full((len(self.first_index), len(is_candidate)), np.nan)
        for name in np.flatnonzero(is_absent.any(axis=0)):
            sources = order[is_absent[order, name]]
            rows, first_sources = np.unique(self.row[sources], return_index=True)
            restated[rows, name] = (self.shares[:, name] * scale)[sources[first_sources]]
        return restated


def combine_line_ups(shares: Floats, other_rows: Ints, other_shares: Floats, is_candidate: Bools) -> LineUps:
    """Append to each row of `shares` those of `other_shares` that are other line-ups of the same race."""
    is_offered = ~np.isnan(shares[other_rows][:, is_candidate])
    is_other_offered = ~np.isnan(other_shares[:, is_candidate])
    used = np.flatnonzero(
        (is_offered != is_other_offered).any(axis=1)
        & ((is_offered & is_other_offered).sum(axis=1) >= MIN_SHARED_CANDIDATE_COUNT)
    )
    rows = np.append(np.arange(len(shares)), other_rows[used])
    order = np.argsort(rows, kind="stable")
    return LineUps(rows[order], np.vstack([shares, other_shares[used]])[order])
