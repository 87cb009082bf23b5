"""Berman's fitted ensemble for one election, and its prediction on a given day. It needs no archive."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from hustings.fundamentals.fitted import (
    ECONOMY_SIGNS,
    Floats,
    Regression,
    validate_horizon_order,
    validate_unit_count,
)
from hustings.fundamentals.national import NationalModel, list_absent_inputs
from hustings.fundamentals.prior import FundamentalsPrediction, Prior, PriorPrediction
from hustings.models.berman.blends import BLENDS, POLL_WEEKS, Blend, NationalPrediction, Stack


class HorizonModels(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The regressions on the inputs that were available a given number of weeks before past elections."""

    lean: Regression  # for polled units; the others take the prior's lean
    fundamentals: Regression
    polls: Regression
    polls_without_approval: Regression
    stack: Stack

    def get_polls_regression(self, national_terms: dict[str, float]) -> Regression:
        return self.polls if "approval" in national_terms else self.polls_without_approval


@dataclass(frozen=True, kw_only=True)
class EnsemblePrediction:
    """The ensemble on one day. Margins are the Democrat's, in points of the two-party vote."""

    weeks: int
    """The horizon whose regressions were used."""
    components: dict[str, NationalPrediction]
    """`fundamentals` and `polls`, each if it has any input."""
    blends: dict[Blend, NationalPrediction]
    lean: Floats  # (unit,)
    lean_variance: Floats
    is_polled: NDArray[np.bool_]
    missing: tuple[str, ...]

    def to_prior_prediction(self, national: NationalPrediction) -> PriorPrediction:
        """Join the leans with one component or blend, in points of share."""
        return PriorPrediction(
            national=50 + national.margin / 2,
            national_sd=national.variance**0.5 / 2,
            lean=self.lean / 2,
            lean_sd=np.sqrt(self.lean_variance) / 2,
            missing=self.missing,
        )


class Ensemble(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Tuples have the `unit` axis. The dated inputs are stored in the prior."""

    elasticity: tuple[float, ...]
    lean_terms: dict[str, tuple[float, ...]] = msgspec.field(name="terms")  # with no home or birth state
    rating_residual_sd: float = msgspec.field(name="surprise_sd")  # of past ratings
    horizons: dict[int, HorizonModels]  # by weeks left

    def __post_init__(self) -> None:
        validate_unit_count("elasticity", self.elasticity)
        for name, values in self.lean_terms.items():
            validate_unit_count(f"terms.{name}", values)
        validate_horizon_order("horizons", list(self.horizons))
        if max(self.horizons) != POLL_WEEKS:
            raise ValueError(f"the last key of horizons must be {POLL_WEEKS}; got {max(self.horizons)}")
        for weeks, models in self.horizons.items():
            poll_terms = list_poll_terms(weeks)
            for name, allowed_terms in {
                "lean": [*self.lean_terms, "rating", *poll_terms],
                "fundamentals": list(ECONOMY_SIGNS),
                "polls": ["approval", *poll_terms],
                "polls_without_approval": poll_terms,
            }.items():
                getattr(models, name).validate_terms(f"horizons.{weeks}.{name}", allowed_terms)

    def predict(
        self,
        prior: Prior,
        fundamentals: FundamentalsPrediction,
        poll_margins: Floats,
        average_variance: float = 0.0,
    ) -> EnsemblePrediction:
        """Predict from the inputs available on the day of `fundamentals`, which is the prediction of `prior`.

        Args:
            poll_margins: (lag, unit + 1): the poll average in each unit and then the nation, 0 to
                POLL_WEEKS weeks before that day; NaN before the first poll.
            average_variance: That of the national average: a floor on the variance of the polls component.
        """
        days_left = max((prior.nation.election - fundamentals.day).days, 0)
        weeks = next((weeks for weeks in self.horizons if 7 * weeks >= days_left), POLL_WEEKS)
        models = self.horizons[weeks]
        margins = backfill_averages(poll_margins[: POLL_WEEKS + 1 - weeks])
        # Beyond the horizon of the earliest past averages, the weight moves linearly to the prior.
        ensemble_weight = float(np.interp(days_left / 7, [POLL_WEEKS, prior.nation.max_weeks], [1, 0]))

        candidate_terms = fundamentals.candidate_terms
        rating_residuals = fundamentals.rating_residuals
        terms = {
            name: np.array(term) + candidate_terms.get(name, 0) for name, term in self.lean_terms.items()
        }
        terms |= build_poll_terms(margins[:, :-1] - margins[:, -1:], weeks)
        terms["rating"] = np.nan_to_num(rating_residuals)
        rating_effect_variance = (models.lean.get_coefficient("rating") * self.rating_residual_sd) ** 2
        variance = np.square(prior.leans.sd) * (models.lean.sd / prior.leans.regression.sd) ** 2
        variance += np.isnan(rating_residuals) * rating_effect_variance
        is_polled = np.isfinite(margins[0, :-1])
        weight = ensemble_weight * is_polled

        components, added_variances = _predict_components(
            models,
            prior.nation,
            fundamentals.national_terms,
            build_poll_terms(margins[:, -1], weeks),
            average_variance,
        )
        prior_margin = NationalPrediction(
            margin=2 * fundamentals.national - 100,
            variance=(2 * fundamentals.national_sd) ** 2,
            fundamentals_weight=1.0,
        )
        blends = dict.fromkeys(BLENDS, prior_margin)
        if "polls" in components:
            for blend in BLENDS:
                blended = _blend_components(models.stack, blend, days_left, components, added_variances)
                blends[blend] = _mix_with_prior(blended, prior_margin, ensemble_weight)
        missing = list(fundamentals.missing)
        if ensemble_weight and "polls" in components:
            absent_inputs = list_absent_inputs(fundamentals.national_terms)
            missing += [
                name
                for name in absent_inputs
                if name not in ECONOMY_SIGNS or models.fundamentals.get_coefficient(name)
            ]
        if rating_effect_variance and weight.any() and np.isnan(rating_residuals).all():
            missing.append("ratings")
        return EnsemblePrediction(
            weeks=weeks,
            components=components,
            blends=blends,
            lean=weight * np.nan_to_num(models.lean.predict(terms)) + (1 - weight) * 2 * fundamentals.lean,
            lean_variance=weight * variance + (1 - weight) * (2 * fundamentals.lean_sd) ** 2,
            is_polled=is_polled,
            missing=tuple(dict.fromkeys(missing)),
        )


def backfill_averages(averages: Floats) -> Floats:
    """Replace each NaN with the next newer value. The first axis runs from the newest week to the oldest."""
    lags = np.arange(len(averages)).reshape(-1, *[1] * (averages.ndim - 1))
    return np.take_along_axis(averages, np.maximum.accumulate(lags * ~np.isnan(averages)), axis=0)


def list_poll_terms(weeks: int) -> list[str]:
    """List the weekly averages that are available at the horizon `weeks`, named by weeks left."""
    return [f"polls_{week}" for week in range(weeks, POLL_WEEKS + 1)]


def build_poll_terms(averages: Floats, weeks: int) -> dict[str, Any]:
    return dict(zip(list_poll_terms(weeks), averages, strict=True))


def _predict_components(
    models: HorizonModels,
    nation: NationalModel,
    terms: dict[str, float],
    poll_terms: dict[str, Any],
    average_variance: float,
) -> tuple[dict[str, NationalPrediction], Floats]:
    """Return the components that have inputs, and the variance (component,) added by missing inputs."""
    components = {}
    added_variances = np.zeros(2)
    if "economy" in terms:
        regression = models.fundamentals
        # As in training, a missing series is imputed by the mean of the others.
        imputed = {name: sign * terms["economy"] for name, sign in ECONOMY_SIGNS.items() if name not in terms}
        squared_slopes = (regression.get_coefficient(name) ** 2 for name in imputed)
        added_variances[0] = nation.indicator_variance * sum(squared_slopes)
        components["fundamentals"] = NationalPrediction(
            margin=regression.predict(terms | imputed),
            variance=regression.sd**2 + added_variances[0],
            fundamentals_weight=1.0,
        )
    if np.isfinite(next(iter(poll_terms.values()))):
        regression = models.get_polls_regression(terms)
        variance = max(regression.sd**2, average_variance)
        added_variances[1] = variance - models.polls.sd**2
        components["polls"] = NationalPrediction(
            margin=float(regression.predict(terms | poll_terms)), variance=variance, polls_weight=1.0
        )
    return components, added_variances


def _blend_components(
    stack: Stack,
    blend: Blend,
    days_left: int,
    components: dict[str, NationalPrediction],
    added_variances: Floats,
) -> NationalPrediction:
    fundamentals_weight, polls_weight = stack.compute_weights(blend, days_left)
    variance = stack.compute_variance(blend, days_left)
    polls = components["polls"]
    if "fundamentals" not in components:
        # Use the polls alone, and add the variance of their difference from the blend.
        variance += stack.compute_mean_square(0, fundamentals_weight, polls_weight - 1) + added_variances[1]
        return NationalPrediction(
            margin=polls.margin, variance=max(variance, polls.variance), polls_weight=1.0
        )
    return NationalPrediction(
        margin=fundamentals_weight * components["fundamentals"].margin + polls_weight * polls.margin,
        variance=variance + float(np.square([fundamentals_weight, polls_weight]) @ added_variances),
        fundamentals_weight=fundamentals_weight,
        polls_weight=polls_weight,
    )


def _mix_with_prior(
    blended: NationalPrediction, prior: NationalPrediction, weight: float
) -> NationalPrediction:
    """Interpolate from `prior` at `weight` 0 to `blended` at 1. The variance is at least `blended`'s."""
    return NationalPrediction(
        margin=weight * blended.margin + (1 - weight) * prior.margin,
        variance=weight * blended.variance + (1 - weight) * max(prior.variance, blended.variance),
        fundamentals_weight=weight * blended.fundamentals_weight + 1 - weight,
        polls_weight=weight * blended.polls_weight,
    )
