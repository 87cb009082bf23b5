"""`as_it_stood` when a joint list replaces its parts."""

from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hustings

FIRST_DATE = date(2031, 3, 1)


def make_merger_polls(forms):
    """Return a poll for each letter of `forms`: `J` gives the joint list, and `P` its parts."""
    return pl.DataFrame(
        {
            "pollster": ("Acme", "Borealis", "Cobalt")[index % 3],
            "end_date": FIRST_DATE + timedelta(2 * index),
            "sample_size": 1000,
            "population": "lv" if index > 5 else "rv",
            "Reds+Greens": 33 + index % 2 if form == "J" else None,
            "Reds": 20 + index % 3 if form == "P" else None,
            "Greens": 11 - index % 2 if form == "P" else None,
            "Blues": 38 - index % 4,
            "Golds": 22 + index % 2,
        }
        for index, form in enumerate(forms)
    )


def assert_equals_run_as_of(table, day, source, **options):
    expected = hustings.average(source, as_of=day, **options).latest.sort("name")
    assert_frame_equal(table.filter(date=day).drop("date").sort("name"), expected, abs_tol=2e-4)


@pytest.mark.parametrize(
    ("forms", "options"),
    [
        ("PPPPPJJJ", {}),
        ("JJJJPPPP", {}),
        ("JPPJJPPJ", {}),
        ("PPPPPJJJ", {"names": ["Blues", "Golds"]}),
        ("PPPPPJJJ", {"without": "Acme", "jumps": "2031-03-06"}),
    ],
)
def test_refit_earlier_days_equals_run_as_of_each_day(forms, options):
    polls = make_merger_polls(forms)
    table = hustings.average(polls, **options).as_it_stood
    assert table["date"].is_sorted()
    for day in polls["end_date"][1:]:
        assert_equals_run_as_of(table, day, polls, **options)


def test_refit_earlier_days_allows_options_that_only_later_polls_satisfy():
    polls = make_merger_polls("PPPPPJJJ").with_columns(
        pollster=pl.when(pl.int_range(pl.len()) == 7).then(pl.lit("Dune")).otherwise("pollster")
    )
    anchors = {"2031-03-15": {"Reds+Greens": 33}}
    table = hustings.average(polls, without="Dune", population="lv", anchors=anchors).as_it_stood
    assert_equals_run_as_of(table, FIRST_DATE + timedelta(6), polls)


def test_refit_earlier_days_shows_dutch_parties_before_their_merger(shared):
    path = shared / "world/polls/polls_netherlands_europe_elects.csv"
    table = hustings.average(path).as_it_stood
    assert table.filter(name="GL+PvdA")["date"].min().year == 2023
    for day in (date(2021, 3, 1), date(2023, 7, 16), date(2023, 7, 17)):
        assert_equals_run_as_of(table, day, path)
