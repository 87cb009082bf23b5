"""Notes on the counting rules and the third candidates that a chamber's headline depends on."""

import numpy as np
import polars as pl

from hustings.elections.geography import format_race_name
from hustings.errors import InputError, format_parameter
from hustings.forecasts.congress.chambers import ChamberLayout
from hustings.forecasts.simulation import Simulations
from hustings.formatting import format_list, format_probability

MIN_REPORTED_PROBABILITY = 0.02
"""A rule gets a note if an outcome that it affects has at least this probability."""

MAX_LISTED_RACE_COUNT = 8


def describe_pivotal_independents(simulations: Simulations) -> list[str]:
    """Report the probability that independents in neither caucus could give control to the other party."""
    dem_seats, rep_seats, independent_seats = simulations.seats
    winners = simulations.winners
    remaining_lead = np.abs(dem_seats - rep_seats) - independent_seats
    is_pivotal = (independent_seats > 0) & (
        (remaining_lead < 0) | ((remaining_lead == 0) & (winners != simulations.tie_winners))
    )
    if is_pivotal.mean() < MIN_REPORTED_PROBABILITY:
        return []
    dem_probability, rep_probability = (np.mean((winners == sign) & ~is_pivotal) for sign in (1, -1))
    return [
        "Control here means more seats than the other party. Independents who have joined neither caucus "
        f"hold the balance in {format_probability(float(is_pivotal.mean()))} of simulations. Whichever they "
        f"join, Democrats have control in {format_probability(float(dem_probability))} and Republicans in "
        f"{format_probability(float(rep_probability))}."
    ]


def describe_later_rounds(layout: ChamberLayout, summary_table: pl.DataFrame) -> list[str]:
    """Name the competitive races whose lead is not simply that of one candidate over another in one round."""
    races = layout.races.join(
        summary_table.select("race", "p_side"), on="race", maintain_order="left"
    ).filter(
        pl.col("p_side").is_between(MIN_REPORTED_PROBABILITY, 1 - MIN_REPORTED_PROBABILITY),
        (pl.col("rule") != "plurality") | pl.col("multi_candidate"),
    )
    if races.is_empty():
        return []
    names = format_list(map(format_race_name, races["race"]), MAX_LISTED_RACE_COUNT)
    return [
        f"A run-off or ranked choice may decide: {names}. There, the chance is that of finally winning the "
        "seat, and the lead adds up each party's candidates."
    ]


def validate_third_candidates(third_candidates: pl.DataFrame) -> None:
    """Raise InputError if a candidate outside a race's two sides leads its polls."""
    for row in third_candidates.filter(pl.col("percent") > pl.col("leader_percent")).head(1).to_dicts():
        raise InputError(
            f"{row['candidate']} leads the polls of {row['office']} race {row['race']}, with "
            f"{row['percent']:.0f}% against {row['leader_percent']:.0f}%, but is not one of its two sides. "
            f'In a file given as {format_parameter("races")}, write "{row["candidate"]} (I)" in the dem or '
            "the rep column, in place of the candidate who is third."
        )


def describe_third_candidates(third_candidates: pl.DataFrame) -> list[str]:
    """Name the strong candidates to whom the two-sided model gives no chance."""
    if third_candidates.is_empty():
        return []
    descriptions = [
        f"{format_race_name(row['race'])} ({row['candidate']} polls {row['percent']:.0f}%, and the leader "
        f"{row['leader_percent']:.0f}%)"
        for row in third_candidates.to_dicts()
    ]
    return [
        "A race is forecast between two sides, so these third candidates are given no chance, and the "
        f"favourite's chance may be too high: {format_list(descriptions, MAX_LISTED_RACE_COUNT)}."
    ]
