"""Fitting Berman's regressions and their stack at each horizon."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from hustings import archive
from hustings.fundamentals.fitted import ECONOMY_SIGNS, Floats, round_parameter
from hustings.inference.elastic_net import LAMBDAS, ElasticNet
from hustings.inference.threads import map_in_threads
from hustings.models.berman.blends import POLL_WEEKS, Stack
from hustings.models.berman.ensemble import Ensemble, HorizonModels, backfill_averages, build_poll_terms
from hustings.training.fundamentals.indicators import Indicator, build_indicators, compute_national_terms
from hustings.training.fundamentals.prior import ERROR_HALF_LIFE_YEARS, FundamentalsFit, fit_from_archive
from hustings.training.fundamentals.ratings import compute_past_residuals
from hustings.training.fundamentals.regression import (
    RIDGE_LAMBDAS,
    RegressionDesign,
    RegressionFit,
    compute_mean_square,
    compute_recency_weights,
)
from hustings.training.fundamentals.training_data import FIRST_ELECTION_YEAR, TrainingData

HORIZON_WEEKS = (0, 1, 2, 4, 7, 10, 14, 19, 26, POLL_WEEKS)

MIN_RATED_ELECTION_COUNT = 3
"""Ratings are a term at the horizons by which this many past elections had them."""

MIN_POLLS_LAMBDA = 1.0
"""A setting: a dozen elections cannot determine up to 38 coefficients, so the penalty has a floor."""

POLLS_TERM_SCALE = 10.0
"""In points. Standardizing instead would magnify the small weekly changes into momentum."""

_COMPONENTS = ("fundamentals", "polls")


def fit_ensemble(year: int, extra_averages: pl.DataFrame | None = None) -> Ensemble:
    """Fit the ensemble for an election from 2000 to 2028 on earlier ones. It needs the archive.

    `extra_averages` continues `archive.weekly_averages`. A user's inputs belong to the election's own cycle,
    so they change only the prior that `Ensemble.predict` is given.
    """
    return (
        _fit_cached_ensemble(year) if extra_averages is None else _build_trainer(year, extra_averages).fit()
    )


def search_penalties(
    year: int, weeks: int, extra_averages: pl.DataFrame | None = None
) -> dict[str, ElasticNet]:
    """Repeat the penalty search of each regression at the horizon `weeks`."""
    designs = _build_trainer(year, extra_averages).build_designs(weeks)
    return {name: design.fit().search for name, design in designs.items()}


@archive.cache_in_archive
def _fit_cached_ensemble(year: int) -> Ensemble:
    return _build_trainer(year, None).fit()


def _build_trainer(year: int, extra_averages: pl.DataFrame | None) -> "EnsembleTrainer":
    fundamentals = fit_from_archive(year)
    if extra_averages is not None:
        averages = pl.concat([fundamentals.data.weekly_averages, extra_averages], how="diagonal_relaxed")
        fundamentals = replace(fundamentals, data=replace(fundamentals.data, weekly_averages=averages))
    return EnsembleTrainer(fundamentals)


def pivot_weekly_margins(data: TrainingData) -> Floats:
    """Return (weeks left, year, geography): the poll average's margin between the nominees."""
    codes = data.contests.codes
    nominees = data.elections.select("year", candidate="dem")
    *indices, values = data.weekly_averages.join(nominees, on=["year", "candidate"]).select(
        "weeks_left",
        (pl.col("year") - FIRST_ELECTION_YEAR) // 4,
        pl.col("state").cast(pl.Enum(codes)).to_physical(),
        100 * (pl.col("dem") - pl.col("rep")) / (pl.col("dem") + pl.col("rep")),
    )
    margins = np.full((POLL_WEEKS + 1, len(data.years), len(codes)), np.nan)
    margins[tuple(index.to_numpy() for index in indices)] = values.to_numpy()
    return margins


@dataclass(frozen=True)
class EnsembleTrainer:
    fundamentals: FundamentalsFit

    @cached_property
    def _weekly_margins(self) -> Floats:
        return pivot_weekly_margins(self.fundamentals.data)

    @cached_property
    def _indicators(self) -> dict[str, Indicator]:
        return build_indicators(self.fundamentals.data)

    @cached_property
    def _national_design(self) -> RegressionDesign:
        """The response and the weights of every national regression, with no terms."""
        data = self.fundamentals.data
        return RegressionDesign(
            response=data.compute_margins()[0], terms={}, year_weights=compute_recency_weights(data.years)
        )

    def build_designs(self, weeks: int) -> dict[str, RegressionDesign]:
        """Build the regressions of `HorizonModels`, on the inputs available `weeks` before each election."""
        data = self.fundamentals.data
        margins = backfill_averages(self._weekly_margins[weeks:])
        poll_leans = build_poll_terms(margins[..., :-1] - margins[..., -1:], weeks)
        residuals = compute_past_residuals(data, self.fundamentals.lean_fit.held_out, weeks)
        has_ratings = np.isfinite(residuals).any(axis=1).sum() >= MIN_RATED_ELECTION_COUNT
        rating_terms = {"rating": np.nan_to_num(residuals)} if has_ratings else {}  # 0 where unrated

        terms = compute_national_terms(data, self._indicators, weeks)
        poll_terms = build_poll_terms(margins[..., -1], weeks)
        newest_term, *older_terms = poll_terms
        polls_design = replace(
            self._national_design,
            terms=poll_terms,
            shrinkage_target={newest_term: 1.0},
            reference_terms=dict.fromkeys(older_terms, newest_term),
            lambdas=LAMBDAS[LAMBDAS >= MIN_POLLS_LAMBDA],
            term_scale=POLLS_TERM_SCALE,
        )
        return {
            "lean": self.fundamentals.lean_terms.build_design(rating_terms | poll_leans, tuple(poll_leans)),
            "fundamentals": replace(
                self._national_design, terms={name: terms[name] for name in ECONOMY_SIGNS}
            ),
            "polls": replace(polls_design, terms=poll_terms | {"approval": terms["approval"]}),
            "polls_without_approval": polls_design,
        }

    def _fit_designs(self, weeks: int) -> dict[str, RegressionFit]:
        return {name: design.fit() for name, design in self.build_designs(weeks).items()}

    def fit(self) -> Ensemble:
        data = self.fundamentals.data
        lean_terms = self.fundamentals.lean_terms
        horizons = {}
        variances = dict.fromkeys(HorizonModels.__struct_fields__, 0.0)
        rating_coefficient = 0.0
        for weeks, fits in zip(HORIZON_WEEKS, map_in_threads(self._fit_designs, HORIZON_WEEKS), strict=True):
            # Beyond the horizon of past ratings, the last fitted coefficient is kept.
            rating_coefficient = fits["lean"].coefficients.setdefault("rating", rating_coefficient)
            stack_design = replace(
                self._national_design,
                terms={name: fits[name].held_out for name in _COMPONENTS},
                shrinkage_target=dict.fromkeys(_COMPONENTS, 0.5),  # too few elections for free weights
                reference_terms={"polls": "fundamentals"},
                lambdas=RIDGE_LAMBDAS,
            )
            stack_fit = stack_design.fit_nonnegative_ridge()
            variances = self._estimate_variances(fits | {"stack": stack_fit}, variances)
            horizons[weeks] = HorizonModels(
                stack=_build_stack(stack_design, stack_fit, variances["stack"]),
                **{name: fit.to_regression(variances[name]) for name, fit in fits.items()},
            )
        residuals = compute_past_residuals(data, self.fundamentals.lean_fit.held_out)
        return Ensemble(
            elasticity=data.to_unit_tuple(lean_terms.elasticity[-1]),
            lean_terms={name: data.to_unit_tuple(term[-1]) for name, term in lean_terms.terms.items()},
            rating_residual_sd=round_parameter(np.nanstd(residuals)),
            horizons=horizons,
        )

    def _estimate_variances(
        self, fits: dict[str, RegressionFit], lower_bounds: dict[str, float]
    ) -> dict[str, float]:
        """Estimate each fit's held-out variance, given those of the next shorter horizon as `lower_bounds`.

        As in the prior, omitting approval adds at least the variance of its effect.
        """
        national = self._national_design
        lean_weights = compute_recency_weights(self.fundamentals.data.years, ERROR_HALF_LIFE_YEARS)
        variances = {}
        for name, fit in fits.items():
            response = self.fundamentals.lean_terms.lean if name == "lean" else national.response
            weights = lean_weights if name == "lean" else national.year_weights
            variances[name] = max(lower_bounds[name], compute_mean_square(response - fit.held_out, weights))
        approval_effect = fits["polls_without_approval"].held_out - fits["polls"].held_out
        variances["polls_without_approval"] = max(
            variances["polls_without_approval"],
            variances["polls"] + compute_mean_square(approval_effect, national.year_weights),
        )
        return variances


def _build_stack(design: RegressionDesign, fit: RegressionFit, variance: float) -> Stack:
    is_complete = np.isfinite(fit.held_out)
    errors = [design.response - design.terms[name] for name in _COMPONENTS]
    values = np.array([design.response, *errors])[:, is_complete]
    weights = design.year_weights[is_complete]
    moments = (values * weights) @ values.T / weights.sum()
    result_row, fundamentals_row, polls_row = np.vectorize(round_parameter)(moments).tolist()
    return Stack(
        fundamentals_weight=round_parameter(fit.coefficients.get("fundamentals", 0.0)),
        polls_weight=round_parameter(fit.coefficients.get("polls", 0.0)),
        sd=round_parameter(variance**0.5),
        second_moments=(tuple(result_row), tuple(fundamentals_row), tuple(polls_row)),
    )
