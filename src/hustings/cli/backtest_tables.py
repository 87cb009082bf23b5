"""The text that `hustings backtest` prints."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import polars as pl

from hustings.cli.terminal import print_message, print_table
from hustings.evaluation.congress.result import CongressBacktest
from hustings.evaluation.findings import format_horizon, format_years
from hustings.evaluation.published_scores import PUBLISHED_SCORES
from hustings.evaluation.result import Backtest

_TITLES_AND_FORMATS = {
    "brier": ("Brier", ".4f"),
    "ev_brier": ("By EV", ".4f"),
    "log_loss": ("Log", ".3f"),
    "rmse": ("RMSE", ".2f"),
    "crps": ("CRPS", ".2f"),
    "log_score": ("Joint", ".1f"),
    "coverage_80": ("80%", ".0%"),
    "coverage_95": ("95%", ".0%"),
    "close_rmse": ("Close", ".2f"),
    "bias": ("Bias", "+.2f"),
    "our_brier": ("Ours", ".4f"),
    "our_rmse": ("Ours", ".2f"),
}
_PRESIDENT_SCORES = tuple(_TITLES_AND_FORMATS)[:8]
_CONGRESS_SCORES = ("brier", "rmse", "bias", "coverage_80", "coverage_95")
_COMPARED_CONGRESS_SCORES = ("brier", "our_brier", "rmse", "our_rmse")


def print_backtest(result: Backtest | CongressBacktest) -> None:
    if isinstance(result, Backtest):
        _print_means(result)
        _print_windows(result)
        _print_comparisons(result)
        _print_list("In brief:", result.findings)
    else:
        _print_congress_tables(result)
    _print_list("Before you trust these figures:", result.caveats)


def _print_means(result: Backtest) -> None:
    print_message(f"Backtest on the 50 states and DC: {_describe_years(result.years)}")
    print_message("By EV: Brier by electoral votes. Log: log loss. Joint: the joint log score.")
    print_message("Lower is better. 80% and 95% are how often those intervals held the result.")
    tables = defaultdict(list)
    for row in result.scoreboard.filter(pl.col("against").is_null()).to_dicts():
        labels = (format_horizon(row["days_out"]), row["model"])
        title, row_label = labels if len(result.models) > 1 else labels[::-1]
        tables[title].append((row_label, *_format_scores(row, _PRESIDENT_SCORES)))
    for title, rows in tables.items():
        print_message()
        print_table((title, *_get_titles(_PRESIDENT_SCORES)), rows)


def _print_windows(result: Backtest) -> None:
    windows = result.windows.with_columns(days=pl.format("{}-{}", "min_days_out", "max_days_out"))
    if (windows["min_days_out"] == windows["max_days_out"]).all():
        return
    print_message("\nMean RMSE over every day of a window around each horizon\n")
    table = windows.pivot("model", index=["days_out", "days"], values="rmse").drop("days_out")
    if len(table) > len(result.models):
        print_table(("Days out", *table.columns[1:]), [_format_errors(*row) for row in table.rows()])
    else:
        print_table(
            ("Days out", *table["days"]), [_format_errors(name, *table[name]) for name in result.models]
        )


def _format_errors(label: str, *errors: float) -> tuple[str, ...]:
    return (label, *(f"{error:.2f}" for error in errors))


def _print_comparisons(result: Backtest) -> None:
    """Print each published forecaster with all of our models, over the same elections and dates."""
    comparisons = result.scoreboard.filter(pl.col("against").is_not_null())
    if comparisons.is_empty():
        return
    print_message("\nPublished forecasts, beside ours of the same elections and dates")
    print_message("Close: RMSE in states within 55-45. Difference: our RMSE less theirs, paired by election.")
    key = ["against", "days_out", "source", "model"]
    differences = result.differences.filter(score="rmse").select(
        *key, "years", "difference", "lower_95", "upper_95"
    )
    comparisons = comparisons.join(differences, on=[*key, "years"], how="left", maintain_order="left")
    for comparison in comparisons.partition_by("against", "days_out", "years", "source"):
        peer = comparison.row(0, named=True)
        scores = [name for name in ("brier", "rmse", "close_rmse") if peer[name] is not None]
        print_message()
        print_table(
            (
                f"{format_years(peer['years'])}, {format_horizon(peer['days_out']).lower()}",
                *_get_titles(scores),
                "Difference (95%)",
            ),
            [
                (row["model"], *_format_scores(row, scores), _format_difference(row))
                for row in comparison.to_dicts()
            ],
        )
    print_message()
    for forecaster, source in dict.fromkeys((score.forecaster, score.source) for score in PUBLISHED_SCORES):
        if source in comparisons["source"]:
            print_message(f"{forecaster}: {source}.")


def _format_difference(row: dict[str, Any]) -> str:
    if row["difference"] is None:
        return ""
    interval = "" if row["lower_95"] is None else f" ± {row['upper_95'] - row['difference']:.2f}"
    return f"{row['difference']:+.2f}{interval}"


def _print_congress_tables(result: CongressBacktest) -> None:
    print_message(f"Backtest of every race: {_describe_years(result.years)}")
    print_message("Lower is better. Bias: the mean overstatement of the Democrat's share.")
    print_message("80% and 95% are how often those intervals held the result.")
    for (office,), means in result.means.group_by("office", maintain_order=True):
        print_message()
        print_table(
            (office.title(), "Model", *_get_titles(_CONGRESS_SCORES)),
            [
                (format_horizon(row["days_out"]), row["model"], *_format_scores(row, _CONGRESS_SCORES))
                for row in means.to_dicts()
            ],
            text_columns=2,
        )
    if not result.chambers.is_empty():
        print_message("\nDemocratic seats\n")
        print_table(
            ("Chamber", "Year", "Days out", "Mean", "80% range", "Actual"),
            [
                (
                    row["office"].title(),
                    str(row["year"]),
                    str(row["days_out"]),
                    f"{row['mean']:.1f}",
                    f"{row['lower_80']:.0f}-{row['upper_80']:.0f}",
                    str(row["actual"]),
                )
                for row in result.chambers.to_dicts()
            ],
        )
    comparisons = [*result.published.to_dicts(), *result.comparison.rename({"year": "years"}).to_dicts()]
    if comparisons:
        print_message("\nPublished forecasts, beside ours of the same elections and dates\n")
        print_table(
            ("Forecaster", "Office", "Elections", "Days", *_get_titles(_COMPARED_CONGRESS_SCORES)),
            [
                (
                    row["forecaster"],
                    row["office"],
                    format_years(str(row["years"])),
                    str(row["days_out"]),
                    *_format_scores(row, _COMPARED_CONGRESS_SCORES),
                )
                for row in comparisons
            ],
            text_columns=3,
        )
    for forecaster, source in (
        result.published.select("forecaster", "source").unique(maintain_order=True).rows()
    ):
        print_message(f"{forecaster}: {source}.")


def _describe_years(years: Sequence[int]) -> str:
    return "means over " * (len(years) > 1) + ", ".join(map(str, years))


def _print_list(title: str, items: Sequence[str]) -> None:
    print_message(f"\n{title}")
    for item in items:
        print_message(f"- {item}")


def _get_titles(scores: Sequence[str]) -> list[str]:
    return [_TITLES_AND_FORMATS[name][0] for name in scores]


def _format_scores(row: dict[str, Any], scores: Sequence[str]) -> list[str]:
    return ["" if row[name] is None else format(row[name], _TITLES_AND_FORMATS[name][1]) for name in scores]
