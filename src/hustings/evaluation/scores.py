"""Scoring rules. Each takes forecasts and outcomes of one shape, and gives their mean or count.

Lower is better, except for `coverage`, which should equal its interval's level, and `states_called`.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy.special import beta, stdtr

from hustings import archive
from hustings.elections.geography import STATES
from hustings.errors import InputError
from hustings.estimates import ESTIMATE_FIELDS
from hustings.inference.state_space import Floats

LOG_LOSS_CLIP = 0.001
SCORED_LEVELS = (80, 95)
CLOSE_SHARE_RANGE = (45, 55)


def brier(probability: ArrayLike, happened: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The Brier score, sum w (p - o)^2 / sum w. The weights may be electoral votes.

    Brier (1950), "Verification of forecasts expressed in terms of probability", Monthly Weather Review 78.

    >>> brier([0.75, 0.5], [True, False]), brier([0.75, 0.5], [True, False], weights=[3, 1])
    (0.15625, 0.109375)
    """
    squared_errors = _compute_squared_errors(probability, happened)
    return float(np.average(squared_errors, weights=None if weights is None else np.asarray(weights, float)))


def log_loss(probability: ArrayLike, happened: ArrayLike) -> float:
    """The mean of -ln(the probability given to what happened).

    Probabilities are clipped to [0.001, 0.999], since published ones are rounded and a 0 costs infinity.
    Good (1952), "Rational decisions", Journal of the Royal Statistical Society B 14.

    >>> round(log_loss([0.5], [True]), 3), round(log_loss([0.0], [True]), 3)
    (0.693, 6.908)
    """
    return float(_compute_log_losses(probability, happened).mean())


def states_called(probability: ArrayLike, happened: ArrayLike) -> float:
    """How many favourites won: the sum of 1 if (p - 1/2)(o - 1/2) > 0, and 1/2 if p = 1/2.

    It is not a proper score, as it ignores confidence, but it is the figure that the press quotes.

    >>> states_called([0.9, 0.5, 0.4], [True, True, True])
    1.5
    """
    return float(_compute_calls(probability, happened).sum())


def rmse(predicted: ArrayLike, actual: ArrayLike) -> float:
    """The root mean squared error, sqrt(mean (x - y)^2), which the forecast's mean minimises.

    Gneiting (2011), "Making and evaluating point forecasts", Journal of the American Statistical
    Association 106.

    >>> rmse([51, 43], [50, 50])
    5.0
    """
    return float(np.sqrt(_compute_squared_errors(predicted, actual).mean()))


def crps(centre: ArrayLike, scale: ArrayLike, df: float, actual: ArrayLike) -> float:
    """The continuous ranked probability score, E|X - y| - E|X - X'| / 2, of Student t forecasts X.

    With v = `df` degrees of freedom, z = (y - centre) / scale, and F the distribution function, it is

        scale (z (2 F(z) - 1) + k ((1 + z^2 / v)^((1 - v) / 2) - B(1/2, v - 1/2) / B(1/2, v / 2)))

    where k = 2 sqrt(v) / ((v - 1) B(1/2, v / 2)). Gneiting and Raftery (2007), "Strictly proper scoring
    rules, prediction, and estimation", Journal of the American Statistical Association 102.

    >>> round(crps([50], [2], 8, [53]), 3)
    1.954
    """
    return float(compute_crps_values(centre, scale, df, actual).mean())


def coverage(lower: ArrayLike, upper: ArrayLike, actual: ArrayLike) -> float:
    """The fraction of outcomes with lower <= y <= upper.

    Gneiting, Balabdaoui and Raftery (2007), "Probabilistic forecasts, calibration and sharpness", Journal of
    the Royal Statistical Society B 69.

    >>> coverage([45, 45], [55, 55], [50, 56])
    0.5
    """
    return float(_compute_inclusions(lower, upper, actual).mean())


# The terms that the rules above, and `score_table` for many forecasts at once, sum or average.


def _compute_squared_errors(predicted: ArrayLike, actual: ArrayLike) -> Floats:
    return np.asarray(np.subtract(predicted, actual, dtype=float) ** 2)


def _compute_log_losses(probability: ArrayLike, happened: ArrayLike) -> Floats:
    clipped = np.clip(np.asarray(probability, float), LOG_LOSS_CLIP, 1 - LOG_LOSS_CLIP)
    return np.asarray(-np.log(np.where(happened, clipped, 1 - clipped)))


def _compute_calls(probability: ArrayLike, happened: ArrayLike) -> Floats:
    return np.asarray((np.sign(np.subtract(probability, 0.5) * np.subtract(happened, 0.5)) + 1) / 2)


def _compute_inclusions(lower: ArrayLike, upper: ArrayLike, actual: ArrayLike) -> Floats:
    return np.asarray(np.less_equal(lower, actual) & np.less_equal(actual, upper), float)


def compute_crps_values(centre: ArrayLike, scale: ArrayLike, df: float, actual: ArrayLike) -> Floats:
    z = np.subtract(actual, centre, dtype=float) / np.asarray(scale)
    normalizer = beta(0.5, df / 2)
    tail_term = (1 + z**2 / df) ** ((1 - df) / 2) - beta(0.5, df - 0.5) / normalizer
    unit_score = z * (2 * stdtr(df, z) - 1) + 2 * np.sqrt(df) / ((df - 1) * normalizer) * tail_term
    return np.asarray(unit_score * scale)


_TERMS = pl.col("_term")
_WEIGHTED_MEAN = (_TERMS * pl.col("_electors")).sum() / pl.col("_electors").sum()

# Each score of the table: the function for its terms, that function's arguments, and the terms' aggregate.
_RULES: dict[str, tuple[Callable[..., Floats], tuple[str, ...], pl.Expr]] = {
    "brier": (_compute_squared_errors, ("p_dem", "_won"), _TERMS.mean()),
    "ev_brier": (_compute_squared_errors, ("p_dem", "_won"), _WEIGHTED_MEAN),
    "log_loss": (_compute_log_losses, ("p_dem", "_won"), _TERMS.mean()),
    "states_called": (_compute_calls, ("p_dem", "_won"), _TERMS.sum()),
    "rmse": (_compute_squared_errors, ("mean", "_actual"), _TERMS.mean().sqrt()),
    **{
        f"coverage_{level}": (
            _compute_inclusions,
            (f"lower_{level}", f"upper_{level}", "_actual"),
            _TERMS.mean(),
        )
        for level in SCORED_LEVELS
    },
    "close_rmse": (_compute_squared_errors, ("mean", "_close_actual"), _TERMS.mean().sqrt()),
}
FORECAST_FIELDS = (*ESTIMATE_FIELDS, "p_dem")
"""The columns of a forecast for one contest."""


def score_table(
    forecasts: pl.DataFrame,
    results: pl.DataFrame,
    by: Sequence[str] = ("year", "days_out", "model"),
    electors: Callable[[int], Mapping[str, int]] = archive.electors,
) -> pl.DataFrame:
    """Score each forecast on the 50 states and DC. Districts and the nation are left out.

    Args:
        forecasts: One row for each forecast and contest: `year`, `state`, the columns of `by`, and any of
            `p_dem`, `mean`, `lower_80`, `upper_80`, `lower_95` and `upper_95`.
        results: `year`, `state` and `share`, as from `archive.results`.
        by: The columns that tell one forecast from another.
        electors: Each contest's electors in a year. A state's weight includes its districts'.

    Returns:
        One row a forecast, in the order given: the columns of `by`; `n_prob` and `n_share`, the states with a
        probability and with a mean; `brier`, `ev_brier`, `log_loss`, `states_called`, `rmse`, `coverage_80`,
        `coverage_95` and `close_rmse` (over results from 45 to 55). Each score uses the states that have its
        inputs, and is null if none has.
    """
    states = forecasts.filter(pl.col("state").is_in(STATES))
    if states.select(*{*by, "state"}).is_duplicated().any():
        raise InputError(f"A forecast lists a state twice. `by` must tell forecasts apart; it is {list(by)}.")
    outcomes = results.select(
        "year",
        "state",
        _actual="share",
        _won=pl.col("share") > 50,
        _close_actual=pl.when(pl.col("share").is_between(*CLOSE_SHARE_RANGE)).then("share"),
    )
    rows = states.join(outcomes, on=["year", "state"], how="left", maintain_order="left")
    if missing_results := rows.filter(pl.col("_actual").is_null()).select("state", "year").rows():
        raise InputError("There is no result for {} in {} to score against.".format(*missing_results[0]))

    contests = [(year, *contest) for year in rows["year"].unique() for contest in electors(year).items()]
    schema = pl.Schema({"year": rows["year"].dtype, "state": pl.String(), "_electors": pl.Int64()})
    state_electors = (
        pl.DataFrame(contests, schema, orient="row").group_by("year", pl.col("state").str.head(2)).sum()
    )
    rows = rows.join(state_electors, on=["year", "state"], how="left", maintain_order="left").with_columns(
        pl.lit(None, pl.Float64).alias(name) for name in FORECAST_FIELDS if name not in rows
    )
    table = rows.group_by(by, maintain_order=True).agg(
        n_prob=pl.col("p_dem").count(), n_share=pl.col("mean").count()
    )
    for name, (compute_terms, columns, aggregate) in _RULES.items():
        arguments = rows.select(columns).cast(pl.Float64).to_numpy()
        terms = rows.with_columns(_term=compute_terms(*arguments.T)).filter(~np.isnan(arguments).any(axis=1))
        scores = terms.group_by(by).agg(aggregate.alias(name))
        table = table.join(scores, on=by, how="left", nulls_equal=True, maintain_order="left")
    return table
