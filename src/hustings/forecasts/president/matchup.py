"""One matchup's polls with the trained model: all that a forecast on any of its days needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, Literal

import msgspec
import numpy as np

from hustings.assumptions import Assumptions
from hustings.elections.calendar import get_election_day
from hustings.elections.contests import ContestSet
from hustings.forecasts.president.trained import Matchup, Trained
from hustings.fundamentals.prior import PriorPrediction
from hustings.inference.distributions import MultivariateStudentT
from hustings.inference.threads import limit_blas_threads
from hustings.models.berman.blends import Blend
from hustings.models.berman.ensemble import EnsemblePrediction
from hustings.models.berman.forecast import predict_ensemble
from hustings.models.two_party.design import build_poll_design
from hustings.models.two_party.likelihood import LikelihoodPath, PollLikelihoodModel
from hustings.models.two_party.posterior import (
    DEGREES_OF_FREEDOM,
    PollUpdate,
    build_diffuse_prior,
    build_prior,
)
from hustings.polls import Polls

Model = Literal["dynamic", "berman", "polls", "fundamentals"]


@dataclass(frozen=True, eq=False, kw_only=True)
class MatchupModel:
    trained: Trained
    assumptions: Assumptions
    matchup: Matchup
    polls: Polls  # the Democrat's column, then the Republican's
    precomputed_path: LikelihoodPath | None = None
    """The filter's pass over exactly `polls`, if it is cached."""

    @property
    def contests(self) -> ContestSet:
        return self.trained.country.contests

    @property
    def degrees_of_freedom(self) -> float:
        return self.assumptions.degrees_of_freedom or DEGREES_OF_FREEDOM

    @cached_property
    def likelihood_model(self) -> PollLikelihoodModel:
        geography = self.trained.country
        design = build_poll_design(
            self.polls, geography, get_election_day(self.trained.year), self.matchup.since
        )
        parameters = self.trained.poll_model
        random_walk_sd = parameters.random_walk_sd.scale_by(self.assumptions.walk_scale)
        parameters = msgspec.structs.replace(parameters, random_walk_sd=random_walk_sd)
        return PollLikelihoodModel(design, geography, parameters, self.assumptions.outlier_threshold)

    @property
    def path(self) -> LikelihoodPath:
        return self.precomputed_path or self.likelihood_model.path

    @cached_property
    def poll_update(self) -> PollUpdate:
        error = self.trained.shared_error
        bias = self.assumptions.democratic_poll_bias
        error = msgspec.structs.replace(
            error,
            components=error.components.scale_by(self.assumptions.error_scale),
            error_carryover={unit: carryover + bias for unit, carryover in error.error_carryover.items()},
        )
        return PollUpdate(self.trained.country, error)

    def restrict_to(self, day: date) -> "MatchupModel":
        """Return the model of the polls available on `day`, which holds nothing of later ones."""
        polls = self.polls.known_by(day)
        if len(polls) == len(self.polls):
            return self
        return replace(self, polls=polls, precomputed_path=self.path.truncate(len(polls)))

    def predict_fundamentals(self, days: Sequence[date]) -> Sequence[PriorPrediction]:
        predictions = self.trained.prior.predict_days(
            days, dem=self.matchup.dem, rep=self.matchup.rep, units=self.contests.units
        )
        overrides: dict[str, Any] = {
            "national": self.assumptions.national_prior_mean,
            "national_sd": self.assumptions.national_prior_sd,
        }
        overrides = {name: value for name, value in overrides.items() if value}
        return [replace(prediction, **overrides) for prediction in predictions] if overrides else predictions

    def predict_ensemble(self, days: Sequence[date]) -> list[EnsemblePrediction]:
        return predict_ensemble(
            self.trained.ensemble,
            self.trained.prior,
            self.path,
            days,
            dem=self.matchup.dem,
            rep=self.matchup.rep,
            poll_bias=self.assumptions.democratic_poll_bias,
        )

    def build_distribution(self, predictions: Sequence[PriorPrediction]) -> MultivariateStudentT:
        """Join predictions of the nation and of the leans, whose errors correlate as the prior's have."""
        return build_prior(
            predictions, self.trained.country, self.trained.lean_error, self.degrees_of_freedom
        )

    @limit_blas_threads()
    def predict_distribution(
        self, days: Sequence[date], model: Model = "dynamic", blend: Blend = "stack"
    ) -> MultivariateStudentT:
        """Return the distribution over the units as of each of `days` (ascending)."""
        if model == "berman":
            predictions = self.predict_ensemble(days)
            return self.build_distribution(
                [prediction.to_prior_prediction(prediction.blends[blend]) for prediction in predictions]
            )
        if model == "polls":
            prior = build_diffuse_prior(len(days), self.trained.country, self.degrees_of_freedom)
        else:
            prior = self.build_distribution(self.predict_fundamentals(days))
        if model == "fundamentals":
            return prior
        likelihood = self.path.compute_likelihood(self.path.count_polls(days))
        return self.poll_update.compute_posterior(prior, likelihood, np.eye(len(self.contests.units)))
