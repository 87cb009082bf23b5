"""Simulated input files of any size. Each writer returns its path. No model was tuned on these."""

from datetime import date, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from hustings import archive
from hustings.elections.geography import STATES
from hustings.models.congress.trained import load_congress_model
from tests.factories import make_polls

US_ELECTION_DAY = date(2028, 11, 7)
ELECTION_DAY = date(2027, 7, 25)
"""Of the simulated party polls, which end 30 days earlier."""

_CONSONANTS = "bcdfghjklmnprstvw"
PARTY_NAMES = tuple(f"Q{''.join(letters)}z" for letters in product(_CONSONANTS, "aeiou", repeat=2))
MAJOR_PARTY_COUNT = 4


def has_archive() -> bool:
    return set(archive.get_archive().get_statuses().values()) == {"ok"}


def _simulate_us_polls(poll_count: int, pollster_count: int, rng: np.random.Generator) -> pl.DataFrame:
    """Simulate the pollsters, dates and samples of 300 days of polls."""
    end_dates = np.datetime64(US_ELECTION_DAY) - rng.integers(1, 301, poll_count)
    return pl.DataFrame(
        {
            "pollster": [f"Firm{index}x" for index in rng.integers(0, pollster_count, poll_count)],
            "start_date": end_dates - rng.integers(0, 7, poll_count),
            "end_date": end_dates,
            "published": end_dates + rng.geometric(0.3, poll_count),
            "sample_size": rng.integers(400, 2000, poll_count),
        }
    )


def write_presidential_polls(directory: Path, poll_count: int, pollster_count: int) -> Path:
    """Any pollster polls any state, and every state is tied: the worst case for the filter."""
    rng = np.random.default_rng([2028, poll_count])
    dem_shares = rng.normal(47, 2, poll_count).round(1)
    polls = _simulate_us_polls(poll_count, pollster_count, rng).with_columns(
        pl.Series("state", rng.choice([*STATES, *["US"] * 15], poll_count)),
        pl.Series("Lee (D)", dem_shares),
        pl.Series("Roe (R)", (94 - dem_shares).round(1)),
    )
    return _write_csv(polls, directory / f"president_{poll_count}.csv")


def write_race_polls(directory: Path, poll_count: int, pollster_count: int, race_count: int = 200) -> Path:
    """Poll the closest races of 2028 near their leans, a statewide race 20 times as often as a district."""
    rng = np.random.default_rng([2028, poll_count])
    races = load_congress_model(2028).races.unique(["office", "race"], keep="last", maintain_order=True)
    races = races.sort(pl.col("office") == "house", pl.col("lean").abs(), "office", "race").head(race_count)
    weights = np.where(races["office"] == "house", 1, 20)
    race_indices = rng.choice(races.height, poll_count, p=weights / weights.sum())
    polls = _simulate_us_polls(poll_count, pollster_count, rng).with_columns(
        office=races["office"].gather(race_indices),
        state=races["race"].gather(race_indices),
        poll_id=np.arange(poll_count),
    )
    dem_shares = 47 + races["lean"].to_numpy()[race_indices].clip(-35, 35) + rng.normal(0, 2, poll_count)
    answers = pl.concat(
        polls.with_columns(
            candidate=pl.Series(PARTY_NAMES).gather(2 * race_indices + side), party=pl.lit(party), pct=shares
        )
        for side, (party, shares) in enumerate({"DEM": dem_shares, "REP": 94 - dem_shares}.items())
    )
    answers = answers.sort("poll_id").with_columns(pl.col("pct").round(1))
    return _write_csv(answers, directory / f"races_{poll_count}_{race_count}.csv")


def simulate_party_polls(shares: dict[str, float], poll_count: int, seed: int = 0) -> pl.DataFrame:
    """Simulate a poll a day, or more past four years, up to 30 days before `ELECTION_DAY`."""
    day_count = min(poll_count, 1400)
    return make_polls(
        {name: [share] * day_count for name, share in shares.items()},
        poll_count,
        seed=seed,
        house_effects=(0.0,) * 20,
        sample_size=2000,
        first_day=ELECTION_DAY - timedelta(days=day_count + 30),
    )


def get_party_shares(party_count: int) -> dict[str, float]:
    """Return shares that total 98%, of which the major parties have at least half."""
    weights = np.ones(party_count)
    weights[:MAJOR_PARTY_COUNT] = max(5, party_count / 3) * np.linspace(1.2, 0.8, MAJOR_PARTY_COUNT)
    return dict(zip(PARTY_NAMES, 98 * weights / weights.sum(), strict=False))


def write_party_polls(directory: Path, party_count: int, poll_count: int) -> Path:
    polls = simulate_party_polls(get_party_shares(party_count), poll_count)
    return _write_csv(polls, directory / f"parties_{party_count}_{poll_count}.csv")


def write_two_round_polls(directory: Path, poll_count: int) -> Path:
    """Half of the polls are of ten candidates, and the rest are of the leader against each of three."""
    first_round = simulate_party_polls(get_party_shares(10), poll_count // 2).with_columns(round=1)
    runoffs = [
        simulate_party_polls({PARTY_NAMES[0]: 52, rival: 48}, poll_count // 6, seed).with_columns(round=2)
        for seed, rival in enumerate(PARTY_NAMES[1:MAJOR_PARTY_COUNT], 1)
    ]
    return _write_csv(
        pl.concat([first_round, *runoffs], how="diagonal"), directory / f"rounds_{poll_count}.csv"
    )


def write_votes(
    directory: Path, district_count: int, list_count: int, district_seats: int, party_count: int = 0
) -> Path:
    """The major parties stand everywhere. The other lists rotate among `party_count` parties, if more."""
    district_indices, list_indices = np.divmod(np.arange(district_count * list_count), list_count)
    is_major = list_indices < MAJOR_PARTY_COUNT
    minor_count = max(max(party_count, list_count) - MAJOR_PARTY_COUNT, 1)
    minor_indices = MAJOR_PARTY_COUNT + (np.cumsum(~is_major) - 1) % minor_count
    counts = np.random.default_rng(district_count).integers(1000, 3000, len(is_major))
    votes = pl.DataFrame(
        {
            "district": [f"D{index}" for index in district_indices],
            "district_seats": district_seats,
            "party": pl.Series(PARTY_NAMES).gather(np.where(is_major, list_indices, minor_indices)),
            "votes": counts * np.where(is_major, 5, 1),
        }
    )
    return _write_csv(votes, directory / f"votes_{district_count}_{list_count}_{party_count}.csv")


def write_panel(directory: Path, election_count: int) -> tuple[Path, Path]:
    """Write the polls and the results of elections that have six parties and 200 days of polls."""
    shares = get_party_shares(6)
    tables = [
        simulate_party_polls(shares, 200, seed)
        .gather_every(3)
        .with_row_index("poll")
        .with_columns(pl.col("end_date").dt.offset_by("30d"), election=pl.lit(f"E{seed}"))
        .unpivot(list(shares), index=["election", "poll", "pollster", "end_date", "sample_size"])
        .rename({"variable": "party", "value": "share"})
        for seed in range(election_count)
    ]
    results = pl.DataFrame(
        {
            "election": f"E{seed}",
            "country": "X",
            "election_date": ELECTION_DAY,
            "party": name,
            "result": share,
        }
        for seed in range(election_count)
        for name, share in shares.items()
    )
    return (
        _write_csv(pl.concat(tables), directory / f"panel_{election_count}.csv"),
        _write_csv(results, directory / f"results_{election_count}.csv"),
    )


def _write_csv(table: pl.DataFrame, path: Path) -> Path:
    table.write_csv(path)
    return path
