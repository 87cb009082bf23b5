import polars as pl
import pytest

from hustings.errors import InputError
from hustings.evaluation.congress.peers import read_race_peers

RESULTS = pl.DataFrame({"year": 2022, "office": ["senate", "house"], "race": ["OH", "PA-7"]})
HEADER = "Forecaster,Year,Office,Race,Days out,P dem,Dem share\n"


def read_rows(tmp_path, rows, header=HEADER):
    path = tmp_path / "peers.csv"
    path.write_text(header + rows)
    return read_race_peers(path, RESULTS, ())


def test_read_race_peers_normalizes_cells_and_counts_excluded_rows(tmp_path):
    rows, note = read_rows(
        tmp_path,
        "Mine,2022,Senate,Ohio,0,0.2,47\nMINE,2022,house,pa-07,30,,51\n"
        "Mine,2020,senate,OH,0,0.2,47\nMine,2022,senate,TX,0,0.2,47\n",
    )
    assert rows.rows() == [
        ("Mine", 2022, "senate", "OH", 0, 0.2, 47.0),
        ("Mine", 2022, "house", "PA-7", 30, None, 51.0),
    ]
    assert "2 of 4 rows are scored. Left out: 1 of other years, 1 of races without a result." in note


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Mine,2022,mayor,OH,0,0.2,47", "row 3: office is 'mayor'"),
        ("Mine,2022,senate,Ontario,0,0.2,47", "row 3: race is 'Ontario'"),
        ("Mine,2022,senate,OH,1.5,0.2,47", "row 3: days_out is '1.5'"),
        ("Mine,2022,senate,OH,30,20,47", "chance from 0 to 1"),
        ("Mine,2022,senate,OH,30,0.2,0.47", "share in percent"),
        ("Mine,2022,senate,OH,0,0.3,48", "lists it already"),
        (",2022,senate,OH,0,0.3,48", "Name the forecaster"),
    ],
)
def test_read_race_peers_rejects_an_invalid_row(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read_rows(tmp_path, f"Mine,2022,senate,OH,0,0.2,47\n{row}\n")


def test_read_race_peers_names_the_required_columns(tmp_path):
    with pytest.raises(InputError, match="It needs forecaster, year, office, race, days_out"):
        read_rows(tmp_path, "Mine,2022,OH,0.2\n", "forecaster,year,state,p_dem\n")
