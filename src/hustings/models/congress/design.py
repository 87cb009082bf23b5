"""Race and generic-ballot polls as the arrays that training and prediction read."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from hustings.elections.geography import NATION
from hustings.inference.state_space import Floats, Ints
from hustings.models.congress.factors import LEAN_UNIT, ContestFeatures, GroupFactor
from hustings.models.observation import EffectSegments, assign_effect_segments
from hustings.polls import get_pollster_key
from hustings.polls.sampling import MID_FIELD_DATE, SAMPLE_SIZE, compute_nonoverlap_fraction

NATIONAL_KEY = ("house", NATION)

WALK_KNEE_DAYS = 60.0
"""Opinion moves fastest near the election: the walk's variance rate has halved this many days before it."""

MAX_ACTIVE_PAIRS = 1500
"""Of a pollster and a contest. Past this many, the least recently used pair's effects restart, which keeps
the filter's cost linear in the polls. The cycles from 2018 to 2024 had at most 1,095 pairs in all."""

MAX_UNDECIDED_FRACTION = 0.4
UNDECIDED_UNIT = 0.1
EARLY_WALK_TIME = 100.0
"""The undecided fraction and the walk time at which a term that grows with them is 1."""


@dataclass(frozen=True)
class PollDesign:
    """(poll,) arrays in the order in which the polls became known. No row depends on a later row."""

    table: pl.DataFrame  # the polls, with `row`, their index in the input, and `pollster_key`
    contest_index: Ints
    day: Ints  # the day number of the middle of the fieldwork
    known_day: Ints
    walk_time: Floats  # from `day` to the close of election day, in the walk's own time
    share: Floats  # the Democratic side's, of the two sides
    sample_size: Floats  # the respondents who chose one of the sides
    nonoverlap_fraction: Floats
    pollster_index: Ints  # the row of `summarize_pollsters`; -1 if unnamed
    pollster_segments: EffectSegments
    eviction_count: int  # the effects that restarted only because too many were in use
    terms: dict[str, Floats]  # known shifts of a poll, each with a trained coefficient
    effects: dict[str, GroupFactor]  # unknown shifts, each with a trained sd; "house" is first

    def summarize_pollsters(self) -> pl.DataFrame:
        """Return each named pollster's latest spelling, `pollster`, and its number of `polls`."""
        named = self.table.drop_nulls("pollster_key").group_by("pollster_key")
        return named.agg(pl.col("pollster").last(), polls=pl.len()).sort("pollster_key").drop("pollster_key")


def build_poll_design(
    polls: pl.DataFrame, features: ContestFeatures, election_day: date, state_errors: Mapping[str, float]
) -> PollDesign:
    """Build the design from the `polls` of the contests in `features`. Other polls are omitted.

    Args:
        state_errors: Each state's polling error in earlier cycles, relative to the nation's.
    """
    table = _select_contest_polls(polls, features)
    contest_index = table["contest_index"].to_numpy()
    pollster_ranks = table.select((pl.col("pollster_key").rank("dense").cast(pl.Int64) - 1).fill_null(-1))
    pollster_index = pollster_ranks.to_series().to_numpy()
    decided = (table["dem"] + table["rep"]).to_numpy() / 100
    day = table.select(MID_FIELD_DATE.cast(pl.Date).cast(pl.Int64)).to_series().to_numpy()
    known_day = table["known"].cast(pl.Int64).to_numpy()
    days_left = np.maximum(np.datetime64(election_day).astype(int) - day, 0) + 1.0
    walk_time = 2 * WALK_KNEE_DAYS * (np.sqrt(1 + 3 * days_left / WALK_KNEE_DAYS) - 1) / 3

    lean = features.terms["lean"][contest_index]
    incumbent = features.terms["incumbent"][contest_index]
    undecided = np.clip(1 - decided, 0, MAX_UNDECIDED_FRACTION)
    sponsor = table["partisan"].replace_strict({"dem": 1.0, "rep": -1.0}, default=0.0).to_numpy()
    state_error = np.array([*(state_errors.get(state, 0.0) for state in features.races["state"]), 0.0])
    population = table["population"].replace_strict({"rv": 1, "v": 1, "a": 2}, default=0).to_numpy()
    segments = assign_effect_segments(pollster_index, known_day)
    pair_keys = (pollster_index + 1) * len(features) + contest_index
    pair_segments = assign_effect_segments(pair_keys, known_day, MAX_ACTIVE_PAIRS)
    ones = np.ones(len(table))
    return PollDesign(
        table=table.drop("contest_index"),
        contest_index=contest_index,
        day=day,
        known_day=known_day,
        walk_time=walk_time,
        share=table["dem"].to_numpy() / decided,
        sample_size=table.select(SAMPLE_SIZE).to_series().to_numpy() * decided,
        nonoverlap_fraction=compute_nonoverlap_fraction(table.with_columns(state="contest_index")),
        pollster_index=pollster_index,
        pollster_segments=segments,
        eviction_count=segments.eviction_count + pair_segments.eviction_count,
        terms={
            "sponsor": sponsor,
            "house_sponsor": sponsor * features.is_office["house"][contest_index],
            "lean": lean,
            "undecided_lean": undecided * lean,
            "incumbent": incumbent,
            # A challenger who is not yet known has supporters among the undecided.
            "early_incumbent": incumbent * undecided * np.sqrt(walk_time / EARLY_WALK_TIME),
            "state_error": state_error[contest_index],
        },
        effects={
            "house": GroupFactor(segments.index, ones),
            "house_by_lean": GroupFactor(segments.index, lean / LEAN_UNIT),
            "house_by_race": GroupFactor(pair_segments.index, ones),
            # A pollster's reading of a race is less reliable the more respondents it leaves undecided.
            "undecided": GroupFactor(
                pair_segments.index, features.is_race[contest_index] * undecided / UNDECIDED_UNIT
            ),
            "population": GroupFactor(population, ones * (population > 0)),
            "sponsor": GroupFactor(np.zeros_like(population), sponsor),
        },
    )


def _add_pollster_keys(polls: pl.DataFrame) -> pl.DataFrame:
    """Add `pollster_key`, which the spellings of one pollster's name share."""
    keys = {name: get_pollster_key(name) for name in polls["pollster"].drop_nulls().unique()}
    return polls.with_columns(
        pollster_key=pl.col("pollster").replace_strict(keys, default=None, return_dtype=pl.String)
    )


def _select_contest_polls(polls: pl.DataFrame, features: ContestFeatures) -> pl.DataFrame:
    """Add `row`, `contest_index` and `pollster_key`, and sort by `known`."""
    keys = [*features.races.select("office", "race").iter_rows(), NATIONAL_KEY]
    contests = pl.DataFrame(keys, {"office": pl.String, "race": pl.String}, orient="row")
    return (
        _add_pollster_keys(polls)
        .drop("row", strict=False)
        .with_row_index("row")
        .join(contests.with_columns(contest_index=pl.int_range(pl.len())), on=["office", "race"])
        .filter(pl.col("dem") + pl.col("rep") > 0)
        .with_columns(pl.col("dem", "rep").cast(pl.Float64))
        .sort("known", "row")
    )
