from datetime import date

import polars as pl
import pytest
from sklearn.metrics import brier_score_loss

import hustings
from hustings import archive as loaders
from hustings.errors import InputError
from hustings.evaluation.congress.backtesting import backtest_congress
from hustings.models.congress.trained import load_congress_model
from tests.forecasts.races.builders import make_answers, make_question


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"office": "mayor"}, "got 'mayor'"),
        ({"years": 2026}, "2018, 2020, 2022, 2024"),
        ({"days_out": [-1]}, "0 to 700"),
        ({"models": "berman"}, "dynamic, polls, fundamentals"),
    ],
)
def test_backtest_congress_rejects_an_invalid_argument(arguments, message):
    with pytest.raises(InputError, match=message):
        hustings.backtest(**{"office": "senate"} | arguments)


@pytest.fixture
def synthetic_senate(monkeypatch):
    """Replace the archive with invented results of 2018's Senate races, and early and late polls of Ohio."""
    races = load_congress_model(2018).races.filter(office="senate").unique("race", maintain_order=True)
    share = (53 + pl.col("lean")).clip(30, 70)
    results = races.select(
        "year",
        "office",
        "race",
        dem_share=share,
        winner_party=pl.when(share > 50).then(pl.lit("dem")).otherwise(pl.lit("rep")),
    )
    questions = [
        make_question(
            0,
            {"dem": dem, "rep": 100 - dem},
            pollster=f"Firm {letter}x",
            start_date=day,
            end_date=day,
            published=day,
        )
        for day, dem in ((date(2018, 9, 20), 56), (date(2018, 11, 1), 48))
        for letter in "ABCDEF"
    ]
    monkeypatch.setattr(loaders, "load_race_results", lambda: results)
    monkeypatch.setattr(loaders, "load_race_questions", lambda year: make_answers(*questions))
    return results


def test_backtest_congress_scores_each_race_from_polls_known_by_then(synthetic_senate, tmp_path):
    result = hustings.backtest(2018, office="senate", days_out=[0, 30])
    assert result.scores["races"].to_list() == [len(synthetic_senate)] * 6
    ohio = result.forecasts.filter(race="OH", model="polls").sort("days_out")["mean"]
    assert ohio[0] < 52 < 55 < ohio[1]

    forecasts = result.forecasts.filter(model="dynamic", days_out=0)
    expected_brier = brier_score_loss(forecasts["dem_won"], forecasts["p_dem"])
    assert result.scores.filter(model="dynamic", days_out=0)["brier"].item() == pytest.approx(
        expected_brier, abs=1e-4
    )
    chamber = result.chambers.row(0, named=True)
    held_count = chamber["actual"] - forecasts["dem_won"].sum()
    assert (chamber["seats"], held_count) == (100, 23)
    assert chamber["mean"] == pytest.approx(held_count + forecasts["p_dem"].sum(), abs=0.1)
    assert {path.name for path in result.save(tmp_path)} >= {"report.html", "backtest.json", "chambers.csv"}


def test_backtest_command_prints_congress_scores(synthetic_senate, run_cli):
    result = run_cli("backtest", "--office", "senate", "--year", 2018, "--days-out", 0, "--model", "dynamic")
    assert result.exit_code == 0, result.err
    assert "Senate" in result.out
    assert "Brier" in result.out


def test_backtest_congress_agrees_with_the_reference_and_beats_fivethirtyeight(archive, shared):
    reference = shared / "reference"
    result = backtest_congress(
        "all", (), days_out=0, models="dynamic", peers=reference / "congress_peer_forecasts.csv"
    )

    key = ["forecaster", "year", "office", "days_out"]
    peers = result.comparison.join(
        pl.read_csv(reference / "congress_peer_scores.csv"), on=key, suffix="_expected"
    )
    assert len(peers) == len(result.comparison) > 25
    assert (peers["races"] == peers["n_prob"]).all()
    assert (peers["brier"] - peers["brier_expected"]).abs().max() < 1e-4
    assert (peers["rmse"] - peers["rmse_expected"]).abs().max() < 2e-3

    classic = peers.filter(pl.col("forecaster").is_in(["538 classic", "538"]))
    means = classic.group_by("office").agg(pl.col("brier", "rmse").mean())
    quoted = result.published.join(means, on="office", suffix="_measured")
    assert quoted["brier"].to_list() == pytest.approx(quoted["brier_measured"].to_list(), abs=1e-4)
    assert quoted["rmse"].to_list() == pytest.approx(quoted["rmse_measured"].to_list(), abs=0.01)
    assert (quoted["our_rmse"] < quoted["rmse"]).all()
    assert result.means["coverage_95"].is_between(0.92, 0.985).all()

    seats = {(row["office"], row["year"]): row for row in result.chambers.to_dicts()}
    assert [seats["senate", year]["actual"] for year in result.years] == [47, 50, 51, 47]
    assert [seats["house", year]["actual"] for year in result.years] == [235, 222, 213, 215]
    assert all(row["lower_95"] <= row["actual"] <= row["upper_95"] for row in seats.values())
    house_2022 = result.forecasts.filter(office="house", year=2022)
    assert seats["house", 2022]["mean"] == pytest.approx(house_2022["p_dem"].sum(), abs=0.5)
    assert set(result.data_files()) >= {"backtest.json", "forecasts.csv", "chambers.csv"}
