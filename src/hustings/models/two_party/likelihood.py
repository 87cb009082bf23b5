"""The polls' likelihood, on every day, for the consensus: what a typical poll would find on election day.

    poll = consensus[geography] + drift[geography, day] + house effects + population + sponsor + noise

The consensus differs from the result by the error that all polls share, which no number of polls can reveal:
see `shared_error`. The drift is a random walk, correlated across units, that runs back from zero on election
day (Linzer 2013).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray

from hustings.elections.geography import NATION
from hustings.inference.filtering import run_filter
from hustings.inference.state_space import Floats, Ints, Observations, StateSpace
from hustings.inference.threads import limit_blas_threads
from hustings.models.contest_filter import ContestLayout, PollContext, RobustFit, filter_polls
from hustings.models.observation import compute_noise_variance
from hustings.models.two_party.design import EFFECT_KINDS, PollDesign
from hustings.models.two_party.effect_merging import merge_house_effects, restore_house_effects
from hustings.models.two_party.geography import Geography, VarianceComponents

DIFFUSE_PRIOR_COMPONENTS = VarianceComponents(
    national_sd=6.0, demographic_sd=2.5, regional_sd=1.0, idiosyncratic_sd=3.0
)
"""A wide prior around a tied nation and the last election's leans. The filter needs one to detect a mistyped
poll; `Likelihood` divides it out again."""

_BATCH_POLL_COUNT = 96


class PollModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How polls scatter around opinion, and how opinion moves. Sds are in points of two-party share."""

    effect_sds: dict[str, float] = msgspec.field(name="effects")  # for each of EFFECT_KINDS
    sponsor_bias: float = msgspec.field(name="sponsor")  # the expected shift towards a partisan sponsor
    design_effect: float = msgspec.field(name="design")  # the factor on a simple random sample's variance
    nonsampling_sd: float = msgspec.field(name="noise")
    random_walk_sd: VarianceComponents = msgspec.field(name="walk")  # of one day


@dataclass(frozen=True)
class Likelihood:
    """For each day, exp(information . c - c' precision c / 2), where c = consensus - 50."""

    precision: Floats  # (day, unit, unit)
    information: Floats  # (day, unit)


@dataclass(frozen=True)
class ConsensusObservations:
    """Consecutive polls, given the earlier ones, as values ~ N(loadings (consensus - 50), covariance)."""

    loadings: Floats  # (poll, unit)
    values: Floats  # (poll,)
    covariance: Floats  # (poll, poll)


@dataclass(frozen=True, kw_only=True)
class LikelihoodPath:
    """What the filter learned about the consensus from each poll, given the polls before it."""

    geography: Geography
    available_date: NDArray[np.datetime64]  # (poll,)
    geography_index: Ints  # (poll,)
    whitened_gain: Floats  # (poll, unit)
    whitened_innovation: Floats  # (poll,)
    change_variance: Floats  # (poll,) of a national change point that is first allowed for with that poll

    def truncate(self, poll_count: int) -> "LikelihoodPath":
        """Keep the first `poll_count` polls. No row depends on a later one, so this equals their own path."""
        arrays = {name: value[:poll_count] for name, value in vars(self).items() if name != "geography"}
        return replace(self, **arrays)

    def count_polls(self, days: Sequence[date]) -> Ints:
        """Count the polls that were available on each day."""
        return np.searchsorted(self.available_date, np.array(days, "datetime64[D]"), "right")

    @limit_blas_threads()
    def compute_consensus(self, poll_counts: Ints) -> tuple[Floats, Floats]:
        """Return the mean (day, unit) and covariance given the first `poll_counts` polls (nondecreasing)."""
        gain = self.whitened_gain
        batches = [slice(*ends) for ends in zip([0, *poll_counts], poll_counts, strict=False)]
        mean_change = np.cumsum([self.whitened_innovation[batch] @ gain[batch] for batch in batches], axis=0)
        covariance_reduction = np.cumsum([gain[batch].T @ gain[batch] for batch in batches], axis=0)
        covariance = self._compute_prior_covariance(poll_counts) - covariance_reduction
        return 50 + self.geography.lean + mean_change, covariance

    def _compute_prior_covariance(self, poll_counts: Ints) -> Floats:
        """(day or 1, unit, unit): the diffuse prior, widened by the change points among the first polls."""
        covariance = self.geography.compute_covariance(DIFFUSE_PRIOR_COMPONENTS)[None]
        if not self.change_variance.any():
            return covariance
        return np.asarray(covariance + np.append(0.0, self.change_variance).cumsum()[poll_counts, None, None])

    def compute_poll_average(self, days: Sequence[date]) -> tuple[Floats, Ints]:
        """Return the polls' two-party share as it stood, and the number of polls, each (day, geography).

        House effects are removed, and the error that all polls share is not. A geography with no polls of
        its own follows those that are correlated with it.
        """
        poll_counts = self.count_polls(days)
        aggregation = self.geography.contests.aggregation_matrix
        local_counts = [
            np.bincount(self.geography_index[:count], minlength=len(aggregation)) for count in poll_counts
        ]
        return self.compute_consensus(poll_counts)[0] @ aggregation.T, np.array(local_counts)

    def compute_likelihood(self, poll_counts: Ints) -> Likelihood:
        return self._divide_by_prior(poll_counts, *self.compute_consensus(poll_counts))

    def _divide_by_prior(self, poll_counts: Ints, mean: Floats, covariance: Floats) -> Likelihood:
        posterior_precision = np.linalg.inv(covariance)
        prior_precision = np.linalg.inv(self._compute_prior_covariance(poll_counts))
        information = np.matvec(posterior_precision, mean - 50) - prior_precision @ self.geography.lean
        return Likelihood(posterior_precision - prior_precision, information)

    def iterate_batches(self, poll_count: int) -> Iterator[tuple[Likelihood, ConsensusObservations]]:
        """Yield the likelihood of the first `poll_count` polls, and a batch of the polls that follow.

        The next likelihood has one more poll than that batch, and so on to the last poll. A poll that brings
        a change point is never in a batch.
        """
        poll_counts = np.arange(poll_count, len(self.available_date) + 1)
        brings_change = np.append(0.0, self.change_variance)[poll_counts] > 0
        starts = poll_counts[brings_change | ((poll_counts - poll_count) % _BATCH_POLL_COUNT == 0)]
        stops = np.append(starts[1:] - 1, poll_counts[-1])
        for start, stop, mean, covariance in zip(starts, stops, *self.compute_consensus(starts), strict=True):
            # The innovations are standard normal, and the gain is their covariance with the consensus.
            gain = self.whitened_gain[start:stop]
            loadings = np.linalg.solve(covariance, gain.T).T
            observations = ConsensusObservations(
                loadings=loadings,
                values=self.whitened_innovation[start:stop] + loadings @ (mean - 50),
                covariance=np.eye(len(gain)) - loadings @ gain.T,
            )
            yield self._divide_by_prior(start[None], mean[None], covariance[None]), observations


@dataclass(frozen=True)
class PollLikelihoodModel:
    """One matchup's polls as a state-space model. The state is the consensus, then the drift."""

    design: PollDesign
    geography: Geography
    parameters: PollModel
    outlier_threshold: float | None = None
    reports_house_effects: bool = True  # keeping every pollster's effect to the end makes the filter slower

    @cached_property
    def system(self) -> tuple[StateSpace, Observations]:
        """The model in the engine's terms.

        A walk that ends at zero is `days_left` times an ordinary walk at time 1 / `days_left`: both have the
        covariance min(days_left, days_left').
        """
        design = self.design
        parameters = self.parameters
        geography = self.geography
        aggregation = geography.contests.aggregation_matrix
        unit_count = len(geography.units)

        initial_covariance, process_covariance = np.zeros((2, 1, 2 * unit_count, 2 * unit_count))
        initial_covariance[0, :unit_count, :unit_count] = geography.compute_covariance(
            DIFFUSE_PRIOR_COMPONENTS
        )
        process_covariance[0, unit_count:, unit_count:] = geography.compute_covariance(
            parameters.random_walk_sd
        )
        effect_sds = np.array([parameters.effect_sds[kind] for kind in EFFECT_KINDS])[design.effect_kind]

        loadings = aggregation[design.geography_index]
        expected_share = 50 + loadings @ geography.lean + parameters.sponsor_bias * design.sponsor
        noise = compute_noise_variance(
            design.sample_size,
            design.nonoverlap_fraction,
            design_effect=parameters.design_effect,
            nonsampling_variance=parameters.nonsampling_sd**2,
            unit_variance=design.unit_variance,
        )
        observations = Observations(
            process_time=1 / design.days_left,
            loadings=np.hstack([loadings, loadings * design.days_left[:, None]]),
            effect_index=design.effect_index,
            effect_weight=design.effect_weight,
            values=(design.share - expected_share)[None],
            signal=design.days_left.astype(np.int64) * len(aggregation) + design.geography_index,
            noise=noise[None],
        )
        return StateSpace(initial_covariance, process_covariance, effect_sds[None] ** 2), observations

    @cached_property
    def robust_fit(self) -> RobustFit:
        design = self.design
        model, observations = self.system
        contests = self.geography.contests
        aggregation = contests.aggregation_matrix
        prior_covariance = self.geography.compute_covariance(DIFFUSE_PRIOR_COMPONENTS)
        prior_variance = np.vecdot(aggregation @ prior_covariance, aggregation)[design.geography_index]
        sampling_variance = self.parameters.design_effect * design.unit_variance / design.sample_size
        context = PollContext(
            day=design.mid_field_day,
            known_day=design.available_date.astype(np.int64),
            pollster_index=design.pollster_index,
            contest_index=design.geography_index,
            prior_z_score=np.abs(observations.values[0]) / np.sqrt(prior_variance + sampling_variance),
        )
        drift_padding = (0, len(self.geography.units))
        layout = ContestLayout(
            common_loading=np.pad(aggregation[contests.get_index(NATION)], drift_padding),
            common_direction=np.pad(np.ones(len(self.geography.units)), drift_padding),
        )
        return filter_polls(
            model,
            merge_house_effects(model, observations),
            context,
            layout,
            outlier_threshold=self.outlier_threshold,
            reported_effect_count=len(design.active_pollster_indices) * self.reports_house_effects,
        )

    def estimate_house_effects(self) -> tuple[Floats, Floats]:
        """Return the mean and variance of the house effect of each of `design.active_pollster_indices`."""
        fit = self.robust_fit
        result = fit.result
        return restore_house_effects(
            fit.model, fit.observations, result.effect_mean[0], result.effect_variance[0]
        )

    @property
    def robust_weight(self) -> Floats:
        """(poll,): the fraction of its nominal precision that each poll keeps; small for an outlier."""
        return np.asarray(self.system[1].noise[0] / self.robust_fit.result.noise[0])

    @cached_property
    def path(self) -> LikelihoodPath:
        fit = self.robust_fit
        return LikelihoodPath(
            geography=self.geography,
            available_date=self.design.available_date,
            geography_index=self.design.geography_index,
            whitened_gain=fit.whitened_gain[:, : len(self.geography.units)],
            whitened_innovation=fit.result.whitened_innovation[0],
            change_variance=np.bincount(fit.change_rows, fit.change_variances, len(fit.weight)).astype(float),
        )

    def split_information_by_pollster(self, expected_consensus: Floats) -> Floats:
        """Return (pollster, unit): the information in each pollster's departures from a consensus.

        With the outliers' weights fixed the model is linear, so the rows sum to the information of all the
        polls. Polls with no named pollster share the last row.
        """
        fit = self.robust_fit
        observations = fit.observations
        unit_count = len(self.geography.units)
        expected_state = expected_consensus - 50 - self.geography.lean
        residuals = observations.values - observations.loadings[:, :unit_count] @ expected_state
        pollster_index = self.design.pollster_index
        groups = np.where(pollster_index >= 0, pollster_index, len(self.design.pollster_keys))
        # In order of process time no poll is late, so the filter keeps fewer variables.
        order = np.argsort(observations.process_time, kind="stable")
        sorted_observations = replace(observations, values=residuals).select_rows(order)
        result = run_filter(fit.model, sorted_observations, groups=groups[order])
        mean_by_group = fit.fold_changes(result.mean_by_group[0].T).T[:unit_count]
        covariance = self.path.compute_consensus(np.array([len(groups)]))[1][0]
        return np.linalg.solve(covariance, mean_by_group).T
