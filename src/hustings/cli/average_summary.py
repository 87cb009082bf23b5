"""`hustings average`: its terminal output."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

from hustings.cli.seats import print_outcome
from hustings.cli.terminal import format_largest_parts, print_message, print_table, print_warning
from hustings.formatting import format_count, format_list, format_population, format_probability

if TYPE_CHECKING:
    from hustings.forecasts.average.lead import LeadChange
    from hustings.forecasts.average.result import Average

_ESTIMATE_HEADER = ("", "Share", "80% range", "95% range")
_SHOWN_OUTLIER_COUNT = 3
_SHOWN_NAME_COUNT = 8

_MAX_OUTLIER_AGE = timedelta(days=365)
"""An outlier that ended longer before the newest poll cannot affect the headline, and gets no warning."""

_MAX_OCCASIONAL_AGE = timedelta(days=90)
"""An occasional name whose last poll ended longer before the newest poll is listed as no longer polled."""


def print_outliers(result: "Average") -> None:
    first_date = max(result.polls.fields["end_date"]) - _MAX_OUTLIER_AGE
    outliers = result.outliers.filter(result.outliers["date"] >= first_date)
    if outliers.height:
        figures = format_count(outliers.height, "recent figure")
        print_warning(f"{figures} differed greatly from earlier polls, and got almost no weight. The newest:")
    for day, pollster, name, share in outliers.tail(_SHOWN_OUTLIER_COUNT).rows():
        poll = f"the poll by {pollster}" if pollster else "the poll"
        print_warning(f"  {result.labels[name]} {share:g} in {poll} that ends on {day}")


def print_race_type_warning(result: "Average") -> None:
    """Warn if the polls alone were taken to be of parties, as those of an unmarked primary can be."""
    probability = result.candidate_race_probability
    if probability is not None and probability < 0.5 and result.seats is None and result.anchors.is_empty():
        print_warning(
            "Projected as a race between parties. If it is a primary, give "
            "--race-type primary: those polls miss by more."
        )


def print_average(result: "Average") -> None:
    if result.title:
        print_message(result.title)
    _print_latest(result)
    if result.lead_change:
        _print_lead_change(result.lead_change)
    _print_projection(result)
    if result.notes:
        print_message("\n" + "\n".join(result.notes))
    if result.outcome:
        print_outcome(result.outcome)


def _print_latest(result: "Average") -> None:
    poll_count = format_count(len(result.polls), "poll")
    print_message(f"Average of {poll_count} as of {result.as_of}{format_population(result.population)}")
    print_table(_ESTIMATE_HEADER, [_format_estimate(result, row) for row in result.latest.to_dicts()])
    if lead := result.lead_summary:
        day = "" if lead.latest["date"] == result.as_of else f", on {lead.latest['date']}"
        first, second = (result.labels[name] for name in (lead.first, lead.second))
        label = f"Net ({first} less {second})" if lead.is_net else f"{first} over {second}"
        print_message(
            "{label}{day}: {mean:+.1f} (80% range {lower_80:+.1f} to {upper_80:+.1f}; "
            "95% range {lower_95:+.1f} to {upper_95:+.1f})".format(label=label, day=day, **lead.latest)
        )
    print_message("These ranges leave out the error that all polls share, which no average can remove.")
    _print_unranked_names(result)


def _print_unranked_names(result: "Average") -> None:
    first_date = max(result.polls.fields["end_date"]) - _MAX_OCCASIONAL_AGE
    occasional = result.occasional.filter(result.occasional["last_date"] >= first_date)
    if occasional.height:
        entries = [
            f"{result.labels[name]} ({_format_share(mean)} in {format_count(poll_count, 'poll')})"
            for name, mean, poll_count in occasional["name", "mean", "polls"].rows()
        ]
        listing = format_list(entries, _SHOWN_NAME_COUNT, None)
        print_message(f"Not ranked, as asked rarely or in place of another name: {listing}")
    listed_names = {*result.latest["name"], *occasional["name"]}
    names = dict.fromkeys([*result.names, *result.occasional["name"]])
    if former_names := [result.labels[name] for name in names if name not in listed_names]:
        print_message(f"No longer polled: {', '.join(former_names)}")


def _print_lead_change(change: "LeadChange") -> None:
    print_message(
        f"\nThe lead went from {change.before:+.2f} on {change.since} to {change.after:+.2f} "
        f"({change.after - change.before:+.2f}), with "
        f"{format_count(change.contributions.height, 'new poll')}."
    )
    if change.contributions.height:
        print_table(
            ("What moved it", "Points"), format_largest_parts(change.contributions["source", "change"].rows())
        )


def _print_projection(result: "Average") -> None:
    if result.election_day is None:
        return
    if result.model == "default":
        description = f"result on {result.election_date}, including the error that all polls share"
    else:
        description = f"polls on {result.election_date}, with no undecided allotted and no shared poll error"
    print_message(f"\nProjected {description}")
    header = [*_ESTIMATE_HEADER, result.first_place_label]
    if result.threshold is not None:
        header.append(f"Reaches {result.threshold:g}%")
    if result.actual:
        header.append("Actual")
    rows = []
    for estimate in result.election_day.to_dicts():
        row = [*_format_estimate(result, estimate), format_probability(estimate["p_first"])]
        if result.threshold is not None:
            row.append(format_probability(estimate["p_threshold"]))
        if result.actual:
            actual_share = result.actual.get(estimate["name"])
            row.append("" if actual_share is None else _format_share(actual_share))
        rows.append(row)
    print_table(header, rows)


def _format_estimate(result: "Average", estimate: dict[str, Any]) -> list[str]:
    ranges = [
        f"{_format_share(estimate[f'lower_{level}'])} to {_format_share(estimate[f'upper_{level}'])}"
        for level in (80, 95)
    ]
    return [result.labels[estimate["name"]], _format_share(estimate["mean"]), *ranges]


def _format_share(share: float) -> str:
    return f"{share:.2f}" if abs(share) < 0.1 else f"{share:.1f}"
