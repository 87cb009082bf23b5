"""Each election from 2000 to 2024, predicted from earlier ones and the archive's own poll averages.

python -m hustings.fundamentals.walk_forward
"""

from datetime import timedelta

import numpy as np
import polars as pl

from hustings.elections.calendar import get_election_day
from hustings.fundamentals.fitted import Floats
from hustings.training.fundamentals.ensemble import fit_ensemble, pivot_weekly_margins
from hustings.training.fundamentals.prior import NO_INPUTS, fit_prior
from hustings.training.fundamentals.training_data import YEARS, load_training_data

_Z_95 = 1.96


def score_walk_forward(horizons: tuple[int, ...] = (0, 7, 14)) -> pl.DataFrame:
    """Score each `target` (lean or national), `model`, `year` and `weeks` left that the archive has.

    `mse` is in squared points of margin, and `coverage` is the fraction of errors within 1.96 sds.
    """
    data = load_training_data(YEARS[-1], NO_INPUTS)
    units = data.contests.units
    national_margins, margins = data.compute_margins()
    leans = margins[:, data.unit_indices] - national_margins[:, None]
    poll_margins = pivot_weekly_margins(data)[..., [*data.unit_indices, -1]]
    rows = []
    for year in YEARS[:-1]:
        prior = fit_prior(year)
        year_index = data.years.tolist().index(year)
        actual = {"lean": leans[year_index], "national": national_margins[year_index]}
        for weeks in horizons:
            if np.isnan(poll_margins[weeks, year_index, -1]):
                continue
            day = get_election_day(year) - timedelta(weeks=weeks)
            fundamentals = prior.predict(day, units=units)
            ensemble = fit_ensemble(year).predict(prior, fundamentals, poll_margins[weeks:, year_index])
            moments: dict[tuple[str, str], tuple[Floats | float, Floats | float]] = {
                ("lean", "same as last time"): (leans[year_index - 1], np.nan),
                ("lean", "prior"): (2 * fundamentals.lean, (2 * fundamentals.lean_sd) ** 2),
                ("lean", "ensemble"): (ensemble.lean, ensemble.lean_variance),
                ("national", "a tie"): (0.0, np.nan),
                ("national", "prior"): (2 * fundamentals.national - 100, (2 * fundamentals.national_sd) ** 2),
            }
            for name, prediction in (*ensemble.components.items(), *ensemble.blends.items()):
                moments["national", name] = (prediction.margin, prediction.variance)
            for (target, model), (mean, variance) in moments.items():
                squared_errors = np.square(actual[target] - mean)
                coverage = (
                    None if np.isnan(variance).any() else np.mean(squared_errors <= _Z_95**2 * variance)
                )
                rows.append((target, model, year, weeks, squared_errors.mean(), coverage))
    return pl.DataFrame(rows, ["target", "model", "year", "weeks", "mse", "coverage"], orient="row")


if __name__ == "__main__":
    groups = score_walk_forward().group_by("weeks", "target", "model", maintain_order=True)
    means = groups.agg(pl.col("mse", "coverage").mean().round(2), elections=pl.len())
    print(means.sort("weeks", maintain_order=True).write_csv(), end="")
