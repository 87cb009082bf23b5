import polars as pl
import pytest

import hustings
from hustings.estimates import ESTIMATE_FIELDS
from hustings.evaluation.panel import score_panel, summarize_scores
from tests.factories import make_polls, to_date

SHARES = {"Reds": 36, "Blues": 30, "Greens": 18, "Golds": 11, "Pinks": 1}
ELECTION_DATE = to_date(60)


@pytest.fixture
def polls():
    return make_polls({name: [share] * 60 for name, share in SHARES.items()}, 30).drop("published")


@pytest.fixture
def panel_paths(polls, tmp_path):
    index_columns = ["poll", "pollster", "end_date", "sample_size"]
    answers = polls.with_row_index("poll").unpivot(
        index=index_columns, variable_name="party", value_name="share"
    )
    answers.with_columns(election=pl.lit("first")).write_parquet(tmp_path / "polls.parquet")
    results = {"party": list(SHARES), "result": [39, 28, 18, 10, 2]}
    facts = {"election": "first", "country": "Atlantis", "election_date": ELECTION_DATE}
    pl.DataFrame(results | facts).write_csv(tmp_path / "results.csv")
    return tmp_path / "polls.parquet", tmp_path / "results.csv"


def test_score_panel_scores_what_average_gives(polls, panel_paths):
    projections = score_panel(*panel_paths, days=[10]).projections
    expected = hustings.average(polls, as_of=to_date(50), election_day=ELECTION_DATE).election_day.head(4)
    assert projections["party"].to_list() == expected["name"].to_list()
    actual_estimates = projections.select(ESTIMATE_FIELDS).to_numpy()
    assert actual_estimates == pytest.approx(expected.select(ESTIMATE_FIELDS).to_numpy(), abs=1e-4)
    recent_polls = polls.filter(pl.col("end_date").is_between(to_date(37), to_date(50)))
    assert projections["plain_mean"][0] == pytest.approx(recent_polls["Reds"].mean())


def test_score_panel_projects_a_party_whose_label_means_undecided(panel_paths):
    tables = pl.read_parquet(panel_paths[0]), pl.read_csv(panel_paths[1])
    renamed = (table.with_columns(pl.col("party").replace("Golds", "DK")) for table in tables)
    assert score_panel(*renamed, days=[1]).horizons["parties", "unprojected"].row(0) == (4, 0)


def test_score_panel_scores_a_rarely_asked_party_as_a_chosen_name(panel_paths):
    answers = pl.read_parquet(panel_paths[0])
    answers = answers.filter((pl.col("party") != "Golds") | (pl.col("poll") == 28))
    projections = score_panel(answers, panel_paths[1], days=[1]).projections
    assert projections.filter(party="Golds")["mean"].item() == pytest.approx(11, abs=2.5)


def test_summarize_scores_matches_a_calculation_by_hand():
    estimate = {"mean": 30.0, "lower_80": 28.0, "upper_80": 32.0, "lower_95": 26.0, "upper_95": 34.0}
    rows = [estimate | {"result": 33.0, "covers_lead": True}, estimate | {"result": 25.0}, {"result": 90.0}]
    projections = pl.DataFrame(rows).with_columns(days=1, election=pl.lit("first"), plain_mean=29.0)
    scores = summarize_scores(projections).row(0, named=True)
    expected = {
        "parties": 2,
        "unprojected": 1,
        "rmse": 17**0.5,
        "rmse_plain": 4,
        "interval_score": 8 + 40 / 2,
    }
    expected |= {"days": 1, "elections": 1, "coverage_80": 0, "coverage_95": 0.5, "width_95": 8}
    expected |= {"lead_coverage_95": 1}
    assert scores == pytest.approx(expected, abs=1e-4)


def test_score_command_compares_peers(run_cli, panel_paths, tmp_path):
    peer = {"forecaster": "Oracle", "election": "first", "as_of": to_date(55), "party": ["Reds", "Blues"]}
    pl.DataFrame(peer | {"estimate": [36, 31], "result": [39, 28]}).write_csv(tmp_path / "peers.csv")
    arguments = ["score", *panel_paths, "--peers", tmp_path / "peers.csv"]
    document = run_cli(*arguments, "--json").json
    assert [row["days"] for row in document["horizons"]] == [1, 30]
    assert [(row["days"], row["rmse_peer"]) for row in document["peers"]] == [(5, 3)]
    assert "Oracle" in run_cli(*arguments).out
    assert run_cli(*arguments, "--leave-country-out", "--json").json["horizons"] != document["horizons"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("country", "nation", "lacks the column country"),
        ("39", "139", "row 2 has a result that is not from 0 to 100"),
        ("39", "many", "many"),
        ("Blues", "Reds", "repeats its election, party"),
        ("Blues", "", "row 3 has no party"),
        ("first", "second", "No election has both"),
        ("2030-03-02", "2001-03-02", "No election from 2010 on"),
    ],
)
def test_score_command_rejects_a_bad_panel(run_cli, panel_paths, old, new, message):
    results_path = panel_paths[1]
    results_path.write_text(results_path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    completed = run_cli("score", *panel_paths)
    assert completed.exit_code == 2 and message in completed.err


def test_score_panel_beats_the_plain_mean_on_the_last_day(shared):
    world = shared / "world"
    scores = score_panel(world / "world_polls.parquet", world / "world_results.csv", days=[1]).horizons
    assert scores["rmse_plain"].item() == pytest.approx(1.96, abs=0.005)
    assert scores["rmse"].item() < 1.87
    assert 0.93 <= scores["coverage_95"].item() <= 0.975


@pytest.mark.parametrize(("kind", "race_type"), [("parliament", "parties"), ("Party primary", "primary")])
def test_score_panel_takes_the_race_type_from_the_kind(polls, panel_paths, kind, race_type):
    answers = pl.read_parquet(panel_paths[0]).with_columns(sample_size=300)
    results = pl.read_csv(panel_paths[1]).with_columns(kind=pl.lit(kind))
    expected = hustings.average(
        polls.with_columns(sample_size=300),
        as_of=to_date(50),
        election_day=ELECTION_DATE,
        race_type=race_type,
    ).election_day
    projections = score_panel(answers, results, days=[10]).projections
    assert projections["upper_95"][0] == pytest.approx(expected["upper_95"][0], abs=1e-4)
