"""The fitted presidential prior, and its prediction on a given day. It needs no archive.

Stored tuples have the `unit` axis of the trained model's `ContestSet`.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import msgspec
import numpy as np

from hustings.elections.geography import STATES
from hustings.fundamentals.fitted import (
    Floats,
    Regression,
    StepFunction,
    evaluate_step_functions,
    validate_standard_deviation,
    validate_unit_count,
)
from hustings.fundamentals.national import NationalModel

PARTY_SIGNS = {"dem": 1, "rep": -1}
ABROAD = "abroad"

_CANDIDATE_TERM_LABELS = {"home": "home state", "born": "birth state"}
_UNNAMED_NOMINEE_LABELS = {"dem": "the Democrat", "rep": "the Republican"}
_NAME_SUFFIXES = ("jr", "sr", "ii", "iii")


@dataclass(frozen=True, kw_only=True)
class PriorPrediction:
    """In points of the Democrat's two-party share."""

    national: float
    national_sd: float
    lean: Floats
    """(unit,): each unit's share less the nation's."""
    lean_sd: Floats
    missing: tuple[str, ...]
    """The inputs that are absent or stale on the day, and that would narrow the prediction."""


@dataclass(frozen=True, kw_only=True)
class FundamentalsPrediction(PriorPrediction):
    """The prior on `day`, with the inputs that it used."""

    day: date
    national_terms: dict[str, float]  # as from `NationalModel.compute_terms`
    candidate_terms: dict[str, Floats]  # `home` and `born`, each (unit,)
    rating_residuals: Floats  # (unit,), NaN where a unit has no rating


class Candidate(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: str  # a surname, or "dem" or "rep" for whoever is that party's nominee
    home: str | None = None
    born: str | None = None
    party: Literal["dem", "rep"] | None = None  # set for an actual nominee, the default if no name is given
    until: date | None = None  # the day of withdrawal


class LeanModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each unit's margin less the nation's."""

    regression: Regression
    base_lean: tuple[float, ...] = msgspec.field(name="base")  # the prediction with no home or birth state
    sd: tuple[float, ...]
    home_effect_scale: tuple[float, ...] = msgspec.field(name="smallness")  # sqrt(3 / the state's electors)
    candidates: tuple[Candidate, ...]
    rating_regression: Regression = msgspec.field(name="ratings")  # `regression`'s errors on the residuals
    max_rating_weeks: int = msgspec.field(name="rated_weeks")  # the longest horizon of a past rating
    rating_residuals: dict[str, StepFunction] = msgspec.field(name="surprises")

    def __post_init__(self) -> None:
        validate_unit_count("base", self.base_lean)
        validate_unit_count("sd", self.sd)
        validate_unit_count("smallness", self.home_effect_scale)
        for sd in self.sd:
            validate_standard_deviation("sd", sd)
        self.rating_regression.validate_terms("ratings", ["rating"])

    def compute_candidate_terms(
        self, units: Sequence[str], days: Sequence[date], dem: str | None, rep: str | None
    ) -> list[tuple[dict[str, Floats], list[str]]]:
        """Return for each day the `home` and `born` terms (unit,), and a label for each unknown state."""
        # The candidates change only when a nominee withdraws.
        period_starts = [
            date.min,
            *sorted(candidate.until for candidate in self.candidates if candidate.until),
        ]
        terms_by_period = [self._compute_day_terms(units, start, dem, rep) for start in period_starts]
        return [terms_by_period[bisect_right(period_starts, day) - 1] for day in days]

    def _compute_day_terms(
        self, units: Sequence[str], day: date, dem: str | None, rep: str | None
    ) -> tuple[dict[str, Floats], list[str]]:
        unit_states = np.array([unit.partition("-")[0] for unit in units])
        terms = {term: np.zeros(len(units)) for term in _CANDIDATE_TERM_LABELS}
        unknown_states = []
        for (party, sign), name in zip(PARTY_SIGNS.items(), (dem, rep), strict=True):
            candidates = self._find_candidates(day, party, name)
            for term, label in _CANDIDATE_TERM_LABELS.items():
                state = next(filter(None, (getattr(candidate, term) for candidate in candidates)), None)
                if state is None:
                    unknown_states.append(f"{label} of {name or _UNNAMED_NOMINEE_LABELS[party]}")
                else:
                    terms[term] += sign * np.equal(unit_states, state) * np.array(self.home_effect_scale)
        return terms, unknown_states

    def _find_candidates(self, day: date, party: str, name: str | None) -> list[Candidate]:
        """Find the records that describe `name`, or else the nominee of `party` on `day`."""
        if name is None:
            nominees = [
                candidate
                for candidate in self.candidates
                if candidate.party == party and day < (candidate.until or date.max)
            ]
            name = min(nominees, key=lambda nominee: nominee.until or date.max).name if nominees else party
        keys = (party, get_surname(name))
        return [candidate for candidate in self.candidates if get_surname(candidate.name) in keys]


class Prior(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The fundamentals of one election: Berman's regressions without the poll terms."""

    nation: NationalModel
    leans: LeanModel

    def predict(
        self, as_of: date, dem: str | None = None, rep: str | None = None, *, units: Sequence[str]
    ) -> FundamentalsPrediction:
        return self.predict_days([as_of], dem, rep, units=units)[0]

    def predict_days(
        self, days: Sequence[date], dem: str | None = None, rep: str | None = None, *, units: Sequence[str]
    ) -> list[FundamentalsPrediction]:
        """Predict from the inputs available on each of `days`.

        Args:
            dem, rep: The candidates; by default the nominees on each day.
            units: The codes of the `unit` axis.
        """
        leans = self.leans
        candidate_terms, unknown_states = zip(
            *leans.compute_candidate_terms(units, days, dem, rep), strict=True
        )
        coefficients = {term: leans.regression.get_coefficient(term) for term in _CANDIDATE_TERM_LABELS}
        residuals = evaluate_step_functions((leans.rating_residuals.get(unit, {}) for unit in units), days)
        is_rated = ~np.isnan(residuals)
        lean = np.array(leans.base_lean) + sum(
            coefficient * np.array([terms[term] for terms in candidate_terms])
            for term, coefficient in coefficients.items()
        )
        lean += leans.rating_regression.predict({"rating": np.nan_to_num(residuals)})

        # The variance that a rating explains is measured only at the horizons of past ratings.
        days_left = np.array([(self.nation.election - day).days for day in days])
        rated_variance_ratio = np.where(
            days_left <= 7 * leans.max_rating_weeks,
            (leans.rating_regression.sd / leans.regression.sd) ** 2,
            1,
        )
        lean_variance = np.square(leans.sd) * np.where(is_rated, rated_variance_ratio[:, None], 1)
        # An unknown home or birth state is uniform over the states.
        effect_variance = np.square(leans.home_effect_scale) * np.mean(np.square([*coefficients.values()]))
        lean_variance += np.outer([len(labels) for labels in unknown_states], effect_variance) / len(STATES)

        lacks_ratings = ((rated_variance_ratio < 1) & ~is_rated.any(axis=1)).tolist()
        has_candidate_effect = bool(effect_variance.any())
        share_lean = lean / 2
        share_lean_sd = np.sqrt(lean_variance) / 2
        return [
            FundamentalsPrediction(
                national=50 + nation.margin / 2,
                national_sd=nation.variance**0.5 / 2,
                lean=share_lean[index],
                lean_sd=share_lean_sd[index],
                missing=(
                    *nation.missing,
                    *(["ratings"] if lacks_ratings[index] else []),
                    *(unknown_states[index] if has_candidate_effect else []),
                ),
                day=days[index],
                national_terms=nation.terms,
                candidate_terms=candidate_terms[index],
                rating_residuals=residuals[index],
            )
            for index, nation in enumerate(self.nation.predict_days(days))
        ]


def get_surname(name: str) -> str:
    """Return the case-folded surname.

    >>> {get_surname(name) for name in ("Gavin Newsom", "Newsom, Gavin", "NEWSOM Jr.")}
    {'newsom'}
    """
    words = name.casefold().split(",")[0].replace(".", " ").split()
    return next((word for word in reversed(words) if word not in _NAME_SUFFIXES), "")
