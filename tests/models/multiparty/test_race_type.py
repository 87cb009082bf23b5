"""The type of a race that its file does not mark, through `average`."""

import numpy as np
import polars as pl
import pytest

import hustings
from tests.factories import make_polls, to_date

SHARES = {"Ames": 36, "Boyd": 30, "Cole": 19, "Dunn": 13}


def make_race(sample_size, noise_scale, shares=SHARES):
    true_shares = {name: np.full(50, share) for name, share in shares.items()}
    return make_polls(true_shares, 16, noise_scale=noise_scale).with_columns(sample_size=sample_size)


def run_average(polls, **options):
    return hustings.average(polls, election_day=to_date(52), **options)


def get_leader_sd(polls, **options):
    return run_average(polls, **options).election_day["sd"][0]


@pytest.mark.parametrize(("sample_size", "noise_scale"), [(450, 1.5), (None, 5)])
def test_average_gives_an_unmarked_primary_a_primarys_error(sample_size, noise_scale):
    polls = make_race(sample_size, noise_scale)
    result = run_average(polls)
    assert result.election_day["sd"][0] == pytest.approx(get_leader_sd(polls, race_type="primary"), rel=0.1)
    assert result.election_day["sd"][0] > 1.3 * get_leader_sd(polls, race_type="parties")
    assert any("as in a primary" in note for note in result.notes)


@pytest.mark.parametrize("sample_size", [1500, None])
def test_average_gives_stable_polls_the_error_between_parties(sample_size):
    polls = make_race(sample_size, 1)
    assert get_leader_sd(polls) == get_leader_sd(polls, race_type="parties")


def test_average_infers_the_race_type_without_the_names():
    polls = make_race(700, 1.5)
    renamed = polls.rename(dict(zip(SHARES, ["SPD", "Labour", "Trump", "Biden"], strict=True)))
    assert np.array_equal(run_average(polls).simulations, run_average(renamed).simulations)


def test_average_follows_a_files_marks_over_the_polls():
    two_way = make_race(1500, 1, {"Ames": 48, "Boyd": 42})
    primary_sd = get_leader_sd(two_way, race_type="primary")
    assert primary_sd > 1.5 * get_leader_sd(two_way)
    assert get_leader_sd(two_way.with_columns(stage=pl.lit("primary"))) == primary_sd
    assert get_leader_sd(two_way.rename({"Ames": "Ames (R)", "Boyd": "Boyd (R)"})) == primary_sd

    noisy = make_race(450, 1.5)
    general = noisy.rename({"Ames": "Ames (D)", "Boyd": "Boyd (R)"})
    assert get_leader_sd(general) < 0.85 * get_leader_sd(noisy)


@pytest.mark.parametrize(
    "options", [{"system": "netherlands"}, {"anchors": {to_date(-700): {"Ames": 35, "Boyd": 31}}}]
)
def test_average_infers_no_primary_with_a_seat_rule_or_an_earlier_result(options):
    polls = make_race(450, 1.5)
    assert get_leader_sd(polls, **options) == get_leader_sd(polls, race_type="parties", **options)
    assert get_leader_sd(polls, race_type="primary", **options) > 1.3 * get_leader_sd(polls, **options)
