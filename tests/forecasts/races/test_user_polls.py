import pytest
from polars.testing import assert_frame_equal

from hustings import InputError
from hustings.archive import load_race_questions, load_races
from hustings.forecasts.races import convert_race_questions, select_race_polls
from hustings.polls import read_questions
from tests.forecasts.races.builders import make_race, make_races

RACES = make_races(
    make_race("OH-S"), make_race("NC"), make_race("OH", "governor"), make_race("PA-7", "house")
)


def select(text, default_office=None, races=RACES):
    return select_race_polls(
        convert_race_questions(read_questions(text), 2026, default_office), races, as_of="2026-11-03"
    )


def get_polls(selection):
    return selection.polls.select("office", "race", "dem", "rep").rows()


def test_convert_race_questions_reads_long_table_of_several_offices():
    selection = select("""poll_id,pollster,office,state,stage,end_date,sample_size,candidate,party,pct
1,Acme,Senate,Ohio,general,2026-09-01,800,Ann Lee,DEM,45
1,Acme,Senate,Ohio,general,2026-09-01,800,Rita Roe,REP,47
2,Acme,Governor,Ohio,general,2026-09-02,800,Bo Kim,DEM,44
2,Acme,Governor,Ohio,general,2026-09-02,800,Al Fox,REP,48
3,Acme,House,PA-7,general,2026-09-03,500,Cy Day,DEM,50
3,Acme,House,PA-7,general,2026-09-03,500,Sam Poe,REP,43
4,Acme,Senate,NC,primary,2026-02-03,500,Di Orr,DEM,50
4,Acme,Senate,NC,primary,2026-02-03,500,Ed Wu,DEM,43
""")
    assert get_polls(selection) == [
        ("senate", "OH-S", 45, 47),
        ("governor", "OH", 44, 48),
        ("house", "PA-7", 50, 43),
    ]
    assert selection.receipt["status"].to_list() == ["used"] * 6 + ["dropped"] * 2
    assert selection.races.filter(race="PA-7").select("dem", "rep").row(0) == ("Cy Day", "Sam Poe")


def test_convert_race_questions_reads_party_columns_and_reports_bad_rows():
    text = """pollster,state,end_date,sample_size,Democrat,Republican,Undecided
Acme,US,2026-09-01,1000,48,44,8
Acme,NC,2026-09-02,800,47,45,8
Acme,PA-7,2026-09-03,500,46,46,8
Acme,NC,someday,800,47,45,8
"""
    selection = select(text, "senate")
    assert get_polls(selection) == [
        ("house", "US", 48, 44),
        ("senate", "NC", 47, 45),
        ("house", "PA-7", 46, 46),
    ]
    assert selection.receipt["row"].to_list() == [2, 3, 4, 5]
    assert "row 5, set aside" in selection.warnings[-1]
    with pytest.raises(InputError, match="the polls of NC could be for several offices"):
        select(text)


def test_convert_race_questions_keeps_generic_candidate_apart_from_nominee():
    selection = select(
        """poll_id,question_id,pollster,state,end_date,sample_size,candidate,party,pct
1,1,Acme,NC,2026-09-01,800,Ann Lee,DEM,45
1,1,Acme,NC,2026-09-01,800,Rita Roe,REP,47
1,2,Acme,NC,2026-09-01,800,Generic Democrat,DEM,49
1,2,Acme,NC,2026-09-01,800,Rita Roe,REP,44
""",
        "senate",
    )
    assert get_polls(selection) == [("senate", "NC", 45, 47)]


def test_convert_race_questions_matches_bare_surnames_to_nominees():
    text = "pollster,state,end_date,sample_size,Roe,Lee\nAcme,NC,2026-09-02,800,47,45\n"
    races = make_races(make_race("NC", dem="Ann Lee", rep="Rita Roe", nominated=True))
    assert get_polls(select(text, "senate", races)) == [("senate", "NC", 45, 47)]


def test_convert_race_questions_does_not_take_candidates_for_generic_ballot():
    selection = select("pollster,end_date,sample_size,Lee (D),Roe (R)\nAcme,2026-09-02,800,47,45\n", "senate")
    assert selection.polls.is_empty()
    assert "add a state column" in selection.warnings[-1]


def test_convert_race_questions_does_not_take_presidential_polls_for_senate():
    rows = "".join(f"Acme,{state},2026-09-02,800,47,45\n" for state in ("NC", "OH", "PA", "US"))
    selection = select("pollster,state,end_date,sample_size,Lee (D),Roe (R)\n" + rows, "senate")
    assert set(selection.receipt["reason"]) == {"a poll of another office: president"}


@pytest.mark.parametrize(
    ("year", "office", "names"),
    [
        (2024, "senate", ["senate_polls_2024.csv"]),
        (2024, "house", ["house_polls_2018_2024.csv", "generic_ballot_polls_2018_2024.csv"]),
    ],
)
def test_convert_race_questions_agrees_with_archive_loader(archive, year, office, names):
    races = load_races(year).filter(office=office)
    answers = load_race_questions(year)
    sources = (
        convert_race_questions(read_questions([archive / name for name in names]), year),
        answers.filter(office=office),
    )
    actual, expected = (select_race_polls(source, races, as_of=f"{year}-11-05").polls for source in sources)
    columns = ["race", "end_date", "known", "sample_size", "dem", "rep"]
    assert_frame_equal(actual.select(columns), expected.select(columns), check_row_order=False)


def test_validate_rows_refuses_polls_without_a_race_and_suggests_a_title_that_works():
    text = "pollster,date,sample_size,Ann Lee (D),Rita Roe (R)\nAcme,2026-09-01,800,45,47\n"
    with pytest.raises(InputError, match=r"no poll is left.*'Senate election in Ohio'"):
        select(text, "senate").validate_rows()
    selection = select(f"Senate election in Ohio\n{text}", "senate")
    selection.validate_rows()
    assert get_polls(selection) == [("senate", "OH-S", 45, 47)]
