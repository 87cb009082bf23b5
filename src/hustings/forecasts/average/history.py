"""Refits the days of `as_it_stood` on which other joint lists were summed than on the as-of date.

Summing a list changes the series that the model fits, so the filter of the latest run cannot give those days.
"""

import numpy as np
import polars as pl

from hustings.assumptions import Assumptions
from hustings.forecasts.average.request import AverageRequest, prepare_earlier_request
from hustings.forecasts.average.trend import fit_trend
from hustings.inference.threads import limit_blas_threads
from hustings.models.average.fit import AverageFit
from hustings.models.average.tables import build_daily_table


@limit_blas_threads()
def refit_earlier_days(
    table: pl.DataFrame, request: AverageRequest, fit: AverageFit, assumptions: Assumptions
) -> pl.DataFrame:
    """Return `table`, the filtered estimates of `fit`, with one more fit for each other set of lists."""
    if request.select_polls is None or request.polls.questions is None:
        return table
    days = np.arange(fit.history.fields.known_day[0], fit.as_of + 1)
    for group_days in request.polls.questions.resolver.group_days(days):
        if group_days[-1] == fit.as_of:
            continue
        dates = pl.Series(group_days).cast(pl.Date)
        is_in_group = pl.col("date").is_in(dates.implode())
        table = table.filter(~is_in_group)
        earlier_request = prepare_earlier_request(request, dates[-1])
        if earlier_request is None:
            continue
        is_sampled = fit.population and fit.population in earlier_request.polls.fields["population"]
        population = fit.population if is_sampled else None
        earlier_fit = fit_trend(earlier_request, assumptions, population, fit.history.settings.jump_days)
        daily_by_name = {
            name: earlier_fit.history.get_daily_estimates(index)
            for index, name in enumerate(earlier_fit.names)
            if request.is_shown(name)
        }
        if daily_by_name:
            table = pl.concat([table, build_daily_table(daily_by_name).filter(is_in_group)])
    return table.sort("date", maintain_order=True)
