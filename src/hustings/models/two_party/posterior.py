"""The default model: the fundamentals' prior, updated by the polls through their shared error."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hustings.fundamentals.prior import PriorPrediction
from hustings.inference.distributions import MultivariateStudentT
from hustings.inference.state_space import Floats
from hustings.models.two_party.geography import Geography, VarianceComponents
from hustings.models.two_party.likelihood import DIFFUSE_PRIOR_COMPONENTS, ConsensusObservations, Likelihood
from hustings.models.two_party.shared_error import SharedError

DEGREES_OF_FREEDOM = 8.0
"""Variances estimated from a few elections are uncertain, which turns a normal forecast into a Student t."""


def build_prior(
    predictions: Sequence[PriorPrediction],
    geography: Geography,
    lean_error: VarianceComponents,
    degrees_of_freedom: float,
) -> MultivariateStudentT:
    """Build the result's distribution before any poll: the nation's share plus each unit's centred lean."""
    centering = geography.contests.centering_matrix
    location = np.array([prediction.national + centering @ prediction.lean for prediction in predictions])
    covariance = geography.compute_covariance(lean_error)
    typical_sd = np.sqrt((centering @ covariance @ centering.T).diagonal().mean())
    factor = np.array([prediction.lean_sd for prediction in predictions]) / typical_sd
    lean_covariance = centering @ (covariance * factor[:, :, None] * factor[:, None, :]) @ centering.T
    national_sd = np.array([prediction.national_sd for prediction in predictions])
    return MultivariateStudentT(
        location, lean_covariance + national_sd[:, None, None] ** 2, degrees_of_freedom
    )


def build_diffuse_prior(
    day_count: int, geography: Geography, degrees_of_freedom: float
) -> MultivariateStudentT:
    """Build a wide prior around a tied nation and the last election's leans."""
    location = np.tile(50 + geography.lean, (day_count, 1))
    scale_matrix = np.tile(geography.compute_covariance(DIFFUSE_PRIOR_COMPONENTS), (day_count, 1, 1))
    return MultivariateStudentT(location, scale_matrix, degrees_of_freedom)


@dataclass(frozen=True, eq=False)
class PollUpdate:
    """Conditions a prior for the result on the polls' likelihood for the consensus.

    The prior or the likelihood may have one day, which is broadcast to the days of the other.
    """

    geography: Geography
    shared_error: SharedError

    @cached_property
    def _slope(self) -> Floats:
        return self.shared_error.compute_slope(self.geography)

    def predict_consensus(self, prior: MultivariateStudentT) -> Floats:
        """Return (day, unit): what the polls would find on election day if the prior's mean were right."""
        return (prior.location - 50) @ self._slope.T + self.shared_error.get_offset(self.geography) + 50

    def compute_gain(self, prior: MultivariateStudentT, likelihood: Likelihood, weights: Floats) -> Floats:
        """Return (day, mean, unit): how weighted means of the result respond to the polls' information.

        With V the prior's scale matrix, A the slope, S the shared error's covariance and L the polls'
        precision, it is weights V A' (I + L (A V A' + S))^-1.
        """
        cross_covariance, consensus_covariance = self._compute_covariances(prior)
        system_matrix = np.eye(len(self._slope)) + consensus_covariance @ likelihood.precision
        return np.asarray(np.linalg.solve(system_matrix, cross_covariance @ weights.T).mT)

    def compute_sequential_means(
        self, prior: MultivariateStudentT, likelihood: Likelihood, observations: ConsensusObservations
    ) -> Floats:
        """Return (step, unit): the mean given one day's `likelihood`, then after each of `observations`."""
        unit_count = len(self._slope)
        cross_covariance, consensus_covariance = self._compute_covariances(prior)
        system_matrix = np.eye(unit_count) + consensus_covariance @ likelihood.precision
        # (consensus, result then consensus): the covariances and the means' changes given `likelihood`.
        covariance = np.linalg.solve(
            system_matrix[0], np.hstack([cross_covariance[0], consensus_covariance[0]])
        )
        change = self._compute_information_residual(prior, likelihood)[0] @ covariance
        loadings = observations.loadings
        errors = observations.values - loadings @ (
            self.predict_consensus(prior)[0] - 50 + change[unit_count:]
        )
        root = np.linalg.cholesky(
            loadings @ covariance[:, unit_count:] @ loadings.T + observations.covariance
        )
        whitened = np.linalg.solve(root, np.column_stack([loadings @ covariance[:, :unit_count], errors]))
        steps = np.vstack([prior.location[0] + change[:unit_count], whitened[:, :-1] * whitened[:, -1:]])
        return steps.cumsum(axis=0)

    def _compute_covariances(self, prior: MultivariateStudentT) -> tuple[Floats, Floats]:
        """Return the consensus's covariance with the result, A V, and with itself, A V A' + S."""
        cross_covariance = self._slope @ prior.scale_matrix
        error_covariance = self.shared_error.compute_covariance(self.geography)
        return cross_covariance, cross_covariance @ self._slope.T + error_covariance

    def _compute_information_residual(self, prior: MultivariateStudentT, likelihood: Likelihood) -> Floats:
        expected_information = np.matvec(likelihood.precision, self.predict_consensus(prior) - 50)
        return np.asarray(likelihood.information - expected_information)

    def compute_posterior(
        self, prior: MultivariateStudentT, likelihood: Likelihood, weights: Floats
    ) -> MultivariateStudentT:
        """Return the distribution, given the polls, of the weighted means `weights` (mean, unit)."""
        gain = self.compute_gain(prior, likelihood, weights)
        mapped_prior = prior.apply_linear_map(weights)
        information_residual = self._compute_information_residual(prior, likelihood)
        covariance_reduction = gain @ likelihood.precision @ (self._slope @ prior.scale_matrix @ weights.T)
        return MultivariateStudentT(
            mapped_prior.location + np.matvec(gain, information_residual),
            mapped_prior.scale_matrix - covariance_reduction,
            prior.degrees_of_freedom,
        )
