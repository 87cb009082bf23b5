"""Estimates for the names that are offered too rarely to be in the field."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.models.average.composition import Composition
from hustings.models.average.history import FilteredHistory
from hustings.models.average.scales import MIN_SHARE, from_root, summarize_shares
from hustings.models.average.tables import DECIMALS, SUMMARY


def summarize_occasional(names: Sequence[str], history: FilteredHistory) -> pl.DataFrame:
    """Return `name`, `polls`, `last_date` and an estimate, as of and in the terms of its latest poll."""
    rows = history.rows
    race = history.race
    indices = np.flatnonzero(history.fields.is_occasional)
    line_ups = rows.line_ups
    is_offered = line_ups.is_offered[:, indices] & rows.is_poll[line_ups.row, None]
    last_line_ups = len(is_offered) - 1 - is_offered[::-1].argmax(axis=0)
    last_rows = line_ups.row[last_line_ups]
    days = rows.timeline.known_day[last_rows]
    row_counts = rows.count_known(days)
    state = race.get_means(row_counts)
    composition = Composition(state, line_ups.is_offered[last_line_ups], race.is_candidate)
    state_variance = race.get_variances(row_counts, days, days)
    cells = (np.arange(len(indices)), indices)
    # The candidates of that poll's line-up have the total that it gave them.
    offered_total = np.nansum(line_ups.shares[last_line_ups][:, race.is_candidate], axis=1)
    factor = offered_total / np.maximum(composition.total[:, 0], MIN_SHARE)
    is_candidate = race.is_candidate[indices]
    summary = summarize_shares(
        np.where(is_candidate, composition.shares[cells] * factor, from_root(state[cells])).clip(0, 100),
        np.where(
            is_candidate,
            composition.compute_variances(state_variance)[cells] * factor**2,
            state_variance[cells] * (state[cells] / 50) ** 2,
        ),
    )
    return pl.DataFrame(
        {
            "name": pl.Series([names[index] for index in indices.tolist()], dtype=pl.String),
            "polls": (line_ups.average_by_row(is_offered) > 0).sum(axis=0),
            "last_date": pl.Series(rows.end_day[last_rows]).cast(pl.Date),
            **dict(zip(SUMMARY, summary.T.round(DECIMALS), strict=True)),
        }
    )
