"""`Table`: a rectangle of cells with its location in the input."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.errors import InputError
from hustings.formatting import format_list
from hustings.output import FORMULA_PREFIX_PATTERN
from hustings.polls import limits
from hustings.polls.text import compile_lazily, normalize_for_matching, repeat_value

Row = Sequence[str | None]
UNNAMED_PREFIX = "unnamed column"
_FORMULA_GUARD = compile_lazily(f"^'+(?={FORMULA_PREFIX_PATTERN})")


@dataclass(frozen=True, eq=False)
class Table:
    """Cells, with their location in the input.

    Attributes:
        label: The file, and the sheet or table in it.
        cells: Strings, except that a frame's numbers and dates keep their types.
        rows: Each row's number in the file, as a spreadsheet would show it.
        headings: The page's headings, the sheet's name and the titles above the header, outermost first.
        has_header: Whether the header has been located and names the columns of `cells`.
        misaligned_rows: The numbers of the rows that lack a cell before their last one.
        encoding: The text encoding, unless it was detected as UTF-8.
        share_headers: The columns of shares, if the format marks them, as nested JSON does.
        notes: Warnings about how the cells were obtained.
        cell_counts: For delimited text, the number of cells in each row of the file, by row number less 1.
        is_in_memory: Whether the source is a frame, not a file or its text.
    """

    label: str
    cells: pl.DataFrame
    rows: pl.Series
    headings: tuple[str, ...] = ()
    has_header: bool = False
    misaligned_rows: tuple[int, ...] = ()
    encoding: str | None = None
    share_headers: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    cell_counts: NDArray[np.intp] | None = None
    is_in_memory: bool = False

    def filter(self, keep_mask: pl.Series) -> "Table":
        if keep_mask.all():
            return self
        return replace(self, cells=self.cells.filter(keep_mask), rows=self.rows.filter(keep_mask))

    def find_column(self, header: str) -> str | None:
        """Return the name of the column that matches `header`, ignoring case, accents and punctuation."""
        if header in self.cells.columns:
            return header
        return self._names_by_key.get(normalize_for_matching(header))

    @cached_property
    def _names_by_key(self) -> dict[str, str]:
        return {normalize_for_matching(name): name for name in reversed(self.cells.columns)}

    def get_column(self, header: str) -> pl.Series:
        if (name := self.find_column(header)) is None:
            raise InputError(
                f"{self.label} has no column {header!r}. It has {format_list(self.cells.columns, 30)}."
            )
        return self.cells[name]

    def get_text_column(self, header: str | None) -> pl.Series:
        """Return a column cast to strings, or all nulls if `header` is None."""
        if header is None:
            return repeat_value(None, self.cells.height)
        column = self.cells[header]
        return column if column.dtype == pl.String else column.cast(pl.String)

    def format_location(self, header: str, value: str) -> str:
        """Return the file, row and column of the first occurrence of `value`, for a message."""
        row_number = self.rows.filter(self.get_text_column(header) == value).first()
        return f"{self.label}, row {row_number!s}, column {header!r}: {value[:60]!r}"


def build_table(label: str, cells: pl.DataFrame, headings: tuple[str, ...] = ()) -> Table:
    """Return `cells` as a table without a header, with rows numbered from 1."""
    limits.check_shape(cells.height, cells.width, label)
    row_numbers = pl.int_range(1, cells.height + 1, eager=True)
    return Table(label=label, cells=cells, rows=row_numbers, headings=headings)


def build_table_from_rows(label: str, rows: Sequence[Row], headings: tuple[str, ...] = ()) -> Table:
    """Like `build_table`. Short rows are padded with nulls, and empty strings become null."""
    column_count = max(map(len, rows), default=0)
    limits.check_shape(len(rows), column_count, label)
    columns = [pl.Series(str(index), cells, pl.String) for index, cells in enumerate(zip_longest(*rows))]
    return build_table(label, pl.DataFrame(columns).select(pl.when(pl.all() != "").then(pl.all())), headings)


def strip_formula_guard(text: str) -> str:
    """Remove the leading apostrophe that keeps a spreadsheet from evaluating `text` as a formula."""
    return _FORMULA_GUARD.sub("", text) if text.startswith("'") else text
