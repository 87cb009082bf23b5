"""The page of a backtest of races, from a result that is built without the archive."""

import polars as pl
import pytest

from hustings.evaluation.congress.backtesting import CAVEATS
from hustings.evaluation.congress.result import CongressBacktest
from hustings.evaluation.congress.scoring import average_scores, compare_with_published, score_forecasts
from tests.report.tables import read_table


@pytest.fixture(scope="module")
def governor_backtest():
    """Each year has three races that are missed by 3 points. In the third, a run-off reverses the count."""
    races = pl.DataFrame(
        {
            "race": ["OH", "PA", "GA"],
            "p_dem": [0.15, 0.85, 0.25],
            "mean": [45.0, 55.0, 46.0],
            "actual": [42.0, 52.0, 49.0],
            "dem_won": [False, True, True],
        }
    )
    keys = pl.DataFrame({"year": [2018, 2018, 2022, 2022], "days_out": [0, 30, 0, 30]})
    forecasts = keys.join(races, how="cross").with_columns(
        office=pl.lit("governor"),
        model=pl.lit("dynamic"),
        lower_80=pl.col("mean") - 2,
        upper_80=pl.col("mean") + 2,
        lower_95=pl.col("mean") - 4,
        upper_95=pl.col("mean") + 4,
    )
    scores = score_forecasts(forecasts)
    published = compare_with_published(scores)
    return CongressBacktest(
        office="governor",
        forecasts=forecasts,
        scores=scores,
        means=average_scores(scores),
        chambers=keys.with_columns(office=pl.lit("governor"), mean=1.2, lower_80=0, upper_80=3, actual=2),
        comparison=published.clear().rename({"years": "year"}),
        published=published,
        caveats=CAVEATS,
        inputs=(),
    )


def test_render_page_states_the_scores(assert_page_valid, find_axe_violations, governor_backtest):
    page = assert_page_valid(governor_backtest)
    assert page.text_content(".overline") == "Backtest of 2018, 2022: Governors"
    assert "3.00 points in a governor’s race. The favourite lost 2 of 6 races." in page.inner_text(".lede")
    assert "built with the results known" in page.inner_text("header .notice")
    assert read_table(page, ".score-table")[0] == [
        "Default model",
        "0",
        "3.00",
        "0.2025",
        "+1.00",
        "0.0%",
        "100.0%",
    ]
    assert "FiveThirtyEight classic" in page.text_content("[data-chart=published] svg")
    assert find_axe_violations(page) == []


def test_build_charts_counts_final_winners_and_signs_the_seat_miss(governor_backtest):
    charts = governor_backtest.charts
    assert charts["calibration"].data.rows() == [(0.15, 0, 4), (0.25, 1, 4), (0.85, 1, 4)]
    assert charts["chambers"].data.row(0) == ("Governors, 2018 (won 2)", -0.8, -2, 1)
