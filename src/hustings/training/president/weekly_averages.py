"""Weekly poll averages from the two-party model, for the final weeks of a campaign that the archive lacks."""

from datetime import timedelta

import polars as pl

from hustings import archive
from hustings.elections.calendar import get_election_day
from hustings.elections.geography import NATION
from hustings.models.two_party.design import build_poll_design
from hustings.models.two_party.likelihood import PollLikelihoodModel, PollModel
from hustings.training.president.training_data import build_geography, load_matchups, load_nominee_polls


def compute_missing_averages(year: int, poll_model: PollModel, min_weeks: int = 0) -> pl.DataFrame | None:
    """Compute the rows that `archive.weekly_averages` lacks for the elections before `year`.

    Return None if the archive reaches `min_weeks` before each of them.
    """
    averages = archive.weekly_averages().filter(pl.col("year") < year)
    last_archived_weeks = averages.group_by("year").agg(pl.min("weeks_left")).sort("year")
    tables = [
        _compute_final_averages(past_year, weeks, poll_model)
        for past_year, weeks in last_archived_weeks.rows()
        if weeks > min_weeks
    ]
    return pl.concat(tables) if tables else None


def _compute_final_averages(year: int, week_count: int, poll_model: PollModel) -> pl.DataFrame:
    geography = build_geography(year)
    matchup = load_matchups(year)[-1]
    election_day = get_election_day(year)
    design = build_poll_design(load_nominee_polls(year), geography, election_day, matchup.since)
    weeks_left = range(week_count - 1, -1, -1)
    days = [election_day - timedelta(weeks=weeks) for weeks in weeks_left]
    shares, poll_counts = PollLikelihoodModel(
        design, geography, poll_model, reports_house_effects=False
    ).path.compute_poll_average(days)
    rows = [
        (year, weeks, code, round(share, 2), round(100 - share, 2), matchup.dem)
        for weeks, *columns in zip(weeks_left, shares.tolist(), poll_counts.tolist(), strict=True)
        for code, share, poll_count in zip(geography.contests.codes, *columns, strict=True)
        if poll_count or code == NATION
    ]
    return pl.DataFrame(rows, ["year", "weeks_left", "state", "dem", "rep", "candidate"], orient="row")
