"""Answers in tables with a row an answer."""

import pytest

from hustings import InputError, read_polls
from hustings.polls import (
    choose_polls,
    read_questions,
)


def test_parse_long_answers_rejects_two_shares_for_one_name():
    rows = [("1", "Lee", 48), ("1", "Roe", 47), ("2", "Poe", 41), ("2", "Roe", 50)]
    text = "pollster,date,Ballot,candidate,pct\n" + "".join(
        "Acme,2020-10-04,{},{},{}\n".format(*row) for row in rows
    )
    with pytest.raises(InputError, match="'question_id': 'HEADER'"):
        read_polls(text)
    assert read_polls(text, columns={"question_id": "Ballot"}, names=["Poe", "Roe"]).shares.rows() == [
        (41, 50)
    ]


def test_parse_long_answers_groups_spellings_of_a_pollster():
    polls = read_polls("pollster,date,answer,pct\nAcme,2028-10-03,Lee,44\nACME.,2028-10-03,Roe,47\n")
    assert polls.shares.rows() == [(44, 47)]


def make_long_csv(headers, *rows):
    return f"pollster,date,{headers},pct\n" + "".join(f"Acme,2026-10-04,{row}\n" for row in rows)


def test_parse_long_answers_separates_namesakes_by_full_name():
    rows = ("OH,Lee,Ann Lee,48", "OH,Roe,Bo Roe,45", "NV,Lee,Cy Lee,41", "NV,Poe,Di Poe,50")
    questions = read_questions(make_long_csv("state,answer,candidate_name", *rows))
    assert questions.names == ("Ann Lee", "Cy Lee", "Poe", "Roe")
    assert choose_polls(questions, state="NV").shares.to_dicts() == [{"Lee": 41, "Poe": 50}]
    assert choose_polls(questions, names=["Lee", "Bo Roe"]).shares.rows() == [(48, 45)]
    with pytest.raises(InputError, match="no poll asks about 'Ed Roe'"):
        choose_polls(questions, names=["Lee", "Ed Roe"])


def test_parse_long_answers_separates_namesakes_by_party_and_state():
    rows = ("OH,Lee,DEM,48", "OH,Roe,REP,45", "NV,Lee,REP,41", "NV,Poe,DEM,50")
    answers = read_questions(make_long_csv("state,answer,party", *rows)).to_answer_frame()
    assert sorted(answers.select("state", "party", "share").rows()) == [
        ("NV", "dem", 50), ("NV", "rep", 41), ("OH", "dem", 48), ("OH", "rep", 45),
    ]  # fmt: skip


def test_parse_long_answers_lets_the_party_column_outrank_the_label():
    rows = ("Lee,Ann Lee,DEM,48", "Roe,Bo Roe,REP,40", "Blank,Cy Blank,LIB,3", "Too early,Too early,NONE,9")
    polls = read_polls(make_long_csv("answer,candidate_name,party", *rows))
    assert (polls.candidates, polls.answers["Too early"].type) == (("Blank", "Lee", "Roe"), "undecided")


def test_parse_long_answers_tells_line_ups_by_their_candidates():
    rows = ("Lee,35", "Roe,25", "Poe,22", "Kay,18", "Fay,14", "Lee,37", "Roe,28", "Kay,21")
    line_ups = read_polls(make_long_csv("answer", *rows)).line_ups
    assert set(line_ups.select("Lee", "Poe", "Fay").rows()) == {(37, None, 14), (35, 22, None)}


def test_parse_long_answers_keeps_colliding_names_apart():
    rows = ("Lee,Ann Lee,40", "Poe,Lee,30", "Poe,Cy Poe,20")
    assert sorted(read_polls(make_long_csv("answer,candidate_name", *rows)).shares.row(0)) == [20, 30, 40]


def test_parse_long_answers_joins_rows_that_lack_the_sample_size():
    polls = read_polls(make_long_csv("n,answer", "800,Lee,48", ",Roe,45"))
    assert (polls.fields["sample_size"].item(), polls.shares.rows()) == (800, [(48, 45)])


def test_parse_long_answers_keeps_party_letters_apart():
    polls = read_polls(make_long_csv("party", "A,25", "Å,3", "Æ,9", "O,12", "Ø,7"))
    assert polls.shares.to_dicts() == [{"A": 25, "O": 12, "Å": 3, "Æ": 9, "Ø": 7}]
