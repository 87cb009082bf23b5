import polars as pl
import pytest
import xlsxwriter

import hustings
from hustings.archive.baselines import load_baseline
from tests.factories import make_polls


@pytest.mark.parametrize(
    ("country", "columns"),
    [("spain", ["district", "district_seats", "party", "votes"]), ("poland", ["district", "party", "votes"])],
)
def test_load_baseline_agrees_with_the_reference_votes(archive, shared, country, columns):
    expected = pl.read_csv(
        shared / "world" / f"seats_{country}_2023.csv", schema_overrides={"district": pl.String}
    )
    actual = load_baseline(f"{country}-2023")
    assert sorted(actual[columns].rows()) == sorted(expected.filter(pl.col("votes") > 0)[columns].rows())


def test_load_baseline_reads_spanish_workbook_layout(mock_archive):
    rows = [
        [None, None, None, "RED", None, "BLUE ", None],
        ["Código de Provincia", "Nombre de Provincia", "Votos en blanco", *["Votos", "Diputados"] * 2],
        [1, "North / Norte ", 10, 600, 2, 300, 1],
        [2, "South", 20, 900, 4, 0, 0],
        [None, "Total", 30, 1500, 6, 300, 1],
    ]
    with xlsxwriter.Workbook(mock_archive / "spain_2023_provinces.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for index, row in enumerate(rows, 4):
            sheet.write_row(index, 0, row)
    assert sorted(load_baseline("spain-2023").rows()) == [
        ("North/Norte", 3, "(blank)", 10),
        ("North/Norte", 3, "BLUE", 300),
        ("North/Norte", 3, "RED", 600),
        ("South", 4, "(blank)", 20),
        ("South", 4, "RED", 900),
    ]


def test_average_swings_archived_polish_baseline(mock_archive):
    header = "Nr okręgu;KOMITET WYBORCZY REDS;KOALICYJNY KOMITET WYBORCZY BLUES\n"
    rows = "".join(f"{district};6000;4000\n" for district in range(1, 42))
    (mock_archive / "poland_2023_districts.csv").write_text(header + rows, encoding="utf-8-sig")
    polls = make_polls({"Reds": [35] * 20, "Blues": [65] * 20}, 10, noise_scale=0)
    seats = hustings.average(polls, election_day="2030-01-21", system="poland").seats
    assert seats["name"].to_list() == ["Blues", "Reds"]
    assert seats["mean"].to_list() == pytest.approx([0.65 * 460, 0.35 * 460], abs=15)
