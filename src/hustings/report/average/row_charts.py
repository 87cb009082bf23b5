"""An average's charts of rows: the projection, the polls that moved the lead, and the house effects."""

import polars as pl

from hustings.forecasts.average.lead import Lead, LeadChange
from hustings.formatting import format_count, format_probability
from hustings.report import style
from hustings.report.average.heading import format_nearby_date, format_net
from hustings.report.average.view import AverageView
from hustings.report.chart import Chart
from hustings.report.draw.rows import Mark, Panel, Rows
from hustings.report.draw.scales import format_date
from hustings.report.draw.text import shorten

_MAX_PROJECTED_NAMES = 20
_MAX_MOVERS = 10
_MAX_POLLSTERS = 15
_MAX_HOUSE_EFFECT_NAMES = 6


def build_projection_chart(view: AverageView, projection: pl.DataFrame) -> Chart:
    average = view.average
    rows = projection.filter(pl.col("name").is_in(view.candidates)).head(_MAX_PROJECTED_NAMES).to_dicts()
    marks = {}
    for index, row in enumerate(rows):
        tooltip_lines = [
            f"80% range: {row['lower_80']:.1f} to {row['upper_80']:.1f}%",
            f"{view.first_place_label}: {format_probability(row['p_first'])}",
        ]
        if average.threshold is not None:
            tooltip_lines.append(f"Reaches {average.threshold:g}%: {format_probability(row['p_threshold'])}")
        marks[index] = Mark(
            row["mean"],
            view.colors[row["name"]],
            f"{row['mean']:.1f}%",
            interval=(row["lower_80"], row["upper_80"]),
            tooltip="\n".join(tooltip_lines),
        )
    if average.model == "default":
        quantity = "result"
        note = "Allowing for undecided voters, for drift and for the error that all polls share."
    else:
        quantity = "polls"
        note = "This model allots no undecided voters, and leaves out the error that all polls share."
    labels = [view.labels[row["name"]] for row in rows]
    return Chart(
        f"The projected {quantity} on {format_date(average.election_date or average.as_of)}",
        f"{note} Bars hold 80% of outcomes.",
        Rows(labels, [Panel(marks, limits=())], "{:g}%".format, value_name="share"),
    )


def explain_projection(view: AverageView) -> str:
    """Say why the projection differs from the average, by its largest difference; "" if it does not."""
    average = view.average
    if average.election_day is None or average.model != "default":
        return ""
    pairs = [
        (name, round(view.current_shares[name], 1), round(mean, 1))
        for name, mean in average.election_day["name", "mean"].rows()
        if name in view.current_candidates
    ]
    name, current, projected = max(pairs, key=lambda pair: abs(pair[2] - pair[1]), default=("", 0, 0))
    if current == projected:
        return ""
    return (
        f"Why {view.format_name(name)} has {projected:.1f}% here and {current:.1f}% in the average: the "
        "average "
        "and its trend estimate what the polls show, and the projection estimates votes. It allots the "
        "undecided, and corrects for how results have differed from the polls in past elections, for example "
        "by giving more weight to the latest movement."
        + (" It also takes out the assumed poll bias." if average.assumptions.poll_bias else "")
    )


def build_movers_chart(view: AverageView, lead: Lead, change: LeadChange) -> Chart:
    as_of = view.average.as_of
    first = shorten(view.labels[lead.first])
    second = shorten(view.labels[lead.second])
    polls = change.contributions
    parts = [
        (
            f"{shorten(poll['pollster'] or 'Unnamed pollster', 30)}, "
            + format_date(poll["end_date"], year=False),
            poll["change"],
            "".join(
                f"{label} {poll[column]:.3g}\n"
                for label, column in ((first, "first"), (second, "second"))
                if poll[column] is not None
            ),
        )
        for poll in polls.head(_MAX_MOVERS).to_dicts()
    ]
    if len(remainder := polls["change"][_MAX_MOVERS:]):
        parts.append((format_count(len(remainder), "other poll"), float(remainder.sum()), ""))
    parts.append(("In all", change.after - change.before, ""))
    marks = {
        index: Mark(
            points,
            view.colors[lead.first if points > 0 else lead.second],
            style.format_signed(points, 2),
            tooltip=f"{shares}{abs(points):.2f} points towards {first if points > 0 else second}",
        )
        for index, (_, points, shares) in enumerate(parts)
    }
    quantity = f"net {view.measure_noun}" if view.net_rating else f"the lead of {first} over {second}"
    since = format_nearby_date(change.since, as_of)
    smoothed = [format_net(mean) for mean in lead.trend.filter(date=change.since)["mean"]]
    hindsight = (
        f" ({smoothed[0]} with hindsight)" if smoothed and smoothed[0] != format_net(change.before) else ""
    )
    return Chart(
        f"What moved {quantity} since {since}",
        f"{'There were no new polls. ' * polls.is_empty()}It was {format_net(change.before)} on {since}, "
        "from "
        f"the polls known then{hindsight}, and is now {format_net(change.after)}. Each bar is the change, in "
        "points, that a poll made when it was published.",
        Rows(
            [label for label, _, _ in parts],
            [Panel(marks, limits=(-0.02, 0.02))],
            None,
            has_bars=True,
            highlighted_rows=[len(parts) - 1],
            value_name="change",
        ),
    )


def select_house_effects(view: AverageView) -> pl.DataFrame:
    names = view.current_candidates[:_MAX_HOUSE_EFFECT_NAMES]
    return view.average.house_effects.filter(pl.col("name").is_in(names))


def build_house_effects_chart(view: AverageView) -> Chart:
    effects = select_house_effects(view)
    pollsters = effects.group_by("pollster", maintain_order=True).agg(pl.max("polls"), pl.first("mean"))
    shown = pollsters.sort("polls", descending=True, maintain_order=True).head(_MAX_POLLSTERS)
    shown = shown.sort("mean", descending=True, maintain_order=True).with_row_index("row")
    effects = effects.join(shown["pollster", "row"], on="pollster", maintain_order="left")
    limit = max(effects["upper_80"].to_numpy().max(), -effects["lower_80"].to_numpy().min())
    panels = []
    for (name,), table in effects.group_by("name", maintain_order=True):
        label = view.labels[name]
        marks = {
            row: Mark(
                mean,
                view.colors[name],
                interval=(lower, upper),
                tooltip=f"{shorten(label)} {style.format_signed(mean)}",
            )
            for row, mean, lower, upper in table["row", "mean", "lower_80", "upper_80"].rows()
        }
        panels.append(Panel(marks, label, (-limit, limit)))
    is_truncated = len(pollsters) > _MAX_POLLSTERS
    selection = (
        f"The {_MAX_POLLSTERS} busiest of {len(pollsters):,} pollsters" if is_truncated else "Each pollster"
    )
    return Chart(
        "How the pollsters lean",
        f"{selection}, with the number of polls. A dot is how many points higher or lower it runs than the "
        "others, which the average takes out. Bars are 80% ranges.",
        Rows(
            [style.format_pollster(*row) for row in shown["pollster", "polls"].rows()],
            panels,
            style.format_signed_tick,
        ),
    )
