"""Reading a table of other forecasters' race forecasts."""

from collections.abc import Sequence

import polars as pl

from hustings.archive.congress.schema import RACE_OFFICES
from hustings.evaluation.congress.scoring import RACE_KEY
from hustings.evaluation.peer_tables import (
    FORECASTER_CHECK,
    RowCheck,
    build_value_checks,
    exclude_rows,
    parse_forecasters,
    parse_optional_numbers,
    validate_columns,
    validate_rows,
)
from hustings.polls import Source, Table, parse_race_code, read_table
from hustings.polls.text import map_unique_values, normalize_for_matching

MAX_DAYS_OUT = 700
"""The longest horizon. A cycle's model needs the results of the election two years earlier."""

PEER_SCHEMA = pl.Schema(
    {
        "forecaster": pl.String(),
        "year": pl.Int64(),
        "office": pl.String(),
        "race": pl.String(),
        "days_out": pl.Int64(),
        "p_dem": pl.Float64(),
        "dem_share": pl.Float64(),
    }
)

_KEY_COLUMNS = ("forecaster", *RACE_KEY, "days_out")
_VALUE_COLUMNS = ("p_dem", "dem_share")


def read_race_peers(
    source: Source, results: pl.DataFrame, days_out: Sequence[int]
) -> tuple[pl.DataFrame, str]:
    """Return the forecasts of the races in `results`, at `days_out` if any, and a note on the other rows."""
    table = read_table(source)
    rows = _parse_columns(table)
    validate_rows(rows, table, _build_checks())
    rows = rows.cast(PEER_SCHEMA).join(
        results.select(*RACE_KEY, has_result=True), on=RACE_KEY, how="left", maintain_order="left"
    )
    exclusions = {
        "of other years": ~pl.col("year").is_in(results["year"].unique().to_list()),
        "of other offices": ~pl.col("office").is_in(results["office"].unique().to_list()),
        "of other dates": ~pl.col("days_out").is_in(days_out) & bool(days_out),
        "of races without a result": pl.col("has_result").is_null(),
        "with no chance and no share": pl.coalesce(_VALUE_COLUMNS).is_null(),
    }
    rows, note = exclude_rows(rows, table, exclusions)
    return rows.drop("has_result"), note


def _parse_columns(table: Table) -> pl.DataFrame:
    validate_columns(table, _KEY_COLUMNS, _VALUE_COLUMNS)
    numbers = parse_optional_numbers(table, ("year", "days_out", *_VALUE_COLUMNS))
    numbers_table = pl.select(column.alias(name) for name, column in numbers.items())
    return numbers_table.with_columns(
        forecaster=parse_forecasters(table),
        office=map_unique_values(table.get_column("office"), normalize_for_matching),
        race=map_unique_values(
            table.get_column("race"), lambda text: parse_race_code(text) if text.strip() else None
        ),
    ).select(PEER_SCHEMA.names())


def _build_checks() -> list[RowCheck]:
    def is_integer_between(name: str, minimum: int, maximum: int) -> pl.Expr:
        return (pl.col(name).is_between(minimum, maximum) & (pl.col(name) % 1 == 0)).fill_null(False)

    return [
        FORECASTER_CHECK,
        ("year", ~is_integer_between("year", 1900, 2100), "Give the election's year, as 2022."),
        (
            "office",
            ~pl.col("office").is_in(RACE_OFFICES).fill_null(False),
            f"Give one of {', '.join(RACE_OFFICES)}.",
        ),
        (
            "race",
            pl.col("race").is_null(),
            "Give a state, a district such as PA-7, or a special such as GA-S.",
        ),
        (
            "days_out",
            ~is_integer_between("days_out", 0, MAX_DAYS_OUT),
            f"Give an integer from 0 to {MAX_DAYS_OUT}.",
        ),
        (
            "race",
            ~pl.struct(_KEY_COLUMNS).is_first_distinct(),
            "That forecast lists it already. Keep one row.",
        ),
        *build_value_checks(*_VALUE_COLUMNS),
    ]
