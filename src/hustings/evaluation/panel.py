"""Scoring the default average's projections on a panel of elections, and beside published forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

import msgspec
import polars as pl

from hustings.assumptions import Assumptions
from hustings.errors import InputError, format_parameter
from hustings.estimates import ESTIMATE_FIELDS
from hustings.forecasts.average.projection import simulate_race
from hustings.inference.threads import limit_blas_threads
from hustings.models.multiparty.error_parameters import get_error_parameters
from hustings.polls import Source
from hustings.training.panel import PanelElection, read_panel, read_typed_table
from hustings.training.party_errors import TrainingElection, build_training_election, fit_party_error
from hustings.training.poll_errors import summarize_polls

FORMAT = 1
DEFAULT_HORIZONS = (1, 30, 90, 180)
DEFAULT_FIRST_YEAR = 2010
MAX_HORIZON_DAYS = 3650

WINDOW_DAYS = 14
"""The plain mean is of the polls that end in this many days up to the as-of date."""

MIN_SCORED_SHARE = 2.0
"""A party is scored if it has a result and its plain mean is at least this."""

_PEER_KEY = ("forecaster", "election", "as_of")
_PEER_COLUMNS = {
    "forecaster": pl.String,
    "election": pl.String,
    "as_of": pl.Date,
    "party": pl.String,
    "estimate": pl.Float64,
    "result": pl.Float64,
}
_ESTIMATE_SCHEMA = (
    {"party": pl.String} | dict.fromkeys(ESTIMATE_FIELDS, pl.Float64) | {"covers_lead": pl.Boolean}
)


@dataclass(frozen=True, eq=False)
class PanelScores:
    """Scores in points.

    Attributes:
        projections: A row for each scored party and horizon: `election`, `country`, `days`, `party`,
            `plain_mean`, `result` and an estimate, which is null if the party was not projected. The
            leader's row has `covers_lead`: whether the 95% interval of its lead over the second held.
        horizons: By `days`: `elections`, `parties`, `unprojected`, `rmse`, `rmse_plain`, `interval_score`
            (of the 95% interval; lower is better), `coverage_80`, `coverage_95`, `width_95` and
            `lead_coverage_95`.
        peers: For each published forecast: `forecaster`, `election`, `days`, `parties`, `rmse_peer`, `rmse`
            and `rmse_plain`, on the parties that all three have. None if none were given.
    """

    projections: pl.DataFrame
    horizons: pl.DataFrame
    peers: pl.DataFrame | None

    def to_dict(self) -> dict[str, Any]:
        peers = None if self.peers is None else self.peers.to_dicts()
        return {"format": FORMAT, "horizons": self.horizons.to_dicts(), "peers": peers}


@limit_blas_threads()
def score_panel(
    polls: Source,
    results: Source,
    *,
    days: Sequence[int] = DEFAULT_HORIZONS,
    first_year: int = DEFAULT_FIRST_YEAR,
    peers: Source | None = None,
    leave_country_out: bool = False,
) -> PanelScores:
    """Project each election of a panel from the polls known at the time, and score the projections.

    Args:
        polls: `election`, `poll`, `end_date`, `party` and `share`; optionally `pollster`, `start_date` and
            `sample_size`.
        results: `election`, `country`, `election_date`, `party` and `result`; optionally `kind`.
        days: The horizons, in days before the election.
        first_year: Score the elections from this year on.
        peers: Published forecasts: `forecaster`, `election`, `as_of`, `party`, `estimate` and `result`.
        leave_country_out: Instead of the bundled error between parties, use one fitted to the panel's
            earlier elections in other countries.
    """
    if not days or not all(1 <= horizon <= MAX_HORIZON_DAYS for horizon in days):
        raise InputError(f"{format_parameter('days')} must be from 1 to {MAX_HORIZON_DAYS:,}; got {days}.")
    elections = read_panel(polls, results)
    peer_table = None if peers is None else read_typed_table(peers, _PEER_COLUMNS, {}, (*_PEER_KEY, "party"))
    training = list(filter(None, map(build_training_election, elections))) if leave_country_out else None
    tables = [
        _project_scored_parties(election, horizon, training)
        for election in elections
        if election.election_date.year >= first_year
        for horizon in sorted(set(days))
    ]
    if not any(table.height for table in tables):
        raise InputError(
            f"No election from {first_year} on has a poll in the {WINDOW_DAYS} days up to a horizon. "
            f"Change {format_parameter('first_year')} or {format_parameter('days')}."
        )
    projections = pl.concat(tables)
    peer_scores = None if peer_table is None else _score_peers(peer_table, elections, training)
    return PanelScores(projections, summarize_scores(projections), peer_scores)


def summarize_scores(projections: pl.DataFrame) -> pl.DataFrame:
    """Score `PanelScores.projections` by horizon. A party with no estimate counts only as `unprojected`."""
    result = pl.when(pl.col("mean").is_not_null()).then("result")
    width = pl.col("upper_95") - pl.col("lower_95")
    excess = (pl.col("lower_95") - result).clip(0) + (result - pl.col("upper_95")).clip(0)
    scores = projections.group_by("days").agg(
        elections=pl.col("election").n_unique(),
        parties=pl.col("mean").count(),
        unprojected=pl.col("mean").null_count(),
        rmse=_compute_rmse("mean", result),
        rmse_plain=_compute_rmse("plain_mean", result),
        interval_score=(width + 2 / 0.05 * excess).mean(),
        coverage_80=result.is_between("lower_80", "upper_80").mean(),
        coverage_95=result.is_between("lower_95", "upper_95").mean(),
        width_95=width.mean(),
        lead_coverage_95=pl.mean("covers_lead"),
    )
    return scores.sort("days").with_columns(pl.col(pl.Float64).round(4))


def _compute_rmse(column: str, result: pl.Expr) -> pl.Expr:
    return (pl.col(column) - result).pow(2).mean().sqrt()


def _project_scored_parties(
    election: PanelElection, horizon: int, training: Sequence[TrainingElection] | None
) -> pl.DataFrame:
    as_of = election.election_date - timedelta(horizon)
    table = (
        _compute_plain_means(election, as_of)
        .with_columns(
            result=pl.col("party").replace_strict(election.results, default=None, return_dtype=pl.Float64)
        )
        .filter(pl.col("plain_mean") >= MIN_SCORED_SHARE, pl.col("result").is_not_null())
    )
    estimates = _project_parties(election, as_of, training, table["party"].to_list())
    return table.join(estimates, on="party", how="left", maintain_order="left").select(
        pl.lit(election.name).alias("election"),
        pl.lit(election.country).alias("country"),
        pl.lit(horizon).alias("days"),
        pl.all(),
    )


def _compute_plain_means(election: PanelElection, as_of: date) -> pl.DataFrame:
    is_recent = election.polls.fields["end_date"].is_between(as_of - timedelta(WINDOW_DAYS - 1), as_of)
    means = election.polls.shares.filter(is_recent).mean()
    return pl.DataFrame({"party": means.columns, "plain_mean": pl.Series(means.row(0), dtype=pl.Float64)})


def _project_parties(
    election: PanelElection, as_of: date, training: Sequence[TrainingElection] | None, parties: Sequence[str]
) -> pl.DataFrame:
    """Project by default. For a party that was too rarely asked, project again with `parties` chosen."""
    if not parties:
        return pl.DataFrame(schema=_ESTIMATE_SCHEMA)
    estimates = _project(election, as_of, training)
    asked_counts = election.polls.known_by(as_of).shares.count().row(0, named=True)
    asked_parties = [party for party in parties if asked_counts.get(party)]
    if set(asked_parties) <= set(estimates["party"]):
        return estimates
    added = _project(election, as_of, training, asked_parties).join(estimates, on="party", how="anti")
    return pl.concat([estimates, added.with_columns(covers_lead=None)])


def _project(
    election: PanelElection,
    as_of: date,
    training: Sequence[TrainingElection] | None,
    chosen_names: Sequence[str] = (),
) -> pl.DataFrame:
    """Return `party` and an estimate, as `average` gives them with the election's kind as the stage."""
    parameters = get_error_parameters(as_of.year)
    if training is not None:
        error = fit_party_error(
            [other for other in training if other.year < as_of.year and other.country != election.country]
        )
        parameters = replace(parameters, parties=msgspec.structs.replace(parameters.parties, error=error))
    race = summarize_polls(election.polls, as_of, election.election_date, chosen_names)
    projection = simulate_race(replace(race, is_primary=election.is_primary), parameters, Assumptions())
    covers_lead: list[bool | None] = [None] * len(race.names)
    top_two = [name for name in race.names if name in election.results][:2]
    if len(top_two) == 2:
        first, second = top_two
        leads = (projection.simulations[first] - projection.simulations[second]).to_numpy()
        quantile = (leads < election.results[first] - election.results[second]).mean()
        covers_lead[race.names.index(first)] = bool(0.025 <= quantile <= 0.975)
    estimates = projection.summaries.T[: len(ESTIMATE_FIELDS)]
    return pl.DataFrame([list(race.names), *estimates, covers_lead], _ESTIMATE_SCHEMA, orient="col")


def _score_peers(
    peers: pl.DataFrame, elections: Sequence[PanelElection], training: Sequence[TrainingElection] | None
) -> pl.DataFrame:
    elections_by_name = {election.name: election for election in elections}
    tables = []
    for (forecaster, name, as_of), table in peers.partition_by(_PEER_KEY, as_dict=True).items():
        election = elections_by_name.get(name)
        if election is None or not election.polls.fields["end_date"][0] <= as_of <= election.election_date:
            raise InputError(
                f"{format_parameter('peers')}: the panel has no polls for {forecaster}'s forecast of {name} "
                f"as of {as_of}."
            )
        table = table.join(_project_parties(election, as_of, training, table["party"].to_list()), on="party")
        scores = table.join(_compute_plain_means(election, as_of), on="party").select(
            forecaster=pl.lit(forecaster),
            election=pl.lit(name),
            days=pl.lit((election.election_date - as_of).days),
            parties=pl.len(),
            rmse_peer=_compute_rmse("estimate", pl.col("result")),
            rmse=_compute_rmse("mean", pl.col("result")),
            rmse_plain=_compute_rmse("plain_mean", pl.col("result")),
        )
        tables.append(scores)
    if not tables:
        raise InputError(f"{format_parameter('peers')}: the table has no forecast.")
    return pl.concat(tables).with_columns(pl.col(pl.Float64).round(4))
