import numpy as np
import polars as pl
import pytest

from hustings import InputError
from hustings.forecasts.seats.allocation import allocate_seats

ELECTIONS = [
    "austria_2019",
    "germany_2025",
    "israel_2015",
    "israel_2022",
    "netherlands_2023",
    "new_zealand_2008",
    "new_zealand_2014",
    "norway_2021",
    "poland_2015",
    "poland_2023",
    "slovakia_2020",
    "spain_2023",
    "uk_2019",
    "uk_2024",
]
DISTRICTS = "district,district_seats,party,votes\nN,3,A,70\nN,3,B,30\nS,2,A,40\nS,2,B,60\n"


def get_seats(allocation):
    return dict(allocation.parties.filter(pl.col("seats") > 0).select("name", "seats").rows())


@pytest.mark.parametrize("election", ELECTIONS)
def test_allocate_seats_reproduces_the_official_result(shared, election):
    path = shared / "world" / f"seats_{election}.csv"
    official = pl.read_csv(path, schema_overrides={"district": pl.String})
    allocation = allocate_seats(path, system=election[:-5].replace("_", "-"))
    if "national_seats" in official.columns:
        assert get_seats(allocation) == dict(
            official.filter(pl.col("national_seats") > 0).select("party", "national_seats").rows()
        )
        return
    winners = official.filter(pl.col("seats") > 0)
    assert get_seats(allocation) == dict(winners.group_by("party").agg(pl.sum("seats")).rows())
    actual = allocation.districts.filter(pl.col("seats") > 0).rows()
    assert sorted(actual) == sorted(winners.select("district", "party", "seats").rows())


@pytest.mark.parametrize("election", ["germany_2025", "poland_2015", "poland_2023"])
def test_allocate_seats_knows_exemptions_without_a_threshold_column(shared, election):
    votes = pl.read_csv(shared / "world" / f"seats_{election}.csv")
    expected = get_seats(allocate_seats(votes, system=election[:-5]))
    assert (
        get_seats(allocate_seats(votes.drop("threshold", "district_seats"), system=election[:-5])) == expected
    )


def test_allocate_seats_allocates_each_district():
    allocation = allocate_seats(DISTRICTS, method="dhondt")
    assert allocation.districts.rows() == [("N", "A", 2), ("N", "B", 1), ("S", "A", 1), ("S", "B", 1)]


def test_allocate_seats_adds_up_districts_for_a_national_system():
    allocation = allocate_seats(DISTRICTS, system="netherlands")
    assert get_seats(allocation) == {"A": 83, "B": 67}
    assert "added up" in allocation.notes[0]


def test_allocate_seats_gives_other_no_seat():
    assert get_seats(allocate_seats({"A": 40, "Other": 50, "B": 10}, method="hare", seats=5)) == {
        "A": 4,
        "B": 1,
    }


def test_allocate_seats_measures_shares_against_100():
    allocation = allocate_seats({"A": 50.5, "B": 35.2, "C": 4.9}, method="dhondt", seats=100, threshold=5)
    assert "C" not in get_seats(allocation)


def test_allocate_seats_applies_options_over_the_system():
    votes = {"Red": 6000, "Blue": 3700, "Grey": 300}
    assert "Grey" not in get_seats(allocate_seats(votes, system="new-zealand"))
    assert get_seats(allocate_seats(votes, system="new-zealand", party_thresholds={"grey": 0}))["Grey"] == 4
    overhang = allocate_seats(
        votes, system="new-zealand", seats=np.int64(120), electorate_seats={"Grey": np.int64(6)}
    )
    assert get_seats(overhang) == {"Red": 72, "Blue": 44, "Grey": 6}


@pytest.mark.parametrize(
    ("votes", "options", "expected"),
    [
        ({"A": 2, "B": 1}, {}, "Give a seat rule"),
        ({"A": 2, "B": 1}, {"method": "dhondt"}, "number of seats"),
        ({"A": 2, "B": 1}, {"method": "dhondt", "system": "uk"}, "not both"),
        ({"A": 2, "B": 1}, {"method": "dhondt", "seats": 0}, "seats must be .*got 0"),
        ({"A": 2, "B": 1}, {"method": "dhondt", "seats": 5, "threshold": 90}, "no party passes"),
        ({"A": 2, "B": 1}, {"system": "spain"}, "has no districts"),
        ({"A": 2, "B": 1}, {"system": "austria", "threshold": 3}, "a system has its own"),
        ({"A": 2, "B": 1}, {"system": "israel", "alliances": ["A,Z"]}, "'Z' is not one of A, B"),
        (DISTRICTS, {"method": "dhondt", "seats": 9}, "seats is 9, but .* add up to 5"),
        ("district,party,votes\nN,A,5\nS,A,4\n", {"method": "hare", "seats": 4}, "district_seats is missing"),
    ],
)
def test_allocate_seats_refuses_with_the_remedy(votes, options, expected):
    with pytest.raises(InputError, match=expected):
        allocate_seats(votes, **options)


@pytest.mark.parametrize("label", ["Independents", "Independent", "Unabhängige"])
def test_allocate_seats_refuses_independents_who_would_win_as_one_list(label):
    with pytest.raises(InputError, match=rf"would win 2 seats.*\({label}\)"):
        allocate_seats({"Red": 500, "Blue": 300, label: 200}, method="dhondt", seats=10)
    pooled = allocate_seats({"Red": 500, "Blue": 300, f"({label})": 200}, method="dhondt", seats=8)
    assert pooled.parties["seats"].to_list() == [5, 3]


@pytest.mark.parametrize(("label", "votes", "expected"), [("Independent", 100, 1), ("Independents", 20, 0)])
def test_allocate_seats_accepts_unambiguous_independents(label, votes, expected):
    allocation = allocate_seats({"Red": 600, "Blue": 300, label: votes}, method="dhondt", seats=10)
    assert allocation.parties.filter(name=label)[0, "seats"] == expected
