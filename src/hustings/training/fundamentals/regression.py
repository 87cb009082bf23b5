"""Regressions of the fundamentals: elastic nets with no intercept, cross-validated by election."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from hustings.fundamentals.fitted import Floats, Regression, round_parameter
from hustings.inference.elastic_net import ALPHAS, LAMBDAS, ElasticNet, tune_elastic_net

HALF_LIFE_YEARS = 24
"""The default half-life of an election's weight, since parties and electorates change."""

RIDGE_ALPHAS = np.zeros(1)
"""For one or two terms, where a lasso's selection would only be unstable."""

RIDGE_LAMBDAS = np.geomspace(3, 300, 21)
"""For ridge fits with one row an election. The floor of 3 is a setting: with so few rows, cross-validation
often selects too small a penalty."""


def compute_recency_weights(years: NDArray[np.int_], half_life: float = HALF_LIFE_YEARS) -> Floats:
    """Return 1 for the latest of `years`, halving every `half_life` years before it."""
    return np.asarray(0.5 ** ((years.max(initial=0) - years) / half_life))


def compute_mean_square(errors: Floats, year_weights: Floats) -> float:
    """Average each year's mean squared error, ignoring NaN. The first axis of `errors` is `year`."""
    squares = np.square(errors).reshape(len(year_weights), -1)
    counts = np.isfinite(squares).sum(axis=1)
    yearly_means = np.nansum(squares, axis=1) / np.maximum(counts, 1)
    return float(np.average(yearly_means, weights=year_weights * (counts > 0)))


@dataclass(frozen=True)
class RegressionFit:
    search: ElasticNet
    coefficients: dict[str, float]
    held_out: Floats
    """The held-out predictions, shaped like the response; NaN where a row was not used."""

    def to_regression(self, variance: float) -> Regression:
        """Round the fit for storage, with `variance` as that of its errors."""
        coefficients = {name: round_parameter(value) for name, value in self.coefficients.items()}
        return Regression(
            alpha=self.search.alpha,
            lambda_=round_parameter(self.search.lambda_),
            coefficients={name: value for name, value in coefficients.items() if value},
            sd=round_parameter(variance**0.5),
        )


@dataclass(frozen=True, kw_only=True)
class RegressionDesign:
    """A response and terms of one shape, (year,) or (year, contest). Rows with a NaN are excluded."""

    response: Floats
    terms: dict[str, Floats]
    year_weights: Floats
    shrinkage_target: dict[str, float] = field(default_factory=dict)
    """The coefficients that the penalty shrinks toward, where they are not 0."""
    reference_terms: dict[str, str] = field(default_factory=dict)
    """Each key enters the penalized regression as its difference from the term that is its value."""
    lambdas: Floats = field(default_factory=LAMBDAS.copy)
    term_scale: float | None = None
    """If given, every term is divided by this instead of by its own root mean square."""

    def fit_nonnegative_ridge(self) -> RegressionFit:
        """Fit a ridge regression, dropping the term with the most negative coefficient until none is left."""
        fit = self.fit(RIDGE_ALPHAS)
        lowest_term = min(fit.coefficients, key=fit.coefficients.__getitem__)
        if fit.coefficients[lowest_term] >= 0:
            return fit
        if len(self.terms) == 1:
            return RegressionFit(fit.search, {}, 0 * fit.held_out)
        reduced_design = replace(
            self,
            terms={name: term for name, term in self.terms.items() if name != lowest_term},
            shrinkage_target={
                name: target for name, target in self.shrinkage_target.items() if name != lowest_term
            },
            reference_terms=dict(pair for pair in self.reference_terms.items() if lowest_term not in pair),
        )
        return reduced_design.fit_nonnegative_ridge()

    def fit(self, alphas: Floats = ALPHAS) -> RegressionFit:
        """Tune by leaving out one year at a time. The coefficients are those of the untransformed terms."""
        terms = self.terms
        columns = terms | {name: terms[name] - terms[other] for name, other in self.reference_terms.items()}
        X = np.stack(list(columns.values()), axis=-1)
        offset = sum(terms[name] * target for name, target in self.shrinkage_target.items())
        y = self.response - offset
        is_complete = np.isfinite(y) & np.isfinite(X).all(axis=-1)
        year_indices = np.nonzero(is_complete)[0]
        scale = self.term_scale or 1
        search = tune_elastic_net(
            X[is_complete] / scale,
            y[is_complete],
            year_indices,
            weights=self.year_weights[year_indices],
            fit_intercept=False,
            standardize="rms" if self.term_scale is None else False,
            alphas=alphas,
            lambdas=self.lambdas,
        )
        slopes = dict(zip(terms, (search.coef / scale).tolist(), strict=True))
        coefficients = {name: slope + self.shrinkage_target.get(name, 0) for name, slope in slopes.items()}
        for name, other in self.reference_terms.items():
            coefficients[other] -= slopes[name]
        held_out = np.full(y.shape, np.nan)
        held_out[is_complete] = search.held_out
        return RegressionFit(search, coefficients, held_out + offset)
