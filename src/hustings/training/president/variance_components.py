"""Fitting the correlation of the lean prior's errors."""

import numpy as np
from scipy.linalg import lapack

from hustings.inference.state_space import Floats
from hustings.models.two_party.geography import Geography, VarianceComponents
from hustings.training.fundamentals.regression import compute_recency_weights
from hustings.training.posterior_mode import LOG_SCALE_PRIOR_SD, find_posterior_mode
from hustings.training.president.training_data import HALF_LIFE_YEARS


def fit_lean_error_components(geography: Geography, years: list[int], errors: Floats) -> VarianceComponents:
    """Fit the components of the lean prior's held-out `errors` (year, unit), which may contain NaN.

    Each year's errors are divided by their own sd, or realignment years would determine the fit.
    """
    weights = compute_recency_weights(np.array(years), HALF_LIFE_YEARS)
    errors = errors / np.nanstd(errors, axis=1, keepdims=True)
    # Years with the same observed units share a covariance matrix, and so one weighted scatter matrix.
    masks, mask_indices = np.unique(~np.isnan(errors), axis=0, return_inverse=True)
    groups = []
    for index, is_observed in enumerate(masks):
        group_weights = weights[mask_indices == index]
        group_errors = errors[mask_indices == index][:, is_observed]
        scatter = group_errors.T * group_weights @ group_errors
        groups.append((np.ix_(is_observed, is_observed), group_weights.sum(), scatter))

    def compute_log_likelihood(log_sds: Floats) -> float:
        covariance = geography.compute_covariance(VarianceComponents(*np.exp(log_sds)))
        deviance = 0.0
        for observed_block, weight, scatter in groups:
            factor, solution, _ = lapack.dposv(covariance[observed_block], scatter)
            deviance += 2 * weight * np.log(factor.diagonal()).sum() + solution.trace()
        return -deviance / 2

    log_sds = find_posterior_mode(
        compute_log_likelihood, np.log(np.full(4, 0.5)), np.array(LOG_SCALE_PRIOR_SD)
    )
    # Leans have no national component. In the fit it only absorbs each year's mean.
    return VarianceComponents(0.0, *np.exp(log_sds[1:]).tolist())
