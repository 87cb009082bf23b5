"""`hustings explain`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from hustings.cli.forecast_options import AssumptionOptions, ForecastOptions, to_keywords
from hustings.cli.reading import DatedFileOptions, print_receipt
from hustings.cli.terminal import format_largest_parts, print_json, print_message, print_table, print_warning
from hustings.elections.geography import NATION, format_race_name
from hustings.formatting import OFFICE_LABELS, format_probability

if TYPE_CHECKING:
    from hustings.forecasts.explanation import Explanation


def explain(
    year: Annotated[int, Parameter(name="YEAR")],
    /,
    *,
    since: Annotated[str, Parameter(metavar="DATE")],
    state: Annotated[str, Parameter(metavar="XX")] = NATION,
    options: ForecastOptions | None = None,
    json: bool = False,
    assumption_options: AssumptionOptions | None = None,
    file_options: DatedFileOptions | None = None,
) -> None:
    """Say why the forecast moved: each new poll, new fundamentals and the passing of time.

    Args:
        year: An election year, 2008 to 2028.
        since: The date to compare with (YYYY-MM-DD).
        state: A state, district or race, such as PA, PA-7 or senate:OH; by default the nation.
        json: Print one JSON document with every contribution, instead of a summary of the largest.
    """
    import hustings

    keywords = to_keywords(options, assumption_options, file_options)
    explanation = hustings.explain(year, since=since, state=state, **keywords)
    if explanation.polls.receipt.height:
        print_receipt(explanation.polls)
    if json:
        for note in explanation.notes:
            print_warning(note)
        print_json(explanation.to_dict())
    else:
        _print_explanation(explanation)


def _print_explanation(explanation: "Explanation") -> None:
    office = (
        "house" if explanation.state == NATION and explanation.office != "president" else explanation.office
    )
    name = format_race_name(explanation.state) + (
        "" if office == "president" else f" ({OFFICE_LABELS[office]})"
    )
    print_message(
        f"{name}: {explanation.dem}'s two-party share went from {explanation.before:.2f} on "
        f"{explanation.since} to {explanation.after:.2f} on {explanation.as_of} "
        f"({explanation.after - explanation.before:+.2f}).\n"
        f"The chance of winning {'the popular vote' if explanation.state == NATION else 'there'} went from "
        f"{format_probability(explanation.p_dem_before)} to {format_probability(explanation.p_dem_after)}.\n"
    )
    contributions = explanation.contributions.select("source", "change").rows()
    print_table(("What moved it", "Points"), format_largest_parts(contributions))
    if len(explanation.pulls):
        print_message(
            f"\nThe fundamentals alone give {explanation.fundamentals:.2f}. The rest is the pollsters' "
            "pull.\n"
        )
        pulls = [
            (f"{pollster} ({poll_count:,})", pull) for pollster, poll_count, pull in explanation.pulls.rows()
        ]
        print_table(("Pollster (polls)", "Points"), format_largest_parts(pulls))
    for note in explanation.notes:
        print_message(f"\n{note}")
