"""The presidential forecast and its poll average on each past day."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.forecasts.conditions import Winners
from hustings.forecasts.president.college import simulate_college
from hustings.forecasts.president.college_history import CollegeCounter
from hustings.forecasts.president.inputs import MatchupPeriod
from hustings.forecasts.president.matchup import MatchupModel, Model
from hustings.forecasts.tables import DECIMALS, SUMMARY_FIELDS, build_summary_table, repeat_dates, tile_codes
from hustings.inference.distributions import MultivariateStudentT
from hustings.inference.state_space import Floats
from hustings.inference.threads import limit_blas_threads, map_in_threads
from hustings.models.berman.blends import Blend

WINDOW_DAYS = 48


@limit_blas_threads()
def build_history_table(
    periods: Sequence[MatchupPeriod],
    model: Model,
    blend: Blend,
    given: Winners,
    condition_mask: NDArray[np.bool_] | None,
) -> pl.DataFrame:
    """Build `Forecast.history`. The estimates are exact, unless they are counted for a what-if.

    Args:
        condition_mask: The simulations to keep on every day, in place of those that fit `given`.
    """
    latest_model = periods[-1].model
    contests = latest_model.contests
    counter = None
    if not given and condition_mask is None:
        counter = CollegeCounter(contests, latest_model.assumptions, latest_model.degrees_of_freedom)

    def summarize_window(window: MatchupPeriod) -> tuple[Floats, Floats]:
        distribution = window.model.predict_distribution(window.days, model, blend)
        if counter:
            summaries = distribution.apply_linear_map(contests.aggregation_matrix).summarize()
            return summaries, counter.compute_probabilities(distribution)
        daily_results = [
            _simulate_day(window.model, distribution, given, condition_mask, day_index)
            for day_index in range(len(window.days))
        ]
        summaries, probabilities = map(np.array, zip(*daily_results, strict=True))
        return summaries, probabilities

    windows = [
        MatchupPeriod(period.model, period.days[start : start + WINDOW_DAYS])
        for period in periods
        for start in range(0, len(period.days), WINDOW_DAYS)
    ]
    results = map_in_threads(summarize_window, windows)
    summaries, probabilities = map(np.concatenate, zip(*results, strict=True))
    days = [day for period in periods for day in period.days]
    college = np.full((len(days), len(contests.codes), 2), np.nan)
    college[:, -1] = probabilities
    p_dem, p_rep = college.reshape(-1, 2).T.round(DECIMALS)
    table = build_summary_table(summaries, contests.codes, "state")
    table = table.with_columns(p_dem_college=p_dem, p_rep_college=p_rep)
    return table.insert_column(0, repeat_dates(days, len(contests.codes))).fill_nan(None)


def _simulate_day(
    model: MatchupModel,
    distribution: MultivariateStudentT,
    given: Winners,
    condition_mask: NDArray[np.bool_] | None,
    day_index: int,
) -> tuple[Floats, tuple[float, float]]:
    """Return a what-if's summary (geography, field), and each party's probability of winning the college."""
    simulations = simulate_college(distribution, model.contests, model.assumptions, day_index)
    if condition_mask is None:
        simulations = simulations.condition_on_winners(given)
    else:
        simulations = replace(simulations, condition_mask=condition_mask)
    if not len(simulations):
        return np.full((len(simulations.codes), len(SUMMARY_FIELDS)), np.nan), (np.nan, np.nan)
    return simulations.summarize(), simulations.compute_control_probabilities()


def build_trend_table(periods: Sequence[MatchupPeriod]) -> pl.DataFrame:
    tables = []
    for period in periods:
        codes = period.model.contests.codes
        average, poll_counts = period.model.path.compute_poll_average(period.days)
        keys = pl.DataFrame(
            [repeat_dates(period.days, len(codes)), tile_codes(codes, len(period.days), "state")]
        )
        tables.append(
            keys.with_columns(poll_average=average.ravel().round(DECIMALS), polls=poll_counts.ravel())
        )
    return pl.concat(tables)
