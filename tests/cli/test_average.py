"""`hustings average`, as a user runs it."""

import json

import polars as pl
import pytest

import hustings
from hustings.estimates import ESTIMATE_FIELDS
from tests.factories import make_polls, to_date


@pytest.fixture
def polls_path(steady, tmp_path):
    steady.write_csv(tmp_path / "polls.csv")
    return tmp_path / "polls.csv"


@pytest.mark.parametrize("model", ["default", "dewitt"])
def test_average_json_files_and_library_agree(run_cli, polls_path, steady, tmp_path, model):
    options = ["--model", model, "--election-day", "2030-08-01", "--actual", "ames=51,5%"]
    completed = run_cli("average", polls_path, *options, "--json", "--out", tmp_path / "out")
    assert "150 polls" in completed.err
    assert completed.json == json.loads((tmp_path / "out/average.json").read_bytes())
    for frame in (steady, pytest.importorskip("pandas").read_csv(polls_path)):
        result = hustings.average(frame, model=model, election_day="2030-08-01", actual={"Ames": 51.5})
        assert completed.json == result.to_dict()
    assert completed.json["as_of"] == "2030-07-19"
    assert set(completed.json["latest"][0]) >= {"name", *ESTIMATE_FIELDS}
    assert set(completed.json["election_day"][0]) >= {"name", "p_first", *ESTIMATE_FIELDS}
    assert len(completed.json["house_effects"]) == (16 if model == "default" else 0)
    trend = pl.read_csv(tmp_path / "out/trend.csv")
    assert trend.columns[:7] == ["date", "name", *ESTIMATE_FIELDS] and trend.height == 2 * 213
    assert pl.read_csv(tmp_path / "out/receipt.csv").height == 150


def test_average_summary_never_claims_certainty(run_cli, tmp_path):
    make_polls({"Ames": [70] * 30, "Boyd": [28] * 30}, 30).write_csv(tmp_path / "rout.csv")
    out = run_cli(
        "average", tmp_path / "rout.csv", "--election-day", "2030-02-01", "--actual", "Ames=68.8"
    ).out
    assert "Average of 30 polls as of 2030-01-30" in out
    assert ">99%" in out and "<1%" in out and "68.8" in out


def test_average_warns_of_a_mistyped_poll(run_cli, steady, tmp_path):
    steady.with_columns(steady["Ames"].clone().scatter(149, 4.8)).write_csv(tmp_path / "typo.csv")
    completed, pollster = run_cli("average", tmp_path / "typo.csv", "--json"), steady["pollster"][149]
    assert completed.json["outliers"] == [
        {"date": "2030-07-19", "pollster": pollster, "name": "Ames", "share": 4.8}
    ]
    assert f"Ames 4.8 in the poll by {pollster} that ends on 2030-07-19" in completed.err


def test_average_summary_has_the_title_and_names_the_event(run_cli, polls_path):
    options = polls_path, "--election-day", "2030-08-01", "--title", "Mayor of Ashby"
    assert run_cli("average", *options).out.startswith("Mayor of Ashby\n")
    assert "Passes 50%" in run_cli("average", *options, "--names", "Ames").out
    assert "First of these" in run_cli("average", *options, "--names", "Ames", "--names", "Boyd").out


def test_average_summary_has_the_lead_its_movers_the_threshold_and_the_assumptions(
    run_cli, polls_path, tmp_path
):
    options = (
        "--election-day 2030-08-01 --lead Boyd Ames --since 2030-07-01 --threshold 45 --poll-bias Ames=2"
    )
    out = run_cli("average", polls_path, *options.split(), "--out", tmp_path / "out").out
    assert "Boyd over Ames: -" in out
    assert "leave out the error that all polls share" in out
    assert "with 13 new polls" in out
    assert "Reaches 45%" in out
    assert "Changed assumptions: poll bias Ames +2. With the defaults: the projection has Ames 5" in out
    assert pl.read_csv(tmp_path / "out/lead.csv").columns == ["date", *ESTIMATE_FIELDS]
    assert pl.read_csv(tmp_path / "out/contributions.csv").height == 13
    assert pl.read_csv(tmp_path / "out/poll_diagnostics.csv").height == 300


def test_average_filters_polls_already_read(steady):
    result = hustings.average(hustings.read_polls(steady), where={"pollster": "Firm A0x"})
    assert len(result.polls) == steady.filter(pollster="Firm A0x").height


def test_average_passes_settings_to_dewitts_model(run_cli, polls_path):
    document = run_cli(
        "average", polls_path, "--model", "dewitt", "--walk-sd", "0.5", "--initial", "Ames=30", "--json"
    ).json
    assert (
        document == hustings.average(polls_path, model=hustings.DeWitt({"Ames": 30}, walk_sd=0.5)).to_dict()
    )
    assert document != hustings.average(polls_path, model="dewitt").to_dict()


def test_average_rejects_several_states(run_cli, steady, tmp_path):
    steady.with_columns(state=pl.Series(["PA", "PA", "OH"] * 50)).write_csv(tmp_path / "states.csv")
    rejected = run_cli("average", tmp_path / "states.csv")
    assert rejected.exit_code == 2 and "PA (100)" in rejected.err and "--state" in rejected.err
    assert run_cli("average", tmp_path / "states.csv", "--state", "ohio", "--json").json["polls"] == 50


def test_average_anchors_on_a_listed_result_except_for_its_own_projection(run_cli, steady, tmp_path):
    result = pl.DataFrame(
        {"pollster": "Election result", "end_date": [to_date(99)], "Ames": 55.0, "Boyd": 45.0}
    )
    pl.concat([steady, result], how="diagonal").write_csv(tmp_path / "both.csv")
    later = hustings.average(tmp_path / "both.csv")
    assert later.trend.filter(date=to_date(99))["mean"].to_list() == pytest.approx([55, 45], abs=0.02)
    options = {"election_day": to_date(99), "as_of": to_date(99)}
    projected = hustings.average(tmp_path / "both.csv", **options)
    assert projected.actual == {"Ames": 55, "Boyd": 45}
    assert projected.election_day.equals(hustings.average(steady, **options).election_day)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--as-of 2029-01-01", "no poll was known by 2029-01-01"),
        ("--as-of soon", "--as-of: 'soon' is not a date"),
        ("--as-of 9030-01-01", "Check the year"),
        ("--election-day 3030-01-01", "--election-day: 3030-01-01"),
        ("--election-day 2029-01-01", "after the election"),
        ("--as-of 2030-06-01 --election-day 2030-05-01", "is after --election-day"),
        ("--names Cole", "Cole"),
        ("--initial Ames=50", "--initial needs --model dewitt"),
        ("--model dewitt --initial Ames", "NAME=SHARE"),
        ("--model dewitt --initial Cole=5", "--initial: no poll asks about 'Cole'"),
        ("--model dewitt --initial Ames=nan", "from 0 to 100"),
        ("--model dewitt --walk-sd 0", "--walk-sd"),
        ("--model dewitt --jump 2030-03-01", "--jump belongs to the default model"),
        ("--actual Ames=140", "--actual"),
        ("--anchor Ames=50", "DATE:NAME=SHARE"),
        ("--anchor 0203-01-01:Ames=50", "past the limit"),
        ("--population lv", "name no population"),
        ("--threshold 5", "--threshold applies to the projected result. Add --election-day."),
        ("--poll-bias Ames=2", "--poll-bias applies to the projected result"),
        ("--election-day 2030-08-01 --poll-bias 2", "NAME=POINTS"),
        ("--election-day 2030-08-01 --poll-bias Ames=1 --poll-bias Ames=2", "given twice"),
        ("--election-day 2030-08-01 --error-scale 0", "--error-scale must be"),
        ("--election-day 2030-08-01 --model dewitt --error-scale 2", "--error-scale belongs to the default"),
        ("--election-day 2030-08-01 --model dewitt --method dhondt --seats 9", "belongs to the default"),
    ],
)
def test_average_rejects_invalid_options(run_cli, polls_path, options, message):
    completed = run_cli("average", polls_path, *options.split())
    assert completed.exit_code == 2 and message in completed.err and not completed.out


def test_average_reports_only_recent_outliers_and_occasional_names(run_cli, tmp_path):
    polls = make_polls({"Ames": [50] * 900, "Boyd": [40] * 900}, 60)
    polls = polls.with_columns(
        polls["Ames"].clone().scatter(10, 5.0), Cole=pl.Series([None] * 60, dtype=pl.Float64).scatter(20, 4.0)
    )
    polls.write_csv(tmp_path / "polls.csv")
    assert hustings.average(polls).outliers["share"].to_list() == [5.0]
    completed = run_cli("average", tmp_path / "polls.csv")
    assert "almost no weight" not in completed.err
    assert "No longer polled: Cole" in completed.out
