"""Polls that offer different answers are comparable."""

import numpy as np
import polars as pl
import pytest

from tests.factories import make_polls
from tests.models.average.fitting import fit_polls, get_filtered, get_latest, get_trend, make_rows

FULL = {"Ames": 36, "Boyd": 27, "Cole": 18, "Dunn": 9}


@pytest.mark.parametrize(
    "partial",
    [{"Boyd": 45, "Cole": 30, "Dunn": 15}, {"Boyd": 27, "Cole": 18, "Dunn": 9}],
    ids=["redistributed", "unlisted"],
)
def test_build_measurements_uses_only_ratios_of_partial_poll(partial):
    fit = fit_polls(make_rows(*[FULL, FULL, partial] * 4))
    assert get_latest(fit) == pytest.approx(FULL, abs=0.2)


def test_build_measurements_learns_from_partial_poll():
    fit = fit_polls(make_rows(*[FULL, FULL, {"Boyd": 41, "Cole": 34, "Dunn": 15}] * 4))
    assert get_latest(fit)["Cole"] > 18.1
    assert get_latest(fit)["Ames"] == pytest.approx(36, abs=0.3)


@pytest.mark.parametrize("seed", range(4))
def test_build_measurements_is_unbiased_with_random_omissions(seed):
    polls = make_polls({name: np.full(100, share) for name, share in FULL.items()}, 120, seed=seed)
    is_kept = np.random.default_rng(seed).random((4, 120)) > 0.2
    polls = polls.with_columns(
        pl.when(pl.Series(mask)).then(name) for name, mask in zip(FULL, is_kept, strict=True)
    )
    assert get_latest(fit_polls(polls)) == pytest.approx(FULL, abs=1.5)


def test_build_measurements_reconciles_polls_with_and_without_undecided():
    decided = {"Ames": 55.0, "Boyd": 45.0}
    latest = get_latest(fit_polls(make_rows(*[decided, {"Ames": 44, "Boyd": 36, "Undecided": 20}] * 4)))
    assert latest == pytest.approx({"Ames": 44, "Boyd": 36, "Undecided": 20}, abs=0.6)
    assert sum(latest.values()) == pytest.approx(100)


def test_build_measurements_keeps_ratio_when_totals_differ():
    latest = get_latest(fit_polls(make_rows(*[{"Ames": 55, "Boyd": 45}, {"Ames": 44, "Boyd": 36}] * 6)))
    assert latest["Ames"] / latest["Boyd"] == pytest.approx(55 / 45)
    assert 80 < sum(latest.values()) < 100


def test_build_measurements_keeps_unlisted_share():
    shares = {"Ames": 40, "Boyd": 35, "Other": 5, "Undecided": 8}
    assert get_latest(fit_polls(make_rows(*[shares] * 5))) == pytest.approx(shares)


def test_build_poll_rows_treats_impossible_zero_as_not_offered():
    fit = fit_polls(make_rows(*[FULL, FULL, FULL | {"Dunn": 0}] * 4))
    assert get_latest(fit) == pytest.approx(FULL, abs=0.2)


def test_fit_average_uses_sample_size_then_margin_of_error_then_default():
    def compute_sd(**columns):
        return get_latest(fit_polls(make_rows({"Ames": 50.0, "sample_size": None, **columns})), "sd")["Ames"]

    assert compute_sd(sample_size=2401) == compute_sd(moe=2.0) == compute_sd(sample_size=2401, moe=9.0)
    assert compute_sd() == compute_sd(sample_size=600)
    assert compute_sd() == pytest.approx(np.sqrt(4 + 1.3 * (2500 / 600 + 0.5)), rel=0.02)


@pytest.mark.parametrize("result", [{"Ames": 40.0}, {"Ames": 40.0, "Boyd": 50.0}])
def test_fit_average_ties_trend_to_result_and_corrects_pollsters(result):
    polls = make_polls({"Ames": np.full(300, 43), "Boyd": np.full(300, 50)}, 300, house_effects=(0.0,) * 4)
    fit = fit_polls(polls, anchors={100: result})
    assert get_trend(fit)[100] == pytest.approx(40, abs=0.02)
    assert get_trend(fit)[110:].mean() == pytest.approx(40, abs=1)
    assert fit.series["Ames"].house_effects.summary[:, 0] == pytest.approx([3] * 4, abs=1.2)


def test_fit_average_keeps_result_when_polls_converge_to_it():
    truth = 45 - 9 * (np.arange(200) > 100)
    polls = make_polls({"Ames": truth}, 200, sample_size=3000, max_publication_lag=3)
    trend = get_trend(fit_polls(polls, anchors={100: {"Ames": 36.0}}))
    assert trend[100] == pytest.approx(36, abs=0.05)
    assert trend[110:] == pytest.approx(36, abs=1.5)


@pytest.mark.parametrize("days_before", [30, 1000])
def test_fit_average_follows_growth_since_last_result(days_before):
    fit = fit_polls(make_polls({"Ames": np.full(60, 18)}, 60), anchors={-days_before: {"Ames": 4.0}})
    assert get_filtered(fit)[5:] == pytest.approx(18, abs=2)


def test_build_measurements_keeps_small_answer_apart_from_unlisted_share():
    full = {"Ames": 40, "Boyd": 20, "Cole": 8}
    partial = {"Ames": 42, "Boyd": 21, "Would not vote": 4}
    latest = get_latest(fit_polls(make_rows(*[full, partial] * 6)))
    assert latest["Would not vote"] == pytest.approx(4, abs=0.7)
