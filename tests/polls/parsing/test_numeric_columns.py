from datetime import date

import pytest

from hustings import InputError, read_polls
from hustings.polls import parse_dates, parse_numbers, read_table


@pytest.mark.parametrize("shares", [[2.1, 0.9, 1.5], [0.5, 1.0, 0.8]])
def test_convert_to_percent_keeps_a_small_party_in_percent(shares):
    text = "".join(f"2028-09-0{day},{share}\n" for day, share in enumerate(shares, start=1))
    assert read_polls(f"Date,Pirates\n{text}").shares["Pirates"].to_list() == shares


def test_parse_numbers_and_parse_dates_read_any_table():
    table = read_table(
        'Monthly figures\n\nobservation_date;JOBS;PRICES\n2027-03;"159.100,5";.\n2027-04;159.200,0;3,5\n'
    )
    assert parse_dates(table, "observation_date").to_list() == [date(2027, 3, 1), date(2027, 4, 1)]
    assert parse_numbers(table, "jobs").to_list() == [159100.5, 159200]
    assert parse_numbers(table, "PRICES").to_list() == [None, 3.5]
    with pytest.raises(InputError, match=r"row 4, column 'JOBS'.*not a date"):
        parse_dates(table, "JOBS")
    ratings = read_table("My ratings\nState,Rating\nOhio,Lean R\nIowa,Toss-up\n")
    assert ratings.cells.rows() == [("Ohio", "Lean R"), ("Iowa", "Toss-up")]
    assert parse_numbers(ratings, "Rating", strict=False).null_count() == 2


@pytest.mark.parametrize("size", ["1000000000000", "1e12"])
def test_parse_sample_size_column_rejects_sizes_past_the_limit(size):
    with pytest.raises(InputError, match=r"row 2.*limit of 50,000,000"):
        read_polls(f"date,n,Lee\n2020-10-04,{size},50\n")


def test_parse_numbers_takes_an_ambiguous_decimal_mark_from_other_columns():
    table = read_table("date;jobs;prices;rate\n2025-09-01;159.500;324,368;4,3\n")
    assert [parse_numbers(table, header).item() for header in ("jobs", "prices")] == [159_500, 324.368]


def test_parse_numbers_reads_three_decimals_as_a_fraction():
    table = read_table("observation_date,PAYEMS\n2025-11-01,159.526\n2025-12-01,159.576\n")
    assert parse_numbers(table, "PAYEMS").to_list() == [159.526, 159.576]
