"""One matchup's polls, pollsters and component forecasts as tables."""

from datetime import date

import numpy as np
import polars as pl

from hustings.forecasts.president.matchup import MatchupModel, Model
from hustings.forecasts.tables import DECIMALS, OUTLIER_WEIGHT, build_house_effects_table, build_summary_table
from hustings.polls import AVAILABLE_DATE, get_pollster_key
from hustings.polls.sampling import MID_FIELD_DATE
from hustings.polls.text import map_unique_values


def build_component_table(model: MatchupModel, day: date) -> pl.DataFrame:
    """Summarize the forecast from the fundamentals alone and, if there are any, from the polls alone."""
    sources: list[Model] = ["fundamentals", "polls"] if len(model.polls) else ["fundamentals"]
    tables = []
    for source in sources:
        distribution = model.predict_distribution([day], source)
        summaries = distribution.apply_linear_map(model.contests.aggregation_matrix).summarize()
        table = build_summary_table(summaries, model.contests.codes, "state")
        tables.append(table.with_columns(source=pl.lit(source)))
    return pl.concat(tables)


def build_poll_table(model: MatchupModel) -> pl.DataFrame:
    dem, rep = model.polls.shares
    robust_weight = model.likelihood_model.robust_weight
    precision = robust_weight / model.likelihood_model.system[1].noise[0]
    return model.polls.fields.with_columns(
        date=MID_FIELD_DATE,
        known=AVAILABLE_DATE,
        dem=dem,
        rep=rep,
        share=model.likelihood_model.design.share,
        outlier=robust_weight < OUTLIER_WEIGHT,
        weight=(precision / np.median(precision) if len(precision) else precision).round(DECIMALS),
    )


def count_polls_by_pollster(model: MatchupModel) -> pl.DataFrame:
    """Return each named `pollster` with its number of `polls`, in the order of `PollDesign.pollster_keys`."""
    named = model.polls.fields.select("pollster").drop_nulls()
    named = named.with_columns(key=map_unique_values(named["pollster"], get_pollster_key))
    return named.group_by("key").agg(pl.col("pollster").first(), polls=pl.len()).sort("key").drop("key")


def estimate_house_effects(model: MatchupModel) -> pl.DataFrame:
    mean, variance = model.likelihood_model.estimate_house_effects()
    pollsters = count_polls_by_pollster(model)[model.likelihood_model.design.active_pollster_indices]
    return build_house_effects_table(pollsters, mean, np.sqrt(variance))
