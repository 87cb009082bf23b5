"""Choosing one contest."""

import pytest

from hustings import InputError, read_polls
from hustings.polls import (
    choose_polls,
    read_questions,
    select_contest,
)
from tests.polls.helpers import make_csv

OFFICES = make_csv("state,office,Dem,Rep", "OH,Senate,48,45", "OH,Governor,40,52", "PA,Senate,50,44")
CYCLES = make_csv(
    "state,office,election_date,Dem,Rep", "OH,Senate,2026-11-03,48,45", "OH,Senate,2028-11-07,40,52"
)


def test_choose_single_contest_rejects_several_offices():
    with pytest.raises(InputError, match=r"senate \(1\).*office='governor'"):
        read_polls(OFFICES, state="OH")
    assert read_polls(OFFICES, state="OH", office="senate").shares.rows() == [(48, 45)]
    assert read_polls(OFFICES, state="PA").contest.office == "senate"


def test_choose_single_contest_prefers_the_presidential_polls_and_says_so():
    polls = read_polls(OFFICES.replace("Governor", "President"))
    assert polls.shares.rows() == [(40, 52)]
    assert polls.summary().endswith("Dropped: a poll for senate, not for president (2 rows).")


@pytest.mark.parametrize(
    ("options", "dem_share"),
    [({}, 48), ({"cycle": 2028}, 40), ({"election_day": "2028-11-07"}, 40), ({"as_of": "2027-01-01"}, 40)],
)
def test_choose_single_contest_keeps_the_next_election(options, dem_share):
    assert choose_polls(read_questions(CYCLES), **options).shares["Dem"].to_list() == [dem_share]


def test_choose_single_contest_keeps_a_national_series_across_elections():
    text = "date,election_date,Red,Blue\n2021-06-01,2021-09-26,30,25\n2024-06-01,2025-02-23,20,31\n"
    assert len(read_polls(text)) == 2


def test_choose_single_contest_separates_a_special_from_the_regular_election():
    text = make_csv(
        "state,office,Dem,Rep", "GA,Senate,48,45", "GA-S,Senate,40,52", "AZ-S,Senate,50,44", "AK,House,47,46"
    )
    shares = [read_polls(text, state=state).shares["Dem"].item() for state in ("GA", "GA-S", "AZ", "AK")]
    assert shares == [48, 40, 50, 47]


def test_choose_single_contest_never_takes_a_district_for_its_state():
    with pytest.raises(InputError, match="state='ME-2'"):
        read_polls(make_csv("state,Lee,Roe", "ME-2,44,50"), state="ME")


def test_choose_single_contest_rejects_two_people_in_separate_files():
    sources = [make_csv("politician,yes,no", *[f"{name},45,50"] * 3) for name in ("Ann Lee", "Bo Roe")]
    with pytest.raises(InputError, match=r"Ann Lee.*Bo Roe.*at one time"):
        read_polls(sources)
    assert read_polls(sources, where={"politician": "Ann Lee"}).contest.subject == "Ann Lee"


def test_select_contest_keeps_every_race_of_an_office():
    answers = select_contest(read_questions(OFFICES), office="senate").to_answer_frame()
    assert answers.select("state", "party", "share").rows() == [
        ("OH", "dem", 48), ("OH", "rep", 45), ("PA", "dem", 50), ("PA", "rep", 44),
    ]  # fmt: skip


def test_select_contest_drops_districts_without_electors():
    questions = read_questions(make_csv("state,Lee,Roe", "PA-7,48,45", "ME-2,44,50"))
    assert select_contest(questions, office="president").fields["state"].to_list() == ["ME-2"]


@pytest.mark.parametrize(
    ("options", "message"), [({"round": 3}, "1 or 2"), ({"office": "king"}, "one of president")]
)
def test_select_contest_rejects_invalid_arguments(options, message):
    with pytest.raises(InputError, match=message):
        read_polls(OFFICES, **options)


def test_choose_single_contest_prefers_an_all_party_primary_that_holds_most_polls():
    rows = ("primary,30,25,20", "primary,31,24,21", "Dem primary,55,,40")
    polls = read_polls(make_csv("stage,Lee,Roe,Poe", *rows), stage="primary")
    assert polls.shares["Lee"].to_list() == [30, 31]
    assert polls.summary().endswith("Dropped: a poll of another stage: dem primary (1 row).")
