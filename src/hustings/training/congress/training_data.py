"""Everything that training reads from the archive, cut off before the election."""

from dataclasses import dataclass

import polars as pl

from hustings import archive
from hustings.elections.calendar import get_election_day
from hustings.elections.geography import NATION, STATES, UNITS
from hustings.forecasts.races import select_race_polls
from hustings.models.congress.factors import StateTraits
from hustings.training.president.other_races import compute_final_share
from hustings.training.president.training_data import build_geography

FIRST_YEAR = 1998
"""The first election with House and governor results, and with polls."""

MIN_DISTRICT_COUNT = 200
"""The districts with a known lean that an election needs for its national vote to be adjusted."""


@dataclass(frozen=True, kw_only=True)
class CongressTrainingData:
    """No table holds a result of `year` or later. `races` and `approval` are dated."""

    year: int
    results: pl.DataFrame  # `archive.load_race_results`, with `national_share`
    national_shares: dict[int, float]  # the Democratic share of the national House vote, by year
    polls: dict[int, pl.DataFrame]  # by year, as `RacePolls.polls` on election day
    presidential_errors: pl.DataFrame  # `year`, `state` and `error` of the final presidential polls
    president_parties: dict[int, int]  # by year through `year`: +1 Democratic, -1 Republican
    approval: pl.DataFrame
    states: dict[str, StateTraits]
    races: pl.DataFrame
    senate_seats: pl.DataFrame


def load_training_data(year: int) -> CongressTrainingData:
    """Read the archive for the election of `year`."""
    results = archive.load_race_results().filter(pl.col("year").is_between(FIRST_YEAR, year - 1))
    national_shares = compute_national_shares(
        results, archive.load_national_house_votes().filter(pl.col("year") < year)
    )
    incumbent_parties = dict(archive.elections().select("year", "incumbent_party").iter_rows())
    # A midterm's president is the incumbent of the next presidential election.
    president_parties = {cycle: incumbent_parties[cycle + cycle % 4] for cycle in [*national_shares, year]}
    return CongressTrainingData(
        year=year,
        results=results.with_columns(national_share=pl.col("year").replace_strict(national_shares)),
        national_shares=national_shares,
        polls={cycle: _load_cycle_polls(cycle) for cycle in results["year"].unique().sort()},
        presidential_errors=_load_presidential_errors(year),
        president_parties=president_parties,
        approval=archive.approval().filter(pl.col("known") <= get_election_day(year)),
        states=_load_state_traits(year),
        races=archive.load_races(year),
        senate_seats=archive.load_senate_seats(year),
    )


def compute_national_shares(results: pl.DataFrame, house_votes: pl.DataFrame) -> dict[int, float]:
    """Compute each year's national House vote, as if every seat were contested where leans are known.

    That is the mean over contested districts of the share less the lean. Other years use the plain vote.
    """
    dem_votes = pl.col("dem_votes")
    plain = house_votes.select("year", share=100 * dem_votes / (dem_votes + pl.col("rep_votes")))
    adjusted = (
        results.filter(office="house")
        .select("year", share=pl.col("side_share") - pl.col("lean"))
        .drop_nulls()
        .filter(pl.len().over("year") >= MIN_DISTRICT_COUNT)
        .group_by("year")
        .mean()
    )
    return dict(sorted((dict(plain.iter_rows()) | dict(adjusted.iter_rows())).items()))


@archive.cache_in_archive
def _load_cycle_polls(year: int) -> pl.DataFrame:
    races = archive.load_race_results().filter(year=year)
    return select_race_polls(archive.load_race_questions(year), races, as_of=get_election_day(year)).polls


def _load_presidential_errors(year: int) -> pl.DataFrame:
    return (
        archive.final_polls()
        .filter(pl.col("year") < year, office="president", party_1="dem", party_2="rep")
        .filter(pl.col("partisan").is_null(), pl.col("state").is_in([*STATES, NATION]))
        .group_by("year", "state")
        .agg(error=(compute_final_share("poll") - compute_final_share("actual")).mean())
        .sort("year", "state")
    )


def _load_state_traits(year: int) -> dict[str, StateTraits]:
    """Take the presidential model's regions and positions. A state with districts takes its first's."""
    units = build_geography(year + year % 4).units
    traits = {code[:2]: StateTraits(units[code].region, units[code].position) for code in reversed(UNITS)}
    return {state: traits[state] for state in sorted(STATES) if state != "DC"}
