"""Candidates who are outside a race's two sides, but have enough support to matter."""

import polars as pl

from hustings.forecasts.races.matchups import HALF_LIFE_DAYS
from hustings.forecasts.races.questions import RACE_COLUMNS, SIDES

MIN_THIRD_PERCENT = 15
MIN_OFFERED_FRACTION = 0.5
"""A candidate whom less of the polls' weight offers is hypothetical, or has withdrawn."""


def find_third_candidates(
    matchups: pl.DataFrame, matched: pl.DataFrame, candidates: pl.DataFrame
) -> pl.DataFrame:
    """Return `RACE_COLUMNS`, `candidate`, its `percent`, and the `leader_percent` of the stronger side.

    Both are means over the questions that offer the candidate, and a question's weight halves every
    `HALF_LIFE_DAYS`. Only candidates with `MIN_THIRD_PERCENT` or more are returned.

    Args:
        matchups: Each race's current `matchup`, with `MATCHUP_COLUMNS`.
        matched: The result of `match_questions`.
        candidates: The result of `prepare_candidates`.
    """
    poll_key = ("matchup", "pollster_key", "end_date")
    age = (pl.col("end_date").max().over("matchup") - pl.col("end_date")).dt.total_days()
    questions = (
        matched.lazy()
        .select(*poll_key, "question", *SIDES)
        .join(matchups.lazy().drop(SIDES), on="matchup")
        .with_columns(weight=0.5 ** (age / HALF_LIFE_DAYS))
        .with_columns(total_weight=(pl.col("weight") / pl.len().over(poll_key)).sum().over("matchup"))
    )
    name = pl.coalesce("surname", "party")
    is_side = pl.any_horizontal(
        pl.when(pl.col("surname").is_null() | pl.col(f"{side}_surname").is_null())
        .then(pl.col("party").eq_missing(pl.col(f"{side}_party")))
        .otherwise(pl.col("surname") == pl.col(f"{side}_surname"))
        | (pl.col("party").eq_missing(side) & (pl.col(f"{side}_party") == side))
        for side in SIDES
    )
    return (
        questions.join(candidates.lazy(), on="question")
        .filter(~is_side)
        .with_columns(pl.col("weight") / pl.len().over(*poll_key, name))
        .group_by(*RACE_COLUMNS, name)
        .agg(
            pl.coalesce("candidate", pl.lit("Another party")).max().alias("candidate"),
            (pl.col("percent", *SIDES) * pl.col("weight")).sum() / pl.sum("weight"),
            offered_fraction=pl.sum("weight") / pl.first("total_weight"),
        )
        .filter(pl.col("percent") >= MIN_THIRD_PERCENT, pl.col("offered_fraction") >= MIN_OFFERED_FRACTION)
        .select(*RACE_COLUMNS, "candidate", "percent", leader_percent=pl.max_horizontal(SIDES))
        .sort(*RACE_COLUMNS, "candidate")
        .collect()
    )
