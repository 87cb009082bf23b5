"""An invented archive of presidential elections, so that training is tested without the downloaded one."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from hustings import archive
from hustings.elections.calendar import get_election_day
from hustings.elections.geography import NATION, STATES, UNITS
from hustings.forecasts.president.trained import load_trained_model
from hustings.fundamentals.fitted import ECONOMY_SIGNS
from hustings.models.berman.blends import POLL_WEEKS

YEARS = range(1948, 2009, 4)
POLLED_STATES = STATES[::4]
TRUE_APPROVAL_SLOPE = 0.3  # points of margin for each point of net approval
TRUE_SPONSOR_BIAS = 2.0
TRUE_HOUSE_EFFECT_SD = 2.0


def install_archive(monkeypatch, directory, tables):
    """Make the loaders return `tables`. Fits are cached by `directory`, so it must be a new one."""
    electors = load_trained_model(2008).country.electors
    monkeypatch.setenv("HUSTINGS_ARCHIVE", str(directory))
    monkeypatch.setattr(archive, "electors", lambda year: electors)
    for name, table in tables.items():
        monkeypatch.setattr(archive, name, table.clone)


def make_archive_tables(seed=0):
    """Simulate the elections of YEARS: the nation follows approval, and each lean is a random walk."""
    rng = np.random.default_rng(seed)
    months = pl.date_range(date(1940, 1, 1), date(2008, 10, 1), "1mo", eager=True)
    net_approval = 25 * np.sin(np.arange(len(months)) / 17)
    leans = rng.normal(0, 8, len(STATES))
    elections = []
    shares = {}
    for year in YEARS:
        party = 1 if year // 8 % 2 else -1
        elections.append((year, get_election_day(year), party, "Blue", "Red"))
        margin = party * TRUE_APPROVAL_SLOPE * net_approval[months.index_of(date(year, 10, 1))]
        national_share = 50 + (margin + rng.normal()) / 2
        leans += rng.normal(0, 1, len(STATES))
        shares[year] = dict(zip(STATES, national_share + leans - leans.mean(), strict=True))
        shares[year] |= {unit: shares[year][unit[:2]] for unit in UNITS} | {NATION: national_share}
    results = pl.DataFrame(
        [(year, code, share) for year in YEARS for code, share in shares[year].items()],
        ["year", "state", "share"],
        orient="row",
    )
    share = pl.col("share")
    features = ("white", "black", "hispanic", "college", "density", "evangelical")
    return {
        "results": results.with_columns(dem_votes=1000 * share, rep_votes=1000 * (100 - share)),
        "elections": pl.DataFrame(
            elections, ["year", "election_day", "incumbent_party", "dem", "rep"], orient="row"
        ),
        "home_states": pl.DataFrame(
            [
                (year, party, name, *rng.choice(STATES, 2).tolist())
                for year in YEARS
                for party, name in (("dem", "Blue"), ("rep", "Red"))
            ],
            ["year", "party", "candidate", "born", "home"],
            orient="row",
        ).with_columns(until=pl.lit(None, pl.Date)),
        "economy": pl.concat(
            pl.DataFrame(
                {
                    "month": months,
                    "series": name,
                    "value": np.exp(rng.normal(0, 0.01, len(months)).cumsum()),
                    "released": months + timedelta(days=40),
                }
            )
            for name in ECONOMY_SIGNS
        ),
        "approval": pl.DataFrame(
            {"end_date": months, "known": months, "approve": 50 + net_approval / 2}
        ).with_columns(disapprove=100 - pl.col("approve")),
        "ratings": results.filter(pl.col("year") >= 1988, pl.col("state").is_in(STATES)).select(
            "year",
            "state",
            rating=((50 - share) / 3 + 3).round().clip(0, 6).replace_strict(dict(enumerate(archive.RATINGS))),
            known=pl.date("year", 10, 1),
        ),
        "weekly_averages": results.filter(
            pl.col("year") >= 1988, pl.col("state").is_in([*POLLED_STATES, NATION])
        )
        .join(pl.DataFrame({"weeks_left": range(POLL_WEEKS + 1)}), how="cross", maintain_order="left_right")
        .pipe(lambda table: table.with_columns(dem=share + rng.normal(0, 1, len(table))))
        .with_columns(rep=100 - pl.col("dem"), candidate=pl.lit("Blue")),
        "state_features": pl.DataFrame(
            {"state": UNITS, "region": rng.integers(5, size=len(UNITS))}
            | {name: rng.uniform(10, 60, len(UNITS)) for name in features}
        ),
        "final_polls": pl.concat(_make_final_polls(rng, year, shares[year]) for year in (2000, 2004, 2008)),
    }


def _make_final_polls(rng, year, shares, poll_count=300):
    house_effects = rng.normal(0, TRUE_HOUSE_EFFECT_SD, 25)
    pollster_indices = rng.integers(len(house_effects), size=poll_count)
    states = rng.choice([*POLLED_STATES, NATION], poll_count).tolist()
    sponsors = rng.choice([0, 0, 1, -1], poll_count)
    actual = np.array([shares[state] for state in states])
    polled = actual + house_effects[pollster_indices] + TRUE_SPONSOR_BIAS * sponsors
    polled += rng.normal(0, 1.6, poll_count)
    return pl.DataFrame(
        {
            "year": year,
            "race_id": states,
            "office": "president",
            "state": states,
            "pollster": [f"Firm {chr(65 + index)}x" for index in pollster_indices],
            "partisan": [(None, "dem", "rep")[sponsor] for sponsor in sponsors],
            "date": [
                get_election_day(year) - timedelta(int(days)) for days in rng.integers(1, 22, poll_count)
            ],
            "sample_size": 1000,
            "party_1": "dem",
            "poll_1": polled.round(1),
            "actual_1": actual,
            "party_2": "rep",
            "poll_2": 100 - polled.round(1),
            "actual_2": 100 - actual,
        }
    )
