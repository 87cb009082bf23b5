"""Which numeric columns are shares."""

import pytest

from hustings import InputError, read_polls
from tests.polls.helpers import make_csv


def read_names_with_column(header, *cells):
    return read_polls(make_csv(f"Lee,Roe,{header}", *(f"46,44,{cell}" for cell in cells))).names


@pytest.mark.parametrize(
    "header",
    [
        "EV",
        "Len",
        "Stars",
        "sigma",
        "SE",
        "Design effect",
        "Lee change",
        "Roe +/-",
        "Lee lower",
        "Lead (D)",
        "Region code",
    ],
)
def test_assign_share_columns_ignores_statistics(header):
    assert read_names_with_column(header, 3, 2, 4) == ("Lee", "Roe")


@pytest.mark.parametrize(
    "header",
    ["Day", "Weeks", "Link", "House", "Fine (R)", "Moe (D)", "Moe", "Five Stars", "ANO", "Land", "Blanco"],
)
def test_assign_share_columns_keeps_a_leader_named_like_a_header(header):
    polls = read_polls(make_csv(f"Lee,Roe,{header}", "28,22,41", "29,23,42", "27,21,40"))
    assert polls.candidates == ("Lee", "Roe", header.partition(" (")[0])
    assert polls.shares.row(0) == (28, 22, 41)


@pytest.mark.parametrize("cells", [(1, 4, 9), (30, 25, 28)], ids=["counter", "overflow"])
def test_assign_share_columns_ignores_a_day_that_is_no_share(cells):
    assert read_names_with_column("Day", *cells) == ("Lee", "Roe")


@pytest.mark.parametrize("header", ["Third Way", "Campo del Sur", "Ann Weeks"])
def test_assign_share_columns_keeps_a_name_that_contains_a_known_word(header):
    assert read_names_with_column(header, 9, 8, 9) == ("Lee", "Roe", header)


def test_assign_share_columns_tells_a_party_from_references():
    assert (
        read_names_with_column("Ref", "7%", "9%")
        == read_names_with_column("Ref", 7, 9)
        == ("Lee", "Roe", "Ref")
    )
    assert (
        read_names_with_column("Ref", "[7]", "[9]") == read_names_with_column("Ref.", 1, 2) == ("Lee", "Roe")
    )


def test_assign_share_columns_tells_a_flag_from_a_small_party():
    assert read_names_with_column("weighted", 1, 0, 1) == ("Lee", "Roe")
    assert read_names_with_column("Poe", 1, 0, 1) == ("Lee", "Roe", "Poe")


def test_assign_share_columns_tells_a_lead_from_a_hyphenated_name():
    assert read_names_with_column("Lee-Roe", 2, 2) == ("Lee", "Roe")
    polls = read_polls(make_csv("Lee,Roe,Lee-Roe", "36,34,20", "37,33,21"))
    assert (polls.shares.row(0), polls.joint_lists) == ((36, 34, 20), {})


def test_assign_share_columns_finds_a_party_in_one_row_of_many():
    rows = [
        f"2026-01-01,{40 + index / 1000},{'7%' if index == 1 else 'Not Available'}" for index in range(1200)
    ]
    assert read_polls("date,Lee,Poe\n" + "\n".join(rows)).shares["Poe"].drop_nulls().to_list() == [7]


def test_assign_share_columns_is_not_misled_by_a_row_of_sums():
    text = make_csv("Lee,Roe,Day", "28,22,41", "29,23,42", "27,21,40") + "Total,,3000,84,66,123\n"
    assert read_polls(text).names == ("Lee", "Roe", "Day")


@pytest.mark.parametrize(("headers", "row"), [("Lee,Sum", "42,50"), ("Lee,Roe,Poe,Sum", "20,15,10,28")])
def test_assign_share_columns_asks_about_a_leader_named_like_a_statistic(headers, row):
    with pytest.raises(InputError, match="is 'Sum' a candidate"):
        read_polls(make_csv(headers, row, row))
    assert "Sum" in read_polls(make_csv(headers, row, row), columns={"share": "Sum"}).candidates


@pytest.mark.parametrize("header", ["Rank", "Moe", "Day"])
def test_assign_share_columns_keeps_a_trailing_candidate_with_a_warning(header):
    text = make_csv(f"Lee,Roe,{header}", "46,44,4", "47,43,5", "45,44,4")
    polls = read_polls(text)
    assert polls.shares[header].to_list() == [4, 5, 4]
    (warning,) = polls.warnings
    assert f"columns={{'ignore': '{header}'}}" in warning
    assert read_polls(text, columns={"ignore": header}).names == ("Lee", "Roe")


def test_assign_share_columns_warns_of_an_ignored_column_that_fits_the_totals():
    text = make_csv("Lee,Roe,Sum", "42,38,12", "43,37,13")
    polls = read_polls(text)
    assert polls.names == ("Lee", "Roe")
    (warning,) = polls.warnings
    assert "columns={'share': 'Sum'}" in warning
    assert read_polls(text, columns={"share": "Sum"}).shares["Sum"].to_list() == [12, 13]


@pytest.mark.parametrize(
    ("headers", "row"),
    [
        ("Lee,Roe,Sum", "46,44,90"),
        ("Lee,Roe,Lead", "50,41,9"),
        ("Lee,Roe,MoE", "46,44,3.1"),
        ("moe,lee,roe", "3.1,46,44"),
    ],
)
def test_assign_share_columns_does_not_warn_of_a_true_statistic(headers, row):
    polls = read_polls(make_csv(headers, row, row))
    assert (len(polls.names), polls.warnings) == (2, ())
