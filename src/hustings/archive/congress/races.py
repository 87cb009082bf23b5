"""The races of each election, as they were known before and after the primaries."""

from datetime import timedelta

import polars as pl

from hustings.archive.congress.facts import APPOINTED_INCUMBENTS, TWO_TERM_STATES
from hustings.archive.congress.incumbents import SIDE_SIGNS, find_last_winners
from hustings.archive.congress.leans import add_leans, load_district_shares
from hustings.archive.congress.results import add_previous_wins, get_voting_rule, load_ballots
from hustings.archive.congress.schema import RACE_KEY, RACE_SCHEMA, conform_to_schema
from hustings.archive.congress.seats import load_senate_seats, validate_race_year
from hustings.archive.files import cache_in_archive
from hustings.elections.calendar import get_election_day

LAST_RESULT_YEAR = 2024


@cache_in_archive
def load_races(year: int) -> pl.DataFrame:
    """The Senate, House and governor races of `year` in `RACE_SCHEMA`, with up to two rows a race.

    The first row presumes that a Democrat faces a Republican and that the holder of the seat stands. For past
    years a second row, known from September, is the ballot. `get_races_as_of` picks one of them.
    """
    validate_race_year(year)
    tables = [_presume_races(year), load_ballots().filter("on_cycle", year=year)]
    return pl.concat(conform_to_schema(table, RACE_SCHEMA) for table in tables).sort(*RACE_KEY, "known")


def get_race_notes(year: int, office: str) -> tuple[str, ...]:
    """Return the limits of the bundled races of `year` and `office`, as sentences for a forecast's notes."""
    notes = []
    if office == "senate" and year == 2028:
        notes.append(
            "The party of each Senate seat elected in 2026 rests on uncertified counts of November 2026, "
            "and no special election is listed. A races file can correct both."
        )
    if office == "house" and year >= 2026:
        notes.append("The leans of Missouri's districts are estimates. A races file can replace them.")
    if office == "house" and year == 2028:
        notes.append("District lines may change before 2028, and no House incumbent is assumed.")
    elif year > LAST_RESULT_YEAR:
        notes.append(
            "Nominees follow the matchups being polled. An unpolled race is presumed to be a Democrat "
            "against a Republican, with its last winner standing."
        )
    return tuple(notes)


def _list_races(year: int) -> pl.DataFrame:
    """Return `RACE_KEY`, `state`, `special`, `seat_class` and, for the Senate, `holder_party`."""
    senate = load_senate_seats(year).drop_nulls("race").rename({"caucus": "holder_party"})
    house = load_district_shares().filter(year=min(year, 2026)).select("state", "race")
    last_regular_year = year if year <= LAST_RESULT_YEAR else year - 4
    governors = load_ballots().filter(office="governor", year=last_regular_year).select("state", "race")
    tables = {"senate": senate, "house": house, "governor": governors}
    return pl.concat(
        (table.with_columns(office=pl.lit(office)) for office, table in tables.items()), how="diagonal"
    ).with_columns(year=pl.lit(year, pl.Int64), special=pl.col("race").str.ends_with("-S"))


def _presume_races(year: int) -> pl.DataFrame:
    """The races as known before their primaries, from earlier elections only."""
    races = add_leans(_list_races(year))
    last_winners = find_last_winners(races)
    if year == 2028:  # these seats were last filled in 2026
        last_winners = last_winners.remove(pl.col("race").is_in(["FL", "OH"]), office="senate")
    appointed = APPOINTED_INCUMBENTS.filter(year=year).with_columns(party="side", caucus="side")
    holders = pl.concat([last_winners.join(appointed, on=RACE_KEY, how="anti"), appointed], how="diagonal")

    sign = pl.col("side").replace_strict(SIDE_SIGNS, default=None, return_dtype=pl.Int8)
    is_term_limited = (
        (pl.col("office") == "governor") & pl.col("state").is_in(TWO_TERM_STATES) & pl.col("reelected")
    )
    is_vacated = pl.col("special") & pl.col("previous_year").is_not_null()
    # A census renumbers districts. After other redraws, a holder stays if it leans their way.
    is_displaced = pl.col("redrawn") & ((year % 10 == 2) | (sign * pl.col("lean") < 0))
    status = (
        pl.when(is_term_limited | is_vacated)
        .then(pl.lit("open"))
        .when(sign.is_null() | is_displaced)
        .then(pl.lit("unknown"))
        .otherwise(pl.lit("presumed"))
    )
    is_presumed = pl.col("incumbent_status") == "presumed"
    side_columns = [
        pl.when(is_presumed, side=side).then(column).otherwise(pl.lit(side)).alias(f"{side}_{column}")
        for side in SIDE_SIGNS
        for column in ("party", "caucus")
    ]
    races = (
        races.join(holders, on=RACE_KEY, how="left")
        .with_columns(incumbent_status=status)
        .with_columns(
            *side_columns,
            pl.when(is_presumed).then(pl.col("previous_year", "previous_race")),
            incumbent=pl.when(is_presumed).then("name"),
            incumbent_side=pl.when(is_presumed).then(sign).otherwise(0),
            holder_party=pl.coalesce("holder_party", pl.when(~pl.col("redrawn")).then("caucus")),
            known=get_election_day(year - 2) + timedelta(days=1),
            nominated=False,
            multi_candidate=False,
            rule=get_voting_rule(),
        )
    )
    return add_previous_wins(races, load_ballots())
