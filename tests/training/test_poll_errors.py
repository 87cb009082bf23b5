from dataclasses import replace

import msgspec
import numpy as np
import polars as pl
import pytest

from hustings.evaluation.averages import group_contests, score_contests
from hustings.models.multiparty.error_parameters import CANDIDATE_PRIOR, load_candidate_parameters
from hustings.polls import read_polls
from hustings.training.poll_errors import (
    CANDIDATE_COLUMNS,
    HistoricalContest,
    fit_candidate_parameters,
    load_historical_contests,
    summarize_polls,
)
from tests.factories import make_polls, to_date


def make_contest(shares, office):
    polls = make_polls({f"Name {index}x": [share] for index, share in zip("abc", shares, strict=False)}, 1)
    race = replace(
        summarize_polls(read_polls(polls), to_date(0), to_date(0)),
        names=CANDIDATE_COLUMNS[: len(shares)],
        shares=np.array(shares),
        level_variance=np.zeros(len(shares)),
    )
    top_two = race.shares[:2]
    return HistoricalContest(
        year=2000, office=office, poll_count=9, plain_mean=top_two, actual=top_two, race=race
    )


def test_fit_candidate_parameters_recovers_the_scale_from_earlier_years_only():
    template = make_contest([48.0, 48.0], "senate")
    contests = [
        replace(template, year=2000 + index % 2, actual=50 + error * np.array([1, -1]))
        for index, error in enumerate(3 * np.random.default_rng(0).standard_t(6, 800))
    ]
    fits = fit_candidate_parameters(contests)
    error = fits[1].two_way
    assert np.hypot(error.shared_scale, 4 * error.scale_per_undecided_point) == pytest.approx(3, 0.1)
    shifted = [replace(contest, actual=contest.actual - 9 * (contest.year == 2001)) for contest in contests]
    shifted_fits = fit_candidate_parameters(shifted)
    assert shifted_fits[0] == fits[0] and shifted_fits[1] != fits[1]


def test_fit_candidate_parameters_fits_primaries_apart():
    contests = [make_contest([35.0, 30.0, 25.0], "primary")] * 50
    fit = fit_candidate_parameters(contests)[0]
    assert fit.multi_candidate == CANDIDATE_PRIOR.multi_candidate
    assert fit.primary.race_count == 50 and fit.primary.shared_scale < CANDIDATE_PRIOR.primary.shared_scale


def test_bundled_candidate_parameters_match_the_archive_and_are_calibrated(archive):
    contests = load_historical_contests()
    actual, expected = (
        pl.json_normalize(msgspec.to_builtins(fits)).to_numpy()
        for fits in (fit_candidate_parameters(contests), load_candidate_parameters())
    )
    assert actual == pytest.approx(expected, abs=0.003)
    scores = score_contests(group_contests(contests)["Senate and governor"])
    assert scores["races"] == 527
    assert 0.95 <= scores["coverage_95"] <= 0.98 and scores["coverage_80"] >= 0.75
    assert scores["share"] < 2.925 and scores["margin"] < 5.265
