"""Rows with fewer cells than their header: pasted from a browser, or typed with a cell omitted."""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from itertools import takewhile

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.errors import InputError
from hustings.polls.cells.date_ranges import is_date_text
from hustings.polls.cells.headers import COMPOUND_RANK, find_header_role
from hustings.polls.cells.numbers import is_missing_share, parse_sample_size, parse_share
from hustings.polls.formats.grid import UNNAMED_PREFIX, Table
from hustings.polls.formats.header_rows import get_header_roles, is_data_row
from hustings.polls.text import map_unique_values

_TYPE_MISMATCH_COST = 50  # two shares cost the points between them
_MIN_MISALIGNED_COST = 10
_MIN_MAJOR_MISALIGNED_COST = 2  # if the last cell is a major share, which a shift would misattribute
_MIN_MAJOR_SHARE = 20
_LOOKAHEAD_LINE_COUNT = 60


class CellType(IntEnum):
    """Negative, so that one array can hold both types and the values of shares."""

    MISSING = -1
    DATE = -2
    MARGIN = -3
    SHARE = -4
    SAMPLE_SIZE = -5
    TEXT = -6


def _classify_cell(cell: str) -> CellType:
    if is_date_text(cell):
        return CellType.DATE
    if "±" in cell:
        return CellType.MARGIN
    if (share := parse_share(cell)) and share.value <= 100 and not re.search(r"[.,]\d{3}|[(]\D+[)]", cell):
        return CellType.SHARE
    if is_missing_share(cell):
        return CellType.MISSING
    return CellType.SAMPLE_SIZE if (parse_sample_size(cell)[0] or 0) > 100 else CellType.TEXT


def repair_pasted_rows(rows: list[list[str]], label: str) -> None:
    """Undo, in place, what a browser does on copying: it splits cells over lines and omits row spans.

    A line that is joined to an earlier one is left empty, so that rows keep their numbers.
    """
    classify_cell = cache(_classify_cell)
    width = 0
    header_index = None
    previous_row = None
    for index, row in enumerate(rows):
        if len(row) < 2:
            continue
        if header_index is None and all(len(line) == width for line in rows[index : index + 2]):
            previous_row = row
            continue
        if not any(map(is_date_text, row)):
            if header_index is None and not is_data_row(row) and get_header_roles(row):
                header_index = index
                previous_row = None
        elif header_index is not None and len(row) > 2:
            width = _join_header_lines(rows, header_index, index, label)
            header_index = None
        elif len(row) < width:
            _join_row_lines(rows, index, width)
        if header_index is None and len(rows[index]) == width:
            previous_row = rows[index]
        elif previous_row and len(row) < width:
            previous_row = _fill_spanned_cells(row, previous_row, classify_cell)
            rows[index] = previous_row or row


def _join_header_lines(rows: list[list[str]], header_index: int, data_index: int, label: str) -> int:
    """Join a header's lines, if that makes it as wide as the data rows. Return the table's width."""
    if header_index and len(rows[header_index - 1]) == 1:
        role = find_header_role(f"{rows[header_index - 1][0]} {rows[header_index][0]}")
        if role and role[1] < COMPOUND_RANK:
            header_index -= 1  # the first cell is split too: Dates / conducted
    lines = list(
        takewhile(
            lambda row: not is_data_row(row) and (any(row) or not row), rows[header_index:data_index][:200]
        )
    )
    header = _concatenate_cells(lines)
    _join_row_lines(rows, data_index, len(header))
    data_widths = map(len, rows[data_index : data_index + _LOOKAHEAD_LINE_COUNT])
    if len(rows[header_index]) < len(header) and len(header) in data_widths:
        rows[header_index : header_index + len(lines)] = [header, *[[]] * (len(lines) - 1)]
    elif sum(len(line) > 1 for line in lines) > 1 and max(map(len, lines)) < len(rows[data_index]) - 1:
        raise InputError(
            f"{label}, row {header_index + 1}: the pasted header does not line up with the rows, as when its "
            "cells span columns. Give the saved page instead, or retype the header on one line."
        )
    return max(len(rows[header_index]), len(rows[data_index]))


def _join_row_lines(rows: list[list[str]], index: int, width: int) -> None:
    """Join to line `index` the undated lines below it, if they bring it to exactly `width` cells."""
    cells = rows[index]
    lines = [cells]
    for line in rows[index + 1 : index + _LOOKAHEAD_LINE_COUNT]:
        if len(cells) >= width or any(map(is_date_text, line)):
            break
        lines.append(line)
        cells = _concatenate_cells(lines)
    if len(cells) == width:
        rows[index : index + len(lines)] = [cells, *[[]] * (len(lines) - 1)]


def _concatenate_cells(lines: list[list[str]]) -> list[str]:
    """Each line continues the last cell of the previous one; after a trailing tab, each line is a cell."""
    cells = [""]
    is_cell_per_line = False
    for line in filter(None, lines):
        if is_cell_per_line:
            cells += line
        else:
            is_cell_per_line = len(cells) > 1 and not cells[-1] and len(line) == 1
            cells[-1:] = [f"{cells[-1]} {line[0]}".strip(), *line[1:]]
    return cells


def _fill_spanned_cells(
    row: list[str], previous_row: list[str], classify_cell: Callable[[str], CellType]
) -> list[str] | None:
    """Return `row` with its omitted cells taken from `previous_row`, or None if one would be a share."""
    actual = list(map(classify_cell, row))
    expected = list(map(classify_cell, previous_row))
    if CellType.SHARE not in actual or CellType.SHARE not in expected:
        return None
    if CellType.DATE in actual and actual[:2] == expected[:2]:
        return None
    filled = list(previous_row)
    remaining_count = len(row)
    for index in reversed(range(len(previous_row))):
        cell_types = {actual[remaining_count - 1], expected[index]}
        if remaining_count and (len(cell_types) == 1 or CellType.MISSING in cell_types):
            remaining_count -= 1
            filled[index] = row[remaining_count]
        elif index >= expected.index(CellType.SHARE):
            return None
    return None if remaining_count else filled


def find_misaligned_rows(table: Table) -> tuple[int, ...]:
    """Return the numbers of the short rows that match a full row better with a gap before their last cell.

    A row may omit its trailing cells. But if it omits an earlier one, the rest are in the wrong columns.
    """
    if table.cell_counts is None:
        return ()
    cell_counts = table.cell_counts[table.rows.to_numpy() - 1]
    headers = enumerate(table.cells.columns, start=1)
    width = max((number for number, header in headers if not header.startswith(UNNAMED_PREFIX)), default=0)
    short_indices = np.flatnonzero((cell_counts > 2) & (cell_counts < width))
    if not short_indices.size:
        return ()
    cells = table.cells[:, :width]
    has_number = cells.select(pl.any_horizontal(pl.all().str.contains(r"^\s*\d"))).to_series()
    full_indices = np.flatnonzero((cell_counts >= width) & has_number.fill_null(False).to_numpy())
    if not full_indices.size:
        return ()
    reference_indices = full_indices[np.maximum(np.searchsorted(full_indices, short_indices) - 1, 0)]
    texts = cells[np.concatenate([short_indices, reference_indices])].unpivot()["value"]
    codes = map_unique_values(texts, _encode_cell, pl.Float64).fill_null(int(CellType.MISSING)).to_numpy()
    short_rows, references = np.split(codes.reshape(width, -1).T, 2)
    is_misaligned = np.zeros(len(short_indices), dtype=bool)
    for count in np.unique(cell_counts[short_indices]):
        mask = cell_counts[short_indices] == count
        left_costs = _compute_mismatch_costs(short_rows[mask, :count], references[mask, :count])
        right_costs = _compute_mismatch_costs(short_rows[mask, :count], references[mask, -count:])
        best_saving = np.cumsum((left_costs - right_costs)[:, ::-1], axis=1).max(axis=1)
        total_cost = left_costs.sum(axis=1)
        is_major_share = short_rows[mask, count - 1] >= _MIN_MAJOR_SHARE
        min_cost = np.where(is_major_share, _MIN_MAJOR_MISALIGNED_COST, _MIN_MISALIGNED_COST)
        is_misaligned[mask] = (total_cost > min_cost) & (best_saving > total_cost / 3)
    return tuple(table.rows.gather(short_indices[is_misaligned]))


def _encode_cell(cell: str) -> float:
    """Return a share's absolute value, or any other cell's `CellType`."""
    cell_type = _classify_cell(cell)
    if cell_type == CellType.SHARE and (share := parse_share(cell)):
        return abs(share.value)
    return float(cell_type)


def _compute_mismatch_costs(codes: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    is_compatible = (codes == others) | (codes == CellType.MISSING) | (others == CellType.MISSING)
    type_costs = np.where(is_compatible, 0, _TYPE_MISMATCH_COST)
    return np.where((codes >= 0) & (others >= 0), np.abs(codes - others), type_costs)
