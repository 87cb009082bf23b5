"""The charts and the page section of an average's seats or run-off. `templates/seats.html` lays them out."""

import base64
import zlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from hustings.forecasts.seats.result import OutcomeForecast, RunoffForecast, SeatForecast
from hustings.formatting import format_probability
from hustings.report import style
from hustings.report.chart import Chart
from hustings.report.draw.colors import compute_color_distance, mix_colors
from hustings.report.draw.rows import Mark, Panel, Rows
from hustings.report.draw.text import shorten
from hustings.report.seats_chamber import Bloc, Chamber

Colors = Mapping[str, str]

MAX_EMBEDDED_SIMULATIONS = 40_000
_MAX_CHARTED_PARTIES = 20
_MAX_BUILDER_PARTIES = 40
_MAX_CHARTED_PAIRS = 8
_MIN_PROBABILITY = 0.005


def build_outcome_charts(outcome: OutcomeForecast, colors: Colors) -> dict[str, Callable[[], Chart]]:
    """Return the chart factories by name."""
    if isinstance(outcome, RunoffForecast):
        charts: dict[str, Callable[[], Chart]] = {"runoff": partial(_build_runoff_chart, outcome, colors)}
        if outcome.pairs.height:
            charts["pairs"] = partial(_build_pairs_chart, outcome, colors)
        return charts
    colors = _complete_colors(outcome, colors)
    charts = {
        "chamber": partial(_build_chamber_chart, outcome, colors),
        "seats": partial(_build_ranges_chart, outcome, colors),
    }
    if _select_near_threshold(outcome).height:
        charts["thresholds"] = partial(_build_thresholds_chart, outcome, colors)
    return charts


def format_outcome_headline(outcome: OutcomeForecast) -> str:
    """Return one or two sentences for the top of the page."""
    if isinstance(outcome, RunoffForecast):
        if outcome.pairs.filter(polls=0)["probability"].sum() > 0.5:
            name, probability = outcome.runoff.sort("p_qualifies").select("name", "p_qualifies").row(-1)
            return (
                f"The chance of {shorten(name)} reaching the run-off is {format_probability(probability)}. "
                "Who would win it is largely unknown: there are no second-round polls of the likeliest pairs."
            )
        name, probability = outcome.runoff.select("name", "p_wins").row(0)
        return f"The chance of {shorten(name)} winning the election is {format_probability(probability)}."
    leader = outcome.seats.sort("p_largest", descending=True, maintain_order=True).row(0, named=True)
    return (
        f"The chance of {shorten(leader['name'])} winning the most seats is "
        f"{format_probability(leader['p_largest'])}, and of a majority on its own "
        f"{format_probability(leader['p_majority'])}."
    )


def build_outcome_context(outcome: OutcomeForecast, colors: Colors) -> dict[str, Any]:
    """Return the value that `seats.html` expects under the name `outcome`."""
    if isinstance(outcome, RunoffForecast):
        return {"kind": "runoff", "forecast": outcome, "pairs": _select_pairs(outcome).to_dicts()}
    colors = _complete_colors(outcome, colors)
    rows = [
        row | {"color": _get_color(colors, row["name"])} for row in outcome.select_contenders().to_dicts()
    ]
    winning_rows = [row for row in rows if row["p_seats"]]
    builder_rows = winning_rows[:_MAX_BUILDER_PARTIES]
    shown_names = [row["name"] for row in rows]
    return {
        "kind": "seats",
        "forecast": outcome,
        "parties": rows,
        "builder_parties": builder_rows,
        "omitted_party_count": len(winning_rows) - len(builder_rows),
        "builder": _encode_draws(outcome, [row["name"] for row in builder_rows]),
        "matches": outcome.matches.filter(pl.col("name").is_in(shown_names)).to_dicts(),
    }


def _encode_draws(forecast: SeatForecast, names: list[str]) -> dict[str, Any]:
    """Pack the seats of `names`, then the chamber's size, as deflated planes of low and of high bytes."""
    draws = forecast.draws.head(MAX_EMBEDDED_SIMULATIONS)
    seats = np.stack(
        [column.to_numpy() for column in (*map(draws.get_column, names), draws.sum_horizontal())]
    )
    planes = np.stack([seats % 256, seats // 256]).astype(np.uint8)
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)  # the draws do not repeat, so skip the search
    packed = compressor.compress(planes.tobytes()) + compressor.flush()
    initial = forecast.coalitions[0, "parties"].to_list() if not forecast.is_arithmetic else []
    return {
        "names": names,
        "initial": initial,
        "simulationCount": draws.height,
        "seats": base64.b64encode(packed).decode(),
    }


def _complete_colors(forecast: SeatForecast, colors: Colors) -> Colors:
    """Give each charted party that is grey in `colors` the shade that is farthest from those in use."""
    names = forecast.select_contenders()["name"].head(_MAX_CHARTED_PARTIES).to_list()
    completed = {name: color for name, color in colors.items() if color != style.NEUTRAL}
    shades = [
        mix_colors(color, background, strength)
        for color in style.SERIES_COLORS
        if color not in (style.NEUTRAL, style.BLACK)
        for background, strength in (("#ffffff", 1.0), ("#ffffff", 0.55), ("#000000", 0.6))
    ]
    for name in names:
        if name not in completed:
            used = [style.NEUTRAL, *(completed[other] for other in names if other in completed)]
            distances = [min(compute_color_distance(shade, color) for color in used) for shade in shades]
            completed[name] = shades[int(np.argmax(distances))]
    return completed


def _get_color(colors: Colors, name: str) -> str:
    return colors.get(name, style.NEUTRAL)


def _build_chamber_chart(forecast: SeatForecast, colors: Colors) -> Chart:
    winners = [(name, seats) for name, seats in forecast.find_typical_seats().items() if seats]
    blocs = [Bloc(name, seats, _get_color(colors, name)) for name, seats in winners[:_MAX_CHARTED_PARTIES]]
    if remaining := winners[_MAX_CHARTED_PARTIES:]:
        blocs.append(Bloc(f"{len(remaining)} more", sum(seats for _, seats in remaining), style.NEUTRAL))
    return Chart(
        "A typical chamber",
        "The one simulation that is closest to the parties’ medians, which need not add up to a chamber. "
        "Parties are in order of size, not from left to right.",
        Chamber(blocs),
        table=pl.DataFrame([(bloc.name, bloc.seats) for bloc in blocs], ["name", "seats"], orient="row"),
    )


def _build_ranges_chart(forecast: SeatForecast, colors: Colors) -> Chart:
    rows = forecast.select_contenders().head(_MAX_CHARTED_PARTIES).to_dicts()
    marks = {
        index: Mark(
            row["median"],
            _get_color(colors, row["name"]),
            str(row["median"]),
            (row["lower_80"], row["upper_80"]),
            f"80% range: {row['lower_80']} to {row['upper_80']} seats\n"
            f"Most seats: {format_probability(row['p_largest'])}",
        )
        for index, row in enumerate(rows)
    }
    return Chart(
        "Seats for each party",
        f"Dots are medians and bars hold 80% of outcomes. A majority is {forecast.majority:,} seats.",
        Rows([row["name"] for row in rows], [Panel(marks)]),
    )


def _select_near_threshold(forecast: SeatForecast) -> pl.DataFrame:
    near = forecast.seats.filter(pl.col("p_threshold").is_between(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY))
    return near.sort("p_threshold", descending=True, maintain_order=True).head(_MAX_CHARTED_PARTIES)


def _build_probability_panel(rows: list[tuple[float, str, str]], title: str = "") -> Panel:
    """Build bars from 0 to 100% for rows of (probability, color, tooltip)."""
    marks = {
        index: Mark(100 * probability, color, format_probability(probability), None, tooltip)
        for index, (probability, color, tooltip) in enumerate(rows)
    }
    return Panel(marks, title, (0, 100))


def _build_thresholds_chart(forecast: SeatForecast, colors: Colors) -> Chart:
    rows = _select_near_threshold(forecast).select("name", "threshold", "p_threshold").rows()
    panel = _build_probability_panel(
        [
            (
                probability,
                _get_color(colors, name),
                f"Reaches {threshold:.3g}%: {format_probability(probability)}",
            )
            for name, threshold, probability in rows
        ]
    )
    return Chart(
        "Who clears the threshold",
        "The chance of reaching the national threshold, in brackets, for each party that is in doubt.",
        Rows(
            [f"{shorten(name)} ({threshold:.3g}%)" for name, threshold, _ in rows],
            [panel],
            "{:g}%".format,
            has_bars=True,
        ),
    )


def _build_runoff_chart(forecast: RunoffForecast, colors: Colors) -> Chart:
    rows = (
        forecast.runoff.filter(pl.col("p_qualifies") >= _MIN_PROBABILITY)
        .head(_MAX_CHARTED_PARTIES)
        .to_dicts()
    )
    panels = [
        _build_probability_panel(
            [
                (row[field], _get_color(colors, row["name"]), f"{title}: {format_probability(row[field])}")
                for row in rows
            ],
            title,
        )
        for field, title in (("p_qualifies", "Qualifies"), ("p_wins", "Wins"))
    ]
    outright = format_probability(float(forecast.runoff["p_outright"].sum()))
    return Chart(
        "Who reaches the run-off, and who wins",
        f"The top two qualify. A first-round majority, whose chance is {outright}, counts as qualifying "
        "and winning.",
        Rows(
            [row["name"] for row in rows],
            [Panel(panel.marks, panel.title, (0, 135)) for panel in panels],
            None,
            has_bars=True,
        ),
    )


def _select_pairs(forecast: RunoffForecast) -> pl.DataFrame:
    is_shown = (pl.col("probability") >= _MIN_PROBABILITY) | (pl.int_range(pl.len()) == 0)
    return forecast.pairs.filter(is_shown).head(_MAX_CHARTED_PAIRS)


def _build_pairs_chart(forecast: RunoffForecast, colors: Colors) -> Chart:
    rows = _select_pairs(forecast).to_dicts()
    bars = []
    for row in rows:
        favorite = row["first"] if row["p_first_wins"] >= 0.5 else row["second"]
        win_probability = format_probability(max(row["p_first_wins"], 1 - row["p_first_wins"]))
        tooltip = f"Chance of {shorten(favorite)} winning it: {win_probability}"
        bars.append((row["probability"], _get_color(colors, favorite), tooltip))
    return Chart(
        "The likeliest run-offs",
        "The chance of each pair, in the colour of the candidate who is more likely to win it.",
        Rows(
            [f"{shorten(row['first'], 24)} v {shorten(row['second'], 24)}" for row in rows],
            [_build_probability_panel(bars)],
            "{:g}%".format,
            has_bars=True,
        ),
    )
