"""Fitting the error that all polls share, from earlier cycles' polls and results."""

import numpy as np
from msgspec.structs import replace
from scipy.linalg import lapack

from hustings.inference.state_space import Floats
from hustings.models.two_party.geography import VarianceComponents
from hustings.models.two_party.shared_error import SharedError
from hustings.training.posterior_mode import LOG_SCALE_PRIOR_SD, find_posterior_mode
from hustings.training.president.other_races import compute_national_errors
from hustings.training.president.poll_model import fit_past_cycles
from hustings.training.president.training_data import HALF_LIFE_YEARS, build_geography, load_unit_results

# The parameters: the logs of the four sds, the heteroscedasticity exponent, the lean attenuation, the
# fraction of an error that carries over, and Fisher's z of the correlation with the other races' error.
_PRIOR_MEANS = np.array([*np.log([1.5, 1.0, 0.5, 1.0]), 0.0, 0.0, 0.0, 1.0])
_PRIOR_SDS = np.array([*[LOG_SCALE_PRIOR_SD] * 4, 0.5, 0.15, 0.4, 0.5])


def fit_shared_error(year: int) -> SharedError:
    """Maximize the posterior given the earlier presidential cycles, and every even year's other races.

    The other races' national error has the same variance as the presidential one. In a presidential year the
    two are correlated, so it is conditioned on that year's presidential error and is not counted twice.
    """
    cycles = fit_past_cycles(year)
    other_race_errors = compute_national_errors(year)
    next_geography = build_geography(year)
    units = next_geography.contests.units
    results = [load_unit_results(cycle.year, units) - 50 for cycle in cycles]

    def filter_cycles(parameters: Floats) -> tuple[float, SharedError]:
        """Return the log likelihood of past polls given the results, and the next cycle's error."""
        exponent, attenuation, carryover_fraction, correlation_z = parameters[4:].tolist()
        error = SharedError(
            components=VarianceComponents(*np.exp(parameters[:4]).tolist()),
            heteroscedasticity_exponent=exponent,
            lean_attenuation=attenuation,
            error_carryover=dict.fromkeys(units, 0.0),
        )
        log_likelihood = 0.0
        presidential_errors = {}
        for cycle, result in zip(cycles, results, strict=True):
            geography = cycle.geography
            precision = cycle.likelihood.precision[0]
            information = cycle.likelihood.information[0]
            offset = error.get_offset(geography)
            expected_consensus = error.compute_slope(geography) @ result + offset
            covariance = error.compute_covariance(geography)
            information_residual = information - precision @ expected_consensus
            system_matrix = np.eye(len(units)) + covariance @ precision
            lu_factors, _, posterior_error, _ = lapack.dgesv(system_matrix, covariance @ information_residual)
            log_determinant = np.log(np.abs(lu_factors.diagonal())).sum()
            quadratic_form = information_residual @ posterior_error
            quadratic_form += (information + information_residual) @ expected_consensus
            log_likelihood += _compute_weight(cycle.year, year) * (quadratic_form - log_determinant) / 2
            presidential_errors[cycle.year] = posterior_error.mean()
            # Only errors relative to the nation's carry over: the national error would favour a party.
            carryover = carryover_fraction * geography.contests.centering_matrix @ (offset + posterior_error)
            error = replace(error, error_carryover=dict(zip(units, carryover.tolist(), strict=True)))
        # An error measured over the whole country includes the mean of the local components.
        marginal_variance = next_geography.compute_covariance(error.components).mean()
        for past_year, (national_error, sampling_variance) in other_race_errors.items():
            correlation = np.tanh(correlation_z) if past_year in presidential_errors else 0.0
            residual = national_error - correlation * presidential_errors.get(past_year, 0.0)
            variance = (1 - correlation**2) * marginal_variance + sampling_variance
            log_likelihood -= (
                _compute_weight(past_year, year) * (np.log(variance) + residual**2 / variance) / 2
            )
        return log_likelihood, error

    mode = find_posterior_mode(lambda parameters: filter_cycles(parameters)[0], _PRIOR_MEANS, _PRIOR_SDS)
    return filter_cycles(mode)[1]


def _compute_weight(past_year: int, year: int) -> float:
    """Return 1 for the last presidential election and the midterm after it, and less for earlier ones."""
    return float(0.5 ** (max(year - 4 - past_year, 0) / HALF_LIFE_YEARS))
