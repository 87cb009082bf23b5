"""Choosing the polls of a matchup."""

from datetime import date

import pytest

from hustings import InputError, read_polls
from hustings.polls import (
    choose_polls,
    read_questions,
)
from tests.polls.helpers import make_csv


def test_choose_polls_keeps_the_question_closest_to_the_names():
    text = "pollster,date,Lee,Roe,Poe\nAcme,2020-10-04,48,47,\nAcme,2020-10-04,44,42,9\n"
    assert read_polls(text, names=["roe", "LEE"]).shares.to_dicts() == [{"Roe": 47, "LEE": 48}]
    assert read_polls(text).shares.rows() == [(44, 42, 9)]
    with pytest.raises(InputError, match=r"'Fay'. Choose from Lee, Roe, Poe"):
        read_polls(text, names=["Fay"])


def test_choose_polls_keeps_one_state():
    text = "state,date,Lee\nPA,2020-10-01,50\n,2020-10-02,48\n"
    assert [read_polls(text, state=state).shares.item() for state in ("pennsylvania", "US")] == [50, 48]
    with pytest.raises(InputError, match="not of OH"):
        read_polls(text, state="OH")


def test_choose_polls_dates_a_result_on_election_day():
    text = "pollster,date,Lee,Roe\nFinal Results,--,48,46\nAcme,2020-11-01,50,45\n"
    polls = read_polls(text, election_day="2020-11-03")
    assert polls.known_by("2020-11-02").results.is_empty()
    assert polls.known_by("2020-11-03").results.rows() == [(date(2020, 11, 3), "US", 48, 46)]


def test_choose_polls_keeps_all_answers_of_a_crowded_race():
    questions = read_questions(make_csv("Red,Blue,Gold,Other", "30,28,20,22", ",31,24,25", "31,27,21,21"))
    polls = choose_polls(questions, names=["gold", "Red"], keep_all_answers=True)
    assert (polls.names, polls.shown_names) == (("Gold", "Red", "Blue", "Other"), ("Gold", "Red"))
    assert polls.shares.select(questions.names).equals(choose_polls(questions).shares)


def test_choose_polls_keeps_all_answers_of_one_head_to_head_matchup():
    questions = read_questions(make_csv("Lee,Poe,Roe,Undecided", "48,,45,7", ",41,50,9"))
    polls = choose_polls(questions, names=["Lee", "Roe"], keep_all_answers=True)
    assert polls.shares.to_dicts() == [{"Lee": 48, "Roe": 45, "Undecided": 7}]


def test_choose_polls_allows_a_name_that_only_another_state_offers():
    text = make_csv("state,Lee,Roe,Poe", "OH,48,45,", "UT,30,40,20")
    assert read_polls(text, state="OH", names=["Lee", "Roe", "Poe"]).shares.rows() == [(48, 45, None)]


def test_choose_polls_averages_the_unnamed_answers_of_tied_questions():
    text = "pollster,date,Lee,Roe,Undecided\nAcme,2026-10-01,46,44,10\nAcme,2026-10-01,48,46,6\n"
    polls = choose_polls(read_questions(text), names=["Lee", "Roe"], keep_all_answers=True)
    assert polls.shares.rows() == [(47, 45, 8)]
