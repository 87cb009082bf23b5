"""The presidential prior's national margin, from approval and the economy."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import isnan

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from hustings.fundamentals.fitted import (
    ECONOMY_SIGNS,
    Floats,
    Regression,
    StepFunction,
    evaluate_step_functions,
    validate_horizon_order,
    validate_standard_deviation,
)

TERMS_BY_REGRESSION = {"both": ("approval", "economy"), "approval": ("approval",), "economy": ("economy",)}
"""The terms of each field of `HorizonRegressions`."""

MIN_VARIANCE_REDUCTION = 0.001
"""A smaller relative reduction is within the rounding of the stored sds."""


class HorizonRegressions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The national regressions at one horizon, by the inputs that they take."""

    both: Regression
    approval: Regression
    economy: Regression

    def __post_init__(self) -> None:
        for name, terms in TERMS_BY_REGRESSION.items():
            getattr(self, name).validate_terms(name, terms)


@dataclass(frozen=True, kw_only=True)
class NationalEstimate:
    """The national margin on one day."""

    margin: float
    variance: float
    terms: dict[str, float]  # as from `NationalModel.compute_terms`
    missing: list[str]  # the inputs that are absent or stale, and that would reduce the variance


class NationalModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    election: date
    incumbent_party: int  # +1 Democratic, -1 Republican
    indicators: dict[str, StepFunction]  # mean net approval, and each economic series' standardized growth
    indicator_variance: float = msgspec.field(name="disagreement")  # of one series around the mean of all
    regressions_by_horizon: dict[int, HorizonRegressions] = msgspec.field(name="rungs")  # by weeks left
    sd: float  # of the margin, with no input

    def __post_init__(self) -> None:
        validate_horizon_order("rungs", list(self.regressions_by_horizon))
        validate_standard_deviation("sd", self.sd)

    @property
    def max_weeks(self) -> int:
        """The longest horizon that has regressions. Beyond it the prediction is a tie."""
        return max(self.regressions_by_horizon)

    def compute_terms(self, days: Sequence[date]) -> list[dict[str, float]]:
        """Return the indicators that are current on each of `days`, times the incumbent party.

        `economy` is the mean of the current economic series, each times its sign in ECONOMY_SIGNS.
        """
        terms_by_day = []
        for values in (
            self.incumbent_party * evaluate_step_functions(self.indicators.values(), days)
        ).tolist():
            terms = {
                name: value for name, value in zip(self.indicators, values, strict=True) if not isnan(value)
            }
            signed_series = [sign * terms[name] for name, sign in ECONOMY_SIGNS.items() if name in terms]
            if signed_series:
                terms["economy"] = sum(signed_series) / len(signed_series)
            terms_by_day.append(terms)
        return terms_by_day

    def predict_days(self, days: Sequence[date]) -> list[NationalEstimate]:
        """Predict from the inputs available on each of `days`.

        If an input is stale, the prediction of its last current day is used where it has less variance.
        """
        functions = self.indicators.values()
        stale_days = {day for function in functions for day, value in function.items() if value is None}
        all_days = [*days, *(day - timedelta(days=1) for day in sorted(stale_days, reverse=True))]
        terms_by_day = self.compute_terms(all_days)
        weeks = np.array([(self.election - day).days / 7 for day in all_days])
        values = {
            name: np.array([terms.get(name, 0.0) for terms in terms_by_day])
            for name in TERMS_BY_REGRESSION["both"]
        }
        has_approval = np.array(["approval" in terms for terms in terms_by_day])
        series_count = np.array([len(ECONOMY_SIGNS.keys() & terms.keys()) for terms in terms_by_day])
        margins, variances = self._interpolate_horizons(weeks, values, has_approval, series_count)

        best_indices = np.arange(len(all_days))
        for index in range(len(days), len(all_days)):
            best_indices[(weeks < weeks[index]) & (variances[index] < variances[best_indices])] = index
        margins = margins[best_indices]
        variances = variances[best_indices]

        def is_narrower(has_approval: ArrayLike, series_count: ArrayLike) -> list[bool]:
            # The variance depends on which terms are present, and not on their values.
            new_variances = self._interpolate_horizons(weeks, values, has_approval, series_count)[1]
            return list(new_variances < (1 - MIN_VARIANCE_REDUCTION) * variances)

        is_informative = {
            "approval": is_narrower(True, series_count),
            "economy": is_narrower(has_approval, len(ECONOMY_SIGNS)),
            **dict.fromkeys(ECONOMY_SIGNS, is_narrower(has_approval, series_count + 1)),
        }
        return [
            NationalEstimate(
                margin=margins.item(index),
                variance=variances.item(index),
                terms=terms,
                missing=[name for name in list_absent_inputs(terms) if is_informative[name][index]],
            )
            for index, terms in enumerate(terms_by_day[: len(days)])
        ]

    def _interpolate_horizons(
        self, weeks: Floats, terms: dict[str, Floats], has_approval: ArrayLike, series_count: ArrayLike
    ) -> tuple[Floats, Floats]:
        """Return the margins and variances (day,), which are continuous between the horizons."""
        margins = np.zeros(len(weeks))
        variances = np.full(len(weeks), self.sd**2)
        horizon_weeks = list(self.regressions_by_horizon)
        # The sampling variance of the mean of `series_count` series, as an estimate of the mean of all.
        economy_variance = self.indicator_variance * (
            1 / np.maximum(series_count, 1) - 1 / len(ECONOMY_SIGNS)
        )
        for name, term_names in TERMS_BY_REGRESSION.items():
            is_selected = (
                np.equal(has_approval, "approval" in term_names)
                & (np.greater(series_count, 0) == ("economy" in term_names))
                & (weeks <= self.max_weeks)
            )
            regressions = [getattr(horizon, name) for horizon in self.regressions_by_horizon.values()]
            sd = np.interp(weeks, horizon_weeks, [regression.sd for regression in regressions])
            slopes = {
                term: np.interp(weeks, horizon_weeks, [fit.get_coefficient(term) for fit in regressions])
                for term in terms
            }
            np.copyto(margins, sum(slopes[term] * terms[term] for term in terms), where=is_selected)
            np.copyto(variances, sd**2 + slopes["economy"] ** 2 * economy_variance, where=is_selected)
        return margins, variances


def list_absent_inputs(terms: dict[str, float]) -> list[str]:
    """List what `terms` lacks: `approval`, and `economy` or, if it has some series, the other series."""
    economic_inputs = ECONOMY_SIGNS if "economy" in terms else ["economy"]
    return [name for name in ("approval", *economic_inputs) if name not in terms]
