import polars as pl
import pytest

import hustings
from tests.factories import make_polls


def make_steady_polls(**shares):
    return make_polls({name: [share] * 40 for name, share in shares.items()}, 20, noise_scale=0)


def test_average_names_set_the_line_up_that_a_question_offered():
    three_way = make_steady_polls(Ames=40, Boyd=36, Cole=19)
    two_way = make_steady_polls(Ames=50, Boyd=45).gather_every(3)
    polls = pl.concat([three_way, two_way], how="diagonal")
    result = hustings.average(polls, names=["Ames", "Boyd"], election_day="2030-02-10")
    assert result.latest["mean"].to_list() == pytest.approx([50, 45], abs=0.2)
    assert result.election_day["mean"].sum() > 98


def test_average_names_only_filter_when_a_pollster_reports_part_of_the_field():
    polls = make_steady_polls(Reds=40, Blues=36, Greens=12, Golds=8)
    is_complete = pl.col("pollster") != "Firm A0x"
    polls = polls.with_columns(pl.when(is_complete).then(name) for name in ("Greens", "Golds"))
    full, chosen = (
        hustings.average(polls, names=names, election_day="2030-02-10") for names in ([], ["Reds", "Blues"])
    )
    assert chosen.election_day.drop("p_first").equals(full.election_day.drop("p_first").head(2))
    assert chosen.latest["mean"].to_list() == pytest.approx([40, 36], abs=1)


def test_select_race_shares_prefers_the_question_that_offered_the_line_up():
    rows = (
        f"Acme,2026-03-{day:02},1000,{shares}\n"
        for day in range(1, 9)
        for shares in ("35,30,20,15", "36,44,20,")
    )
    text = f"pollster,end_date,sample_size,Lee,Roe,Poe,Fay\n{''.join(rows)}"
    latest = hustings.average(text, names=["Lee", "Roe", "Poe"]).latest
    actual = dict(latest.select("name", "mean").rows())
    assert actual == pytest.approx({"Lee": 36, "Roe": 44, "Poe": 20}, abs=0.2)
