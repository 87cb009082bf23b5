import numpy as np
import polars as pl
import pytest

import hustings
from hustings.estimates import ESTIMATE_FIELDS
from tests.factories import make_polls, to_date


@pytest.fixture(scope="module")
def polls():
    true_shares = {"Reds": np.linspace(38, 44, 90), "Blues": np.linspace(41, 35, 90), "Greens": [15] * 90}
    return make_polls(true_shares, 60, house_effects=(-1, 0, 1, 0), max_publication_lag=3)


@pytest.mark.parametrize("model", ["default", "dewitt"])
def test_average_lead_agrees_with_the_joint_draws_of_the_trend(polls, model):
    result = hustings.average(polls, model=model, lead=("greens", "Blues"))
    draws = result.draws(4000)
    differences = draws["Greens"] - draws["Blues"]
    assert result.lead.columns == ["date", *ESTIMATE_FIELDS]
    assert result.lead["mean"].to_numpy() == pytest.approx(differences.mean(axis=0), abs=0.15)
    assert result.lead["lower_80"].to_numpy() == pytest.approx(np.quantile(differences, 0.1, axis=0), abs=0.2)
    assert result.to_dict()["lead"]["mean"] == result.lead["mean"][-1]


def test_average_lead_defaults_to_the_top_two_or_net_approval(polls, run_cli, tmp_path):
    default_lead = hustings.average(polls).lead_summary
    assert (default_lead.first, default_lead.second) == ("Reds", "Blues")
    assert hustings.average(polls, names="Reds").lead is None
    make_polls({"Disapprove": [55] * 30, "Approve": [40] * 30}, 30, noise_scale=0).write_csv(
        tmp_path / "a.csv"
    )
    assert "Net (Approve less Disapprove): -15.0" in run_cli("average", tmp_path / "a.csv").out


def test_average_since_splits_the_change_between_two_runs_exactly(polls):
    since = to_date(60)
    document = hustings.average(polls, since=since).to_dict()
    before = hustings.average(polls, as_of=since, lead=("Reds", "Blues")).to_dict()["lead"]["mean"]
    assert document["before"] == pytest.approx(before, abs=1e-3)
    assert document["after"] == pytest.approx(document["lead"]["mean"], abs=1e-3)
    changes = [entry["change"] for entry in document["contributions"]]
    assert len(changes) == polls.filter(pl.col("published") > since).height
    assert sum(changes) == pytest.approx(document["after"] - document["before"], abs=1e-8)
    assert changes == sorted(changes, key=abs, reverse=True)


def test_average_since_credits_a_poll_with_the_change_on_its_arrival(steady):
    leads = [hustings.average(table).lead["mean"][-1] for table in (steady.head(149), steady)]
    contributions = hustings.average(steady, since=steady["published"][148]).contributions
    assert contributions["change"].item() == pytest.approx(leads[1] - leads[0], abs=1e-3)
    assert contributions["pollster", "first"].row(0) == steady["pollster", "Ames"].row(149)


def test_average_without_equals_a_file_without_the_pollster(polls):
    result = hustings.average(polls, without="firm a0x")
    assert result.latest.equals(hustings.average(polls.filter(pl.col("pollster") != "Firm A0x")).latest)
    assert result.notes == ("The polls by firm a0x are left out.",)


@pytest.mark.parametrize("model", ["default", "dewitt"])
def test_average_poll_diagnostics_has_a_calibrated_row_for_each_figure(steady, model):
    table = hustings.average(steady, model=model).poll_diagnostics
    assert table.filter(name="Boyd")["share"].to_list() == steady["Boyd"].to_list()
    assert table.filter(name="Boyd")["pollster"].to_list() == steady["pollster"].to_list()
    later = table.filter(pl.col("poll") > 20)
    assert 0.5 < later["standardized_residual"].std() < 1.2
    assert later.filter(name="Ames")["predicted"].mean() == pytest.approx(48, abs=0.4)
    assert later["weight"].mean() > 0.98


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lead": "Reds"}, "must be two names"),
        ({"lead": ("Reds", "reds")}, "two different names"),
        ({"lead": ("Reds", "Greys")}, "Greys"),
        ({"since": "2031-01-01"}, "after the as-of date"),
        ({"since": "2029-01-01"}, "The earliest is since='2030-01-0"),
        ({"since": "2030-02-01", "names": "Reds"}, "needs two names"),
        ({"since": "2030-02-01", "model": "dewitt"}, "belongs to the default model"),
        ({"without": "Nobody"}, "no poll is by 'Nobody'"),
    ],
)
def test_average_rejects_invalid_lead_options(polls, options, message):
    with pytest.raises(hustings.InputError, match=message):
        hustings.average(polls, **options)


def test_average_lead_interval_stays_within_100_points():
    frame = pl.DataFrame({"end_date": [to_date(0)], "sample_size": [100], "Ames": [99], "Boyd": [1]})
    lead = hustings.average(frame).to_dict()["lead"]
    assert lead["lower_95"] < lead["mean"] < lead["upper_95"] == 100
