"""Each poll's fieldwork and publication dates, from whichever date columns a table has."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.errors import InputError
from hustings.polls import limits
from hustings.polls.formats.grid import Table
from hustings.polls.parsing.fieldwork import (
    MONTH,
    YEAR,
    DateColumn,
    fill_years_near,
    parse_date_columns,
    to_dates,
)
from hustings.polls.parsing.isolated_dates import find_isolated_dates
from hustings.polls.parsing.year_inference import DateOptions, YearInference
from hustings.polls.text import map_unique_values

__all__ = ["DATE_ROLES", "DateOptions", "Timing", "check_date_span", "parse_dates", "parse_timing"]

DATE_ROLES = ("start_date", "end_date", "dates", "date", "published", "election")
_MAX_FIELDWORK_DAYS = 366


class Timing(NamedTuple):
    """A table's dates.

    Attributes:
        dates: For each row, `start_date`, `end_date`, `published`, `election` and `validation_error`.
        date_role: What a column named Date holds: `dates`, `start_date`, `published` or `ignored`.
        notes: Inferences that the user should check.
    """

    dates: pl.DataFrame
    date_role: str
    notes: tuple[str, ...]


def parse_timing(
    table: Table,
    roles: Mapping[str, str],
    options: DateOptions,
    *,
    year_hints: NDArray[np.int64],
    group_headers: Sequence[str] = (),
    is_result: pl.Series | None = None,
) -> Timing:
    """Parse and validate the dates of each row. A poll without fieldwork dates ends on its publication day.

    Args:
        roles: The header of each role that the table has. Only `DATE_ROLES` and `cycle` are used.
        year_hints: For each row, the year from a Year column or a heading, or 0.
        group_headers: Columns by which the rows may be grouped, for inferring years from their order.
        is_result: Which rows are election results, which may be years from the polls.
    """
    result_mask = np.zeros(table.cells.height, dtype=bool) if is_result is None else is_result.to_numpy()
    headers = {role: roles[role] for role in DATE_ROLES if role in roles}
    columns = parse_date_columns(table, headers, options.day_first)
    date_role = "dates"
    if date_column := columns.pop("date", None):
        date_role = _infer_date_role(date_column, columns)
        if date_role != "ignored":
            columns[date_role] = date_column
            headers[date_role] = headers["date"]
    end_role = next(role for role in ("end_date", "dates", "published", "start_date") if role in columns)
    start_role = next((role for role in ("start_date", "dates") if role in columns), end_role)

    starts = columns[start_role].first
    ends = columns[end_role].last
    no_dates = np.zeros_like(ends)
    published = columns["published"].last if "published" in columns else no_dates
    references = np.where(starts[:, [YEAR]] > 0, starts, columns[end_role].first)
    ends = fill_years_near(fill_years_near(ends, references, is_after=True), published, is_after=False)
    uses_published = (ends[:, MONTH] == 0) & (published[:, MONTH] > 0)
    ends = np.where(uses_published[:, None], published, ends)
    ends[:, YEAR] = np.where(ends[:, YEAR] == 0, year_hints, ends[:, YEAR])
    inference = YearInference(
        table=table, header=headers[end_role], options=options, notes=[], group_headers=group_headers
    )
    ends = inference.fill_years(ends, result_mask)
    starts = fill_years_near(np.where(starts[:, [MONTH]] > 0, starts, ends), ends, is_after=False)
    published = fill_years_near(published, ends, is_after=True)
    dates = pl.DataFrame(
        {
            "start_date": to_dates(starts),
            "end_date": to_dates(ends, month_end=True),
            "published": to_dates(published, month_end=True),
            "election": to_dates(
                columns["election"].last if "election" in columns else no_dates, month_end=True
            ),
        }
    )

    notes = inference.notes
    if fallback_count := int((uses_published & columns[end_role].is_unreadable).sum()):
        notes.append(
            f"{table.label}: column {headers[end_role]!r} is not a date in {fallback_count:,} of the rows, "
            "which are placed on their day of publication."
        )
    cell_errors = []
    for role, field, parts in (
        (end_role, "end_date", ends),
        (start_role, "start_date", starts),
        ("published", "published", published),
    ):
        if role in columns:
            is_invalid = columns[role].is_unreadable & (~uses_published | (role == "published"))
            is_invalid |= (parts[:, MONTH] > 0) & np.isnat(dates[field].to_numpy())
            if is_invalid.any():
                message = _build_cell_error(table, headers[role], columns[role])
                cell_errors.append(pl.when(pl.Series(is_invalid)).then(message))
    dates = dates.with_columns(
        published=pl.when(pl.col("published") < pl.col("end_date")).then("end_date").otherwise("published"),
        validation_error=pl.coalesce(*cell_errors, _build_fieldwork_error()),
    )
    if not options.keep_isolated:
        errors = dates["validation_error"]
        cycles = map_unique_values(table.get_text_column(roles.get("cycle")), _find_year, pl.Int32)
        stated_year = pl.coalesce(pl.col("election").dt.year(), cycles, pl.Series(year_hints))
        is_eligible = errors.is_null() & pl.Series(~result_mask)
        isolated = find_isolated_dates(dates, stated_year, is_eligible, options.keep_early_isolated)
        if isolated.count():
            dates = dates.with_columns(errors.fill_null(isolated))
    return Timing(dates, date_role, tuple(notes))


def _find_year(text: str) -> int | None:
    match = re.search("[0-9]{4}", text)
    return int(match[0]) if match else None


def _infer_date_role(date_column: DateColumn, columns: Mapping[str, DateColumn]) -> str:
    """A column named Date is the fieldwork if no other is; else the start if earlier, or the publication."""
    ends = columns.get("end_date") or columns.get("dates")
    if ends is None:
        return "dates"
    part_signs = np.sign(date_column.last - ends.last) * (ends.last > 0) * (date_column.last > 0)
    is_earlier = (part_signs @ [4, 2, 1]).sum() < 0  # the weights compare years before months and days
    role = "start_date" if is_earlier and "dates" not in columns else "published"
    return "ignored" if role in columns else role


def _build_cell_error(table: Table, header: str, column: DateColumn) -> pl.Expr:
    cells = table.get_text_column(header).str.head(40).fill_null("")
    year_range = pl.lit(f" from {limits.VALID_YEARS[0]} to {limits.VALID_YEARS[-1]}")
    suffix = pl.when(pl.Series(column.has_invalid_year)).then(year_range).otherwise(pl.lit(""))
    return pl.lit(f"{header} '") + cells + "' is not a date" + suffix


def _build_fieldwork_error() -> pl.Expr:
    start = pl.col("start_date")
    end = pl.col("end_date")
    return (
        pl.when(end.is_null())
        .then(pl.lit("it has no date"))
        .when(end < start)
        .then(pl.format("it ends on {}, before it starts on {}", end, start))
        .when((end - start).dt.total_days() > _MAX_FIELDWORK_DAYS)
        .then(pl.format("its fieldwork, from {} to {}, lasts over a year", start, end))
    )


def parse_dates(
    table: Table, header: str, *, year: int | None = None, day_first: bool | None = None, strict: bool = True
) -> pl.Series:
    """Return a column as dates. A range gives its last day, a month its first, and a missing value null.

    Raises:
        InputError: A cell is not a date, and `strict` is true. Otherwise such a cell gives null.
    """
    header = table.get_column(header).name
    column = parse_date_columns(table, {"date": header}, day_first)["date"]
    parts = fill_years_near(column.last, column.first, is_after=True)
    is_yearless = (parts[:, MONTH] > 0) & (parts[:, YEAR] == 0)
    if year is None and is_yearless.sum() > (parts[:, YEAR] > 0).sum():
        cell = table.get_text_column(header)[int(is_yearless.argmax())]
        raise InputError(f"{table.format_location(header, cell)} has no year. Write it as YYYY-MM-DD.")
    dates = to_dates(
        YearInference(table=table, header=header, options=DateOptions(year=year), notes=[]).fill_years(parts)
    )
    is_invalid = column.is_unreadable | ((parts[:, MONTH] > 0) & dates.is_null().to_numpy())
    if strict and is_invalid.any():
        cell = table.get_text_column(header)[int(is_invalid.argmax())]
        raise InputError(f"{table.format_location(header, cell)} is not a date. Write it as YYYY-MM-DD.")
    return dates.alias(header)


def check_date_span(end_dates: pl.Series, label: str) -> None:
    """Raise InputError if `end_dates` span more than `MAX_SPAN_YEARS`."""
    oldest = end_dates.min()
    newest = end_dates.max()
    if (
        isinstance(oldest, date)
        and isinstance(newest, date)
        and newest.year - oldest.year > limits.MAX_SPAN_YEARS
    ):
        raise InputError(
            f"{label}: the polls run from {oldest} to {newest}, past the limit of "
            f"{limits.MAX_SPAN_YEARS} years. Check those dates."
        )
