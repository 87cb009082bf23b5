"""The charts and the page of a backtest of the Senate, the House or the governors."""

from collections.abc import Mapping
from functools import partial

import polars as pl

from hustings.evaluation.calibration import tabulate_calibration
from hustings.evaluation.congress.result import CongressBacktest
from hustings.evaluation.findings import format_horizon
from hustings.evaluation.model_specs import MODEL_SPECS
from hustings.formatting import OFFICE_TITLES, format_count
from hustings.report.chart import Chart, ChartFactories, Charts
from hustings.report.draw.rows import Mark, Panel, Rows
from hustings.report.page import Heading, render_template
from hustings.report.score_charts import (
    SCORE_NOTE,
    ScoreRow,
    assign_colors,
    build_calibration_chart,
    build_comparison_chart,
    build_score_bars,
    format_horizon_phrase,
    format_year_span,
)
from hustings.report.style import format_signed, format_signed_tick

Colors = Mapping[str, str]

_FULL_MODEL_TITLE = MODEL_SPECS["dynamic"].title
_RACE_NOUNS = {"senate": "Senate race", "house": "House race", "governor": "governor’s race"}
_PROMINENT_CAVEAT_COUNT = 2


def build_charts(backtest: CongressBacktest) -> Charts:
    models = _list_models(backtest)
    comparisons = _tabulate_comparisons(backtest)
    # The chambers and the comparisons are of the full model, even if its scores were not requested.
    colors = assign_colors(
        list(dict.fromkeys([*models, "dynamic"])), comparisons["forecaster"].to_list(), backtest.page_options
    )
    title = MODEL_SPECS[models[0]].title
    factories: ChartFactories = {"scoreboard": partial(_build_scoreboard_chart, backtest, colors)}
    if comparisons.height:
        factories["published"] = partial(_build_published_chart, comparisons, colors)
    if backtest.chambers.height:
        factories["chambers"] = partial(_build_chambers_chart, backtest, colors[_FULL_MODEL_TITLE])
    if len(backtest.days_out) > 1:
        factories["horizons"] = partial(_build_breakdown_chart, backtest, colors[title], "days_out")
    if len(backtest.years) > 1:
        factories["years"] = partial(_build_breakdown_chart, backtest, colors[title], "year")
    factories["calibration"] = partial(
        build_calibration_chart,
        _tabulate_calibration(backtest),
        f"{title}: every race and date",
        colors[title],
    )
    return Charts(factories, f"{_format_overline(backtest)}, built with the results known.")


def build_heading(backtest: CongressBacktest) -> Heading:
    model = _list_models(backtest)[0]
    days_out = backtest.days_out[0]
    errors = [
        f"{rmse:.2f} points in a {_RACE_NOUNS[office]}"
        for office, rmse in backtest.means.filter(model=model, days_out=days_out)["office", "rmse"].rows()
    ]
    scores = backtest.scores.filter(model=model, days_out=days_out)
    sentence = (
        f"{MODEL_SPECS[model].title}, {format_horizon_phrase(days_out)}, over "
        f"{format_count(len(backtest.years), 'election')}: the typical error in the two-party share was "
        f"{', '.join(errors[:-1])}{' and ' if len(errors) > 1 else ''}{errors[-1]}. The favourite lost "
        f"{scores['wrong_calls'].sum():,} of {scores['races'].sum():,} races."
    )
    notes = (" ".join(backtest.caveats[:_PROMINENT_CAVEAT_COUNT]),)
    return Heading(_format_overline(backtest), "How the forecast would have done", sentence, notes=notes)


def render_page(backtest: CongressBacktest) -> str:
    return render_template(
        "congress_backtest.html",
        build_heading(backtest),
        build_charts(backtest).with_options(backtest.page_options),
        backtest=backtest,
        office_titles={office: OFFICE_TITLES[office] for office in backtest.means["office"]},
        model_titles={model: MODEL_SPECS[model].title for model in _list_models(backtest)},
        caveats=backtest.caveats[_PROMINENT_CAVEAT_COUNT:],
        sources=backtest.published["forecaster", "source"].unique(maintain_order=True).rows(),
    )


def _list_models(backtest: CongressBacktest) -> list[str]:
    return backtest.scores["model"].unique(maintain_order=True).to_list()


def _format_overline(backtest: CongressBacktest) -> str:
    offices = ", ".join(
        OFFICE_TITLES[office] for office in backtest.means["office"].unique(maintain_order=True)
    )
    return f"Backtest of {format_year_span(backtest.years, interval=2)}: {offices}"


def _tabulate_comparisons(backtest: CongressBacktest) -> pl.DataFrame:
    """Stack the quoted means and the scores of the peers table, both with `years` as text."""
    peer_scores = backtest.comparison.with_columns(years=pl.col("year").cast(pl.String))
    columns = backtest.published.drop("source").columns
    return pl.concat([backtest.published[columns], peer_scores[columns]], how="vertical_relaxed")


def _tabulate_calibration(backtest: CongressBacktest) -> pl.DataFrame:
    # `tabulate_calibration` takes a share above 50 as a win, but a run-off can reverse the first count.
    forecasts = backtest.forecasts.filter(
        pl.col("days_out").is_in(backtest.days_out), model=_list_models(backtest)[0]
    ).with_columns(actual=100 * pl.col("dem_won").cast(pl.Float64), quantile=None)
    return tabulate_calibration(forecasts).filter(pl.col("days_out").is_null())


def _build_scoreboard_chart(backtest: CongressBacktest, colors: Colors) -> Chart:
    days_out = backtest.days_out[0]
    groups = []
    for (office,), means in backtest.means.filter(days_out=days_out).group_by("office", maintain_order=True):
        rows = {MODEL_SPECS[row["model"]].title: row for row in means.to_dicts()}
        groups.append(
            (OFFICE_TITLES[office], [ScoreRow(title, colors[title], row) for title, row in rows.items()])
        )
    return Chart(
        f"The models’ scores {format_horizon_phrase(days_out)}",
        f"{SCORE_NOTE} Both are means over the elections.",
        build_score_bars(groups),
    )


def _build_published_chart(comparisons: pl.DataFrame, colors: Colors) -> Chart:
    groups = []
    for row in comparisons.to_dicts():
        heading = (
            f"{OFFICE_TITLES[row['office']]}, {format_year_span(row['years'], interval=2)}, "
            f"{format_horizon_phrase(row['days_out'])}"
        )
        own_scores = {"rmse": row["our_rmse"], "brier": row["our_brier"]}
        rows = [
            ScoreRow(row["forecaster"], colors[row["forecaster"]], row),
            ScoreRow(_FULL_MODEL_TITLE, colors[_FULL_MODEL_TITLE], own_scores),
        ]
        groups.append((heading, rows))
    return build_comparison_chart(groups)


def _build_chambers_chart(backtest: CongressBacktest, color: str) -> Chart:
    days_out = backtest.days_out[0]
    rows = (
        backtest.chambers.filter(days_out=days_out)
        .sort("office", descending=True, maintain_order=True)
        .to_dicts()
    )
    marks = {
        index: Mark(
            row["mean"] - row["actual"],
            color,
            format_signed(row["mean"] - row["actual"]),
            interval=(row["lower_80"] - row["actual"], row["upper_80"] - row["actual"]),
            tooltip=f"Forecast {row['mean']:.1f}, 80% range {row['lower_80']} to {row['upper_80']}\n"
            f"Won {row['actual']}",
        )
        for index, row in enumerate(rows)
    }
    labels = [f"{OFFICE_TITLES[row['office']]}, {row['year']} (won {row['actual']})" for row in rows]
    return Chart(
        f"The miss in the Democrats’ seats, {format_horizon_phrase(days_out)}",
        "The default model’s seats less those won, so a dot right of zero overrated the Democrats. Bars "
        "are 80% "
        "ranges: about four in five should reach zero.",
        Rows(labels, [Panel(marks)], format_signed_tick, value_name="seats forecast less won"),
    )


def _build_breakdown_chart(backtest: CongressBacktest, color: str, column: str) -> Chart:
    """Chart the first model's scores for each office and each value of `column`: `year` or `days_out`."""
    model = _list_models(backtest)[0]
    days_out = backtest.days_out[0]
    if column == "year":
        title = f"The scores in each election, {format_horizon_phrase(days_out)}"
        table = backtest.scores.filter(model=model, days_out=days_out)
    else:
        title = "The scores further from the day"
        table = backtest.means.filter(model=model)
    format_label = str if column == "year" else format_horizon
    groups = [
        (OFFICE_TITLES[office], [ScoreRow(format_label(row[column]), color, row) for row in rows.to_dicts()])
        for (office,), rows in table.group_by("office", maintain_order=True)
    ]
    return Chart(title, f"{MODEL_SPECS[model].title}. Shorter is better.", build_score_bars(groups))
