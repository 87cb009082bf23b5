"""What must hold of every forecast: no look-ahead, no favoured party, no poll counted too much."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hustings
from hustings import archive
from tests.factories import make_polls, make_presidential_polls

SUMMARY_FIELDS = ["mean", "lower_80", "upper_80", "lower_95", "upper_95", "p_dem"]


def get_state_mean(forecast, state="PA"):
    return forecast.states.filter(state=state)["mean"].item()


@pytest.mark.parametrize("model", ["dynamic", "berman"])
def test_forecast_ignores_polls_published_after_as_of(forecast_2028, model):
    polls, day = make_presidential_polls(), date(2028, 9, 1)
    late = pl.col("published") > day
    assert polls.filter(late, pl.col("end_date") < day).height > 3
    changed = polls.with_columns(Blue=pl.when(late).then(20.0).otherwise("Blue"))
    rereleased = polls.filter(~late).with_columns(
        published=date(2028, 10, 30), population=pl.lit("lv"), Red=30.0
    )
    expected = forecast_2028(polls.filter(~late), day, model=model)
    for other in (polls, changed, pl.concat([rereleased, polls])):
        actual = forecast_2028(other, day, model=model)
        assert actual.to_dict() == expected.to_dict()
        assert_frame_equal(actual.history, expected.history, check_exact=True)


def assert_history_matches(history, earlier):
    rows = history.filter(date=earlier.as_of)
    assert_frame_equal(
        rows.head(56).select(SUMMARY_FIELDS), earlier.states.select(SUMMARY_FIELDS), abs_tol=2e-6, rel_tol=0
    )
    nation = rows.filter(state="US").row(0, named=True)
    assert nation["mean"] == pytest.approx(earlier.national.mean, abs=2e-6)
    assert nation["p_dem_college"] == pytest.approx(earlier.electoral_college.p_dem, abs=6e-5)


@pytest.mark.parametrize("options", [{}, {"given": "PA=D"}, {"model": "polls"}])
def test_history_equals_forecast_as_of_each_day(forecast_2028, options):
    polls = make_presidential_polls(40)
    history = forecast_2028(polls, "2028-07-20", **options).history
    days = history["date"].unique(maintain_order=True).to_list()
    assert days == pl.date_range(polls["published"].min(), date(2028, 7, 20), eager=True).to_list()
    for day in days[:: 6 if options else 1]:
        assert_history_matches(history, forecast_2028(polls, day, **options))


def test_history_of_archived_cycle_equals_uncached_forecasts():
    history = hustings.forecast(2020).history
    for day in ("2020-02-10", "2020-08-01", "2020-10-27", "2020-10-28", "2020-11-03"):
        # From a table that holds no later poll, since a cycle's own polls are filtered once for all dates.
        known = archive.cycle_polls(2020).filter(pl.col("published") <= date.fromisoformat(day))
        earlier = hustings.forecast(2020, as_of=day, polls=known)
        assert_history_matches(history, earlier)
        assert_frame_equal(hustings.forecast(2020, as_of=day).states, earlier.states, abs_tol=6e-5, rel_tol=0)


def test_history_follows_nominee_change(archive):
    history = hustings.forecast(2024).history
    for day, dem in (("2024-07-20", "Biden"), ("2024-07-21", "Harris"), ("2024-11-05", "Harris")):
        earlier = hustings.forecast(2024, as_of=day)
        assert (earlier.dem, earlier.rep) == (dem, "Trump")
        assert_history_matches(history, earlier)
    assert hustings.forecast(2024, as_of="2024-07-01", dem="Harris").dem == "Harris"


def test_forecast_is_invariant_to_row_order_and_duplicates(forecast_2028):
    polls = make_presidential_polls()
    expected = forecast_2028(polls).to_dict()
    assert forecast_2028(polls.sample(fraction=1, shuffle=True, seed=1)).to_dict() == expected
    assert forecast_2028(pl.concat([polls, polls.head(60)])).to_dict() == expected
    assert forecast_2028([polls, polls.with_columns(pl.col("pollster").str.to_uppercase())]).states.equals(
        forecast_2028(polls).states
    )


def make_pennsylvania_polls(pollsters, end_dates, **shares):
    """Make one exact poll of 1,000 likely voters for each pollster and end date."""
    polls = make_polls({name: [share] for name, share in shares.items()}, len(pollsters), noise_scale=0)
    dates = pl.Series(end_dates) if isinstance(end_dates, list) else pl.lit(end_dates)
    return polls.drop("published").with_columns(
        pollster=pl.Series(pollsters), end_date=dates, state=pl.lit("PA"), population=pl.lit("lv")
    )


@pytest.mark.parametrize("pollster", ["Quinnipiac University", "A newcomer"])
@pytest.mark.parametrize("day", [date(2020, 3, 1), date(2020, 11, 2)])
def test_forecast_downweights_mistyped_poll(pollster, day):
    polls = archive.cycle_polls(2020)
    typo = make_pennsylvania_polls([pollster], day, Biden=89.0, Trump=6.0)
    with_typo = hustings.forecast(2020, polls=[polls, typo], as_of=day)
    without = hustings.forecast(2020, as_of=day)
    assert len(with_typo.polls) == len(without.polls) + 1
    assert abs(get_state_mean(with_typo) - get_state_mean(without)) < 0.01


@pytest.mark.parametrize("others", [1, 10])
@pytest.mark.parametrize("day", [date(2028, 1, 1), date(2028, 10, 14)])
def test_forecast_downweights_mistyped_poll_among_few(forecast_2028, others, day):
    polls = make_presidential_polls(others)
    for typo in (
        make_pennsylvania_polls(["New"], day, Blue=89.0, Red=6.0),
        make_pennsylvania_polls(["New"], day, Blue=6.0, Red=89.0),
    ):
        assert (
            abs(
                get_state_mean(forecast_2028([polls, typo], "2028-11-07"))
                - get_state_mean(forecast_2028(polls, "2028-11-07"))
            )
            < 0.3
        )


@pytest.mark.parametrize("day", [date(2025, 6, 1), date(2026, 12, 1)])
def test_forecast_downweights_lone_mistyped_poll(forecast_2028, day):
    typo = make_pennsylvania_polls(["New"], day, Blue=89.0, Red=6.0)
    assert (
        abs(
            get_state_mean(forecast_2028(typo, day))
            - get_state_mean(forecast_2028(typo, day, model="fundamentals"))
        )
        < 0.3
    )


def make_daily_polls(pollsters, first, dem):
    days = [date(2028, 9, 1) + timedelta(first + day) for day in range(len(pollsters))]
    return make_pennsylvania_polls(pollsters, days, Blue=dem, Red=94 - dem)


POLLSTERS = [f"Firm {number}" for number in range(12)]


@pytest.mark.parametrize("pollsters", [POLLSTERS, ["Tracker"] * 12])
@pytest.mark.parametrize("jump", [-15.0, 15.0])
def test_forecast_follows_change_point(forecast_2028, pollsters, jump):
    before = make_daily_polls(pollsters, 0, 47.0)
    change = get_state_mean(
        forecast_2028([before, make_daily_polls(pollsters, 12, 47 + jump)])
    ) - get_state_mean(forecast_2028(before))
    assert change / jump > 0.5


def test_forecast_follows_state_far_from_prior_lean(forecast_2028):
    utah = make_daily_polls(POLLSTERS, 12, 60.0).with_columns(state=pl.lit("UT"))
    assert get_state_mean(forecast_2028([make_daily_polls(POLLSTERS, 0, 47.0), utah]), "UT") > 52


@pytest.mark.parametrize(
    ("pollsters", "dem"), [(["Flood"] * 20, 65.0), (POLLSTERS[:2], 65.0), (POLLSTERS, 89.0)]
)
def test_forecast_ignores_uncorroborated_change(forecast_2028, pollsters, dem):
    before = make_daily_polls(POLLSTERS, 0, 47.0)
    assert (
        abs(
            get_state_mean(forecast_2028([before, make_daily_polls(pollsters, 12, dem)]))
            - get_state_mean(forecast_2028(before))
        )
        < 0.3
    )


def test_forecast_discounts_repeated_pollster():
    polls, days = archive.cycle_polls(2020), [date(2020, 11, 2) - timedelta(back) for back in range(50)]
    base = get_state_mean(hustings.forecast(2020))
    one, fifty = (
        get_state_mean(
            hustings.forecast(
                2020, polls=[polls, make_pennsylvania_polls(names, days, Biden=45.0, Trump=50.0)]
            )
        )
        - base
        for names in (["Newcomer"] * 50, [f"Newcomer {number}" for number in range(50)])
    )
    assert fifty < -0.5
    assert abs(one) < abs(fifty) / 5


def test_forecast_discounts_overlapping_waves(forecast_2028):
    ends = [date(2028, 10, 1) + timedelta(day) for day in range(10)]
    waves = make_pennsylvania_polls(["Tracker"] * 10, ends, Blue=50.0, Red=45.0).with_columns(sample_size=150)
    overlapping = waves.with_columns(start_date=pl.col("end_date") - timedelta(days=9))

    def width(polls):
        return np.ptp(
            forecast_2028(polls, model="polls").states.filter(state="PA").select("lower_95", "upper_95")
        )

    assert width(overlapping) > width(waves) + 0.5


def test_forecast_corrects_sponsor_bias(forecast_2028):
    poll = make_pennsylvania_polls(["Firm"], date(2028, 10, 1), Blue=50.0, Red=45.0)
    dem, rep = (
        get_state_mean(forecast_2028(poll.with_columns(partisan=pl.lit(party)))) for party in ("dem", "rep")
    )
    assert dem < get_state_mean(forecast_2028(poll)) < rep


def test_compute_sequential_means_equals_posterior_after_each_poll(forecast_2028):
    later_polls = make_presidential_polls(250).filter(pl.col("end_date") > date(2028, 7, 1))
    early_polls = [make_daily_polls(POLLSTERS, -100, 35.0), make_daily_polls(POLLSTERS, -88, 48.0)]
    model = forecast_2028([*early_polls, later_polls])._matchup_model
    assert model.path.change_variance.any()
    prior = model.predict_distribution([date(2028, 9, 1)], "fundamentals")
    likelihood = model.path.compute_likelihood(np.arange(3, len(model.polls) + 1))
    expected = model.poll_update.compute_posterior(prior, likelihood, np.eye(prior.location.shape[1]))
    batches = model.path.iterate_batches(3)
    actual = np.concatenate([model.poll_update.compute_sequential_means(prior, *batch) for batch in batches])
    np.testing.assert_allclose(actual, expected.location, atol=1e-8)
