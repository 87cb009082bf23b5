"""Columns of numbers: shares, sample sizes, margins of error and plain values."""

import math
import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.errors import InputError
from hustings.formatting import format_list
from hustings.polls import limits
from hustings.polls.cells.answers import is_noncandidate_response
from hustings.polls.cells.numbers import (
    Share,
    is_missing_share,
    parse_margin_of_error,
    parse_number,
    parse_sample_size,
    parse_share,
)
from hustings.polls.formats.grid import Table
from hustings.polls.text import get_unique_values, is_missing, recode, repeat_value


def parse_numbers(table: Table, header: str, *, strict: bool = True) -> pl.Series:
    """Return a column as numbers, with one decimal mark throughout. A missing value gives null.

    Raises:
        InputError: A cell is not a number, and `strict` is true. Otherwise such a cell gives null.
    """
    column = table.get_column(header)
    if column.dtype.is_numeric():
        return column.cast(pl.Float64)
    texts = [text for text in get_unique_values(column) if not is_missing(text)]
    # 159.500 is a number with either mark, so a tie is broken by the rest of the table.
    table_texts = [cell for row in table.cells.head(50).rows() for cell in row[:50] if isinstance(cell, str)]
    decimal_mark = min(
        ".,", key=lambda mark: (_count_invalid(texts, mark), _count_invalid(table_texts, mark))
    )
    numbers = {text: parse_number(text, decimal_mark) for text in texts}
    if strict and (invalid_texts := [text for text, number in numbers.items() if number is None]):
        location = table.format_location(column.name, invalid_texts[0])
        raise InputError(f"{location} is not a number. Correct it, or leave it empty.")
    return recode(column, numbers, pl.Float64)


def _count_invalid(texts: list[str], decimal_mark: str) -> int:
    return sum(parse_number(text, decimal_mark) is None for text in texts if "." in text or "," in text)


def parse_share_values(column: pl.Series) -> tuple[pl.Series, dict[str, Share | None]]:
    """Return a column's shares as written and, unless all its cells are plain numbers, each text's parse."""
    values = column.cast(pl.Float64, strict=False)
    if values.null_count() == column.null_count() and math.isfinite(values.sum()):
        return values, {}
    parsed = {text: parse_share(text) for text in get_unique_values(column)}
    return recode(column, {text: share.value for text, share in parsed.items() if share}, pl.Float64), parsed


def parse_share_columns(table: Table, headers: Sequence[str]) -> tuple[pl.DataFrame, pl.Series, pl.Series]:
    """Return the shares as written and, for each row, whether any has a percent sign and its first error."""
    share_columns = []
    has_percent_sign = repeat_value(False, table.cells.height, pl.Boolean)
    errors = table.get_text_column(None)
    for header in headers:
        column = table.cells[header]
        values, parsed = parse_share_values(column)
        percent_texts = [text for text, share in parsed.items() if share and share.has_percent_sign]
        if percent_texts and not has_percent_sign.all():
            has_percent_sign |= column.cast(pl.String).is_in(percent_texts).fill_null(False)
        messages = {
            text: f"{header} {text[:40]!r} is not a share"
            for text, share in parsed.items()
            if not share and not is_missing_share(text)
        }
        if messages and not is_noncandidate_response(header):  # 'Others' often lists small parties
            errors = errors.fill_null(recode(column, messages, pl.String))
        if (is_out_of_range := (values < 0) | (values > 100)).any():
            message = pl.lit(f"{header} has a share of ") + column.cast(pl.String).str.strip_chars()
            bound = pl.when(values < 0).then(pl.lit(", below 0")).otherwise(pl.lit(", over 100"))
            errors = errors.fill_null(pl.select(pl.when(is_out_of_range).then(message + bound)).to_series())
        share_columns.append(values)
    return pl.DataFrame(share_columns), has_percent_sign, errors


def convert_to_percent(shares: pl.DataFrame, has_percent_sign: pl.Series, label: str) -> pl.DataFrame:
    """Convert 0.47 to 47 in the questions whose shares are all fractions and have no percent sign."""
    max_shares = shares.max_horizontal()
    is_fraction = (max_shares <= 1) & ~has_percent_sign
    if not is_fraction.any():
        _check_single_scale(shares, has_percent_sign, label)
        return shares
    if not (is_fraction & (max_shares < 1)).all():  # among percentages, a lone 0.9 is under 1%
        totals = shares.sum_horizontal()
        is_fraction &= totals.is_between(0.6, 1.1) & (max_shares < 1) & (max_shares < totals)
    is_percent = ~is_fraction.fill_null(False)
    return pl.DataFrame([share.zip_with(is_percent, (share * 100).round(6)) for share in shares])


def _check_single_scale(shares: pl.DataFrame, has_percent_sign: pl.Series, label: str) -> None:
    if shares.width != 2 or has_percent_sign.all():
        return
    low, high = np.sort(shares.to_numpy(), axis=1).T
    totals = low * 100 + high
    if len(totals) and ((low < 1) & (high < 65) & (totals >= 75) & (totals <= 102)).all():
        raise InputError(
            f"{label}: of {format_list(shares.columns)}, one looks like fractions and the other like "
            "percentages. Write both the same way, or with a % sign."
        )


def parse_sample_size_column(table: Table, header: str, notes: list[str]) -> tuple[pl.Series, pl.Series]:
    """Return the sample sizes, and any populations beside them. An unreadable size is null, with a note."""
    column = table.cells[header]
    is_numeric = column.dtype.is_numeric() or column.cast(pl.String).str.contains("^[0-9]+$").all()
    sizes = column.cast(pl.Float64, strict=False) if is_numeric else None
    populations = table.get_text_column(None)
    if sizes is None or not ((sizes % 1 == 0) | (sizes >= 100)).all():
        parsed = {text: parse_sample_size(text) for text in get_unique_values(column)}
        sizes = recode(column, {text: size for text, (size, _) in parsed.items()}, pl.Float64)
        populations = recode(column, {text: code for text, (_, code) in parsed.items()}, pl.String)
        if any(re.fullmatch(r"\d[.,]\d{1,3}", text) for text in parsed):
            sizes = sizes.zip_with(sizes >= 10, sizes * 1000)  # beside 1.08, a 1 was 1.000
        unreadable_texts = [text for text, value in parsed.items() if value == (None, None)]
        notes += _describe_unreadable_cells(table, header, unreadable_texts, "sample size")
    if (is_too_large := sizes > limits.MAX_SAMPLE_SIZE).any():
        location = table.format_location(header, column.cast(pl.String).filter(is_too_large)[0])
        raise InputError(
            f"{location} is past the limit of {limits.MAX_SAMPLE_SIZE:,} for a sample size. "
            "Correct it, or leave it empty."
        )
    rounded = sizes.to_numpy().clip(-limits.MAX_SAMPLE_SIZE).round()
    return pl.Series(np.where(rounded == 0, np.nan, rounded), nan_to_null=True).cast(pl.Int64), populations


def parse_margin_column(table: Table, header: str, notes: list[str]) -> pl.Series:
    """Return the margins of error, in points. An unreadable one is null, with a note."""
    column = table.cells[header]
    margins = {text: parse_margin_of_error(text) for text in get_unique_values(column)}
    unreadable_texts = [text for text, margin in margins.items() if margin is None]
    notes += _describe_unreadable_cells(table, header, unreadable_texts, "margin of error")
    return recode(column, {text: margin or None for text, margin in margins.items()}, pl.Float64)


def _describe_unreadable_cells(table: Table, header: str, texts: list[str], field_name: str) -> list[str]:
    """Return one note about the cells with `texts`, or none if all of them mark a missing value."""
    texts = [text for text in texts if not is_missing(text)]
    if not texts:
        return []
    other_count = table.get_text_column(header).is_in(texts).sum() - 1
    others = f", as are {other_count:,} more like it" if other_count else ""
    location = table.format_location(header, texts[0])
    return [f"{location} is not a {field_name}. The poll is kept without one{others}."]
