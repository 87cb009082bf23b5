"""DeWitt's model behind the interface of the default fit. Its candidates are independent."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.assumptions import Assumptions
from hustings.dates import to_day_number
from hustings.forecasts.average.projection import DEFAULT_SEED, Projection
from hustings.forecasts.average.request import AverageRequest, match_shares
from hustings.forecasts.average.trend import validate_candidates
from hustings.inference.filtering import run_filter
from hustings.inference.state_space import Floats
from hustings.models.average.dewitt import DeWitt, Posterior, fit_dewitt
from hustings.models.average.scales import summarize_normal
from hustings.models.average.tables import SUMMARY, Daily, Series


@dataclass(frozen=True)
class DeWittFit:
    """Each name's series and posterior, and the `shares` that they were fitted to."""

    series: Mapping[str, Series]
    posteriors: Mapping[str, Posterior]
    shares: pl.DataFrame

    def draw_paths(self, draw_count: int, rng: np.random.Generator) -> dict[str, Floats]:
        return {name: posterior.draw(draw_count, rng) for name, posterior in self.posteriors.items()}

    def get_lead(self, first: str, second: str) -> Daily:
        """Return a normal distribution with the exact mean and sd of the difference on each day."""
        first_trend = self.series[first].trend
        second_trend = self.series[second].trend
        day_count = min(len(first_trend.days), len(second_trend.days))
        summaries = np.array([first_trend.summary[-day_count:], second_trend.summary[-day_count:]])
        mean = np.subtract(*summaries[:, :, SUMMARY.index("mean")])
        sd = np.hypot(*summaries[:, :, SUMMARY.index("sd")])
        return Daily(first_trend.days[-day_count:], summarize_normal(mean, sd))

    def get_diagnostics(self) -> pl.DataFrame:
        """Predict each poll from the earlier ones, at tau's posterior mean. No poll is down-weighted."""
        tables = []
        for name, posterior in self.posteriors.items():
            tau = np.array([self.series[name].scales["tau_mean"]])
            result = run_filter(*posterior.problem.build_system(tau))
            residuals = result.standardized_innovation[0]
            shares = self.shares[name].drop_nulls()
            columns = {
                "row": self.shares[name].is_not_null().arg_true(),
                "name": name,
                "share": shares,
                "predicted": shares.to_numpy() - residuals * np.sqrt(result.variance[0]),
                "standardized_residual": residuals,
                "weight": 1.0,
            }
            tables.append(pl.DataFrame(columns))
        return pl.concat(tables)

    def simulate(self, request: AverageRequest, assumptions: Assumptions) -> Projection:
        """Draw the trend's last day, as in the post: nothing is allocated, and there is no shared error."""
        validate_candidates(request, list(self.series))
        names = sorted(name for name in self.series if request.polls.answers[name].is_vote)
        rng = np.random.default_rng(assumptions.seed or DEFAULT_SEED)
        draws = {name: self.posteriors[name].draw_last_day(assumptions.simulations, rng) for name in names}
        return Projection(
            pl.DataFrame(draws), np.array([self.series[name].trend.summary[-1] for name in names])
        )


def fit_dewitt_trend(request: AverageRequest, settings: DeWitt) -> DeWittFit:
    """Fit the names that are shown, to their shares as published."""
    polls = request.polls
    columns = polls.shares[request.shares.columns]
    shares = pl.DataFrame([column for column in columns if request.is_shown(column.name) and column.count()])
    series, posteriors = fit_dewitt(
        polls.fields,
        shares,
        replace(settings, initial=match_shares(settings.initial, polls, "initial")),
        to_day_number(request.as_of),
        to_day_number(request.election_date or request.as_of),
    )
    return DeWittFit(series, posteriors, shares)
