"""The tables that the forecasts of all offices share. Shares are the Democrat's, of the two-party vote."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from hustings.estimates import ESTIMATE_FIELDS, ESTIMATE_QUANTILES
from hustings.inference.state_space import Floats
from hustings.inference.univariate import compute_normal_quantiles

DECIMALS = 6
SUMMARY_FIELDS = (*ESTIMATE_FIELDS, "p_dem")
OUTLIER_WEIGHT = 0.25
"""A poll that keeps less than this fraction of its weight is reported as an outlier."""


def round_table(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.Float64).round(DECIMALS))


def build_summary_table(summaries: Floats, codes: Sequence[str], code_column: str) -> pl.DataFrame:
    """Convert `summaries` (..., geography, field) to rows of `code_column` and SUMMARY_FIELDS."""
    rows = summaries.reshape(-1, len(SUMMARY_FIELDS)).round(DECIMALS)
    table = pl.DataFrame(rows, list(SUMMARY_FIELDS), orient="row")
    return table.insert_column(0, tile_codes(codes, len(rows) // len(codes), code_column))


def tile_codes(codes: Sequence[str], repeat_count: int, code_column: str) -> pl.Series:
    return pl.Series(code_column, codes).gather(np.tile(np.arange(len(codes)), repeat_count))


def repeat_dates(days: Sequence[date], repeat_count: int) -> pl.Series:
    return pl.Series("date", np.repeat(np.array(days, "datetime64[D]"), repeat_count))


def build_house_effects_table(pollsters: pl.DataFrame, mean: Floats, sd: Floats) -> pl.DataFrame:
    """Add an estimate of a normal effect to each row of `pollster` and `polls`; the busiest come first."""
    bounds = mean[:, None] + sd[:, None] * compute_normal_quantiles([0.5, *ESTIMATE_QUANTILES])
    table = pollsters.hstack(pl.DataFrame(bounds.round(DECIMALS), list(ESTIMATE_FIELDS), orient="row"))
    return table.sort("polls", "pollster", descending=[True, False])
