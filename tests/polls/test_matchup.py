"""Matching names, and telling one race from several matchups."""

import pytest

from hustings import InputError, read_polls
from hustings.polls import (
    read_questions,
)
from tests.polls.helpers import make_csv


def test_find_matchup_error_detects_a_change_of_nominee():
    text = "date,Lee,Poe,Roe\n2024-06-01,44,,46\n2024-06-02,44,,47\n2024-08-01,,48,46\n"
    assert read_questions(text).matchups == {("Lee", "Roe"): 2, ("Poe", "Roe"): 1}
    with pytest.raises(InputError, match="several matchups"):
        read_polls(text)


def test_match_names_ignores_a_party_label():
    polls = read_polls("Date,Aubry PA,Le Brun PB,Roe Jr.\n2026-03-01,30,28,4\n", names=["le brun", "Aubry"])
    assert polls.shares.rows() == [(28, 30)]


@pytest.mark.parametrize(
    "rows",
    [
        ["30,25,,15,10,", "31,,22,16,10,", "29,26,,15,11,"],
        ["42,30,,8,,", "41,31,,9,,", ",,30,,9,43"],
    ],
    ids=["alternative candidates", "renamed lists"],
)
def test_find_matchup_error_accepts_a_crowded_race(rows):
    assert (
        len(
            read_polls(
                make_csv("Lee,Roe,Poe,Fay,Kay,Orr", *(f"{row},3" for row in rows)).replace("Orr", "Orr,Ash")
            )
        )
        == 3
    )


def test_find_matchup_error_detects_concurrent_races_with_no_common_name():
    rows = ["30,25,15,,,", ",,,28,22,18"] * 2
    with pytest.raises(InputError, match="several matchups"):
        read_polls(make_csv("Lee,Roe,Poe,Fay,Kay,Orr", *rows))


def test_find_matchup_error_suggests_the_current_matchup():
    with pytest.raises(InputError, match=r"Lee v Roe \(6\), Poe v Roe \(4\).*\['Poe', 'Roe'\]"):
        read_polls(make_csv("Lee,Poe,Roe", *["44,,46"] * 6, *[",48,46"] * 4))


@pytest.mark.parametrize("query", ["Lee,Roe", "Lee; Roe", "lee vs roe"])
def test_split_queries_reads_a_list_of_names(query):
    assert read_polls(make_csv("Lee,Roe,Poe", "48,45,3"), names=query).names == ("Lee", "Roe")


def test_find_matchup_error_accepts_a_primary_with_hypothetical_line_ups():
    header = "date,stage,Lee,Roe,Poe,Fay,Kay\n"
    head_to_heads = "2026-01-05,primary,,,,45,30\n2026-02-01,primary,48,40,,,\n2026-02-08,primary,47,,38,,\n"
    with pytest.raises(InputError, match="several matchups"):
        read_polls(header + head_to_heads)
    text = header + head_to_heads + "2026-02-15,primary,40,34,15,,\n"
    assert len(read_polls(text)) == 4
    with pytest.raises(InputError, match="add a column 'stage' that says primary"):
        read_polls(text.replace("stage,", "").replace("primary,", ""))
