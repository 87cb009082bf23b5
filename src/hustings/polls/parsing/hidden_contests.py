"""Detects a column of unknown meaning that separates contests, such as a code for each parliament."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.errors import InputError
from hustings.formatting import format_list
from hustings.polls.formats.grid import Table
from hustings.polls.parsing.rules import reject_mixed_column
from hustings.polls.text import get_unique_values

_POLL_SERIES_KEY = ("state", "office", "stage", "round", "measure", "population")
_MAX_PAIR_DAYS = 45
_MIN_JUMP = 8  # points; over three times the sampling error of a change between two usual polls
_MIN_CROSS_POLLSTER_JUMP = 14  # points; above the usual difference between two house effects
_MIN_JUMP_COUNT = 3
_MIN_MARGIN_GAP = 4  # points; a smaller gap may be the effect of an interview mode
_MIN_GAP_SD = 2  # points; a floor, as a few pairs may agree by chance
_MIN_T_STATISTIC = 5  # high, as successive pairs share a poll and many columns are tested


def check_hidden_contests(
    table: Table, headers: Sequence[str], titles: pl.Series, fields: pl.DataFrame, shares: pl.DataFrame
) -> None:
    """Raise `InputError` if one of `headers`, or the title rows within the table, separate contests.

    Args:
        titles: For each row of `table`, the text of the last title row above it.
        fields: For each row of `shares`, its fields and its `row_index` in `table`.
    """
    columns = [table.cells[header] for header in headers] + [titles.alias("")] * bool(titles.count())
    column = find_contest_column(columns, fields, shares)
    if column is not None and not column.name:
        title_list = format_list(map(repr, get_unique_values(titles)), 3)
        raise InputError(
            f"{table.label}: the polls below the title row {title_list} "
            "differ from the others of the same period. Give each contest's rows in a file of their own, "
            "or remove the title if they are about one contest."
        )
    if column is not None:
        reject_mixed_column(table, column.name, table.get_text_column(column.name))


def find_contest_column(
    columns: Sequence[pl.Series], fields: pl.DataFrame, shares: pl.DataFrame
) -> pl.Series | None:
    """Return the first of `columns` whose changes coincide with jumps in the shares or changes of leader."""
    if not columns or not shares.width or shares.height <= _MIN_JUMP_COUNT:
        return None
    matrix = shares.to_numpy()  # (question, name)
    is_offered = ~np.isnan(matrix)
    top_two = np.argsort(np.sum(matrix, axis=0, where=is_offered))[-2:]
    margins = matrix[:, top_two[-1]] - matrix[:, top_two[0]]
    for is_by_pollster in (True, False) if fields["pollster"].count() else (False,):
        pairs = _pair_successive_polls(fields, is_offered, is_by_pollster)
        changes = matrix[pairs[:, 1]] - matrix[pairs[:, 0]]
        is_jump = (np.abs(changes) >= (_MIN_JUMP if is_by_pollster else _MIN_CROSS_POLLSTER_JUMP)).any(axis=1)
        margin_pairs = margins[pairs]
        has_reversals = is_by_pollster and (margin_pairs.prod(axis=1) < 0).sum() >= _MIN_JUMP_COUNT
        if is_jump.sum() < _MIN_JUMP_COUNT and not has_reversals:
            continue
        row_pairs = fields["row_index"].to_numpy()[pairs]
        for column in columns:
            if column.n_unique() > len(fields) / 2:
                continue
            code_pairs = column.hash().to_numpy()[row_pairs]
            is_change = code_pairs[:, 0] != code_pairs[:, 1]
            is_explained = is_jump & is_change
            if is_explained.sum() >= max(_MIN_JUMP_COUNT, is_change.sum() / 2, 0.8 * is_jump.sum()) and (
                column.name or _is_alternating(code_pairs[is_explained])
            ):
                return column
            is_compared = is_change & ~np.isnan(margin_pairs).any(axis=1)
            if has_reversals and _has_opposite_leaders(code_pairs[is_compared], margin_pairs[is_compared]):
                return column
    return None


def _is_alternating(code_pairs: NDArray[np.uint64]) -> bool:
    """Return whether a change of value also occurs in reverse. An event's row divides time only once."""
    changes = set(map(tuple, code_pairs.tolist()))
    return any((second, first) in changes for first, second in changes)


def _pair_successive_polls(
    fields: pl.DataFrame, is_offered: NDArray[np.bool_], is_by_pollster: bool
) -> NDArray[np.intp]:
    """Return the indices, (pair, 2), of successive questions with the same known contest and names."""
    series_ids = fields[[*_POLL_SERIES_KEY, *["pollster"] * is_by_pollster]].hash_rows().to_numpy()
    days = fields["end_date"].cast(pl.Int32).to_numpy()
    order = np.lexsort((days, series_ids))
    line_ups = np.packbits(is_offered, axis=1)[order]
    is_pair = (
        (np.diff(series_ids[order]) == 0)
        & (np.diff(days[order]) <= _MAX_PAIR_DAYS)
        & (line_ups[1:] == line_ups[:-1]).all(axis=1)
    )
    pairs: NDArray[np.intp] = np.column_stack([order[:-1], order[1:]])[is_pair]
    return pairs


def _has_opposite_leaders(code_pairs: NDArray[np.uint64], margin_pairs: NDArray[np.float64]) -> bool:
    """Return whether two alternating values of a column have different leaders, by a paired t-test.

    Args:
        code_pairs: (pair, 2), the column's two values in successive polls by one pollster.
        margin_pairs: (pair, 2), the margin between the two main names in those polls.
    """
    is_descending = code_pairs[:, :1] > code_pairs[:, 1:]
    margins = np.where(is_descending, margin_pairs[:, ::-1], margin_pairs)
    _, groups, counts = np.unique(
        code_pairs[:, 0] ^ code_pairs[:, 1], return_inverse=True, return_counts=True
    )
    first_means, second_means = (np.bincount(groups, column) / counts for column in margins.T)
    gaps = first_means - second_means
    squared_errors = (margins[:, 0] - margins[:, 1] - gaps[groups]) ** 2
    variances = np.bincount(groups, squared_errors) / np.maximum(counts - 1, 1)
    standard_errors = np.sqrt(np.maximum(variances, _MIN_GAP_SD**2) / counts)
    is_significant = np.abs(gaps) >= np.maximum(_MIN_T_STATISTIC * standard_errors, _MIN_MARGIN_GAP)
    descending_counts = np.bincount(groups, is_descending[:, 0])
    is_alternating = (counts >= _MIN_JUMP_COUNT) & (descending_counts > 0) & (descending_counts < counts)
    return bool((is_significant & is_alternating & (first_means * second_means < 0)).any())
