"""Contests named in cells and headings."""

import pytest

from hustings.polls.cells.contests import parse_contest_cell, parse_politician, parse_round
from hustings.polls.cells.headings import find_heading_contest, find_heading_state


def get_known_parts(label):
    return {name: value for name, value in label._asdict().items() if value is not None}


@pytest.mark.parametrize(
    ("text", "expected", "remainder"),
    [
        ("U.S. Senate", {"office": "senate"}, ""),
        ("2026-GOV-AK", {"office": "governor", "cycle": 2026}, "ak"),
        ("2008_Pres-D_NH", {"office": "president", "stage": "dem primary", "cycle": 2008}, "nh"),
        ("Ohio Senate - Lee vs. Roe", {"office": "senate"}, "ohio"),
        ("special primary runoff", {"stage": "primary", "round": 2, "is_special": True}, ""),
        ("Attorney General", {"office": "attorney general"}, ""),
        ("Two-party preferred", {"measure": "two-party preferred"}, ""),
        ("European", {}, "european"),
    ],
)
def test_parse_contest_cell_returns_the_parts_and_the_remainder(text, expected, remainder):
    label, actual_remainder = parse_contest_cell(text)
    assert (get_known_parts(label), actual_remainder) == (expected, remainder)


@pytest.mark.parametrize(
    ("headings", "expected", "state"),
    [
        (["2026 Ohio gubernatorial election"], {"office": "governor", "cycle": 2026}, "OH"),
        (["2026 Ohio's 9th congressional district election"], {"office": "house", "cycle": 2026}, "OH-9"),
        (["U.S. House elections in Ohio", "District 9"], {"office": "house"}, "OH-9"),
        (
            ["Senate election in Texas", "Republican primary", "Runoff"],
            {"office": "senate", "stage": "rep primary", "round": 2},
            "TX",
        ),
        (["Polls since the 2024 primary", "Primary vote"], {}, None),
        (["House effects", "Governor Lee vs. Roe"], {}, None),
        (["Gov. Ames job approval"], {"office": "governor", "measure": "approval", "subject": "Ames"}, None),
    ],
)
def test_find_heading_contest_combines_nested_headings(headings, expected, state):
    assert get_known_parts(find_heading_contest(headings)) == expected
    assert find_heading_state(headings) == state


def test_parse_round_reads_numbers_and_words():
    texts = ("1", "2.0", "first", "Deuxième tour", "1º turno", "run-off", "3")
    assert list(map(parse_round, texts)) == [1, 2, 1, 2, 1, 2, None]


def test_parse_politician_takes_the_office_from_a_title():
    assert get_known_parts(parse_politician("Sen. Ann Lee")) == {"office": "senate", "subject": "Ann Lee"}
    assert get_known_parts(parse_politician("Bo Roe (2nd term)")) == {"subject": "Bo Roe"}


def test_parse_contest_cell_tells_a_stage_code_from_oregon():
    label, remainder = parse_contest_cell("2018_House-GSR_TX-6")
    assert (label.office, label.round, label.is_special, remainder) == ("house", 2, True, "tx 6")
    assert parse_contest_cell("2026-GOV-OR")[1] == "or"
