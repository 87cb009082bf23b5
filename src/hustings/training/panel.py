"""A panel of elections: each one's polls joined to its result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from hustings.elections.geography import NATION
from hustings.errors import InputError
from hustings.formatting import format_list
from hustings.models.multiparty.race import RaceSummary
from hustings.polls import Polls, Source, Table, classify_answer, parse_dates, parse_numbers, read_table
from hustings.training.poll_errors import build_polls, summarize_polls

_POLL_COLUMNS = {
    "election": pl.String,
    "poll": pl.String,
    "end_date": pl.Date,
    "party": pl.String,
    "share": pl.Float64,
}
_OPTIONAL_POLL_COLUMNS = {"pollster": pl.String, "start_date": pl.Date, "sample_size": pl.Float64}
_RESULT_COLUMNS = {
    "election": pl.String,
    "country": pl.String,
    "election_date": pl.Date,
    "party": pl.String,
    "result": pl.Float64,
}
_RUNOFF_KIND = "run-off"
_PERCENTAGE_COLUMNS = ("share", "result", "estimate")


@dataclass(frozen=True, kw_only=True)
class PanelElection:
    """One election: its polls, and `results` in percent by party.

    `is_primary` is whether the panel's `kind` names a primary; None if the panel gives no kind.
    """

    name: str
    country: str
    election_date: date
    polls: Polls
    results: Mapping[str, float]
    is_primary: bool | None

    def summarize_horizons(self, horizons: Sequence[int]) -> Iterator[tuple[date, RaceSummary]]:
        """Yield the as-of date and the race at each of `horizons`, in days, that has a poll before it."""
        for horizon in horizons:
            as_of = self.election_date - timedelta(horizon)
            if self.polls.fields["end_date"][0] <= as_of:
                yield as_of, summarize_polls(self.polls, as_of, self.election_date)


def read_panel(polls_source: Source, results_source: Source) -> list[PanelElection]:
    """Read the elections that are in both tables, in order of date. Run-offs are left out."""
    polls = read_typed_table(
        polls_source, _POLL_COLUMNS, _OPTIONAL_POLL_COLUMNS, ("election", "poll", "party")
    )
    results = read_typed_table(results_source, _RESULT_COLUMNS, {"kind": pl.String}, ("election", "party"))
    polls = polls.with_columns(
        start_date=pl.min_horizontal("start_date", "end_date"),
        sample_size=pl.when(pl.col("sample_size") >= 1).then("sample_size"),
    )
    polls_by_election = polls.partition_by("election", as_dict=True)
    results = results.filter(pl.col("kind").ne_missing(_RUNOFF_KIND)).sort("election_date", "election")
    elections = [
        PanelElection(
            name=key[0],
            country=table["country"][0],
            election_date=table["election_date"][0],
            polls=_pivot_polls(polls_by_election[key], table["party"]),
            results=dict(table["party", "result"].rows()),
            is_primary=table["kind"].str.contains("(?i)primary")[0],
        )
        for key, table in results.partition_by("election", as_dict=True).items()
        if key in polls_by_election
    ]
    if not elections:
        raise InputError("No election has both polls and a result. The `election` columns must match.")
    return elections


def read_typed_table(
    source: Source,
    required_columns: Mapping[str, type[pl.DataType]],
    optional_columns: Mapping[str, type[pl.DataType]],
    key_columns: Sequence[str],
) -> pl.DataFrame:
    """Read these columns of any table. Each row must have the required ones, and unique `key_columns`."""
    cells = read_table(source)
    if absent_columns := [name for name in required_columns if cells.find_column(name) is None]:
        raise InputError(
            f"{cells.label} lacks the column {format_list(absent_columns)}. "
            f"It needs {format_list(required_columns)}."
        )
    data_types = {**required_columns, **optional_columns}
    table = pl.DataFrame({name: _parse_column(cells, name, dtype) for name, dtype in data_types.items()})
    checks = {f"has no {name}": table[name].is_null() for name in required_columns}
    checks |= {
        f"has a {name} that is not from 0 to 100": ~table[name].is_between(0, 100)
        for name in _PERCENTAGE_COLUMNS
        if name in required_columns
    }
    checks[f"repeats its {format_list(key_columns)}"] = table[list(key_columns)].is_duplicated()
    for problem, is_invalid in checks.items():
        if is_invalid.any():
            raise InputError(f"{cells.label}: row {cells.rows[is_invalid.arg_true()[0]]} {problem}.")
    return table


def _parse_column(cells: Table, name: str, data_type: type[pl.DataType]) -> pl.Series:
    """Return the column `name` as `data_type`, or nulls if there is none."""
    if cells.find_column(name) is None:
        return pl.Series([None] * cells.cells.height, dtype=data_type)
    if data_type is pl.Date:
        return parse_dates(cells, name)
    if data_type is pl.Float64:
        return parse_numbers(cells, name)
    return cells.get_column(name).cast(pl.String).str.strip_chars().replace("", None)


def _pivot_polls(answers: pl.DataFrame, parties_with_results: pl.Series) -> Polls:
    """Pivot to a row a poll. Parties get placeholder columns, as one could have a field's name."""
    parties = answers["party"].unique(maintain_order=True).to_list()
    columns = {party: f"share {index}" for index, party in enumerate(parties)}
    fields = answers.unique("poll", keep="first", maintain_order=True).drop("party", "share")
    shares = answers.with_columns(pl.col("party").replace_strict(columns)).pivot(
        "party", index="poll", values="share"
    )
    table = fields.join(shares, on="poll", maintain_order="left").with_columns(state=pl.lit(NATION))
    # A party with a result is a candidate even if its label, such as DK, also means "don't know".
    candidates = [party for party in parties_with_results if classify_answer(party).type != "other"]
    return build_polls(table, {column: party for party, column in columns.items()}, candidates)
