"""The election-day projection, through `average`."""

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.estimates import ESTIMATE_FIELDS, ESTIMATE_QUANTILES
from hustings.models.multiparty.error_parameters import get_error_parameters
from tests.factories import make_polls, to_date
from tests.models.average.fitting import make_rows

PARTIES = {"Reds": 32, "Blues": 27, "Greens": 17, "Golds": 11, "Pinks": 5}


def run_average(shares, days_ahead=0, poll_count=40, **options):
    true_shares = {name: np.full(50, share) for name, share in shares.items()}
    polls = make_polls(true_shares, poll_count, house_effects=(0.0,) * (poll_count // 4), noise_scale=0)
    return hustings.average(polls, election_day=to_date(49 + days_ahead), **options)


def project(shares, **options):
    table = run_average(shares, **options).election_day
    return {row["name"]: row for row in table.to_dicts()}


def sum_means(estimates):
    return sum(row["mean"] for row in estimates.values())


@pytest.mark.parametrize("shares", [{"Ames": 44, "Boyd": 40}, {"Ames": 44, "Boyd": 40, "Undecided": 16}])
def test_average_allocates_the_undecided_of_a_two_way_race(shares):
    estimates = project(shares)
    assert list(estimates) == ["Ames", "Boyd"]
    assert 96 < sum_means(estimates) <= 100
    assert estimates["Ames"]["mean"] - estimates["Boyd"]["mean"] == pytest.approx(4.2, abs=0.4)


def test_average_leaves_the_remainder_of_a_party_system_to_unlisted_parties():
    result = run_average(PARTIES)
    assert dict(result.election_day["name", "mean"].rows()) == pytest.approx(PARTIES, abs=0.3)
    assert "8.0 points" in result.notes[0] and "unlisted parties" in result.notes[0]


def test_average_allocates_only_the_listed_undecided_of_a_party_system():
    assert project(PARTIES | {"Undecided": 4})["Reds"]["mean"] == pytest.approx(32 / 0.96, abs=0.3)
    assert sum_means(project(PARTIES | {"Other": 4})) == pytest.approx(100, abs=0.1)


@pytest.mark.parametrize(
    "shares",
    [
        {"Ames": 27, "Boyd": 24, "Cole": 14, "Dunn": 11},
        {"Ames": 45, "Boyd": 41, "Cole": 3, "Dunn": 2},
        {"Ames (D)": 40, "Boyd (R)": 35, "Cole": 12, "Dunn": 6},
    ],
    ids=["large remainder", "minor third", "party marks"],
)
def test_average_recognizes_a_race_between_candidates(shares):
    assert run_average(shares).to_dict()["p_candidate_race"] > 0.95


def test_average_follows_the_given_race_type():
    assert sum_means(project(PARTIES, race_type="candidates")) > 95
    assert sum_means(project({"Reds": 44, "Blues": 40}, race_type="parties")) == pytest.approx(84, abs=0.3)


def test_average_keeps_the_shared_error_with_any_number_of_polls():
    ames = project({"Ames": 49, "Boyd": 46}, poll_count=1000)["Ames"]
    assert 0.7 < ames["p_first"] < 0.87
    assert ames["upper_95"] - ames["lower_95"] > 6


@pytest.mark.parametrize("shares", [{"Reds": 50, "Blues": 46}, PARTIES])
def test_average_widens_with_time_undecided_voters_and_declared_jumps(shares):
    near_sd = project(shares)["Reds"]["sd"]
    undecided_shares = {name: 0.8 * share for name, share in shares.items()} | {"Undecided": 20}
    assert project(shares, days_ahead=300)["Reds"]["sd"] > 1.1 * near_sd
    assert project(undecided_shares)["Reds"]["sd"] > 1.3 * near_sd
    assert project(shares, days_ahead=5, jumps=to_date(52))["Reds"]["sd"] > 2 * near_sd


def test_average_keeps_a_tiny_party_small_years_ahead():
    tiny = project(PARTIES | {"Greys": 0.2}, days_ahead=1200)["Greys"]
    assert tiny["mean"] < 0.7


def test_average_uses_the_parameters_of_its_as_of_year(monkeypatch):
    years = []

    def record_year(year):
        years.append(year)
        return get_error_parameters(year)

    monkeypatch.setattr("hustings.forecasts.average.api.get_error_parameters", record_year)
    result = run_average(PARTIES, days_ahead=800)
    assert years == [result.as_of.year]


def test_average_ignores_names_and_column_order():
    assert (
        project({"Ames": 48, "Boyd": 45})["Ames"] | {"name": "Boyd"}
        == project({"Ames": 45, "Boyd": 48})["Boyd"]
    )
    assert project(PARTIES) == project(dict(reversed(PARTIES.items())))
    assert project({"Ames": 46, "Boyd": 46})["Ames"]["p_first"] == pytest.approx(0.5, abs=0.005)


def test_average_never_puts_other_first():
    estimates = project({"Reds": 24, "Blues": 21, "Greens": 15, "Pinks": 1, "Other": 30, "Don't know": 9})
    assert list(estimates) == ["Reds", "Blues", "Greens", "Pinks", "Other"]
    assert estimates["Other"]["p_first"] == 0 and estimates["Other"]["mean"] > 30
    assert sum_means(estimates) == pytest.approx(100, abs=0.3)
    assert estimates["Pinks"]["lower_95"] > 0 and estimates["Pinks"]["mean"] < 1.6


def test_average_runs_a_single_share_against_the_rest():
    reds = project({"Reds": 48})["Reds"]
    assert reds["mean"] == pytest.approx(48, abs=0.1)
    assert 0.05 < reds["p_first"] < 0.3


def test_average_projection_ignores_a_mistyped_last_poll():
    polls = make_polls({name: [share] * 50 for name, share in PARTIES.items()}, 40)
    mistyped = polls.with_columns(polls["Reds"].clone().scatter(39, 3.2))
    expected, actual = (
        hustings.average(table, election_day=to_date(50)).election_day["mean"].to_list()
        for table in (polls.head(39), mistyped)
    )
    assert actual == pytest.approx(expected, abs=0.5)


def test_simulations_are_the_draws_behind_election_day(tmp_path):
    result = run_average(PARTIES, threshold=5)
    result.save(tmp_path)
    assert pl.read_parquet(tmp_path / "simulations.parquet").equals(result.simulations)
    assert result.simulations.columns == list(PARTIES)
    draws = result.simulations.to_numpy()
    assert draws.shape == (40_000, 5) and draws.min() > 0 and draws.sum(axis=1).max() < 100
    expected = np.column_stack([draws.mean(axis=0), *np.quantile(draws, ESTIMATE_QUANTILES, axis=0)])
    assert result.election_day.select(ESTIMATE_FIELDS).to_numpy() == pytest.approx(expected, abs=1e-4)
    assert result.election_day["p_first"].to_list() == [(draws.argmax(axis=1) == i).mean() for i in range(5)]
    assert result.election_day["p_threshold"].to_list() == (draws >= 5).mean(axis=0).tolist()
    assert np.corrcoef(draws.T)[0, 1] < -0.3


def test_poll_bias_moves_the_name_by_its_points_and_reports_the_default():
    default = run_average(PARTIES)
    biased = run_average(PARTIES, poll_bias={"reds": 3})
    changes = (biased.simulations.mean() - default.simulations.mean()).row(0)
    assert changes == pytest.approx([-3, *(3 * share / 68 for share in (27, 17, 11, 5))], abs=0.05)
    assert biased.latest.equals(default.latest)
    document = biased.to_dict()
    assert document["assumptions"] == {"poll_bias": {"reds": 3}}
    assert document["default"]["election_day"] == default.to_dict()["election_day"]
    assert "poll bias reds +3" in document["notes"][0] and default.describe_headline() in document["notes"][0]


def test_error_scale_multiplies_only_the_shared_variance():
    shares = {"Ames": 50, "Boyd": 48}
    one, two, three = (project(shares, error_scale=scale)["Ames"]["sd"] ** 2 for scale in (1, 2, 3))
    assert (three - one) / (two - one) == pytest.approx(8 / 3, rel=0.03)
    assert two < 3.9 * one


def test_assumptions_file_sets_the_seed_count_tails_and_walk(tmp_path):
    (tmp_path / "settings.toml").write_text("seed = 7\nsimulations = 2000\n", encoding="utf-8")
    from_file = run_average(PARTIES, assumptions=tmp_path / "settings.toml").simulations
    assert from_file.height == 2000
    assert from_file.equals(run_average(PARTIES, seed=7, simulations=2000).simulations)
    assert not from_file.equals(run_average(PARTIES, seed=8, simulations=2000).simulations)
    for settings in ({"degrees_of_freedom": 3}, {"walk_scale": 2}):
        result = run_average(PARTIES, days_ahead=60, assumptions=hustings.Assumptions(**settings))
        assert result.election_day["upper_95"][0] > result.default.election_day["upper_95"][0] + 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"poll_bias": {"Pinks": 9}}, "every share at 0 or more"),
        ({"poll_bias": {"Reds": 1, "reds": 2}}, "Name each once"),
        ({"poll_bias": {"Greys": 1}}, "Greys"),
        ({"poll_bias": 2}, "needs a name"),
        (
            {"assumptions": hustings.Assumptions(national_prior_sd=2)},
            "national_prior_sd applies to a forecast",
        ),
        ({"race_type": "teams"}, "candidates, primary or parties"),
        ({"threshold": float("nan")}, "threshold must be a percentage"),
    ],
)
def test_average_rejects_invalid_projection_options(options, message):
    with pytest.raises(hustings.InputError, match=message):
        run_average(PARTIES, **options)


def test_average_rejects_too_many_simulated_shares():
    with pytest.raises(
        hustings.InputError, match="101 names times 200,000 simulations: 20,200,000 simulated"
    ):
        run_average({f"List {index}x": 0.9 for index in range(100)} | {"Reds": 9}, simulations=200_000)


def test_average_takes_names_marked_with_one_us_party_for_candidates():
    result = run_average({"Ames (D)": 36, "Boyd (D)": 28, "Cole (D)": 18, "Dunn (D)": 11})
    assert result.to_dict()["p_candidate_race"] == 1


def test_average_notes_a_large_new_entrant_that_is_not_projected():
    frame = make_rows(*[{"Ames": 45, "Boyd": 40}] * 8, *[{"Ames": 22, "Boyd": 28, "Cole": 42}])
    result = hustings.average(frame, election_day=to_date(50))
    assert "Cole" not in result.election_day["name"]
    assert any("assume that Cole does not stand" in note for note in result.notes)


@pytest.mark.parametrize(("arguments", "has_warning"), [((), True), (("--race-type", "parties"), False)])
def test_average_command_warns_of_an_inferred_party_race(run_cli, tmp_path, arguments, has_warning):
    make_rows(*[PARTIES] * 6).write_csv(tmp_path / "polls.csv")
    result = run_cli("average", tmp_path / "polls.csv", "--election-day", to_date(30), *arguments)
    assert ("--race-type primary" in result.err) == has_warning


@pytest.mark.parametrize(("bias", "has_note"), [(1, False), (8, True)])
def test_average_notes_a_projected_leader_who_trails_in_the_average(bias, has_note):
    notes = run_average(PARTIES, poll_bias={"Reds": bias}).notes
    assert any(note.startswith("Reds leads the average, but Blues leads") for note in notes) == has_note


@pytest.mark.parametrize(("days_ahead", "has_note"), [(300, False), (400, True)])
def test_average_notes_a_horizon_past_the_fit(days_ahead, has_note):
    notes = run_average({"Ames": 48, "Boyd": 42}, days_ahead).notes
    assert any("extrapolated" in note for note in notes) == has_note


@pytest.mark.parametrize(("omission_count", "has_note"), [(1, False), (2, True)])
def test_average_notes_a_ranked_candidate_that_the_newest_polls_omit(omission_count, has_note):
    rows = [{"Ames": 40, "Boyd": 30, "Cole": 22}] * 12 + [{"Boyd": 52, "Cole": 38}] * omission_count
    notes = hustings.average(make_rows(*rows)).notes
    assert any("assume that Ames still stands" in note for note in notes) == has_note
