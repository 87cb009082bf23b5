"""The terminal summary of a forecast of the Senate, the House, the governors or all offices."""

from typing import TYPE_CHECKING, Any

from hustings.cli.terminal import print_message, print_table
from hustings.elections.geography import format_race_name
from hustings.formatting import OFFICE_LABELS, OFFICE_TITLES, format_count, format_lead, format_probability

if TYPE_CHECKING:
    from hustings.forecasts.congress.combined import CombinedForecast
    from hustings.forecasts.congress.result import CongressForecast

MAX_RACE_ROWS = 12
_PARTY_NAMES = {"D": "Democrats", "R": "Republicans"}


def print_congress_summary(result: "CongressForecast") -> None:
    print_message(
        f"{result.year} {OFFICE_LABELS[result.office]} forecast as of {result.as_of} "
        f"({result.model} model, {format_count(len(result.polls.polls), 'poll')} of all offices)"
    )
    _print_conditions(result, len(result.draws))
    _print_chamber(result)
    _print_closest_races(result)
    _print_notes(result.notes)


def print_combined_summary(result: "CombinedForecast") -> None:
    print_message(f"{result.year} forecast of all offices as of {result.as_of}")
    _print_conditions(result, len(result.simulations))
    rows = [
        (
            OFFICE_TITLES[office],
            *map(format_probability, forecast.draws.compute_control_probabilities()),
            "{:.0f} ({}-{})".format(forecast.draws.seats[0].mean(), *forecast.draws.compute_seat_bounds()),
        )
        for office, forecast in result.offices.items()
    ]
    print_table(("", "Democrats", "Republicans", "Democratic electors or seats (80% range)"), rows)
    print_message("\nFor governors, the chance is that of winning more of this year's races.\n")
    outcomes = result.outcomes.drop(() if "president" in result.offices else "president")
    header = [office.capitalize() for office in outcomes.columns[:-1]]
    outcome_rows = [
        (*(_PARTY_NAMES[party] for party in parties), format_probability(probability))
        for *parties, probability in outcomes.rows()
    ]
    print_table((*header, "Chance"), outcome_rows, text_columns=len(header))
    _print_notes(result.notes)


def _print_conditions(result: "CongressForecast | CombinedForecast", simulation_count: int) -> None:
    from hustings.forecasts.conditions import describe_conditions

    if conditions := describe_conditions(result.conditions):
        print_message(f"If {conditions} ({format_count(simulation_count, 'simulation')})")
    print_message()


def _print_chamber(result: "CongressForecast") -> None:
    import numpy as np

    chamber = result.chamber
    rep_lower, rep_upper = np.quantile(result.draws.seats[1], [0.1, 0.9], method="nearest")
    rows = [
        (
            "Democrats",
            format_probability(chamber.p_dem),
            f"{chamber.dem_seats_mean:.0f} ({chamber.dem_seats_lower_80}-{chamber.dem_seats_upper_80})",
        ),
        (
            "Republicans",
            format_probability(chamber.p_rep),
            f"{chamber.rep_seats_mean:.0f} ({rep_lower}-{rep_upper})",
        ),
    ]
    is_governor = result.office == "governor"
    print_table(("", "Wins more races" if is_governor else "Control", "Seats (80% range)"), rows)
    details = []
    if result.office == "senate":
        details.append(
            f"Not up: {chamber.dem_seats_not_up} Democratic and {chamber.rep_seats_not_up} Republican seats. "
            f"A tie, which the vice-president breaks: {format_probability(chamber.p_tie)}."
        )
    elif is_governor:
        details.append(f"Equal numbers of the {chamber.seats} races: {format_probability(chamber.p_tie)}.")
    details.append(f"National House vote: {format_lead(result.national.mean, 'D', 'R')}.")
    print_message(f"\n{' '.join(details)}\n")


def _print_closest_races(result: "CongressForecast") -> None:
    races = result.races.drop_nulls("p_side")
    closest = races.sort((races["p_side"] - 0.5).abs(), maintain_order=True).head(MAX_RACE_ROWS)
    rows = [_format_race(race) for race in closest.sort("side_mean", descending=True).to_dicts()]
    print_table(("Closest races", "Matchup", "Lead", "Chance", "Tipping point"), rows, text_columns=2)


def _format_race(race: dict[str, Any]) -> tuple[str, ...]:
    """Format a row, with the lead and the probability of whoever is ahead."""
    marks = [race[f"{side}_party"][0].upper() for side in ("dem", "rep")]
    names = [
        f"{race[side]} ({mark})" if race[side] else mark
        for side, mark in zip(("dem", "rep"), marks, strict=True)
    ]
    p_side = race["p_side"]
    return (
        format_race_name(race["race"]),
        " v ".join(names),
        format_lead(race["side_mean"], *marks),
        f"{marks[p_side < 0.5]} {format_probability(max(p_side, 1 - p_side))}",
        format_probability(race["p_tipping"]),
    )


def _print_notes(notes: tuple[str, ...]) -> None:
    for note in notes:
        print_message(f"\n{note}")
