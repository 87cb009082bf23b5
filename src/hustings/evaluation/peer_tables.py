"""The steps that the readers of other forecasters' state and race forecasts share."""

from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from hustings.errors import InputError, format_parameter
from hustings.formatting import format_list
from hustings.polls import Table, parse_numbers
from hustings.polls.text import clean_text, get_unique_values, map_unique_values, normalize_for_matching

RowCheck = tuple[str, pl.Expr, str]
"""A column's name, the condition under which its cell is invalid, and the remedy."""

FORECASTER_CHECK = ("forecaster", pl.col("forecaster").is_null(), "Name the forecaster on every row.")


def validate_columns(table: Table, key_columns: Sequence[str], value_columns: Sequence[str]) -> None:
    """Raise InputError unless `table` has all of `key_columns` and one of `value_columns`."""
    if missing_columns := [name for name in key_columns if not table.find_column(name)]:
        problem = f"no column {missing_columns[0]!r}"
    elif not any(map(table.find_column, value_columns)):
        problem = "no chances and no shares"
    else:
        return
    raise InputError(
        f"{format_parameter('peers')}: {table.label} has {problem}. It needs {', '.join(key_columns)}, and "
        f"{' or '.join(value_columns)}. Its columns are {format_list(table.cells.columns, 12)}."
    )


def parse_forecasters(table: Table) -> pl.Series:
    """Return each row's forecaster, with one spelling for names such as "Mine" and "MINE."."""
    names = map_unique_values(table.get_column("forecaster"), lambda name: clean_text(name) or None)
    spellings = {normalize_for_matching(name): name for name in sorted(get_unique_values(names))}
    return map_unique_values(names, lambda name: spellings[normalize_for_matching(name)])


def parse_optional_numbers(table: Table, names: Iterable[str]) -> dict[str, pl.Series | pl.Expr]:
    """Parse the columns `names`. An empty cell, and every cell of an absent column, is null."""
    return {
        name: parse_numbers(table, name).fill_nan(None)
        if table.find_column(name)
        else pl.lit(None, pl.Float64)
        for name in names
    }


def build_value_checks(probability_column: str, share_column: str) -> list[RowCheck]:
    return [
        (probability_column, ~pl.col(probability_column).is_between(0, 1), "Give a chance from 0 to 1."),
        (
            share_column,
            ~pl.col(share_column).is_between(1, 100, "right"),
            "Give a share in percent, as 52.3.",
        ),
    ]


def validate_rows(rows: pl.DataFrame, table: Table, checks: Iterable[RowCheck]) -> None:
    """Raise InputError for the first row that fails the first of `checks` that any row fails."""
    for name, is_invalid, remedy in checks:
        if len(indices := rows.select(is_invalid.arg_true()).to_series()):
            cell = table.get_column(name).cast(pl.String)[indices[0]] or ""
            raise InputError(
                f"{table.label}, row {table.rows[indices[0]]}: {name} is {cell[:60]!r}. {remedy}"
            )


def exclude_rows(
    rows: pl.DataFrame, table: Table, exclusions: Mapping[str, pl.Expr]
) -> tuple[pl.DataFrame, str]:
    """Return the rows that meet none of `exclusions`, and a note that counts the others by their reason."""
    counts = []
    for reason, is_excluded in exclusions.items():
        if excluded_count := len(rows.filter(is_excluded)):
            counts.append(f"{excluded_count:,} {reason}")
        rows = rows.remove(is_excluded)
    note = f"{table.label}: {len(rows):,} of {len(table.cells):,} rows are scored."
    if counts:
        note += f" Left out: {', '.join(counts)}."
    if rows.is_empty():
        raise InputError(
            f"{format_parameter('peers')}: {note} "
            f"Check it against {format_parameter('years')} and {format_parameter('days_out')}."
        )
    return rows, note
