"""The terminal summary of a presidential forecast."""

from typing import TYPE_CHECKING

from hustings.cli.berman import print_details
from hustings.cli.terminal import print_message, print_table
from hustings.elections.geography import GEOGRAPHY_NAMES
from hustings.formatting import format_count, format_lead, format_probability

if TYPE_CHECKING:
    from hustings.forecasts.president.result import Forecast

MAX_STATE_ROWS = 12


def print_presidential_summary(result: "Forecast") -> None:
    from hustings.archive import CYCLES

    print_message(
        f"{result.year} presidential forecast as of {result.as_of} "
        f"({result.model} model, {format_count(len(result.polls), 'poll')})"
    )
    if result.given:
        conditions = ", ".join(
            f"{result.dem if is_dem_win else result.rep} wins {GEOGRAPHY_NAMES[code]}"
            for code, is_dem_win in result.given.items()
        )
        print_message(f"If {conditions} ({format_count(len(result.draws), 'simulation')})")
    print_message()
    _print_candidates(result)
    _print_tipping_states(result)
    if result.berman:
        print_details(result.berman, result.dem, result.rep, bool(result.given))
    for note in result.notes:
        print_message(f"\n{note}")
    if result.year > max(CYCLES) and result.missing_inputs:
        print_message("`hustings train --help` says how to supply what the fundamentals lack.")


def _print_candidates(result: "Forecast") -> None:
    college = result.electoral_college
    national = result.national
    elector_count = int(result.contests.seats.sum())
    electors = round(college.dem_votes_mean)
    lower = college.dem_votes_lower_80
    upper = college.dem_votes_upper_80
    share = round(national.mean, 1)
    dem_row = (
        result.dem,
        format_probability(college.p_dem),
        f"{electors} ({lower}-{upper})",
        f"{share}% ({national.lower_80:.1f}-{national.upper_80:.1f})",
    )
    rep_row = (
        result.rep,
        format_probability(college.p_rep),
        f"{elector_count - electors} ({elector_count - upper}-{elector_count - lower})",
        f"{100 - share:.1f}% ({100 - national.upper_80:.1f}-{100 - national.lower_80:.1f})",
    )
    print_table(("", "Chance", "Electors (80% range)", "Two-party vote (80% range)"), [dem_row, rep_row])
    print_message(
        f"\nA 269-269 tie: {format_probability(college.p_tie)}. "
        f"The popular vote's winner loses: {format_probability(college.p_split)}.\n"
    )


def _print_tipping_states(result: "Forecast") -> None:
    states = result.states.sort("p_tipping", descending=True, maintain_order=True).head(MAX_STATE_ROWS)
    rows = [
        (
            GEOGRAPHY_NAMES[state["state"]],
            str(state["electoral_votes"]),
            format_lead(state["mean"], result.dem, result.rep),
            format_probability(state["p_dem"]),
            format_probability(state["p_tipping"]),
        )
        for state in states.to_dicts()
    ]
    print_table(("Likeliest to decide it", "Electors", "Lead", f"{result.dem} wins", "Tipping point"), rows)
