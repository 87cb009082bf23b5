import polars as pl

from hustings.evaluation.early_elections import forecast_early_election
from tests.synthetic_archive import install_archive, make_archive_tables


def test_forecast_early_election_beats_poll_mean_on_simulated_election(monkeypatch, tmp_path):
    install_archive(monkeypatch, tmp_path, make_archive_tables())
    forecasts = forecast_early_election(2004)
    assert forecasts.group_by("model").len()["len"].to_list() == [51, 51]
    rmse = ((pl.col("mean") - pl.col("actual")) ** 2).mean().sqrt()
    scores = dict(forecasts.group_by("model").agg(rmse).rows())
    assert scores["dynamic"] < min(scores["poll-mean"], 1.5)
