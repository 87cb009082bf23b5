"""Delimited text: CSV in its dialects, and tables pasted from a page. Polars parses files of every size."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.errors import InputError
from hustings.polls import limits
from hustings.polls.formats.grid import Table, build_table, build_table_from_rows
from hustings.polls.formats.header_rows import HEADER_SEARCH_ROW_COUNT, get_header_roles
from hustings.polls.formats.row_repair import repair_pasted_rows
from hustings.polls.text import compile_lazily

_SEPARATORS = "\t;,|"
_SAMPLE_LENGTH = 100_000  # characters from which the separator is detected
_ALIGNING_SPACES = compile_lazily(r"(?<=[^\s,]) {2,}")


def read_delimited(text: str, label: str) -> Table:
    """Return the cells of `text`, split at the separator that best explains its first rows."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    sample = text[:_SAMPLE_LENGTH]
    separator = max(_SEPARATORS, key=lambda candidate: _score_separator(sample, candidate))
    tabbed_sample = _ALIGNING_SPACES.sub("\t", sample) if "  " in sample else ""
    if tabbed_sample and _score_separator(tabbed_sample, "\t") > _score_separator(sample, separator):
        text = _ALIGNING_SPACES.sub("\t", text)
        separator = "\t"
    grid, cell_counts = _split_cells(text, separator, label)
    if separator == "|":  # drop the rule under a Markdown table's header
        is_rule = pl.all_horizontal(pl.all().str.contains("^[-:= ]*$").fill_null(True))
        grid = grid.filter(grid.cells.select(~is_rule).to_series())
    if separator == "\t" and _has_uneven_rows(cell_counts):
        rows = [
            [cell or "" for cell in row[:count]]
            for row, count in zip(grid.cells.iter_rows(), cell_counts, strict=True)
        ]
        repair_pasted_rows(rows, label)
        grid = build_table_from_rows(label, rows)
        cell_counts = np.array([len(row) for row in rows])
    return replace(grid, cell_counts=cell_counts)


def _score_separator(text: str, separator: str) -> tuple[int, int]:
    """Return the number of known headers that `separator` yields (up to 2), and of equally wide rows."""
    lines = text.split("\n", HEADER_SEARCH_ROW_COUNT)[:HEADER_SEARCH_ROW_COUNT]
    rows = [
        re.sub(r'"[^"]*"', lambda quoted: quoted[0][1:-1].replace(separator, " "), line).split(separator)
        for line in lines
        if separator in line
    ]
    rows = [row for row in rows if len(row) > 1]
    role_count = max((len(get_header_roles(row[:60])) for row in rows[:20]), default=0)
    return min(role_count, 2), max(Counter(map(len, rows)).values(), default=0)


def _has_uneven_rows(cell_counts: NDArray[np.intp]) -> bool:
    """Return whether the non-empty rows differ in width, ignoring titles above and notes below them."""
    indices = np.flatnonzero(cell_counts > 1)
    if not indices.size:
        return False
    counts = cell_counts[indices[0] : indices[-1] + 1]
    return bool(np.ptp(counts[counts > 0]))


def _split_cells(text: str, separator: str, label: str) -> tuple[Table, NDArray[np.intp]]:
    """Return the cells, and for each row the number of cells that it has in the text."""
    if not text.endswith("\n"):
        text += "\n"
    data = text.encode(errors="replace")
    if b'"' in data and not _has_standard_quoting(data, separator):
        data = _normalize_quotes(text, separator, label).encode(errors="replace")
    cell_counts, has_multiline_cell = _count_cells(data, separator, label)
    column_count = int(cell_counts.max())
    limits.check_shape(len(cell_counts), column_count, label)
    try:
        cells = pl.read_csv(
            data,
            has_header=False,
            separator=separator,
            schema=dict.fromkeys(map(str, range(column_count)), pl.String),
            missing_columns="insert",
            null_values="",
        )
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"{label} cannot be split into cells ({cause}). Save it again as CSV.") from None
    if any(prefix in data for prefix in (f"{separator} ".encode(), b"\n ", b'" ')) or data.startswith(b" "):
        is_padded = cells.select(pl.all().str.starts_with(" ").any()).row(0)
        padded_names = [name for name, padded in zip(cells.columns, is_padded, strict=True) if padded]
        cells = cells.with_columns(pl.col(padded_names).str.strip_chars_start(" ").replace("", None))
    if has_multiline_cell:
        _check_multiline_cells(cells, cell_counts, separator, label)
    if cell_counts.min() == 1:
        cell_counts[(cell_counts == 1) & cells.to_series().is_null().to_numpy()] = 0
    return build_table(label, cells), cell_counts


def _has_standard_quoting(data: bytes, separator: str) -> bool:
    """Return whether each quote mark opens a field, closes one or is doubled. `data` ends with a newline."""
    codes = np.frombuffer(data, np.uint8)
    quote_indices = np.flatnonzero(codes == ord('"'))
    outer_codes = codes[np.concatenate([quote_indices[::2] - 1, quote_indices[1::2] + 1])]
    return len(quote_indices) % 2 == 0 and not outer_codes.tobytes().strip(f'{separator}"\n'.encode())


def _normalize_quotes(text: str, separator: str, label: str) -> str:
    """Rewrite the fields that break RFC 4180, which polars requires: a stray quote mark is part of its text.

    Raises:
        InputError: In comma- or semicolon-separated text, a field opens a quote and never closes it.
    """
    boundary = f"{separator}\n"

    def quote_field(field: re.Match[str]) -> str:
        if field["quoted"]:
            return field["quoted"]
        if separator in ",;" and field[0].lstrip().startswith('"') and field[0].count('"') % 2:
            line_number = text.count("\n", 0, field.start()) + 1
            raise InputError(
                f"{label}, line {line_number}: the quote mark before {field[0].lstrip()[1:41]!r} "
                "is not closed. Close it or remove it."
            )
        return '"' + field[0].replace('"', '""') + '"'

    quoted_field = f' *+(?P<quoted>"(?:[^"]++|"")*+") *+(?=[{boundary}])'
    stray_field = f'[^"{boundary}]*+"[^{boundary}]*+'
    return re.sub(f"(?<![^{boundary}])(?:{quoted_field}|{stray_field})", quote_field, text)


def _count_cells(data: bytes, separator: str, label: str) -> tuple[NDArray[np.intp], bool]:
    """Return each row's cell count, which polars does not report, and whether a cell has a line break."""
    other_bytes = bytes(set(range(256)) - set(f'{separator}"\n'.encode()))
    delimiters = data.translate(None, other_bytes)
    line_count = delimiters.count(b"\n")
    limits.check_limit(line_count, 2 * limits.MAX_ROWS, "lines", label)
    unquoted = re.sub(b'"[^"]*"', b"", delimiters.replace(b'""', b""))
    row_ends = np.flatnonzero(np.frombuffer(unquoted, np.uint8) == ord("\n"))
    return np.diff(row_ends, prepend=-1), len(row_ends) < line_count


def _check_multiline_cells(
    cells: pl.DataFrame, cell_counts: NDArray[np.intp], separator: str, label: str
) -> None:
    """Raise InputError if two stray quote marks enclose whole rows, which would otherwise be lost.

    That is so if a quoted cell's first and last lines, with the cells beside them, are each a full row.
    """
    width = int(np.median(cell_counts[cell_counts > 1])) if cell_counts.max() > 1 else 2
    for column_index, column in enumerate(cells):
        for row_index in column.str.contains("\n", literal=True).arg_true():
            lines = column[row_index].split("\n")
            first_width = column_index + 1 + lines[0].count(separator)
            last_width = cell_counts[row_index] - column_index + lines[-1].count(separator)
            if min(first_width, last_width) >= width and separator in column[row_index]:
                raise InputError(
                    f"{label}, row {row_index + 1}: one cell runs over several rows. "
                    f"Close or remove the quote mark before {lines[0][:40]!r}."
                )
