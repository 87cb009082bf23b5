import zipfile
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from hustings import InputError
from hustings.archive import RELEASE_LAG_DAYS
from hustings.training.user_inputs.economy import merge_economy
from tests.polls.formats.helpers import CASES

LAST_LEVELS = {
    "jobs": 160_237.0,
    "spending": 21_000.0,
    "income": 17_400.0,
    "prices": 326.0,
    "sp500": 6900.0,
    "unemployment": 4.4,
}
ARCHIVE_MONTHS = pl.date_range(date(2023, 1, 1), date(2025, 12, 1), "1mo", eager=True)
ARCHIVED = pl.concat(
    pl.select(
        month=ARCHIVE_MONTHS, series=pl.lit(name), value=pl.Series(level * np.exp(0.001 * np.arange(-35, 1)))
    ).with_columns(released=pl.col("month").dt.month_end() + timedelta(RELEASE_LAG_DAYS[name]))
    for name, level in LAST_LEVELS.items()
)
"""A stand-in for the archive, in which every series grows by 0.1% a month until December 2025."""
LEVEL_RATIOS = pl.DataFrame({"series": list(LAST_LEVELS), "ratio": 1.01})


def make_series(header="PAYEMS", level=160_000, first_month=date(2025, 10, 1), month_count=32, growth=0.001):
    months = pl.date_range(first_month, date(2030, 1, 1), "1mo", eager=True).head(month_count)
    values = (level * np.exp(growth * np.arange(month_count))).round(3)
    return pl.DataFrame({"observation_date": months, header: values})


def merge(source, series=None, **read_options):
    merged = merge_economy(ARCHIVED, LEVEL_RATIOS, source, 2028, read_options)
    return merged.filter(series=series) if series else merged


def compute_growth(series):
    return np.diff(np.log(series["value"].to_numpy()))


def test_merge_economy_releases_a_month_after_its_lag_or_on_the_stated_day():
    assert merge(make_series(), "jobs")["released"][-1] == date(2028, 6, 10)
    stated = make_series().with_columns(released=pl.col("observation_date") + timedelta(33))
    assert merge(stated, "jobs")["released"][-1] == date(2028, 6, 3)


def test_merge_economy_is_independent_of_the_file_format():
    table = make_series().with_columns(UNRATE=4.5)
    expected = merge(table)
    european = table.rename(str.lower).write_csv(separator=";", decimal_comma=True, date_format="%d/%m/%Y")
    sources = [
        table.write_csv(),
        "Monthly figures\n\n" + european,
        table.reverse().write_csv(date_format="%Y-%m"),
        table.rename({"observation_date": "DATE"}),
        [table.drop("UNRATE"), table.drop("PAYEMS"), table.head(3)],
    ]
    for source in sources:
        assert merge(source).equals(expected)


@pytest.mark.parametrize(("name", "unemployment"), [("fred_two_sheets.xlsx", 4.4), ("fredgraph.zip", 4.5)])
def test_merge_economy_reads_every_sheet_and_archived_file(name, unemployment, caplog):
    merged = merge(CASES / name)
    for series in ("jobs", "unemployment", "sp500"):
        assert merged.filter(series=series)["month"].max() == date(2026, 11, 1)
    assert merged.filter(series="unemployment")["value"][-1] == unemployment
    assert "no use is made" not in caplog.text


def test_merge_economy_warns_of_unused_tables_columns_and_months(tmp_path, caplog):
    old = pl.DataFrame({"observation_date": [date(2001, 1, 1)], "PAYEMS": [130_000.0]})
    with zipfile.ZipFile(tmp_path / "fred.zip", "w") as archive:
        archive.writestr("monthly.csv", pl.concat([old, make_series()]).with_columns(HOUST=1.0).write_csv())
        archive.writestr("quarterly.csv", make_series("GDP").write_csv())
    merge(tmp_path / "fred.zip")
    assert "no use is made of 'HOUST'" in caplog.text
    assert "(quarterly.csv): no use is made of the table with 'observation_date', 'GDP'" in caplog.text
    assert "1 of 33 set aside" in caplog.text


@pytest.mark.parametrize("level", [160, 159_000])
@pytest.mark.parametrize(
    "series",
    [
        make_series(level=1000),
        make_series(level=1000, first_month=date(2026, 1, 1)),
        make_series(level=1000, first_month=date(2026, 1, 1), month_count=1),
        make_series(level=1000, first_month=date(2025, 1, 1), month_count=4),
    ],
    ids=["overlapping", "adjacent", "one adjacent month", "ending before the archive"],
)
def test_splice_series_adds_no_step_at_any_level(series, level):
    merged = merge(series.with_columns(pl.col("PAYEMS") * level / 1000), "jobs")
    assert compute_growth(merged) == pytest.approx(0.001, abs=1e-5)


def test_splice_series_keeps_the_archives_growth_after_the_users_last_month():
    growth = compute_growth(
        merge(make_series(first_month=date(2025, 1, 1), month_count=4, growth=-0.01), "jobs")
    )
    assert growth[-11:] == pytest.approx([-0.01] * 3 + [0.001] * 8, abs=1e-6)


def test_splice_series_bridges_an_adjacent_series_with_its_own_growth(caplog):
    jobs = merge(CASES / "fred_no_overlap.csv", "jobs").filter(pl.col("month") >= date(2025, 12, 1))
    assert np.diff(jobs["value"]) == pytest.approx(50, abs=1)
    assert "jobs does not overlap the archive" in caplog.text


def test_splice_series_rejects_a_long_gap_and_names_a_start_that_works():
    with pytest.raises(InputError, match="Export it from 2025-12-01 or earlier"):
        merge(make_series(first_month=date(2026, 9, 1)))
    assert len(merge(make_series(first_month=date(2025, 12, 1), month_count=12), "jobs")) == 36 + 11


def test_merge_economy_averages_days_at_the_archives_level_ratio():
    text = "DATE,SP500\n2026-01-02,7000\n2026-01-19,.\n2026-01-20,7100\n2026-02-13,7200\n"
    months = merge(text, "sp500").tail(2)
    assert months["value"].to_list() == pytest.approx([7050 * 1.01, 7200 * 1.01])
    assert months["released"].to_list() == [date(2026, 2, 1), date(2026, 3, 1)]


def test_splice_series_does_not_take_its_level_from_part_of_a_month():
    text = "DATE,SP500\n2025-11-26,6000\n2025-11-28,6000\n2025-12-01,6800\n2025-12-31,6800\n2026-01-02,6868\n"
    assert merge(text, "sp500")["value"][-2:].to_list() == pytest.approx([6900, 6969])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,GDP\n2026-01-01,3\n", "none of FRED's series PAYEMS"),
        ("when,UNRATE\n2026-01-01,4\n", "no column named 'observation_date'"),
        ("date,UNRATE\n2027-01-01,high\n", "row 2.*not a number"),
        ("date,UNRATE\n2027-01-01,0.044\n", "row 2.*units"),
        ("date,PAYEMS\n2027-01-01,-0.2\n", "row 2.*level"),
        ("date,PAYEMS\n2025-12-01,159,526\n", "row 2.*more cells"),
        (
            "date,PAYEMS,UNRATE,CPIAUCSL\n2025-11-01,159500,4.5,325\n2025-12-01,159526,326\n",
            "row 3.*fewer cells",
        ),
        ("date,UNRATE\n2027-01-01,4\n2027-01-01,5\n", "row 3.*differs from.*row 2"),
        ("date,UNRATE\n2027-01-01,4\n,5\n", "row 3.*no date"),
        ("date,UNRATE\nJan-26,4\nFeb-26,4\n", "row 2.*no year"),
        ("date,UNRATE,released\n2027-03-01,4,2027-01-01\n", "row 2.*cannot be released"),
        ("date,UNRATE\n2017-01-01,4\n", "nothing in it bears on 2028"),
    ],
)
def test_merge_economy_rejects_invalid_input_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        merge(text)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_merge_economy_reads_three_decimals_as_a_fraction(separator):
    text = "observation_date,PAYEMS\n2025-12-01,159.576\n2026-01-01,159.9\n2026-02-01,160\n"
    values = merge(text.replace(",", separator), "jobs")["value"].to_numpy()[-3:]
    np.testing.assert_allclose(values / values[0], [1, 159.9 / 159.576, 160 / 159.576])
