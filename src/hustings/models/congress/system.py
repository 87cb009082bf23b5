"""The races and their polls as a state-space model, and its filtered solution.

    result    = prior mean + x,  with x ~ N(0, prior covariance) over all contests
    consensus = national vote + slope (result - national vote) + shared error
    poll      = consensus + drift + known terms + effects + noise

The state holds the consensus and the drift of the polled contests only. The other contests follow by
regression on the consensus. The national vote has a wide reference prior, which the predictor replaces.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hustings.inference.state_space import Floats, Ints, Observations, StateSpace
from hustings.inference.threads import limit_blas_threads
from hustings.models.congress.design import PollDesign
from hustings.models.congress.factors import ContestFeatures, compute_covariance, select_factor_rows
from hustings.models.congress.parameters import PollParameters
from hustings.models.contest_filter import ContestLayout, PollContext, RobustFit, filter_polls
from hustings.models.observation import compute_noise_variance

CANDIDATE_SURPRISE_SD = 6.0
"""Added to a race's prior when judging whether a poll is credible: some candidates defy the fundamentals."""


@dataclass(frozen=True)
class NationalUpdate:
    """(day,) terms that replace the reference prior of the national vote by each day's own.

    The ratio of the two priors is a pseudo-observation of the last contest, exp(h x - precision x^2 / 2),
    where x is the national vote less 50 and h is `information`.
    """

    information: Floats
    precision: Floats

    def compute_shift(self, national_mean: Floats, national_variance: Floats) -> Floats:
        """The multiple of each contest's covariance with the national vote that is added to its mean."""
        return (self.information - self.precision * national_mean) / (1 + self.precision * national_variance)

    def compute_reduction(self, national_variance: Floats) -> Floats:
        """The multiple of that covariance's outer product that is subtracted from the covariance."""
        return self.precision / (1 + self.precision * national_variance)


@dataclass(frozen=True, eq=False, kw_only=True)
class PollSystem:
    features: ContestFeatures
    design: PollDesign
    parameters: PollParameters
    prior_mean: Floats  # (contest,), with a tied national vote
    prior_covariance: Floats  # (contest, contest)
    second_round_variance: Floats  # (contest,): the part of the result that no poll of November measures
    poll_bias: float
    outlier_threshold: float | None

    @cached_property
    def polled_contests(self) -> Ints:
        """The contests in the state, in order. The last is the national vote, polled or not."""
        return np.union1d(self.design.contest_index, [len(self.features) - 1])

    @property
    def slope(self) -> float:
        return 1 + self.parameters.coefficients["lead"]

    def _map_to_consensus(self, values: Floats) -> Floats:
        """Map (contest, ...) results to the (polled, ...) consensus that they imply."""
        return np.asarray(values[-1] + self.slope * (values[self.polled_contests] - values[-1]))

    @cached_property
    def consensus_covariance(self) -> Floats:
        error_factors = select_factor_rows(self.features.error_factors, self.polled_contests)
        shared_error = compute_covariance(error_factors, self.parameters.error_sds)
        return self._map_to_consensus(self._map_to_consensus(self.prior_covariance).T) + shared_error

    @cached_property
    def expected_shares(self) -> Floats:
        """(poll,): each poll's expectation under `prior_mean`."""
        design = self.design
        shifts = sum(self.parameters.coefficients[name] * term for name, term in design.terms.items())
        consensus = 50 + self.slope * (self.prior_mean[design.contest_index] - 50)
        return np.asarray(consensus + shifts + self.poll_bias)

    @cached_property
    def noise_variance(self) -> Floats:
        """(poll,): before any outlier weight."""
        return compute_noise_variance(
            self.design.sample_size,
            self.design.nonoverlap_fraction,
            design_effect=self.parameters.noise_sds["sampling"] ** 2,
            nonsampling_variance=self.parameters.noise_sds["nonsampling"] ** 2,
        )

    def build_state_space(self) -> tuple[StateSpace, Observations]:
        """A walk that ends at zero is t times an ordinary walk at time 1 / t: both covary by min(t, t')."""
        design = self.design
        parameters = self.parameters
        polled = self.polled_contests
        walk = compute_covariance(select_factor_rows(self.features.walk_factors, polled), parameters.walk_sds)
        zeros = np.zeros_like(walk)
        effects = design.effects
        level_counts = [int(effect.level.max(initial=-1)) + 1 for effect in effects.values()]
        model = StateSpace(
            initial_covariance=np.block([[self.consensus_covariance, zeros], [zeros, zeros]])[None],
            process_covariance=np.block([[zeros, zeros], [zeros, walk]])[None],
            effect_variances=np.repeat([parameters.effect_sds[name] ** 2 for name in effects], level_counts)[
                None
            ],
        )
        selection = design.contest_index[:, None] == polled
        first_levels = np.cumsum([0, *level_counts[:-1]])
        observations = Observations(
            process_time=1 / design.walk_time,
            loadings=np.hstack([selection, selection * design.walk_time[:, None]]),
            effect_index=np.column_stack([effect.level for effect in effects.values()]) + first_levels,
            effect_weight=np.column_stack([effect.weight for effect in effects.values()]),
            values=(design.share - self.expected_shares)[None],
            noise=self.noise_variance[None],
            signal=design.day * len(self.features) + design.contest_index,
        )
        return model, observations

    @cached_property
    def fit(self) -> RobustFit:
        design = self.design
        model, observations = self.build_state_space()
        polled_count = len(self.polled_contests)
        state_index = np.searchsorted(self.polled_contests, design.contest_index)
        prior_variance = (
            self.consensus_covariance.diagonal()[state_index]
            + CANDIDATE_SURPRISE_SD**2 * self.features.is_race[design.contest_index]
            + self.noise_variance * design.nonoverlap_fraction
        )
        context = PollContext(
            day=design.day,
            known_day=design.known_day,
            pollster_index=design.pollster_index,
            contest_index=design.contest_index,
            prior_z_score=np.abs(observations.values[0]) / np.sqrt(prior_variance),
        )
        consensus_axes = np.eye(polled_count, 2 * polled_count)
        layout = ContestLayout(
            common_loading=consensus_axes[-1],
            common_direction=consensus_axes.sum(axis=0),
        )
        return filter_polls(
            model,
            observations,
            context,
            layout,
            outlier_threshold=self.outlier_threshold,
            reported_effect_count=len(design.pollster_segments.active_keys),
        )

    @cached_property
    def _consensus_regression(self) -> Floats:
        """(polled, contest): the coefficients of the results on the consensus."""
        cross_covariance = self._map_to_consensus(self.prior_covariance)
        return np.asarray(np.linalg.solve(self.consensus_covariance, cross_covariance))

    @limit_blas_threads()
    def map_to_results(self, state_values: Floats) -> Floats:
        """Map (..., state + change) gains or means of the filter to (..., contest) ones of the results."""
        polled_count = len(self.polled_contests)
        return np.asarray(
            state_values[..., :polled_count] @ self._consensus_regression
            + state_values[..., 2 * polled_count :].sum(axis=-1, keepdims=True)
        )

    @cached_property
    def whitened_gain(self) -> Floats:
        """(poll, contest): each poll's gain on the results."""
        if not len(self.design.share):
            return np.empty((0, len(self.features)))
        return self.map_to_results(self.fit.result.whitened_gain[0])

    @cached_property
    def whitened_innovation(self) -> Floats:
        return self.fit.result.whitened_innovation[0] if len(self.design.share) else np.empty(0)

    def compute_change_variance(self, poll_counts: Ints) -> Floats:
        """(count,): what the change points among the first `poll_counts` polls add to every covariance."""
        if not len(self.design.share):
            return np.zeros(len(poll_counts))
        return np.asarray((self.fit.change_rows < poll_counts[:, None]) @ self.fit.change_variances)

    def compute_moments(self, poll_counts: Ints) -> tuple[Floats, Floats, Floats]:
        """Compute moments under the reference prior, given the first `poll_counts` polls.

        Returns (count, contest) arrays: the mean less the prior's, the variance, and the covariance with the
        national vote.
        """
        gain = self.whitened_gain
        counts, positions = np.unique(poll_counts, return_inverse=True)
        sums = np.zeros((3, len(counts), len(self.features)))
        for index, rows in enumerate(map(slice, [0, *counts], counts)):
            sums[0, index] = self.whitened_innovation[rows] @ gain[rows]
            sums[1, index] = -np.einsum("pk,pk->k", gain[rows], gain[rows])
            sums[2, index] = -gain[rows, -1] @ gain[rows]
        mean, variance, national_covariance = sums.cumsum(axis=1)
        change_variance = self.compute_change_variance(counts)[:, None]
        variance += self.prior_covariance.diagonal() + self.second_round_variance + change_variance
        national_covariance += self.prior_covariance[-1] + change_variance
        return mean[positions], variance[positions], national_covariance[positions]

    def compute_covariance(self, poll_count: int) -> Floats:
        """(contest, contest): under the reference prior, given the first `poll_count` polls."""
        gain = self.whitened_gain[:poll_count]
        change_variance = self.compute_change_variance(np.array([poll_count]))
        return np.asarray(
            self.prior_covariance + np.diag(self.second_round_variance) + change_variance - gain.T @ gain
        )
