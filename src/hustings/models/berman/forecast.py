"""Berman's ensemble on each day, from the two-party model's poll averages."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from hustings.fundamentals.prior import Prior
from hustings.inference.threads import limit_blas_threads
from hustings.models.berman.blends import POLL_WEEKS
from hustings.models.berman.ensemble import Ensemble, EnsemblePrediction
from hustings.models.two_party.likelihood import LikelihoodPath


@limit_blas_threads()
def predict_ensemble(
    ensemble: Ensemble,
    prior: Prior,
    path: LikelihoodPath,
    days: Sequence[date],
    *,
    dem: str | None,
    rep: str | None,
    poll_bias: float = 0.0,
) -> list[EnsemblePrediction]:
    """Predict as of each of `days` (ascending), with `poll_bias` points taken off the Democrat's share."""
    contests = path.geography.contests
    # No regression has a term for a week before the archive's first, so earlier days are not averaged.
    first_day = min(days[0], prior.nation.election - timedelta(weeks=POLL_WEEKS))
    lags = np.timedelta64(7, "D") * np.arange(POLL_WEEKS + 1)
    lagged_days = np.maximum(np.array(days, "datetime64[D]")[:, None] - lags, np.datetime64(first_day))
    unique_days, row_indices = np.unique(lagged_days, return_inverse=True)
    shares, poll_counts = path.compute_poll_average(unique_days.tolist())

    # A unit counts as polled by its own or its state's polls, and the nation by any poll.
    is_polled = np.column_stack([poll_counts[:, :-1] @ contests.membership[:-1], poll_counts.sum(axis=1)]) > 0
    columns = [*map(contests.get_index, contests.units), -1]
    margins = np.where(is_polled, 2 * (shares[:, columns] - poll_bias) - 100, np.nan)

    national_weights = contests.aggregation_matrix[-1]
    covariance = path.compute_consensus(path.count_polls(days))[1]
    margin_variances = 4 * covariance @ national_weights @ national_weights
    predictions = prior.predict_days(days, dem, rep, units=contests.units)
    return [
        ensemble.predict(prior, prediction, margins[rows], variance)
        for prediction, rows, variance in zip(
            predictions, row_indices, margin_variances.tolist(), strict=True
        )
    ]
