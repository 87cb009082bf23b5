"""Seat rules and run-offs, through `average`."""

import polars as pl
import pytest

import hustings
from tests.factories import make_polls

ELECTION_DAY = "2030-02-10"


def make_round(round_number, **shares):
    polls = make_polls({name: [share] * 40 for name, share in shares.items()}, 16, noise_scale=0)
    return polls.with_columns(round=round_number)


@pytest.fixture(scope="module")
def polls():
    first_round = make_round(1, Ames=34, Boyd=26, Cole=24, Dunn=16)
    return pl.concat([first_round, make_round(2, Ames=44, Boyd=56)], how="diagonal")


def get_pair(result, first, second):
    pair = result.pairs.filter(
        pl.col("first").is_in([first, second]), pl.col("second").is_in([first, second])
    )
    row = pair.row(0, named=True)
    return row["p_first_wins"] if row["first"] == first else 1 - row["p_first_wins"]


def test_two_round_uses_a_pairs_polls_and_a_wide_prior_without_any(polls):
    result = hustings.average(polls, election_day=ELECTION_DAY, system="two-round")
    assert 0.85 < get_pair(result, "Boyd", "Ames") < 0.96
    assert 0.2 < get_pair(result, "Ames", "Cole") < 0.9
    assert result.runoff["p_wins"].sum() == pytest.approx(1, abs=1e-3)
    assert result.simulations.columns[:4] == ["Ames", "Boyd", "Cole", "Dunn"]
    assert result.polls.summary() == "16 polls from 32 rows: 32 used, 0 merged, 0 dropped."
    assert result.polls.receipt["reason"].to_list() == [""] * 16 + ["a run-off poll"] * 16
    with pytest.raises(hustings.InputError, match="Leave out round"):
        hustings.average(polls, election_day=ELECTION_DAY, system="two-round", round=1)


def test_two_round_applies_poll_bias_and_without_to_both_rounds(polls):
    options = {"poll_bias": {"Ames": -6, "Dunn": 1}, "without": "Firm A0x", "simulations": 4000}
    result = hustings.average(polls, election_day=ELECTION_DAY, system="two-round", **options)
    assert get_pair(result, "Boyd", "Ames") == pytest.approx(0.5, abs=0.06)
    assert result.pairs["polls"].max() == 14
    assert "winning is" in result.notes[0]


def test_two_round_names_set_the_line_up(polls):
    result = hustings.average(
        polls, election_day=ELECTION_DAY, system="two-round", names=["Ames", "Boyd", "Cole"]
    )
    expected = [100 * share / 84 for share in (34, 26, 24)]
    assert result.election_day["mean"].to_list() == pytest.approx(expected, abs=0.4)


def test_seat_rule_allocates_the_whole_field_whichever_names_are_shown():
    polls = make_round(1, Reds=38, Blues=31, Greens=19, Golds=9).drop("round")
    rule = {"election_day": ELECTION_DAY, "method": "dhondt", "seats": 101, "threshold": 5}
    full, chosen = (hustings.average(polls, names=names, **rule) for names in ([], ["Reds", "Golds"]))
    assert chosen.seats.equals(full.seats)
    assert chosen.to_dict()["seats"] == full.to_dict()["seats"]
    assert (chosen.simulations.select(pl.selectors.ends_with(" seats")).sum_horizontal() == 101).all()
    golds_seats = full.simulations["Golds seats"]
    assert (golds_seats > 0).mean() == pytest.approx(full.election_day["p_threshold"][-1])
