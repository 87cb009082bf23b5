"""The columns of the reader's tables."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

FIELDS = pl.Schema(
    {
        "pollster": pl.String,  # one spelling for all its aliases; null when the file names none
        "state": pl.String,  # a postal code, a district such as PA-7, a special election such as GA-S, or US
        "start_date": pl.Date,  # the end date when the file gives none
        "end_date": pl.Date,
        "published": pl.Date,  # never before the end date
        "sample_size": pl.Int64,
        "population": pl.String,  # lv, rv, v or a
        "moe": pl.Float64,
        "partisan": pl.String,  # the sponsor's party: dem or rep
    }
)
CONTEST_FIELDS = pl.Schema(
    {
        "office": pl.String,  # president, senate, house, governor or the input's own text
        "stage": pl.String,  # general, jungle primary, recall, primary, dem primary or rep primary
        "round": pl.Int8,  # 1, or 2 for a run-off
        "cycle": pl.Int32,  # the election's year
        "election": pl.Date,
        "measure": pl.String,  # the question asked, unless it is the vote intention
        "subject": pl.String,  # whose approval or favorability
    }
)
"""What a poll is about, besides its `state`. Null means that the input does not say."""

QUESTION_FIELDS = pl.Schema(
    dict[str, Any](FIELDS)
    | dict[str, Any](CONTEST_FIELDS)
    | {
        "poll_id": pl.String,
        "sponsor": pl.String,
        "result": pl.Boolean,  # an election's result, not a poll
        "source": pl.Int32,  # the index of its table
    }
)
ROW_AUDIT = pl.Schema(
    {
        "file": pl.String,
        "row": pl.Int64,
        "question": pl.Int64,  # the index of the row's question; null if the row is excluded
        "reason": pl.String,  # why it is excluded
        "is_error": pl.Boolean,  # whether that is an error in the input
        "is_requested": pl.Boolean,  # whether an argument asked for the exclusion
    }
)
COLUMN_AUDIT = pl.Schema({"file": pl.String, "column": pl.String, "read_as": pl.String})
RESULTS = pl.Schema({"date": pl.Date, "state": pl.String})

RESULT_POLLSTER = "Election result"
"""The pollster of a row that is no poll, in the plain file."""

AVAILABLE_DATE = pl.coalesce("published", "end_date")
"""The day from which a poll may be used."""


def get_kept_indices(keep_mask: pl.Series) -> pl.Series:
    """Return each row's index after filtering by `keep_mask`; null for a row that is removed."""
    return (keep_mask.cast(pl.Int64).cum_sum() - 1).set(~keep_mask, None)


def build_share_frame(names: Sequence[str], matrix: NDArray[np.float64]) -> pl.DataFrame:
    """Return a column for each of `names` from `matrix`, (row, name), with null for NaN."""
    columns = np.asfortranarray(matrix).T
    return pl.DataFrame([pl.Series(*item, nan_to_null=True) for item in zip(names, columns, strict=True)])


def get_contest_key(fields: pl.DataFrame) -> list[str]:
    """Return the columns of `fields` on which two polls must agree to be of one contest."""
    return ["state", *find_varying_columns(fields, ("office", "stage", "round", "measure"))]


def find_varying_columns(table: pl.DataFrame, names: Iterable[str]) -> list[str]:
    """Return those of `names` that are columns of `table` with more than one value, counting null."""
    return [name for name in names if name in table and table[name].count() and table[name].n_unique() > 1]
