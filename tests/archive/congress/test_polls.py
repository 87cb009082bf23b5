from datetime import date

import polars as pl
import pytest

from hustings import InputError
from hustings.archive import load_generic_ballot_averages, load_race_questions
from hustings.archive.congress.schema import ANSWER_SCHEMA


@pytest.mark.parametrize("year", range(1998, 2027, 2))
def test_load_race_questions_has_valid_fields(archive, year):
    answers = load_race_questions(year)
    assert answers.schema == ANSWER_SCHEMA
    assert set(answers["office"]) == {"senate", "house", "governor"}
    assert answers["race"].str.contains(r"^[A-Z]{2}(-S|-[1-9]\d?)?$").all()
    assert "US" in answers["race"]
    assert not answers["race"].str.starts_with("PR").any()
    assert answers["percent"].is_between(0, 100).all()
    assert not (answers["published"] < answers["end_date"]).any()
    assert answers.filter(pl.col("start_date") > pl.col("end_date"), pl.col("reason").is_null()).is_empty()
    assert (
        answers.select(pl.struct("office", "race", "end_date").n_unique().over("question").max()).item() == 1
    )


def test_load_race_questions_separates_special_senate_races(archive):
    for year, race, candidate in [(2020, "GA-S", "Raphael Warnock"), (2024, "NE-S", "Pete Ricketts")]:
        assert set(load_race_questions(year).filter(candidate=candidate)["race"]) == {race}
    assert load_race_questions(2014).filter(race="OK-S")["question"].n_unique() == 16


def test_load_race_questions_parses_early_senate_polls(archive):
    answers = load_race_questions(2014).filter(office="senate")
    assert set(answers.filter(race="KS")["party"]) == {"rep", "ind"}
    assert not answers["pollster"].str.contains(r"\([DR]\)|\*").any()
    assert set(answers.filter(pollster="PPP")["partisan"]) == {"dem"}
    assert load_race_questions(2006).filter(race="MD", stage="primary")["question"].n_unique() == 4


def test_load_race_questions_2026_merges_may_and_august_files(archive):
    answers = load_race_questions(2026)
    races = answers.filter(pl.col("race") != "US", stage="general")
    may = pl.read_csv(archive / "senate_polls_2026_may.csv", infer_schema=False)
    created = pl.col("created_at").str.to_date("%m/%d/%y %H:%M")
    end_date = pl.col("end_date").str.to_date("%m/%d/%y")  # a few polls were entered before this date
    may = may.filter(pl.col("state") != "US", stage="general")
    expected = may.select("poll_id", published=pl.max_horizontal(created, end_date))
    assert expected.join(answers, on=["poll_id", "published"], how="anti").is_empty()
    assert (races["end_date"].max(), races["published"].max()) == (date(2026, 8, 19), date(2026, 8, 22))
    house = pl.read_csv(archive / "house_polls_2026_may.csv", infer_schema=False)
    senate = pl.read_csv(archive / "senate_polls_2026_may.csv", infer_schema=False)
    later = races.filter(office="senate").join(pl.concat([house, senate]), on="poll_id", how="anti")
    assert later["published"].min() >= date(2026, 5, 20)
    assert set(races.filter(candidate="Dan Osborn")["party"]) == {"ind"}
    assert not races["candidate"].str.contains("Don't know|Would not vote").any()
    assert races.select(pl.col("percent").sum().over("question").max()).item() < 110


def test_load_race_questions_2026_lists_each_generic_poll_in_one_file(archive):
    generic = load_race_questions(2026).filter(race="US")
    assert generic.select(pl.col("file").n_unique().over("start_date", "end_date").max()).item() == 1
    assert generic["end_date"].max() == date(2026, 8, 3)


def test_load_race_questions_is_empty_for_2028_without_archive():
    assert load_race_questions(2028).is_empty()
    with pytest.raises(InputError, match="got 2025"):
        load_race_questions(2025)


def test_load_generic_ballot_averages_has_one_row_per_day(archive):
    averages = load_generic_ballot_averages()
    assert averages["date"].is_unique().all()
    assert averages.row(0) == (date(1995, 11, 9), 50, 44)


def test_load_race_questions_reads_fivethirtyeight_layout(mock_archive):
    fields = dict.fromkeys(("partisan", "sponsors", "subpopulation", "pollster_rating_name", "seat_name"))
    fields |= {"poll_id": 1, "question_id": 1, "pollster": "Acme", "population": "LV", "sample_size": 800}
    fields |= {"start_date": "9/1/22", "end_date": "9/4/22", "created_at": "9/3/22 10:00", "cycle": 2022}
    fields |= {"election_date": "11/8/22", "stage": "general", "ranked_choice_reallocated": False}
    answer = fields | {"state": "Ohio", "seat_number": 0, "candidate_name": "Ames", "party": "DEM", "pct": 47}
    files = {
        "senate_polls_2018_2022.csv": [
            answer | {"office_type": "U.S. Senate", "seat_name": seat_name}
            for seat_name in ("Class III", "Class II")
        ],
        "house_polls_2018_2024.csv": [
            answer | {"office_type": "U.S. House", "seat_number": 7, "party": "LIB"}
        ],
        "governor_polls_2018_2024.csv": [answer | {"office_type": "Governor", "cycle": 2018}],
        "generic_ballot_polls_2018_2024.csv": [fields | {"dem": 45, "rep": 44}],
    }
    for name, rows in files.items():
        pl.DataFrame(rows).write_csv(mock_archive / name)
    answers = load_race_questions(2022)
    assert answers.select("office", "race", "candidate", "party", "percent").rows() == [
        ("senate", "OH", "Ames", "dem", 47),
        ("senate", "OH-S", "Ames", "dem", 47),
        ("house", "OH-7", "Ames", "other", 47),
        ("house", "US", None, "dem", 45),
        ("house", "US", None, "rep", 44),
    ]
    assert answers.select("population", "published").unique().rows() == [("lv", date(2022, 9, 4))]
