"""Polls that a two-party model must refuse."""

import pytest

from hustings import InputError, forecast, read_polls
from hustings.polls import (
    read_questions,
    select_contest,
    validate_contest,
)
from tests.polls.helpers import make_csv


def validate(headers, *rows):
    polls = read_polls(make_csv(headers, *rows), names=["Lee", "Roe"])
    return validate_contest(polls, office="president", cycle=2028, dem="Lee", rep="Roe")


@pytest.mark.parametrize(
    ("headers", "row", "message"),
    [
        ("office,Lee,Roe", "Senate,48,45", "a Senate election.*office='senate'"),
        ("stage,Lee,Roe", "primary,48,45", "a primary"),
        ("cycle,Lee,Roe", "2032,48,45", "the 2032 election"),
        ("Lee (R),Roe (D)", "48,45", "marks Lee as a Republican.*dem='Roe' rep='Lee'"),
        ("Lee (D),Roe (I)", "48,45", "marks Roe as an independent"),
        ("Lee,Roe,Kay", "27,22,46", "Kay leads"),
        ("Lee,Roe,Kay", "40,22,30", "Kay is second"),
    ],
)
def test_validate_contest_rejects_unsuitable_polls(headers, row, message):
    with pytest.raises(InputError, match=message):
        validate(headers, row)


def test_validate_contest_notes_a_third_candidate_from_ten_percent():
    (note,) = validate("Lee,Roe,Kay", "42,40,11", "43,40,13")
    assert note.startswith("Kay averages 12%")
    assert validate("Lee,Roe,Kay,Undecided", "40,36,9,15") == ()


def test_validate_contest_only_notes_a_candidate_of_one_state():
    (note,) = validate("state,Lee,Roe,Kay", *["US,48,45,"] * 4, "UT,25,30,35")
    assert "of UT" in note


def test_validate_contest_ignores_a_third_candidate_who_has_left():
    assert validate("Lee,Roe,Kay", "27,22,46", *["48,45,"] * 12) == ()


def test_validate_contest_sees_line_ups_that_the_names_exclude():
    polls = read_polls(
        "pollster,date,Lee,Roe,Kay\nAcme,2026-10-04,48,45,\nAcme,2026-10-04,27,22,46\n", names=["Lee", "Roe"]
    )
    with pytest.raises(InputError, match="Kay leads"):
        validate_contest(polls, office="president", dem="Lee", rep="Roe")


@pytest.mark.parametrize(
    ("politician", "is_valid"),
    [("Bo Roe (2nd term)", True), ("President Roe", True), ("Gov. Roe", False), ("Ann Lee", False)],
)
def test_validate_contest_checks_whose_approval_it_is(politician, is_valid):
    polls = read_polls(make_csv("politician,yes,no", f"{politician},45,50"))
    if is_valid:
        assert validate_contest(polls, office="president", subjects=["Bo Roe"]) == ()
    else:
        with pytest.raises(InputError, match="not of the president"):
            validate_contest(polls, office="president", subjects=["Bo Roe"])


@pytest.mark.parametrize(
    ("stem", "office"),
    [("ohio_senate", "senate"), ("generic-ballot-2026", "house"), ("Governors", "governor")],
)
def test_validate_contest_refuses_a_file_named_for_another_office(tmp_path, stem, office):
    path = tmp_path / f"{stem}.csv"
    path.write_text(make_csv("Dem,Rep", "48,44"))
    with pytest.raises(InputError, match=f"give office='{office}'"):
        validate_contest(read_polls(path), office="president")
    path.write_text(make_csv("office,Dem,Rep", "President,48,44"))
    assert validate_contest(read_polls(path), office="president") == ()


@pytest.mark.parametrize("stem", ["white_house_polls", "president_and_senate"])
def test_validate_contest_accepts_an_ambiguous_file_name(tmp_path, stem):
    path = tmp_path / f"{stem}.csv"
    path.write_text(make_csv("Dem,Rep", "48,44"))
    assert validate_contest(read_polls(path), office="president") == ()


@pytest.mark.parametrize("names", [{}, {"dem": "yes", "rep": "no"}])
def test_validate_vote_intention_refuses_a_forecast_from_approval_polls(names):
    with pytest.raises(InputError, match="the answers are yes, no, not candidates"):
        forecast(2028, polls=make_csv("yes,no", "42,55"), as_of="2026-06-01", **names)


def test_validate_contest_suggests_the_requested_year():
    questions = read_questions(
        make_csv("office,cycle,Dem,Rep", *["House,2026,48,44"] * 2, "House,2028,47,45")
    )
    with pytest.raises(InputError, match="run `forecast 2028` with office='house'"):
        select_contest(questions, office="president", cycle=2028)
