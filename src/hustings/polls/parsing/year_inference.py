"""Inference of the years that dates omit, from neighbouring rows, the row order and the as-of date."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hustings.errors import InputError, format_argument, format_parameter
from hustings.polls.formats.grid import Table
from hustings.polls.parsing.fieldwork import (
    DAY,
    HALF_YEAR_DAYS,
    MONTH,
    YEAR,
    DateParts,
    compute_day_of_year,
)

Integers = NDArray[np.int64]
RowIndices = NDArray[np.intp]

_USUAL_DISORDER_DAYS = 45  # rows in date order often step back by this much
_MAX_DISORDER_DAYS = 120  # and an occasional row by this much
_NEARBY_DAYS = 90  # a date this close to another one is taken to share its season
_ELECTION_GRACE = timedelta(days=14)  # a poll misdated just after the election is not a year older


@dataclass(frozen=True, kw_only=True)
class DateOptions:
    """What the caller knows about a table's dates.

    Attributes:
        year: The newest poll's year, as the user gave it. It overrides `as_of`.
        day_first: Whether 03/04 is 3 April; None to infer it.
        as_of: Yearless dates are placed on or before this day.
        election_day: Without `as_of`, they are placed by this day, or by `today` if that is earlier.
        keep_isolated: Accept a lone poll that is years from all others.
        keep_early_isolated: Accept such a poll unless it is the newest, which would set the as-of date.
    """

    year: int | None = None
    day_first: bool | None = None
    as_of: date | None = None
    election_day: date | None = None
    keep_isolated: bool = False
    keep_early_isolated: bool = False
    today: date = field(default_factory=date.today)

    @property
    def last_possible_date(self) -> date:
        """The last day on which a poll of this contest can really have ended."""
        return min(self.today, self.election_day + _ELECTION_GRACE) if self.election_day else self.today


class YearInference(NamedTuple):
    """Fills in the years of one column of dates.

    Attributes:
        group_headers: Columns, such as state, by which the rows may be grouped and then ordered by date.
        notes: Receives a sentence for each inference that the user should check.
    """

    table: Table
    header: str
    options: DateOptions
    notes: list[str]
    group_headers: Sequence[str] = ()

    def fill_years(self, parts: DateParts, is_result: NDArray[np.bool_] | None = None) -> DateParts:
        """Return `parts` with a year for every date. An election result's year says nothing of the polls'.

        Raises:
            InputError: Neither the table nor `options` determines the years.
        """
        is_dated = parts[:, MONTH] > 0
        is_yearless = is_dated & (parts[:, YEAR] == 0)
        if not is_yearless.any():
            return parts
        parts = parts.copy()
        yearless = np.flatnonzero(is_yearless)
        usable = np.flatnonzero(is_dated if is_result is None else is_yearless | (is_dated & ~is_result))
        known_count = len(usable) - len(yearless)
        steps = np.diff(compute_day_of_year(parts[usable]))
        is_dense = (np.minimum(steps % 366, -steps % 366) <= _NEARBY_DAYS).all()
        options = self.options
        if known_count >= len(yearless) or (options.year is None and known_count > (0 if is_dense else 1)):
            self._fill_from_neighbours(parts, usable)
            if known_count < len(yearless):
                self._note_years(parts[yearless], "from the rows that have one")
            return parts
        if options.year is None and options.as_of is None and options.election_day is None:
            raise InputError(
                f"{self._format_location(yearless[0])} has no year. "
                f"Give the newest poll's year with {format_parameter('year')}."
            )
        for group in np.split(yearless, np.flatnonzero(np.diff(self._get_group_ids()[yearless])) + 1):
            parts[group, YEAR] = self._infer_from_order(parts[group], group)
        if options.year is None and (parts[yearless, YEAR] != (options.election_day or date.min).year).any():
            self._note_years(parts[yearless], f"so that none is after {self._get_upper_bound()}")
        elif options.year == options.today.year and _is_after(parts[yearless], options.today).any():
            self._note_years(parts[yearless], "as given, which puts some in the future")
        return parts

    def _format_location(self, row_index: int) -> str:
        return self.table.format_location(
            self.header, self.table.get_text_column(self.header)[int(row_index)]
        )

    def _note_years(self, parts: DateParts, reason: str) -> None:
        years = " to ".join(dict.fromkeys(map(str, (parts[:, YEAR].min(), parts[:, YEAR].max()))))
        self.notes.append(f"{self.table.label}: dates without a year are placed in {years}, {reason}.")

    def _get_upper_bound(self) -> date:
        return self.options.as_of or self.options.last_possible_date

    def _fill_from_neighbours(self, parts: DateParts, row_indices: RowIndices) -> None:
        """Give each date the year that is nearest to the row above it; above the first full date, below.

        The year before is used instead if the date would be in the future, or after the as-of date
        and not close to its neighbour.
        """
        dates = [tuple(row) for row in parts[row_indices].tolist()]
        days = compute_day_of_year(parts[row_indices]).tolist()
        first_known = next(index for index, value in enumerate(dates) if value[YEAR])
        present = max(self.options.today, self.options.as_of or date.min).timetuple()[:3]
        as_of = self.options.as_of.timetuple()[:3] if self.options.as_of else present
        for index in (*range(first_known + 1, len(dates)), *reversed(range(first_known))):
            if dates[index][YEAR]:
                continue
            neighbour = index - 1 if index > first_known else index + 1
            year_offset = round((days[neighbour] - days[index]) / 366)
            gap = days[index] + 366 * year_offset - days[neighbour]
            value = (dates[neighbour][YEAR] + year_offset, *dates[index][MONTH:])
            bound = as_of if gap > _NEARBY_DAYS else present
            dates[index] = (value[YEAR] - (dates[neighbour] <= bound < value), *value[MONTH:])
        parts[row_indices] = dates

    def _get_group_ids(self) -> Integers:
        """Return an id for each row's run, if the rows are grouped by one of `group_headers`; else zeros."""
        for header in self.group_headers:
            run_ids = self.table.cells[header].rle_id()
            if 1 < run_ids.n_unique() == self.table.cells[header].n_unique() <= len(run_ids) / 3:
                return run_ids.to_numpy().astype(np.int64)
        return np.zeros(self.table.cells.height, dtype=np.int64)

    def _infer_from_order(self, parts: DateParts, row_indices: RowIndices) -> Integers:
        """Return the years of one group of yearless dates."""
        days = compute_day_of_year(parts)
        offsets = self._compute_year_offsets(days, row_indices)
        year = self.options.year
        if offsets is not None:
            newest = int(np.argmax(366 * offsets + days))
            return offsets + (year or self._get_latest_years(parts[[newest]], row_indices[[newest]])[0])
        years = np.full_like(days, year) if year else self._get_latest_years(parts, row_indices)
        if np.ptp(366 * years + days) > 366 - _USUAL_DISORDER_DAYS:
            raise InputError(
                f"{self.table.label}, column {self.header!r}: the dates have no years, and the order of the "
                "rows does not show them. Sort the rows by date, or add the years or a Year column."
            )
        period = year or f"in the year to {self._get_upper_bound()}"
        note = f"{self.table.label}: the rows are not in date order, so all are dated {period}."
        if note not in self.notes:
            self.notes.append(note)
        return years

    def _get_latest_years(self, parts: DateParts, row_indices: RowIndices) -> Integers:
        """Return the last year in which each date falls on or before the upper bound.

        Raises:
            InputError: That makes a date months old, and it could as well follow a past as-of date.
                Moving such a poll back by a year would let a forecast use it before it was taken.
        """
        bound = self._get_upper_bound()
        placed = parts.copy()
        placed[:, YEAR] = bound.year
        placed[:, YEAR] -= _is_after(placed, bound)
        is_recent = _is_after(placed, bound - timedelta(days=_NEARBY_DAYS))
        is_ambiguous = ~is_recent & ~_is_after(placed + np.array([1, 0, 0]), self.options.last_possible_date)
        if is_ambiguous.any():
            index = int(is_ambiguous.argmax())
            year = int(placed[index, YEAR])
            raise InputError(
                f"{self._format_location(row_indices[index])} has no year, and could be before {bound} "
                f"or after it. Give the newest poll's: {format_argument('year', year)} or "
                f"{format_argument('year', year + 1)}."
            )
        return placed[:, YEAR]

    def _compute_year_offsets(self, days: Integers, row_indices: RowIndices) -> Integers | None:
        """Return each row's year less the newest's, for rows sorted in either direction; None if unsorted.

        Raises:
            InputError: The rows are sorted except for a step that may be a gap across New Year.
        """
        gaps, year_steps = min((_compute_gaps(days, direction) for direction in (-1, 1)), key=_score_order)
        # A long gap across New Year is as likely to be a row out of order.
        is_frequent = len(days) < 2 or np.median(gaps) < 75
        is_doubtful = (year_steps != 0) & (gaps > (HALF_YEAR_DAYS if is_frequent else _NEARBY_DAYS))
        # So is a step back, unless polls are frequent and the adjacent rows are in order.
        padded_gaps = np.pad(gaps, 1)
        is_single_outlier = np.maximum(padded_gaps[:-2], padded_gaps[2:]) + gaps >= -_USUAL_DISORDER_DAYS
        is_single_outlier &= np.median(padded_gaps) < 14
        is_step_back = gaps < -_USUAL_DISORDER_DAYS
        breaks = np.flatnonzero(is_doubtful | (is_step_back & ~is_single_outlier))
        tolerance = max(1, len(gaps) / 10)
        if len(gaps) > 3 and (gaps < 0).sum() <= tolerance and 0 < len(breaks) <= tolerance:
            previous_row, row = self.table.rows.gather(row_indices[breaks[0] : breaks[0] + 2])
            raise InputError(
                f"{self.table.label}, column {self.header!r}: the dates have no years, and row {row} is "
                f"either out of order or in another year than row {previous_row}. "
                "Sort the rows by date, or add the years."
            )
        if is_doubtful.any() or is_step_back.sum() > len(gaps) / 20:
            return None
        years = np.concatenate([[0], np.cumsum(year_steps)])
        offsets: Integers = years - years.max()
        return offsets


def _compute_gaps(days: Integers, direction: int) -> tuple[Integers, Integers]:
    """Return the days between successive rows, and the change of year, if time runs in `direction`."""
    changes = np.diff(days)
    gaps = (direction * changes + _MAX_DISORDER_DAYS) % 366 - _MAX_DISORDER_DAYS
    return gaps, (direction * gaps - changes) // 366


def _score_order(order: tuple[Integers, Integers]) -> int:
    """Return the cost of a direction: the days covered, double for a step back, and 180 for each New Year."""
    gaps, year_steps = order
    return int((np.maximum(gaps, -2 * gaps) + 180 * abs(year_steps)).sum())


def _is_after(parts: DateParts, day: date) -> NDArray[np.bool_]:
    """Return whether each date is after `day`. A month alone counts as its first day."""
    keys = parts[:, YEAR] * 10_000 + parts[:, MONTH] * 100 + parts[:, DAY]
    return keys > day.year * 10_000 + day.month * 100 + day.day
