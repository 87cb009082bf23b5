"""The model of Michael DeWitt's post "State Space Models for Poll Prediction" (2019), solved exactly.

    mu[first day] ~ N(initial, initial_sd^2)        mu[t] ~ N(mu[t - 1], walk_sd^2)
    poll ~ N(mu[end date], (inflator sigma)^2 + tau^2)        tau ~ half-t(tau_df, 0, tau_scale)

The post gives each poll a random effect with sd tau, which integrates out as above. Given tau the model is
linear and Gaussian, so the posterior is a mixture of normals over one scale.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial

import numpy as np
import polars as pl

from hustings.errors import InputError, format_parameter
from hustings.inference.filtering import run_filter
from hustings.inference.quadrature import (
    ScaleQuadrature,
    compute_mixture_moments,
    compute_mixture_quantiles,
    integrate_scale,
    normalize_log_weights,
)
from hustings.inference.smoothing import SmootherResult, draw_paths, run_smoother
from hustings.inference.state_space import Floats, Ints, Observations, StateSpace
from hustings.models.average.tables import LEVELS, Daily, Series
from hustings.polls.sampling import SAMPLE_SIZE
from hustings.polls.table import AVAILABLE_DATE

DIFFUSE_INITIAL_SD = 25.0
"""The sd of the first day's prior, around the first poll, for a candidate with no initial share."""

_MAX_TAU = 400.0
_FILTER_NODE_COUNT = 48


@dataclass(frozen=True)
class DeWitt:
    """The settings of DeWitt's model. The defaults are the post's.

    Attributes:
        initial: Each candidate's prior mean on the first poll's end date.
        initial_sd: That prior's sd. A candidate with no initial share gets a diffuse prior instead.
        walk_sd: The sd of a day's change in opinion.
        inflator: The factor on each poll's standard error.
        moe_sds: The standard errors in a margin of error.
        tau_df: The degrees of freedom of tau's half-t prior.
        tau_scale: That prior's scale.
    """

    initial: Mapping[str, float] = field(default_factory=dict)
    initial_sd: float = 1.0
    walk_sd: float = 0.2
    inflator: float = math.sqrt(2)
    moe_sds: float = 2.0
    tau_df: float = 4.0
    tau_scale: float = 5.0

    def __post_init__(self) -> None:
        for setting in fields(self)[1:]:
            if not 0.001 <= (value := getattr(self, setting.name)) <= 1000:
                raise InputError(
                    f"{format_parameter(setting.name)}: {value} is out of range. "
                    "Give a number from 0.001 to 1000."
                )


@dataclass(frozen=True)
class DeWittProblem:
    """One candidate's polls, in the order in which they became known, with the settings."""

    days: Ints  # (poll,) day numbers of the end dates
    shares: Floats  # (poll,)
    sigma: Floats  # (poll,) standard errors, before inflation
    initial: float | None
    last_day: int
    settings: DeWitt

    @property
    def prior_mean(self) -> float:
        return float(self.shares[0]) if self.initial is None else self.initial

    @property
    def times(self) -> Floats:
        return np.arange(self.last_day - self.days.min() + 1.0)

    def build_system(self, taus: Floats) -> tuple[StateSpace, Observations]:
        """Return the model in the engine's terms, with a batch member for each of `taus`."""
        poll_count = len(self.days)
        initial_sd = DIFFUSE_INITIAL_SD if self.initial is None else self.settings.initial_sd
        model = StateSpace(
            initial_covariance=np.full((1, 1, 1), initial_sd**2),
            process_covariance=np.full((1, 1, 1), self.settings.walk_sd**2),
            effect_variances=np.zeros((1, 0)),
        )
        return model, Observations(
            process_time=(self.days - self.days.min()).astype(np.float64),
            loadings=np.ones((poll_count, 1)),
            effect_index=np.zeros((poll_count, 0), np.int64),
            effect_weight=np.zeros((poll_count, 0)),
            values=self.shares[None] - self.prior_mean,
            noise=(self.settings.inflator * self.sigma) ** 2 + taus[:, None] ** 2,
        )

    def compute_log_prior(self, taus: Floats) -> Floats:
        degrees_of_freedom = self.settings.tau_df
        return (
            -(degrees_of_freedom + 1)
            / 2
            * np.log1p((taus / self.settings.tau_scale) ** 2 / degrees_of_freedom)
        )


@dataclass(frozen=True)
class Posterior:
    problem: DeWittProblem
    tau: ScaleQuadrature[SmootherResult]

    def summarize_trend(self) -> Daily:
        fit = self.tau.fit
        days = self.problem.days.min() + self.problem.times.astype(np.int64)
        means = self.problem.prior_mean + fit.mean
        return Daily(days, _summarize_mixtures(self.tau.weights[:, None], means, fit.variance))

    def summarize_tau(self) -> dict[str, float]:
        mean, sd = compute_mixture_moments(self.tau.weights, self.tau.nodes, np.zeros(1))
        lower, median, upper = self.tau.compute_quantiles([0.025, 0.5, 0.975])
        summary = {"mean": mean, "sd": sd, "lower_95": lower, "median": median, "upper_95": upper}
        return {f"tau_{name}": float(value) for name, value in summary.items()}

    def draw_last_day(self, count: int, rng: np.random.Generator) -> Floats:
        node_counts = rng.multinomial(count, self.tau.weights)
        mean = self.tau.fit.mean[:, -1].repeat(node_counts)
        sd = np.sqrt(self.tau.fit.variance[:, -1]).repeat(node_counts)
        return rng.permutation(self.problem.prior_mean + mean + sd * rng.standard_normal(count))

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """(draw, day): draws of the whole path."""
        node_counts = rng.multinomial(count, self.tau.weights)
        drawn_nodes = np.flatnonzero(node_counts)
        system = self.problem.build_system(self.tau.nodes[drawn_nodes])
        paths = draw_paths(*system, self.problem.times, node_counts[drawn_nodes].tolist(), rng)
        return self.problem.prior_mean + paths[rng.permutation(count)]


def solve_dewitt(problem: DeWittProblem) -> Posterior:
    """Compute the exact posterior of the path and of tau."""

    def evaluate_taus(taus: Floats) -> tuple[Floats, SmootherResult]:
        fit = run_smoother(*problem.build_system(taus), problem.times)
        return fit.log_likelihood + problem.compute_log_prior(taus), fit

    unit = min(problem.settings.inflator * float(np.median(problem.sigma)), problem.settings.tau_scale)
    return Posterior(problem, integrate_scale(evaluate_taus, unit, _MAX_TAU))


def fit_dewitt(
    fields: pl.DataFrame, shares: pl.DataFrame, settings: DeWitt, as_of: int, last_day: int
) -> tuple[dict[str, Series], dict[str, Posterior]]:
    """Fit each candidate independently, as in the post, with the trend extended to `last_day`."""
    stated_margin = pl.col("moe").replace(0, None)
    implied_margin = 98 / SAMPLE_SIZE.sqrt()
    running_mean_margin = (stated_margin.cum_sum() / stated_margin.cum_count()).forward_fill()
    known_day, end_day, margin, margin_on_arrival = fields.select(
        known_day=AVAILABLE_DATE.to_physical(),
        end_day=pl.min_horizontal("end_date", AVAILABLE_DATE).to_physical(),
        margin=pl.coalesce(stated_margin, stated_margin.mean(), implied_margin),
        margin_on_arrival=pl.coalesce(stated_margin, running_mean_margin, implied_margin),
    )
    series = {}
    posteriors = {}
    for column in shares:
        is_offered = column.is_not_null()
        problem = DeWittProblem(
            days=end_day.filter(is_offered).to_numpy().astype(np.int64),
            shares=column.drop_nulls().to_numpy(),
            sigma=margin.filter(is_offered).to_numpy() / settings.moe_sds,
            initial=settings.initial.get(column.name),
            last_day=last_day,
            settings=settings,
        )
        posterior = solve_dewitt(problem)
        trend = posterior.summarize_trend()
        latest = trend.summary[as_of - trend.days[0]]
        compute_filtered = partial(
            _compute_filtered_estimates,
            problem=replace(
                problem, sigma=margin_on_arrival.filter(is_offered).to_numpy() / settings.moe_sds
            ),
            tau=posterior.tau,
            known_days=known_day.filter(is_offered).to_numpy(),
            as_of=as_of,
            latest=latest,
        )
        posteriors[column.name] = posterior
        series[column.name] = Series(
            trend=trend, latest=latest, as_it_stood=compute_filtered, scales=posterior.summarize_tau()
        )
    return series, posteriors


def _compute_filtered_estimates(
    *,
    problem: DeWittProblem,
    tau: ScaleQuadrature[SmootherResult],
    known_days: Ints,
    as_of: int,
    latest: Floats,
) -> Daily:
    """Filter under many values of tau, and weight them on each day by the polls known until then."""
    taus, log_widths = tau.build_wide_nodes(_MAX_TAU, _FILTER_NODE_COUNT)
    model, observations = problem.build_system(taus)
    result = run_filter(model, observations)
    days = np.arange(known_days[0], as_of + 1)
    last_rows = np.searchsorted(known_days, days, "right") - 1
    gain = result.whitened_gain[:, :, 0]
    log_weights = (problem.compute_log_prior(taus) + log_widths)[:, None] + result.log_density.cumsum(axis=1)
    means = problem.prior_mean + (gain * result.whitened_innovation).cumsum(axis=1)[:, last_rows]
    prior_variance = model.initial_covariance[0, 0] + model.process_covariance[0, 0] * (
        days - problem.days.min()
    )
    variances = prior_variance - (gain**2).cumsum(axis=1)[:, last_rows]
    summary = _summarize_mixtures(normalize_log_weights(log_weights[:, last_rows]), means, variances)
    return Daily(days, np.vstack([summary[:-1], latest]))


def _summarize_mixtures(weights: Floats, means: Floats, variances: Floats) -> Floats:
    mean, sd = compute_mixture_moments(weights, means, variances)
    return np.column_stack([mean, *compute_mixture_quantiles(weights, means, variances, LEVELS), sd])
