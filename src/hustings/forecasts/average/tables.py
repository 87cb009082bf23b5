"""The tables of an average that either trend model supplies the figures for."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from hustings.dates import to_day_number
from hustings.inference.state_space import Floats
from hustings.models.average.field import MIN_NEWCOMER_SHARE
from hustings.models.average.tables import DECIMALS, LEVELS, SUMMARY, Series
from hustings.polls import Polls

MIN_NOTED_OMISSION_COUNT = 2
"""A large candidate gets a note once this many of the newest polls all omit it."""

_OCCASIONAL_SCHEMA = pl.Schema(
    {"name": pl.String, "polls": pl.Int64, "last_date": pl.Date} | dict.fromkeys(SUMMARY, pl.Float64)
)
_OUTLIER_SCHEMA = pl.Schema({"date": pl.Date, "pollster": pl.String, "name": pl.String, "share": pl.Float64})


def summarize_draws(draws: Floats) -> Floats:
    """Reduce (simulation, name) to (name, SUMMARY)."""
    # Sorting contiguous rows is several times faster than the partition inside np.quantile.
    rows = np.sort(draws.T)
    positions = np.array(LEVELS) * (len(draws) - 1)
    lower_indices = positions.astype(np.int64)
    lower = rows[:, lower_indices]
    quantiles = lower + (positions - lower_indices) * (rows[:, lower_indices + 1] - lower)
    return np.column_stack([rows.mean(axis=1), quantiles, rows.std(axis=1)])


def build_ranked_table(
    polls: Polls, names: Sequence[str], summaries: Floats, **extra_columns: Floats
) -> pl.DataFrame:
    """Return `name`, SUMMARY and `extra_columns`: the candidates first, each group largest first."""
    columns = dict(zip(SUMMARY, summaries.reshape(-1, len(SUMMARY)).T.round(DECIMALS), strict=True))
    order = sorted(
        range(len(names)),
        key=lambda index: (
            not polls.answers[names[index]].is_candidate,
            -columns["mean"][index],
            names[index],
        ),
    )
    return pl.DataFrame({"name": pl.Series(names, dtype=pl.String), **columns, **extra_columns})[order, :]


def build_occasional_table(occasional: pl.DataFrame | None, chosen_names: Sequence[str]) -> pl.DataFrame:
    """Round the table of unranked names, newest first. A chosen name is ranked, so a choice empties it."""
    if occasional is None or chosen_names:
        return _OCCASIONAL_SCHEMA.to_frame()
    rounded = occasional.with_columns(pl.col(pl.Float64).round(DECIMALS))
    return rounded.sort("last_date", "mean", "name", descending=[True, True, False])


def describe_unranked_candidates(polls: Polls, occasional: pl.DataFrame) -> list[str]:
    """Return a note for each large `occasional` candidate in the newest poll, who may be a new entrant."""
    return [
        f"{name} has {share:.0f}% in the polls that offer that name, including the newest, but is not "
        f"ranked. The other figures assume that {name} does not stand."
        for name, share, last_date in occasional["name", "mean", "last_date"].rows()
        if share >= MIN_NEWCOMER_SHARE
        and polls.answers[name].is_candidate
        and last_date >= polls.fields["end_date"][-1]
    ]


def describe_omitted_candidates(polls: Polls, latest: pl.DataFrame) -> list[str]:
    """Return a note for each large ranked candidate that the newest polls omit, who may have withdrawn."""
    newest_shares = polls.shares.tail(MIN_NOTED_OMISSION_COUNT)
    return [
        f"The newest {MIN_NOTED_OMISSION_COUNT} polls have no figure for {name}. The estimates assume that "
        f"{name} still stands."
        for name, share in latest["name", "mean"].rows()
        if share >= MIN_NEWCOMER_SHARE
        and polls.answers[name].is_candidate
        and not polls.answers[name].polarity
        and not newest_shares[name].count()
    ]


def build_scales_table(series_by_name: Mapping[str, Series]) -> pl.DataFrame:
    table = pl.DataFrame([{"name": name, **series.scales} for name, series in series_by_name.items()])
    return table.with_columns(pl.col(pl.Float64).round(DECIMALS))


def build_anchors_table(anchors: pl.DataFrame, series_by_name: Mapping[str, Series]) -> pl.DataFrame:
    """Return `date`, `name` and `share` of the known results that fall within each name's trend."""
    rows = [
        (day, name, share)
        for name, series in series_by_name.items()
        for day, share in zip(anchors["date"], anchors[name], strict=True)
        if share is not None and series.trend.days[0] <= to_day_number(day) <= series.trend.days[-1]
    ]
    return pl.DataFrame(sorted(rows), {"date": pl.Date, "name": pl.String, "share": pl.Float64}, orient="row")


def build_jumps_table(series_by_name: Mapping[str, Series]) -> pl.DataFrame:
    rows = [(day, name) for name, series in series_by_name.items() for day in series.jumps]
    return pl.DataFrame(sorted(rows), {"date": pl.Date, "name": pl.String}, orient="row")


def build_outliers_table(polls: Polls, series_by_name: Mapping[str, Series]) -> pl.DataFrame:
    """List the candidates' outliers. Those of "other" and "undecided" mostly reflect a pollster's wording."""
    rows = [
        (day, pollster, name, share)
        for name, series in series_by_name.items()
        if polls.answers[name].is_candidate
        for day, pollster, share in series.outliers
    ]
    return pl.DataFrame(rows, _OUTLIER_SCHEMA, orient="row").sort(_OUTLIER_SCHEMA.names())


def build_diagnostics_table(polls: Polls, diagnostics: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Identify the poll in each of a model's `diagnostics` of `names`, whose `row` indexes `polls`."""
    diagnostics = diagnostics.filter(pl.col("name").is_in(list(names)))
    fields = polls.fields.select("pollster", "start_date", "end_date", "sample_size", "population")
    figures = diagnostics.drop("row").with_columns(pl.col(pl.Float64).round(DECIMALS) + 0.0)
    poll_numbers = (diagnostics["row"].cast(pl.Int64) + 1).alias("poll")
    return pl.DataFrame([poll_numbers, *fields[diagnostics["row"]], *figures]).sort(
        "poll", maintain_order=True
    )
