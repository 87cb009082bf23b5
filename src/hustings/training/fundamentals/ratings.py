"""Rating residuals: the part of each expert rating that the predicted lean does not explain."""

import numpy as np
import polars as pl

from hustings.archive import RATINGS
from hustings.fundamentals.fitted import Floats, StepFunction
from hustings.training.fundamentals.training_data import TrainingData

RATING_SCORE = pl.col("rating").replace_strict(
    dict(zip(RATINGS, range(3, -4, -1), strict=True)), return_dtype=pl.Int64
)
"""From +3 for Solid D to -3 for Solid R."""

MARGIN_SCALE = 15.0
"""A margin m has the expected score 3 tanh(m / 15): Lean at 5 points, Likely at 12 and Solid past 18."""

_NATIONAL_MARGIN_GRID = np.linspace(-40, 40, 321)
_NATIONAL_MARGIN_PRIOR_SD = 10.0
_SCORE_SD = 0.75


def compute_rating_residuals(scores: Floats, lean: Floats) -> Floats:
    """Return (contest,): each score less the one expected from its lean; NaN where there is no score.

    The national margin that the rater assumes is integrated out over a grid. So rating a safe state Solid
    leaves no residual, and neither does moving every state one way.
    """
    if np.isnan(scores).all():
        return scores.copy()
    residuals = scores - 3 * np.tanh((lean + _NATIONAL_MARGIN_GRID[:, None]) / MARGIN_SCALE)
    deviance = np.nansum(residuals**2, axis=1) / _SCORE_SD**2
    deviance += (_NATIONAL_MARGIN_GRID / _NATIONAL_MARGIN_PRIOR_SD) ** 2
    posterior = np.exp((deviance.min() - deviance) / 2)
    return np.asarray(posterior @ residuals / posterior.sum())


def compute_past_residuals(data: TrainingData, leans: Floats, weeks: int = 0) -> Floats:
    """Return (year, contest), for the ratings that were published `weeks` before each earlier election."""
    published = data.ratings.join(data.elections, on="year").filter(
        pl.col("year") < data.year, pl.col("known") <= pl.col("election_day") - pl.duration(weeks=weeks)
    )
    scores_by_year = data.pivot_by_year(published, RATING_SCORE, data.contest_codes)
    return np.array(
        [compute_rating_residuals(scores, lean) for scores, lean in zip(scores_by_year, leans, strict=True)]
    )


def build_residual_step_functions(data: TrainingData, lean: Floats) -> dict[str, StepFunction]:
    """Return each rated unit's residual in the year to predict. A rating holds until it is replaced."""
    contests = data.contests
    scores = np.full(len(contests.contests), np.nan)
    functions: dict[str, StepFunction] = {unit: {} for unit in contests.units}
    ratings = data.ratings.filter(year=data.year).sort("known")
    for (day,), rows in ratings.group_by("known", maintain_order=True):
        for code, score in rows.select("state", RATING_SCORE).iter_rows():
            scores[contests.get_index(code)] = score
        rounded_residuals = compute_rating_residuals(scores, lean).round(1).tolist()
        residuals = dict(zip(data.contest_codes, rounded_residuals, strict=True))
        for (unit, function), state in zip(functions.items(), contests.unit_states, strict=True):
            # An unrated district takes its state's residual.
            residual = residuals[state if np.isnan(residuals[unit]) else unit] + 0.0
            if not np.isnan(residual) and residual != next(reversed(function.values()), None):
                function[day] = residual
    return {unit: function for unit, function in functions.items() if function}
