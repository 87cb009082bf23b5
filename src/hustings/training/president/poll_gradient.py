"""The gradient and information of one cycle's marginal likelihood, for the poll model's log parameters.

With outliers and change points fixed, the polls are jointly normal. With covariance K, a = K^-1 residuals and
D the derivative of K, the gradient is (a' D a - trace(K^-1 D)) / 2. The average information of Gilmour,
Thompson and Cullis (1995) is u' K^-1 u / 2, with u = D a. So one factorization serves all parameters.
"""

import msgspec
import numpy as np

from hustings.inference.state_space import Floats
from hustings.models.observation import compute_noise_variance
from hustings.models.two_party.design import EFFECT_KINDS
from hustings.models.two_party.geography import VarianceComponents
from hustings.models.two_party.likelihood import PollLikelihoodModel
from hustings.training.president.poll_covariance import PollCovariance


def compute_gradient_and_information(model: PollLikelihoodModel) -> tuple[Floats, Floats]:
    """Return (parameter,) and (parameter, parameter).

    The parameters are the logs of: the sds of EFFECT_KINDS; the sponsor bias, the design effect and the
    nonsampling sd; and the random walk's sds.
    """
    design = model.design
    covariance = PollCovariance(model)
    weighted_residuals = covariance.solve(model.robust_fit.observations.values[0])

    # The derivatives of the variances. A variance's derivative by its log sd is twice the variance.
    effect_variances = model.robust_fit.model.effect_variances[0]
    effect_derivatives = 2 * effect_variances * (design.effect_kind == np.arange(len(EFFECT_KINDS))[:, None])
    noise_derivatives = _compute_noise_derivatives(model)
    walk_derivatives = 2 * _compute_walk_covariances(model)

    effect_sums = np.bincount(
        design.effect_index.ravel(),
        (design.effect_weight * weighted_residuals[:, None]).ravel(),
        len(effect_variances),
    )
    products = np.vstack(  # (parameter, poll): D a
        [
            np.vecdot((effect_derivatives * effect_sums)[:, design.effect_index], design.effect_weight),
            noise_derivatives * weighted_residuals,
            _multiply_by_walk(model, walk_derivatives, weighted_residuals),
        ]
    )
    traces = covariance.compute_traces()
    determinant_gradient = np.r_[
        effect_derivatives @ traces.effects,
        noise_derivatives @ traces.noise,
        np.tensordot(walk_derivatives, traces.walk),
    ]
    gradient = (products @ weighted_residuals - determinant_gradient) / 2
    information = products @ covariance.solve(products.T) / 2

    # The sponsor bias is a parameter of the mean, so it is orthogonal to the others.
    mean_derivative = model.parameters.sponsor_bias * design.sponsor
    sponsor_index = len(EFFECT_KINDS)
    gradient = np.insert(gradient, sponsor_index, mean_derivative @ weighted_residuals)
    information = np.insert(np.insert(information, sponsor_index, 0, axis=0), sponsor_index, 0, axis=1)
    information[sponsor_index, sponsor_index] = mean_derivative @ covariance.solve(mean_derivative)
    return gradient, information


def _compute_walk_covariances(model: PollLikelihoodModel) -> Floats:
    """Return (component, unit, unit): each component's covariance over one day."""
    single_components = np.diag(msgspec.structs.astuple(model.parameters.random_walk_sd))
    return np.array(
        [model.geography.compute_covariance(VarianceComponents(*sds)) for sds in single_components]
    )


def _multiply_by_walk(model: PollLikelihoodModel, walk_covariances: Floats, values: Floats) -> Floats:
    """Return (component, poll): the polls' covariance under each of `walk_covariances`, times `values`."""
    design = model.design
    aggregation = model.geography.contests.aggregation_matrix
    days_left, day_index = np.unique(design.days_left, return_inverse=True)
    sums = np.zeros((len(days_left), len(aggregation)))
    np.add.at(sums, (day_index, design.geography_index), values)
    products = np.minimum.outer(days_left, days_left) @ sums @ aggregation @ walk_covariances @ aggregation.T
    return np.asarray(products[:, day_index, design.geography_index])


def _compute_noise_derivatives(model: PollLikelihoodModel) -> Floats:
    """Return (2, poll): the noise variance's derivatives by the log design effect and log nonsampling sd."""
    design = model.design
    sampling_variance = compute_noise_variance(
        design.sample_size,
        design.nonoverlap_fraction,
        design_effect=model.parameters.design_effect,
        nonsampling_variance=0.0,
        unit_variance=design.unit_variance,
    )
    return np.array([sampling_variance, 2 * (model.system[1].noise[0] - sampling_variance)])
