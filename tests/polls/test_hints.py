"""Each hint in a refusal works, and gives the right reading."""

import json

import pytest

import hustings
from tests.polls.helpers import get_shares, get_suggested_arguments, make_csv, make_html_table

LONG_ROWS = "14/03/2026;Faro;41\n14/03/2026;Ponte;33\n"
# The text, the words before the hint, and the shares of the last poll once the hint is followed.
REFUSALS = {
    "end date": ("pollster,Closed,Lee\nAcme,2020-10-04,50\n", "fieldwork:", {"Lee": 50}),
    "end beside a start": ("start,Closed,Lee\n2020-10-01,2020-10-04,50\n", "Give", {"Lee": 50}),
    "sample size": ("date,Asked,Lee\n2020-10-04,800,50\n", "or give", {"Lee": 50}),
    "second column": ("date,Lee,Lee\n2020-10-04,45,50\n", "or give", {"Lee": 45}),
    "long table": (f"Date;Puolue;Kannatus\n{LONG_ROWS}", "answer, give", {"Faro": 41, "Ponte": 33}),
    "subgroup": ("date,group,yes\n2020-10-04,Old,40\n2020-10-04,Young,60\n", "for example with", {"yes": 40}),
    "stray column": (
        make_csv("Lee,Roe,Enthusiasm", "27,25,55", "28,24,53"),
        "for example with",
        {"Lee": 28, "Roe": 24},
    ),
    "ignored leader": (
        make_csv("Lee,Roe,Sum", "28,22,41", "29,23,42"),
        "Give",
        {"Lee": 29, "Roe": 23, "Sum": 42},
    ),
    "matchups": (
        make_csv("Lee,Poe,Roe", "44,,46", ",48,46", ",49,45"),
        "for example with",
        {"Poe": 49, "Roe": 45},
    ),
    "races": (
        make_csv("state,Lee,Roe,Poe,Fay", "OH,44,46,,", "PA,,,48,45"),
        "for example with",
        {"Lee": 44, "Roe": 46},
    ),
    "offices": (
        make_csv("office,Dem,Rep", "Senate,44,46", "House,48,45"),
        "for example with",
        {"Dem": 48, "Rep": 45},
    ),
    "stages": (
        make_csv("stage,Lee,Roe", "Dem primary,44,46", "GOP primary,48,45"),
        "for example with",
        {"Lee": 44, "Roe": 46},
    ),
    "questions": (
        make_csv("Approve,Disapprove,Favorable,Unfavorable", "44,52,40,55"),
        "for example with",
        {"Approve": 44, "Disapprove": 52},
    ),
}


@pytest.mark.parametrize(("text", "lead_in", "expected"), REFUSALS.values(), ids=list(REFUSALS))
def test_polls_command_suggests_arguments_that_work(run_cli, tmp_path, text, lead_in, expected):
    path = tmp_path / "polls.csv"
    path.write_text(text, encoding="utf-8")
    arguments = get_suggested_arguments(run_cli("polls", path), lead_in)
    assert run_cli("polls", path, *arguments, "--json").json["polls"][-1]["shares"] == expected


def test_polls_command_suggests_a_sheet_that_works(run_cli, tmp_path):
    page = make_html_table("Date|Lee|Roe", "1 Oct 2026|44|46", above="<h2>National</h2>")
    page += make_html_table("Date|Lee|Roe", "1 Oct 2026|20|30", above="<h2>Scotland</h2>")
    (tmp_path / "page.html").write_text(page, encoding="utf-8")
    assert "give --sheet Scotland" in run_cli("polls", tmp_path / "page.html").err
    document = run_cli("polls", tmp_path / "page.html", "--sheet", "Scotland", "--json").json
    assert get_shares(document, "2026-10-01") == {"Lee": 20, "Roe": 30}


def test_check_totals_hint_leaves_out_every_bloc(run_cli, tmp_path):
    path = tmp_path / "polls.csv"
    rows = ("7,33.5,19,21,15,40.5,55", "8,32.5,19,22,15,40.5,56", "7,34.5,19,21,14,41.5,54")
    path.write_text(make_csv("V,S,M,SD,C,Left,Right", *rows))
    arguments = get_suggested_arguments(run_cli("polls", path))
    assert json.loads(run_cli("polls", path, *arguments, "--json").out)["names"] == ["V", "S", "M", "SD", "C"]


def test_polls_command_suggests_a_party_primary_beside_an_unassigned_one(run_cli, tmp_path):
    path = tmp_path / "polls.csv"
    rows = ("primary,60,20,,", "primary,61,21,,", *["Dem primary,,,48,40"] * 3)
    path.write_text(make_csv("stage,Lee,Roe,Poe,Fay", *rows))
    arguments = get_suggested_arguments(run_cli("polls", path, "--stage", "primary"))
    assert run_cli("polls", path, *arguments, "--json").json["names"] == ["Poe", "Fay"]
    assert len(run_cli("polls", path, "--names", "Lee,Roe", "--json").json["polls"]) == 2


@pytest.mark.parametrize("state", ["OH", "OH-5", "PA"])
def test_polls_command_suggests_a_state_that_works(run_cli, tmp_path, state):
    path = tmp_path / "polls.csv"
    path.write_text(make_csv("state,Dem,Rep", "OH-3,63,31", "OH-3,61,33", "OH-8,35,60"))
    arguments = get_suggested_arguments(run_cli("polls", path, "--state", state))
    assert [poll["shares"]["Dem"] for poll in run_cli("polls", path, *arguments, "--json").json["polls"]] == [
        63,
        61,
    ]


def test_polls_command_suggests_a_politician_that_works(run_cli, tmp_path):
    paths = [tmp_path / "ames.csv", tmp_path / "bell.csv"]
    paths[0].write_text(make_csv("politician,yes,no", *["Ames,60,30"] * 4))
    paths[1].write_text(make_csv("politician,yes,no", *["Bell,40,50"] * 3))
    arguments = get_suggested_arguments(run_cli("polls", *paths), "or give")
    assert [
        poll["shares"]["yes"] for poll in run_cli("polls", *paths, *arguments, "--json").json["polls"]
    ] == [60] * 4


def test_forecast_command_suggests_average_arguments_that_work(run_cli, tmp_path):
    path = tmp_path / "polls.csv"
    rows = ("OH,Senate,44,46", "OH,Senate,44,46", "OH,Governor,30,60", "PA,Senate,55,40")
    path.write_text(make_csv("state,office,Dem,Rep", *rows))
    arguments = get_suggested_arguments(run_cli("forecast", "2028", "--polls", path), "`average` with")
    latest = run_cli("average", path, *arguments, "--json").json["latest"]
    assert {entry["name"]: round(entry["mean"]) for entry in latest} == {"Dem": 44, "Rep": 46}


@pytest.mark.parametrize(
    ("headers", "row", "arguments", "lead_in"),
    [
        ("Lee (D),Roe (R)", "48,44", ["--dem", "Roe", "--rep", "Lee"], "Give"),
        ("Lee (D),Roe (R),Keen", "30,25,40", [], "no candidate, give"),
    ],
    ids=["party marks", "third column"],
)
def test_forecast_command_suggests_arguments_that_work(run_cli, tmp_path, headers, row, arguments, lead_in):
    path = tmp_path / "polls.csv"
    path.write_text(make_csv(headers, row, row))
    command = ("forecast", "2028", "--polls", path, "--as-of", "2026-06-01", "--json")
    document = run_cli(*command, *get_suggested_arguments(run_cli(*command, *arguments), lead_in)).json
    assert (document["dem"], document["rep"]) == ("Lee", "Roe")


def test_forecast_names_poll_year_in_its_messages():
    with pytest.raises(TypeError, match="are poll_year, sheet"):
        hustings.forecast(2028, pol_year=2026)
    with pytest.raises(hustings.InputError, match=r"^poll_year: 26 is not between"):
        hustings.forecast(2028, polls=make_csv("Lee (D),Roe (R)", "48,44"), poll_year=26)
