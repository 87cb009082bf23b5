"""Which two candidates each race is between on each date, where the nominees are not given.

Each poll gives one vote to every matchup that it asks, and a vote halves in weight every `HALF_LIFE_DAYS`.
A race follows the matchup with the most weight among the polls known so far. Decay leaves the ratios between
matchups unchanged, so the leader changes only when a poll appears: it is the running maximum of the matchups'
cumulative weights, and no later poll can alter an earlier date.
"""

import polars as pl

from hustings.archive.congress.schema import PREVIOUS_WIN_SCHEMA, RACE_SCHEMA, extract_surname
from hustings.elections.calendar import get_election_day
from hustings.forecasts.races.questions import GENERIC_SURNAME, OPPOSITE_SIDES, RACE_COLUMNS, SIDES

HALF_LIFE_DAYS = 21

# Factors on a vote. The first three only break ties between matchups that the same polls ask.
INCUMBENT_WEIGHT = 1.1
WEIGHT_PER_DECIDED_POINT = 0.001
INDEPENDENT_WEIGHT = 1 - 1e-6  # the last tie-break: any other poll of the independent outweighs it
GENERIC_WEIGHT = 1e-20  # a named matchup of any age outweighs "Generic Democrat"

MATCHUP_COLUMNS = ("dem_surname", "dem_party", "rep_surname", "rep_party")
"""A null surname stands for any candidate of the side's party."""

_POLLED_COLUMNS = tuple(f"polled_{side}{suffix}" for side in SIDES for suffix in ("", "_surname", "_party"))


def follow_matchups(races: pl.DataFrame, questions: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `races` and one more for each change of matchup, in order of race and `known`.

    Args:
        races: Dated rows in `RACE_SCHEMA`.
        questions: The usable rows of `screen_questions`.
        candidates: The result of `prepare_candidates`.

    Returns:
        The columns of `RACE_SCHEMA`, and `dem_surname` and `rep_surname`.
    """
    periods = (
        races.sort(*RACE_COLUMNS, "known")
        .with_row_index("period")
        .with_columns(
            *(extract_surname(pl.col(name)).alias(f"{name}_surname") for name in (*SIDES, "incumbent")),
            until=pl.col("known").shift(-1).over(RACE_COLUMNS),
        )
    )
    leaders = _find_leaders(periods, _find_top_pairs(candidates).join(questions, on="question"))
    followed = _apply_matchups(periods.drop("known").join(leaders, on="period"))
    columns = [*RACE_SCHEMA, "dem_surname", "rep_surname"]
    return (
        pl.concat([periods.select(columns), followed.select(columns)])
        .unique([*RACE_COLUMNS, "known"], keep="last")
        .with_columns(pl.when(~pl.col("multi_candidate")).then(pl.col("dem_surname", "rep_surname")))
        .sort(*RACE_COLUMNS, "known")
    )


def _find_top_pairs(candidates: pl.DataFrame) -> pl.DataFrame:
    """Return each question's matchup: each party's leader, or an independent who is ahead of one of them."""
    # A named candidate of a minor party is an independent here: the seat would count for neither caucus.
    is_minor = (pl.col("party") == "other") & pl.col("surname").is_not_null()
    ranked = (
        candidates.with_columns(party=pl.when(is_minor).then(pl.lit("ind")).otherwise("party"))
        .filter(pl.col("party").is_in([*SIDES, "ind"]))
        .sort("percent", "surname", descending=[True, False])
        .unique(["question", "party"], keep="first")
    )
    pairs = ranked.select("question").unique()
    for party in (*SIDES, "ind"):
        leaders = ranked.filter(party=party).drop("party")
        leaders = leaders.rename({name: f"{party}_{name}" for name in ("candidate", "surname", "percent")})
        pairs = pairs.join(leaders, on="question", how="left")
    columns = []
    percents = []
    for side in SIDES:
        own_percent = pl.col(f"{side}_percent").fill_null(-1)
        is_displaced = (own_percent < pl.col("ind_percent")) & (
            own_percent < pl.col(f"{OPPOSITE_SIDES[side]}_percent")
        )
        independent = pl.when(is_displaced)
        percents.append(independent.then("ind_percent").otherwise(f"{side}_percent"))
        columns += [
            independent.then("ind_candidate").otherwise(f"{side}_candidate").alias(f"polled_{side}"),
            independent.then("ind_surname").otherwise(f"{side}_surname").alias(f"polled_{side}_surname"),
            independent.then(pl.lit("ind")).otherwise(pl.lit(side)).alias(f"polled_{side}_party"),
        ]
    pairs = pairs.select("question", *columns, decided_percent=percents[0] + percents[1])
    return pairs.drop_nulls(["decided_percent", "polled_dem_surname", "polled_rep_surname"])


def _find_leaders(periods: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Return `period`, `known` and `_POLLED_COLUMNS` for each change of the leading matchup."""
    is_eligible = pl.lit(True)
    weight = pl.lit(2.0) ** (
        (pl.col("end_date") - get_election_day(periods["year"][0])).dt.total_days() / HALF_LIFE_DAYS
    ) * (1 + WEIGHT_PER_DECIDED_POINT * pl.col("decided_percent"))
    for side in SIDES:
        surname = pl.col(f"polled_{side}_surname")
        is_eligible &= (surname == pl.col(f"{side}_surname")).fill_null(True)
        is_eligible &= ~pl.col("nominated") | (pl.col(f"polled_{side}_party") == pl.col(f"{side}_party"))
        weight *= pl.when(surname == GENERIC_SURNAME).then(GENERIC_WEIGHT).otherwise(1)
        weight *= (
            pl.when(surname == pl.col("incumbent_surname"))
            .then(INCUMBENT_WEIGHT)
            .when(pl.col(f"polled_{side}_party") == "ind")
            .then(INDEPENDENT_WEIGHT)
            .otherwise(1)
        )
    matchup = ["period", *(name for name in _POLLED_COLUMNS if name.endswith(("_surname", "_party")))]
    score = pl.col("score")
    return (
        periods.filter(pl.any_horizontal(pl.col(SIDES).is_null()))
        .drop_nulls(["dem_party", "rep_party"])
        .rename({"known": "since"})
        .join(pairs, on=RACE_COLUMNS)
        .filter(is_eligible, (pl.col("known") < pl.col("until")).fill_null(True))
        .select("period", "since", "known", "end_date", "pollster_key", *_POLLED_COLUMNS, weight=weight)
        .sort("period", "known", "weight", *_POLLED_COLUMNS, "pollster_key")
        .unique([*matchup, "pollster_key", "end_date"], keep="first", maintain_order=True)
        .with_columns(score=pl.col("weight").cum_sum().over(matchup))
        .filter(score == score.cum_max().over("period"))
        .with_columns(known=pl.max_horizontal("known", "since"))
        .unique(["period", "known"], keep="last", maintain_order=True)
        .filter(pl.struct(matchup).rle_id().is_first_distinct())
        .select("period", "known", *_POLLED_COLUMNS)
    )


def _apply_matchups(races: pl.DataFrame) -> pl.DataFrame:
    """Fill the unnamed sides from `_POLLED_COLUMNS`, and confirm or drop each presumed incumbent."""
    incumbent = pl.col("incumbent_surname")
    side_columns = []
    for side in SIDES:
        surname = pl.col(f"polled_{side}_surname")
        party = pl.col(f"polled_{side}_party")
        is_settled = pl.col(side).is_not_null() | (surname == incumbent).fill_null(False)
        side_columns += [
            pl.coalesce(side, pl.when(surname != GENERIC_SURNAME).then(f"polled_{side}")),
            surname.alias(f"{side}_surname"),
            pl.when(is_settled).then(f"{side}_party").otherwise(party),
            pl.when(is_settled).then(f"{side}_caucus").otherwise(party),
        ]
    rival = pl.when(incumbent_side=1).then("polled_dem_surname").otherwise("polled_rep_surname")
    is_presumed = (pl.col("incumbent_status") == "presumed") & (rival != GENERIC_SURNAME)
    is_replaced = is_presumed & (rival != incumbent)
    return races.with_columns(
        *side_columns,
        pl.when(~is_replaced).then(pl.col("incumbent", *PREVIOUS_WIN_SCHEMA)),
        incumbent_side=pl.when(is_replaced).then(0).otherwise("incumbent_side"),
        incumbent_status=pl.when(is_replaced)
        .then(pl.lit("open"))
        .when(is_presumed, pl.col("previous_year").is_null())
        .then(pl.lit("appointed"))
        .when(is_presumed)
        .then(pl.lit("elected"))
        .otherwise("incumbent_status"),
    )
