"""Headers and row labels as encyclopedia pages write them."""

import pytest

from hustings import read_polls


def test_read_polls_recognizes_a_pollster_header_that_mentions_links():
    polls = read_polls("Polling firm/Link,Date,Lee,Roe\nAcme,2026-03-01,48,44\n")
    assert polls.fields["pollster"].to_list() == ["Acme"]


def test_read_polls_keeps_a_voting_result_as_a_result():
    polls = read_polls("Pollster,Date,Lee,Roe\nAcme,2026-03-01,48,44\nVoting result,2026-03-03,47,53\n")
    assert (len(polls), polls.results["Roe"].to_list()) == (1, [53])


def test_read_polls_does_not_take_a_qualifier_for_an_acronym():
    rows = "Acme (MRP),2026-03-01,48,44\nAcme,2026-03-05,47,45\n"
    assert read_polls(f"Pollster,Date,Lee,Roe\n{rows}").fields["pollster"].to_list() == ["Acme (MRP)", "Acme"]


def test_read_polls_types_an_abbreviation_before_another_question():
    polls = read_polls("Date,Lee,Roe,Poe,UND,2PP Lee,2PP Roe\n2026-03-01,42,38,14,6,52,48\n")
    assert polls.answers["UND"].type == "undecided"


def test_read_polls_types_a_label_that_includes_the_undecided():
    polls = read_polls("Date,Lee,Roe,DK/Someone else\n2026-03-01,48,44,8\n")
    assert polls.answers["DK/Someone else"].type == "undecided"


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Und.", "undecided"),
        ("Haven't decided", "undecided"),
        ("Sin definir", "undecided"),
        ("Não irá votar", "non-vote"),
        ("Would stay home", "non-vote"),
        ("No vote", "non-vote"),
        ("Sonstige und Freie", "other"),
        ("Vote No", "candidate"),
        ("No Labels", "candidate"),
    ],
)
def test_read_polls_types_the_largest_answer(label, expected):
    assert read_polls(f"Date,Lee,Roe,{label}\n2026-03-01,30,28,42\n").answers[label].type == expected


def test_read_polls_ranks_no_vote_beside_yes_vote():
    polls = read_polls("Date,Yes vote,No vote,Undecided\n2026-03-01,40,52,8\n")
    assert polls.candidates == read_polls(polls).candidates == ("Yes vote", "No vote")
