"""The national poll error of each even year, from the final polls of its Senate, House and governor races."""

import numpy as np
import polars as pl

from hustings import archive

MIN_RACE_COUNT = 10


def compute_national_errors(year: int) -> dict[int, tuple[float, float]]:
    """Return, for each even year before `year`, the national poll error and its sampling variance.

    A race's error is its nonpartisan polls' mean two-party share less the result. The national error is the
    intercept of those errors on the results less 50, since polls also understate leads.
    """
    polls = archive.final_polls().filter(
        pl.col("year") < year,
        pl.col("year") % 2 == 0,
        pl.col("office").is_in(["senate", "house", "governor"]),
        pl.col("partisan").is_null(),
        party_1="dem",
        party_2="rep",
    )
    races = polls.group_by("year", "race_id", maintain_order=True).agg(
        poll=compute_final_share("poll").mean(), result=compute_final_share("actual").first()
    )
    errors = {}
    for (past_year,), rows in races.group_by("year", maintain_order=True):
        if len(rows) < MIN_RACE_COUNT:
            continue
        features = np.column_stack([np.ones(len(rows)), rows["result"].to_numpy() - 50])
        coefficients, residual_sum, *_ = np.linalg.lstsq(features, (rows["poll"] - rows["result"]).to_numpy())
        sampling_variance = residual_sum.item() / (len(rows) - 2) * np.linalg.inv(features.T @ features)[0, 0]
        errors[past_year] = (float(coefficients[0]), float(sampling_variance))
    return errors


def compute_final_share(prefix: str) -> pl.Expr:
    """Return the first party's two-party share in `archive.final_polls`; `prefix` is poll or actual."""
    return 100 * pl.col(f"{prefix}_1") / (pl.col(f"{prefix}_1") + pl.col(f"{prefix}_2"))
