"""The loaders of past elections, on small invented files that have the sources' layouts and faults."""

from datetime import date

import polars as pl
import pytest

from hustings import archive
from hustings.archive.congress.leans import add_leans

RESULT_FILES = {
    "results_2000_2024.csv": """cycle,stage,state_abbrev,candidate_name,ballot_party,alt_result_text,votes
2020,general,NY,Lee,DEM,,500
2020,general,NY,Lee,WFP,,100
2020,general,NY,Roe,REP,,400
2020,general,NY,Roe,REP,,400
2020,general,PA,Lee,DEM,,400
2020,general,PA,Roe,REP,,400
2020,general,PA,Poe,LIB,,200
2020,general,PR,Lee,DEM,,900
2020,primary,PA,Lee,DEM,,700
2020,general,MO,Lee,DEM,,80
2020,general,MO,Roe,REP,,120
2024,general,MO,Lee,DEM,,70
2024,general,MO,Roe,REP,,130
""",
    "results_1948_2020.csv": """year,state,democratic,republican,other,notes
2020,New York,99,1,0,
1948,Mississippi,80,5,15,States' Rights ticket
1948,Alabama,80,19,1,States' Rights ticket
""",
    "national_1948_2020.csv": "year,dem,rep\n1948,0.5,0.45\n",
}


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).write_text(text)


def test_results_sum_party_lines_and_prefer_counts(mock_archive):
    write_files(mock_archive, RESULT_FILES)
    results = archive.results()
    shares = dict(results.filter(year=2020).select("state", "share").rows())
    assert shares == pytest.approx({"MO": 40, "NY": 60, "PA": 50, "US": 54})
    assert results.filter(year=2020, state="PA")["dem"].item() == 40
    assert results.filter(year=1948).select("state", "dem").rows() == [("MS", 15), ("US", 50)]


def test_add_leans_uses_the_previous_presidential_election(mock_archive):
    header = "year,state,seat_number,pres_year,last_pres_r2p\n"
    districts = {
        "district_president_2010_2024.csv": f"{header}2022,PA,1,2020,0.4\n2022,PA,2,2020,0.55\n",
        "district_president_2026.csv": f"{header}2026,PA,1,2024,0.9\n",
    }
    write_files(mock_archive, RESULT_FILES | districts)
    races = pl.DataFrame(
        {
            "year": 2022,
            "office": ["house", "house", "senate"],
            "state": ["PA", "PA", "NY"],
            "race": ["PA-1", "PA-2", "NY"],
        }
    ).cast({"year": pl.Int64})
    actual = add_leans(races)
    assert actual["lean"].to_list() == pytest.approx([60 - 54, 45 - 54, 60 - 54])
    assert actual["redrawn"].to_list() == [True, True, False]


def test_economy_replaces_repeated_values_with_the_later_sources_growth(mock_archive):
    early = "year,month,jobs,pce,rdpi,cpi,ics,sp500,unemp\n2024,5,9,9,9,9,70,200,4\n2024,6,9,9,9,9,70,200,4\n"
    late = """date,PAYEMS,DPCERA3M086SBEA,PCEPI,RPI,CPIAUCSL,UMCSENTx,S&P 500,UNRATE
Transform:,5,5,5,5,5,2,5,2
5/1/2024,1,1,1,1,1,70,100,5
6/1/2024,1,1,1,1,1,70,110,5
7/1/2024,1,1,1,1,1,70,120,6
"""
    write_files(mock_archive, {"economy_1940_2024.csv": early, "fred_md_2026_01.csv": late})
    economy = archive.economy()
    assert economy.filter(series="sp500")["value"].to_list() == [200, 220, 240]
    assert economy.filter(series="unemployment").select("value", "released").row(-1) == (6, date(2024, 8, 10))


def test_approval_merges_versions_and_prefers_adults(mock_archive):
    early = """president,poll_start,poll_end,polling_institute,approval,disapproval,sample_size
Ann Lee,2020-01-01,2020-01-03,Acme,40,50,1000
Ann Lee,2020-01-01,2020-01-03,Acme,42,52,800
Ann Lee,2020-02-01,2020-02-03,Acme,60,50,1000
"""
    late = """poll_id,question_id,politician,pollster,start_date,end_date,created_at,population,\
sample_size,yes,no
p,1,Bo Roe,Bolt,3/1/25,3/3/25,3/20/25,lv,700,48,49
p,2,Bo Roe,Bolt,3/1/25,3/3/25,3/20/25,a,900,44,50
"""
    write_files(mock_archive, {"approval_1937_2025.csv": early, "approval_2025_2026.csv": late})
    actual = archive.approval().select("known", "approve", "disapprove", "sample_size").rows()
    assert actual == [(date(2020, 1, 10), 41, 51, 1000), (date(2025, 3, 20), 44, 50, 900)]


def test_ratings_leave_out_the_outcome(mock_archive):
    text = "year,Abbreviation,Rating,Dateline,Winner\n2020,PA,Lean D,10/28/20,D\n"
    write_files(mock_archive, {"cook_ratings.csv": text})
    assert archive.ratings().rows() == [(2020, "PA", "Lean D", date(2020, 10, 28))]


def test_load_race_results_finds_the_incumbent_and_the_runoff_winner(mock_archive):
    header = (
        "cycle,state_abbrev,office_seat_name,special,stage,politician_id,candidate_name,ballot_party,votes,"
        "ranked_choice_round,winner,alt_result_text\n"
    )
    senate = """2016,GA,Class III,false,general,1,Ann Lee,DEM,400,,false,
2016,GA,Class III,false,general,2,Bo Roe,REP,600,,true,
2022,GA,Class III,false,general,1,Ann Lee,DEM,432,,false,
2022,GA,Class III,false,general,2,Bo Roe,REP,468,,false,
2022,GA,Class III,false,general,3,Cy Poe,LIB,100,,false,
2022,GA,Class III,false,runoff,1,Ann Lee,DEM,510,,true,
2022,GA,Class III,false,runoff,2,Bo Roe,REP,490,,false,
"""
    district_header = "year,state,seat_number,pres_year,last_pres_r2p\n"
    files = {
        "senate_results.csv": header + senate,
        "governor_results.csv": header,
        "house_results_1998_2022.csv": header,
        "house_results_1976_2024.csv": "year,state_po,district,candidate,party,writein,candidatevotes\n",
        "house_incumbents.csv": "year,state,seat_number,incumbent_running\n",
        "district_president_2010_2024.csv": district_header,
        "district_president_2026.csv": district_header,
    }
    write_files(mock_archive, RESULT_FILES | files)
    race = archive.load_race_results().filter(year=2022).row(0, named=True)
    assert (race["incumbent"], race["winner"], race["rule"]) == ("Bo Roe", "Ann Lee", "runoff")
    assert (race["dem_share"], race["final_dem_share"]) == (48, 51)
