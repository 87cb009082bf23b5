"""Detection of a mistyped year: a lone poll far from the others. Only the table's own dates are used."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.polls.text import repeat_value

_ISOLATION_DAYS = 700
_NEWEST_ISOLATION_DAYS = 500  # lower, as the newest poll sets the as-of date
_CLUSTER_ISOLATION_DAYS = 7 * 365  # longer than any term of office
_MAX_CLUSTER_SIZE = 3
_MAX_SUSPECT_FRACTION = 0.4
_MIN_GAP_RATIO = 3  # of a lone poll's distance to the longest gap among the others
_MIN_OTHER_DATE_COUNT = 3
_SMALL_TABLE_ISOLATION_DAYS = 5 * 365  # with only two other dates
_MIN_YEAR_SLIP_DAYS = 270
_SEQUENCE_TOLERANCE_DAYS = 14
_MAX_CONFIRMING_LAG_DAYS = 180


def find_isolated_dates(
    dates: pl.DataFrame, stated_year: pl.Expr, is_eligible: pl.Series, keep_early: bool
) -> pl.Series:
    """Return for each row why its date is taken for a typing error, or null.

    Args:
        dates: `end_date` and `published`, in row order.
        stated_year: The year that another column gives for the poll or its election.
        is_eligible: False for the rows that are not valid polls, which are neither tested nor compared.
        keep_early: Test only the polls that end after all the polls that are not isolated.
    """
    reasons = repeat_value(None, dates.height)
    years_ahead = stated_year - pl.col("end_date").dt.year()
    polls = dates.with_columns(has_stated_year=years_ahead.is_between(0, 1).fill_null(False))
    polls = polls if is_eligible.all() else polls.filter(is_eligible)
    days = polls["end_date"].cast(pl.Int32).to_numpy()
    if len(np.unique(days)) < _MIN_OTHER_DATE_COUNT:
        return reasons
    lags = polls["published"].cast(pl.Int32).cast(pl.Float64).to_numpy() - days
    is_far = _is_far_from_others(days) & ~polls["has_stated_year"].to_numpy()
    is_isolated = is_far | _is_year_out_of_sequence(days)
    is_isolated &= ~((lags > 0) & (lags <= _MAX_CONFIRMING_LAG_DAYS))
    if keep_early:
        is_isolated &= days > days[~is_isolated].max()
    publication_days = np.where(np.isnan(lags), days, days + lags).astype(np.int32)
    is_late = publication_days > days.max() + _ISOLATION_DAYS
    if is_late.any():
        is_late &= _is_far_from_others(publication_days)
    for mask, column, verb in ((is_late, "published", "is published"), (is_isolated, "end_date", "ends")):
        if mask.any():
            other_dates = polls[column].fill_null(polls["end_date"]).filter(~mask)
            period = f"{other_dates.min()!s} to {other_dates.max()!s}"
            texts = [
                f"it {verb} on {day}, far from the other polls ({period}); check its year"
                for day in polls[column].filter(mask)
            ]
            reasons = reasons.scatter(is_eligible.arg_true().filter(mask), texts)
    return reasons


def _is_far_from_others(days: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Return whether each day is in a tiny cluster years from the rest, which have no such gaps."""
    unique_days, inverse = np.unique(days, return_inverse=True)
    gaps = np.diff(unique_days.astype(float), prepend=-np.inf, append=np.inf)
    is_boundary = gaps > _ISOLATION_DAYS
    is_boundary[-2] = gaps[-2] > _NEWEST_ISOLATION_DAYS
    boundaries = np.flatnonzero(is_boundary)
    sizes = np.diff(boundaries)
    distances = np.minimum(gaps[boundaries[:-1]], gaps[boundaries[1:]])
    is_tiny = (sizes == 1) | ((sizes <= _MAX_CLUSTER_SIZE) & (distances > _CLUSTER_ISOLATION_DAYS))
    is_tiny[sizes.argmax()] = False
    is_suspect = np.repeat(is_tiny, sizes)
    other_days = unique_days[~is_suspect]
    if len(other_days) < 2 or is_suspect[inverse].mean() > _MAX_SUSPECT_FRACTION:
        return np.zeros(len(days), dtype=bool)
    min_distance = _MIN_GAP_RATIO * np.diff(other_days).max()
    if len(other_days) < _MIN_OTHER_DATE_COUNT:
        min_distance = max(min_distance, _SMALL_TABLE_ISOLATION_DAYS)
    is_far: NDArray[np.bool_] = np.repeat(is_tiny & (distances > min_distance), sizes)[inverse]
    return is_far


def _is_year_out_of_sequence(days: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Return whether each day is an extreme that lies one year from its position in a sorted table."""
    is_slip = np.zeros(len(days), dtype=bool)
    sequence = days[np.diff(days, prepend=days[0] - 1) != 0]  # a long table repeats a poll's date
    for extreme in (sequence.min(), sequence.max()):
        index = int(np.argmax(sequence == extreme))
        others = sequence[sequence != extreme]
        steps = np.diff(others)
        distance = np.abs(others - extreme).min()
        if (
            0 < index < len(others)
            and len(others) >= _MIN_OTHER_DATE_COUNT
            and max((steps >= 0).mean(), (steps <= 0).mean()) >= 0.9
            and distance > max(_MIN_YEAR_SLIP_DAYS, _MIN_GAP_RATIO * np.diff(np.sort(others)).max())
        ):
            low, high = sorted(others[index - 1 : index + 1])
            corrected = extreme - 365 * np.sign(extreme - low)
            if low - _SEQUENCE_TOLERANCE_DAYS <= corrected <= high + _SEQUENCE_TOLERANCE_DAYS:
                is_slip |= days == extreme
    return is_slip
