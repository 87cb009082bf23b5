"""Fitting the logistic regressions that tell US races between candidates from a panel's party elections."""

from collections.abc import Sequence
from typing import TypeVar

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from hustings.inference.state_space import Floats
from hustings.models.multiparty.error_parameters import PrimaryCoefficients, RaceTypeCoefficients
from hustings.models.multiparty.race_type import build_primary_features, build_race_type_features
from hustings.training.poll_errors import HistoricalContest

Coefficients = TypeVar("Coefficients", PrimaryCoefficients, RaceTypeCoefficients)

PARTY_RACE_ODDS = 3.0
"""The prior odds that a race with no mark of its type is between parties, against its being a primary."""

_RACE_TYPE_PRIOR_SD = 3.0
_PRIMARY_PRIOR_SD = 1.0


def fit_race_type_coefficients(
    contests: Sequence[HistoricalContest], party_features: Sequence[Floats | None], party_weights: Floats
) -> RaceTypeCoefficients:
    """Tell the `contests` of three candidates from the elections whose `party_features` are not None."""
    candidate_features = [
        build_race_type_features(contest.race) for contest in contests if len(contest.race.names) >= 3
    ]
    party_weights = party_weights[np.array([features is not None for features in party_features], bool)]
    if not candidate_features or not len(party_weights):
        return RaceTypeCoefficients()
    return _fit_logistic_regression(
        RaceTypeCoefficients(),
        _RACE_TYPE_PRIOR_SD,
        np.array([*candidate_features, *(features for features in party_features if features is not None)]),
        np.append(np.ones(len(candidate_features)), -party_weights / party_weights.mean()),
    )


def fit_primary_coefficients(
    contests: Sequence[HistoricalContest], party_features: Sequence[Floats], party_weights: Floats
) -> PrimaryCoefficients:
    """Tell the primaries among `contests` from elections with (horizon, coefficient) `party_features`."""
    primary_features = [
        build_primary_features(contest.race) for contest in contests if contest.race.is_primary
    ]
    if not primary_features or not party_features:
        return PrimaryCoefficients()
    row_counts = [len(features) for features in party_features]
    row_weights = (party_weights / row_counts).repeat(row_counts)
    row_weights *= PARTY_RACE_ODDS * len(primary_features) / row_weights.sum()
    features = np.vstack([primary_features, *party_features])
    signed_weights = np.append(np.ones(len(primary_features)), -row_weights)
    # Only the panel has polls with no sample size. So that an unstated size is no evidence, each race also
    # counts with its size hidden.
    is_kept = [name != "log_sample_size" for name in PrimaryCoefficients.__struct_fields__]
    return _fit_logistic_regression(
        PrimaryCoefficients(),
        _PRIMARY_PRIOR_SD,
        np.vstack([features, features * is_kept]),
        np.tile(signed_weights, 2) / 4,
    )


def _fit_logistic_regression(
    prior: Coefficients, prior_sd: float, features: Floats, signed_weights: Floats
) -> Coefficients:
    """Find the posterior mode. The sign of each of `signed_weights` (row,) is that row's class."""
    signs = np.sign(signed_weights)
    prior_means = np.array(msgspec.structs.astuple(prior))

    def compute_loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        margins = signs * (features @ coefficients)
        prior_z_scores = (coefficients - prior_means) / prior_sd
        loss = np.abs(signed_weights) @ np.logaddexp(0, -margins) + prior_z_scores @ prior_z_scores / 2
        return float(loss), prior_z_scores / prior_sd - (signed_weights * expit(-margins)) @ features

    optimum = minimize(compute_loss_and_gradient, prior_means, jac=True, method="L-BFGS-B", tol=1e-13)
    return type(prior)(**dict(zip(prior.__struct_fields__, optimum.x.round(3).tolist(), strict=True)))
