"""Reading a table of other forecasters' state forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from hustings import archive
from hustings.elections.calendar import get_election_day
from hustings.elections.geography import STATES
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
from hustings.evaluation.scores import FORECAST_FIELDS, SCORED_LEVELS
from hustings.formatting import format_list
from hustings.polls import Source, Table, parse_dates, parse_geography_code, parse_numbers, read_table
from hustings.polls.formats.sources import get_source_path
from hustings.polls.text import clean_text, map_unique_values

MAX_DAYS_OUT = 1400
"""A cycle's model needs the last election's results, so it starts the January after."""

_KEY = ("forecaster", "year", "as_of", "state")
_NUMERIC_COLUMNS = ("p_dem_win", "dem_two_party_share", "lower", "upper", "interval_level")
_SCHEMA = pl.Schema(
    {
        "forecaster": pl.String(),
        "year": pl.Int64(),
        "as_of": pl.Date(),
        "days_out": pl.Int64(),
        "kind": pl.String(),
        "state": pl.String(),
        **dict.fromkeys(FORECAST_FIELDS, pl.Float64()),
    }
)


@dataclass(frozen=True)
class Peers:
    forecasts: pl.DataFrame
    label: str = ""
    inputs: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()


NO_PEERS = Peers(_SCHEMA.to_frame())


def read_peers(source: Source, years: Sequence[int], days_out: Sequence[int] = ()) -> Peers:
    """Read the forecasts of the 50 states and DC in `years`, and at `days_out` if any are given."""
    table = read_table(source)
    rows = _parse_columns(table)
    validate_rows(rows, table, _build_checks())
    exclusions = {
        "of other years": ~pl.col("year").is_in(years),
        "of other dates": ~pl.col("days_out").is_in(days_out) & bool(days_out),
        "of the nation or a district": ~pl.col("state").is_in(STATES),
        "with no chance and no share": pl.coalesce(_NUMERIC_COLUMNS[:2]).is_null(),
    }
    rows, note = exclude_rows(rows, table, exclusions)
    used_columns = {table.find_column(name) for name in (*_KEY, *_NUMERIC_COLUMNS, "kind")}
    if ignored_columns := [name for name in table.cells.columns if name not in used_columns]:
        note += f" Columns not read: {format_list(ignored_columns)}."
    if not rows["interval_level"].drop_nulls().is_in(SCORED_LEVELS).all():
        note += " Only 80% and 95% intervals are scored."

    bounds = {
        f"{end}_{level}": pl.when(interval_level=level).then(end)
        for level in SCORED_LEVELS
        for end in ("lower", "upper")
    }
    forecasts = rows.with_columns(p_dem="p_dem_win", mean="dem_two_party_share", **bounds)
    forecasts = (
        forecasts.select(_SCHEMA.names()).cast(_SCHEMA).sort("year", "days_out", "forecaster", "state")
    )
    path = get_source_path(source)
    return Peers(forecasts=forecasts, label=table.label, inputs=(path,) if path else (), notes=(note,))


def _parse_columns(table: Table) -> pl.DataFrame:
    """Parse the columns under their canonical names, with `days_out`, and the interval's level in percent."""
    validate_columns(table, _KEY, _NUMERIC_COLUMNS[:2])
    columns: dict[str, pl.Series | pl.Expr] = {
        "forecaster": parse_forecasters(table),
        "year": parse_numbers(table, "year"),
        "as_of": parse_dates(table, "as_of"),
        "state": map_unique_values(
            table.get_column("state"), lambda name: parse_geography_code(name) if name.strip() else None
        ),
        "kind": map_unique_values(table.get_column("kind"), lambda kind: clean_text(kind).lower() or None)
        if table.find_column("kind")
        else pl.lit(None, pl.String),
    }
    numeric_columns = parse_optional_numbers(table, _NUMERIC_COLUMNS)
    elections = {float(year): get_election_day(year) for year in archive.CYCLES}
    election = pl.col("year").replace_strict(elections, default=None)
    level = pl.col("interval_level")
    return pl.select(column.alias(name) for name, column in (columns | numeric_columns).items()).with_columns(
        kind=pl.col("kind").min().over(_KEY[:3]),  # one for each forecast, even if only one row gives it
        days_out=(election - pl.col("as_of")).dt.total_days(),
        year=pl.when(election.is_not_null()).then("year").cast(pl.Int64),
        interval_level=pl.when(level < 1)
        .then(100 * level)
        .otherwise(level)
        .round()
        .cast(pl.Int64, strict=False),
    )


def _build_checks() -> list[RowCheck]:
    lower, upper = map(pl.col, ("lower", "upper"))
    return [
        FORECASTER_CHECK,
        ("year", pl.col("year").is_null(), f"Give one of {format_list(archive.CYCLES)}."),
        ("as_of", pl.col("as_of").is_null(), "Date every row, as YYYY-MM-DD."),
        (
            "as_of",
            ~pl.col("days_out").is_between(0, MAX_DAYS_OUT),
            f"Give a date from {MAX_DAYS_OUT} days before that year's election up to election day.",
        ),
        ("state", pl.col("state").is_null(), "Give a state's name or postal code."),
        ("state", ~pl.struct(_KEY).is_first_distinct(), "That forecast lists it already. Keep one row."),
        *build_value_checks("p_dem_win", "dem_two_party_share"),
        ("upper", upper <= 1, "Give a share in percent, as 52.3."),
        ("lower", lower > upper, "It is above the interval's upper end."),
        (
            "lower",
            lower.is_not_null() & pl.col("interval_level").is_null(),
            "Give its interval_level, as 0.95.",
        ),
    ]
