import numpy as np
import polars as pl
import pytest

from hustings.elections.geography import UNITS
from hustings.evaluation import fundamentals
from hustings.evaluation.fundamentals import score_walk_forward
from hustings.models.berman.blends import BLENDS
from hustings.training.fundamentals import ensemble
from tests.synthetic_archive import install_archive, make_archive_tables


def test_score_walk_forward_ranks_models_above_baselines(archive):
    scores = score_walk_forward((0, 7))
    assert scores.filter(weeks=7)["year"].unique().sort().to_list() == list(range(2000, 2025, 4))
    for table in scores.partition_by("weeks"):
        means = table.group_by("target", "model").agg(pl.col("mse", "coverage").mean())
        lean = dict(means.filter(target="lean").select("model", "mse").rows())
        national = dict(means.filter(target="national").select("model", "mse").rows())
        assert lean["ensemble"] < lean["prior"] < lean["same as last time"]
        assert max(national[blend] for blend in BLENDS) < max(national["fundamentals"], national["polls"])
        assert means.filter(target="lean")["coverage"].drop_nulls().is_between(0.92, 0.98).all()


def test_score_walk_forward_measures_simulated_errors(monkeypatch, tmp_path):
    tables = make_archive_tables()
    install_archive(monkeypatch, tmp_path, tables)
    monkeypatch.setattr(fundamentals, "YEARS", (2004, 2008))
    monkeypatch.setattr(ensemble, "HORIZON_WEEKS", (0, 36))
    scores = score_walk_forward((0,))
    assert scores["year"].unique().to_list() == [2004]
    lean = dict(scores.filter(target="lean").select("model", "mse").rows())
    shares = {
        (year, code): share for year, code, share in tables["results"].select("year", "state", "share").rows()
    }
    leans = np.array([[shares[year, unit] - shares[year, "US"] for unit in UNITS] for year in (2000, 2004)])
    assert lean["same as last time"] == pytest.approx(np.mean(np.diff(2 * leans, axis=0) ** 2))
    assert lean["ensemble"] < lean["prior"]
