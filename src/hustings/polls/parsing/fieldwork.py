"""Columns of dates as arrays of year, month and day, with one day-month order for the whole table."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.errors import InputError, format_argument
from hustings.polls import limits
from hustings.polls.cells.date_ranges import PartialDate, parse_date_range
from hustings.polls.formats.grid import Table
from hustings.polls.text import compile_lazily, get_unique_values, is_missing, recode

DateParts = NDArray[np.int64]
"""Shape (row, part): year, month and day, with 0 for a part that the cell omits."""

YEAR, MONTH, DAY = range(3)
HALF_YEAR_DAYS = 183

_DateRange = tuple[PartialDate, PartialDate]
_ISO_DATE = r"^\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?$"
_TRAILING_TIME = compile_lazily(r" \d\d?:\d\d(:\d\d)?$")
_ORDER_DEPENDENT = compile_lazily(r"(?<![\d:/.-])\d\d? ?([./-]) ?\d\d?(?![\d:])")
_MAX_USUAL_FIELDWORK_DAYS = 27


class DateColumn(NamedTuple):
    """Each cell's first and last day, whether its text is not a valid date, and whether its year is why."""

    first: DateParts
    last: DateParts
    is_unreadable: NDArray[np.bool_]
    has_invalid_year: NDArray[np.bool_]


def parse_date_columns(
    table: Table, headers: Mapping[str, str], day_first: bool | None
) -> dict[str, DateColumn]:
    """Parse the columns in `headers`, a mapping from role to header. Return them by role.

    Raises:
        InputError: `day_first` is None, and the cells allow both orders or neither.
    """
    typed_columns = {role: _parse_iso_column(table.cells[header]) for role, header in headers.items()}
    header_by_text = {
        text: header
        for role, header in reversed(list(headers.items()))
        if typed_columns[role] is None
        for text in get_unique_values(table.cells[header])
    }

    # Timestamps are mostly distinct, but their dates repeat.
    date_by_text = {text: _TRAILING_TIME.sub("", text) if ":" in text else text for text in header_by_text}
    parse_once = cache(parse_date_range)
    dependent_texts = dict.fromkeys(text for text in header_by_text if _ORDER_DEPENDENT.search(text))

    def parse_text(text: str, order: bool) -> _DateRange | None:
        return parse_once(date_by_text[text], order and (day_first or text in dependent_texts))

    def build_columns(order: bool) -> dict[str, DateColumn]:
        ranges = {text: parse_text(text, order) for text in header_by_text}
        return {
            role: typed_columns[role] or _map_date_ranges(table.cells[header], ranges)
            for role, header in headers.items()
        }

    def find_text_requiring(order: bool) -> str | None:
        texts = (text for text in dependent_texts if parse_text(text, not order) is None)
        return next((text for text in texts if _has_valid_years(parse_text(text, order))), None)

    if day_first is not None:
        return build_columns(day_first)
    day_first_text = find_text_requiring(True)
    month_first_text = find_text_requiring(False)
    remedy = (
        f"Give {format_argument('day_first', True)} or {format_argument('day_first', False)}, "
        "or write the dates as YYYY-MM-DD."
    )
    if day_first_text and month_first_text:
        location = table.format_location(header_by_text[day_first_text], day_first_text)
        raise InputError(f"{location} has the day first, but {month_first_text!r} the month. {remedy}")
    if day_first_text or month_first_text:
        return build_columns(bool(day_first_text))
    ambiguous_texts = [
        text
        for text in dependent_texts
        if parse_text(text, True) != parse_text(text, False) and _has_valid_years(parse_text(text, False))
    ]
    if not ambiguous_texts:
        return build_columns(False)
    alternatives = [build_columns(False), build_columns(True)]
    if len(plausible := list(filter(_has_usual_fieldwork_lengths, alternatives))) == 1:
        return plausible[0]
    if all("." in text and "/" not in text for text in ambiguous_texts):
        return alternatives[1]
    location = table.format_location(header_by_text[ambiguous_texts[0]], ambiguous_texts[0])
    raise InputError(f"{location} could have the day or the month first. {remedy}")


def _has_valid_years(date_range: _DateRange | None) -> bool:
    return date_range is not None and all(day.year in limits.VALID_YEARS for day in date_range if day.year)


def _parse_iso_column(column: pl.Series) -> DateColumn | None:
    """Convert a column of type Date, or of valid ISO 8601 text, without parsing each cell; else None."""
    dates = column
    if column.dtype == pl.String and column.str.contains(_ISO_DATE).all():
        dates = column.str.head(10).str.to_date("%Y-%m-%d", strict=False)
    if dates.dtype != pl.Date or dates.null_count() > column.null_count():
        return None
    days = dates.to_numpy()
    months = days.astype("datetime64[M]")
    years, month_indices = np.divmod(months.astype(np.int64) + 1970 * 12, 12)
    parts = np.stack([years + (years == 0), month_indices + 1, (days - months).astype(np.int64) + 1], axis=1)
    parts[np.isnat(days)] = 0
    return _build_date_column(parts, parts, np.zeros(len(column), dtype=bool))


def _map_date_ranges(column: pl.Series, ranges: Mapping[str, _DateRange | None]) -> DateColumn:
    texts = get_unique_values(column)
    no_date = (0,) * 6
    values = [
        (*date_range[0], *date_range[1], 0)
        if (date_range := ranges[text])
        else (*no_date, not is_missing(text))
        for text in texts
    ]
    indices = recode(column, {text: index for index, text in enumerate(texts)}, pl.Int64).fill_null(-1)
    cells = np.array([*values, (*no_date, 0)], dtype=np.int64)[indices.to_numpy()]
    return _build_date_column(cells[:, :3], cells[:, 3:6], cells[:, 6] > 0)


def _build_date_column(first: DateParts, last: DateParts, is_unreadable: NDArray[np.bool_]) -> DateColumn:
    """Mark the cells with a year outside `VALID_YEARS` as unreadable, and clear their parts."""
    years = np.stack([first[:, YEAR], last[:, YEAR]])
    is_outside = (years < limits.VALID_YEARS.start) | (years >= limits.VALID_YEARS.stop)
    has_invalid_year = ((years != 0) & is_outside).any(axis=0)
    return DateColumn(
        first=first * ~has_invalid_year[:, None],
        last=last * ~has_invalid_year[:, None],
        is_unreadable=is_unreadable | has_invalid_year,
        has_invalid_year=has_invalid_year,
    )


def compute_day_of_year(parts: DateParts) -> NDArray[np.int64]:
    """Return the day of the year to within two days, to compare dates whose year is unknown."""
    return ((parts[:, MONTH] - 1) * 30.5).astype(np.int64) + parts[:, DAY]


def _has_usual_fieldwork_lengths(columns: dict[str, DateColumn]) -> bool:
    """Return whether every poll's fieldwork lasts from one day to under four weeks."""
    periods = [(column.first, column.last) for column in columns.values()]
    if "start_date" in columns and (ends := columns.get("end_date") or columns.get("date")):
        periods.append((columns["start_date"].first, ends.last))
    for first, last in periods:
        lengths = (compute_day_of_year(last) - compute_day_of_year(first)) % 366
        if (lengths[(first[:, MONTH] > 0) & (last[:, MONTH] > 0)] >= _MAX_USUAL_FIELDWORK_DAYS).any():
            return False
    return True


def fill_years_near(parts: DateParts, references: DateParts, *, is_after: bool) -> DateParts:
    """Give each yearless date the year that puts it shortly after (or before) its row's reference date."""
    days_ahead = compute_day_of_year(parts) - compute_day_of_year(references)
    year_offsets = (days_ahead < -HALF_YEAR_DAYS).astype(int) - (
        days_ahead > (300 if is_after else HALF_YEAR_DAYS)
    )
    fill_mask = (parts[:, YEAR] == 0) & (references[:, YEAR] > 0)
    filled = parts.copy()
    filled[fill_mask, YEAR] = (references[:, YEAR] + year_offsets)[fill_mask]
    return filled


def to_dates(parts: DateParts, *, month_end: bool = False) -> pl.Series:
    """Return a Date series, null where no such day exists. A month alone gives its first or last day."""
    months = ((parts[:, YEAR] - 1970) * 12 + parts[:, MONTH] - 1).astype("datetime64[M]")
    month_starts = months.astype("datetime64[D]").astype(np.int64)
    month_ends = (months + np.timedelta64(1, "M")).astype("datetime64[D]").astype(np.int64) - 1
    days = np.where(
        parts[:, DAY] > 0, month_starts + parts[:, DAY] - 1, month_ends if month_end else month_starts
    )
    is_valid = (parts[:, YEAR] > 0) & (parts[:, MONTH] > 0) & (days <= month_ends)
    return pl.Series(np.where(is_valid, days, np.nan), nan_to_null=True).cast(pl.Int32).cast(pl.Date)
