"""The plain file and a `Polls` passed back give the same figures as the original, under any names."""

from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hustings
from hustings import read_polls
from hustings.errors import InputError
from hustings.polls import choose_polls, read_questions
from tests.polls.helpers import make_csv

DAY = date(2026, 10, 1)
MEAN_SHARES = {"Lee": 26, "Roe": 24, "Poe": 15, "Fay": 12, "Undecided": 8}
LINE_UP_CSV = """pollster,date,sample_size,Lee (D),Roe (R),Poe,Fay
Acme,2026-10-01,900,34,30,22,10
Acme,2026-10-01,900,40,44,,12
Bolt,2026-10-05,800,35,30,21,10
Bolt,2026-10-05,800,41,45,,11
Crux,2026-10-09,700,34,31,21,11
Crux,2026-10-09,700,39,45,,12
"""


@st.composite
def draw_question(draw):
    absent = draw(st.sampled_from([(), ("Poe",), ("Fay",), ("Roe",), ("Undecided",), ("Poe", "Undecided")]))
    shares = {
        name: None if name in absent else float(mean + draw(st.integers(-1, 1)))
        for name, mean in MEAN_SHARES.items()
    }
    return {
        "pollster": draw(st.sampled_from(["Acme", "Bolt"])),
        "end_date": DAY + timedelta(draw(st.integers(0, 1))),
        "published": draw(st.sampled_from([DAY + timedelta(1), DAY + timedelta(3)])),
        "population": draw(st.sampled_from(["lv", "rv"])),
        "sample_size": 800,
        **shares,
    }


def get_selection(source, **arguments):
    """Return every table that a model reads, or None if the arguments are refused."""
    try:
        polls = choose_polls(read_questions(source), **arguments)
    except InputError:
        return None
    shares, line_ups = (
        [{name: share for name, share in row.items() if share is not None} for row in table.to_dicts()]
        for table in (polls.shares, polls.line_ups)
    )
    return polls.fields.rows(), shares, sorted(sorted(row.items()) for row in line_ups), polls.results.rows()


@settings(max_examples=40)
@given(
    st.lists(draw_question(), min_size=2, max_size=14),
    st.lists(st.sampled_from(["Lee", "Roe", "Poe", "Fay"]), max_size=3, unique=True),
    st.booleans(),
    st.sampled_from([None, DAY + timedelta(1)]),
)
def test_with_results_preserves_the_selection_under_any_names(rows, names, keep_all_answers, as_of):
    full_question = {
        **rows[0],
        "pollster": "Crux",
        **{name: float(mean) for name, mean in MEAN_SHARES.items()},
    }
    frame = pl.DataFrame([full_question, *rows])
    polls = read_polls(frame)
    arguments = {"names": names, "keep_all_answers": keep_all_answers, "as_of": as_of}
    expected = get_selection(frame, **arguments)
    assert expected is not None
    assert get_selection(polls.with_results().write_csv(), **arguments) == expected
    assert get_selection(polls, **arguments) == expected


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".json"])
def test_save_keeps_the_line_up_that_changes_the_leader(tmp_path, suffix):
    names = ["Lee", "Roe", "Fay"]
    path = read_polls(LINE_UP_CSV).save(tmp_path / f"plain{suffix}")
    assert read_polls(path).shares["Lee"].to_list() == [34, 35, 34]
    assert read_polls(path, names=names).shares.rows() == [(40, 44, 12), (41, 45, 11), (39, 45, 12)]
    assert read_polls(path).parties == {"Lee": "dem", "Roe": "rep"}


def test_average_of_polls_passed_back_equals_that_of_the_original():
    arguments = {"names": ["Lee", "Roe", "Fay"], "election_day": "2026-11-03"}
    expected = hustings.average(LINE_UP_CSV, **arguments).to_dict()
    actual = hustings.average(read_polls(LINE_UP_CSV), **arguments).to_dict()
    assert expected["latest"][0]["name"] == "Roe"
    assert (actual["latest"], actual["election_day"]) == (expected["latest"], expected["election_day"])


def test_with_results_gives_a_polls_line_ups_one_id():
    assert read_polls(LINE_UP_CSV).with_results()["poll_id"].to_list() == [1, 1, 2, 2, 3, 3]


def test_with_results_has_one_row_for_a_poll_with_one_line_up():
    text = "pollster,date,population,Lee,Roe\nAcme,2026-10-01,lv,46,45\nAcme,2026-10-01,lv,48,43\n"
    assert read_polls(text + "Acme,2026-10-01,rv,40,40\n").with_results().write_csv() == (
        "pollster,state,start_date,end_date,published,sample_size,population,moe,Lee,Roe\n"
        "Acme,US,2026-10-01,2026-10-01,,,lv,,47.0,44.0\n"
    )


def test_with_results_omits_line_ups_published_after_known_by():
    text = "pollster,end_date,published,Lee,Roe,Poe,Fay\nAcme,2026-10-01,2026-10-02,34,30,22,10\n"
    polls = read_polls(text + "Acme,2026-10-01,2026-10-09,40,44,,12\n")
    assert (polls.with_results().height, polls.known_by("2026-10-05").with_results().height) == (2, 1)


def test_with_results_keeps_the_parts_of_a_summed_joint_list():
    text = make_csv("Reds,Pinks,Reds+Pinks,Blues", "20,11,,35", "21,10,,34", ",,33,34", ",,32,35")
    polls = read_polls(text)
    assert read_polls(polls).shares.rows() == polls.shares.rows() == [(31, 35), (31, 34), (33, 34), (32, 35)]
    assert read_polls(polls, names=["Reds", "Pinks"]).shares.rows() == [(20, 11), (21, 10)]


@pytest.mark.parametrize(("header", "cell"), [("cycle", "2026"), ("election_date", "2026-11-03")])
def test_with_results_keeps_the_election(tmp_path, header, cell):
    polls = read_polls(make_csv(f"{header},Lee (D),Roe (R)", f"{cell},48,44"))
    path = polls.save(tmp_path / "plain.csv")
    assert pl.read_csv(path, infer_schema=False).columns[8:] == [header, "Lee (D)", "Roe (R)"]
    assert read_polls(path).contest == polls.contest
    with pytest.raises(InputError, match="2026 election"):
        hustings.forecast(2028, polls=path, as_of="2028-10-01")


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("polls_france_2022.csv", ["Emmanuel Macron", "Xavier Bertrand", "Marine Le Pen"]),
        ("polls_spain_europe_elects.csv", ["PP", "PSOE+Sumar"]),
    ],
)
def test_with_results_preserves_the_selection_of_real_files(shared, path, names):
    path = shared / "world/polls" / path
    assert get_selection(read_polls(path), names=names)[1] == get_selection(path, names=names)[1]


def make_saved_file(last_date):
    dates = ["2022-07-10", *(f"2026-03-{day:02}" for day in range(1, 7)), last_date]
    rows = (
        f"{['Pino', 'Pino Ricerche'][index % 2]},US,,{day},,,,,44.0,40.0,9.0,{4.0 * (index > 5)}\n"
        for index, day in enumerate(dates)
    )
    return f"pollster,state,start_date,end_date,published,sample_size,population,moe,A,B,C,D\n{''.join(rows)}"


def test_is_saved_plain_file_keeps_rows_and_values_as_written():
    polls = read_polls(make_saved_file("2026-03-09"))
    assert polls.shares["D"].to_list() == [0] * 6 + [4] * 2
    assert polls.fields["pollster"].to_list() == ["Pino", "Pino Ricerche"] * 4


def test_is_saved_plain_file_excludes_a_typed_file():
    polls = read_polls(make_saved_file("2026-03-09").replace(".0", ""))
    assert polls.shares["D"].to_list() == [None] * 5 + [4] * 2
    assert polls.fields["pollster"].n_unique() == 1


def test_is_saved_plain_file_excludes_a_frame():
    polls = read_polls(pl.read_csv(make_saved_file("2026-03-09").encode()))
    assert polls.shares["D"].to_list() == [None] * 5 + [4] * 2
    assert polls.fields["pollster"].n_unique() == 1


def test_is_saved_plain_file_still_drops_an_isolated_newest_poll():
    polls = read_polls(make_saved_file("2036-03-09"))
    assert len(polls) == 7
    assert "2036-03-09" in polls.warnings[0]
