"""Names across files, and labels."""

import pytest

from hustings import InputError, read_polls
from hustings.polls import read_questions
from tests.polls.helpers import make_csv

APPROVAL = "pollster,date,approve,disapprove\nAcme,2026-01-01,42,55\n"
YES_NO = "pollster,date,yes,no\nBolt,2026-01-05,40,57\n"


def test_combine_questions_merges_a_surname_into_the_full_name():
    polls = read_polls([make_csv("Lee,Roe", "48,45"), "date,Ann Lee (D),Bo Roe\n2026-02-01,47,46\n"])
    assert (polls.shares.rows(), polls.parties) == ([(48, 45), (47, 46)], {"Ann Lee": "dem"})
    assert "merged into 'Ann Lee'" in polls.columns.filter(column="Lee")["read_as"].item()


def test_combine_questions_reads_yes_beside_a_politician_as_approve():
    polls = read_polls([APPROVAL, "politician,date,yes,no\nAnn Lee,2026-01-05,40,57\n"])
    assert polls.shares.to_dict(as_series=False) == {"approve": [42, 40], "disapprove": [55, 57]}


def test_apply_labels_merges_answers_from_several_files():
    with pytest.raises(InputError, match=r"answer different questions.*label="):
        read_polls([APPROVAL, YES_NO])
    polls = read_polls([APPROVAL, YES_NO], label={"yes": "Approve", "no": "Disapprove"})
    assert polls.shares.to_dict(as_series=False) == {"Approve": [42, 40], "Disapprove": [55, 57]}


def test_apply_labels_keeps_types_parties_and_parts():
    text = make_csv("A+B,A,B,Lee (D),Undecided", "30,,,35,9", ",22,6,35,9", ",22,6,35,9")
    polls = read_polls(text, label={"Undecided": "Floating", "lee": "Others", "A": "Ash"})
    assert polls.shares.rows() == read_polls(text).shares.rows()
    assert polls.candidates == ("A+B", "Ash", "B", "Others")
    assert (polls.parties, polls.joint_lists) == ({"Others": "dem"}, {"A+B": ("Ash", "B")})


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ({"yes": "no"}, "answers to one question"),
        ({"maybe": "x"}, "no poll asks about"),
        ({"yes": "state"}, "cannot be"),
    ],
)
def test_apply_labels_rejects_an_invalid_label(label, message):
    with pytest.raises(InputError, match=message):
        read_polls(YES_NO, label=label)


PARTY_CHANGE_CSV = """pollster,end_date,cycle,state,candidate_name,party,pct
Acme,2018-10-01,2018,AZ,Kay Lee,DEM,48
Acme,2018-10-01,2018,AZ,Bo Roe,REP,46
Bolt,2018-10-05,2018,AZ,Kay Lee,DEM,49
Bolt,2018-10-05,2018,AZ,Bo Roe,REP,45
Acme,2020-10-01,2020,AZ,Kay Lee,IND,41
Acme,2020-10-01,2020,AZ,Al Poe,REP,50
"""


@pytest.mark.parametrize("is_split", [False, True], ids=["one table", "two tables"])
def test_read_questions_gives_a_name_its_party_in_each_election(is_split):
    header, *rows = PARTY_CHANGE_CSV.splitlines()
    source = ["\n".join([header, *part]) for part in (rows[:4], rows[4:])] if is_split else PARTY_CHANGE_CSV
    assert [read_polls(source, cycle=cycle).parties["Kay Lee"] for cycle in (2018, 2020)] == ["dem", "ind"]
    answers = read_questions(source).to_answer_frame().filter(name="Kay Lee")
    assert answers["party"].to_list() == ["dem", "dem", "ind"]


def test_combine_questions_keeps_the_parties_of_namesakes_in_two_states():
    sources = [
        make_csv("state,Brown (D),Roe (R)", "OH,48,46"),
        make_csv("state,Poe (D),Brown (R)", "NV,50,40"),
    ]
    assert read_polls(sources, state="NV").parties == {"Poe": "dem", "Brown": "rep"}
    answers = read_questions(sources).to_answer_frame().filter(name="Brown")
    assert answers.select("state", "party").rows() == [("OH", "dem"), ("NV", "rep")]
