"""Attributing the presidential forecast to polls and pollsters. The model is linear, so both are exact."""

from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from hustings.dates import DateLike
from hustings.forecasts.conditions import parse_contest
from hustings.forecasts.explanation import (
    DECIMALS,
    Explanation,
    build_contributions_table,
    sort_by_magnitude,
    validate_since,
)
from hustings.forecasts.president.inputs import ForecastInputs
from hustings.forecasts.president.matchup import MatchupModel
from hustings.forecasts.president.tables import count_polls_by_pollster
from hustings.inference.distributions import MultivariateStudentT
from hustings.inference.state_space import Floats
from hustings.inference.threads import limit_blas_threads
from hustings.polls import AVAILABLE_DATE, Polls


@limit_blas_threads()
def explain_change(
    inputs: ForecastInputs, since: DateLike, state: str, notes: tuple[str, ...]
) -> Explanation:
    """Split the change in the default model's mean for `state`, from `since` to the as-of date."""
    first_day = inputs.cycle.parse_day(since, "since")
    validate_since(first_day, inputs.as_of)
    model = inputs.get_matchup_model()
    earlier_model = inputs.find_earlier_model(first_day) or model
    _, code = parse_contest(state, {"president": model.contests.codes}, "state")
    weights = model.contests.aggregation_matrix[[model.contests.get_index(code)]]

    old_prior = model.predict_distribution([first_day], "fundamentals")
    new_prior = model.predict_distribution([inputs.as_of], "fundamentals")
    means = _compute_mean_after_each_poll(model, old_prior, first_day) @ weights[0]
    relocated, after = _compute_updated_posteriors(model, old_prior, new_prior, weights)
    relocated_mean = relocated.location.item()
    before = earlier_model.predict_distribution([first_day]).apply_linear_map(weights)

    nominee_change = (f"The race is now {' v '.join(model.polls.names)}", means[0] - before.location.item())
    contributions = build_contributions_table(
        _describe_latest_polls(model.polls, len(means) - 1),
        np.diff(means),
        fundamentals_change=relocated_mean - means[-1],
        time_change=after.location.item() - relocated_mean,
        nominee_change=None if earlier_model is model else nominee_change,
    )
    return Explanation(
        year=inputs.trained.year,
        office="president",
        state=code,
        dem=model.polls.names[0],
        rep=model.polls.names[1],
        since=first_day,
        as_of=inputs.as_of,
        before=round(before.location.item(), DECIMALS),
        after=round(after.location.item(), DECIMALS),
        p_dem_before=round(before.summarize()[0, 0, -1].item(), DECIMALS),
        p_dem_after=round(after.summarize()[0, 0, -1].item(), DECIMALS),
        contributions=contributions,
        fundamentals=round((new_prior.location @ weights.T).item(), DECIMALS),
        pulls=_compute_pollster_contributions(model, new_prior, weights),
        polls=model.polls,
        assumptions=inputs.assumptions,
        notes=notes,
    )


@limit_blas_threads()
def summarize_changes(inputs: ForecastInputs, since: DateLike) -> pl.DataFrame:
    """Build `Forecast.explain_states`: the contributions of `explain_change`, summed by kind."""
    first_day = inputs.cycle.parse_day(since, "since")
    validate_since(first_day, inputs.as_of)
    model = inputs.get_matchup_model()
    earlier_model = inputs.find_earlier_model(first_day) or model
    aggregation = model.contests.aggregation_matrix
    old_prior = model.predict_distribution([first_day], "fundamentals")
    new_prior = model.predict_distribution([inputs.as_of], "fundamentals")
    means = _compute_mean_after_each_poll(model, old_prior, first_day) @ aggregation.T
    relocated, after = _compute_updated_posteriors(model, old_prior, new_prior, aggregation)
    before = earlier_model.predict_distribution([first_day]).location[0] @ aggregation.T

    poll_changes = np.diff(means, axis=0)
    poll_indices = model.path.geography_index[len(model.polls) - len(poll_changes) :]
    local_change = (poll_changes * (poll_indices[:, None] == np.arange(len(aggregation)))).sum(axis=0)
    changes = {
        "local_polls": local_change,
        "other_polls": means[-1] - means[0] - local_change,
        "fundamentals": relocated.location[0] - means[-1],
        "time": after.location[0] - relocated.location[0],
        "nominee": (means[0] - before) * (earlier_model is not model),
    }
    rounded = {kind: change.round(DECIMALS) + 0.0 for kind, change in changes.items()}
    return pl.DataFrame({"state": model.contests.codes, **rounded})


def _compute_mean_after_each_poll(
    model: MatchupModel, prior: MultivariateStudentT, first_day: date
) -> Floats:
    """Return (step, unit): the mean given the polls available on `first_day`, then after each later one."""
    batches = model.path.iterate_batches(model.path.count_polls([first_day])[0])
    return np.concatenate([model.poll_update.compute_sequential_means(prior, *batch) for batch in batches])


def _compute_updated_posteriors(
    model: MatchupModel, old_prior: MultivariateStudentT, new_prior: MultivariateStudentT, weights: Floats
) -> tuple[MultivariateStudentT, MultivariateStudentT]:
    """Return the posterior given all polls with the new prior's mean and the old scale, and with both new."""
    likelihood = model.path.compute_likelihood(np.array([len(model.polls)]))
    relocated_prior = replace(old_prior, location=new_prior.location)
    return (
        model.poll_update.compute_posterior(relocated_prior, likelihood, weights),
        model.poll_update.compute_posterior(new_prior, likelihood, weights),
    )


def _describe_latest_polls(polls: Polls, poll_count: int) -> pl.DataFrame:
    dem, rep = polls.shares.tail(poll_count)
    return polls.fields.tail(poll_count).with_columns(
        known=AVAILABLE_DATE,
        contest="state",
        dem=dem,
        rep=rep,
        dem_name=pl.lit(dem.name),
        rep_name=pl.lit(rep.name),
    )


def _compute_pollster_contributions(
    model: MatchupModel, prior: MultivariateStudentT, weights: Floats
) -> pl.DataFrame:
    """Sum, for each pollster, its polls' weights times their departures from what `prior` predicts."""
    likelihood = model.path.compute_likelihood(np.array([len(model.polls)]))
    gain = model.poll_update.compute_gain(prior, likelihood, weights)[0, 0]
    expected_consensus = model.poll_update.predict_consensus(prior)[0]
    contributions = model.likelihood_model.split_information_by_pollster(expected_consensus) @ gain
    table = count_polls_by_pollster(model)
    if unnamed_count := model.polls.fields["pollster"].null_count():
        table = table.vstack(pl.DataFrame([("Unnamed pollsters", unnamed_count)], table.schema, orient="row"))
    return sort_by_magnitude(table.with_columns(pull=contributions[: len(table)]), "pull")
